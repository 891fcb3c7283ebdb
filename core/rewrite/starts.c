/* Where an element starts: its handlers run, and its start tag is written. */
#include "markup/tag_edit.h"
#include "rewrite/editing.h"

static bool is_virtual(const tl_event *event) {
    return event->kind == TL_EVENT_MOVE || event->origin != TL_FROM_TAG;
}

/* Empty if the element has never had one. */
static tl_bytes source_tag(const tl_editor *editor, const tl_event *event) {
    return is_virtual(event) ? tl_event_tag(event) : bytes_of(editor, event);
}

static tl_edit *ask_handlers(tl_editor *editor, const tl_event *event, const frame *element) {
    if (!event->match_count || !is_running(editor))
        return NULL;
    return editor->client.element(editor->client.client, event, named(element).name,
                                  source_tag(editor, event));
}

/* It may lie in the editor's scratch. */
static tl_bytes present_tag(tl_editor *editor, const tl_event *event, const frame *element,
                            const tl_edit *edit) {
    tl_bytes tag = edit && edit->tag.length ? edit->tag : source_tag(editor, event);
    if (tag.length)
        return tag;
    return tl_writer_renamed(&editor->writer, TL_LITERAL("<x>"), named(element).name,
                             &editor->scratch);
}

static void set_scope(tl_editor *editor, const tl_event *event, frame *element) {
    const frame *parent = &editor->frames[event->parent];
    element->scope = is_html(parent, TL_TEMPLATE) ? editor->template_scope : parent->scope;
    if (editor->client.scope && event->match_count && is_running(editor))
        element->scope = editor->client.scope(editor->client.client, element->scope, event);
}

static void hold(tl_editor *editor, frame *element, tl_edit *edit) {
    if (!is_running(editor))
        return;
    editor->client.hold(editor->client.client, edit);
    editor->held_count++;
    element->edit = edit;
}

static void remember(tl_editor *editor, const frame *element, const tl_edit *edit, tl_bytes tag) {
    tl_tag_form form = TL_TAG_CHANGED;
    if (edit && edit->fate == TL_REMOVED)
        form = TL_TAG_REMOVED;
    else if (edit && (edit->fate == TL_UNWRAPPED || edit->name.length))
        form = TL_TAG_NOT_REOPENED;
    tl_writer_remember(&editor->writer, element->tag_offset, form, tag);
}

static void write_new_tag(tl_editor *editor, const tl_event *event, const frame *element,
                          const tl_edit *edit, tl_bytes tag) {
    if (is_formatting(element))
        remember(editor, element, edit, tag);
    editor->writer.owes_body &= event->name != TL_BODY;
    if (!edit->name.length && !is_virtual(event)) {
        substitute(editor, event, tag);
        return;
    }
    tl_writer_markup(&editor->writer, tag);
    tl_output_drop(&editor->writer.output, event->end);
    editor->writer.has_dropped &= !has_token(event);
}

static void write_start_tag(tl_editor *editor, const tl_event *event, const frame *element,
                            const tl_edit *edit) {
    if (edit && edit->fate != TL_KEPT) {
        if (is_formatting(element)) {
            /* An <a> ends the last one for good, but any other tag would have it reopened. */
            write_implied_ends(editor);
            remember(editor, element, edit, TL_LITERAL(""));
        }
        drop(editor, event);
    } else if (edit && element->is_empty && has_new_content(edit)) {
        tl_buffer opened = {0};
        tl_tag_open(editor->writer.output.context, present_tag(editor, event, element, edit),
                    &opened);
        check_memory(editor, opened.failed);
        write_new_tag(editor, event, element, edit, tl_buffer_bytes(&opened));
        tl_buffer_free(&opened);
    } else if (edit && (edit->tag.length ||
                        /* What is put first in a virtual row or section could land outside it. */
                        (is_virtual(event) && has_new_content(edit) && event->name != TL_HTML &&
                         event->name != TL_HEAD && event->name != TL_BODY))) {
        write_new_tag(editor, event, element, edit, present_tag(editor, event, element, edit));
    } else if (has_token(event)) {
        keep(editor, event);
    } else {
        write_owed_ends(editor);
    }
}

/* A parser reopens what the output has for the tag, which may not be what is wanted. */
static void write_copied_tag(tl_editor *editor, const tl_event *event, const frame *element,
                             const tl_edit *edit) {
    bool is_wanted = !edit || edit->fate == TL_KEPT;
    tl_bytes wanted = is_wanted ? present_tag(editor, event, element, edit) : TL_LITERAL("");
    tl_bytes reopened = tl_event_tag(event);
    write_owed_ends(editor);
    tl_writer_recall(&editor->writer, event->tag_offset, &reopened);
    if (tl_equal(reopened, wanted)) {
        tl_writer_imply_reopening(&editor->writer, event->tag_offset, wanted);
        return;
    }
    write_implied_ends(editor);
    reopened = tl_event_tag(event);
    tl_writer_recall(&editor->writer, event->tag_offset, &reopened);
    if (reopened.length)
        tl_writer_end_tag(&editor->writer, named(element).name);
    tl_writer_markup(&editor->writer, wanted);
    remember(editor, element, edit, wanted);
}

static void change_content(tl_editor *editor, const tl_event *event, frame *element,
                           tl_edit *edit) {
    tl_writer *writer = &editor->writer;
    tl_named before = named(element), after = before;
    if (edit->name.length)
        after.name = edit->name;
    tl_holding held = tl_holding_of(&writer->dialect, before);
    tl_holding holds =
        element->is_written ? tl_holding_of(&writer->dialect, after) : TL_HOLDS_MARKUP;
    element->escapes_text = held != holds && held >= TL_HOLDS_RAW_TEXT;
    if (holds >= TL_HOLDS_RAW_TEXT) {
        tl_writer_begin_raw_text(writer, after.name, holds);
        writer->raw_text.is_edited = element->is_renamed;
    }
    bool ignores_newline =
        element->is_written &&
        tl_ignores_newline(&writer->dialect, tl_known_name(after.name), after.space);
    if (ignores_newline)
        tl_output_mark(&writer->output, TL_ENDS_IN_NEWLINE_IGNORER);
    if (edit->spots & TL_FIRST || !ignores_newline)
        editor->dropped_newline = event->end;
    insert(editor, edit, TL_FIRST);
}

static void start_content(tl_editor *editor, const tl_event *event, frame *element, tl_edit *edit) {
    element->hides_content = edit->fate == TL_REMOVED || edit->drops_content;
    element->is_renamed = edit->name.length;
    bool changes_content =
        edit->fate == TL_UNWRAPPED ||
        (edit->fate == TL_KEPT && (has_new_content(edit) || element->is_renamed));
    if (changes_content || edit->spots & TL_AFTER)
        hold(editor, element, edit);
    if (edit->fate == TL_REMOVED)
        insert(editor, edit, TL_INSTEAD);
    else if (changes_content)
        change_content(editor, event, element, edit);
}

static void note_noscript(tl_editor *editor, const tl_event *event, const frame *element) {
    if (TL_UNLIKELY(is_html(element, TL_NOSCRIPT)) && !editor->noscript)
        set_noscript(editor, event->element);
}

static void start_element(tl_editor *editor, const tl_event *event, frame *element, tl_edit *edit) {
    tl_writer *writer = &editor->writer;
    element->is_written = !edit || edit->fate == TL_KEPT;
    insert(editor, edit, TL_BEFORE);
    if (event->name == TL_BODY && event->origin == TL_FROM_NOTHING) {
        tl_writer_forget_ends(writer);
        writer->owes_body = element->is_written;
        writer->body_offset = event->start;
    }
    if (event->kind != TL_EVENT_MOVE && event->origin == TL_FROM_REOPENING)
        write_copied_tag(editor, event, element, edit);
    else if (event->kind != TL_EVENT_MOVE)
        write_start_tag(editor, event, element, edit);
    else if (element->is_written)
        tl_writer_markup(writer, present_tag(editor, event, element, edit));
    if (element->is_written && !(edit && edit->name.length))
        note_noscript(editor, event, element);
    if (edit)
        start_content(editor, event, element, edit);
}

/* Starts a body whose tag comes later. Its handlers see that tag, and edit it. */
static void start_before_tag(tl_editor *editor, const tl_event *event, frame *body) {
    const tl_event *tag = tl_journal_at(&editor->journal, event->late_tag);
    editor->read_until = tag->end;
    tl_edit *edit = ask_handlers(editor, tag, body);
    if (edit && (edit->fate != TL_KEPT || edit->name.length)) {
        editor->has_late_tag = true;
    } else if (edit && edit->tag.length) {
        editor->has_late_tag = true;
        tl_buffer_append(&editor->late_tag, edit->tag);
        check_memory(editor, editor->late_tag.failed);
        edit->tag.length = 0;
    }
    start_element(editor, event, body, edit);
}

static void adopt_displaced(tl_editor *editor, frame *copy) {
    for (size_t i = editor->displaced_count; i--;) {
        tl_displaced *displaced = &editor->displaced[i];
        if (displaced->edit && displaced->tag_offset == copy->tag_offset) {
            copy->edit = displaced->edit;
            copy->is_written = copy->edit->fate == TL_KEPT;
            copy->is_renamed = copy->edit->name.length;
            copy->hides_content |= copy->edit->drops_content;
            displaced->edit = NULL;
            return;
        }
    }
}

/* An element that no handler sees: a removed one's, or a copy made by a late repair. */
static void open_unseen(tl_editor *editor, const tl_event *event, frame *element) {
    element->is_hidden = element->hides_content = editor->frames[event->parent].hides_content;
    if (event->origin == TL_FROM_TAG && is_formatting(element)) {
        tl_writer_remember(&editor->writer, event->tag_offset, TL_TAG_NOT_REOPENED, TL_LITERAL(""));
    } else if (event->origin != TL_FROM_TAG && event->origin != TL_FROM_NOTHING) {
        tl_bytes tag;
        tl_tag_form form = tl_writer_recall(&editor->writer, event->tag_offset, &tag);
        element->is_written = form == TL_TAG_AS_IN_SOURCE || form == TL_TAG_CHANGED;
        element->hides_content |= form == TL_TAG_REMOVED;
        adopt_displaced(editor, element);
    }
    drop(editor, event);
}

void tl_edit_open(tl_editor *editor, const tl_event *event) {
    frame *element = tl_push_frame(editor, event);
    if (!element)
        return;
    set_scope(editor, event, element);
    if (event->flags & TL_EVENT_COPIED) {
        element->is_written = true;
        note_noscript(editor, event, element);
        return;
    }
    if (editor->frames[event->parent].hides_content || event->origin == TL_FROM_ADOPTION) {
        open_unseen(editor, event, element);
        return;
    }
    if (event->name == TL_BODY && event->origin == TL_FROM_NOTHING && event->late_tag)
        start_before_tag(editor, event, element);
    else
        start_element(editor, event, element, ask_handlers(editor, event, element));
    if (tl_ignores_newline(&editor->writer.dialect, event->name, event->space) &&
        element->is_written && editor->writer.output.done == event->end &&
        !(element->edit && (has_new_content(element->edit) || element->is_renamed)))
        tl_output_mark(&editor->writer.output, TL_ENDS_IN_NEWLINE_IGNORER);
}

void tl_edit_move(tl_editor *editor, const tl_event *event) {
    frame *element = &editor->frames[event->element];
    set_scope(editor, event, element);
    if (element->is_hidden && !editor->frames[event->parent].hides_content) {
        /* Its tag went with the removed element that it has now left. */
        element->is_hidden = element->hides_content = false;
        start_element(editor, event, element, ask_handlers(editor, event, element));
    }
}
