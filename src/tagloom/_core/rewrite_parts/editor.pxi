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


cdef object absence_of(Element element):
    """For Writer.written_as."""
    return False if element.fate == REMOVED else None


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
                self.end_displaced()
            if event.kind == TL_EVENT_LEAF:
                self.leaf(event)
            elif event.kind == TL_EVENT_OPEN:
                self.open(event)
            elif event.kind == TL_EVENT_CLOSE:
                self.close(event)
            elif event.kind == TL_EVENT_MOVE:
                self.move(event)
            elif event.kind == TL_EVENT_END_TAG_READ:
                self.read_end_tag(event)
            elif event.kind == TL_EVENT_LATE_TAG:
                self.write_late_tag(event)
            elif event.kind == TL_EVENT_STRAY:
                self.stray(event)
            elif event.kind == TL_EVENT_SKIPPED:
                self.writer.settle(event)
            elif event.kind == TL_EVENT_IMPLIED_END:
                self.writer.imply_end(ImpliedEnd(0, event.name, categories_of(event), 0), None)
            else:
                self.conclude()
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

    # Starts

    cdef inline int open(self, const tl_event *event) except -1:
        cdef Frame *frame = self.push(event)
        if event.flags & TL_EVENT_COPIED:
            frame.is_written = True
            return 0
        if self.plan.has_scopes:
            self.scopes[event.element] = self.plan.scopes_of(event)
        if self.frames[event.parent].hides_content or event.origin == c.TL_FROM_ADOPTION:
            return self.open_unseen(event, frame)
        if event.name == TL_BODY and event.origin == c.TL_FROM_NOTHING and event.late_tag:
            self.start_before_tag(event, frame)
        elif event.match_count or event.origin != c.TL_FROM_TAG:
            self.start(event, frame, self.handled(event))
        else:
            frame.is_written = True
            self.writer.keep(event)
        if event.name in (TL_PRE, TL_LISTING, TL_TEXTAREA) and self.writer.setting.engine is None:
            if frame.is_written and not frame.has_edits and categories_of(event):
                self.output.mark(PREFORMATTED_TAG)
        return 0

    cdef int open_unseen(self, const tl_event *event, Frame *frame) except -1:
        """An element that no handler sees: a removed one's, or a copy made by a late repair."""
        cdef Element element
        frame.is_hidden = frame.hides_content = self.frames[event.parent].hides_content
        if event.origin == c.TL_FROM_TAG:
            if categories_of(event) & TL_IS_FORMATTING:
                self.writer.remember(event.tag_offset, None)
        elif event.origin != c.TL_FROM_NOTHING:
            written = self.writer.written_as.get(event.tag_offset, True)
            frame.is_written = bool(written)
            frame.hides_content |= written is False
            if event.tag_offset in self.displaced:
                element = self.edited[event.element] = self.displaced.pop(event.tag_offset)
                frame.has_edits, frame.is_written = True, element.fate == KEPT
                frame.hides_content |= element.drops_content
        return self.writer.drop(event)

    cdef int start_before_tag(self, const tl_event *event, Frame *frame) except -1:
        """Starts a body whose tag comes later. Its handlers see that tag, and edit it."""
        cdef const tl_event *tag = tl_journal_at(self.journal, event.late_tag)
        self.read_up_to(tag.end)
        cdef Element element = self.handled(tag)
        if element is not None and (element.fate != KEPT or element.is_renamed()):
            self.late_tag = b""
        elif element is not None and element.has_new_tag():
            self.late_tag = element.source_tag = element.present_tag()
        return self.start(event, frame, element)

    cdef int write_late_tag(self, const tl_event *event) except -1:
        if self.late_tag is None:
            return self.writer.keep(event)
        return self.writer.substitute(event, self.late_tag)

    cdef int move(self, const tl_event *event) except -1:
        cdef Frame *frame = &self.frames[event.element]
        if self.plan.has_scopes:
            self.scopes[event.element] = self.plan.scopes_of(event)
        if frame.is_hidden and not self.frames[event.parent].hides_content:
            # Its tag went with the removed element that it has now left.
            frame.is_hidden = frame.hides_content = False
            self.start(event, frame, self.handled(event))
        return 0

    cdef Element handled(self, const tl_event *event):
        """The element, with what its handlers have done; None if it has none."""
        cdef Element element = None
        cdef Rule rule
        cdef uint32_t index
        try:
            for index in range(event.match_count):
                rule = <Rule>self.plan.selected[tl_event_matches(event)[index]]
                if rule.target != ELEMENTS or not rule.applies_to(event):
                    continue
                if element is None:
                    element = self.element_for(event)
                element.editor = self if rule.wants_whole else None
                rule.handler(element)
                if element.fate == REMOVED:
                    break
        finally:
            if element is not None:
                element.expire()
        return element

    cdef Element element_for(self, const tl_event *event):
        cdef Element element = Element.__new__(Element)
        element.setting = self.writer.setting
        element.name = element.source_name = self.name_of(event.element)
        element.space = event.space
        element.is_live = True
        element.is_virtual = event.kind == TL_EVENT_MOVE or event.origin != c.TL_FROM_TAG
        if not element.is_virtual:
            element.source_tag = copy_of(self.output.bytes_of(event))
        elif tl_event_tag(event).length:
            element.source_tag = copy_of(tl_event_tag(event))
        return element

    cdef int start(self, const tl_event *event, Frame *frame, Element element) except -1:
        cdef bint is_virtual_body = event.name == TL_BODY and event.origin == c.TL_FROM_NOTHING
        frame.is_written = element is None or element.fate == KEPT
        if element is not None:
            self.writer.insert_all(element.preceding, False)
        if is_virtual_body:
            self.writer.forgive()
            self.writer.owes_body, self.writer.body_offset = frame.is_written, event.start
        if event.kind == TL_EVENT_MOVE:
            if frame.is_written:
                self.write_moved_tag(event, element)
        elif event.origin == c.TL_FROM_REOPENING:
            self.write_copied_tag(event, element)
        elif element is not None:
            self.write_start_tag(event, element)
        elif event.end > event.start:
            self.writer.keep(event)
        elif self.writer.debt:
            self.writer.pay(self.writer.debt)
        if element is not None:
            self.start_content(event, frame, element)
        return 0

    cdef int write_start_tag(self, const tl_event *event, Element element) except -1:
        cdef bint is_formatting = categories_of(event) & TL_IS_FORMATTING
        cdef tl_buffer opened = tl_buffer(NULL, 0, 0, False)
        cdef bytes tag
        if element.fate != KEPT:
            if is_formatting:
                self.writer.remember(event.tag_offset, absence_of(element))
            return self.writer.drop(event)
        if event.flags & TL_EVENT_EMPTY and element.has_new_content():
            tag = element.present_tag()
            tl_tag_open(&element.setting.context, view_of(tag), &opened)
            element.store(taken(&opened))
        # Without its tag, what is put first in a virtual row or section could land outside it.
        cdef bint needs_tag = (
            element.is_virtual
            and element.has_new_content()
            and event.name not in (TL_HTML, TL_HEAD, TL_BODY)
        )
        if not (needs_tag or element.has_new_tag()):
            if event.end > event.start:
                return self.writer.keep(event)
            return self.writer.pay(self.writer.debt) if self.writer.debt else 0
        if is_formatting:
            reopened = None if element.is_renamed() else element.present_tag()
            self.writer.remember(event.tag_offset, reopened)
        self.writer.owes_body &= event.name != TL_BODY
        if element.is_renamed() or element.is_virtual:
            self.writer.write(element.present_tag())
            return self.output.drop(event.end)
        return self.writer.substitute(event, element.present_tag())

    cdef int write_copied_tag(self, const tl_event *event, Element element) except -1:
        """A parser reopens what the output has for the tag, which may not be what is wanted."""
        cdef bytes source = copy_of(tl_event_tag(event)), wanted = source
        if element is not None:
            wanted = element.present_tag() if element.fate == KEPT else None
        if self.writer.debt:
            self.writer.pay(self.writer.debt)
        if (self.writer.written_as.get(event.tag_offset, source) or None) == wanted:
            return 0
        self.writer.pay(self.writer.implied_count)
        if self.writer.written_as.get(event.tag_offset, source):
            self.writer.write_end_tag(self.name_of(event.element))
        self.writer.write(wanted)
        if wanted is None:
            return self.writer.remember(event.tag_offset, absence_of(element))
        is_renamed = element is not None and element.is_renamed()
        return self.writer.remember(event.tag_offset, None if is_renamed else wanted)

    cdef int write_moved_tag(self, const tl_event *event, Element element) except -1:
        return self.writer.write(
            copy_of(tl_event_tag(event)) if element is None else element.present_tag()
        )

    cdef int start_content(self, const tl_event *event, Frame *frame, Element element) except -1:
        frame.hides_content = element.fate == REMOVED or element.drops_content
        cdef bint changes_content = element.fate == UNWRAPPED or (
            element.fate == KEPT and (element.has_new_content() or element.is_renamed())
        )
        if changes_content or element.following is not None:
            frame.has_edits = True
            self.edited[event.element] = element
        if element.fate == REMOVED:
            return self.writer.insert(element.replacement)
        if not changes_content:
            return 0
        cdef Setting setting = self.writer.setting
        old = setting.content_of(element.source_name, element.space)
        new = setting.content_of(element.name, element.space) if frame.is_written else "markup"
        frame.escapes_text = old != new and old in ("raw", "escapable")
        if new in ("raw", "escapable"):
            self.writer.begin_raw_text(element.name, new == "escapable")
            self.writer.raw_is_edited = element.is_renamed()
        cdef bint ignores_newline = (
            frame.is_written and element.name in ("pre", "listing", "textarea")
            and element.space == c.TL_NAMESPACE_HTML and setting.engine is None
        )
        if ignores_newline:
            self.output.mark(PREFORMATTED_TAG)
        if element.prepended is not None or not ignores_newline:
            self.dropped_newline = event.end
        return self.writer.insert_all(element.prepended, True)

    # Ends

    cdef inline int close(self, const tl_event *event) except -1:
        cdef Frame *frame = &self.frames[event.element]
        if not frame.is_open:
            return self.pass_token(event, False)
        cdef bint is_displaced = event.element != self.current and event.end == event.start
        self.pop(event.element)
        if is_displaced:
            if frame.has_edits:
                self.displaced[frame.tag_offset] = self.edited.pop(event.element)
            return 0
        if frame.has_edits:
            return self.end_edited(event, frame, self.edited.pop(event.element))
        return self.end(event, frame)

    cdef inline int end(self, const tl_event *event, Frame *frame) except -1:
        if self.writer.raw_tag is not None:
            self.writer.end_raw_text()
        if event.end > event.start:
            return self.writer.keep(event) if frame.is_written else self.writer.drop(event)
        if not frame.is_written or frame.is_hidden:
            # Without this element, the token may not reach those that it ended within it.
            return self.writer.incur_debt(c.TL_NO_NAME)
        if event.name in (TL_HTML, TL_BODY):
            return 0
        # An empty element ends with its start tag; and a late end's token has been written.
        if frame.is_empty or (event.flags & TL_EVENT_LATE and not self.writer.has_dropped):
            return 0
        self.writer.imply_end(
            ImpliedEnd(frame.tag_offset, event.name, categories_of(event), event.space),
            None if event.name else self.name_of(event.element),
        )
        if event.flags & TL_EVENT_LATE:
            self.writer.incur_debt(c.TL_NO_NAME)
        return 0

    cdef int end_edited(self, const tl_event *event, Frame *frame, Element element) except -1:
        cdef Setting setting = self.writer.setting
        cdef bint is_opened_up = frame.is_empty and element.has_new_content()
        if element.fate != REMOVED:
            self.writer.insert_all(element.appended, False)
        if element.fate != KEPT or not (is_opened_up or element.is_renamed()):
            self.end(event, frame)
        else:
            self.writer.pay(self.writer.implied_count)
            if self.writer.raw_tag is not None:
                self.writer.end_raw_text()
            self.output.drop(event.end)
            if self.needs_end_tag(frame, element):
                if event.end > event.start and event.name != TL_SELECT:
                    self.writer.write(setting.renamed(self.output.bytes_of(event), element.name))
                else:
                    self.writer.write_end_tag(element.name)
        return self.writer.insert_all(element.following, True)

    cdef int end_displaced(self) except -1:
        """Those that got no copy end here, where no end tag could reach them."""
        cdef Element element
        displaced, self.displaced = self.displaced, {}
        for element in displaced.values():
            if element.fate != REMOVED:
                self.writer.insert_all(element.appended, False)
            self.writer.insert_all(element.following, True)
        return 0

    cdef bint needs_end_tag(self, Frame *frame, Element element) except -1:
        cdef Setting setting = self.writer.setting
        if setting.content_of(element.name, element.space) == "void":
            return False
        if not frame.is_empty or element.has_new_content():
            return True
        return setting.content_of(element.source_name, element.space) == "void"

    cdef int end_all_above(self, uint32_t handle) except -1:
        """Ends open elements sooner than the builder does, though with the same contents."""
        cdef tl_event ending
        memset(&ending, 0, sizeof(ending))
        while self.current != handle:
            ending.element = self.current
            ending.name = self.frames[self.current].name
            ending.space = self.frames[self.current].space
            self.close(&ending)
        return 0

    cdef int read_end_tag(self, const tl_event *event) except -1:
        cdef Frame *frame = &self.frames[event.element]
        if not (self.is_in_tail and frame.is_open):
            return self.pass_token(event, not frame.is_written)
        self.end_all_above(event.element)
        self.pop(event.element)
        cdef Element element = self.edited.pop(event.element, None)
        if element is not None and element.is_renamed():
            return self.end_edited(event, frame, element)
        if element is not None and element.fate != REMOVED:
            self.writer.insert_all(element.appended, False)
        self.pass_token(event, not frame.is_written)
        return 0 if element is None else self.writer.insert_all(element.following, True)

    cdef int conclude(self) except -1:
        if self.is_concluded:
            return 0
        self.is_concluded = self.is_in_tail = True
        self.end_all_above(0)
        cdef DocumentEnd end = DocumentEnd.__new__(DocumentEnd)
        end.setting, end.is_live = self.writer.setting, True
        try:
            for handler in self.plan.at_end:
                handler(end)
        finally:
            end.is_live = False
        return self.writer.insert_all(end.appended, False)

    # Everything else

    cdef inline int pass_token(self, const tl_event *event, bint is_hidden) except -1:
        if is_hidden or event.end == event.start:
            return self.writer.drop(event)
        if event.flags & TL_EVENT_UNFINISHED:
            if event.token_kind == c.TL_TOKEN_TEXT and not event.before_content:
                self.writer.keep(event)
                return self.output.mark(CUT_END_TAG)
            self.conclude()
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
