"""From a source to tokens: what every other binding stands on.

The *core's bytes* are what the tokenizer reads: the source's own bytes, except that a str, UTF-16
and ISO-2022-JP arrive as UTF-8. Every offset here counts those, unless it says "source".
"""

cimport cython
from cpython.buffer cimport PyObject_CheckBuffer
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize, PyBytes_GET_SIZE
from cpython.ref cimport PyObject
from libc.stdint cimport uint8_t, uint64_t

from tagloom._core.c cimport (
    c_bool,
    tl_builder,
    tl_bytes,
    tl_context,
    tl_encoding,
    tl_fragment,
    tl_limits,
    tl_name,
    tl_names,
    tl_namespace,
    tl_position,
    tl_sink,
    tl_status,
    tl_syntax,
    tl_token,
    tl_tokenizer,
)


cdef extern from "sniff/sniff.h":
    enum:
        TL_PRESCAN_LENGTH
        TL_SNIFF_WINDOW

    ctypedef struct tl_sniffer:
        uint64_t needed_at
        uint64_t declared_at
        uint64_t length
        tl_context context

    tl_sniffer *tl_sniffer_new(
        const tl_limits *limits, c_bool (*judge)(void *, tl_bytes) noexcept, void *client
    )
    void tl_sniffer_free(tl_sniffer *sniffer)
    void tl_sniffer_feed(tl_sniffer *sniffer, tl_bytes chunk, bint is_last)


cdef extern from "base/milestones.h":
    ctypedef struct tl_milestones:
        pass


cdef inline tl_bytes view_of(bytes data) noexcept:
    return tl_bytes(<const uint8_t *>PyBytes_AS_STRING(data), PyBytes_GET_SIZE(data))


cdef inline bytes copy_of(tl_bytes view):
    return PyBytes_FromStringAndSize(<const char *>view.data, view.length)


cdef extern from "Python.h":
    """
    #if PY_VERSION_HEX < 0x030E0000
    #define PyUnstable_Object_IsUniquelyReferenced(object) (Py_REFCNT(object) == 1)
    #endif
    #ifdef Py_GIL_DISABLED
    #define TL_FREE_THREADED 1
    #else
    #define TL_FREE_THREADED 0
    #endif
    """
    const bint FREE_THREADED "TL_FREE_THREADED"
    # Whether the caller has the only reference. Without a GIL, a count of 1 does not prove it.
    bint is_unique "PyUnstable_Object_IsUniquelyReferenced" (PyObject *object)


cdef inline bint is_chunk(source) noexcept:
    return isinstance(source, str) or PyObject_CheckBuffer(source)


# A str as UTF-8, lone surrogates included.
cdef bytes utf8_of(str text)
# The exception for a failed status, to be raised. `limits` is a Limits, or None for the defaults.
cdef object error_for(tl_status status, limits, tl_position at)


# An encoding. Immutable, shared, and never freed.
@cython.final
cdef class Codec:
    cdef readonly str name  # the Encoding standard's, in lower case
    cdef readonly bint is_text  # the source is a str
    cdef readonly bint is_transcoded  # the source is bytes, but not the core's bytes
    cdef tl_encoding encoding
    cdef object charset  # None for UTF-8

    # UTF-8 that the core has decoded, as a str.
    cdef str string(self, tl_bytes utf8)
    # The same, from a cache of short strings: for names.
    cdef str name_string(self, tl_bytes utf8)
    # A span of the core's bytes, read as the TL_DECODE_ bits say.
    cdef str decode(self, tl_bytes raw, unsigned decoding)
    # New text as the core's bytes. What the page's encoding lacks becomes a character reference;
    # where those mean nothing (names, comments, scripts), references=False raises ValueError.
    cpdef bytes to_core(self, str text, bint references=*)
    # New or edited core's bytes as the source would have them: a str if `is_text`.
    cpdef object from_core(self, bytes data)


cdef str element_name(const tl_names *names, tl_name name, tl_namespace space, Codec codec)
# The distinct attributes of a whole tag. In SVG and MathML, names get their capitals back.
cdef dict attributes_of(const tl_context *context, Codec codec, tl_bytes tag, tl_namespace space)
# Split at HTML's white space, which a no-break space is not.
cdef list words_of(str text)
# The distinct classes of a whole tag, as selectors see them.
cdef list classes_of(const tl_context *context, Codec codec, tl_bytes tag)
# The distinct names in a class attribute's value, which may be None.
cdef list class_names(str value)


# The stage before the tokenizer: chunks in, the core's bytes out.
@cython.final
@cython.no_gc
cdef class Input:
    cdef readonly Codec codec  # plain ASCII, named utf-8, until the encoding is decided
    cdef readonly bint has_ended
    # The first offset at which the encoding counts as known, for any chunking. If no byte ever
    # needs it and no meta declares it, this stays at UINT64_MAX.
    cdef readonly uint64_t known_from
    cdef object transcoder
    # How much markup was inserted, and where the last of it ends. Transcoders never see it.
    cdef uint64_t inserted, insertion_end
    cdef Codec chosen  # by the caller or by a meta
    cdef bytes opening  # the first bytes, in which an XML declaration counts
    cdef object exception
    cdef int stage
    cdef bint is_text
    cdef tl_limits limits
    cdef bytearray held
    cdef tl_sniffer *sniffer

    # Refuses what is no chunk, and a mix of str and bytes.
    cdef int check(self, chunk) except -1
    # The last chunk may be None. Bytes that can pass as they are, are not copied.
    cdef bytes push(self, chunk, bint is_last)
    # The codec for text that a stream inserts while the byte at `offset` is the last one read.
    cdef Codec codec_at(self, uint64_t offset)
    # The source's own form (str or bytes) of the core's bytes `data`, which lie at `offset`.
    cdef object original(self, tl_bytes data, uint64_t offset)
    # The index in the source as it was given.
    cdef uint64_t source_offset(self, tl_position at) except? 0
    # Nothing before this offset will be asked for again.
    cdef int forget(self, uint64_t offset) except -1

    cdef uint64_t _without_insertions(self, uint64_t offset) noexcept
    cdef bytes _bytes_of(self, chunk)
    cdef bytes _begin(self, bytes data, bint is_last)
    cdef bytes _sniff(self, bytes data, bint is_last)
    cdef Codec _declared(self)
    cdef bytes _decide(self, Codec codec, uint64_t offset, bytes data, size_t start, bint is_last)


# A grammar's side of a parse. `grammar=` takes any object whose `_engine` is one of these.
cdef class Engine:
    cdef tl_syntax syntax  # what it borrows must live as long as the engine

    # The builder borrows the driver's context and tokenizer. Whatever else it needs for this one
    # parse goes in `driver.builder_state`; its callbacks fail through `driver.fail`.
    cdef tl_builder *new_builder(
        self, Driver driver, tl_sink *sink, const tl_fragment *fragment
    ) except NULL


@cython.no_gc
cdef class Token:
    cdef tl_token token  # its `raw` points into `data`
    cdef bytes data
    cdef bytes original  # None unless the source is transcoded
    cdef Codec codec
    cdef Engine engine
    cdef bint recover_quotes
    cdef uint64_t start  # in the source
    cdef readonly uint64_t line, column
    cdef readonly str container
    cdef dict attributes
    cdef str element  # the name that a builder gave a tag, if that is to show instead

    # Fills in a context that reads this token as its parse did. It needs no freeing.
    cdef void describe(self, tl_context *context) noexcept


# One parse. Subclass it or hold one: `Driver.__new__(Driver)`, then `configure`, then `start`.
#
#   a tree:      page = read_whole(source); start(sink, NULL); parse_whole(page, True)
#   pushing:     start(sink, NULL); feed(chunk, False)...; feed(None, True)
#   pulling:     start(sink, NULL); open(source); while advance(): hand out the results
#
# `parse_whole`, `feed` and `advance` guard themselves with `enter` and `leave`, and call `run`.
cdef class Driver:
    cdef tl_context context
    cdef tl_tokenizer tokenizer
    cdef tl_builder *builder
    cdef object builder_state
    cdef Input input
    cdef object grammar  # None for the browser's builder
    cdef Engine engine
    cdef object limits
    cdef object chunks  # the opened source
    cdef bytes chunk  # what the tokenizer borrows
    cdef object exception
    cdef bint is_busy, is_broken
    cdef tl_position failed_at, after_token
    cdef bint needs_input  # the tokenizer has given all the tokens that it can
    cdef bint is_finished  # TL_TOKEN_END was read

    cdef int configure(
        self, encoding, grammar, bint scripting, bint recover_quotes, limits
    ) except -1
    # The number of an element's name, which is added if it is new.
    cdef tl_name atom(self, str name) except 0
    # Set `context.reporter` first, if at all. A NULL sink builds nothing.
    cdef int start(self, tl_sink *sink, const tl_fragment *fragment) except -1
    # Frees the tokenizer and the builder early. The context and its names stay.
    cdef void release(self) noexcept

    # Reads all of a source, within the limit on a tree's input.
    cdef Page read_whole(self, source)
    # Also takes a page that another driver has read, to parse it again. Ends with `release`.
    cdef int parse_whole(self, Page page, bint without_gil) except -1
    cdef int feed(self, chunk, bint is_last) except -1
    # Refuses a wrong type or a missing file at once.
    cdef int open(self, source) except -1
    # Reads a chunk if the tokenizer needs one, and runs. False if the parse had finished before.
    cdef bint advance(self) except -1
    # Gives the builder every token at hand. An override loops on `next_token`, and may stop early.
    cdef int run(self) except -1
    cdef bint next_token(self, tl_token *token) noexcept nogil

    # Refuses re-entry, a second thread, and use after a failure.
    cdef int enter(self) except -1
    # Raises the failure, if there is one; the driver is then broken.
    cdef int leave(self) except -1
    # For callbacks: `except BaseException as error: driver.fail(error)`. `leave` raises it.
    cdef void fail(self, exception) noexcept
    # Between `enter` and `leave`: gives the tokenizer a chunk, or the opened source's next one.
    cdef int push(self, chunk, bint is_last) except -1
    cdef int pull(self) except -1
    # Between tokens: puts markup straight after the last one.
    cdef int insert_markup(self, str markup) except -1

    # A copy of the token last read, or of a part of it.
    cdef Token make_token(self, const tl_token *token)
    # The same, into a new token, or one of this driver's with no `container` and no `attributes`.
    cdef int fill_token(self, Token copy, const tl_token *token) except -1


# A whole input, as a tree keeps it.
@cython.final
@cython.no_gc
cdef class Page:
    cdef readonly bytes data  # the core's bytes
    cdef readonly Codec codec
    cdef Input input
    cdef Engine engine
    cdef bint recover_quotes
    cdef tl_milestones milestones

    # In any order, in constant time after one pass.
    cdef tl_position locate(self, uint64_t offset) except *
    cpdef uint64_t source_offset(self, uint64_t offset) except? 0
    # The source's own str or bytes between two offsets, exactly.
    cpdef object original(self, uint64_t start, uint64_t end)
    # The start or end tag that lies between two offsets.
    cdef Token tag(self, uint64_t start, uint64_t end)


# For a tree that grows chunk by chunk: the steps of `read_whole` and `parse_whole`.
cdef int check_tree_input(Driver driver, uint64_t length) except -1
cdef uint64_t held_by_transcoder(Input input) except? 0
# Gives the core's bytes to the tokenizer and the builder, without the GIL if they are many.
cdef void build_from(Driver driver, bytes data, bint is_last) noexcept
cdef Page page_of(Driver driver, bytes data)
