"""`fmt` and `tagloom.reformat` on templates: no rendering changes."""

import collections
import io
import re
import textwrap

import django
import jinja2
import jinja2.ext
import pytest
from django.conf import settings
from django.template import Engine, Node, Origin, TemplateSyntaxError
from django.template.base import Lexer, Parser
from django.utils.translation.template import templatize

import tagloom
from benchmarks import templates as sets
from support import downloaded


def formatted(text, grammar="jinja", **options):
    once = tagloom.reformat(text, grammar=grammar, **options)
    assert tagloom.reformat(once, grammar=grammar, **options) == once
    return once


def block(text):
    return textwrap.dedent(text).removeprefix("\n")


# For each language: what opens a branch, goes on to the other, and closes it.
BRANCHES = {
    "jinja": ("{% if a %}", "{% else %}", "{% endif %}"),
    "liquid": ("{% unless a %}", "{% else %}", "{% endunless %}"),
    "twig": ("{% if a %}", "{% else %}", "{% endif %}"),
    "go": ("{{ if .A }}", "{{ else }}", "{{ end }}"),
    "handlebars": ("{{#if a}}", "{{else}}", "{{/if}}"),
    "erb": ("<% if a %>", "<% else %>", "<% end %>"),
    "php": ("<?php if ($a) { ?>", "<?php } else { ?>", "<?php } ?>"),
    "blade": ("@if ($a)", "@else", "@endif"),
    "components": ('<template v-if="a">', "</template> <template v-else>", "</template>"),
    "angular": ("@if (a) {", "} @else {", "}"),
    "svelte": ("{#if a}", "{:else}", "{/if}"),
}


@pytest.mark.parametrize("grammar", BRANCHES)
def test_blocks_indent_their_contents(grammar):
    lines = ["<ul>", "  {}", "    <li>a</li>", "  {}", "    <li>b", "  {}", "</ul>", ""]
    wanted = "\n".join(lines).format(*BRANCHES[grammar])
    assert formatted(re.sub("\n +", "\n", wanted), grammar) == wanted


@pytest.mark.parametrize(
    "wanted",
    [
        """
        {% if a %}
          <a href="x">
        {% endif %}
        <b>text</b>
        {% if a %}
          </a>
        {% endif %}
        <p>after</p>
        """,
        """
        <div>
          {% for x in xs %}
            {% if x.new %}
              </div>
              <div>
            {% endif %}
            <p>{{ x }}</p>
          {% endfor %}
        </div>
        """,
        """
        {% case a %}
          {% when 1 %}
            <p>one</p>
          {% else %}
            <p>more</p> {# a remark #}
        {% endcase %}
        """,
        """
        <div>
          {% include "a.html" %}
          {% include "b.html" %}
          <c-icon />
          words
        </div>
        """,
    ],
)
def test_layouts(wanted):
    assert formatted(re.sub("\n +", "\n", block(wanted))) == block(wanted)


def test_a_tags_lines_move_with_it_but_not_its_values():
    tag = '<a\n{0}  title="a\n b"\n{0}  {{% if c\n %}}d{{% endif %}}\n{0}>x</a>'
    assert formatted(f"<p>\n{tag.format('')}\n</p>\n") == f"<p>\n  {tag.format('  ')}\n</p>\n"


@pytest.mark.parametrize(
    ("grammar", "kept"),
    [
        ("jinja", "{% trans %}<p>a\n b</p><p>c</p>{% endtrans %}"),
        ("jinja", "{% raw %}\n<p>{{ a }}</p><p>b</p>\n{% endraw %}"),
        ("jinja", "{% if a %}\n one\n   two\n{% endif %}"),
        ("jinja", "<pre>\n{% if a %}\n <b>a</b>\n{% endif %}</pre>"),
        ("jinja", "{% block js %}\nshow('<div><p>a</p></div>');\n{% endblock %}"),
        ("jinja", "{# tagloom: fmt off #}\n <p>a</p><p>b</p>\n{# tagloom: fmt on #}"),
        ("html", "<!-- tagloom: fmt off -->\n <table><tr><td>b</table>\n<!-- tagloom: fmt on -->"),
        ("jinja", '<p class="whitespace-pre-wrap">a\n b</p>'),
        ("jinja", '<style>.c{white-space:pre}</style><b class="c">a\n b</b>'),
        ("jinja", 'a<div style="display:inline">b</div>c<p hidden>d</p>e'),
        ("jinja", '<{{ tag }} title="a\n b">'),
        ("jinja", "a</div>b<td>c"),
        (
            "jinja",
            "{% macro n() %}\n<i>a</i>\n{% endmacro %}{% macro m() %}\n<b>{{ n() }}</b>\n"
            "{% endmacro %}\n  <pre>{{ m() }}</pre>",
        ),
        ("jinja", '{% block js %}\n{% if a %}a = "x <p>b</p>";{% endif %}\n{% endblock %}'),
        ("jinja", "{% block js %}\nif (a) {\n  // see <div>\n  b();\n}\n{% endblock %}"),
        ("jinja", "{% block a %}<b>a</b>\nb{% endblock %}\n  <pre>{{ self.a() }}</pre>"),
        ("twig", "{% block a %}<p>a</p>{% endblock %}<a title=\"{{ block('a') }}\"></a>"),
        ("jinja", "{% verbatim a %}{% endverbatim %}<p>a</p><p>b</p>{% endverbatim a %}"),
        ("jinja", "{% #card %}\n<p>a</p><p>b</p>\n{% /card %}"),
        ("handlebars", "{{=<% %>=}}<%#a%>\n<p>a</p><p>b</p>\n<%/a%><%={{ }}=%>"),
        ("php", "<?php ob_start() ?>\n# a\n\n    b\n<?= markdown(ob_get_clean()) ?>"),
        ("svelte", '<template lang="pug">\np\n  b a\n</template>'),
        ("angular", 'a<p *appRole="b">c</p>d'),
        ("jinja", "{% block plain %}\nPress <enter>\n    now\n{% endblock %}"),
        ("erb", "<%= content_tag(:script) do %>\na // <p>b</p>\n<% end %>"),
        ("erb", "<%= text_area_tag :a do %>\n<p>b</p>\n<% end %>"),
        ("angular", '<p [translate]="a">b\nc</p>'),
        ("svelte", "<Trans>b\nc</Trans>"),
        ("liquid", "{% highlight html %}\n<p>a</p><p>b</p>\n{% endhighlight %}"),
        ("twig", "{% apply markdown %}\n<p>a</p>\n\n    b\n{% endapply %}"),
        ("php", "a<?= $a ?>\nb"),
        ("php", "<?php switch ($a): ?>\n<?php case 1: ?>"),
        ("components", 'a<p v-if="b">c</p>d'),
        ("components", '<component is="pre">\na\n b</component>'),
        ("components", "<CodeBlock>\na\n b</CodeBlock><el-textarea>\nc</el-textarea>"),
        ("blade", "<x-mail::message>\n# a\n\nb\n</x-mail::message>"),
        ("blade", "@component('mail::message')\na\n\nb<br>\n@endcomponent"),
        ("blade", "<x-markdown>\na\n\n    b\n</x-markdown>"),
        ("erb", "<%= content_tag :pre do %>\n<b>a</b>\n b\n<% end %>"),
        ("php", "<?php echo '<pre>' ?>\n<b>a</b>\n b\n<?php echo '</pre>' ?>"),
        ("php", "<![CDATA[<?php echo $a->b('\nc') ?>]]>"),
        ("angular", "<p translate>a\nb</p>"),
        ("handlebars", '<hr>{{#*inline "m"}}\n{{a}}<br>{{/inline}}'),
        ("html", '<div class="mermaid">\nmindmap\n  a\n    b\n</div>'),
        ("html", '<p class="whitespace-pre">a\n b</p>\n      c<p class="d-inline">d</p>e'),
    ],
)
def test_what_stays(grammar, kept):
    end = "\n<p>a</p>\n<?php endswitch ?>" if "switch" in kept else ""
    outer = "{}\n<ul><li>z</ul>" if "block js" in kept else "<main>\n{}\n<ul><li>z</ul></main>"
    result = formatted(outer.format(kept + end), grammar)
    assert kept in result and "<ul><li>" not in result


@pytest.mark.parametrize("grammar", BRANCHES)
@pytest.mark.parametrize("fences", [("---", "---"), ("+++", "+++"), ("---js", "---")])
def test_front_matter_stays(grammar, fences):
    matter = "{}\nnav:\n  - a\n{}\n".format(*fences)
    page = f"{matter}<ul><li>a</ul>"
    is_read = fences[0] == "---" and grammar not in ("components", "angular", "svelte")
    assert formatted(page, grammar) == (f"{matter}<ul>\n  <li>a\n</ul>\n" if is_read else page)
    assert formatted(page, "html") == page


@pytest.mark.parametrize(
    "section",
    ['<route lang="yaml">\na:\n  b: <i>c</i>\n</route>', "<page-query>\na\n b\n</page-query>"],
)
def test_a_components_custom_sections_stay(section):
    wanted = "<template>\n  <v-btn>\n    a\n  </v-btn>\n</template>\n"
    assert formatted(wanted.replace("  ", "") + section, "components") == wanted + section


def test_a_variable_named_like_a_block_does_not_keep_it():
    page = '{% block a %}<p title="{{ a }}{% static "b.a" %}"></p>{% endblock %}'
    assert formatted(page) == page.replace("<p", "\n  <p").replace("</p>", "</p>\n")


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        ("<ul><li>{% if a %}x</ul>", "line 1, {% if a %} is never closed"),
        ("<div>\n{% if a %}<pre>{% else %}<p>{% endif %}\n a</div>", "line 2, <pre> ends in"),
        ("<table>a<tr>b<td>c</table>{{ d }}", "text stands between a table's cells"),
        ("{% load a %}<?xml version='1.0'?>\n<feed><content>\na</content></feed>", "it is XML"),
    ],
)
def test_in_doubt_it_leaves_the_file_and_says_why(cli, page, reason):
    result = cli("fmt", "--grammar", "jinja", stdin=page)
    assert result.stdout.decode() == formatted(page) == page
    assert reason in result.stderr.decode()


@pytest.mark.parametrize(
    "page", ["  a\n    {{ b }}", "To: Ops <ops@example.org>\n  List<T> {{ a }}"]
)
def test_a_file_with_no_html_stays(page):
    assert formatted(page) == page


def test_tags_are_supplied_only_with_marks():
    page = "<table>{% for a in b %}<tr><td><span>{{ a > 1 }}</i></td><td>b</tr>{% endfor %}</table>"
    assert formatted(page).split() != page.split()
    assert "".join(formatted(page).split()) == "".join(page.split())
    marked = formatted(page, mark=True)
    assert "<!-- cruft: --></i></span><!-- supplied --></td>" in marked
    assert "<td>b</td><!-- supplied -->\n" in marked and "<tbody" not in marked


def test_reformat_gives_what_it_gets(tmp_path):
    page, wanted = "<p>é</p>{{ a }}\r\n", "<p>é</p>\r\n{{ a }}\r\n"
    for codec in ("utf-8", "utf-8-sig", "utf-16"):
        (path := tmp_path / "page.html").write_bytes(data := page.encode(codec))
        for source in (data, path, io.BytesIO(data), [data[:3], data[3:]]):
            assert tagloom.reformat(source, grammar="jinja") == wanted.encode(codec)
    legacy = tagloom.reformat(page.encode("cp1252"), grammar="jinja", encoding="latin1")
    assert legacy == wanted.encode("cp1252")
    assert tagloom.reformat("<ul><li>é</ul>", supply=False, indent=1) == "<ul>\n <li>é\n</ul>\n"
    with pytest.raises(ValueError, match="indent"):
        tagloom.reformat(page, indent=-1)


def test_bytes_that_do_not_decode_stay():
    page = b"<meta charset=utf-8><p>\xff</p>{{ a }}"
    assert tagloom.reformat(page, grammar="jinja").replace(b"\n", b"") == page


@pytest.mark.parametrize("unit", ["<div>", "{% if a %}<div>", "<div>{% if a %}</p>{% endif %}"])
def test_deep_nesting_gives_linear_output(unit):
    page = unit * 3000 + "{% endif %}" * 3000 * unit.startswith("{")
    assert len(tagloom.reformat(page, grammar="jinja")) < 3000 * 600


def changed_files(requirement):
    downloaded(requirement)
    pages = (path.read_text(encoding="utf-8") for path in sets.templates_of(requirement))
    pairs = [(page, tagloom.reformat(page, grammar="jinja")) for page in pages]
    changed = [(page, once) for page, once in pairs if page != once]
    assert changed
    for page, once in changed:
        assert "".join(once.split()) == "".join(page.split())
    assert all(formatted(once) == once for _, once in changed[::5])
    return changed


class LenientParser(Parser):
    """Django's own, which passes over the tags and filters of applications that are not here."""

    def __init__(self, text, engine):
        super().__init__(
            Lexer(text).tokenize(), {}, engine.template_builtins, Origin("page", "page.html")
        )
        ignored = collections.defaultdict(lambda: lambda parser, token: Node())
        self.tags = ignored | {name: tag for name, tag in self.tags.items() if name != "load"}

    def find_filter(self, name):
        return self.filters.get(name, lambda value, argument=None: value)


@pytest.mark.parametrize("requirement", sets.DJANGO_SET)
def test_django_compiles_real_templates_and_finds_the_same_messages(requirement):
    if not settings.configured:
        settings.configure()
        django.setup()
    libraries = ("i18n", "l10n", "static", "tz", "cache")
    engine = Engine(builtins=[f"django.templatetags.{name}" for name in libraries])

    def compiles(text):
        try:
            return bool(LenientParser(text, engine).parse())
        except TemplateSyntaxError:
            return False

    def messages(text):
        return re.findall(
            r"""gettext\((?:u?'(?:[^'\\]|\\.)*'|u?"(?:[^"\\]|\\.)*"|, )+""", templatize(text)
        )

    changed = changed_files(requirement)
    failing = [page for page, once in changed if not compiles(once)]
    # A few need a newer Django than every Python can have.
    assert not any(map(compiles, failing)) and len(failing) <= len(changed) // 20
    assert [messages(once) for _, once in changed] == [messages(page) for page, _ in changed]


@pytest.mark.parametrize("requirement", sets.JINJA_SET)
def test_jinja_compiles_real_templates_and_finds_the_same_messages(requirement):
    engine = jinja2.Environment(
        extensions=["jinja2.ext.i18n", "jinja2.ext.do", "jinja2.ext.loopcontrols"]
    )
    for page, once in changed_files(requirement):
        trees = engine.parse(page), engine.parse(once)
        before, after = ([m[1:] for m in jinja2.ext.extract_from_ast(tree)] for tree in trees)
        assert after == before
        for kind, known in (
            (jinja2.nodes.Filter, engine.filters),
            (jinja2.nodes.Test, engine.tests),
        ):
            for node in trees[1].find_all(kind):
                known.setdefault(node.name, lambda *arguments, **keywords: "")
        assert engine.compile(trees[1])
