/* Replays a journal: asks its client what becomes of each node, and has a writer carry that out.
 *
 * A token shares the fate of the node that it made. One that made no node shares the fate of the
 * contents of the innermost open element. */
#pragma once

#include "edit/writer.h"
#include "rewrite/journal.h"

typedef enum tl_fate { TL_KEPT, TL_UNWRAPPED, TL_REMOVED } tl_fate;

/* Where something is inserted, as seen from a node. */
typedef enum tl_spot {
    TL_BEFORE = 1,
    TL_INSTEAD = 2,
    TL_FIRST = 4,
    TL_LAST = 8,
    TL_AFTER = 16,
} tl_spot;

/* What handlers have done to a node. The client owns it and its bytes. */
typedef struct tl_edit {
    tl_fate fate;
    unsigned spots; /* the tl_spot bits for which it has insertions */
    bool drops_content;
    tl_bytes tag;  /* the start tag, if it has changed; otherwise empty */
    tl_bytes name; /* in UTF-8, if the element is renamed; otherwise empty */
    tl_bytes text; /* in UTF-8: what a text said, if there are insertions beside it */
    void *node;    /* the client's */
} tl_edit;

/* A *scope* is the client's number for the handlers that apply to an element's text and comments.
 * These are its low bits. */
enum {
    TL_SCOPE_HAS_TEXT = 1,
    TL_SCOPE_HAS_COMMENTS = 2,
    TL_SCOPE_TAKES_LINES = 4, /* its text handlers can do with the lines that have come so far */
    TL_SCOPE_BITS = 3,
};

/* What some template code does to the blocks around it. Offsets are those of statements. */
typedef struct tl_block_change {
    bool ends_branch, continues; /* it ends a branch; and it starts the next */
    uint64_t branch_start;       /* of the outermost that it ends */
    uint64_t innermost_start;    /* of the branch that it leaves open, plus 1; or 0 */
} tl_block_change;

typedef struct tl_editor tl_editor;

/* A callback fails through tl_fail, and none is called after that. Those that return an edit return
 * NULL if there is none; it must last until the next such call, or if it is held, its release. */
typedef struct tl_editor_client {
    /* `tag` is empty if the element has none; names are in UTF-8. */
    tl_edit *(*element)(void *client, const tl_event *event, tl_bytes name, tl_bytes tag);
    tl_edit *(*late_tag)(void *client, const tl_event *event, tl_bytes tag);
    tl_edit *(*leaf)(void *client, const tl_event *event, uint32_t scope, tl_bytes content,
                     tl_name parent_atom, tl_named parent, bool is_raw);
    tl_edit *(*end)(void *client);
    /* Calls the writer with each insertion for a spot, in order. */
    void (*insert)(void *client, tl_edit *edit, tl_spot spot);
    void (*hold)(void *client, tl_edit *edit);
    void (*release)(void *client, tl_edit *edit);
    /* The scope within an element that has matches. NULL if it never changes. */
    uint32_t (*scope)(void *client, uint32_t outer, const tl_event *event);

    /* NULL unless the page is a template. Each token with code is met, and then passed. */
    tl_block_change (*meet_code)(void *client, tl_bytes token, uint64_t offset);
    void (*pass_code)(void *client, bool is_dropped);
    /* Writes the statements that were dropped from `offset` on, and whose blocks are still open. */
    void (*restore_blocks)(void *client, uint64_t offset);
    void *client;
} tl_editor_client;

typedef struct tl_editor_frame tl_editor_frame;

typedef struct tl_displaced {
    uint64_t tag_offset;
    tl_edit *edit;
} tl_displaced;

/* It must stay at one address. */
struct tl_editor {
    /* Start from all zeros, set these up, and call tl_editor_begin. */
    tl_journal journal;
    tl_writer writer;
    tl_editor_client client;
    uint32_t top_scope, template_scope;
    bool has_end_handlers;

    uint64_t read_until; /* the end of the last token that handlers could know of */

    /* The rest is private. */
    tl_editor_frame *frames; /* by the journal's handles */
    size_t frame_count, frame_capacity;
    uint32_t current, noscript;
    size_t held_count;
    /* Edited formatting elements that a late repair has closed. The edits at their ends pass to the
     * copies that take their places. */
    tl_displaced *displaced;
    size_t displaced_count, displaced_capacity;
    uint64_t dropped_newline; /* an ignored line feed at this offset would no longer be ignored */
    /* Of text that has left a dropped part of a table. NULs that a later chunk adds stay with it.
     */
    uint64_t fostered_text_end;
    uint64_t lines_searched;
    uint64_t innermost_branch; /* as tl_block_change has it */
    bool is_in_tail;           /* only white space, comments and stray tags are left */
    bool is_concluded;
    bool has_late_tag; /* `late_tag` is what the body's late start tag becomes */
    tl_buffer late_tag, scratch;
};

/* `within` is a fragment's context, or NULL. Fails the context if memory runs out. */
void tl_editor_begin(tl_editor *editor, const tl_named *within);
/* Frees the journal and the writer too. It calls nothing, and also takes all zeros. */
void tl_editor_free(tl_editor *editor);
/* Replays all that the journal has, as far as nothing has to wait. */
void tl_editor_replay(tl_editor *editor);

/* For the handlers of an element that is wanted whole. Both append UTF-8. */
void tl_editor_text_within(const tl_editor *editor, tl_buffer *out);
void tl_editor_source_within(const tl_editor *editor, tl_buffer *out);
