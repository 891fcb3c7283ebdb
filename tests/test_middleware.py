import asyncio
import contextlib
import gzip
import http
import runpy
import socket
import threading
import tracemalloc
import wsgiref.simple_server
import wsgiref.validate

import brotli
import pytest
import uvicorn
import waitress

import tagloom
from http_behaviour import (
    FILTERED,
    HTML,
    PAGE,
    AwaitingBehaviour,
    FilteringBehaviour,
    HookedBehaviour,
    Reply,
    Site,
    whole,
    write_hooked_rules,
    write_rules,
)
from tagloom.adapters import ASGIMiddleware, WSGIMiddleware
from tagloom.adapters._http import FilteringError, Policy, Visit


@contextlib.contextmanager
def running(serve, stop):
    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    yield
    stop()
    thread.join(10)


def wsgi_app(site):
    def app(environ, start_response):
        reply = site.reply
        site.request_headers = {key[5:].lower().replace("_", "-"): environ[key] for key in environ}
        start_response(f"{reply.status} {http.HTTPStatus(reply.status).phrase}", reply.fields())
        return reply.body()

    return app


def asgi_app(site):
    async def app(scope, receive, send):
        reply = site.reply
        site.request_headers = {name.decode(): value.decode() for name, value in scope["headers"]}
        headers = [(name.encode(), value.encode()) for name, value in reply.fields()]
        await send({"type": "http.response.start", "status": reply.status, "headers": headers})
        parts = reply.body()
        while part := await asyncio.to_thread(next, parts, None):
            await send({"type": "http.response.body", "body": part, "more_body": True})
        await send({"type": "http.response.body"})

    return app


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    return write_rules(tmp_path_factory.mktemp("rules"))


@pytest.fixture
def log(caplog):
    return lambda: caplog.text


class Middleware(FilteringBehaviour):
    @pytest.mark.parametrize("length", ["99", "999999"])
    def test_a_body_short_of_its_length_never_looks_complete(self, site, length):
        site.assert_fails(Reply([PAGE], {"Content-Length": length}))


@contextlib.contextmanager
def under_waitress(rules, **options):
    site, channels = Site(), {}
    app = WSGIMiddleware(wsgi_app(site), rules, **options)
    server = waitress.create_server(app, channels, host="127.0.0.1", port=0)
    site.port = int(server.effective_port)

    def stop():
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: waitress.wasyncore.close_all(channels))

    with running(server.run, stop):
        yield site


@contextlib.contextmanager
def under_uvicorn(rules, **options):
    site = Site()
    app = ASGIMiddleware(asgi_app(site), rules, **options)
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_config=None))
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        running(lambda: server.run([listener]), lambda: setattr(server, "should_exit", True)),
    ):
        site.port = listener.getsockname()[1]
        yield site


@contextlib.contextmanager
def hooked_site(serve, folder, handlers, hook):
    rules, lines = write_hooked_rules(folder, handlers), []
    hook = runpy.run_path(folder / "own.py")[hook]
    with serve(rules, on_response=hook, on_error="pass", version="1", trace=lines.append) as site:
        site.trace = lambda: "\n".join(lines)
        yield site


class TestUnderWaitress(Middleware, HookedBehaviour):
    @pytest.fixture(scope="class")
    @staticmethod
    def site(rules):
        with under_waitress(rules) as site:
            yield site

    @pytest.fixture(scope="class")
    @staticmethod
    def hooked(rules):
        with hooked_site(under_waitress, rules.parent, "greet", "hook") as site:
            yield site


class TestUnderUvicorn(Middleware, AwaitingBehaviour):
    @pytest.fixture(scope="class")
    @staticmethod
    def site(rules):
        with under_uvicorn(rules) as site:
            yield site

    @pytest.fixture(scope="class")
    @staticmethod
    def hooked(rules):
        with hooked_site(under_uvicorn, rules.parent, "greet_later", "hook_later") as site:
            yield site


@contextlib.contextmanager
def under_wsgiref(app, rules):
    """The standard library's server, with its checks of PEP 3333 on both sides."""
    checked = wsgiref.validate.validator
    site = Site()
    app = checked(WSGIMiddleware(checked(app or wsgi_app(site)), rules))
    with (
        wsgiref.simple_server.make_server("127.0.0.1", 0, app) as server,
        running(lambda: server.serve_forever(0.01), server.shutdown),
    ):
        site.port = server.server_port
        yield site


def test_a_server_without_chunks_gets_whole_pages(rules):
    with under_wsgiref(None, rules) as site:
        assert site.get(whole(PAGE)).body == site.get(Reply([PAGE])).body == FILTERED
        assert site.get(Reply([PAGE, b"<fail>"])).status == 500


def test_an_application_may_start_late_and_write(rules):
    closed = threading.Event()

    def app(environ, start_response):
        try:
            start_response("200 OK", list(HTML.items()))(PAGE[:20])
            yield PAGE[20:]
        finally:
            closed.set()

    with under_wsgiref(app, rules) as site:
        assert site.get(None).body == FILTERED
    assert closed.is_set()


def test_an_application_may_take_back_its_headers(rules):
    def app(environ, start_response):
        start_response("200 OK", list(HTML.items()))
        error = ValueError()
        start_response("503 Busy", [("Content-Type", "text/plain")], (ValueError, error, None))
        return [PAGE]

    with under_wsgiref(app, rules) as site:
        response = site.get(None)
    assert (response.status, response.body) == (503, PAGE)


def response_in(coding, shows_cut=True):
    headers = [*HTML.items(), ("Content-Encoding", coding)]
    visit = Visit(Policy(tagloom.Rewriter()), "GET", "http://a/", [])
    return visit.respond(200, headers, shows_cut=shows_cut)


@pytest.mark.parametrize(
    "coding, encode, decode",
    [
        ("gzip", gzip.compress, gzip.decompress),
        ("br", lambda data: brotli.compress(data, quality=4), brotli.decompress),
    ],
)
def test_a_body_is_never_expanded_whole(coding, encode, decode):
    page = (b"<p>" + b"x" * 997) * 32_000
    body, response = encode(page), response_in(coding)
    tracemalloc.start()
    output = b"".join([*response.feed(body), *response.close()])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(page) / 8
    assert decode(output) == page


def test_a_held_body_has_a_limit(caplog):
    response = response_in("identity", shows_cut=False)
    with pytest.raises(FilteringError):
        for _ in range(70):
            assert not any(response.feed(b"<p>".ljust(1 << 20)))
    assert "must be sent whole" in caplog.text
