/* An attribute's name as a tree has it. */
#pragma once

#include "tokenizer/decode.h"

/* As tl_decoded_name, but SVG's and MathML's names get their capitals back. */
static inline tl_bytes tl_attribute_name(const tl_context *context, tl_bytes raw,
                                         tl_namespace space, tl_buffer *scratch) {
    tl_bytes name = tl_decoded_name(context, raw, scratch);
    bool is_adjusted = space != TL_NAMESPACE_HTML && !context->syntax.keep_case;
    return is_adjusted ? tl_adjust_attribute_name(name, space) : name;
}
