# Looking ahead in the journal, for the handlers of an element that is wanted whole.


cdef str text_within(Element element):
    cdef Editor editor = element.checked_editor()
    cdef uint64_t position = editor.journal.next
    cdef tl_event event = tl_journal_at(editor.journal, position)[0]
    cdef uint32_t top = event.element
    cdef set inside = {top}
    cdef list pieces = []
    while event.kind != TL_EVENT_CLOSE or event.element != top:
        position += tl_event_size(&event)
        # Decoding can hand over to another thread, whose handler may be the one that we are in.
        event = tl_journal_at(element.checked_editor().journal, position)[0]
        if event.kind == TL_EVENT_LEAF:
            if event.token_kind == c.TL_TOKEN_TEXT and event.parent in inside:
                raw = copy_of(editor.output.content_of(&event))
                pieces.append(editor.input.codec.decode(view_of(raw), event.decoding))
        elif event.kind in (TL_EVENT_OPEN, TL_EVENT_MOVE) and event.element != top:
            if event.parent in inside and not (event.name == TL_TEMPLATE and categories_of(&event)):
                inside.add(event.element)
            else:
                inside.discard(event.element)
    return "".join(pieces)


cdef str source_within(Element element):
    cdef Editor editor = element.checked_editor()
    cdef uint64_t position = editor.journal.next
    cdef const tl_event *event = tl_journal_at(editor.journal, position)
    cdef const tl_event *first = event
    while event.kind != TL_EVENT_CLOSE or event.element != first.element:
        position += tl_event_size(event)
        event = tl_journal_at(editor.journal, position)
        # The last "</body>" ends all that is still open, but for the html element.
        if event.kind == TL_EVENT_END_TAG_READ and position >= editor.journal.tail:
            if event.element == first.element or first.name != TL_HTML:
                break
    raw = copy_of(editor.output.source(first.end, event.start))
    return editor.input.codec.decode(view_of(raw), c.TL_DECODE_KEEP_NUL)
