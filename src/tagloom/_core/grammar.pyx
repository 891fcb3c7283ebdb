"""A grammar's tables in C, and the bridge to a Python function that chooses among tags."""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from tagloom._core.c cimport (
    tl_allocate_zeroed,
    tl_builder,
    tl_bytes,
    tl_context,
    tl_fragment,
    tl_sink,
    tl_syntax,
    tl_token,
    tl_tokenizer,
)
from tagloom._core.source cimport Driver, Engine, copy_of, utf8_of, view_of


cdef extern from "tokenizer/opaque.h" nogil:
    ctypedef struct tl_delimiter:
        tl_bytes open, close, words
        uint8_t traits, kind

    ctypedef struct tl_marks:
        pass

    ctypedef struct tl_opaque_search:
        pass

    ctypedef struct tl_opaque:
        size_t length, content_start, content_end
        const tl_delimiter *delimiter

    ctypedef struct tl_opaque_place:
        tl_bytes input
        uint64_t offset
        uint8_t previous
        bint is_last, is_in_text

    void tl_use_marks(
        tl_syntax *syntax, tl_marks *marks, const tl_delimiter *delimiters, size_t count, tl_bytes
    )
    const uint8_t *tl_find_opening(const tl_syntax *syntax, const uint8_t *p, const uint8_t *end)
    tl_opaque tl_read_opaque(
        const tl_context *context, tl_opaque_search *search, const tl_opaque_place *place
    )


cdef extern from "slippers/slippers.h" nogil:
    enum:
        TL_SYMBOL_END_TAG
        TL_FIRST_NAMED_SYMBOL
        TL_UNRANKED
        TL_MOST_DELIMITERS

    ctypedef struct tl_symbol:
        uint64_t barred_by
        uint16_t start_ranking, end_ranking
        uint16_t definitions[3]

    ctypedef struct tl_definition:
        uint64_t bars, passes
        uint16_t model
        uint8_t flags, space, content

    ctypedef struct tl_model:
        uint16_t next, only_tag, rule
        bint is_complete, is_transparent

    ctypedef struct tl_fit:
        uint16_t definition, tolerated_by

    ctypedef struct tl_ranking:
        uint32_t first, count
        uint16_t rule

    ctypedef struct tl_grammar:
        size_t symbol_count, definition_count
        tl_symbol *symbols
        tl_definition *definitions
        tl_model *models
        tl_fit *fits
        tl_ranking *rankings
        uint16_t *candidates
        uint16_t *end_ranks
        uint64_t reporting_exclusions
        uint16_t exclusion_rules[64]
        uint16_t last_resort_rule, fragment_model, chooser_rule
        tl_bytes language_attribute, markup_language

    bint tl_grammar_add_name(tl_grammar *grammar, tl_bytes name)
    void tl_grammar_free(tl_grammar *grammar)

    ctypedef struct tl_question:
        const tl_token *token
        const uint16_t *candidates
        size_t candidate_count, depth

    ctypedef struct tl_open_element:
        tl_bytes name
        uint64_t stamp

    ctypedef struct tl_chooser:
        size_t (*choose)(void *client, const tl_question *question) noexcept nogil
        void *client

    tl_open_element tl_question_element(const tl_question *question, size_t index)
    tl_builder *tl_slippers_new(
        tl_context *context,
        tl_tokenizer *tokenizer,
        tl_sink *sink,
        const tl_fragment *fragment,
        const tl_grammar *grammar,
        tl_chooser chooser,
    )


cdef void *allocate(size_t count, size_t item_size) except NULL:
    cdef void *items = tl_allocate_zeroed(max(count, 1) * item_size)
    if not items:
        raise MemoryError
    return items


cdef uint16_t index(size_t value, size_t bound) except? 0:
    """The core trusts every index in the tables."""
    if value >= min(bound, <size_t>TL_UNRANKED):
        raise ValueError("the grammar's tables are inconsistent")
    return <uint16_t>value


@cython.final
@cython.auto_pickle(False)
cdef class GrammarEngine(Engine):
    cdef tl_grammar grammar
    cdef tl_delimiter delimiters[<int>TL_MOST_DELIMITERS]
    cdef tl_marks marks
    cdef list texts  # which the tables borrow
    cdef list start_tags  # by symbol
    cdef object ask

    def __cinit__(self, tables, ask):
        self.ask = ask
        self.grammar.symbol_count = TL_FIRST_NAMED_SYMBOL + len(tables.names)
        self.grammar.definition_count = len(tables.definitions)
        self.grammar.fragment_model = index(tables.fragment_model, len(tables.models))
        self.grammar.chooser_rule = tables.chooser_rule
        self.grammar.last_resort_rule = tables.last_resort_rule
        self.grammar.reporting_exclusions = tables.reporting_exclusions
        for bit, rule in enumerate(tables.exclusion_rules):
            self.grammar.exclusion_rules[index(bit, 64)] = rule
        self.read_syntax(tables)
        self.read_symbols(tables)
        self.read_definitions(tables)
        self.read_models(tables.models)
        self.read_rankings(tables.rankings)

    def __dealloc__(self):
        tl_grammar_free(&self.grammar)

    def find_code(self, bytes text, size_t start, size_t end, bint is_in_text):
        """The template code in a range of UTF-8, whatever markup surrounds it. Each piece is the
        number of its delimiter, its start, the start and end of its contents, and its end."""
        cdef const uint8_t *first = <const uint8_t *><char *>text
        cdef const uint8_t *stop = first + min(end, <size_t>len(text))
        cdef const uint8_t *p = first + min(start, <size_t>len(text))
        cdef tl_context context
        cdef tl_opaque_search search
        cdef tl_opaque_place place
        cdef tl_opaque code
        cdef size_t at
        memset(&context, 0, sizeof(context))
        memset(&search, 0, sizeof(search))
        context.syntax = self.syntax
        found = []
        while self.syntax.delimiter_count and p < stop:
            p = tl_find_opening(&self.syntax, p, stop)
            if p == stop:
                break
            at = p - first
            place = tl_opaque_place(
                tl_bytes(p, stop - p), at, p[-1] if at > start else 0, True, is_in_text
            )
            code = tl_read_opaque(&context, &search, &place)
            if code.length:
                found.append((
                    code.delimiter - &self.delimiters[0],
                    at,
                    at + code.content_start,
                    at + code.content_end,
                    at + code.length,
                ))
                # Code that follows other code straight away is not joined to a word.
                start = at + code.length
            p += max(code.length, <size_t>1)
        return found

    cdef tl_bytes keep(self, str text) except *:
        self.texts.append(utf8_of(text))
        return view_of(self.texts[-1])

    cdef int read_syntax(self, tables) except -1:
        self.texts = []
        for number, row in enumerate(tables.delimiters):
            opening, closing, words, traits, kind = row
            self.delimiters[index(number, TL_MOST_DELIMITERS)] = tl_delimiter(
                self.keep(opening), self.keep(closing), self.keep(words), traits, kind
            )
        cdef tl_bytes fence = self.keep(tables.fence)
        tl_use_marks(&self.syntax, &self.marks, self.delimiters, len(tables.delimiters), fence)
        self.syntax.keep_case = tables.keeps_case
        self.grammar.language_attribute = self.keep(tables.language_attribute)
        self.grammar.markup_language = self.keep(tables.markup_language)
        return 0

    cdef int read_symbols(self, tables) except -1:
        cdef tl_grammar *grammar = &self.grammar
        cdef tl_symbol *symbol
        for name in tables.names:
            if not tl_grammar_add_name(grammar, view_of(utf8_of(name))):
                raise MemoryError
        self.start_tags = [None] * TL_FIRST_NAMED_SYMBOL + [f"<{name}>" for name in tables.names]
        grammar.symbols = <tl_symbol *>allocate(grammar.symbol_count, sizeof(tl_symbol))
        for number in range(grammar.symbol_count):
            row, symbol = tables.symbols[number], &grammar.symbols[number]
            symbol.barred_by = row.barred_by
            symbol.start_ranking = index(row.start_ranking, len(tables.rankings))
            symbol.end_ranking = index(row.end_ranking, len(tables.rankings))
            for space in range(3):
                symbol.definitions[space] = index(row.definitions[space], grammar.definition_count)
        return 0

    cdef int read_definitions(self, tables) except -1:
        cdef tl_grammar *grammar = &self.grammar
        grammar.definitions = <tl_definition *>allocate(
            grammar.definition_count, sizeof(tl_definition)
        )
        for number in range(grammar.definition_count):
            row = tables.definitions[number]
            grammar.definitions[number] = tl_definition(
                row.bars,
                row.passes,
                index(row.model, len(tables.models)),
                row.flags,
                <uint8_t>index(row.space, 3),
                row.content,
            )
        return 0

    cdef int read_models(self, list models) except -1:
        cdef tl_grammar *grammar = &self.grammar
        cdef size_t count = len(models), symbols = grammar.symbol_count, number
        grammar.models = <tl_model *>allocate(count, sizeof(tl_model))
        grammar.fits = <tl_fit *>allocate(count * symbols, sizeof(tl_fit))
        for number in range(count):
            row = models[number]
            grammar.models[number] = tl_model(
                index(row.next, count),
                index(row.only_tag, symbols),
                row.rule,
                row.is_complete,
                row.is_transparent,
            )
            for symbol, (definition, tolerated_by) in row.fits.items():
                # Text opens no element, so it may have a number beyond the definitions.
                grammar.fits[number * symbols + index(symbol, symbols)] = tl_fit(
                    index(definition, max(grammar.definition_count, 2)), tolerated_by
                )
        return 0

    cdef int read_rankings(self, list rankings) except -1:
        cdef tl_grammar *grammar = &self.grammar
        cdef size_t count = len(rankings), definitions = grammar.definition_count
        cdef size_t number, definition
        cdef uint32_t first = 0
        grammar.rankings = <tl_ranking *>allocate(count, sizeof(tl_ranking))
        grammar.end_ranks = <uint16_t *>allocate(count * definitions, sizeof(uint16_t))
        grammar.candidates = <uint16_t *>allocate(
            sum([len(row.starts) for row in rankings]), sizeof(uint16_t)
        )
        for number in range(count):
            rule, starts, end_ranks = rankings[number]
            grammar.rankings[number] = tl_ranking(first, len(starts), rule)
            for symbol in starts:
                grammar.candidates[first] = index(symbol, grammar.symbol_count)
                first += 1
            for definition in range(definitions):
                rank = end_ranks.get(definition, TL_UNRANKED)
                grammar.end_ranks[number * definitions + definition] = rank
        return 0

    cdef tl_builder *new_builder(
        self, Driver driver, tl_sink *sink, const tl_fragment *fragment
    ) except NULL:
        cdef tl_chooser chooser = tl_chooser(NULL, NULL)
        if self.ask is not None:
            driver.builder_state = Interview.of(self, driver)
            chooser = tl_chooser(choose, <void *>driver.builder_state)
        cdef tl_builder *builder = tl_slippers_new(
            &driver.context, &driver.tokenizer, sink, fragment, &self.grammar, chooser
        )
        if not builder:
            raise MemoryError
        return builder


@cython.final
@cython.internal
cdef class Interview:
    """The questions of one parse.

    Open elements are passed as links, (name, link of the parent). Questions share them, so that
    each takes constant time and what the client keeps stays true.
    """

    cdef GrammarEngine engine
    cdef void *driver  # it owns this object
    cdef list stamps, links  # of the open elements, when they were last asked for

    @staticmethod
    cdef Interview of(GrammarEngine engine, Driver driver):
        cdef Interview self = Interview.__new__(Interview)
        self.engine, self.driver, self.stamps, self.links = engine, <void *>driver, [], []
        return self

    cdef tuple innermost_link(self, const tl_question *question):
        cdef size_t depth = min(question.depth, <size_t>len(self.stamps))
        cdef tl_open_element element
        while depth:
            element = tl_question_element(question, depth - 1)
            if element.stamp and element.stamp == self.stamps[depth - 1]:
                break
            depth -= 1
        link = self.links[depth - 1] if depth else None
        for position in range(depth, question.depth):
            element = tl_question_element(question, position)
            link = (copy_of(element.name).decode("utf-8", "replace"), link)
            self.links[position : position + 1] = [link]
            self.stamps[position : position + 1] = [element.stamp]
        return link

    cdef size_t answer(self, const tl_question *question) except? 0:
        link = self.innermost_link(question)
        candidates = [
            f"</{link[0]}>" if symbol == TL_SYMBOL_END_TAG else self.engine.start_tags[symbol]
            for symbol in question.candidates[:question.candidate_count]
        ]
        token = (<Driver>self.driver).make_token(question.token)
        return self.engine.ask(token, link, question.depth, tuple(candidates))


cdef size_t choose(void *client, const tl_question *question) noexcept with gil:
    cdef Interview interview = <Interview>client
    try:
        return interview.answer(question)
    except BaseException as error:
        (<Driver>interview.driver).fail(error)
        return question.candidate_count
