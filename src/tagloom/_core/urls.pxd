"""Where URLs are, for other modules. The headers under core/urls hold the contracts."""

cimport cython
from libc.stdint cimport uint8_t

from tagloom._core.c cimport c_bool, tl_buffer, tl_bytes, tl_context, tl_name, tl_namespace
from tagloom._core.source cimport Codec


cdef extern from "urls/places.h" nogil:
    ctypedef enum tl_url_syntax:
        TL_ONE_URL
        TL_URL_WORDS
        TL_URL_LIST
        TL_SRCSET
        TL_REFRESH
        TL_CSS
        TL_MARKUP

    ctypedef struct tl_url_place:
        tl_bytes tag, attribute, if_attribute, if_value
        tl_url_syntax syntax
        c_bool is_only_in_svg

    ctypedef struct tl_url_table:
        pass

    ctypedef struct tl_url_holder:
        const tl_context *context
        tl_bytes tag
        tl_name name
        tl_namespace space
        tl_buffer *scratch
        const tl_url_place *unmet

    tl_name tl_name_of_element(tl_name tag_name, tl_namespace space)
    void tl_url_table_index(tl_url_table *table, tl_url_place *places, size_t count)
    const tl_url_place *tl_url_place_of(
        const tl_url_table *table, tl_url_holder *holder, tl_bytes attribute
    )


cdef extern from "urls/plain_url.h" nogil:
    ctypedef struct tl_base_url:
        pass

    ctypedef struct tl_plain_url:
        pass

    tl_base_url tl_split_base_url(tl_bytes url)
    bint tl_join_plain_url(const tl_base_url *base, tl_bytes reference, tl_plain_url *url)
    size_t tl_plain_url_length(const tl_plain_url *url)
    void tl_write_plain_url(const tl_plain_url *url, uint8_t *out)
    bint tl_needs_no_base(const tl_base_url *base, tl_bytes reference)
    bint tl_has_scheme(tl_bytes reference, tl_bytes scheme)


@cython.final
cdef class Table:
    cdef tl_url_table table
    cdef tl_url_place *places
    cdef list borrowed

    cdef tl_bytes kept(self, str name) except *
    # The name, syntax and decoded value of each attribute that has a place.
    cdef list values_in(self, const tl_context *context, Codec codec, tl_bytes tag, int space)


@cython.final
cdef class PlainBase:
    cdef bytes url
    cdef tl_base_url base

    # None if only the URL parser can tell.
    cdef str joined_to(self, tl_bytes reference)
