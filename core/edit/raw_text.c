#include "edit/raw_text.h"

#include "whatwg/whatwg.h"

void tl_raw_text_begin(tl_raw_text *reader, tl_bytes element_name) {
    tl_content content = tl_whatwg_content(tl_known_name(element_name), true);
    reader->is_open = true;
    reader->context.limits = (tl_limits){.attributes = UINT32_MAX, .held_bytes = UINT32_MAX};
    tl_tokenizer_init(&reader->tokenizer, &reader->context);
    tl_tokenizer_set_content(&reader->tokenizer,
                             content == TL_CONTENT_DATA ? TL_CONTENT_RAWTEXT : content,
                             element_name);
    tl_buffer_append(&reader->end_tag, TL_LITERAL("</"));
    tl_buffer_append(&reader->end_tag, element_name);
    tl_buffer_append_byte(&reader->end_tag, '>');
    if (reader->end_tag.failed)
        tl_fail(&reader->context, TL_OUT_OF_MEMORY);
}

void tl_raw_text_free(tl_raw_text *reader) {
    tl_tokenizer_free(&reader->tokenizer);
    tl_context_free(&reader->context);
    tl_buffer_free(&reader->end_tag);
    memset(reader, 0, sizeof *reader);
}

/* The length of the first token that is not text, or 0. */
static size_t read_past_text(tl_raw_text *reader, tl_bytes bytes, bool is_last) {
    tl_token token;
    size_t length = 0;
    tl_tokenizer_feed(&reader->tokenizer, bytes, is_last);
    /* To the end, so that the tokenizer gives the bytes back. */
    while (tl_tokenizer_next(&reader->tokenizer, &token))
        if (token.kind != TL_TOKEN_TEXT && !length)
            length = token.raw.length;
    return length;
}

bool tl_raw_text_add(tl_raw_text *reader, tl_bytes contents) {
    return reader->is_trusted || !read_past_text(reader, contents, false) || !reader->is_edited;
}

bool tl_raw_text_ends(tl_raw_text *reader) {
    if (!reader->is_edited || reader->is_trusted ||
        reader->tokenizer.content == TL_CONTENT_PLAINTEXT)
        return true;
    return read_past_text(reader, tl_buffer_bytes(&reader->end_tag), true) ==
           reader->end_tag.length;
}
