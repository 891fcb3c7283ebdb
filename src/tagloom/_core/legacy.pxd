from libc.stdint cimport uint32_t

from tagloom._core.c cimport tl_encoding, tl_encoding_family


cdef extern from "legacy/decoder.h":
    size_t tl_legacy_table_length(tl_encoding_family family)
    tl_encoding tl_legacy_encoding(tl_encoding_family family, const uint32_t *table)


cdef class Decoder:
    cdef tl_encoding encoding  # it lasts as long as the decoder
    cdef uint32_t *table
