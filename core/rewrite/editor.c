/* The replay's loop, the open elements, and the tokens that make no node. */
#include "markup/tag_edit.h"
#include "rewrite/editing.h"

enum { SCOPE_HAS_HANDLERS = TL_SCOPE_HAS_TEXT | TL_SCOPE_HAS_COMMENTS };

static bool reserve_frames(tl_editor *editor, size_t count) {
    if (!TL_RESERVE(editor->frames, editor->frame_capacity, count)) {
        check_memory(editor, true);
        return false;
    }
    memset(editor->frames + editor->frame_count, 0, (count - editor->frame_count) * sizeof(frame));
    editor->frame_count = count;
    return true;
}

void tl_editor_begin(tl_editor *editor, const tl_named *within) {
    editor->dropped_newline = editor->fostered_text_end = UINT64_MAX;
    editor->journal.may_rest =
        !(editor->top_scope & SCOPE_HAS_HANDLERS) && !editor->client.meet_code;
    /* A grammar may call the start of a text cruft, and yet take white space after it. */
    editor->journal.text_flows =
        !editor->writer.dialect.grammar || !(editor->top_scope & TL_SCOPE_HAS_TEXT ||
                                             editor->client.scope || editor->client.meet_code);
    if (!reserve_frames(editor, 1))
        return;
    frame *top = &editor->frames[0];
    top->scope = editor->top_scope;
    top->is_written = true;
    if (!within)
        return;
    top->space = within->space;
    tl_buffer_append(&top->other_name, within->name);
    check_memory(editor, top->other_name.failed);
    tl_holding holding = tl_holding_of(&editor->writer.dialect, *within);
    if (holding >= TL_HOLDS_RAW_TEXT)
        tl_writer_begin_raw_text(&editor->writer, within->name, holding);
}

void tl_editor_free(tl_editor *editor) {
    tl_journal_free(&editor->journal);
    tl_writer_free(&editor->writer);
    for (size_t i = 0; i < editor->frame_count; i++)
        tl_buffer_free(&editor->frames[i].other_name);
    tl_free(editor->frames);
    tl_free(editor->displaced);
    tl_buffer_free(&editor->late_tag);
    tl_buffer_free(&editor->scratch);
    memset(editor, 0, sizeof *editor);
}

frame *tl_push_frame(tl_editor *editor, const tl_event *event) {
    uint32_t handle = event->element;
    if (handle >= editor->frame_count && !reserve_frames(editor, (size_t)handle + 1))
        return NULL;
    frame *frames = editor->frames, *element = &frames[handle];
    *element = (frame){.other_name = element->other_name,
                       .start = event->start,
                       .tag_offset = event->tag_offset,
                       .below = editor->current,
                       .name = event->name,
                       .space = event->space,
                       .is_open = true,
                       .is_supplied = event->origin == TL_FROM_NOTHING,
                       .is_empty = event->flags & TL_EVENT_EMPTY};
    if (event->origin == TL_FROM_ADOPTION && frames[event->parent].is_open)
        element->below = event->parent;
    if (element->below == editor->current) {
        editor->current = handle;
    } else {
        element->above = frames[element->below].above;
        frames[element->above].below = handle;
    }
    frames[element->below].above = handle;
    if (!event->name) {
        element->other_name.length = 0;
        tl_buffer_append(&element->other_name, tl_event_name(event));
        check_memory(editor, element->other_name.failed);
    }
    return element;
}

void tl_pop_frame(tl_editor *editor, uint32_t handle) {
    frame *element = &editor->frames[handle];
    element->is_open = false;
    if (handle == editor->current) {
        editor->current = element->below;
    } else {
        editor->frames[element->above].below = element->below;
        editor->frames[element->below].above = element->above;
    }
}

tl_kept tl_kept_token(const tl_editor *editor, const tl_event *event) {
    bool is_leaf = event->kind == TL_EVENT_LEAF;
    tl_kept token = {.start = event->start,
                     .end = event->end,
                     .is_leaf = is_leaf,
                     .is_text = is_leaf && event->token_kind == TL_TOKEN_TEXT,
                     .decoding = event->decoding};
    if (!editor->writer.owed || (event->kind != TL_EVENT_OPEN && event->kind != TL_EVENT_CLOSE))
        return token;
    const frame *element = &editor->frames[event->element];
    const frame *parent = &editor->frames[element->below];
    if (parent->is_written && !parent->is_renamed)
        token.parent = named(parent);
    if (event->kind == TL_EVENT_CLOSE)
        token.own = named(element);
    return token;
}

void tl_pass_token(tl_editor *editor, const tl_event *event, bool is_hidden) {
    if (is_hidden || !has_token(event)) {
        drop(editor, event);
        return;
    }
    if (event->flags & TL_EVENT_UNFINISHED) {
        if (event->token_kind == TL_TOKEN_TEXT && !event->before_content) {
            keep(editor, event);
            tl_output_mark(&editor->writer.output, TL_ENDS_IN_CUT_END_TAG);
            return;
        }
        tl_conclude(editor);
    }
    /* The tail ends nothing for a parser, so it leaves the implied ends as they are. */
    if (editor->is_in_tail)
        tl_output_keep(&editor->writer.output, event->end);
    else
        keep(editor, event);
}

/* Whether an element that is now unwrapped or renamed may be all that kept an ignored end tag from
 * its element. A grammar's stray tags stay, as another branch of a template may need them. */
static bool may_now_count(const tl_editor *editor, const tl_event *stray) {
    enum { FARTHEST = 64 };
    if (!editor->held_count || stray->token_kind != TL_TOKEN_END_TAG || !has_token(stray) ||
        editor->writer.dialect.grammar)
        return false;
    tl_bytes name = tl_tag_name(editor->writer.output.context, bytes_of(editor, stray));
    bool is_changed = false;
    uint32_t handle = editor->current;
    for (size_t i = 0; handle && i < FARTHEST; i++, handle = editor->frames[handle].below) {
        const frame *element = &editor->frames[handle];
        if (tl_equal_ignoring_case(name, named(element).name))
            return is_changed;
        is_changed |= !element->is_written || element->is_renamed;
    }
    return handle && is_changed;
}

static void pass_stray(tl_editor *editor, const tl_event *event) {
    bool is_hidden = current_frame(editor)->hides_content;
    tl_edit *edit = NULL;
    if (!is_hidden && (event->name == TL_HTML || event->name == TL_BODY) && is_running(editor))
        edit = editor->client.late_tag(editor->client.client, event, bytes_of(editor, event));
    if (edit)
        substitute(editor, event, edit->tag);
    else
        tl_pass_token(editor, event, is_hidden || may_now_count(editor, event));
}

static void pass_late_tag(tl_editor *editor, const tl_event *event) {
    if (editor->has_late_tag)
        substitute(editor, event, tl_buffer_bytes(&editor->late_tag));
    else
        keep(editor, event);
}

static void pass_ignored_text(tl_editor *editor, uint64_t end) {
    tl_output *output = &editor->writer.output;
    bool is_hidden =
        current_frame(editor)->hides_content && output->done != editor->fostered_text_end;
    if (is_hidden || output->done == editor->dropped_newline) {
        tl_output_drop(output, end);
        return;
    }
    /* A NUL starts the body, which then ignores it. */
    if (editor->writer.owes_body) {
        tl_bytes ignored = tl_output_source(output, output->done, end);
        editor->writer.owes_body = !memchr(ignored.data, 0, ignored.length);
    }
    tl_output_keep(output, end);
}

static void rescope_body(tl_editor *editor, const tl_event *event) {
    frame *body = &editor->frames[event->element];
    if (editor->client.scope && event->match_count && is_running(editor))
        body->scope = editor->client.scope(editor->client.client, body->scope, event);
}

/* Whether ordinary tokens, from here on, would only be copied. */
static bool is_idle(const tl_editor *editor) {
    const frame *element = current_frame(editor);
    const tl_writer *writer = &editor->writer;
    if (!editor->journal.may_rest || element->hides_content || element->escapes_text ||
        element->scope & SCOPE_HAS_HANDLERS ||
        (editor->client.scope && element->name == TL_TEMPLATE))
        return false;
    return !(writer->owed || writer->owes_body || writer->raw_text.is_open ||
             editor->displaced_count || editor->is_in_tail ||
             writer->output.done == editor->dropped_newline);
}

static bool has_work_at_end(const tl_editor *editor) {
    return editor->held_count || editor->has_end_handlers || editor->writer.owed ||
           editor->writer.owes_body || current_frame(editor)->hides_content ||
           current_frame(editor)->is_hidden;
}

static bool must_wait(tl_editor *editor, const tl_event *event) {
    if (event->flags & (TL_EVENT_WAITS | TL_EVENT_AWAITS_TAG))
        return true;
    if (editor->journal.next != editor->journal.tail || !has_work_at_end(editor))
        return false;
    /* This "</body>" is where the open elements end, unless content follows it. */
    editor->is_in_tail = editor->journal.has_ended;
    return !editor->is_in_tail;
}

/* False if the event has to wait. */
static bool replay_event(tl_editor *editor, tl_event *event) {
    switch ((tl_event_kind)event->kind) {
    case TL_EVENT_LEAF:
        return tl_edit_leaf(editor, event);
    case TL_EVENT_OPEN:
        tl_edit_open(editor, event);
        break;
    case TL_EVENT_CLOSE:
        tl_edit_close(editor, event);
        break;
    case TL_EVENT_MOVE:
        tl_edit_move(editor, event);
        break;
    case TL_EVENT_END_TAG_READ:
        tl_edit_end_tag_read(editor, event);
        break;
    case TL_EVENT_LATE_TAG:
        pass_late_tag(editor, event);
        rescope_body(editor, event);
        break;
    case TL_EVENT_MATCHED:
        rescope_body(editor, event);
        break;
    case TL_EVENT_STRAY:
        pass_stray(editor, event);
        break;
    case TL_EVENT_SKIPPED:
        editor->writer.has_dropped = false;
        tl_writer_forget_ends(&editor->writer);
        break;
    case TL_EVENT_IMPLIED_END:
        tl_writer_imply_end(&editor->writer, event->name, (tl_named){0}, 0);
        break;
    case TL_EVENT_END:
        tl_conclude(editor);
        break;
    }
    return true;
}

void tl_editor_replay(tl_editor *editor) {
    tl_journal *journal = &editor->journal;
    tl_event *event;
    while (is_running(editor) && (event = tl_journal_at(journal, journal->next))) {
        if (must_wait(editor, event))
            return;
        if (event->start > editor->writer.output.done)
            pass_ignored_text(editor, event->start);
        if (event->end > editor->read_until)
            editor->read_until = event->end;
        if (editor->displaced_count && (has_token(event) || event->kind == TL_EVENT_END))
            tl_end_displaced(editor);
        bool has_code = editor->client.meet_code && tl_meet_code(editor, event);
        if (!replay_event(editor, event))
            return;
        if (event->kind == TL_EVENT_LEAF && event->token_kind == TL_TOKEN_TEXT &&
            current_frame(editor)->hides_content && !editor->writer.has_dropped)
            editor->fostered_text_end = event->end;
        if (has_code && is_running(editor))
            editor->client.pass_code(editor->client.client, editor->writer.has_dropped);
        journal->next += tl_event_size(event);
    }
    if (is_running(editor) && is_idle(editor))
        tl_journal_rest(journal, editor->current);
}
