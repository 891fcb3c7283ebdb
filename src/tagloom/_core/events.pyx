# cython: auto_pickle=False
"""Tokens pulled from a source, and events pushed to a handler."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.ref cimport PyObject

from tagloom._core cimport c
from tagloom._core.c cimport tl_sink, tl_token
from tagloom._core.reports cimport ReportingDriver
from tagloom._core.source cimport Driver, Token, is_chunk, is_unique, utf8_of, view_of

from collections import deque

from tagloom._core.source import TOKEN_KINDS

# An insertion copies the input that the tokenizer has not read yet, so it gets little at a time.
cdef Py_ssize_t LONGEST_CHUNK = 1 << 18

cdef dict CONTENT_MODELS = {
    "data": c.TL_CONTENT_DATA,
    "rcdata": c.TL_CONTENT_RCDATA,
    "rawtext": c.TL_CONTENT_RAWTEXT,
    "script": c.TL_CONTENT_SCRIPT,
    "plaintext": c.TL_CONTENT_PLAINTEXT,
    "cdata": c.TL_CONTENT_CDATA,
}


cdef int set_content_model(Driver driver, content_model, last_start_tag) except -1:
    if content_model not in CONTENT_MODELS:
        raise ValueError(
            f"content_model must be one of {', '.join(CONTENT_MODELS)}, not {content_model!r}"
        )
    if not (last_start_tag is None or isinstance(last_start_tag, str)):
        raise TypeError(f"last_start_tag must be a str, not {type(last_start_tag).__name__}")
    if content_model != "data":
        name = utf8_of(str(last_start_tag or "")).lower()
        c.tl_tokenizer_set_content(&driver.tokenizer, CONTENT_MODELS[content_model], view_of(name))
    return 0


cdef object frozen(chunk):
    """The chunk in a form that its owner cannot change."""
    return chunk if isinstance(chunk, (str, bytes)) else memoryview(chunk).tobytes()


cdef inline bint is_spare(PyObject *token) noexcept:
    return (
        token != <PyObject *>None
        and is_unique(token)
        and (<Token>token).container is None
        and (<Token>token).attributes is None
    )


@cython.final
cdef class TokenIterator(ReportingDriver):
    """The tokens of a source."""

    # A loop drops each token after taking the next, so the one before that can be used again.
    cdef Token odd, even
    cdef bint is_odd

    def __cinit__(self, source, tuple options, bint strict, content_model, last_start_tag):
        encoding, grammar, scripting, recover_quotes, limits = options
        self.configure(encoding, grammar, scripting, recover_quotes, limits)
        self.listen(False, False, strict)
        self.start(NULL, NULL)
        set_content_model(self, content_model, last_start_tag)
        self.open(source)

    def __iter__(self):
        return self

    @cython.critical_section
    def __next__(self):
        cdef tl_token token
        cdef Token copy = None
        # `enter` and `leave` are called only when they have something to raise.
        if self.is_busy or self.is_broken:
            self.enter()
        if self.is_finished:
            raise StopIteration
        self.is_busy = True
        try:
            if self._read(&token):
                copy = self._spare_token()
                self.fill_token(copy, &token)
                self.builder.process(self.builder, &token)
        except BaseException as error:
            self.fail(error)
        if self.context.status != c.TL_OK:
            self.leave()
        self.is_busy = False
        if token.kind == c.TL_TOKEN_END:
            self.is_finished = True
            self.odd = self.even = None
            self.release()
            raise StopIteration
        return copy

    cdef inline bint _read(self, tl_token *token) except -1:
        while not c.tl_tokenizer_next(&self.tokenizer, token):
            if self.context.status != c.TL_OK:
                return False
            self.pull()
        return True

    cdef inline Token _spare_token(self):
        self.is_odd = not self.is_odd
        if self.is_odd:
            if not is_spare(<PyObject *>self.odd):
                self.odd = Token.__new__(Token)
            return self.odd
        if not is_spare(<PyObject *>self.even):
            self.even = Token.__new__(Token)
        return self.even


cdef object method_of(handler, str name):
    method = getattr(handler, name, None)
    # A handler that gathers `self.text = []` has no method of that name.
    return method if callable(method) else None


cdef class EventDriver(ReportingDriver):
    def __init__(self, events, tuple options, bint strict, content_model, last_start_tag):
        if self.input is not None:
            raise RuntimeError("the parser is set up already; make a new parser")
        encoding, grammar, scripting, recover_quotes, limits = options
        self.configure(encoding, grammar, scripting, recover_quotes, limits)
        self.methods = tuple(
            [None if kind == "bom" else method_of(events, kind) for kind in TOKEN_KINDS]
        )
        self.on_error = method_of(events, "error")
        self.on_repair = method_of(events, "repair")
        self.due, self.insertions, self.waiting = [], [], deque()
        self.listen(self.on_error is not None, self.on_repair is not None, strict)
        self.start(self.sink(), NULL)
        self.tokenizer.takes_insertions = True
        set_content_model(self, content_model, last_start_tag)

    cdef tl_sink *sink(self) except? NULL:
        return NULL

    cdef object result(self):
        return self.outcome

    @property
    def encoding(self):
        return self.input.encoding

    @cython.critical_section
    @cython.nonecheck(True)
    def add(self, chunk):
        self.input.check(chunk)
        if self._accept_input():
            self._enqueue(chunk)
            self._proceed()

    def parse(self, source):
        if is_chunk(source):
            self.add(source)
        else:
            with cython.critical_section(self):
                if self._accept_input():
                    self.open(source)
        return self.close()

    @cython.critical_section
    def close(self):
        if not self.is_busy:
            self.is_closing = True
        return self._proceed()

    def stop(self):
        self.is_stopped = True

    def pause(self):
        self.is_paused = True

    @cython.critical_section
    def resume(self):
        self.is_paused = False
        return None if self.is_busy else self._proceed()

    def insert(self, markup):
        if not isinstance(markup, str):
            raise TypeError(f"inserted markup must be a str, not {type(markup).__name__}")
        if self.is_broken:
            self.enter()
        if self.is_finished:
            raise RuntimeError("nothing can be inserted after the end of the input")
        with cython.critical_section(self):
            self.insertions.append(markup)

    cdef int _accept_input(self) except -1:
        """False if it is to be ignored."""
        if self.is_busy or self.is_broken:
            self.enter()
        if self.is_closing and not self.is_stopped:
            raise RuntimeError("the parser is closed and takes no more input; make a new parser")
        return not self.is_stopped

    cdef int _enqueue(self, chunk) except -1:
        chunk = frozen(chunk)
        for start in range(0, max(len(chunk), 1), LONGEST_CHUNK):
            self.waiting.append(chunk[start:start + LONGEST_CHUNK])
        return 0

    cdef object _proceed(self):
        if self.builder != NULL or self.is_broken:
            self.enter()
            try:
                self.run()
            except BaseException as error:
                self.fail(error)
            self.leave()
        if not (self.is_stopped or self.is_finished and not self.due):
            return None
        self.release()
        self.waiting.clear()
        return self.result()

    cdef int run(self) except -1:
        cdef tl_token token
        while not (self.is_paused or self.is_stopped) and self.context.status == c.TL_OK:
            if self.due:
                self._deliver()
            elif self.is_finished:
                break
            elif self.insertions:
                markup, self.insertions = "".join(self.insertions), []
                self.insert_markup(markup)
            elif self.needs_input:
                if not self._refill():
                    break
            elif self.next_token(&token):
                self._read(&token)
        return 0

    cdef bint _refill(self) except -1:
        PyErr_CheckSignals()
        if self.waiting:
            self.push(self.waiting.popleft(), False)
        elif self.chunks is not None:
            self.pull()
        elif self.is_closing:
            self.push(None, True)
        else:
            return False
        return True

    cdef int _read(self, const tl_token *token) except -1:
        method = self.methods[token.kind]
        if token.kind == c.TL_TOKEN_END:
            self.builder.process(self.builder, token)
            return self.schedule(method, None)
        copy = None if method is None else self.make_token(token)
        self.builder.process(self.builder, token)
        return self.schedule(method, copy)

    cdef int schedule(self, method, argument) except -1:
        if method is not None:
            self.due.append(method)
            self.due.append(argument)
        return 0

    cdef int _deliver(self) except -1:
        method, argument = self.due[self.delivered], self.due[self.delivered + 1]
        self.delivered += 2
        if self.delivered == len(self.due):
            self.delivered = 0
            del self.due[:]
        if argument is None:
            self.outcome = method()
        else:
            method(argument)
        return 0

    cdef int take_error(self, error) except -1:
        return self.schedule(self.on_error, error)

    cdef int take_repair(self, repair) except -1:
        return self.schedule(self.on_repair, repair)
