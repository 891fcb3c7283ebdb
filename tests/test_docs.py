"""Runs the examples in the README and in docs/.

A page's fenced blocks run in order, in one namespace and one folder, which holds `examples/`:

    python             is run
    pycon              is run, and must print what it shows
    console            each "$ " line is run by the shell, and must print what follows it. Its
                       status must be 0, or N if the line ends in the comment "# exits with N"
    ANY title="NAME"   is saved as the file NAME, and not run

Expected output may have "..." for anything. Other blocks, such as `sh`, are only shown.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import types
from pathlib import Path

import pytest

from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def run_console(block):
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    commands = COMMAND.findall(block)
    assert commands, f"no command in:\n{block}"
    for command, expected in commands:
        done = subprocess.run(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"PATH": path},
            encoding="utf-8",
            timeout=120,
        )
        printed = done.stdout
        assert "Traceback" not in printed, printed
        matches = doctest.OutputChecker().check_output(
            expected.strip(), printed.strip(), doctest.ELLIPSIS
        )
        assert matches, f"$ {command}\nprinted:\n{printed}\nbut the page shows:\n{expected}"
        stated = re.search(r"# exits with (\d+)$", command)
        assert done.returncode == (int(stated[1]) if stated else 0), f"$ {command}\n{printed}"


def run_session(block, namespace, page, line):
    test = doctest.DocTestParser().get_doctest(block, {}, page.name, str(page), line)
    test.globs = namespace
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    runner.run(test, out=report.append, clear_globs=False)
    assert not report, "".join(report)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    module = types.ModuleType("example")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    text = page.read_text(encoding="utf-8")
    for match in BLOCK.finditer(text):
        language, title, block = match.groups()
        line = text.count("\n", 0, match.start(3))
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(block, encoding="utf-8")
        elif language == "python":
            exec(compile("\n" * line + block, str(page), "exec"), vars(module))
        elif language == "pycon":
            run_session(block, vars(module), page, line)
        elif language == "console":
            run_console(block)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
