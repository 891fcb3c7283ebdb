/* The interface between a builder, which gives tokens structure, and a sink, which does the job.
 *
 * A builder never reads from a sink. All pointers that it passes are valid during the call only.
 * A callback fails through tl_fail on the shared context; the builder then calls the sink no
 * more, not even `release`, so a sink must be able to free whatever it still holds. */
#pragma once

#include "base/context.h"
#include "base/token.h"

/* The sink's own name for an element. 0 is the document, or the top of a fragment. */
typedef uintptr_t tl_handle;

typedef struct tl_place {
    /* Append to this. If it is an HTML template, append to its contents. */
    tl_handle parent;
    /* If not 0, a table: insert before it instead, unless it has no parent. Then `parent` is the
     * element that was opened before the table, which is nearly always its parent. */
    tl_handle before;
} tl_place;

typedef enum tl_origin {
    TL_FROM_TAG,       /* `tag` is its start tag */
    TL_FROM_NOTHING,   /* its start tag is virtual, and `tag` is NULL */
    TL_FROM_REOPENING, /* a copy of a formatting element; `tag` is the original's */
    TL_FROM_ADOPTION,  /* the same, made by the adoption agency */
} tl_origin;

typedef struct tl_element {
    const tl_token *tag; /* where its attributes are read */
    uint64_t offset;     /* where it starts: at its own tag, or at the token that caused it */
    tl_name name;
    uint8_t space;  /* a tl_namespace */
    uint8_t origin; /* a tl_origin */
    /* It is void or self-closing, has no end tag, and is closed at once. */
    bool is_empty;
    /* It takes over all the children that its parent has so far. Only with TL_FROM_ADOPTION. */
    bool wraps_siblings;
} tl_element;

typedef enum tl_quirks { TL_NO_QUIRKS, TL_LIMITED_QUIRKS, TL_QUIRKS } tl_quirks;

typedef struct tl_sink tl_sink;

/* Embed it as the first member of a sink's state. Any callback may be NULL. */
struct tl_sink {
    /* Creates an element and inserts it. The builder holds one reference to the result. */
    tl_handle (*open)(tl_sink *sink, tl_place place, const tl_element *element);
    /* The element leaves the stack of open elements, once. `end_tag` is NULL if it has none;
     * `offset` is where its contents end. Nearly always it is the innermost open element, but
     * misnested markup closes formatting elements, what lies between, and forms from further out.
     * One element takes children after this: the head, for what follows "</head>". */
    void (*close)(tl_sink *sink, tl_handle element, const tl_token *end_tag, uint64_t offset);
    /* "</body>" or "</html>" was read. A browser leaves these open, so `close` comes at the end of
     * input, with no end tag. It can come more than once for an element. */
    void (*end_tag_read)(tl_sink *sink, tl_handle element, const tl_token *end_tag);
    /* Inserts text, a comment, an instruction, a doctype or an opaque token. Text may be part of
     * a token, and has `decoding` set for its place; the sink joins adjacent text. */
    void (*leaf)(tl_sink *sink, tl_place place, const tl_token *token);
    /* Inserts a token that fits nowhere. The browser's builder drops these instead. */
    void (*cruft)(tl_sink *sink, tl_place place, const tl_token *token);

    /* Only the browser's builder calls the rest. */

    /* Takes an open element from its parent and inserts it elsewhere. */
    void (*move)(tl_sink *sink, tl_handle element, tl_place place);
    /* Takes the body out of the tree, for a frameset. */
    void (*detach)(tl_sink *sink, tl_handle element);
    /* Gives html or body those attributes of `tag` that it lacks. */
    void (*add_attributes)(tl_sink *sink, tl_handle element, const tl_token *tag);
    /* Replaces the children of a selectedcontent with deep copies of an option's; with none if
     * `option` is 0. */
    void (*mirror)(tl_sink *sink, tl_handle option, tl_handle selectedcontent);
    void (*set_quirks)(tl_sink *sink, tl_quirks quirks);
    void (*associate_form)(tl_sink *sink, tl_handle element, tl_handle form);

    /* For sinks that reuse handles. The builder drops its first reference after `close`; it takes
     * further ones for the head, a form, and options and selectedcontent that it may mirror. */
    void (*retain)(tl_sink *sink, tl_handle element);
    void (*release)(tl_sink *sink, tl_handle element);

    /* The sink uses an atom after its element is closed. Otherwise a builder removes an atom that
     * it added once no open element has it, which keeps a stream's memory flat. */
    bool keeps_names;
};

typedef struct tl_builder tl_builder;

/* A builder borrows a context, a tokenizer and a sink, and sets the tokenizer's content state. */
struct tl_builder {
    /* Takes each token in turn, the last being TL_TOKEN_END, which closes everything. */
    void (*process)(tl_builder *builder, const tl_token *token);
    /* Calls no callback. */
    void (*free)(tl_builder *builder);
    /* Text at this point would change nothing in the builder, and only be a leaf of the innermost
     * element. So a client may leave it out. A builder need never set this. */
    bool merely_inserts_text;
};
