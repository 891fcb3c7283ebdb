"""A template's statements, and the pages that it can render."""

import itertools
import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tagloom import Document, Instruction, Node

# The keywords of Jinja, Django and Liquid. A capture's contents are not rendered where they stand.
_CHOICES = frozenset({"if", "ifchanged", "ifequal", "ifnotequal", "unless", "for", "case"})
_DIVIDERS = frozenset({"elif", "elsif", "else", "empty", "when"})
_CAPTURES = frozenset({"macro", "call", "set", "capture"})
_TRANSLATIONS = frozenset({"blocktrans", "blocktranslate"})  # captures, given `asvar`
# A loop is read as if it had one item, for which these hold.
_ALWAYS_TRUE = [("if", loop, ".", end) for loop in ("loop", "forloop") for end in ("first", "last")]

_MOST_RENDERINGS = 16
_WORD = re.compile(r"\w+|[^\w\s{}%+-]")
_NOT_A_LINE_END = re.compile(r"[^\r\n]")

Span = tuple[int, int]
# A condition's words, and the number of a branch. Blocks with one condition take the same branch.
_Choice = tuple[tuple[str, ...], int]


@dataclass(eq=False)
class _Block:
    """From an {% if %} or the like to its end, with the statements that divide it."""

    words: tuple[str, ...]  # of its first statement
    statements: list[Node]

    @property
    def branches(self) -> list[Span]:
        """The spans between its statements. Nothing counts before the first `when` of a case."""
        marks = self.statements[self.words[0] == "case" :]
        return [(a.span[1], b.span[0]) for a, b in itertools.pairwise(marks)]

    @property
    def choices(self) -> list[_Choice]:
        """What selects each branch. `if not a` and `unless a` are the other side of `if a`."""
        words, count = self.words, len(self.branches)
        tested = words[2:] if words[:2] == ("if", "not") else words[1:] * (words[0] == "unless")
        if tested and count <= 2 and not {"and", "or"} & {*tested}:
            return [(("if", *tested), 1 - index) for index in range(count)]
        return [(words, index) for index in range(count)]


def is_statement(node: Node) -> bool:
    """Whether it is a template's {% if %} or the like. The branches may each open or close the
    same element, so that tags beside it can look unbalanced when they are not."""
    return isinstance(node, Instruction) and node.target is None and not node.html.startswith("{{")


def extends_another(document: Document) -> bool:
    return any(words[0] == "extends" for _, words in _statements(document))


def elements_in_doubt(document: Document) -> set[Node]:
    """The nodes whose tags may only seem unbalanced: those that hold a statement, and all those
    around a fork, because its surplus tag is blamed on the outermost."""
    in_doubt: set[Node] = set()
    for fork in _forks(document):
        for statement in fork.statements:
            node = statement.parent
            while node is not None and node not in in_doubt:
                in_doubt.add(node)
                node = node.parent
    parents = (node.parent for node in document.descendants() if is_statement(node))
    return in_doubt | {parent for parent in parents if parent is not None}


def parts(document: Document, text: str) -> list[str]:
    """The text without the contents of its macros and captures, and then just those contents.
    What is left out is blanked, so that every position stays."""
    captures = _outermost(
        span for block in _blocks(document) if _captures(block.words) for span in block.branches
    )
    if not captures:
        return [text]
    edges = [0, *(edge for span in captures for edge in span), len(text)]
    return [_blanked(text, captures), _blanked(text, zip(edges[::2], edges[1::2], strict=True))]


def renderings(document: Document, text: str) -> Iterator[str]:
    """The text with all but one branch of each fork blanked, until every branch has had a turn."""
    # Each branch, in source order, with the choice that selects it and the branch that holds it.
    choices = {
        span: choice
        for fork in _forks(document)
        for span, choice in zip(fork.branches, fork.choices, strict=True)
    }
    holders: dict[Span, Span | None] = {}
    around: list[Span] = []
    for span in sorted(choices):
        while around and around[-1][1] < span[0]:
            around.pop()
        holders[span] = around[-1] if around else None
        around.append(span)

    waiting = list(holders)
    for _ in range(_MOST_RENDERINGS):
        taken: dict[tuple[str, ...], int] = dict.fromkeys(_ALWAYS_TRUE, 0)
        visited: set[Span] = set()
        for span in waiting:
            branch: Span | None = span
            while branch is not None and branch not in visited:
                visited.add(branch)
                taken.setdefault(*choices[branch])
                branch = holders[branch]
        hidden: set[Span] = set()
        for span, holder in holders.items():
            words, index = choices[span]
            if holder in hidden or taken.get(words, 0) != index:
                hidden.add(span)
        yield _blanked(text, _outermost(hidden))
        # The first had its way. If it is hidden even so, it can never be rendered.
        if not (waiting := [span for span in waiting[1:] if span in hidden]):
            return


def _statements(document: Document) -> Iterator[tuple[Node, tuple[str, ...]]]:
    for node in document.descendants():
        is_wanted = is_statement(node) and node.html.startswith("{%")
        if is_wanted and (words := tuple(_WORD.findall(node.html))):
            yield node, words


def _captures(words: tuple[str, ...]) -> bool:
    return words[0] in _CAPTURES or (words[0] in _TRANSLATIONS and "asvar" in words)


def _blocks(document: Document) -> Iterator[_Block]:
    unended: defaultdict[str, list[_Block]] = defaultdict(list)
    choices: list[_Block] = []
    for node, words in _statements(document):
        keyword = words[0]
        ended = keyword.removeprefix("end") if keyword.startswith("end") else ""
        if keyword in _CHOICES:
            choices.append(_Block(words, [node]))
        elif _captures(words):
            unended[keyword].append(_Block(words, [node]))
        elif keyword in _DIVIDERS and choices:
            choices[-1].statements.append(node)
        elif stack := choices if ended in _CHOICES else unended.get(ended):
            stack[-1].statements.append(node)
            yield stack.pop()


def _forks(document: Document) -> list[_Block]:
    """The choices whose branches open or close elements, and those with the same condition."""
    blocks = [block for block in _blocks(document) if block.branches]
    cruft = [node.span for node in document.descendants() if node.kind == "cruft"]

    def is_unbalanced(block: _Block) -> bool:
        first, last = (bisect(cruft, block.statements[end].span) for end in (0, -1))
        # An end tag that is stray here may close what the loop's last round has opened.
        closes_last_round = first < last and block.choices[0][0] in _ALWAYS_TRUE
        return closes_last_round or len({node.parent for node in block.statements}) > 1

    unbalanced = {choice for block in filter(is_unbalanced, blocks) for choice in block.choices}
    sides = Counter(condition for condition, _ in unbalanced)
    forking = {words for words, count in sides.items() if count > 1 or words in _ALWAYS_TRUE}
    return [block for block in blocks if block.choices[0][0] in forking]


def _outermost(spans: Iterable[Span]) -> list[Span]:
    kept: list[Span] = []
    for span in sorted(spans):
        if not kept or span[0] >= kept[-1][1]:
            kept.append(span)
    return kept


def _blanked(text: str, spans: Iterable[Span]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        pieces += text[done:start], _NOT_A_LINE_END.sub(" ", text[start:end])
        done = end
    return "".join([*pieces, text[done:]])
