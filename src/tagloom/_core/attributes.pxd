"""A start tag's attributes as a mutable mapping, for whatever holds the tag's bytes."""

cimport cython
from libc.stdint cimport uint8_t

from tagloom._core.c cimport (
    tl_attribute,
    tl_buffer,
    tl_bytes,
    tl_context,
    tl_encoding_family,
    tl_namespace,
)
from tagloom._core.source cimport Codec


cdef extern from "markup/escape.h" nogil:
    void tl_escape_text(const tl_context *context, tl_bytes text, tl_buffer *out)
    bint tl_escape_value(const tl_context *context, tl_bytes value, tl_bytes tag, tl_buffer *out)
    ctypedef struct code_delimiter "tl_delimiter":
        uint8_t kind

    ctypedef struct tl_opaque:
        size_t length
        const code_delimiter *delimiter

    ctypedef struct tl_opaque_search:
        pass

    enum:
        TL_CODE_STATEMENT
        TL_CODE_COMMENT

    tl_opaque tl_next_code(
        const tl_context *context,
        tl_opaque_search *search,
        tl_encoding_family family,
        tl_bytes text,
        size_t *at,
    )
    bint tl_may_need_escaping(const tl_context *context, tl_bytes text)
    bint tl_fits_raw_text(const tl_context *context, tl_bytes name, tl_bytes text, tl_bytes old)
    bint tl_fits_comment(const tl_context *context, tl_bytes text, tl_bytes old)
    bint tl_is_attribute_name(const tl_context *context, tl_bytes name)
    bint tl_is_element_name(const tl_context *context, tl_bytes name)


cdef extern from "markup/tag_edit.h" nogil:
    void tl_tag_set_attribute(
        const tl_context *context,
        tl_bytes tag,
        const tl_attribute *existing,
        tl_bytes name,
        tl_bytes value,
        tl_buffer *out,
    )
    bint tl_tag_set_code(
        const tl_context *context,
        tl_bytes tag,
        const tl_attribute *existing,
        tl_bytes name,
        tl_bytes value,
        tl_buffer *out,
    )

    ctypedef struct tl_tag_editor:
        pass

    void tl_tag_editor_begin(
        tl_tag_editor *editor, const tl_context *context, tl_bytes tag, tl_buffer *out
    )
    void tl_tag_editor_keep(
        tl_tag_editor *editor, const tl_attribute *attribute, tl_bytes name, const tl_bytes *value
    )
    void tl_tag_editor_remove(tl_tag_editor *editor, const tl_attribute *attribute)
    void tl_tag_editor_end(tl_tag_editor *editor)
    tl_bytes tl_tag_begin_additions(const tl_context *context, tl_bytes tag, tl_buffer *out)
    void tl_tag_add_attribute(
        const tl_context *context, tl_bytes name, tl_bytes value, tl_buffer *out
    )
    void tl_tag_remove_attribute(
        const tl_context *context, tl_bytes tag, tl_bytes name, tl_buffer *out
    )
    void tl_tag_remove_prefixed(
        const tl_context *context, tl_bytes tag, tl_bytes prefix, tl_buffer *out
    )
    void tl_tag_rename_attribute(
        const tl_context *context, tl_bytes tag, tl_bytes name, tl_bytes new_name, tl_buffer *out
    )
    void tl_tag_rename(const tl_context *context, tl_bytes tag, tl_bytes name, tl_buffer *out)
    void tl_tag_open(const tl_context *context, tl_bytes tag, tl_buffer *out)


ctypedef struct Tag:
    const tl_context *context
    tl_bytes bytes  # the whole start tag, as the core's bytes
    tl_namespace space


# Edits that a tag's bytes do not show yet. Keys are names as `attributes_of` spells them.
@cython.final
cdef class Draft:
    cdef dict values  # all attributes, as they are now
    cdef bint is_shared  # somebody may be iterating over `values`
    cdef dict raw_values  # of those that are still in the tag's bytes
    cdef dict changes  # to those: a raw value, or None to remove it
    cdef dict additions  # a name's bytes and a raw value

    cdef int begin(self, const Tag *tag, Codec codec, dict values) except -1
    cdef dict own_values(self)
    cdef tuple prepare(self, const Tag *tag, Codec codec, str name, str text)
    cdef int put(self, Codec codec, tuple change) except -1
    cdef int remove(self, str key) except -1
    # The tag with the edits made.
    cdef bytes applied(self, const Tag *tag, Codec codec)


# Subclass it, override `borrow` and `store`, and set `codec` by the time `borrow` returns. Whoever
# reads the tag's bytes by another way calls `settle` first.
@cython.no_gc
cdef class Attributes:
    cdef Codec codec
    cdef dict remembered
    cdef Draft own_draft

    # Says where the tag is. That must hold until `store` or `release`, though Python code may run
    # in between: a finalizer, or another thread.
    cdef int borrow(self, Tag *tag, bint to_edit) except -1
    cdef void release(self) noexcept
    # Copies the edited tag. It is called between `borrow` and `release`, as the next three are.
    cdef int store(self, tl_bytes tag) except -1
    # All attributes in the tag's bytes, shared and not to be changed. They are remembered until
    # this object edits them; override it, and the two for the draft, if other objects can.
    cdef dict everything(self, const Tag *tag)
    cdef Draft draft(self)
    cdef int keep_draft(self, Draft draft) except -1

    # `borrow`, once any draft is in the tag's bytes.
    cdef int acquire(self, Tag *tag, bint to_edit) except -1
    cdef int settle(self) except -1
    cdef object find(self, name)
    cdef list classes(self)
    cdef dict snapshot(self)
    cdef Draft drafted(self, const Tag *tag)
    cdef int set(self, name, value, bint is_code) except -1
    cdef int commit(self, tl_bytes tag) except -1


# The contents of a buffer, which is freed.
cdef bytes taken(tl_buffer *buffer)

# These raise TypeError or ValueError for what cannot be written, and say why.

cdef str checked_str(value, str role)
# A start or end tag under a new name.
cdef bytes renamed_tag(const tl_context *context, Codec codec, tl_bytes tag, name)
# Text with its markup escaped, in UTF-8.
cdef bytes escaped_text(const tl_context *context, str text)
cdef int check_raw_text(const tl_context *context, str name, str text, str old) except -1
cdef int check_comment(const tl_context *context, str text, str old) except -1
