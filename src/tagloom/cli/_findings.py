"""Printing findings for people, for programs, and for code review."""

import argparse
import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self, TextIO
from urllib.parse import quote

import tagloom
from tagloom.cli._console import in_colour, paint, printable, to_json
from tagloom.cli._streams import write_painted

FORMATS = ("text", "json", "sarif", "github")

# Characters of a long source line that are shown on each side of a fault.
_CONTEXT = 50
_SARIF_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


class Finding(NamedTuple):
    """What any command has to say about a place in a file."""

    line: int
    column: int
    code: str
    message: str
    is_warning: bool = False

    @property
    def level(self) -> str:
        return "warning" if self.is_warning else "error"


def add_output_options(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument(
        "--output-format",
        choices=FORMATS,
        default="text",
        help="print findings as text (the default), lines of JSON, SARIF or GitHub's annotations",
    )


class FindingPrinter:
    """A context manager, since SARIF is one document. `codes` describes each code for it."""

    def __init__(self, format: str, output: TextIO, codes: Mapping[str, str] | None = None) -> None:
        self.faults = self.warnings = 0
        # Set it if an input could not be read, so that SARIF does not vouch for the run.
        self.has_failures = False
        self._format, self._output, self._codes = format, output, codes or {}
        self._results: list[dict[str, Any]] = []
        self._colour = in_colour(output)
        # Whether `add` has a use for the file's text.
        self.shows_source = format == "text" and output.isatty()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if self._format == "sarif" and error_type is None:
            print(to_json(self._sarif()), file=self._output)

    def add(self, name: str, findings: Sequence[Finding], source_text: str = "") -> None:
        lines = re.split("\r\n?|\n", source_text) if source_text and self.shows_source else []
        colour = self._colour
        for finding in findings:
            self.warnings += finding.is_warning
            self.faults += not finding.is_warning
            if self._format == "sarif":
                self._results.append(_as_result(name, finding))
            elif self._format == "json":
                print(_as_json(name, finding), file=self._output)
            elif self._format == "github":
                print(_as_annotation(name, finding), file=self._output)
            else:
                write_painted(self._output, _as_text(name, finding, colour))
                for line in lines[finding.line - 1 : finding.line]:
                    write_painted(self._output, _excerpt(line, finding.column, colour))

    def _sarif(self) -> dict[str, Any]:
        rules = [
            {"id": code, "shortDescription": {"text": self._codes.get(code, code)}}
            for code in sorted({result["ruleId"] for result in self._results})
        ]
        run = {
            "tool": {"driver": {"name": "tagloom", "version": tagloom.__version__, "rules": rules}},
            "invocations": [{"executionSuccessful": not self.has_failures}],
            "columnKind": "unicodeCodePoints",
            "results": self._results,
        }
        return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _as_text(name: str, finding: Finding, colour: bool) -> str:
    place = paint(f"{printable(name)}:{finding.line}:{finding.column}:", "bold", colour)
    level = paint("warning: ", "yellow", colour) if finding.is_warning else ""
    code = paint(f"[{finding.code}]", "dim", colour)
    return f"{place} {level}{printable(finding.message)} {code}\n"


def _excerpt(line: str, column: int, colour: bool) -> str:
    """The source line, and a caret under the column."""
    index = column - 1
    before, after = line[max(0, index - _CONTEXT) : index].lstrip(), line[index : index + _CONTEXT]
    width = sum(
        (not unicodedata.combining(character)) + (unicodedata.east_asian_width(character) in "WF")
        for character in before
    )
    shown = printable(before + after).replace("\t", " ")
    return f"    {shown}\n    {' ' * width}{paint('^', 'red', colour)}\n"


def _as_json(name: str, finding: Finding) -> str:
    fields = {key: getattr(finding, key) for key in ("line", "column", "code", "message")}
    return to_json({"file": name, **fields} | ({"warning": True} if finding.is_warning else {}))


def _as_annotation(name: str, finding: Finding) -> str:
    """A workflow command of GitHub Actions. Escaping keeps a page from giving one of its own."""

    def escaped(text: str, special: str) -> str:
        return printable(re.sub(f"[%\r\n{special}]", lambda match: quote(match[0]), text))

    place = f"file={escaped(name, ':,')},line={finding.line},col={finding.column}"
    # The log shows only the message, so that names the place too.
    message = escaped(f"{name}:{finding.line}:{finding.column}: {finding.message}", "")
    return f"::{finding.level} {place},title=tagloom ({finding.code})::{message}"


def _as_result(name: str, finding: Finding) -> dict[str, Any]:
    uri = Path(name).as_uri() if os.path.isabs(name) else quote(os.fsencode(name))
    place = {
        "artifactLocation": {"uri": uri},
        "region": {"startLine": finding.line, "startColumn": finding.column},
    }
    return {
        "ruleId": finding.code,
        "level": finding.level,
        "message": {"text": finding.message},
        "locations": [{"physicalLocation": place}],
    }
