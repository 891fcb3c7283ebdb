# The core's editor.

cdef extern from "rewrite/editor.h":
    enum:
        TL_HTML
        TL_EVENT_MOVE
        TL_EVENT_IN_TEMPLATE
        TL_EVENT_CONTINUES
        TL_SCOPE_HAS_TEXT
        TL_SCOPE_HAS_COMMENTS
        TL_SCOPE_TAKES_LINES
        TL_SCOPE_BITS

    ctypedef struct tl_event:
        uint64_t start
        uint32_t match_count
        tl_name name
        uint8_t kind, flags, origin, token_kind, space, decoding

    const uint32_t *tl_event_matches(const tl_event *event)

    ctypedef struct tl_stream:
        c.tl_sink sink

    ctypedef struct tl_journal:
        tl_stream stream
        bint has_ended

    bint tl_journal_init(
        tl_journal *journal, tl_context *context, const tl_program *program, const c_bool *whole
    )
    void tl_journal_confine_noscript(tl_journal *journal, c.tl_builder *builder)
    bint tl_journal_record(tl_journal *journal, c.tl_tokenizer *tokenizer, c.tl_builder *builder)

    ctypedef enum tl_fate:
        TL_KEPT
        TL_UNWRAPPED
        TL_REMOVED

    ctypedef enum tl_spot:
        TL_BEFORE
        TL_INSTEAD
        TL_FIRST
        TL_LAST
        TL_AFTER

    ctypedef struct tl_edit:
        tl_fate fate
        unsigned spots
        c_bool drops_content
        tl_bytes tag, name, text
        void *node

    ctypedef struct tl_block_change:
        c_bool ends_branch, continues
        uint64_t branch_start, innermost_start

    ctypedef struct tl_editor_client:
        tl_edit *(*element)(void *, const tl_event *, tl_bytes, tl_bytes) noexcept
        tl_edit *(*late_tag)(void *, const tl_event *, tl_bytes) noexcept
        tl_edit *(*leaf)(
            void *, const tl_event *, uint32_t, tl_bytes, tl_name, tl_named, c_bool
        ) noexcept
        tl_edit *(*end)(void *) noexcept
        void (*insert)(void *, tl_edit *, tl_spot) noexcept
        void (*hold)(void *, tl_edit *) noexcept
        void (*release)(void *, tl_edit *) noexcept
        uint32_t (*scope)(void *, uint32_t, const tl_event *) noexcept
        tl_block_change (*meet_code)(void *, tl_bytes, uint64_t) noexcept
        void (*pass_code)(void *, c_bool) noexcept
        void (*restore_blocks)(void *, uint64_t) noexcept
        void *client

    ctypedef struct tl_editor:
        tl_journal journal
        tl_writer writer
        tl_editor_client client
        uint32_t top_scope, template_scope
        c_bool has_end_handlers
        uint64_t read_until

    void tl_editor_begin(tl_editor *editor, const tl_named *within)
    void tl_editor_free(tl_editor *editor)
    void tl_editor_replay(tl_editor *editor)
    void tl_editor_text_within(const tl_editor *editor, tl_buffer *out) noexcept
    void tl_editor_source_within(const tl_editor *editor, tl_buffer *out) noexcept


ctypedef void (*Lookahead)(const tl_editor *editor, tl_buffer *out) noexcept
