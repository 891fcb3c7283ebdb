# The table of places, and what it finds among a tag's attributes.

# The attributes of one tag that have a place, in turn.
cdef struct Holdings:
    const tl_url_table *table
    tl_url_holder holder
    c.tl_attribute_reader reader
    tl_buffer scratch
    tl_bytes raw_name
    tl_bytes value  # decoded; it may lie in the scratch
    tl_url_syntax syntax


cdef void begin(Holdings *self, Table table, const Tag *tag) noexcept:
    cdef tl_name name = c.tl_known_name(c.tl_tag_name(tag.context, tag.bytes))
    self.table = &table.table
    self.scratch = tl_buffer(NULL, 0, 0, False)
    name = tl_name_of_element(name, tag.space)
    self.holder = tl_url_holder(tag.context, tag.bytes, name, tag.space, &self.scratch, NULL)
    c.tl_attributes_begin(&self.reader, tag.context, tag.bytes)


cdef bint advance(Holdings *self) noexcept:
    cdef c.tl_attribute attribute
    cdef const tl_url_place *place
    while tl_attributes_next_distinct(&self.reader, &attribute):
        place = tl_url_place_of(self.table, &self.holder, attribute.name)
        if place != NULL:
            self.raw_name, self.syntax = attribute.name, place.syntax
            self.value = c.tl_decoded(
                &self.holder.context.encoding, attribute.value, c.TL_DECODE_ATTRIBUTE, &self.scratch
            )
            return True
    return False


cdef int finish(Holdings *self) except -1:
    cdef bint had_memory = tl_attributes_end(&self.reader) and not self.scratch.failed
    c.tl_buffer_free(&self.scratch)
    if not had_memory:
        raise MemoryError
    return 0


cdef str name_of(Holdings *self, Codec codec):
    """It ends the value's life."""
    cdef const tl_context *context = self.holder.context
    cdef tl_bytes name = c.tl_decoded_name(context, self.raw_name, &self.scratch)
    if not context.syntax.keep_case:
        name = c.tl_adjust_attribute_name(name, self.holder.space)
    return codec.name_string(name)


cdef tl_bytes first_relative(const Holdings *held, PlainBase base) except *:
    """The span of the value's first URL that may need the base; empty if there is none."""
    cdef tl_url_reader reader = tl_urls_begin(held.value, held.syntax)
    cdef tl_url_span span
    cdef bint is_found = False
    while not is_found and tl_urls_next(&reader, &span):
        is_found = not tl_needs_no_base(&base.base, span.url)
    if not tl_urls_end(&reader):
        raise MemoryError
    return span.written if is_found else tl_bytes(NULL, 0)


cdef list all_joined(const Holdings *held, PlainBase base):
    """The value's URLs, resolved; None unless all are plain."""
    cdef tl_url_reader reader = tl_urls_begin(held.value, held.syntax)
    cdef tl_url_span span
    cdef list urls = []
    try:
        while tl_urls_next(&reader, &span):
            url = base.joined_to(span.url)
            if url is None:
                return None
            urls.append(url)
    finally:
        if not tl_urls_end(&reader):
            raise MemoryError
    return urls


cdef bint holds_scheme(const Holdings *held, tl_bytes scheme) except -1:
    cdef tl_url_reader reader = tl_urls_begin(held.value, held.syntax)
    cdef tl_url_span span
    cdef bint is_found = False
    while not is_found and tl_urls_next(&reader, &span):
        is_found = tl_has_scheme(span.url, scheme)
    if not tl_urls_end(&reader):
        raise MemoryError
    return is_found


@cython.final
cdef class Table:
    """Places, as the core reads them. Each has the fields of `tagloom.urls._places.Place`."""

    def __cinit__(self, places):
        cdef tl_url_place *place
        places = list(places)
        self.borrowed = []
        self.places = <tl_url_place *>c.tl_allocate_zeroed((len(places) + 1) * sizeof(tl_url_place))
        if self.places == NULL:
            raise MemoryError
        for index, given in enumerate(places):
            place = &self.places[<size_t>index]
            place.tag, place.attribute = self.kept(given.tag), self.kept(given.attribute)
            place.syntax, place.is_only_in_svg = given.syntax, given.is_only_in_svg
            place.if_attribute = self.kept(given.if_attribute)
            place.if_value = self.kept(given.if_value)
        tl_url_table_index(&self.table, self.places, len(places))

    def __dealloc__(self):
        c.tl_free(self.places)

    cdef tl_bytes kept(self, str name) except *:
        cdef bytes utf8 = b"" if name == "*" else utf8_of(name)
        self.borrowed.append(utf8)
        return view_of(utf8)

    cdef list values_in(self, const tl_context *context, Codec codec, tl_bytes tag, int space):
        cdef Tag whole = Tag(context, tag, <tl_namespace>space)
        cdef Holdings held
        cdef list values = []
        begin(&held, self, &whole)
        try:
            while advance(&held):
                value = codec.string(held.value)
                values.append((name_of(&held, codec), held.syntax, value))
        finally:
            finish(&held)
        return values

    def values(self, Attributes attrs not None):
        """The name, syntax and value of each attribute that has a place."""
        cdef Tag tag
        attrs.acquire(&tag, False)
        try:
            return self.values_in(tag.context, attrs.codec, tag.bytes, tag.space)
        finally:
            attrs.release()

    def with_scheme(self, Attributes attrs not None, bytes scheme not None):
        """The attributes that hold a URL of a scheme, given in lower case and with its colon."""
        cdef Tag tag
        cdef Holdings held
        cdef list names = []
        attrs.acquire(&tag, False)
        begin(&held, self, &tag)
        try:
            while advance(&held):
                if holds_scheme(&held, view_of(scheme)):
                    names.append(name_of(&held, attrs.codec))
        finally:
            attrs.release()
            finish(&held)
        return names

    def plain_urls(self, Attributes attrs not None, PlainBase base not None, tuple marks not None):
        """The name and the resolved URLs of each attribute that has some. None unless all are
        plain, and no value has any of the `marks`."""
        cdef Tag tag
        cdef Holdings held
        cdef list found = []
        attrs.acquire(&tag, False)
        begin(&held, self, &tag)
        try:
            while advance(&held):
                urls = None if has_any_of(held.value, marks) else all_joined(&held, base)
                if urls is None:
                    return None
                if urls:
                    found.append((name_of(&held, attrs.codec), urls))
        finally:
            attrs.release()
            finish(&held)
        return found

    def join_plain(self, Attributes attrs not None, PlainBase base not None, tuple marks not None):
        """Resolves the tag's relative URLs, if each is plain, is a whole value, and has none of the
        `marks`. Otherwise it changes nothing, and is false."""
        cdef Tag tag
        cdef Holdings held
        cdef tl_bytes relative
        cdef list changes = []
        attrs.acquire(&tag, False)
        begin(&held, self, &tag)
        try:
            while advance(&held):
                if held.syntax == TL_MARKUP:
                    return False
                if held.syntax != TL_ONE_URL and has_any_of(held.value, marks):
                    return False
                relative = first_relative(&held, base)
                if not relative.length:
                    continue
                if held.syntax != TL_ONE_URL or relative.length != held.value.length:
                    return False
                url = base.joined_to(relative)
                if url is None or has_any_of(relative, marks):
                    return False
                changes.append((name_of(&held, attrs.codec), url))
        finally:
            attrs.release()
            finish(&held)
        for name, url in changes:
            attrs[name] = url
        return True
