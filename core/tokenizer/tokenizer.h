/* The WHATWG tokenizer, on raw bytes. It finds where tokens begin and end; attributes.h, decode.h
 * and declarations.h read what a finished token says, when somebody asks.
 *
 *     tl_tokenizer_feed(&tokenizer, chunk, is_last);
 *     while (tl_tokenizer_next(&tokenizer, &token))
 *         builder->process(builder, &token);
 *     if (context.status != TL_OK) ...
 */
#pragma once

#include "base/context.h"
#include "base/token.h"
#include "scan/scan.h"
#include "tokenizer/diagnosis.h"
#include "tokenizer/opaque.h"

/* A longer run of text comes in pieces, cut at the same places for any chunking. */
enum { TL_LONGEST_TEXT = 1 << 20 };
/* How far quote recovery looks for an end quote. */
enum { TL_QUOTE_LOOKAHEAD = 1 << 20 };

typedef enum tl_content {
    TL_CONTENT_DATA,
    TL_CONTENT_RCDATA,
    TL_CONTENT_RAWTEXT,
    TL_CONTENT_SCRIPT,
    TL_CONTENT_PLAINTEXT,
    TL_CONTENT_CDATA,
} tl_content;

typedef struct tl_tokenizer tl_tokenizer;

/* A state of the standard. It gets the byte at the cursor, or a negative number at the end. */
typedef void tl_state(tl_tokenizer *tokenizer, int c);

struct tl_tokenizer {
    /* A client may set these. */
    bool allows_cdata;     /* by the builder: the adjusted current node is foreign */
    bool reads_bom;        /* the input may start with a UTF-8 byte-order mark */
    bool takes_insertions; /* tl_tokenizer_insert may be called; set it before the first feed */
    uint64_t keep_from; /* tl_tokenizer_bytes must still reach back to here; UINT64_MAX at first */

    /* The rest is private. */
    tl_context *context;

    /* The bytes at hand: a client's chunk, or `held`. */
    const uint8_t *window, *end;
    uint64_t window_offset;
    tl_buffer held;
    bool is_last;

    /* The token being read. */
    const uint8_t *start, *cursor;
    const uint8_t *mark; /* in text, how far it surely reaches; in a value, its start */
    tl_token pending;
    bool is_complete;   /* it ends at the cursor */
    bool needs_input;   /* the state must look further ahead */
    tl_state *state;    /* NULL between tokens */
    tl_content content; /* how the next token is read */
    uint8_t quote;
    uint64_t attribute_count;
    size_t digits_seen; /* in a reference too long for one piece of text */
    tl_buffer end_tag_name;
    tl_opaque_search opaque;
    tl_opaque code_after_text; /* what has ended the last text, so that it is not read twice */
    uint64_t code_free_until;  /* no template code starts between the next token and this offset */

    size_t longest_common_token; /* no limit can apply below this; 0 turns the shortcut off */
    bool takes_shortcut;         /* for the next token */
    const uint8_t *shortcut_end; /* the end of the window, or less if template code may start */

    uint64_t token_offset, bom_length;
    tl_position anchor; /* at or before the last token */
    tl_position latest;
    tl_diagnosis diagnosis;
};

/* The context's syntax and reporter must be set by now. */
void tl_tokenizer_init(tl_tokenizer *tokenizer, tl_context *context);
void tl_tokenizer_free(tl_tokenizer *tokenizer);

/* Adds input. The chunk is borrowed until tl_tokenizer_next returns false or the next feed or
 * insert returns; by then the tokenizer has copied what it still needs. */
void tl_tokenizer_feed(tl_tokenizer *tokenizer, tl_bytes chunk, bool is_last);

/* Puts bytes straight after the last token, as document.write does. They count as input in
 * offsets and positions. It copies the unread input, and so ends the last token's life. */
void tl_tokenizer_insert(tl_tokenizer *tokenizer, tl_bytes markup);

/* For a long token that the shortcut has read. If this cannot tell, the states read it again. */
bool tl_is_surely_within_limits(const tl_context *context, const tl_token *token);

/* tl_tokenizer_next without its shortcut. */
bool tl_tokenizer_run_states(tl_tokenizer *tokenizer, tl_token *token);

/* Between tokens: sets how what follows is read, and the name of the end tag that ends it. */
void tl_tokenizer_set_content(tl_tokenizer *tokenizer, tl_content content, tl_bytes end_tag_name);

/* The position of an offset, from the start of the last token to the end of the input at hand.
 * Asking in rising order takes linear time in all. A byte-order mark takes no column. */
tl_position tl_tokenizer_locate(tl_tokenizer *tokenizer, uint64_t offset);

/* Where the token that was last read, or that could not be read, starts: the place of a failure. */
tl_position tl_tokenizer_token_position(tl_tokenizer *tokenizer);

/* The offset of the first byte that no token has covered yet. */
static inline uint64_t tl_tokenizer_offset(const tl_tokenizer *tokenizer) {
    return tokenizer->window_offset + (uint64_t)(tokenizer->start - tokenizer->window);
}

/* Whether tokens' bytes now stay where they are for the rest of the parse. */
static inline bool tl_tokenizer_is_settled(const tl_tokenizer *tokenizer) {
    return tokenizer->is_last && !tokenizer->takes_insertions;
}

/* While it waits for input: the text read so far that no token has covered yet, if any. */
static inline tl_token tl_tokenizer_unfinished_text(const tl_tokenizer *tokenizer) {
    bool is_in_text = tokenizer->state && tokenizer->pending.kind == TL_TOKEN_TEXT;
    return (tl_token){
        .raw = tl_bytes_between(tokenizer->start, is_in_text ? tokenizer->mark : tokenizer->start),
        .offset = tl_tokenizer_offset(tokenizer),
        .decoding = is_in_text ? tokenizer->pending.decoding : TL_DECODE_RAW,
    };
}

/* Input from the last token or `keep_from` on, valid until the tokenizer's next call. */
static inline tl_bytes tl_tokenizer_bytes(const tl_tokenizer *tokenizer, uint64_t start,
                                          uint64_t end) {
    return (tl_bytes){tokenizer->window + (start - tokenizer->window_offset),
                      (size_t)(end - start)};
}

/* Reads a token, after reporting its errors. False means that it needs input, that it has given
 * TL_TOKEN_END, or that the context has failed. */
static inline bool tl_tokenizer_next(tl_tokenizer *tokenizer, tl_token *token) {
    const uint8_t *next;
    if (TL_LIKELY(
            tokenizer->takes_shortcut && tokenizer->context->status == TL_OK &&
            (next = tl_scan.read_common_token(tokenizer->start, tokenizer->shortcut_end, token)) &&
            (token->raw.length <= tokenizer->longest_common_token ||
             tl_is_surely_within_limits(tokenizer->context, token)))) {
        token->offset = tokenizer->token_offset = tl_tokenizer_offset(tokenizer);
        tokenizer->start = next;
        return true;
    }
    return tl_tokenizer_run_states(tokenizer, token);
}

/* For a client with no use for text: reads the next tag, and passes over any text before it. That
 * text has a character for a builder, and no markup. False means that it has read nothing. */
static inline bool tl_tokenizer_skip_to_tag(tl_tokenizer *tokenizer, tl_token *token) {
    if (!tokenizer->takes_shortcut || tokenizer->context->status != TL_OK)
        return false;
    const uint8_t *start = tokenizer->start;
    const uint8_t *next = tl_scan.read_next_tag(start, tokenizer->shortcut_end, token);
    if (TL_UNLIKELY(!next || (size_t)(next - start) > tokenizer->longest_common_token || !*start))
        return false;
    token->offset = tokenizer->token_offset =
        tokenizer->window_offset + (uint64_t)(token->raw.data - tokenizer->window);
    tokenizer->start = next;
    return true;
}
