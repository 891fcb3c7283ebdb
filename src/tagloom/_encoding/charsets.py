"""The Encoding standard's decoders and encoders."""

import codecs
import functools
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable

from tagloom._core.legacy import Decoder
from tagloom._encoding import indexes
from tagloom._encoding.indexes import REPLACEMENT, Index
from tagloom._encoding.transcoders import transcoder_for

_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# The bytes of each code point, as `codecs.charmap_encode` takes them.
_Spellings = dict[int, bytes]
_ASCII_SPELLINGS = {byte: bytes([byte]) for byte in range(0x80)}


class Charset:
    """An encoding whose text the core reads as UTF-8."""

    # With which the core reads the bytes as they are, if it can.
    decoder: Decoder | None = None

    def __init__(self, name: str, python_name: str = "utf-8") -> None:
        self.name = name
        self._python_name = python_name

    def decode(self, data: bytes) -> str:
        return data.decode(self._python_name, "replace")

    def encode(self, text: str) -> bytes:
        """Bytes that decode to the text. Raises UnicodeEncodeError for what the encoding lacks."""
        return text.encode(self._python_name)

    def encode_query(self, text: str) -> bytes:
        """A URL's query as a browser encodes it, before its bytes are percent-encoded."""
        return _SURROGATE.sub(REPLACEMENT, text).encode()

    def has(self, text: str) -> bool:
        try:
            self.encode(text)
        except UnicodeEncodeError:
            return False
        return True

    def fit(self, text: str, references: bool) -> str:
        """The text with a character reference, or else an error, for each character lacking."""

        def fitted(match: re.Match[str]) -> str:
            character = match[0]
            if self.has(character):
                return character
            if references:
                return f"&#{ord(character)};"
            raise ValueError(
                f"{character!r} cannot be written in {self.name}, and a character reference "
                "would mean nothing in this place"
            )

        return text if self.has(text) else _BEYOND_ASCII.sub(fitted, text)


def _spelled(entries: Iterable[tuple[bytes, str]]) -> _Spellings:
    """Of several sequences for one character, the first counts."""
    return {ord(text): sequence for sequence, text in reversed([*entries]) if len(text) == 1}


def _reference_in_query(character: str) -> str:
    return f"%26%23{ord(REPLACEMENT if _SURROGATE.match(character) else character)}%3B"


def _write_references(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_reference_in_query, error.object[error.start : error.end])), error.end


codecs.register_error("tagloom-query", _write_references)


class _Indexed(Charset):
    """An encoding that the core decodes by a table. As it stands, one of a single byte.

    The standard's encoder, which queries get, lacks some characters that its decoder has, and
    writes a few others as look-alikes. A page gets every character that reads back as itself.
    """

    decoder: Decoder
    _family = "single-byte"
    _leads: Iterable[int] = ()

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.decoder = Decoder(self._family, self._table(self._index()))

    def _index(self) -> Index:
        return indexes.single_byte(self.name)

    def _table(self, index: Index) -> list[int]:
        """As core/legacy/decoder.h describes it."""
        table = [ord(index.get(bytes([byte]), REPLACEMENT)) for byte in range(0x80, 0x100)]
        if self._leads:
            table += [0] * (128 * 256)
        for lead in self._leads:
            table[lead - 0x80] = 0
        for sequence, text in index.items():
            if len(sequence) == 2:
                code_points = ord(text) if len(text) == 1 else ord(text[0]) | ord(text[1]) << 21
                table[128 + int.from_bytes(sequence) - 0x8000] = code_points
        return table

    def _standard_spellings(self, index: Index) -> _Spellings:
        return _spelled(index.items())

    @functools.cached_property
    def _query_spellings(self) -> _Spellings:
        return _ASCII_SPELLINGS | self._standard_spellings(self._index())

    @functools.cached_property
    def _page_spellings(self) -> _Spellings:
        index = self._index()
        standard = self._standard_spellings(index).items()
        exact = {code: data for code, data in standard if self.decode(data) == chr(code)}
        return _ASCII_SPELLINGS | _spelled(index.items()) | exact

    def _encode(self, text: str, spellings: _Spellings, errors: str) -> bytes:
        return codecs.charmap_encode(text, errors, spellings)[0]

    def decode(self, data: bytes) -> str:
        return self.decoder.decode(data)

    def encode(self, text: str) -> bytes:
        return self._encode(text, self._page_spellings, "strict")

    def encode_query(self, text: str) -> bytes:
        text = _SURROGATE.sub(REPLACEMENT, text)
        return self._encode(text, self._query_spellings, "tagloom-query")


class _EucKr(_Indexed):
    _family = "double-byte"
    _leads = range(0x81, 0xFF)

    def _index(self) -> Index:
        return indexes.euc_kr()


class _Big5(_Indexed):
    _family = "double-byte"
    _leads = range(0x81, 0xFF)

    def _index(self) -> Index:
        return indexes.big5()

    def _standard_spellings(self, index: Index) -> _Spellings:
        """None of Hong Kong's rows, and for six characters the last sequence."""
        entries = [entry for entry in index.items() if entry[0] >= b"\xa1"]
        last = (entry for entry in reversed(entries) if entry[1] in "═╞╡╪十卅")
        return _spelled(entries) | _spelled(last)


class _Gbk(_Indexed):
    """It has the decoder of gb18030, but writes no sequence of four bytes."""

    _family = "gb18030"
    _leads = range(0x81, 0xFF)

    def _index(self) -> Index:
        return indexes.gbk()

    def _table(self, index: Index) -> list[int]:
        return [*super()._table(index), *map(ord, indexes.gb18030_quadruples().values())]

    def _standard_spellings(self, index: Index) -> _Spellings:
        """Characters that have left the private use area are still written from there."""
        private = (
            (data, data.decode("gb18030")) for data, text in index.items() if _has_moved(text)
        )
        return _spelled(private) | _spelled(index.items()) | {ord("€"): b"\x80"}


def _has_moved(character: str) -> bool:
    return "\u9fb4" <= character <= "\u9fbb" or "\ufe10" <= character <= "\ufe19"


class _Gb18030(_Gbk):
    def _standard_spellings(self, index: Index) -> _Spellings:
        quadruples = _spelled(indexes.gb18030_quadruples().items())
        return quadruples | super()._standard_spellings(index) | {ord("€"): b"\xa2\xe3"}

    def _encode(self, text: str, spellings: _Spellings, errors: str) -> bytes:
        pieces = re.split(r"([^\0-\uffff]+)", text)
        encode = super()._encode
        return b"".join(
            piece.encode("gb18030") if number % 2 else encode(piece, spellings, errors)
            for number, piece in enumerate(pieces)
        )


def _with_look_alikes(spellings: _Spellings) -> _Spellings:
    return spellings | {ord("¥"): b"\\", ord("‾"): b"~", ord("−"): spellings[ord("－")]}


class _ShiftJis(_Indexed):
    _family = "shift_jis"
    _leads = indexes.SHIFT_JIS_LEADS

    def _index(self) -> Index:
        return indexes.shift_jis()

    def _standard_spellings(self, index: Index) -> _Spellings:
        """Neither NEC's copy of IBM's rows, nor the user's own characters."""
        entries = (entry for entry in index.items() if not 0xED <= entry[0][0] <= 0xF9)
        return _with_look_alikes(_spelled(entries))


class _EucJp(_Indexed):
    _family = "euc-jp"
    _leads = (0x8E, 0x8F, *indexes.EUC_BYTES)

    def _index(self) -> Index:
        return indexes.euc_jp()

    def _table(self, index: Index) -> list[int]:
        triples = itertools.product([0x8F], indexes.EUC_BYTES, indexes.EUC_BYTES)
        return [*super()._table(index), *(ord(index.get(bytes(each), "\0")) for each in triples)]

    def _standard_spellings(self, index: Index) -> _Spellings:
        return _with_look_alikes(_spelled(entry for entry in index.items() if len(entry[0]) < 3))


_TO_ASCII, _TO_ROMAN, _TO_KATAKANA, _TO_PAIRS = b"\x1b(B", b"\x1b(J", b"\x1b(I", b"\x1b$B"
_HALF_WIDTH = "".join(map(chr, range(0xFF61, 0xFFA0)))
_FULL_WIDTH = unicodedata.normalize("NFKC", _HALF_WIDTH[:-2]) + "゛゜"
_LOOK_ALIKES = str.maketrans(_HALF_WIDTH + "−", _FULL_WIDTH + "－")


class _Iso2022Jp(Charset):
    @functools.cached_property
    def _spellings(self) -> dict[str, tuple[bytes, bytes]]:
        """The shift that each character needs, and its bytes after that."""
        pairs = _spelled(indexes.jis0208().items()).items()
        return {
            **{chr(code): (_TO_ASCII, data) for code, data in _ASCII_SPELLINGS.items()},
            **{chr(code): (_TO_PAIRS, bytes(b & 0x7F for b in data)) for code, data in pairs},
            **{text: (_TO_KATAKANA, bytes([b])) for b, text in enumerate(_HALF_WIDTH, 0x21)},
            "¥": (_TO_ROMAN, b"\\"),
            "‾": (_TO_ROMAN, b"~"),
        }

    def decode(self, data: bytes) -> str:
        return transcoder_for(self.name, 0).push(data, is_last=True).decode()

    def encode(self, text: str, *, stays_roman: bool = False) -> bytes:
        if text.isascii():
            return text.encode()
        output, state = bytearray(), _TO_ASCII
        for place, character in enumerate(text):
            if character not in self._spellings:
                raise UnicodeEncodeError(self.name, text, place, place + 1, "not in its index")
            shift, data = self._spellings[character]
            if stays_roman and (state, shift) == (_TO_ROMAN, _TO_ASCII) and data not in b"\\~":
                shift = state
            output += data if shift == state else shift + data
            state = shift
        return bytes(output if state == _TO_ASCII else output + _TO_ASCII)

    def encode_query(self, text: str) -> bytes:
        text = re.sub("[\x0e\x0f\x1b]", REPLACEMENT, text).translate(_LOOK_ALIKES)
        fitted = (each if each in self._spellings else _reference_in_query(each) for each in text)
        return self.encode("".join(fitted), stays_roman=True)


_CHARSETS: dict[str, Callable[[str], Charset]] = {
    "utf-8": Charset,
    "utf-16le": functools.partial(Charset, python_name="utf-16-le"),
    "utf-16be": functools.partial(Charset, python_name="utf-16-be"),
    "replacement": functools.partial(Charset, python_name="ascii"),
    "big5": _Big5,
    "euc-jp": _EucJp,
    "euc-kr": _EucKr,
    "gb18030": _Gb18030,
    "gbk": _Gbk,
    "iso-2022-jp": _Iso2022Jp,
    "shift_jis": _ShiftJis,
}


@functools.cache
def charset_named(name: str) -> Charset:
    return _CHARSETS.get(name, _Indexed)(name)


ASCII = Charset("a page whose encoding is not known yet", "ascii")
