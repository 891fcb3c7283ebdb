"""One spelling for URLs that mean the same page."""

import dataclasses
import functools
import re
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from tagloom._core.urls import if_normal

# RFC 3986, appendix B, with the authority in its three parts. Each part keeps its punctuation.
_PARTS = re.compile(
    r"(?P<scheme>[A-Za-z][A-Za-z0-9+.-]*:|)"
    r"(?:(?P<user>//(?:[^/?#]*@)?)(?P<host>\[[^/?#\]]*\]|[^:/?#]*)(?P<port>[^/?#]*))?"
    r"(?P<path>[^?#]*)(?P<query>[^#]*)(?P<fragment>.*)",
    re.DOTALL,
)
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_ILLEGAL = re.compile(r"[^-\w.~!$&'()*+,;=:@/?%]+|%(?![0-9A-Fa-f]{2})", re.ASCII)
_DEFAULT_PORTS = {"http:": "80", "https:": "443", "ftp:": "21", "ws:": "80", "wss:": "443"}
_INDEX = re.compile(r"(?<=/)(?:index|default)\.(?:s?html?|php[345]?|aspx?|jsp|cfm|cgi|pl)$", re.I)
_SESSION = r"(?:jsessionid|phpsessid|aspsessionid[a-z]*)="
_ADDRESS = re.compile(r"[\d.]*|\[.*")


@dataclass
class _Url:
    scheme: str
    user: str
    host: str
    port: str
    path: str
    query: str
    fragment: str

    def edit_tail(self, edit: Callable[[str], str]) -> None:
        self.path, self.query = edit(self.path), edit(self.query)
        self.fragment = self.fragment[:1] + edit(self.fragment[1:])

    def edit_parameters(self, edit: Callable[[list[str]], list[str]]) -> None:
        if len(self.query) > 1:
            parameters = edit(self.query[1:].split("&"))
            self.query = "?" + "&".join(parameters) if parameters else ""


@dataclass(frozen=True, kw_only=True)
class UrlNormalizer:
    """Call it with a URL to get the normal form. Each keyword switches a step, and `replacements`
    are (pattern, replacement) pairs for `re.sub`, which run last."""

    remove_fragment: bool = True
    lower_case_scheme_host: bool = True
    upper_case_escapes: bool = True
    decode_unreserved: bool = True
    remove_default_port: bool = True
    encode_illegal: bool = True

    remove_dot_segments: bool = False
    remove_duplicate_slashes: bool = False
    remove_directory_index: bool = False
    remove_trailing_slash: bool = False
    add_trailing_slash: bool = False
    remove_www: bool = False
    add_www: bool = False
    remove_session_ids: bool = False
    remove_empty_parameters: bool = False
    sort_query: bool = False
    remove_empty_query: bool = False
    remove_query: bool = False
    lower_case_path: bool = False
    lower_case_query: bool = False
    secure_scheme: bool = False
    unsecure_scheme: bool = False

    replacements: Sequence[Sequence[str]] = ()

    def __post_init__(self) -> None:
        for step in STEPS:
            if not isinstance(getattr(self, step), bool):
                raise TypeError(f"{step} must be true or false, not {getattr(self, step)!r}")
        for one, other in _OPPOSITES:
            if getattr(self, one) and getattr(self, other):
                raise ValueError(f"{one} and {other} undo each other; choose one")
        vars(self)["replacements"] = tuple(map(_checked_replacement, self.replacements))

    @functools.cached_property
    def _only_spells(self) -> bool:
        return not self.replacements and not any(getattr(self, step) for step in _FURTHER_STEPS)

    def __call__(self, url: str) -> str:
        normal = if_normal(url, not self.remove_fragment)
        if normal is not None and self._only_spells:
            return normal
        match = _PARTS.match(normal or url.strip())
        assert match
        parts = _Url(*match.groups(""))
        if normal is None:
            self._spell(parts)
        if parts.host:
            self._edit_host(parts)
            self._edit_path(parts)
        self._edit_query(parts)
        if self.upper_case_escapes and "%" in parts.path + parts.query + parts.fragment:
            parts.edit_tail(lambda text: _ESCAPE.sub(lambda escape: escape[0].upper(), text))
        url = "".join(vars(parts).values())
        for pattern, replacement in self.replacements:
            url = re.sub(pattern, replacement, url)
        return url

    def _spell(self, url: _Url) -> None:
        if self.remove_fragment:
            url.fragment = ""
        if self.lower_case_scheme_host:
            url.scheme, url.host = url.scheme.lower(), url.host.lower()
        # This comes first, or a stray % and what is decoded after it could form a new escape.
        if self.encode_illegal:
            url.edit_tail(lambda text: _ILLEGAL.sub(_encode, text))
        if self.decode_unreserved:
            url.edit_tail(lambda text: _ESCAPE.sub(_decode_if_unreserved, text))

    def _edit_host(self, url: _Url) -> None:
        self._edit_port(url)
        if url.scheme.lower() in ("http:", "https:") and (
            self.secure_scheme or self.unsecure_scheme
        ):
            url.scheme = "https:" if self.secure_scheme else "http:"
            self._edit_port(url)
        has_www = url.host.lower().startswith("www.")
        if self.remove_www and has_www and "." in url.host[4:]:
            url.host = url.host[4:]
        if self.add_www and not has_www and not _ADDRESS.fullmatch(url.host):
            url.host = "www." + url.host

    def _edit_port(self, url: _Url) -> None:
        default = _DEFAULT_PORTS.get(url.scheme.lower())
        if self.remove_default_port and (url.port == ":" or url.port.lstrip(":0") == default):
            url.port = ""

    def _edit_path(self, url: _Url) -> None:
        if self.lower_case_path:
            url.path = url.path.lower()
        if self.remove_session_ids:
            url.path = re.sub(f";{_SESSION}[^;/]*", "", url.path, flags=re.I)
        if self.remove_dot_segments:
            url.path = _without_dot_segments(url.path)
        if self.remove_duplicate_slashes:
            url.path = re.sub("//+", "/", url.path)
        if self.remove_directory_index:
            url.path = _INDEX.sub("", url.path)
        if self.remove_trailing_slash and url.path:
            url.path = url.path.rstrip("/") or "/"
        is_file = "." in url.path.rpartition("/")[2]
        if self.add_trailing_slash and not is_file and not url.path.endswith("/"):
            url.path += "/"

    def _edit_query(self, url: _Url) -> None:
        if self.lower_case_query:
            url.query = url.query.lower()
        if self.remove_session_ids:
            url.edit_parameters(lambda all: [p for p in all if not re.match(_SESSION, p, re.I)])
        if self.remove_empty_parameters:
            url.edit_parameters(lambda all: [p for p in all if p.partition("=")[2]])
        if self.sort_query:
            url.edit_parameters(lambda all: sorted(all, key=lambda p: p.partition("=")[0]))
        if self.remove_query or (self.remove_empty_query and url.query == "?"):
            url.query = ""


STEPS = tuple(f.name for f in dataclasses.fields(UrlNormalizer) if isinstance(f.default, bool))
# Those that are off by default change more than spelling.
_FURTHER_STEPS = tuple(f.name for f in dataclasses.fields(UrlNormalizer) if f.default is False)
_OPPOSITES = (
    ("add_trailing_slash", "remove_trailing_slash"),
    ("add_www", "remove_www"),
    ("secure_scheme", "unsecure_scheme"),
)


def _checked_replacement(pair: Sequence[str]) -> tuple[str, str]:
    if isinstance(pair, str) or len(pair) != 2:
        raise TypeError(f"each of replacements must be a (pattern, replacement) pair, not {pair!r}")
    try:
        re.sub(pair[0], pair[1], "")
    except (re.error, IndexError) as error:
        raise ValueError(f"cannot replace {pair[0]!r} by {pair[1]!r}: {error}") from None
    return pair[0], pair[1]


def _encode(illegal: re.Match[str]) -> str:
    return quote(illegal[0], safe="", errors="surrogatepass")


def _decode_if_unreserved(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if character in _UNRESERVED else escape[0]


def _without_dot_segments(path: str) -> str:
    segments = path.split("/")[1:]
    kept: list[str] = []
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    if segments and segments[-1] in (".", ".."):
        kept.append("")
    return "".join("/" + segment for segment in kept)
