# cython: auto_pickle=False
"""A start tag's attributes as a mutable mapping. attributes.pxd describes the interface."""

cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH
from libc.stdint cimport uint8_t
from libc.string cimport memchr

from tagloom._core cimport c
from tagloom._core.source cimport attributes_of, copy_of, utf8_of, view_of

from collections.abc import Mapping, MutableMapping


cdef extern from "Python.h":
    bint PyUnicode_IS_COMPACT_ASCII(object text)


cdef enum:
    # Searching a longer tag for each name in turn would take quadratic time.
    LONGEST_SEARCHED_TAG = 4096

cdef tl_buffer EMPTY
cdef object ABSENT = object()

include "attributes_parts/names.pxi"
include "attributes_parts/writing.pxi"
include "attributes_parts/update.pxi"


@cython.no_gc
cdef class Attributes:
    """A tag's attributes: a mutable mapping from names to decoded values, in the tag's order.

    Names match in any ASCII letter case, unless the grammar keeps case. An attribute without a
    value has "". An edit changes only that attribute's bytes.
    """

    def __init__(self, *args, **keywords):
        raise TypeError("attributes cannot be made directly; get them from an element or a tag")

    cdef int acquire(self, Tag *tag, bint to_edit) except -1:
        raise TypeError("these attributes belong to no tag")

    cdef void release(self) noexcept:
        pass

    cdef int store(self, tl_bytes tag) except -1:
        raise TypeError("these attributes cannot be changed")

    cdef dict everything(self, const Tag *tag):
        if self.remembered is None:
            self.remembered = attributes_of(tag.context, self.codec, tag.bytes, tag.space)
        return self.remembered

    cdef object find(self, name):
        cdef Tag tag
        cdef tl_attribute attribute
        if not isinstance(name, str):
            return None
        self.acquire(&tag, False)
        try:
            # A name that is not ASCII may stand for bytes that could not be decoded.
            if tag.bytes.length > LONGEST_SEARCHED_TAG or not PyUnicode_IS_COMPACT_ASCII(name):
                return self.everything(&tag).get(key_for(&tag, checked_str(name, "a name")))
            if locate(&tag, ascii_view(name), &attribute):
                return self.codec.decode(attribute.value, c.TL_DECODE_ATTRIBUTE)
            return None
        finally:
            self.release()

    cdef dict snapshot(self):
        cdef Tag tag
        self.acquire(&tag, False)
        try:
            return self.everything(&tag)
        finally:
            self.release()

    cdef int commit(self, const tl_buffer *tag) except -1:
        if tag.failed:
            raise MemoryError
        self.store(c.tl_buffer_bytes(tag))
        self.remembered = None
        return 0

    def __getitem__(self, name):
        value = self.find(name)
        if value is None:
            raise KeyError(name)
        return value

    def get(self, name, default=None):
        """The value of an attribute, or `default` if it is absent."""
        value = self.find(name)
        return default if value is None else value

    def __contains__(self, name):
        return self.find(name) is not None

    def __setitem__(self, name, value):
        cdef Tag tag
        cdef tl_attribute old
        cdef tl_attribute *existing = NULL
        cdef tl_buffer out = EMPTY
        cdef str key = checked_str(name, "an attribute's name")
        cdef str text = checked_str(value, "an attribute's value")
        self.acquire(&tag, True)
        try:
            spelling = name_to_find(&tag, self.codec, key)
            if locate(&tag, view_of(spelling), &old):
                existing, old_text = &old, self.codec.decode(old.value, c.TL_DECODE_ATTRIBUTE)
                if old_text == text:
                    return
                escaped = changed_value(&tag, self.codec, old.value, old_text, text)
            else:
                spelling = new_attribute_name(tag.context, self.codec, key)
                escaped = new_value(&tag, self.codec, text)
            tl_tag_set_attribute(
                tag.context, tag.bytes, existing, view_of(spelling), view_of(escaped), &out
            )
            self.commit(&out)
        finally:
            c.tl_buffer_free(&out)
            self.release()

    def __delitem__(self, name):
        if not isinstance(name, str):
            raise KeyError(name)
        rename_or_remove(self, checked_str(name, "a name"), None)

    def rename(self, name, new_name):
        """Renames an attribute where it stands. One that already has the new name is removed."""
        rename_or_remove(
            self,
            checked_str(name, "an attribute's name"),
            checked_str(new_name, "an attribute's name"),
        )

    def clear(self):
        """Removes all attributes."""
        if self.snapshot():
            rename_or_remove(self, None, None)

    def _remove_prefixed(self, bytes prefix not None):
        """Removes all whose names start with a lower-case prefix, in two passes however many they
        are: the first cuts each such name to the prefix, and the second removes that one name."""
        cdef Tag tag
        cdef tl_attribute attribute
        cdef c.tl_attribute_reader reader
        cdef tl_buffer out = EMPTY
        cdef Py_ssize_t start, done = 0
        self.acquire(&tag, True)
        try:
            source, pieces = copy_of(tag.bytes), []
            c.tl_attributes_begin(&reader, tag.context, tag.bytes)
            while c.tl_attributes_next(&reader, &attribute):
                if copy_of(attribute.name).lower().startswith(prefix):
                    start = attribute.name.data - tag.bytes.data
                    pieces.append(source[done:start])
                    done = start + attribute.name.length
            source = prefix.join([*pieces, source[done:]])
            tl_tag_remove_attribute(tag.context, view_of(source), view_of(prefix), &out)
            self.commit(&out)
        finally:
            c.tl_buffer_free(&out)
            self.release()

    def pop(self, name, default=ABSENT):
        """Removes an attribute and returns its value, or `default` if it is absent."""
        value = self.find(name)
        if value is not None:
            del self[name]
            return value
        if default is ABSENT:
            raise KeyError(name)
        return default

    def popitem(self):
        """Removes the last attribute and returns its name and value."""
        name, value = self.copy().popitem()
        del self[name]
        return name, value

    def setdefault(self, name, default=""):
        """Sets an attribute if it is absent, and returns its value."""
        if self.find(name) is None:
            self[name] = default
        return self[name]

    def update(self, other=(), /, **attributes):
        """Sets several attributes in one pass, or none if one is refused. As dict.update."""
        cdef Tag tag
        cdef dict changes = dict(other, **attributes)
        if len(changes) <= 1:
            for name, value in changes.items():
                self[name] = value
            return
        self.acquire(&tag, True)
        try:
            edited = with_all_set(&tag, self.codec, changes)
            if edited != copy_of(tag.bytes):
                self.store(view_of(edited))
                self.remembered = None
        finally:
            self.release()

    def copy(self):
        """The attributes as a new dict."""
        return self.snapshot().copy()

    def keys(self):
        """The names, as they are now."""
        return self.snapshot().keys()

    def values(self):
        """The values, as they are now."""
        return self.snapshot().values()

    def items(self):
        """The names and values, as they are now."""
        return self.snapshot().items()

    def __iter__(self):
        return iter(self.snapshot())

    def __reversed__(self):
        return reversed(self.snapshot())

    def __len__(self):
        return len(self.snapshot())

    def __eq__(self, other):
        if not isinstance(other, Mapping):
            return NotImplemented
        return self.snapshot() == dict(other.items())

    def __repr__(self):
        return repr(self.snapshot())

    def __reduce__(self):
        return dict, (self.copy(),)


MutableMapping.register(Attributes)


cdef int rename_or_remove(Attributes self, str name, str new_name) except -1:
    """Without a name, it removes all."""
    cdef Tag tag
    cdef tl_attribute attribute
    cdef tl_buffer out = EMPTY
    cdef tl_bytes wanted = tl_bytes(NULL, 0)
    self.acquire(&tag, True)
    try:
        if name is not None:
            utf8 = name_to_find(&tag, self.codec, name)
            wanted = view_of(utf8)
            if not locate(&tag, wanted, &attribute):
                raise KeyError(name)
        if new_name is None:
            tl_tag_remove_attribute(tag.context, tag.bytes, wanted, &out)
        else:
            spelling = new_attribute_name(tag.context, self.codec, new_name)
            tl_tag_rename_attribute(tag.context, tag.bytes, wanted, view_of(spelling), &out)
        return self.commit(&out)
    finally:
        c.tl_buffer_free(&out)
        self.release()
