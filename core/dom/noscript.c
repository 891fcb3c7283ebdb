#include "dom/noscript.h"

#include <stdlib.h>

#include "tokenizer/decode.h"

static bool has_end_tag_within(tl_bytes contents) {
    const uint8_t *end = contents.data + contents.length;
    for (const uint8_t *p = contents.data; (p = tl_find(p, end, '<')) < end; p++)
        if (tl_starts_with_ignoring_case(tl_bytes_between(p, end), TL_LITERAL("</noscript")))
            return true;
    return false;
}

bool tl_dom_has_leaking_noscript(const tl_dom *dom) {
    if (dom->traits || dom->context->scripting)
        return false;
    for (tl_node_id id = 1; id < dom->count; id++) {
        const tl_node *node = &dom->nodes[id];
        if (node->name != TL_NOSCRIPT || node->space != TL_NAMESPACE_HTML)
            continue;
        uint32_t start = tl_dom_inner_start(dom, id);
        if (node->inner_end == node->end ||
            has_end_tag_within(tl_dom_source(dom, start, node->inner_end)))
            return true;
    }
    return false;
}

/* Which node of the twin stands for which of the tree */

enum { MOST_UNPAIRED = 8 };

typedef struct entry {
    uint32_t start;
    tl_node_id id;
} entry;

typedef struct replayer {
    const tl_dom *dom;
    tl_dom parsed; /* the same tree, before its edits */
    tl_dom *twin;
    entry *entries; /* the twin's nodes, by where they start */
    size_t entry_count;
    tl_node_id *twins; /* by the tree's ids; 0 for none */
    tl_node_id *moving;
    size_t moving_capacity;
} replayer;

static int compare_entries(const void *left, const void *right) {
    const entry *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (a->id > b->id) - (a->id < b->id);
}

static void list_entries(replayer *self) {
    bool is_sorted = true;
    for (tl_node_id id = 1; id < self->twin->count; id++) {
        const tl_node *node = &self->twin->nodes[id];
        if (node->parent == TL_NO_PARENT || node->flags & TL_NODE_MIRRORED)
            continue;
        is_sorted &=
            !self->entry_count || self->entries[self->entry_count - 1].start <= node->start;
        self->entries[self->entry_count++] = (entry){node->start, id};
    }
    if (!is_sorted)
        qsort(self->entries, self->entry_count, sizeof *self->entries, compare_entries);
}

/* How many entries start at an offset or before it. */
static size_t entries_until(const replayer *self, uint32_t offset) {
    size_t low = 0, high = self->entry_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (self->entries[middle].start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_virtual(const tl_dom *dom, tl_node_id id) {
    return dom->nodes[id].kind == TL_NODE_ELEMENT &&
           tl_dom_inner_start(dom, id) == dom->nodes[id].start;
}

/* Where a text's first character lies that is not white space, which a parser may hand to another
 * parent. If there is none, its start. */
static uint32_t solid_start(const tl_dom *dom, tl_node_id text) {
    TL_EACH_PIECE(piece, dom, text) {
        tl_leaf leaf = tl_dom_leaf(dom, piece);
        size_t blank = tl_leading_space(leaf.content, leaf.decoding);
        if (blank < leaf.content.length)
            return dom->nodes[piece].inner_start + (uint32_t)blank;
    }
    return dom->nodes[text].start;
}

/* Whether more than white space of a text lies beyond an offset. */
static bool reaches_past(const tl_dom *dom, tl_node_id text, uint32_t end) {
    TL_EACH_PIECE(piece, dom, text) {
        if (dom->nodes[piece].end > end && !tl_dom_is_blank(dom, piece))
            return true;
    }
    return false;
}

static tl_node_id twin_of_text(const replayer *self, tl_node_id id) {
    const tl_dom *parsed = &self->parsed, *twin = self->twin;
    uint32_t start = solid_start(parsed, id);
    size_t count = entries_until(self, start);
    while (count && is_virtual(twin, self->entries[count - 1].id))
        count--;
    tl_node_id found = count ? self->entries[count - 1].id : 0;
    bool is_same = twin->nodes[found].kind == TL_NODE_TEXT && twin->nodes[found].end > start &&
                   solid_start(twin, found) >= parsed->nodes[id].start &&
                   !reaches_past(parsed, id, twin->nodes[found].end) &&
                   !reaches_past(twin, found, parsed->nodes[id].end);
    return is_same ? found : 0;
}

static tl_node_id twin_of_token(const replayer *self, tl_node_id id) {
    const tl_node *node = &self->parsed.nodes[id];
    for (size_t i = entries_until(self, node->start);
         i-- && self->entries[i].start == node->start;) {
        tl_node_id found = self->entries[i].id;
        if (self->twin->nodes[found].kind == node->kind && !is_virtual(self->twin, found))
            return found;
    }
    return 0;
}

/* Several virtual elements may start at one offset, so they are paired in their order. */
static void pair_virtual_elements(replayer *self) {
    size_t next = 0;
    for (tl_node_id id = 1; id < self->parsed.count; id++) {
        const tl_node *node = &self->parsed.nodes[id];
        if (!is_virtual(&self->parsed, id))
            continue;
        if (!next || self->entries[next - 1].start != node->start)
            next = node->start ? entries_until(self, node->start - 1) : 0;
        for (size_t i = next; i < self->entry_count && i < next + MOST_UNPAIRED; i++) {
            tl_node_id found = self->entries[i].id;
            if (self->entries[i].start == node->start && is_virtual(self->twin, found) &&
                self->twin->nodes[found].name == node->name) {
                self->twins[id] = found;
                next = i + 1;
                break;
            }
        }
    }
    /* These are the same elements wherever they start. */
    for (const tl_name *name = (tl_name[]){TL_HTML, TL_HEAD, TL_BODY, TL_NO_NAME}; *name; name++)
        self->twins[tl_dom_find(&self->parsed, *name)] = tl_dom_find(self->twin, *name);
    self->twins[TL_DOCUMENT] = TL_DOCUMENT;
}

/* Finds the twins of the nodes that edits name, while the twin is as it was parsed. */
static bool pair(replayer *self, tl_node_id id) {
    if (id >= self->dom->count)
        return false;
    if (id && id < self->parsed.count && !self->twins[id] && !is_virtual(&self->parsed, id))
        self->twins[id] = self->parsed.nodes[id].kind == TL_NODE_TEXT ? twin_of_text(self, id)
                                                                      : twin_of_token(self, id);
    return true;
}

/* Making the edits again */

typedef struct move {
    tl_where where;
    tl_node_id anchor;
    const tl_node_id *nodes;
    size_t count;
} move;

/* False at the end, or if what is left is no move. */
static bool read_move(const tl_history *history, size_t *at, move *next) {
    const uint32_t *numbers = (const uint32_t *)history->moves.data;
    size_t left = history->moves.length / sizeof *numbers - *at;
    if (left < 3 || numbers[*at] > TL_PUT_AS_CONTENT || numbers[*at + 2] > left - 3)
        return false;
    *next = (move){numbers[*at], numbers[*at + 1], &numbers[*at + 3], numbers[*at + 2]};
    *at += 3 + next->count;
    return true;
}

/* With scripting on there is no such element, as for the "</p>" of a paragraph that a leak has
 * ended, and nothing is lost with it. */
static bool is_mere_effect_of_leak(const replayer *self, tl_node_id id) {
    return id < self->parsed.count && is_virtual(&self->parsed, id) &&
           !self->parsed.nodes[id].first_child;
}

static bool copy_bytes(replayer *self, tl_node_id id) {
    enum {
        COPIED = TL_NODE_TEMPLATE | TL_NODE_VOID | TL_NODE_RAW_TEXT | TL_NODE_SELF_CLOSED |
                 TL_NODE_JOINED | TL_NODE_RETAGGED | TL_NODE_NEW_END_TAG
    };
    const tl_dom *dom = self->dom;
    const tl_node *node = &dom->nodes[id];
    tl_node *twin = &self->twin->nodes[self->twins[id]];
    bool is_element = node->kind == TL_NODE_ELEMENT;
    if (!tl_dom_own(self->twin, self->twins[id],
                    is_element ? tl_dom_tag(dom, id) : tl_dom_leaf(dom, id).markup))
        return false;
    twin->flags = (uint16_t)((twin->flags & ~COPIED) | (node->flags & COPIED));
    twin->space = node->space; /* or a leaf's decoding */
    if (!is_element) {
        self->twin->owned[twin->owned].inner_start = dom->owned[node->owned].inner_start;
        self->twin->owned[twin->owned].inner_end = dom->owned[node->owned].inner_end;
        return true;
    }
    twin->name = node->name < TL_KNOWN_NAMES
                     ? node->name
                     : tl_names_add(&self->twin->context->names, tl_dom_name(dom, node));
    return twin->name;
}

static bool is_within(const tl_dom *dom, tl_node_id id, tl_node_id ancestor) {
    while (id != ancestor && id != TL_NO_PARENT && dom->nodes[ancestor].first_child)
        id = dom->nodes[id].parent;
    return id == ancestor;
}

static tl_replay make_move(replayer *self, move next, tl_node_id *stuck) {
    tl_dom *twin = self->twin;
    tl_node_id anchor = self->twins[next.anchor];
    *stuck = next.anchor;
    if (next.anchor && !anchor)
        return !next.count && is_mere_effect_of_leak(self, next.anchor) ? TL_REPLAYED
                                                                        : TL_REPLAY_HAS_NO_PLACE;
    tl_node_id parent = next.where < TL_PUT_FIRST ? twin->nodes[anchor].parent : anchor;
    if (next.where >= TL_PUT_CHILDREN_INSTEAD && twin->nodes[anchor].kind > TL_NODE_ELEMENT)
        return TL_REPLAY_HAS_NO_PLACE;
    if (!TL_RESERVE(self->moving, self->moving_capacity, next.count + 1))
        return TL_REPLAY_OUT_OF_MEMORY;
    for (size_t i = 0; i < next.count; i++) {
        *stuck = next.nodes[i];
        self->moving[i] = self->twins[next.nodes[i]];
        if (!self->moving[i] || parent == TL_NO_PARENT || is_within(twin, parent, self->moving[i]))
            return TL_REPLAY_HAS_NO_PLACE;
    }
    tl_dom_put(twin, NULL, next.where, anchor, self->moving, next.count);
    return TL_REPLAYED;
}

static bool pair_all(replayer *self, const tl_history *history) {
    list_entries(self);
    pair_virtual_elements(self);
    for (tl_node_id id = 1; id < self->parsed.count; id++)
        if (self->dom->nodes[id].flags & TL_NODE_RETAGGED)
            pair(self, id);
    size_t at = 0;
    bool is_sound = true;
    for (move next; is_sound && read_move(history, &at, &next);) {
        is_sound = pair(self, next.anchor);
        for (size_t i = 0; i < next.count; i++)
            is_sound &= pair(self, next.nodes[i]);
    }
    return is_sound && at * sizeof(uint32_t) == history->moves.length;
}

static tl_replay replay(replayer *self, const tl_history *history, tl_node_id *stuck) {
    if (!pair_all(self, history))
        return TL_REPLAY_HAS_NO_PLACE;
    for (tl_node_id id = 1; id < self->dom->count; id++) {
        const tl_node *node = &self->dom->nodes[id];
        if (!(node->flags & TL_NODE_RETAGGED))
            continue;
        if (id >= self->parsed.count && !(self->twins[id] = tl_dom_create(self->twin, node->kind)))
            return TL_REPLAY_OUT_OF_MEMORY;
        *stuck = id;
        if (!self->twins[id] && !is_mere_effect_of_leak(self, id))
            return TL_REPLAY_HAS_NO_PLACE;
        if (self->twins[id] && !copy_bytes(self, id))
            return TL_REPLAY_OUT_OF_MEMORY;
    }
    tl_replay outcome = TL_REPLAYED;
    move next;
    for (size_t at = 0; outcome == TL_REPLAYED && read_move(history, &at, &next);)
        outcome = make_move(self, next, stuck);
    return outcome;
}

tl_replay tl_dom_replay(const tl_dom *dom, const tl_history *history, tl_dom *twin,
                        tl_node_id *node) {
    replayer self = {.dom = dom,
                     .parsed = *dom,
                     .twin = twin,
                     .entries = tl_reallocate(NULL, twin->count * sizeof *self.entries),
                     .twins = tl_allocate_zeroed(dom->count * sizeof *self.twins)};
    self.parsed.nodes = (tl_node *)history->nodes.data;
    self.parsed.count = history->nodes.length / sizeof(tl_node);
    *node = TL_DOCUMENT;
    bool has_memory =
        self.entries && self.twins && !history->nodes.failed && !history->moves.failed;
    tl_replay outcome = has_memory ? replay(&self, history, node) : TL_REPLAY_OUT_OF_MEMORY;
    tl_free(self.entries);
    tl_free(self.twins);
    tl_free(self.moving);
    return outcome;
}
