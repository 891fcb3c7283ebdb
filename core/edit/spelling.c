#include "edit/spelling.h"

#include "edit/seam.h"
#include "markup/escape.h"
#include "scan/scan.h"
#include "tokenizer/decode.h"
#include "utf8/utf8.h"

enum { LONGEST_REFERENCE = 40 };

#define REPLACEMENT TL_LITERAL("\xEF\xBF\xBD")

typedef struct speller {
    const tl_context *context;
    tl_encoder encoder;
    bool is_raw;
    tl_model_text *model;
    bool restores_invalid; /* the text has a U+FFFD for each of the model's, and no other */
    size_t replacements;   /* so far */
    tl_buffer scratch;
    tl_buffer *out;
} speller;

static bool is_ascii(tl_bytes text) {
    const uint8_t *end = text.data + text.length;
    return tl_scan.find_any_or_high(text.data, end, (const uint8_t[]){0x80, 0x80, 0x80, 0x80}) ==
           end;
}

void tl_encode(tl_encoder encoder, tl_bytes utf8, bool may_use_references, tl_buffer *out) {
    if (is_ascii(utf8))
        tl_buffer_append(out, utf8);
    else if (!out->failed)
        encoder.encode(encoder.client, utf8, may_use_references, out);
}

static size_t character_length(uint8_t lead) {
    return lead < 0xC0 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
}

static const uint8_t *after_line_feed(const uint8_t *p, const uint8_t *end) {
    p = tl_find(p, end, '\n');
    return p + (p < end);
}

static void learn(speller *self, tl_spellings *known, tl_bytes text, tl_bytes raw) {
    uint32_t number = tl_set_add(&known->texts, text, NULL);
    if (number && TL_RESERVE(known->raw, known->capacity, (size_t)number + 1))
        known->raw[number] = raw;
    else
        self->out->failed = true;
}

static tl_bytes spelling_of(const tl_spellings *known, tl_bytes text) {
    uint32_t number = known->raw ? tl_set_find(&known->texts, text) : 0;
    return number ? known->raw[number] : (tl_bytes){0};
}

/* The client's text is the key, as only the client knows what invalid bytes were read as. */
static void learn_lines(speller *self, const tl_model_text *model) {
    const uint8_t *p = model->raw.data, *end = p + model->raw.length;
    const uint8_t *text = model->text.data, *text_end = text + model->text.length;
    while (p < end) {
        const uint8_t *start = p, *text_start = text;
        while (p < end && *p != '\n' && *p != '\r')
            p++;
        const uint8_t *line_end = p;
        p += p + 1 < end && p[0] == '\r' && p[1] == '\n' ? 2 : p < end;
        if (!self->model->line_end.length)
            self->model->line_end = tl_bytes_between(line_end, p);
        tl_bytes line = tl_bytes_between(start, p);
        /* A reference may spell a further line feed. */
        size_t feeds = 1;
        if (memchr(start, '&', line.length)) {
            tl_bytes decoded =
                tl_decoded(&self->context->encoding, line, model->decoding, &self->scratch);
            for (size_t i = 0; i + 1 < decoded.length; i++)
                feeds += decoded.data[i] == '\n';
        }
        for (size_t i = 0; i < feeds; i++)
            text = after_line_feed(text, text_end);
        learn(self, &self->model->lines, tl_bytes_between(text_start, text), line);
    }
}

/* A page may spell an ordinary letter or a space by a reference once, but not as its habit. */
static void learn_references(speller *self, const tl_model_text *model) {
    const uint8_t *end = model->raw.data + model->raw.length;
    for (const uint8_t *p = model->raw.data; (p = tl_find(p, end, '&')) < end;) {
        const uint8_t *start = p++;
        while (p < end && p - start < LONGEST_REFERENCE && (tl_is_alphanumeric(*p) || *p == '#'))
            p++;
        if (p == end || *p != ';')
            continue;
        tl_bytes raw = tl_bytes_between(start, p + 1);
        tl_bytes text = tl_decoded(&self->context->encoding, raw, model->decoding, &self->scratch);
        if (text.length > 1 && text.length == character_length(text.data[0]))
            learn(self, &self->model->characters, text, raw);
    }
}

static void learn_code(speller *self, const tl_model_text *model) {
    const tl_encoding *encoding = &self->context->encoding;
    tl_opaque_search search = {0};
    for (size_t at = 0, length;
         (length = tl_next_code(self->context, &search, encoding->family, model->raw, &at).length);
         at += length) {
        tl_bytes raw = {model->raw.data + at, length};
        learn(self, &self->model->code, tl_decoded(encoding, raw, model->decoding, &self->scratch),
              raw);
    }
}

static const uint8_t *find_replacement(const uint8_t *p, const uint8_t *end) {
    while ((p = tl_find(p, end, REPLACEMENT.data[0])) < end &&
           !(end - p >= 3 && memcmp(p, REPLACEMENT.data, REPLACEMENT.length) == 0))
        p++;
    return p;
}

static size_t count_replacements(tl_bytes text) {
    const uint8_t *end = text.data + text.length;
    size_t count = 0;
    for (const uint8_t *p = text.data; (p = find_replacement(p, end)) < end; p++)
        count++;
    return count;
}

static tl_bytes character_at(const uint8_t *p, const uint8_t *end) {
    size_t length = p < end ? character_length(*p) : 0;
    return tl_bytes_between(p, length < (size_t)(end - p) ? p + length : end);
}

/* Takes the bytes at `p`, beyond ASCII, that are read as one character. */
static bool reads_as_replacement(speller *self, const uint8_t *p, const uint8_t *end,
                                 tl_bytes *raw) {
    const tl_encoding *encoding = &self->context->encoding;
    if (encoding->family != TL_UTF8) {
        *raw = (tl_bytes){p, tl_character_length(encoding->family, p, end)};
        return tl_equal(tl_decoded(encoding, *raw, TL_DECODE_RAW, &self->scratch), REPLACEMENT);
    }
    size_t announced = tl_utf8_announced_length(*p);
    *raw = (tl_bytes){p, 1};
    while (raw->length < announced && p + raw->length < end &&
           tl_utf8_continues_well(p, raw->length + 1))
        raw->length++;
    return raw->length != announced || tl_equal(*raw, REPLACEMENT);
}

static void learn_invalid_bytes(speller *self, tl_model_text *model) {
    const uint8_t *end = model->raw.data + model->raw.length;
    const uint8_t *text_end = model->text.data + model->text.length;
    const uint8_t *text = find_replacement(model->text.data, text_end);
    tl_bytes raw;
    for (const uint8_t *p = model->raw.data; p < end && text < text_end; p += raw.length) {
        raw.length = 1;
        if (*p < 0x80 || !reads_as_replacement(self, p, end, &raw))
            continue;
        if (!TL_RESERVE(model->invalid, model->invalid_capacity, model->invalid_count + 1)) {
            self->out->failed = true;
            return;
        }
        text += REPLACEMENT.length;
        model->invalid[model->invalid_count++] =
            (tl_invalid_bytes){raw, character_at(text, text_end)};
        text = find_replacement(text, text_end);
    }
    /* Some came from a NUL or a reference, so which is which is not known. */
    if (text < text_end)
        model->invalid_count = 0;
}

/* Invalid bytes could join with any other character than the one that followed them. */
static tl_bytes spelling_of_character(speller *self, tl_bytes character, const uint8_t *line_end) {
    if (self->restores_invalid && tl_equal(character, REPLACEMENT)) {
        const tl_invalid_bytes *invalid = &self->model->invalid[self->replacements++];
        if (tl_equal(invalid->next, character_at(character.data + character.length, line_end)))
            return invalid->raw;
    }
    return spelling_of(&self->model->characters, character);
}

static void add_plainly(speller *self, tl_bytes text) {
    if (!self->is_raw && tl_may_need_escaping(self->context, text)) {
        self->scratch.length = 0;
        tl_escape_text(self->context, text, &self->scratch);
        text = tl_buffer_bytes(&self->scratch);
    }
    tl_encode(self->encoder, text, !self->is_raw, self->out);
}

static void add_new_line(speller *self, tl_bytes line) {
    const uint8_t *done = line.data, *end = done + line.length;
    bool has_line_end = end[-1] == '\n' && self->model->line_end.length;
    end -= has_line_end;
    bool has_habits = self->model->characters.raw || self->restores_invalid;
    for (const uint8_t *p = done; has_habits && p < end; p++) {
        if (*p < 0xC0)
            continue;
        tl_bytes character = character_at(p, end);
        tl_bytes raw = spelling_of_character(self, character, line.data + line.length);
        if (raw.length) {
            add_plainly(self, tl_bytes_between(done, p));
            tl_buffer_append(self->out, raw);
            done = p + character.length;
            p = done - 1;
        }
    }
    add_plainly(self, tl_bytes_between(done, end));
    if (has_line_end)
        tl_buffer_append(self->out, self->model->line_end);
}

/* Only the source's last line has no line end, and it can only be the last here too. So the one
 * seam that needs a joint is a carriage return before a line feed. */
static void add_lines(speller *self, tl_bytes text) {
    tl_buffer *out = self->out;
    const uint8_t *end = text.data + text.length;
    tl_seam seam = {0};
    for (const uint8_t *p = text.data; p < end && !out->failed;) {
        tl_bytes line = tl_bytes_between(p, after_line_feed(p, end));
        tl_bytes raw = spelling_of(&self->model->lines, line);
        size_t start = out->length;
        if (raw.length) {
            self->replacements += self->restores_invalid ? count_replacements(line) : 0;
            tl_joint joint = tl_seam_joint(&seam, &self->context->syntax, raw);
            tl_buffer_append(out, tl_joint_bytes(&joint));
            tl_buffer_append(out,
                             tl_bytes_between(raw.data + joint.replaced, raw.data + raw.length));
        } else {
            if (seam.ending == TL_ENDS_IN_CARRIAGE_RETURN && *p == '\n' &&
                tl_equal(self->model->line_end, TL_LITERAL("\n")))
                tl_buffer_append_byte(out, '\n');
            add_new_line(self, line);
        }
        if (out->length > start)
            tl_seam_pass(&seam, &self->context->syntax,
                         (tl_bytes){out->data + start, out->length - start});
        p += line.length;
    }
}

/* The text of a title or a textarea has its template code within it. */
static void add_code_and_lines(speller *self, tl_bytes text) {
    const tl_context in_utf8 = {.limits = self->context->limits, .syntax = self->context->syntax};
    tl_opaque_search search = {0};
    size_t done = 0;
    for (size_t at = 0, length;
         self->model->code.raw &&
         (length = tl_next_code(&in_utf8, &search, TL_UTF8, text, &at).length);
         at += length) {
        tl_bytes code = {text.data + at, length}, raw = spelling_of(&self->model->code, code);
        if (!raw.length)
            continue;
        add_lines(self, (tl_bytes){text.data + done, at - done});
        self->replacements += count_replacements(code);
        tl_buffer_append(self->out, raw);
        done = at + length;
    }
    add_lines(self, (tl_bytes){text.data + done, text.length - done});
}

static void learn_model(speller *self, tl_model_text *model) {
    model->is_learnt = true;
    /* One that is spelled as any text would be has nothing to teach. */
    if (tl_equal(model->raw, model->text) &&
        (self->is_raw || !tl_may_need_escaping(self->context, model->raw)))
        return;
    learn_lines(self, model);
    learn_references(self, model);
    learn_invalid_bytes(self, model);
    /* In ordinary content, code is no part of a text. */
    if (!self->is_raw && !(model->decoding & (TL_DECODE_KEEP_NUL | TL_DECODE_DROP_NUL)))
        learn_code(self, model);
}

void tl_spell(const tl_context *context, tl_encoder encoder, tl_bytes text, bool is_raw,
              tl_model_text *model, tl_buffer *out) {
    speller self = {
        .context = context, .encoder = encoder, .is_raw = is_raw, .model = model, .out = out};
    if (model && !model->is_learnt)
        learn_model(&self, model);
    if (model && model->lines.raw && !out->failed) {
        self.restores_invalid =
            model->invalid_count && model->invalid_count == count_replacements(text);
        add_code_and_lines(&self, text);
    } else {
        add_plainly(&self, text);
    }
    out->failed |= self.scratch.failed;
    tl_buffer_free(&self.scratch);
}

static void free_spellings(tl_spellings *known) {
    tl_set_free(&known->texts);
    tl_free(known->raw);
}

void tl_model_text_free(tl_model_text *model) {
    free_spellings(&model->lines);
    free_spellings(&model->characters);
    free_spellings(&model->code);
    tl_free(model->invalid);
}
