"""WARC archives for tests, written by warcio: not the library that reads them."""

import io

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

SITE = "https://example.com/"


def record(path, body=None, *, gzip=False, kind="response", status="200 OK", **headers):
    """By default, a page at `path` with one link, to `path` + "-link"."""
    body = f"<a href={path}-link>{path}</a>{' ' * 200}".encode() if body is None else body
    headers = {"content_type": "text/html"} | headers
    fields = [(name.replace("_", "-"), value) for name, value in headers.items()]
    out = io.BytesIO()
    writer = WARCWriter(out, gzip=gzip)
    details = (
        {"http_headers": StatusAndHeaders(status, fields, protocol="HTTP/1.1")}
        if kind == "response"
        else {"warc_content_type": headers["content_type"]}
    )
    made = writer.create_warc_record(SITE + path, kind, io.BytesIO(body), len(body), **details)
    writer.write_record(made)
    return out.getvalue()


def link_urls(*paths):
    return [f"{SITE}{path}-link" for path in paths]


def raw_record(path, block, *fields):
    """A response of any form, which warcio would refuse to write or would mend."""
    lines = ["WARC/1.1", "WARC-Type: response", f"WARC-Target-URI: {SITE}{path}", *fields]
    return (
        "\r\n".join([*lines, f"Content-Length: {len(block)}", "", ""]).encode()
        + block
        + b"\r\n\r\n"
    )
