# cython: auto_pickle=False
"""The sink that builds a client's own tree, through a tagloom.TreeHandler."""

cimport cython
from libc.stdint cimport uint64_t

from tagloom._core cimport c
from tagloom._core.c cimport tl_element, tl_fragment, tl_handle, tl_place, tl_sink, tl_token
from tagloom._core.events cimport EventDriver, method_of
from tagloom._core.source cimport Token, attributes_of, element_name

from tagloom._core.dom import NAMESPACES, QUIRKS_MODES, fragment_context


cdef extern from "tables.h":
    enum:
        TL_SCRIPT
        TL_SELECTEDCONTENT
        TL_TEMPLATE


ctypedef struct DriverLink:
    tl_sink sink
    void *driver


@cython.final
@cython.internal
cdef class Held:
    """An element that the builder can still name."""

    cdef object node
    cdef object container  # takes its children: the node itself, or a template's contents
    cdef Py_ssize_t references
    cdef bint is_script, is_empty, is_template
    # The parser sometimes empties an element. These tell whether that has put this one out.
    cdef Shelf shelf, own_shelf

    cdef inline bint has_parent(self) noexcept:
        return self.shelf is None or not self.shelf.is_cleared


@cython.final
@cython.internal
@cython.no_gc
cdef class Shelf:
    """The children that a selectedcontent has, until a copy of an option replaces them."""

    cdef bint is_cleared


@cython.final
cdef class TreeDriver(EventDriver):
    cdef DriverLink link
    cdef object handler, document
    cdef object create_element, append, ref, unref
    cdef object set_quirks_mode, associate_form, set_encoding, finish_script
    cdef tuple fragment
    cdef list held, unused_handles  # a handle is an index in `held`
    cdef tl_handle scrap  # outside the tree; takes what a selectedcontent loses

    def __init__(
        self, handler, context, events, tuple options, bint strict, content_model, last_start_tag
    ):
        if self.handler is not None:
            raise RuntimeError("the parser is set up already; make a new parser")
        self.fragment = None if context is None else fragment_context(context)
        self.handler = handler
        self.create_element, self.append = handler.create_element, handler.append
        self.ref, self.unref = method_of(handler, "ref"), method_of(handler, "unref")
        self.set_quirks_mode = method_of(handler, "set_quirks_mode")
        self.associate_form = method_of(handler, "associate_form")
        self.set_encoding = method_of(handler, "set_encoding")
        self.finish_script = method_of(handler, "finish_script")
        connect(&self.link, self)
        cdef Held top = Held.__new__(Held)
        top.node = top.container = self.document = handler.create_document()
        self.held, self.unused_handles = [top], []
        EventDriver.__init__(self, events, options, strict, content_model, last_start_tag)

    def __del__(self):
        self.drop_all()

    cdef tl_sink *sink(self) except? NULL:
        return &self.link.sink

    cdef object result(self):
        return self.document

    cdef int start(self, tl_sink *sink, const tl_fragment *_none) except -1:
        if self.fragment is None:
            return EventDriver.start(self, sink, NULL)
        cdef tl_fragment fragment = tl_fragment(self.atom(self.fragment[0]), self.fragment[1])
        return EventDriver.start(self, sink, &fragment)

    cdef void release(self) noexcept:
        EventDriver.release(self)
        self.drop_all()

    cdef int _read(self, const tl_token *token) except -1:
        if self.set_encoding is not None and (
            token.offset + token.raw.length > self.input.known_from or token.kind == c.TL_TOKEN_END
        ):
            set_encoding, self.set_encoding = self.set_encoding, None
            set_encoding(self.input.codec.name)
        EventDriver._read(self, token)
        if token.kind == c.TL_TOKEN_END and self.scrap and self.context.status == c.TL_OK:
            self.let_go(self.scrap)
        return 0

    # References. Each is on record from the return of its `ref` to the call of its `unref`.

    cdef tl_handle hold(self, node) except 0:
        cdef Held held = Held.__new__(Held)
        cdef tl_handle handle = self.unused_handles.pop() if self.unused_handles else len(self.held)
        if handle == <tl_handle>len(self.held):
            self.held.append(None)
        if self.ref is not None:
            self.ref(node)
        held.node = held.container = node
        held.references = 1
        self.held[handle] = held
        return handle

    cdef int let_go(self, tl_handle handle) except -1:
        cdef Held held = self.held[handle]
        held.references -= 1
        if held.references == 0 and handle:
            self.unused_handles.append(handle)
            self.held[handle] = None
            self.unreference(held)
        return 0

    cdef int unreference(self, Held held) except -1:
        if self.unref is not None:
            try:
                if held.is_template:
                    self.unref(held.container)
            finally:
                self.unref(held.node)
        return 0

    cdef void drop_all(self) noexcept:
        held, self.held = self.held, None
        while held is not None and len(held) > 1:
            self.drop(held.pop())

    cdef void drop(self, Held held) noexcept:
        """The parse is over, so an exception is only reported."""
        if held is not None:
            self.unreference(held)

    # What the builder does.

    cdef inline Held at(self, tl_handle handle):
        return <Held>self.held[handle]

    cdef Shelf insert(self, tl_place place, child):
        if place.before and self.at(place.before).has_parent():
            self.handler.insert_before(self.at(place.before).node, child)
            return self.at(place.before).shelf
        self.append(self.at(place.parent).container, child)
        return self.at(place.parent).own_shelf

    cdef tl_handle open_element(self, tl_place place, const tl_element *element) except 0:
        cdef c.tl_namespace space = <c.tl_namespace>element.space
        cdef tl_handle handle = self.hold(
            self.create_element(
                element_name(&self.context.names, element.name, space, self.input.codec),
                NAMESPACES[space],
                self.attributes(element.tag, space),
            )
        )
        cdef Held held = self.at(handle)
        held.is_script = element.name == TL_SCRIPT and space != c.TL_NAMESPACE_MATHML
        held.is_empty = element.is_empty
        if space == c.TL_NAMESPACE_HTML:
            if element.name == TL_SELECTEDCONTENT:
                held.own_shelf = Shelf.__new__(Shelf)
            elif element.name == TL_TEMPLATE and not self.context.syntax.keep_case:
                contents = self.handler.template_contents(held.node)
                if self.ref is not None:
                    self.ref(contents)
                held.container, held.is_template = contents, True
        if element.wraps_siblings:
            self.handler.move_children(self.at(place.parent).container, held.node)
        held.shelf = self.insert(place, held.node)
        return handle

    cdef dict attributes(self, const tl_token *tag, c.tl_namespace space):
        return {} if tag == NULL else attributes_of(&self.context, self.input.codec, tag.raw, space)

    cdef int close_element(self, tl_handle handle, bint has_end_tag) except -1:
        cdef Held held = self.at(handle)
        if held.is_script and (has_end_tag or held.is_empty):
            held.references += 1
            self.schedule(run_script, (self, handle))
        return 0

    cdef int insert_leaf(self, tl_place place, const tl_token *token) except -1:
        cdef Token copy
        if token.kind == c.TL_TOKEN_TEXT or token.kind == c.TL_TOKEN_COMMENT:
            text = self.input.codec.decode(c.tl_token_content(token), token.decoding)
            if token.kind == c.TL_TOKEN_COMMENT:
                self.insert_node(place, self.handler.create_comment(text))
            elif text:
                self.insert(place, text)
            elif self.engine is not None:  # "</>", which a grammar keeps
                self.insert_cruft(place, token)
            return 0
        copy = self.make_token(token)
        if token.kind == c.TL_TOKEN_DOCTYPE:
            parts = [part or "" for part in (copy.name, copy.public_id, copy.system_id)]
            return self.insert_node(place, self.handler.create_doctype(*parts))
        return self.insert_node(place, self.handler.create_instruction(copy.name, copy.text))

    cdef int insert_cruft(self, tl_place place, const tl_token *token) except -1:
        source = self.input.codec.decode(token.raw, c.TL_DECODE_RAW)
        return self.insert_node(place, self.handler.create_cruft(source))

    cdef int insert_node(self, tl_place place, node) except -1:
        cdef tl_handle handle = self.hold(node)
        self.insert(place, node)
        return self.let_go(handle)

    cdef int move(self, tl_handle element, tl_place place) except -1:
        cdef Held held = self.at(element)
        self.handler.remove(held.node)
        held.shelf = self.insert(place, held.node)
        return 0

    cdef int mirror(self, tl_handle option, tl_handle selectedcontent) except -1:
        cdef Held target = self.at(selectedcontent)
        cdef tl_handle copy = self.hold(self.handler.clone(self.at(option).node)) if option else 0
        if not self.scrap:
            self.scrap = self.hold(self.create_element("selectedcontent", NAMESPACES[0], {}))
        self.handler.move_children(target.node, self.at(self.scrap).node)
        target.own_shelf.is_cleared = True
        target.own_shelf = Shelf.__new__(Shelf)
        if not copy:
            return 0
        self.handler.move_children(self.at(copy).node, target.node)
        return self.let_go(copy)


@cython.nonecheck(True)
def run_script(tuple job):
    """Runs between tokens, where the handler may pause the parser or insert markup."""
    cdef TreeDriver driver = job[0]
    driver.finish_script(driver.at(job[1]).node)
    driver.let_go(job[1])


# The builder's way into a TreeDriver. An exception fails the parse, which raises it again.


cdef void connect(DriverLink *link, TreeDriver driver) noexcept:
    link.driver = <void *>driver
    link.sink.open = on_open
    link.sink.leaf = on_leaf
    link.sink.cruft = on_cruft
    link.sink.move = on_move
    link.sink.detach = on_detach
    link.sink.add_attributes = on_add_attributes
    link.sink.mirror = on_mirror
    link.sink.retain = on_retain
    link.sink.release = on_release
    if driver.finish_script is not None:
        link.sink.close = on_close
    if driver.set_quirks_mode is not None:
        link.sink.set_quirks = on_set_quirks
    if driver.associate_form is not None:
        link.sink.associate_form = on_associate_form


cdef inline TreeDriver driver_of(tl_sink *sink):
    return <TreeDriver>(<DriverLink *>sink).driver


cdef tl_handle on_open(tl_sink *sink, tl_place place, const tl_element *element) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        return driver.open_element(place, element)
    except BaseException as error:
        driver.fail(error)
        return 0


cdef void on_close(
    tl_sink *sink, tl_handle element, const tl_token *end_tag, uint64_t _offset
) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.close_element(element, end_tag != NULL)
    except BaseException as error:
        driver.fail(error)


cdef void on_leaf(tl_sink *sink, tl_place place, const tl_token *token) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.insert_leaf(place, token)
    except BaseException as error:
        driver.fail(error)


cdef void on_cruft(tl_sink *sink, tl_place place, const tl_token *token) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.insert_cruft(place, token)
    except BaseException as error:
        driver.fail(error)


cdef void on_move(tl_sink *sink, tl_handle element, tl_place place) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.move(element, place)
    except BaseException as error:
        driver.fail(error)


cdef void on_detach(tl_sink *sink, tl_handle element) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.handler.remove(driver.at(element).node)
    except BaseException as error:
        driver.fail(error)


cdef void on_add_attributes(tl_sink *sink, tl_handle element, const tl_token *tag) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        attributes = driver.attributes(tag, c.TL_NAMESPACE_HTML)
        driver.handler.add_attributes(driver.at(element).node, attributes)
    except BaseException as error:
        driver.fail(error)


cdef void on_mirror(tl_sink *sink, tl_handle option, tl_handle selectedcontent) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.mirror(option, selectedcontent)
    except BaseException as error:
        driver.fail(error)


cdef void on_set_quirks(tl_sink *sink, c.tl_quirks quirks) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.set_quirks_mode(QUIRKS_MODES[quirks])
    except BaseException as error:
        driver.fail(error)


cdef void on_associate_form(tl_sink *sink, tl_handle element, tl_handle form) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.associate_form(driver.at(element).node, driver.at(form).node)
    except BaseException as error:
        driver.fail(error)


cdef void on_retain(tl_sink *sink, tl_handle element) noexcept:
    cdef Held held = driver_of(sink).at(element)
    held.references += 1


cdef void on_release(tl_sink *sink, tl_handle element) noexcept:
    cdef TreeDriver driver = driver_of(sink)
    try:
        driver.let_go(element)
    except BaseException as error:
        driver.fail(error)
