"""What a grammar's sentences add up to for each element."""

from dataclasses import dataclass, field

from tagloom.grammar._lexicon import EMPTY, RAW_FLOWS, THE_DOCUMENT, Key, Lexicon
from tagloom.grammar._rules import fault
from tagloom.grammar._sentences import Sentence, Trait, Verb

_WHOLE_CONTENTS = (Verb.IS, Verb.CONSISTS)
_CONTENTS = (*_WHOLE_CONTENTS, Verb.CONTAINS, Verb.TOLERATES, Verb.EXCLUDES, Verb.REPORTS)


@dataclass(slots=True)
class Definition:
    key: Key
    # The sentences in force about what it holds.
    contents: list[Sentence] = field(default_factory=list)
    traits: set[Trait] = field(default_factory=set)
    # `*empty` or one of the raw flows, if it holds no markup.
    special_flow: str | None = None

    def sentences(self, *verbs: Verb) -> list[Sentence]:
        return [sentence for sentence in self.contents if sentence.verb in verbs]


def define(lexicon: Lexicon) -> dict[Key, Definition]:
    """Define the document, which comes first, and every element."""
    about: dict[Key, list[tuple[tuple[int, int], Sentence]]] = {
        key: [] for key in (THE_DOCUMENT, *lexicon.elements)
    }
    for sentence in lexicon.sentences(*_CONTENTS, Verb.MAY, Verb.MAY_NOT):
        subjects = lexicon.expand(sentence.subjects, sentence)
        for key in subjects:
            # A later text outweighs an earlier one, and an element's own sentences its model's.
            inherited = sum(model in subjects for model in lexicon.lineage(key))
            about[key].append(((lexicon.layer_of[sentence], -inherited), sentence))
    return {key: _definition(lexicon, key, sentences) for key, sentences in about.items()}


def _definition(
    lexicon: Lexicon, key: Key, weighted: list[tuple[tuple[int, int], Sentence]]
) -> Definition:
    weighted.sort(key=lambda pair: pair[0])
    restated = max(
        (weight for weight, sentence in weighted if sentence.verb in _WHOLE_CONTENTS),
        default=None,
    )
    definition = Definition(key)
    for weight, sentence in weighted:
        if sentence.verb is Verb.MAY:
            definition.traits.update(sentence.traits)
        elif sentence.verb is Verb.MAY_NOT:
            definition.traits.difference_update(sentence.traits)
        elif restated is None or weight >= restated:
            definition.contents.append(sentence)
    _check_contents(lexicon, definition)
    return definition


def _check_contents(lexicon: Lexicon, definition: Definition) -> None:
    key = definition.key
    wholes = definition.sentences(*_WHOLE_CONTENTS)
    additions = definition.sentences(Verb.CONTAINS)
    if not wholes and not additions:
        if key == THE_DOCUMENT:
            raise fault(
                [*lexicon.layer_of][-1].rule,
                "nothing says what the document holds; "
                "add 'extends html', or a sentence such as 'the document contains <recipe>'",
            )
        raise fault(
            lexicon.elements[key].rule,
            f"nothing says what {key} holds; add a sentence such as '{key} is *mixed'",
        )
    if not wholes:
        return

    whole = wholes[0]
    conflicts = [
        other for other in wholes if (other.objects, other.steps) != (whole.objects, whole.steps)
    ]
    if whole.verb is Verb.CONSISTS:
        conflicts += additions
        if key.name == "*":
            raise fault(whole.rule, "unknown elements cannot consist of a sequence")
    elif whole.objects.words[0] in (EMPTY, *RAW_FLOWS):
        if key == THE_DOCUMENT:
            raise fault(whole.rule, f"the document cannot be {whole.objects.words[0]}")
        definition.special_flow = whole.objects.words[0]
        definition.contents = [whole]
        # What is said of a whole group passes over its void and raw-text members.
        conflicts += (
            other
            for other in additions
            if any(word[0] == "<" and lexicon.key(word) == key for word in other.subjects.words)
        )
    if conflicts:
        order = [*lexicon.layer_of]
        earlier, later = sorted((whole, conflicts[0]), key=order.index)
        raise fault(later.rule, f"for {key}, this contradicts {earlier.rule}")
