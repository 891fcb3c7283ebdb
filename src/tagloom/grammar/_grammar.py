"""The Grammar class."""

import os
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import NoReturn, final

from tagloom._core.grammar import GrammarEngine
from tagloom.grammar._chooser import Chooser, ask, rule_for
from tagloom.grammar._compiler import Compilation
from tagloom.grammar._files import SHIPPED, Text, load_texts, shipped_text, with_bases
from tagloom.grammar._lexicon import EMPTY, RAW_FLOWS, THE_DOCUMENT, Key
from tagloom.grammar._recognition import is_named
from tagloom.grammar._rules import Rule
from tagloom.grammar._sentences import Habit, Trait
from tagloom.grammar._template import Template
from tagloom.grammar._template_reader import read_template

_NAMESPACES = {"html": "html", "svg": "svg", "mathml": "math"}


@dataclass(frozen=True, slots=True)
class ElementFacts:
    """What a grammar says about an element."""

    void: bool
    # Its contents are text, with or without character references.
    raw_text: bool
    # It is not inline, and it can stand directly in the document or in another block.
    block: bool
    self_closing: bool
    omit_start: bool
    omit_end: bool
    groups: frozenset[str]


@final
class Grammar:
    """Rules for building a lossless tree. It is immutable, and can be pickled and shared."""

    _texts: tuple[Text, ...]
    _choose: Chooser | None
    _compilation: Compilation
    _engine: GrammarEngine

    def __init__(self, *arguments: object, **options: object) -> None:
        raise TypeError("use Grammar.load(name_or_path), and .extend(text) on the result")

    @staticmethod
    def load(source: str | os.PathLike[str]) -> "Grammar":
        """Load a shipped grammar, such as `html` or `jinja`, or the grammar file at a path."""
        if not isinstance(source, str | os.PathLike):
            raise TypeError(f"a grammar is a shipped name or a path, not {type(source).__name__}")
        if isinstance(source, str) and source in SHIPPED:
            return _shipped(source)
        return _grammar_of(tuple(load_texts(source)), None)

    def extend(self, rules: str = "", *, choose: Chooser | None = None) -> "Grammar":
        """Return a grammar with more sentences, which outweigh this one's.

        `choose(token, open_elements, candidates)` replaces the rules of thumb. It returns one of
        the candidates, such as "<p>" or "</li>", or None to keep the token as cruft.
        """
        if not isinstance(rules, str):
            raise TypeError(f"rules must be a str of sentences, not {type(rules).__name__}")
        if choose is not None and not callable(choose):
            raise TypeError(f"choose must be a function, not {type(choose).__name__}")
        texts = self._texts
        if rules:
            *bases, text = with_bases(Text("<rules>", rules), Path())
            texts = (*texts, *(base for base in bases if base not in texts), text)
        return _grammar_of(texts, choose or self._choose)

    def rule(self, number: int) -> Rule:
        """The sentence behind the `rule` of a repair or an error."""
        rules = self._compilation.rules
        if 1 <= number <= len(rules):
            return rules[number - 1]
        if self._choose and number == self._compilation.tables.chooser_rule:
            return rule_for(self._choose)
        raise IndexError(f"this grammar has no rule {number}")

    def element(self, name: str, namespace: str = "html") -> ElementFacts:
        """The facts about an element, known or unknown, in "html", "svg" or "mathml"."""
        if namespace not in _NAMESPACES:
            raise ValueError(f"the namespace must be html, svg or mathml, not {namespace!r}")
        compilation = self._compilation
        key = compilation.usual_key(compilation.lexicon.fold(name), _NAMESPACES[namespace])
        return self._facts[key or THE_DOCUMENT]

    def template(self, text: str) -> Template:
        """A template's code, blocks and exact regions, as spans of its text."""
        if not isinstance(text, str):
            raise TypeError(f"a template is read from a str, not {type(text).__name__}")
        return read_template(text, self)

    def reads(self, name: str | os.PathLike[str]) -> bool:
        """Whether a file of this name is a page, or one of this grammar's templates of a page."""
        return is_named(os.fspath(name), self._compilation.language.habits[Habit.NAMES])

    @cached_property
    def delimiters(self) -> tuple[tuple[str, str], ...]:
        """The opening and closing marks of template code. Some code has no closing mark."""
        return tuple((row.open, row.close) for row in self._compilation.tables.delimiters)

    @property
    def keeps_case(self) -> bool:
        """Whether the names of tags and attributes keep their letter case."""
        return self._compilation.tables.keeps_case

    @cached_property
    def void_elements(self) -> frozenset[str]:
        """The names of the elements that have no contents and no end tag."""
        return self._names_with(EMPTY)

    @cached_property
    def raw_text_elements(self) -> frozenset[str]:
        """The names of the elements whose text has neither markup nor character references."""
        return self._names_with(*RAW_FLOWS) - self._names_with("*rcdata")

    def _names_with(self, *flows: str) -> frozenset[str]:
        definitions = self._compilation.definitions.values()
        return frozenset(
            d.key.name for d in definitions if d.special_flow in flows and d.key == Key(d.key.name)
        )

    @cached_property
    def _facts(self) -> dict[Key, ElementFacts]:
        compilation = self._compilation
        inline = compilation.groups["%inline"]
        blocks = compilation.reachable({THE_DOCUMENT}, avoiding=inline) - {THE_DOCUMENT}
        return {
            key: ElementFacts(
                void=definition.special_flow == EMPTY,
                raw_text=definition.special_flow in RAW_FLOWS,
                block=key in blocks,
                self_closing=Trait.SELF_CLOSE in definition.traits,
                omit_start=Trait.OMIT_START in definition.traits,
                omit_end=Trait.OMIT_END in definition.traits,
                groups=frozenset(name for name, keys in compilation.groups.items() if key in keys),
            )
            for key, definition in compilation.definitions.items()
        }

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Grammar is immutable; .extend() returns a changed one")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name, None)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Grammar):
            return NotImplemented
        return (self._texts, self._choose) == (other._texts, other._choose)

    def __hash__(self) -> int:
        return hash(self._texts)

    def __reduce__(self) -> tuple[object, ...]:
        return _grammar_of, (self._texts, self._choose)

    def __repr__(self) -> str:
        return f"<Grammar {' + '.join(text.file for text in self._texts)}>"


@cache
def _shipped(name: str) -> Grammar:
    return _grammar_of(tuple(load_texts(name)), None)


def _grammar_of(texts: tuple[Text, ...], choose: Chooser | None) -> Grammar:
    compilation, engine = _compile(texts)
    if choose:
        engine = GrammarEngine(compilation.tables, partial(ask, choose))
    grammar = object.__new__(Grammar)
    vars(grammar).update(_texts=texts, _choose=choose, _compilation=compilation, _engine=engine)
    return grammar


# A path given as `grammar=` is read at every call, and a worker unpickles a grammar for each task.
@lru_cache(maxsize=16)
def _compile(texts: tuple[Text, ...]) -> tuple[Compilation, GrammarEngine]:
    compilation = Compilation([text.sentences for text in (shipped_text("prelude"), *texts)])
    return compilation, GrammarEngine(compilation.tables, None)
