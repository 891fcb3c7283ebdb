# cython: auto_pickle=False
"""Holds a compiled XPath expression, and runs it: see core/xpath/xpath.h."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport uint8_t, uint32_t

from tagloom._core cimport c
from tagloom._core.c cimport c_bool, tl_buffer, tl_bytes
from tagloom._core.dom cimport (
    TL_NODE_TEXT,
    catalog_of_tree,
    hold_tree_of,
    let_go_of_tree,
    node_beside,
    page_of_tree,
    tl_dom,
    tl_node_id,
)
from tagloom._core.source cimport Codec, utf8_of, view_of


cdef extern from "xpath/xpath.h":
    enum:
        TL_XPATH_NODES
        TL_XPATH_STRING
        TL_XPATH_NUMBER

    ctypedef enum tl_key_kind:
        pass

    ctypedef struct tl_catalog:
        pass

    ctypedef struct tl_operation:
        uint8_t kind, type, axis, test, relation
        c_bool is_constant
        uint32_t first_operand, operand_count, plain_count, last_position, key
        double number
        tl_bytes text

    ctypedef struct tl_xpath_program:
        const tl_operation *operations
        const uint32_t *operands
        size_t count

    ctypedef struct tl_xpath_node:
        tl_node_id id
        uint32_t name_start

    ctypedef struct tl_xpath_value:
        double number
        tl_buffer text
        tl_xpath_node *nodes
        size_t node_count

    ctypedef struct tl_xpath_query:
        const tl_dom *dom
        const tl_xpath_program *program
        const tl_xpath_value *variables
        tl_catalog *catalog
        c_bool (*call)(void *, const tl_operation *, const tl_bytes *, tl_buffer *) noexcept
        void *client

    uint32_t tl_key_of(tl_key_kind kind, tl_bytes text)
    c.tl_status tl_xpath_run(const tl_xpath_query *query, tl_node_id id, tl_xpath_value *result)
    void tl_xpath_value_free(tl_xpath_value *value)
    tl_bytes tl_xpath_string_value(const tl_dom *dom, tl_xpath_node node, tl_buffer *scratch)


cdef void *allocate(size_t count, size_t size) except NULL:
    cdef void *block = PyMem_Calloc(count + 1, size)
    if block == NULL:
        raise MemoryError
    return block


@cython.final
@cython.no_gc
cdef class Program:
    """A compiled expression. It never changes."""

    cdef tl_xpath_program program
    cdef list texts, callbacks

    def __cinit__(self, list rows not None):
        cdef tl_operation *operation
        cdef uint32_t used = 0
        cdef uint32_t *operands
        self.program.operations = <tl_operation *>allocate(len(rows), sizeof(tl_operation))
        self.program.operands = operands = <uint32_t *>allocate(
            sum([len(row.operands) for row in rows]), sizeof(uint32_t)
        )
        self.texts = [utf8_of(row.text) for row in rows]
        self.callbacks = [row.callback for row in rows]
        for row, text in zip(rows, self.texts):
            operation = <tl_operation *>&self.program.operations[self.program.count]
            self.program.count += 1
            operation.kind, operation.type = row.kind, row.type
            operation.axis, operation.test = row.axis, row.test
            operation.relation, operation.is_constant = row.relation, row.is_constant
            operation.plain_count, operation.last_position = row.plain_count, row.last_position
            operation.number, operation.text = row.number, view_of(text)
            operation.first_operand, operation.operand_count = used, len(row.operands)
            for operand in row.operands:
                operands[used] = operand
                used += 1
            if row.key is not None:
                text = utf8_of(row.key[1])
                operation.key = tl_key_of(<tl_key_kind><int>row.key[0], view_of(text))

    def __dealloc__(self):
        PyMem_Free(<void *>self.program.operations)
        PyMem_Free(<void *>self.program.operands)

    def run(self, node, tuple values not None):
        """The result for a context node, and values of the types that it was compiled for."""
        cdef Run run = Run.__new__(Run)
        cdef tl_node_id id = 0
        run.program, run.node, run.codec = self, node, page_of_tree(node).codec
        if values:
            run.take(values)
        run.query.dom = hold_tree_of(node, &id)
        try:
            return run.result_from(id)
        finally:
            let_go_of_tree(node)


@cython.final
@cython.no_gc
@cython.internal
cdef class Run:
    cdef Program program
    cdef Codec codec
    cdef object node, catalog_keeper, error
    cdef tl_xpath_query query
    cdef tl_xpath_value *variables
    cdef size_t variable_count
    cdef tl_xpath_value result

    def __dealloc__(self):
        for index in range(self.variable_count):
            tl_xpath_value_free(&self.variables[index])
        PyMem_Free(self.variables)
        tl_xpath_value_free(&self.result)

    cdef int take(self, tuple values) except -1:
        cdef tl_xpath_value *variable
        self.variables = <tl_xpath_value *>allocate(len(values), sizeof(tl_xpath_value))
        for value in values:
            variable = &self.variables[self.variable_count]
            self.variable_count += 1
            if isinstance(value, str):
                text = utf8_of(str.__str__(value))
                c.tl_buffer_append(&variable.text, view_of(text))
                if variable.text.failed:
                    raise MemoryError
            elif isinstance(value, (int, float)):
                variable.number = value
            else:
                self.take_nodes(variable, tuple(value))
        return 0

    cdef int take_nodes(self, tl_xpath_value *variable, tuple nodes) except -1:
        variable.nodes = <tl_xpath_node *>c.tl_allocate_zeroed(
            (len(nodes) + 1) * sizeof(tl_xpath_node)
        )
        if variable.nodes == NULL:
            raise MemoryError
        for node in nodes:
            if node.document is not self.node.document:
                raise ValueError(f"a variable holds {node!r}, which is of another document")
            hold_tree_of(node, &variable.nodes[variable.node_count].id)
            let_go_of_tree(node)
            variable.node_count += 1
        return 0

    cdef object result_from(self, tl_node_id id):
        cdef const tl_xpath_program *program = &self.program.program
        cdef uint8_t kind = program.operations[program.count - 1].type
        self.query.program, self.query.variables = program, self.variables
        self.catalog_keeper = catalog_of_tree(self.node, <void **>&self.query.catalog)
        self.query.call, self.query.client = call_back, <void *>self
        if tl_xpath_run(&self.query, id, &self.result) != c.TL_OK:
            error, self.error = self.error, None
            raise MemoryError if error is None else error
        if kind == TL_XPATH_NODES:
            return [self.item(self.result.nodes[i]) for i in range(self.result.node_count)]
        if kind == TL_XPATH_STRING:
            return self.codec.string(c.tl_buffer_bytes(&self.result.text))
        if kind == TL_XPATH_NUMBER:
            return self.result.number
        return self.result.number != 0

    cdef object item(self, tl_xpath_node found):
        if not found.name_start and self.query.dom.nodes[found.id].kind != TL_NODE_TEXT:
            return node_beside(self.node, found.id)
        cdef tl_bytes text = tl_xpath_string_value(self.query.dom, found, &self.result.text)
        if self.result.text.failed:
            raise MemoryError
        return self.codec.string(text)


cdef c_bool call_back(
    void *client, const tl_operation *operation, const tl_bytes *arguments, tl_buffer *out
) noexcept:
    cdef Run run = <Run>client
    try:
        PyErr_CheckSignals()
        if operation != NULL:
            function = run.program.callbacks[operation - run.query.program.operations]
            strings = [run.codec.string(arguments[i]) for i in range(operation.operand_count)]
            result = utf8_of(function(*strings))
            c.tl_buffer_append(out, view_of(result))
        return True
    except BaseException as error:
        run.error = error
        return False
