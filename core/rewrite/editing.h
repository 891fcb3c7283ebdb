/* What the editor's files share. Start reading at tl_editor_replay in editor.c. */
#pragma once

#include "rewrite/editor.h"

/* An element of the source. */
struct tl_editor_frame {
    tl_buffer other_name; /* if `name` is not a known one; it stays for the next element */
    tl_edit *edit;        /* held, if it has work to do at the element's end */
    uint64_t start, tag_offset;
    uint32_t below, above; /* among the open elements */
    uint32_t scope;
    tl_name name;
    uint8_t space;
    bool is_open, is_empty;
    bool is_supplied; /* by the builder, which will do so again for its contents */
    bool is_hidden;   /* it lies within removed content */
    bool is_written;  /* a parser of the output has it open too, so its end tag is needed */
    bool is_renamed;
    bool hides_content;
    bool escapes_text;  /* its text was raw, but will be read as ordinary text */
    bool was_cut_short; /* its edit has ended with a template's block */
};

typedef tl_editor_frame frame;

/* editor.c */
frame *tl_push_frame(tl_editor *editor, const tl_event *event);
void tl_pop_frame(tl_editor *editor, uint32_t handle);
/* An event's token, for the writer. */
tl_kept tl_kept_token(const tl_editor *editor, const tl_event *event);
/* Keeps or drops a token that starts and ends nothing. */
void tl_pass_token(tl_editor *editor, const tl_event *event, bool is_hidden);

/* starts.c */
void tl_edit_open(tl_editor *editor, const tl_event *event);
void tl_edit_move(tl_editor *editor, const tl_event *event);

/* ends.c */
void tl_edit_close(tl_editor *editor, const tl_event *event);
void tl_edit_end_tag_read(tl_editor *editor, const tl_event *event);
/* Ends open elements sooner than the builder does, though with the same contents. */
void tl_end_all_above(tl_editor *editor, uint32_t handle);
void tl_end_displaced(tl_editor *editor);
void tl_conclude(tl_editor *editor);

/* leaves.c. False if the leaf has to wait for more of its text. */
bool tl_edit_leaf(tl_editor *editor, tl_event *event);

/* blocks.c. The first says whether the event's token has code. */
bool tl_meet_code(tl_editor *editor, const tl_event *event);
void tl_check_end_against_blocks(tl_editor *editor, const tl_event *event, const frame *element);

static inline bool is_running(const tl_editor *editor) {
    return editor->writer.output.context->status == TL_OK;
}

static inline void check_memory(tl_editor *editor, bool has_failed) {
    if (TL_UNLIKELY(has_failed))
        tl_fail(editor->writer.output.context, TL_OUT_OF_MEMORY);
}

static inline frame *current_frame(const tl_editor *editor) {
    return &editor->frames[editor->current];
}

static inline tl_named named(const frame *element) {
    return (tl_named){element->name ? tl_name_text(NULL, element->name, element->space)
                                    : tl_buffer_bytes(&element->other_name),
                      element->space};
}

static inline bool is_html(const frame *element, tl_name name) {
    return element->name == name && element->space == TL_NAMESPACE_HTML;
}

static inline bool is_formatting(const frame *element) {
    return element->space == TL_NAMESPACE_HTML && tl_categories(element->name) & TL_IS_FORMATTING;
}

static inline bool has_token(const tl_event *event) {
    return event->end > event->start;
}

static inline bool has_new_content(const tl_edit *edit) {
    return edit->spots & (TL_FIRST | TL_LAST);
}

static inline tl_bytes bytes_of(const tl_editor *editor, const tl_event *event) {
    return tl_output_source(&editor->writer.output, event->start, event->end);
}

static inline void insert(tl_editor *editor, tl_edit *edit, tl_spot spot) {
    if (edit && edit->spots & spot && is_running(editor))
        editor->client.insert(editor->client.client, edit, spot);
}

static inline void keep(tl_editor *editor, const tl_event *event) {
    tl_writer *writer = &editor->writer;
    bool has_work = writer->owed || writer->owes_body;
    tl_kept token = has_work ? tl_kept_token(editor, event)
                             : (tl_kept){.start = event->start, .end = event->end};
    tl_writer_keep(writer, &token);
}

static inline void drop(tl_editor *editor, const tl_event *event) {
    tl_writer_drop(&editor->writer, event->start, event->end);
}

static inline void substitute(tl_editor *editor, const tl_event *event, tl_bytes tag) {
    tl_kept token = tl_kept_token(editor, event);
    tl_writer_substitute(&editor->writer, &token, tag);
}

static inline void write_owed_ends(tl_editor *editor) {
    if (editor->writer.owed)
        tl_writer_write_ends(&editor->writer, editor->writer.owed);
}

static inline void write_implied_ends(tl_editor *editor) {
    tl_writer_write_ends(&editor->writer, editor->writer.implied_count);
}

static inline void set_noscript(tl_editor *editor, uint32_t handle) {
    editor->noscript = handle;
    editor->writer.is_in_noscript = handle;
}
