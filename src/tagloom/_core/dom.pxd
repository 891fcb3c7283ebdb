"""The arena tree's C interface. The headers under core/dom hold the contracts."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from tagloom._core.c cimport (
    c_bool,
    tl_buffer,
    tl_bytes,
    tl_context,
    tl_encoding,
    tl_name,
    tl_namespace,
    tl_quirks,
    tl_sink,
)
from tagloom._core.source cimport Page


cdef extern from "dom/dom.h" nogil:
    ctypedef uint32_t tl_node_id

    const tl_node_id TL_DOCUMENT
    const tl_node_id TL_NO_PARENT

    enum:
        TL_NODE_DOCUMENT
        TL_NODE_ELEMENT
        TL_NODE_TEXT
        TL_NODE_COMMENT
        TL_NODE_DOCTYPE
        TL_NODE_INSTRUCTION
        TL_NODE_OPAQUE
        TL_NODE_CRUFT

    enum:
        TL_NODE_TEMPLATE
        TL_NODE_VOID
        TL_NODE_RAW_TEXT
        TL_NODE_SELF_CLOSED
        TL_NODE_JOINED
        TL_NODE_OWNS_BYTES
        TL_NODE_CREATED
        TL_NODE_MOVED
        TL_NODE_UNWRAPPED
        TL_NODE_RETAGGED
        TL_NODE_NEW_END_TAG
        TL_NODE_REARRANGED
        TL_NODE_EDITS

    ctypedef struct tl_node:
        tl_node_id parent, first_child, next, previous
        uint32_t start, owned, inner_end, end
        tl_name name
        uint8_t kind, space, decoding
        uint16_t flags

    ctypedef struct tl_owned:
        uint32_t inner_start, inner_end

    ctypedef struct tl_dom:
        tl_context *context
        tl_node *nodes
        size_t count
        tl_owned *owned
        tl_quirks quirks

    ctypedef struct tl_leaf:
        tl_bytes markup, content
        const tl_encoding *encoding
        unsigned decoding

    bint tl_dom_init(tl_dom *dom, tl_context *context, tl_bytes source)
    void tl_dom_free(tl_dom *dom)
    void tl_dom_set_source(tl_dom *dom, tl_bytes source)
    bint tl_dom_declare(tl_dom *dom, tl_name name, unsigned traits)
    bint tl_dom_grow(tl_dom *dom)
    bint tl_dom_own(tl_dom *dom, tl_node_id id, tl_bytes bytes)
    void tl_dom_link(tl_dom *dom, tl_node_id parent, tl_node_id before, tl_node_id id)
    void tl_dom_unlink(tl_dom *dom, tl_node_id id)
    unsigned tl_dom_traits(const tl_dom *dom, tl_name name, tl_namespace space)
    tl_node_id tl_dom_find(const tl_dom *dom, tl_name name)
    uint32_t tl_dom_inner_start(const tl_dom *dom, tl_node_id id)
    tl_leaf tl_dom_leaf(const tl_dom *dom, tl_node_id piece)
    bint tl_dom_has_bytes(const tl_dom *dom, tl_node_id element)
    tl_bytes tl_dom_tag(const tl_dom *dom, tl_node_id element)
    tl_node_id tl_dom_previous_sibling(const tl_dom *dom, tl_node_id id)
    tl_node_id tl_dom_following(const tl_dom *dom, tl_node_id id, tl_node_id top)


cdef extern from "dom/build.h" nogil:
    const size_t TL_LONGEST_TREE_INPUT

    ctypedef struct tl_association:
        tl_node_id control, form

    ctypedef struct tl_dom_sink:
        tl_sink sink
        tl_association *associations
        size_t association_count

    void tl_dom_sink_init(tl_dom_sink *sink, tl_dom *dom)
    void tl_dom_sink_note_forms(tl_dom_sink *sink)
    void tl_dom_sink_finish(tl_dom_sink *sink)


cdef extern from "dom/text.h" nogil:
    tl_bytes tl_dom_text(const tl_dom *dom, tl_node_id id, tl_buffer *scratch)


cdef extern from "dom/serialize.h" nogil:
    void tl_dom_serialize(const tl_dom *dom, tl_node_id top, bint only_inner, tl_buffer *out)
    void tl_dom_serialize_start(const tl_dom *dom, tl_node_id id, tl_buffer *out)


cdef extern from "dom/edits.h":
    ctypedef enum Where "tl_where":
        BEFORE "TL_PUT_BEFORE"
        AFTER "TL_PUT_AFTER"
        INSTEAD "TL_PUT_INSTEAD"
        CHILDREN_INSTEAD "TL_PUT_CHILDREN_INSTEAD"
        FIRST "TL_PUT_FIRST"
        LAST "TL_PUT_LAST"
        AS_CONTENT "TL_PUT_AS_CONTENT"

    ctypedef struct tl_history:
        c_bool has_begun, is_kept
        tl_buffer moves

    void tl_history_begin(tl_history *history, const tl_dom *dom)
    void tl_history_free(tl_history *history)
    void tl_dom_put(
        tl_dom *dom,
        tl_history *history,
        Where where,
        tl_node_id anchor,
        const tl_node_id *nodes,
        size_t count,
    )
    tl_node_id tl_dom_create(tl_dom *dom, uint8_t kind)
    bint tl_holds_only_text(tl_name name, tl_namespace space, unsigned flags)


cdef extern from "dom/noscript.h":
    enum:
        TL_REPLAY_HAS_NO_PLACE
        TL_REPLAY_OUT_OF_MEMORY

    bint tl_dom_has_leaking_noscript(const tl_dom *dom)
    int tl_dom_replay(const tl_dom *dom, const tl_history *history, tl_dom *twin, tl_node_id *node)


cdef extern from "dom/splice.h" nogil:
    ctypedef enum tl_explicitness:
        TL_NO_VIRTUAL_TAGS
        TL_END_TAGS_AT_EDITS
        TL_ALL_TAGS_AT_EDITS

    ctypedef struct tl_copy:
        size_t output_start
        uint32_t start, end

    ctypedef struct tl_splicing:
        tl_explicitness explicitness
        void (*encode)(void *client, tl_bytes utf8, c_bool references, tl_buffer *out) noexcept
        void *client
        tl_buffer output, copies

    void tl_dom_splice(const tl_dom *dom, tl_splicing *splicing)


cdef extern from "dom/outline.h" nogil:
    tl_node_id tl_dom_outline(const tl_dom *dom, bint structure, size_t length, tl_buffer *out)
    bint tl_dom_is_spelled_alike(const tl_dom *dom, const tl_dom *other)


# For other modules that read a Node's tree in C: hold it, read, and let go in a `finally`.
cdef const tl_dom *hold_tree_of(node, tl_node_id *id) except NULL
cdef void let_go_of_tree(node) noexcept
cdef Page page_of_tree(node)
# A place for what was found out about the whole tree. Every edit empties it.
cdef dict notes_on_tree(node)
# The same, but only renaming an element empties it.
cdef dict lasting_notes_on_tree(node)
# The Node with that id in the same tree, which the caller holds.
cdef object node_beside(node, tl_node_id id)
# Finds a held tree's tl_catalog, and returns what keeps that alive.
cdef object catalog_of_tree(node, void **catalog)
