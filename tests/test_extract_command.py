"""`tagloom extract`: its schemas, its rows, and how they are written."""

import csv
import io
import json
import random

import pyarrow.parquet
import pytest

from archives import SITE, record

SHOP = """<meta charset=utf-8><title>Café</title>
<li><h3>Wool</h3><a href=wool class=x=y>More</a> <i>red</i> <i>blue</i><li><h3>Flax</h3>"""
SCHEMA = """version = 1

# Écrit à la main
[fields]
title = "title:contains('é')"
items = { each = "li", fields = { name = "h3", colors = ["i"] } }
"""
ITEMS = [{"name": "Wool", "colors": ["red", "blue"]}, {"name": "Flax", "colors": []}]


@pytest.fixture
def extract(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.toml").write_text(SCHEMA, "utf-8")

    def run(*arguments, page=SHOP):
        result = cli("extract", "--base-url", SITE, "-q", *arguments, stdin=page)
        assert (result.returncode, result.stderr) == (0, b"")
        return result.stdout.decode()

    return run


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def test_a_row_for_each_page(extract):
    found = extract("--list", "all=h3", "--field", "link = a[class='x=y']", "--field", "none=p")
    assert [list(row.items()) for row in rows(found)] == [
        [("page_url", SITE), ("all", ["Wool", "Flax"]), ("link", "More"), ("none", None)]
    ]


def test_a_row_for_each_match(extract):
    found = extract("--each", "li", "--field", "name=h3", "--list", "colors=i")
    assert rows(found) == [{"page_url": SITE, **item} for item in ITEMS]
    assert extract("--each", "table", "--field", "name=h3") == ""


def test_flags_add_to_a_file_and_override_it(extract):
    [row] = rows(extract("--schema", "shop.toml", "--field", "title=h3", "--field", "more=a"))
    assert row == {"page_url": SITE, "title": "Wool", "items": ITEMS, "more": "More"}


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_schema_from_windows(extract, tmp_path, codec):
    (tmp_path / "saved.toml").write_text(SCHEMA, codec, newline="\r\n")
    [row] = rows(extract("--schema", "saved.toml"))
    assert row == {"page_url": SITE, "title": "Café", "items": ITEMS}


def test_reading_to_the_end(extract):
    page = "<body class=a><h1>x</h1>" + "<p>text</p>" * 2000 + "<body id=late>"
    field = ["--field", "first=body#late p, h1 + p + p::text, body#late h1"]
    assert rows(extract(*field, page=page))[0]["first"] == "text"
    assert rows(extract(*field, "--no-stop-early", page=page))[0]["first"] == "x"


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "\uff1d1"])
def test_neither_a_value_nor_a_name_becomes_a_formula(extract, text):
    fields = ["--field", "@name=a::attr(title)", "--list", "all=a::attr(title)"]
    written = extract(*fields, "--format", "csv", page=f'<meta charset=utf-8><a title="{text}">')
    header, row = csv.reader(io.StringIO(written))
    assert header == ["page_url", "'@name", "all"]
    assert (row[1], json.loads(row[2])) == (f"'{text}", [text])


def test_archives_on_two_cores(cli, tmp_path):
    (crawl := tmp_path / "crawl").mkdir()
    for name in "ab":
        page = f"<title>{name}й</title>".encode("cp1251") + b" " * (1 << 20)
        kept = record(name, page, content_type="text/html; charset=cp1251")
        others = record("gone", status="404 Not Found") + record("x", content_type="image/png")
        (crawl / f"{name}.warc").write_bytes(kept + others + b"junk" * (name == "a"))
    output = tmp_path / "out.parquet"
    result = cli("extract", crawl, "--field", "t=title", "--status", "2xx", "-j", 2, "-o", output)
    assert result.returncode == 1
    assert b"2 rows from 2 pages in 2 files" in result.stderr
    assert b"4 records of other types or statuses skipped; 1 damaged" in result.stderr
    expected = [{"page_url": SITE + name, "t": name + "й"} for name in "ab"]
    assert pyarrow.parquet.read_table(output).to_pylist() == expected


def nested(depth):
    own = "b:not(b b), > b"
    tables = (f"[fields{'.a.fields' * level}.a]\neach = '{own}'\n" for level in range(depth))
    return f"version = 1\n{''.join(tables)}fields.text = ['i']\n"


def test_the_deepest_schema_can_be_read_back_from_parquet(extract, tmp_path):
    (tmp_path / "deep.toml").write_text(nested(20))
    extract("--schema", "deep.toml", "-o", "deep.parquet", page="<b>" * 20 + "<i>core")
    [found] = pyarrow.parquet.read_table("deep.parquet").to_pylist()
    for _ in range(20):
        found = found["a"][0]
    assert found == {"text": ["core"]}


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ("[fields]\na = 'p'", "version: this key is missing"),
        ("version = 2\n[fields]\na = 'p'", "this release reads version 1, not 2"),
        ("version = 1", "fields: this must be a table"),
        ("version = 1\n[Fields]\na = 'p'", "did you mean fields?"),
        ("version = 1\neach = 3\nfields.a = 'p'", "each: this must be a string"),
        ("version = 1\nfields.a = ['p', 'q']", "fields.a: this must be a selector"),
        ("version = 1\nfields.a.fields.b = 'p'", "fields.a.each: this key is missing"),
        ("version = 1\nfields.a = { each = 'p', fields.b = 1 }", "fields.a.fields.b: this must"),
        ("version = 1\nfields.a = { each = 'p', fields.b = 'p >' }", "field 'a.b'"),
        ("version = 1\neach = 'p::text'\nfields.a = 'p'", "each: "),
        ("version = 1\nfields.page_url = 'p'", "give the field another name"),
        ("version = 1\nfields.a = p", "this is not TOML"),
        (nested(21), "at most 20 deep"),
    ],
    ids=range(13),
)
def test_a_bad_schema_is_named_with_its_key(cli, tmp_path, schema, words):
    (tmp_path / "bad.toml").write_text(schema)
    result = cli("extract", "--schema", tmp_path / "bad.toml", stdin=SHOP)
    assert (result.returncode, result.stdout) == (2, b"")
    assert "bad.toml: " in result.stderr.decode()
    assert words in result.stderr.decode()


def test_generated_schemas_are_refused_or_give_one_result_in_every_format(cli, tmp_path):
    chance = random.Random(17)

    def field(depth):
        selector = chance.choice(["'li'", "'h3::text'", "'a::attr(href)'", "'*'", "'i'"])
        if chance.random() < 0.1:
            return chance.choice(["1", "true", "[]", "{}", "''", "'>'", "[['a']]", "2026-01-02"])
        if depth < 3 and chance.random() < 0.3:
            return f"{{ each = {selector}, fields = {fields(depth + 1)} }}"
        return chance.choice([selector, f"[{selector}]"])

    def fields(depth):
        keys = ["a", "each", "fields", "''", "'a.b'", "'é \"'"]
        names = chance.sample(keys, chance.randint(1, 3))
        return "{ " + ", ".join(f"{name} = {field(depth)}" for name in names) + " }"

    schema, output, statuses = tmp_path / "schema.toml", tmp_path / "out.parquet", set()
    for _ in range(50):
        each = chance.choice(["", "each = 'li'"])
        schema.write_text(f"version = 1\n{each}\nfields = {fields(0)}", "utf-8")
        result = cli("extract", "--schema", schema, stdin=SHOP)
        statuses.add(result.returncode)
        if result.returncode:
            assert b"schema.toml: field" in result.stderr
        else:
            assert cli("extract", "--schema", schema, "-o", output, stdin=SHOP).returncode == 0
            written = pyarrow.parquet.ParquetFile(output).read().to_pylist()
            assert written == rows(result.stdout.decode())
    assert statuses == {0, 2}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "name what to extract"),
        (["--field", "a=p", "--list", "a=p"], "two fields named 'a'"),
        (["--field", "a[href=x]"], "is not NAME=CSS"),
        (["--field", "a=p >"], "field 'a'"),
        (["--field", "a=p", "--each", "p >"], "each: "),
        (["--field", "page_url=p"], "another name"),
        (["--field", "a=p", "-o", "out.txt"], ".jsonl, .csv, .parquet"),
        (["--schema", "missing.toml"], "missing.toml"),
    ],
)
def test_wrong_usage(cli, arguments, words):
    result = cli("extract", *arguments, stdin=SHOP)
    assert (result.returncode, result.stdout) == (2, b"")
    assert words in result.stderr.decode()


def test_the_output_does_not_replace_the_schema(cli, tmp_path):
    schema = tmp_path / "shop.toml"
    schema.write_text(SCHEMA, "utf-8")
    assert cli("extract", "--schema", schema, "-o", schema, "--format", "csv").returncode
    assert schema.read_text("utf-8") == SCHEMA
