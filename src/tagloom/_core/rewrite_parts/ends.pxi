# The editor's work where an element ends, and at the end of the document.


cdef inline int close_element(Editor editor, const tl_event *event) except -1:
    cdef Frame *frame = &editor.frames[event.element]
    if not frame.is_open:
        return editor.pass_token(event, False)
    cdef bint is_displaced = event.element != editor.current and event.end == event.start
    editor.pop(event.element)
    if is_displaced:
        if frame.has_edits:
            editor.displaced[frame.tag_offset] = editor.edited.pop(event.element)
        return 0
    if frame.has_edits:
        return end_edited(editor, event, frame, editor.edited.pop(event.element))
    return end_element(editor, event, frame)


cdef inline int end_element(Editor editor, const tl_event *event, Frame *frame) except -1:
    if editor.writer.raw_tag is not None:
        editor.writer.end_raw_text()
    if event.end > event.start:
        return editor.writer.keep(event) if frame.is_written else editor.writer.drop(event)
    if not frame.is_written or frame.is_hidden:
        # Without this element, the token may not reach those that it ended within it.
        return editor.writer.incur_debt(c.TL_NO_NAME)
    if event.name in (TL_HTML, TL_BODY):
        return 0
    # An empty element ends with its start tag; and a late end's token has been written.
    if frame.is_empty or (event.flags & TL_EVENT_LATE and not editor.writer.has_dropped):
        return 0
    editor.writer.imply_end(
        ImpliedEnd(frame.tag_offset, event.name, categories_of(event), event.space),
        None if event.name else editor.name_of(event.element),
    )
    if event.flags & TL_EVENT_LATE:
        editor.writer.incur_debt(c.TL_NO_NAME)
    return 0


cdef int end_edited(Editor editor, const tl_event *event, Frame *frame, Element element) except -1:
    cdef Setting setting = editor.writer.setting
    cdef bint is_opened_up = frame.is_empty and element.has_new_content()
    if element.fate != REMOVED:
        editor.writer.insert_all(element.appended, False)
    if element.fate != KEPT or not (is_opened_up or element.is_renamed()):
        end_element(editor, event, frame)
    else:
        editor.writer.pay(editor.writer.implied_count)
        if editor.writer.raw_tag is not None:
            editor.writer.end_raw_text()
        editor.output.drop(event.end)
        if needs_end_tag(editor, frame, element):
            if event.end > event.start and event.name != TL_SELECT:
                editor.writer.write(setting.renamed(editor.output.bytes_of(event), element.name))
            else:
                editor.writer.write_end_tag(element.name)
    return editor.writer.insert_all(element.following, True)


cdef int end_displaced(Editor editor) except -1:
    """Those that got no copy end here, where no end tag could reach them."""
    cdef Element element
    displaced, editor.displaced = editor.displaced, {}
    for element in displaced.values():
        if element.fate != REMOVED:
            editor.writer.insert_all(element.appended, False)
        editor.writer.insert_all(element.following, True)
    return 0


cdef bint needs_end_tag(Editor editor, Frame *frame, Element element) except -1:
    cdef Setting setting = editor.writer.setting
    if setting.content_of(element.name, element.space) == "void":
        return False
    if not frame.is_empty or element.has_new_content():
        return True
    return setting.content_of(element.source_name, element.space) == "void"


cdef int end_all_above(Editor editor, uint32_t handle) except -1:
    """Ends open elements sooner than the builder does, though with the same contents."""
    cdef tl_event ending
    memset(&ending, 0, sizeof(ending))
    while editor.current != handle:
        ending.element = editor.current
        ending.name = editor.frames[editor.current].name
        ending.space = editor.frames[editor.current].space
        close_element(editor, &ending)
    return 0


cdef int read_end_tag(Editor editor, const tl_event *event) except -1:
    cdef Frame *frame = &editor.frames[event.element]
    if not (editor.is_in_tail and frame.is_open):
        return editor.pass_token(event, not frame.is_written)
    end_all_above(editor, event.element)
    editor.pop(event.element)
    cdef Element element = editor.edited.pop(event.element, None)
    if element is not None and element.is_renamed():
        return end_edited(editor, event, frame, element)
    if element is not None and element.fate != REMOVED:
        editor.writer.insert_all(element.appended, False)
    editor.pass_token(event, not frame.is_written)
    return 0 if element is None else editor.writer.insert_all(element.following, True)


cdef int conclude(Editor editor) except -1:
    if editor.is_concluded:
        return 0
    editor.is_concluded = editor.is_in_tail = True
    end_all_above(editor, 0)
    cdef DocumentEnd end = DocumentEnd.__new__(DocumentEnd)
    end.setting, end.is_live = editor.writer.setting, True
    try:
        for handler in editor.plan.at_end:
            handler(end)
    finally:
        end.is_live = False
    return editor.writer.insert_all(end.appended, False)
