# What to look for, and the parse that looks for it.

cimport cython


@cython.final
@cython.auto_pickle(False)
cdef class Query:
    """What a finder looks for. A rule is a tag, an attribute, and a note that a candidate shows if
    that rule alone fits it. "*" is any name, and an attribute of None is the element's body."""

    cdef tl_link_query query
    cdef tl_link_rule *rules
    cdef list notes, borrowed

    def __cinit__(
        self,
        list rules not None,
        list directives not None,
        Program program,
        size_t selecting,
        bint wants_data,
        bint wants_comments,
    ):
        if len(rules) + len(directives) > UINT16_MAX:
            raise ValueError(f"there can be at most {UINT16_MAX:,} tags")
        if program is not None and not program.streams:
            raise ValueError("these selectors cannot stream")
        self.notes, self.borrowed = [], [program]
        self.rules = <tl_link_rule *>c.tl_allocate_zeroed(
            (len(rules) + len(directives) + 1) * sizeof(tl_link_rule)
        )
        if self.rules == NULL:
            raise MemoryError
        for tag, attribute, note in rules:
            self.add(tag, attribute, TL_ROLE_ATTRIBUTE if attribute else TL_ROLE_BODY, note)
        for tag, attribute in directives:
            self.add(tag, attribute, TL_ROLE_DIRECTIVE, None)
        self.query.rules = self.rules
        self.query.program = NULL if program is None else &program.program
        self.query.selecting = selecting
        self.query.wants_data = wants_data
        self.query.wants_comments = wants_comments
        tl_link_query_index(&self.query)

    def __dealloc__(self):
        c.tl_free(self.rules)

    cdef int add(self, str tag, str attribute, tl_link_role role, str note) except -1:
        cdef bytes tag_name = b"" if tag == "*" else utf8_of(tag)
        cdef bytes attribute_name = b"" if attribute in ("*", None) else utf8_of(attribute)
        self.borrowed += [tag_name, attribute_name]
        self.notes.append(note)
        cdef tl_link_rule *rule = &self.rules[self.query.rule_count]
        rule.tag = view_of(tag_name)
        rule.attribute = view_of(attribute_name)
        rule.atom = c.tl_known_name(rule.tag)
        rule.role = role
        self.query.rule_count += 1
        return 0


cdef bytes joined(tl_bytes first, tl_bytes second):
    cdef bytes both = PyBytes_FromStringAndSize(NULL, first.length + second.length)
    memcpy(PyBytes_AS_STRING(both), first.data, first.length)
    memcpy(PyBytes_AS_STRING(both) + first.length, second.data, second.length)
    return both


@cython.final
@cython.no_gc_clear
@cython.auto_pickle(False)
cdef class Finder(Driver):
    """Reads a source step by step, and queues its candidates."""

    cdef tl_finder finder
    cdef Query query
    cdef str given_encoding
    cdef list pieces  # of the transcript, if there is one
    cdef uint64_t next_directive
    cdef bytes shared_text
    cdef uint64_t shared_start, shared_end  # where that lies in the finder's text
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
        self.query = query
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
        if self.finder.first == self.finder.next:
            return self.finder.source_end
        return tl_finder_at(&self.finder, self.finder.first).source_start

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
        cdef list found = []
        self.next_directive = max(self.next_directive, self.finder.first)
        while self.next_directive < self.finder.next:
            self.next_directive += 1
            if tl_finder_at(&self.finder, self.next_directive - 1).flags & TL_CANDIDATE_DIRECTIVE:
                found.append(self.candidate(self.next_directive - 1))
        return found

    def take(self, uint64_t before=UINT64_MAX):
        """Some complete candidates from the queue's front, which end by `before` in the
        transcript."""
        cdef list taken = []
        cdef const tl_candidate *found
        cdef uint64_t number
        for number in range(
            self.finder.first, min(self.finder.next, self.finder.first + MOST_TAKEN)
        ):
            found = tl_finder_at(&self.finder, number)
            if found.flags & TL_CANDIDATE_OPEN or found.source_end > before:
                break
            taken.append(self.candidate(number))
        tl_finder_drop(&self.finder, len(taken))
        return taken

    cdef Candidate candidate(self, uint64_t number):
        cdef Candidate candidate = Candidate.__new__(Candidate)
        cdef tl_candidate *found = &candidate.found
        found[0] = tl_finder_at(&self.finder, number)[0]
        cdef tl_bytes text = tl_candidate_text(&self.finder, found)
        if text.length > LONGEST_OWN_TEXT:
            self.share_text(candidate)
            text.length = 0
        candidate.data = joined(tl_candidate_markup(&self.finder, found), text)
        candidate.codec = self.input.codec
        candidate.encoding = self.input.codec_at(
            max(found.offset + found.markup_length, self.settled_at)
        ).name
        if candidate.codec.is_text and self.given_encoding is not None:
            candidate.encoding = self.given_encoding  # A str's queries still need one.
        candidate.engine = self.engine
        candidate.syntax = self.context.syntax
        if found.flags & TL_CANDIDATE_LINK and not found.flags & TL_CANDIDATE_SEVERAL:
            candidate.note = self.query.notes[found.rule]
        return candidate

    cdef int share_text(self, Candidate candidate) except -1:
        """Nested links have most of their text in common. A copy for each would be quadratic."""
        cdef const tl_candidate *found = &candidate.found
        if not (
            self.shared_start <= found.text_start
            and found.text_start + found.text_length <= self.shared_end
        ):
            self.shared_text = copy_of(tl_candidate_text_and_more(&self.finder, found))
            self.shared_start = found.text_start
            self.shared_end = found.text_start + len(self.shared_text)
        candidate.shared_text = self.shared_text
        candidate.shared_from = found.text_start - self.shared_start
        return 0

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
