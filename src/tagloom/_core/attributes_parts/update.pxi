# Setting many attributes at once: one by one, each would copy the whole tag.

cdef bytes with_new_values(const Tag *tag, Codec codec, dict changes):
    """`changes` has a name and a value for each key, and loses those that the tag has."""
    cdef c.tl_attribute_reader reader
    cdef tl_attribute attribute
    cdef tl_buffer out = EMPTY
    cdef const uint8_t *done = tag.bytes.data
    c.tl_attributes_begin(&reader, tag.context, tag.bytes)
    try:
        while changes and c.tl_attributes_next(&reader, &attribute):
            change = changes.pop(key_of(tag, codec, name_of(tag, &attribute)), None)
            if change is None:
                continue
            old = codec.decode(attribute.value, c.TL_DECODE_ATTRIBUTE)
            if change[1] != old:
                value = changed_value(tag, codec, attribute.value, old, change[1])
                part = c.tl_bytes_between(done, attribute.end)
                tl_tag_change_value(tag.context, part, &attribute, view_of(value), &out)
                done = attribute.end
        c.tl_buffer_append(&out, c.tl_bytes_between(done, tag.bytes.data + tag.bytes.length))
        return taken(&out)
    finally:
        c.tl_buffer_free(&out)


cdef bytes with_all_set(const Tag *tag, Codec codec, dict attributes):
    cdef tl_buffer out = EMPTY
    cdef dict changes = {}
    for name, value in attributes.items():
        name = checked_str(name, "an attribute's name")
        change = changes.setdefault(key_for(tag, name), [name, None])
        change[1] = checked_str(value, "an attribute's value")
    cdef bytes changed = with_new_values(tag, codec, changes)
    if not changes:
        return changed
    cdef tl_bytes rest = tl_tag_begin_additions(tag.context, view_of(changed), &out)
    try:
        for name, value in changes.values():
            name, value = new_attribute_name(tag.context, codec, name), new_value(tag, codec, value)
            tl_tag_add_attribute(tag.context, view_of(name), view_of(value), &out)
        c.tl_buffer_append(&out, rest)
        return taken(&out)
    finally:
        c.tl_buffer_free(&out)
