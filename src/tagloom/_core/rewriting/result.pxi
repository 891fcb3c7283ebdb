# The output, as it is gathered for Python.

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, _PyBytes_Resize
from cpython.ref cimport Py_CLEAR, PyObject
from libc.string cimport memcpy

from tagloom._core import hooks


cdef extern from "Python.h":
    PyObject *new_bytes "PyBytes_FromStringAndSize"(const char *, Py_ssize_t) except NULL


@cython.final
@cython.internal
@cython.no_gc
cdef class Result:
    cdef PyObject *buffer  # a bytes object that nothing else has seen yet
    cdef size_t size, capacity, expected_size
    cdef object joiner  # once something has been transcoded

    def __dealloc__(self):
        Py_CLEAR(self.buffer)

    cdef inline int append(self, tl_bytes data) except -1:
        if data.length > self.capacity - self.size:
            self.resize(max(self.size + data.length, self.expected_size) + self.size // 2)
        if data.length:
            memcpy(self.start() + self.size, data.data, data.length)
        self.size += data.length
        return 0

    cdef int append_transcoded(self, bytes data, str encoding) except -1:
        if self.joiner is None:
            self.joiner = hooks.new_joiner(encoding)
        data = self.joiner.add(data)
        return self.append(view_of(data))

    cdef object take(self, Codec codec, bint is_last):
        cdef bytes rest
        if is_last and self.joiner is not None:
            rest, self.joiner = self.joiner.rest, None
            self.append(view_of(rest))
        cdef size_t size = self.size
        self.size = 0
        if codec.is_text:
            return codec.string(tl_bytes(self.start(), size))
        if size == 0:
            return b""
        # The buffer itself becomes the result, which saves a copy of the whole page.
        self.resize(size)
        result = <bytes>self.buffer
        Py_CLEAR(self.buffer)
        self.capacity = 0
        return result

    cdef inline uint8_t *start(self) noexcept:
        return <uint8_t *>PyBytes_AS_STRING(<object>self.buffer) if self.buffer else NULL

    cdef int resize(self, size_t capacity) except -1:
        self.capacity = 0
        if self.buffer == NULL:
            self.buffer = new_bytes(NULL, capacity)
        else:
            _PyBytes_Resize(&self.buffer, capacity)
        self.capacity = capacity
        return 0
