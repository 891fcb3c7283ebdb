#include "tokenizer/diagnosis.h"

#include <stdlib.h>

#include "tokenizer/attributes.h"
#include "tokenizer/declarations.h"
#include "tokenizer/references.h"
#include "tokenizer/states.h"

void tl_note_error(tl_diagnosis *diagnosis, uint64_t offset, enum tl_error_code code) {
    if (!TL_RESERVE(diagnosis->errors, diagnosis->capacity, diagnosis->count + 1)) {
        diagnosis->scratch.failed = true;
        return;
    }
    /* The standard checks the input stream before the tokenizer sees it, and a name as it ends. */
    bool comes_first = code == TL_ERROR_CONTROL_CHARACTER_IN_INPUT_STREAM ||
                       code == TL_ERROR_NONCHARACTER_IN_INPUT_STREAM ||
                       code == TL_ERROR_SURROGATE_IN_INPUT_STREAM ||
                       code == TL_ERROR_DUPLICATE_ATTRIBUTE;
    size_t rank = comes_first ? 0 : diagnosis->count + 1;
    diagnosis->errors[diagnosis->count++] = (tl_noted_error){offset, rank, code};
}

void tl_diagnosis_free(tl_diagnosis *diagnosis) {
    tl_free(diagnosis->errors);
    tl_buffer_free(&diagnosis->scratch);
    *diagnosis = (tl_diagnosis){0};
}

/* The code point of one character in UTF-8. A malformed one counts as an ordinary letter. */
static uint32_t code_point_of(tl_bytes utf8) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t lead = utf8.length ? utf8.data[0] : 0xFF;
    size_t length = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (utf8.length < length || (lead >= 0x80 && lead < 0xC2) || lead > 0xF4)
        return 'a';
    uint32_t code_point = length == 1 ? lead : lead & 0x7Fu >> length;
    for (size_t i = 1; i < length; i++)
        code_point = code_point << 6 | (utf8.data[i] & 0x3F);
    return code_point < smallest[length] ? 'a' : code_point;
}

static uint32_t read_character(tl_tokenizer *t, tl_bytes character) {
    const tl_encoding *encoding = &t->context->encoding;
    /* No pair of bytes in a legacy encoding stands for a character that is an error. */
    if (encoding->family == TL_UTF8 || *character.data < 0x80)
        return code_point_of(character);
    if (character.length == 2)
        return 'a';
    t->diagnosis.scratch.length = 0;
    encoding->decode(encoding->client, character, &t->diagnosis.scratch);
    return code_point_of(tl_buffer_bytes(&t->diagnosis.scratch));
}

static void check_characters(tl_tokenizer *t, const tl_token *token) {
    bool allows_nul = token->kind == TL_TOKEN_TEXT && token->decoding == TL_DECODE_CDATA;
    const uint8_t *p = token->raw.data, *end = p + token->raw.length;
    for (size_t length; p < end; p += length) {
        length = 1;
        if ((*p >= ' ' && *p < 0x7F) || tl_is_space(*p))
            continue;
        length = tl_character_length(t->context->encoding.family, p, end);
        uint32_t c = read_character(t, (tl_bytes){p, length});
        if (c == 0 && !allows_nul)
            error_at(t, p, TL_ERROR_UNEXPECTED_NULL_CHARACTER);
        else if (c != 0 && tl_is_control(c))
            error_at(t, p, TL_ERROR_CONTROL_CHARACTER_IN_INPUT_STREAM);
        else if (tl_is_surrogate(c))
            error_at(t, p, TL_ERROR_SURROGATE_IN_INPUT_STREAM);
        else if (tl_is_noncharacter(c))
            error_at(t, p, TL_ERROR_NONCHARACTER_IN_INPUT_STREAM);
    }
}

static void check_references(tl_tokenizer *t, tl_bytes text, bool in_attribute) {
    const uint8_t *end = text.data + text.length;
    for (const uint8_t *p = text.data; (p = tl_find(p, end, '&')) < end; p++) {
        tl_reference reference = tl_read_reference(p, end, in_attribute);
        for (size_t i = 0; i < reference.error_count; i++)
            error_at(t, p + reference.error_offset, reference.errors[i]);
    }
}

/* Every "<" left in text of the data state opened nothing. */
static void check_less_than_signs(tl_tokenizer *t, tl_bytes text) {
    const uint8_t *end = text.data + text.length;
    for (const uint8_t *p = text.data; (p = tl_find(p, end, '<')) < end; p++) {
        bool has_solidus = p + 1 < end && p[1] == '/';
        const uint8_t *next = p + 1 + has_solidus;
        if (next == t->end)
            error_at(t, next, TL_ERROR_EOF_BEFORE_TAG_NAME);
        else if (next == end && has_delimiters(t))
            continue; /* a template supplies the name */
        else
            error_at(t, next,
                     has_solidus ? TL_ERROR_MISSING_END_TAG_NAME
                                 : TL_ERROR_INVALID_FIRST_CHARACTER_OF_TAG_NAME);
    }
}

/* `tag` may lack its ">" if the input ended within it; its last byte is then left out. */
static void check_attributes(tl_tokenizer *t, tl_bytes tag) {
    tl_attribute_reader all, distinct;
    tl_attribute attribute, first;
    tl_attributes_begin(&all, t->context, tag);
    tl_attributes_begin(&distinct, t->context, tag);
    bool has_first = tl_attributes_next_distinct(&distinct, &first);
    /* A template may well write one name in two of its branches. */
    bool is_templated = false;
    while (tl_attributes_next(&all, &attribute)) {
        is_templated |= attribute.has_opaque_name;
        if (has_first && first.name.data == attribute.name.data)
            has_first = tl_attributes_next_distinct(&distinct, &first);
        else if (!is_templated)
            error_at(t, attribute.name.data + attribute.name.length, TL_ERROR_DUPLICATE_ATTRIBUTE);
        check_references(t, attribute.value, true);
    }
    if (!tl_attributes_end(&distinct))
        t->diagnosis.scratch.failed = true;
}

static void check_doctype(tl_tokenizer *t, tl_bytes content) {
    tl_doctype doctype = tl_read_doctype(content);
    for (size_t i = 0; i < doctype.error_count; i++)
        error_at(t, doctype.errors[i].at, doctype.errors[i].code);
}

static void check_token(tl_tokenizer *t, const tl_token *token) {
    bool is_cut_tag = token->kind == TL_TOKEN_CRUFT && token->raw.data[1] != '?';
    if (token->kind == TL_TOKEN_START_TAG || token->kind == TL_TOKEN_END_TAG || is_cut_tag)
        check_attributes(t, token->raw);
    if (token->kind == TL_TOKEN_DOCTYPE)
        check_doctype(t, tl_token_content(token));
    if (token->decoding & TL_DECODE_REFERENCES)
        check_references(t, token->raw, false);
    if (token->decoding & TL_DECODE_DROP_EMPTY_END_TAGS)
        check_less_than_signs(t, token->raw);
    check_characters(t, token);
}

static int in_source_order(const void *left, const void *right) {
    const tl_noted_error *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

void tl_report_token_errors(tl_tokenizer *t, const tl_token *token) {
    tl_diagnosis *diagnosis = &t->diagnosis;
    tl_context *context = t->context;
    /* What the states noted in a long text concerns the end of input, and waits for it. */
    size_t waiting = token->flags & TL_TOKEN_CONTINUES ? diagnosis->count : 0;
    check_token(t, token);
    if (diagnosis->scratch.failed)
        tl_fail(context, TL_OUT_OF_MEMORY);
    if (diagnosis->count > waiting)
        qsort(diagnosis->errors + waiting, diagnosis->count - waiting, sizeof(tl_noted_error),
              in_source_order);
    for (size_t i = waiting; i < diagnosis->count && context->status == TL_OK; i++) {
        tl_report report = {.code = (int)diagnosis->errors[i].code,
                            .at = tl_tokenizer_locate(t, diagnosis->errors[i].offset),
                            .token = token};
        context->reporter.error(context->reporter.client, &report);
    }
    diagnosis->count = waiting;
}
