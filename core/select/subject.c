#include "select/subject.h"

#include "select/words.h"
#include "tokenizer/attributes.h"
#include "tokenizer/decode.h"

static bool same(tl_bytes a, tl_bytes b, bool folds) {
    return folds ? tl_equal_ignoring_case(a, b) : tl_equal(a, b);
}

static bool has_at(tl_bytes text, size_t offset, tl_bytes part, bool folds) {
    return offset <= text.length && part.length <= text.length - offset &&
           same((tl_bytes){text.data + offset, part.length}, part, folds);
}

static bool has_word(tl_bytes list, tl_bytes wanted, bool folds) {
    for (tl_bytes word; tl_take_word(&list, &word);)
        if (same(word, wanted, folds))
            return true;
    return false;
}

static bool has_substring(tl_bytes text, tl_bytes part, bool folds) {
    uint8_t first = part.data[0] | 0x20;
    for (size_t i = 0; i + part.length <= text.length; i++)
        if ((text.data[i] | 0x20) == first && has_at(text, i, part, folds))
            return true;
    return false;
}

static tl_bytes take_subtag(tl_bytes *rest) {
    const uint8_t *end = rest->data + rest->length;
    const uint8_t *dash = memchr(rest->data, '-', rest->length);
    tl_bytes subtag = tl_bytes_between(rest->data, dash ? dash : end);
    *rest = tl_bytes_between(dash ? dash + 1 : end, end);
    return subtag;
}

/* Extended filtering, from RFC 4647, section 3.3.2. */
static bool is_in_language_range(tl_bytes language, tl_bytes range) {
    if (!language.length || !range.length)
        return language.length == range.length;
    tl_bytes wanted = take_subtag(&range), found = take_subtag(&language);
    if (!tl_equal(wanted, TL_LITERAL("*")) && !tl_equal_ignoring_case(wanted, found))
        return false;
    while (range.length) {
        wanted = take_subtag(&range);
        if (tl_equal(wanted, TL_LITERAL("*")))
            continue;
        while (!tl_equal_ignoring_case(wanted, found = take_subtag(&language)))
            if (found.length <= 1)
                return false;
    }
    return true;
}

static bool folds_case(const tl_subject *subject, tl_folding folding) {
    return folding == TL_FOLD_ALWAYS ||
           (folding == TL_FOLD_IN_HTML && subject->space == TL_NAMESPACE_HTML) ||
           (folding == TL_FOLD_IN_QUIRKS && subject->quirks == TL_QUIRKS);
}

static bool find_attribute(tl_subject *subject, tl_bytes name, tl_attribute *attribute) {
    return subject->tag.length &&
           tl_find_attribute(subject->context, subject->tag, name, &subject->scratch, attribute);
}

static bool has_attribute(tl_subject *subject, tl_bytes name) {
    tl_attribute attribute;
    if (tl_equal(name, subject->read_name))
        return subject->read_value.data;
    subject->read_name.length = 0; /* its value may lie in the scratch buffer */
    return find_attribute(subject, name, &attribute);
}

static bool has_attribute_prefix(tl_subject *subject, tl_bytes prefix) {
    tl_attribute_reader reader;
    tl_attribute attribute;
    if (!subject->tag.length)
        return false;
    tl_attributes_begin(&reader, subject->context, subject->tag);
    while (tl_attributes_next(&reader, &attribute))
        if (tl_starts_with_ignoring_case(attribute.name, prefix))
            return true;
    return false;
}

static tl_bytes attribute_value(tl_subject *subject, const tl_test *test) {
    const tl_context *context = subject->context;
    bool is_word_list = test->kind == TL_TEST_WORD && context->syntax.delimiter_count;
    if (!tl_equal(test->name, subject->read_name) || is_word_list != subject->is_word_list) {
        tl_attribute attribute;
        subject->read_name = test->name;
        subject->read_value = (tl_bytes){0};
        subject->is_word_list = is_word_list;
        if (find_attribute(subject, test->name, &attribute))
            subject->read_value = is_word_list
                                      ? tl_word_list(context, attribute.value, &subject->scratch)
                                      : tl_decoded(&context->encoding, attribute.value,
                                                   TL_DECODE_ATTRIBUTE, &subject->scratch);
    }
    return subject->read_value;
}

static bool value_passes(tl_subject *subject, const tl_test *test) {
    tl_bytes value = attribute_value(subject, test), wanted = test->value;
    if (!value.data)
        return false;
    bool folds = folds_case(subject, test->folding);
    switch (test->kind) {
    case TL_TEST_EQUALS:
        return same(value, wanted, folds);
    case TL_TEST_WORD:
        return has_word(value, wanted, folds);
    case TL_TEST_DASH_PREFIX:
        return has_at(value, 0, wanted, folds) &&
               (value.length == wanted.length || value.data[wanted.length] == '-');
    case TL_TEST_PREFIX:
        return wanted.length && has_at(value, 0, wanted, folds);
    case TL_TEST_SUFFIX:
        return wanted.length && wanted.length <= value.length &&
               has_at(value, value.length - wanted.length, wanted, folds);
    case TL_TEST_SUBSTRING:
        return wanted.length && has_substring(value, wanted, folds);
    default:
        return is_in_language_range(value, wanted);
    }
}

bool tl_spells_name(const tl_context *context, tl_name name, const tl_test *test) {
    tl_bytes text = tl_name_text(&context->names, name, TL_NAMESPACE_HTML);
    return same(text, test->name, !context->syntax.keep_case);
}

bool tl_subject_passes(tl_subject *subject, const tl_test *test) {
    switch (test->kind) {
    case TL_TEST_NAME:
        return tl_has_name(subject->context, subject->name, test);
    case TL_TEST_HTML:
        return subject->space == TL_NAMESPACE_HTML;
    case TL_TEST_SVG:
        return subject->space == TL_NAMESPACE_SVG;
    case TL_TEST_ATTRIBUTE_PREFIX:
        return has_attribute_prefix(subject, test->name);
    case TL_TEST_ATTRIBUTE:
        return has_attribute(subject, test->name);
    default:
        return value_passes(subject, test);
    }
}
