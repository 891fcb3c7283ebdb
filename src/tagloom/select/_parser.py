"""The grammar of Selectors Level 4, read into conditions."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

from tagloom._core.select import (
    ANYWHERE_AFTER,
    AT_SCOPE,
    BESIDE_SCOPE,
    DEEPEST_PROGRAM,
    GIVES_ELEMENT,
    GIVES_TEXT,
    UNBOUNDED,
    UNDER_SCOPE,
    Folding,
    Kind,
)
from tagloom._vocabulary import NAMESPACED_ATTRIBUTES
from tagloom.select._conditions import ANYTHING, NOTHING, AllOf, AnyOf, Condition, Not, Test
from tagloom.select._errors import SelectorError
from tagloom.select._html import CASELESS_ATTRIBUTES, DEFINITIONS, DIRECTIONS, STATES
from tagloom.select._keys import rarest_key
from tagloom.select._program import Assembler, Reach
from tagloom.select._tokens import Token, Tokens

DEEPEST_NESTING = 50
_LARGEST_NUMBER = 2**31 - 1

# What each combinator asks of the element on its right, and within :has() of the one on its left.
_BACKWARD = {" ": Kind.ANCESTOR, ">": Kind.PARENT, "+": Kind.PREVIOUS, "~": Kind.EARLIER}
_FORWARD = {" ": Kind.DESCENDANT, ">": Kind.CHILD, "+": Kind.NEXT, "~": Kind.LATER}
_OPERATORS = {
    "=": Kind.EQUALS,
    "~=": Kind.WORD,
    "|=": Kind.DASH_PREFIX,
    "^=": Kind.PREFIX,
    "$=": Kind.SUFFIX,
    "*=": Kind.SUBSTRING,
    "!=": Kind.EQUALS,
}
_FLAGS = {"i": Folding.ALWAYS, "s": Folding.NEVER}
_PLAIN_TESTS = {"root": Kind.ROOT, "scope": Kind.SCOPE, "empty": Kind.EMPTY}
_NAMESPACE_TESTS = {"-html": Kind.HTML, "-svg": Kind.SVG}
_NTH = {
    "nth-child": Kind.NTH,
    "nth-last-child": Kind.NTH_LAST,
    "nth-of-type": Kind.NTH_OF_TYPE,
    "nth-last-of-type": Kind.NTH_LAST_OF_TYPE,
}
_ENDS_OF_TYPE = {
    "first-of-type": [Kind.NTH_OF_TYPE],
    "last-of-type": [Kind.NTH_LAST_OF_TYPE],
    "only-of-type": [Kind.NTH_OF_TYPE, Kind.NTH_LAST_OF_TYPE],
}
_AMONG_MATCHING = {Kind.NTH_OF_TYPE: Kind.NTH, Kind.NTH_LAST_OF_TYPE: Kind.NTH_LAST}

_FORMULA = re.compile(
    r" *(?:(?P<step>[+-]?[0-9]*)n(?: *(?P<sign>[+-]) *(?P<offset>[0-9]+))?|(?P<only>[+-]?[0-9]+)) *"
)
_NAMED_FORMULAS = {"odd": "2n+1", "even": "2n"}
_SCOPE = Test(Kind.SCOPE)
_NO_ELEMENT = "a pseudo-element is not an element; only select_value(s) and an Extractor take one"

_Item = TypeVar("_Item")
# A compound selector, and the combinator before it. The first one's may be "".
_Step = tuple[str, AllOf]


class Parser:
    """Reads one selector list into an assembler."""

    def __init__(self, selector: str, assembler: Assembler, *, gives_values: bool = False) -> None:
        self._tokens = Tokens.of(selector)
        self._assembler = assembler
        self._gives_values = gives_values
        self._pseudo_classes: list[Token] = []  # those being read, outermost first
        self._definition_of: Token | None = None  # the user's pseudo-class that is being expanded
        self._names_scope = False

    def compile(self, number: int) -> None:
        """Add the clauses of a program's selector with this number, or raise SelectorError."""
        if self._assembler.streaming:
            for condition in _comma_separated(self._tokens, self._complex):
                self._assembler.add_clause(condition, number)
        else:
            _comma_separated(self._tokens, self._query)
        if self._assembler.deepest > DEEPEST_PROGRAM:
            reason = f"a selector may chain at most {DEEPEST_PROGRAM} compound selectors"
            raise self._tokens.error(reason, None)

    def _query(self, tokens: Tokens) -> None:
        """Read a tree's selector, which may start with a combinator and end in what it gives."""
        steps = self._steps(tokens, tokens.take_literal(">", "+", "~"))
        if not _is_at_pseudo_element(tokens):
            self._add_query(steps, ANYTHING, GIVES_ELEMENT)
            return
        attribute = self._pseudo_element(tokens)
        # As in parsel, "p ::text" and "p ::attr(a)" take in p itself.
        is_deep = steps[-1][0] in ("", " ") and all(part is ANYTHING for part in steps[-1][1].parts)
        if attribute is None:
            self._add_query(steps if is_deep else [*steps, (">", ANYTHING)], ANYTHING, GIVES_TEXT)
            return
        outcome = self._assembler.add(attribute)
        self._add_query(steps, attribute, outcome)
        if is_deep:
            self._add_query(steps[:-1] or [("", AllOf([_SCOPE]))], attribute, outcome)

    def _add_query(self, steps: list[_Step], also: Condition, outcome: int) -> None:
        condition = AllOf([self._chain(steps), also])
        ancestors: list[Condition] = [
            compound for (_, compound), (combinator, _) in pairwise(steps) if combinator in " >"
        ]
        reach = _reach(steps, self._gives_values, self._names_scope)
        self._assembler.add_clause(condition, outcome, rarest_key(ancestors[::-1]), reach)

    def _pseudo_element(self, tokens: Tokens) -> Test | None:
        """Return the test for the attribute of ::attr(), or None for ::text."""
        tokens.take_literal(":")
        colon = tokens.peek()
        tokens.take_literal(":")
        if not self._gives_values:
            raise tokens.error(_NO_ELEMENT, colon)
        if tokens.take_word("text"):
            return None
        token = tokens.peek()
        if token is None or token.type != "function" or token.word != "attr":
            raise tokens.expected("the pseudo-element ::text or ::attr(name)")
        arguments = tokens.inside(tokens.expect("attr()", "function"))
        arguments.skip_space()
        name = arguments.expect("an attribute name", "ident", "string").value
        while arguments.take_literal(":"):  # as in xlink:href
            name += ":" + arguments.expect("an attribute name", "ident").value
        arguments.expect_end('")"')
        if not name:
            raise tokens.error("expected an attribute name", token)
        return Test(Kind.ATTRIBUTE, name)

    def _selector_list(self, tokens: Tokens) -> Condition:
        return AnyOf(_comma_separated(tokens, self._complex))

    def _complex(self, tokens: Tokens) -> Condition:
        if tokens.literal() in _BACKWARD:
            raise tokens.expected("a selector before the combinator, such as :scope")
        return self._chain(self._elements(tokens, ""))

    def _relative(self, tokens: Tokens) -> Condition:
        condition: Condition = ANYTHING
        for combinator, compound in reversed(self._elements(tokens, _combinator(tokens) or " ")):
            condition = self._test(_FORWARD[combinator], AllOf([compound, condition]))
        return condition

    def _elements(self, tokens: Tokens, leading: str) -> list[_Step]:
        steps = self._steps(tokens, leading)
        if _is_at_pseudo_element(tokens):
            raise tokens.error(_NO_ELEMENT, tokens.peek(1))
        return steps

    def _steps(self, tokens: Tokens, leading: str) -> list[_Step]:
        tokens.skip_space()
        steps = [(leading, self._compound(tokens))]
        while combinator := _combinator(tokens):
            steps.append((combinator, self._compound(tokens)))
        return steps

    def _chain(self, steps: list[_Step]) -> Condition:
        leading, first = steps[0]
        condition = first
        if leading:
            start = Test(Kind.TOP) if leading == ">" else self._test(_BACKWARD[leading], _SCOPE)
            condition = AllOf([first, start])
        for combinator, compound in steps[1:]:
            condition = AllOf([compound, self._test(_BACKWARD[combinator], condition)])
        return condition

    def _compound(self, tokens: Tokens) -> AllOf:
        parts: list[Condition] = []
        element_type = None
        prefix = _namespace_prefix(tokens)
        if name := tokens.take("ident"):
            element_type = Test(Kind.NAME, name.value)
            parts.append(element_type)
        elif tokens.take_literal("*"):
            parts.append(ANYTHING)
        elif prefix is not None:
            raise tokens.expected("an element name")
        if prefix == "":
            parts.append(NOTHING)  # every element has a namespace
        while (part := self._subclass(tokens, element_type)) is not None:
            parts.append(part)
        if not parts and not _is_at_pseudo_element(tokens):
            raise tokens.expected("a selector")
        return AllOf(parts)

    def _subclass(self, tokens: Tokens, element_type: Test | None) -> Condition | None:
        if token := tokens.take("hash"):
            return named("#", token.value)
        if tokens.take_literal("."):
            return named(".", tokens.expect("a class name", "ident").value)
        if token := tokens.take("block"):
            return _attribute(tokens.inside(token))
        if _is_at_pseudo_element(tokens) or not tokens.take_literal(":"):
            return None
        token = tokens.expect("a pseudo-class", "ident", "function")
        if len(self._pseudo_classes) >= DEEPEST_NESTING and self._definition_of is None:
            raise self._error(f"pseudo-classes may nest at most {DEEPEST_NESTING} deep", token)
        self._pseudo_classes.append(token)
        if token.type == "ident":
            condition = self._pseudo_class(token, element_type)
        else:
            condition = self._function(token, tokens.inside(token), element_type)
        self._pseudo_classes.pop()
        return condition

    def _pseudo_class(self, token: Token, element_type: Test | None) -> Condition:
        name = token.word
        self._names_scope |= name == "scope"
        if name in _PLAIN_TESTS:
            return self._test(_PLAIN_TESTS[name])
        if name in _ENDS_OF_TYPE:
            return AllOf([self._nth(kind, element_type, 0, 1) for kind in _ENDS_OF_TYPE[name]])
        if name in DEFINITIONS:
            return self._expand(token, DEFINITIONS[name])
        if name in STATES:
            return NOTHING
        if name in _NAMESPACE_TESTS and self._definition_of is not None:
            return Test(_NAMESPACE_TESTS[name])
        raise self._error(f"the pseudo-class :{name} is not supported", token)

    def _function(self, token: Token, arguments: Tokens, element_type: Test | None) -> Condition:
        arguments.skip_space()
        match token.word:
            case "is" | "where":
                return NOTHING if arguments.peek() is None else self._selector_list(arguments)
            case "not":
                return Not(self._selector_list(arguments))
            case "has":
                outer = self._pseudo_classes[:-1]
                if self._definition_of is None and any(t.word == "has" for t in outer):
                    raise self._error(":has() cannot be used within :has()", token)
                return AnyOf(_comma_separated(arguments, self._relative))
            case name if name in _NTH:
                return self._nth_function(_NTH[name], arguments, element_type)
            case "contains":
                text = arguments.expect("a text; put it in quotes", "string", "ident").value
                arguments.expect_end('")"; put a text in quotes')
                return self._test(Kind.CONTAINS)._replace(value=text)
            case "-tagloom-attribute-prefix":  # for the stock filters
                prefix = arguments.expect("the start of a name", "ident").value
                arguments.expect_end('")"')
                return Test(Kind.ATTRIBUTE_PREFIX, prefix)
            case "lang":
                return self._language(_comma_separated(arguments, _language_range))
            case "dir":
                direction = arguments.expect("ltr or rtl", "ident").word
                arguments.expect_end('")"')
                return self._expand(token, DIRECTIONS.get(direction, ":not(*)"))
            case "-inherit" if self._definition_of is not None:
                return self._inherited(*_comma_separated(arguments, self._complex))
        raise self._error(f"the pseudo-class :{token.word}() is not supported", token)

    def _nth_function(self, kind: Kind, arguments: Tokens, element_type: Test | None) -> Condition:
        start = arguments.peek() or self._pseudo_classes[-1]
        formula = ""
        while not (has_list := arguments.take_word("of")) and (
            token := arguments.take("ident", "literal", "space")
        ):
            formula += token.word
        numbers = _FORMULA.fullmatch(_NAMED_FORMULAS.get(formula.strip(), formula))
        if numbers is None:
            raise self._error("expected a position such as 3, odd or 2n+1", start)
        step = 0 if numbers["only"] else _number(numbers["step"])
        first = _number(numbers["only"] or (numbers["sign"] or "") + (numbers["offset"] or "0"))
        if has_list and kind in _AMONG_MATCHING:
            raise self._error('expected ")"', arguments.peek(-1))
        if not has_list:
            arguments.expect_end('")"')
        if kind in _AMONG_MATCHING:
            return self._nth(kind, element_type, step, first)
        among = self._selector_list(arguments) if has_list else ANYTHING
        return self._test(kind, among)._replace(step=step, first=first)

    def _nth(self, kind: Kind, element_type: Test | None, step: int, first: int) -> Condition:
        # Where the type is known, one count does the work of a count for each type.
        test = self._test(_AMONG_MATCHING[kind], element_type) if element_type else self._test(kind)
        return test._replace(step=step, first=first)

    def _language(self, ranges: list[str]) -> Condition:
        def declared(attribute: str) -> Condition:
            return AnyOf([Test(Kind.LANGUAGE, attribute, wanted) for wanted in ranges])

        has_xml_lang = AllOf([Not(Test(Kind.HTML)), Test(Kind.ATTRIBUTE, "xml:lang")])
        by_xml_lang = AllOf([has_xml_lang, declared("xml:lang")])
        by_lang = AllOf([Not(has_xml_lang), declared("lang")])
        has_any = AnyOf([has_xml_lang, Test(Kind.ATTRIBUTE, "lang")])
        return self._inherited(AnyOf([by_xml_lang, by_lang]), has_any)

    def _inherited(self, wanted: Condition, barrier: Condition) -> Condition:
        above = self._test(Kind.ANCESTOR, wanted)._replace(
            barrier=self._assembler.add_operand(barrier)
        )
        return AnyOf([wanted, AllOf([Not(barrier), above])])

    def _expand(self, token: Token, definition: str) -> Condition:
        outer = self._definition_of
        self._definition_of = outer or token
        condition = self._selector_list(Tokens.of(definition))
        self._definition_of = outer
        return condition

    def _test(self, kind: Kind, operand: Condition = NOTHING) -> Test:
        if self._assembler.streaming and kind >= Kind.EMPTY:
            token = self._definition_of or self._pseudo_classes[-1]
            name = token.word if token.type == "ident" else f"{token.word}()"
            reason = (
                f":{name} depends on what follows the start tag, which a stream has not seen; use "
                "the lossless tree instead: tagloom.parse(), then select() and to_source()"
            )
            raise self._error(reason, token)
        return Test(kind, operand=self._assembler.add_operand(operand))

    def _error(self, reason: str, token: Token | None) -> SelectorError:
        return self._tokens.error(reason, token)


def named(sign: str, name: str) -> Test:
    """Return the test for a class, an id or, with no sign, an element's name."""
    if sign == ".":
        return Test(Kind.WORD, "class", name, Folding.IN_QUIRKS)
    return Test(Kind.EQUALS, "id", name, Folding.IN_QUIRKS) if sign else Test(Kind.NAME, name)


def _reach(steps: list[_Step], gives_values: bool, names_scope: bool) -> Reach:
    """Return where the matches lie. A selector that starts at the scope cannot get far from it."""
    combinators = "".join(combinator for combinator, _ in steps)
    depth = UNBOUNDED if " " in combinators else combinators.count(">")
    sideways = combinators[: len(combinators) - len(combinators.lstrip("+~"))]
    if steps[0][0] in ("+", "~"):
        regions = BESIDE_SCOPE | (ANYWHERE_AFTER if sideways == "~" and not names_scope else 0)
        return Reach(regions, depth, UNBOUNDED if "~" in sideways else len(sideways))
    if not steps[0][0] and _SCOPE not in steps[0][1].parts:
        depth = UNBOUNDED
    takes_scope = gives_values and _SCOPE in steps[-1][1].parts
    return Reach(UNDER_SCOPE | (AT_SCOPE if takes_scope else 0), depth)


def _number(text: str) -> int:
    """Read a sign and digits, of which either may be missing."""
    digits = text.lstrip("+-") or "1"
    size = min(int(digits.lstrip("0")[:11] or "0"), _LARGEST_NUMBER)
    return -size if text.startswith("-") else size


def _is_at_pseudo_element(tokens: Tokens) -> bool:
    return tokens.literal() == ":" and tokens.literal(1) == ":"


def _comma_separated(tokens: Tokens, read: Callable[[Tokens], _Item]) -> list[_Item]:
    items = []
    while True:
        tokens.skip_space()
        items.append(read(tokens))
        tokens.skip_space()
        if not tokens.take_literal(","):
            tokens.expect_end("a combinator, a comma or the end of the selector")
            return items


def _combinator(tokens: Tokens) -> str:
    had_space = tokens.skip_space()
    if combinator := tokens.take_literal(">", "+", "~"):
        tokens.skip_space()
        return combinator
    return " " if had_space and tokens.peek() is not None and tokens.literal() != "," else ""


def _namespace_prefix(tokens: Tokens) -> str | None:
    if tokens.take_literal("|"):
        return ""
    if tokens.literal(1) != "|":
        return None
    if prefix := tokens.take("ident"):
        reason = "namespace prefixes are not declared; write a colon in a name as \\:"
        raise tokens.error(reason, prefix)
    if tokens.take_literal("*"):
        tokens.take_literal("|")
        return "*"
    return None


def _language_range(tokens: Tokens) -> str:
    return tokens.expect("a language", "ident", "string").value


def _attribute(tokens: Tokens) -> Condition:
    tokens.skip_space()
    prefix = _namespace_prefix(tokens)
    name = tokens.expect("an attribute name", "ident")

    def in_any_namespace(test: Test) -> Condition:
        if prefix != "*":
            return test
        qualified = sorted(n for n in NAMESPACED_ATTRIBUTES if n.endswith(f":{name.word}"))
        in_namespace = AnyOf([test._replace(name=other) for other in qualified])
        return AnyOf([test, AllOf([Not(Test(Kind.HTML)), in_namespace])])

    is_present = in_any_namespace(Test(Kind.ATTRIBUTE, name.value))
    tokens.skip_space()
    if tokens.peek() is None:
        return is_present
    operator = tokens.take_literal(*_OPERATORS)
    if not operator:
        raise tokens.expected(f'"]" or one of {" ".join(_OPERATORS)}')
    tokens.skip_space()
    value = tokens.expect("a value; put any but a plain name in quotes", "ident", "string").value
    folding = Folding.IN_HTML if name.word in CASELESS_ATTRIBUTES else Folding.NEVER
    tokens.skip_space()
    folding = _FLAGS.get(tokens.take_word(*_FLAGS), folding)
    tokens.expect_end('"]" or the flag i or s; put any value but a plain name in quotes')
    condition = in_any_namespace(Test(_OPERATORS[operator], name.value, value, folding))
    if operator != "!=":
        return condition
    # As in parsel and lxml, [a!=""] asks for a value, which a missing attribute has not.
    return Not(condition) if value else AllOf([is_present, Not(condition)])
