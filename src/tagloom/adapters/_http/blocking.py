"""Refusing the requests that a filter list blocks."""

import mimetypes
from urllib.parse import urlsplit

from tagloom.adapters._http.headers import Fields, Headers
from tagloom.adapters._http.policy import Policy
from tagloom.adapters._http.response import Reply
from tagloom.filters._lists.removing import KINDS_BY_DESTINATION
from tagloom.filters._stages import Stages

_KINDS_BY_TYPE = {
    "audio/": "media",
    "font/": "font",
    "image/": "image",
    "text/css": "stylesheet",
    "video/": "media",
    "application/javascript": "script",
    "text/javascript": "script",
}


def refusal_of(policy: Policy, url: str, fields: Fields) -> Reply | None:
    request = Headers(fields)
    kind = _kind_of(url, request)
    page = url if kind == "document" else request.get("referer") or request.get("origin")
    if kind == "websocket":
        url = "ws" + url.removeprefix("http")
    for rules in Stages(policy.chain, page or url).filter_lists:
        if rule := rules._network.blocker_of(url, kind, rules._network.source_for(page)):
            policy.note(url, f"blocked by {rule}")
            body = f"This request is blocked by the rule {rule}\n".encode()
            headers = [("Content-Type", "text/plain; charset=utf-8"), ("Cache-Control", "no-store")]
            return Reply(403, headers, body)
    return None


def _kind_of(url: str, request: Headers) -> str:
    """Browsers state it only to secure origins. To others, what they accept is a hint."""
    if request.get("upgrade", "").lower() == "websocket":
        return "websocket"
    if request.get("content-type") == "text/ping":
        return "ping"
    if "sec-fetch-dest" in request:
        return KINDS_BY_DESTINATION.get(request["sec-fetch-dest"], "other")
    if (accepted := request.get("accept", "")).startswith("text/html"):
        return "document"
    for hint in (accepted, mimetypes.guess_type(urlsplit(url).path)[0] or ""):
        for start, kind in _KINDS_BY_TYPE.items():
            if hint.startswith(start):
                return kind
    is_scripted = "origin" in request or "x-requested-with" in request
    return "xmlhttprequest" if is_scripted else "other"
