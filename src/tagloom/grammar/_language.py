"""What a grammar's sentences say about a template language."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from typing import Literal, NamedTuple

from tagloom.grammar._conditions import ConditionReader
from tagloom.grammar._lexicon import Layer
from tagloom.grammar._patterns import STRING, Pattern, first_word
from tagloom.grammar._rules import fault
from tagloom.grammar._sentences import Habit, Quality, Sentence, Verb
from tagloom.grammar._tables import CodeKind, DelimiterRow, Reading

MOST_DELIMITERS = 32

BlockKind = Literal["branch", "loop", "apart", "block"]
_BLOCK_KINDS: dict[Quality, BlockKind] = {
    Quality.BRANCH: "branch",
    Quality.NEGATED: "branch",
    Quality.CHOICE: "branch",
    Quality.LOOP: "loop",
    Quality.APART: "apart",
}
_BRACKETS = {"(": ")", "[": "]", "{": "}"}


class BlockRule:
    def __init__(self, sentence: Sentence) -> None:
        self.sentence, qualities = sentence, sentence.qualities
        kinds = (kind for quality, kind in _BLOCK_KINDS.items() if quality in qualities)
        self.kind: BlockKind = next(kinds, "block")
        self.is_negated = Quality.NEGATED in qualities
        self.is_choice = Quality.CHOICE in qualities
        self.is_optional = Quality.OPTIONAL in qualities
        self.is_verbatim = Quality.VERBATIM in qualities
        self.is_exact = self.is_verbatim or Quality.EXACT in qualities
        self.repeats_name = any("NAME" in text for text in sentence.objects.words)


# A kind of block, with what NAME stands for if its end repeats that.
Pairing = tuple[BlockRule, str]


@dataclass(slots=True)
class Meaning:
    """All that a statement can do. What is open decides which of it applies."""

    text: str
    opens: Pairing | None = None
    condition: str = ""
    # For each kind of block, the condition of the new branch if it has one.
    continues: dict[BlockRule, str | None] = field(default_factory=dict)
    follows: dict[BlockRule, str | None] = field(default_factory=dict)
    closes: list[Pairing] = field(default_factory=list)
    names_parent: bool = False


class _Entry(NamedTuple):
    role: Literal["opens", "continues", "follows", "closes", "alone", "names"]
    pattern: Pattern
    rule: BlockRule


class Language:
    def __init__(self, layers: Sequence[Layer]) -> None:
        sentences = [sentence for layer in layers for sentence in layer]
        self.habits: dict[Habit, list[str]] = {habit: [] for habit in Habit}
        opposites: list[tuple[str, str]] = []
        self.writers = marks_of(s for s in sentences if s.habit is Habit.WRITES)
        self._stated: set[Habit | None] = set()
        for sentence in sentences:
            self._stated.add(sentence.habit)
            if sentence.habit:
                self.habits[sentence.habit] += sentence.subjects.words
            if sentence.habit is Habit.OPPOSITES:
                opposites += ((w, sentence.objects.words[0]) for w in sentence.subjects.words)
            if sentence.habit is Habit.FENCE and not sentence.subjects.words[-1].isascii():
                raise fault(sentence.rule, "delimiters must be ASCII")
        self.counts_everywhere = Habit.EVERYWHERE in self._stated
        self.fence = "".join(self.habits[Habit.FENCE][-1:])
        self.trims = frozenset("".join(self.habits[Habit.TRIMS]))
        self.padding = "".join((*self.trims, *self.habits[Habit.SIGNS], " \t\n\r\f"))
        self.delimiters = _delimiters(sentences)
        self.edges = [self._edges(row) for row in self.delimiters]
        self.merge_tags = marks_of(s for s in sentences if Quality.MERGE_TAG in s.qualities)
        self.has_sections = any(sentence.verb is Verb.SECTION for sentence in sentences)
        self.attributes = {
            name: BlockRule(sentence)
            for sentence in sentences
            if sentence.verb is Verb.ATTRIBUTE
            for name in sentence.subjects.words
        }
        self._ignores_case = Habit.ANY_CASE in self._stated
        pattern = partial(Pattern, ignores_case=self._ignores_case)
        self._entries = _entries_by_first_word(layers, pattern)
        self.meanings = lru_cache(maxsize=8192)(self._meanings)
        self.condition = lru_cache(maxsize=4096)(ConditionReader(self.habits, opposites).condition)

    def _edges(self, row: DelimiterRow) -> tuple[int, int, bool]:
        """How far from the start and the end trim marks stand, and whether a line end is eaten."""
        opening = row.open.partition(" ")[0]
        before = next((i for i, sign in enumerate(opening) if sign in self.trims), len(opening))
        closing = row.close.rpartition(" ")[2].lstrip("".join(self.trims))
        return before, len(closing) + 1, (row.close or row.open) in self.habits[Habit.EATS]

    def _meanings(self, code: str) -> tuple[Meaning, ...]:
        """Those of the statements in a piece of code that have any."""
        meanings = []
        for text in self._statements(code):
            m = self._meaning(" ".join(text.split()))
            if m.opens or m.continues or m.follows or m.closes or m.names_parent:
                meanings.append(m)
        return tuple(meanings)

    def _meaning(self, text: str) -> Meaning:
        meaning = Meaning(text)
        folded = text.lower() if self._ignores_case else text
        may_open = True
        for role, pattern, rule in self._entries.get(first_word(folded)) or self._entries[None]:
            if pattern.clue not in folded or (role == "opens" and not may_open):
                continue
            if not (match := pattern.match(text)):
                continue
            if role == "names":
                meaning.names_parent = True
                continue
            condition = (match.rest or text) if "..." in pattern.text else None
            if role == "opens":
                meaning.opens = rule, match.name * rule.repeats_name
                meaning.condition = f"{meaning.opens[1]} {match.rest}".strip() or text
            elif role == "continues":
                meaning.continues.setdefault(rule, condition)
            elif role == "follows":
                meaning.follows.setdefault(rule, condition)
            elif role == "closes":
                meaning.closes.append((rule, match.name))
            # The pattern that says most decides: `else {` is no further case of `... {`.
            may_open = False
        return meaning

    @cached_property
    def _code_pieces(self) -> re.Pattern[str] | None:
        dividers = self.habits[Habit.DIVIDERS] + ["\n", "\r"] * (Habit.LINES in self._stated)
        if not dividers:
            return None
        remarks = [rf"{re.escape(mark)}[^\r\n]*" for mark in self.habits[Habit.REMARKS]]
        if marks := "|".join(map(re.escape, self.habits[Habit.HERE_DOCUMENTS])):
            label = r"""["']?(?P<label>[^\W\d]\w*+)["']?(?P<rest>[^\n]*+)"""
            remarks.append(rf"(?:{marks}) ?{label}.*?(?:\n[ \t]*+(?P=label)\b|\Z)")
        if any(row.traits & Reading.COMMENTS for row in self.delimiters):
            remarks += r"//[^\r\n]*", r"/\*.*?(?:\*/|\Z)"
        return re.compile(
            f"{STRING}|(?P<remark>{'|'.join(remarks) or '(?!)'})"
            f"|(?P<divider>{'|'.join(map(re.escape, dividers))})|(?P<bracket>[][(){{}}])",
            re.DOTALL,
        )

    def _statements(self, code: str) -> list[str]:
        """Divides code outside its strings, comments and pairs of brackets."""
        if not (pieces := self._code_pieces):
            return [code]
        code = pieces.sub(_unremarked, code)
        cuts: list[int] = []
        unclosed: list[tuple[str, int]] = []
        for piece in pieces.finditer(code):
            if piece["divider"]:
                cuts.append(piece.end())
            elif piece["bracket"] in _BRACKETS:
                unclosed.append((_BRACKETS[piece[0]], len(cuts)))
            elif unclosed and piece[0] == unclosed[-1][0]:
                del cuts[unclosed.pop()[1] :]
        return [code[start:end] for start, end in pairwise([0, *cuts, len(code)])]


def _unremarked(piece: re.Match[str]) -> str:
    """The line on which a here document starts goes on as code."""
    return f" {piece.groupdict('').get('rest', '')}" if piece["remark"] else piece[0]


def marks_of(sentences: Iterable[Sentence]) -> list[tuple[str, str]]:
    return [(mark, "".join(s.objects.words)) for s in sentences for mark in s.subjects.words]


def _entries_by_first_word(
    layers: Sequence[Layer], pattern: Callable[..., Pattern]
) -> dict[str | None, list[_Entry]]:
    """In each list, the pattern that says most comes first; among equals, the last one written."""
    entries: list[_Entry] = []
    for sentence in (sentence for layer in reversed(layers) for sentence in reversed(layer)):
        if sentence.verb not in (Verb.BLOCK, Verb.HABIT):
            continue
        rule = BlockRule(sentence)
        if sentence.habit is Habit.ALONE:
            entries += (_Entry("alone", pattern(text), rule) for text in sentence.subjects.words)
        elif sentence.habit is Habit.PARENT:
            entries += (_Entry("names", pattern(text), rule) for text in sentence.subjects.words)
        elif sentence.verb is Verb.BLOCK:
            if rule.repeats_name and not all("NAME" in w for w in sentence.subjects.words):
                raise fault(sentence.rule, "the end repeats a NAME that the start does not have")
            entries += (
                *(_Entry("opens", pattern(text), rule) for text in sentence.subjects.words),
                *(_Entry("continues", pattern(text), rule) for text in sentence.clause.words),
                *(_Entry("follows", pattern(text), rule) for text in sentence.followers.words),
                *(
                    _Entry("closes", pattern(t, is_prefix=True), rule)
                    for t in sentence.objects.words
                ),
            )
    entries.sort(
        key=lambda e: (-len(e.pattern.literal), e.role == "alone", "..." in e.pattern.text)
    )
    return {
        word: [entry for entry in entries if entry.pattern.first_word in (word, None)]
        for word in {None, *(entry.pattern.first_word for entry in entries)}
    }


def _delimiters(sentences: list[Sentence]) -> tuple[DelimiterRow, ...]:
    """The longest opening mark comes first. A later sentence replaces one about the same mark, but
    adds to its words."""
    rows: dict[tuple[str, str | None], DelimiterRow] = {}
    shared = {"ENDS_VALUE" for sentence in sentences if sentence.habit is Habit.ENDS_VALUE}
    words: defaultdict[tuple[str, str | None], str] = defaultdict(str)
    for sentence in sentences:
        if sentence.verb not in (Verb.OPAQUE, Verb.CODE) or Quality.MERGE_TAG in sentence.qualities:
            continue
        names = {quality.name for quality in sentence.qualities} | shared
        traits = sum(trait for name, trait in Reading.__members__.items() if name in names)
        kind = next(kind for kind in CodeKind if kind.name in names)
        for word in sentence.clause.words:
            if not re.fullmatch(r"\w+|\w*\*|\*[($]", word):
                raise fault(sentence.rule, f'"{word}" is no word, such as "if", "end*" or "*("')
        for opening, closing in marks_of([sentence]):
            if Quality.ANY_SPACING in sentence.qualities and " " in (opening[0], closing[:1]):
                raise fault(sentence.rule, "with any spacing, a mark cannot start with a space")
            key = opening, closing if sentence.clause.words else None
            words[key] += "".join(f"{word} " for word in sentence.clause.words)
            rows[key] = DelimiterRow(opening, closing, words[key], int(traits), kind.value)
        if len(rows) > MOST_DELIMITERS:
            most = f"a grammar can have at most {MOST_DELIMITERS} pairs of delimiters"
            raise fault(sentence.rule, most)
    return tuple(sorted(rows.values(), key=lambda row: -len(row.open)))
