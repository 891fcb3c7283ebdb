/* A node that no edit has moved keeps its bytes where they are, whatever its place in the tree.
 * So this first plans what happens at each offset, and then goes through the source in order.
 * Bytes that belong to no node, which a browser drops, go only with a removed span around them. */
#include "dom/splice.h"

#include "dom/markup.h"
#include "tokenizer/decode.h"

typedef enum action { KEEP_PIECE, START_TAG, END_TAG, INSERT, DROP } action;

typedef struct step {
    uint32_t start, end;
    tl_node_id id;
    action action;
} step;

typedef struct plan {
    const tl_dom *dom;
    step *steps;
    size_t count, capacity;
    bool failed;
} plan;

enum { DISPLACED = TL_NODE_CREATED | TL_NODE_MOVED };

static void add(plan *self, action action, tl_node_id id, uint32_t start, uint32_t end) {
    if (!TL_RESERVE(self->steps, self->capacity, self->count + 1)) {
        self->failed = true;
        return;
    }
    self->steps[self->count++] = (step){start, end, id, action};
}

/* Where a node ends, not counting white space after "</body>" that a browser moves into the body;
 * 0 if it is all white space. */
static uint32_t solid_end(const tl_dom *dom, tl_node_id id) {
    if (dom->nodes[id].kind != TL_NODE_TEXT)
        return dom->nodes[id].end;
    uint32_t end = 0;
    TL_EACH_PIECE(piece, dom, id) {
        if (!tl_dom_is_blank(dom, piece))
            end = dom->nodes[piece].end;
    }
    return end;
}

/* Plans the run of displaced siblings that starts at `first`, and returns its last. */
static tl_node_id plan_insertions(plan *self, tl_node_id first) {
    const tl_node *nodes = self->dom->nodes;
    tl_node_id last = first, previous = tl_dom_previous_sibling(self->dom, first);
    while (nodes[last].next && nodes[nodes[last].next].flags & DISPLACED)
        last = nodes[last].next;
    uint32_t offset = nodes[nodes[first].parent].inner_end;
    if (nodes[last].next) {
        offset = nodes[nodes[last].next].start;
    } else if (previous) {
        uint32_t end = nodes[first].kind == TL_NODE_TEXT ? nodes[previous].end
                                                         : solid_end(self->dom, previous);
        offset = end > offset ? end : offset;
    }
    for (tl_node_id id = first; id != nodes[last].next; id = nodes[id].next)
        add(self, INSERT, id, offset, offset);
    return last;
}

/* If a pre ignored it, it belongs to no node, and would show once the pre is gone. */
static void drop_ignored_newline(plan *self, tl_node_id element) {
    uint32_t start = tl_dom_inner_start(self->dom, element);
    tl_bytes rest = tl_dom_source(self->dom, start, (uint32_t)self->dom->source.length);
    size_t length = tl_leading_newline(rest, TL_DECODE_REFERENCES);
    if (length)
        add(self, DROP, element, start, start + (uint32_t)length);
}

static void plan_start_tag(plan *self, tl_node_id id) {
    const tl_node *node = &self->dom->nodes[id];
    const tl_late_tag *late = &self->dom->late_tags[node->name == TL_BODY];
    if (late->element == id && node->flags & TL_NODE_RETAGGED)
        add(self, START_TAG, id, late->start, late->end);
    else
        add(self, START_TAG, id, node->start, tl_dom_inner_start(self->dom, id));
    if (node->flags & TL_NODE_NEW_END_TAG && !tl_dom_ignores_newline(self->dom, node))
        drop_ignored_newline(self, id);
}

static void plan_tree(plan *self) {
    const tl_dom *dom = self->dom;
    for (tl_walk walk = tl_walk_from(TL_DOCUMENT); tl_walk_on(&walk, dom);) {
        const tl_node *node = &dom->nodes[walk.id];
        if (node->flags & (DISPLACED | TL_NODE_MIRRORED)) {
            if (node->flags & DISPLACED)
                walk.id = plan_insertions(self, walk.id);
            walk.is_leaving = true;
        } else if (node->kind == TL_NODE_ELEMENT && !walk.is_leaving) {
            plan_start_tag(self, walk.id);
        } else if (node->kind == TL_NODE_ELEMENT) {
            add(self, END_TAG, walk.id, node->inner_end, node->end);
        } else if (node->kind != TL_NODE_DOCUMENT && walk.is_leaving) {
            TL_EACH_PIECE(piece, dom, walk.id) {
                add(self, KEEP_PIECE, walk.id, dom->nodes[piece].start, dom->nodes[piece].end);
            }
        }
    }
}

/* Misnesting can leave a node outside its parent's span, so each drops its own. */
static void plan_departure(plan *self, tl_node_id top) {
    tl_walk walk = tl_walk_from(top);
    do {
        const tl_node *node = &self->dom->nodes[walk.id];
        if (node->flags & TL_NODE_MIRRORED || (walk.id != top && node->flags & DISPLACED)) {
            walk.is_leaving = true;
        } else if (walk.is_leaving && node->flags & TL_NODE_UNWRAPPED) {
            add(self, DROP, walk.id, node->start, tl_dom_inner_start(self->dom, walk.id));
            if (tl_dom_ignores_newline(self->dom, node))
                drop_ignored_newline(self, walk.id);
            add(self, DROP, walk.id, node->inner_end, node->end);
        } else if (walk.is_leaving) {
            add(self, DROP, walk.id, node->start, node->end);
        }
    } while (tl_walk_on(&walk, self->dom));
}

/* By offset, and otherwise as planned. Nearly all are in order already, which merging turns to
 * account. `spare` has room for half of them. */
static void sort_steps(step *steps, size_t count, step *spare) {
    size_t sorted = 1, half = count / 2;
    while (sorted < count && steps[sorted - 1].start <= steps[sorted].start)
        sorted++;
    if (sorted >= count)
        return;
    if (sorted < half)
        sort_steps(steps, half, spare);
    sort_steps(steps + half, count - half, spare);
    memcpy(spare, steps, half * sizeof *steps);
    for (size_t left = 0, right = half; left < half;) {
        size_t place = left + right - half;
        bool takes_right = right < count && steps[right].start < spare[left].start;
        steps[place] = takes_right ? steps[right++] : spare[left++];
    }
}

typedef struct sweep {
    tl_markup_writer writer;
    uint32_t done, dropped_until;
    /* At the present offset: */
    bool has_edit, is_followed_anew;
} sweep;

/* Copies the bytes up to `offset` that belong to no node. */
static void catch_up(sweep *self, uint32_t offset) {
    uint32_t start = self->done > self->dropped_until ? self->done : self->dropped_until;
    if (start < offset)
        tl_write_source(&self->writer, start, offset);
    if (self->done < offset)
        self->done = offset;
}

static void take_start_tag(sweep *self, const step *step) {
    const tl_node *node = &self->writer.dom->nodes[step->id];
    tl_explicitness explicitness = self->writer.splicing->explicitness;
    bool is_needed = explicitness == TL_ALL_TAGS_AT_EDITS && self->has_edit;
    /* A reopened element gets its attributes from the original, which may have the same edit. */
    if (node->flags & TL_NODE_RETAGGED)
        is_needed |= !(node->flags & TL_NODE_REOPENED) || explicitness != TL_NO_VIRTUAL_TAGS;
    if (step->start < step->end || is_needed)
        tl_write_start_tag(&self->writer, step->id, true);
}

static void take_end_tag(sweep *self, const step *step) {
    tl_explicitness explicitness = self->writer.splicing->explicitness;
    const tl_dom *dom = self->writer.dom;
    bool is_needed = explicitness == TL_ALL_TAGS_AT_EDITS && self->has_edit;
    /* What the parser starts by itself, such as a head, it mostly ends by itself too. */
    if (explicitness == TL_END_TAGS_AT_EDITS && self->is_followed_anew)
        is_needed = tl_dom_has_bytes(dom, step->id);
    tl_write_end_tag(&self->writer, step->id, is_needed);
}

static void take(sweep *self, const step *step) {
    switch (step->action) {
    case KEEP_PIECE:
        tl_write_source_leaf(&self->writer, step->id, step->start, step->end);
        break;
    case START_TAG:
        take_start_tag(self, step);
        break;
    case END_TAG:
        take_end_tag(self, step);
        break;
    case INSERT:
        tl_write_subtree(&self->writer, step->id);
        break;
    case DROP:
        self->dropped_until = step->end > self->dropped_until ? step->end : self->dropped_until;
        return;
    }
    self->done = step->end > self->done ? step->end : self->done;
}

/* Whether the step changes which tokens there are, and so what the parser supplies near it. */
static bool is_edit(const tl_dom *dom, const step *step) {
    unsigned flags = dom->nodes[step->id].flags;
    bool is_virtual = step->start == step->end;
    switch (step->action) {
    case KEEP_PIECE:
        return false;
    case START_TAG:
        return flags & TL_NODE_RETAGGED && (is_virtual || flags & TL_NODE_NEW_END_TAG);
    case END_TAG:
        return flags & TL_NODE_NEW_END_TAG;
    default:
        return true;
    }
}

/* Takes the steps at one offset, and returns the end of them. */
static const step *take_group(sweep *self, const step *first, const step *end) {
    const step *stop = first, *last_edit = NULL;
    for (; stop < end && stop->start == first->start; stop++)
        if (is_edit(self->writer.dom, stop))
            last_edit = stop;
    catch_up(self, first->start);
    self->has_edit = last_edit || (first->start && self->dropped_until >= first->start);
    for (const step *step = first; step < stop; step++) {
        self->is_followed_anew = last_edit && step < last_edit;
        take(self, step);
    }
    return stop;
}

void tl_dom_splice(const tl_dom *dom, tl_splicing *splicing) {
    plan plan = {.dom = dom};
    plan_tree(&plan);
    for (tl_node_id id = 0; id < dom->count; id++)
        if ((dom->nodes[id].flags & DISPLACED) == TL_NODE_MOVED)
            plan_departure(&plan, id);
    sweep sweep = {.writer = {.dom = dom, .splicing = splicing}};
    plan.failed |= !TL_RESERVE(plan.steps, plan.capacity, plan.count + plan.count / 2 + 1);
    if (!plan.failed) {
        sort_steps(plan.steps, plan.count, plan.steps + plan.count);
        for (const step *step = plan.steps, *end = step + plan.count; step < end;)
            step = take_group(&sweep, step, end);
    }
    catch_up(&sweep, (uint32_t)dom->source.length);
    splicing->output.failed |= plan.failed || splicing->copies.failed;
    tl_markup_writer_finish(&sweep.writer);
    tl_free(plan.steps);
}
