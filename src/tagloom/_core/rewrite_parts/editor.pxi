# Replays the parse: runs the handlers, and decides what becomes of each token.
#
# A token shares the fate of the node that it made. One that made no node shares the fate of the
# contents of the innermost open element.

cimport cython
from libc.string cimport memset


cdef struct Frame:
    uint32_t below, above  # among the open elements
    uint64_t tag_offset
    tl_name name
    uint8_t space
    c_bool is_open, is_empty
    c_bool is_hidden  # it lies within removed content
    c_bool is_written  # a parser of the output has it open too, so its end tag is needed
    c_bool hides_content
    c_bool escapes_text  # its text was raw, but will be read as ordinary text
    c_bool has_edits  # that wait for its end


@cython.final
@cython.internal
cdef class Editor:
    cdef Plan plan
    cdef tl_journal *journal
    cdef Input input
    cdef Output output
    cdef Writer writer
    cdef Frame *frames  # by the journal's handles
    cdef size_t frame_capacity
    cdef uint32_t current
    cdef dict edited, other_names, scopes  # by handle
    # Edited formatting elements that a late repair has closed, by the offsets of their tags. The
    # edits at their ends pass to the copies that take their places.
    cdef dict displaced
    cdef uint64_t dropped_newline  # an ignored line feed at this offset would no longer be ignored
    cdef bint is_in_tail  # only white space, comments and stray tags are left
    cdef bint is_concluded
    cdef bytes late_tag  # what the body's late start tag becomes, if it was edited

    def __dealloc__(self):
        c.tl_free(self.frames)

    cdef int replay(self) except -1:
        cdef const tl_event *event
        while True:
            event = tl_journal_at(self.journal, self.journal.next)
            if event == NULL and self.is_idle():
                tl_journal_rest(self.journal, self.current)
            if event == NULL or self.must_wait(event):
                return 0
            if event.start > self.output.done:
                self.pass_ignored_text(event.start)
            self.read_up_to(event.end)
            if self.displaced and (event.end > event.start or event.kind == TL_EVENT_END):
                end_displaced(self)
            if event.kind == TL_EVENT_LEAF:
                self.leaf(event)
            elif event.kind == TL_EVENT_OPEN:
                open_element(self, event)
            elif event.kind == TL_EVENT_CLOSE:
                close_element(self, event)
            elif event.kind == TL_EVENT_MOVE:
                move_element(self, event)
            elif event.kind == TL_EVENT_END_TAG_READ:
                read_end_tag(self, event)
            elif event.kind == TL_EVENT_LATE_TAG:
                write_late_tag(self, event)
            elif event.kind == TL_EVENT_STRAY:
                self.stray(event)
            elif event.kind == TL_EVENT_SKIPPED:
                self.writer.settle(event)
            elif event.kind == TL_EVENT_IMPLIED_END:
                self.writer.imply_end(ImpliedEnd(0, event.name, categories_of(event), 0), None)
            else:
                conclude(self)
            self.journal.next += tl_event_size(event)

    cdef inline bint is_idle(self) except -1:
        """Whether ordinary tokens, from here on, would only be copied."""
        cdef Frame *frame = &self.frames[self.current]
        if not self.journal.may_rest or frame.hides_content or frame.escapes_text:
            return False
        if self.writer.debt or self.writer.owes_body or self.writer.raw_tag is not None:
            return False
        return not (self.displaced or self.is_in_tail or self.output.done == self.dropped_newline)

    cdef inline bint must_wait(self, const tl_event *event) except -1:
        if event.flags & (TL_EVENT_WAITS | TL_EVENT_AWAITS_TAG):
            return True
        if self.journal.next != self.journal.tail or not self.has_work_at_end():
            return False
        # This "</body>" is where the open elements end, unless content follows it.
        self.is_in_tail = self.journal.has_ended
        return not self.is_in_tail

    cdef bint has_work_at_end(self) except -1:
        if self.edited or self.plan.at_end or self.writer.debt or self.writer.owes_body:
            return True
        return self.frames[self.current].hides_content or self.frames[self.current].is_hidden

    cdef inline int read_up_to(self, uint64_t offset) except -1:
        """The encoding counts from where the page shows it, however early the input stage knew."""
        if self.writer.setting.codec is not self.input.codec and offset > self.input.known_from:
            self.writer.setting = self.writer.setting.with_codec(self.input.codec)
        return 0

    # The open elements

    cdef inline Frame *push(self, const tl_event *event) except NULL:
        cdef uint32_t handle = event.element
        if handle >= self.frame_capacity and not c.tl_grow(
            &self.frames, &self.frame_capacity, <size_t>handle + 1, sizeof(Frame)
        ):
            raise MemoryError
        cdef Frame *frame = &self.frames[handle]
        memset(frame, 0, sizeof(Frame))
        frame.tag_offset, frame.name, frame.space = event.tag_offset, event.name, event.space
        frame.is_open, frame.is_empty = True, event.flags & TL_EVENT_EMPTY
        frame.below = self.current
        if event.origin == c.TL_FROM_ADOPTION and self.frames[event.parent].is_open:
            frame.below = event.parent
        if frame.below == self.current:
            self.current = handle
        else:
            frame.above = self.frames[frame.below].above
            self.frames[frame.above].below = handle
        self.frames[frame.below].above = handle
        if event.name == c.TL_NO_NAME:
            self.other_names[handle] = self.writer.setting.codec.name_string(tl_event_name(event))
        return frame

    cdef inline void pop(self, uint32_t handle) noexcept:
        cdef Frame *frame = &self.frames[handle]
        frame.is_open = False
        if handle == self.current:
            self.current = frame.below
        else:
            self.frames[frame.above].below = frame.below
            self.frames[frame.below].above = frame.above

    cdef str name_of(self, uint32_t handle):
        cdef Frame *frame = &self.frames[handle]
        if frame.name == c.TL_NO_NAME:
            return self.other_names.get(handle)
        return element_name(NULL, frame.name, <c.tl_namespace>frame.space, self.input.codec)

    # Tokens that start and end nothing

    cdef inline int pass_token(self, const tl_event *event, bint is_hidden) except -1:
        if is_hidden or event.end == event.start:
            return self.writer.drop(event)
        if event.flags & TL_EVENT_UNFINISHED:
            if event.token_kind == c.TL_TOKEN_TEXT and not event.before_content:
                self.writer.keep(event)
                return self.output.mark(CUT_END_TAG)
            conclude(self)
        # The tail ends nothing for a parser, so it leaves the implied ends as they are.
        return self.output.keep(event.end) if self.is_in_tail else self.writer.keep(event)

    cdef int stray(self, const tl_event *event) except -1:
        cdef bint is_hidden = self.frames[self.current].hides_content
        if is_hidden or event.name not in (TL_HTML, TL_BODY) or not self.plan.for_late_tags:
            return self.pass_token(event, is_hidden)
        cdef Element element = Element.__new__(Element)
        element.setting = self.writer.setting
        element.source_tag = copy_of(self.output.bytes_of(event))
        element.name = element.source_name = "html" if event.name == TL_HTML else "body"
        element.held_attributes().is_live = True
        try:
            for rule in self.plan.for_late_tags:
                (<Rule>rule).handler(element)
        finally:
            element.expire()
        if element.has_new_tag():
            return self.writer.substitute(event, element.present_tag())
        return self.pass_token(event, False)

    cdef int pass_ignored_text(self, uint64_t end) except -1:
        if self.frames[self.current].hides_content or self.output.done == self.dropped_newline:
            return self.output.drop(end)
        return self.output.keep(end)

    cdef inline int leaf(self, const tl_event *event) except -1:
        cdef Frame *parent = &self.frames[self.current if self.is_in_tail else event.parent]
        if parent.hides_content:
            return self.writer.drop(event)
        if self.plan.has_leaf_rules or parent.escapes_text:
            return edit_leaf(self, event, parent.escapes_text)
        return self.pass_token(event, False)
