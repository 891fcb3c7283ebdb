#include "links/walk.h"

typedef struct walker {
    tl_link_queue *queue;
    const tl_dom *dom;
    const tl_link_scope *scope;
    tl_link_level *levels;
    size_t depth, capacity, template_depth;
} walker;

static bool has_id(tl_node_ids among, tl_node_id id) {
    size_t low = 0, high = among.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (among.ids[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < among.count && among.ids[low] == id;
}

static bool is_named_by_directive(const tl_link_query *query, const tl_dom *dom, tl_node_id id) {
    const tl_node *node = &dom->nodes[id];
    if (node->kind != TL_NODE_ELEMENT || !tl_query_may_name(query, node->name))
        return false;
    for (size_t i = 0; i < query->rule_count; i++)
        if (query->rules[i].attribute.length &&
            tl_equal_ignoring_case(tl_dom_name(dom, node), query->rules[i].tag))
            return true;
    return false;
}

size_t tl_count_directives(const tl_link_query *query, const tl_dom *dom, size_t first) {
    size_t count = 0;
    for (size_t id = first; id < dom->count; id++)
        count += is_named_by_directive(query, dom, (tl_node_id)id);
    return count;
}

static void enter(walker *self, tl_node_id id) {
    if (!TL_RESERVE(self->levels, self->capacity, self->depth + 2)) {
        tl_fail(self->queue->context, TL_OUT_OF_MEMORY);
        return;
    }
    const tl_node *node = &self->dom->nodes[id];
    bool has_own_tag =
        tl_dom_inner_start(self->dom, id) > node->start && !(node->flags & TL_NODE_MIRRORED);
    tl_token tag = {.raw = tl_dom_tag(self->dom, id)};
    tl_element element = {
        .tag = tl_dom_has_bytes(self->dom, id) ? &tag : NULL,
        .offset = node->start,
        .name = node->name,
        .space = node->space,
        .origin = has_own_tag ? TL_FROM_TAG : TL_FROM_REOPENING,
        .is_empty = node->flags & (TL_NODE_VOID | TL_NODE_SELF_CLOSED) && !node->first_child,
    };
    tl_link_level *parent = &self->levels[self->depth++];
    tl_selection selection = tl_select_for_links(parent->selection, has_id(self->scope->kept, id),
                                                 has_id(self->scope->excluded, id));
    tl_candidate *candidate = tl_link_queue_enter(self->queue, parent, parent + 1, &element,
                                                  selection, self->template_depth > 0);
    if (candidate)
        candidate->source_start = id;
    self->template_depth += !!(node->flags & TL_NODE_TEMPLATE);
}

static void add_leaf(walker *self, tl_node_id id) {
    const tl_link_level *level = &self->levels[self->depth];
    const tl_node *node = &self->dom->nodes[id];
    if (node->kind == TL_NODE_TEXT && tl_link_queue_wants_text(self->queue, level)) {
        TL_EACH_PIECE(piece, self->dom, id) {
            tl_leaf leaf = tl_dom_leaf(self->dom, piece);
            tl_link_queue_add_text(self->queue, leaf.encoding, leaf.content, leaf.decoding);
        }
    } else if (node->kind == TL_NODE_COMMENT) {
        tl_candidate *comment = tl_link_queue_add_comment(
            self->queue, level, tl_dom_leaf(self->dom, id).markup, node->start);
        if (comment)
            comment->source_start = id;
    }
}

void tl_walk_for_links(tl_link_queue *queue, const tl_dom *dom, tl_node_id top,
                       const tl_link_scope *scope) {
    walker self = {.queue = queue, .dom = dom, .scope = scope};
    if (!TL_RESERVE(self.levels, self.capacity, 1)) {
        tl_fail(queue->context, TL_OUT_OF_MEMORY);
        return;
    }
    self.levels[0] = (tl_link_level){.selection = scope->selects ? TL_OUTSIDE : TL_SELECTED};
    size_t unmet = scope->directive_count;
    tl_walk walk = tl_walk_from(top);
    do {
        const tl_node *node = &dom->nodes[walk.id];
        if (node->kind != TL_NODE_ELEMENT) {
            if (walk.is_leaving)
                add_leaf(&self, walk.id);
        } else if (walk.is_leaving) {
            tl_link_queue_leave(queue, &self.levels[self.depth--]);
            self.template_depth -= !!(node->flags & TL_NODE_TEMPLATE);
        } else {
            enter(&self, walk.id);
            if (unmet && is_named_by_directive(queue->query, dom, walk.id) && !--unmet)
                break;
        }
    } while (queue->context->status == TL_OK && tl_walk_on(&walk, dom));
    tl_free(self.levels);
}
