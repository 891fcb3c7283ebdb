"""The grammar of Selectors Level 4, read into conditions."""

from collections.abc import Callable
from typing import TypeVar

from tinycss2.nth import parse_nth

from tagloom._core.select import DEEPEST_PROGRAM, Folding, Kind
from tagloom._vocabulary import NAMESPACED_ATTRIBUTES
from tagloom.select._errors import SelectorError
from tagloom.select._html import CASELESS_ATTRIBUTES, DEFINITIONS, DIRECTIONS, STATES
from tagloom.select._program import ANYTHING, NOTHING, AllOf, AnyOf, Assembler, Condition, Not, Test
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

_Item = TypeVar("_Item")


class Parser:
    """Reads one selector list into an assembler."""

    def __init__(self, selector: str, assembler: Assembler, *, streaming: bool) -> None:
        self._tokens = Tokens.of(selector)
        self._assembler = assembler
        self._streaming = streaming
        self._pseudo_classes: list[Token] = []  # those being read, outermost first
        self._definition_of: Token = None  # the user's pseudo-class that is being expanded

    def compile(self) -> int:
        """Return the index at which the selector starts, or raise SelectorError."""
        entry = self._assembler.add(self._selector_list(self._tokens))
        if self._assembler.depth(entry) > DEEPEST_PROGRAM:
            reason = f"a selector may chain at most {DEEPEST_PROGRAM} compound selectors"
            raise self._tokens.error(reason, None)
        return entry

    def _selector_list(self, tokens: Tokens) -> Condition:
        return AnyOf(_comma_separated(tokens, self._complex))

    def _complex(self, tokens: Tokens) -> Condition:
        if any(tokens.peek() == combinator for combinator in _BACKWARD):
            raise tokens.expected("a selector before the combinator, such as :scope")
        condition = self._compound(tokens)
        while combinator := _combinator(tokens):
            relation = self._test(_BACKWARD[combinator], condition)
            condition = AllOf([self._compound(tokens), relation])
        return condition

    def _relative(self, tokens: Tokens) -> Condition:
        steps = [(_combinator(tokens) or " ", self._compound(tokens))]
        while combinator := _combinator(tokens):
            steps.append((combinator, self._compound(tokens)))
        condition: Condition = ANYTHING
        for combinator, compound in reversed(steps):
            condition = self._test(_FORWARD[combinator], AllOf([compound, condition]))
        return condition

    def _compound(self, tokens: Tokens) -> Condition:
        parts: list[Condition] = []
        element_type = None
        prefix = _namespace_prefix(tokens)
        if tokens.next_is("ident"):
            element_type = Test(Kind.NAME, tokens.take().value)
            parts.append(element_type)
        elif tokens.take_literal("*"):
            parts.append(ANYTHING)
        elif prefix is not None:
            raise tokens.expected("an element name")
        if prefix == "":
            parts.append(NOTHING)  # every element has a namespace
        while (part := self._subclass(tokens, element_type)) is not None:
            parts.append(part)
        if not parts:
            raise tokens.expected("a selector")
        return AllOf(parts)

    def _subclass(self, tokens: Tokens, element_type: Test | None) -> Condition | None:
        if tokens.next_is("hash"):
            token = tokens.take()
            if not token.is_identifier:
                reason = f'this is no CSS name; write [id="{token.value}"]'
                raise tokens.error(reason, token)
            return Test(Kind.EQUALS, "id", token.value, Folding.IN_QUIRKS)
        if tokens.take_literal("."):
            name = tokens.expect("a class name", "ident").value
            return Test(Kind.WORD, "class", name, Folding.IN_QUIRKS)
        if tokens.next_is("[] block"):
            return _attribute(tokens.inside(tokens.take()))
        if tokens.take_literal(":"):
            if tokens.peek() == ":":
                raise tokens.error("a pseudo-element is not an element to select", tokens.peek())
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
        return None

    def _pseudo_class(self, token: Token, element_type: Test | None) -> Condition:
        name = token.lower_value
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
        match token.lower_name:
            case "is" | "where":
                return NOTHING if arguments.peek() is None else self._selector_list(arguments)
            case "not":
                return Not(self._selector_list(arguments))
            case "has":
                outer = self._pseudo_classes[:-1]
                if self._definition_of is None and any(t.lower_name == "has" for t in outer):
                    raise self._error(":has() cannot be used within :has()", token)
                return AnyOf(_comma_separated(arguments, self._relative))
            case name if name in _NTH:
                return self._nth_function(_NTH[name], arguments, element_type)
            case "lang":
                return self._language(_comma_separated(arguments, _language_range))
            case "dir":
                direction = arguments.expect("ltr or rtl", "ident").lower_value
                arguments.expect_end('")"')
                return self._expand(token, DIRECTIONS.get(direction, ":not(*)"))
            case "-inherit" if self._definition_of is not None:
                return self._inherited(*_comma_separated(arguments, self._complex))
        raise self._error(f"the pseudo-class :{token.lower_name}() is not supported", token)

    def _nth_function(self, kind: Kind, arguments: Tokens, element_type: Test | None) -> Condition:
        formula = []
        while (token := arguments.peek()) is not None and getattr(token, "lower_value", "") != "of":
            formula.append(arguments.take())
        try:
            numbers = parse_nth(formula)
        except (AttributeError, StopIteration):  # how tinycss2 meets a formula that ends in a sign
            numbers = None
        if numbers is None:
            reason = "expected a position such as 3, odd or 2n+1"
            raise self._error(reason, formula[0] if formula else self._pseudo_classes[-1])
        step, first = (max(-_LARGEST_NUMBER, min(number, _LARGEST_NUMBER)) for number in numbers)
        if kind in _AMONG_MATCHING:
            arguments.expect_end('")"')
            return self._nth(kind, element_type, step, first)
        among = ANYTHING if arguments.take() is None else self._selector_list(arguments)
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
        above = self._test(Kind.ANCESTOR, wanted)._replace(barrier=self._assembler.add(barrier))
        return AnyOf([wanted, AllOf([Not(barrier), above])])

    def _expand(self, token: Token, definition: str) -> Condition:
        outer = self._definition_of
        self._definition_of = outer or token
        condition = self._selector_list(Tokens.of(definition))
        self._definition_of = outer
        return condition

    def _test(self, kind: Kind, operand: Condition = NOTHING) -> Test:
        if self._streaming and kind >= Kind.EMPTY:
            token = self._definition_of or self._pseudo_classes[-1]
            name = token.lower_value if token.type == "ident" else f"{token.lower_name}()"
            reason = (
                f":{name} depends on what follows the start tag, which a stream has not seen; use "
                "the lossless tree instead: tagloom.parse(), then select() and to_source()"
            )
            raise self._error(reason, token)
        return Test(kind, operand=self._assembler.add(operand))

    def _error(self, reason: str, token: Token) -> SelectorError:
        return self._tokens.error(reason, token)


def _comma_separated(tokens: Tokens, read: Callable[[Tokens], _Item]) -> list[_Item]:
    items = []
    while True:
        tokens.skip_space()
        items.append(read(tokens))
        tokens.skip_space()
        if not tokens.take_literal(","):
            tokens.expect_end("a combinator, a comma or the end of the selector")
            return items


def _combinator(tokens: Tokens) -> str | None:
    had_space = tokens.skip_space()
    for combinator in ">+~":
        if tokens.take_literal(combinator):
            tokens.skip_space()
            return combinator
    return " " if had_space and tokens.peek() not in (None, ",") else None


def _namespace_prefix(tokens: Tokens) -> str | None:
    if tokens.take_literal("|"):
        return ""
    if tokens.peek(1) != "|":
        return None
    if tokens.next_is("ident"):
        reason = "namespace prefixes are not declared; write a colon in a name as \\:"
        raise tokens.error(reason, tokens.peek())
    if tokens.take_literal("*"):
        tokens.take()
        return "*"
    return None


def _language_range(tokens: Tokens) -> str:
    return str(tokens.expect("a language", "ident", "string").value)


def _attribute(tokens: Tokens) -> Condition:
    tokens.skip_space()
    prefix = _namespace_prefix(tokens)
    name = tokens.expect("an attribute name", "ident")
    test = Test(Kind.ATTRIBUTE, name.value)
    tokens.skip_space()
    if tokens.peek() is not None:
        if not tokens.next_is("literal") or tokens.peek().value not in _OPERATORS:
            raise tokens.expected(f'"]" or one of {" ".join(_OPERATORS)}')
        kind = _OPERATORS[tokens.take().value]
        tokens.skip_space()
        value = tokens.expect("a value; put any but a plain name in quotes", "ident", "string")
        folding = Folding.IN_HTML if name.lower_value in CASELESS_ATTRIBUTES else Folding.NEVER
        tokens.skip_space()
        if tokens.next_is("ident") and tokens.peek().lower_value in _FLAGS:
            folding = _FLAGS[tokens.take().lower_value]
        tokens.expect_end('"]" or the flag i or s; put any value but a plain name in quotes')
        test = Test(kind, name.value, value.value, folding)
    if prefix != "*":
        return test
    qualified = sorted(n for n in NAMESPACED_ATTRIBUTES if n.endswith(f":{name.lower_value}"))
    in_namespace = AnyOf([test._replace(name=other) for other in qualified])
    return AnyOf([test, AllOf([Not(Test(Kind.HTML)), in_namespace])])
