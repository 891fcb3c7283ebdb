"""The policy that the middleware and the proxy share, in detail, without a server."""

import asyncio
import contextvars
import gzip
import re
from types import SimpleNamespace
from wsgiref.headers import Headers
from wsgiref.util import setup_testing_defaults

import pytest

import tagloom
from support import chunked
from tagloom.adapters import ASGIMiddleware, WSGIMiddleware
from tagloom.filters import Chain, load_rules, stock

HTML = {"Content-Type": "text/html; charset=utf-8"}
PAGE, FILTERED = b"<!doctype html><p class=ad>buy<p>keep", b"<!doctype html><p>keep"
DROP = "version = 1\n[[filter]]\nuse = 'drop_elements'\nselector = '.ad'\n"
DATE = "Mon, 01 Jan 2024 00:00:00 GMT"
VALIDATORS = {"ETag": '"v1"', "Last-Modified": DATE}


def get(filters, body=PAGE, headers=(), request=(), path="/", method="GET", **options):
    """Through an application that honours conditions, as a framework's does."""
    result, headers = SimpleNamespace(), HTML | dict(headers)
    environ = {"HTTP_" + key.upper().replace("-", "_"): v for key, v in dict(request).items()}
    setup_testing_defaults(environ)
    environ |= {"SERVER_PROTOCOL": "HTTP/1.1", "PATH_INFO": path, "REQUEST_METHOD": method}

    def app(environ, start_response):
        result.environ = environ
        tags, since = environ.get("HTTP_IF_NONE_MATCH"), environ.get("HTTP_IF_MODIFIED_SINCE")
        if headers.get("ETag", "none") in tags if tags else since == DATE:
            start_response("304 Not Modified", [*VALIDATORS.items(), ("Vary", "Cookie")])
            return []
        start_response("200 OK", list(headers.items()))
        return body if isinstance(body, list) else [body]

    def start_response(status, fields, exc_info=None):
        result.status, result.headers = int(status[:3]), Headers(list(fields))

    result.pieces = list(WSGIMiddleware(app, filters, **options)(environ, start_response))
    result.body = b"".join(result.pieces)
    return result


def using(*filters, **options):
    rewriter = tagloom.Rewriter(**options)
    for name, *arguments in filters:
        keywords = arguments.pop() if arguments and isinstance(arguments[-1], dict) else {}
        getattr(stock, name)(rewriter, *arguments, **keywords)
    return rewriter


MARKING = using(("drop_elements", ".ad"), ("inject", "<meta>"))
HTMX, TURBO, EITHER = {"HX-Request": "true"}, {"Turbo-Frame": "a"}, "HX-Request, Turbo-Frame"


@pytest.mark.parametrize(
    "body, request_headers, is_page, vary",
    [
        (b"<!DOCTYPE html><p>", HTMX, True, None),
        (b"\xef\xbb\xbf \r\n<!-- <tr> --><HTML lang=en><p>", TURBO, True, None),
        (b"<?xml version='1.0'?><head></head>", HTMX, True, None),
        (b"<body><p>", HTMX, True, None),
        (b"<header>a</header>", HTMX, False, "HX-Request"),
        (b"3 items", TURBO, False, "Turbo-Frame"),
        (b"<title>a</title><p>", {}, True, EITHER),
        (b"<track>", {"HX-Request": "false"}, True, EITHER),
        (b"<!-- a -->\n<TD>a", {}, False, None),
        (b"<col><col>", HTMX, False, None),
        ("\ufeff<tr><td>a".encode("utf-16-le"), {}, False, None),
    ],
)
def test_pages_and_fragments(body, request_headers, is_page, vary):
    for parts in (body, chunked(body, 1)):
        result = get(MARKING, parts, request=request_headers)
        assert (result.body != body, result.headers["Vary"]) == (is_page, vary)


def test_vary_is_added_to():
    assert get(MARKING, b"<p>", {"Vary": "Cookie"}, HTMX).headers["Vary"] == "Cookie, HX-Request"
    assert get(MARKING, b"<p>", {"Vary": "*"}, HTMX).headers["Vary"] == "*"


def test_the_hook_overrules_the_context():
    def choosing(context):
        return lambda exchange: setattr(exchange, "context", context)

    result = get(MARKING, b"<p>", request=HTMX, on_response=choosing(None))
    assert (b"<meta>" in result.body, result.headers["Vary"]) == (True, None)
    assert get(MARKING, PAGE, on_response=choosing("div")).body == FILTERED


def test_a_context_of_the_rules_holds_but_for_pages(tmp_path):
    (rules := tmp_path / "r.toml").write_text("context = 'svg'\n" + DROP)
    body = b"<title><b class=ad>buy</b></title>"
    assert load_rules(rules).rewrite(body) == b"<title></title>"
    assert get(rules, body, request=HTMX).body == b"<title></title>"
    assert get(rules, b"<html>" + body).body == b"<html>" + body


@pytest.mark.parametrize("filters", [MARKING, using(("replace_text", "step", "stage"))])
def test_a_log_flows_line_by_line(filters):
    lines = [b"one\n", b"two\n", b"three\n"]
    pieces = list(filter(None, get(filters, lines, request=HTMX).pieces))
    assert pieces == lines


@pytest.mark.parametrize("coding", ["none", "UTF-8", "identity, identity", ""])
def test_words_that_are_no_coding(coding):
    assert get(using(("drop_elements", ".ad")), PAGE, {"Content-Encoding": coding}).body == FILTERED


@pytest.mark.parametrize("value", ["inline", "INLINE; filename=a.html", "filename=a.html"])
def test_what_is_no_download(value):
    headers = {"Content-Disposition": value}
    assert get(using(("drop_elements", ".ad")), PAGE, headers).body == FILTERED


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "rules.toml").write_text(DROP)
    return tmp_path / "rules.toml"


def tag_of(filters, **options):
    return get(filters, headers=VALIDATORS, **options).headers["ETag"]


def test_a_page_is_revalidated_until_the_rules_or_the_origin_change(rules, monkeypatch):
    def status(headers=VALIDATORS):
        conditions = {"If-None-Match": f'"other", {tag}', "If-Modified-Since": DATE}
        return get(rules, headers=headers, request=conditions).status

    tag = tag_of(rules)
    assert tag == tag_of(rules, method="HEAD") == tag_of(rules, request={"If-None-Match": tag})
    assert (status(), status({"ETag": '"v2"'})) == (304, 200)
    with monkeypatch.context() as patch:
        patch.setattr(tagloom, "__version__", "99")
        assert status() == 200
    rules.write_text(DROP + "# changed")
    assert status() == 200


@pytest.mark.parametrize("condition", [{"If-None-Match": '"v1"'}, {"If-Modified-Since": DATE}])
def test_the_origins_validators_revive_no_page_but_serve_all_else(rules, condition):
    assert get(rules, headers=VALIDATORS, request=condition).body == FILTERED
    accepting = condition | {"Accept": "text/html,*/*"}
    assert get(rules, headers=VALIDATORS, request=accepting, path="/a.png").body == FILTERED
    image = VALIDATORS | {"Content-Type": "image/png"}
    assert get(rules, headers=image, request=condition).status == 304
    for path, hint in [
        ("/a.png", {}),
        ("/", {"Sec-Fetch-Dest": "image"}),
        ("/", {"Accept": "a/b"}),
    ]:
        result = get(rules, headers=image, request=condition | hint, path=path)
        assert result.status == 304
        assert any(key.startswith("HTTP_IF_") for key in result.environ)


@pytest.mark.parametrize("origins", ['"v1"', 'W/"v1"'])
def test_a_condition_that_was_kept_from_the_origin_is_compared_weakly(rules, origins):
    def status(tags):
        headers = {"Content-Type": "image/png", "ETag": origins}
        return get(rules, headers=headers, request={"If-None-Match": tags}).status

    assert [status(tags) for tags in ('"v1"', '"v0", W/"v1"', 'W/"v2"')] == [304, 304, 200]


def test_a_fragments_tag_is_not_a_pages(rules):
    tag = get(rules, b"<p>", VALIDATORS, HTMX).headers["ETag"]
    again = get(rules, b"<p>", VALIDATORS, HTMX | {"If-None-Match": tag})
    assert (again.status, again.headers["Vary"]) == (304, "Cookie, HX-Request")
    assert get(rules, b"<p>", VALIDATORS, {"If-None-Match": tag}).status == 200


def test_if_match_gets_the_origins_tag(rules):
    result = get(rules, request={"If-Match": tag_of(rules)}, method="PUT")
    assert result.environ["HTTP_IF_MATCH"] == '"v1"'


@pytest.mark.parametrize("packed", ["", "A", "IA0KWDogeQ", "____"])
def test_a_forged_tag_is_no_match(rules, packed):
    result = get(rules, request={"If-None-Match": f'W/"tagloom.{"0" * 16}.{packed}"'})
    assert (result.status, "HTTP_IF_NONE_MATCH" in result.environ) == (200, False)


def test_python_needs_a_version_and_a_nonce_allows_no_tag(rules):
    (rules.parent / "own.py").write_text("def own(rewriter): pass")
    (python := rules.parent / "python.toml").write_text(DROP + "[[filter]]\nhandlers='own.py:own'")
    assert tag_of(python) is tag_of(MARKING) is tag_of(rules, on_response=id) is None
    assert tag_of(Chain(load_rules(rules), lambda tokens: tokens)) is None
    assert tag_of(using(("csp_nonce",)), version="1") is None
    tags = {tag_of(python, version="1"), tag_of(python, version="2"), None}
    (rules.parent / "own.py").write_text("def own(rewriter): ...")
    assert len(tags | {tag_of(python, version="1")}) == 4


@pytest.mark.parametrize("use", ["inject", "filter_list"])
def test_the_tag_covers_the_files_that_rules_load(rules, use):
    rules.write_text(f"version = 1\n[[filter]]\nuse = '{use}'\npath = 'more'")
    tags = {None}
    for text in ("one", "two"):
        (rules.parent / "more").write_text(text)
        tags.add(tag_of(rules))
    assert len(tags) == 3


def test_a_failing_hook(caplog):
    def hook(exchange):
        exchange.response_headers["X-A"] = "kept out"
        exchange.response_headers["X-B"] = "a\r\nSet-Cookie: b"

    assert get(MARKING, on_response=hook).status == 500
    result = get(MARKING, on_response=hook, on_error="pass")
    assert (result.body, result.headers["X-A"]) == (PAGE, None)
    assert "only one line" in caplog.text
    assert "it is sent as it came" in caplog.text


def test_a_hook_sees_repeated_headers_and_shares_state_with_token_filters():
    def hook(exchange):
        assert (exchange.method, exchange.url, exchange.status) == ("GET", "http://127.0.0.1/", 200)
        exchange.response_headers.add("set-cookie", "b=2")
        exchange.state["cookies"] = exchange.response_headers.get_all("Set-Cookie")

    def tell(tokens):
        yield " ".join(tokens.state["cookies"])

    result = get(tell, headers={"Set-Cookie": "a=1"}, on_response=hook)
    assert (result.body, result.headers.get_all("Set-Cookie")) == (b"a=1 b=2", ["a=1", "b=2"])


def test_wrong_options_are_refused_at_once():
    async def later(_):
        pass

    awaiting = tagloom.Rewriter()
    awaiting.on("p", later)
    for filters, options, cause in [
        (awaiting, {}, "only under ASGI"),
        (MARKING, {"on_response": later}, "only under ASGI"),
        (MARKING, {"on_response": "hook"}, "on_response"),
        (MARKING, {"on_error": "ignore"}, "on_error"),
        (MARKING, {"version": 1}, "version"),
    ]:
        with pytest.raises((TypeError, ValueError), match=cause):
            WSGIMiddleware(None, filters, **options)


@pytest.mark.parametrize(
    "sent, expected",
    [
        (None, ["script-src 'strict-dynamic' N; object-src 'none'; base-uri 'self'"]),
        ("default-src 'none'", ["default-src 'none'; script-src N; style-src N"]),
        (
            "Script-Src 'self'; style-src 'unsafe-inline',script-src-elem a",
            ["script-src 'self' N; style-src 'unsafe-inline',script-src-elem a N"],
        ),
        (
            "img-src *",
            ["img-src *", "script-src 'strict-dynamic' N; object-src 'none'; base-uri 'self'"],
        ),
    ],
)
def test_the_nonce_is_in_the_header_and_in_every_tag(sent, expected):
    filters = using(("inject", "<script></script>"), ("csp_nonce",), ("set_font", {"size": "1em"}))
    page = b"<html><script nonce=old></script><style></style><template><script src=a></script>"
    headers = {"Content-Security-Policy": sent} if sent else {}
    result = get(filters, page, headers)
    nonces = re.findall(rb'nonce="?([\w-]+)', result.body)
    assert (len(nonces), len(set(nonces))) == (5, 1)
    policies = result.headers.get_all("Content-Security-Policy")
    assert [each.replace(f"'nonce-{nonces[0].decode()}'", "N") for each in policies] == expected
    assert nonces[0] not in get(filters, page, headers).body


def test_the_trace_shows_a_change_late_in_a_text():
    lines = []
    get(using(("replace_text", "old", "new")), b"<p>" + b"x" * 500 + b" old", trace=lines.append)
    assert re.search(r"text '\.\.\.x+ old': now '\.\.\.x+ new'$", lines[-1])


def test_the_trace_of_handlers_and_token_filters():
    def shout(tokens):
        for token in tokens:
            if token.name == "i":
                token.tag.name = "b"
            if token.kind != "comment":
                yield token
        yield "!"

    rewriter = using(("lazy_images",), ("replace_text", "a", "b"), ("inject", "<meta>"))
    lines = []
    page = b"<!doctype html><img src=x><i>a\x1b<!--c-->"
    traced = get(Chain(rewriter, shout), page, trace=lines.append)
    assert traced.body == get(Chain(rewriter, shout), page).body
    assert sorted(line.removeprefix("http://127.0.0.1/: ") for line in lines) == [
        "filtered as a page",
        "inject [head]: <head>: inserted at its end",
        "lazy_images [img]: <img src='x'>: loading='lazy'",
        "replace_text: text 'a\\x1b': now 'b\\x1b'",
        "shout: '!': inserted",
        "shout: '<!--c-->': removed",
        "shout: '<i>': now '<b>'",
    ]


def served(app, filters, scope=None, **options):
    scope = {} if scope is None else scope
    scope.update({"type": "http", "method": "GET", "path": "/", "headers": []} | scope)
    messages = []

    async def send(message):
        messages.append(message)

    async def serve():
        await ASGIMiddleware(app, filters, **options)(scope, None, send)
        return messages

    return serve()


def app_of(body, *headers, trailers=None):
    async def app(scope, receive, send):
        scope["route"] = dict(scope["headers"]), set(scope.get("extensions", ()))
        fields = [(b"content-type", b"text/html"), *headers]
        await send({"type": "http.response.start", "status": 200, "headers": fields})
        await send({"type": "http.response.body", "body": body})
        if trailers:
            await send({"type": "http.response.trailers", "headers": trailers})

    return app


def test_changes_to_the_scope_reach_the_layers_above():
    headers, extensions = [(b"accept-encoding", b"dcz, gzip")], {"http.response.pathsend": {}}
    scope = {"headers": headers, "extensions": extensions}
    asyncio.run(served(app_of(PAGE), MARKING, scope))
    assert scope["route"] == ({b"accept-encoding": b"gzip"}, set())
    assert (scope["headers"], scope["extensions"]) == (headers, extensions)


def test_no_digest_trailer_survives():
    trailers = [(b"Content-Digest", b"sha-256=:AA==:"), (b"server-timing", b"a;dur=1")]
    app = app_of(PAGE, (b"trailer", b"Content-Digest, Server-Timing"), trailers=trailers)
    start, *_, last = asyncio.run(served(app, MARKING))
    assert (b"trailer", b"Server-Timing") in start["headers"]
    assert last["headers"] == trailers[1:]


def test_both_kinds_of_handler_run_in_the_requests_task_and_can_be_cancelled():
    user, seen, rewriter = contextvars.ContextVar("user"), [], tagloom.Rewriter()
    rewriter.on("a", lambda element: seen.append((user.get(), asyncio.current_task())))

    @rewriter.on("a")
    async def wait(element):
        seen.append((user.get(), asyncio.current_task()))
        asyncio.current_task().cancel()
        await asyncio.Event().wait()

    async def main():
        user.set("me")
        body, coding = gzip.compress(b"<a><a>"), (b"content-encoding", b"gzip")
        task = asyncio.create_task(served(app_of(body, coding), rewriter, on_error="pass"))
        await asyncio.wait([task])
        assert task.cancelled()
        assert seen == [("me", task)] * 2

    asyncio.run(main())
