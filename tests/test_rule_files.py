import pytest

from support import ROOT
from tagloom.filters import RuleError, load_rules

RULES = """version = 1
skip_urls = '/private/'

[[filter]]
use = "drop_elements"
selector = ".café"

[[filter]]
use = "rewrite_urls"
pattern = '^http:'
replacement = "https:"

[[filter]]
python = "own/mine.py:repeat"
times = 2

[[filter]]
handlers = 'own\\mine.py:mark'
urls = ['/news/']

[[filter]]
python = "own/mine.py:rewriter"
"""
MINE = """
import tagloom

def repeat(tokens, times: int):
    for token in tokens:
        yield from [token] * (times if token.kind == "text" else 1)

def mark(rewriter):
    rewriter.on("a", lambda link: link.append("!"))

async def waits(anything): ...

rewriter = tagloom.Rewriter()
rewriter.remove("hr")
"""
PAGE = "<i class=café>x</i><a href='http://a'>b</a><hr>"


@pytest.fixture
def load(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "mine.py").write_text(MINE)
    (tmp_path / "broken.py").write_text("1 / 0")

    def load(content):
        path = tmp_path / "rules.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_rules(path)

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_loads_however_it_was_saved(load, encoding, line_end):
    chain = load(RULES.replace("\n", line_end).encode(encoding))
    assert chain.rewrite(PAGE) == "<a href='https://a'>bb!</a>"


def test_urls_choose_the_filters(load):
    chain = load(RULES)
    assert chain.rewrite(PAGE, url="http://a/news/") == "<a href='https://a'>bb!</a>"
    assert chain.rewrite(PAGE, url="http://a/") == "<a href='https://a'>bb</a>"
    assert chain.rewrite(PAGE, url="http://a/private/") == PAGE
    assert not chain.applies_to("http://a/private/")


def second(keys):
    return f"version = 1\n[[filter]]\nuse = 'drop_scripts'\n[[filter]]\n{keys}"


@pytest.mark.parametrize(
    "content, cause",
    [
        ("", "version: this key is missing"),
        ("version = 3", "version: this release reads versions 1 to 2, not 3"),
        ("version = true", "version: this release reads versions 1 to 2, not True"),
        ("version = 1\n[[filters]]", "filters: unknown key; did you mean filter?"),
        ("version = 1\n[filter]", "filter: start each filter with [[filter]]"),
        ("version = 1\nurls = ['(']", "urls: '(' is not a regular expression"),
        ("version = 1\nurls = 3", "urls: this must be a list of strings"),
        ('version = 1\nurls = "a\\.b"', "'single quotes'"),
        ("version = 1\n# café".encode("windows-1252"), "line 2 is not UTF-8"),
        ("version = 1".encode("utf-16-le"), "this is not UTF-8"),
        (second(""), "filter 2: give exactly one of the keys use, handlers, python"),
        (second("use = 'strip_colors'"), "did you mean strip_colours?"),
        (second("use = 'drop_elements'"), "filter 2: selector: this key is missing"),
        (second("use = 'drop_elements'\nselector = 'a:has(b)'"), "filter 2: selector: "),
        (second("use = 'drop_urls'\npattern = '['"), "filter 2: pattern: '[' is not a regular"),
        (second("use = 'drop_urls'\npatern = 'a'"), "patern: unknown key; did you mean pattern?"),
        (second("use = 'lazy_images'\nskip = '1'"), "skip: this must be a whole number, not '1'"),
        (second("use = 'drop_banners'\nsizes = ['big']"), "filter 2: sizes: 'big' is not a size"),
        (second("use = 'absolute_urls'\nbase = '/'"), "base: '/' is not an absolute URL"),
        (second("use = 'link_terms'\nterms = {a = 1}"), "terms: this must be a table of strings"),
        (second("use = 'rewrite_urls'\npattern = 'a'\nreplacement = '\\1'"), "2: replacement: "),
        (second("python = 'mine'"), "python: 'mine' is neither 'file.py:name' nor 'module:name'"),
        (second("python = 'absent.py:f'"), "python: cannot load absent.py:f: FileNotFoundError"),
        (second("python = 'broken.py:f'"), "python: cannot load broken.py:f: ZeroDivisionError"),
        (second("python = 'tagloom.filters.stock:strip_fonts'"), "with the key handlers"),
        (second("python = 'own/mine.py:waits'"), "python: this must be a plain function"),
        (second("handlers = 'own/mine.py:waits'"), "handlers: this must be a plain function"),
        (second("python = 'math:pi'"), "python: this must name a function"),
        (second("python = 'own/mine.py:repeat'"), "filter 2: times: this key is missing"),
        (second("handlers = 'own/mine.py:repeat'\ntimes = 1"), "handlers: this is a token filter"),
    ],
)
def test_a_fault_names_its_file_and_key(load, content, cause):
    with pytest.raises(RuleError) as caught:
        load(content)
    assert str(caught.value).startswith(caught.value.file)
    assert caught.value.file.endswith("rules.toml")
    assert cause in str(caught.value)


def test_the_sample_of_version_2():
    chain = load_rules(ROOT / "tests" / "formats" / "v2" / "rules" / "rules.toml")
    page = '<p class="a b" name=n hidden>colour <code>colour</code></p>'
    edited = '<p class="d c" id=n title="{{ title }}">color <code>colour</code>'
    assert chain.rewrite(f"<td class=ad>buy<td>{page}") == f"<td>{edited}</p>"
    assert chain.rewrite(page, context=None) == f"<hr>{edited}<br></p>"
