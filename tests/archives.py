"""WARC archives for tests, written by warcio: not the library that reads them."""

import io

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

SITE = "https://example.com/"


def record(path, body=None, *, gzip=False, kind="response", **headers):
    """By default, a page at `path` with one link, to `path` + "-link"."""
    body = f"<a href={path}-link>{path}</a>{' ' * 200}".encode() if body is None else body
    headers = {"content_type": "text/html"} | headers
    fields = [(name.replace("_", "-"), value) for name, value in headers.items()]
    out = io.BytesIO()
    writer = WARCWriter(out, gzip=gzip)
    details = (
        {"http_headers": StatusAndHeaders("200 OK", fields, protocol="HTTP/1.1")}
        if kind == "response"
        else {"warc_content_type": headers["content_type"]}
    )
    made = writer.create_warc_record(SITE + path, kind, io.BytesIO(body), len(body), **details)
    writer.write_record(made)
    return out.getvalue()


def link_urls(*paths):
    return [f"{SITE}{path}-link" for path in paths]
