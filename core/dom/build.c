#include "dom/build.h"

#include "markup/tag_edit.h"
#include "tokenizer/attributes.h"
#include "tokenizer/decode.h"

static tl_dom *dom_of(tl_sink *sink) {
    return ((tl_dom_sink *)sink)->dom;
}

static bool succeeded(tl_dom *dom, bool has_memory) {
    if (!has_memory)
        tl_fail(dom->context, TL_OUT_OF_MEMORY);
    return has_memory;
}

/* Adds a node with no links, for the caller to fill in: one made on the stack and then copied
 * stalls the processor. Returns 0 if memory ran out. */
static inline tl_node_id add(tl_dom *dom) {
    if (TL_UNLIKELY(dom->count == dom->capacity) && !succeeded(dom, tl_dom_grow(dom)))
        return 0;
    tl_node *node = &dom->nodes[dom->count];
    node->parent = TL_NO_PARENT;
    node->first_child = node->next = node->previous = 0;
    return (tl_node_id)dom->count++;
}

static tl_node_id add_copy(tl_dom *dom, tl_node node) {
    tl_node_id id = add(dom);
    node.parent = TL_NO_PARENT;
    node.first_child = node.next = node.previous = 0;
    if (id)
        dom->nodes[id] = node;
    return id;
}

/* tl_dom_link for a new last child, which nearly every node is. */
static inline void append(tl_node *nodes, tl_node_id parent, tl_node_id id) {
    tl_node_id first = nodes[parent].first_child;
    nodes[id].parent = parent;
    if (first) {
        tl_node_id last = nodes[first].previous;
        nodes[id].previous = last;
        nodes[last].next = nodes[first].previous = id;
    } else {
        nodes[parent].first_child = nodes[id].previous = id;
    }
}

static inline bool is_before_table(const tl_dom *dom, tl_place place) {
    return TL_UNLIKELY(place.before) && dom->nodes[place.before].parent != TL_NO_PARENT;
}

static inline void insert(tl_dom *dom, tl_place place, tl_node_id id) {
    if (is_before_table(dom, place))
        tl_dom_link(dom, dom->nodes[place.before].parent, (tl_node_id)place.before, id);
    else
        append(dom->nodes, (tl_node_id)place.parent, id);
}

static void take_children(tl_node *nodes, tl_node_id from, tl_node_id to) {
    nodes[to].first_child = nodes[from].first_child;
    nodes[from].first_child = 0;
    for (tl_node_id child = nodes[to].first_child; child; child = nodes[child].next)
        nodes[child].parent = to;
}

static uint32_t end_of(const tl_token *token) {
    return (uint32_t)(token->offset + token->raw.length);
}

static inline void describe_element(tl_node *node, const tl_element *element, unsigned flags) {
    uint32_t start = (uint32_t)element->offset;
    node->start = start;
    node->inner_start = node->inner_end = node->end =
        element->origin == TL_FROM_TAG ? end_of(element->tag) : start;
    node->name = element->name;
    node->flags = (uint16_t)flags;
    node->space = element->space;
    node->kind = TL_NODE_ELEMENT;
}

TL_NOINLINE static tl_handle open_any_element(tl_dom *dom, tl_place place,
                                              const tl_element *element) {
    const tl_token *tag = element->tag;
    unsigned flags = tl_dom_traits(dom, element->name, element->space);
    if (element->is_empty && !(flags & TL_NODE_VOID) && tag && tag->flags & TL_TOKEN_SELF_CLOSING)
        flags |= TL_NODE_SELF_CLOSED;
    tl_node_id id = add(dom);
    if (!id)
        return 0;
    describe_element(&dom->nodes[id], element, flags);
    if (element->origin != TL_FROM_TAG && tag) {
        tl_bytes original = tl_dom_source(dom, (uint32_t)tag->offset, end_of(tag));
        succeeded(dom, tl_dom_borrow(dom, id, original));
        dom->nodes[id].flags |= TL_NODE_REOPENED;
        if (element->wraps_siblings)
            take_children(dom->nodes, (tl_node_id)place.parent, id);
    }
    insert(dom, place, id);
    return id;
}

/* Nearly every element has a tag of its own and becomes a new last child. That takes no call. */
static tl_handle open_element(tl_sink *sink, tl_place place, const tl_element *element) {
    tl_dom *dom = dom_of(sink);
    if (TL_UNLIKELY(element->origin != TL_FROM_TAG || element->is_empty || place.before ||
                    dom->count == dom->capacity))
        return open_any_element(dom, place, element);
    unsigned flags = tl_dom_traits(dom, element->name, element->space);
    tl_node_id id = add(dom);
    insert(dom, place, id);
    describe_element(&dom->nodes[id], element, flags);
    return id;
}

/* A browser keeps elements open past "</body>", but one that gains nothing there ends before it. */
static bool ends_with_body(const tl_dom_sink *sink, tl_node_id id) {
    const tl_dom *dom = sink->dom;
    if (dom->nodes[id].start >= sink->body_end)
        return false;
    tl_node_id last = tl_dom_last_child(dom, id);
    if (!last || dom->nodes[last].end <= sink->body_end)
        return true;
    if (dom->nodes[last].kind != TL_NODE_TEXT)
        return false;
    TL_EACH_PIECE(piece, dom, last) {
        if (dom->nodes[piece].end > sink->body_end && !tl_dom_is_blank(dom, piece))
            return false;
    }
    tl_node_id previous = tl_dom_previous_sibling(dom, last);
    return !previous || dom->nodes[previous].end <= sink->body_end;
}

static void read_end_tag(tl_node *node, const tl_token *end_tag) {
    node->inner_end = (uint32_t)end_tag->offset;
    node->end = end_of(end_tag);
}

static void close_element(tl_sink *sink, tl_handle element, const tl_token *end_tag,
                          uint64_t offset) {
    tl_dom_sink *self = (tl_dom_sink *)sink;
    tl_node *node = &self->dom->nodes[element];
    if (TL_LIKELY(end_tag)) {
        read_end_tag(node, end_tag);
    } else if (node->inner_end == node->end) {
        if (self->body_end && ends_with_body(self, (tl_node_id)element))
            offset = self->body_end;
        if (offset > node->end)
            node->inner_end = node->end = (uint32_t)offset;
    }
}

static void end_tag_read(tl_sink *sink, tl_handle element, const tl_token *end_tag) {
    tl_dom_sink *self = (tl_dom_sink *)sink;
    read_end_tag(&self->dom->nodes[element], end_tag);
    tl_bytes gap = tl_dom_source(self->dom, self->body_end_tags_end, (uint32_t)end_tag->offset);
    if (!self->body_end || tl_leading_space(gap, TL_DECODE_RAW) < gap.length)
        self->body_end = (uint32_t)end_tag->offset;
    self->body_end_tags_end = end_of(end_tag);
}

static inline void describe_leaf(tl_node *node, const tl_token *token, tl_node_kind kind) {
    uint32_t start = (uint32_t)token->offset;
    node->start = start;
    node->inner_start = start + (uint32_t)token->content_start;
    node->inner_end = start + (uint32_t)token->content_end;
    node->end = end_of(token);
    node->name = TL_NO_NAME;
    node->kind = (uint8_t)kind;
    node->decoding = token->decoding;
    node->flags = 0;
}

static inline void add_leaf(tl_dom *dom, tl_place place, const tl_token *token, tl_node_kind kind) {
    tl_node_id id = add(dom);
    if (id) {
        insert(dom, place, id);
        describe_leaf(&dom->nodes[id], token, kind);
    }
}

/* Adds a piece to a text node. */
static void join(tl_dom *dom, tl_node_id text, tl_node piece) {
    bool is_joined = dom->nodes[text].flags & TL_NODE_JOINED;
    tl_node_id last = is_joined ? dom->nodes[text].last_piece : text;
    if (dom->nodes[last].inner_end == piece.inner_start &&
        dom->nodes[last].decoding == piece.decoding) {
        dom->nodes[last].inner_end = piece.inner_end;
        dom->nodes[last].end = dom->nodes[text].end = piece.end;
        return;
    }
    if (!is_joined)
        last = add_copy(dom, dom->nodes[text]);
    tl_node_id id = last ? add_copy(dom, piece) : 0;
    if (!id)
        return;
    tl_node *node = &dom->nodes[text];
    if (!is_joined)
        node->first_piece = last;
    node->last_piece = dom->nodes[last].next = id;
    node->end = piece.end > node->end ? piece.end : node->end;
    node->flags |= TL_NODE_JOINED;
}

/* A grammar passes on even "</>", which has no characters. */
static inline bool may_be_empty_text(const tl_dom *dom, const tl_token *token) {
    tl_bytes content = tl_token_content(token);
    return dom->traits && token->kind == TL_TOKEN_TEXT && content.length &&
           (content.data[0] == '<' || content.data[0] == 0);
}

static bool is_empty_text(const tl_dom *dom, const tl_token *token) {
    tl_bytes content = tl_token_content(token);
    return may_be_empty_text(dom, token) &&
           tl_leading_nothing(content, token->decoding) == content.length;
}

TL_NOINLINE static void insert_any_leaf(tl_dom *dom, tl_place place, const tl_token *token) {
    static const uint8_t kinds[TL_TOKEN_END + 1] = {
        [TL_TOKEN_TEXT] = TL_NODE_TEXT,       [TL_TOKEN_COMMENT] = TL_NODE_COMMENT,
        [TL_TOKEN_DOCTYPE] = TL_NODE_DOCTYPE, [TL_TOKEN_INSTRUCTION] = TL_NODE_INSTRUCTION,
        [TL_TOKEN_OPAQUE] = TL_NODE_OPAQUE,
    };
    tl_node_id previous = is_before_table(dom, place)
                              ? tl_dom_previous_sibling(dom, (tl_node_id)place.before)
                              : tl_dom_last_child(dom, (tl_node_id)place.parent);
    if (token->kind == TL_TOKEN_TEXT && dom->nodes[previous].kind == TL_NODE_TEXT) {
        tl_node piece = {0};
        describe_leaf(&piece, token, TL_NODE_TEXT);
        join(dom, previous, piece);
    } else {
        add_leaf(dom, place, token, is_empty_text(dom, token) ? TL_NODE_CRUFT : kinds[token->kind]);
    }
}

/* Nearly every leaf is text that becomes a new last child. That takes no call. */
static void insert_leaf(tl_sink *sink, tl_place place, const tl_token *token) {
    tl_dom *dom = dom_of(sink);
    if (TL_LIKELY(token->kind == TL_TOKEN_TEXT && !place.before && dom->count != dom->capacity &&
                  !may_be_empty_text(dom, token) &&
                  dom->nodes[tl_dom_last_child(dom, (tl_node_id)place.parent)].kind !=
                      TL_NODE_TEXT))
        add_leaf(dom, place, token, TL_NODE_TEXT);
    else
        insert_any_leaf(dom, place, token);
}

static void insert_cruft(tl_sink *sink, tl_place place, const tl_token *token) {
    add_leaf(dom_of(sink), place, token, TL_NODE_CRUFT);
}

static void detach(tl_sink *sink, tl_handle element) {
    tl_dom_unlink(dom_of(sink), (tl_node_id)element);
}

static void move(tl_sink *sink, tl_handle element, tl_place place) {
    detach(sink, element);
    insert(dom_of(sink), place, (tl_node_id)element);
}

/* Notes the names of a tag's attributes, and adds those that are new to `merged`, if given. */
static bool note_attributes(const tl_context *context, tl_set *names, tl_bytes tag,
                            tl_buffer *merged) {
    tl_attribute_reader reader;
    tl_attribute attribute;
    tl_buffer scratch = {0};
    bool has_memory = true, is_new;
    tl_attributes_begin(&reader, context, tag);
    while (has_memory && tl_attributes_next(&reader, &attribute)) {
        has_memory = tl_set_add(names, tl_decoded_name(context, attribute.name, &scratch), &is_new);
        if (has_memory && is_new && merged)
            tl_tag_extend(merged, &attribute);
    }
    has_memory = has_memory && !scratch.failed && !(merged && merged->failed);
    tl_buffer_free(&scratch);
    return has_memory;
}

static bool start_merging(tl_dom *dom, tl_node_id id, tl_set *names) {
    tl_bytes tag = tl_dom_tag(dom, id);
    tl_buffer copy = {0};
    tl_tag_make_extensible(dom->context, tag, &copy);
    bool has_memory = !copy.failed && note_attributes(dom->context, names, tag, NULL) &&
                      tl_dom_own(dom, id, tl_buffer_bytes(&copy));
    tl_buffer_free(&copy);
    return has_memory;
}

static void add_attributes(tl_sink *sink, tl_handle element, const tl_token *tag) {
    tl_dom *dom = dom_of(sink);
    tl_node_id id = (tl_node_id)element;
    const tl_node *node = &dom->nodes[id];
    bool is_body = node->name == TL_BODY, owns_tag = node->flags & TL_NODE_OWNS_BYTES;
    if (!tl_dom_has_bytes(dom, id)) {
        tl_late_tag late = dom->late_tags[is_body] =
            (tl_late_tag){id, (uint32_t)tag->offset, end_of(tag)};
        succeeded(dom, tl_dom_borrow(dom, id, tl_dom_source(dom, late.start, late.end)));
        return;
    }
    tl_set *names = &((tl_dom_sink *)sink)->merged_names[is_body];
    bool is_merging = owns_tag && dom->owned[node->owned].bytes.capacity;
    succeeded(dom,
              (is_merging || start_merging(dom, id, names)) &&
                  note_attributes(dom->context, names, tag->raw, &dom->owned[node->owned].bytes));
}

static tl_node mirror_image(tl_dom_sink *sink, tl_node_id original) {
    tl_node node = sink->dom->nodes[original];
    sink->mirrored_bytes += node.kind == TL_NODE_ELEMENT ? tl_dom_tag(sink->dom, original).length
                                                         : node.end - node.start;
    node.flags |= TL_NODE_MIRRORED;
    return node;
}

/* Copies a node without its children. Returns 0 on failure. */
static tl_node_id mirror_node(tl_dom_sink *sink, tl_node_id original) {
    tl_dom *dom = sink->dom;
    tl_node_id copy = 0;
    if (dom->nodes[original].kind == TL_NODE_ELEMENT) {
        tl_node node = mirror_image(sink, original);
        node.inner_start = tl_dom_inner_start(dom, original);
        node.flags &= ~TL_NODE_OWNS_BYTES;
        copy = add_copy(dom, node);
        if (copy && node.flags & TL_NODE_REOPENED)
            succeeded(dom, tl_dom_borrow(dom, copy, tl_dom_tag(dom, original)));
    } else {
        TL_EACH_PIECE(piece, dom, original) {
            if (copy)
                join(dom, copy, mirror_image(sink, piece));
            else
                copy = add_copy(dom, mirror_image(sink, piece));
        }
    }
    /* Options can hold copies of options, which only the tree can count. */
    const tl_limits *limits = &dom->context->limits;
    uint64_t input = dom->nodes[original].end;
    if (sink->mirrored_bytes > limits->cloned_bytes + limits->cloned_ratio * input)
        tl_fail(dom->context, TL_TOO_MUCH_CLONED);
    return dom->context->status == TL_OK ? copy : 0;
}

/* The copy grows outside the tree. Returns 0 on failure. */
static tl_node_id mirror_subtree(tl_dom_sink *sink, tl_node_id top) {
    tl_dom *dom = sink->dom;
    tl_node_id parent = TL_NO_PARENT, copy = 0;
    tl_walk walk = tl_walk_from(top);
    do {
        copy = walk.is_leaving ? parent : mirror_node(sink, walk.id);
        if (!copy)
            return 0;
        if (!walk.is_leaving && parent != TL_NO_PARENT)
            append(dom->nodes, parent, copy);
        parent = walk.is_leaving ? dom->nodes[copy].parent : copy;
    } while (tl_walk_on(&walk, dom));
    return copy;
}

static void mirror(tl_sink *sink, tl_handle option, tl_handle selectedcontent) {
    tl_dom *dom = dom_of(sink);
    /* It comes first, since either element may hold the other. */
    tl_node_id copy = option ? mirror_subtree((tl_dom_sink *)sink, (tl_node_id)option) : 0;
    while (dom->nodes[selectedcontent].first_child)
        tl_dom_unlink(dom, dom->nodes[selectedcontent].first_child);
    if (copy)
        take_children(dom->nodes, copy, (tl_node_id)selectedcontent);
}

static void set_quirks(tl_sink *sink, tl_quirks quirks) {
    dom_of(sink)->quirks = quirks;
}

void tl_dom_sink_init(tl_dom_sink *sink, tl_dom *dom) {
    *sink = (tl_dom_sink){
        .sink = {.open = open_element,
                 .close = close_element,
                 .end_tag_read = end_tag_read,
                 .leaf = insert_leaf,
                 .cruft = insert_cruft,
                 .move = move,
                 .detach = detach,
                 .add_attributes = add_attributes,
                 .mirror = mirror,
                 .set_quirks = set_quirks,
                 .keeps_names = true},
        .dom = dom,
    };
}

void tl_dom_sink_finish(tl_dom_sink *sink) {
    tl_set_free(&sink->merged_names[0]);
    tl_set_free(&sink->merged_names[1]);
    tl_dom_trim(sink->dom);
}
