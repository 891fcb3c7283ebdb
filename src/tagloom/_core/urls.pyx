# cython: auto_pickle=False
"""The URLs in a tag or a value, and the shortcuts around the URL parser and the normalizer."""

cimport cython
from cpython.unicode cimport (
    PyUnicode_DATA,
    PyUnicode_DecodeUTF8,
    PyUnicode_GET_LENGTH,
    PyUnicode_New,
)
from libc.string cimport memcmp

from tagloom._core cimport c
from tagloom._core.attributes cimport Attributes, Tag
from tagloom._core.source cimport utf8_of, view_of


cdef extern from "Python.h":
    bint PyUnicode_IS_COMPACT_ASCII(object text)


cdef extern from "tokenizer/attributes.h" nogil:
    bint tl_attributes_next_distinct(c.tl_attribute_reader *reader, c.tl_attribute *attribute)
    bint tl_attributes_end(c.tl_attribute_reader *reader)


cdef extern from "urls/values.h" nogil:
    ctypedef struct tl_css_scanner:
        const uint8_t *settled

    ctypedef struct tl_url_reader:
        tl_css_scanner css

    ctypedef struct tl_url_span:
        tl_bytes written, url
        uint8_t quote
        c_bool is_cut

    tl_url_reader tl_urls_begin(tl_bytes value, tl_url_syntax syntax)
    bint tl_urls_next(tl_url_reader *reader, tl_url_span *span)
    bint tl_urls_end(tl_url_reader *reader)


cdef extern from "css/declarations.h" nogil:
    ctypedef struct tl_css_declaration:
        tl_bytes whole, name, value

    bint tl_css_next_declaration(tl_bytes *rest, tl_css_declaration *declaration)
    void tl_css_unescape(tl_bytes content, tl_buffer *out)


cdef extern from "urls/normal_url.h" nogil:
    size_t tl_normal_length(tl_bytes url, bint keeps_fragment)


ONE_URL, WORDS, LIST, SRCSET = TL_ONE_URL, TL_URL_WORDS, TL_URL_LIST, TL_SRCSET
REFRESH, CSS, MARKUP = TL_REFRESH, TL_CSS, TL_MARKUP

include "locating/values.pxi"
include "locating/plain.pxi"
include "locating/table.pxi"
