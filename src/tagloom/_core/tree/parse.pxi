# From a source to a tree.

from os import PathLike

from tagloom._fragments import read_context

NAMESPACES = ("html", "svg", "mathml")
# Reading a context afresh would take a tenth of a small fragment's parse.
cdef dict KNOWN_CONTEXTS = {}


def parse(
    source,
    *,
    encoding=None,
    content_type=None,
    grammar=None,
    bint scripting=False,
    bint recover_quotes=False,
    limits=None,
    bint strict=False,
):
    """Returns the Document that a browser, or else `grammar`, builds from a source.

    A source is a str of markup, a bytes-like object, a path, a binary file or an iterable of
    chunks. `content_type` is the Content-Type header, whose charset counts unless it is unknown
    or `encoding` is given. With `strict`, the first parse error is raised.
    """
    if encoding is None and content_type is not None:
        from tagloom._encoding.content_type import known_charset

        encoding = known_charset(content_type)
    return checked_document(
        build_tree(source, encoding, grammar, scripting, recover_quotes, limits, None), strict
    )


def parse_fragment(
    source,
    context="body",
    *,
    encoding=None,
    grammar=None,
    bint scripting=False,
    bint recover_quotes=False,
    limits=None,
    bint strict=False,
):
    """Returns a Document whose children are what a source means inside the element `context`.

    That is an HTML element's name, "svg" or "math", or one of those two and a name: "svg path".
    """
    fragment = fragment_context(context)
    return checked_document(
        build_tree(source, encoding, grammar, scripting, recover_quotes, limits, fragment), strict
    )


cpdef tuple fragment_context(context):
    fragment = KNOWN_CONTEXTS.get(context) if type(context) is str else None
    if fragment is None:
        fragment = read_context(context)
        if type(context) is str and len(KNOWN_CONTEXTS) < 100:
            KNOWN_CONTEXTS.setdefault(context, fragment)
    return fragment


cdef Document checked_document(Tree tree, bint strict):
    if strict:
        reports_of(tree, "strict")
    return document_of(tree)


cdef Tree build_tree(
    source,
    encoding,
    grammar,
    bint scripting,
    bint recover_quotes,
    limits,
    tuple fragment,
    bint confines_noscript=False,
):
    cdef Tree tree = new_tree(encoding, grammar, scripting, recover_quotes, limits, fragment)
    cdef tl_dom_sink sink
    if not is_chunk(source) and not isinstance(source, PathLike):
        if isinstance(source, Node):
            raise TypeError(f"this {type(source).__name__} is parsed already; pass its .html")
        return builder_for(tree).read(source)
    tree.page = tree.driver.read_whole(source)
    tree.codec = tree.page.codec
    tl_dom_sink_init(&sink, &tree.dom)
    try:
        start_tree(tree, &sink, view_of(tree.page.data))
        if confines_noscript:
            tl_whatwg_confine_noscript(tree.driver.builder, NO_NOSCRIPT_CLIENT)
        tree.driver.parse_whole(tree.page, True)
    finally:
        tree.driver.release()
        tl_dom_sink_finish(&sink)
    tree.parsed_count = tree.dom.count
    return tree


cdef Tree new_tree(encoding, grammar, bint scripting, bint recover_quotes, limits, tuple fragment):
    cdef Tree tree = Tree.__new__(Tree)
    cdef Driver driver = Driver.__new__(Driver)
    driver.configure(encoding, grammar, scripting, recover_quotes, limits)
    driver.context.limits.tree_bytes = min(driver.context.limits.tree_bytes, TL_LONGEST_TREE_INPUT)
    tree.driver = driver
    tree.codec = driver.input.codec
    tree.fragment = fragment
    return tree


cdef int start_tree(Tree tree, tl_dom_sink *sink, tl_bytes source) except -1:
    cdef c.tl_fragment context
    if not tl_dom_init(&tree.dom, &tree.driver.context, source):
        raise MemoryError
    if tree.fragment is not None:
        context = c.tl_fragment(tree.driver.atom(tree.fragment[0]), tree.fragment[1])
    tree.driver.start(&sink.sink, NULL if tree.fragment is None else &context)
    if tree.driver.grammar is not None:
        declare_traits(tree, tree.driver.grammar)
    if tree.fragment is not None:
        tree.dom.nodes[0].flags = (
            tl_dom_traits(&tree.dom, context.name, context.space) & TL_NODE_RAW_TEXT
        )
    return 0


cdef int declare_traits(Tree tree, grammar) except -1:
    cdef bint has_memory = tl_dom_declare(&tree.dom, c.TL_NO_NAME, 0)
    for name in grammar.void_elements:
        has_memory &= tl_dom_declare(&tree.dom, tree.driver.atom(name), TL_NODE_VOID)
    for name in grammar.raw_text_elements:
        has_memory &= tl_dom_declare(&tree.dom, tree.driver.atom(name), TL_NODE_RAW_TEXT)
    if not has_memory:
        raise MemoryError
    return 0


cdef Tree parse_like(Tree tree, source, tuple fragment, bint confines_noscript=False):
    """Parses another source with a tree's options."""
    return build_tree(
        source,
        None if isinstance(source, str) else tree.page.codec.name,
        tree.driver.grammar,
        tree.dom.context.scripting,
        tree.page.recover_quotes,
        tree.driver.limits,
        fragment,
        confines_noscript,
    )


cdef list reports_of(Tree tree, str wanted):
    """Parses again, this time with a reporter, so that those who never ask pay nothing."""
    from tagloom._core.reports import collect_reports

    cdef Driver driver = tree.driver
    return collect_reports(
        tree.page, driver.grammar, driver.context.scripting, driver.limits, tree.fragment, wanted
    )
