"""A chain as the middleware and the proxy see it: the stages for one URL, and what they need."""

from collections.abc import Iterator
from typing import Any

from tagloom.filters._chain import Chain, ChainSession
from tagloom.filters._facts import Facts, facts_of
from tagloom.filters._nonces import nonce_in
from tagloom.rewrite import Rewriter


class Stages:
    """It is false if no filter applies to the URL. With None for that, all do."""

    def __init__(self, chain: Chain, url: str | None) -> None:
        self._chain = chain
        self._url = url
        self._stages = chain._stages(url, {})
        stages = [stage for stage, _ in self._stages]
        self._facts = [facts_of(each) if isinstance(each, Rewriter) else Facts() for each in stages]
        self.awaits = any(isinstance(stage, Rewriter) and stage._awaits for stage in stages)
        self.content_securities = [one for each in self._facts for one in each.content_securities]
        self.filter_lists = [one for each in self._facts for one in each.filter_lists]

    def __bool__(self) -> bool:
        return bool(self._stages)

    @property
    def are_declared(self) -> bool:
        """Whether the fingerprint changes with anything that changes the output."""
        has_grammar = any(options.get("grammar") for _, options in self._stages)
        return all(facts.is_declared for facts in self._facts) and not has_grammar

    @property
    def fingerprint(self) -> str:
        options = [sorted({**options, "grammar": None}.items()) for _, options in self._stages]
        read = [facts.digests for facts in self._facts]
        return repr([list(_digests_in(self._chain)), read, options])

    def prepare(self, state: object) -> None:
        """Puts in a page's state what handlers expect there."""
        if isinstance(state, dict):
            state.setdefault("url", self._url)
            if self.content_securities:
                nonce_in(state)

    def open(self, state: object, options: dict[str, Any], *, is_fragment: bool) -> ChainSession:
        """All stages share the state. A fragment's context is the filter's own, if it has one."""
        self.prepare(state)
        sessions = []
        for stage, defaults in self._stages:
            keywords = {**defaults, **options}
            if is_fragment:
                own = stage._defaults.get("context") if isinstance(stage, Rewriter) else None
                keywords["context"] = keywords.get("context") or own or "template"
            sessions.append(stage.open(state=state, **keywords))
        return ChainSession(sessions)


def _digests_in(chain: Chain) -> Iterator[str]:
    yield from chain._digests
    for part in chain._parts:
        if isinstance(part, Chain):
            yield from _digests_in(part)
