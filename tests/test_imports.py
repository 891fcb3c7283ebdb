"""Imports point one way. import-linter checks that for Python, by the layers in pyproject.toml."""

import re
import subprocess
import sys
import tomllib

from support import ROOT

PACKAGE = ROOT / "src" / "tagloom"

# Forking spares each module the start of an interpreter, and the import of other packages.
IMPORT_EACH = """
import argparse, asyncio, contextlib, dataclasses, gc, importlib, json, os, sys, tomllib
for other in ("ada_url", "bs4", "parsel", "scrapy.linkextractors"):
    with contextlib.suppress(ImportError):
        importlib.import_module(other)
gc.disable()
for name in sys.argv[1:]:
    if not os.fork():
        try:
            importlib.import_module(name)
        except ImportError as error:
            if "pip install" not in str(error) and (error.name or "tagloom").startswith("tagloom"):
                raise
        os._exit(0)
    if os.wait()[1]:
        sys.exit(name)
"""


def test_each_module_can_be_the_first_to_be_imported():
    paths = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pyx")]
    names = [".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in paths]
    names = [name.removesuffix(".__init__") for name in names if not name.endswith("__main__")]
    done = subprocess.run([sys.executable, "-c", IMPORT_EACH, *names], capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (0, "")


def test_the_binding_imports_nothing_above_it():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    below = set(re.findall(r"\w+", " ".join(layers[layers.index("_core") :])))
    imported = set()
    for path in [*PACKAGE.rglob("*.pyx"), *PACKAGE.rglob("*.px[di]")]:
        statements = r"^\s*(?:from|c?import) tagloom(?:\.(\w+)| import ([\w, ]*))?"
        for module, names in re.findall(statements, path.read_text(encoding="utf-8"), re.MULTILINE):
            imported.update([module] if module else re.findall(r"\w+", names) or ["tagloom"])
    assert "_limits" in imported
    assert imported <= below
