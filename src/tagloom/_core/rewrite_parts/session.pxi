# One document's way through a plan.

cimport cython
from cpython.exc cimport PyErr_CheckSignals

cdef enum:
    # With this much output at hand, a stream hands it over before it reads on.
    ENOUGH_OUTPUT = 1 << 18


@cython.final
@cython.internal
cdef class Run(Driver):
    cdef tl_journal journal
    cdef Plan plan  # the journal borrows from it
    cdef Editor editor
    cdef bint may_pause
    cdef object result

    def __dealloc__(self):
        tl_journal_free(&self.journal)

    cdef int run(self) except -1:
        cdef Output output = self.editor.output
        cdef bint has_more = True
        cdef size_t size = len(self.chunk)
        cdef uint64_t next_signal_check = 0
        output.expected_size = min(size, <size_t>ENOUGH_OUTPUT) if self.may_pause else size
        output.expected_size += output.expected_size // 16
        while has_more and not (self.may_pause and output.size >= ENOUGH_OUTPUT):
            has_more = tl_journal_record(&self.journal, &self.tokenizer, self.builder)
            if self.context.status != c.TL_OK:
                return 0
            self.editor.replay()
            if output.done - output.unwritten >= ENOUGH_OUTPUT:
                output.flush()
            self.tokenizer.keep_from = output.unwritten
            if c.tl_tokenizer_offset(&self.tokenizer) >= next_signal_check:
                next_signal_check = c.tl_tokenizer_offset(&self.tokenizer) + ENOUGH_OUTPUT
                PyErr_CheckSignals()
        self.needs_input = not has_more
        self.is_finished = self.journal.has_ended
        self.result = output.take(self.is_finished)
        self.tokenizer.keep_from = output.done
        return 0

    cdef object take(self):
        result, self.result = self.result, None
        if self.is_finished:
            self.release()
        return result


cdef Editor editor_for(Run run, grammar, state):
    cdef Setting setting = Setting.__new__(Setting)
    setting.context.syntax, setting.context.limits = run.context.syntax, run.context.limits
    setting.context.scripting = run.context.scripting
    setting.codec, setting.engine = run.input.codec, run.engine
    setting.grammar, setting.state = grammar, state

    cdef Output output = Output.__new__(Output)
    output.tokenizer, output.syntax, output.input = &run.tokenizer, &run.context.syntax, run.input
    output.reads_references = True

    cdef Writer writer = Writer.__new__(Writer)
    writer.output, writer.setting, writer.other_names, writer.written_as = output, setting, [], {}

    cdef Editor editor = Editor.__new__(Editor)
    editor.plan, editor.journal, editor.input = run.plan, &run.journal, run.input
    editor.output, editor.writer = output, writer
    editor.edited, editor.other_names, editor.scopes, editor.displaced = {}, {}, {}, {}
    editor.dropped_newline = UINT64_MAX
    editor.frames, editor.frame_capacity = <Frame *>c.tl_allocate_zeroed(sizeof(Frame)), 1
    if editor.frames == NULL:
        raise MemoryError
    return editor


@cython.final
cdef class Session:
    """One document on its way through a Rewriter."""

    cdef Run run

    def __cinit__(
        self, Plan plan not None, *, encoding, grammar, scripting, recover_quotes, limits, state
    ):
        cdef Run run = Run.__new__(Run)
        run.plan = plan
        run.configure(encoding, grammar, scripting, recover_quotes, limits)
        cdef const c_bool *wants_whole = <const c_bool *>view_of(plan.wants_whole).data
        if not tl_journal_init(&run.journal, &run.context, &plan.program.program, wants_whole):
            raise MemoryError
        run.journal.may_rest = not plan.has_leaf_rules
        run.start(&run.journal.stream.sink, NULL)
        run.tokenizer.keep_from = 0
        run.editor = editor_for(run, grammar, {} if state is None else state)
        self.run = run

    def feed(self, chunk):
        """Take the next chunk, and return the output that is ready, which may be empty."""
        if chunk is None:
            raise TypeError("a chunk must be a str or bytes, not None")
        self.run.feed(chunk, False)
        return self.run.take()

    def close(self):
        """End the input, and return the rest of the output."""
        self.run.feed(None, True)
        return self.run.take()


def output_of(Session session not None, source, bint in_pieces):
    """An iterator of a new session's output for a source. It refuses a bad source at once."""
    cdef Run run = session.run
    run.may_pause = in_pieces
    run.open(source)
    return pieces_from(run)


def pieces_from(Run run not None):
    while run.advance():
        yield run.take()
