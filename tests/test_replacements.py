"""Beautiful Soup's and CPython's own tests, run on our adapters. The docs explain each failure."""

import html.parser
import importlib.util
import re
import subprocess
import sys
import unittest

from support import ROOT, downloaded, unavailable
from tagloom.adapters import HTMLParser

SOUP_TESTS = """
from bs4.tests import HTML5TreeBuilderSmokeTest as Base
from tagloom.adapters.bs4 import TagloomTreeBuilder

class TestTagloom(Base):
    default_builder = TagloomTreeBuilder
"""


def explained_in(page):
    return set(re.findall(r"`(test_\w+)`", (ROOT / "docs" / page).read_text()))


def test_beautiful_soups_builder_tests(tmp_path):
    source = downloaded("beautifulsoup4==4.15.0", sdist=True)
    (tmp_path / "test_builder.py").write_text(SOUP_TESTS)
    command = [sys.executable, "-m", "pytest", "-qrf", "--tb=no", "-o", f"pythonpath={source}"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert set(re.findall(r"FAILED .*::(\w+)", report)) == explained_in("beautifulsoup.md")
    assert "78 passed" in report


def test_cpythons_parser_tests(monkeypatch):
    """They are those of the Python that runs, and its patch releases differ."""
    spec = importlib.util.find_spec("test") and importlib.util.find_spec("test.test_htmlparser")
    if spec is None:
        unavailable("this Python has no test package")
    monkeypatch.setattr(html.parser, "HTMLParser", HTMLParser)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    suite = unittest.defaultTestLoader.loadTestsFromModule(module)
    result = suite.run(unittest.TestResult())
    failed = {
        re.search(r"\.(test_(?!htmlparser)\w+)", test.id())[1]
        for test, _ in result.failures + result.errors
    }
    assert failed <= explained_in("html-parser.md")
    assert result.testsRun - len(failed) >= 40
