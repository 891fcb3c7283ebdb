"""Runs each line of docs/recipes.md in its library, and ours beside it."""

import re

import bs4
import lxml.html
import parsel
import pytest

import tagloom
from support import ROOT

TEXT = (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8")
[PAGE] = re.findall(r'^```html title="shop.html"\n(.*?)^```', TEXT, re.MULTILINE | re.DOTALL)
SET_UP = "\n".join(re.findall(r"^```python\n(.*?)^```", TEXT, re.MULTILINE | re.DOTALL))
# The name of the whole page, in each library's section.
ROOTS = {"From Beautiful Soup": "soup", "From parsel": "sel", "From lxml": "root"}


def recipes():
    for section in TEXT.split("\n## ")[1:]:
        root = ROOTS[section.partition("\n")[0]]
        for table in re.findall(r"(?:^\|.*\n)+", section, re.MULTILINE):
            heading, _, *rows = table.splitlines()
            for row in rows:
                *lines, ours = re.findall(r"`(.+?)`", row.replace(r"\|", "|"))
                assert lines, row
                for line in lines:
                    yield pytest.param(line, ours, root if "Editing" in heading else None, id=line)


def comparable(value):
    """An element becomes its markup, in one spelling."""
    match value:
        case str() | tagloom.Text():
            return value.text if isinstance(value, tagloom.Text) else str(value)
        case list():
            return [comparable(item) for item in value]
        case bs4.BeautifulSoup():
            return comparable(value.html)
        case bs4.Tag():
            return element(str(value))
        case parsel.Selector():
            return comparable(value.root)
        case lxml.html.HtmlElement():
            return element(lxml.html.tostring(value, encoding=str, with_tail=False))
        case tagloom.Element():
            return element(value.html)
    return value


def element(markup):
    """The libraries differ over the order of attributes, "/>", and what follows </body>."""
    tokens = tagloom.tokenize(markup.replace("\n", "").replace('checked=""', "checked"))
    return [(t.kind, t.name, dict(t.attrs) if t.kind == "start_tag" else t.text) for t in tokens]


@pytest.mark.parametrize(("theirs", "ours", "edited"), list(recipes()))
def test_both_lines_give_the_same(theirs, ours, edited, tmp_path, monkeypatch):
    (tmp_path / "shop.html").write_text(PAGE, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(SET_UP, names)
    if edited:
        before = comparable(names["doc"].root)
        exec(theirs, names)
        exec(ours, names)
        assert comparable(names["doc"].root) == comparable(names[edited]) != before
    else:
        expected = comparable(eval(theirs, names))
        assert comparable(eval(ours, names)) == expected
        assert expected or '""' in theirs, "an example should find something"
