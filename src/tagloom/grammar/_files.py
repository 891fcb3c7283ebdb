"""Finding and reading the texts that make up a grammar."""

import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import webencodings

from tagloom.grammar._rules import GrammarError, Rule, fault
from tagloom.grammar._sentences import VERSION, Sentence, Verb, read_sentences, version_of

# importlib.resources is slow to import, and a package with compiled modules is never zipped.
_SHIPPED_FOLDER = Path(__file__).with_name("shipped")
_SHIPPED_WITH_VERSION_1 = ("html", "classic", "jinja", "components", "email")
# Where a file's marks fit several of these equally well, the earlier is the better guess.
SHIPPED = (
    *("html", "classic", "partial", "jinja", "liquid", "twig", "go", "handlebars", "erb", "php"),
    *("blade", "components", "angular", "svelte", "email"),
)


@dataclass(frozen=True)
class Text:
    file: str
    text: str

    @cached_property
    def sentences(self) -> list[Sentence]:
        return read_sentences(self.text, self.file)

    def __reduce__(self) -> tuple[type["Text"], tuple[str, str]]:
        return Text, (self.file, self.text)


@cache
def shipped_text(name: str) -> Text:
    file = f"{name}.grammar"
    return Text(file, (_SHIPPED_FOLDER / file).read_text("utf-8"))


def load_texts(source: str | os.PathLike[str], extending: tuple[Path, ...] = ()) -> list[Text]:
    """A shipped grammar or a file, after all that it extends."""
    if isinstance(source, str) and source.lower() in SHIPPED:
        return with_bases(shipped_text(source.lower()), Path())
    path = Path(source)
    return with_bases(_read(path), path.parent, (*extending, path.resolve()))


def with_bases(text: Text, folder: Path, extending: tuple[Path, ...] = ()) -> list[Text]:
    bases = (
        base
        for sentence in text.sentences
        if sentence.verb is Verb.EXTENDS
        for name in sentence.objects.words
        for base in _load_base(name, sentence.rule, folder, extending, version_of(text.sentences))
    )
    return [*dict.fromkeys(bases), text]


def _load_base(
    name: str, rule: Rule, folder: Path, extending: tuple[Path, ...], version: int
) -> list[Text]:
    # A file of version 1 may extend a file of its own that has the name of a newer grammar.
    is_own = version == 1 and name.lower() not in _SHIPPED_WITH_VERSION_1
    if name.lower() in SHIPPED and not (is_own and (folder / name).is_file()):
        return load_texts(name)
    try:
        if (folder / name).resolve() in extending:
            raise fault(rule, f"{name} extends itself")
        return load_texts(folder / name, extending)
    except OSError as error:
        raise fault(rule, f"cannot read {folder / name}: {error.strerror}") from None


def _read(path: Path) -> Text:
    try:
        data = path.read_bytes()
    except FileNotFoundError as error:
        message = f"No such grammar file (the shipped grammars are {', '.join(SHIPPED)})"
        raise FileNotFoundError(error.errno, message, str(path)) from None
    text = Text(str(path), webencodings.decode(data, webencodings.UTF8)[0])
    if "\0" in text.text:
        raise GrammarError(text.file, 1, "this is not UTF-8, or UTF-16 with a byte-order mark")
    sentences = text.sentences
    if not sentences or sentences[0].verb is not Verb.VERSION:
        line = sentences[0].rule.line if sentences else 1
        raise GrammarError(
            text.file, line, f"a grammar file must start with 'grammar 1' or 'grammar {VERSION}'"
        )
    for sentence in sentences:
        if "\ufffd" in sentence.rule.sentence:
            raise fault(sentence.rule, "this line is not UTF-8; save the file as UTF-8")
    return text
