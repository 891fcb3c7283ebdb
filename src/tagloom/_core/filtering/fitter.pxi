# Passing what a filter yields through the core's editing module, so that text stays text.

from tagloom._core import hooks


cdef extern from "tables.h":
    enum:
        TL_SVG
        TL_MATH

cdef object END = object()


@cython.final
cdef class Fitter:
    """An iterator of all that one filter yields, as tokens of the page."""

    cdef TokenReader reader
    cdef object items
    cdef EditableToken waiting  # it comes next, after the joint that it needed
    cdef uint64_t last_number
    cdef tl_seam seam
    cdef size_t foreign_depth
    cdef str container  # the open element that holds only text
    cdef str raw_element  # the same, if it is a script, a style or the like
    # Its text is read again only if it is edited, or comes in pieces.
    cdef bytes unread
    cdef tl_raw_text raw_text

    def __cinit__(self, TokenReader reader not None, items):
        self.reader, self.items = reader, iter(items)
        self.container = reader.text_context
        self.raw_element = reader.text_context if reader.has_raw_context else None
        self.seam.escapes_line_feed = True
        if not reader.repeats_last:
            self.last_number = reader.last.number

    def __dealloc__(self):
        tl_raw_text_free(&self.raw_text)

    def __iter__(self):
        return self

    def __next__(self):
        cdef EditableToken token = self.next_token()
        if token is None:
            raise StopIteration
        return token

    def pieces(self):
        """An iterator of what is written for each token."""
        return Pieces(self)

    cdef inline EditableToken next_token(self):
        try:
            item = next(self.items, END) if self.waiting is None else self.take_waiting()
            return None if item is END else self.fit(item)
        except Exception as error:
            self.reader.note_failure(error)
            raise

    cdef EditableToken take_waiting(self):
        token, self.waiting = self.waiting, None
        return token

    cdef inline EditableToken fit(self, item):
        cdef EditableToken token
        if type(item) is EditableToken and (<EditableToken>item).page is self.reader.page:
            token = <EditableToken>item
        else:
            token = self.token_for(item)
        if token.container is not None and token.container != self.container:
            token = self.unwrapped(token)
        cdef bint is_at_seam = token.follows != self.last_number
        if is_at_seam:
            token = self.joined(token)
        if token.token.raw.length == 0:
            return token
        self.last_number = token.number
        tl_seam_pass(&self.seam, &self.reader.context.syntax, token.token.raw)
        if self.raw_element is not None:
            self.follow_raw_text(token, is_at_seam)
        elif token.token.kind == c.TL_TOKEN_START_TAG:
            self.follow_start_tag(token)
        elif token.token.kind == c.TL_TOKEN_END_TAG:
            if self.container is not None and token.name == self.container:
                self.container = None
            if self.foreign_depth and is_foreign_root(token):
                self.foreign_depth -= 1
        elif tl_ends_in_cut_tag(&token.token):
            self.seam.ending = TL_ENDS_IN_CUT_END_TAG
        return token

    cdef EditableToken token_for(self, item):
        cdef EditableToken token, last = self.reader.last
        cdef int kind
        if isinstance(item, str):
            token = self.reader.text_token(str.__str__(item), self.raw_element)
            # It may be the filter's version of the text that it has just read.
            if last.has_ignored_newline and last.follows == self.last_number:
                token.has_ignored_newline = item.startswith("\n")
            return token
        if not isinstance(item, Token):
            raise TypeError(
                f"a filter may yield tokens, and strings as text, but not {type(item).__name__}; "
                "for markup, yield from tagloom.tokenize(markup)"
            )
        kind = (<Token>item).token.kind
        if kind == c.TL_TOKEN_BOM:
            return self.reader.text_token("", None)
        token = self.reader.adopt(
            item,
            kind == c.TL_TOKEN_START_TAG or (kind == c.TL_TOKEN_TEXT and self.raw_element is None),
        )
        # Markup is written as it is given, "<pre>" and its line end included.
        if kind == c.TL_TOKEN_TEXT and self.seam.ending == TL_ENDS_IN_NEWLINE_IGNORER:
            if self.last_number > last.number:
                token.has_ignored_newline = tl_leading_newline(token.token.raw, 0) != 0
        return token

    cdef EditableToken unwrapped(self, EditableToken token):
        """Text without the element that kept it from being read as markup."""
        if self.raw_element is not None or self.reader.text_context is not None:
            return token
        cdef EditableToken text = self.reader.text_token(token.text, None)
        text.has_ignored_newline, text.container = token.has_ignored_newline, self.container
        return text

    cdef EditableToken joined(self, EditableToken token):
        """The token as it must be written after other neighbours than it had."""
        cdef bint is_text = token.token.kind == c.TL_TOKEN_TEXT
        cdef bint ignores_newline = self.seam.ending == TL_ENDS_IN_NEWLINE_IGNORER
        if is_text:
            token = token.twin()
            if token.has_ignored_newline and not ignores_newline:
                token.restart(b"", tl_leading_newline(token.token.raw, token.token.decoding))
                token.has_ignored_newline = False
        token.follows = self.last_number
        if token.has_ignored_newline:
            return token
        self.seam.is_in_raw_text = self.raw_element is not None
        cdef tl_joint joint = tl_seam_joint(
            &self.seam, &self.reader.context.syntax, token.token.raw
        )
        cdef bytes data = copy_of(tl_joint_bytes(&joint))
        if data and is_text and not token.token.content_start:
            token.restart(data, joint.replaced)
            token.has_ignored_newline = ignores_newline
        elif data and not joint.replaced:
            self.waiting = token
            token = self.reader.inserted(EditableToken.__new__(EditableToken))
            token.token.kind = c.TL_TOKEN_CRUFT
            token.hold(data, len(data))
            token.follows, self.waiting.follows = self.last_number, token.number
        return token

    cdef inline int follow_start_tag(self, EditableToken token) except -1:
        if not token.is_judged:
            self.judge(token)
        if token.opens_text and self.container is None:
            self.container = token.name
            self.raw_element = self.container if token.opens_raw_text else None
        if token.ignores_newline:
            self.seam.ending = TL_ENDS_IN_NEWLINE_IGNORER
        elif is_foreign_root(token) and not token.token.flags & c.TL_TOKEN_SELF_CLOSING:
            self.foreign_depth += 1
        return 0

    cdef int judge(self, EditableToken token) except -1:
        """Where in doubt, text is escaped: that can garble it, but never makes it markup."""
        cdef bytes name = utf8_of(token.name)
        cdef tl_named element = tl_named(view_of(name), c.TL_NAMESPACE_HTML)
        cdef tl_dialect *dialect = &self.reader.dialect
        cdef bint ignored_newline = token.ignores_newline
        cdef bint is_html = not self.foreign_depth or token.opens_text
        holding = tl_holding_of(dialect, element)
        token.opens_text = is_html and holding >= TL_HOLDS_RAW_TEXT
        token.opens_raw_text = is_html and holding == TL_HOLDS_RAW_TEXT
        token.ignores_newline = is_html and tl_ignores_newline(
            dialect, c.tl_known_name(element.name), element.space
        )
        token.is_judged = True
        if token.ignores_newline != ignored_newline:
            self.reader.count += 1
            self.last_number = token.number = self.reader.count
        return 0

    cdef int follow_raw_text(self, EditableToken token, bint is_at_seam) except -1:
        cdef bint ends = token.token.kind == c.TL_TOKEN_END_TAG and token.name == self.raw_element
        if not self.raw_text.is_open and (is_at_seam or (self.unread is not None and not ends)):
            tl_raw_text_begin(&self.raw_text, view_of(utf8_of(self.raw_element)))
            tl_raw_text_add(&self.raw_text, view_of(self.unread or b""))
        self.raw_text.is_edited |= is_at_seam
        if not self.raw_text.is_open:
            self.unread = token.data
        elif not (
            tl_raw_text_ends(&self.raw_text) if ends
            else tl_raw_text_add(&self.raw_text, token.token.raw)
        ):
            if self.raw_text.context.status != c.TL_OK:
                raise MemoryError
            raise ValueError(
                f"this text cannot go in <{self.raw_element}>, where nothing can be escaped: with "
                "its neighbours it would end the element, or keep it from ending"
            )
        if ends:
            self.container = self.raw_element = self.unread = None
            if self.raw_text.is_open:
                tl_raw_text_free(&self.raw_text)
        return 0


cdef inline bint is_foreign_root(EditableToken token) except -1:
    if token.is_edited:
        return token.name in ("svg", "math")
    return token.token.name in (TL_SVG, TL_MATH)


@cython.final
@cython.internal
cdef class Pieces:
    cdef Fitter fitter
    cdef object joiner  # once something has been transcoded

    def __cinit__(self, Fitter fitter not None):
        self.fitter = fitter

    def __iter__(self):
        return self

    def __next__(self):
        cdef EditableToken token = self.fitter.next_token()
        if token is None:
            if self.joiner is None:
                raise StopIteration
            joiner, self.joiner = self.joiner, None
            return joiner.rest
        if token.codec.is_text or not (token.codec.is_transcoded or self.joiner is not None):
            return token.written()
        if self.joiner is None:
            self.joiner = hooks.new_joiner(token.codec.name)
        return self.joiner.add(token.written())
