"""Template languages: their delimiters, their blocks, and how a file shows its language."""

import pickle
import random
from itertools import pairwise
from pathlib import Path

import pytest

import tagloom
from grammar_support import body
from tagloom import Grammar, GrammarError
from tagloom.grammar import SHIPPED, is_other_format, is_page, recognize
from tagloom.grammar._files import load_texts
from tagloom.grammar._placeholders import code_spans
from tagloom.grammar._sentences import SINCE_VERSION_2, Habit, Quality, read_sentences

SAMPLE = Path(__file__).parent / "formats" / "v2" / "version-2.grammar"
LANGUAGES = [name for name in SHIPPED if name not in ("html", "classic", "partial", "email")]


def tokens(source, grammar, **options):
    found = tagloom.tokenize(source, grammar=grammar, **options)
    return [(token.kind, token.span, token.attrs) for token in found]


def shape(grammar, text):
    """Blocks as their kind, and the contents of each branch."""
    template = Grammar.load(grammar).template(text)
    assert template.faults == []
    return [(b.kind, *(text[slice(*part.span)] for part in b.branches)) for b in template.blocks]


@pytest.mark.parametrize(
    ("grammar", "marked"),
    [
        ("jinja", """«{{ "}}<b>" }}»«{% set a = '%}' %}»«{{ {"a": {"b": 1}} }}»"""),
        ("jinja", "«{% trans don't %}» it's «{{ a }}»"),
        ("jinja", r"""«{{ a | replace: '\', '' }}» <b class='x'>«{{ b }}»</b>"""),
        ("jinja", "«{{ f( }}»«{{ a }}»"),
        ("jinja", "«---\na: <b>\n---»\n---\n"),
        ("jinja", "\ufeff«--- \r\n---»\r\n"),
        ("jinja", "---\nno end\n--- a"),
        ("jinja", "a\n---\nb\n---\n"),
        ("liquid", "«{%-comment-%}<b>{% endif %}{%  endcomment  %}»«{% comments %}»"),
        ("go", "«{{- /* don't }} */ -}}»«{{ `}}` }}»"),
        ("handlebars", "«{{{ a }}}»«{{!-- }} --}}»"),
        ("php", "«<?php echo '?>'; /* ?> */ // it's ?>»a«<?php if ($a > 1) { b('</i>');»"),
        ("blade", """«@if (f(")") > 1)»a@else.org @@if @home «@endif» «@own(1)»«@csrf» (a"""),
        ("angular", "«@if (a({b: '{'})) {»«{n, plural, =1 {one}}»«}»«@let a = ';';»"),
        ("svelte", "«{() => { a('}') /* } */ }}»«{/if}»"),
        ("email", "*|NAME|*"),
    ],
)
def test_where_code_starts_and_ends(grammar, marked):
    text = marked.replace("«", "").replace("»", "")
    expected = [piece.partition("»")[0] for piece in marked.split("«")[1:]]
    nodes = tagloom.parse(text, grammar=grammar).descendants()
    assert [node.source for node in nodes if node.kind == "instruction"] == expected
    assert [text[slice(*c.span)] for c in Grammar.load(grammar).template(text).code] == expected
    data = text.encode()
    in_pieces = tokens([bytes([byte]) for byte in data], grammar, encoding="utf-8")
    assert in_pieces == tokens(data, grammar, encoding="utf-8")


def test_code_in_tags():
    def attributes(source, grammar):
        return dict(tagloom.parse(source, grammar=grammar).select_one("a").attrs)

    assert attributes('<a b={() => c > 1} d="{e}">', "svelte") == {"b": "{() => c > 1}", "d": "{e}"}
    assert attributes("<a b={c}/d e={f}/>", "svelte") == {"b": "{c}/d", "e": "{f}"}
    assert attributes("<a b={{c}}/>", "jinja") == {"b": "{{c}}/"}
    assert attributes('<a [b]="{c: 1}" d="}">', "angular") == {"[b]": "{c: 1}", "d": "}"}
    assert attributes('<a @error="b" @class([1 => 2])>', "blade") == {
        "@error": "b",
        "@class([1 => 2])": "",
    }


def test_a_trail_byte_is_no_backslash():
    page = '{{ "表" }}<b title="}}">'.encode("shift_jis")
    assert tagloom.parse(page, grammar="jinja", encoding="shift_jis").select("b")


def test_code_that_the_file_ends_has_no_length_but_the_limit():
    page = "<?php " + "a('<b>');" * 20_000
    assert [kind for kind, *_ in tokens(page, "php")] == ["instruction"]
    with pytest.raises(tagloom.LimitError):
        tokens(page, "php", limits=tagloom.Limits(held_bytes=100_000))


def test_a_section_in_another_language_is_text():
    page = '<template lang="pug">a <b</template><template lang=HTML><b>a</b></template>'
    assert len(tagloom.parse(page, grammar="components").select_one("template").children) == 1
    assert body("<p></p>" + page, "components") == "<p></p>" + page
    assert Grammar.load("components").template(page).exact == [(0, page.index("<template lang=H"))]


@pytest.mark.parametrize(
    ("grammar", "text"),
    [
        ("jinja", "{% if x %}a{% elif y %}b{%- else -%}c{% endif %}"),
        ("liquid", "{% unless x %}a{% elsif y %}b{% else %}c{% endunless %}"),
        ("twig", "{% if x %}a{% elseif y %}b{%~ else %}c{% endif %}"),
        ("go", "{{ with .X }}a{{ else if .Y }}b{{- else }}c{{end}}"),
        ("handlebars", "{{#if x}}a{{else if y}}b{{~^~}}c{{/if}}"),
        ("handlebars", "{{^is x}}a{{else is y}}b{{else}}c{{/is}}"),
        ("handlebars", "{{^if x}}a{{else if y}}b{{else}}c{{/if}}"),
        ("erb", "<% z = 1 # if\n if x %>a<% elsif y -%>b<% f(1); else %>c<% end %>"),
        ("php", "<?php if ($x) : ?>a<?php elseif ($y): ?>b<?php else: ?>c<?php endif ?>"),
        ("php", "<?php if ($x) { if (1) {} ?>a<?php } else if ($y) { ?>b<?php } else { ?>c<?php }"),
        ("svelte", "{#if x}a{:else if y}b{:else}c{/if}"),
        ("angular", "@if (x) {a} @else if (y) {b}\n@else {c}"),
    ],
)
def test_branches_in_each_language(grammar, text):
    assert shape(grammar, text) == [("branch", "a", "b", "c")]
    branches = Grammar.load(grammar).template(text).blocks[0].branches
    assert [branch.condition is None for branch in branches] == [False, False, True]


@pytest.mark.parametrize(
    ("grammar", "text", "expected"),
    [
        ("blade", "@forelse ($a as $b) a @empty b @endforelse", [("loop", " a ", " b ")]),
        ("blade", "@section('a', 'b') @section('c') d @stop", [("apart", " d ")]),
        ("blade", "<x-slot:a b='>'>c</x-slot><x-slot name=d />", [("apart", "c")]),
        ("blade", "@admin\na @else b @endadmin", [("block", "\na ", " b ")]),
        ("php", "<?php $a = <<<B\n}\nB;\nIF ($c): ?>d<?php ENDIF ?>", [("branch", "d")]),
        ("handlebars", "{{#each-in a}}b{{/each-in}}", [("branch", "b")]),
        ("erb", "<%= f(a) do |b| %>c<% end %><% d if e %>", [("apart", "c")]),
        ("erb", "<% a.each do |b| %>c<% end %><% if a then b end %>", [("loop", "c")]),
        ("twig", "{% block a %}{% block b 'c' %}{% endblock %}", [("block", "{% block b 'c' %}")]),
        ("jinja", "{% trans 'a' %}{% trans %}b{% endtrans %}", [("block", "b")]),
        ("jinja", "{% set a %}{% set b = 1 %}{% endset %}", [("apart", "{% set b = 1 %}")]),
        ("jinja", "{% raw %}a{% if %}{{ {% endraw %}}}", [("block", "a{% if %}{{ ")]),
        ("jinja", "<script>{% for a in b %}c{% endfor %}</script>", [("loop", "c")]),
        ("jinja", "{% endless_list a %}", []),
        ("svelte", "<script>{#if a}</script><!-- {/each} -->", []),
        (
            "components",
            "<a v-if=b>c</a> <i v-else/><b v-for=d></b>",
            [("branch", "<a v-if=b>c</a>", "<i v-else/>"), ("loop", "<b v-for=d></b>")],
        ),
    ],
)
def test_other_blocks(grammar, text, expected):
    assert shape(grammar, text) == expected


@pytest.mark.parametrize(
    ("text", "faults"),
    [
        ("{% if a %}", ["{% if a %} is never closed; the end of the input ends it"]),
        ("{% else %}", ["{% else %} has no block to continue"]),
        (
            "{% if a %}{% with b %}{% endif %}",
            ["{% with b %} is never closed; {% endif %} ends it"],
        ),
        (
            "{% if a %}{% endcard %}{% endif %}",
            ["{% endcard %} has no block to close in {% if a %}"],
        ),
    ],
)
def test_statements_without_partners(text, faults):
    assert [message for *_, message in Grammar.load("jinja").template(text).faults] == faults


def test_the_sample_has_every_new_kind_of_sentence():
    sentences = load_texts(SAMPLE)[-1].sentences
    assert {sentence.verb for sentence in sentences} >= set(SINCE_VERSION_2)
    assert {sentence.habit for sentence in sentences} - {None} == set(Habit)
    assert {quality for sentence in sentences for quality in sentence.qualities} == set(Quality)


def test_the_sample_of_version_2():
    grammar = pickle.loads(pickle.dumps(Grammar.load(SAMPLE)))
    text = (
        "+++\na\n+++\n[%- inherit a; if not (b <> 1) and c # fi\n%]1[% else %]2[%+ fi %]"
        "$when (d) 3^^ $orwhen(e)4^^[% define f %][[ [g]]][% defined %][% own %]5[% /own %]"
        "[% each h of i %][% if first %]<b x-if=j>[# note k end#]</b>[% fi %][? next"
    )
    template = grammar.template(text)
    kinds = ["branch", "branch", "apart", "block", "loop", "branch", "branch"]
    assert ([block.kind for block in template.blocks], template.faults) == (kinds, [])
    exact = ["+++\na\n+++", "[% define f %][[ [g]]][% defined %]", "[% own %]5[% /own %]"]
    assert [text[slice(*span)] for span in template.exact] == exact
    first, *_, inner, attribute = (block.branches[0] for block in template.blocks)
    parts = [(part.text, part.negated) for part in first.condition.parts]
    assert (parts, inner.condition.item) == ([("b = 1", False), ("c", False)], "first")
    assert attribute.block.parent is inner and template.has_parent
    assert first.statement.trims_before and first.statement.eats_line_end
    assert grammar.reads("a.LOOM") and not grammar.reads("a.css.loom")
    assert code_spans("a*|B|*[[ c ]]", grammar) == [(1, 6), (6, 13)]


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ('"if" to "fi" is a brunch', "expected 'is' and one of"),
        ('"{" to "}" is a statement, with cheese', "expected strings"),
        ('"@" before "a b" is a statement', "is no word"),
        ('"if" to "endNAME" is a block', "repeats a NAME"),
        ('files are called "*.x"', "no sentence about code or files"),
        ('"{" to "}" "]" is a comment', "one closing mark"),
        ('grammar 1\n"{" to "}" is a comment', "needs 'grammar 2'"),
    ],
)
def test_faulty_sentences(rules, cause):
    with pytest.raises(GrammarError, match=cause):
        Grammar.load("html").extend(rules)


def test_a_file_of_version_1_still_extends_its_own_file_named_like_a_new_grammar(tmp_path):
    (tmp_path / "php").write_text('grammar 1\nextends html\n"<<" to ">>" is opaque')
    (tmp_path / "own").write_text('grammar 1\nextends "php"')
    assert Grammar.load(tmp_path / "own").delimiters == (("<<", ">>"),)


@pytest.mark.parametrize(
    ("name", "text", "first", "is_sure"),
    [
        ("a.html", "<p>a</p>", "html", True),
        ("a.html", "<pre>{% if a %}</pre><CODE>{{ end }}</code>", "html", True),
        ("a.html", "<textarea {% include 'a' %}></textarea>", "jinja", False),
        ("a.html", "{% load a %}<p v-if=a v-for=b v-model=c>", "jinja", True),
        ("a.html", "{%- assign a = 1 -%}", "liquid", True),
        ("a.html", "{% extends 'a.html.twig' %}", "twig", True),
        ("a.html", "{{- range .Pages }}{{ end }}", "go", True),
        ("a.html", "{{#each a}}{{/each}}", "handlebars", True),
        ("a.html", "<p *ngIf=a>{{ a }}", "angular", True),
        ("a.html", "{{ a }}", "jinja", False),
        ("a.html", "<?php a() ?>", "php", True),
        ("a.html", "---\na: b\n---\n<!doctype html>", "jinja", False),
        ("x/A.Blade.PHP", "", "blade", True),
        ("a.liquid", "", "liquid", True),
        ("a.html.erb.gz", "", "erb", True),
    ],
)
def test_recognition(name, text, first, is_sure):
    guesses = recognize(name, text)
    assert (guesses[0], len(guesses) == 1) == (first, is_sure)


def test_the_names_of_pages():
    names = ["a.html", "a.vue", "a.html.j2", "b.twig", "app.conf.j2", "a.js.erb", "a.txt", "README"]
    assert list(map(is_page, names)) == [True] * 4 + [False] * 4
    assert list(map(is_other_format, names)) == [False] * 4 + [True] * 3 + [False]
    assert Grammar.load("jinja").reads("a.liquid") and not Grammar.load("jinja").reads("a.vue")


MARKS = r"""{{ }} {% %} {# #} { } ( ) [ ] " ' ` \ // /* */ <% <%= %> <?php ?> @if @else @endif @a(
    if else end endif raw endraw comment endcomment #if /if : ; - --- <a <b> </b> = > <!-- -->
    <script> </script> v-if /> é"""
PIECES = [*MARKS.split(), *" " * 8, *"\n" * 3, "text" * 12]


@pytest.mark.parametrize("name", LANGUAGES)
def test_any_text_has_a_sound_view_and_the_same_tokens_in_any_chunks(name):
    grammar, generator = Grammar.load(name), random.Random(name)
    for _ in range(150):
        text = "".join(generator.choices(PIECES, k=generator.randrange(60)))
        data, size = text.encode(), generator.choice([1, 3, 40])
        chunks = [data[start : start + size] for start in range(0, len(data), size)]
        assert tokens(chunks, grammar, encoding="utf-8") == tokens(data, grammar, encoding="utf-8")
        template = grammar.template(text)
        for spans in ([code.span for code in template.code], template.exact):
            assert all(a <= b for a, b in pairwise([0, *sum(spans, ()), len(text)])), text
        tagloom.check(text, grammar=grammar)


def test_any_sentence_is_read_or_refused_with_its_line():
    lines = [text.sentences for text in load_texts(SAMPLE)][-1]
    sentences = [sentence.rule.sentence.split() for sentence in lines[2:]]
    words = [word for sentence in sentences for word in sentence] + ['"..."', '"NAME NAME"', '" "']
    base = Grammar.load("html").extend('"[%" to "%]" is a statement')
    generator, read = random.Random(0), 0
    for _ in range(400):
        sentence = [*generator.choice(sentences)]
        at = generator.randrange(len(sentence))
        sentence[at : at + generator.randrange(2)] = generator.choices(
            words, k=generator.randrange(3)
        )
        try:
            read_sentences(" ".join(sentence), "<rules>")
            if (read := read + 1) < 25:
                base.extend(" ".join(sentence)).template("[% if a %][[ b ]]$when(c)[% fi %]")
        except GrammarError as error:
            assert error.line == 1
    assert read > 25
