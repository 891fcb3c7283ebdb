# A Rewriter's handlers, arranged for the editor. A plan never changes, so threads share it.

cimport cython

from tagloom.select import compile_streaming

cpdef enum Target:
    ELEMENTS
    TEXTS
    COMMENTS
    LATE_TAGS


@cython.final
cdef class Rule:
    cdef readonly Target target
    cdef readonly object handler
    cdef readonly str selector  # for text and comments, of their parent; None is anywhere
    cdef bint wants_whole, enters_templates

    def __cinit__(self, Target target, handler, str selector, bint whole, bint templates):
        self.target, self.handler, self.selector = target, handler, selector
        self.wants_whole, self.enters_templates = whole, templates

    cdef inline bint applies_to(self, const tl_event *event) noexcept:
        return self.enters_templates or not event.flags & TL_EVENT_IN_TEMPLATE


@cython.final
@cython.no_gc_clear
cdef class Plan:
    cdef Program program
    cdef tuple selected  # the rule for each of the program's selectors
    cdef bytes wants_whole  # the same, as the journal takes it
    cdef list for_texts, for_comments, for_late_tags
    cdef tuple at_end
    cdef bint has_leaf_rules, has_scopes

    def __cinit__(self, tuple rules not None, tuple at_end not None):
        cdef Rule rule
        self.selected = tuple([rule for rule in rules if (<Rule?>rule).selector is not None])
        self.program = compile_streaming([rule.selector for rule in self.selected])
        self.wants_whole = bytes([rule.wants_whole for rule in self.selected])
        self.for_texts = [rule for rule in rules if rule.target == TEXTS]
        self.for_comments = [rule for rule in rules if rule.target == COMMENTS]
        self.for_late_tags = [rule for rule in rules if rule.target == LATE_TAGS]
        self.at_end = at_end
        self.has_leaf_rules = bool(self.for_texts or self.for_comments)
        self.has_scopes = any([rule.target != ELEMENTS for rule in self.selected])

    cdef list scopes_of(self, const tl_event *event):
        """The rules whose selectors an element matches."""
        cdef Rule rule
        cdef list rules = []
        cdef uint32_t index
        for index in range(event.match_count):
            rule = <Rule>self.selected[tl_event_matches(event)[index]]
            if rule.applies_to(event):
                rules.append(rule)
        return rules

    cdef list leaf_rules(self, Target target, list scopes):
        cdef Rule rule
        cdef list rules = self.for_texts if target == TEXTS else self.for_comments
        if not self.has_scopes:
            return rules
        return [rule for rule in rules if rule.selector is None or (scopes and rule in scopes)]
