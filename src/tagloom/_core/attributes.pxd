"""A start tag's attributes as a mutable mapping, for whatever holds the tag's bytes."""

cimport cython

from tagloom._core.c cimport tl_attribute, tl_buffer, tl_bytes, tl_context, tl_namespace
from tagloom._core.source cimport Codec


cdef extern from "markup/escape.h" nogil:
    void tl_escape_text(const tl_context *context, tl_bytes text, tl_buffer *out)
    void tl_escape_value(const tl_context *context, tl_bytes value, tl_bytes tag, tl_buffer *out)
    bint tl_may_need_escaping(const tl_context *context, tl_bytes text)
    bint tl_fits_raw_text(const tl_context *context, tl_bytes element_name, tl_bytes text)
    bint tl_fits_comment(const tl_context *context, tl_bytes text)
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
    void tl_tag_change_value(
        const tl_context *context,
        tl_bytes part,
        const tl_attribute *attribute,
        tl_bytes value,
        tl_buffer *out,
    )
    tl_bytes tl_tag_begin_additions(const tl_context *context, tl_bytes tag, tl_buffer *out)
    void tl_tag_add_attribute(
        const tl_context *context, tl_bytes name, tl_bytes value, tl_buffer *out
    )
    void tl_tag_remove_attribute(
        const tl_context *context, tl_bytes tag, tl_bytes name, tl_buffer *out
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


# Subclass it, override `acquire` and `store`, and set `codec` by the time `acquire` returns.
@cython.no_gc
cdef class Attributes:
    cdef Codec codec
    cdef dict remembered

    # Says where the tag is. That must hold until `store` or `release`, though Python code may run
    # in between: a legacy codec, a finalizer, another thread.
    cdef int acquire(self, Tag *tag, bint to_edit) except -1
    cdef void release(self) noexcept
    # Copies the edited tag. It is called between `acquire` and `release`.
    cdef int store(self, tl_bytes tag) except -1
    # All attributes, shared and not to be changed. They are remembered until this object edits
    # them; override it if anything else can.
    cdef dict everything(self, const Tag *tag)

    cdef object find(self, name)
    cdef dict snapshot(self)
    cdef int commit(self, const tl_buffer *tag) except -1


# The contents of a buffer, which is freed.
cdef bytes taken(tl_buffer *buffer)

# These raise TypeError or ValueError for what cannot be written, and say why.

cdef str checked_str(value, str role)
# A start or end tag under a new name.
cdef bytes renamed_tag(const tl_context *context, Codec codec, tl_bytes tag, name)
# Text with its markup escaped, in UTF-8.
cdef bytes escaped_text(const tl_context *context, str text)
cdef int check_raw_text(const tl_context *context, str element_name, str text) except -1
cdef int check_comment(const tl_context *context, text) except -1
