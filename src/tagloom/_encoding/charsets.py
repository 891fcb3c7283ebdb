"""Decoders and encoders: Python's, corrected where they differ from the Encoding standard."""

import codecs
import functools
import re
from collections.abc import Callable

import webencodings

REPLACEMENT = "\ufffd"

_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")

_SINGLE_BYTE_CORRECTIONS = {
    "koi8-u": {0xAE: "\u045e", 0xBE: "\u040e"},
    "windows-1255": {0xCA: "\u05ba"},
}


class Charset:
    """An encoding whose text the core reads as UTF-8."""

    # How bytes group into characters: one of the core's encoding families.
    family = "utf-8"

    def __init__(self, name: str, python_name: str) -> None:
        self.name = name
        self._python_name = python_name

    def decode(self, data: bytes) -> str:
        return data.decode(self._python_name, "replace")

    def encode(self, text: str) -> bytes:
        """Raises UnicodeEncodeError for what the encoding lacks."""
        return text.encode(self._python_name)

    def has(self, character: str) -> bool:
        # Some of Python's encoders substitute a look-alike, which may even be ASCII.
        try:
            return self.decode(self.encode(character)) == character
        except UnicodeEncodeError:
            return False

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

        return _BEYOND_ASCII.sub(fitted, text)


class _SingleByte(Charset):
    family = "single-byte"

    def __init__(self, name: str, codec: codecs.CodecInfo) -> None:
        super().__init__(name, codec.name)
        corrections = _SINGLE_BYTE_CORRECTIONS.get(name, {})
        self._characters = "".join(
            corrections.get(byte)
            or codec.decode(bytes([byte]), "ignore")[0]
            or (chr(byte) if byte < 0xA0 else "\ufffe")  # The latter marks a gap in a charmap.
            for byte in range(256)
        )
        self._bytes = codecs.charmap_build(self._characters)

    def decode(self, data: bytes) -> str:
        return codecs.charmap_decode(data, "replace", self._characters)[0]

    def encode(self, text: str) -> bytes:
        return codecs.charmap_encode(text, "strict", self._bytes)[0]


class _MultiByte(Charset):
    """`sequence` matches the bytes that the standard reads as one character or one error.

    Where Python's decoder rejects such a sequence, `supplement` may know it. Where Python
    gives a character in `wrong`, the standard gives the one at the same place in `right`.
    """

    def __init__(
        self,
        name: str,
        python_name: str,
        *,
        family: str,
        sequence: bytes,
        supplement: Callable[[bytes], str] = lambda sequence: REPLACEMENT,
        wrong: str = "",
        right: str = "",
    ) -> None:
        super().__init__(name, python_name)
        self.family = family
        self._sequence = re.compile(sequence + b"|.", re.DOTALL)
        self._supplement = supplement
        self._corrections = str.maketrans(wrong, right)
        self._inverse = str.maketrans(right, wrong)
        for one_way in (REPLACEMENT, "\u3000"):
            self._inverse.pop(ord(one_way), None)
        self._errors = f"tagloom-{name}"
        codecs.register_error(self._errors, self._recover)

    def decode(self, data: bytes) -> str:
        text = data.decode(self._python_name, self._errors)
        return text.translate(self._corrections) if self._corrections else text

    def encode(self, text: str) -> bytes:
        return super().encode(text.translate(self._inverse))

    def _recover(self, error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeDecodeError)
        match = self._sequence.match(error.object, error.start)
        assert match
        sequence = match[0]
        text = self._supplement(sequence)
        if text == REPLACEMENT and len(sequence) == 2 and sequence[1] < 0x80:
            return text, error.start + 1
        return text, match.end()


def _jis_extension(sequence: bytes) -> str:
    """An EUC-JP pair from NEC's and IBM's rows, which Python has only in cp932."""
    if len(sequence) != 2 or min(sequence) < 0xA1 or max(sequence) > 0xFE:
        return REPLACEMENT
    lead, trail = divmod((sequence[0] - 0xA1) * 94 + sequence[1] - 0xA1, 188)
    pair = [lead + (0x81 if lead < 0x1F else 0xC1), trail + (0x40 if trail < 0x3F else 0x41)]
    try:
        return bytes(pair).decode("cp932")
    except UnicodeDecodeError:
        return REPLACEMENT


class _Chinese(_MultiByte):
    """GBK and gb18030 share a decoder; GBK's encoder has no four-byte sequences."""

    def __init__(self, name: str) -> None:
        super().__init__(
            name,
            "gb18030",
            family="gb18030",
            sequence=rb"[\x81-\xfe](?:[0-9][\x81-\xfe][0-9]|.)",
            supplement=lambda sequence: "\u20ac" if sequence == b"\x80" else REPLACEMENT,
            # Python follows the edition of 2000, which had these in the private use area.
            wrong="\ue5e5\ue7c7\u1e3f\ue78d\ue78e\ue78f\ue790\ue791\ue792\ue793\ue794"
            "\ue795\ue796\ue81e\ue826\ue82b\ue82c\ue832\ue843\ue854\ue864",
            right="\u3000\u1e3f\ue7c7\ufe10\ufe12\ufe11\ufe13\ufe14\ufe15\ufe16\ufe17"
            "\ufe18\ufe19\u9fb4\u9fb5\u9fb6\u9fb7\u9fb8\u9fb9\u9fba\u9fbb",
        )

    def encode(self, text: str) -> bytes:
        if self.name == "gb18030":
            return super().encode(text)
        return b"\x80".join(part.encode("gbk") for part in text.split("\u20ac"))


_PAIR = rb"[\x81-\xfe]."

_MULTI_BYTE: dict[str, Callable[[str], Charset]] = {
    "gbk": _Chinese,
    "gb18030": _Chinese,
    "euc-kr": functools.partial(
        _MultiByte, python_name="cp949", family="double-byte", sequence=_PAIR
    ),
    "big5": functools.partial(
        _MultiByte,
        python_name="big5hkscs",
        family="double-byte",
        sequence=_PAIR,
        supplement=lambda sequence: "\u20ac" if sequence == b"\xa3\xe1" else REPLACEMENT,
        wrong="\u2022\uff64\u203e\u223c\u2641\u2609\xa5\xa2\xa3",
        right="\u2027\ufe51\xaf\uff5e\u2295\u2299\uffe5\uffe0\uffe1",
    ),
    "shift_jis": functools.partial(
        _MultiByte,
        python_name="cp932",
        family="shift_jis",
        sequence=rb"[\x81-\x9f\xe0-\xfc].",
        wrong="\uf8f0\uf8f1\uf8f2\uf8f3",
        right=REPLACEMENT * 4,
    ),
    "euc-jp": functools.partial(
        _MultiByte,
        python_name="euc_jp",
        family="euc-jp",
        sequence=rb"\x8f[\xa1-\xfe][\x80-\xff]|[\x8e\x8f\xa1-\xfe].",
        supplement=_jis_extension,
        wrong="\u301c\u2016\u2212\xa2\xa3\xac",
        right="\uff5e\u2225\uff0d\uffe0\uffe1\uffe2",
    ),
}

_READ_AS_UTF8 = {
    "utf-8": "utf-8",
    "utf-16le": "utf-16-le",
    "utf-16be": "utf-16-be",
    "iso-2022-jp": "iso2022_jp",
    "replacement": "ascii",
}


@functools.cache
def charset_named(name: str) -> Charset:
    if name in _READ_AS_UTF8:
        return Charset(name, _READ_AS_UTF8[name])
    if name in _MULTI_BYTE:
        return _MULTI_BYTE[name](name)
    encoding = webencodings.lookup(name)
    assert encoding
    return _SingleByte(name, encoding.codec_info)


ASCII = Charset("a page whose encoding is not known yet", "ascii")
