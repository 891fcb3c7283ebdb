import gzip
import io
import random
import zlib

import brotli
import pyarrow
import pytest

from tagloom._io.codings import NAMES, PIECE, codings_in, decode, decoder_for

CONTENT = b"".join(b"<p>%d" % number**2 for number in range(20_000))
ENCODE = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda content: brotli.compress(content, quality=2),
    "zstd": lambda content: pyarrow.compress(content, "zstd", asbytes=True),
}


def cut(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


@pytest.mark.parametrize("coding", NAMES)
class TestEachCoding:
    @pytest.mark.parametrize("size", [1, 1000, 1 << 20])
    def test_chunks_of_any_size(self, coding, size):
        content = CONTENT[: 5000 * size]
        assert b"".join(decode(cut(ENCODE[coding](content), size), coding)) == content

    def test_pieces_are_bounded(self, coding):
        sizes = [len(piece) for piece in decode([ENCODE[coding](bytes(PIECE * 64))], coding)]
        assert sum(sizes) == PIECE * 64
        assert max(sizes) <= 2 * PIECE

    def test_an_early_end(self, coding):
        data = ENCODE[coding](CONTENT[:300])
        for length in range(len(data)):
            with pytest.raises(EOFError, match="cut short"):
                list(decode([data[:length]], coding))

    def test_damage_raises_only_what_is_promised(self, coding):
        chance, data, noticed = random.Random(1), ENCODE[coding](CONTENT[:2000]), 0
        for _ in range(200):
            damaged = bytearray(data)
            damaged[chance.randrange(len(data))] ^= chance.randrange(1, 256)
            try:
                list(decode(cut(bytes(damaged), 97), coding))
            except (OSError, EOFError):
                noticed += 1
        assert noticed

    def test_a_surplus_is_damage_only_in_a_file(self, coding):
        chunks = [ENCODE[coding](b"page"), b"<!-- cached -->"]
        assert b"".join(decode(chunks, coding)) == b"page"
        with pytest.raises(OSError, match="follows"):
            list(decode(chunks, coding, is_file=True))

    def test_a_flush_makes_all_content_readable(self, coding):
        encoder, reader = decoder_for(coding).encoder(), decoder_for(coding)
        for content in (b"first", CONTENT):
            assert b"".join(reader.feed(encoder.encode(content) + encoder.flush())) == content
        assert b"".join(reader.feed(encoder.finish())) == b""
        reader.check_complete()


@pytest.mark.parametrize("coding", ["gzip", "zstd"])
@pytest.mark.parametrize("size", [1, 100])
def test_further_members(coding, size):
    data = ENCODE[coding](b"one ") + ENCODE[coding](b"two") + b"\r\n"
    assert b"".join(decode(cut(data, size), coding, is_file=True)) == b"one two"


def test_a_gzip_header_with_several_fields_may_be_cut_anywhere():
    plain = gzip.compress(b"page")
    data = plain[:3] + b"\x1c" + plain[4:10] + b"\3\0abc" + b"name\0comment\0" + plain[10:]
    for end in range(len(data)):
        assert b"".join(decode([data[:end], data[end:]], "gzip")) == b"page"


def test_a_gzip_header_keeps_its_padding():
    with gzip.GzipFile("a" * 77, "wb", fileobj=(packed := io.BytesIO())) as file:
        file.write(b"old")
    decoder = decoder_for("gzip")
    encoder = decoder.encoder()
    assert b"".join(b"".join(decoder.feed(byte)) for byte in cut(packed.getvalue(), 1)) == b"old"
    data = encoder.encode(b"new") + encoder.finish()
    assert data[:88] == packed.getvalue()[:88]
    assert gzip.decompress(data) == b"new"


def test_the_names_in_a_header():
    assert codings_in("X-GZIP, none ,br,identity") == ["gzip", "br"]
