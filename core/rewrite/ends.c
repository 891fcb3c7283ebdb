/* Where an element ends, and the end of the document. */
#include "rewrite/editing.h"

static void release(tl_editor *editor, tl_edit *edit) {
    editor->held_count--;
    if (is_running(editor))
        editor->client.release(editor->client.client, edit);
}

static tl_edit *take_edit(frame *element) {
    tl_edit *edit = element->edit;
    element->edit = NULL;
    return edit;
}

static void append_to(tl_editor *editor, tl_edit *edit) {
    if (edit && edit->fate != TL_REMOVED)
        insert(editor, edit, TL_LAST);
}

static void end_as_in_source(tl_editor *editor, const tl_event *event, const frame *element) {
    tl_writer *writer = &editor->writer;
    tl_writer_end_raw_text(writer);
    if (has_token(event)) {
        if (element->is_written)
            keep(editor, event);
        else
            drop(editor, event);
        return;
    }
    /* Without this element, the token may not reach those that it ended within it. */
    if (!element->is_written || element->is_hidden) {
        if (!element->is_supplied || element->hides_content)
            tl_writer_owe_ends(writer);
        return;
    }
    /* An empty element ends with its start tag; and a late end's token has been written. */
    bool is_late = event->flags & TL_EVENT_LATE;
    if (event->name == TL_HTML || event->name == TL_BODY || element->is_empty ||
        (is_late && !writer->has_dropped))
        return;
    tl_writer_imply_end(writer, element->name, named(element), element->tag_offset);
    if (is_late)
        tl_writer_owe_ends(writer);
}

static bool needs_end_tag(const tl_editor *editor, const frame *element, const tl_edit *edit,
                          tl_bytes name) {
    const tl_dialect *dialect = &editor->writer.dialect;
    if (tl_holding_of(dialect, (tl_named){name, element->space}) == TL_HOLDS_NOTHING)
        return false;
    return !element->is_empty || has_new_content(edit) ||
           tl_holding_of(dialect, named(element)) == TL_HOLDS_NOTHING;
}

/* For an element that is renamed, or was self-closing and has been given contents. */
static void write_new_end_tag(tl_editor *editor, const tl_event *event, const frame *element,
                              const tl_edit *edit) {
    tl_writer *writer = &editor->writer;
    tl_bytes name = edit->name.length ? edit->name : named(element).name;
    write_implied_ends(editor);
    tl_writer_end_raw_text(writer);
    tl_output_drop(&writer->output, event->end);
    if (!needs_end_tag(editor, element, edit, name))
        return;
    tl_bytes tag = bytes_of(editor, event);
    if (tag.length && tag.data[1] == '/') /* Within a select, "<select>" is an end tag too. */
        tl_output_write(&writer->output, tl_writer_renamed(writer, tag, name, &editor->scratch));
    else
        tl_writer_end_tag(writer, name);
}

static void end_element(tl_editor *editor, const tl_event *event, frame *element) {
    tl_edit *edit = take_edit(element);
    append_to(editor, edit);
    if (editor->noscript == event->element)
        set_noscript(editor, 0);
    if (edit && edit->fate == TL_KEPT &&
        (edit->name.length || (element->is_empty && has_new_content(edit))))
        write_new_end_tag(editor, event, element, edit);
    else
        end_as_in_source(editor, event, element);
    insert(editor, edit, TL_AFTER);
    if (editor->client.meet_code)
        tl_check_end_against_blocks(editor, event, element);
    if (edit)
        release(editor, edit);
}

static void displace(tl_editor *editor, frame *element) {
    if (!TL_RESERVE(editor->displaced, editor->displaced_capacity, editor->displaced_count + 1)) {
        check_memory(editor, true);
        return;
    }
    editor->displaced[editor->displaced_count++] =
        (tl_displaced){element->tag_offset, take_edit(element)};
}

void tl_edit_close(tl_editor *editor, const tl_event *event) {
    frame *element = &editor->frames[event->element];
    if (!element->is_open) {
        if (element->was_cut_short && has_token(event))
            tl_writer_refuse(&editor->writer, TL_CROSSES_BLOCK, named(element).name);
        tl_pass_token(editor, event, false);
        return;
    }
    bool is_displaced = event->element != editor->current && !has_token(event);
    tl_pop_frame(editor, event->element);
    if (!is_displaced)
        end_element(editor, event, element);
    else if (element->edit)
        displace(editor, element);
}

/* Those that got no copy end here, where no end tag could reach them. */
void tl_end_displaced(tl_editor *editor) {
    for (size_t i = 0; i < editor->displaced_count; i++) {
        tl_edit *edit = editor->displaced[i].edit;
        append_to(editor, edit);
        insert(editor, edit, TL_AFTER);
        if (edit)
            release(editor, edit);
    }
    editor->displaced_count = 0;
}

void tl_end_all_above(tl_editor *editor, uint32_t handle) {
    while (editor->current != handle) {
        const frame *element = current_frame(editor);
        uint64_t here = editor->writer.output.done;
        tl_event ending = {.start = here,
                           .end = here,
                           .element = editor->current,
                           .name = element->name,
                           .kind = TL_EVENT_CLOSE,
                           .space = element->space};
        tl_edit_close(editor, &ending);
    }
}

void tl_edit_end_tag_read(tl_editor *editor, const tl_event *event) {
    frame *element = &editor->frames[event->element];
    if (!editor->is_in_tail || !element->is_open) {
        tl_pass_token(editor, event, !element->is_written);
        return;
    }
    tl_end_all_above(editor, event->element);
    tl_pop_frame(editor, event->element);
    if (element->edit && element->is_renamed) {
        end_element(editor, event, element);
        return;
    }
    tl_edit *edit = take_edit(element);
    append_to(editor, edit);
    tl_pass_token(editor, event, !element->is_written);
    insert(editor, edit, TL_AFTER);
    if (edit)
        release(editor, edit);
}

void tl_conclude(tl_editor *editor) {
    if (editor->is_concluded)
        return;
    editor->is_concluded = editor->is_in_tail = true;
    tl_end_all_above(editor, 0);
    if (editor->has_end_handlers && is_running(editor))
        insert(editor, editor->client.end(editor->client.client), TL_LAST);
}
