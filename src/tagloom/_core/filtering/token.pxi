# A token as filters see it.

import re


@cython.final
@cython.no_gc
cdef class EditableToken(Token):
    """A token within a filter. Edits to its `tag` or `attrs` show in its bytes at once."""

    cdef Py_ssize_t source_length  # once an edit has made it differ from that of `raw`
    cdef bint is_edited
    cdef Draft draft
    cdef object page  # stands for the page, without keeping its parser alive
    # A number of its own, and that of the token after which it is known to read as it should.
    cdef uint64_t number, follows
    cdef bint has_ignored_newline  # text that starts with the line end after a <pre> or the like
    # What a start tag does to the text after it. A new or renamed one has yet to be judged.
    cdef bint is_judged, opens_text, opens_raw_text, ignores_newline

    @property
    def tag(self):
        """A start or end tag, to read and edit; otherwise None."""
        if self.token.kind not in (c.TL_TOKEN_START_TAG, c.TL_TOKEN_END_TAG):
            return None
        cdef Tag tag = Tag.__new__(Tag)
        tag.token = self
        return tag

    @property
    def attrs(self):
        """A start tag's attributes, to read and edit. Other tokens have none, and take none."""
        cdef TokenAttributes attributes = TokenAttributes.__new__(TokenAttributes)
        attributes.token = self
        attributes.codec = self.codec
        self.describe(&attributes.context)
        return attributes

    @property
    def span(self):
        """Where the token stood in the source. An inserted one has an empty span."""
        self.settle()
        return self.start, self.start + (self.source_length if self.is_edited else len(self.raw))

    @property
    def raw(self):
        """The token as it will be written: a str for a str, otherwise bytes."""
        return self.written()

    def __bytes__(self):
        self.settle()
        return self.data if self.original is None else self.original

    def __copy__(self):
        return self.twin()

    def __deepcopy__(self, memo):
        return self.twin()

    cdef inline int settle(self) except -1:
        return 0 if self.draft is None else (<Attributes>self.attrs).settle()

    cdef inline object written(self):
        self.settle()
        if self.codec.is_text:
            return self.codec.string(self.token.raw)
        return self.data if self.original is None else self.original

    cdef EditableToken twin(self):
        self.settle()
        cdef EditableToken twin = editable(self, self.page)
        twin.source_length, twin.is_edited = self.source_length, self.is_edited
        twin.number, twin.follows = self.number, self.follows
        twin.has_ignored_newline, twin.is_judged = self.has_ignored_newline, self.is_judged
        twin.opens_raw_text, twin.ignores_newline = self.opens_raw_text, self.ignores_newline
        twin.opens_text = self.opens_text
        return twin

    cdef int restart(self, bytes start, size_t replaced) except -1:
        """Puts other bytes in place of the first few of a text."""
        cdef size_t content_end = self.token.content_end + len(start) - replaced
        return self.hold(start + self.data[replaced:], content_end)

    cdef int hold(self, bytes data, size_t content_end) except -1:
        original = self.codec.from_core(data) if self.codec.is_transcoded else None
        if not self.is_edited:
            self.source_length, self.is_edited = len(self.raw), True
        self.data, self.original, self.attributes = data, original, None
        self.token.raw = view_of(data)
        self.token.content_end = min(content_end, self.token.raw.length)
        return 0


cdef EditableToken editable(Token token, page):
    cdef EditableToken copy = EditableToken.__new__(EditableToken)
    copy.token, copy.data, copy.original = token.token, token.data, token.original
    copy.codec, copy.engine, copy.recover_quotes = token.codec, token.engine, token.recover_quotes
    copy.start, copy.line, copy.column = token.start, token.line, token.column
    copy.container, copy.page = token.container, page
    return copy


@cython.final
cdef class TokenAttributes(Attributes):
    """The attributes of a token."""

    cdef EditableToken token
    cdef tl_context context
    cdef list borrowed  # the tag's forms, while a call may still be reading one
    cdef int readers

    cdef int borrow(self, TagBytes *tag, bint to_edit) except -1:
        cdef bint is_start = (
            self.token is not None and self.token.token.kind == c.TL_TOKEN_START_TAG
        )
        if self.token is None or (to_edit and not is_start):
            raise TypeError("only a start tag has attributes to edit")
        cdef bytes data = self.token.data if is_start else b"<a>"
        self.borrowed = [data, self.borrowed]
        self.readers += 1
        tag.context = &self.context
        tag.bytes = view_of(data)
        tag.space = c.TL_NAMESPACE_HTML
        return 0

    cdef void release(self) noexcept:
        self.readers -= 1
        if not self.readers:
            self.borrowed = None

    cdef int store(self, tl_bytes tag) except -1:
        return self.token.hold(copy_of(tag), self.token.token.content_end)

    cdef dict everything(self, const TagBytes *tag):
        if self.token.attributes is None:
            self.token.attributes = attributes_of(tag.context, self.codec, tag.bytes, tag.space)
        return self.token.attributes

    cdef Draft draft(self):
        return None if self.token is None else self.token.draft

    cdef int keep_draft(self, Draft draft) except -1:
        self.token.draft = draft
        return 0


@cython.final
cdef class Tag:
    """A start or end tag. It is a view: what is changed here is changed in its token."""

    cdef EditableToken token

    def __cinit__(self):
        self.token = NO_TOKEN

    def __init__(self, *args, **keywords):
        raise TypeError("tags cannot be made directly; get them from token.tag in a filter")

    @property
    def name(self):
        """Its name, in lower case. Setting it renames this one tag."""
        return self.token.name

    @name.setter
    def name(self, name):
        cdef tl_context context
        cdef EditableToken token = self.token
        if token is NO_TOKEN:
            raise TypeError("this tag belongs to no token")
        if name == token.name:
            return
        token.settle()
        token.describe(&context)
        cdef bytes old = token.data
        cdef size_t after_name = len(old) - token.token.content_end
        cdef bytes new = renamed_tag(&context, token.codec, view_of(old), name)
        token.hold(new, len(new) - after_name)
        token.token.name = 0
        token.is_judged = False

    @property
    def is_end(self):
        """Whether it is an end tag."""
        return self.token.token.kind == c.TL_TOKEN_END_TAG

    @property
    def attrs(self):
        """Its attributes: a mutable mapping, which can also `rename`."""
        return self.token.attrs

    def matches(self, name=None, *, attribute=None, value=None):
        """Whether the tag fits all the regular expressions that are given.

        `attribute` and `value` must fit one and the same attribute, as in `find_attributes`.
        """
        if name is not None and not fits_name(name, self.name):
            return False
        return (attribute is None and value is None) or bool(self.find_attributes(attribute, value))

    def find_attributes(self, name=None, value=None):
        """The names of the attributes that fit these regular expressions.

        A name must match whole, in any letter case; a value is searched.
        """
        return [
            key
            for key, text in self.attrs.items()
            if (name is None or fits_name(name, key)) and (value is None or re.search(value, text))
        ]

    def __repr__(self):
        return f"<Tag {'/' * self.is_end}{self.name} {self.attrs!r}>"


cdef EditableToken NO_TOKEN = EditableToken.__new__(EditableToken)


cdef bint fits_name(pattern, name) except -1:
    return re.fullmatch(pattern, name, re.IGNORECASE * isinstance(pattern, str)) is not None
