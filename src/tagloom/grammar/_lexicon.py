"""What the words of a grammar mean: its elements, groups, flows and lists."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tagloom._vocabulary import SVG_MIXED_CASE_ELEMENTS
from tagloom.grammar._rules import GrammarError, Rule, fault
from tagloom.grammar._sentences import ABOUT_CODE, DOCUMENT, Items, Sentence, Verb

# The sentences of one text. A grammar is a series of these, each of which amends those before it.
Layer = Sequence[Sentence]

# These flows say how the tokenizer reads the contents, in the order of the core's tl_content.
RAW_FLOWS = ("*rcdata", "*cdata", "*script", "*plaintext")
EMPTY = "*empty"
_DEEPEST_NAMING = 50
_ASCII_LOWER = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz")


class Key(NamedTuple):
    """One meaning of a name. The name `*` stands for those that have none in the namespace."""

    name: str
    namespace: str = "html"
    place: str = ""

    def __str__(self) -> str:
        if self == THE_DOCUMENT:
            return "the document"
        prefix = "" if self.namespace == "html" else f"{self.namespace}|"
        return f"<{prefix}{self.name}{f' in {self.place}' if self.place else ''}>"


# No tag can have these names. The last two appear among an element's contents.
THE_DOCUMENT = Key("#document")
TEXT = Key("#text")
TRANSPARENT = Key("#transparent")
_SPECIAL_WORDS = {DOCUMENT: THE_DOCUMENT, "PCDATA": TEXT, "*transparent": TRANSPARENT}

# An ordered set.
Keys = dict[Key, None]


class Lexicon:
    def __init__(self, layers: Sequence[Layer]) -> None:
        self.layer_of = {
            sentence: number for number, layer in enumerate(layers) for sentence in layer
        }
        self.keeps_case = any(self.sentences(Verb.KEEP_CASE))
        # Each element, with the sentence that first mentions it.
        self.elements: dict[Key, Sentence] = {}
        self._keys: dict[str, Key] = {}
        self._meanings: dict[str, Keys] = {}
        self._resolving: list[str] = []
        self._likes: dict[Key, tuple[Key, Sentence]] = {}
        self._families: defaultdict[Key, list[Key]] = defaultdict(list)
        self._namings: dict[str, list[Sentence]] = {}

        self._read_likes()
        self._read_namings()
        for sentence in self.layer_of:
            self._check_words(sentence)

    def sentences(self, *verbs: Verb) -> Iterator[Sentence]:
        return (sentence for sentence in self.layer_of if sentence.verb in verbs)

    def fold(self, name: str) -> str:
        """Spell a name as the core's table of names does."""
        if self.keeps_case and name not in SVG_MIXED_CASE_ELEMENTS:
            return name
        return name.translate(_ASCII_LOWER)

    def key(self, word: str) -> Key:
        """The element that a word such as `<p>`, `</svg|a>` or `<div in dl>` names."""
        key = self._keys.get(word) or _SPECIAL_WORDS.get(word)
        if key is None:
            prefix, _, rest = word.strip("</>").rpartition("|")
            name, _, place = rest.partition(" in ")
            key = self._keys[word] = Key(self.fold(name), prefix or "html", self.fold(place))
        return key

    def lineage(self, key: Key) -> list[Key]:
        """An element, the one that it is like, and so on."""
        line = [key]
        while line[-1] in self._likes:
            model, sentence = self._likes[line[-1]]
            if model in line:
                raise fault(sentence.rule, f"{model} is like itself")
            if len(line) == _DEEPEST_NAMING:
                raise fault(sentence.rule, f"'like' is nested more than {_DEEPEST_NAMING} deep")
            line.append(model)
        return line

    def expand(self, items: Items, sentence: Sentence) -> Keys:
        """All that some words of a sentence stand for, in order."""
        keys: Keys = {}
        for word in items.words:
            keys.update(self.meaning(word, sentence))
        for word in items.exceptions:
            for key in self.meaning(word, sentence):
                keys.pop(key, None)
        return keys

    def meaning(self, word: str, sentence: Sentence) -> Keys:
        """All that a word stands for. A mention of an element covers those that are like it."""
        if word[0] == "<" and word.strip("</>")[0] == "%":
            word = word.strip("</>").lower()
        if word[0] == "<" or word in _SPECIAL_WORDS:
            key = self.key(word)
            if key in self._likes and self.layer_of[self._likes[key][1]] > self.layer_of[sentence]:
                return {}
            return dict.fromkeys([key, *self._families.get(key, ())])
        if word not in self._meanings:
            self._meanings[word] = self._resolve(word, sentence.rule)
        return self._meanings[word]

    def groups(self) -> dict[str, Keys]:
        return {
            name: self.meaning(name, sentences[0])
            for name, sentences in self._namings.items()
            if name[0] == "%"
        }

    def flow(self, name: str) -> Keys:
        return self.meaning(name, self._namings[name][0])

    def _resolve(self, name: str, rule: Rule) -> Keys:
        if name == EMPTY or name in RAW_FLOWS:
            raise fault(rule, f"{name} cannot be combined with other contents; use 'is {name}'")
        if name not in self._namings:
            raise undefined(rule, name, [*self._namings, EMPTY, *RAW_FLOWS, *_SPECIAL_WORDS])
        if name in self._resolving:
            raise fault(rule, f"{name} is defined by way of itself")
        if len(self._resolving) == _DEEPEST_NAMING:
            raise fault(rule, f"groups and flows are nested more than {_DEEPEST_NAMING} deep")
        self._resolving.append(name)
        keys: Keys = {}
        for sentence in self._namings[name]:
            members = self.expand(sentence.objects, sentence)
            if sentence.verb is Verb.DROPS:
                keys = {key: None for key in keys if key not in members}
            else:
                keys.update(members)
        self._resolving.pop()
        return keys

    def _read_likes(self) -> None:
        for sentence in self.sentences(Verb.LIKE):
            for key in map(self.key, sentence.subjects.words):
                if key in self._likes:
                    self._refuse_repeat(sentence, self._likes[key][1], f"what {key} is like")
                self._likes[key] = self.key(sentence.objects.words[0]), sentence
        for key in self._likes:
            for model in self.lineage(key)[1:]:
                self._families[model].append(key)

    def _read_namings(self) -> None:
        for sentence in self.sentences(Verb.FLOW, Verb.INCLUDES, Verb.DROPS):
            for name in sentence.subjects.words:
                if name in (EMPTY, *RAW_FLOWS, *_SPECIAL_WORDS):
                    raise fault(sentence.rule, f"{name} is built in and cannot be redefined")
                if sentence.verb is Verb.DROPS and name not in self._namings:
                    raise undefined(sentence.rule, name, self._namings)
                earlier = self._namings.setdefault(name, [])
                if sentence.verb is Verb.FLOW and earlier:
                    self._refuse_repeat(sentence, earlier.pop(), name)
                earlier.append(sentence)

    def _refuse_repeat(self, sentence: Sentence, earlier: Sentence, what: str) -> None:
        if self.layer_of[sentence] == self.layer_of[earlier]:
            raise fault(sentence.rule, f"line {earlier.rule.line} already states {what}")

    def _check_words(self, sentence: Sentence) -> None:
        """Note the elements that a sentence mentions, and see that its other words are defined."""
        if sentence.verb in (Verb.VERSION, Verb.EXTENDS, Verb.SECTION, *ABOUT_CODE):
            return
        is_about_tags = sentence.verb in (Verb.RANKS, Verb.LIST)
        for items in (sentence.subjects, sentence.objects, sentence.clause, *sentence.steps):
            for word in (*items.words, *items.exceptions):
                if word == DOCUMENT and items is not sentence.subjects:
                    raise fault(sentence.rule, "the document cannot be part of anything")
                if word[0] == "%" or word.startswith(("<%", "</%")):
                    self.meaning(word, sentence)
                elif word[0] == "<" and not (is_about_tags and word in ("<*>", "</*>")):
                    self.elements.setdefault(self.key(word), sentence)
        if sentence.verb is Verb.FLOW:
            self.flow(sentence.subjects.words[0])


def undefined(rule: Rule, name: str, known: Iterable[str]) -> GrammarError:
    import difflib

    close = difflib.get_close_matches(name, [other for other in known if other[0] == name[0]], 1)
    return fault(rule, f"{name} is not defined" + (f"; did you mean {close[0]}?" if close else ""))
