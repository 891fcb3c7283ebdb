"""What all commands share, and `tree` and `select`."""

import gzip
import json
import os
import random
import signal
import subprocess
import sys

import pytest

from support import COMMAND, SAMPLE, run_cli
from tagloom.cli import COMMANDS
from tagloom.cli._diff import unified_diff
from tagloom.cli._inputs import Input


@pytest.mark.parametrize("command", COMMANDS)
def test_help(cli, command):
    result = cli(command, "--help")
    assert result.returncode == 0
    assert f"usage: tagloom {command}".encode() in result.stdout
    assert command.encode() in cli("--help").stdout


def test_version(cli):
    assert cli("--version").stdout.startswith(b"tagloom 0.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "commands:"),
        (["weave"], "weave"),
        (["tree", "--encoding", "klingon"], "klingon"),
        (["tree", "--grammar", "klingon"], "klingon"),
        (["tree", "--limit", "depth=3"], "open_elements"),
        (["tree", "--limit", "open_elements"], "NAME=N"),
        (["select", "a["], "a["),
        (["select", "--xpath", "//a["], "//a["),
    ],
)
def test_wrong_usage(cli, arguments, message):
    result = cli(*arguments)
    assert (result.returncode, result.stdout) == (2, b"")
    assert message in result.stderr.decode()


def test_the_outline_hides_only_white_space(cli):
    lines = cli("tree", "--full", stdin='<!--\\"-->').stdout.decode().splitlines()
    assert lines[0] == '<!--\\"-->'
    assert '"\xa0"' in cli("tree", stdin="<p>&nbsp;").stdout.decode()


def test_a_command_that_exits_with_a_message(cli, monkeypatch):
    monkeypatch.setattr("tagloom.cli.tree.run", lambda args: sys.exit("no key is set"))
    result = cli("tree")
    assert (result.returncode, result.stderr) == (1, b"tagloom: no key is set\n")


def test_folders_gzip_and_standard_input(cli, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / ".git").mkdir()
    (tmp_path / "b.HTML").write_text("<p>b")
    (tmp_path / "a.htm.gz").write_bytes(gzip.compress(b"<p>a"))
    (tmp_path / "sub" / "c.html").write_text("<p>c")
    (tmp_path / "notes.txt").write_text("<p>named")
    (tmp_path / ".git" / "d.html").write_text("<p>hidden")
    result = cli("select", "p", tmp_path, "--text", "-", tmp_path / "notes.txt", stdin="<p>piped")
    assert (result.returncode, result.stdout.split()) == (0, b"a b c piped named".split())


@pytest.mark.parametrize(
    "damaged", [None, b"<p>plain", gzip.compress(b"<p>cut" * 99)[:-9], b"\x1f\x8b\x08" + b"\0" * 99]
)
def test_a_bad_input_is_named_and_the_rest_go_on(cli, tmp_path, damaged):
    if damaged:
        (tmp_path / "bad.html.gz").write_bytes(damaged)
    result = cli("select", "--text", "h1", tmp_path / "bad.html.gz", SAMPLE)
    assert (result.returncode, result.stdout) == (1, b"Looms & how to warp them\n")
    assert b"bad.html.gz: " in result.stderr


def test_a_limit_says_how_to_raise_it(cli):
    deep = "<div>" * 100_001
    refused = cli("select", "p", stdin=deep)
    assert refused.returncode == 1
    assert b"<stdin>:1:" in refused.stderr and b"--limit open_elements=N" in refused.stderr
    assert cli("select", "p", "--limit", "open_elements=1M", stdin=deep).returncode == 0


def test_output_is_utf8_in_any_locale():
    ascii_only = {"LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONUTF8": "0"}
    assert run_cli("select", "-t", "p", stdin="<p>織", env=ascii_only).stdout == "織\n".encode()


def start(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*COMMAND, *arguments], **pipes)


@pytest.mark.parametrize("size", [1, 100_000])
def test_closed_pipe(size):
    with start("tree") as process:
        process.stdout.close()
        process.stdin.write(b"<p>x" * size)
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_interrupt():
    with start("tree", "missing.html", "-") as process:
        assert b"missing.html" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)


def test_colour_only_on_a_terminal(cli):
    assert b"\x1b" not in cli("tree", stdin="<p\x1b>\x1b[2J<!--\x1b-->").stdout
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""}
    subprocess.run([*COMMAND, "tree"], input=b"", stdout=terminal, env=environment, check=True)
    assert os.read(screen, 100).startswith(b"\x1b[33m+<html>")
    os.close(screen)
    os.close(terminal)


def test_commands_load_lazily():
    code = "import sys, tagloom.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {f"tagloom.cli.{name}" for name in COMMANDS} & set(loaded)


def test_outline_marks_virtual_tags_and_cruft(cli):
    outline = cli("tree", "--grammar", "html", stdin="<ul><li>a<br></i></ul>").stdout.decode()
    assert outline.split()[4:-2] == ["<ul>", "<li>", '"a"', "<br>", "!</i>", "+</li>"]


def test_tree_as_html(cli):
    html = cli("tree", "--html", stdin="<!doctype html><p>a&lt;").stdout
    assert html == b"<!DOCTYPE html><html><head></head><body><p>a&lt;</p></body></html>\n"


def test_tree_as_json(cli):
    document = json.loads(cli("tree", "--json", stdin="<!doctype x><p id=1>é<!--c--></p>").stdout)
    doctype, root = document["children"]
    (p,) = root["children"][1]["children"]
    assert (doctype["name"], root["virtual_start"], p["virtual_end"]) == ("x", True, False)
    assert (p["tag"], p["attrs"], p["column"]) == ("p", {"id": "1"}, 13)
    assert [(n["kind"], n["text"]) for n in p["children"]] == [("text", "é"), ("comment", "c")]


@pytest.mark.parametrize("form", [[], ["--json"], ["--html"]])
def test_a_deep_tree_gives_linear_output(cli, form):
    depth = 99_990
    result = cli("tree", *form, stdin="<div>" * depth)
    assert result.returncode == 0
    assert result.stdout.count(b"div") >= depth
    assert len(result.stdout) < 300 * depth


def test_select_parts(cli):
    page = "<a href=1>one<br>\n two<script>x</script></a><a>none</a><a href=''>empty</a>"
    assert cli("select", "-a", "href", "a", stdin=page).stdout == b"1\n\n"
    assert cli("select", "-t", "--first", "a", stdin=page).stdout == b"one two\n"
    assert cli("select", "a:not([href])", stdin=page).stdout == b"<a>none</a>\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (gzip.compress(b"WARC/1.1\r\n\r\n<p>a"), b"a WARC archive"),
        (b"%PDF-1.7\n<p>a", b"a PDF document"),
        ("<p>one".encode("utf-16le"), b"pass --encoding"),
    ],
    ids=["WARC", "PDF", "UTF-16"],
)
def test_select_refuses_what_is_no_page(cli, data, cause):
    result = cli("select", "p", stdin=data)
    assert (result.returncode, result.stdout) == (1, b"")
    assert cause in result.stderr


def test_select_values_and_hidden_text(cli):
    page = "<p>a<b hidden>b</b> <a href=1>c\n d</a>"
    assert cli("select", "-t", "p", stdin=page).stdout == b"a c d\n"
    assert cli("select", "-t", "--hidden", "p", stdin=page).stdout == b"ab c d\n"
    assert cli("select", "-H", "a::attr(href)", stdin=page).stdout == b"<stdin>: 1\n"
    assert cli("select", "-t", "b::text, a::text", stdin=page).stdout == b"b\nc d\n"
    assert cli("select", "-a", "href", "a::text", stdin=page).returncode == 2


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (["//a"], '<a href="1">x</a>\n<a href="2">y</a>\n'),
        (["//a/@href", "--first"], "1\n"),
        (["//a[2]", "-H", "--attr", "href"], "<stdin>:1:16: 2\n"),
        (["//a/text()"], "x\ny\n"),
        (["/", "-H", "--text"], "<stdin>: xy\n"),
        (["count(//a)"], "2\n"),
        (["boolean(//b)"], "false\n"),
    ],
)
def test_select_by_xpath(cli, arguments, printed):
    result = cli("select", "--xpath", *arguments, stdin="<a href=1>x</a><a href=2>y</a>")
    assert (result.returncode, result.stdout.decode()) == (0, printed)


def test_replacing_keeps_mode_link_and_compression(tmp_path):
    real, link = tmp_path / "real.html.gz", tmp_path / "link.html.gz"
    real.write_bytes(gzip.compress(b"old"))
    real.chmod(0o640)
    link.symlink_to(real.name)
    Input(link).replace(b"new")
    assert gzip.decompress(real.read_bytes()) == b"new"
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert sorted(tmp_path.iterdir()) == [link, real]


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError("no space")

    page = tmp_path / "page.html"
    page.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        Input(page).replace(b"new")
    assert (list(tmp_path.iterdir()), page.read_bytes()) == ([page], b"old")


def test_patch_applies_a_diff_exactly(tmp_path):
    generator = random.Random(1)
    pieces = [b"\n", b"\r\n", b"\r", b"caf\xe9\n", b"</div>\n", b"\x0c", b"\0", b"-- x\n", b"a\n"]
    wanted, diffs = {}, b""
    for number in range(300):
        old = generator.choices(pieces, k=generator.randrange(60))
        new = [generator.choice([piece] * 9 + [b"", piece + b"new\n", b"x"]) for piece in old]
        name = f"page {number}.html"
        wanted[name] = b"".join(new)
        (tmp_path / name).write_bytes(b"".join(old))
        diffs += unified_diff(name, b"".join(old), wanted[name])
    subprocess.run(["patch", "-sp0", "--binary", "--fuzz=0"], input=diffs, cwd=tmp_path, check=True)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == wanted


def test_a_diff_shows_only_the_changed_lines():
    old = b"<div>\n<img>\n</div>\n</div>\n" * 1000
    lines = unified_diff("p", old, old.replace(b"<img>", b"<img alt>")).splitlines()[2:]
    assert [line for line in lines if line[0] in b"+-"] == [b"-<img>", b"+<img alt>"] * 1000


def test_gzip_is_known_by_its_contents(cli, tmp_path):
    page = tmp_path / "page.html"
    page.write_bytes(gzip.compress(b"<p>a<br>"))
    assert cli("select", "--text", "p", stdin=page.read_bytes()).stdout == b"a\n"
    assert cli("select", "p", stdin=page.read_bytes()[:-9]).returncode == 1
    assert cli("edit", "--remove", "br", "--in-place", page).returncode == 0
    assert gzip.decompress(page.read_bytes()) == b"<p>a"


@pytest.mark.parametrize("command", ["links", "explain"])
def test_an_output_file_keeps_its_permissions(cli, tmp_path, command):
    output = tmp_path / "out.txt"
    output.touch(0o600)
    cli(command, SAMPLE, "-o", output)
    assert list(tmp_path.iterdir()) == [output] and output.stat().st_mode & 0o777 == 0o600
