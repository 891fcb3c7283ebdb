"""From a grammar's sentences to the engine's tables."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from tagloom.grammar._definitions import Definition, define
from tagloom.grammar._language import Language
from tagloom.grammar._lexicon import (
    EMPTY,
    RAW_FLOWS,
    TEXT,
    THE_DOCUMENT,
    TRANSPARENT,
    Key,
    Keys,
    Layer,
    Lexicon,
)
from tagloom.grammar._rankings import END_OF_INPUT, Rankings
from tagloom.grammar._rules import fault
from tagloom.grammar._sentences import Sentence, Trait, Verb
from tagloom.grammar._tables import (
    NAMESPACES,
    DefinitionRow,
    Flag,
    ModelRow,
    RankingRow,
    SymbolRow,
    Tables,
    Token,
)

MOST_SENTENCES = 10_000
MOST_ELEMENTS = 2_000
MOST_MODELS = 4_000
MOST_EXCLUSIONS = 64

_FLAGS = {
    Trait.OMIT_START: Flag.MAY_OMIT_START,
    Trait.OMIT_END: Flag.MAY_OMIT_END,
    Trait.SELF_CLOSE: Flag.MAY_SELF_CLOSE,
    Trait.RAW_WITH_SCRIPTING: Flag.RAW_WITH_SCRIPTING,
    Trait.STRICT: Flag.STRICT,
    Trait.SECTION: Flag.SECTION,
}


def _limit(sentences: Sequence[Sentence], most: int, what: str) -> None:
    if len(sentences) > most:
        raise fault(sentences[most].rule, f"a grammar can have at most {most:,} {what}")


class Compilation:
    """The tables of a grammar, and what Python needs to answer questions about it."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        sentences = [sentence for layer in layers for sentence in layer]
        _limit(sentences, MOST_SENTENCES, "sentences")
        self.rules = [sentence.rule for sentence in sentences]
        self.lexicon = lexicon = Lexicon(layers)
        _limit([*lexicon.elements.values()], MOST_ELEMENTS, "elements")
        self.definitions = define(lexicon)
        self.groups = lexicon.groups()
        self.language = Language(layers)
        self._contained: dict[Key, Keys] = {}
        self._tolerated: Keys = {}

        self._rule_numbers = {sentence: number for number, sentence in enumerate(sentences, 1)}
        self._numbers = {key: number for number, key in enumerate(self.definitions)}
        names = [*dict.fromkeys(key.name for key in lexicon.elements if key.name != "*")]
        self._symbols = {name: symbol for symbol, name in enumerate(names, len(Token))}
        self._wildcards = {space: self._symbols_undefined_in(space) for space in NAMESPACES}
        self._models: dict[tuple[Sentence, ...], tuple[int, Keys]] = {}
        self._ranking_numbers: dict[tuple[Sentence, bool], int] = {}
        self._rankings = Rankings(lexicon, self.definitions)

        self.tables = Tables(
            names,
            last_resort_rule=self._rule_numbers[self._rankings.last_resort],
            chooser_rule=len(sentences) + 1,
            keeps_case=lexicon.keeps_case,
            delimiters=self.language.delimiters,
            fence=self.language.fence,
        )
        for sentence in lexicon.sentences(Verb.SECTION):
            self.tables.language_attribute, self.tables.markup_language = sentence.clause.words
        self.tables.fragment_model = self._add_model(lexicon.flow("*mixed"), {}, rule=0)
        barred_by, bars, passes = self._exclusions()
        for key, definition in self.definitions.items():
            self._add_definition(definition, bars[key], passes[key])
        self._add_symbols(barred_by)
        self._check_placed(layers[-1])

    def usual_key(self, name: str, namespace: str) -> Key | None:
        """The definition that a name has in a namespace, where its place gives it no other."""
        keys = Key(name, namespace), Key("*", namespace), Key(name), Key("*")
        return next((key for key in keys if key in self.definitions), None)

    def may_be_section(self, name: str) -> bool:
        """Whether an attribute can make this HTML element raw text."""
        key = self.usual_key(self.lexicon.fold(name), "html")
        return key is not None and Trait.SECTION in self.definitions[key].traits

    def reachable(self, keys: Iterable[Key], avoiding: Iterable[Key] = ()) -> set[Key]:
        """Some elements, all that they contain, and so on."""
        reached, avoided = set(keys), set(avoiding)
        unvisited = [*reached]
        while unvisited:
            found = self._contained.get(unvisited.pop(), {}).keys() - reached - avoided
            reached |= found
            unvisited += found
        return reached

    def _symbols_undefined_in(self, namespace: str) -> list[int]:
        return [
            Token.UNKNOWN.value,
            *(s for name, s in self._symbols.items() if Key(name, namespace) not in self._numbers),
        ]

    def _symbols_of(self, key: Key) -> Iterable[int]:
        return self._wildcards[key.namespace] if key.name == "*" else (self._symbols[key.name],)

    def _exclusions(self) -> tuple[dict[int, int], dict[Key, int], dict[Key, int]]:
        """Give each exclusion a bit: on what it names, where it starts, and what it passes."""
        barred_by: dict[int, int] = defaultdict(int)
        bars: dict[Key, int] = defaultdict(int)
        passes: dict[Key, int] = defaultdict(int)
        sentences = [*self.lexicon.sentences(Verb.EXCLUDES, Verb.REPORTS)]
        _limit(sentences, MOST_EXCLUSIONS, "sentences with 'excludes' or 'reports'")
        bits = {sentence: 1 << index for index, sentence in enumerate(sentences)}
        for sentence, bit in bits.items():
            self.tables.exclusion_rules.append(self._rule_numbers[sentence])
            if sentence.verb is Verb.REPORTS:
                self.tables.reporting_exclusions |= bit
            for key in self.lexicon.expand(sentence.objects, sentence):
                for symbol in self._symbols_of(key):
                    barred_by[symbol] |= bit
            for key in self.lexicon.expand(sentence.clause, sentence):
                passes[key] |= bit
        for key, definition in self.definitions.items():
            bars[key] = sum(bits.get(sentence, 0) for sentence in definition.contents)
        return barred_by, bars, passes

    def _add_definition(self, definition: Definition, bars: int, passes: int) -> None:
        key, flow = definition.key, definition.special_flow
        shape = tuple(definition.sentences(Verb.IS, Verb.CONSISTS, Verb.CONTAINS, Verb.TOLERATES))
        if shape not in self._models:
            self._models[shape] = len(self.tables.models), self._add_models(definition)
        model, self._contained[key] = self._models[shape]
        flags = sum(_FLAGS.get(trait, 0) for trait in definition.traits)
        flags += Flag.VOID * (flow == EMPTY) + Flag.INLINE * (key in self.groups["%inline"])
        content = RAW_FLOWS.index(flow) + 1 if flow in RAW_FLOWS else 0
        space = NAMESPACES.index(key.namespace)
        self.tables.definitions.append(DefinitionRow(bars, passes, model, flags, space, content))

    def _add_models(self, definition: Definition) -> Keys:
        """Add an element's model, or one for each step of its sequence. Return all it contains."""
        expand = self.lexicon.expand
        shaping = definition.sentences(Verb.IS, Verb.CONSISTS, Verb.CONTAINS)
        last = shaping[-1]
        rule = self._rule_numbers[last]
        steps = [expand(step, last) for step in last.steps]
        final: Keys = {}
        if not definition.special_flow:
            for sentence in shaping:
                final.update(expand(sentence.objects, sentence))
        if len(self.tables.models) + len(steps) >= MOST_MODELS:
            raise fault(last.rule, f"a grammar can have at most {MOST_MODELS:,} kinds of contents")

        tolerated: list[dict[Key, int]] = [{} for _ in range(len(steps) + 1)]
        for sentence in definition.sentences(Verb.TOLERATES):
            keys = expand(sentence.objects, sentence)
            if TRANSPARENT in keys:
                raise fault(sentence.rule, "*transparent can be contained, but not tolerated")
            self._tolerated.update(keys)
            for index in self._steps_concerned(sentence, steps, definition.key):
                tolerated[index].update(dict.fromkeys(keys, self._rule_numbers[sentence]))

        has_end_tag = definition.key != THE_DOCUMENT
        for step, extras in zip(steps, tolerated, strict=False):
            self._add_model(step, extras, rule=rule, is_complete=False)
        self._add_model(final, tolerated[-1], rule=rule, has_end_tag=has_end_tag)
        return {key: None for keys in (*steps, final) for key in keys}

    def _steps_concerned(self, sentence: Sentence, steps: list[Keys], key: Key) -> Sequence[int]:
        if not sentence.clause.words:
            return range(len(steps) + 1)
        after = self.lexicon.expand(sentence.clause, sentence).keys()
        concerned = [index for index, step in enumerate(steps, 1) if after & step.keys()]
        if not concerned:
            wanted = " ".join(sentence.clause.words)
            raise fault(sentence.rule, f"{key} does not consist of a sequence with {wanted}")
        return concerned

    def _add_model(
        self,
        contained: Keys,
        tolerated: dict[Key, int],
        *,
        rule: int,
        is_complete: bool = True,
        has_end_tag: bool = True,
    ) -> int:
        # A name's own definition beats a wildcard, and being contained beats being tolerated.
        by_wildcard: dict[int, tuple[int, int]] = {}
        by_name: dict[int, tuple[int, int]] = {}
        for key, tolerated_by in (tolerated | dict.fromkeys(contained, 0)).items():
            if key == TEXT:
                by_name[Token.TEXT.value] = 1, tolerated_by
            elif key.name == "*":
                fit = self._numbers[key], tolerated_by
                by_wildcard.update(dict.fromkeys(self._symbols_of(key), fit))
            elif key != TRANSPARENT:
                symbol = self._symbols[key.name]
                if not tolerated_by or by_name.get(symbol, (0, 1))[1]:
                    by_name[symbol] = self._numbers[key], tolerated_by
        fits = by_wildcard | by_name

        tags = {s for s, (_, by) in fits.items() if not by} - {Token.TEXT.value}
        if is_complete and has_end_tag:
            tags.add(Token.END_TAG.value)
        is_transparent = TRANSPARENT in contained
        is_open_ended = is_transparent or Token.UNKNOWN in tags
        only_tag = tags.pop() if len(tags) == 1 and not is_open_ended else Token.NONE
        number = len(self.tables.models)
        following = number if is_complete else number + 1
        self.tables.models.append(
            ModelRow(following, only_tag, rule, is_complete, is_transparent, fits)
        )
        return number

    def _add_symbols(self, barred_by: dict[int, int]) -> None:
        rankings = self._rankings
        first_keys = {key.name: key for key in reversed(self.definitions)}
        for symbol, name in enumerate(["*"] * len(Token) + self.tables.names):
            key = Key(name) if Key(name) in self.definitions else first_keys.get(name)
            start, end = rankings.for_tag(key, is_end=False), rankings.for_tag(key, is_end=True)
            at_end = symbol == Token.END_OF_INPUT
            if symbol == Token.TEXT:
                start = rankings.for_token("PCDATA")
            elif at_end:
                end = rankings.for_token(END_OF_INPUT)
            usual = (self.usual_key(name, space) or THE_DOCUMENT for space in NAMESPACES)
            self.tables.symbols.append(
                SymbolRow(
                    barred_by.get(symbol, 0),
                    self._ranking(start, at_end=False),
                    self._ranking(end, at_end=at_end),
                    tuple(self._numbers[key] for key in usual),
                )
            )

    def _ranking(self, sentence: Sentence, *, at_end: bool) -> int:
        if (sentence, at_end) not in self._ranking_numbers:
            self._ranking_numbers[sentence, at_end] = len(self.tables.rankings)
            starts, ends = self._rankings.order(sentence, at_end=at_end)
            self.tables.rankings.append(
                RankingRow(
                    self._rule_numbers[sentence],
                    tuple(self._symbols[name] for name in starts),
                    {self._numbers[key]: rank for key, rank in ends.items()},
                )
            )
        return self._ranking_numbers[sentence, at_end]

    def _check_placed(self, newest: Layer) -> None:
        """Refuse a new element that no document can hold. An old one may be retired that way."""
        reached = self.reachable({THE_DOCUMENT, *self._tolerated})
        new = set(newest)
        for key, sentence in self.lexicon.elements.items():
            if sentence in new and key not in reached:
                raise fault(
                    sentence.rule,
                    f"{key} has no place in a document; "
                    "include it in a group such as %block, or have an element contain it",
                )
