# The output: spans of the input and new bytes, with a guard on each seam between them.

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, _PyBytes_Resize
from cpython.ref cimport Py_CLEAR, PyObject
from libc.string cimport memcpy


cdef extern from "Python.h":
    PyObject *new_bytes "PyBytes_FromStringAndSize"(const char *, Py_ssize_t) except NULL


# What the output ends in, as far as the next byte could change its meaning.
cdef enum Ending:
    INERT
    LESS_THAN
    REFERENCE
    CARRIAGE_RETURN
    CUT_END_TAG  # "</", which is text only at the end of input
    PREFORMATTED_TAG  # a line feed straight after it is ignored


cdef inline bint may_extend_reference(uint8_t byte) noexcept:
    return c.tl_is_alphanumeric(byte) or byte == b"#"


cdef Ending ending_after(Ending before, tl_bytes data) noexcept:
    cdef size_t index = data.length
    if data.data[index - 1] == b"<":
        return LESS_THAN
    if data.data[index - 1] == b"\r":
        return CARRIAGE_RETURN
    while index and may_extend_reference(data.data[index - 1]):
        index -= 1
    if index == 0:
        return REFERENCE if before == REFERENCE else INERT
    return REFERENCE if data.data[index - 1] == b"&" else INERT


@cython.final
@cython.internal
@cython.no_gc
cdef class Output:
    cdef const c.tl_tokenizer *tokenizer
    cdef const c.tl_syntax *syntax
    cdef Input input
    cdef PyObject *buffer  # a bytes object that nothing else has seen yet
    cdef size_t size, capacity, expected_size
    # The input before `done` has been kept or dropped; from `unwritten` on, it is kept.
    cdef uint64_t unwritten, done
    cdef bint is_at_seam
    cdef bint reads_references  # not so within a script, a style or the like
    cdef Ending ending
    cdef uint8_t last_byte
    cdef uint64_t marked_at
    cdef object joiner  # once something has been transcoded

    def __dealloc__(self):
        Py_CLEAR(self.buffer)

    cdef inline tl_bytes source(self, uint64_t start, uint64_t end) noexcept:
        return c.tl_tokenizer_bytes(self.tokenizer, start, end)

    cdef inline tl_bytes bytes_of(self, const tl_event *event) noexcept:
        return self.source(event.start, event.end)

    cdef inline tl_bytes content_of(self, const tl_event *leaf) noexcept:
        return self.source(leaf.start + leaf.before_content, leaf.end - leaf.after_content)

    cdef inline int keep(self, uint64_t end) except -1:
        if end > self.done:
            if self.is_at_seam:
                self.resume()
            self.done = end
        return 0

    cdef int drop(self, uint64_t end) except -1:
        if end > self.done:
            self.flush()
            self.unwritten = self.done = end
            self.is_at_seam = True
        return 0

    cdef int write(self, bytes data, Codec codec) except -1:
        if not data:
            return 0
        self.flush()
        if self.guard(view_of(data).data[0], codec):
            data = data[1:]
        if data:
            self.add_new(data, codec)
        self.is_at_seam = True
        return 0

    cdef int mark(self, Ending ending) except -1:
        self.flush()
        self.ending, self.marked_at = ending, self.done
        return 0

    cdef object take(self, bint is_last):
        cdef bytes rest
        self.flush()
        if is_last and self.joiner is not None:
            rest, self.joiner = self.joiner.rest, None
            self.append(view_of(rest))
        cdef size_t size = self.size
        self.size = 0
        if self.input.is_text:
            return self.input.codec.string(tl_bytes(self.start(), size))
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

    cdef int flush(self) except -1:
        cdef tl_bytes kept
        if self.unwritten < self.done:
            kept = self.source(self.unwritten, self.done)
            if self.input.transcoder is None:
                self.add(kept, None)
            else:
                self.add(kept, self.input.original(kept, self.unwritten))
            self.unwritten = self.done
        return 0

    cdef inline int add_new(self, bytes data, Codec codec) except -1:
        return self.add(view_of(data), codec.from_core(data) if codec.is_transcoded else None)

    cdef int add(self, tl_bytes data, bytes transcoded) except -1:
        self.ending = ending_after(self.ending, data)
        self.last_byte = data.data[data.length - 1]
        if transcoded is None:
            return self.append(data)
        if self.joiner is None:
            from tagloom._encoding.transcoders import Joiner

            self.joiner = Joiner(self.input.codec.name)
        transcoded = self.joiner.add(transcoded)
        return self.append(view_of(transcoded))

    cdef inline int append(self, tl_bytes data) except -1:
        if data.length > self.capacity - self.size:
            self.resize(max(self.size + data.length, self.expected_size) + self.size // 2)
        if data.length:
            memcpy(self.start() + self.size, data.data, data.length)
        self.size += data.length
        return 0

    cdef int resume(self) except -1:
        self.is_at_seam = False
        if self.ending == PREFORMATTED_TAG and self.done == self.marked_at:
            return 0
        cdef uint8_t first = self.source(self.done, self.done + 1).data[0]
        if self.guard(first, self.input.codec_at(self.done)):
            self.unwritten += 1
        return 0

    cdef bint guard(self, uint8_t first, Codec codec) except -1:
        """Keeps the next byte from joining the last ones. True if it has written that byte."""
        cdef bytes filler
        cdef bint stands_in = False
        if first == b"\n" and self.ending == CARRIAGE_RETURN:
            filler = b"\n"
        elif first in b"\r\n" and self.ending == PREFORMATTED_TAG:
            filler = b"\r" if first == b"\r" else b"\n"
        elif self.ending == CUT_END_TAG:
            filler = b">&lt;/"  # A parser drops "</>".
        elif self.reads_references and self.would_join(first):
            filler, stands_in = b"&#%d;" % first, True
        else:
            return False
        self.add_new(filler, codec)
        return stands_in

    cdef bint would_join(self, uint8_t first) noexcept:
        if self.ending == LESS_THAN and (c.tl_is_alpha(first) or first in b"/!?"):
            return True
        if self.ending == REFERENCE and (may_extend_reference(first) or first == b";"):
            return True
        cdef tl_bytes opening
        cdef size_t index, at
        for index in range(self.syntax.delimiter_count):
            opening = self.syntax.delimiters[index].open
            for at in range(1, opening.length):
                if opening.data[at - 1] == self.last_byte and opening.data[at] == first:
                    return first != b"<" and first != b"&"
        return False
