"""The stock filters for classes, on values with template code."""

import itertools
import random

import jinja2
import pytest

import tagloom
from tagloom.filters import stock


def edited(value, edit, *names, grammar="jinja"):
    rewriter = tagloom.Rewriter(grammar=grammar)
    edit(rewriter, "a", *names)
    return rewriter.rewrite(f'<a class="{value}">').removeprefix('<a class="').removesuffix('">')


@pytest.mark.parametrize(
    "value, expected",
    [
        ("x", ""),
        ("x a x  b x x", "a b"),
        ("a\n  x\n  b", "a\n  b"),
        ("a x{% if c %} b{% endif %}", "a{% if c %} b{% endif %}"),
        ("{% if c %}x{% else %}b{% endif %}", "{% if c %}{% else %}b{% endif %}"),
        ("x-{{ c }} {{ 'x' }} {# x #}", "x-{{ c }} {{ 'x' }} {# x #}"),
        ("a&amp;b x {{ c < 1 }}", "a&amp;b {{ c < 1 }}"),
    ],
)
def test_removing(value, expected):
    assert edited(value, stock.remove_class, "x") == expected


@pytest.mark.parametrize(
    "grammar, value",
    [
        ("php", "x<?php if ($a): ?> on<?php endif ?>"),
        ("erb", "<% if a %>x<% else %>y<% end %>"),
        ("go", "{{ .Kind }} x{{ if .A }} on{{ end }}"),
        ("handlebars", "{{#if a}}x{{/if}} y"),
        ("blade", "x @if ($a) on @endif"),
        ("svelte", "{kind} x"),
    ],
)
def test_renaming_in_other_languages(grammar, value):
    assert edited(value, stock.rename_class, "x", "z", grammar=grammar) == value.replace("x", "z")


@pytest.mark.parametrize(
    "value", ["x{{ c }}", "x{% if c %}-big{% endif %}", "x {%- if c %}y{% endif %}"]
)
def test_what_may_be_part_of_a_class_is_refused(value):
    with pytest.raises(ValueError, match="whether 'x' is a whole class"):
        edited(value, stock.rename_class, "x", "z")


def test_a_class_is_added_unless_every_rendering_has_it():
    assert edited("{{ c }} x", stock.add_class, "x") == "{{ c }} x"
    assert edited("{% if c %}x{% endif %}", stock.add_class, "x") == "{% if c %}x{% endif %} x"
    assert edited("{{ c -}} ", stock.add_class, "x") == "x {{ c -}} "


def test_each_rendering_changes_as_asked():
    generator, engine = random.Random(1), jinja2.Environment()

    def value(depth):
        parts = generator.choices(["x", "y", " ", " ", " x ", "{{ v }}", "{# #}", None], k=3)
        return "".join(part or (block(depth - 1) if depth else "") for part in parts)

    def block(depth):
        words = generator.choice(
            [("if a", "endif"), ("if b", "else", "endif"), ("for _ in [1, 2]", "endfor")]
        )
        forms = generator.choices(["{%% %s %%}", "{%%- %s %%}", "{%% %s -%%}"], [6, 1, 1], k=3)
        *inner, last = (form % word for form, word in zip(forms, words, strict=False))
        return "".join(statement + value(depth) for statement in inner) + last

    def renderings(text):
        template, choices = engine.from_string(text), itertools.product([0, 1], [0, 1])
        return [set(template.render(a=a, b=b, v="v").split()) for a, b in choices]

    edits = [
        (stock.add_class, ["x"], lambda classes: classes | {"x"}),
        (stock.remove_class, ["x"], lambda classes: classes - {"x"}),
        (stock.rename_class, ["x", "z"], lambda classes: {{"x": "z"}.get(c, c) for c in classes}),
    ]
    changed = 0
    for _ in range(200):
        before = value(2) + block(1)
        edit, names, expected = generator.choice(edits)
        try:
            after = edited(before, edit, *names)
        except ValueError:
            continue
        changed += after != before
        assert renderings(after) == list(map(expected, renderings(before))), (before, after)
    assert changed > 50
