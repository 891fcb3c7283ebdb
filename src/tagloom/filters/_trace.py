"""Saying which rule changed what."""

import copy
import functools
import itertools
import operator
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

from tagloom.filters._chain import Chain, _TokenStage
from tagloom.filters._tokens import TokenFilter, Tokens
from tagloom.rewrite import Comment, Element, Rewriter, Text

_DONE = {
    "remove": "removed",
    "replace": "replaced",
    "unwrap": "unwrapped",
    "set_content": "given new contents",
    "before": "inserted before it",
    "after": "inserted after it",
    "prepend": "inserted at its start",
    "append": "inserted at its end",
}
_LONGEST_QUOTE = 100


class Cause(str):
    """A handler that stands for many rules returns this, to tell a trace which one applied."""


class Tracer:
    """`write` takes each line, which has no control characters."""

    def __init__(self, write: Callable[[str], object]) -> None:
        self._write = write
        self.subject: str | None = None  # what to call the page, if not by its URL

    def note(self, url: str | None, event: str) -> None:
        line = f"{name}: {event}" if (name := self.subject or url) else event
        if not line.isprintable():
            line = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)
        self._write(line)

    def traced(self, part: Any) -> Any:
        """A chain, or a part of one, that does the same and tells of it."""
        if isinstance(part, Chain):
            twin = copy.copy(part)
            twin._parts = list(map(self.traced, part._parts))
            return twin
        if isinstance(part, Rewriter):
            return self._traced_rewriter(part)
        return _TokenStage(functools.partial(self._run_filter, each) for each in part.filters)

    def _traced_rewriter(self, rewriter: Rewriter) -> Rewriter:
        def prelude(choose: Callable[[str | None], Rewriter | None], url: str | None) -> Any:
            return (chosen := choose(url)) and self._traced_rewriter(chosen)

        # A copy's selectors are compiled anew, so it is kept for as long as it is true.
        tracer, twin = rewriter._notes.get("traced", (None, None))
        if tracer is not self or len(twin._registered) != len(rewriter._registered):
            twin = rewriter._with_handlers(
                lambda *rule: functools.partial(self._run_handler, *rule)
            )
            twin._preludes = [functools.partial(prelude, each) for each in rewriter._preludes]
            rewriter._notes["traced"] = self, twin
        return twin  # type: ignore[no-any-return]

    def _run_handler(
        self, handler: Callable[[Any], object], selector: str | None, label: str | None, node: Any
    ) -> None:
        before = _snapshot(node)
        cause = handler(node)
        if (after := _snapshot(node)) == before:
            return
        if isinstance(node, Text | Comment):
            before["text"], after["text"] = _from_difference(before["text"], after["text"])
        rule = label or _name_of(handler)
        if isinstance(cause, Cause):
            rule += f" [{cause}]"
        elif selector and isinstance(node, Element) and len(selector) <= _LONGEST_QUOTE:
            rule += f" [{selector}]"
        changes = ", ".join(_changes(before, after))
        self.note(_url_in(node.state), f"{rule}: {_described(node, before)}: {changes}")

    def _run_filter(self, token_filter: TokenFilter, tokens: Tokens) -> Any:
        taken: dict[int, tuple[Any, str]] = {}  # and not yet given back, with their markup then

        def taking() -> Iterator[Any]:
            for token in tokens:
                taken[id(token)] = token, _markup_of(token)
                yield token

        def note(event: str) -> None:
            self.note(_url_in(tokens.state), f"{_name_of(token_filter)}: {event}")

        for token in token_filter(Tokens(taking(), tokens.state)):
            if id(token) not in taken:
                note(f"{_quoted(_markup_of(token))}: inserted")
            while id(token) in taken:
                earlier, markup = taken.pop(next(iter(taken)))
                if earlier is not token:
                    note(f"{_quoted(markup)}: removed")
                elif (now := _markup_of(token)) != markup:
                    note(f"{_quoted(markup)}: now {_quoted(now)}")
            yield token
        for _, markup in taken.values():
            note(f"{_quoted(markup)}: removed")


def _snapshot(node: Any) -> dict[str, Any]:
    snapshot = dict(node._edits())
    if isinstance(node, Element):
        snapshot |= {"tag": node.tag, "attrs": dict(node.attrs)}
    elif isinstance(node, Text | Comment):
        snapshot["text"] = node.text
    return snapshot


def _changes(before: dict[str, Any], after: dict[str, Any]) -> Iterator[str]:
    changed = {key for key in after if after[key] != before.get(key)}
    if "tag" in changed:
        yield f"renamed to {after['tag']}"
    if "attrs" in changed:
        old, new = before["attrs"], after["attrs"]
        yield from (f"{name} removed" for name in old if name not in new)
        yield from (f"{name}={_quoted(new[name])}" for name in new if new[name] != old.get(name))
    if "text" in changed and "remove" not in changed:
        yield f"now {_quoted(after['text'])}"
    yield from (_DONE[key] for key in _DONE if key in changed)


def _described(node: Any, snapshot: dict[str, Any]) -> str:
    if isinstance(node, Element):
        attributes = "".join(f" {name}={_quoted(text)}" for name, text in snapshot["attrs"].items())
        return f"<{textwrap.shorten(snapshot['tag'] + attributes, 200, placeholder=' ...')}>"
    if isinstance(node, Text | Comment):
        return f"{type(node).__name__.lower()} {_quoted(snapshot['text'])}"
    return "the page"


def _from_difference(old: str, new: str) -> tuple[str, str]:
    """Both texts, without so much of their common start that a quote would miss the change."""
    start = sum(itertools.takewhile(bool, map(operator.eq, old, new))) - _LONGEST_QUOTE // 4
    if old == new or start < _LONGEST_QUOTE // 4:
        return old, new
    return f"...{old[start:]}", f"...{new[start:]}"


def _quoted(text: str) -> str:
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")


def _markup_of(token: Any) -> str:
    raw = getattr(token, "raw", token)
    return raw.decode(errors="replace") if isinstance(raw, bytes) else str(raw)


def _name_of(function: Any) -> str:
    """A stock filter's handlers are named for it."""
    function = getattr(function, "func", function)
    name: str = getattr(function, "__qualname__", type(function).__name__)
    is_ours = (getattr(function, "__module__", None) or "").startswith("tagloom.")
    return name.partition(".<locals>")[0] if is_ours else name.rpartition("<locals>.")[2]


def _url_in(state: object) -> str | None:
    return state.get("url") if isinstance(state, dict) else None
