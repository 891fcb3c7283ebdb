"""The elements of a stream that may hold links, and the shortcut around the URL parser."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_New
from libc.stdint cimport UINT16_MAX, UINT64_MAX, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memset

from tagloom._core cimport c
from tagloom._core.c cimport c_bool, tl_buffer, tl_bytes, tl_context, tl_name, tl_sink, tl_token
from tagloom._core.select cimport Program, tl_program
from tagloom._core.source cimport Codec, Driver, Engine, attributes_of, utf8_of, view_of

from tagloom._core.source import codec_for


cdef extern from "links/plain_url.h" nogil:
    ctypedef struct tl_base_url:
        pass

    tl_base_url tl_split_base_url(tl_bytes url)
    bint tl_join_plain_url(const tl_base_url *base, tl_bytes reference, tl_buffer *out)


cdef extern from "links/finder.h" nogil:
    enum:
        TL_LONGEST_CONTENT
        TL_RUN_TEXT
        TL_RUN_ALT
        TL_RUN_HIDDEN_START
        TL_RUN_HIDDEN_END
        TL_CANDIDATE_LINK
        TL_CANDIDATE_DIRECTIVE
        TL_CANDIDATE_COMMENT
        TL_CANDIDATE_COPY
        TL_CANDIDATE_SEVERAL
        TL_CANDIDATE_OPEN
        TL_CANDIDATE_CUT

    ctypedef enum tl_link_role:
        TL_ROLE_ATTRIBUTE
        TL_ROLE_BODY
        TL_ROLE_DIRECTIVE

    ctypedef struct tl_link_rule:
        tl_bytes tag
        tl_bytes attribute
        tl_name atom
        tl_link_role role

    ctypedef struct tl_link_query:
        const tl_link_rule *rules
        size_t rule_count
        const tl_program *program
        size_t selecting
        c_bool wants_data, wants_comments

    ctypedef struct tl_candidate:
        uint64_t offset, line, column, source_start, source_end
        uint32_t markup_length, value_start, value_end, rel_start, rel_end
        uint16_t rule
        uint8_t space, flags

    ctypedef struct tl_finder:
        uint64_t first, next, source_start, source_end

    void tl_link_query_index(tl_link_query *query)
    bint tl_finder_init(
        tl_finder *finder, tl_context *context, c.tl_tokenizer *tokenizer, const tl_link_query *
    )
    void tl_finder_free(tl_finder *finder)
    void tl_finder_see(tl_finder *finder, const tl_token *token)
    tl_candidate *tl_finder_at(const tl_finder *finder, uint64_t number)
    tl_bytes tl_candidate_markup(const tl_finder *finder, const tl_candidate *candidate)
    tl_bytes tl_candidate_text(const tl_finder *finder, const tl_candidate *candidate)
    void tl_finder_drop(tl_finder *finder, size_t count)


cdef enum:
    # One step reads about this many bytes, so that a source in one piece also streams.
    STEP = 1 << 16
    MOST_TAKEN = 128

LONGEST_CONTENT = TL_LONGEST_CONTENT
BREAK = "\0" + chr(TL_RUN_TEXT)
ALT = "\0" + chr(TL_RUN_ALT)
HIDDEN_START = "\0" + chr(TL_RUN_HIDDEN_START)
HIDDEN_END = "\0" + chr(TL_RUN_HIDDEN_END)

cdef Codec UTF8 = codec_for("utf-8")


cdef bytes joined(tl_bytes first, tl_bytes second):
    cdef bytes both = PyBytes_FromStringAndSize(NULL, first.length + second.length)
    memcpy(PyBytes_AS_STRING(both), first.data, first.length)
    memcpy(PyBytes_AS_STRING(both) + first.length, second.data, second.length)
    return both


@cython.final
@cython.auto_pickle(False)
cdef class PlainBase:
    """Resolves references that are plainly simple, against a serialized URL or an empty string."""

    cdef bytes url
    cdef tl_base_url base
    cdef tl_buffer joined

    def __cinit__(self, str url not None):
        self.url = utf8_of(url) if url.isascii() else b""
        self.base = tl_split_base_url(view_of(self.url))

    def __dealloc__(self):
        c.tl_buffer_free(&self.joined)

    def join(self, str reference not None):
        """The URL, or None if only the URL parser can tell."""
        cdef bytes utf8 = utf8_of(reference)
        return self.joined_to(view_of(utf8))

    cdef str joined_to(self, tl_bytes reference):
        if not tl_join_plain_url(&self.base, reference, &self.joined):
            return None
        cdef str url = PyUnicode_New(self.joined.length, 127)
        memcpy(PyUnicode_DATA(url), self.joined.data, self.joined.length)
        return url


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


@cython.final
@cython.no_gc
@cython.freelist(128)
@cython.auto_pickle(False)
cdef class Candidate:
    """An element or a comment. It owns a copy of its bytes, and decodes them when it is asked."""

    cdef tl_candidate found
    cdef bytes data  # its markup, then its text
    cdef Codec codec
    cdef Engine engine
    cdef c.tl_syntax syntax  # borrows from the engine
    cdef readonly str note, encoding

    def __cinit__(self):
        # One that no finder has filled in is still safe to read.
        self.data, self.codec = b"<a>", UTF8
        self.found.markup_length = 3

    @property
    def tag(self):
        cdef tl_context context = self.context()
        cdef tl_bytes name = c.tl_tag_name(&context, self.markup())
        cdef str lower = self.codec.decode(name, c.TL_DECODE_RAW).lower()
        return "img" if lower == "image" and self.found.space == c.TL_NAMESPACE_HTML else lower

    @property
    def attrs(self):
        cdef tl_context context = self.context()
        return attributes_of(
            &context, self.codec, self.markup(), <c.tl_namespace>self.found.space
        )

    @property
    def value(self):
        """That of the noted rule's attribute; or a comment, as it is written."""
        if self.found.flags & TL_CANDIDATE_COMMENT:
            return self.codec.decode(self.markup(), c.TL_DECODE_RAW)
        return self.codec.decode(self.raw_value(), c.TL_DECODE_ATTRIBUTE)

    @property
    def rel(self):
        return self.codec.decode(self.raw_rel(), c.TL_DECODE_ATTRIBUTE)

    @property
    def content(self):
        """The text inside it, with marks."""
        return self.codec.string(self.text())

    @property
    def is_whole(self):
        """Whether `content` reaches its end."""
        return self.found.flags & TL_CANDIDATE_CUT == 0

    @property
    def line(self):
        return self.found.line

    @property
    def column(self):
        return self.found.column

    @property
    def offset(self):
        return self.found.offset

    @property
    def span(self):
        """Its place in the finder's transcript."""
        return self.found.source_start, self.found.source_end

    @property
    def is_link(self):
        return self.found.flags & TL_CANDIDATE_LINK != 0

    @property
    def is_directive(self):
        return self.found.flags & TL_CANDIDATE_DIRECTIVE != 0

    @property
    def is_comment(self):
        return self.found.flags & TL_CANDIDATE_COMMENT != 0

    @property
    def is_copy(self):
        return self.found.flags & TL_CANDIDATE_COPY != 0

    def disqualify(self):
        """It is no link after all, though it may still be a directive."""
        self.found.flags &= ~TL_CANDIDATE_LINK
        self.note = None

    def place_at(self, uint64_t line, uint64_t column, uint64_t start, str encoding):
        """Says where in a page, and in its transcript, the text starts that this was found in."""
        if self.found.line == 1:
            self.found.column += column - 1
        self.found.line += line - 1
        self.found.source_start += start
        self.found.source_end += start
        self.encoding = encoding

    cdef tl_bytes markup(self) noexcept:
        cdef const uint8_t *start = view_of(self.data).data
        return c.tl_bytes_between(start, start + self.found.markup_length)

    cdef tl_bytes text(self) noexcept:
        cdef tl_bytes data = view_of(self.data)
        return c.tl_bytes_between(data.data + self.found.markup_length, data.data + data.length)

    cdef tl_bytes raw_value(self) noexcept:
        cdef const uint8_t *start = self.markup().data
        return c.tl_bytes_between(start + self.found.value_start, start + self.found.value_end)

    cdef tl_bytes raw_rel(self) noexcept:
        cdef const uint8_t *start = self.markup().data
        return c.tl_bytes_between(start + self.found.rel_start, start + self.found.rel_end)

    cdef tl_context context(self) noexcept:
        cdef tl_context context
        memset(&context, 0, sizeof(context))
        context.encoding = self.codec.encoding
        context.syntax = self.syntax
        return context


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
        candidate.data = joined(
            tl_candidate_markup(&self.finder, found), tl_candidate_text(&self.finder, found)
        )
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

    cdef int run(self) except -1:
        cdef tl_token token
        cdef uint64_t stop = c.tl_tokenizer_offset(&self.tokenizer) + STEP
        while c.tl_tokenizer_next(&self.tokenizer, &token):
            if self.pieces is not None:
                self.transcribe(&token)
            tl_finder_see(&self.finder, &token)
            self.builder.process(self.builder, &token)
            self.is_finished = token.kind == c.TL_TOKEN_END
            if token.offset >= stop:
                return 0
        self.needs_input = True
        return 0

    cdef int transcribe(self, const tl_token *token) except -1:
        if token.kind == c.TL_TOKEN_BOM:
            return 0
        cdef str text = self.input.codec.decode(token.raw, c.TL_DECODE_RAW)
        self.pieces.append(text)
        self.finder.source_start = self.finder.source_end
        self.finder.source_end += len(text)
        return 0


@cython.no_gc
cdef class LinkFields:
    """The fields of `tagloom.Link`. They live here because every link sets them."""

    cdef readonly str url, referrer
    cdef readonly object _attribute, _element

    def __init__(self, str url not None, str referrer not None, attribute=None, element=None):
        self.url = url
        self.referrer = referrer
        self._attribute = attribute
        self._element = element


cdef bint may_say(tl_bytes raw, tl_bytes word) noexcept:
    """False only if an attribute's raw value cannot contain a word, in any letter case."""
    cdef size_t index
    for index in range(raw.length):
        if raw.data[index] == ord("&") or c.tl_starts_with_ignoring_case(
            c.tl_bytes_between(raw.data + index, raw.data + raw.length), word
        ):
            return True
    return False


@cython.final
@cython.auto_pickle(False)
cdef class Shortcut:
    """Makes the links about which there is nothing to decide: one plain http or https URL, of at
    most `longest` characters, in an element whose rel lacks the `telling_word`."""

    # None leaves every candidate to the policy.
    cdef public PlainBase base
    cdef type link_type
    cdef str referrer
    cdef Py_ssize_t longest
    cdef bytes telling_word
    cdef bint keeps_data

    def __cinit__(
        self,
        type link_type not None,
        str referrer not None,
        Py_ssize_t longest,
        bytes telling_word not None,
        bint keeps_data,
    ):
        if not issubclass(link_type, LinkFields):
            raise TypeError("a link's type must derive from LinkFields")
        self.link_type = link_type
        self.referrer = referrer
        self.longest = longest
        self.telling_word = telling_word
        self.keeps_data = keeps_data

    def links(self, list candidates not None, otherwise):
        """The candidates' links, in order. `otherwise` gives those of any other candidate."""
        cdef list links = []
        cdef Candidate candidate
        cdef LinkFields link
        for each in candidates:
            candidate = <Candidate?>each
            url = self.url_of(candidate)
            if url is None or len(url) > self.longest:
                links.extend(otherwise(candidate))
                continue
            link = LinkFields.__new__(self.link_type)
            link.url = url
            link.referrer = self.referrer
            if self.keeps_data:
                link._attribute = candidate.note
                link._element = candidate
            links.append(link)
        return links

    cdef str url_of(self, Candidate candidate):
        if self.base is None or candidate is None or candidate.note is None:
            return None
        if may_say(candidate.raw_rel(), view_of(self.telling_word)):
            return None
        cdef tl_bytes raw = candidate.raw_value()
        if memchr(raw.data, ord("&"), raw.length):
            return self.base.join(candidate.value)
        return self.base.joined_to(raw)
