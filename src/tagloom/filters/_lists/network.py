"""Network rules: reading them, and finding the one that blocks a URL."""

import functools
import re
import warnings
from dataclasses import dataclass
from typing import NamedTuple

from tagloom.filters._lists.domains import (
    EVERYWHERE,
    Domains,
    RuleFault,
    host_of,
    in_ascii,
    names_of,
    party_of,
    read_domains,
    with_parents,
)

# Only this much of a URL is read, which bounds the time of a list's regular expressions.
LONGEST_URL = 4096
UNKNOWN_HOST = "unknown.invalid"

_SOURCES_KEPT = 32
_RESOURCES = frozenset(
    [
        "font",
        "image",
        "media",
        "object",
        "other",
        "ping",
        "script",
        "stylesheet",
        "subdocument",
        "websocket",
        "xmlhttprequest",
    ]
)
_EXEMPTIONS = ("document", "elemhide", "generichide", "genericblock")
_ONLY_IN_BROWSERS = ("popup", "popunder", "webrtc")
_KINDS = _RESOURCES.union(_EXEMPTIONS, _ONLY_IN_BROWSERS)
_SPELLINGS = {
    "1p": "first-party",
    "3p": "third-party",
    "beacon": "ping",
    "css": "stylesheet",
    "doc": "document",
    "ehide": "elemhide",
    "frame": "subdocument",
    "from": "domain",
    "ghide": "generichide",
    "object-subrequest": "object",
    "xhr": "xmlhttprequest",
}
_OPTIONS = re.compile(r"~?[\w-]+(?:[=,].*)?")
_WHOLE_HOST = re.compile(r"\|\|([a-z0-9_.-]*[a-z0-9_-])(?=[\^/:])")
_WORDS = re.sub(rb"[^a-z0-9%]", b" ", bytes(range(256)))
# A word of a pattern that can only be a whole word of the URL.
_WHOLE_WORDS = re.compile(rb"(?<=[^a-z0-9%*])[a-z0-9%]{2,}(?=[^a-z0-9%*])")
_COMMON_WORDS = frozenset(
    b"assets cdn com common content css html http https image images img jpg jquery js media min "
    b"net org plugins png public static uploads wp www".split()
)
_SEPARATOR = r"(?:[^\w%.-]|\Z)"


class Source(NamedTuple):
    """The page that asks for a URL. If that is unknown, every absolute URL is a third party's."""

    names: list[str]
    party: str
    exemptions: frozenset[str]


class _Options(NamedTuple):
    kinds: frozenset[str] = _RESOURCES
    domains: Domains = EVERYWHERE
    is_third_party: bool | None = None
    matches_case: bool = False
    is_important: bool = False


# A rule that is only a host bars its pages too.
_FOR_BARE_HOST = _Options(_RESOURCES | {"document"})


@dataclass(slots=True)
class NetworkRule:
    text: str
    pattern: str | None  # None if its host, under which it is filed, is all that it asks for
    options: _Options
    regex: re.Pattern[str] | None = None  # most are never needed
    needle: str = ""  # is in every URL that fits, and is much quicker to look for

    def fits(self, url: str, host: str, kind: str, source: Source) -> bool:
        options = self.options
        if kind not in options.kinds or not options.domains.cover(source.names):
            return False
        if options.is_third_party == (party_of(host) == source.party):
            return False
        if self.pattern is None:
            return True
        if self.regex is None:
            self.regex = _compiled(_as_regex(self.pattern), options)
        return self.regex.search(url) is not None


class _Index:
    """Rules by a host or a word that a URL must have, or by the site that must ask for it."""

    def __init__(self, revoked: set[str]) -> None:
        self._revoked = revoked
        self._by_host: dict[str, list[NetworkRule]] = {}
        self._by_word: dict[bytes, list[NetworkRule]] = {}
        self._by_source: dict[str, list[NetworkRule]] = {}
        self._others: list[NetworkRule] = []

    def add(self, rule: NetworkRule) -> None:
        pattern = (rule.pattern or "").lower()
        if match := _WHOLE_HOST.match(pattern):
            self._by_host.setdefault(match[1], []).append(rule)
            if pattern[match.end() :] == "^":
                rule.pattern = None
                return
        elif not rule.options.domains.is_generic:
            for name in rule.options.domains.listed:
                self._by_source.setdefault(name, []).append(rule)
        elif words := _WHOLE_WORDS.findall((_needle_of(rule) if rule.regex else pattern).encode()):
            self._by_word.setdefault(min(words, key=self._cost), []).append(rule)
        else:
            self._others.append(rule)
        rule.needle = _needle_of(rule)

    def fitting(self, url: str, host: str, kind: str, source: Source) -> list[NetworkRule]:
        rules = self.candidates(url, host, source)
        return rules and [rule for rule in rules if rule.fits(url, host, kind, source)]

    def candidates(self, url: str, host: str, source: Source) -> list[NetworkRule]:
        lower = url.lower()
        rules = self._others.copy()
        for name in with_parents(host):
            if name in self._by_host:
                rules += self._by_host[name]
        for word in self._by_word.keys() & lower.encode(errors="replace").translate(_WORDS).split():
            rules += self._by_word[word]
        for name in source.names:
            if name in self._by_source:
                rules += self._by_source[name]
        return rules and [
            rule for rule in rules if rule.needle in lower and rule.text not in self._revoked
        ]

    def _cost(self, word: bytes) -> tuple[bool, int, int]:
        return word in _COMMON_WORDS, len(self._by_word.get(word, ())), -len(word)


class NetworkRules:
    def __init__(self) -> None:
        self._revoked: set[str] = set()  # by $badfilter
        self._blocking, self._allowing = _Index(self._revoked), _Index(self._revoked)
        # A page is asked about for itself, and then for each request that it makes.
        self._known_source = functools.lru_cache(maxsize=_SOURCES_KEPT)(self._new_source)

    def add(self, text: str) -> None:
        if (revoked := re.sub(r"[$,]badfilter\Z", "", text)) != text:
            self._revoked.add(revoked)
            return
        is_exception = text.startswith("@@")
        pattern, mark, listed = text.removeprefix("@@").rpartition("$")
        if not (mark and _OPTIONS.fullmatch(listed)):
            pattern, listed = pattern + mark + listed, ""
        options = _read_options(listed.replace(" ", ""), is_exception)
        rule = NetworkRule(text, pattern, options)
        if len(pattern) > 2 and pattern[0] == pattern[-1] == "/":
            rule.regex = _compiled(pattern[1:-1], options)
        elif not (listed or pattern.strip("|*^")) or re.search(r"\s", pattern):
            raise RuleFault("it is no pattern for URLs")
        elif not pattern.isascii():
            rule.pattern = _as_in_urls(pattern)
        if not listed and re.fullmatch(r"\|\|[\w.-]+\^", pattern):
            rule.options = options if is_exception else _FOR_BARE_HOST
        (self._allowing if is_exception else self._blocking).add(rule)

    def source_for(self, url: str | None) -> Source:
        return self._known_source((url or "")[:LONGEST_URL])

    def _new_source(self, url: str) -> Source:
        if not (host := host_of(url)):
            return Source([], UNKNOWN_HOST, frozenset())
        source = Source(names_of(host), party_of(host), frozenset())
        exemptions = (
            kind
            for rule in self._allowing.candidates(url, host, source)
            for kind in _EXEMPTIONS
            if rule.fits(url, host, kind, source)
        )
        return source._replace(exemptions=frozenset(exemptions))

    def blocker_of(self, url: str, kind: str, source: Source) -> str | None:
        """The rule that blocks a request, if there is one."""
        url = url[:LONGEST_URL].partition("#")[0]
        if "document" in source.exemptions or not (host := host_of(url)):
            return None
        if not (rules := self._blocking.fitting(url, host, kind, source)):
            return None
        if "genericblock" in source.exemptions:
            rules = [rule for rule in rules if not rule.options.domains.is_generic]
        # An exception that names no kind lifts a bare host's bar on pages as well.
        excepted = "other" if kind == "document" else kind
        if rules and self._allowing.fitting(url, host, excepted, source):
            rules = [rule for rule in rules if rule.options.is_important]
        return min((rule.text for rule in rules), default=None)


@functools.lru_cache(maxsize=256)
def _read_options(listed: str, is_exception: bool) -> _Options:
    options = _Options()
    wanted: set[str] = set()
    unwanted: set[str] = set()
    for option in filter(None, listed.split(",")):
        name, _, value = option.removeprefix("~").partition("=")
        name, is_on = _SPELLINGS.get(name.lower(), name.lower()), not option.startswith("~")
        if name in _KINDS:
            (wanted if is_on else unwanted).add(name)
        elif name == "all":
            wanted |= _FOR_BARE_HOST.kinds
        elif name == "domain" and value:
            options = options._replace(domains=read_domains(value, "|"))
        elif name in ("first-party", "third-party"):
            options = options._replace(is_third_party=is_on == (name == "third-party"))
        elif name == "match-case":
            options = options._replace(matches_case=is_on)
        elif name == "important":
            options = options._replace(is_important=is_on)
        elif name != "collapse":
            raise RuleFault(f"the option {name} is not supported")
    possible = _RESOURCES.union(_EXEMPTIONS if is_exception else ["document"])
    if not (kinds := possible & (wanted or _RESOURCES) - unwanted):
        raise RuleFault(f"only a browser can apply {', '.join(sorted(wanted))}")
    return options._replace(kinds=kinds)


def _needle_of(rule: NetworkRule) -> str:
    """Text that is in every URL that fits, in lower case. It may be empty."""
    pattern = (rule.pattern or "").lower()
    if rule.regex is None:
        return max(re.split(r"[*^|]", pattern), key=len)
    # Only what stands outside groups, classes and alternatives is sure, and only in plain syntax.
    outer = re.sub(
        r"\((?!\?)(?:[^()\[\\]|\\.)*\)|\[(?:[^\]\\]|\\.)+\]|\{[0-9,]+\}", "*", pattern[1:-1]
    )
    if re.search(r"[|()\[\]]|\\[^dswb./?-]", outer):
        return ""
    sure = re.sub(r"(\\.|.)([*?]?)", lambda unit: "*" if unit[2] else unit[1], outer)
    runs = re.split(r"\\[dswb?]|[^a-z0-9\\./-]|(?<!\\)\.", sure)
    return max((run.replace("\\", "") for run in runs), key=len)


def _as_in_urls(pattern: str) -> str:
    def escaped(match: re.Match[str]) -> str:
        return "".join(f"%{byte:02X}" for byte in match[0].encode())

    pattern = re.sub(r"(?<=\A\|\|)[^/^*:|]+", lambda host: in_ascii(host[0]) or host[0], pattern)
    return re.sub(r"[^\0-~]", escaped, pattern)


def _as_regex(pattern: str) -> str:
    """Each part between stars is taken where it first fits, so that no URL makes this slow."""
    start = r"[a-z]+://(?:[^/?#]*@)?(?:[^/?#]*?\.)??" if pattern.startswith("||") else ""
    body = pattern.removeprefix("||") if start else pattern.removeprefix("|")
    if body == pattern:
        start = ".*?"
    first, *others = (
        _SEPARATOR.join(map(re.escape, part.split("^")))
        for part in body.removesuffix("|").split("*")
    )
    parts = [start + first, *(f".*?{part}" for part in others)]
    parts[-1] += r"\Z" if body.endswith("|") else ""
    return r"\A" + "".join(f"(?>{part})" for part in parts)


def _compiled(regex: str, options: _Options) -> re.Pattern[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(regex, re.ASCII | (0 if options.matches_case else re.IGNORECASE))
    except (re.error, ValueError, OverflowError, RecursionError) as error:
        raise RuleFault(f"its regular expression is faulty: {error}") from None
