# The editor's work on text and comments.

cdef enum:
    ORDINARY_TEXT = c.TL_DECODE_KEEP_NUL | c.TL_DECODE_DROP_NUL


cdef int edit_leaf(Editor editor, const tl_event *event, bint escapes_text) except -1:
    cdef bint is_text = event.token_kind == c.TL_TOKEN_TEXT
    cdef list rules = None
    if is_text or event.token_kind == c.TL_TOKEN_COMMENT:
        scopes = editor.scopes.get(event.parent)
        rules = editor.plan.leaf_rules(TEXTS if is_text else COMMENTS, scopes)
    if not rules and not escapes_text:
        return editor.pass_token(event, False)
    cdef Leaf leaf = leaf_for(editor, event, escapes_text)
    try:
        for rule in rules:
            (<Rule>rule).handler(leaf)
            if leaf.fate == REMOVED:
                break
    finally:
        leaf.is_live = False
    if escapes_text and leaf.fate == KEPT and leaf.replacement is None:
        leaf.replacement = insertion_of(leaf.text, None)
    cdef bint is_kept = leaf.fate == KEPT and leaf.replacement is None
    if is_kept and leaf.preceding is None and leaf.following is None:
        return editor.pass_token(event, False)
    if is_text and not escapes_text and not is_in_cdata(editor, event):
        editor.writer.model = leaf
    write_leaf(editor, event, leaf, is_kept)
    editor.writer.model = editor.writer.respell = None
    return 0


cdef bint is_in_cdata(Editor editor, const tl_event *event) noexcept:
    return (
        event.token_kind == c.TL_TOKEN_TEXT
        and event.decoding & ~c.TL_DECODE_KEEP_NUL == 0
        and editor.frames[event.parent].space != c.TL_NAMESPACE_HTML
    )


cdef Leaf leaf_for(Editor editor, const tl_event *event, bint escapes_text):
    cdef Leaf leaf
    cdef Text text
    parent_tag = editor.name_of(event.parent)
    if event.token_kind == c.TL_TOKEN_TEXT:
        leaf = text = Text.__new__(Text)
        text.continues = event.flags & TL_EVENT_CONTINUES
        kind = "markup"
        if event.parent and not escapes_text and not event.decoding & ORDINARY_TEXT:
            kind = editor.writer.setting.content_of(parent_tag, editor.frames[event.parent].space)
        text.is_raw = kind == "raw"
        if kind in ("raw", "escapable") and editor.writer.raw_tag is None:
            editor.writer.begin_raw_text(parent_tag, not text.is_raw)
    else:
        leaf = Comment.__new__(Comment)
    leaf.setting, leaf.is_live, leaf.parent_tag = editor.writer.setting, True, parent_tag
    leaf.content, leaf.decoding = copy_of(editor.output.content_of(event)), event.decoding
    return leaf


cdef int write_leaf(Editor editor, const tl_event *event, Leaf leaf, bint is_kept) except -1:
    # A piece of a CDATA section leaves it, and enters it again, around what is inserted.
    cdef bint is_cdata = is_in_cdata(editor, event)
    cdef bint is_cut_before = is_cdata and not event.before_content
    cdef bint is_cut_after = is_cdata and not event.after_content
    if is_cut_before:
        editor.writer.write(b"]]>")
    editor.writer.insert_all(leaf.preceding, False)
    if not is_kept:
        editor.writer.raw_is_edited = True
        editor.writer.drop(event)
        editor.writer.insert(leaf.replacement)
    elif is_cdata:
        editor.writer.write(b"<![CDATA[" if is_cut_before else b"")
        editor.writer.keep(event)
        editor.writer.write(b"]]>" if is_cut_after else b"")
    elif event.flags & TL_EVENT_UNFINISHED and event.token_kind != c.TL_TOKEN_TEXT:
        editor.writer.insert_all(leaf.following, True)
        return editor.pass_token(event, False)
    else:
        editor.pass_token(event, False)
    editor.writer.insert_all(leaf.following, True)
    if is_cdata and event.flags & TL_EVENT_CONTINUES:
        editor.writer.write(b"<![CDATA[")
    return 0
