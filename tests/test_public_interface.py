"""Released names stay. public_interface.py says how to record a deliberate change."""

import re
from pathlib import Path

import public_interface
from support import ROOT

LISTING = Path(__file__).with_name("public_interface.txt").read_text(encoding="utf-8")
ENTRIES = re.split(r"\n(?! )", LISTING.strip())


def test_names_signatures_and_options_are_as_listed():
    found, missing = public_interface.entries()
    listed = [entry for entry in ENTRIES if not entry.startswith(tuple(missing))]
    assert "\n".join(found.values()) == "\n".join(listed)


def test_the_reference_has_every_name():
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    words = set(re.findall(r"\w+", " ".join(re.findall(r"`(.*?)`", page))))
    names = re.findall(r"^tagloom[\w.]*[. ](\w+)", LISTING, re.MULTILINE)
    assert [name for name in names if name not in words] == []
