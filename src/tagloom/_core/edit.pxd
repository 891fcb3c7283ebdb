"""The core's editing module. Its headers hold the contracts."""

from libc.stdint cimport uint8_t, uint64_t

from tagloom._core.c cimport (
    c_bool,
    tl_buffer,
    tl_builder,
    tl_bytes,
    tl_context,
    tl_name,
    tl_namespace,
    tl_syntax,
    tl_token,
    tl_tokenizer,
)


cdef extern from "edit/questions.h":
    ctypedef struct grammar_tables "tl_grammar":
        pass

    const grammar_tables *tl_slippers_grammar(const tl_builder *builder)

    ctypedef struct tl_dialect:
        const tl_context *context
        const grammar_tables *grammar

    ctypedef enum tl_holding:
        TL_HOLDS_MARKUP
        TL_HOLDS_NOTHING
        TL_HOLDS_RAW_TEXT
        TL_HOLDS_ESCAPABLE_TEXT

    ctypedef struct tl_named:
        tl_bytes name
        tl_namespace space

    tl_holding tl_holding_of(const tl_dialect *dialect, tl_named element)
    bint tl_ignores_newline(const tl_dialect *dialect, tl_name name, tl_namespace space)


cdef extern from "edit/spelling.h":
    ctypedef struct tl_encoder:
        void (*encode)(
            void *client, tl_bytes utf8, c_bool may_use_references, tl_buffer *out
        ) noexcept
        void *client


cdef extern from "edit/seam.h":
    ctypedef struct tl_joint:
        uint8_t length, replaced

    ctypedef enum tl_ending:
        TL_ENDS_IN_CUT_END_TAG
        TL_ENDS_IN_NEWLINE_IGNORER

    ctypedef struct tl_seam:
        tl_ending ending
        c_bool is_in_raw_text, escapes_line_feed

    void tl_seam_pass(tl_seam *seam, const tl_syntax *syntax, tl_bytes written)
    tl_joint tl_seam_joint(const tl_seam *seam, const tl_syntax *syntax, tl_bytes next)
    tl_bytes tl_joint_bytes(const tl_joint *joint)
    bint tl_ends_in_cut_tag(const tl_token *token)
    size_t tl_leading_newline(tl_bytes text, unsigned decoding)


cdef extern from "edit/raw_text.h":
    ctypedef struct tl_raw_text:
        c_bool is_open, is_edited
        tl_context context

    void tl_raw_text_begin(tl_raw_text *reader, tl_bytes element_name)
    void tl_raw_text_free(tl_raw_text *reader)
    bint tl_raw_text_add(tl_raw_text *reader, tl_bytes contents)
    bint tl_raw_text_ends(tl_raw_text *reader)


cdef extern from "edit/writer.h":
    const uint64_t TL_NEW_BYTES

    ctypedef struct tl_output:
        tl_context *context
        const tl_tokenizer *tokenizer
        void (*emit)(void *client, tl_bytes bytes, uint64_t offset) noexcept
        void *client
        uint64_t unwritten, done

    void tl_output_flush(tl_output *output)
    void tl_output_write(tl_output *output, tl_bytes bytes)

    ctypedef enum tl_refusal:
        TL_NOT_REFUSED
        TL_WOULD_END_RAW_TEXT
        TL_FOLLOWS_PLAINTEXT
        TL_CROSSES_BLOCK

    ctypedef struct tl_writer:
        tl_output output
        tl_dialect dialect
        tl_encoder encoder
        tl_refusal refusal
        tl_buffer refused_name

    void tl_writer_trusted_markup(tl_writer *writer, tl_bytes markup)
    void tl_writer_text(tl_writer *writer, tl_bytes text)


cdef inline object error_for_refusal(tl_refusal refusal, str tag):
    if refusal == TL_FOLLOWS_PLAINTEXT:
        return ValueError("nothing can be written after <plaintext>, which has no end tag")
    if refusal == TL_CROSSES_BLOCK:
        return ValueError(
            f"this edit of <{tag}> would cut a block of template code, or take what follows one: "
            "its tags are not balanced within each branch; edit its attributes, or edit it by hand"
        )
    return ValueError(
        f"the edited contents of <{tag}> would end it, or keep it from ending; "
        "nothing can be escaped there"
    )
