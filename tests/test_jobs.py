"""Small whole jobs, from public reports and from real use. The cases are model-labelled.

A case's `job` (a function below) turns its `input` and the keywords in `run` into a value, and
`expected` lists properties of that value (see PROPERTIES). An input is text, or {"hex": ...}.
"""

import contextlib
import gzip
import io
import json
import re
import tempfile
from pathlib import Path
from wsgiref.util import setup_testing_defaults

import pytest

import support
import tagloom
from tagloom.adapters import WSGIMiddleware
from tagloom.filters import Chain, stock


def command(arguments, data, name="page.html", grammar=None):
    """The command's output, status, and what is then in the file. `grammar` is a file's text."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, name)
        file.write_bytes(data if isinstance(data, bytes) else data.encode())
        if grammar:
            Path(folder, "own.grammar").write_text(grammar)
            arguments = [*arguments, "--grammar", "own.grammar"]
        with contextlib.chdir(folder):
            done = support.run_in_process(*arguments, name)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "usage:" not in done.stderr
        return done, file.read_bytes()


def output(arguments, data, **more):
    done, _ = command(arguments, data, **more)
    if done.returncode not in (0, 1) or (done.returncode and not done.stdout):
        raise RuntimeError(done.stderr[-300:])
    return done.stdout


def check(source, args=(), **more):
    """The codes of the findings."""
    return [
        json.loads(line)["code"]
        for line in output(["check", "--json", *args], source, **more).splitlines()
    ]


def messages(source, args=(), **more):
    return output(["check", *args], source, **more)


def fmt(source, args=(), **more):
    once = output(["fmt", *args], source, **more)
    if output(["fmt", *args], once, **more) != once:
        raise RuntimeError("a second run changed the result")
    return once


def in_place(source, args, **more):
    """The file after a command that may change it. Refusing to is allowed."""
    return command(args, source, **more)[1].decode()


def text(source):
    return tagloom.parse(source).readable_text()


def links(source, base="https://site.example/dir/", **options):
    return sorted({link.url for link in tagloom.extract_links(source, base, **options)})


def link_texts(source, **options):
    return [link.text for link in tagloom.extract_links(source, "https://site.example/", **options)]


def select(source, selector, **parsing):
    return [
        element.attrs.get("id") for element in tagloom.parse(source, **parsing).select(selector)
    ]


def rewriter_for(use=None, keywords=None, insert=None, grammar_text=None, **parsing):
    """With a stock filter, or with `insert`: a selector, an element's method, and its markup."""
    if grammar_text:
        parsing["grammar"] = tagloom.Grammar.load("html").extend(grammar_text)
    rewriter = tagloom.Rewriter(**parsing)
    if insert:
        rewriter.on(insert[0], lambda element: getattr(element, insert[1])(html=insert[2]))
    else:
        getattr(stock, use)(rewriter, **(keywords or {}))
    return rewriter


def rewrite(source, **how):
    return rewriter_for(**how).rewrite(source)


def drop_tags(source, name, **parsing):
    """A token filter that drops the tags of one name."""
    return Chain(lambda tokens: (t for t in tokens if t.name != name), **parsing).rewrite(source)


def flow(source, **how):
    """What has come out once the source was fed, a line at a time, before the input ends."""
    session = rewriter_for(**how).open(encoding="utf-8")
    return b"".join(session.feed(line) for line in source.encode().splitlines(True)).decode()


def middleware(source, gzipped=False, request=None, response=None, **how):
    """The body that a client gets. With `gzipped`, the gzip header must keep its padding."""
    body, sent, environ = source.encode(), {}, dict(request or {})
    headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": str(len(body))}
    if gzipped:
        padding = gzipped if isinstance(gzipped, str) else ""
        with gzip.GzipFile(padding, "wb", fileobj=(packed := io.BytesIO())) as file:
            file.write(body)
        body = packed.getvalue()
        headers |= {"Content-Encoding": "gzip", "Content-Length": str(len(body))}

    def app(environ, start):
        start("200 OK", list((headers | (response or {})).items()))
        return [body]

    def start(status, headers, exc_info=None):
        sent.update(((name.lower(), value) for name, value in headers), status=status)

    setup_testing_defaults(environ)
    out = b"".join(WSGIMiddleware(app, rewriter_for(**how))(environ, start))
    if sent["status"] != "200 OK":
        raise RuntimeError(sent["status"])
    if out and int(sent.get("content-length", len(out))) != len(out):
        raise RuntimeError("Content-Length is wrong")
    if isinstance(gzipped, str) and gzipped.encode() not in out:
        raise RuntimeError("the padding is gone")
    return (gzip.decompress(out) if sent.get("content-encoding") == "gzip" else out).decode()


def warc(source, name="crawl.warc"):
    """The URLs. A last item "status N" tells of any status but 0."""
    pytest.importorskip("fsspec")
    done, _ = command(["links", "--quiet", "--jobs", "1"], source, name)
    return sorted(done.stdout.split()) + [f"status {done.returncode}"] * bool(done.returncode)


def indentation(value, marker):
    return {len(line) - len(line.lstrip()) for line in value.splitlines() if marker in line}


PROPERTIES = {
    "equals": lambda value, want: value == want,
    "is_empty": lambda value, want: (not value) == want,
    "includes": lambda value, want: all(item in value for item in want),
    "lacks": lambda value, want: not any(item in value for item in want),
    "matches": lambda value, want: all(re.search(pattern, value) for pattern in want),
    "words": lambda value, want: value.split() == want,
    "lines": lambda value, want: [x.strip() for x in value.splitlines() if x.strip()] == want,
    # Each group of markers stands on lines of one indentation.
    "aligned": lambda value, want: all(
        len(set().union(*(indentation(value, marker) for marker in group))) == 1 for group in want
    ),
    # How often each selector matches for a browser that runs scripts.
    "with_scripting": lambda value, want: all(
        len(tagloom.parse(value, scripting=True).select(css)) == count
        for css, count in want.items()
    ),
}


CASES = json.loads(Path(__file__).with_name("jobs.json").read_bytes())


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['group']}-{case['name']}")
def test_job(case):
    source = case["input"]
    source = bytes.fromhex(source["hex"]) if isinstance(source, dict) else source
    value = globals()[case["job"]](source, **case["run"])
    for name, want in case["expected"].items():
        assert PROPERTIES[name](value, want), f"{case['why']}: {value!r} fails {name} {want!r}"
