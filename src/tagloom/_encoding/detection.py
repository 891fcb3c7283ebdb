"""Guessing the encoding of a page that declares none and is not in UTF-8."""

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
_ASCII = bytes(range(0x80))


def guess_encoding(sample: bytes) -> str:
    text = excerpt(sample, _VAGUE, _EXCERPT_LENGTH)
    if text is None:
        return _DEFAULT
    import chardet

    beyond_ascii = sample.translate(None, _ASCII)
    candidates = [codec for codec in _EAST_ASIAN if _is_mostly_punctuation(text, codec)]
    fallback = candidates[0] if candidates else "cp1252"
    if not candidates:
        has_controls = re.search(rb"[\x80-\x9f]", beyond_ascii)
        candidates = [codec for codec in _CANDIDATES if not (has_controls and "8859" in codec)]
    guess = chardet.detect(
        text, include_encodings=candidates, no_match_encoding=fallback, compat_names=False
    )
    codec = guess["encoding"] or fallback
    # Where the page reads the same either way, the commoner encoding is the likelier.
    if beyond_ascii.decode(codec, "replace") == beyond_ascii.decode(fallback, "replace"):
        codec = fallback
    return _CANDIDATES.get(codec, _DEFAULT)


def _is_mostly_punctuation(text: bytes, codec: str) -> bool:
    """So is English in an East Asian encoding, which statistics take for a Western one."""
    try:
        characters = re.findall(r"[^\0-\x7f]", text.decode(codec))
    except UnicodeDecodeError:
        return False
    return 2 * sum(each in "‘’“”—―…\u3000" for each in characters) > len(characters)
