/* What a tokenizer, a builder and a sink share for one parse. The client owns the context and
 * keeps it at one address for as long as any of them lives. */
#pragma once

#include "base/encoding.h"
#include "base/names.h"

typedef enum tl_status {
    TL_OK,
    TL_OUT_OF_MEMORY,
    TL_CLIENT_FAILED, /* a callback failed or asked to stop; the client knows why */
    TL_TOO_MANY_OPEN_ELEMENTS,
    TL_TOO_MANY_ATTRIBUTES,
    TL_TOO_MUCH_HELD_BACK,
    TL_TOO_MUCH_CLONED,
    TL_TOO_MUCH_TREE_INPUT,
} tl_status;

typedef struct tl_limits {
    uint64_t open_elements;
    uint64_t attributes;
    uint64_t held_bytes;
    uint64_t cloned_bytes; /* plus cloned_ratio times the input so far */
    uint64_t cloned_ratio;
    uint64_t tree_bytes;
} tl_limits;

/* What a grammar says that some template code is. */
typedef enum tl_code_kind {
    TL_CODE_OPAQUE, /* it does not say */
    TL_CODE_STATEMENT,
    TL_CODE_EXPRESSION,
    TL_CODE_EITHER,
    TL_CODE_COMMENT,
} tl_code_kind;

enum {
    TL_DELIMITER_SKIPS_STRINGS = 1,
    TL_DELIMITER_SKIPS_COMMENTS = 2,
    TL_DELIMITER_NESTS = 4,        /* the closing mark does not count within brackets */
    TL_DELIMITER_MAY_RUN_OUT = 8,  /* the end of input closes it too */
    TL_DELIMITER_ANY_SPACING = 16, /* a space in a mark is any white space and trim marks */
    TL_DELIMITER_ONLY_IN_TEXT = 32,
    TL_DELIMITER_ENDS_VALUE = 64, /* in <a b={c}/>, the "/" is no part of the value */
};

/* A template language's brackets, such as {% and %}, in ASCII. */
typedef struct tl_delimiter {
    tl_bytes open;  /* not empty */
    tl_bytes close; /* if empty, the code is just the opening mark, or a word and its arguments */
    /* If there are any, one must follow the opening mark. A space ends each, and "*" in one stands
     * for any further letters; "*(" is any word that a parenthesis follows, and "*$" any that ends
     * its line. */
    tl_bytes words;
    uint8_t traits; /* TL_DELIMITER_ bits */
    uint8_t kind;   /* a tl_code_kind */
} tl_delimiter;

enum { TL_MOST_DELIMITERS = 32 };

/* What is worked out once from a language's delimiters, by tl_use_marks. */
typedef struct tl_marks {
    bool opens[256];   /* by the first byte of an opening mark */
    bool follows[256]; /* by its second byte; all, if some mark has none */
    uint8_t rare[4];   /* each opening mark has one of these first, or straight after a "<" */
    bool has_rare;
    struct {
        uint16_t bytes, known;
    } clues[TL_MOST_DELIMITERS]; /* by which most opening marks are ruled out unread */
    tl_bytes fence; /* the line before and after front matter, if the language has that */
} tl_marks;

/* Departures from the standard's tokenizer. All zeros is none. */
typedef struct tl_syntax {
    bool recover_quotes;
    bool keep_case;
    /* Borrowed. Where two open at one place, the earlier in the list wins. */
    const tl_delimiter *delimiters;
    size_t delimiter_count;
    const tl_marks *marks; /* borrowed; NULL only if there are no delimiters and no fence */
} tl_syntax;

typedef enum tl_repair_kind {
    TL_REPAIR_VIRTUAL_START,
    TL_REPAIR_VIRTUAL_END,
    TL_REPAIR_CRUFT,
    TL_REPAIR_FOSTERED,
    TL_REPAIR_ADOPTED,
    TL_REPAIR_REOPENED,
} tl_repair_kind;

struct tl_token;

/* A parse error or a repair. It and its token are valid during the callback only. */
typedef struct tl_report {
    int code; /* an enum tl_error_code, or a tl_repair_kind */
    tl_position at;
    /* The token being read, which is what ended, displaced or failed to fit the element. */
    const struct tl_token *token;
    /* The element concerned, if any: the one unclosed, misnested, invented or moved; or, for a
     * misplaced or stray token, the current one. */
    tl_name element;
    tl_namespace space;
    uint64_t opened_offset, opened_line, opened_column; /* the line is 0 if there is no element */
    uint32_t rule; /* the grammar rule behind it, from 1; 0 in the browser's builder */
} tl_report;

/* Either callback may be NULL. With both NULL, no work is spent on reports. */
typedef struct tl_reporter {
    void (*error)(void *client, const tl_report *report);
    void (*repair)(void *client, const tl_report *report);
    void *client;
} tl_reporter;

/* Start from all zeros, then set the limits and whatever else applies. */
typedef struct tl_context {
    /* The first failure. After it, no callback runs and the parse can only be freed. */
    tl_status status;
    tl_limits limits;
    tl_encoding encoding;
    tl_syntax syntax;
    tl_reporter reporter;
    tl_names names;
    bool scripting;
} tl_context;

static inline void tl_fail(tl_context *context, tl_status status) {
    if (context->status == TL_OK)
        context->status = status;
}

void tl_context_free(tl_context *context);

/* Whether so many cloned bytes are too many after so much input. */
static inline bool tl_is_too_much_cloned(const tl_limits *limits, uint64_t cloned, uint64_t input) {
    uint64_t allowance = 0;
    return cloned > limits->cloned_bytes &&
           !__builtin_mul_overflow(limits->cloned_ratio, input, &allowance) &&
           cloned - limits->cloned_bytes > allowance;
}
