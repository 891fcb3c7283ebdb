"""Grammar files are a stored format. Add to these expectations, but never change one."""

import re
from pathlib import Path

import pytest

from grammar_support import codes, outline
from tagloom import Grammar, GrammarError
from tagloom.grammar._files import load_texts
from tagloom.grammar._sentences import SINCE_VERSION_2, Trait, Verb

SAMPLE = Path(__file__).parent / "formats" / "v1" / "version-1.grammar"
MISPLACED, STRAY, UNCLOSED = "misplaced-start-tag", "stray-end-tag", "unclosed-element"


def test_the_sample_has_every_kind_of_sentence():
    sentences = [sentence for text in load_texts(SAMPLE) for sentence in text.sentences]
    assert {sentence.verb for sentence in sentences} == set(Verb) - set(SINCE_VERSION_2)
    traits = {trait for sentence in sentences for trait in sentence.traits}
    assert traits == set(Trait) - {Trait.SECTION}


@pytest.mark.parametrize(
    ("source", "tree", "faults"),
    [
        ("", "[cover][/cover][prose][/prose]", []),
        (
            "a<line>b<line>",
            "[cover]a[/cover][verse]<line>b[/line]<line>[/line][/verse]",
            [MISPLACED],
        ),
        ("</cover><stop><verse></verse>", "[cover]</cover><stop><verse></verse>", [MISPLACED]),
    ],
)
def test_the_samples_sequence(source, tree, faults):
    grammar = Grammar.load(SAMPLE)
    assert (outline(source, grammar), codes(source, grammar)) == (f"[book]{tree}[/book]", faults)


@pytest.mark.parametrize(
    ("tree", "faults"),
    [
        ("[para]a[# <em> #]<stop>[/para]", []),
        ("[para]<Em><strong>a[/strong]</Em>[/para]", ["misnested-tag"]),
        ("[para]<em><Em>[/Em]</em>[/para]", ["misnested-tag"]),
        ("[para]<Em><note></note></Em>[/para]", [MISPLACED]),
        ("[para]<ref>[/ref]<em>[/em][/para]", [UNCLOSED]),
        ("[para]<em><wrap>[/wrap][/em]<ref></ref>[/para]", []),
        ("[para]<ref><wrap>!</ref></wrap></ref>[/para]", [STRAY]),
        ("[para]<old><stop></old>[/para]", [MISPLACED]),
        ("[para]<code><em></code><title><em></title><run><em></run>[/para]", []),
        ("[para]<rest></rest>[/rest][/para]", [UNCLOSED]),
        ("<para><svg><g/></svg><math>[/math]a[/para]", [UNCLOSED]),
        ("<box><para>[/para]<stop></box>", [UNCLOSED]),
        ("<note><box>!</note></box></note>", [STRAY]),
        ("<box><note><para>[/para][/note]</box>", [UNCLOSED]),
        ("<note><para>[/para]</note>", []),
        ("<note/>[/note]", ["non-void-html-element-start-tag-with-trailing-solidus", UNCLOSED]),
        ("!<aside>[para]a!</aside>[/para]", [MISPLACED, STRAY]),
        ("<what>a[/what][para]<stop>[/para]", [UNCLOSED]),
    ],
)
def test_the_samples_prose(tree, faults):
    """The source is the tree without its virtual tags and its marks of cruft."""
    grammar, source = Grammar.load(SAMPLE), "<prose>" + re.sub(r"\[/?\w+\]|!", "", tree)
    assert outline(source, grammar) == f"[book][cover][/cover]<prose>{tree}[/prose][/book]"
    assert codes(source, grammar) == faults


def test_the_samples_raw_text_with_scripting():
    assert codes("<prose><old><stop></old>", Grammar.load(SAMPLE), scripting=True) == []


def test_the_shipped_groups_and_flows_keep_their_names():
    names = """%annotation %anywhere %block %boundary %breakout %cell %container %drawing %foreign
        %head %heading %inline %list %loose %math %ordinary %phrase %scripting %section %sheer %svg
        %table %token %unlisted *block *head *inline *misplaced *mixed *pcdata"""
    rules = "\n".join(f"<b> contains {name}" for name in names.split())
    assert codes("<b><tr></tr></b>", Grammar.load("jinja").extend(rules)) == []


def test_a_later_version_is_told_apart_before_its_new_sentences(tmp_path):
    path = tmp_path / "later.grammar"
    path.write_text("# New\ngrammar 3\n<p> does something new")
    with pytest.raises(GrammarError, match=r":2: .*version 3 .* a later release"):
        Grammar.load(path)
