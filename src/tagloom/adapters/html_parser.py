"""A replacement for the standard library's `html.parser.HTMLParser`."""

import re
from collections.abc import Callable, Iterator

from tagloom._core.html_parser import CallbackDriver
from tagloom._limits import Limits

_REFERENCE = re.compile(rb"&(?:#([0-9]+|[xX][0-9a-fA-F]+)|([a-zA-Z][-.a-zA-Z0-9]*));?")
_REFERENCE_OR_EMPTY_TAG = re.compile(_REFERENCE.pattern + b"|</>")


class HTMLParser:
    """Subclass it and override the `handle_` methods, as with the standard library's class."""

    # For subclasses that call `reset` in place of this class's `__init__`.
    convert_charrefs = True
    __scripting = False
    __recover_quotes = False
    __limits: Limits | None = None
    __driver: CallbackDriver | None = None

    def __init__(
        self,
        *,
        convert_charrefs: bool = True,
        scripting: bool = False,
        recover_quotes: bool = False,
        limits: Limits | None = None,
    ) -> None:
        self.convert_charrefs = convert_charrefs
        self.__scripting = scripting
        self.__recover_quotes = recover_quotes
        self.__limits = limits
        self.reset()

    def reset(self) -> None:
        """Starts afresh, and drops whatever input has not been handled."""
        if self.__driver is not None:
            self.__driver.is_abandoned = True
        self.__driver = None

    def feed(self, data: str) -> None:
        """Handles as much of the text as is complete. After `close`, a new document starts."""
        if not isinstance(data, str):
            raise TypeError(
                f"HTMLParser.feed takes a str, not {type(data).__name__}; "
                "tagloom.Parser also reads bytes, in the page's own encoding"
            )
        if self.__current().has_ended:
            self.__driver = None
        self.__current().add(self, data, False)

    def close(self) -> None:
        """Handles the rest."""
        if not self.__current().has_ended:
            self.__current().add(self, "", True)

    def getpos(self) -> tuple[int, int]:
        """The line, from 1, and the column, from 0, of what is being handled."""
        return self.__current().position()

    def get_starttag_text(self) -> str | None:
        """The latest start tag, as it was written."""
        return self.__current().start_tag_text()

    @property
    def lasttag(self) -> str:
        """The latest start tag's name. A subclass may keep its own value here instead."""
        name: str = vars(self).get("lasttag", self.__current().last_tag)
        return name

    @lasttag.setter
    def lasttag(self, name: str) -> None:
        vars(self)["lasttag"] = name

    def set_cdata_mode(self, elem: str) -> None:
        """From `handle_starttag`: reads everything up to the end tag of `elem` as text."""
        self.__current().set_raw_text(elem)

    def clear_cdata_mode(self) -> None:
        """From `handle_starttag`: reads the element's contents as markup."""
        self.__current().set_raw_text(None)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        self.handle_endtag(tag)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        pass

    def handle_endtag(self, tag: str) -> None:
        pass

    def handle_data(self, data: str) -> None:
        pass

    def handle_entityref(self, name: str) -> None:
        pass

    def handle_charref(self, name: str) -> None:
        pass

    def handle_comment(self, data: str) -> None:
        pass

    def handle_decl(self, decl: str) -> None:
        pass

    def handle_pi(self, data: str) -> None:
        pass

    def unknown_decl(self, data: str) -> None:
        pass

    def __current(self) -> CallbackDriver:
        if self.__driver is None:
            self.__driver = CallbackDriver(self.__scripting, self.__recover_quotes, self.__limits)
        return self.__driver

    def _split_references(
        self, text: bytes, in_markup: bool
    ) -> Iterator[tuple[int, Callable[[str], None], bytes]]:
        """For the driver: each piece of some text, with its offset and the method that takes it."""
        start = 0
        for match in (_REFERENCE_OR_EMPTY_TAG if in_markup else _REFERENCE).finditer(text):
            if start < match.start():
                yield start, self.handle_data, text[start : match.start()]
            if match[1]:
                yield match.start(), self.handle_charref, match[1]
            elif match[2]:
                yield match.start(), self.handle_entityref, match[2]
            start = match.end()
        if start < len(text):
            yield start, self.handle_data, text[start:]
