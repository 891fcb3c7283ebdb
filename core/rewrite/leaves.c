/* Text and comments. */
#include "rewrite/editing.h"
#include "tokenizer/decode.h"

/* Text with one of these bits lies in ordinary content. */
enum { ORDINARY_TEXT = TL_DECODE_KEEP_NUL | TL_DECODE_DROP_NUL };

static tl_bytes content_of(const tl_editor *editor, const tl_event *leaf) {
    return tl_output_source(&editor->writer.output, leaf->start + leaf->before_content,
                            leaf->end - leaf->after_content);
}

static bool is_in_cdata(const tl_editor *editor, const tl_event *event) {
    return event->token_kind == TL_TOKEN_TEXT && !(event->decoding & ~ORDINARY_TEXT) &&
           editor->frames[event->parent].space != TL_NAMESPACE_HTML;
}

/* Has the writer watch over an element that holds only text. Returns whether that text is raw. */
static bool enter_text(tl_editor *editor, const tl_event *event) {
    tl_writer *writer = &editor->writer;
    if (event->decoding & ORDINARY_TEXT)
        return false;
    tl_named parent = named(&editor->frames[event->parent]);
    tl_holding holding = tl_holding_of(&writer->dialect, parent);
    if (holding >= TL_HOLDS_RAW_TEXT && !writer->raw_text.is_open)
        tl_writer_begin_raw_text(writer, parent.name, holding);
    return holding == TL_HOLDS_RAW_TEXT;
}

static void write_as_ordinary_text(tl_editor *editor, const tl_event *event) {
    tl_writer_text(&editor->writer,
                   tl_decoded(&editor->writer.output.context->encoding, content_of(editor, event),
                              event->decoding, &editor->scratch));
    check_memory(editor, editor->scratch.failed);
}

static void write_leaf(tl_editor *editor, const tl_event *event, tl_edit *edit, bool is_escaped) {
    tl_writer *writer = &editor->writer;
    /* A piece of a CDATA section leaves it, and enters it again, around what is inserted. */
    bool is_cdata = is_in_cdata(editor, event);
    tl_bytes nothing = TL_LITERAL(""), enter = TL_LITERAL("<![CDATA["), leave = TL_LITERAL("]]>");
    tl_writer_markup(writer, is_cdata && !event->before_content ? leave : nothing);
    insert(editor, edit, TL_BEFORE);
    bool is_replaced = edit && (edit->fate != TL_KEPT || edit->spots & TL_INSTEAD);
    if (is_replaced || is_escaped) {
        writer->raw_text.is_edited = writer->raw_text.is_open;
        drop(editor, event);
        if (is_replaced)
            insert(editor, edit, TL_INSTEAD);
        else
            write_as_ordinary_text(editor, event);
    } else if (is_cdata) {
        tl_writer_markup(writer, event->before_content ? nothing : enter);
        keep(editor, event);
        tl_writer_markup(writer, event->after_content ? nothing : leave);
    } else if (event->flags & TL_EVENT_UNFINISHED && event->token_kind != TL_TOKEN_TEXT) {
        /* Passing it concludes the page, which calls other handlers and so ends this edit. */
        insert(editor, edit, TL_AFTER);
        tl_pass_token(editor, event, false);
        return;
    } else {
        tl_pass_token(editor, event, false);
    }
    insert(editor, edit, TL_AFTER);
    tl_writer_markup(writer, is_cdata && event->flags & TL_EVENT_CONTINUES ? enter : nothing);
}

static void handle_leaf(tl_editor *editor, const tl_event *event, bool has_handlers,
                        bool is_escaped) {
    const frame *parent = &editor->frames[event->parent];
    bool is_text = event->token_kind == TL_TOKEN_TEXT;
    bool is_raw = is_text && !is_escaped && enter_text(editor, event);
    tl_edit *edit = NULL;
    if (has_handlers && is_running(editor))
        edit = editor->client.leaf(editor->client.client, event, parent->scope,
                                   content_of(editor, event), parent->name, named(parent), is_raw);
    if (!edit && !is_escaped) {
        tl_pass_token(editor, event, false);
        return;
    }
    /* A CDATA section in a reopened formatting element would be a comment after any insertion. */
    is_escaped |= is_text && event->before_content && !(event->flags & TL_EVENT_CONTINUES) &&
                  !is_in_cdata(editor, event);
    tl_model_text model = {.raw = content_of(editor, event), .decoding = event->decoding};
    if (is_text && !is_escaped && !is_in_cdata(editor, event)) {
        model.text = edit->text;
        editor->writer.model = &model;
    }
    write_leaf(editor, event, edit, is_escaped);
    editor->writer.model = NULL;
    tl_model_text_free(&model);
}

/* Hands over the whole lines of a text that is still growing. */
static void handle_lines(tl_editor *editor, tl_event *event) {
    uint64_t from = editor->lines_searched > event->start ? editor->lines_searched : event->start;
    tl_bytes fresh = tl_output_source(&editor->writer.output, from, event->end);
    editor->lines_searched = event->end;
    while (fresh.length && fresh.data[fresh.length - 1] != '\n')
        fresh.length--;
    if (!fresh.length)
        return;
    tl_event lines = *event;
    lines.end = event->start = from + fresh.length;
    lines.flags = TL_EVENT_CONTINUES;
    handle_leaf(editor, &lines, true, false);
}

bool tl_edit_leaf(tl_editor *editor, tl_event *event) {
    const frame *parent = &editor->frames[event->parent];
    const frame *holder = editor->is_in_tail ? current_frame(editor) : parent;
    unsigned wanted = event->token_kind == TL_TOKEN_TEXT      ? TL_SCOPE_HAS_TEXT
                      : event->token_kind == TL_TOKEN_COMMENT ? TL_SCOPE_HAS_COMMENTS
                                                              : 0;
    bool has_handlers = parent->scope & wanted;
    bool is_escaped = holder->escapes_text && event->token_kind == TL_TOKEN_TEXT;
    if (holder->hides_content || !has_token(event) || !(has_handlers || is_escaped)) {
        tl_pass_token(editor, event, holder->hides_content);
        return true;
    }
    if (event->flags & TL_EVENT_GROWS) {
        if (parent->scope & TL_SCOPE_TAKES_LINES && !is_escaped)
            handle_lines(editor, event);
        return false;
    }
    handle_leaf(editor, event, has_handlers, is_escaped);
    return true;
}
