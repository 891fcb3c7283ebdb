# The parse that looks for candidates.

cdef extern from "links/finder.h" nogil:
    ctypedef struct tl_finder:
        tl_link_queue queue
        uint64_t source_start, source_end

    bint tl_finder_init(
        tl_finder *finder, tl_context *context, c.tl_tokenizer *tokenizer, const tl_link_query *
    )
    void tl_finder_free(tl_finder *finder)
    bint tl_finder_read(tl_finder *finder, const c.tl_builder *builder, tl_token *token)
    void tl_finder_see(tl_finder *finder, const tl_token *token)


cdef enum:
    # One step reads about this many bytes, so that a source in one piece also streams.
    STEP = 1 << 16
    MOST_TAKEN = 128


@cython.final
@cython.no_gc_clear
cdef class Finder(Driver):
    """Reads a source step by step, and queues its candidates."""

    cdef tl_finder finder
    cdef Copier copier
    cdef str given_encoding
    cdef list pieces  # of the transcript, if there is one
    cdef uint64_t next_directive
    # Links before this offset share the encoding that is known there.
    cdef public uint64_t settled_at

    def __cinit__(
        self,
        Query query not None,
        source,
        bint keeps_transcript=False,
        encoding=None,
        grammar=None,
        bint scripting=False,
        bint recover_quotes=False,
        limits=None,
    ):
        self.copier = copier_for(query)
        self.given_encoding = None if encoding is None else codec_for(encoding).name
        self.pieces = [] if keeps_transcript else None
        self.configure(encoding, grammar, scripting, recover_quotes, limits)
        if not tl_finder_init(&self.finder, &self.context, &self.tokenizer, &query.query):
            raise MemoryError
        self.start(<tl_sink *>&self.finder, NULL)
        self.open(source)

    def __dealloc__(self):
        tl_finder_free(&self.finder)

    @property
    def offset(self):
        """How far it has read."""
        return c.tl_tokenizer_offset(&self.tokenizer)

    @property
    def has_ended(self):
        return self.is_finished

    @property
    def queued_from(self):
        """The place in the transcript before which no candidate is still to be taken."""
        cdef const tl_link_queue *queue = &self.finder.queue
        if queue.first == queue.next:
            return self.finder.source_end
        return tl_link_queue_at(queue, queue.first).source_start

    def step(self):
        """Reads on. False if there was nothing left."""
        return self.advance()

    def transcript(self):
        """The source that it has read since the last call, as text."""
        text = "".join(self.pieces)
        self.pieces.clear()
        return text

    def directives(self):
        """The queued directives that it has not shown yet. They stay in the queue."""
        cdef const tl_link_queue *queue = &self.finder.queue
        cdef list found = []
        self.next_directive = max(self.next_directive, queue.first)
        while self.next_directive < queue.next:
            self.next_directive += 1
            if tl_link_queue_at(queue, self.next_directive - 1).flags & TL_CANDIDATE_DIRECTIVE:
                found.append(self.candidate(self.next_directive - 1))
        return found

    def take(self, uint64_t before=UINT64_MAX):
        """Some complete candidates from the queue's front, which end by `before` in the
        transcript."""
        cdef tl_link_queue *queue = &self.finder.queue
        cdef list taken = []
        cdef const tl_candidate *found
        cdef uint64_t number
        for number in range(queue.first, min(queue.next, queue.first + MOST_TAKEN)):
            found = tl_link_queue_at(queue, number)
            if found.flags & TL_CANDIDATE_OPEN or found.source_end > before:
                break
            taken.append(self.candidate(number))
        tl_link_queue_drop(queue, len(taken))
        return taken

    cdef Candidate candidate(self, uint64_t number):
        cdef Candidate candidate = self.copier.candidate(&self.finder.queue, number)
        candidate.codec = self.input.codec
        candidate.encoding = self.input.codec_at(
            max(candidate.found.offset + candidate.found.markup_length, self.settled_at)
        ).name
        if candidate.codec.is_text and self.given_encoding is not None:
            candidate.encoding = self.given_encoding  # A str's queries still need one.
        candidate.engine = self.engine
        candidate.syntax = self.context.syntax
        return candidate

    cdef int run(self) except -1:
        cdef tl_token token
        cdef uint64_t stop = c.tl_tokenizer_offset(&self.tokenizer) + STEP
        while self.read(&token):
            tl_finder_see(&self.finder, &token)
            self.builder.process(self.builder, &token)
            self.is_finished = token.kind == c.TL_TOKEN_END
            if token.offset >= stop:
                return 0
        self.needs_input = True
        return 0

    cdef inline bint read(self, tl_token *token) except -1:
        if self.pieces is None:
            return tl_finder_read(&self.finder, self.builder, token)
        if not c.tl_tokenizer_next(&self.tokenizer, token):
            return False
        self.transcribe(token)
        return True

    cdef int transcribe(self, const tl_token *token) except -1:
        if token.kind == c.TL_TOKEN_BOM:
            return 0
        cdef str text = self.input.codec.decode(token.raw, c.TL_DECODE_RAW)
        self.pieces.append(text)
        self.finder.source_start = self.finder.source_end
        self.finder.source_end += len(text)
        return 0
