import asyncio
import secrets

import pages
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, Response, StreamingResponse
from starlette.routing import Route

from tagloom._io.codings import decoder_for
from tagloom.adapters import ASGIMiddleware


async def log():
    yield pages.LOG_START
    while not pages.may_go_on():
        await asyncio.sleep(0.05)
    yield pages.LOG_END


def first_part_in(coding):
    encoder = decoder_for(coding).encoder()
    items = (f"<li class=ad>buy<li>{secrets.token_hex(500)}" for _ in range(100))
    return encoder.encode(f"<!doctype html><ul>{''.join(items)}".encode()) + encoder.flush()


FIRST_PARTS = {coding: first_part_in(coding) for coding in ("identity", "gzip", "br", "zstd")}


async def slow(request):
    """It never ends."""

    async def parts():
        yield FIRST_PARTS[coding]
        await asyncio.Event().wait()

    coding = request.path_params["coding"]
    return StreamingResponse(parts(), media_type="text/html", headers={"Content-Encoding": coding})


filters = pages.filters()


@filters.on("td")
async def look_up(cell):
    await asyncio.sleep(0)
    cell.attrs["title"] = "awaited"


application = Starlette(
    routes=[
        Route("/", HTMLResponse(pages.HOME, headers=pages.POLICY)),
        Route("/htmx.js", Response(pages.HTMX, media_type="text/javascript")),
        Route("/rows", HTMLResponse(pages.ROWS)),
        Route("/log", lambda request: StreamingResponse(log(), media_type="text/html")),
        Route("/slow/{coding}", slow),
    ]
)
application.add_middleware(ASGIMiddleware, filters=filters)
