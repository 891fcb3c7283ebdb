import gzip
import os
import shutil
import signal
import subprocess

import pytest

import tagloom
from support import ROOT, run_cli

PAGE = b"<meta charset=windows-1252>\r\n<P class=ad>buy\r\n<P>caf\xe9 <IMG SRC='a.png'>\r\n"
EDITED = b"<meta charset=windows-1252>\r\n<P>caf\xe9 <IMG SRC='a.png' alt=\"\xe9=&lt;\">\r\n"
EDITS = ("--remove", ".ad", "--set", "img", "alt=é=<")


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "a.html").write_bytes(PAGE)
    (tmp_path / "site" / "b.html").write_bytes(b"<p>plain")
    return tmp_path / "site"


def rules_that_run(site, statement):
    """A rule file whose filter runs a statement when it meets an image."""
    (site.parent / "own.py").write_text(
        "import os, signal\ndef run(tokens):\n    for token in tokens:\n"
        f"        if token.name == 'img': {statement}\n        yield 'x'\n"
    )
    (site.parent / "own.toml").write_text("version = 1\n[[filter]]\npython = 'own.py:run'")
    return "own.toml"


def test_standard_output(cli, site):
    assert cli("edit", "site/a.html", *EDITS).stdout == EDITED
    assert cli("edit", *EDITS, stdin=PAGE).stdout == EDITED
    assert (site / "a.html").read_bytes() == PAGE


def test_each_page_of_a_folder_has_its_own_url(cli, site):
    (site / "sub dir").mkdir()
    (site / "sub dir" / "c.html").write_text("<a href='d'>")
    (site.parent / "urls.toml").write_text("version = 1\n[[filter]]\nuse = 'absolute_urls'")
    for path, folder in [("./site/", "x/sub%20dir"), (".", "x/site/sub%20dir")]:
        result = cli("edit", path, "--rules", "urls.toml", "--url", "http://a/x")
        assert result.stdout.endswith(f"<a href='http://a/{folder}/d'>".encode())
    result = cli("edit", "site/sub dir/c.html", "--rules", "urls.toml", "--url", "http://a/x/y")
    assert result.stdout == b"<a href='http://a/x/d'>"


def test_a_diff_applies(cli, site):
    result = cli("edit", "site", *EDITS, "--diff")
    assert result.returncode == 0
    assert b"b.html" not in result.stdout
    subprocess.run(["patch", "-sp0", "--binary"], input=result.stdout, check=True)
    assert (site / "a.html").read_bytes() == EDITED


def test_in_place_keeps_links_modes_and_unchanged_files(cli, site):
    (site / "a.html").chmod(0o640)
    (site / "c.html.gz").write_bytes(gzip.compress(PAGE))
    os.symlink("site/a.html", "link.html")
    untouched = (site / "b.html").stat()
    result = cli("edit", "link.html", "site", *EDITS, "--in-place")
    assert (result.returncode, result.stdout) == (0, b"")
    assert os.path.islink("link.html")
    assert (site / "a.html").read_bytes() == EDITED
    assert (site / "a.html").stat().st_mode & 0o777 == 0o640
    assert gzip.decompress((site / "c.html.gz").read_bytes()) == EDITED
    now = (site / "b.html").stat()
    assert (now.st_ino, now.st_mtime_ns) == (untouched.st_ino, untouched.st_mtime_ns)


def test_in_place_edits_a_file_once_however_it_is_reached(cli, site):
    (site / "link.html").symlink_to("b.html")
    (site.parent / "r.toml").write_text("version = 1\n[[filter]]\nuse='set_font'\nsize='1em'")
    cli("edit", "site", "site/b.html", "--rules", "r.toml", "--in-place")
    assert (site / "b.html").read_text().count("<style>") == 1


def test_a_failing_filter_spoils_no_file_and_stops_no_other(cli, site):
    result = cli("edit", "site", "--rules", rules_that_run(site, "{}['k']"), "--in-place")
    assert result.returncode == 1
    assert b"site/a.html: a filter failed at " in result.stderr
    assert b"own.py:4: KeyError: 'k'" in result.stderr
    assert {path.name: path.read_bytes() for path in site.iterdir()} == {
        "a.html": PAGE,
        "b.html": b"xx",
    }


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("int('k')", b"ValueError: invalid literal"),
        ("token.attrs['a b'] = ''", b"ValueError: 'a b' is not a valid attribute name"),
        ("os.environ['NO SUCH NAME']", b"KeyError"),
    ],
)
def test_a_filters_fault_is_traced_to_the_users_line(cli, site, statement, cause):
    result = cli("edit", "site/a.html", "--rules", rules_that_run(site, statement), "--diff")
    assert b"own.py:4: " + cause in result.stderr


def test_a_damaged_page_is_not_blamed_on_a_filter(cli, site):
    (site / "c.html.gz").write_bytes(gzip.compress(PAGE)[:-9])
    result = cli("edit", "site/c.html.gz", "--rules", rules_that_run(site, "pass"))
    assert (result.returncode, b"filter" in result.stderr) == (1, False)


def test_an_argument_that_the_locale_cannot_decode_is_refused(cli, site):
    result = cli("edit", "site", "--set", "img", "alt=caf\udce9", "--in-place")
    assert (result.returncode, b"locale" in result.stderr) == (2, True)
    assert (site / "a.html").read_bytes() == PAGE


def test_a_kill_spoils_no_file(site):
    rules = rules_that_run(site, "os.kill(os.getpid(), signal.SIGKILL)")
    assert run_cli("edit", "site", "--rules", rules, "--in-place").returncode == -signal.SIGKILL
    assert (site / "a.html").read_bytes() == PAGE


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--remove", "a["], b"selector"),
        (["--remove", "a:last-child"], b"tagloom.parse"),
        (["--set", "a", "rel"], b"is not NAME=VALUE"),
        (["--set", "a", "a b=c"], b"not a valid attribute name"),
        (["--add-class", "a", ".b"], b"without a dot"),
        (["--rename-attribute", "a", "b", "c d"], b"not a valid attribute name"),
        (["--context", "a b"], b"context"),
        (["--rules", "absent.toml"], b"absent.toml: No such file"),
        (["--rules", "site/b.html"], b"b.html: this is not TOML"),
        (["-", "--in-place", *EDITS], b"standard input"),
    ],
)
def test_wrong_usage_changes_nothing(cli, site, arguments, message):
    result = cli("edit", "site", *arguments)
    assert (result.returncode, result.stdout) == (2, b"")
    assert message in result.stderr
    assert (site / "a.html").read_bytes() == PAGE


def test_the_https_example_changes_only_the_scheme(cli, site):
    example = ROOT / "examples" / "https-migration"
    shutil.copytree(example / "site", site, dirs_exist_ok=True)
    before = (site / "index.html").read_bytes()
    assert cli("edit", "site", "--rules", example / "https.toml", "--in-place").returncode == 0
    after = (site / "index.html").read_bytes()
    assert after.count(b"https:") == 4
    assert after.replace(b"https:", b"http:") == before


TEMPLATE = '<a class="btn old{% if a > 1 %} on{% endif %}" data-u="{{ url("x") }}" id=a>'


@pytest.mark.parametrize(
    "arguments, old, new",
    [
        (["--add-class", ".btn", "big"], '{% endif %}"', '{% endif %} big"'),
        (["--remove-class", "a", "btn"], "btn ", ""),
        (["--rename-class", ".on", "on", "active"], " on", " active"),
        (["--remove-attribute", "a", "id"], " id=a", ""),
        (["--rename-attribute", "a", "data-u", "href"], "data-u", "href"),
        (["--set-code", "a", "nonce={{ nonce }}"], "id=a", 'id=a nonce="{{ nonce }}"'),
    ],
)
def test_edits_of_a_template_keep_its_code(cli, arguments, old, new):
    result = cli("edit", "--grammar", "jinja", *arguments, stdin=TEMPLATE.encode())
    assert result.stdout.decode() == TEMPLATE.replace(old, new)


def test_text_stays_text_in_a_template(cli):
    result = cli("edit", "--grammar", "jinja", "--set", "a", "b={{ c }}", stdin=b"<a>")
    assert b"{{" not in result.stdout
    assert tagloom.parse(result.stdout).select_one("a")["b"] == "{{ c }}"


def test_a_new_kind_of_file_is_visited_only_when_chosen(cli, site):
    (site / "c.twig").write_text("<p class=ad>buy</p>")
    assert b"passed over" in cli("edit", "site", *EDITS, "--in-place").stderr
    assert (site / "c.twig").read_text() == "<p class=ad>buy</p>"
    cli("edit", "site", *EDITS, "--in-place", "--grammar", "twig")
    assert (site / "c.twig").read_text() == ""


def test_fragments_and_the_trace(cli, site):
    (site / "rows.html").write_text("<tr class=ad><td>buy<tr><td>keep")
    result = cli("edit", "site/rows.html", "--context=template", "--remove", "tr.ad", "--trace")
    assert result.stdout == b"<tr><td>keep"
    assert result.stderr == b"tagloom: site/rows.html: --remove [tr.ad]: <tr class='ad'>: removed\n"
