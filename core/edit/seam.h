/* A seam is where two runs of bytes meet that the source did not have side by side. This keeps
 * them from reading as one: as a tag, a reference, a line end or template code. */
#pragma once

#include "tokenizer/decode.h"
#include "tokenizer/tokenizer.h"

/* What the output ends in, as far as the next byte could change its meaning. */
typedef enum tl_ending {
    TL_ENDS_SAFELY,
    TL_ENDS_IN_LESS_THAN,
    TL_ENDS_IN_END_TAG_NAME, /* "</tit", which is text in a title */
    TL_ENDS_IN_REFERENCE,
    TL_ENDS_IN_CARRIAGE_RETURN,
    /* Only the client knows of these, and sets them after tl_seam_pass. */
    TL_ENDS_IN_CUT_END_TAG,     /* "</", which is text only at the end of input */
    TL_ENDS_IN_NEWLINE_IGNORER, /* the start tag of a pre or the like */
} tl_ending;

enum { TL_SEAM_TAIL = 16 };

/* All zeros at the start of the output. */
typedef struct tl_seam {
    tl_ending ending;
    bool is_in_raw_text;    /* where references mean nothing; see raw_text.h */
    bool escapes_line_feed; /* after a carriage return; otherwise it is written twice */
    uint8_t tail[TL_SEAM_TAIL];
} tl_seam;

/* What to write at a seam. It stands for the first `replaced` bytes of what follows. */
typedef struct tl_joint {
    uint8_t bytes[8];
    uint8_t length, replaced;
} tl_joint;

/* Notes what has been written, joints included. */
void tl_seam_pass(tl_seam *seam, const tl_syntax *syntax, tl_bytes written);
tl_joint tl_seam_joint(const tl_seam *seam, const tl_syntax *syntax, tl_bytes next);

static inline tl_bytes tl_joint_bytes(const tl_joint *joint) {
    return (tl_bytes){joint->bytes, joint->length};
}

/* Whether it is text that the end of input has cut short at "</". */
static inline bool tl_ends_in_cut_tag(const tl_token *token) {
    const uint8_t *end = token->raw.data + token->raw.length;
    return token->kind == TL_TOKEN_TEXT && !token->content_start && token->raw.length > 1 &&
           end[-1] == '/' && end[-2] == '<' && token->decoding & TL_DECODE_DROP_EMPTY_END_TAGS;
}
