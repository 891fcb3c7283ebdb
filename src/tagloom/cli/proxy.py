"""Run an HTTP and HTTPS proxy that filters pages. It needs: pip install 'tagloom[proxy]'

For HTTPS, a client must trust the certificate ~/.mitmproxy/mitmproxy-ca-cert.pem, which the first
run makes. A rule file that changes is read again.

examples:
  tagloom proxy --rules no-ads.toml
  tagloom proxy --rules no-ads.toml --port 8081 --option mode=reverse:http://localhost:8000
"""

import argparse
import asyncio
import contextlib
import logging
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tagloom._extras import require
from tagloom.adapters._http import LONGEST_HELD_BODY
from tagloom.adapters.mitmproxy import ProxyAddon
from tagloom.cli._console import FAILURE, SUCCESS, UsageError, printable
from tagloom.cli._rules import add_rule_options, print_skipped_rules, reloader_of
from tagloom.cli._signals import ENDING_SIGNALS
from tagloom.filters._rules import find_code


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)"
    )
    parser.add_argument(
        "-p",
        "--port",
        type=int,
        default=8080,
        help="the port to listen on; 0 takes a free one (default: %(default)s)",
    )
    parser.add_argument(
        "--only-origin",
        action="append",
        default=[],
        metavar="HOST[:PORT]",
        help="refuse to connect to any but these servers; may be given more than once",
    )
    parser.add_argument(
        "--option",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set one of mitmproxy's options, such as confdir or mode",
    )
    parser.add_argument(
        "--on-response",
        metavar="FILE.py:NAME",
        help="call this function with each exchange, before its page is filtered",
    )
    parser.add_argument(
        "--on-error",
        choices=("fail", "pass"),
        default="fail",
        help="when a filter fails, answer 502 or send the page as it came (default: %(default)s)",
    )
    parser.add_argument(
        "--code-version",
        metavar="TEXT",
        help="name the state of your Python filters and hook, so that pages can have an ETag",
    )
    add_rule_options(parser, required=True)


def run(args: argparse.Namespace) -> int:
    if not 0 <= args.port <= 0xFFFF:
        raise UsageError(f"--port must be from 0 to 65535, not {args.port}")
    rules = reloader_of(args)
    if args.skipped_rules:
        return print_skipped_rules(rules.chain)
    addon = ProxyAddon(
        rules,
        on_response=args.on_response and _hook_named(args.on_response),
        on_error=args.on_error,
        version=args.code_version,
        trace=args.trace,
    )
    if sys.version_info < (3, 12):
        raise ImportError("the proxy needs Python 3.12 or later, and: pip install 'tagloom[proxy]'")
    require("mitmproxy", "proxy")
    handler = logging.StreamHandler()
    handler.setLevel(logging.WARNING)
    handler.setFormatter(_Lines("tagloom: %(message)s"))
    logging.getLogger().addHandler(handler)
    return asyncio.run(_serve(args, addon))


def _hook_named(reference: str) -> Any:
    try:
        hook = find_code("--on-response", reference, Path)[0]
    except ValueError as error:
        raise UsageError(str(error)) from None
    if not callable(hook):
        raise UsageError(f"--on-response: {reference} is not a function")
    return hook


async def _serve(args: argparse.Namespace, addon: ProxyAddon) -> int:
    from mitmproxy import exceptions, options
    from mitmproxy.tools.dump import DumpMaster

    master = DumpMaster(options.Options(), with_termlog=False, with_dumper=False)
    frame = _Frame(master, args.only_origin)
    master.addons.add(frame, addon)
    settings = {
        "listen_host": args.host,
        "listen_port": args.port,
        "stream_large_bodies": LONGEST_HELD_BODY,
    }
    for name in {option.partition("=")[0] for option in args.option}:
        settings.pop(name, None)
    try:
        master.options.set(*(f"{name}={value}" for name, value in settings.items()), *args.option)
    except exceptions.OptionsError as error:
        raise UsageError(str(error)) from None
    for number in ENDING_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            with contextlib.suppress(NotImplementedError):  # on Windows
                asyncio.get_running_loop().add_signal_handler(number, master.shutdown)
    await master.run()
    return SUCCESS if frame.has_run else FAILURE


class _Frame:
    """The addon that says where the proxy listens, and keeps it to the origins allowed."""

    def __init__(self, master: Any, origins: Sequence[str]) -> None:
        self.has_run = False
        self._server = master.addons.get("proxyserver")
        self._origins = {origin.lower() for origin in origins}

    def running(self) -> None:
        self.has_run = True
        for host, port, *_ in self._server.listen_addrs():
            print(f"tagloom: listening on http://{_bracketed(host)}:{port}", file=sys.stderr)

    def server_connect(self, data: Any) -> None:
        host, port = data.server.address[:2]
        name = _bracketed(host).lower()
        if self._origins and self._origins.isdisjoint((name, f"{name}:{port}")):
            data.server.error = f"{name}:{port} is not among the origins that this proxy serves"


class _Lines(logging.Formatter):
    """URLs and errors come from the network, and must not command the terminal."""

    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(map(printable, super().format(record).split("\n")))


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
