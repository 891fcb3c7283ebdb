# cython: auto_pickle=False
"""The tokens that filters get: read from a source, edited where they are, or made for a page."""

cimport cython

from tagloom._core cimport c
from tagloom._core.attributes cimport (
    Attributes,
    Tag as TagBytes,
    check_raw_text,
    escaped_text,
    renamed_tag,
)
from tagloom._core.c cimport tl_bytes, tl_context, tl_token
from tagloom._core.source cimport Codec, Driver, Token, attributes_of, copy_of, view_of

import re


@cython.final
@cython.no_gc
cdef class EditableToken(Token):
    """A token within a filter. Edits to its `tag` or `attrs` show in its bytes at once."""

    cdef Py_ssize_t source_length  # once an edit has made it differ from that of `raw`
    cdef bint is_edited
    cdef readonly object _page  # stands for the page, without keeping its parser alive
    cdef readonly bint _opens_raw_text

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
        return self.start, self.start + (self.source_length if self.is_edited else len(self.raw))

    @property
    def _data(self):
        return self.data

    def __copy__(self):
        cdef EditableToken twin = editable(self, self._page)
        twin.source_length, twin.is_edited = self.source_length, self.is_edited
        twin._opens_raw_text = self._opens_raw_text
        return twin

    def __deepcopy__(self, memo):
        return self.__copy__()

    def _escape_first_character(self):
        """Writes the ASCII character that starts this text as a reference."""
        reference = b"&#%d;" % self.data[0]
        self.hold(reference + self.data[1:], self.token.content_end + len(reference) - 1)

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
    copy.container, copy._page = token.container, page
    return copy


@cython.final
cdef class TokenAttributes(Attributes):
    """The attributes of a token."""

    cdef EditableToken token
    cdef tl_context context
    cdef list borrowed  # the tag's forms, while a call may still be reading one
    cdef int readers

    cdef int acquire(self, TagBytes *tag, bint to_edit) except -1:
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
        cdef bytes old = token.data
        if token is NO_TOKEN:
            raise TypeError("this tag belongs to no token")
        if name == token.name:
            return
        token.describe(&context)
        cdef size_t after_name = len(old) - token.token.content_end
        cdef bytes new = renamed_tag(&context, token.codec, view_of(old), name)
        token.hold(new, len(new) - after_name)
        token.token.name = 0
        token._opens_raw_text = False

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


@cython.final
cdef class TokenReader(Driver):
    """The tokens of a source, and new ones that fit in where the last was read."""

    cdef readonly object page
    cdef EditableToken last

    def __cinit__(
        self,
        source,
        *,
        encoding=None,
        grammar=None,
        bint scripting=False,
        bint recover_quotes=False,
        limits=None,
    ):
        self.page = object()
        self.last = NO_TOKEN
        self.configure(encoding, grammar, scripting, recover_quotes, limits)
        self.start(NULL, NULL)
        self.open(source)

    def __iter__(self):
        return self

    def __next__(self):
        if self.is_finished and not self.is_broken:
            raise StopIteration
        self.enter()
        try:
            self.read()
        except BaseException as error:
            self.fail(error)
        self.leave()
        if self.is_finished:
            self.release()
            raise StopIteration
        return self.last

    cdef int read(self) except -1:
        cdef tl_token token
        while not self.next_token(&token):
            if self.context.status != c.TL_OK:
                return 0
            self.pull()
        if not self.is_finished:
            self.last = editable(self.make_token(&token), self.page)
        self.builder.process(self.builder, &token)
        if token.kind == c.TL_TOKEN_START_TAG:
            self.last._opens_raw_text = self.tokenizer.content in (
                c.TL_CONTENT_RAWTEXT, c.TL_CONTENT_SCRIPT, c.TL_CONTENT_PLAINTEXT
            )
        return 0

    @property
    def codec(self):
        """The encoding as far as the tokens read have shown it, for any chunking."""
        return self.input.codec if self.last is NO_TOKEN else self.last.codec

    def check_raw_text(self, str element not None, str text not None):
        """Raises ValueError if the text would end the element, or keep it from ending."""
        check_raw_text(&self.context, element, text)

    def text_token(self, str text not None, str raw_container):
        """A token for text: escaped, unless it goes in that raw-text element."""
        cdef EditableToken token = self.inserted(EditableToken.__new__(EditableToken))
        if raw_container is None:
            text = escaped_text(&self.context, text).decode("utf-8", "surrogatepass")
            token.token.decoding = c.TL_DECODE_DATA
        token.token.kind = c.TL_TOKEN_TEXT
        token.container = raw_container
        data = token.codec.to_core(text, raw_container is None)
        token.hold(data, len(data))
        return token

    def adopt(self, Token stranger not None, bint takes_references, bint opens_raw_text):
        """A copy of a token from another parse, in this page's encoding."""
        cdef EditableToken token = self.inserted(editable(stranger, None))
        cdef bytes data = stranger.data
        cdef size_t start = stranger.token.content_start, end = stranger.token.content_end
        head, content, tail = [
            token.codec.to_core(characters(stranger.codec, part), takes_references)
            for part in (data[:start], data[start:end], data[end:])
        ]
        token.hold(head + content + tail, len(head) + len(content))
        token.token.content_start = len(head)
        token._opens_raw_text = opens_raw_text
        return token

    cdef EditableToken inserted(self, EditableToken token):
        token._page, token.codec, token.is_edited = self.page, self.codec, True
        token.start, token.line, token.column = self.last.start, self.last.line, self.last.column
        return token


cdef str characters(Codec codec, bytes data):
    if codec.charset is None or codec.is_transcoded:
        return codec.string(view_of(data))
    return codec.charset.decode(data)
