/* Writes an edited stream so that the rest of the page parses as before.
 *
 * A token can do more than its own job: it can end earlier elements, and start the body. Such ends
 * are *implied*. If the token is kept, that is all. If something is inserted before it, they are
 * written out first. If it is dropped they are *owed*, and are written before the next token that
 * is kept, unless the builder says that this one ends them too. */
#pragma once

#include "edit/output.h"
#include "edit/questions.h"
#include "edit/raw_text.h"
#include "edit/spelling.h"

/* Why an edit cannot be made. */
typedef enum tl_refusal {
    TL_NOT_REFUSED,
    TL_WOULD_END_RAW_TEXT,
    TL_FOLLOWS_PLAINTEXT,
    TL_CROSSES_BLOCK,
} tl_refusal;

/* What the output has for a formatting element's start tag, which a parser may reopen. */
typedef enum tl_tag_form {
    TL_TAG_AS_IN_SOURCE,
    TL_TAG_CHANGED,
    TL_TAG_NOT_REOPENED, /* it has been ended, renamed or left out */
    TL_TAG_REMOVED,      /* with its contents, as its copies will be */
} tl_tag_form;

typedef struct tl_written_tag {
    tl_tag_form form;
    size_t start, length; /* of a changed tag, in its tl_written_tags' bytes */
} tl_written_tag;

typedef struct tl_written_tags {
    tl_set offsets;
    tl_written_tag *tags;
    size_t capacity;
    tl_buffer bytes;
} tl_written_tags;

typedef struct tl_implied_end {
    uint64_t tag_offset;
    tl_name name; /* if TL_NO_NAME, the name lies in the writer's `other_names` */
    tl_namespace space;
    size_t name_start, name_length;
    bool is_reopening; /* no end but a start, whose whole tag lies in `other_names` */
} tl_implied_end;

/* A token that stays in the output, as it is or in another form. */
typedef struct tl_kept {
    uint64_t start, end;
    bool is_leaf, is_text;
    unsigned decoding;
    /* For a tag: the element that is current once it has ended what it ends, and for an end tag
     * its own element. No name means that the output may have another one there. */
    tl_named parent, own;
} tl_kept;

/* Start from all zeros, and set `output`, `dialect` and `encoder`. It must stay at one address. */
typedef struct tl_writer {
    tl_output output;
    tl_dialect dialect;
    tl_encoder encoder;
    /* A refusal fails the context as TL_CLIENT_FAILED. The name of the element is in UTF-8. */
    tl_refusal refusal;
    tl_buffer refused_name;

    bool owes_body;       /* the body has started, but the output does not show it yet */
    uint64_t body_offset; /* of the token that started it */
    bool has_dropped;     /* the last token */
    bool is_in_noscript;
    tl_model_text *model; /* text whose spelling insertions follow, or NULL */
    /* Within an element that holds only text and is being edited: as that element's contents, and
     * as those of the noscript around it. */
    tl_raw_text raw_text, noscript_text;

    tl_implied_end *implied; /* innermost first */
    size_t implied_count, implied_capacity;
    size_t owed; /* how many of them */
    tl_buffer other_names, scratch;
    tl_written_tags recent_tags, earlier_tags;
} tl_writer;

void tl_writer_free(tl_writer *writer);
void tl_writer_refuse(tl_writer *writer, tl_refusal refusal, tl_bytes name);

/* Notes that the next token ends an element. `atom` is its name if that is a known one. */
void tl_writer_imply_end(tl_writer *writer, tl_name atom, tl_named element, uint64_t tag_offset);
/* Notes that the next token goes on to reopen a formatting element, which the output has as `tag`.
 */
void tl_writer_imply_reopening(tl_writer *writer, uint64_t tag_offset, tl_bytes tag);
/* Writes the first implied ends, and forgets them all. */
void tl_writer_write_ends(tl_writer *writer, size_t count);
/* The part of tl_writer_settle that has work to do. */
void tl_writer_pay(tl_writer *writer, const tl_kept *token);

void tl_writer_keep(tl_writer *writer, const tl_kept *token);
void tl_writer_drop(tl_writer *writer, uint64_t start, uint64_t end);
/* Writes a tag that does the same job as a token. */
void tl_writer_substitute(tl_writer *writer, const tl_kept *token, tl_bytes tag);

/* Markup is in the page's encoding; text and names are in UTF-8. */
void tl_writer_markup(tl_writer *writer, tl_bytes markup);
/* The same, for a client that answers for what the markup does in a script or the like. */
void tl_writer_trusted_markup(tl_writer *writer, tl_bytes markup);
void tl_writer_text(tl_writer *writer, tl_bytes text);
/* A start or end tag under another name, which it puts in `out` and returns. */
tl_bytes tl_writer_renamed(tl_writer *writer, tl_bytes tag, tl_bytes name, tl_buffer *out);
void tl_writer_end_tag(tl_writer *writer, tl_bytes name);

void tl_writer_begin_raw_text(tl_writer *writer, tl_bytes name, tl_holding holding);
void tl_writer_end_raw_text(tl_writer *writer);

/* Only the last few thousand are remembered. `tag` counts only for TL_TAG_CHANGED, and what
 * tl_writer_recall gives for it lasts until the next tl_writer_remember. */
void tl_writer_remember(tl_writer *writer, uint64_t tag_offset, tl_tag_form form, tl_bytes tag);
tl_tag_form tl_writer_recall(const tl_writer *writer, uint64_t tag_offset, tl_bytes *tag);

static inline void tl_writer_forget_ends(tl_writer *writer) {
    writer->implied_count = writer->owed = writer->other_names.length = 0;
}

/* Says that nothing in the output implies the ends noted so far. */
static inline void tl_writer_owe_ends(tl_writer *writer) {
    writer->owed = writer->implied_count;
}

/* Call it before a token is kept. */
static inline void tl_writer_settle(tl_writer *writer, const tl_kept *token) {
    if (writer->owed || writer->owes_body)
        tl_writer_pay(writer, token);
    writer->has_dropped = false;
    tl_writer_forget_ends(writer);
}
