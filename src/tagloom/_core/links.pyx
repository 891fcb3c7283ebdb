# cython: auto_pickle=False
"""The elements of a stream or a tree that may hold links, and links made from them."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.object cimport PyObject, PyTypeObject
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH
from libc.stdint cimport INT32_MAX, UINT64_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memset

from tagloom._core cimport c
from tagloom._core.c cimport c_bool, tl_buffer, tl_bytes, tl_context, tl_name, tl_sink, tl_token
from tagloom._core.dom cimport (
    TL_DOCUMENT,
    TL_NODE_CREATED,
    TL_NODE_OWNS_BYTES,
    hold_tree_of,
    lasting_notes_on_tree,
    let_go_of_tree,
    notes_on_tree,
    page_of_tree,
    tl_dom,
    tl_node_id,
)
from tagloom._core.select cimport Program, tl_program
from tagloom._core.source cimport (
    Codec,
    Driver,
    Engine,
    Page,
    attributes_of,
    copy_of,
    utf8_of,
    view_of,
)
from tagloom._core.urls cimport PlainBase, Table, tl_name_of_element, tl_url_place, tl_url_table

from tagloom._core.source import codec_for


cdef extern from "Python.h":
    bint PyUnicode_IS_COMPACT_ASCII(object text)


cdef extern from "tokenizer/attributes.h" nogil:
    bint tl_attributes_next_distinct(c.tl_attribute_reader *reader, c.tl_attribute *attribute)
    bint tl_attributes_end(c.tl_attribute_reader *reader)


cdef extern from "links/queue.h" nogil:
    enum:
        TL_CANDIDATE_LINK
        TL_CANDIDATE_DIRECTIVE
        TL_CANDIDATE_COMMENT
        TL_CANDIDATE_COPY
        TL_CANDIDATE_BODY
        TL_CANDIDATE_OPEN
        TL_CANDIDATE_CUT

    ctypedef enum tl_content_reading:
        TL_READ_SHOWN
        TL_READ_ALT
        TL_READ_BODY
        TL_READ_ALL

    ctypedef struct tl_link_rule:
        tl_bytes tag, attribute

    ctypedef struct tl_link_query:
        const tl_url_table *table
        tl_link_rule *rules
        size_t rule_count
        const tl_program *program
        size_t selecting
        c_bool wants_data, wants_all_text, wants_comments

    ctypedef struct tl_link_values:
        const tl_url_place *place
        uint32_t start, end, rel_start, rel_end

    ctypedef struct tl_candidate:
        uint64_t offset, line, column, source_start, source_end, text_start
        uint32_t markup_length, text_length
        tl_link_values values
        unsigned look
        uint8_t space, flags

    ctypedef struct tl_link_queue:
        uint64_t first, next
        const tl_link_query *query

    void tl_link_query_index(tl_link_query *query)
    void tl_link_queue_init(tl_link_queue *queue, tl_context *context, const tl_link_query *query)
    void tl_link_queue_free(tl_link_queue *queue)
    tl_candidate *tl_link_queue_at(const tl_link_queue *queue, uint64_t number)
    void tl_link_queue_drop(tl_link_queue *queue, size_t count)
    tl_bytes tl_candidate_markup(const tl_link_queue *queue, const tl_candidate *candidate)
    tl_bytes tl_candidate_content(const tl_link_queue *queue, const tl_candidate *candidate)
    tl_bytes tl_candidate_content_and_more(const tl_link_queue *queue, const tl_candidate *)
    void tl_read_content(tl_bytes content, unsigned look, tl_content_reading, tl_buffer *out)
    void tl_fold_to_one_line(tl_buffer *text)


cdef Codec UTF8 = codec_for("utf-8")

include "linking/query.pxi"
include "linking/candidate.pxi"
include "linking/stream.pxi"
include "linking/tree.pxi"
include "linking/link.pxi"
include "linking/columns.pxi"
