"""On a real Dask scheduler and two worker processes, all on loopback."""

import gzip
import json
import os
import random
import shutil
import signal

import dask
import distributed
import fsspec
import pyarrow.parquet
import pytest

import s3
import tagloom
from archives import SITE, link_urls, raw_record, record
from support import ROOT
from tagloom._io.codings import zstd_module
from tagloom.batch import map_pages

# For the workers, so that a lasting failure does not take long to show.
IMPATIENT = """
import s3fs, tagloom.batch._storage
s3fs.S3FileSystem.retries = 1
tagloom.batch._storage.PAUSES = (0, 0)
"""


@pytest.fixture(scope="module")
def relay():
    with s3.Relay() as relay, pytest.MonkeyPatch.context() as patch:
        environment = s3.environment(relay.server_address[1])
        for name, value in environment.items():
            patch.setenv(name, value)
        patch.setitem(fsspec.config.conf, "s3", json.loads(environment["FSSPEC_S3"]))
        yield relay
        relay.shutdown()


@pytest.fixture(scope="module")
def cluster(relay):
    """Its workers get the relay's address from their environment."""
    with (
        dask.config.set({"distributed.worker.profile.enabled": False}),
        distributed.LocalCluster(
            n_workers=2,
            preload=IMPATIENT,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            worker_dashboard_address="127.0.0.1:0",
        ) as cluster,
    ):
        yield cluster.scheduler_address


@pytest.fixture
def crawl(tmp_path):
    (tmp_path / "crawl").mkdir()
    for file in "abcd":
        records = (record(f"{file}{number}", gzip=True) for number in range(3))
        (tmp_path / "crawl" / f"{file}.warc.gz").write_bytes(b"".join(records))
    return tmp_path / "crawl"


EXPECTED = link_urls(*(f"{file}{number}" for file in "abcd" for number in range(3)))


def test_killing_a_worker_loses_and_doubles_nothing(cluster, crawl, tmp_path):
    killed, output = tmp_path / "killed", tmp_path / "out.jsonl"

    def rows(page):
        # Enough rows that some are on the disk by the time of the kill.
        for link in tagloom.extract_links(page.source, page.url):
            yield from ({"url": link.url, "copy": copy} for copy in range(1500))
        if page.url == SITE + "b1" and not killed.exists():
            killed.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)

    summary = map_pages(rows, crawl, output, scheduler=cluster)
    assert int(killed.read_text()) != os.getpid()
    assert (summary.files, summary.rows, summary.problems) == (4, 12 * 1500, [])
    parts = [path for path in output.iterdir() if path.is_file()]
    found = [json.loads(line) for part in parts for line in part.read_text().splitlines()]
    assert len(parts) == 4
    assert sorted((row["url"], row["copy"]) for row in found) == [
        (url, copy) for url in EXPECTED for copy in range(1500)
    ]


def test_a_rerun_does_only_what_is_missing(cli, cluster, crawl, tmp_path):
    output = tmp_path / "out.parquet"
    command = ["links", crawl, "-o", output, "--scheduler", cluster, "--not-select", ".ad"]
    with (crawl / "d.warc.gz").open("ab") as file:
        file.write(b"junk")
    assert cli(*command).returncode == 1
    lost, *kept = sorted(output.glob("part-*.parquet"))
    lost.unlink()
    written = [part.stat().st_mtime_ns for part in kept]

    result = cli(*command)
    assert b"3 parts already finished; 1 damaged" in result.stderr
    assert [part.stat().st_mtime_ns for part in kept] == written
    assert sorted(pyarrow.parquet.read_table(output)["url"].to_pylist()) == EXPECTED

    (crawl / "d.warc.gz").write_bytes(record("mended", gzip=True))
    assert cli(*command).returncode == 0
    urls = sorted(pyarrow.parquet.read_table(output)["url"].to_pylist())
    assert urls == EXPECTED[:9] + link_urls("mended")

    for other in (["--unique"], ["--format", "csv"]):
        result = cli(*command, *other)
        assert result.returncode == 1
        assert b"made with other options" in result.stderr


def test_records_are_resumed_only_with_their_schema_and_statuses(cli, cluster, crawl, tmp_path):
    output = tmp_path / "out.parquet"
    command = ["extract", crawl, "-o", output, "--scheduler", cluster]
    assert cli(*command, "--list", "to=a::attr(href)").returncode == 0
    found = pyarrow.parquet.read_table(output)["to"].to_pylist()
    assert sorted(SITE + url for [url] in found) == EXPECTED
    assert b"4 parts already finished" in cli(*command, "--list", "to=a::attr(href)").stderr
    assert b"other options (fields:" in cli(*command, "--list", "to=a").stderr
    chosen = cli(*command, "--list", "to=a::attr(href)", "--status", "200")
    assert b"other options (statuses:" in chosen.stderr


def test_a_folder_of_another_function_or_origin_is_refused(cluster, crawl, tmp_path):
    def run(function, output):
        return map_pages(function, crawl, output, scheduler=cluster)

    def urls(page):
        return [{"url": page.url}]

    assert run(urls, tmp_path / "out").reused == 0
    assert run(urls, tmp_path / "out").reused == 4
    with pytest.raises(ValueError, match="other options"):
        run(lambda page: [], tmp_path / "out")
    with pytest.raises(ValueError, match="unknown origin"):
        run(urls, crawl)


def test_settings_cannot_stand_in_for_the_jobs_own_options(cluster, crawl, tmp_path):
    def run(format):
        options = {"format": format, "settings": {"version": 7, "format": "mine"}}
        map_pages(lambda page: [], crawl, tmp_path / "out", scheduler=cluster, **options)

    run("jsonl")
    with pytest.raises(ValueError, match=r"other options \(format:"):
        run("urls")


def test_a_folder_of_version_1_is_resumed(cli, cluster, tmp_path):
    frozen = ROOT / "tests" / "formats" / "v1"
    output = shutil.copytree(frozen / "parts", tmp_path / "parts")
    # A part's name depends on where its input is, and this place is the same on every machine.
    page = (frozen / "page.html").read_bytes()

    def store():
        fsspec.filesystem("memory").pipe("/v1/page.html", page)

    store()
    with distributed.Client(cluster, set_as_default=False) as client:
        client.run(store)
    command = ["links", "memory://v1/page.html", "-o", output, "--format", "jsonl"]
    command += ["--config", frozen / "links.toml", "--base-url", SITE, "--scheduler", cluster]
    summary = cli(*command).stderr
    assert b"1 link from 1 page" in summary
    assert b"1 part already finished" in summary

    manifest = output / "_tagloom" / "job.json"
    manifest.write_text(manifest.read_text().replace('"version": 1', '"version": 2'))
    assert b"is of version 2, and this release reads version 1" in cli(*command).stderr


def test_s3_with_connections_cut_and_a_worker_killed(cli, cluster, relay, tmp_path):
    killed, names = tmp_path / "killed", [f"/crawl/{number}.warc.gz" for number in range(20)]

    def rows(page):
        if page.url == SITE + "7-3" and not killed.exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return [{"url": link.url} for link in tagloom.extract_links(page.source, page.url)]

    def page(path):
        noise = random.Random(path).randbytes(2000).hex()
        return record(path, f"<a href={path}-link>{noise}".encode(), gzip=True)

    with s3.moto_server() as relay.target:
        storage = fsspec.filesystem("s3")
        storage.mkdir("crawl")
        for number, name in enumerate(names):
            storage.pipe(name, b"".join(page(f"{number}-{each}") for each in range(5)))
        undisturbed = cli("links", "s3://crawl/", "-j", 1).stdout.decode().split()
        assert len(undisturbed) == 100

        # Once for each file, twice for one, and for good for another.
        relay.cuts = dict.fromkeys(names, 1) | {names[1]: 2, names[0]: 1000}
        options = {"scheduler": cluster, "columns": {"url": str}, "settings": {}}
        first = map_pages(rows, "s3://crawl/", tmp_path / "out.parquet", **options)
        assert killed.exists()
        assert [problem.name for problem in first.problems] == ["s3://crawl/0.warc.gz"]
        assert not any(relay.cuts[name] for name in names[1:])

        relay.cuts = {}
        second = map_pages(rows, "s3://crawl/", tmp_path / "out.parquet", **options)
        assert (second.reused, second.rows, second.problems) == (19, 100, [])
        table = pyarrow.parquet.read_table(tmp_path / "out.parquet")
        assert sorted(table["url"].to_pylist()) == sorted(undisturbed)

        for reused in (0, 1):
            summary = map_pages(rows, "s3://crawl/0.warc.gz", "s3://crawl/out", **options)
            assert (summary.reused, summary.rows) == (reused, 5)
        storage.invalidate_cache()
        _, _, part = storage.find("crawl/out")
        assert storage.cat(part).decode().split() == undisturbed[:5]


def test_a_run_spares_the_temporary_files_of_another(cluster, crawl, tmp_path):
    output = tmp_path / "out"
    output.mkdir()
    alive, dead = output / ".tagloom-alive", output / ".tagloom-dead"
    alive.touch()
    dead.touch()
    os.utime(dead, (0, 0))
    assert map_pages(lambda page: [], crawl, output, scheduler=cluster).pages == 12
    assert (alive.exists(), dead.exists()) == (True, False)


def test_parts_that_the_first_reader_misread_are_redone(cli, cluster, crawl, tmp_path):
    reply = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n"
    interim = b"HTTP/1.1 100 Continue\r\n\r\n"
    plain = b"HTTP/1.1 200 OK\r\n\r\n"
    # That reader found one page in each, with no problem, but not the right rows.
    misread = {
        "e.warc": raw_record("e", interim + reply + gzip.compress(b"<a href=e-link>")),
        "f.warc": raw_record("f", b"\r\n" + reply + gzip.compress(b"<a href=f-link>")),
        "g.html": b"\r\n" + record("g"),
        "h.html": zstd_module().compress(record("h")),
        "i.warc": raw_record("i", plain + b"<a href=i-link>").replace(b"https:", b"HTTPS:"),
        "j.warc": record("j").replace(b".com/j", b".com/\xe9"),
        "k.warc": record("k", gzip.compress(b"<a href=k-link>")),
    }
    for name, data in misread.items():
        (crawl / name).write_bytes(data)
    output = tmp_path / "out"
    command = ["links", crawl, "-o", output, "--scheduler", cluster]
    cli(*command)
    for note in output.glob("_tagloom/part-*"):
        summary = json.loads(note.read_text())
        del summary["reader"]
        if note.name.startswith("part-a"):  # Its storage failed.
            summary["problems"] = [["a.warc.gz, at or after byte 0", "Connection reset"]]
        if not note.name.startswith(("part-b", "part-c", "part-d")):
            (output / note.stem).write_text("")
        note.write_text(json.dumps(summary))
    assert b"3 parts already finished" in cli(*command).stderr
    found = [url for part in output.glob("part-*") for url in part.read_text().split()]
    assert sorted(found) == EXPECTED + link_urls(*"efghijk")
    assert b"11 parts already finished" in cli(*command).stderr
