# One document's way through a plan, which is a tagloom.rewrite._plan.Plan.

cimport cython
from cpython.exc cimport PyErr_CheckSignals

from tagloom._core.dom import fragment_context

cdef enum:
    # With this much output at hand, a stream hands it over before it reads on.
    ENOUGH_OUTPUT = 1 << 18


@cython.final
@cython.internal
cdef class Run(Driver):
    cdef tl_editor editor
    cdef object plan
    cdef Program program  # the editor borrows these two
    cdef bytes wants_whole
    cdef tuple handlers
    cdef bytes enters_templates
    cdef Setting latest_setting
    cdef Handled node  # the last that handlers got: the editor may be reading its edit
    cdef set held  # and those whose edits wait for their ends
    cdef list scopes
    cdef dict scope_numbers, steps
    cdef object blocks
    cdef Result result
    cdef object piece
    cdef bint has_scopes, may_pause

    def __dealloc__(self):
        tl_editor_free(&self.editor)

    cdef int begin(self, plan, context, state) except -1:
        cdef c.tl_fragment fragment
        cdef tl_named within
        self.plan, self.program = plan, <Program?>plan.program
        self.wants_whole = <bytes?>plan.wants_whole
        self.handlers, self.enters_templates = plan.handlers, plan.enters_templates
        self.held, self.scopes, self.scope_numbers, self.steps = set(), [], {}, {}
        self.result = Result.__new__(Result)
        if len(self.wants_whole) != self.program.program.selector_count:
            raise ValueError("this plan does not fit its selectors")
        cdef const c_bool *whole = <const c_bool *>view_of(self.wants_whole).data
        if not tl_journal_init(&self.editor.journal, &self.context, &self.program.program, whole):
            raise MemoryError
        if context is not None:
            name, space = fragment_context(context)
            fragment = c.tl_fragment(self.atom(name), space)
        self.start(&self.editor.journal.stream.sink, NULL if context is None else &fragment)
        self.tokenizer.keep_from = 0
        if self.engine is None:
            tl_journal_confine_noscript(&self.editor.journal, self.builder)
        else:
            self.blocks = plan.blocks_for(self.grammar)
        self.latest_setting = first_setting(self, state)
        self.editor.top_scope = self.number_of(plan.top_scope)
        self.editor.template_scope = self.number_of(plan.template_scope)
        self.editor.has_end_handlers = bool(plan.at_end)
        self.has_scopes = plan.has_scopes
        connect(self)
        if context is not None:
            within.name = c.tl_name_text(&self.context.names, fragment.name, fragment.space)
            within.space = fragment.space
        tl_editor_begin(&self.editor, NULL if context is None else &within)
        return 0

    cdef inline Setting setting(self):
        """The encoding counts from where the page shows it, however early the input stage knew."""
        cdef Codec codec = self.input.codec
        cdef bint is_known = self.editor.read_until > self.input.known_from
        if is_known and self.latest_setting.codec is not codec:
            self.latest_setting = self.latest_setting.with_codec(codec)
        return self.latest_setting

    cdef uint32_t number_of(self, scope) except? 0:
        if scope not in self.scope_numbers:
            self.scope_numbers[scope] = (
                len(self.scopes) << TL_SCOPE_BITS
                | (TL_SCOPE_HAS_TEXT if scope.texts else 0)
                | (TL_SCOPE_HAS_COMMENTS if scope.comments else 0)
                | (TL_SCOPE_TAKES_LINES if scope.takes_lines else 0)
            )
            self.scopes.append((scope, scope.texts, scope.comments))
        return self.scope_numbers[scope]

    cdef int run(self) except -1:
        cdef tl_output *output = &self.editor.writer.output
        cdef bint has_more = True
        cdef size_t size = len(self.chunk)
        cdef uint64_t next_signal_check = 0
        size = min(size, <size_t>ENOUGH_OUTPUT) if self.may_pause else size
        self.result.expected_size = size + size // 16
        while has_more and not (self.may_pause and self.result.size >= ENOUGH_OUTPUT):
            has_more = tl_journal_record(&self.editor.journal, &self.tokenizer, self.builder)
            tl_editor_replay(&self.editor)
            if self.context.status != c.TL_OK:
                return self.explain_failure()
            if output.done - output.unwritten >= ENOUGH_OUTPUT:
                tl_output_flush(output)
            self.tokenizer.keep_from = output.unwritten
            if c.tl_tokenizer_offset(&self.tokenizer) >= next_signal_check:
                next_signal_check = c.tl_tokenizer_offset(&self.tokenizer) + ENOUGH_OUTPUT
                PyErr_CheckSignals()
        tl_output_flush(output)
        self.needs_input = not has_more
        self.is_finished = self.editor.journal.has_ended
        self.piece = self.result.take(self.input.codec, self.is_finished)
        self.tokenizer.keep_from = output.done
        return 0

    cdef int explain_failure(self) except -1:
        cdef tl_writer *writer = &self.editor.writer
        if writer.refusal:
            tag = self.input.codec.string(c.tl_buffer_bytes(&writer.refused_name))
            raise error_for_refusal(writer.refusal, tag)
        return 0

    cdef object take(self):
        piece, self.piece = self.piece, None
        if self.is_finished:
            self.release()
        return piece


cdef Setting first_setting(Run run, state):
    cdef Setting setting = Setting.__new__(Setting)
    setting.context.syntax, setting.context.limits = run.context.syntax, run.context.limits
    setting.context.scripting = run.context.scripting
    setting.dialect.context = &setting.context
    if run.engine is not None:
        setting.dialect.grammar = tl_slippers_grammar(run.builder)
    setting.codec, setting.engine = run.input.codec, run.engine
    setting.grammar, setting.limits = run.grammar, run.limits
    setting.state, setting.notes = state, {}
    if run.input.chosen is not None:
        setting.given_encoding = run.input.chosen.name
    return setting


@cython.final
cdef class Session:
    """One document on its way through a Rewriter."""

    cdef Run run

    def __cinit__(
        self, plan, *, encoding, grammar, scripting, recover_quotes, limits, context=None, state
    ):
        cdef Run run = Run.__new__(Run)
        run.configure(encoding, grammar, scripting, recover_quotes, limits)
        run.begin(plan, context, {} if state is None else state)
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
