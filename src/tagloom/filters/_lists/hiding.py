"""Element hiding rules: which selectors apply on which sites."""

import re
from collections.abc import Iterator

from tagloom.filters._lists.domains import Domains, RuleFault, read_domains
from tagloom.select import SelectorError, check_streaming

# The domains, "@" for an exception, the mark of a dialect, and the rest.
HIDING_RULE = re.compile(r'([^/|@"!#]*)#(@?)([?$%]{0,2})#(.+)')

_REMOVAL = re.compile(r"(?:\{ *remove *: *true *;? *\}|:remove\(\))\Z")


class HidingRules:
    def __init__(self) -> None:
        self.generic: dict[str, list[Domains]] = {}  # by selector
        self._specific: dict[str, list[tuple[str, Domains]]] = {}  # by domain
        self._exceptions: dict[str, list[Domains]] = {}  # by selector

    def add(self, rule: re.Match[str]) -> None:
        listed, exception, dialect, selector = rule.groups()
        selector = _REMOVAL.sub("", selector).strip()
        if dialect not in ("", "?") or selector.startswith(("+js(", "^")):
            raise RuleFault("it is a script or a style, and hides nothing")
        domains = read_domains(listed, ",")
        if exception:
            self._exceptions.setdefault(selector, []).append(domains)
            return
        try:
            check_streaming(selector)
        except SelectorError as error:
            raise RuleFault(error.reason) from None
        if domains.is_generic:
            self.generic.setdefault(selector, []).append(domains)
        for name, is_included in domains.listed.items():
            if is_included:
                self._specific.setdefault(name, []).append((selector, domains))

    def is_generic_on(self, selector: str, names: list[str]) -> bool:
        applies = any(domains.cover(names) for domains in self.generic[selector])
        return applies and not self._is_excepted(selector, names)

    def specific_to(self, names: list[str]) -> Iterator[str]:
        for name in names:
            for selector, domains in self._specific.get(name, ()):
                if domains.cover(names) and not self._is_excepted(selector, names):
                    yield selector

    def _is_excepted(self, selector: str, names: list[str]) -> bool:
        return any(domains.cover(names) for domains in self._exceptions.get(selector, ()))
