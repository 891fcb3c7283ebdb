"""A list's files, line by line."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

import webencodings

from tagloom.filters._facts import digest_of
from tagloom.filters._lists.domains import RuleFault, public_suffixes
from tagloom.filters._lists.hiding import HIDING_RULE, HidingRules
from tagloom.filters._lists.network import NetworkRules

_NO_RULE = re.compile(r"!|\[[^\]]*\]\Z|#(?![@?$%]*#)|\Z")


class SkippedRule(NamedTuple):
    file: str
    line: int
    text: str
    reason: str


class FilterList:
    """The rules of some files. `applied` is the number in use, and `skipped` lists the others."""

    def __init__(self, paths: Iterable[str | os.PathLike[str]]) -> None:
        public_suffixes()  # If the extra is missing, that is said now and not at some page.
        self.applied = 0
        self.skipped: list[SkippedRule] = []
        self._files = [os.fspath(path) for path in paths]
        self._digests: list[str] = []
        self._hiding, self._network = HidingRules(), NetworkRules()
        for file in self._files:
            self._read(file)

    def __str__(self) -> str:
        counts = f"{self.applied:,} rules applied, {len(self.skipped):,} skipped"
        return f"{', '.join(self._files)}: {counts}"

    def _read(self, file: str) -> None:
        with open(file, "rb") as stored:
            data = stored.read()
        self._digests.append(digest_of(data))
        text = webencodings.decode(data, webencodings.UTF8)[0]
        if "\0" in text or re.match(r"(?i)\s*<(!doctype|html)", text):
            raise ValueError(f"path: {file} is not a filter list, which is plain text in UTF-8")
        for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1):
            try:
                self._add(line)
            except RuleFault as fault:
                self.skipped.append(SkippedRule(file, number, line, str(fault)))

    def _add(self, line: str) -> None:
        if _NO_RULE.match(line):
            return
        if "\ufffd" in line:
            raise RuleFault("it is not UTF-8")
        if "#" in line and (match := HIDING_RULE.fullmatch(line)):
            self._hiding.add(match)
        elif re.search(r"#@?[?$%]*#|\$@?\$", line):
            raise RuleFault("it is in the syntax of another program")
        else:
            self._network.add(line)
        self.applied += 1
