# Edits to a long tag. Each would copy the whole tag, so they are gathered, and made in one pass.

@cython.final
cdef class Draft:
    cdef int begin(self, const Tag *tag, Codec codec, dict values) except -1:
        cdef c.tl_attribute_reader reader
        cdef tl_attribute attribute
        self.values, self.is_shared = values, True
        self.raw_values, self.changes, self.additions = {}, {}, {}
        c.tl_attributes_begin(&reader, tag.context, tag.bytes)
        while c.tl_attributes_next(&reader, &attribute):
            key = key_of(tag, codec, name_of(tag, &attribute))
            self.raw_values.setdefault(key, copy_of(attribute.value))
        return 0

    cdef dict own_values(self):
        if self.is_shared:
            self.values, self.is_shared = self.values.copy(), False
        return self.values

    cdef tuple prepare(self, const Tag *tag, Codec codec, str name, str text):
        """Raises whatever setting it would. The result is for `put`."""
        key = key_for(tag, name)
        cdef bytes raw = self.raw_values.get(key)
        spelling = None if key in self.values else new_attribute_name(tag.context, codec, name)
        if text == self.values.get(key):
            return None
        if raw is None:
            return key, spelling, new_value(tag, codec, text, b"")
        old = codec.decode(view_of(raw), c.TL_DECODE_ATTRIBUTE)
        return key, spelling, changed_value(tag, codec, view_of(raw), old, text)

    cdef int put(self, Codec codec, tuple change) except -1:
        if change is None:
            return 0
        key, spelling, raw = change
        if key in self.raw_values:
            self.changes[key] = self.raw_values[key] = raw
        else:
            self.additions[key] = spelling or self.additions[key][0], raw
        self.own_values()[key] = codec.decode(view_of(raw), c.TL_DECODE_ATTRIBUTE)
        return 0

    cdef int remove(self, str key) except -1:
        """Call it once the key has left `values`."""
        if self.additions.pop(key, None) is None:
            del self.raw_values[key]
            self.changes[key] = None
        return 0

    cdef bytes applied(self, const Tag *tag, Codec codec):
        cdef c.tl_attribute_reader reader
        cdef tl_attribute attribute
        cdef tl_tag_editor editor
        cdef tl_buffer out = EMPTY
        cdef dict changes = self.changes.copy()
        cdef bytes edited, name, raw
        try:
            tl_tag_editor_begin(&editor, tag.context, tag.bytes, &out)
            c.tl_attributes_begin(&reader, tag.context, tag.bytes)
            while c.tl_attributes_next(&reader, &attribute):
                key = key_of(tag, codec, name_of(tag, &attribute))
                if key not in changes:
                    tl_tag_editor_keep(&editor, &attribute, attribute.name, NULL)
                elif changes[key] is None:
                    tl_tag_editor_remove(&editor, &attribute)
                else:
                    raw = changes.pop(key)
                    value = view_of(raw)
                    tl_tag_editor_keep(&editor, &attribute, attribute.name, &value)
            tl_tag_editor_end(&editor)
            if self.additions:
                edited = taken(&out)
                out = EMPTY
                rest = tl_tag_begin_additions(tag.context, view_of(edited), &out)
                for name, raw in self.additions.values():
                    tl_tag_add_attribute(tag.context, view_of(name), view_of(raw), &out)
                c.tl_buffer_append(&out, rest)
            return taken(&out)
        finally:
            c.tl_buffer_free(&out)
