# What the nodes of one document share, and the lock that guards it.

from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.ref cimport PyObject

from time import sleep


cdef extern from "pythread.h":
    unsigned long PyThread_get_thread_ident()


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

    # The Python object of each node that has one now, borrowed, so that `is` tells nodes apart.
    cdef PyObject *document
    cdef PyObject **objects
    cdef size_t object_capacity

    cdef dict forms  # the id of each parsed control's form, found on first use
    cdef dict attributes  # by id, of the last few elements whose attributes were read in full

    # What queries, and what other modules, have found out since the last edit; or None.
    cdef object searches
    cdef dict notes
    cdef dict lasting_notes  # since an element was last renamed

    cdef unsigned long holder
    cdef size_t holds

    def __dealloc__(self):
        tl_dom_free(&self.dom)
        PyMem_Free(self.objects)

    cdef inline int hold(self) except -1:
        """Keeps edits out. The GIL cannot: a codec or a finalizer may run while C is reading."""
        cdef unsigned long thread = PyThread_get_thread_ident()
        while self.holds and self.holder != thread:
            sleep(1e-5)
        self.holder = thread
        self.holds += 1
        return 0

    cdef int hold_to_edit(self) except -1:
        if self.holds and self.holder == PyThread_get_thread_ident():
            raise RuntimeError("a document cannot be edited from within one of its own methods")
        self.hold()
        self.is_edited = True
        self.searches = self.notes = None
        return 0

    cdef inline void let_go(self) noexcept:
        self.holds -= 1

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
        cdef tl_name name = self.dom.nodes[id].name
        cdef tl_namespace space = space_of(self, id)
        self.hold()
        try:
            return element_name(&self.dom.context.names, name, space, self.codec)
        finally:
            self.let_go()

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
    return <tl_namespace>tree.dom.nodes[element].space


cdef inline bint has_flag(Tree tree, tl_node_id id, unsigned flags) noexcept:
    return tree.dom.nodes[id].flags & flags != 0
