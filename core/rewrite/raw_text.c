#include "rewrite/raw_text.h"

void tl_raw_text_begin(tl_raw_text *reader, tl_bytes element_name) {
    tl_name name = tl_known_name(element_name);
    tl_content content = name == TL_SCRIPT      ? TL_CONTENT_SCRIPT
                         : name == TL_PLAINTEXT ? TL_CONTENT_PLAINTEXT
                                                : TL_CONTENT_RAWTEXT;
    reader->context.limits = (tl_limits){.attributes = UINT32_MAX, .held_bytes = UINT32_MAX};
    tl_tokenizer_init(&reader->tokenizer, &reader->context);
    tl_tokenizer_set_content(&reader->tokenizer, content, element_name);
}

void tl_raw_text_free(tl_raw_text *reader) {
    tl_tokenizer_free(&reader->tokenizer);
    tl_context_free(&reader->context);
    memset(reader, 0, sizeof *reader);
}

/* The length of the first token that is not text, or 0. */
static size_t read_past_text(tl_raw_text *reader, tl_bytes bytes, bool is_last) {
    tl_token token;
    tl_tokenizer_feed(&reader->tokenizer, bytes, is_last);
    while (tl_tokenizer_next(&reader->tokenizer, &token))
        if (token.kind != TL_TOKEN_TEXT)
            return token.raw.length;
    return 0;
}

bool tl_raw_text_add(tl_raw_text *reader, tl_bytes contents) {
    return read_past_text(reader, contents, false) == 0;
}

bool tl_raw_text_ends(tl_raw_text *reader, tl_bytes end_tag) {
    return read_past_text(reader, end_tag, true) == end_tag.length;
}
