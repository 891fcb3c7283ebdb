"""The rules of thumb: which sentence ranks the candidates for each token."""

from collections.abc import Iterator, Mapping

from tagloom.grammar._definitions import Definition
from tagloom.grammar._lexicon import Key, Lexicon, undefined
from tagloom.grammar._rules import fault
from tagloom.grammar._sentences import Sentence, Trait, Verb
from tagloom.grammar._tables import LAST_RESORT

ANY_START, ANY_END, END_OF_INPUT = "<*>", "</*>", "EOF"


class Rankings:
    def __init__(self, lexicon: Lexicon, definitions: Mapping[Key, Definition]) -> None:
        self._lexicon = lexicon
        self._definitions = definitions
        self._candidates: dict[Sentence, list[str]] = {}
        self._by_word: dict[str, Sentence] = {}
        self._by_tag: dict[tuple[Key, bool], tuple[tuple[int, int], Sentence]] = {}

        # The prelude says this, whatever later sentences make of other end tags.
        self.last_resort = next(
            s for s in lexicon.sentences(Verb.RANKS) if ANY_END in s.subjects.words
        )

        lists: dict[str, list[str]] = {}
        for sentence in lexicon.sentences(Verb.LIST, Verb.RANKS):
            candidates = [*dict.fromkeys(self._spell_out(sentence, lists))]
            if sentence.verb is Verb.LIST:
                lists[sentence.subjects.words[0]] = candidates
                continue
            self._candidates[sentence] = candidates
            for word in sentence.subjects.words:
                self._assign(word, sentence)

    def for_token(self, word: str) -> Sentence:
        """The sentence for `PCDATA`, `EOF`, `<*>` or `</*>`."""
        return self._by_word.get(word) or self._by_word[ANY_START]

    def for_tag(self, key: Key | None, *, is_end: bool) -> Sentence:
        if key and (key, is_end) in self._by_tag:
            return self._by_tag[key, is_end][1]
        return self.for_token(ANY_END if is_end else ANY_START)

    def order(self, sentence: Sentence, *, at_end: bool) -> tuple[list[str], dict[Key, int]]:
        """The names of the start tags to try, and how many of them outrank each end tag."""
        closable = [
            key
            for key, definition in self._definitions.items()
            if at_end or Trait.BOUNDARY not in definition.traits
        ]
        starts: dict[str, None] = {}
        ends: dict[Key, int] = {}
        for word in self._candidates[sentence]:
            if word.startswith("</"):
                closed = closable if word == ANY_END else self._lexicon.meaning(word, sentence)
                ends = dict.fromkeys(closed, len(starts)) | ends
            else:
                starts[self._lexicon.key(word).name] = None
        return [*starts], ends if sentence.only else dict.fromkeys(closable, LAST_RESORT) | ends

    def _spell_out(self, sentence: Sentence, lists: Mapping[str, list[str]]) -> Iterator[str]:
        for word in sentence.objects.words:
            if word.startswith("@"):
                if word not in lists:
                    raise undefined(sentence.rule, word, lists)
                yield from lists[word]
                continue
            if not word.startswith("</"):
                self._check_inventable(word, sentence)
            yield word

    def _check_inventable(self, word: str, sentence: Sentence) -> None:
        if word.startswith("<%") or word.endswith("*>"):
            raise fault(sentence.rule, f"{word} cannot be invented; name one element")
        flow = self._definitions[self._lexicon.key(word)].special_flow
        if flow:
            raise fault(sentence.rule, f"{word} is {flow}, so inventing it cannot help a token")

    def _assign(self, word: str, sentence: Sentence) -> None:
        if word[0] != "<" or word in (ANY_START, ANY_END):
            self._by_word[word] = sentence
            return
        keys = self._lexicon.meaning(word, sentence)
        is_group, is_end = word.strip("</")[0] == "%", word.startswith("</")
        for key in keys:
            # A tag's own list comes first, then that of an element it is like, then that of its
            # smallest group. Among equals, the last one written wins.
            distance = (1, len(keys)) if is_group else (0, key != self._lexicon.key(word))
            best = self._by_tag.get((key, is_end))
            if best is None or distance <= best[0]:
                self._by_tag[key, is_end] = distance, sentence
