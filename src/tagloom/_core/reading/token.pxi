# Tokens as Python objects.

cimport cython
from cpython.object cimport PyObject_GenericGetAttr
from libc.string cimport memcpy


cdef enum:
    # The most that a token keeps alive beyond its own bytes.
    LONGEST_REUSED_BYTES = 512

cdef dict KIND_NAMES = {
    c.TL_TOKEN_TEXT: "text",
    c.TL_TOKEN_START_TAG: "start_tag",
    c.TL_TOKEN_END_TAG: "end_tag",
    c.TL_TOKEN_COMMENT: "comment",
    c.TL_TOKEN_DOCTYPE: "doctype",
    c.TL_TOKEN_INSTRUCTION: "instruction",
    c.TL_TOKEN_OPAQUE: "instruction",
    c.TL_TOKEN_CRUFT: "cruft",
    c.TL_TOKEN_BOM: "bom",
    c.TL_TOKEN_END: "end",
}
cdef tuple KINDS = tuple([KIND_NAMES[kind] for kind in range(len(KIND_NAMES))])
TOKEN_KINDS = KINDS
cdef str NAME = intern("name"), KIND = intern("kind")


@cython.no_gc
cdef class Token:
    """A piece of the input, and what it says. It stays valid, and keeps only its own bytes.

    `line` and `column` count from 1. `container` is, for the text of a script, style, title or
    other element that holds no markup, that element's name; otherwise it is None.
    """

    def __cinit__(self):
        self.codec = UTF8
        self.data = b""
        self.token.raw = view_of(self.data)

    def __init__(self, *args, **keywords):
        raise TypeError("tokens cannot be made directly; get them from tagloom.tokenize")

    def __getattribute__(self, attribute):
        # A loop asks every token one of these, and Python takes longer to find than to run them.
        if attribute is NAME:
            return name_of(self)
        if attribute is KIND:
            return KINDS[self.token.kind]
        return PyObject_GenericGetAttr(self, attribute)

    @property
    def kind(self):
        """One of text, start_tag, end_tag, comment, doctype, instruction, cruft and bom."""
        return KINDS[self.token.kind]

    @property
    def name(self):
        """A tag's or doctype's name, in lower case, or an instruction's target; otherwise None."""
        return name_of(self)

    @property
    def raw(self):
        """The token exactly as the source has it: a str for a str, otherwise bytes."""
        return TEXT.string(self.token.raw) if self.codec.is_text else self.__bytes__()

    def __bytes__(self):
        if self.original is not None:
            return self.original
        cdef bint is_reused = <size_t>len(self.data) > self.token.raw.length
        return copy_of(self.token.raw) if is_reused else self.data

    @property
    def text(self):
        """The characters of text, a comment, an instruction's data or cruft; otherwise None."""
        cdef tl_bytes content = c.tl_token_content(&self.token)
        if is_tag(&self.token) or self.token.kind in (c.TL_TOKEN_DOCTYPE, c.TL_TOKEN_BOM):
            return None
        if self.token.kind == c.TL_TOKEN_CRUFT:
            return self.codec.decode(self.token.raw, c.TL_DECODE_RAW)
        if self.token.kind == c.TL_TOKEN_INSTRUCTION:
            content = c.tl_read_instruction(content).data
        return self.codec.decode(content, self.token.decoding)

    @property
    def attrs(self):
        """A start tag's attributes, decoded; of a repeated name, the first. Otherwise empty."""
        cdef tl_context context
        if self.token.kind != c.TL_TOKEN_START_TAG:
            return {}
        with cython.critical_section(self):
            if self.attributes is None:
                self.describe(&context)
                found = attributes_of(&context, self.codec, self.token.raw, c.TL_NAMESPACE_HTML)
                if self.attributes is None:  # The section is suspended while a thread waits.
                    self.attributes = found
            return self.attributes

    @property
    def self_closing(self):
        """Whether a tag ends in "/>"."""
        return self.token.flags & c.TL_TOKEN_SELF_CLOSING != 0

    @property
    def virtual(self):
        """Whether this is a tag that the builder supplied, among balanced events."""
        return self.token.raw.length == 0

    @property
    def public_id(self):
        """A doctype's public identifier, if it has one."""
        return identifier(self, doctype_of(self).public_id)

    @property
    def system_id(self):
        """A doctype's system identifier, if it has one."""
        return identifier(self, doctype_of(self).system_id)

    @property
    def force_quirks(self):
        """Whether a doctype is so malformed that it means quirks mode."""
        return doctype_of(self).force_quirks

    @property
    def span(self):
        """The start and end of `raw` in the source as it was given."""
        return self.start, self.start + len(self.raw)

    def __repr__(self):
        raw = self.raw
        shown = f"{raw[:60]!r}..." if len(raw) > 60 else repr(raw)
        if self.virtual:
            shown = f"virtual {self.name}"
        return f"<Token {self.kind} {shown} at {self.line}:{self.column}>"

    def __copy__(self):
        return self

    def __deepcopy__(self, memo):
        return self

    def __reduce__(self):
        raise TypeError(
            "a token cannot be pickled; keep what you need of it, such as its kind, name and attrs"
        )

    cdef void describe(self, tl_context *context) noexcept:
        memset(context, 0, sizeof(tl_context))
        context.limits = DEFAULT_LIMITS
        context.encoding = self.codec.encoding
        context.syntax = syntax_of(self.engine, self.recover_quotes)


cdef inline bint is_tag(const tl_token *token) noexcept:
    return token.kind in (c.TL_TOKEN_START_TAG, c.TL_TOKEN_END_TAG)


cdef inline str name_of(Token token):
    cdef tl_bytes content = c.tl_token_content(&token.token)
    if is_tag(&token.token):
        if token.element is not None:
            return token.element
        if token.token.name and token.engine is None:
            return KNOWN_NAMES[token.token.name]
        return decoded_name(token, content, token.engine is not None)
    if token.token.kind == c.TL_TOKEN_DOCTYPE:
        return decoded_name(token, c.tl_read_doctype(content).name, False)
    if token.token.kind == c.TL_TOKEN_INSTRUCTION:
        return token.codec.name_string(c.tl_read_instruction(content).target)
    return None


cdef c.tl_doctype doctype_of(Token token) noexcept:
    cdef c.tl_doctype nothing
    if token.token.kind != c.TL_TOKEN_DOCTYPE:
        memset(&nothing, 0, sizeof(nothing))
        return nothing
    return c.tl_read_doctype(c.tl_token_content(&token.token))


cdef str identifier(Token token, tl_bytes raw):
    return None if raw.data == NULL else token.codec.decode(raw, c.TL_DECODE_RAW)


cdef str decoded_name(Token token, tl_bytes raw, bint may_keep_case):
    cdef tl_context context
    cdef tl_buffer scratch = tl_buffer(NULL, 0, 0, False)
    if raw.data == NULL:
        return None
    token.describe(&context)
    context.syntax.keep_case &= may_keep_case
    cdef tl_bytes utf8 = c.tl_decoded_name(&context, raw, &scratch)
    try:
        if scratch.failed:
            raise MemoryError
        return token.codec.name_string(utf8)
    finally:
        c.tl_buffer_free(&scratch)


cdef inline int keep_bytes(Token copy, tl_bytes raw) except -1:
    """A token that is used again writes over its old bytes if they are longer. Their length then
    marks them as unfit to hand out."""
    cdef size_t room = view_of(copy.data).length
    if raw.length < room <= LONGEST_REUSED_BYTES and is_unique(<PyObject *>copy.data):
        memcpy(<uint8_t *>view_of(copy.data).data, raw.data, raw.length)
    else:
        copy.data = copy_of(raw)
    copy.token.raw = tl_bytes(view_of(copy.data).data, raw.length)
    return 0


cdef inline int copy_token(
    Token copy,
    const tl_token *token,
    const tl_position *at,
    Input input,
    Engine engine,
    bint recover_quotes,
) except -1:
    keep_bytes(copy, token.raw)
    # Field by field: wide loads would stall on what the tokenizer has only just stored.
    copy.token.offset = token.offset
    copy.token.content_start = token.content_start
    copy.token.content_end = token.content_end
    copy.token.name = token.name
    copy.token.kind = token.kind
    copy.token.flags = token.flags
    copy.token.decoding = token.decoding
    copy.codec = input.codec_at(token.offset + token.raw.length - (token.raw.length > 0))
    if engine is not None:
        copy.engine = engine
    copy.recover_quotes = recover_quotes
    copy.start = at.characters if input.is_text else at.offset
    copy.line = at.line
    copy.column = at.column
    if input.transcoder is not None:
        copy.start = input.source_offset(at[0])
        copy.original = input.original(token.raw, token.offset)
    return 0
