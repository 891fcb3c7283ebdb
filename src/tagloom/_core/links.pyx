"""The elements of a stream that may hold links, and the shortcut around the URL parser."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_New
from libc.stdint cimport UINT16_MAX, UINT64_MAX, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memset

from tagloom._core cimport c
from tagloom._core.c cimport c_bool, tl_buffer, tl_bytes, tl_context, tl_name, tl_sink, tl_token
from tagloom._core.select cimport Program, tl_program
from tagloom._core.source cimport Codec, Driver, Engine, attributes_of, copy_of, utf8_of, view_of

from tagloom._core.source import codec_for


cdef extern from "links/plain_url.h" nogil:
    ctypedef struct tl_base_url:
        pass

    tl_base_url tl_split_base_url(tl_bytes url)
    bint tl_join_plain_url(const tl_base_url *base, tl_bytes reference, tl_buffer *out)


cdef extern from "links/finder.h" nogil:
    enum:
        TL_LONGEST_CONTENT
        TL_RUN_TEXT
        TL_RUN_ALT
        TL_RUN_HIDDEN_START
        TL_RUN_HIDDEN_END
        TL_CANDIDATE_LINK
        TL_CANDIDATE_DIRECTIVE
        TL_CANDIDATE_COMMENT
        TL_CANDIDATE_COPY
        TL_CANDIDATE_SEVERAL
        TL_CANDIDATE_OPEN
        TL_CANDIDATE_CUT

    ctypedef enum tl_link_role:
        TL_ROLE_ATTRIBUTE
        TL_ROLE_BODY
        TL_ROLE_DIRECTIVE

    ctypedef struct tl_link_rule:
        tl_bytes tag
        tl_bytes attribute
        tl_name atom
        tl_link_role role

    ctypedef struct tl_link_query:
        const tl_link_rule *rules
        size_t rule_count
        const tl_program *program
        size_t selecting
        c_bool wants_data, wants_comments

    ctypedef struct tl_link_values:
        uint32_t start, end, rel_start, rel_end

    ctypedef struct tl_candidate:
        uint64_t offset, line, column, source_start, source_end, text_start
        uint32_t markup_length, text_length
        tl_link_values values
        uint16_t rule
        uint8_t space, flags

    ctypedef struct tl_finder:
        uint64_t first, next, source_start, source_end

    void tl_link_query_index(tl_link_query *query)
    bint tl_finder_init(
        tl_finder *finder, tl_context *context, c.tl_tokenizer *tokenizer, const tl_link_query *
    )
    void tl_finder_free(tl_finder *finder)
    bint tl_finder_read(tl_finder *finder, const c.tl_builder *builder, tl_token *token)
    void tl_finder_see(tl_finder *finder, const tl_token *token)
    tl_candidate *tl_finder_at(const tl_finder *finder, uint64_t number)
    tl_bytes tl_candidate_markup(const tl_finder *finder, const tl_candidate *candidate)
    tl_bytes tl_candidate_text(const tl_finder *finder, const tl_candidate *candidate)
    tl_bytes tl_candidate_text_and_more(const tl_finder *finder, const tl_candidate *candidate)
    void tl_finder_drop(tl_finder *finder, size_t count)


cdef enum:
    # One step reads about this many bytes, so that a source in one piece also streams.
    STEP = 1 << 16
    MOST_TAKEN = 128
    LONGEST_OWN_TEXT = 256

LONGEST_CONTENT = TL_LONGEST_CONTENT
BREAK = "\0" + chr(TL_RUN_TEXT)
ALT = "\0" + chr(TL_RUN_ALT)
HIDDEN_START = "\0" + chr(TL_RUN_HIDDEN_START)
HIDDEN_END = "\0" + chr(TL_RUN_HIDDEN_END)

cdef Codec UTF8 = codec_for("utf-8")

include "links_parts/candidate.pxi"
include "links_parts/finder.pxi"
include "links_parts/shortcut.pxi"
