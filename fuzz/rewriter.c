/* The Rewriter's editor and the editing module, with a client whose edits follow from offsets. */
#include <stdlib.h>

#include "harness.h"
#include "markup/tag_edit.h"
#include "rewrite/editor.h"
#include "tokenizer/decode.h"
#include "whatwg/whatwg.h"

enum { DEEPEST_BLOCK = 16 };

/* Each has a block of its own, so that a use after its release is found. */
typedef struct node {
    tl_edit edit;
    uint32_t choices;
    bool is_held;
    tl_buffer tag, text;
    struct node *next;
} node;

typedef struct client {
    job *job;
    tl_editor editor;
    bool edits;
    node *nodes; /* the latest, and those that are held */
    tl_buffer output;
    uint64_t copied;
    uint64_t blocks[DEEPEST_BLOCK];
    size_t depth;
} client;

static uint32_t choices_at(const client *self, uint64_t offset, uint32_t salt) {
    uint64_t mixed = (offset * 31 + salt + self->job->settings.choices[1]) * 0x9E3779B97F4A7C15u;
    return (uint32_t)((mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9u >> 32);
}

static void free_nodes(client *self, bool even_if_held) {
    for (node **link = &self->nodes, *each; (each = *link);) {
        if (each->is_held && !even_if_held) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        tl_buffer_free(&each->tag);
        tl_buffer_free(&each->text);
        free(each);
    }
}

/* NULL for one that is left alone. */
static node *new_node(client *self, uint32_t choices, unsigned possible_spots) {
    CHECK(is_running(self->job));
    free_nodes(self, false);
    if (!self->edits || choices % 4 == 0)
        return NULL;
    node *made = calloc(1, sizeof *made);
    CHECK(made);
    *made = (node){.choices = choices, .next = self->nodes};
    made->edit = (tl_edit){.spots = choices >> 2 & choices >> 7 & possible_spots, .node = made};
    self->nodes = made;
    return made;
}

static tl_edit *retagged(client *self, node *made, tl_bytes tag) {
    if (made->edit.name.length)
        tl_tag_rename(&self->job->context, tag, made->edit.name, &made->tag);
    else
        tl_tag_set_attribute(&self->job->context, tag, NULL, TL_LITERAL("k"), TL_LITERAL("v"),
                             &made->tag);
    made->edit.tag = tl_buffer_bytes(&made->tag);
    return require(self->job, !made->tag.failed) ? &made->edit : NULL;
}

static void look_ahead(client *self, const tl_event *event) {
    const uint8_t wanted = self->job->settings.choices[2] & 3;
    if (!(wanted >> tl_event_matches(event)[0] & 1))
        return;
    tl_buffer out = {0};
    tl_editor_text_within(&self->editor, &out);
    tl_editor_source_within(&self->editor, &out);
    note_buffer(self->job, &out);
}

static tl_edit *on_element(void *opaque, const tl_event *event, tl_bytes name, tl_bytes tag) {
    static const char *const names[] = {"q", "b", "pre", "br", "td", "x-y", "textarea", "svg"};
    client *self = opaque;
    note(event->start);
    note_bytes(name);
    look_ahead(self, event);
    if (!is_running(self->job))
        return NULL;
    node *made = new_node(self, choices_at(self, event->start, event->name),
                          TL_BEFORE | TL_INSTEAD | TL_FIRST | TL_LAST | TL_AFTER);
    if (!made)
        return NULL;
    unsigned kind = made->choices >> 12 & 7;
    made->edit.fate = kind == 0 ? TL_REMOVED : kind == 1 ? TL_UNWRAPPED : TL_KEPT;
    made->edit.drops_content = kind == 2 && made->edit.spots & TL_FIRST;
    if (kind == 3)
        made->edit.name = tl_bytes_of(names[(made->choices >> 15) % COUNT(names)]);
    if (kind != 3 && kind != 4)
        return &made->edit;
    return retagged(self, made, tag.length ? tag : TL_LITERAL("<x>"));
}

static tl_edit *on_late_tag(void *opaque, const tl_event *event, tl_bytes tag) {
    node *made = new_node(opaque, choices_at(opaque, event->start, 0), 0);
    return made ? retagged(opaque, made, tag) : NULL;
}

static tl_edit *on_leaf(void *opaque, const tl_event *event, uint32_t scope, tl_bytes content,
                        tl_name parent_atom, tl_named parent, bool is_raw) {
    client *self = opaque;
    note(scope << 1 | is_raw | (uint64_t)parent_atom << 32);
    note_bytes(parent.name);
    note_bytes(content);
    node *made =
        new_node(self, choices_at(self, event->start, 0), TL_BEFORE | TL_INSTEAD | TL_AFTER);
    if (!made)
        return NULL;
    made->edit.fate = made->choices >> 12 & 7 ? TL_KEPT : TL_REMOVED;
    tl_decode(&self->job->context.encoding, content, event->decoding, &made->text);
    made->edit.text = tl_buffer_bytes(&made->text);
    return require(self->job, !made->text.failed) ? &made->edit : NULL;
}

static tl_edit *on_end(void *opaque) {
    node *made = new_node(opaque, choices_at(opaque, 0, 0), TL_LAST);
    return made ? &made->edit : NULL;
}

static void insert(void *opaque, tl_edit *edit, tl_spot spot) {
    static const char *const texts[] = {"a",        "\n",       "\r",    "&amp",
                                        "<",        "/script>", "{{ a",  "<!--",
                                        "<script ", "é\n€",     "</scr", "\xEF\xBF\xBD"};
    static const char *const markup[] = {"<hr>", "<td>", "<meta>", "</noscript>"};
    client *self = opaque;
    const node *edited = edit->node;
    CHECK(is_running(self->job) && edit->spots & spot);
    uint32_t choice = (edited->choices >> 18) + spot;
    if (choice % 5 == 0) {
        tl_writer_trusted_markup(&self->editor.writer, tl_bytes_of(markup[choice % COUNT(markup)]));
        return;
    }
    tl_writer_text(&self->editor.writer, tl_buffer_bytes(&edited->text));
    tl_writer_text(&self->editor.writer, tl_bytes_of(texts[choice % COUNT(texts)]));
    /* Without its first byte, the text has a line that the source lacks. */
    if (edited->text.length)
        tl_writer_text(&self->editor.writer,
                       (tl_bytes){edited->text.data + 1, edited->text.length - 1});
}

static void hold(void *opaque, tl_edit *edit) {
    (void)opaque;
    ((node *)edit->node)->is_held = true;
}

static void release(void *opaque, tl_edit *edit) {
    (void)opaque;
    node *held = edit->node;
    CHECK(held->is_held);
    held->is_held = false;
}

static uint32_t scope_within(void *opaque, uint32_t outer, const tl_event *event) {
    (void)opaque;
    return outer ^ (1 + tl_event_matches(event)[0]);
}

/* Code opens a block, starts a branch, closes a block or does none of these. */
static tl_block_change meet_code(void *opaque, tl_bytes token, uint64_t offset) {
    client *self = opaque;
    tl_block_change change = {0};
    unsigned role = token.length % 4;
    if ((role == 1 || role == 2) && self->depth)
        change = (tl_block_change){true, role == 1, self->blocks[--self->depth], 0};
    if (role <= 1 && self->depth < DEEPEST_BLOCK)
        self->blocks[self->depth++] = offset;
    change.innermost_start = self->depth ? self->blocks[self->depth - 1] + 1 : 0;
    return change;
}

static void pass_code(void *opaque, bool is_dropped) {
    (void)opaque;
    note(is_dropped);
}

static void restore_blocks(void *opaque, uint64_t offset) {
    (void)offset;
    tl_output_write(&((client *)opaque)->editor.writer.output, TL_LITERAL("{% if a %}"));
}

static void encode(void *opaque, tl_bytes utf8, bool may_use_references, tl_buffer *out) {
    (void)opaque, (void)may_use_references;
    tl_buffer_append(out, utf8);
}

/* What is copied is the input, in its order. */
static void emit(void *opaque, tl_bytes bytes, uint64_t offset) {
    client *self = opaque;
    if (offset != TL_NEW_BYTES) {
        CHECK(self->copied <= offset && offset + bytes.length <= self->job->fed);
        CHECK(tl_equal(bytes, (tl_bytes){self->job->markup.data + offset, bytes.length}));
        self->copied = offset + bytes.length;
    }
    tl_buffer_append(&self->output, bytes);
    require(self->job, !self->output.failed);
}

static void connect(client *self) {
    job *j = self->job;
    tl_editor *editor = &self->editor;
    uint8_t choices = j->settings.choices[2];
    editor->client = (tl_editor_client){
        .element = on_element,
        .late_tag = on_late_tag,
        .leaf = on_leaf,
        .end = on_end,
        .insert = insert,
        .hold = hold,
        .release = release,
        .scope = choices & 4 ? scope_within : NULL,
        .meet_code = j->grammar && j->context.syntax.delimiter_count ? meet_code : NULL,
        .pass_code = pass_code,
        .restore_blocks = restore_blocks,
        .client = self};
    editor->top_scope = choices & 8 ? TL_SCOPE_HAS_TEXT | TL_SCOPE_HAS_COMMENTS : 0;
    editor->has_end_handlers = choices & 16;
    self->edits = choices & 96;
    editor->writer.output = (tl_output){
        .context = &j->context, .tokenizer = &j->tokenizer, .emit = emit, .client = self};
    editor->writer.dialect = (tl_dialect){&j->context, j->grammar};
    editor->writer.encoder = (tl_encoder){encode, self};
}

static void rewrite(client *self, tl_builder *builder) {
    job *j = self->job;
    tl_editor *editor = &self->editor;
    tl_fragment context = fragment_of(j);
    tl_named within = {tl_name_text(NULL, context.name, context.space), context.space};
    if (!j->grammar)
        tl_journal_confine_noscript(&editor->journal, builder);
    connect(self);
    tl_editor_begin(editor, context.name ? &within : NULL);
    j->tokenizer.keep_from = 0;
    while (feed(j)) {
        for (bool has_more = true; has_more && is_running(j);) {
            has_more = tl_journal_record(&editor->journal, &j->tokenizer, builder);
            tl_editor_replay(editor);
            if (is_running(j))
                tl_output_flush(&editor->writer.output);
            j->tokenizer.keep_from = editor->writer.output.done;
        }
    }
    builder->free(builder);
}

static void judge(client *self) {
    job *j = self->job;
    if (is_running(j)) {
        free_nodes(self, false);
        CHECK(self->editor.journal.has_ended && !self->nodes);
        CHECK(self->editor.writer.output.done == j->markup.length);
        CHECK(self->edits || tl_equal(tl_buffer_bytes(&self->output), j->markup));
        note_bytes(tl_buffer_bytes(&self->output));
    } else if (j->context.status != TL_OUT_OF_MEMORY) {
        CHECK(self->edits || !self->editor.writer.refusal);
        /* The batch in which a limit is met is never replayed, and may hold a refusal. */
        forget_notes();
        j->context.status = TL_CLIENT_FAILED;
    }
}

void run_target(job *j) {
    const uint8_t *choices = j->settings.choices;
    const bool wants_whole[STREAMING_SELECTORS] = {choices[2] & 1, choices[2] & 2};
    client self = {.job = j};
    if (choices[0] % 4 == 0)
        choose_grammar(j, choices[0] / 4);
    j->context.reporter = (tl_reporter){0};
    if (tl_journal_init(&self.editor.journal, &j->context, streaming_program(choices[1]),
                        wants_whole)) {
        tl_builder *builder = start_builder(j, &self.editor.journal.stream.sink);
        if (builder)
            rewrite(&self, builder);
    }
    judge(&self);
    tl_editor_free(&self.editor);
    free_nodes(&self, true);
    tl_buffer_free(&self.output);
}
