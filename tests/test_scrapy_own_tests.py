"""Scrapy's tests of its own link extractor, run on ours."""

import re
import subprocess
import sys

import scrapy

from support import downloaded

RUNNER = """
import sys, pytest
from tagloom.adapters.scrapy import LinkExtractor

class WithRawText(LinkExtractor):
    def __init__(self, **arguments):
        super().__init__(raw_text=True, **arguments)

class Substitute:
    def pytest_collection_modifyitems(self, items):
        for item in items:
            item.module.LxmlLinkExtractor = WithRawText

tests = "tests/test_linkextractors.py::TestLxmlLinkExtractor"
options = ["--noconftest", "-c", "/dev/null", "-p", "no:cacheprovider", "--rootdir", "."]
sys.exit(pytest.main([tests, "-q", *options], [Substitute()]))
"""


def test_scrapys_own_tests_pass(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    folder = downloaded(f"scrapy=={scrapy.__version__}", sdist=True)
    done = subprocess.run(
        [sys.executable, "-B", "-c", RUNNER], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    # Scrapy 2.14 has 36 of them, and 2.19 has 38.
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) >= 36
