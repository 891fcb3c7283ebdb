"""The syntax of the grammar language: from text to sentences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from tagloom.grammar._rules import Rule, fault

VERSION = 2
DOCUMENT = "document"


class Verb(Enum):
    VERSION = auto()
    EXTENDS = auto()
    KEEP_CASE = auto()
    OPAQUE = auto()
    FLOW = auto()
    LIST = auto()
    INCLUDES = auto()
    DROPS = auto()
    LIKE = auto()
    IS = auto()
    CONSISTS = auto()
    CONTAINS = auto()
    TOLERATES = auto()
    EXCLUDES = auto()
    REPORTS = auto()
    MAY = auto()
    MAY_NOT = auto()
    RANKS = auto()
    # Version 2. All but the first are about a template's code.
    SECTION = auto()
    CODE = auto()
    BLOCK = auto()
    ATTRIBUTE = auto()
    HABIT = auto()


ABOUT_CODE = (Verb.OPAQUE, Verb.CODE, Verb.BLOCK, Verb.ATTRIBUTE, Verb.HABIT)
SINCE_VERSION_2 = (Verb.SECTION, Verb.CODE, Verb.BLOCK, Verb.ATTRIBUTE, Verb.HABIT)


class Habit(Enum):
    """Facts about a template language, in plain forms. Texts in quotes stand at the _."""

    EVERYWHERE = "code counts everywhere"
    ENDS_VALUE = "tag may self-close after code"
    TRIMS = "code is trimmed by _"
    SIGNS = "code may start or end with _"
    REMARKS = "code has comment after _"
    HERE_DOCUMENTS = "code has here documents after _"
    ANY_CASE = "statement ignore letter case"
    LINES = "statement end with line"
    DIVIDERS = "statement end with _"
    FENCE = "front matter is fenced by _"
    NAMES = "files is named _"
    MARKS = "files is marked by _"
    HINTS = "files may be marked by _"
    EATS = "_ eats line end"
    ALONE = "_ stands alone"
    PARENT = "_ names parent"
    WRITES = "_ writes _"
    NEGATIONS = "_ negates condition"
    OPPOSITES = "_ negates _"
    BOTH = "_ needs both conditions"
    EITHER = "_ needs either condition"
    JOINTS = "_ joins conditions"
    FIRST = "_ marks first item"
    LAST = "_ marks last item"
    SOME = "_ marks some items"


class Quality(Enum):
    """What a sentence can say of delimiters or of a block, in the parser's plain forms."""

    EITHER = "statement or expression"
    OPAQUE = "opaque"
    STATEMENT = "statement"
    EXPRESSION = "expression"
    COMMENT = "comment"
    MERGE_TAG = "merge tag"

    STRINGS = "string"
    COMMENTS = "c comment"
    BRACKETS = "bracket"
    MARKS = "marks"
    ANY_SPACING = "any spacing"
    ONLY_IN_TEXT = "only in text"
    MAY_RUN_OUT = "or end of file"

    BRANCH = "branch"
    NEGATED = "negated branch"
    CHOICE = "choice"
    LOOP = "loop"
    BLOCK = "block"
    APART = "stands apart"
    EXACT = "exact"
    VERBATIM = "verbatim"
    OPTIONAL = "may stands alone"


def _between(first: Quality, last: Quality) -> list[Quality]:
    order = [*Quality]
    return order[order.index(first) : order.index(last) + 1]


_CODE_KINDS = _between(Quality.EITHER, Quality.MERGE_TAG)
_CODE_CONTENTS = _between(Quality.STRINGS, Quality.ANY_SPACING)
_BLOCK_QUALITIES = _between(Quality.BRANCH, Quality.OPTIONAL)
_HABITS = {habit.value: habit for habit in Habit}


class Trait(Enum):
    OMIT_START = auto()
    OMIT_END = auto()
    SELF_CLOSE = auto()
    BOUNDARY = auto()
    STRICT = auto()
    RAW_WITH_SCRIPTING = auto()
    SECTION = auto()


@dataclass(frozen=True, slots=True)
class Items:
    """Words such as `<p>`, `%block` and `*mixed`, and those that follow `except`."""

    words: tuple[str, ...] = ()
    exceptions: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Sentence:
    rule: Rule
    verb: Verb
    subjects: Items = field(default_factory=Items)
    objects: Items = field(default_factory=Items)
    clause: Items = field(default_factory=Items)  # what follows `through` or `after`
    steps: tuple[Items, ...] = ()
    traits: tuple[Trait, ...] = ()
    only: bool = False
    # In a sentence about code, the subjects open, the objects close, and the clause has the words
    # of a delimiter or what continues a block. None of them keeps its quotes.
    followers: Items = field(default_factory=Items)
    qualities: frozenset[Quality] = frozenset()
    element: str | None = None
    habit: Habit | None = None


_WORD = re.compile(r'"[^"]*"|#.*|->|<[^<>]*>|[=,]|(?:(?!->)[^\s<"#=,])+|\S')
_NAME = r"[A-Za-z][^\s/<>|]*"
_ELEMENT = rf"(?:(?:svg\||math\|)?(?:\*|{_NAME})|{_NAME} in {_NAME})"
_KINDS = {
    "an element such as <p>": re.compile(f"<{_ELEMENT}>|{DOCUMENT}"),
    "a group such as %block": re.compile(r"%[\w-]+"),
    "a flow such as *mixed": re.compile(r"\*[\w-]+"),
    "PCDATA": re.compile("PCDATA"),
    "a tag such as <p>, </p> or </%inline>": re.compile(rf"</?(?:{_ELEMENT}|%[\w-]+)>"),
    "a list such as @opening": re.compile(r"@[\w-]+"),
    # Marpa's lists name CDATA. Here raw text is never rejected, so that word has no effect.
    "PCDATA or EOF": re.compile("PCDATA|CDATA|EOF"),
    'text in quotes such as "{%"': re.compile('"[^"]+"'),
}
_AN_ELEMENT, _A_GROUP, _A_FLOW, _PCDATA, _A_TAG, _A_LIST, _A_TOKEN, _A_STRING = _KINDS
_ELEMENTS = (_AN_ELEMENT, _A_GROUP)
_CONTENTS = (*_ELEMENTS, _A_FLOW, _PCDATA)
_CANDIDATES = (_A_TAG, _A_LIST)

# Sentences may be plural and have articles. The parser sees the singular, without them.
_ARTICLES = frozenset({"a", "an", "the", "its", "their"})
_PLAIN_FORMS = {
    **{verb: f"{verb}s" for verb in ("include", "contain", "tolerate", "exclude", "report")},
    **{
        verb: f"{verb}s"
        for verb in ("consist", "render", "negate", "join", "mark", "name", "eat", "need", "write")
    },
    **{f"{noun}s": noun for noun in ("statement", "expression", "comment", "string", "bracket")},
    **{f"{noun}s": noun for noun in ("attribute", "loop", "choice", "block", "line")},
    "branches": "branch",
    "stand": "stands",
    "are": "is",
    "tags": "tag",
    "boundaries": "boundary",
    **{token.lower(): token for token in ("PCDATA", "CDATA", "EOF")},
}
_PERMISSIONS = {
    "omit start tag": (Trait.OMIT_START,),
    "omit end tag": (Trait.OMIT_END,),
    "omit both tag": (Trait.OMIT_START, Trait.OMIT_END),
    "self-close": (Trait.SELF_CLOSE,),
}
_QUALITIES = {
    "boundary": (Verb.MAY, Trait.BOUNDARY),
    "no longer boundary": (Verb.MAY_NOT, Trait.BOUNDARY),
    "strict": (Verb.MAY, Trait.STRICT),
    "no longer strict": (Verb.MAY_NOT, Trait.STRICT),
    "*cdata with scripting": (Verb.MAY, Trait.RAW_WITH_SCRIPTING),
}


def read_sentences(text: str, file: str) -> list[Sentence]:
    """Parse a text. One line of it may say two things, and so give two sentences."""
    sentences = [
        sentence for rule, words in _lines(text, file) for sentence in _Parser(rule, words).parse()
    ]
    if version_of(sentences) == 1:
        for sentence in sentences:
            if sentence.verb in SINCE_VERSION_2:
                raise fault(sentence.rule, "this sentence needs 'grammar 2' at the top of the file")
    return sentences


def version_of(sentences: list[Sentence]) -> int:
    is_stated = sentences and sentences[0].verb is Verb.VERSION
    return int(sentences[0].objects.words[0]) if is_stated else VERSION


def _lines(text: str, file: str) -> Iterator[tuple[Rule, list[str]]]:
    """Yield the words of each line, joining those that end in a comma to the next."""
    words: list[str] = []
    first = 0
    for number, line in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1):
        found = [word for word in _WORD.findall(line) if not word.startswith("#")]
        if not words:
            first = number
        words += (word for word in found if word != ",")
        if words and found and found[-1] != ",":
            yield Rule(file, first, " ".join(words)), words
            words = []
    if words:
        raise fault(Rule(file, first, ""), "the sentence ends in a comma, but no line follows")


class _Parser:
    def __init__(self, rule: Rule, words: list[str]) -> None:
        self.rule = rule
        self.written = [word for word in words if word.lower() not in _ARTICLES]
        self.words = [
            word if word[0] in '<"' else _PLAIN_FORMS.get(word.lower(), word.lower())
            for word in self.written
        ]
        self.at = 0

    def parse(self) -> list[Sentence]:
        sentences = list(self._sentences())
        if self.at < len(self.words):
            raise self._expected("the end of the sentence")
        return sentences

    def _sentences(self) -> Iterator[Sentence]:
        rule = self.rule
        if self._take("grammar"):
            yield self._version()
        elif self._take("extends"):
            names = tuple(word.strip('"') for word in self.written[self.at :])
            if not names:
                raise self._expected("a shipped grammar's name, or a path in quotes")
            self.at = len(self.words)
            yield Sentence(rule, Verb.EXTENDS, objects=Items(names))
        elif self._take("names"):
            self._need("keep case", "'keep their case'")
            yield Sentence(rule, Verb.KEEP_CASE)
        elif habit := self._habit():
            yield habit
        elif self._take("attribute"):
            yield self._block(Verb.ATTRIBUTE, self._texts(), Items())
        elif self._sees(_A_STRING):
            yield self._pair()
        elif "->" in self.words:
            rejected = self._words(_A_TAG, _A_TOKEN)
            self._need("->")
            only = self._take("only")
            yield Sentence(rule, Verb.RANKS, Items(rejected), self._candidates(), only=only)
        elif "=" in self.words:
            yield self._naming()
        else:
            yield from self._about(self._items(*_ELEMENTS))

    def _version(self) -> Sentence:
        found = "".join(self.words[self.at : self.at + 1])
        if not re.fullmatch(r"[1-9][0-9]*", found):
            raise self._expected(f"1 or {VERSION}, the version of the language")
        if found not in map(str, range(VERSION + 1)):
            raise fault(
                self.rule, f"version {found} of the language needs a later release of tagloom"
            )
        self.at += 1
        return Sentence(self.rule, Verb.VERSION, objects=Items((found,)))

    def _habit(self) -> Sentence | None:
        shape = re.sub("_( _)+", "_", " ".join("_" if w[0] == '"' else w for w in self.words))
        if shape not in _HABITS:
            if self.words[:1] in (["code"], ["files"], ["front"], ["statement"]):
                raise fault(self.rule, "this is no sentence about code or files; see the manual")
            return None
        lists = []
        while self.at < len(self.words):
            if self.words[self.at][0] == '"':
                lists.append(self._texts())
            else:
                self.at += 1
        subjects, objects = [*lists, Items(), Items()][:2]
        return Sentence(self.rule, Verb.HABIT, subjects, objects, habit=_HABITS[shape])

    def _pair(self) -> Sentence:
        """A sentence about delimiters, or about the statements that open and close a block."""
        openings = self._texts()
        words = self._texts() if self._take("before") else Items()
        closings = self._texts() if self._take("to") else Items()
        qualities = {Quality.MAY_RUN_OUT} if self._take(Quality.MAY_RUN_OUT.value) else set()
        start = self.at
        if not (kind := self._take("is") and self._quality(_CODE_KINDS)):
            self.at = start
            if not closings.words:
                raise self._expected("'to'")
            if words.words or qualities:
                raise self._expected("'is a statement', 'is an expression' or 'is a comment'")
            return self._block(Verb.BLOCK, openings, closings)

        qualities.add(kind)
        if self._take("with"):
            while quality := self._quality(_CODE_CONTENTS):
                qualities.add(quality)
                self._take("and")
            if qualities.isdisjoint(_CODE_CONTENTS):
                raise self._expected("strings, C comments, brackets, 'its marks' or 'any spacing'")
        if self._take(Quality.ONLY_IN_TEXT.value):
            qualities.add(Quality.ONLY_IN_TEXT)
        if not "".join((*openings.words, *closings.words, *words.words)).isascii():
            raise fault(self.rule, "delimiters must be ASCII")
        if len(closings.words) > 1:
            raise fault(self.rule, "a delimiter has one closing mark")
        is_old = len(openings.words) == len(closings.words) and qualities == {Quality.OPAQUE}
        verb = Verb.OPAQUE if is_old and not words.words else Verb.CODE
        return Sentence(self.rule, verb, openings, closings, words, qualities=frozenset(qualities))

    def _block(self, verb: Verb, openings: Items, closings: Items) -> Sentence:
        qualities, element = set(), None
        while self._take("and") or self._take("is") or self.at < len(self.words):
            self._take("is")
            if quality := self._quality(_BLOCK_QUALITIES):
                qualities.add(quality)
            elif self._take("renders"):
                element = self._word(_AN_ELEMENT).strip("<>")
            else:
                break
        if not qualities and not element:
            raise self._expected(
                "'is' and one of opaque, a statement, an expression, a comment, a branch, a loop, "
                "a choice, a block and exact; or 'stands apart' or 'renders'"
            )
        parts = self._texts() if verb is Verb.BLOCK and self._take("with") else Items()
        followers = self._texts() if self._take("followed by") else Items()
        return Sentence(
            self.rule,
            verb,
            openings,
            closings,
            parts,
            followers=followers,
            qualities=frozenset(qualities),
            element=element,
        )

    def _quality(self, choices: list[Quality]) -> Quality | None:
        return next((quality for quality in choices if self._take(quality.value)), None)

    def _texts(self) -> Items:
        return Items(tuple(word[1:-1] for word in self._words(_A_STRING)))

    def _naming(self) -> Sentence:
        if self._sees(_A_GROUP):
            raise fault(self.rule, f"write '{self.words[0]} includes ...' to fill a group")
        name = self._word(_A_FLOW, _A_LIST)
        self._need("=")
        if name.startswith("@"):
            return Sentence(self.rule, Verb.LIST, Items((name,)), self._candidates())
        return Sentence(self.rule, Verb.FLOW, Items((name,)), self._items(*_CONTENTS))

    def _about(self, subjects: Items) -> Iterator[Sentence]:
        rule = self.rule
        if self._take("is"):
            yield from self._being(subjects)
        elif self._take("includes"):
            if subjects.exceptions or not all(word.startswith("%") for word in subjects.words):
                raise fault(rule, "only a group includes; an element 'contains'")
            yield Sentence(rule, Verb.INCLUDES, subjects, self._items(*_ELEMENTS))
        elif self._take("contains"):
            yield Sentence(rule, Verb.CONTAINS, subjects, self._items(*_CONTENTS))
        elif self._take("consists of"):
            steps = [self._alternatives()]
            while self._take("then"):
                steps.append(self._alternatives())
            yield Sentence(rule, Verb.CONSISTS, subjects, steps=tuple(steps))
        elif self._take("tolerates"):
            objects = self._items(*_CONTENTS)
            yield Sentence(rule, Verb.TOLERATES, subjects, objects, self._clause("after"))
        elif (excludes := self._take("excludes")) or self._take("reports"):
            verb = Verb.EXCLUDES if excludes else Verb.REPORTS
            yield Sentence(rule, verb, subjects, self._items(*_ELEMENTS), self._clause("through"))
        elif self._take("may"):
            verb = Verb.MAY_NOT if self._take("not") else Verb.MAY
            yield Sentence(rule, verb, subjects, traits=self._permission())
        else:
            raise self._expected(
                "is, contains, consists of, includes, tolerates, excludes, reports, may or ->"
            )

    def _being(self, subjects: Items) -> Iterator[Sentence]:
        rule = self.rule
        if self._take("like"):
            if not all(word.startswith("<") for word in subjects.words):
                raise fault(rule, "only an element can be like another")
            yield Sentence(rule, Verb.LIKE, subjects, Items((self._word(_AN_ELEMENT),)))
        elif self._take("*cdata when"):
            attribute = self._word(_A_STRING)[1:-1]
            self._need("is not")
            clause = Items((attribute, self._word(_A_STRING)[1:-1]))
            yield Sentence(rule, Verb.MAY, subjects, traits=(Trait.SECTION,))
            yield Sentence(rule, Verb.SECTION, clause=clause)
        elif quality := next(filter(self._take, _QUALITIES), None):
            verb, trait = _QUALITIES[quality]
            yield Sentence(rule, verb, subjects, traits=(trait,))
        elif self._take("no longer included in"):
            yield Sentence(rule, Verb.DROPS, Items(self._words(_A_GROUP)), subjects)
        else:
            has_flow = self._sees(_A_FLOW)
            if has_flow:
                yield Sentence(rule, Verb.IS, subjects, Items((self._word(_A_FLOW),)))
            if self._take("included in"):
                yield Sentence(rule, Verb.INCLUDES, Items(self._words(_A_GROUP)), subjects)
            elif not has_flow:
                raise self._expected(f"{_A_FLOW}, 'included in', 'like', 'strict' or 'a boundary'")

    def _permission(self) -> tuple[Trait, ...]:
        for phrase, traits in _PERMISSIONS.items():
            if self._take(phrase):
                return traits
        raise self._expected(
            "'omit its start tag', 'omit its end tag', 'omit both tags' or 'self-close'"
        )

    def _alternatives(self) -> Items:
        words = [self._word(*_ELEMENTS)]
        while self._take("or"):
            words.append(self._word(*_ELEMENTS))
        return Items(tuple(words))

    def _candidates(self) -> Items:
        if self.at == len(self.words) or self._take("nothing"):
            return Items()
        return Items(self._words(*_CANDIDATES))

    def _clause(self, keyword: str) -> Items:
        return self._items(*_ELEMENTS) if self._take(keyword) else Items()

    def _items(self, *kinds: str) -> Items:
        if self._take("nothing"):
            return Items()
        words = self._words(*kinds)
        return Items(words, self._words(*kinds) if self._take("except") else ())

    def _words(self, *kinds: str) -> tuple[str, ...]:
        words = [self._word(*kinds)]
        while self._sees(*kinds):
            words.append(self._word(*kinds))
        return tuple(words)

    def _word(self, *kinds: str) -> str:
        if not self._sees(*kinds):
            raise self._expected(" or ".join(kinds))
        self.at += 1
        return self.words[self.at - 1]

    def _sees(self, *kinds: str) -> bool:
        return self.at < len(self.words) and any(
            _KINDS[kind].fullmatch(self.words[self.at]) for kind in kinds
        )

    def _take(self, phrase: str) -> bool:
        words = phrase.split()
        found = self.words[self.at : self.at + len(words)] == words
        self.at += found * len(words)
        return found

    def _need(self, phrase: str, description: str = "") -> None:
        if not self._take(phrase):
            raise self._expected(description or repr(phrase))

    def _expected(self, what: str) -> Exception:
        found = repr(self.written[self.at]) if self.at < len(self.words) else "nothing more"
        return fault(self.rule, f"expected {what}, but found {found}")
