"""`check` and `fix` on templates."""

import random
from itertools import product
from pathlib import Path

import jinja2
import pytest

import tagloom


def found(template, grammar="jinja"):
    return [finding.code for finding in tagloom.check(template, grammar=grammar)]


@pytest.mark.parametrize(
    "template",
    [
        "{% if a %}{% if b %}<div>{% endif %}{% endif %}{% if b and a %}</div>{% endif %}",
        "{% if a or b %}<i>{% endif %}{% if not a and not b %}<i>{% endif %}</i>",
        """{% if f( a )=="b" %}<i>{% endif %}{% if f(a) == 'b' %}</i>{% endif %}""",
        "{% if a == 1 %}<i>{% endif %}{% if a != 1 %}<i>{% endif %}</i>",
        "{% for a in b %}{% if loop.first %}<ul>{% endif %}<li>{% if loop.last %}</ul>{% endif %}"
        "{% endfor %}",
        "{% if b %}<ul>{% endif %}{% for a in b %}<li>a</li>{% endfor %}{% if b %}</ul>{% endif %}",
        "<select>{% for a in b %}{% if a.opens %}<optgroup>{% elif a.closes %}</optgroup>"
        "{% endif %}{% endfor %}</select>",
        "<ul>{% for a in b %}<li>{% if a.more %}<ul>{% else %}</li>{% endif %}"
        "{% for c in a.ends %}</ul></li>{% endfor %}{% endfor %}</ul>",
        '<a {% if a %}href="a">{% else %}title="b">{% endif %}c</a>',
        '<a title="{% if a %}<b>c</b>{% endif %}">c</a>',
        '<a title="{% if a %}b"{% else %}c"{% endif %}>c</a>',
        "{% if a %}<script>b{% else %}<script>c{% endif %} < 1</script>",
        "{% if a %}<!--{% endif %}<b>{% if a %}-->{% else %}</b>{% endif %}",
        "<html>{% if a %}<head></head>{% endif %}{% if b %}<body>{% endif %}</body></html>",
        "{% if a %}<p id=a>{% endif %}{% if not a %}<p id=a>{% endif %}",
        '{% for a in b %}<p id="a{{ a }}"><p {% if c %}id=c{% endif %}>{% endfor %}',
        "{% for a in b %}{% if loop.first %}<p id=a>{% endif %}{% endfor %}",
        "{% macro a() %}<p id=a>{% endmacro %}<p id=a>",
        "{# tagloom: ignore[unclosed-element] #}\n<div>\n",
    ],
)
def test_sound_templates(template):
    assert found(template) == []
    assert found(template + "\n</q>") == ["stray-end-tag"]


@pytest.mark.parametrize(
    ("template", "codes"),
    [
        ("<div>{% if a %}</div>{% endif %}", "unclosed-element"),
        ("{% for a in b %}<div>{% endfor %}</div>", "stray-end-tag unclosed-element"),
        ("{% if a %}<i>{% endif %}{% if a and b %}</i>{% endif %}", "unclosed-element"),
        (
            "{% for a in b %}{% if loop.first %}<i>{% elif loop.last %}</i>{% endif %}{% endfor %}",
            "unclosed-element",
        ),
        ("{% if a %}<i>{% else %}</i>{% endif %}", "stray-end-tag unclosed-element"),
        ("{% if a %}<p>a</p>{% endfor %}", "unclosed-block stray-statement"),
        ("{% if a %}<p id=a>{% endif %}{% if b %}<p id=a>{% endif %}", "repeated-id"),
        ('{% for a in b %}<p id="a:b" class="{{ a }}">{% endfor %}', "repeated-id"),
        ("<p id=a><template><p id=b></template><p id=b><p id=a>", "repeated-id"),
    ],
)
def test_faulty_templates(template, codes):
    assert sorted(found(template)) == sorted(codes.split())


@pytest.mark.parametrize(
    ("grammar", "partner", "rest"),
    [
        ("php", "<?php echo '<div>' ?>", "«»a</div>"),
        ("php", "<?= form_close() ?>", "<form>a«»"),
        ("twig", "{{ form_start(a) }}", "<div>«»<b>a</b></form></div>"),
        ("erb", "<%= form_tag a %>", "«»</form>"),
        ("jinja", "{% macro b() %}</div>{% endmacro %}", "{% macro a() %}<div>{% endmacro %}«»"),
        ("jinja", "<head></head><body>", "{{ a }}«»\n<div>\n"),
        ("jinja", "</body>", "{{ a }}</div>«»"),
    ],
)
def test_a_partner_may_be_written_elsewhere(grammar, partner, rest):
    assert found(rest.replace("«»", partner), grammar) == []
    assert found(rest.replace("«»", ""), grammar) != []


@pytest.mark.parametrize(
    ("grammar", "loop", "branch", "counts"),
    [
        ("jinja", "{% for a in b %}«»{% endfor %}", "{% if ? %}«»{% endif %}", "loop.index % 3"),
        ("twig", "{% for a in b %}«»{% endfor %}", "{% if ? %}«»{% endif %}", "loop.index is odd"),
        (
            "jinja",
            "{% for a in b %}«»{% endfor %}",
            "{% if ? %}«»{% endif %}",
            "forloop.counter|divisibleby:3 or forloop.last",
        ),
        ("go", "{{ range .A }}«»{{ end }}", "{{ if ? }}«»{{ end }}", "eq (mod $i 3) 2"),
        ("erb", "<% a.each do |b| %>«»<% end %>", "<% if ? %>«»<% end %>", "i % 3 == 2"),
        ("blade", "@foreach ($a as $b)«» @endforeach", " @if (?)«» @endif", "$i % 3 == 2"),
    ],
)
def test_a_loop_may_count_its_items_into_rows(grammar, loop, branch, counts):
    def rows(condition):
        start = branch.replace("«»", "<div>").replace("?", "starts")
        end = branch.replace("«»", "</div>").replace("?", condition)
        return loop.replace("«»", f"{start}<p>a</p>{end}")

    assert found(rows(counts), grammar) == []
    assert found(rows(counts) + "<b>", grammar) == ["unclosed-element"]
    assert "stray-end-tag" in found(rows("ends"), grammar)


def test_a_header_is_still_held_to_its_indentation():
    header = "{# a #}<head></head><body>\n<div>\n  <div>\n</div>\n<main>\n"
    assert found(header) == ["unclosed-element"]


def test_a_feed_is_only_checked_for_its_statements():
    assert found("<?xml ?><rss><link>{% if a %}</link></rss>") == ["unclosed-block"]


def test_attributes_make_branches_and_loops():
    assert found("<p v-if=a id=a /><p v-else id=a />", "components") == []
    assert found("<template><p v-for=a><b id=a /></p></template>", "components") == ["repeated-id"]
    cases = "<p *ngSwitchCase=1 id=a /><p *ngSwitchCase=2 id=a /><p *ngSwitchDefault id=a />"
    assert found(cases, "angular") == []


def test_a_block_can_render_an_element():
    assert found("<form>{% form 'a' %}{% endform %}</form>", "liquid") == ["misplaced-start-tag"]


def test_many_branches_are_followed_without_listing_the_renderings():
    pairs = "".join(
        f"{{% if a{n} %}}<b>{{% endif %}}{{% if a{n} %}}</b>{{% endif %}}" for n in range(400)
    )
    assert found(pairs * 2) == []
    assert found(pairs + "{% if z %}</i>{% endif %}") == ["stray-end-tag"]


def test_too_many_states_are_owned_up_to():
    opens = "".join(f"{{% if a{n} %}}<x-{n}>{{% endif %}}" for n in range(12))
    closes = "".join(f"{{% if a{n} %}}</x-{n}>{{% endif %}}" for n in reversed(range(12)))
    assert found(opens + closes) == ["not-fully-checked"]
    assert "not-fully-checked" in found("{% if a %}<b>" * 2000 + "{% endif %}" * 2000)


def test_indentation_shows_which_start_tag_is_unclosed():
    page = "<div>\n  <div>\n    <div>\n      a\n    <div>\n    </div>\n  </div>\n</div>\n"
    (finding,) = tagloom.check(page)
    assert (finding.line, finding.opened) == (7, (3, 5))


def test_a_stray_end_tag_is_traced_to_what_ended_its_element():
    (finding,) = tagloom.check("<p>{% if a %}\n<ul></ul>{% endif %}</p>", grammar="jinja")
    assert finding.message.endswith("<ul> at 2:1 ended the <p> opened at 1:1")


def test_sources_and_options(tmp_path):
    page = "\ufeff<p>é<span>a</p>"
    (path := Path(tmp_path, "a.html")).write_bytes(page.encode("utf-16-le"))
    assert tagloom.check(path) == tagloom.check(page) != []
    assert tagloom.fix(page) == page.replace("</p>", "</span></p>")
    assert tagloom.fix(path).decode("utf-16-le") == tagloom.fix(page)
    assert tagloom.check(page, ignore=["unclosed-element"]) == []
    with pytest.raises(ValueError, match="no code 'stray'"):
        tagloom.check(page, ignore=["stray"])


@pytest.mark.parametrize(
    ("grammar", "page"),
    [
        ("html", "<p><textarea>a"),
        ("html", "<main>\n  <div>\n    <p>a</p>\n  <p>b</p>\n</main>"),
        ("html", "<main><div>a<div>b</div></main>"),
        ("html", "<main>\n    <p>a</p>\n  </div>\n</main>"),
        ("html", "<main>\n  <div>\n    <div>\n    </div>\n    </div>\n    a\n  </div>\n</main>"),
        ("html", "<div>\n  <form>\n      a\n    </div>\n  </form>\n</div>"),
        ("html", "<div>\n  <form>\n    a</div>\n  </form>\n</div>"),
        ("html", "<p><a>one or <a>two</a></p>"),
        ("html", "<p><span>a</spam> b</p>"),
        ("html", "<html><body><div>"),
        ("html", "<p>a</p></div></body></html>"),
        ("html", "<p>Ann <ann@example.org></p>"),
        ("html", "<p><span>{% if a %}</p>"),
        ("html", "List<String> a;"),
        ("html", '+++\ntitle = "The </b> tag"\n+++\n<p>a</p>'),
        ("jinja", "<div>"),
        ("jinja", "<p>a</p></div>"),
        ("jinja", "<main>{% include 'a' %}</div></main>"),
        ("jinja", "{% blocktrans %}<p><span>a</p>{% endblocktrans %}"),
        ("jinja", "<p><span>a</p>{% endif %}"),
        ("jinja", "<main>{{ block.super }}a</span></main>"),
        ("jinja", "<main>{</span>{ a }}</main>"),
        ("php", "<main><?= $before ?>a</span></main>"),
        ("php", "<main><span>a<?= $after ?></main>"),
        ("blade", "<main><span>a{!! $after !!}</main>"),
        ("erb", "<main><span>a<%== after %></main>"),
        ("handlebars", "<main><span>a{{{after}}}</main>"),
        ("go", '<main><div>{{ partial "a" . }}</main>'),
    ],
)
def test_what_is_in_doubt_is_reported_but_not_fixed(grammar, page):
    assert tagloom.check(page, grammar=grammar)
    assert tagloom.fix(page, grammar=grammar) == page


def test_what_is_sure_is_fixed():
    page = "{% if a %}\n<main>\n  <div>\n    <div>{{ a.b }}</div>\n</main>\n{% endif %}"
    assert tagloom.fix(page, grammar="jinja") == page.replace("</main>", "</div></main>")
    assert tagloom.fix("<p>a</a></p>") == "<p>a</p>"


CONDITIONS = ["a", "b", "not a", "a and b", "not b or a"]


def generated(generator, depth, conditions):
    parts = []
    for _ in range(generator.randrange(1, 3)):
        kind, condition = generator.random(), generator.choice(conditions)
        name = generator.choice(["div", "div", "section", "p", "span", "ul", "li"])
        inner = generated(generator, depth - 1, conditions) if depth else "x"
        if kind < 0.06:
            parts.append(generator.choice([f"<{name}>", f"</{name}>"]))
        elif kind < 0.3:
            parts.append(f"<div>{inner}</div>")
        elif kind < 0.4:
            parts.append(f"<{name}>x</{name}>")
        elif kind < 0.6:
            end = generator.choice([condition] * 5 + conditions)
            parts.append(f"{{% if {condition} %}}<div>{{% endif %}}{inner}")
            parts.append(f"{{% if {end} %}}</div>{{% endif %}}")
        elif kind < 0.7:
            parts.append(
                f"{{% if {condition} %}}<div a{{% else %}}<div b{{% endif %}}>{inner}</div>"
            )
        elif kind < 0.85 or "loop.first" in conditions or not depth:
            parts.append(f"{{% if {condition} %}}{inner}{{% else %}}x{{% endif %}}")
        else:
            inner = generated(generator, depth - 1, [*conditions, "loop.first", "loop.last"])
            parts.append(f"{{% for i in items{generator.random()} %}}{inner}{{% endfor %}}")
    return "".join(parts)


def test_a_template_has_the_faults_of_its_renderings():
    faulty = 0
    for seed in range(200):
        source = generated(random.Random(seed), 2, CONDITIONS)
        lists = [part.split()[0] for part in source.split(" in ")[1:]]
        for number, name in enumerate(lists):
            source = source.replace(name, f"items{number}")
        template, codes = jinja2.Template(source), set()
        for a, b, *sizes in product([0, 1], [0, 1], *[range(4)] * len(lists)):
            items = {f"items{number}": range(size) for number, size in enumerate(sizes)}
            codes.update(found(template.render(a=a, b=b, **items)))
        assert set(found(source)) == codes, source
        faulty += bool(codes)
    assert 40 < faulty < 160
