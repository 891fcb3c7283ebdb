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


def parquet_contents(path):
    table = pyarrow.parquet.read_table(path)
    return table.schema, table.schema.metadata, table.to_pylist()


@pytest.mark.parametrize("name", ["links.txt", "links.jsonl", "links.csv", "links.parquet"])
def test_link_options_and_outputs(cli, tmp_path, name):
    options = ["--config", V1 / "links.toml", "--base-url", "https://example.com/"]
    assert cli("links", V1 / "page.html", *options, "-o", tmp_path / name).returncode == 0
    read = parquet_contents if name.endswith(".parquet") else lambda path: path.read_bytes()
    assert read(tmp_path / name) == read(V1 / name)
