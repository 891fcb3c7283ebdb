"""Choosing an encoding, decoding by the Encoding standard, and the way back to the source."""

import itertools
import json
import random
import re
import signal
import sys
from urllib.parse import unquote_to_bytes

import pytest
import webencodings

import tagloom
from support import chunked, chunkings, each_case, pages, randomly_chunked, shared
from tagloom._core.source import codec_for
from tagloom._encoding.charsets import charset_named

WINDOW = 1 << 16


def encoding_of(chunks, **options):
    parser = tagloom.Parser(events=object(), **options)
    parser.parse(chunks)
    return parser.encoding


def text_of(source, **options):
    return "".join(t.text for t in tagloom.tokenize(source, **options) if t.kind == "text")


def described(source, **options):
    return [(t.kind, t.raw, t.text, t.span, t.column) for t in tagloom.tokenize(source, **options)]


def test_html5lib_cases():
    count = 0
    for path in sorted(shared("html5lib-tests/encoding").glob("*.dat")):
        for case in path.read_bytes().split(b"#data\n")[1:]:
            data, label = case.rsplit(b"#encoding\n", 1)
            expected = label.strip().decode().lower()
            # The suite's default is windows-1252 and ours is UTF-8.
            first_meta = re.search(rb"\n<meta charset=[^>]*>", data)
            if expected == "windows-1252" and not (first_meta and b"8859-1" in first_meta[0]):
                expected = "utf-8"
            assert tagloom.parse(data).encoding == expected, data[:200]
            assert encoding_of(chunked(data, 1)) == expected, data[:200]
            count += 1
    assert count == 82


@each_case("reports", kind="encoding")
def test_reported_faults(case):
    data = case["input_latin1"].encode("latin-1")
    for source in (data, chunked(data, 1)):
        document = tagloom.parse(source)
        assert (document.encoding, document.root.html) == (case["encoding"], case["html"])


def test_legacy_pages_read_the_same_without_their_meta():
    for name, page in pages("legacy").items():
        declared = tagloom.parse(page)
        assert declared.encoding in name or page.isascii()
        bare = re.sub(rb"(?i)(<meta[^>]*)charset", rb"\1", page)
        assert tagloom.parse(bare).root.text == declared.root.text, name
        assert described(randomly_chunked(bare)) == described(bare), name


META = b"<meta charset=koi8-r>"
HEAD = b"<link rel=x>" * 2000
XML = b'<?xml version="1.0" encoding="ISO-8859-2"?>'


@pytest.mark.parametrize(
    ("data", "given", "expected"),
    [
        (b"\xef\xbb\xbf" + META, "big5", "utf-8"),
        (b"\xff\xfe<\0", "big5", "utf-16le"),
        (b"\xfe\xff\0<", None, "utf-16be"),
        (b"\xef\xbb", "latin1", "windows-1252"),
        (META, " BIG5 ", "big5"),
        (b"", "latin-1", "windows-1252"),
        (b"", "cp932", "shift_jis"),
        (b"", "utf_8_sig", "utf-8"),
        (b"", "euc_kr", "euc-kr"),
        (b"<meta charset=x-user-defined>", None, "windows-1252"),
        (b"<meta charset=latin-1>" + META, None, "koi8-r"),
        (b"<meta charset='\xff'>" + META, None, "koi8-r"),
        (HEAD * 5 + META, None, "koi8-r"),
        (b"<div>" + HEAD[:12000] + META, None, "koi8-r"),
        (b"<div>" + HEAD + META, None, "utf-8"),
        (HEAD + b"<script>'" + META + b"'</script>", None, "utf-8"),
        (b"<script>" + b" " * 2000 + b"'<!-- '</script>" + META, None, "koi8-r"),
        (b"\xc3\xa9".ljust(WINDOW - len(META)) + META, None, "koi8-r"),
        (b"\xc3\xa9".ljust(WINDOW - len(META) + 1) + META, None, "utf-8"),
        (HEAD * 5 + b"caf\xe9 cr\xe8me", None, "windows-1252"),
        (b"caf\xe9", None, "windows-1252"),
        (b"caf\xc3\xa9 cr\xc3", None, "utf-8"),
        (b"\xc3\xa9".ljust(WINDOW) + b"\xff", None, "utf-8"),
        (b"\xc3\xa9".ljust(WINDOW - 1) + b"\xc3\xa9", None, "utf-8"),
        ("<p>日本語です".encode("iso2022_jp"), None, "iso-2022-jp"),
        (b"<pre>\x1b[1m", None, "utf-8"),
        (XML, None, "iso-8859-2"),
        (XML + HEAD + b"\xc3\xa9", None, "iso-8859-2"),
        (XML + META, None, "koi8-r"),
        (XML + HEAD + META, None, "koi8-r"),
        (XML, "big5", "big5"),
        (b"\xef\xbb\xbf" + XML, None, "utf-8"),
        (b"\n" + XML, None, "utf-8"),
        (XML.upper(), None, "utf-8"),
        (XML[:-1], None, "utf-8"),
        (b"<?xml\xffencoding\n= 'gbk'>", None, "gbk"),
        (b"<?xml encoding='utf-16'>\xe9", None, "utf-8"),
        (b"<?xml encoding='iso-2022-jp'>x", None, "iso-2022-jp"),
        (b"<?xml encoding='none'>caf\xe9", None, "windows-1252"),
        (b"<?xml encoding=' gbk'>", None, "utf-8"),
        (b"<?xml encoding=gbk>", None, "utf-8"),
        (b"<?xml encoding encoding='gbk'>", None, "utf-8"),
        (b"<?xml><a encoding='gbk'>", None, "utf-8"),
        (b"<?xml encoding='gbk'".ljust(1023) + b">", None, "gbk"),
        (b"<?xml encoding='gbk'".ljust(1024) + b">", None, "utf-8"),
        ("<?xml?>".encode("utf-16le"), None, "utf-16le"),
        ("<?xml?>".encode("utf-16be"), None, "utf-16be"),
        ("<?xml?>".encode("utf-16le"), "big5", "big5"),
        ("<?".encode("utf-16le"), None, "utf-8"),
    ],
    ids=lambda value: repr(value[-24:]) if value else "",
)
def test_the_choice_of_encoding(data, given, expected):
    assert tagloom.parse(data, encoding=given).encoding == expected
    for chunks in chunkings(data):
        assert encoding_of(chunks, encoding=given) == expected


@pytest.mark.parametrize("text", ["plain", "日本語"])
@pytest.mark.parametrize("label", ["shift_jis", "iso-2022-jp", "utf-16le", "utf-16be"])
def test_a_page_with_only_an_xml_declaration_is_read_and_written_back(label, text):
    markup = f'<?xml version="1.0" encoding="{label}"?><p>{text}</p>'
    page = markup.encode(label)
    for chunks in chunkings(page):
        assert described(chunks) == described(page)
    document = tagloom.parse(page)
    assert (document.root.text, document.to_source()) == (text, page)
    document.select_one("p").attrs["title"] = "語"
    assert document.to_source() == markup.replace("<p>", '<p title="語">').encode(label)


def test_our_utf8_routines_agree_with_python():
    text = "".join(chr(n) + "a" * (n % 40 * (n % 7 == 0)) for n in range(0x10000))
    assert b"".join(map(bytes, tagloom.tokenize(text))) == text.encode("utf-8", "surrogatepass")
    edges = b"\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0"
    for lead, second, rest in itertools.product(
        range(0x80, 0x100), edges, (b"", b"\x80", b"\xbf\x80")
    ):
        data = bytes([lead, second]) + rest + b"."
        is_valid = data.decode(errors="ignore").encode() == data
        assert (encoding_of(data) == "utf-8") == is_valid, data


def test_a_str_ignores_its_meta():
    assert text_of("<meta charset=koi8-r>\xe9\ud800", encoding="big5") == "\xe9\ud800"


def test_ascii_flows_and_the_rest_waits_for_a_decision():
    names = []
    handler = type("Handler", (), {"start_tag": lambda self, token: names.append(token.name)})
    parser = tagloom.Parser(events=handler())
    parser.feed(b"<a>")
    parser.feed(b"<b>\xc1<c>")
    assert (names, parser.encoding) == (["a", "b"], None)
    parser.feed(META)
    assert (names, parser.encoding) == (["a", "b", "c", "meta"], "koi8-r")


@pytest.mark.parametrize(
    ("label", "data", "text"),
    [
        ("latin1", b"\x80\x81\x9d", "€\x81\x9d"),
        ("gb2312", b"\x80\x88D\x949\xfc6", "€圖\U0001f600"),
        ("shift_jis", b"\x87\x40\x95\x5c\xa0", "①表\ufffd"),
        ("euc-jp", b"\xad\xa1\xa1\xc1", "①～"),
        ("ks_c_5601-1987", b"\x8c\x63", "똠"),
        ("big5", b"\x88\x62\xa3\xe1", "\xca\u0304€"),
        ("x-user-defined", b"\x80", "\uf780"),
        ("iso-2022-kr", b"<p>x", "\ufffd"),
        ("utf-8", b"\xed\xa0\x80\xf0\x9f", "\ufffd" * 4),
        ("utf-16le", b"\x00\xd8a\0b", "\ufffda\ufffd"),
        ("iso-2022-jp", b"\x1b$B<j\x1b(I1\x1b(J\\\x1b(B\\", "手ｱ\xa5\\"),
    ],
)
def test_decoding(label, data, text):
    assert text_of(data, encoding=label) == text_of(chunked(data, 1), encoding=label) == text


MULTI_BYTE = ["gbk", "gb18030", "big5", "euc-kr", "euc-jp", "shift_jis"]


@pytest.mark.parametrize("label", [*MULTI_BYTE, "utf-8"])
def test_an_error_never_swallows_a_delimiter(label):
    for lead in range(0x80, 0x100):
        data = b'<a b="%c" c=%c>%c&lt;%c<i>' % (lead, lead, lead, lead)
        tag, text, _ = tagloom.tokenize(data, encoding=label)
        assert [len(value) for value in tag.attrs.values()] == [1, 1]
        assert text.text[1::2] == "<"


GARBLED_BY_CHROMIUM = {
    b"\x88\x62": "Ê\u0304",
    b"\x88\x64": "Ê\u030c",
    b"\x88\xa3": "ê\u0304",
    b"\x88\xa5": "ê\u030c",
}


def test_decoders_agree_with_chromium(tab):
    script = """([name, sequences]) => JSON.stringify(JSON.parse(sequences).map(
        bytes => new TextDecoder(name).decode(new Uint8Array([...bytes, 32])).slice(0, -1)))"""
    transcoded = {"utf-16le", "utf-16be", "iso-2022-jp", "replacement"}
    for name in sorted(set(webencodings.LABELS.values()) - transcoded):
        sequences = [[lead] for lead in range(0x80, 0x100)]
        if name in MULTI_BYTE:
            sequences += itertools.product(range(0x80, 0x100), [0x30, *range(0x40, 0x100)])
        if name == "euc-jp":
            sequences += itertools.product([0x8F], range(0xA1, 0xFF), [0x41, *range(0xA0, 0x100)])
        if name == "gb18030":
            leads, digits = (*range(0x81, 0x86), 0x90, 0xE3), b"0123456789"
            sequences += itertools.product(leads, digits, range(0x80, 0x100), digits)
        expected = json.loads(tab.evaluate(script, [name, json.dumps(sequences)]))
        data = b"".join(bytes(sequence) + b"<br>" for sequence in sequences)
        actual = [t.text for t in tagloom.tokenize(data, encoding=name) if t.kind == "text"]
        wrong = [
            (bytes(sequence), ours)
            for sequence, ours, theirs in zip(sequences, actual, expected, strict=True)
            if ours != theirs
        ]
        assert dict(wrong) == (GARBLED_BY_CHROMIUM if name == "big5" else {}), name


def test_encoders_agree_with_chromium(chromium):
    """Through the query of a link, for what an encoding has and what it lacks."""
    script = """texts => JSON.stringify(JSON.parse(texts).map(
        text => Object.assign(document.createElement("a"), {href: `/?${text}.`}).search))"""
    context = chromium.new_context(offline=True)
    context.route("**", lambda route: route.fulfill(body="", content_type=header))
    tab = context.new_page()
    # The other single-byte encoders are their decoders turned round, as these two are.
    for name in *MULTI_BYTE, "iso-2022-jp", "windows-1255", "x-user-defined", "utf-16le":
        header = f"text/html;charset={name}"
        tab.goto("http://localhost/")
        charset = charset_named(name)
        codes = [*range(0x80, 0x3400), *range(0x5340, 0x5346), *range(0x3400, 0xD800, 7)]
        codes += [*range(0xE000, 0x10010), 0x21D53, 0x200CC]
        codes = codes[:: 1 if name in (*MULTI_BYTE, "iso-2022-jp") else 11]
        texts = ["".join(map(chr, piece)) for piece in chunked(codes, 512)] + ["¥a~語¥é‾\ud800"]
        theirs = json.loads(tab.evaluate(script, json.dumps(texts)))
        for text, query in zip(texts, theirs, strict=True):
            ours = charset.encode_query(f"{text}.")
            assert unquote_to_bytes(ours) == unquote_to_bytes(query[1:]), (name, text)
    context.close()


@pytest.mark.parametrize("label", [*MULTI_BYTE, "iso-2022-jp", "windows-1255", "koi8-u"])
def test_what_is_written_into_a_page_reads_back(label):
    charset = charset_named(label)
    text = "".join(filter(charset.has, map(chr, [*range(0x80, 0x10000), 0x21D53])))
    assert len(text) > 100 and charset.decode(charset.encode(text)) == text


@pytest.mark.parametrize("label", MULTI_BYTE)
def test_any_bytes_decode_alike_whole_and_between_tags(label):
    generator = random.Random(label)
    pieces = [bytes(generator.choices(b"\x80\x81\x84\x8e\x8f\xa1\xe3\xfe\xff09@a", k=6)) + b" "]
    pieces += [
        bytes(generator.sample(pieces[0][:6] + b"\x8f\x81\xa10", 6)) + b" " for _ in range(999)
    ]
    assert text_of(b"<br>".join(pieces), encoding=label) == charset_named(label).decode(
        b"".join(pieces)
    )


@pytest.mark.parametrize(
    ("text", "saved_as"),
    [
        ("Weaving\xa0•\xa0© 1999, it’s 20°", "cp1252"),
        ("It’s “plain weave”, she said", "gbk"),
        ("It’s “plain weave”, she said", "cp932"),
        ("Größe der Kette und Schußfäden", "cp1252"),
        ("Ez a szövőszék az ablak előtt áll, és gyönyörű", "cp1250"),
        ("Faqja që kërkuat nuk u gjet", "cp1252"),
        ("Żółta wełna jest już dostępna w sklepie, proszę zamówić więcej", "iso8859_2"),
        ("Příliš žluťoučký kůň úpěl ďábelské ódy", "cp1250"),
        ("Dokuma tezgâhı için ışık ve gölge değişimi", "cp1254"),
        ("Ткацкий станок стоит у окна", "cp1251"),
        ("Ткацкий станок стоит у окна", "cp866"),
        ("Ο αργαλειός βρίσκεται δίπλα στο παράθυρο", "cp1253"),
        ("הנול עומד ליד החלון בחדר", "cp1255"),
        ("النول بجانب النافذة في الغرفة", "cp1256"),
        ("織機は窓のそばにあります。", "cp932"),
        ("織機は窓のそばにあります。", "euc_jp"),
        ("베틀은 창문 옆에 있습니다", "cp949"),
        ("织布机在窗户的旁边，我们每天都用它。", "gbk"),
        ("織布機在窗戶的旁邊，我們每天都用它。", "big5"),
    ],
)
def test_an_undeclared_encoding_is_guessed(text, saved_as):
    for copies, start in itertools.product((1, 3000), ("", "a", "<i title='’'>" * 2000)):
        page = f"<p>{start}<p>{text * copies}</p>".encode(saved_as, "ignore")
        document = tagloom.parse(page)
        assert document.select("p")[1].text == text * copies, (document.encoding, copies, start[:9])
        assert encoding_of(chunked(page, 7)) == document.encoding


@pytest.mark.parametrize(
    "job",
    [
        lambda page, document: document.html,
        lambda page, document: document.readable_text(),
        lambda page, document: document.select("a[title='中']"),
        lambda page, document: [token.text for token in tagloom.tokenize(page)],
        lambda page, document: tagloom.parse(page).errors,
        lambda page, document: [link.text for link in tagloom.extract_links(page, "http://a/")],
    ],
)
def test_an_exception_from_a_signal_handler_comes_out_as_itself(job):
    page = ("<meta charset=gbk>" + '<p>中文<a title=文 href="http://e.com/">中</a>' * 5000).encode(
        "gbk"
    )
    document = tagloom.parse(page)
    job(page, document)
    previous = signal.signal(signal.SIGALRM, lambda *_: sys.exit(143))
    try:
        for delay in range(1, 9):
            with pytest.raises(SystemExit):
                signal.setitimer(signal.ITIMER_REAL, delay / 2000)
                for _ in range(5000):
                    job(page, document)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


PIECES = {
    "utf-16le": [b"<\0p\0>\0", b"a\0", b"\xe9\0", b"=\xd8", b"\0\xde", b"\r\0", b"\xff\xfe", b"x"],
    "utf-16be": [b"\0<\0p\0>", b"\0a", b"\x30\x42", b"\xd8=", b"\xde\0", b"x"],
    "iso-2022-jp": [b"<p>", b"a", b"\x1b$B", b"\x1b(B", b"\x1b(J", b"\x1b(I", b"\x1b", b"$", b"\n"],
    "replacement": [b"<p>", b"\xff"],
    "gb18030": [b"<p>", b"\x81", b"0", b"a", b"\xff", b"&amp;"],
    "utf-8": [b"<p>", b"\xef\xbb\xbf", b"\xef", b"\xbb", b"\xc3", b"a"],
}


@pytest.mark.parametrize("label", PIECES)
def test_malformed_input_comes_back_exactly(label):
    generator = random.Random(label)
    for _ in range(400):
        data = b"".join(generator.choices(PIECES[label], k=generator.randrange(14)))
        options = {"encoding": label}
        if generator.random() < 0.3 and not label.startswith("utf-16"):
            meta = b"<meta charset=%s>" % label.encode()
            data, options = generator.choice([meta + data, data + meta + data]), {}
        tokens = described(data, **options)
        assert b"".join(raw for _, raw, *_ in tokens) == data
        assert all(data[slice(*span)] == raw for _, raw, _, span, _ in tokens), data
        assert described(chunked(data, 1), **options) == tokens, data
        assert tagloom.parse(data, **options).to_source() == data


@pytest.mark.parametrize("saved_as", ["utf-8-sig", "utf-16", "gb18030", "iso2022_jp", None])
def test_spans_index_the_source_and_columns_count_characters(saved_as):
    name = {"iso2022_jp": "iso-2022-jp"}.get(saved_as, "gb18030")
    markup = f"<meta charset={name}>" + "<p title=手紙>日本語\r\n" * 300 + "語<b>本</b>"
    source = markup.encode(saved_as) if saved_as else "\ufeff" + markup
    bold = tagloom.parse(source).select_one("b")
    *_, start_tag, _, end_tag = tagloom.tokenize(randomly_chunked(source, longest=50))
    assert (bold.line, bold.column) == (start_tag.line, start_tag.column) == (301, 2)
    assert bold.span == (start_tag.span[0], end_tag.span[1])
    assert bold.start_tag.raw == start_tag.raw == source[slice(*start_tag.span)]
    assert end_tag.span[1] == len(source)


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("utf-8", "é€日¥".encode()),
        ("windows-1252", b"\xe9\x80&#26085;\xa5"),
        ("gbk", b"\xa8\xa6\x80\xc8\xd5&#165;"),
        ("shift_jis", b"&#233;&#8364;\x93\xfa&#165;"),
        ("utf-16be", "é€日¥".encode("utf-16-be")),
        ("iso-2022-jp", b"&#233;&#8364;\x1b$BF|\x1b(J\\\x1b(B"),
    ],
)
def test_new_text_is_written_in_the_encoding(label, expected):
    codec = codec_for(label)
    assert codec.from_core(codec.to_core("é€日¥")) == expected


def test_what_cannot_be_a_reference_is_refused():
    with pytest.raises(ValueError, match="'日' cannot be written in windows-1252"):
        codec_for("latin1").to_core("é日", references=False)
