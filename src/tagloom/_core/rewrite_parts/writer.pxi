# Keeps an edit from changing how the rest of the page parses.
#
# A tag can do more than its own job: it can end earlier elements, and start the body. Those ends
# are noted here as *implied*. If the token that implies them is kept, that is all. If something
# is inserted before it, they are written out first. If it is dropped they become a *debt*, which
# is paid before the next bytes that are kept, unless those imply the same.

cimport cython

from tagloom.rewrite._spelling import speller_for

# How many start tags of formatting elements are remembered to differ from the source's.
cdef enum:
    MOST_REMEMBERED = 4096


cdef struct ImpliedEnd:
    uint64_t tag_offset
    tl_name name  # TL_NO_NAME if it is not a known one
    uint32_t categories
    uint8_t space


cdef bint would_start_body(tl_bytes markup) noexcept:
    """Whether a parser that is still in the head would put this in the body."""
    if markup.data[0] != b"<":
        return not c.tl_is_space(markup.data[0])
    cdef size_t end = 1
    while end < markup.length and c.tl_is_alphanumeric(markup.data[end]):
        end += 1
    cdef tl_name name = c.tl_known_name(tl_bytes(markup.data + 1, end - 1))
    if end == 1 or c.tl_categories(name) & TL_IS_HEAD_CONTENT:
        return False
    return name != TL_NOSCRIPT and name != TL_FRAMESET


@cython.final
@cython.internal
cdef class Writer:
    cdef Output output
    cdef Setting setting
    cdef Leaf model  # text whose spelling the insertions beside it follow
    cdef object respell  # made from the model when it is first needed
    cdef ImpliedEnd *implied
    cdef size_t implied_count, implied_capacity
    cdef list other_names  # of the implied ends whose names are not known ones
    cdef size_t debt  # how many of the implied ends a dropped token caused
    cdef tl_name debtor  # that token's name, if it was one start tag
    cdef bint has_dropped  # the last token
    cdef bint owes_body  # the body has started, but the output does not show it yet
    cdef uint64_t body_offset  # of the token that started it
    # What the output has for a formatting element's tag, by its offset, where that is not the
    # source's: other bytes; or None if a parser would not reopen it; or False if it was removed.
    cdef dict written_as
    # Within an element that holds only text, if its contents may be edited.
    cdef str raw_tag
    cdef tl_raw_text raw_text
    cdef bint raw_is_edited, raw_is_trusted

    def __dealloc__(self):
        c.tl_free(self.implied)
        tl_raw_text_free(&self.raw_text)

    cdef inline int imply_end(self, ImpliedEnd end, str other_name) except -1:
        if self.implied_count == self.implied_capacity and not c.tl_grow(
            &self.implied, &self.implied_capacity, self.implied_count + 1, sizeof(ImpliedEnd)
        ):
            raise MemoryError
        self.implied[self.implied_count] = end
        self.implied_count += 1
        if other_name is not None:
            self.other_names.append(other_name)
        return 0

    cdef inline int forgive(self) except -1:
        if self.implied_count:
            self.implied_count = self.debt = 0
            if self.other_names:
                self.other_names.clear()
        return 0

    cdef int pay(self, size_t count) except -1:
        """Writes the first implied ends, and forgets them all."""
        cdef size_t index, others = 0
        cdef ImpliedEnd end
        for index in range(count):
            end = self.implied[index]
            if end.name == c.TL_NO_NAME:
                name = self.other_names[others]
                others += 1
            else:
                name = element_name(NULL, end.name, <c.tl_namespace>end.space, self.setting.codec)
            if end.name == TL_PLAINTEXT and end.categories:
                raise ValueError("nothing can be written after <plaintext>, which has no end tag")
            self.write_end_tag(name)
            if end.categories & TL_IS_FORMATTING:
                self.remember(end.tag_offset, None)
        return self.forgive()

    cdef bint implies_debt(self, const tl_event *event) noexcept:
        """Whether a token that is kept ends what the dropped one ended."""
        cdef size_t index
        cdef uint32_t categories = categories_of(event)
        if event.kind == TL_EVENT_OPEN and self.debt == self.implied_count:
            if event.name and event.name == self.debtor and categories:
                return True
            if self.debt == 1 and self.implied[0].name == TL_P:
                return event.name == TL_P or categories & (TL_IS_CONTAINER | TL_IS_HEADING)
        for index in range(self.debt):
            if not self.implied[index].categories & TL_IS_MAY_STAY_OPEN:
                return False
        if event.kind == TL_EVENT_CLOSE:
            return categories & TL_IS_SPECIAL
        if event.kind == TL_EVENT_OPEN and self.debt < self.implied_count:
            return self.implied[self.debt].categories & TL_IS_TABLE_PART
        return False

    cdef inline int settle(self, const tl_event *event) except -1:
        """Call it before an event's token is kept, or written in another form."""
        if self.debt or self.owes_body:
            self.settle_debts(event)
        self.has_dropped = False
        return self.forgive()

    cdef int settle_debts(self, const tl_event *event) except -1:
        if self.debt and not self.implies_debt(event):
            self.pay(self.debt)
        if not self.owes_body:
            return 0
        cdef tl_bytes token = self.output.bytes_of(event)
        if event.kind == TL_EVENT_LEAF:
            if event.token_kind == c.TL_TOKEN_TEXT:
                self.owes_body = c.tl_leading_space(token, event.decoding) == token.length
        elif self.output.is_at_seam or event.start != self.body_offset:
            self.start_body_for(token)
        self.owes_body &= event.kind == TL_EVENT_LEAF
        return 0

    cdef int start_body_for(self, tl_bytes markup) except -1:
        if self.owes_body and markup.length and not would_start_body(markup):
            self.output.write(b"<body>", self.setting.codec)
        self.owes_body = False
        return 0

    cdef inline int keep(self, const tl_event *event) except -1:
        self.settle(event)
        if self.raw_tag is not None:
            self.read_raw(self.output.bytes_of(event))
        return self.output.keep(event.end)

    cdef inline int incur_debt(self, tl_name debtor) noexcept:
        if self.debt < self.implied_count:
            self.debtor = c.TL_NO_NAME if self.debt else debtor
            self.debt = self.implied_count
        return 0

    cdef int drop(self, const tl_event *event) except -1:
        if event.end == event.start:
            return 0
        self.incur_debt(event.name if event.kind == TL_EVENT_OPEN else c.TL_NO_NAME)
        self.has_dropped = True
        return self.output.drop(event.end)

    cdef int substitute(self, const tl_event *event, bytes tag) except -1:
        """Writes a tag that does the same job as the event's own, or as its virtual one."""
        self.settle(event)
        self.output.drop(event.end)
        return self.output.write(tag, self.setting.codec)

    cdef int write_end_tag(self, str name) except -1:
        cdef Codec codec = self.setting.codec
        return self.output.write(b"</" + codec.to_core(name, False) + b">", codec)

    cdef int write(self, bytes markup) except -1:
        if not markup:
            return 0
        self.pay(self.implied_count)
        self.start_body_for(view_of(markup))
        if self.raw_tag is not None:
            self.raw_is_edited = True
            self.read_raw(view_of(markup))
        return self.output.write(markup, self.setting.codec)

    cdef int insert(self, Insertion insertion) except -1:
        if insertion is None:
            return 0
        if insertion.is_markup:
            self.raw_is_trusted = True
            return self.write(encode_markup(insertion.content, self.setting.codec))
        if self.model is None:
            return self.write(self.encode(insertion.content))
        if self.respell is None:
            self.respell = speller_for(self.model.content, self.decode, self.encode)
        for piece in self.respell(insertion.content):
            self.write(piece)
        return 0

    @cython.nonecheck(True)
    def decode(self, bytes raw not None):
        return self.setting.codec.decode(view_of(raw), self.model.decoding)

    @cython.nonecheck(True)
    def encode(self, str text):
        if self.output.reads_references:
            return self.setting.escaped(text)
        return self.setting.codec.to_core(text, False)

    cdef int insert_all(self, list insertions, bint backwards) except -1:
        if insertions is not None:
            for insertion in reversed(insertions) if backwards else insertions:
                self.insert(insertion)
        return 0

    cdef int remember(self, uint64_t tag_offset, written) except -1:
        if len(self.written_as) == 2 * MOST_REMEMBERED:
            self.written_as = dict(list(self.written_as.items())[MOST_REMEMBERED:])
        self.written_as[tag_offset] = written
        return 0

    cdef int begin_raw_text(self, str tag, bint reads_references) except -1:
        cdef bytes name = utf8_of(tag)
        tl_raw_text_begin(&self.raw_text, view_of(name))
        self.raw_tag = tag
        self.raw_is_edited = self.raw_is_trusted = False
        self.output.reads_references = reads_references
        return 0

    cdef int read_raw(self, tl_bytes contents) except -1:
        return self.check_raw(self.raw_is_trusted or tl_raw_text_add(&self.raw_text, contents))

    cdef int check_raw(self, bint is_sound) except -1:
        if self.raw_text.context.status != c.TL_OK:
            raise MemoryError
        if not is_sound and self.raw_is_edited:
            raise ValueError(
                f"the edited contents of <{self.raw_tag}> would end it, or keep it from ending; "
                "nothing can be escaped there"
            )
        return 0

    cdef int end_raw_text(self) except -1:
        cdef bytes end_tag = b"</" + utf8_of(self.raw_tag) + b">"
        if self.raw_is_edited and not self.raw_is_trusted and self.raw_tag != "plaintext":
            self.check_raw(tl_raw_text_ends(&self.raw_text, view_of(end_tag)))
        tl_raw_text_free(&self.raw_text)
        self.raw_tag = None
        self.output.reads_references = True
        return 0
