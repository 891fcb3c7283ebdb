# cython: auto_pickle=False
"""A start tag's attributes as a mutable mapping. attributes.pxd describes the interface."""

cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH
from libc.stdint cimport uint8_t
from libc.string cimport memset

from tagloom._core cimport c
from tagloom._core.source cimport attributes_of, class_names, copy_of, utf8_of, view_of

from collections.abc import Mapping, MutableMapping


cdef extern from "select/words.h":
    tl_bytes tl_word_list(const tl_context *context, tl_bytes raw, tl_buffer *scratch)


cdef extern from "Python.h":
    bint PyUnicode_IS_COMPACT_ASCII(object text)


cdef enum:
    # Searching or copying a longer tag for each name in turn would take quadratic time.
    LONGEST_SEARCHED_TAG = 4096

cdef tl_buffer EMPTY
cdef object ABSENT = object()

include "tags/names.pxi"
include "tags/writing.pxi"
include "tags/draft.pxi"


@cython.no_gc
cdef class Attributes:
    """A tag's attributes: a mutable mapping from names to decoded values, in the tag's order.

    Names match in any ASCII letter case, unless the grammar keeps case. An attribute without a
    value has "". An edit changes only that attribute's bytes.
    """

    def __init__(self, *args, **keywords):
        raise TypeError("attributes cannot be made directly; get them from an element or a tag")

    cdef int borrow(self, Tag *tag, bint to_edit) except -1:
        raise TypeError("these attributes belong to no tag")

    cdef void release(self) noexcept:
        pass

    cdef int store(self, tl_bytes tag) except -1:
        raise TypeError("these attributes cannot be changed")

    cdef dict everything(self, const Tag *tag):
        if self.remembered is None:
            self.remembered = attributes_of(tag.context, self.codec, tag.bytes, tag.space)
        return self.remembered

    cdef Draft draft(self):
        return self.own_draft

    cdef int keep_draft(self, Draft draft) except -1:
        self.own_draft = draft
        return 0

    cdef int acquire(self, Tag *tag, bint to_edit) except -1:
        cdef Draft draft
        cdef bytes edited
        self.borrow(tag, to_edit)
        while (draft := self.draft()) is not None:
            try:
                edited = draft.applied(tag, self.codec)
                self.keep_draft(None)
                if edited != copy_of(tag.bytes):
                    self.commit(view_of(edited))
            finally:
                self.release()
            self.borrow(tag, to_edit)
        return 0

    cdef int settle(self) except -1:
        cdef Tag tag
        self.acquire(&tag, False)
        self.release()
        return 0

    cdef object find(self, name):
        cdef Tag tag
        cdef tl_attribute attribute
        if not isinstance(name, str):
            return None
        self.borrow(&tag, False)
        try:
            # A name that is not ASCII may stand for bytes that could not be decoded.
            if is_long(self, &tag) or not PyUnicode_IS_COMPACT_ASCII(name):
                return present(self, &tag).get(key_for(&tag, checked_str(name, "a name")))
            if locate(&tag, ascii_view(name), &attribute):
                return self.codec.decode(attribute.value, c.TL_DECODE_ATTRIBUTE)
            return None
        finally:
            self.release()

    cdef list classes(self):
        cdef Tag tag
        cdef tl_attribute attribute
        cdef tl_buffer scratch = EMPTY
        self.acquire(&tag, False)
        try:
            if not locate(&tag, c.tl_bytes_of("class"), &attribute):
                return []
            words = self.codec.string(tl_word_list(tag.context, attribute.value, &scratch))
            if scratch.failed:
                raise MemoryError
            return class_names(words)
        finally:
            c.tl_buffer_free(&scratch)
            self.release()

    cdef dict snapshot(self):
        cdef Tag tag
        self.borrow(&tag, False)
        try:
            if self.draft() is not None:
                self.draft().is_shared = True
            return present(self, &tag)
        finally:
            self.release()

    cdef Draft drafted(self, const Tag *tag):
        cdef Draft draft = self.draft()
        if draft is None:
            draft = Draft.__new__(Draft)
            draft.begin(tag, self.codec, self.everything(tag))
            self.keep_draft(draft)
        return draft

    cdef int set(self, name, value, bint is_code) except -1:
        cdef Tag tag
        cdef Draft draft
        cdef tl_attribute old
        cdef tl_attribute *existing = NULL
        cdef tl_buffer out = EMPTY
        cdef str key = checked_str(name, "an attribute's name")
        cdef str text = checked_str(value, "an attribute's value")
        if is_code:
            self.acquire(&tag, True)
        else:
            self.borrow(&tag, True)
        try:
            if not is_code and is_long(self, &tag):
                draft = self.drafted(&tag)
                return draft.put(self.codec, draft.prepare(&tag, self.codec, key, text))
            spelling = name_to_find(&tag, self.codec, key)
            if locate(&tag, view_of(spelling), &old):
                existing = &old
            else:
                spelling = new_attribute_name(tag.context, self.codec, key)
            if is_code:
                raw = self.codec.to_core(without_nul(text), False)
            elif existing == NULL:
                raw = new_value(&tag, self.codec, text, b"")
            else:
                old_text = self.codec.decode(old.value, c.TL_DECODE_ATTRIBUTE)
                if old_text == text:
                    return 0
                raw = changed_value(&tag, self.codec, old.value, old_text, text)
            if not is_code:
                tl_tag_set_attribute(
                    tag.context, tag.bytes, existing, view_of(spelling), view_of(raw), &out
                )
            elif not tl_tag_set_code(
                tag.context, tag.bytes, existing, view_of(spelling), view_of(raw), &out
            ):
                raise ValueError(
                    "this code holds both kinds of quotes; name its language with grammar="
                )
            return self.commit(finished(&out))
        finally:
            c.tl_buffer_free(&out)
            self.release()

    cdef int commit(self, tl_bytes tag) except -1:
        self.store(tag)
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
        self.set(name, value, False)

    def set_code(self, name, code):
        """Sets an attribute to template code, such as "{{ nonce }}", which is not escaped."""
        self.set(name, code, True)

    def __delitem__(self, name):
        cdef Tag tag
        if not isinstance(name, str):
            raise KeyError(name)
        self.borrow(&tag, True)
        try:
            if not is_long(self, &tag):
                rename_or_remove(self, &tag, checked_str(name, "a name"), None)
                return
            key = key_for(&tag, checked_str(name, "a name"))
            if key not in present(self, &tag):
                raise KeyError(name)
            del self.drafted(&tag).own_values()[key]
            self.draft().remove(key)
        finally:
            self.release()

    def rename(self, name, new_name):
        """Renames an attribute where it stands. One that already has the new name is removed."""
        cdef Tag tag
        name = checked_str(name, "an attribute's name")
        new_name = checked_str(new_name, "an attribute's name")
        self.acquire(&tag, True)
        try:
            rename_or_remove(self, &tag, name, new_name)
        finally:
            self.release()

    def clear(self):
        """Removes all attributes."""
        if len(self):
            self._remove_prefixed(b"")

    def _remove_prefixed(self, bytes prefix not None):
        """Removes all whose names start so, in any ASCII letter case."""
        cdef Tag tag
        cdef tl_buffer out = EMPTY
        self.acquire(&tag, True)
        try:
            tl_tag_remove_prefixed(tag.context, tag.bytes, view_of(prefix), &out)
            self.commit(finished(&out))
        finally:
            c.tl_buffer_free(&out)
            self.release()

    def _names(self):
        """Every name in the tag's order, with repeats and template code."""
        cdef Tag tag
        cdef c.tl_attribute_reader reader
        cdef tl_attribute attribute
        cdef list names = []
        self.acquire(&tag, False)
        try:
            c.tl_attributes_begin(&reader, tag.context, tag.bytes)
            while c.tl_attributes_next(&reader, &attribute):
                names.append(key_of(&tag, self.codec, name_of(&tag, &attribute)))
            return names
        finally:
            self.release()

    def _parts(self, str name not None):
        """An attribute's value as pairs of a text and its kind: text, statement or expression."""
        cdef Tag tag
        cdef tl_attribute attribute
        self.acquire(&tag, False)
        try:
            spelling = name_to_find(&tag, self.codec, name)
            if not locate(&tag, view_of(spelling), &attribute):
                return []
            return parts_of(&tag, self.codec, attribute.value)
        finally:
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
        cdef Tag tag
        self.borrow(&tag, True)
        try:
            if is_long(self, &tag):
                name, value = self.drafted(&tag).own_values().popitem()
                self.draft().remove(name)
            else:
                name, value = self.everything(&tag).copy().popitem()
                rename_or_remove(self, &tag, name, None)
        finally:
            self.release()
        return name, value

    def setdefault(self, name, default=""):
        """Sets an attribute if it is absent, and returns its value."""
        if self.find(name) is None:
            self[name] = default
        return self[name]

    def update(self, other=(), /, **attributes):
        """Sets several attributes in one pass, or none if one is refused. As dict.update."""
        cdef Tag tag
        cdef Draft draft
        cdef bint stays_drafted
        cdef dict changes = dict(other, **attributes)
        if len(changes) <= 1:
            for name, value in changes.items():
                self[name] = value
            return
        self.borrow(&tag, True)
        try:
            stays_drafted = is_long(self, &tag)
            # Of two spellings of one name, the first is written, with the last one's value.
            wanted = {}
            for name, value in changes.items():
                name = checked_str(name, "an attribute's name")
                change = wanted.setdefault(key_for(&tag, name), [name, None])
                change[1] = checked_str(value, "an attribute's value")
            draft = self.drafted(&tag)
            ready = [draft.prepare(&tag, self.codec, name, text) for name, text in wanted.values()]
            for change in ready:
                draft.put(self.codec, change)
        finally:
            self.release()
        if not stays_drafted:
            self.settle()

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
        cdef Tag tag
        self.borrow(&tag, False)
        try:
            return len(present(self, &tag))
        finally:
            self.release()

    def __eq__(self, other):
        if not isinstance(other, Mapping):
            return NotImplemented
        return self.snapshot() == dict(other.items())

    def __repr__(self):
        return repr(self.snapshot())

    def __reduce__(self):
        return dict, (self.copy(),)


MutableMapping.register(Attributes)


cdef inline bint is_long(Attributes self, const Tag *tag) except -1:
    return tag.bytes.length > LONGEST_SEARCHED_TAG or self.draft() is not None


cdef dict present(Attributes self, const Tag *tag):
    cdef Draft draft = self.draft()
    return self.everything(tag) if draft is None else draft.values


cdef inline tl_bytes finished(const tl_buffer *buffer) except *:
    if buffer.failed:
        raise MemoryError
    return c.tl_buffer_bytes(buffer)


cdef int rename_or_remove(Attributes self, const Tag *tag, str name, str new_name) except -1:
    cdef tl_attribute attribute
    cdef tl_buffer out = EMPTY
    cdef bytes wanted = name_to_find(tag, self.codec, name)
    if not locate(tag, view_of(wanted), &attribute):
        raise KeyError(name)
    try:
        if new_name is None:
            tl_tag_remove_attribute(tag.context, tag.bytes, view_of(wanted), &out)
        else:
            spelling = new_attribute_name(tag.context, self.codec, new_name)
            if key_for(tag, new_name) != key_for(tag, name) and has_statement(tag, self.codec):
                if key_for(tag, new_name) in self.everything(tag):
                    raise ValueError(
                        f"this tag has {new_name} too, perhaps in another branch of its template "
                        "code; rename it by hand"
                    )
            tl_tag_rename_attribute(
                tag.context, tag.bytes, view_of(wanted), view_of(spelling), &out
            )
        return self.commit(finished(&out))
    finally:
        c.tl_buffer_free(&out)
