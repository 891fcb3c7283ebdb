# A client's names, values and text as markup, or else an error that says why they cannot be.

cdef str checked_str(value, str role):
    if not isinstance(value, str):
        raise TypeError(f"{role} must be a str, not {type(value).__name__}")
    return value if type(value) is str else str.__str__(value)


cdef bytes taken(tl_buffer *buffer):
    try:
        if buffer.failed:
            raise MemoryError
        return copy_of(c.tl_buffer_bytes(buffer))
    finally:
        c.tl_buffer_free(buffer)


cdef bytes new_attribute_name(const tl_context *context, Codec codec, str name):
    cdef bytes utf8 = utf8_of(name)
    if not tl_is_attribute_name(context, view_of(utf8)):
        raise ValueError(
            f"{name!r} is not a valid attribute name: it must not be empty or hold white space, "
            "control characters, quotes, <, >, / or ="
        )
    return utf8 if PyUnicode_IS_COMPACT_ASCII(name) else codec.to_core(name, False)


cdef str without_nul(str value):
    if "\0" in value:
        raise ValueError("an attribute's value cannot hold a NUL character")
    return value


cdef bytes new_value(const Tag *tag, Codec codec, str value, bytes old):
    """Template code stays code if the `old` value has it, or else the rest of the tag."""
    cdef tl_buffer out = EMPTY
    cdef bytes utf8 = utf8_of(without_nul(value))
    if tl_may_need_escaping(tag.context, view_of(utf8)):
        if not tl_escape_value(tag.context, view_of(utf8), view_of(old), &out):
            out.length = 0
            tl_escape_value(tag.context, view_of(utf8), tag.bytes, &out)
        utf8 = taken(&out)
        if not utf8.isascii():
            return codec.to_core(utf8.decode("utf-8", "surrogatepass"))
    if PyUnicode_IS_COMPACT_ASCII(value):
        return utf8
    return codec.to_core(utf8.decode("utf-8", "surrogatepass"))


cdef bytes changed_value(const Tag *tag, Codec codec, tl_bytes raw, str old, str new):
    """Like `new_value`, but what stays of the old value keeps its references and line ends."""
    cdef bint has_code = tag.context.syntax.delimiter_count
    cdef bytes value = new_value(tag, codec, new, copy_of(raw) if has_code else b"")
    cdef bint is_literal = (
        PyUnicode_IS_COMPACT_ASCII(old) and <size_t>len(old) == raw.length and "&" not in old
    )
    if is_literal or has_code:
        return value
    if new_value(tag, codec, old, b"") == copy_of(raw):
        return value
    spellings = {
        new_value(tag, codec, codec.decode(view_of(piece), c.TL_DECODE_ATTRIBUTE), b""): piece
        for piece in pieces_of(copy_of(raw))
        if b"<" not in piece and b">" not in piece
    }
    cdef bytes kept = b"".join([spellings.get(piece, piece) for piece in pieces_of(value)])
    return kept if codec.decode(view_of(kept), c.TL_DECODE_ATTRIBUTE) == new else value


cdef list pieces_of(bytes value):
    """Its words or path segments. None of these separators is part of a character or reference."""
    import re

    return re.split(rb"(?<=[/?, \n])", value)


cdef list parts_of(const Tag *tag, Codec codec, tl_bytes value):
    cdef tl_opaque_search search
    cdef tl_opaque code
    cdef size_t done = 0, at = 0
    cdef list parts = []
    memset(&search, 0, sizeof(search))
    while True:
        code = tl_next_code(tag.context, &search, tag.context.encoding.family, value, &at)
        if not code.length:
            at = value.length
        text = codec.decode(tl_bytes(value.data + done, at - done), c.TL_DECODE_ATTRIBUTE)
        parts.append((text, "text"))
        if not code.length:
            return parts
        text = codec.decode(tl_bytes(value.data + at, code.length), c.TL_DECODE_ATTRIBUTE)
        is_silent = code.delimiter.kind in (TL_CODE_STATEMENT, TL_CODE_COMMENT)
        parts.append((text, "statement" if is_silent else "expression"))
        done = at = at + code.length


cdef bint has_statement(const Tag *tag, Codec codec) except -1:
    if tag.context.syntax.delimiter_count:
        for _, kind in parts_of(tag, codec, tag.bytes):
            if kind == "statement":
                return True
    return False


cdef bytes renamed_tag(const tl_context *context, Codec codec, tl_bytes tag, name):
    cdef tl_buffer out = EMPTY
    cdef str text = checked_str(name, "an element's name")
    if not tl_is_element_name(context, view_of(utf8_of(text))):
        raise ValueError(
            f"{name!r} is not a valid element name: it must start with an ASCII letter, and hold "
            "no white space, control characters, quotes, <, >, / or ="
        )
    spelling = codec.to_core(text, False)
    tl_tag_rename(context, tag, view_of(spelling), &out)
    return taken(&out)


cdef bytes escaped_text(const tl_context *context, str text):
    cdef tl_buffer out = EMPTY
    tl_escape_text(context, view_of(utf8_of(text)), &out)
    return taken(&out)


cdef int check_raw_text(const tl_context *context, str name, str text, str old) except -1:
    if not tl_fits_raw_text(
        context, view_of(utf8_of(name)), view_of(utf8_of(text)), view_of(utf8_of(old))
    ):
        raise ValueError(
            f"this text cannot go in <{name}>, where nothing can be escaped: it would end "
            "the element, keep it from ending, or be read as template code"
        )
    return 0


cdef int check_comment(const tl_context *context, str text, str old) except -1:
    if not tl_fits_comment(context, view_of(utf8_of(text)), view_of(utf8_of(old))):
        raise ValueError(
            "this text cannot go in a comment, where nothing can be escaped: it would end the "
            "comment, or be read as template code"
        )
    return 0
