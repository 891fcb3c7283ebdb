/* The tests that an element's own tag decides, for trees and streams alike. */
#pragma once

#include "base/sink.h"
#include "select/program.h"

/* Start from all zeros, set the context and quirks, and finish with tl_subject_free. */
typedef struct tl_subject {
    const tl_context *context;
    tl_quirks quirks;
    tl_name name;
    tl_namespace space;
    tl_bytes tag; /* borrowed; empty if the element has none */
    /* The attribute last read, since a list of selectors asks for the same one again and again.
     * Its value has NULL data if it is absent. */
    tl_bytes read_name, read_value;
    bool is_word_list; /* the value lacks its template code */
    tl_buffer scratch; /* `failed` says that memory ran out, and so results are wrong */
} tl_subject;

static inline void tl_subject_set(tl_subject *subject, tl_name name, tl_namespace space,
                                  tl_bytes tag) {
    subject->name = name;
    subject->space = space;
    subject->tag = tag;
    subject->read_name.length = 0;
}

static inline void tl_subject_free(tl_subject *subject) {
    tl_buffer_free(&subject->scratch);
}

bool tl_spells_name(const tl_context *context, tl_name name, const tl_test *test);

static inline bool tl_has_name(const tl_context *context, tl_name name, const tl_test *test) {
    return name < TL_KNOWN_NAMES ? name == test->atom : tl_spells_name(context, name, test);
}

/* For a test that looks at nothing but the tag: those before TL_TEST_ROOT. */
bool tl_subject_passes(tl_subject *subject, const tl_test *test);
