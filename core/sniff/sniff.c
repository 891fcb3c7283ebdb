#include "sniff/sniff.h"

#include "scan/scan.h"
#include "tokenizer/attributes.h"
#include "tokenizer/decode.h"

enum {
    /* A stray tag often ends a head before its meta, so the search goes at least this far. */
    SHORTEST_SEARCH = 1 << 14,
    ESCAPE = 0x1B,
};

tl_sniffer *tl_sniffer_new(const tl_limits *limits, tl_label_judge *judge, void *client) {
    tl_sniffer *sniffer = tl_allocate_zeroed(sizeof *sniffer);
    if (!sniffer)
        return NULL;
    sniffer->needed_at = sniffer->declared_at = UINT64_MAX;
    sniffer->context.limits = *limits;
    sniffer->judge = judge;
    sniffer->client = client;
    tl_tokenizer_init(&sniffer->prescan, &sniffer->context);
    tl_tokenizer_init(&sniffer->late, &sniffer->context);
    return sniffer;
}

void tl_sniffer_free(tl_sniffer *sniffer) {
    if (!sniffer)
        return;
    tl_tokenizer_free(&sniffer->prescan);
    tl_tokenizer_free(&sniffer->late);
    tl_buffer_free(&sniffer->scratch);
    tl_context_free(&sniffer->context);
    tl_free(sniffer);
}

/* The standard's "extracting a character encoding from a meta element". */
static bool extract_label(tl_bytes content, tl_bytes *label) {
    const tl_bytes word = TL_LITERAL("charset");
    const uint8_t *p = content.data, *end = p + content.length;
    do {
        while (p < end && !tl_starts_with_ignoring_case(tl_bytes_between(p, end), word))
            p++;
        if (p == end)
            return false;
        p = tl_skip_space(p + word.length, end);
    } while (p == end || *p != '=');

    p = tl_skip_space(p + 1, end);
    if (p < end && (*p == '"' || *p == '\'')) {
        *label = tl_bytes_between(p + 1, tl_find(p + 1, end, *p));
        return label->data + label->length < end;
    }
    const uint8_t *stop = p;
    while (stop < end && !tl_is_space(*stop) && *stop != ';')
        stop++;
    *label = tl_bytes_between(p, stop);
    return true;
}

/* The value is valid until the next call. */
static bool read_value(tl_sniffer *sniffer, const tl_token *tag, const char *name,
                       tl_bytes *value) {
    tl_context *context = &sniffer->context;
    tl_attribute attribute;
    if (!tl_find_attribute(context, tag->raw, tl_bytes_of(name), &sniffer->scratch, &attribute))
        return false;
    *value =
        tl_decoded(&context->encoding, attribute.value, TL_DECODE_ATTRIBUTE, &sniffer->scratch);
    if (sniffer->scratch.failed)
        tl_fail(context, TL_OUT_OF_MEMORY);
    return !sniffer->scratch.failed;
}

static bool declares_encoding(tl_sniffer *sniffer, const tl_token *meta) {
    tl_bytes value, label;
    if (read_value(sniffer, meta, "charset", &label) && sniffer->judge(sniffer->client, label))
        return true;
    return read_value(sniffer, meta, "http-equiv", &value) &&
           tl_equal_ignoring_case(value, TL_LITERAL("content-type")) &&
           read_value(sniffer, meta, "content", &value) && extract_label(value, &label) &&
           sniffer->judge(sniffer->client, label);
}

static bool is_searching(const tl_sniffer *sniffer) {
    return sniffer->declared_at == UINT64_MAX && !sniffer->has_given_up &&
           sniffer->context.status == TL_OK;
}

static void consider(tl_sniffer *sniffer, const tl_token *token) {
    if (token->kind == TL_TOKEN_START_TAG && token->name == TL_META &&
        declares_encoding(sniffer, token))
        sniffer->declared_at = tl_token_end(token);
}

static bool may_have_meta(tl_bytes bytes) {
    uint8_t found = 0;
    for (size_t i = 1; i < bytes.length; i++)
        found |= (bytes.data[i - 1] == '<') & ((bytes.data[i] | 0x20) == 'm');
    return found;
}

static void prescan(tl_sniffer *sniffer, tl_bytes chunk, bool is_last) {
    tl_token token;
    if (sniffer->length == 0 && is_last && !may_have_meta(chunk))
        return;
    tl_tokenizer_feed(&sniffer->prescan, chunk, is_last);
    while (is_searching(sniffer) && tl_tokenizer_next(&sniffer->prescan, &token))
        consider(sniffer, &token);
}

/* Does for the tokenizer what a builder would do in a head. */
static void follow_start_tag(tl_sniffer *sniffer, tl_name name) {
    uint32_t categories = tl_categories(name);
    if (categories & (TL_IS_RAW_TEXT | TL_IS_ESCAPABLE_RAW_TEXT))
        tl_tokenizer_set_content(&sniffer->late,
                                 name == TL_SCRIPT ? TL_CONTENT_SCRIPT : TL_CONTENT_RAWTEXT,
                                 tl_name_text(&sniffer->context.names, name, TL_NAMESPACE_HTML));
    if (!(categories & TL_IS_HEAD_CONTENT) && name != TL_HTML && name != TL_HEAD &&
        name != TL_NOSCRIPT)
        sniffer->has_left_head = true;
}

static void search_late(tl_sniffer *sniffer, tl_bytes chunk, bool is_last) {
    tl_token token;
    tl_tokenizer_feed(&sniffer->late, chunk, is_last);
    while (is_searching(sniffer) && tl_tokenizer_next(&sniffer->late, &token)) {
        if (tl_token_end(&token) > TL_PRESCAN_LENGTH)
            consider(sniffer, &token);
        if (token.kind == TL_TOKEN_START_TAG)
            follow_start_tag(sniffer, token.name);
        sniffer->has_given_up = sniffer->has_left_head && tl_token_end(&token) > SHORTEST_SEARCH;
    }
}

/* The part of a chunk that lies before an offset. */
static tl_bytes before(const tl_sniffer *sniffer, tl_bytes chunk, uint64_t offset) {
    uint64_t room = offset > sniffer->length ? offset - sniffer->length : 0;
    return (tl_bytes){chunk.data, room < chunk.length ? (size_t)room : chunk.length};
}

static void find_need(tl_sniffer *sniffer, tl_bytes chunk) {
    static const uint8_t escape[4] = {ESCAPE, ESCAPE, ESCAPE, ESCAPE};
    const uint8_t *end = chunk.data + chunk.length;
    const uint8_t *found = tl_scan.find_any_or_high(chunk.data, end, escape);
    size_t room = sizeof sniffer->lead_in, plain = (size_t)(found - chunk.data);
    size_t taken = plain < room ? plain : room;
    if (taken) {
        memmove(sniffer->lead_in, sniffer->lead_in + taken, room - taken);
        memcpy(sniffer->lead_in + room - taken, found - taken, taken);
    }
    if (found < end)
        sniffer->needed_at = sniffer->length + (uint64_t)(found - chunk.data);
}

void tl_sniffer_feed(tl_sniffer *sniffer, tl_bytes chunk, bool is_last) {
    uint64_t length = sniffer->length + chunk.length;
    if (sniffer->length < TL_PRESCAN_LENGTH)
        prescan(sniffer, before(sniffer, chunk, TL_PRESCAN_LENGTH),
                is_last || length >= TL_PRESCAN_LENGTH);
    if (sniffer->needed_at == UINT64_MAX)
        find_need(sniffer, before(sniffer, chunk, sniffer->declared_at));
    if (is_searching(sniffer) && !(is_last && length <= TL_PRESCAN_LENGTH)) {
        if (sniffer->needed_at != UINT64_MAX)
            chunk = before(sniffer, chunk, sniffer->needed_at + TL_SNIFF_WINDOW);
        search_late(sniffer, chunk, is_last);
    }
    sniffer->length = length;
}
