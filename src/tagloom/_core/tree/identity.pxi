# The one Python object that a node has at a time, made when it is asked for.

from cpython.object cimport Py_TPFLAGS_BASETYPE, PyTypeObject


cdef extern from "Python.h":
    int PyGC_Disable()
    int PyGC_Enable()


# Set for the making of one object, which then gets its tree. So Python code can make none.
cdef bint is_making_node = False


cdef Document document_of(Tree tree):
    global is_making_node
    cdef Document document
    if tree.document != NULL:
        return <Document>tree.document
    cdef bint was_collecting = PyGC_Disable()  # No finalizer may come between these steps.
    is_making_node = True
    try:
        document = Document.__new__(Document)
    finally:
        is_making_node = False
        if was_collecting:
            PyGC_Enable()
    document.tree = tree
    tree.document = <PyObject *>document
    return document


cdef inline Node new_node(int kind):
    if kind == TL_NODE_ELEMENT:
        return Element.__new__(Element)
    if kind == TL_NODE_TEXT:
        return Text.__new__(Text)
    if kind == TL_NODE_COMMENT:
        return Comment.__new__(Comment)
    if kind == TL_NODE_DOCTYPE:
        return Doctype.__new__(Doctype)
    if kind == TL_NODE_CRUFT:
        return Cruft.__new__(Cruft)
    return Instruction.__new__(Instruction)


cdef Node node_at(Tree tree, tl_node_id id):
    global is_making_node
    cdef Node node
    if id == TL_DOCUMENT:
        return document_of(tree)
    if id >= tree.object_capacity:
        tree.reserve_objects()
    if tree.objects[id] != NULL:
        return <Node>tree.objects[id]
    is_making_node = True
    try:
        node = new_node(tree.dom.nodes[id].kind)
    finally:
        is_making_node = False
    node.tree = tree
    node.id = id
    tree.objects[id] = <PyObject *>node
    return node


cdef inline Node node_or_none(Tree tree, tl_node_id id):
    return node_at(tree, id) if id else None


# The finalizer of a Python subclass would get to see an object that was refused its tree.
(<PyTypeObject *>Node).tp_flags &= ~Py_TPFLAGS_BASETYPE
(<PyTypeObject *>Container).tp_flags &= ~Py_TPFLAGS_BASETYPE
