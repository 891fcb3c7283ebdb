/* With scripting off, a noscript can *leak*: an image in one in the head ends it, and starts the
 * body. With scripting on, all up to its end tag lies dormant, and the head goes on. Edits take
 * their places from the latter, so they are made again on the tree's *twin*: the same source,
 * parsed with tl_whatwg_confine_noscript. */
#pragma once

#include "dom/edits.h"

/* Takes a tree that has not been edited. False for a grammar's, and with scripting on. */
bool tl_dom_has_leaking_noscript(const tl_dom *dom);

typedef enum tl_replay {
    TL_REPLAYED,
    TL_REPLAY_HAS_NO_PLACE,
    TL_REPLAY_OUT_OF_MEMORY,
} tl_replay;

/* Makes a tree's edits on its unedited twin. It checks the history's moves, which may come from
 * anywhere. If an edit has no place, `*node` is what it names. */
tl_replay tl_dom_replay(const tl_dom *dom, const tl_history *history, tl_dom *twin,
                        tl_node_id *node);
