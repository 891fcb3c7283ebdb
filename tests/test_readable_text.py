"""What a reader sees, held against Chromium's innerText."""

import pytest

import tagloom
from support import each_shape, pages

# Scripts are inert in a parsed document. A closed details element is ours to read.
INNER_TEXT = """markup => {
    const page = new DOMParser().parseFromString(markup, "text/html");
    page.querySelectorAll("style, link, meta, script").forEach(element => element.remove());
    for (const details of page.querySelectorAll("details")) {
        details.removeAttribute("name");
        details.open = true;
    }
    document.documentElement.replaceWith(page.documentElement);
    return document.documentElement.innerText;
}"""

AS_IN_CHROMIUM = {
    "a<span hidden>x</span>b<dialog>x</dialog>c<p popover>x</p>d": "abcd",
    "a<dialog open>b</dialog><details><summary>c</summary>d</details>": "a\nb\nc\nd",
    "a<video>x</video>b<object data=x>x</object>c<textarea>x</textarea>d<meter>x</meter>": "abcd",
    "a<b STYLE='color:red; DISPLAY : None'>x</b>b<b style=d&#105;splay:n\\6fne>x</b>": "ab",
    "<b style='display:none!important;display:inline'>x</b>a": "a",
    "<b style='display:none;display:inline'>a</b><b style='display:none;display:no'>x</b>": "a",
    "<b style='content:\";display:none;\"'>a</b><b style='/*display:none*/'>b</b>": "ab",
    "<b style=display:none style=color:red>x</b><b style=color:red style=display:none>a</b>": "a",
    "a<p hidden style=display:block>b": "a\nb",
    "a<p style=visibility:hidden>x<b style=visibility:visible>b</b></p>c": "abc",
    "a<b style=content-visibility:hidden;display:inline-block>x</b>b": "ab",
    "<ul><li style=display:inline>a<li style=display:inline>b</ul>": "ab",
    "<p style=display:flex><b>a<i>b</i></b><b>c</b>d": "ab\nc\nd",
    "a<b style=float:left>b</b>c<img align=right>d<iframe style=display:block></iframe>e": (
        "a\nb\nc\nd\ne"
    ),
    "a<button> b </button>c <button> d </button> e": "abc d e",
    "<p style=white-space:pre-line>a  b\n c<p style=white-space:pre>d  e": "a b\nc\nd  e",
    "a<select>x<option>b<optgroup label=x><option>c</select>d": "a\nb\nc\nd",
    "a<svg>x<title>x</title><desc>x</desc><style>x</style><text>b<tspan>c</text></svg>": "a\nbc",
    "<svg><switch><foreignObject>a</foreignObject><text>x</text></switch></svg>": "a",
    "<svg hidden><text>a</text><text display=none>x</text></svg>": "a",
    "<math><semantics><mn>1</mn><mn>2</mn><annotation>x</annotation></semantics></math>": "1",
    "<table><tr><td> 1 <td><td>3<tr><td><td>2<td hidden>x<td></table>a": "1\t\t3\n\t2\t\na",
    "<table><tr><td><p>a<p>b<td><ul><li>c</ul></table>": "a\nb\n\tc",
}


@pytest.fixture(scope="module")
def inner_text(chromium):
    context = chromium.new_context(offline=True, java_script_enabled=False)
    tab = context.new_page()
    yield lambda markup: tab.evaluate(INNER_TEXT, markup)
    context.close()


@pytest.mark.parametrize("markup", AS_IN_CHROMIUM)
def test_the_text(markup):
    assert tagloom.parse(markup).readable_text() == AS_IN_CHROMIUM[markup]


def test_those_texts_have_the_words_of_chromium(inner_text):
    for markup, text in AS_IN_CHROMIUM.items():
        assert inner_text(markup).split() == text.split(), markup


def test_real_pages_have_the_words_of_chromium(inner_text):
    """A sample, since laying out a page is slow."""
    for name, page in list(pages("news", "legacy").items())[::10]:
        document = tagloom.parse(page)
        markup = page.decode(document.encoding, "replace").removeprefix("\ufeff")
        assert document.readable_text().split() == inner_text(markup).split(), name


def test_hiding_is_judged_only_below_the_node():
    document = tagloom.parse("<nav hidden><a style=display:none>a<b hidden>x</b></a></nav>")
    assert [node.readable_text() for node in (document, *document.select("nav, a, b"))] == [
        *("", "", "a", "x")
    ]
    for name in "script", "title", "textarea", "video":
        assert tagloom.parse(f"<{name}>a").select_one(name).readable_text() == "a"


def test_an_object_that_loads_nothing_shows_its_content():
    assert tagloom.parse("a<object> b </object>c").readable_text() == "a b c"


def test_code_in_a_pre_keeps_its_lines():
    assert tagloom.parse("<pre><code>a\n  b").select_one("code").readable_text() == "a\n  b"


def test_hidden_text_on_request():
    markup = "a<p hidden>b</p>c<i style=visibility:hidden>d</i><video>e</video><script>x</script>"
    assert tagloom.parse(markup).readable_text(hidden=True) == "a\nb\ncde"


def test_what_is_excluded_still_parts_lines_and_cells():
    document = tagloom.parse("a<nav>x</nav>b<sup>x</sup>c<table><td>1<td class=ad>x<td>3")
    assert document.readable_text(exclude="nav, sup, .ad") == "a\nbc\n1\t\t3"
    assert document.select_one("nav").readable_text(exclude="nav") == "x"
    with pytest.raises(tagloom.SelectorError):
        document.readable_text(exclude="a >")


@each_shape()
def test_no_text_of_an_awkward_shape_is_lost(shape):
    document = tagloom.parse(shape(2000))
    text = document.readable_text(hidden=True) + "".join(document.select_values("script"))
    assert text.count("Z") == document.text.count("Z")
