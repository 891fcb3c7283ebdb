# One parse: a tokenizer and a builder over the input stage, within limits.

cimport cython

from os import PathLike

from tagloom._core import hooks
from tagloom._limits import LimitError, Limits


cdef extern from "base/encoding.h":
    void tl_position_step(tl_position *position, c.tl_encoding_family family, tl_bytes bytes)


cdef enum:
    # Below this, handing the GIL over would cost more than the parse.
    SHORTEST_PARSE_WITHOUT_GIL = 2048
    # Text with one of these bits lies in ordinary content.
    ORDINARY_TEXT = c.TL_DECODE_KEEP_NUL | c.TL_DECODE_DROP_NUL | c.TL_DECODE_DROP_EMPTY_END_TAGS

cdef str BUSY = (
    "the parser is already running: it cannot be used from its own handler, "
    "nor from two threads at once"
)
cdef str BROKEN = "the parser has failed and takes no more input; make a new parser"
cdef str CLOSED = "the parser is closed and takes no more input; make a new parser"

cdef dict LIMIT_NAMES = {
    c.TL_TOO_MANY_OPEN_ELEMENTS: "open_elements",
    c.TL_TOO_MANY_ATTRIBUTES: "attributes",
    c.TL_TOO_MUCH_HELD_BACK: "held_bytes",
    c.TL_TOO_MUCH_CLONED: "cloned_bytes",
    c.TL_TOO_MUCH_TREE_INPUT: "tree_bytes",
}


cdef tl_limits core_limits(limits) except *:
    if not isinstance(limits, Limits):
        raise TypeError(f"limits must be a tagloom.Limits, not {type(limits).__name__}")
    # Far beyond any input, yet safe for the core to add to and to multiply by an offset.
    most, most_ratio = 2 ** 60, 2 ** 20
    return tl_limits(
        min(limits.open_elements, most),
        min(limits.attributes, most),
        min(limits.held_bytes, most),
        min(limits.cloned_bytes, most),
        min(limits.cloned_ratio, most_ratio),
        min(limits.tree_bytes, most),
    )


cdef tl_limits DEFAULT_LIMITS = core_limits(Limits())
cdef tl_sink NO_SINK


cdef object error_for(tl_status status, limits, tl_position at):
    if status == c.TL_OUT_OF_MEMORY:
        return MemoryError(f"out of memory at line {at.line}, column {at.column}")
    if status == c.TL_CLIENT_FAILED:
        return RuntimeError(f"the parse was abandoned at line {at.line}, column {at.column}")
    return LimitError(LIMIT_NAMES[status], limits or Limits(), at.line, at.column)


cdef class Engine:
    """A grammar's side of a parse."""

    cdef tl_builder *new_builder(
        self, Driver driver, tl_sink *sink, const tl_fragment *fragment
    ) except NULL:
        raise NotImplementedError


cdef tl_syntax syntax_of(Engine engine, bint recover_quotes) noexcept:
    cdef tl_syntax syntax
    memset(&syntax, 0, sizeof(syntax))
    if engine is not None:
        syntax = engine.syntax
    syntax.recover_quotes |= recover_quotes
    return syntax


cdef object loaded(grammar):
    if isinstance(grammar, (str, PathLike)):
        return hooks.load_grammar(grammar)
    if not isinstance(getattr(grammar, "_engine", None), Engine):
        raise TypeError(
            "grammar must be a tagloom.Grammar, a shipped grammar's name or a path, "
            f"not {type(grammar).__name__}"
        )
    return grammar


cdef int check_tree_input(Driver driver, uint64_t length) except -1:
    if length > driver.context.limits.tree_bytes:
        raise error_for(c.TL_TOO_MUCH_TREE_INPUT, driver.limits, c.TL_FIRST_POSITION)
    return 0


cdef bytes read_chunks(Driver driver, source):
    from tagloom._sources import chunks_of, known_size

    cdef list pieces = []
    cdef uint64_t length = 0
    chunks = chunks_of(source)
    check_tree_input(driver, known_size(source))
    for chunk in chunks:
        pieces.append(driver.input.push(chunk, False))
        length += len(pieces[-1])
        check_tree_input(driver, length + held_by_transcoder(driver.input))
    pieces.append(driver.input.push(None, True))
    return b"".join(pieces)


cdef uint64_t held_by_transcoder(Input input) except? 0:
    return 0 if input.transcoder is None else input.transcoder.held


cdef inline bint is_raw_text(const tl_token *token) noexcept:
    if token.kind != c.TL_TOKEN_TEXT or token.decoding & ORDINARY_TEXT:
        return False
    # A builder changes the decoding of a CDATA section, but its brackets still tell.
    return token.content_end - token.content_start == token.raw.length


cdef void build(Driver driver) noexcept nogil:
    cdef tl_token token
    while c.tl_tokenizer_next(&driver.tokenizer, &token):
        driver.builder.process(driver.builder, &token)


cdef void build_from(Driver driver, bytes data, bint is_last) noexcept:
    hand_over(driver, data, driver.input.codec, is_last)
    if len(data) < SHORTEST_PARSE_WITHOUT_GIL:
        build(driver)
    else:
        with nogil:
            build(driver)


cdef Page page_of(Driver driver, bytes data):
    cdef Page page = Page.__new__(Page)
    page.data = data
    page.codec = driver.input.codec
    page.input = driver.input
    page.engine = driver.engine
    page.recover_quotes = driver.context.syntax.recover_quotes
    return page


cdef void hand_over(Driver driver, bytes data, Codec codec, bint is_last) noexcept:
    driver.context.encoding = codec.encoding
    c.tl_tokenizer_feed(&driver.tokenizer, view_of(data), is_last)
    driver.chunk = data  # Only now has the tokenizer let go of the one before.
    driver.needs_input = False


@cython.no_gc_clear
cdef class Driver:
    """One parse."""

    def __dealloc__(self):
        Driver.release(self)
        c.tl_context_free(&self.context)

    cdef int configure(
        self, encoding, grammar, bint scripting, bint recover_quotes, limits
    ) except -1:
        self.limits = limits
        self.context.limits = DEFAULT_LIMITS if limits is None else core_limits(limits)
        if grammar is not None:
            self.grammar = loaded(grammar)
            self.engine = self.grammar._engine
        self.context.syntax = syntax_of(self.engine, recover_quotes)
        self.context.scripting = scripting
        self.input = Input.__new__(Input)
        self.input.limits = self.context.limits
        if encoding is not None:
            self.input.chosen = codec_for(encoding)
        return 0

    cdef tl_name atom(self, str name) except 0:
        cdef bytes utf8 = utf8_of(name)
        cdef bint keeps_case = self.context.syntax.keep_case
        cdef tl_name atom = c.TL_NO_NAME if keeps_case else c.tl_known_name(view_of(utf8))
        if atom == c.TL_NO_NAME:
            utf8 = utf8 if keeps_case else utf8.lower()
            atom = c.tl_names_add(&self.context.names, view_of(utf8))
        if atom == c.TL_NO_NAME:
            raise MemoryError
        return atom

    cdef int start(self, tl_sink *sink, const tl_fragment *fragment) except -1:
        if sink == NULL:
            sink = &NO_SINK
        c.tl_tokenizer_init(&self.tokenizer, &self.context)
        self.tokenizer.reads_bom = True
        self.needs_input = True
        if self.engine is not None:
            self.builder = self.engine.new_builder(self, sink, fragment)
            return 0
        self.builder = c.tl_whatwg_new(&self.context, &self.tokenizer, sink, fragment)
        if self.builder == NULL:
            raise error_for(self.context.status, self.limits, c.TL_FIRST_POSITION)
        return 0

    cdef void release(self) noexcept:
        if self.builder != NULL:
            self.builder.free(self.builder)
            self.builder = NULL
        c.tl_tokenizer_free(&self.tokenizer)
        memset(&self.tokenizer, 0, sizeof(self.tokenizer))
        self.chunk = self.chunks = self.builder_state = None

    cdef Page read_whole(self, source):
        cdef bytes data
        if is_chunk(source):
            check_tree_input(
                self, len(source) if isinstance(source, (bytes, str)) else memoryview(source).nbytes
            )
            data = self.input.push(source, True)
        else:
            data = read_chunks(self, source)
        check_tree_input(self, len(data))
        self.context.encoding = self.input.codec.encoding
        return page_of(self, data)

    cdef int parse_whole(self, Page page, bint without_gil) except -1:
        self.enter()
        try:
            self.input = page.input
            if without_gil:
                build_from(self, page.data, True)
            else:
                hand_over(self, page.data, page.codec, True)
                self.run()
        except BaseException as error:
            self.fail(error)
        self.leave()
        self.is_finished = True
        self.release()
        return 0

    cdef int feed(self, chunk, bint is_last) except -1:
        # These refusals leave the parse as it was.
        if chunk is not None or not is_last:
            self.input.check(chunk)
        if self.input.has_ended and not (self.is_busy or self.is_broken):
            raise RuntimeError(CLOSED)
        self.enter()
        try:
            self.push(chunk, is_last)
            self.run()
        except BaseException as error:
            self.fail(error)
        return self.leave()

    cdef int open(self, source) except -1:
        if is_chunk(source):
            return self.push(source, True)
        from tagloom._sources import chunks_of

        self.chunks = chunks_of(source)
        return 0

    cdef bint advance(self) except -1:
        if self.is_finished and not (self.is_busy or self.is_broken):
            return False
        self.enter()
        try:
            if self.needs_input:
                self.pull()
            self.run()
        except BaseException as error:
            self.fail(error)
        self.leave()
        return True

    cdef int run(self) except -1:
        build(self)
        self.needs_input = True
        self.is_finished = self.input.has_ended
        return 0

    cdef bint next_token(self, tl_token *token) noexcept nogil:
        if not c.tl_tokenizer_next(&self.tokenizer, token):
            self.needs_input = True
            return False
        self.is_finished = token.kind == c.TL_TOKEN_END
        return True

    cdef int enter(self) except -1:
        with cython.critical_section(self):
            if self.is_busy:
                raise RuntimeError(BUSY)
            if self.is_broken:
                raise RuntimeError(BROKEN)
            if self.builder == NULL:
                raise RuntimeError(CLOSED)
            self.is_busy = True
        return 0

    cdef int leave(self) except -1:
        with cython.critical_section(self):
            self.is_busy = False
            if self.context.status == c.TL_OK:
                return 0
            self.is_broken = True
        self.failed_at = c.tl_tokenizer_token_position(&self.tokenizer)
        exception, self.exception = self.exception, None
        self.release()
        try:
            if exception is None:
                exception = error_for(self.context.status, self.limits, self.failed_at)
            raise exception
        finally:
            exception = None

    cdef void fail(self, exception) noexcept:
        if self.exception is None and self.context.status in (c.TL_OK, c.TL_CLIENT_FAILED):
            self.exception = exception
        c.tl_fail(&self.context, c.TL_CLIENT_FAILED)

    cdef int push(self, chunk, bint is_last) except -1:
        self.input.forget(min(self.tokenizer.keep_from, c.tl_tokenizer_offset(&self.tokenizer)))
        data = self.input.push(chunk, is_last)
        hand_over(self, data, self.input.codec, is_last)
        if held_by_transcoder(self.input) > self.context.limits.held_bytes:
            c.tl_fail(&self.context, c.TL_TOO_MUCH_HELD_BACK)
        return 0

    cdef int pull(self) except -1:
        chunk = next(self.chunks, self)
        return self.push(None, True) if chunk is self else self.push(chunk, False)

    cdef int insert_markup(self, str markup) except -1:
        cdef Input input = self.input
        cdef uint64_t offset = c.tl_tokenizer_offset(&self.tokenizer)
        cdef bytes data = input.codec_at(input._without_insertions(offset)).to_core(markup)
        c.tl_tokenizer_insert(&self.tokenizer, view_of(data))
        input.inserted += len(data)
        input.insertion_end = max(offset, input.insertion_end) + len(data)
        self.needs_input = False
        return 0

    cdef Token make_token(self, const tl_token *token):
        cdef Token copy = Token.__new__(Token)
        self.fill_token(copy, token)
        return copy

    cdef int fill_token(self, Token copy, const tl_token *token) except -1:
        cdef bint recover_quotes = self.context.syntax.recover_quotes
        # The end of one token is nearly always the start of the next that is asked for.
        if self.after_token.offset != token.offset or self.after_token.line == 0:
            self.after_token = c.tl_tokenizer_locate(&self.tokenizer, token.offset)
        copy_token(copy, token, &self.after_token, self.input, self.engine, recover_quotes)
        if token.kind != c.TL_TOKEN_BOM:
            tl_position_step(&self.after_token, self.context.encoding.family, token.raw)
        if is_raw_text(token):
            name = c.tl_buffer_bytes(&self.tokenizer.end_tag_name)
            # Only plaintext has no end tag.
            copy.container = decoded_name(copy, name, self.engine is not None) or "plaintext"
        return 0
