# The source with its edits: the plainest splicing that parses back to the same tree.

cdef extern from "whatwg/whatwg.h":
    ctypedef struct tl_noscript_client:
        void *client

    void tl_whatwg_confine_noscript(c.tl_builder *builder, tl_noscript_client client)


cdef tl_noscript_client NO_NOSCRIPT_CLIENT


cdef object whole_source(Tree tree):
    if tree.page.codec.is_text or tree.page.codec.is_transcoded:
        return tree.page.original(0, len(tree.page.data))
    return tree.page.data


cdef object to_source(Tree tree):
    tree.hold()
    try:
        if not tree.is_edited:
            return whole_source(tree)
        if tree.history.is_kept:
            return faithful_splicing(edited_twin(tree), True)
        return faithful_splicing(tree, False)
    finally:
        tree.let_go()


cdef Tree edited_twin(Tree tree):
    """See core/dom/noscript.h."""
    cdef Tree twin = parse_like(tree, whole_source(tree), tree.fragment, True)
    cdef tl_node_id id
    outcome = tl_dom_replay(&tree.dom, &tree.history, &twin.dom, &id)
    if outcome == TL_REPLAY_OUT_OF_MEMORY:
        raise MemoryError
    if outcome == TL_REPLAY_HAS_NO_PLACE:
        raise ValueError(
            f"the edit of {node_at(tree, id)!r} cannot be spliced into the source: with scripting "
            "on, a <noscript> leaves it no place; parse with scripting=True"
        )
    return twin


cdef object faithful_splicing(Tree tree, bint is_twin):
    cdef list attempts = []
    cdef bytes wanted = None
    cdef Tree parsed
    for explicitness in (TL_NO_VIRTUAL_TAGS, TL_END_TAGS_AT_EDITS, TL_ALL_TAGS_AT_EDITS):
        source = spliced(tree, explicitness)
        parsed = parse_like(tree, source, tree.fragment, is_twin)
        if not is_twin and tl_dom_has_leaking_noscript(&parsed.dom):
            parsed = parse_like(tree, source, tree.fragment, True)
        if tl_dom_is_spelled_alike(&tree.dom, &parsed.dom):
            return source
        if wanted is None:
            wanted = outline_of(tree, True)
        if outline_of(parsed, True) == wanted:
            return source
        attempts.append((source, parsed))
    if tree.driver.grammar is not None:
        # A grammar reorders nothing, so it is enough that nothing is swallowed: the author of a
        # template may well put an element where the grammar would not.
        text = outline_of(tree, False)
        for source, parsed in attempts[1:]:
            if outline_of(parsed, False) == text:
                return source
    raise unfaithful(tree, wanted, outline_of(attempts[1][1], True))


cdef object unfaithful(Tree tree, bytes wanted, bytes got):
    cdef tl_buffer outline = EMPTY
    cdef size_t agreed = 0, shorter = min(len(wanted), len(got))
    while agreed < shorter and wanted[agreed] == got[agreed]:
        agreed += 1
    cdef tl_node_id id = tl_dom_outline(&tree.dom, True, agreed, &outline)
    c.tl_buffer_free(&outline)
    node = node_at(tree, id)
    advice = "parse with a grammar" if tree.driver.grammar is None else "mend the markup there"
    return ValueError(
        f"the edits cannot be spliced into the source: near line {node.line}, column "
        f"{node.column}, it would parse back to a different tree, because markup there is "
        f"misnested or unfinished, or a node is where no markup can put it; use .html, or {advice}"
    )


cdef bytes outline_of(Tree tree, bint structure):
    cdef tl_buffer out = EMPTY
    tl_dom_outline(&tree.dom, structure, SIZE_MAX, &out)
    return taken(&out)


@cython.final
@cython.internal
cdef class Encoder:
    cdef Codec codec
    cdef object exception


cdef void encode(void *client, tl_bytes utf8, c_bool references, tl_buffer *out) noexcept:
    cdef Encoder encoder = <Encoder>client
    try:
        encoded = encoder.codec.to_core(encoder.codec.string(utf8), references)
        c.tl_buffer_append(out, view_of(encoded))
    except BaseException as error:
        encoder.exception = error
        out.failed = True


cdef object spliced(Tree tree, tl_explicitness explicitness):
    cdef Encoder encoder = Encoder.__new__(Encoder)
    cdef tl_splicing splicing
    splicing.explicitness = explicitness
    splicing.encode = encode
    splicing.client = <void *>encoder
    splicing.output = EMPTY
    splicing.copies = EMPTY
    encoder.codec = tree.page.codec
    try:
        tl_dom_splice(&tree.dom, &splicing)
        if splicing.output.failed:
            raise encoder.exception or MemoryError
        output = copy_of(c.tl_buffer_bytes(&splicing.output))
        if encoder.codec.is_transcoded:
            return transcoded_back(tree.page, output, &splicing.copies)
        return encoder.codec.from_core(output)
    finally:
        c.tl_buffer_free(&splicing.output)
        c.tl_buffer_free(&splicing.copies)


cdef bytes transcoded_back(Page page, bytes output, const tl_buffer *copies):
    """Unchanged runs get their own bytes, which encoding them again might not give."""
    cdef list pieces = []
    cdef size_t done = 0
    cdef tl_copy copy
    for copy in (<tl_copy *>copies.data)[:copies.length // sizeof(tl_copy)]:
        pieces.append(page.codec.from_core(output[done:copy.output_start]))
        pieces.append(page.original(copy.start, copy.end))
        done = copy.output_start + copy.end - copy.start
    pieces.append(page.codec.from_core(output[done:]))
    joiner = hooks.new_joiner(page.codec.name)
    return b"".join(map(joiner.add, pieces)) + joiner.rest
