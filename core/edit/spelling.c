#include "edit/spelling.h"

#include "edit/seam.h"
#include "markup/escape.h"
#include "tokenizer/decode.h"

enum { LONGEST_REFERENCE = 40 };

/* The source's bytes for pieces of text. */
typedef struct spellings {
    tl_set texts;
    tl_bytes *raw;
    size_t capacity;
} spellings;

typedef struct speller {
    const tl_context *context;
    tl_encoder encoder;
    bool is_raw;
    spellings lines, characters;
    tl_bytes line_end;
    tl_buffer scratch;
    tl_buffer *out;
} speller;

static bool is_ascii(tl_bytes text) {
    uint8_t bits = 0;
    for (size_t i = 0; i < text.length; i++)
        bits |= text.data[i];
    return bits < 0x80;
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

static void learn(speller *self, spellings *known, tl_bytes text, tl_bytes raw) {
    uint32_t number = tl_set_add(&known->texts, text, NULL);
    if (number && TL_RESERVE(known->raw, known->capacity, (size_t)number + 1))
        known->raw[number] = raw;
    else
        self->out->failed = true;
}

static tl_bytes spelling_of(const spellings *known, tl_bytes text) {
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
        if (!self->line_end.length)
            self->line_end = tl_bytes_between(line_end, p);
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
        learn(self, &self->lines, tl_bytes_between(text_start, text), line);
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
            learn(self, &self->characters, text, raw);
    }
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
    bool has_line_end = end[-1] == '\n' && self->line_end.length;
    end -= has_line_end;
    for (const uint8_t *p = done; self->characters.raw && p < end; p++) {
        if (*p < 0xC0 || character_length(*p) > (size_t)(end - p))
            continue;
        tl_bytes character = {p, character_length(*p)};
        tl_bytes raw = spelling_of(&self->characters, character);
        if (raw.length) {
            add_plainly(self, tl_bytes_between(done, p));
            tl_buffer_append(self->out, raw);
            done = p + character.length;
        }
    }
    add_plainly(self, tl_bytes_between(done, end));
    if (has_line_end)
        tl_buffer_append(self->out, self->line_end);
}

/* Only the source's last line has no line end, and it can only be the last here too. So the one
 * seam that needs a joint is a carriage return before a line feed. */
static void add_lines(speller *self, tl_bytes text) {
    tl_buffer *out = self->out;
    const uint8_t *end = text.data + text.length;
    tl_seam seam = {0};
    for (const uint8_t *p = text.data; p < end && !out->failed;) {
        tl_bytes line = tl_bytes_between(p, after_line_feed(p, end));
        tl_bytes raw = spelling_of(&self->lines, line);
        size_t start = out->length;
        if (raw.length) {
            tl_joint joint = tl_seam_joint(&seam, &self->context->syntax, raw);
            tl_buffer_append(out, tl_joint_bytes(&joint));
            tl_buffer_append(out,
                             tl_bytes_between(raw.data + joint.replaced, raw.data + raw.length));
        } else {
            if (seam.ending == TL_ENDS_IN_CARRIAGE_RETURN && *p == '\n' &&
                tl_equal(self->line_end, TL_LITERAL("\n")))
                tl_buffer_append_byte(out, '\n');
            add_new_line(self, line);
        }
        if (out->length > start)
            tl_seam_pass(&seam, &self->context->syntax,
                         (tl_bytes){out->data + start, out->length - start});
        p += line.length;
    }
}

void tl_spell(const tl_context *context, tl_encoder encoder, tl_bytes text, bool is_raw,
              const tl_model_text *model, tl_buffer *out) {
    speller self = {.context = context, .encoder = encoder, .is_raw = is_raw, .out = out};
    /* A model that is spelled as any text would be has nothing to teach. */
    if (model && tl_equal(model->raw, model->text) &&
        (is_raw || !tl_may_need_escaping(context, model->raw)))
        model = NULL;
    if (model) {
        learn_lines(&self, model);
        learn_references(&self, model);
        add_lines(&self, text);
    } else {
        add_plainly(&self, text);
    }
    out->failed |= self.scratch.failed;
    tl_buffer_free(&self.scratch);
    tl_set_free(&self.lines.texts);
    tl_set_free(&self.characters.texts);
    tl_free(self.lines.raw);
    tl_free(self.characters.raw);
}
