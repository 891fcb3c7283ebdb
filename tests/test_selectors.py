import pickle

import pytest

import selector_soup
import tagloom


def ids(markup, selector, **options):
    found = tagloom.parse(markup, **options).select(selector)
    return " ".join(element.attrs.get("id", element.tag) for element in found)


LIST = "<!doctype html><ul id=u><li id=a class=x><li id=b><li id=c class='y x'><b id=d>t</b></ul>"


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("LI.x", "a c"),
        ("b, #a, li:first-child", "a d"),
        ("ul > * > b", "d"),
        ("#a + li", "b"),
        ("#a ~ li", "b c"),
        ("li:nth-child(2 of .x)", "c"),
        ("li:nth-last-child(-n + 2)", "b c"),
        ("li:empty", "a b"),
        (":root, :scope > body", "html body"),
        (":has(> li + li > b)", "u"),
        ("li:not(:has(~ .y))", "c"),
        (":is(), :hover, |li", ""),
        ("*|b", "d"),
        ("ul /* note */ b", "d"),
        ("#\\61", "a"),
        ("li:nth-child(99999999999999999999)", ""),
    ],
)
def test_selects(selector, expected):
    assert ids(LIST, selector) == expected


def test_u_plus_a_letter_is_no_code_point_range():
    assert ids("<u></u><a></a><u></u><b title=u+a></b>", "u+a, U+b[title='u+a']") == "a b"


def test_letter_case_of_values():
    page = "<input id=a type=Text name=Q class=Big><svg id=s type=Text></svg>"
    assert ids(page, "[type=text]") == ids(page, "[name=q i]") == ids(page, ".big#A") == "a"
    assert ids(page, "[type=text s], [name=q], [class=big]") == ""
    assert ids("<!doctype html>" + page, ".big, #A") == ""


def test_values_are_decoded_in_the_pages_encoding():
    page = "<meta charset=shift_jis><p id=a class='表 caf&eacute;'>".encode("shift_jis")
    assert ids(page, ".表.café") == "a"


@pytest.mark.parametrize(
    ("wanted", "expected"), [("de", "a b"), ("'*-CH'", "a c"), ("de-CH, fr", "a c"), ("''", "d")]
)
def test_language_ranges(wanted, expected):
    page = "<div lang=de-Latn-CH><p id=a><p id=b lang=de-x-CH><p id=c lang=fr-ch><p id=d lang=''>"
    assert ids(page, f"p:lang({wanted})") == expected


def test_a_grammar_that_keeps_case_tells_names_apart():
    grammar = tagloom.Grammar.load("html").extend("names keep their case")
    page = "<MyComp id=a fooBar></MyComp><mycomp id=b foobar></mycomp>"
    assert ids(page, "MyComp", grammar=grammar) == ids(page, "[fooBar]", grammar=grammar) == "a"


def test_an_element_searches_below_itself_but_sees_its_ancestors():
    item = tagloom.parse(LIST).select_one("#c")
    assert (
        [e.tag for e in item.select("ul *")] == [e.tag for e in item.select(":scope > *")] == ["b"]
    )
    assert item.select_one("li") is None
    assert item.matches("ul > :scope:last-child")
    item.remove()
    assert not item.matches("ul > li, :root")


def test_a_templates_contents_are_a_tree_apart():
    document = tagloom.parse("<div><template><p>a</p></template></div>")
    assert document.select("p, :has(p), template:not(:empty)") == []
    template = document.select_one("template")
    assert [p.text for p in template.select(":scope > p")] == ["a"]


@pytest.mark.parametrize(
    ("selector", "position", "words"),
    [
        ("", 0, "expected a selector"),
        ("a,", 2, "expected a selector"),
        ("a > > b", 4, "expected a selector"),
        (":is(> a)", 4, ":scope"),
        ("a[href", 1, "never closed"),
        ("a:not(b", 2, "never closed"),
        ("a[b=1]", 4, "quotes"),
        ("a[b=c d]", 6, "flag"),
        ("a[b%=c]", 3, "one of"),
        ("a[b='c]", 4, "string is never closed"),
        ("a /* b", 2, "never closed"),
        (":not(p::text)", 7, "pseudo-element"),
        (":contains(a b)", 12, "quotes"),
        ("#1", 0, '[id="1"]'),
        ("a..b", 2, "class name"),
        ("u+a\r\n:foo", 6, ":foo is not supported"),
        (":-html", 1, "not supported"),
        ("p::text", 2, "pseudo-element"),
        ("o|p", 0, "prefix"),
        (":nth-child(2n+)", 11, "2n+1"),
        (":nth-child()", 1, "2n+1"),
        (":nth-of-type(1 of a)", 15, '")"'),
        (":not()", 1, "expected a selector"),
        (":has(:has(a))", 6, "within :has"),
        (":is(" * 5000 + ")" * 5000, 201, "nest"),
        ("a " * 3000, 6000, "at most"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_points_at_the_fault(selector, position, words):
    with pytest.raises(tagloom.SelectorError) as caught:
        tagloom.parse("").select(selector)
    assert isinstance(caught.value, ValueError)
    assert (caught.value.position, words in str(caught.value)) == (position, True)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_the_message_shows_the_place():
    with pytest.raises(ValueError, match=r"column 5 .*\n  a > !\n      \^$"):
        tagloom.parse("").select("a > !")


def test_a_selector_must_be_a_string():
    with pytest.raises(TypeError, match="not bytes"):
        tagloom.parse("").select(b"a")


def test_a_damaged_selector_works_or_is_refused():
    document, refused = tagloom.parse(LIST), 0
    for seed in range(600):
        text = selector_soup.selector(seed)
        cut = seed * 7919 % len(text)
        try:
            document.select(text[:cut] + "\0\ud800\\'()[]|,+-@"[seed % 13] + text[cut + seed % 3 :])
        except tagloom.SelectorError as error:
            refused += 0 <= error.position <= len(error.selector)
    assert 200 < refused < 600


# A quadratic matcher would need 10**9 steps or more for each of these.
SIZE = 90_000


@pytest.mark.parametrize(
    ("selector", "count"),
    [
        ("p div", 0),
        ("div:has(p)", 0),
        ("div:has(div b)", SIZE - 1),
        ("div:not(:has(p) *):lang(en)", SIZE),
        ("p " + "div " * 50, 0),
        ("div > " * 2000 + "b", 1),
    ],
    ids=lambda value: str(value)[:20],
)
def test_deep_trees(selector, count):
    assert len(tagloom.parse("<html lang=en>" + "<div>" * SIZE + "<b>").select(selector)) == count


@pytest.mark.parametrize(
    ("selector", "count"),
    [
        ("p ~ * ~ *", 0),
        (":has(~ p)", 0),
        ("[title$=y] > *", 0),
        ("body > :nth-last-child(odd of :not(p))", SIZE // 2),
        ("body > :only-of-type", SIZE),
    ],
)
def test_wide_trees(selector, count):
    page = f"<body title={'x' * 10**6}>" + "".join(f"<t{n}></t{n}>" for n in range(SIZE))
    assert len(tagloom.parse(page).select(selector)) == count


def test_generated_selectors_find_what_chromium_finds(tab):
    script = """([markup, selectors]) => {
        const page = new DOMParser().parseFromString(markup, "text/html");
        const all = [...page.querySelectorAll("*")];
        const scope = all[all.length >> 2];
        return selectors.map(s => [page, scope].map(
            top => [...top.querySelectorAll(s)].map(element => all.indexOf(element))));
    }"""
    found = 0
    for seed in range(80):
        markup = selector_soup.document(seed)
        selectors = [selector_soup.selector(seed // 20 * 100 + n) for n in range(100)]
        selectors += [*selector_soup.SIMPLE, ":placeholder-shown", ":scope > *", ":scope ~ * *"]
        document = tagloom.parse(markup)
        every = document.select("*")
        tops = document, every[len(every) >> 2]
        for text, theirs in zip(selectors, tab.evaluate(script, [markup, selectors]), strict=True):
            ours = [[every.index(element) for element in top.select(text)] for top in tops]
            assert ours == theirs, (text, markup)
            found += bool(ours[0])
    assert found > 1500


def test_matches_forgets_what_an_edit_or_another_scope_changes():
    doc = tagloom.parse("<ul><li><li><li></ul>")
    first, *rest = items = doc.select("li")
    assert [item.matches(":nth-child(odd)") for item in items] == [True, False, True]
    assert [item.matches(":nth-child(1 of :scope)") for item in items] == [True] * 3
    assert not first.matches(".a li")
    first.parent.attrs["class"] = "a"
    assert first.matches(".a li")
    first.remove()
    assert [item.matches(":nth-child(odd)") for item in rest] == [True, False]
