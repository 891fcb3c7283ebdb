# A tree that grows as its source arrives, so that a limit stops the reading at once.

cdef TreeBuilder builder_for(Tree tree):
    cdef TreeBuilder builder = TreeBuilder.__new__(TreeBuilder)
    builder.start(tree)
    return builder


@cython.final
@cython.no_gc
cdef class TreeBuilder:
    """Behind a Parser without a handler. Nobody sees the tree until it is whole."""

    cdef Tree tree
    cdef tl_dom_sink sink
    cdef tl_buffer source
    cdef bint strict

    @cython.critical_section
    def __init__(self, tuple options, bint strict):
        encoding, grammar, scripting, recover_quotes, limits = options
        self.start(new_tree(encoding, grammar, scripting, recover_quotes, limits, None))
        self.strict = strict

    def __dealloc__(self):
        if self.tree is not None and self.tree.page is None:
            tl_dom_sink_finish(&self.sink)
        c.tl_buffer_free(&self.source)

    cdef int start(self, Tree tree) except -1:
        if self.tree is not None:
            raise RuntimeError("the parser has already started; make a new parser")
        self.tree = tree
        tl_dom_sink_init(&self.sink, &tree.dom)
        return start_tree(tree, &self.sink, c.tl_buffer_bytes(&self.source))

    cdef Driver driver(self):
        if self.tree is None:
            raise RuntimeError("the parser has not been initialized")
        return self.tree.driver

    @property
    def encoding(self):
        cdef Driver driver = self.driver()
        is_known = driver.is_finished or driver.input.known_from <= self.source.length
        return driver.input.codec.name if is_known else None

    @cython.critical_section
    def add(self, chunk):
        self.driver().input.check(chunk)
        self.feed(chunk, False)

    @cython.critical_section
    def close(self):
        if not self.driver().is_finished:
            self.feed(None, True)
        return checked_document(self.tree, self.strict)

    @cython.critical_section
    def parse(self, source):
        return checked_document(self.read(source), self.strict)

    cdef Tree read(self, source):
        from tagloom._sources import chunks_of, known_size

        chunks = [source] if is_chunk(source) else chunks_of(source)
        check_tree_input(self.driver(), known_size(source))
        for chunk in chunks:
            self.add(chunk)
        self.feed(None, True)
        return self.tree

    cdef int feed(self, chunk, bint is_last) except -1:
        cdef Driver driver = self.driver()
        driver.enter()
        try:
            self.take(driver, driver.input.push(chunk, is_last), is_last)
            if is_last and driver.context.status == c.TL_OK:
                self.finish(driver)
        except BaseException as error:
            driver.fail(error)
        driver.leave()
        if is_last:
            driver.is_finished = True
            driver.release()
        return 0

    cdef int take(self, Driver driver, bytes data, bint is_last) except -1:
        """Unlike a stream's, this input forgets nothing: the tree's positions need it all."""
        check_tree_input(driver, self.source.length + len(data) + held_by_transcoder(driver.input))
        c.tl_buffer_append(&self.source, view_of(data))
        if self.source.failed:
            raise MemoryError
        tl_dom_set_source(&self.tree.dom, c.tl_buffer_bytes(&self.source))
        self.tree.codec = driver.input.codec
        build_from(driver, data, is_last)
        return 0

    cdef int finish(self, Driver driver) except -1:
        cdef Page page = page_of(driver, taken(&self.source))
        tl_dom_set_source(&self.tree.dom, view_of(page.data))
        tl_dom_sink_finish(&self.sink)
        self.tree.parsed_count = self.tree.dom.count
        self.tree.page = page
        return 0
