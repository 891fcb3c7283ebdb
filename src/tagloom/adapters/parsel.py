"""parsel's Selector, which is Scrapy's, over the browser's tree."""

from typing import TYPE_CHECKING, Any

from tagloom._extras import require

if TYPE_CHECKING:
    import parsel
else:
    parsel = require("parsel", "parsel")

from tagloom._sources import Source
from tagloom.adapters.lxml import to_lxml

_PARSING_OPTIONS = ("grammar", "scripting", "recover_quotes", "limits", "strict")


class Selector(parsel.Selector):
    """Takes parsel's arguments and the options of `tagloom.parse`. `text` may be any source.

    The input is HTML unless `type` says otherwise; then parsel reads it.
    """

    __slots__ = ()

    def __init__(
        self,
        text: Source | None = None,
        type: str | None = None,
        body: bytes | None = None,
        encoding: str | None = None,
        namespaces: Any = None,
        **keywords: Any,
    ) -> None:
        source = body if text is None else text
        if source is not None and type in (None, "html"):
            options = {name: keywords.pop(name) for name in _PARSING_OPTIONS if name in keywords}
            keywords["root"] = to_lxml(
                source,
                base_url=keywords.get("base_url"),
                well_formed=False,
                encoding=encoding,
                **options,
            )
            type = "html"
        elif source is not None:
            keywords.update(text=text, body=body or b"", encoding=encoding or "utf-8")
        super().__init__(type=type, namespaces=namespaces, **keywords)
