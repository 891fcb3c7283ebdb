"""Edits of templates: blocks stay whole, and code stays code."""

import itertools
import random

import jinja2
import pytest

import tagloom
from support import chunkings


def edited(source, selector, edit, grammar="jinja"):
    rewriter = tagloom.Rewriter(grammar=grammar)
    rewriter.on(selector, edit)
    [output] = {rewriter.rewrite(chunks) for chunks in chunkings(source)}
    return output


def remove(element):
    element.remove()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<p x>{% if a %}b{% endif %}</p>c", "c"),
        ("<ul>{% for a in b %}<li x>c{% endfor %}</ul>", "<ul>{% for a in b %}{% endfor %}</ul>"),
        ("{% if a %}<p x>b{% endif %}c", "{% if a %}{% endif %}c"),
        ("<p x>a{% if b %}<p>c{% endif %}", "{% if b %}<p>c{% endif %}"),
    ],
)
def test_a_removal_leaves_blocks_whole(source, expected):
    assert edited(source, "[x]", remove) == expected


@pytest.mark.parametrize(
    "source",
    [
        "{% if a %}<div x>{% endif %}b{% if a %}</div>{% endif %}",
        "{% if a %}<div x>{% else %}<div>{% endif %}b</div>c",
        "<div x>{% if a %}</div>{% endif %}",
        "<div x>{% if a %}<div>{% else %}<div>{% endif %}b</div></div>c",
        "<b x {% if a %}>c</b>{% endif %}",
    ],
)
def test_a_removal_that_would_cut_a_block_is_refused(source):
    with pytest.raises(ValueError, match="cut a block"):
        edited(source, "[x]", remove)
    assert edited(source, "[x]", lambda e: e.attrs.rename("x", "y")) == source.replace(" x", " y")


def template(rng, depth=0):
    """Each capital stands outside all marked elements, in every rendering."""
    parts = []
    for _ in range(rng.randint(1, 3)):
        kind, mark = rng.randrange(7 if depth < 3 else 1), " x" * (rng.random() < 0.3)
        inner, other = (template(rng, depth + 1) if kind else "" for _ in range(2))
        a, name = rng.choice("ab"), rng.choice(["div", "span"])
        shown = inner.replace("Z", "z") if mark else inner
        parts.append(
            [
                "Z",
                f"<{name}{mark}>{shown}</{name}>",
                f"<{name}{mark}>{shown}</{name}>",
                f"{{% if {a} %}}{inner}{{% else %}}{other}{{% endif %}}",
                f"<ul>{{% for i in {a} %}}<li{mark}>{shown}{{% endfor %}}</ul>",
                f"{{% if {a} %}}<div{mark}>{{% else %}}<div>{{% endif %}}{shown}</div>",
                f"{{% if {a} %}}<div{mark}>{{% endif %}}{shown}{{% if {a} %}}</div>{{% endif %}}",
            ][kind]
        )
    return "".join(parts)


@pytest.mark.parametrize("verb", ["remove", "unwrap", "set_content"])
def test_an_edited_template_renders_as_its_edited_renderings_do(verb):
    def edit(element):
        getattr(element, verb)(*["!"] * (verb == "set_content"))

    rewriters = [tagloom.Rewriter(grammar=grammar) for grammar in ("jinja", None)]
    for rewriter in rewriters:
        rewriter.on("[x]", edit)
    compared = 0
    for seed in range(200):
        source = template(random.Random(seed), 1 + seed % 2)
        try:
            output = rewriters[0].rewrite(source)
        except ValueError as error:
            assert "cut a block" in str(error)
            continue
        if output == source:
            continue
        compared += 1
        before, after = jinja2.Template(source), jinja2.Template(output)
        for a, b in itertools.product(("", "12"), repeat=2):
            expected = rewriters[1].rewrite(before.render(a=a, b=b))
            assert tagloom.parse(after.render(a=a, b=b)).html == tagloom.parse(expected).html, (
                source
            )
    assert compared > 20


def test_a_class_is_found_beside_code_and_an_edit_keeps_that_code():
    def edit(element):
        assert "btn" in element.classes
        element["class"] = element["class"].replace("btn", "button")

    source = '<a class="btn{% if a > 1 %} on{% endif %}"><a class="btn-{{ b }}">'
    assert edited(source, ".btn", edit) == source.replace("btn{", "button{")


def test_a_value_with_half_a_block_gets_no_quotes():
    source = "<a {% if a %}href=/a{% else %}href=/b{% endif %}>"
    output = edited(source, "a", lambda a: a.attrs.update(href="/c d" + a["href"]))
    assert output == source.replace("=/a", "=/c&#32;d/a")


def test_code_is_set_only_as_code():
    def edit(element):
        element.attrs.set_code("nonce", '{{ nonce("a") }}')
        element["title"] = "{{ a }}"

    expected = '<script nonce="{{ nonce("a") }}" title="&#123;{ a &#125;}"></script>'
    assert edited("<script></script>", "script", edit) == expected


@pytest.mark.parametrize(
    "source",
    [
        "<title>old {{ a > 1 }} &amp; {% if\r\nb %}c{% endif %}</title>",
        "<style>a{b:{{ c }}} {% if d %}old{% endif %}</style>",
        "<!-- old {{ a }} -->",
    ],
)
def test_code_within_a_text_survives_an_edit_of_it(source):
    def edit(node):
        node.text = node.text.replace("old", "new")

    rewriter = tagloom.Rewriter(grammar="jinja")
    rewriter.on_comment(rewriter.on_text(edit))
    assert rewriter.rewrite(source) == source.replace("old", "new")


@pytest.mark.parametrize("text", ["{% if a %}b", "{% if a %}{{ b }}{% endif %}", "{{ c }}"])
def test_raw_text_takes_no_other_code_than_it_had(text):
    source = "<style>{% if a %}b{% endif %}</style>"
    rewriter = tagloom.Rewriter(grammar="jinja")
    rewriter.on_text(lambda node: setattr(node, "text", text))
    with pytest.raises(ValueError, match="template code"):
        rewriter.rewrite(source)
    style = tagloom.parse(source, grammar="jinja").select_one("style")
    with pytest.raises(ValueError, match="template code"):
        style.text = text
    style.text = style.text.replace("b", "c")
    assert style.document.to_source() == source.replace("b", "c")
