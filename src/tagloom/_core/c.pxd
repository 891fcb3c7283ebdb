"""The core's tokenizer, browser's builder and base types. Their headers hold the contracts."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t, uintptr_t


cdef extern from "<stdbool.h>":
    ctypedef bint c_bool "bool"


cdef extern from "base/memory.h" nogil:
    void *tl_reallocate(void *block, size_t size)
    void *tl_allocate_zeroed(size_t size)
    void tl_free(void *block)
    bint tl_grow(void *items_address, size_t *capacity, size_t needed, size_t item_size)


cdef extern from "base/bytes.h" nogil:
    ctypedef struct tl_bytes:
        const uint8_t *data
        size_t length

    tl_bytes tl_bytes_between(const uint8_t *start, const uint8_t *end)
    const uint8_t *tl_find(const uint8_t *p, const uint8_t *end, uint8_t byte)
    tl_bytes tl_bytes_of(const char *text)
    bint tl_is_space(int c)
    bint tl_is_alpha(int c)
    bint tl_is_alphanumeric(int c)
    bint tl_equal_ignoring_case(tl_bytes a, tl_bytes b)


cdef extern from "base/buffer.h" nogil:
    ctypedef struct tl_buffer:
        uint8_t *data
        size_t length
        size_t capacity
        c_bool failed

    void tl_buffer_free(tl_buffer *buffer)
    bint tl_buffer_reserve(tl_buffer *buffer, size_t extra)
    void tl_buffer_append(tl_buffer *buffer, tl_bytes bytes)
    void tl_buffer_append_byte(tl_buffer *buffer, uint8_t byte)
    tl_bytes tl_buffer_bytes(const tl_buffer *buffer)


cdef extern from "base/encoding.h" nogil:
    ctypedef enum tl_encoding_family:
        TL_UTF8
        TL_SINGLE_BYTE
        TL_DOUBLE_BYTE
        TL_GB18030
        TL_SHIFT_JIS
        TL_EUC_JP

    ctypedef struct tl_encoding:
        tl_encoding_family family
        void (*decode)(void *client, tl_bytes run, tl_buffer *out) noexcept nogil
        void *client

    ctypedef struct tl_position:
        uint64_t offset
        uint64_t characters
        uint64_t line
        uint64_t column
        c_bool after_cr

    const tl_position TL_FIRST_POSITION

    void tl_position_advance(tl_position *position, tl_encoding_family family, tl_bytes bytes)


cdef extern from "base/names.h" nogil:
    ctypedef uint32_t tl_name

    # A module that needs particular atoms or categories declares them itself.
    enum:
        TL_NO_NAME
        TL_KNOWN_NAMES

    ctypedef enum tl_namespace:
        TL_NAMESPACE_HTML
        TL_NAMESPACE_SVG
        TL_NAMESPACE_MATHML

    ctypedef struct tl_names:
        pass

    tl_name tl_known_name(tl_bytes text)
    tl_name tl_names_add(tl_names *names, tl_bytes text)
    tl_bytes tl_name_text(const tl_names *names, tl_name name, tl_namespace space)
    tl_bytes tl_adjust_attribute_name(tl_bytes name, tl_namespace space)
    uint32_t tl_categories(tl_name name)


cdef extern from "base/token.h" nogil:
    ctypedef enum tl_token_kind:
        TL_TOKEN_TEXT
        TL_TOKEN_START_TAG
        TL_TOKEN_END_TAG
        TL_TOKEN_COMMENT
        TL_TOKEN_DOCTYPE
        TL_TOKEN_INSTRUCTION
        TL_TOKEN_OPAQUE
        TL_TOKEN_CRUFT
        TL_TOKEN_BOM
        TL_TOKEN_END

    enum:
        TL_DECODE_REFERENCES
        TL_DECODE_IN_ATTRIBUTE
        TL_DECODE_KEEP_NUL
        TL_DECODE_DROP_NUL
        TL_DECODE_DROP_EMPTY_END_TAGS
        TL_DECODE_RAW
        TL_DECODE_ATTRIBUTE
        TL_DECODE_DATA
        TL_DECODE_CDATA

    enum:
        TL_TOKEN_SELF_CLOSING
        TL_TOKEN_CONTINUES

    ctypedef struct tl_token:
        tl_bytes raw
        uint64_t offset
        size_t content_start
        size_t content_end
        tl_name name
        uint8_t kind
        uint8_t flags
        uint8_t decoding

    tl_bytes tl_token_content(const tl_token *token)


cdef extern from "base/context.h" nogil:
    ctypedef enum tl_status:
        TL_OK
        TL_OUT_OF_MEMORY
        TL_CLIENT_FAILED
        TL_TOO_MANY_OPEN_ELEMENTS
        TL_TOO_MANY_ATTRIBUTES
        TL_TOO_MUCH_HELD_BACK
        TL_TOO_MUCH_CLONED
        TL_TOO_MUCH_TREE_INPUT

    ctypedef struct tl_limits:
        uint64_t open_elements
        uint64_t attributes
        uint64_t held_bytes
        uint64_t cloned_bytes
        uint64_t cloned_ratio
        uint64_t tree_bytes

    ctypedef struct tl_delimiter:
        tl_bytes open
        tl_bytes close

    enum:
        TL_MOST_DELIMITERS

    ctypedef struct tl_syntax:
        c_bool recover_quotes
        c_bool keep_case
        const tl_delimiter *delimiters
        size_t delimiter_count

    ctypedef enum tl_repair_kind:
        TL_REPAIR_VIRTUAL_START
        TL_REPAIR_VIRTUAL_END
        TL_REPAIR_CRUFT
        TL_REPAIR_FOSTERED
        TL_REPAIR_ADOPTED
        TL_REPAIR_REOPENED

    ctypedef struct tl_report:
        int code
        tl_position at
        const tl_token *token
        tl_name element
        tl_namespace space
        uint64_t opened_offset
        uint64_t opened_line
        uint64_t opened_column
        uint32_t rule

    ctypedef struct tl_reporter:
        void (*error)(void *client, const tl_report *report) noexcept nogil
        void (*repair)(void *client, const tl_report *report) noexcept nogil
        void *client

    ctypedef struct tl_context:
        tl_status status
        tl_limits limits
        tl_encoding encoding
        tl_syntax syntax
        tl_reporter reporter
        tl_names names
        c_bool scripting

    void tl_fail(tl_context *context, tl_status status)
    void tl_context_free(tl_context *context)


cdef extern from "base/sink.h" nogil:
    ctypedef uintptr_t tl_handle

    ctypedef struct tl_place:
        tl_handle parent
        tl_handle before

    ctypedef enum tl_origin:
        TL_FROM_TAG
        TL_FROM_NOTHING
        TL_FROM_REOPENING
        TL_FROM_ADOPTION

    ctypedef struct tl_element:
        const tl_token *tag
        uint64_t offset
        tl_name name
        uint8_t space
        uint8_t origin
        c_bool is_empty
        c_bool wraps_siblings

    ctypedef enum tl_quirks:
        TL_NO_QUIRKS
        TL_LIMITED_QUIRKS
        TL_QUIRKS

    # A callback that needs the GIL may be plain `noexcept`, if its parse never releases it.
    ctypedef struct tl_sink:
        tl_handle (*open)(tl_sink *sink, tl_place place, const tl_element *element) noexcept
        void (*close)(
            tl_sink *sink, tl_handle element, const tl_token *end_tag, uint64_t offset
        ) noexcept
        void (*end_tag_read)(tl_sink *sink, tl_handle element, const tl_token *end_tag) noexcept
        void (*leaf)(tl_sink *sink, tl_place place, const tl_token *token) noexcept
        void (*cruft)(tl_sink *sink, tl_place place, const tl_token *token) noexcept
        void (*move)(tl_sink *sink, tl_handle element, tl_place place) noexcept
        void (*detach)(tl_sink *sink, tl_handle element) noexcept
        void (*add_attributes)(tl_sink *sink, tl_handle element, const tl_token *tag) noexcept
        void (*mirror)(tl_sink *sink, tl_handle option, tl_handle selectedcontent) noexcept
        void (*set_quirks)(tl_sink *sink, tl_quirks quirks) noexcept
        void (*associate_form)(tl_sink *sink, tl_handle element, tl_handle form) noexcept
        void (*retain)(tl_sink *sink, tl_handle element) noexcept
        void (*release)(tl_sink *sink, tl_handle element) noexcept
        c_bool keeps_names

    ctypedef struct tl_builder:
        void (*process)(tl_builder *builder, const tl_token *token) noexcept nogil
        void (*free)(tl_builder *builder) noexcept nogil


cdef extern from "scan/scan.h" nogil:
    ctypedef struct tl_scanner:
        const char *name
        const uint8_t *(*find_any)(
            const uint8_t *p, const uint8_t *end, const uint8_t *bytes
        ) noexcept nogil
        const uint8_t *(*find_any_or_high)(
            const uint8_t *p, const uint8_t *end, const uint8_t *bytes
        ) noexcept nogil

    tl_scanner tl_scan


cdef extern from "tokenizer/attributes.h" nogil:
    ctypedef struct tl_attribute:
        tl_bytes name
        tl_bytes value
        const uint8_t *end
        uint8_t quote
        c_bool has_equals

    ctypedef struct tl_attribute_reader:
        pass

    void tl_attributes_begin(tl_attribute_reader *reader, const tl_context *context, tl_bytes tag)
    bint tl_attributes_next(tl_attribute_reader *reader, tl_attribute *attribute)
    bint tl_find_attribute(
        const tl_context *context,
        tl_bytes tag,
        tl_bytes name,
        tl_buffer *scratch,
        tl_attribute *attribute,
    )
    tl_bytes tl_tag_name(const tl_context *context, tl_bytes tag)


cdef extern from "tokenizer/declarations.h" nogil:
    ctypedef struct tl_doctype:
        tl_bytes name
        tl_bytes public_id
        tl_bytes system_id
        c_bool force_quirks

    ctypedef struct tl_instruction:
        tl_bytes target
        tl_bytes data

    tl_doctype tl_read_doctype(tl_bytes content)
    tl_instruction tl_read_instruction(tl_bytes content)


cdef extern from "tokenizer/decode.h" nogil:
    void tl_decode(const tl_encoding *encoding, tl_bytes raw, unsigned decoding, tl_buffer *out)
    tl_bytes tl_decoded(
        const tl_encoding *encoding, tl_bytes raw, unsigned decoding, tl_buffer *scratch
    )
    tl_bytes tl_decoded_name(const tl_context *context, tl_bytes raw, tl_buffer *scratch)
    size_t tl_leading_space(tl_bytes raw, unsigned decoding)


cdef extern from "tokenizer/tokenizer.h" nogil:
    ctypedef enum tl_content:
        TL_CONTENT_DATA
        TL_CONTENT_RCDATA
        TL_CONTENT_RAWTEXT
        TL_CONTENT_SCRIPT
        TL_CONTENT_PLAINTEXT
        TL_CONTENT_CDATA

    ctypedef struct tl_tokenizer:
        c_bool allows_cdata
        c_bool reads_bom
        c_bool takes_insertions
        uint64_t keep_from
        tl_content content
        tl_buffer end_tag_name

    void tl_tokenizer_init(tl_tokenizer *tokenizer, tl_context *context)
    void tl_tokenizer_free(tl_tokenizer *tokenizer)
    void tl_tokenizer_feed(tl_tokenizer *tokenizer, tl_bytes chunk, bint is_last)
    void tl_tokenizer_insert(tl_tokenizer *tokenizer, tl_bytes markup)
    bint tl_tokenizer_next(tl_tokenizer *tokenizer, tl_token *token)
    void tl_tokenizer_set_content(
        tl_tokenizer *tokenizer, tl_content content, tl_bytes end_tag_name
    )
    tl_position tl_tokenizer_locate(tl_tokenizer *tokenizer, uint64_t offset)
    tl_position tl_tokenizer_token_position(tl_tokenizer *tokenizer)
    uint64_t tl_tokenizer_offset(const tl_tokenizer *tokenizer)
    tl_token tl_tokenizer_unfinished_text(const tl_tokenizer *tokenizer)
    tl_bytes tl_tokenizer_bytes(const tl_tokenizer *tokenizer, uint64_t start, uint64_t end)


cdef extern from "whatwg/whatwg.h" nogil:
    ctypedef struct tl_fragment:
        tl_name name
        tl_namespace space

    tl_builder *tl_whatwg_new(
        tl_context *context, tl_tokenizer *tokenizer, tl_sink *sink, const tl_fragment *fragment
    )
