"""Telling a page from a file that only has a page's name."""

import re

import webencodings

_SIGNATURES = {
    "a ZIP archive": rb"PK(?:\x03\x04|\x05\x06|\x07\x08)",
    "a tar archive": rb".{257}ustar(?:\x0000|  \x00)",
    "a 7-Zip archive": rb"7z\xbc\xaf\x27\x1c",
    "a RAR archive": rb"Rar!\x1a\x07",
    "an ARC archive": rb"filedesc://",
    "a WARC archive": rb"WARC/\d\.\d+\r?\n",
    "gzip data": rb"\x1f\x8b\x08",
    "bzip2 data": rb"BZh[1-9]1AY&SY",
    "xz data": rb"\xfd7zXZ\x00",
    "Zstandard data": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    "LZ4 data": rb"\x04\x22\x4d\x18",
    "a PDF document": rb"%PDF-\d",
    "a PostScript document": rb"%!PS",
    "an RTF document": rb"\{\\rtf1",
    "a Microsoft Office document": rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "a PNG image": rb"\x89PNG\r\n",
    "a JPEG image": rb"\xff\xd8\xff",
    "a GIF image": rb"GIF8[79]a",
    "a WebP image": rb"RIFF.{4}WEBP",
    "an MP4 file": rb"\x00.{3}ftyp",
    "a font": rb"wOF[F2](?:\x00\x01\x00\x00|OTTO)",
    "a Parquet file": rb"PAR1\x15",
    "an SQLite database": rb"SQLite format 3\x00",
    "a program": rb"\x7fELF|\x00asm",
    "UTF-32, which browsers do not read": rb"\xff\xfe\x00\x00|\x00\x00\xfe\xff",
}
_ANY_SIGNATURE = re.compile(b"|".join(b"(%s)" % each for each in _SIGNATURES.values()), re.DOTALL)
# The MIME Sniffing standard's binary data bytes.
_BINARY = bytes([*range(0x09), 0x0B, *range(0x0E, 0x1B), *range(0x1C, 0x20)])
# Real pages have a few of those. In compressed data, one byte in ten is one.
_FEWEST_BINARY = 4
_BINARY_SHARE = 0.02
_HEAD = 4096
_UTF_16_STARTS = {
    "utf-16le": (b"\xff\xfe", b"<\0?\0x\0"),
    "utf-16be": (b"\xfe\xff", b"\0<\0?\0x"),
}


def format_of(data: bytes, encoding: str | None = None) -> str | None:
    """What a file, or its start, is if it is plainly no text: "a ZIP archive", "binary data".
    `encoding` is the label that the user gave, if any."""
    if signature := _ANY_SIGNATURE.match(data):
        return list(_SIGNATURES)[(signature.lastindex or 1) - 1]
    if codec := _utf_16_of(data, encoding):
        # What does not decode counts as binary.
        data = data.decode(codec, "replace").replace("\ufffd", "\0").encode("ascii", "replace")
    if not (_is_binary(data) or (len(data) > _HEAD and _is_binary(data[:_HEAD]))):
        return None
    if not codec and re.match(rb"\0?(?:[\t\n\r -~]\0){4}", data):
        return "UTF-16 without a byte-order mark"
    return "binary data"


def require_text(data: bytes, encoding: str | None = None) -> None:
    """Raises ValueError for a file that is no text."""
    if found := format_of(data, encoding):
        advice = "; pass --encoding" if found.startswith("UTF-16") else ", not a page"
        raise ValueError(f"this is {found}{advice}")


def _utf_16_of(data: bytes, encoding: str | None) -> str | None:
    for codec, starts in _UTF_16_STARTS.items():
        if data.startswith(starts):
            return codec
    named = webencodings.lookup(encoding) if encoding else None
    return named.name if named and named.name in _UTF_16_STARTS else None


def _is_binary(data: bytes) -> bool:
    count = len(data) - len(data.translate(None, _BINARY))
    return count >= max(_FEWEST_BINARY, len(data) * _BINARY_SHARE)
