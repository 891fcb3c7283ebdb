# Encodings, and the core's bytes as Python strings.

cimport cython
from cpython.unicode cimport (
    PyUnicode_2BYTE_KIND,
    PyUnicode_DATA,
    PyUnicode_DecodeUTF8,
    PyUnicode_GET_LENGTH,
    PyUnicode_KIND,
    PyUnicode_New,
)
from libc.stdint cimport UINT64_MAX, uint16_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from tagloom._core cimport c
from tagloom._core.c cimport tl_buffer
from tagloom._core.legacy cimport Decoder


cdef extern from "Python.h":
    bint PyUnicode_IS_COMPACT_ASCII(object text)


cdef extern from "utf8/utf8.h":
    size_t tl_utf8_from_ucs2(const uint16_t *code_points, size_t count, uint8_t *out)


cdef extern from "tokenizer/attribute_name.h":
    tl_bytes tl_attribute_name(
        const tl_context *context, tl_bytes raw, tl_namespace space, tl_buffer *scratch
    )


cdef extern from "select/words.h":
    tl_bytes tl_word_list(const tl_context *context, tl_bytes raw, tl_buffer *scratch)


cdef enum:
    NAME_SLOT_BITS = 10
    LONGEST_CACHED_NAME = 40
    LONGEST_SHORT_TEXT = 256

# ASCII names, each in the slot of its hash until another one takes it. It needs a GIL.
cdef list recent_names = [""] * (1 << NAME_SLOT_BITS)


cdef bytes utf8_of(str text):
    cdef size_t length = len(text)
    cdef uint8_t *utf8
    if PyUnicode_IS_COMPACT_ASCII(text):
        return copy_of(tl_bytes(<const uint8_t *>PyUnicode_DATA(text), length))
    if PyUnicode_KIND(text) != PyUnicode_2BYTE_KIND:
        return text.encode("utf-8", "surrogatepass")
    utf8 = <uint8_t *>c.tl_reallocate(NULL, 3 * length)
    if utf8 == NULL:
        raise MemoryError
    try:
        length = tl_utf8_from_ucs2(<const uint16_t *>PyUnicode_DATA(text), length, utf8)
        return copy_of(tl_bytes(utf8, length))
    finally:
        c.tl_free(utf8)


cdef inline bint is_short_ascii(tl_bytes text) noexcept:
    """CPython's decoder takes most such text a byte at a time, as it wants aligned words."""
    cdef uint64_t word, all_bits
    cdef size_t at = 0
    if not sizeof(word) <= text.length <= LONGEST_SHORT_TEXT:
        return False
    memcpy(&all_bits, text.data + text.length - sizeof(word), sizeof(word))
    while at + sizeof(word) < text.length:
        memcpy(&word, text.data + at, sizeof(word))
        all_bits |= word
        at += sizeof(word)
    return not all_bits & 0x8080808080808080ULL


@cython.final
cdef class Codec:
    """An encoding, as the core and the rest of the package use it."""

    cdef str string(self, tl_bytes utf8):
        if is_short_ascii(utf8):
            text = PyUnicode_New(utf8.length, 0x7F)
            memcpy(PyUnicode_DATA(text), utf8.data, utf8.length)
            return <str>text
        if self.is_text:
            return PyUnicode_DecodeUTF8(<const char *>utf8.data, utf8.length, "surrogatepass")
        return PyUnicode_DecodeUTF8(<const char *>utf8.data, utf8.length, "replace")

    @cython.boundscheck(False)
    cdef str name_string(self, tl_bytes utf8):
        cdef unsigned digest = 0, all_bits = 0
        cdef size_t index
        cdef str name
        if FREE_THREADED or utf8.length > LONGEST_CACHED_NAME:
            return self.string(utf8)
        for index in range(utf8.length):
            digest = digest * 31 + utf8.data[index]
            all_bits |= utf8.data[index]
        if all_bits >= 0x80:
            return self.string(utf8)
        index = (digest * 0x9E3779B1U) >> (32 - NAME_SLOT_BITS)
        name = <str>recent_names[index]
        if (
            <size_t>PyUnicode_GET_LENGTH(name) != utf8.length
            or memcmp(PyUnicode_DATA(name), utf8.data, utf8.length) != 0
        ):
            name = self.string(utf8)
            recent_names[index] = name
        return name

    cdef str decode(self, tl_bytes raw, unsigned decoding):
        cdef tl_buffer scratch = tl_buffer(NULL, 0, 0, False)
        cdef tl_bytes utf8 = c.tl_decoded(&self.encoding, raw, decoding, &scratch)
        try:
            if scratch.failed:
                raise MemoryError
            return self.string(utf8)
        finally:
            c.tl_buffer_free(&scratch)

    cpdef bytes to_core(self, str text, bint references=True):
        """New text as the core's bytes, with references for what the encoding lacks."""
        if self.is_text or text.isascii():
            return utf8_of(text)
        if self is UTF8:
            try:
                return text.encode()
            except UnicodeEncodeError:
                pass  # It has a lone surrogate.
        from tagloom._encoding import charsets

        charset = charsets.ASCII if self is UNDECIDED else charsets.charset_named(self.name)
        text = charset.fit(text, references)
        return text.encode() if self.is_transcoded else charset.encode(text)

    cpdef object from_core(self, bytes data):
        """New or edited bytes of the core, as the source would have them."""
        if self.is_text:
            return data.decode("utf-8", "surrogatepass")
        if self.is_transcoded:
            return self.charset.encode(self.charset.fit(data.decode("utf-8", "replace"), True))
        return data


cdef Codec new_utf8_codec(bint is_text):
    cdef Codec codec = Codec.__new__(Codec)
    codec.name = "utf-8"
    codec.is_text = is_text
    return codec


cdef Codec UTF8 = new_utf8_codec(False)
cdef Codec TEXT = new_utf8_codec(True)
cdef Codec UNDECIDED = new_utf8_codec(False)

# Never emptied: the core borrows these codecs.
cdef dict codecs_by_name = {"utf-8": UTF8}


cdef Codec codec_named(str name):
    if name in codecs_by_name:
        return codecs_by_name[name]
    from tagloom._encoding.charsets import charset_named

    cdef Codec codec = Codec.__new__(Codec)
    codec.name = name
    codec.charset = charset_named(name)
    codec.is_transcoded = codec.charset.decoder is None
    if not codec.is_transcoded:
        codec.encoding = (<Decoder?>codec.charset.decoder).encoding
    return codecs_by_name.setdefault(name, codec)


def codec_for(label):
    """The codec for a caller's label. An unknown one raises an error that names it."""
    if not isinstance(label, str):
        raise TypeError(f"encoding must be a str such as 'utf-8', not {type(label).__name__}")
    name = label.lower()
    if name in codecs_by_name:
        return codecs_by_name[name]
    from tagloom._encoding.labels import name_given

    return codec_named(name_given(label))


cdef Codec codec_in_meta(tl_bytes label):
    if c.tl_equal_ignoring_case(label, c.tl_bytes_of("utf-8")):
        return UTF8
    from tagloom._encoding.labels import name_in_meta

    name = name_in_meta(UTF8.string(label))
    return None if name is None else codec_named(name)


cdef list known_names_in(tl_namespace space):
    cdef tl_names no_others
    memset(&no_others, 0, sizeof(no_others))
    return [
        intern(UTF8.string(c.tl_name_text(&no_others, name, space)))
        for name in range(c.TL_KNOWN_NAMES)
    ]


cdef list KNOWN_NAMES = known_names_in(c.TL_NAMESPACE_HTML)


cdef str element_name(const tl_names *names, tl_name name, tl_namespace space, Codec codec):
    if name < c.TL_KNOWN_NAMES and space != c.TL_NAMESPACE_SVG:
        return <str>KNOWN_NAMES[name]
    return codec.name_string(c.tl_name_text(names, name, space))


cdef dict attributes_of(const tl_context *context, Codec codec, tl_bytes tag, tl_namespace space):
    cdef c.tl_attribute_reader reader
    cdef c.tl_attribute attribute
    cdef tl_buffer scratch = tl_buffer(NULL, 0, 0, False)
    cdef tl_bytes utf8
    cdef dict attributes = {}
    c.tl_attributes_begin(&reader, context, tag)
    try:
        while c.tl_attributes_next(&reader, &attribute):
            name = codec.name_string(tl_attribute_name(context, attribute.name, space, &scratch))
            utf8 = c.tl_decoded(&context.encoding, attribute.value, c.TL_DECODE_ATTRIBUTE, &scratch)
            if scratch.failed:
                raise MemoryError
            attributes.setdefault(name, codec.string(utf8))
        return attributes
    finally:
        c.tl_buffer_free(&scratch)


cdef list words_of(str text):
    for space in ("\t", "\n", "\f", "\r"):
        text = text.replace(space, " ")
    return [word for word in text.split(" ") if word]


cdef list class_names(str value):
    return [] if value is None else list(dict.fromkeys(words_of(value)))


cdef list classes_of(const tl_context *context, Codec codec, tl_bytes tag):
    cdef c.tl_attribute attribute
    cdef tl_buffer scratch = tl_buffer(NULL, 0, 0, False)
    cdef tl_bytes utf8 = c.tl_bytes_of("")
    try:
        if c.tl_find_attribute(context, tag, c.tl_bytes_of("class"), &scratch, &attribute):
            utf8 = tl_word_list(context, attribute.value, &scratch)
        if scratch.failed:
            raise MemoryError
        return class_names(codec.string(utf8))
    finally:
        c.tl_buffer_free(&scratch)
