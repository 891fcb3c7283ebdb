#include "edit/writer.h"

#include "markup/tag_edit.h"
#include "tokenizer/decode.h"

enum { MOST_RECENT_TAGS = 4096 };

static void check_memory(tl_writer *self, bool has_failed) {
    if (TL_UNLIKELY(has_failed))
        tl_fail(self->output.context, TL_OUT_OF_MEMORY);
}

static void free_written_tags(tl_written_tags *written) {
    tl_set_free(&written->offsets);
    tl_free(written->tags);
    tl_buffer_free(&written->bytes);
}

void tl_writer_free(tl_writer *self) {
    tl_raw_text_free(&self->raw_text);
    tl_raw_text_free(&self->noscript_text);
    tl_free(self->implied);
    tl_buffer_free(&self->refused_name);
    tl_buffer_free(&self->other_names);
    tl_buffer_free(&self->scratch);
    free_written_tags(&self->recent_tags);
    free_written_tags(&self->earlier_tags);
}

void tl_writer_refuse(tl_writer *self, tl_refusal refusal, tl_bytes name) {
    if (self->output.context->status != TL_OK)
        return;
    self->refusal = refusal;
    tl_buffer_append(&self->refused_name, name);
    tl_fail(self->output.context, TL_CLIENT_FAILED);
}

/* Formatting tags */

void tl_writer_remember(tl_writer *self, uint64_t tag_offset, tl_tag_form form, tl_bytes tag) {
    tl_written_tags *recent = &self->recent_tags;
    if (recent->offsets.highest == MOST_RECENT_TAGS) {
        free_written_tags(&self->earlier_tags);
        self->earlier_tags = *recent;
        *recent = (tl_written_tags){0};
    }
    tl_bytes key = {(const uint8_t *)&tag_offset, sizeof tag_offset};
    uint32_t number = tl_set_add(&recent->offsets, key, NULL);
    if (!number || !TL_RESERVE(recent->tags, recent->capacity, (size_t)number + 1)) {
        if (number)
            tl_set_remove(&recent->offsets, number);
        check_memory(self, true);
        return;
    }
    size_t start = recent->bytes.length;
    if (form == TL_TAG_CHANGED)
        tl_buffer_append(&recent->bytes, tag);
    recent->tags[number] = (tl_written_tag){form, start, recent->bytes.length - start};
    check_memory(self, recent->bytes.failed);
}

tl_tag_form tl_writer_recall(const tl_writer *self, uint64_t tag_offset, tl_bytes *tag) {
    tl_bytes key = {(const uint8_t *)&tag_offset, sizeof tag_offset};
    const tl_written_tags *written = &self->recent_tags;
    uint32_t number = tl_set_find(&written->offsets, key);
    if (!number) {
        written = &self->earlier_tags;
        number = tl_set_find(&written->offsets, key);
    }
    if (!number)
        return TL_TAG_AS_IN_SOURCE;
    const tl_written_tag *found = &written->tags[number];
    *tag = (tl_bytes){tl_buffer_bytes(&written->bytes).data + found->start, found->length};
    return found->form;
}

/* Implied ends */

void tl_writer_imply_end(tl_writer *self, tl_name atom, tl_named element, uint64_t tag_offset) {
    if (!TL_RESERVE(self->implied, self->implied_capacity, self->implied_count + 1)) {
        check_memory(self, true);
        return;
    }
    size_t start = self->other_names.length;
    if (!atom)
        tl_buffer_append(&self->other_names, element.name);
    self->implied[self->implied_count++] = (tl_implied_end){
        tag_offset, atom, element.space, start, self->other_names.length - start, false};
    check_memory(self, self->other_names.failed);
}

void tl_writer_imply_reopening(tl_writer *self, uint64_t tag_offset, tl_bytes tag) {
    size_t count = self->implied_count;
    if (count && tag.length)
        tl_writer_imply_end(self, TL_NO_NAME, (tl_named){tag, TL_NAMESPACE_HTML}, tag_offset);
    if (self->implied_count > count)
        self->implied[count].is_reopening = true;
}

static tl_named implied_element(const tl_writer *self, size_t index) {
    const tl_implied_end *end = &self->implied[index];
    if (end->name)
        return (tl_named){tl_name_text(NULL, end->name, end->space), end->space};
    const uint8_t *names = tl_buffer_bytes(&self->other_names).data;
    return (tl_named){{names + end->name_start, end->name_length}, end->space};
}

tl_bytes tl_writer_renamed(tl_writer *self, tl_bytes tag, tl_bytes name, tl_buffer *out) {
    tl_buffer spelling = {0};
    tl_encode(self->encoder, name, false, &spelling);
    out->length = 0;
    tl_tag_rename(self->output.context, tag, tl_buffer_bytes(&spelling), out);
    check_memory(self, spelling.failed || out->failed);
    tl_buffer_free(&spelling);
    return tl_buffer_bytes(out);
}

void tl_writer_end_tag(tl_writer *self, tl_bytes name) {
    tl_buffer tag = {0};
    tl_output_write(&self->output, tl_writer_renamed(self, TL_LITERAL("</x>"), name, &tag));
    tl_buffer_free(&tag);
}

/* A parser does not reopen an element whose end tag has been written. */
static void reopen(tl_writer *self, uint64_t tag_offset, tl_bytes tag) {
    tl_bytes written;
    if (tl_writer_recall(self, tag_offset, &written) != TL_TAG_NOT_REOPENED)
        return;
    tl_output_write(&self->output, tag);
    tl_writer_remember(self, tag_offset, TL_TAG_CHANGED, tag);
}

void tl_writer_write_ends(tl_writer *self, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const tl_implied_end *end = &self->implied[i];
        tl_bytes name = implied_element(self, i).name;
        if (end->is_reopening) {
            reopen(self, end->tag_offset, name);
            continue;
        }
        bool is_html = end->space == TL_NAMESPACE_HTML;
        if (is_html && end->name == TL_PLAINTEXT)
            tl_writer_refuse(self, TL_FOLLOWS_PLAINTEXT, name);
        tl_writer_end_tag(self, name);
        if (is_html && tl_categories(end->name) & TL_IS_FORMATTING)
            tl_writer_remember(self, end->tag_offset, TL_TAG_NOT_REOPENED, TL_LITERAL(""));
    }
    tl_writer_forget_ends(self);
}

static bool is_yes(tl_writer *self, tl_answer answer) {
    check_memory(self, answer == TL_ANSWER_OUT_OF_MEMORY);
    return answer == TL_ANSWER_YES;
}

static bool ends_what_is_owed(tl_writer *self, const tl_kept *token, tl_bytes tag) {
    if (!token->parent.name.length || !tag.length)
        return false;
    for (size_t i = 0; i < self->implied_count; i++)
        if (self->implied[i].is_reopening)
            return false;
    size_t count = 0;
    tl_named *open = tl_reallocate(NULL, (self->implied_count + 1) * sizeof *open);
    check_memory(self, !open);
    if (!open)
        return false;
    if (token->own.name.length)
        open[count++] = token->own;
    for (size_t i = self->implied_count; i--;)
        open[count++] = implied_element(self, i);
    bool ends = is_yes(self, tl_would_end(&self->dialect, token->parent, open, count, tag));
    tl_free(open);
    return ends;
}

static void start_body_for(tl_writer *self, tl_bytes markup) {
    if (self->owes_body && markup.length &&
        !is_yes(self, tl_would_start_body(&self->dialect, markup)))
        tl_output_write(&self->output, TL_LITERAL("<body>"));
    self->owes_body = false;
}

void tl_writer_pay(tl_writer *self, const tl_kept *token) {
    tl_bytes bytes = tl_output_source(&self->output, token->start, token->end);
    if (self->owed && !ends_what_is_owed(self, token, bytes))
        tl_writer_write_ends(self, self->owed);
    if (!self->owes_body)
        return;
    /* White space and comments may as well stay in the head. A NUL is no white space there. */
    if (token->is_text)
        self->owes_body = tl_leading_space(bytes, token->decoding) == bytes.length &&
                          !memchr(bytes.data, 0, bytes.length);
    else if (!token->is_leaf && (self->output.is_at_seam || token->start != self->body_offset))
        start_body_for(self, bytes);
    self->owes_body &= token->is_leaf;
}

/* Elements that hold only text */

static void check_raw_text(tl_writer *self, const tl_raw_text *reader, bool is_sound) {
    check_memory(self, reader->context.status != TL_OK);
    if (!is_sound)
        tl_writer_refuse(self, TL_WOULD_END_RAW_TEXT, tl_raw_text_name(reader));
}

static void read_raw_text(tl_writer *self, tl_bytes contents) {
    check_raw_text(self, &self->raw_text, tl_raw_text_add(&self->raw_text, contents));
    if (self->noscript_text.is_open)
        check_raw_text(self, &self->noscript_text, tl_raw_text_add(&self->noscript_text, contents));
}

static void begin_noscript_text(tl_writer *self) {
    tl_raw_text_begin(&self->noscript_text, TL_LITERAL("noscript"));
    self->noscript_text.is_edited = true;
}

void tl_writer_begin_raw_text(tl_writer *self, tl_bytes name, tl_holding holding) {
    tl_writer_end_raw_text(self);
    tl_raw_text_begin(&self->raw_text, name);
    self->output.seam.is_in_raw_text = holding == TL_HOLDS_RAW_TEXT;
    if (self->is_in_noscript && !self->dialect.grammar && tl_known_name(name) != TL_NOSCRIPT)
        begin_noscript_text(self);
}

void tl_writer_end_raw_text(tl_writer *self) {
    if (!self->raw_text.is_open)
        return;
    check_raw_text(self, &self->raw_text, tl_raw_text_ends(&self->raw_text));
    tl_raw_text_free(&self->raw_text);
    tl_raw_text_free(&self->noscript_text);
    self->output.seam.is_in_raw_text = false;
}

/* With scripting on, nothing in a noscript hides an end tag from it. */
static void check_within_noscript(tl_writer *self, tl_bytes markup) {
    begin_noscript_text(self);
    check_raw_text(self, &self->noscript_text, tl_raw_text_add(&self->noscript_text, markup));
    tl_raw_text_free(&self->noscript_text);
}

/* Tokens and insertions */

void tl_writer_keep(tl_writer *self, const tl_kept *token) {
    tl_writer_settle(self, token);
    if (self->raw_text.is_open)
        read_raw_text(self, tl_output_source(&self->output, token->start, token->end));
    tl_output_keep(&self->output, token->end);
}

void tl_writer_drop(tl_writer *self, uint64_t start, uint64_t end) {
    if (start == end)
        return;
    tl_writer_owe_ends(self);
    self->has_dropped = true;
    tl_output_drop(&self->output, end);
}

void tl_writer_substitute(tl_writer *self, const tl_kept *token, tl_bytes tag) {
    tl_writer_settle(self, token);
    tl_output_drop(&self->output, token->end);
    tl_output_write(&self->output, tag);
}

void tl_writer_markup(tl_writer *self, tl_bytes markup) {
    if (!markup.length)
        return;
    tl_writer_write_ends(self, self->implied_count);
    start_body_for(self, markup);
    if (self->raw_text.is_open) {
        self->raw_text.is_edited = true;
        read_raw_text(self, markup);
    } else if (self->is_in_noscript) {
        check_within_noscript(self, markup);
    }
    tl_output_write(&self->output, markup);
}

void tl_writer_trusted_markup(tl_writer *self, tl_bytes markup) {
    self->raw_text.is_trusted = self->raw_text.is_open;
    tl_writer_markup(self, markup);
}

void tl_writer_text(tl_writer *self, tl_bytes text) {
    self->scratch.length = 0;
    tl_spell(self->output.context, self->encoder, text, self->output.seam.is_in_raw_text,
             self->model, &self->scratch);
    check_memory(self, self->scratch.failed);
    tl_writer_markup(self, tl_buffer_bytes(&self->scratch));
}
