/* The standard takes text a character at a time; these take it in the longest possible runs. */
#include "whatwg/builder.h"

#include "tokenizer/decode.h"

/* What reaches this rule has no NUL left to drop. */
void tl_insert_characters(tl_whatwg *b) {
    insert_text(b, b->token->decoding & ~TL_DECODE_KEEP_NUL);
}

static bool says_anything(const tl_token *text) {
    tl_bytes content = tl_token_content(text);
    return tl_leading_nothing(content, text->decoding) < content.length;
}

/* Hands the first `length` bytes of the text to a rule, if there is one, and keeps the rest. */
static bool take_front(tl_whatwg *b, size_t length, tl_mode *rule) {
    if (!length)
        return true;
    tl_token front = *b->token, rest = front;
    size_t cut = front.content_start + length;
    if (cut < front.content_end)
        front.raw.length = front.content_end = cut;
    b->token = &front;
    if (rule && says_anything(&front))
        rule(b);

    rest.raw = (tl_bytes){rest.raw.data + cut, rest.raw.length - cut};
    rest.offset += cut;
    rest.content_start = 0;
    rest.content_end -= cut;
    b->rest = rest;
    b->token = &b->rest;
    return says_anything(b->token);
}

bool tl_take_leading_space(tl_whatwg *b, tl_mode *rule_for_space) {
    return take_front(b, tl_leading_space(tl_token_content(b->token), b->token->decoding),
                      rule_for_space);
}

/* Inserts the white space and ignores the words between. */
void tl_keep_only_space(tl_whatwg *b, tl_mode *rule_for_space) {
    while (is_running(b) && tl_take_leading_space(b, rule_for_space)) {
        tl_bytes text = tl_token_content(b->token);
        size_t word = 1;
        while (
            word < text.length &&
            !tl_leading_space((tl_bytes){text.data + word, text.length - word}, b->token->decoding))
            word++;
        if (!take_front(b, word, tl_ignore))
            break;
    }
}

static void skip_newline(tl_whatwg *b) {
    b->mode = b->mode_after_newline;
    if (!token_is(b, TL_TOKEN_TEXT) ||
        take_front(b, tl_leading_newline(tl_token_content(b->token), b->token->decoding), NULL))
        b->mode(b);
}

/* A mode of its own, so that no other token pays for a check. */
void tl_skip_next_newline(tl_whatwg *b) {
    b->mode_after_newline = b->mode;
    b->mode = skip_newline;
}

/* https://html.spec.whatwg.org/multipage/parsing.html#parsing-main-incdata */
void tl_in_text(tl_whatwg *b) {
    if (TL_UNLIKELY(b->confines_noscript && current(b)->name == TL_NOSCRIPT)) {
        if (token_is(b, TL_TOKEN_TEXT)) {
            tl_text_in_noscript(b);
            return;
        }
        tl_finish_noscript(b);
    }
    if (token_is(b, TL_TOKEN_TEXT)) {
        tl_insert_characters(b);
    } else if (token_is(b, TL_TOKEN_END_TAG)) {
        tl_pop(b, b->token);
        b->mode = b->original_mode;
    } else {
        tl_parse_error(b, TL_ERROR_UNCLOSED_ELEMENT, current(b));
        tl_pop(b, NULL);
        reprocess_in(b, b->original_mode);
    }
}
