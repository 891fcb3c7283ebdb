#include "dom/building.h"

#include "tokenizer/decode.h"

static inline bool is_before_table(const tl_dom *dom, tl_place place) {
    return TL_UNLIKELY(place.before) && dom->nodes[place.before].parent != TL_NO_PARENT;
}

static inline void insert(tl_dom *dom, tl_place place, tl_node_id id) {
    if (is_before_table(dom, place))
        tl_dom_link(dom, dom->nodes[place.before].parent, (tl_node_id)place.before, id);
    else
        append(dom->nodes, (tl_node_id)place.parent, id);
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
    if (element->is_empty && !(flags & TL_NODE_VOID) && element->origin == TL_FROM_TAG &&
        tag->flags & TL_TOKEN_SELF_CLOSING)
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

void tl_dom_join(tl_dom *dom, tl_node_id text, tl_node piece) {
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
        tl_dom_join(dom, previous, piece);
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
                 .add_attributes = tl_dom_merge_attributes,
                 .mirror = tl_dom_mirror,
                 .set_quirks = set_quirks,
                 .keeps_names = true},
        .dom = dom,
    };
}

static void associate_form(tl_sink *sink, tl_handle control, tl_handle form) {
    tl_dom_sink *self = (tl_dom_sink *)sink;
    if (succeeded(self->dom, TL_RESERVE(self->associations, self->association_capacity,
                                        self->association_count + 1)))
        self->associations[self->association_count++] =
            (tl_association){(tl_node_id)control, (tl_node_id)form};
}

void tl_dom_sink_note_forms(tl_dom_sink *sink) {
    sink->sink.associate_form = associate_form;
}

void tl_dom_sink_finish(tl_dom_sink *sink) {
    tl_free(sink->associations);
    sink->associations = NULL;
    tl_set_free(&sink->merged_names[0]);
    tl_set_free(&sink->merged_names[1]);
    tl_dom_trim(sink->dom);
}
