# Finding an attribute by the name that a client knows it by.

cdef inline tl_bytes ascii_view(text) noexcept:
    return tl_bytes(<const uint8_t *>PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text))


cdef bint locate(const Tag *tag, tl_bytes name, tl_attribute *attribute) except -1:
    cdef tl_buffer scratch = EMPTY
    cdef bint is_found = c.tl_find_attribute(tag.context, tag.bytes, name, &scratch, attribute)
    if scratch.capacity or scratch.failed:
        taken(&scratch)
    return is_found


cdef str key_for(const Tag *tag, str name):
    """A name as `attributes_of` spells it."""
    if tag.context.syntax.keep_case:
        return name
    cdef bytes lower = utf8_of(name).lower()
    cdef tl_bytes key = c.tl_adjust_attribute_name(view_of(lower), tag.space)
    return copy_of(key).decode("utf-8", "surrogatepass")


cdef bytes name_of(const Tag *tag, const tl_attribute *attribute):
    cdef tl_buffer scratch = EMPTY
    try:
        return copy_of(c.tl_decoded_name(tag.context, attribute.name, &scratch))
    finally:
        taken(&scratch)


cdef inline str key_of(const Tag *tag, Codec codec, bytes name):
    return key_for(tag, codec.string(view_of(name)))


cdef bytes name_to_find(const Tag *tag, Codec codec, str name):
    """In UTF-8, except that a U+FFFD gets back the invalid bytes that it stands for in the tag."""
    cdef c.tl_attribute_reader reader
    cdef tl_attribute attribute
    if not PyUnicode_IS_COMPACT_ASCII(name) and "\ufffd" in name:
        key = key_for(tag, name)
        c.tl_attributes_begin(&reader, tag.context, tag.bytes)
        while c.tl_attributes_next(&reader, &attribute):
            found = name_of(tag, &attribute)
            if key_of(tag, codec, found) == key:
                return found
    return utf8_of(name)
