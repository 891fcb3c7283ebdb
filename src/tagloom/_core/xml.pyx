"""Nodes as XML: see core/xml/xml.h."""

from tagloom._core cimport c
from tagloom._core.c cimport tl_buffer
from tagloom._core.dom cimport hold_tree_of, let_go_of_tree, node_beside, tl_dom, tl_node_id
from tagloom._core.source cimport copy_of


cdef extern from "xml/xml.h":
    void tl_write_xml(const tl_dom *dom, tl_node_id top, tl_buffer *out, tl_buffer *odd)


def as_xml(nodes):
    """The nodes in UTF-8 within an element named x, and the odd ones among and under them."""
    cdef tl_buffer out = tl_buffer(NULL, 0, 0, False)
    cdef list odd = []
    try:
        c.tl_buffer_append(&out, c.tl_bytes_of(b"<x>"))
        for node in nodes:
            odd += write(node, &out)
        c.tl_buffer_append(&out, c.tl_bytes_of(b"</x>"))
        if out.failed:
            raise MemoryError
        return copy_of(c.tl_buffer_bytes(&out)), odd
    finally:
        c.tl_buffer_free(&out)


cdef list write(node, tl_buffer *out):
    cdef tl_buffer odd = tl_buffer(NULL, 0, 0, False)
    cdef tl_node_id id = 0
    cdef const tl_dom *dom = hold_tree_of(node, &id)
    try:
        tl_write_xml(dom, id, out, &odd)
        if odd.failed:
            raise MemoryError
        count = odd.length // sizeof(tl_node_id)
        return [node_beside(node, (<tl_node_id *>odd.data)[index]) for index in range(count)]
    finally:
        c.tl_buffer_free(&odd)
        let_go_of_tree(node)
