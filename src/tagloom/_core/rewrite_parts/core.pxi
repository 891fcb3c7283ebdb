# What the rewriter uses of the core.

from libc.stdint cimport UINT64_MAX, uint8_t, uint32_t, uint64_t

from tagloom._core cimport c
from tagloom._core.attributes cimport (
    Attributes,
    Tag,
    check_comment,
    check_raw_text,
    checked_str,
    escaped_text,
    renamed_tag,
    taken,
    tl_tag_open,
)
from tagloom._core.c cimport c_bool, tl_buffer, tl_bytes, tl_context, tl_name
from tagloom._core.select cimport Program, tl_program
from tagloom._core.source cimport (
    Codec,
    Driver,
    Engine,
    Input,
    copy_of,
    element_name,
    utf8_of,
    view_of,
)


cdef extern from "tables.h":
    enum:
        TL_BODY
        TL_HEAD
        TL_HTML
        TL_FRAMESET
        TL_NOSCRIPT
        TL_P
        TL_PLAINTEXT
        TL_SELECT
        TL_TEMPLATE
        TL_IS_CONTAINER
        TL_IS_FORMATTING
        TL_IS_HEADING
        TL_IS_HEAD_CONTENT
        TL_IS_MAY_STAY_OPEN
        TL_IS_NEWLINE_IGNORING
        TL_IS_SPECIAL
        TL_IS_TABLE_PART


cdef extern from "rewrite/journal.h":
    enum:
        TL_EVENT_OPEN
        TL_EVENT_CLOSE
        TL_EVENT_MOVE
        TL_EVENT_END_TAG_READ
        TL_EVENT_LATE_TAG
        TL_EVENT_LEAF
        TL_EVENT_STRAY
        TL_EVENT_SKIPPED
        TL_EVENT_IMPLIED_END
        TL_EVENT_END
        TL_EVENT_EMPTY
        TL_EVENT_IN_TEMPLATE
        TL_EVENT_WAITS
        TL_EVENT_LATE
        TL_EVENT_CONTINUES
        TL_EVENT_UNFINISHED
        TL_EVENT_COPIED
        TL_EVENT_AWAITS_TAG

    ctypedef struct tl_event:
        uint64_t start, end, tag_offset, late_tag
        uint32_t before_content, after_content, element, parent, match_count
        tl_name name
        uint8_t kind, flags, origin, token_kind, space, decoding

    ctypedef struct tl_stream:
        c.tl_sink sink

    ctypedef struct tl_journal:
        tl_stream stream
        uint64_t next, tail
        bint has_ended, may_rest

    bint tl_journal_init(
        tl_journal *journal, tl_context *context, const tl_program *program, const c_bool *whole
    )
    void tl_journal_free(tl_journal *journal)
    bint tl_journal_record(tl_journal *journal, c.tl_tokenizer *tokenizer, c.tl_builder *builder)
    void tl_journal_rest(tl_journal *journal, c.tl_handle innermost)
    const tl_event *tl_journal_at(const tl_journal *journal, uint64_t position)
    size_t tl_event_size(const tl_event *event)
    const uint32_t *tl_event_matches(const tl_event *event)
    tl_bytes tl_event_name(const tl_event *event)
    tl_bytes tl_event_tag(const tl_event *event)


cdef extern from "rewrite/raw_text.h":
    ctypedef struct tl_raw_text:
        tl_context context

    void tl_raw_text_begin(tl_raw_text *reader, tl_bytes element_name)
    void tl_raw_text_free(tl_raw_text *reader)
    bint tl_raw_text_add(tl_raw_text *reader, tl_bytes contents)
    bint tl_raw_text_ends(tl_raw_text *reader, tl_bytes end_tag)


cdef inline uint32_t categories_of(const tl_event *event) noexcept:
    return c.tl_categories(event.name) if event.space == c.TL_NAMESPACE_HTML else 0
