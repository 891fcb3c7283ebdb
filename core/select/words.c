#include "select/words.h"

#include "tokenizer/decode.h"
#include "tokenizer/opaque.h"

TL_NOINLINE static tl_bytes without_code(const tl_context *context, tl_bytes raw, tl_buffer *out) {
    const tl_encoding *encoding = &context->encoding;
    const uint8_t *end = raw.data + raw.length, *text = raw.data;
    tl_opaque_search search = {0};
    out->length = 0;
    for (const uint8_t *p = text; p < end;) {
        tl_opaque code = tl_match_opaque(context, &search, tl_bytes_between(p, end),
                                         (uint64_t)(p - raw.data), true);
        if (code.length) {
            tl_decode(encoding, tl_bytes_between(text, p), TL_DECODE_ATTRIBUTE, out);
            tl_buffer_append_byte(out, code.delimiter->kind == TL_CODE_EXPRESSION ? '\0' : ' ');
            text = p + code.length;
        }
        p += code.length ? code.length : tl_character_length(encoding->family, p, end);
    }
    tl_decode(encoding, tl_bytes_between(text, end), TL_DECODE_ATTRIBUTE, out);
    return tl_buffer_bytes(out);
}

tl_bytes tl_word_list(const tl_context *context, tl_bytes raw, tl_buffer *scratch) {
    if (TL_UNLIKELY(context->syntax.delimiter_count))
        return without_code(context, raw, scratch);
    return tl_decoded(&context->encoding, raw, TL_DECODE_ATTRIBUTE, scratch);
}
