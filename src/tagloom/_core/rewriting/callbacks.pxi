# What the editor calls: each makes a node for handlers, or converts what they left.

from tagloom._core.source import codec_for

cdef Codec UTF8 = codec_for("utf-8")


cdef void connect(Run run) noexcept:
    cdef tl_editor_client *client = &run.editor.client
    client.client = <void *>run
    client.element, client.late_tag = on_element, on_late_tag
    client.leaf, client.end = on_leaf, on_end
    client.insert, client.hold, client.release = insert, hold, release
    if run.has_scopes:
        client.scope = scope_within
    if run.blocks is not None:
        client.meet_code, client.pass_code = meet_code, pass_code
        client.restore_blocks = restore_blocks
    cdef tl_writer *writer = &run.editor.writer
    writer.output.context, writer.output.tokenizer = &run.context, &run.tokenizer
    writer.output.emit, writer.output.client = emit, <void *>run
    writer.dialect = tl_dialect(&run.context, run.latest_setting.dialect.grammar)
    writer.encoder = tl_encoder(encode, <void *>run)


cdef inline int introduce(Run run, Handled node, uint64_t offset) except -1:
    node.setting, node.is_live, node.offset = run.setting(), True, offset
    node.edit.node = <void *>node
    run.node = node
    return 0


cdef inline str name_of(Run run, tl_name atom, tl_bytes name, int space):
    if atom:
        return element_name(NULL, atom, <c.tl_namespace>space, run.input.codec)
    return run.input.codec.name_string(name) if name.length else None


cdef Element element_for(Run run, const tl_event *event, tl_bytes name, tl_bytes tag):
    cdef Element element = Element.__new__(Element)
    element.is_virtual = event.kind == TL_EVENT_MOVE or event.origin != c.TL_FROM_TAG
    introduce(run, element, UINT64_MAX if element.is_virtual else event.start)
    element.name = element.source_name = name_of(run, event.name, name, event.space)
    element.space = event.space
    if tag.length:
        element.source_tag = copy_of(tag)
    return element


cdef tl_edit *on_element(void *client, const tl_event *event, tl_bytes name, tl_bytes tag) noexcept:
    cdef Run run = <Run>client
    cdef Element element = None
    cdef uint32_t number
    try:
        try:
            for number in tl_event_matches(event)[:event.match_count]:
                handler = run.handlers[number]
                if handler is None or (
                    event.flags & TL_EVENT_IN_TEMPLATE and not run.enters_templates[number]
                ):
                    continue
                if element is None:
                    element = element_for(run, event, name, tag)
                element.editor = &run.editor if run.wants_whole[number] else NULL
                handler(element)
                if element.edit.fate == TL_REMOVED:
                    break
        finally:
            if element is not None:
                element.expire()
        return NULL if element is None else element.finished()
    except BaseException as error:
        run.fail(error)
        return NULL


cdef tl_edit *on_late_tag(void *client, const tl_event *event, tl_bytes tag) noexcept:
    cdef Run run = <Run>client
    cdef Element element
    try:
        element = Element.__new__(Element)
        introduce(run, element, event.start)
        element.source_tag = copy_of(tag)
        element.name = element.source_name = "html" if event.name == TL_HTML else "body"
        element.held_attributes()
        element.is_live = False
        try:
            for handler in run.plan.for_late_tags:
                handler(element)
        finally:
            element.expire()
        return element.finished()
    except BaseException as error:
        run.fail(error)
        return NULL


cdef tl_edit *on_leaf(
    void *client,
    const tl_event *event,
    uint32_t scope,
    tl_bytes content,
    tl_name parent_atom,
    tl_named parent,
    c_bool is_raw,
) noexcept:
    cdef Run run = <Run>client
    cdef bint is_text = event.token_kind == c.TL_TOKEN_TEXT
    cdef Leaf leaf
    cdef Text text
    try:
        if is_text:
            leaf = text = Text.__new__(Text)
            text.is_raw, text.continues = is_raw, event.flags & TL_EVENT_CONTINUES
        else:
            leaf = Comment.__new__(Comment)
        introduce(run, leaf, event.start)
        leaf.parent_tag = name_of(run, parent_atom, parent.name, parent.space)
        leaf.content, leaf.decoding = copy_of(content), event.decoding
        try:
            for handler in <tuple>(<tuple>run.scopes[scope >> TL_SCOPE_BITS])[1 if is_text else 2]:
                handler(leaf)
                if leaf.edit.fate == TL_REMOVED:
                    break
        finally:
            leaf.is_live = False
        return leaf.finished()
    except BaseException as error:
        run.fail(error)
        return NULL


cdef tl_edit *on_end(void *client) noexcept:
    cdef Run run = <Run>client
    cdef DocumentEnd end
    try:
        end = DocumentEnd.__new__(DocumentEnd)
        introduce(run, end, UINT64_MAX)
        try:
            for handler in run.plan.at_end:
                handler(end)
        finally:
            end.is_live = False
        return &end.edit
    except BaseException as error:
        run.fail(error)
        return NULL


cdef void insert(void *client, tl_edit *edit, tl_spot spot) noexcept:
    cdef Run run = <Run>client
    cdef Insertion insertion
    cdef bytes data
    try:
        for insertion in (<Handled>edit.node).insertions_at(spot):
            if insertion.is_markup:
                data = encoded_markup(run, insertion.content)
                tl_writer_trusted_markup(&run.editor.writer, view_of(data))
            else:
                data = utf8_of(insertion.content)
                tl_writer_text(&run.editor.writer, view_of(data))
    except BaseException as error:
        run.fail(error)


cdef bytes encoded_markup(Run run, str markup):
    cdef Codec codec = run.setting().codec
    try:
        return codec.to_core(markup, False)
    except ValueError:
        pass
    return run.plan.encode_markup(markup, codec)


cdef void hold(void *client, tl_edit *edit) noexcept:
    try:
        (<Run>client).held.add(<Handled>edit.node)
    except BaseException as error:
        (<Run>client).fail(error)


cdef void release(void *client, tl_edit *edit) noexcept:
    (<Run>client).held.discard(<Handled>edit.node)


cdef uint32_t scope_within(void *client, uint32_t scope, const tl_event *event) noexcept:
    cdef Run run = <Run>client
    cdef uint32_t number
    try:
        for number in tl_event_matches(event)[:event.match_count]:
            if run.handlers[number] is None:
                step = <uint64_t>scope << 32 | number
                if step not in run.steps:
                    outer = run.scopes[scope >> TL_SCOPE_BITS][0]
                    run.steps[step] = run.number_of(run.plan.scope_within(outer, number))
                scope = run.steps[step]
    except BaseException as error:
        run.fail(error)
    return scope


cdef tl_block_change meet_code(void *client, tl_bytes token, uint64_t offset) noexcept:
    cdef Run run = <Run>client
    cdef tl_block_change change = tl_block_change(False, False, 0, 0)
    try:
        text = run.setting().codec.decode(token, c.TL_DECODE_RAW)
        ended, change.continues, innermost = run.blocks.meet(text, copy_of(token), offset)
        if ended is not None:
            change.ends_branch, change.branch_start = True, ended
        if innermost is not None:
            change.innermost_start = innermost + 1
    except BaseException as error:
        run.fail(error)
    return change


cdef void pass_code(void *client, c_bool is_dropped) noexcept:
    try:
        (<Run>client).blocks.settle(is_dropped)
    except BaseException as error:
        (<Run>client).fail(error)


cdef void restore_blocks(void *client, uint64_t offset) noexcept:
    cdef Run run = <Run>client
    cdef bytes statements
    try:
        statements = run.blocks.restore(offset)
        tl_output_write(&run.editor.writer.output, view_of(statements))
    except BaseException as error:
        run.fail(error)


cdef void encode(void *client, tl_bytes utf8, c_bool may_use_references, tl_buffer *out) noexcept:
    cdef Run run = <Run>client
    cdef bytes encoded
    cdef const uint8_t *end = utf8.data + utf8.length
    try:
        # UTF-8 lacks only the surrogates, which start with this byte.
        if run.setting().codec is UTF8 and c.tl_find(utf8.data, end, 0xED) == end:
            c.tl_buffer_append(out, utf8)
            return
        text = copy_of(utf8).decode("utf-8", "surrogatepass")
        encoded = run.setting().codec.to_core(text, may_use_references)
        c.tl_buffer_append(out, view_of(encoded))
    except BaseException as error:
        run.fail(error)
        out.failed = True


cdef void emit(void *client, tl_bytes data, uint64_t offset) noexcept:
    cdef Run run = <Run>client
    try:
        if run.input.transcoder is None:
            run.result.append(data)
        elif offset != TL_NEW_BYTES:
            run.result.append_transcoded(run.input.original(data, offset), run.input.codec.name)
        elif run.setting().codec.is_transcoded:
            codec = run.setting().codec
            run.result.append_transcoded(codec.from_core(copy_of(data)), codec.name)
        else:
            run.result.append(data)
    except BaseException as error:
        run.fail(error)
