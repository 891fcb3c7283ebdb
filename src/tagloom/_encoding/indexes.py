"""The Encoding standard's indexes: https://encoding.spec.whatwg.org/#indexes

No library for Python has them without Rust. Python's codecs have nearly all of each, so these are
made from those and a list of the differences. The tests compare every entry with Chromium's.
"""

import functools
import itertools
from collections.abc import Iterable

import webencodings

REPLACEMENT = "\ufffd"
# What each sequence of bytes beyond ASCII stands for, in the order of the index's pointers.
Index = dict[bytes, str]


def _listed(entries: str) -> Index:
    """Reads BYTES:CODE_POINT in hexadecimal. A bare code point has the bytes that come next."""
    index, number = {}, 0
    for entry in entries.split():
        sequence, _, code_point = entry.rpartition(":")
        number = int(sequence, 16) if sequence else number + 1
        index[number.to_bytes((number.bit_length() + 7) // 8)] = chr(int(code_point, 16))
    return index


_SINGLE_BYTE_CHANGES = {"koi8-u": "AE:045E BE:040E", "windows-1255": "CA:05BA"}
# Hong Kong's additions of 2008, its duplicates, and Microsoft's symbols.
_BIG5_CHANGES = """
    877A:3875 21D53 2369E 26021 3EEC 87A1:258DE 3AF5 7AFC 9F97 24161 2890D 231EA 20A8A 2325E 430A
    8484 9F96 942F 4930 8613 5896 974A 9218 79D0 7A32 6660 6A29 889D 744C 7BC5 6782 7A2C 524F 9046
    34E6 73C4 25DB9 74C6 9FC7 57B3 492F 544C 4131 2368E 5818 7A72 27B65 8B8F 46AE 26E88 4181 25D99
    7BAE 224BC 9FC8 224C1 224C9 224CC 9FC9 8504 235BB 40B4 9FCA 44E1 2ADFF 62C1 706E 9FCB
    8E69:7BB8 8E6F:7C06 8E7E:7CCE 8EAB:7DD2 8EB4:7E1D 8ECD:8005 8ED0:8028 8F57:83C1 8F69:84A8
    8F6E:840F 8FCB:89A6 89A9 8FFE:8D77 906D:90FD 907A:92B9 90DC:975C 90F1:97FF 91BF:9F16 9244:8503
    92AF:5159 515B 515D 515E 92C8:936E 92D1:7479 9447:6D67 94CA:799B 95D9:9097 9644:975D 96ED:701E
    96FC:5B28 9B76:7201 9B78:77D7 9B7B:7E87 9BC6:99D6 9BDE:91D4 9BEC:60DE 9BF6:6FB6 9C42:8F36
    9C53:4FBB 9C62:71DF 9C68:9104 9C6B:9DF0 9C77:83CF 9CBC:5C10 79E3 9CD0:5A67 9D57:8F0B 9D5A:7B51
    9DC4:62D0 9EA9:6062 9EEF:75F9 9EFD:6C4A 9F60:9B2E 9F66:9F17 9FCB:50ED 9FD8:5F0C A063:880F
    A077:62CE A0D5:7468 A0DF:7162 A0E4:7250 A145:2027 A14E:FE51 A1C2:00AF A1E3:FF5E A1F2:2295 2299
    A241:2215 FE68 A244:FFE5 A246:FFE0 FFE1 A3C0:2400 2401 2402 2403 2404 2405 2406 2407 2408 2409
    240A 240B 240C 240D 240E 240F 2410 2411 2412 2413 2414 2415 2416 2417 2418 2419 241A 241B 241C
    241D 241E 241F 2421 20AC C6CF:5EF4 C6D3:65E0 C6D5:7676 C6D7:96B6 C6DE:3003 4EDD FA5F:5029
    FA66:507D FABD:5305 FAC5:5344 FAD5:537F FB48:5605 FBB8:5A77 FBF3:5E75 FBF9:5ED0 FC4F:5F58
    FC6C:60A4 FCB9:6490 FCE2:6674 FCF1:675E FDB7:6C9C 6E1D FDBB:6E2F FDF1:716E FE52:732A FE6F:745C
    FEAA:74E9 FEDD:7809
"""
# Python follows the edition of 2000, which had these in the private use area.
_GB18030_CHANGES = """
    A3A0:3000 A6D9:FE10 FE12 FE11 FE13 FE14 FE15 FE16 A6EC:FE17 FE18 A6F3:FE19 A8BC:1E3F FE59:9FB4
    FE61:9FB5 FE66:9FB6 9FB7 FE6D:9FB8 FE7E:9FB9 FE90:9FBA FEA0:9FBB
"""


def _decoded(codec: str, *byte_ranges: Iterable[int]) -> Index:
    """Those sequences, of one byte from each range, that a codec of Python's knows."""
    sequences = list(map(bytes, itertools.product(*byte_ranges)))
    texts = b"\n".join(sequences).decode(codec, "replace").split("\n")
    pairs = zip(sequences, texts, strict=True)
    return {sequence: text for sequence, text in pairs if REPLACEMENT not in text}


def _through(first: int, last: int) -> range:
    return range(first, last + 1)


_LEADS = _through(0x81, 0xFE)
_TRAILS = (*_through(0x40, 0x7E), *_through(0x80, 0xFE))
_DIGITS = _through(0x30, 0x39)
SHIFT_JIS_LEADS = (*_through(0x81, 0x9F), *_through(0xE0, 0xFC))
EUC_BYTES = _through(0xA1, 0xFE)


def single_byte(name: str) -> Index:
    decode = webencodings.lookup(name).codec_info.decode
    index = {
        bytes([byte]): decode(bytes([byte]), "ignore")[0] or chr(byte) * (byte < 0xA0)
        for byte in _through(0x80, 0xFF)
    } | _listed(_SINGLE_BYTE_CHANGES.get(name, ""))
    return {sequence: text for sequence, text in index.items() if text}


def big5() -> Index:
    return dict(sorted((_decoded("big5hkscs", _LEADS, _TRAILS) | _listed(_BIG5_CHANGES)).items()))


def euc_kr() -> Index:
    return _decoded("cp949", _LEADS, _TRAILS)


def gbk() -> Index:
    return _decoded("gb18030", _LEADS, _TRAILS) | _listed(_GB18030_CHANGES) | {b"\x80": "€"}


def gb18030_quadruples() -> Index:
    """Those below U+10000. The rest follow by arithmetic."""
    sequences = itertools.product(_through(0x81, 0x84), _DIGITS, _LEADS, _DIGITS)
    known = list(
        map(bytes, itertools.takewhile(lambda s: s <= (0x84, 0x31, 0xA4, 0x39), sequences))
    )
    index = dict(zip(known, b"".join(known).decode("gb18030"), strict=True))
    return index | _listed("8135F437:E7C7")


def shift_jis() -> Index:
    singles = _decoded("cp932", (0x80, *_through(0xA1, 0xDF)))
    return singles | _decoded("cp932", SHIFT_JIS_LEADS, _TRAILS)


@functools.cache
def jis0208() -> Index:
    """As EUC-JP's pairs. Only Python's Shift_JIS has NEC's and IBM's rows."""
    characters = shift_jis()
    sequences = map(bytes, itertools.product(SHIFT_JIS_LEADS, _TRAILS[:188]))
    pairs = map(bytes, itertools.product(EUC_BYTES, repeat=2))
    return {
        pair: characters[sequence]
        for pair, sequence in zip(pairs, sequences, strict=False)
        if sequence in characters
    }


def euc_jp() -> Index:
    katakana = _decoded("euc_jp", [0x8E], _through(0xA1, 0xDF))
    jis0212 = _decoded("euc_jp", [0x8F], EUC_BYTES, EUC_BYTES) | _listed("8FA2B7:FF5E")
    return jis0208() | katakana | jis0212
