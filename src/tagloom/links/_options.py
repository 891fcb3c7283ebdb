"""An extractor's options: their defaults, their checks, and their form in TOML."""

import dataclasses
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tagloom._encoding.content_type import media_type
from tagloom._io.options import advice, check_type, strings
from tagloom._limits import Limits
from tagloom.links._normalizer import UrlNormalizer
from tagloom.links._regions import compile_marker
from tagloom.urls._places import DEFAULT_TAGS, EXTENDED_TAGS

if TYPE_CHECKING:
    from tagloom.grammar import Grammar

FORMAT_VERSION = 1

_TAG_SETS = {"@default": DEFAULT_TAGS, "@extended": EXTENDED_TAGS}
_TAG = re.compile(r"@all|[^\s.,<>/=\[\]@]+(?:\.[^\s,<>/=]+)?")

DEFAULT_SCHEMES = ("http", "https", "ftp")
HTML_TYPES = ("text/html", "application/xhtml+xml", "application/vnd.wap.xhtml+xml")

Marker = str | re.Pattern[str]


@dataclass(frozen=True, kw_only=True)
class Options:
    """Checked, and with every list as a tuple. docs/links.md says what each one does."""

    tags: Sequence[str] = DEFAULT_TAGS
    ignore_nofollow: bool = False
    robots: bool = False
    schemes: Sequence[str] = DEFAULT_SCHEMES
    comments: bool = False
    max_length: int | None = 2048
    unique: bool = False
    link_data: bool = True
    between: Sequence[Sequence[Marker]] = ()
    not_between: Sequence[Sequence[Marker]] = ()
    select: Sequence[str] = ()
    not_select: Sequence[str] = ()
    normalize: UrlNormalizer | None = None
    content_type: str | None = None
    content_types: Sequence[str] = HTML_TYPES
    encoding: str | None = None
    grammar: "Grammar | None" = None
    scripting: bool = False
    recover_quotes: bool = False
    limits: Limits | None = None

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if isinstance(field.default, bool) and not isinstance(value, bool):
                raise TypeError(f"{field.name} must be true or false, not {value!r}")
        check_type("content_type", self.content_type, str | None)
        check_type("encoding", self.encoding, str | None)
        check_type("limits", self.limits, Limits | None)
        check_type("max_length", self.max_length, int | None)
        if self.max_length is not None and self.max_length < 1:
            raise ValueError(f"max_length must be at least 1, not {self.max_length}")
        if self.encoding is not None:
            from tagloom._encoding.labels import name_given

            name_given(self.encoding)
        vars(self).update(
            tags=_tags(self.tags),
            schemes=_schemes(self.schemes),
            between=_pairs("between", self.between),
            not_between=_pairs("not_between", self.not_between),
            select=strings("select", self.select),
            not_select=strings("not_select", self.not_select),
            normalize=_normalizer(self.normalize),
            content_types=tuple(map(media_type, strings("content_types", self.content_types))),
        )

    def changed(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return {name: value for name, value in vars(self).items() if value != _DEFAULTS[name]}


_DEFAULTS = {field.name: field.default for field in dataclasses.fields(Options)}


def make_options(options: Mapping[str, Any]) -> Options:
    for name in options.keys() - _DEFAULTS.keys():
        raise TypeError(f"unknown option {name!r}; {advice(name, _DEFAULTS)}")
    return Options(**options)


def _tags(value: Any) -> tuple[str, ...]:
    names = (name.strip().lower() for name in strings("tags", value))
    tags = tuple(dict.fromkeys(tag for name in names for tag in _TAG_SETS.get(name, [name])))
    for tag in tags:
        if not _TAG.fullmatch(tag):
            raise ValueError(
                "each of tags must be 'tag.attribute', 'tag', '@default', '@extended' or '@all': "
                f"{tag!r}"
            )
    return tags


def _schemes(value: Any) -> tuple[str, ...]:
    schemes = tuple(scheme.strip().lower().rstrip(":/") for scheme in strings("schemes", value))
    for scheme in schemes:
        if not re.fullmatch(r"[a-z][a-z0-9+.-]*|\*", scheme):
            raise ValueError(f"each of schemes must be one name, such as 'https': {scheme!r}")
    return schemes or DEFAULT_SCHEMES


def _pairs(name: str, value: Any) -> tuple[tuple[Marker, ...], ...]:
    wanted = "a list of (start, end) pairs of regular expressions"
    pairs = list(value or ()) if isinstance(value, Iterable | None) else [value]
    for pair in pairs:
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise TypeError(f"{name} must be {wanted}, not {value!r}")
        for marker in pair:
            check_type(f"a marker of {name}", getattr(marker, "pattern", marker), str)
            try:
                compile_marker(marker)
            except re.error as error:
                raise ValueError(f"{name}: {marker!r} is no regular expression: {error}") from None
    return tuple(map(tuple, pairs))


def _normalizer(value: Any) -> UrlNormalizer | None:
    if isinstance(value, Mapping):
        return UrlNormalizer(**value)
    check_type("normalize", value, UrlNormalizer | bool | None)
    return UrlNormalizer() if value is True else value or None


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The options in a file. Whatever is wrong with it raises ValueError, naming the file."""
    from tagloom._io.toml import read_versioned

    try:
        options = read_versioned(path, FORMAT_VERSION)
        if "limits" in options:
            options["limits"] = Limits(**options["limits"])
        if "grammar" in options:
            from tagloom.grammar import Grammar

            beside = os.path.join(os.path.dirname(path), options["grammar"])
            options["grammar"] = Grammar.load(
                beside if os.path.isfile(beside) else options["grammar"]
            )
        make_options(options)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None
    return options
