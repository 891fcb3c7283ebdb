"""Status 0 means that every input was read and every byte was written, whatever the command."""

import errno
import gzip
import io
import json
import os
import random
import resource
import signal
import struct
import subprocess
import sys
import time
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from support import COMMAND, unavailable
from tagloom._io.kinds import format_of
from tagloom.cli import COMMANDS, main

PAGE = b'<div><span class=ad><a href="http://e.com/1">x</a></div>\n'
WRITERS = ["fmt --in-place", "check --fix", "edit --in-place --remove .ad"]
# Each can be followed by a page or, in the last case, a folder.
EXTRACT, CHECK_LINKS = "extract -q --field a=a", "links -q --check"
PRINTERS = [
    "fmt p.html",
    "explain p.html",
    "edit p.html --set a x=1 --diff",
    "edit p.html --set a x=1",
    "check --fix -",
    "tree --html p.html",
    "select body p.html",
    "links -q p.html",
    f"{EXTRACT} p.html",
    f"{EXTRACT} p.html --format csv",
    f"{CHECK_LINKS} .",
    "fmt --check p.html",
    "check --output-format sarif p.html",
    "tokens p.html",
    "score p.html",
]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(name, data=PAGE):
    Path(name).write_bytes(data)
    return name


class Trickle(io.RawIOBase):
    """Takes a few bytes at a time, as a pipe does when a signal comes, until it is full."""

    def __init__(self, room):
        self.taken, self.room = b"", room

    def writable(self):
        return True

    def write(self, data):
        if len(self.taken) >= self.room:
            raise OSError(errno.ENOSPC, "No space left on device")
        self.taken += bytes(data[:7])
        return len(data[:7])


def test_every_command_that_prints_is_tried():
    assert {line.split()[0] for line in PRINTERS} == COMMANDS.keys() - {"proxy"}


@pytest.mark.parametrize("is_buffered", [False, True])
@pytest.mark.parametrize("line", [*PRINTERS, "--help", "fmt --help"])
def test_a_short_write_is_completed_or_reported(cli, monkeypatch, capsys, line, is_buffered):
    page = b"<p><a href=http://e.com/x>x</a><img src=gone></p>\n" * 3
    put("p.html", page)
    undisturbed = cli(*line.split(), stdin=page)
    whole = undisturbed.stdout

    def run(room):
        raw = Trickle(room)
        file = io.BufferedWriter(raw) if is_buffered else raw
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(page))))
            patch.setattr(sys, "stdout", io.TextIOWrapper(file, write_through=not is_buffered))
            return main(line.split()), raw.taken

    assert run(len(whole)) == (undisturbed.returncode, whole)
    status, taken = run(20)
    assert (status, taken) == (1, whole[: len(taken)]) and 20 <= len(taken) < 27
    assert capsys.readouterr().err.count("standard output: No space left") == 1


def test_a_size_limit_on_unbuffered_output_is_reported():
    with open("out", "wb") as output:
        result = subprocess.run(
            [*COMMAND, "tree", "--html", put("p.html", PAGE * 100)],
            stdout=output,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        )
    assert (result.returncode, result.stderr) == (1, b"tagloom: standard output: File too large\n")


def test_a_non_blocking_pipe_gets_everything():
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    page = b"<p>" + b"x" * 1_000_000
    with subprocess.Popen([*COMMAND, "edit", put("p.html", page)], stdout=writer) as process:
        os.close(writer)
        with open(reader, "rb") as pipe:
            assert (pipe.read(), process.wait()) == (page, 0)


@pytest.mark.parametrize(
    ("closed", "line", "status"),
    [
        ("stdout", "edit -i --remove .ad p.html", 0),
        ("stdout", "tree p.html", 1),
        ("stdin", "tree", 1),
    ],
)
def test_a_closed_stream(monkeypatch, capsys, closed, line, status):
    put("p.html")
    with monkeypatch.context() as patch:
        patch.setattr(sys, closed, None)
        assert main(line.split()) == status
    assert ("Bad file descriptor" in capsys.readouterr().err) == bool(status)


def waiting_for_input(**how):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen([*COMMAND, "select", "p", "missing.html", "-"], **pipes, **how)
    assert b"missing.html" in process.stderr.readline()
    return process


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_a_run_as_ctrl_c_does(number):
    with waiting_for_input(preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        process.send_signal(number)
        assert (process.stderr.read(), process.wait()) == (b"", 128 + number)


def test_ignored_signals_stay_ignored():
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    with waiting_for_input(
        preexec_fn=lambda: [signal.signal(number, signal.SIG_IGN) for number in numbers]
    ) as process:
        for number in numbers:
            process.send_signal(number)
        assert process.communicate(b"<p>x")[0] == b"<p>x</p>\n"


@pytest.mark.parametrize("line", WRITERS)
def test_a_signal_in_mid_write_leaves_the_old_file_and_no_handler(cli, monkeypatch, line):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    assert cli(*line.split(), put("p.html")).returncode == 143
    assert (os.listdir(), Path("p.html").read_bytes()) == (["p.html"], PAGE)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_is_not_lost_in_a_finalizer(cli, monkeypatch, number):
    class Doomed:
        def __del__(self):
            signal.raise_signal(number)

    monkeypatch.setattr(os, "fsync", lambda _: bool(Doomed()))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert cli("fmt", "--in-place", put("p.html")).returncode == 128 + number
    finally:
        signal.signal(signal.SIGINT, usual)
    assert (os.listdir(), Path("p.html").read_bytes()) == (["p.html"], PAGE)


def running_in_session(session):
    def is_running(path):
        try:
            state, _, _, its_session = path.read_text().rpartition(")")[2].split()[:4]
        except OSError:
            return False
        return int(its_session) == session and state != "Z"

    return list(filter(is_running, Path("/proc").glob("[0-9]*/stat")))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(
    "line",
    [
        "links -q --base-url http://e.com/ -o o.jsonl",
        f"{EXTRACT} --each p -o o.csv",
        "fmt --in-place",
    ],
)
def test_a_terminated_run_leaves_no_worker_and_no_file(tmp_path, line):
    os.mkdir("site")
    os.mkdir("tmp")
    for number in range(8):
        # The first page is done before any worker starts.
        put(f"site/{number}.html", b"<p><a href=/x>x</a>\n" * (80_000 if number else 1))
    with subprocess.Popen(
        [*COMMAND, *line.split(), "site", "--jobs", "2"],
        env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
        start_new_session=True,
    ) as process:
        wait_until(lambda: len(running_in_session(process.pid)) >= 3)
        process.terminate()
        assert process.wait() == 143
    wait_until(lambda: not running_in_session(process.pid))
    assert (sorted(os.listdir()), os.listdir("tmp"), len(os.listdir("site"))) == (
        ["site", "tmp"],
        [],
        8,
    )


@pytest.mark.parametrize("name", ["p.html", "p.html.gz"])
@pytest.mark.parametrize(
    "line",
    [
        *("tree", "select a", "select --xpath //a", "check", "fmt", "fmt --check"),
        *("score", "explain", "extract --list a=a:last-child"),
    ],
)
def test_a_limit_refuses_a_file_before_it_is_in_memory(cli, line, name):
    put(name, gzip.compress(b"x " * (1 << 19)) * 300 if name.endswith(".gz") else PAGE * 99)
    if name == "p.html":
        os.truncate(name, 300 << 20)
    cli(*line.split(), stdin=PAGE)
    tracemalloc.start()
    result = cli(*line.split(), "--limit", "tree_bytes=1M", name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.returncode == 1 and b"--limit tree_bytes=N" in result.stderr
    assert peak < 8 << 20


def access_list(*entries):
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


# What `chmod 600` and `setfacl -m u:33:rw` leave.
FOR_ONE_MORE_USER = access_list((1, 6, -1), (2, 6, 33), (4, 0, -1), (16, 6, -1), (32, 0, -1))


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except OSError as error:
        unavailable(f"this file system has no {name}: {error}")


def access_of(path):
    return os.stat(path).st_mode, {name: os.getxattr(path, name) for name in os.listxattr(path)}


@pytest.mark.parametrize("line", WRITERS)
def test_a_changed_file_keeps_its_access_list_and_attributes(cli, line):
    set_attribute(put("listed.html"), "system.posix_acl_access", FOR_ONE_MORE_USER)
    set_attribute("listed.html", "user.origin", b"loom")
    names = ["listed.html", put("plain.html")]
    set_attribute(".", "system.posix_acl_default", FOR_ONE_MORE_USER)
    before = list(map(access_of, names))
    assert cli(*line.split(), *names).returncode == 0
    assert all(Path(name).read_bytes() != PAGE for name in names)
    assert list(map(access_of, names)) == before


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("data", data)
    return file.getvalue()


NOISE = random.Random(1).randbytes(5000)


@pytest.mark.parametrize("line", [*WRITERS, "fmt --check", "check", EXTRACT, CHECK_LINKS])
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped(PAGE), "a ZIP archive"),
        (b"%PDF-1.4\n" + PAGE, "a PDF document"),
        (PAGE + NOISE, "binary data"),
        (gzip.compress(PAGE + NOISE), " data, not a page"),
        (PAGE.decode().encode("utf-32"), "UTF-32"),
        (PAGE.decode().encode("utf-16-le"), "pass --encoding"),
    ],
    ids=["zip", "pdf", "noise", "gzipped", "utf-32", "unmarked"],
)
def test_a_file_that_is_no_text_is_refused(cli, line, data, cause):
    os.mkdir("site")
    result = cli(*line.split(), os.path.dirname(put("site/download.html", data)))
    assert result.returncode == 1 and cause in result.stderr.decode()
    assert Path("site/download.html").read_bytes() == data


@pytest.mark.parametrize("line", WRITERS)
@pytest.mark.parametrize(
    ("codec", "options"), [("utf-16", []), ("utf-16-be", ["--encoding", "utf-16be"])]
)
def test_utf_16_is_text(cli, line, codec, options):
    cli(*line.split(), put("clean.html"))
    assert cli(*line.split(), *options, put("p.html", PAGE.decode().encode(codec))).returncode == 0
    assert Path("p.html").read_text(codec) == Path("clean.html").read_text() != PAGE.decode()


def test_a_page_with_stray_controls_is_text():
    assert format_of(b"<p>a\0b\x08") is format_of((PAGE * 9 + b"\0\x01") * 9) is None


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("command", ["links", "explain", f"{EXTRACT} --format csv"])
def test_no_output_replaces_its_input(cli, command, link):
    link(put("p.html"), "p.txt")
    result = cli(*command.split(), "p.html", "-o", "p.txt")
    assert result.returncode and b"would overwrite" in result.stderr
    assert Path("p.html").read_bytes() == Path("p.txt").read_bytes() == PAGE


@pytest.mark.parametrize(
    "line", ["edit p.html", "fmt p.html", "explain -o p.html", f"{EXTRACT} p.html"]
)
def test_nor_does_one_that_the_shell_has_opened(monkeypatch, line):
    with (
        open(put("p.html")) as stdin,
        open("p.html", "a") as stdout,
        monkeypatch.context() as patch,
    ):
        patch.setattr(sys, "stdin", stdin)
        patch.setattr(sys, "stdout", stdout)
        assert main(line.split()) != 0
    assert Path("p.html").read_bytes() == PAGE


@pytest.mark.parametrize(
    "line",
    [
        *("tree", "tree --html", "tree --json", "tokens", "fmt", "fmt --diff", "check", "score"),
        *("select p", "select -H --text p", "select --attr title a", "edit --set a b=c"),
        *("links -q --format csv", EXTRACT, f"{EXTRACT} --format csv", CHECK_LINKS),
        *("fmt --check", "check --output-format github", "select --xpath string(//a)"),
    ],
)
def test_a_page_cannot_command_the_terminal(monkeypatch, line):
    page = '<p><a href="http://e.com/" title="&#27;[2J">a&#27;]0;hi&#7;\x9b2J\r\x1b[H</a></\x1b>'
    name = put("\x1b[1m.html", (page + "<img src=a\x1b\x9b>").encode())
    screen, terminal = os.openpty()
    with open(terminal, "w") as stdout, monkeypatch.context() as patch:
        patch.setenv("NO_COLOR", "1")
        patch.setattr(sys, "stdout", stdout)
        main([*line.split(), "." if line == CHECK_LINKS else name])
        shown = os.read(screen, 9999).decode().replace("\r\n", "\n")
    os.close(screen)
    assert shown.strip() and not set(shown) & set("\x1b\x07\x9b\r")


def test_two_dashes_end_the_options(cli):
    assert cli("select", "-t", "--", "a", put("-d.html"), put("--")).stdout == b"x\nx\n"
    assert cli("select", "a", put("a.html"), "-t", "--", "-d.html").stdout == b"x\nx\n"
    assert cli("check", "--", put("--fix"), "a.html").stdout.startswith(b"--fix:1:")
    assert Path("a.html").read_bytes() == PAGE
    assert json.loads(cli(*EXTRACT.split(), "--", "-d.html").stdout)["a"] == "x"
    os.mkdir("-s")
    put("-s/a.html", b"<img src=gone>")
    assert cli(*CHECK_LINKS.split(), "--", "-s").stdout.startswith(b"-s/a.html:1:")


ODD_NAMES = [
    "std::vector.html",
    "t\tx.html",
    "n\nx.html",
    ' "a" \\.html',
    "caf\udce9.html",
    "[*].html",
]


@pytest.mark.parametrize("name", ODD_NAMES, ids=ascii)
def test_any_name_works(cli, name):
    put(name)
    assert cli("links", name).stdout == b"http://e.com/1\n"
    assert json.loads(cli(*EXTRACT.split(), name).stdout)["a"] == "x"
    as_json = "fmt --check --output-format json"
    for line in ("tree --json", "tokens -H", "score --json", "check --json", as_json):
        assert json.loads(cli(*line.split(), name).stdout.decode().split("\n")[0])["file"] == name
    diff = cli("edit", "--remove", "a", "--diff", name).stdout
    subprocess.run(["patch", "-sp0", "--batch"], input=diff, check=True)
    assert Path(name).read_bytes() == b"<div><span class=ad></div>\n"
    put(name, b"<img src=gone>")
    dead = json.loads(cli(*CHECK_LINKS.split(), "--output-format", "json", ".").stdout)
    assert os.path.basename(dead["file"]) == name


@pytest.mark.parametrize("line", ["links", "select a", f"{EXTRACT} --no-stop-early", "fmt --check"])
def test_a_damaged_second_gzip_member_is_reported(cli, line):
    name = put("m.html.gz", gzip.compress(PAGE) + b"X" + gzip.compress(PAGE)[1:])
    assert cli(*line.split(), name).returncode == 1


@pytest.mark.parametrize(
    "line", ["links", "select --first -a href a", "check", "fmt --check", EXTRACT, CHECK_LINKS]
)
def test_a_pipe_in_a_folder_is_passed_over(line):
    os.mkfifo("a.html")
    put("b.html", PAGE + b"<a href=gone></a>")
    result = subprocess.run([*COMMAND, *line.split(), "."], capture_output=True, timeout=60)
    assert len(result.stdout.splitlines()) == 1
