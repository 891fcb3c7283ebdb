# The editor's work where an element starts: its handlers run, and its start tag is written.

from tagloom._vocabulary import NEWLINE_IGNORING


cdef object absence_of(Element element):
    """For Writer.written_as."""
    return False if element.fate == REMOVED else None


cdef inline int open_element(Editor editor, const tl_event *event) except -1:
    cdef Frame *frame = editor.push(event)
    if event.flags & TL_EVENT_COPIED:
        frame.is_written = True
        return 0
    if editor.plan.has_scopes:
        editor.scopes[event.element] = editor.plan.scopes_of(event)
    if editor.frames[event.parent].hides_content or event.origin == c.TL_FROM_ADOPTION:
        return open_unseen(editor, event, frame)
    if event.name == TL_BODY and event.origin == c.TL_FROM_NOTHING and event.late_tag:
        start_before_tag(editor, event, frame)
    elif event.match_count or event.origin != c.TL_FROM_TAG:
        start_element(editor, event, frame, handled(editor, event))
    else:
        frame.is_written = True
        editor.writer.keep(event)
    if categories_of(event) & TL_IS_NEWLINE_IGNORING and editor.writer.setting.engine is None:
        if frame.is_written and not frame.has_edits:
            editor.output.mark(PREFORMATTED_TAG)
    return 0


cdef int open_unseen(Editor editor, const tl_event *event, Frame *frame) except -1:
    """An element that no handler sees: a removed one's, or a copy made by a late repair."""
    cdef Element element
    frame.is_hidden = frame.hides_content = editor.frames[event.parent].hides_content
    if event.origin == c.TL_FROM_TAG:
        if categories_of(event) & TL_IS_FORMATTING:
            editor.writer.remember(event.tag_offset, None)
    elif event.origin != c.TL_FROM_NOTHING:
        written = editor.writer.written_as.get(event.tag_offset, True)
        frame.is_written = bool(written)
        frame.hides_content |= written is False
        if event.tag_offset in editor.displaced:
            element = editor.edited[event.element] = editor.displaced.pop(event.tag_offset)
            frame.has_edits, frame.is_written = True, element.fate == KEPT
            frame.hides_content |= element.drops_content
    return editor.writer.drop(event)


cdef int start_before_tag(Editor editor, const tl_event *event, Frame *frame) except -1:
    """Starts a body whose tag comes later. Its handlers see that tag, and edit it."""
    cdef const tl_event *tag = tl_journal_at(editor.journal, event.late_tag)
    editor.read_up_to(tag.end)
    cdef Element element = handled(editor, tag)
    if element is not None and (element.fate != KEPT or element.is_renamed()):
        editor.late_tag = b""
    elif element is not None and element.has_new_tag():
        editor.late_tag = element.source_tag = element.present_tag()
    return start_element(editor, event, frame, element)


cdef int write_late_tag(Editor editor, const tl_event *event) except -1:
    if editor.late_tag is None:
        return editor.writer.keep(event)
    return editor.writer.substitute(event, editor.late_tag)


cdef int move_element(Editor editor, const tl_event *event) except -1:
    cdef Frame *frame = &editor.frames[event.element]
    if editor.plan.has_scopes:
        editor.scopes[event.element] = editor.plan.scopes_of(event)
    if frame.is_hidden and not editor.frames[event.parent].hides_content:
        # Its tag went with the removed element that it has now left.
        frame.is_hidden = frame.hides_content = False
        start_element(editor, event, frame, handled(editor, event))
    return 0


cdef Element handled(Editor editor, const tl_event *event):
    """The element, with what its handlers have done; None if it has none."""
    cdef Element element = None
    cdef Rule rule
    cdef uint32_t index
    try:
        for index in range(event.match_count):
            rule = <Rule>editor.plan.selected[tl_event_matches(event)[index]]
            if rule.target != ELEMENTS or not rule.applies_to(event):
                continue
            if element is None:
                element = element_for(editor, event)
            element.editor = editor if rule.wants_whole else None
            rule.handler(element)
            if element.fate == REMOVED:
                break
    finally:
        if element is not None:
            element.expire()
    return element


cdef Element element_for(Editor editor, const tl_event *event):
    cdef Element element = Element.__new__(Element)
    element.setting = editor.writer.setting
    element.name = element.source_name = editor.name_of(event.element)
    element.space = event.space
    element.is_live = True
    element.is_virtual = event.kind == TL_EVENT_MOVE or event.origin != c.TL_FROM_TAG
    if not element.is_virtual:
        element.source_tag = copy_of(editor.output.bytes_of(event))
    elif tl_event_tag(event).length:
        element.source_tag = copy_of(tl_event_tag(event))
    return element


cdef int start_element(
    Editor editor, const tl_event *event, Frame *frame, Element element
) except -1:
    cdef bint is_virtual_body = event.name == TL_BODY and event.origin == c.TL_FROM_NOTHING
    frame.is_written = element is None or element.fate == KEPT
    if element is not None:
        editor.writer.insert_all(element.preceding, False)
    if is_virtual_body:
        editor.writer.forgive()
        editor.writer.owes_body, editor.writer.body_offset = frame.is_written, event.start
    if event.kind == TL_EVENT_MOVE:
        if frame.is_written:
            write_moved_tag(editor, event, element)
    elif event.origin == c.TL_FROM_REOPENING:
        write_copied_tag(editor, event, element)
    elif element is not None:
        write_start_tag(editor, event, element)
    elif event.end > event.start:
        editor.writer.keep(event)
    elif editor.writer.debt:
        editor.writer.pay(editor.writer.debt)
    if element is not None:
        start_content(editor, event, frame, element)
    return 0


cdef int write_start_tag(Editor editor, const tl_event *event, Element element) except -1:
    cdef bint is_formatting = categories_of(event) & TL_IS_FORMATTING
    cdef tl_buffer opened = tl_buffer(NULL, 0, 0, False)
    cdef bytes tag
    if element.fate != KEPT:
        if is_formatting:
            editor.writer.remember(event.tag_offset, absence_of(element))
        return editor.writer.drop(event)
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
            return editor.writer.keep(event)
        return editor.writer.pay(editor.writer.debt) if editor.writer.debt else 0
    if is_formatting:
        reopened = None if element.is_renamed() else element.present_tag()
        editor.writer.remember(event.tag_offset, reopened)
    editor.writer.owes_body &= event.name != TL_BODY
    if element.is_renamed() or element.is_virtual:
        editor.writer.write(element.present_tag())
        return editor.output.drop(event.end)
    return editor.writer.substitute(event, element.present_tag())


cdef int write_copied_tag(Editor editor, const tl_event *event, Element element) except -1:
    """A parser reopens what the output has for the tag, which may not be what is wanted."""
    cdef bytes source = copy_of(tl_event_tag(event)), wanted = source
    if element is not None:
        wanted = element.present_tag() if element.fate == KEPT else None
    if editor.writer.debt:
        editor.writer.pay(editor.writer.debt)
    if (editor.writer.written_as.get(event.tag_offset, source) or None) == wanted:
        return 0
    editor.writer.pay(editor.writer.implied_count)
    if editor.writer.written_as.get(event.tag_offset, source):
        editor.writer.write_end_tag(editor.name_of(event.element))
    editor.writer.write(wanted)
    if wanted is None:
        return editor.writer.remember(event.tag_offset, absence_of(element))
    is_renamed = element is not None and element.is_renamed()
    return editor.writer.remember(event.tag_offset, None if is_renamed else wanted)


cdef int write_moved_tag(Editor editor, const tl_event *event, Element element) except -1:
    return editor.writer.write(
        copy_of(tl_event_tag(event)) if element is None else element.present_tag()
    )


cdef int start_content(
    Editor editor, const tl_event *event, Frame *frame, Element element
) except -1:
    frame.hides_content = element.fate == REMOVED or element.drops_content
    cdef bint changes_content = element.fate == UNWRAPPED or (
        element.fate == KEPT and (element.has_new_content() or element.is_renamed())
    )
    if changes_content or element.following is not None:
        frame.has_edits = True
        editor.edited[event.element] = element
    if element.fate == REMOVED:
        return editor.writer.insert(element.replacement)
    if not changes_content:
        return 0
    cdef Setting setting = editor.writer.setting
    old = setting.content_of(element.source_name, element.space)
    new = setting.content_of(element.name, element.space) if frame.is_written else "markup"
    frame.escapes_text = old != new and old in ("raw", "escapable")
    if new in ("raw", "escapable"):
        editor.writer.begin_raw_text(element.name, new == "escapable")
        editor.writer.raw_is_edited = element.is_renamed()
    cdef bint ignores_newline = (
        frame.is_written and element.name in NEWLINE_IGNORING
        and element.space == c.TL_NAMESPACE_HTML and setting.engine is None
    )
    if ignores_newline:
        editor.output.mark(PREFORMATTED_TAG)
    if element.prepended is not None or not ignores_newline:
        editor.dropped_newline = event.end
    return editor.writer.insert_all(element.prepended, True)
