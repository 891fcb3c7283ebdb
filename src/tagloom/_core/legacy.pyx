# cython: auto_pickle=False
"""The loops over bytes that tagloom._encoding needs. This module lies below that package."""

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport uint8_t

from tagloom._core cimport c
from tagloom._core.c cimport tl_buffer, tl_bytes


cdef extern from "sniff/excerpt.h":
    bint tl_excerpt(tl_bytes page, tl_bytes vague, size_t most, tl_buffer *out)


cdef dict FAMILIES = {
    "single-byte": c.TL_SINGLE_BYTE,
    "double-byte": c.TL_DOUBLE_BYTE,
    "gb18030": c.TL_GB18030,
    "shift_jis": c.TL_SHIFT_JIS,
    "euc-jp": c.TL_EUC_JP,
}


cdef inline tl_bytes view_of(bytes data) noexcept:
    return tl_bytes(<const uint8_t *><const char *>data, len(data))


cdef class Decoder:
    """A legacy encoding's decoder. core/legacy/decoder.h describes the table."""

    def __cinit__(self, str family not None, list table not None):
        cdef size_t index, length = tl_legacy_table_length(FAMILIES[family])
        if <size_t>len(table) != length:
            raise ValueError(f"the table needs {length} code points, not {len(table)}")
        self.table = <uint32_t *>c.tl_reallocate(NULL, length * sizeof(uint32_t))
        if self.table == NULL:
            raise MemoryError
        for index in range(length):
            self.table[index] = table[index]
        self.encoding = tl_legacy_encoding(FAMILIES[family], self.table)

    def __dealloc__(self):
        c.tl_free(self.table)

    def decode(self, data):
        cdef bytes run = bytes(data)
        cdef tl_buffer out = tl_buffer(NULL, 0, 0, False)
        self.encoding.decode(self.encoding.client, view_of(run), &out)
        try:
            if out.failed:
                raise MemoryError
            return PyUnicode_DecodeUTF8(<const char *>out.data, out.length, NULL)
        finally:
            c.tl_buffer_free(&out)


def excerpt(bytes page not None, bytes vague not None, size_t most):
    """About `most` bytes of text around bytes beyond ASCII; None if all of those are `vague`."""
    cdef tl_buffer out = tl_buffer(NULL, 0, 0, False)
    cdef bint is_telling = tl_excerpt(view_of(page), view_of(vague), most, &out)
    try:
        if out.failed:
            raise MemoryError
        return out.data[:out.length] if is_telling else None
    finally:
        c.tl_buffer_free(&out)
