# The one Python object that a node has at a time, made when it is asked for.
#
# The tree only borrows these objects. Without a GIL, one thread may look an object up while another
# drops its last reference. So both do it in a critical section on the tree, and an object that is
# dying is not revived but replaced.

from cpython.object cimport Py_TPFLAGS_BASETYPE, PyTypeObject, destructor, newfunc
from cpython.ref cimport Py_DECREF


cdef extern from "Python.h":
    """
    #if PY_VERSION_HEX < 0x030E0000
    #define PyUnstable_EnableTryIncRef(object) ((void)0)
    #define PyUnstable_TryIncRef(object) (Py_REFCNT(object) > 0 && (Py_INCREF(object), 1))
    #endif
    #define tl_forbid_vectorcall(type) ((type)->tp_vectorcall = NULL)
    """
    void PyUnstable_EnableTryIncRef(PyObject *borrowed)
    bint PyUnstable_TryIncRef(PyObject *borrowed)
    void PyObject_GC_UnTrack(void *container)
    void tl_forbid_vectorcall(PyTypeObject *cls)


cdef inline Node revived(PyObject *borrowed):
    if borrowed == NULL or not PyUnstable_TryIncRef(borrowed):
        return None
    cdef Node node = <Node>borrowed
    Py_DECREF(node)
    return node


cdef inline Node new_node(int kind):
    if kind == TL_NODE_ELEMENT:
        return <Node>Element.__new__(Element)
    if kind == TL_NODE_TEXT:
        return <Node>Text.__new__(Text)
    if kind == TL_NODE_COMMENT:
        return <Node>Comment.__new__(Comment)
    if kind == TL_NODE_DOCUMENT:
        return <Node>Document.__new__(Document)
    if kind == TL_NODE_DOCTYPE:
        return <Node>Doctype.__new__(Doctype)
    if kind == TL_NODE_CRUFT:
        return <Node>Cruft.__new__(Cruft)
    return <Node>Instruction.__new__(Instruction)


cdef inline PyObject **place_of_object(Tree tree, tl_node_id id) noexcept:
    """The document has its own, so that a parse needs no table."""
    return &tree.objects[id] if id else &tree.document


cdef Node node_at(Tree tree, tl_node_id id):
    cdef Node node, rival
    tree.steady()
    try:
        with cython.critical_section(tree):
            if id and id >= tree.object_capacity:
                tree.reserve_objects()
            node = revived(place_of_object(tree, id)[0])
        if node is not None:
            return node
        node = new_node(tree.dom.nodes[id].kind)
        node.tree = tree
        node.id = id
        PyUnstable_EnableTryIncRef(<PyObject *>node)
        with cython.critical_section(tree):
            # Making a document can start the collector, and a finalizer can ask for it too.
            rival = None if id else revived(tree.document)
            if rival is not None:
                return rival
            place_of_object(tree, id)[0] = <PyObject *>node
        return node
    finally:
        tree.unsteady()


cdef inline bint stand_for(Node spare, tl_node_id id) noexcept:
    """Gives an object that nobody holds to a node of its kind that has none. It needs a GIL."""
    cdef PyObject **objects = spare.tree.objects
    if id >= spare.tree.object_capacity or objects[id] != NULL:
        return False
    objects[id], objects[spare.id] = <PyObject *>spare, NULL
    spare.id = id
    return True


cdef inline Document document_of(Tree tree):
    return <Document>node_at(tree, TL_DOCUMENT)


cdef inline Node node_or_none(Tree tree, tl_node_id id):
    return node_at(tree, id) if id else None


cdef inline void forget(Tree tree, tl_node_id id, PyObject *dying) noexcept:
    if tree is not None:
        with cython.critical_section(tree):
            if place_of_object(tree, id)[0] == dying:
                place_of_object(tree, id)[0] = NULL


# A __dealloc__ method would be too late: Cython lends the object a reference while that runs.
cdef destructor free_node = (<PyTypeObject *>Node).tp_dealloc
cdef destructor free_document = (<PyTypeObject *>Document).tp_dealloc


cdef void forget_and_free(PyObject *dying) noexcept:
    cdef bint is_document = dying.ob_type == <PyTypeObject *>Document
    if is_document:
        PyObject_GC_UnTrack(dying)
    forget((<Node>dying).tree, (<Node>dying).id, dying)
    (<void (*)(PyObject *) noexcept>(free_document if is_document else free_node))(dying)


cdef object refuse_new(PyTypeObject *_cls, PyObject *_arguments, PyObject *_keywords):
    raise TypeError(
        "nodes cannot be made directly; use tagloom.parse, or a Document's "
        "create_element, create_text and create_comment"
    )


cdef int seal(type cls) except -1:
    """This module calls the constructors that Cython wrote directly. Python code cannot."""
    cdef PyTypeObject *slots = <PyTypeObject *>cls
    if cls is not Document and slots.tp_basicsize != (<PyTypeObject *>Node).tp_basicsize:
        raise SystemError(f"{cls.__name__} has fields that free_node would not free")
    slots.tp_flags &= ~Py_TPFLAGS_BASETYPE
    slots.tp_new = <newfunc>refuse_new
    slots.tp_dealloc = <destructor>forget_and_free
    tl_forbid_vectorcall(slots)
    for subclass in cls.__subclasses__():
        seal(subclass)
    return 0


seal(Node)
