"""Every kind of source, and the limits."""

import array
import gzip
import io
import mmap
import pickle

import pytest

import tagloom

PAGE = "<!DOCTYPE html><title>Caf\xe9</title><p class=a>x \U0001f600"
DATA = PAGE.encode()


def raws(source, **options):
    return [token.raw for token in tagloom.tokenize(source, **options)]


def sources(folder):
    path = folder / "page.html"
    path.write_bytes(DATA)
    mapped = mmap.mmap(-1, len(DATA))
    mapped.write(DATA)
    yield from (DATA, bytearray(DATA), memoryview(DATA), array.array("B", DATA), mapped, path)
    yield memoryview(bytes(byte for byte in DATA for _ in range(2)))[::2]
    yield type("Subclass", (bytes,), {})(DATA)
    yield io.BytesIO(DATA)
    yield gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(DATA)))
    yield [DATA[:25], b"", bytearray(DATA[25:26]), memoryview(DATA[26:])]
    yield (bytes([byte]) for byte in DATA)
    with path.open("rb") as file:
        yield file


def test_every_kind_of_source_gives_the_same_tokens(tmp_path):
    expected = [raw.encode() for raw in raws(PAGE)]
    assert b"".join(expected) == DATA
    for source in sources(tmp_path):
        assert raws(source) == expected, source


def test_every_kind_of_source_gives_the_same_tree(tmp_path):
    for source in sources(tmp_path):
        assert tagloom.parse(source).html == tagloom.parse(PAGE).html, source


def test_str_chunks_and_subclasses_give_str():
    assert raws(list(PAGE)) == raws(type("Markup", (str,), {})(PAGE)) == raws(PAGE)


def test_a_str_is_markup_even_if_it_names_a_file():
    assert raws(__file__) == [__file__]


@pytest.mark.parametrize("source", ["", b"", [], [b""], [""], io.BytesIO()])
def test_empty_input_has_no_tokens(source):
    assert raws(source) == []


@pytest.mark.parametrize("entry", [raws, tagloom.parse, lambda s: tagloom.Parser().parse(s)])
@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "not NoneType"),
        (7, "not int"),
        ({"<p>": 1}, "not dict"),
        ([1], "chunk must be a str or bytes, not int"),
        ([b"<p>", None], "chunk must be a str or bytes, not NoneType"),
        (["<p>", b"x"], "bytes chunk follows str"),
        ([b"<p>", "x"], "str chunk follows bytes"),
        (io.TextIOWrapper(io.BytesIO(b"<p>"), "utf-8"), "text file; open it in binary mode"),
    ],
)
def test_a_wrong_type_is_named(entry, source, message):
    with pytest.raises(TypeError, match=message):
        entry(source)


@pytest.mark.parametrize("entry", [tagloom.tokenize, tagloom.parse])
def test_faults_in_the_call_raise_before_any_reading(entry, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.html"):
        entry(tmp_path / "absent.html")
    with pytest.raises(LookupError, match="unknown encoding 'klingon'"):
        entry("", encoding="klingon")
    with pytest.raises(TypeError, match="encoding must be a str"):
        entry(b"", encoding=8)
    with pytest.raises(TypeError, match=r"limits must be a tagloom\.Limits, not dict"):
        entry(b"", limits={})
    with pytest.raises(TypeError, match=r"must be a tagloom\.Grammar"):
        entry(b"", grammar=object())


def test_a_buffer_may_change_after_the_call():
    buffer = bytearray(b"<p>one<p>two")
    tokens, document = tagloom.tokenize(buffer), tagloom.parse(buffer)
    buffer.clear()
    assert [token.text for token in tokens] == [None, "one", None, "two"]
    assert document.root.text == "onetwo"


def test_one_buffer_may_serve_for_every_chunk():
    def refill(buffer):
        for piece in (b"<a hr", b"ef=x>", b"\xc3\xa9t\xc3", b"\xa9</a>"):
            buffer[:] = piece
            yield buffer

    assert raws(refill(bytearray())) == [b"<a href=x>", "\xe9t\xe9".encode(), b"</a>"]


def test_an_exception_from_the_source_comes_out_unchanged():
    failure = OSError("connection reset")

    def chunks():
        yield b"<p>"
        raise failure

    tokens = tagloom.tokenize(chunks())
    assert next(tokens).name == "p"
    with pytest.raises(OSError, match="reset") as caught:
        next(tokens)
    assert caught.value is failure
    with pytest.raises(RuntimeError, match="make a new parser"):
        next(tokens)


@pytest.mark.parametrize("entry", [raws, tagloom.parse])
@pytest.mark.parametrize(
    ("limit", "markup", "column"),
    [
        ("open_elements", "\n" + "<div>" * 30, 91),
        ("attributes", "\n <p " + " ".join(f"a{n}" for n in range(21)) + ">", 2),
        ("held_bytes", "\n  <!--" + "x" * 20 + "-->", 3),
    ],
)
def test_a_limit_names_itself_and_the_place(entry, limit, markup, column):
    for source in (markup, markup.encode(), list(markup)):
        with pytest.raises(tagloom.LimitError) as caught:
            entry(source, limits=tagloom.Limits(**{limit: 20}))
        error = pickle.loads(pickle.dumps(caught.value))
        assert (error.limit, error.line, error.column) == (limit, 2, column)
        assert str(error).startswith(f"line 2, column {column}: ")
        assert f"Limits({limit}=...)" in str(error)
        entry(source, limits=tagloom.Limits(**{limit: 10**30}))


def test_a_tree_refuses_long_input_without_reading_it_all():
    limits = tagloom.Limits(tree_bytes=100)
    for source in (b"x" * 101, "\xe9" * 51, iter(lambda: b"<p>", None)):
        with pytest.raises(tagloom.LimitError, match=r"^line 1, .* 100 bytes; .*tree_bytes"):
            tagloom.parse(source, limits=limits)
    with pytest.raises(tagloom.LimitError, match="tree_bytes"):
        tagloom.Parser(limits=limits).feed(b"x" * 101)
    assert tagloom.parse(b"x" * 100, limits=limits).root.text == "x" * 100
    assert raws(b"x" * 101, limits=limits) == [b"x" * 101]


def test_the_advice_to_raise_a_limit_stops_at_what_a_tree_can_hold(tmp_path):
    path = tmp_path / "sparse.html"
    with path.open("wb") as file:
        file.truncate(1 << 32)
    with pytest.raises(tagloom.LimitError, match="no more than 4 GiB"):
        tagloom.parse(path, limits=tagloom.Limits(tree_bytes=1 << 40))


def test_limits_are_checked_and_immutable_values():
    limits = tagloom.Limits(attributes=5)
    assert pickle.loads(pickle.dumps(limits)) == limits != tagloom.Limits()
    assert len({limits, tagloom.Limits(attributes=5)}) == 1
    with pytest.raises(AttributeError, match="immutable"):
        limits.attributes = 6
    with pytest.raises(ValueError, match="attributes must not be negative"):
        tagloom.Limits(attributes=-1)
    with pytest.raises(TypeError, match="held_bytes must be an int"):
        tagloom.Limits(held_bytes="1M")
