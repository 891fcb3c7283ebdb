# What the nodes of one document share, and the lock that guards it.

from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.ref cimport PyObject

from tagloom._core.source cimport FREE_THREADED


cdef extern from "pythread.h":
    """
    #define tl_load_shared(address) __atomic_load_n(address, __ATOMIC_RELAXED)
    #define tl_store_shared(address, value) __atomic_store_n(address, value, __ATOMIC_RELAXED)
    """
    unsigned long PyThread_get_thread_ident()
    unsigned long tl_load_shared(const unsigned long *address)
    void tl_store_shared(unsigned long *address, unsigned long value)


cdef tl_buffer EMPTY


@cython.final
@cython.no_gc
@cython.internal
cdef class Tree:
    cdef tl_dom dom
    cdef Driver driver  # it owns the context
    cdef Page page  # None until the source has ended
    cdef Codec codec
    cdef tuple fragment  # the name and namespace of a fragment's context, or None
    cdef size_t parsed_count  # later nodes were created by edits
    cdef bint is_edited
    cdef tl_history history

    # The Python object of each node that has one now, borrowed, so that `is` tells nodes apart.
    cdef PyObject *document
    cdef PyObject **objects
    cdef size_t object_capacity

    cdef dict forms  # the id of each parsed control's form, found on first use
    cdef dict attributes  # by id, of the last few elements whose attributes were read in full

    cdef dict drafts  # by id: edits to long tags, which `hold` puts into their bytes; or None

    # What queries, and what other modules, have found out since the last edit; or None.
    cdef object searches
    cdef dict notes
    cdef dict lasting_notes  # since an element was last renamed

    # A lock that its holder may take again. Under a GIL, these fields are all that it takes,
    # until a second thread has to wait.
    cdef unsigned long holder  # 0 for none
    cdef size_t holds, waiters
    cdef cython.pymutex mutex
    cdef bint holder_has_mutex

    def __dealloc__(self):
        tl_dom_free(&self.dom)
        tl_history_free(&self.history)
        PyMem_Free(self.objects)

    cdef inline void hold(self) noexcept:
        self.lock()
        if self.drafts is not None and self.holds == 1:
            settle_drafts(self)

    cdef inline void lock(self) noexcept:
        """Keeps other threads out. Even a GIL cannot, as a call may run Python code midway."""
        cdef unsigned long thread = PyThread_get_thread_ident()
        if tl_load_shared(&self.holder) != thread:
            if FREE_THREADED:
                self.mutex.acquire()
                self.holder_has_mutex = True
            elif self.holds or self.waiters:
                self.wait_under_gil()
            tl_store_shared(&self.holder, thread)
        self.holds += 1

    cdef void wait_under_gil(self) noexcept:
        if not (self.holder_has_mutex or self.waiters):
            self.mutex.acquire()  # for the holder, who has so far needed none
            self.holder_has_mutex = True
        self.waiters += 1
        self.mutex.acquire()
        self.waiters -= 1
        self.holder_has_mutex = True

    cdef int hold_to_edit(self, bint keeps_drafts=False) except -1:
        if tl_load_shared(&self.holder) == PyThread_get_thread_ident():
            raise RuntimeError("a document cannot be edited from within one of its own methods")
        if keeps_drafts:
            self.lock()
        else:
            self.hold()
        tl_history_begin(&self.history, &self.dom)
        self.is_edited = True
        self.searches = self.notes = None
        return 0

    cdef inline void let_go(self) noexcept:
        self.holds -= 1
        if self.holds == 0:
            tl_store_shared(&self.holder, 0)
            if self.holder_has_mutex:
                self.holder_has_mutex = False
                self.mutex.release()

    cdef inline void steady(self) noexcept:
        """As `hold`, for steps that run no Python code, and for which a GIL is enough."""
        if FREE_THREADED:
            self.lock()

    cdef inline void unsteady(self) noexcept:
        if FREE_THREADED:
            self.let_go()

    cdef inline tl_node node(self, tl_node_id id) noexcept:
        """A copy, since an edit may move the nodes."""
        self.steady()
        cdef tl_node node = self.dom.nodes[id]
        self.unsteady()
        return node

    cdef str string(self, tl_bytes utf8, const tl_buffer *buffer):
        """Text that the core has made with the help of a buffer."""
        if buffer.failed:
            raise MemoryError
        return self.codec.string(utf8)

    cdef str text(self, tl_node_id id):
        cdef tl_buffer scratch = EMPTY
        self.hold()
        try:
            return self.string(tl_dom_text(&self.dom, id, &scratch), &scratch)
        finally:
            c.tl_buffer_free(&scratch)
            self.let_go()

    cdef str html(self, tl_node_id id, bint only_inner):
        cdef tl_buffer out = EMPTY
        self.hold()
        try:
            tl_dom_serialize(&self.dom, id, only_inner, &out)
            return self.string(c.tl_buffer_bytes(&out), &out)
        finally:
            c.tl_buffer_free(&out)
            self.let_go()

    cdef str start_tag_html(self, tl_node_id id):
        cdef tl_buffer out = EMPTY
        self.hold()
        try:
            tl_dom_serialize_start(&self.dom, id, &out)
            return self.string(c.tl_buffer_bytes(&out), &out)
        finally:
            c.tl_buffer_free(&out)
            self.let_go()

    cdef str name(self, tl_node_id id):
        cdef tl_node *node
        self.steady()
        try:
            node = &self.dom.nodes[id]
            return element_name(
                &self.dom.context.names, node.name, <tl_namespace>node.space, self.codec
            )
        finally:
            self.unsteady()

    cdef list children(self, tl_node_id parent):
        """The ids of a node's children. The caller holds the tree."""
        cdef list ids = []
        cdef tl_node_id id = self.dom.nodes[parent].first_child
        while id:
            ids.append(id)
            id = self.dom.nodes[id].next
        return ids

    cdef int reserve_objects(self) except -1:
        cdef size_t capacity = max(self.dom.count, 2 * self.object_capacity)
        cdef PyObject **objects = <PyObject **>PyMem_Realloc(
            self.objects, capacity * sizeof(PyObject *)
        )
        if objects == NULL:
            raise MemoryError
        memset(
            objects + self.object_capacity,
            0,
            (capacity - self.object_capacity) * sizeof(PyObject *),
        )
        self.objects = objects
        self.object_capacity = capacity
        return 0


cdef inline tl_namespace space_of(Tree tree, tl_node_id element) noexcept:
    return <tl_namespace>tree.node(element).space


cdef inline bint has_flag(Tree tree, tl_node_id id, unsigned flags) noexcept:
    return tree.node(id).flags & flags != 0
