# What to look for.

@cython.final
cdef class Query:
    """What a search looks for, and how its candidates are read.

    `notes` has an item for each of the table's places, which a candidate shows if its only URL is
    there. A rule is a tag and an attribute, as core/links/query.h says; "*" is any tag.
    """

    cdef tl_link_query query
    cdef Table table
    cdef list notes, borrowed
    cdef object words_of_rel
    cdef Py_ssize_t longest_text

    def __cinit__(
        self,
        Table table not None,
        list notes not None,
        list rules not None,
        words_of_rel,
        Py_ssize_t longest_text,
        *,
        Program program=None,
        size_t selecting=0,
        bint wants_data=False,
        bint wants_all_text=False,
        bint wants_comments=False,
    ):
        if program is not None and not program.streams:
            raise ValueError("these selectors cannot stream")
        self.table, self.notes, self.borrowed = table, notes, [program]
        self.words_of_rel, self.longest_text = words_of_rel, longest_text
        self.query.rules = <tl_link_rule *>c.tl_allocate_zeroed(
            (len(rules) + 1) * sizeof(tl_link_rule)
        )
        if self.query.rules == NULL:
            raise MemoryError
        for tag, attribute in rules:
            self.query.rules[self.query.rule_count].tag = self.kept("" if tag == "*" else tag)
            self.query.rules[self.query.rule_count].attribute = self.kept(attribute)
            self.query.rule_count += 1
        self.query.table = &table.table
        self.query.program = NULL if program is None else &program.program
        self.query.selecting = selecting
        self.query.wants_data = wants_data
        self.query.wants_all_text = wants_all_text
        self.query.wants_comments = wants_comments
        tl_link_query_index(&self.query)

    def __dealloc__(self):
        c.tl_free(self.query.rules)

    cdef tl_bytes kept(self, str name) except *:
        cdef bytes utf8 = utf8_of(name)
        self.borrowed.append(utf8)
        return view_of(utf8)
