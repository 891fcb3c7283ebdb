"""Guessing the encoding of a page that declares none."""

import codecs
import re

from tagloom._core.legacy import excerpt

_DEFAULT = "windows-1252"
# What browsers can guess, by chardet's names.
_CANDIDATES = {
    **{f"cp{number}": f"windows-{number}" for number in (874, *range(1250, 1259))},
    **{f"iso8859-{part}": f"iso-8859-{part}" for part in (2, 5, 6, 7, 8)},
    "cp866": "ibm866",
    "koi8-r": "koi8-u",
    "koi8-u": "koi8-u",
    "big5hkscs": "big5",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "euc_jis_2004": "euc-jp",
    "gb18030": "gbk",
}
# Statistics of letters misread a page that has only these: a no-break space is a common letter in
# IBM866. Albanian's two letters are here since chardet takes them for Lithuanian.
_VAGUE = "€‚„…‘’“”•–—™\xa0£§©«\xad®°·»ËëÇç".encode(_DEFAULT)
# More text makes the guess slower, and hardly better.
_EXCERPT_LENGTH = 1024
_EAST_ASIAN = ("gb18030", "cp932", "big5hkscs", "euc_jis_2004", "cp949")
_LATIN = ("cp1250", "cp1252", "cp1254", "cp1257", "cp1258", "iso8859-2")
_OTHER_ALPHABETS = tuple(codec for codec in _CANDIDATES if codec not in _LATIN)
_ASCII = bytes(range(0x80))
# For `bytes.translate`: "h" for each byte beyond ASCII, and a space for any other.
_HIGH_OR_NOT = b" " * 0x80 + b"h" * 0x80


def guess_encoding(sample: bytes) -> str:
    if sample.isascii():
        return "iso-2022-jp" if re.search(rb"\x1b\$[@B]", sample) else "utf-8"
    text = excerpt(sample, _VAGUE, _EXCERPT_LENGTH)
    if text is None:
        return _DEFAULT
    beyond_ascii = sample.translate(None, _ASCII)
    candidates = _possible_codecs(text, beyond_ascii)
    if "cp1252" in candidates and not _has_rival(candidates, text, beyond_ascii):
        return _DEFAULT
    import chardet

    fallback = "cp1252" if "cp1252" in candidates else candidates[0]
    guess = chardet.detect(
        text, include_encodings=candidates, no_match_encoding=fallback, compat_names=False
    )
    codec = guess["encoding"] or fallback
    # Where the page reads the same either way, the commoner encoding is the likelier.
    if beyond_ascii.decode(codec, "replace") == beyond_ascii.decode(fallback, "replace"):
        codec = fallback
    return _CANDIDATES.get(codec, _DEFAULT)


def _possible_codecs(text: bytes, beyond_ascii: bytes) -> list[str]:
    """Each that is ruled out here makes the guess quicker, and surer."""
    if punctuated := [codec for codec in _EAST_ASIAN if _is_mostly_punctuation(text, codec)]:
        return punctuated
    # Only alphabets other than the Latin one have whole words beyond ASCII.
    runs = text.translate(_HIGH_OR_NOT)
    is_latin = b"hhh" not in runs and runs.count(b"h") > 4 * runs.count(b"hh")
    has_controls = re.search(rb"[\x80-\x9f]", beyond_ascii)
    possible = (*_LATIN, *_EAST_ASIAN) if is_latin else tuple(_CANDIDATES)
    if _is_mostly_whole_words(text):
        possible = _OTHER_ALPHABETS
    return [codec for codec in possible if not (has_controls and codec.startswith("iso"))]


def _is_mostly_whole_words(text: bytes) -> bool:
    """Statistics overlook one Russian word in an English page."""
    words = re.findall(rb"[\xc0-\xff]+", text)
    return 2 * sum(len(word) for word in words if len(set(word)) > 4) > sum(map(len, words))


def _has_rival(candidates: list[str], text: bytes, beyond_ascii: bytes) -> bool:
    """Whether one of them could read the page, and would do so otherwise than windows-1252."""
    western = beyond_ascii.decode("cp1252", "replace")
    return any(
        _can_decode(text, codec)
        if codec in _EAST_ASIAN
        else beyond_ascii.decode(codec, "replace") != western
        for codec in candidates
    )


def _can_decode(text: bytes, codec: str) -> bool:
    """Its last character may be cut short."""
    try:
        codecs.getincrementaldecoder(codec)().decode(text)
    except UnicodeDecodeError:
        return False
    return True


def _is_mostly_punctuation(text: bytes, codec: str) -> bool:
    """So is English in an East Asian encoding, which statistics take for a Western one."""
    try:
        decoded = text.decode(codec)
    except UnicodeDecodeError:
        return False
    beyond_ascii = len(decoded) - len(decoded.encode("ascii", "ignore"))
    return 2 * sum(map(decoded.count, "‘’“”—―…\u3000")) > beyond_ascii
