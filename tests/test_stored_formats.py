"""What version 1 of each format looks like. tests/test_batch_cluster.py reopens its folder."""

import pyarrow.parquet
import pytest

from support import ROOT
from tagloom.filters import load_rules

V1 = ROOT / "tests" / "formats" / "v1"


def test_a_rule_file():
    chain = load_rules(V1 / "rules.toml")
    filtered = chain.rewrite(V1 / "page.html", url="https://example.com/news/")
    assert filtered == (V1 / "filtered.html").read_bytes()
    assert not any(map(chain.applies_to, ["https://example.com/admin/", "https://example.org/"]))


def contents(path):
    if path.suffix != ".parquet":
        return path.read_bytes()
    table = pyarrow.parquet.read_table(path)
    return table.schema, table.schema.metadata, table.to_pylist()


@pytest.mark.parametrize("name", ["links.txt", "links.jsonl", "links.csv", "links.parquet"])
def test_link_options_and_outputs(cli, tmp_path, name):
    options = ["--config", V1 / "links.toml", "--base-url", "https://example.com/"]
    assert cli("links", V1 / "page.html", *options, "-o", tmp_path / name).returncode == 0
    assert contents(tmp_path / name) == contents(V1 / name)


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.csv", "rows.parquet"])
def test_a_schema_and_its_outputs(cli, tmp_path, name):
    folder = V1.with_name("schema-v1")
    options = ["--schema", folder / "schema.toml", "--base-url", "https://example.com/"]
    assert cli("extract", folder / "page.html", *options, "-o", tmp_path / name).returncode == 0
    assert contents(tmp_path / name) == contents(folder / name)
