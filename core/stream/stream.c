#include "stream/stream.h"

#include <stdlib.h>

/* An element's words say what its next child would find: for a parent or ancestor test, whether
 * it holds; for a sibling test, whether it holds or how many siblings count. A table keeps a
 * second set, its parent's from just before it, for what is fostered in front of it. */

struct tl_type_counts {
    tl_set names;
    uint64_t *counts;
    size_t capacity;
    uint64_t held_bytes;
};

/* Where an element is being inserted. */
typedef struct site {
    tl_handle parent;
    const uint64_t *ancestors, *siblings;
} site;

/* A buffer up to this size stays with its record, for the next element. */
enum { LARGEST_SPARE_TAG = 512 };

static const tl_program no_program;

static uint64_t *words_of(const tl_stream *stream, tl_handle element) {
    return (uint64_t *)((uint8_t *)tl_stream_at(stream, element) + stream->words_offset);
}

static uint64_t *words_before(const tl_stream *stream, tl_handle element) {
    return words_of(stream, element) + stream->program->word_count;
}

static uint64_t read_slot(const tl_stream *stream, const uint64_t *words, const tl_test *test) {
    const tl_slot *slot = &stream->program->slots[test->relation];
    return words[slot->word] & slot->mask;
}

static void hold(tl_stream *stream, size_t size) {
    stream->held_bytes += size;
    if (stream->held_bytes > stream->context->limits.held_bytes)
        tl_fail(stream->context, TL_TOO_MUCH_HELD_BACK);
}

static bool matches(tl_stream *stream, uint32_t entry, const site *at);

static bool passes(tl_stream *stream, const tl_test *test, const site *at) {
    switch (test->kind) {
    case TL_TEST_NAME:
        return tl_has_name(stream->context, stream->subject.name, test);
    case TL_TEST_ROOT:
    case TL_TEST_SCOPE:
        return at->parent == 0;
    case TL_TEST_PARENT:
    case TL_TEST_ANCESTOR:
        return read_slot(stream, at->ancestors, test);
    case TL_TEST_PREVIOUS:
    case TL_TEST_EARLIER:
        return read_slot(stream, at->siblings, test);
    case TL_TEST_NTH:
        return tl_is_nth(test, read_slot(stream, at->siblings, test) + 1) &&
               matches(stream, test->operand, at);
    case TL_TEST_NTH_OF_TYPE:
        return tl_is_nth(test, stream->type_position);
    default:
        return tl_subject_passes(&stream->subject, test);
    }
}

static bool matches(tl_stream *stream, uint32_t entry, const site *at) {
    while (entry >= TL_FIRST_TEST) {
        const tl_test *test = &stream->program->tests[entry];
        entry = passes(stream, test, at) ? test->if_true : test->if_false;
    }
    return entry == TL_ACCEPT;
}

/* Counts the subject among its parent's children of the same name, and returns its position. */
static uint64_t count_type(tl_stream *stream, tl_stream_element *parent) {
    if (!parent->types)
        parent->types = tl_allocate_zeroed(sizeof *parent->types);
    tl_type_counts *types = parent->types;
    tl_bytes name = tl_name_text(&stream->context->names, stream->subject.name, TL_NAMESPACE_HTML);
    bool is_new;
    uint32_t number = types ? tl_set_add(&types->names, name, &is_new) : 0;
    if (!number || !TL_RESERVE(types->counts, types->capacity, (size_t)number + 1)) {
        tl_fail(stream->context, TL_OUT_OF_MEMORY);
        return 0;
    }
    if (is_new) {
        types->counts[number] = 0;
        types->held_bytes += sizeof(tl_set_member) + name.length;
        hold(stream, sizeof(tl_set_member) + name.length);
    }
    return ++types->counts[number];
}

static int compare_numbers(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

/* Returns how many are left. */
static size_t sort_distinct(uint32_t *numbers, size_t count) {
    size_t kept = 1;
    while (kept < count && numbers[kept - 1] < numbers[kept])
        kept++;
    if (kept >= count)
        return count;
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    kept = 1;
    for (size_t i = 1; i < count; i++)
        if (numbers[i] != numbers[kept - 1])
            numbers[kept++] = numbers[i];
    return kept;
}

static inline bool is_wanted(const tl_program *program, tl_key key) {
    tl_bucket bucket = tl_index_bucket(&program->index, key);
    while (bucket.next < bucket.end && bucket.next->key != key)
        bucket.next++;
    return bucket.next < bucket.end;
}

static inline void push(tl_stream *stream, uint32_t number) {
    if (TL_RESERVE(stream->matched, stream->outcome_capacity, stream->outcome_count + 1))
        stream->matched[stream->outcome_count++] = number;
    else
        tl_fail(stream->context, TL_OUT_OF_MEMORY);
}

/* Lists in `matched` those of the subject's keys that a clause needs, each once. */
static inline void find_keys(tl_stream *stream, tl_key name) {
    const tl_program *program = stream->program;
    tl_subject *subject = &stream->subject;
    if (is_wanted(program, TL_ANY_KEY))
        push(stream, TL_ANY_KEY);
    if (is_wanted(program, name))
        push(stream, name);
    if (!program->key_kinds || !subject->tag.length)
        return;
    tl_postings *keys = &stream->keys;
    keys->count = 0;
    tl_post_attributes(keys, stream->context, subject->tag, program->key_kinds, 0,
                       &subject->scratch);
    for (size_t i = 0; i < keys->count; i++)
        if (is_wanted(program, keys->items[i].key))
            push(stream, keys->items[i].key);
    stream->outcome_count = sort_distinct(stream->matched, stream->outcome_count);
}

/* Puts the outcomes of the clauses that hold in place of the keys that led to them. */
static void try_clauses(tl_stream *stream, tl_key name, const site *at) {
    const tl_program *program = stream->program;
    size_t key_count = stream->outcome_count;
    for (size_t i = 0; i < key_count; i++) {
        tl_key key = stream->matched[i];
        for (tl_bucket b = tl_index_bucket(&program->index, key); b.next < b.end; b.next++) {
            const tl_clause *clause = &program->clauses[b.next->number];
            if (b.next->key == key && (!clause->name || clause->name == name) &&
                matches(stream, clause->entry, at))
                push(stream, clause->outcome);
        }
    }
    size_t count = stream->outcome_count - key_count;
    memmove(stream->matched, stream->matched + key_count, count * sizeof *stream->matched);
    stream->outcome_count = sort_distinct(stream->matched, count);
    while (stream->matched_count < stream->outcome_count &&
           stream->matched[stream->matched_count] < program->selector_count)
        stream->matched_count++;
}

static inline void match(tl_stream *stream, const site *at) {
    const tl_program *program = stream->program;
    tl_key name = tl_key_of_atom(stream->context, stream->subject.name);
    stream->matched_count = stream->outcome_count = 0;
    if (!program->clause_count ||
        !(program->wants_any_name || name >= TL_KNOWN_NAMES || program->wants_name[name]))
        return;
    find_keys(stream, name);
    if (stream->outcome_count)
        try_clauses(stream, name, at);
    if (TL_UNLIKELY(stream->subject.scratch.failed || stream->keys.failed))
        tl_fail(stream->context, TL_OUT_OF_MEMORY);
}

/* The relation that one of the matched subject's outcomes is about. */
static const tl_slot *slot_of(const tl_stream *stream, size_t outcome, bool *is_barrier) {
    uint32_t part = stream->matched[outcome] - stream->program->selector_count;
    *is_barrier = part % 2 == 0;
    return &stream->program->slots[part / 2];
}

/* Notes in the matched subject's record what lies above its children. */
static inline void note_ancestors(tl_stream *stream, tl_handle element, const site *at) {
    const tl_program *program = stream->program;
    uint64_t *words = words_of(stream, element);
    bool hides = tl_stream_at(stream, element)->is_template, is_barrier;
    for (size_t i = 0; i < program->word_count; i++) {
        const tl_word_masks *masks = &program->masks[i];
        words[i] &= ~(masks->parent | masks->ancestor);
        words[i] |= hides ? 0 : at->ancestors[i] & masks->ancestor;
    }
    for (size_t i = stream->matched_count; i < stream->outcome_count && !hides; i++) {
        const tl_slot *slot = slot_of(stream, i, &is_barrier);
        if (is_barrier)
            words[slot->word] &= ~slot->mask;
        else if (slot->kind == TL_TEST_PARENT || slot->kind == TL_TEST_ANCESTOR)
            words[slot->word] |= slot->mask;
    }
}

/* Adds the matched subject to a row of siblings. */
static inline void add_sibling(tl_stream *stream, uint64_t *words, bool is_last) {
    const tl_program *program = stream->program;
    bool is_barrier;
    for (size_t i = 0; is_last && i < program->word_count; i++)
        words[i] &= ~program->masks[i].previous;
    for (size_t i = stream->matched_count; i < stream->outcome_count; i++) {
        const tl_slot *slot = slot_of(stream, i, &is_barrier);
        if (slot->kind == TL_TEST_NTH)
            words[slot->word]++;
        else if ((slot->kind == TL_TEST_PREVIOUS && is_last) || slot->kind == TL_TEST_EARLIER)
            words[slot->word] |= slot->mask;
    }
}

static void hand_over_children(tl_stream *stream, tl_handle from, tl_handle to) {
    for (size_t i = 0; i < stream->program->word_count; i++) {
        uint64_t above = stream->program->masks[i].parent | stream->program->masks[i].ancestor;
        words_of(stream, to)[i] |= words_of(stream, from)[i] & ~above;
        words_of(stream, from)[i] &= above;
    }
    tl_stream_at(stream, to)->types = tl_stream_at(stream, from)->types;
    tl_stream_at(stream, from)->types = NULL;
}

static void insert(tl_stream *stream, tl_handle element, tl_place place) {
    const tl_program *program = stream->program;
    uint64_t *parent_words = words_of(stream, place.parent);
    uint64_t *siblings = place.before ? words_before(stream, place.before) : parent_words;
    site at = {place.parent, parent_words, siblings};
    if (program->counts_types)
        stream->type_position = count_type(stream, tl_stream_at(stream, place.parent));
    match(stream, &at);
    if (program->word_count) {
        note_ancestors(stream, element, &at);
        for (size_t i = 0; i < program->word_count; i++)
            words_before(stream, element)[i] = siblings[i];
        add_sibling(stream, siblings, true);
        if (place.before)
            add_sibling(stream, parent_words, false);
    }
}

static bool add_record(tl_stream *stream) {
    if (stream->record_count == stream->record_capacity &&
        !tl_grow(&stream->records, &stream->record_capacity, stream->record_count + 1,
                 stream->record_size)) {
        tl_fail(stream->context, TL_OUT_OF_MEMORY);
        return false;
    }
    memset(tl_stream_at(stream, stream->record_count++), 0, stream->record_size);
    return true;
}

static void keep_tag(tl_stream *stream, tl_stream_element *record, tl_bytes tag) {
    tl_buffer_append(&record->tag, tag);
    hold(stream, record->tag.length);
    if (record->tag.failed)
        tl_fail(stream->context, TL_OUT_OF_MEMORY);
}

tl_handle tl_stream_open(tl_sink *sink, tl_place place, const tl_element *element) {
    tl_stream *stream = (tl_stream *)sink;
    if (!stream->first_unused) {
        if (!add_record(stream))
            return 0;
        stream->first_unused = stream->record_count - 1;
    }
    tl_handle handle = tl_stream_open_plain(stream, place.parent, element);
    tl_bytes tag = element->tag ? element->tag->raw : (tl_bytes){0};
    if ((stream->program->word_count || stream->keeps_tags) &&
        tl_stream_may_move(stream, place.parent, element->name))
        keep_tag(stream, tl_stream_at(stream, handle), tag);
    if (tl_stream_may_match(stream, element->name)) {
        for (size_t i = 0; i < stream->program->word_count; i++)
            words_of(stream, handle)[i] = 0;
        tl_subject_set(&stream->subject, element->name, element->space, tag);
        if (element->wraps_siblings)
            hand_over_children(stream, place.parent, handle);
        insert(stream, handle, place);
    }
    return stream->context->status == TL_OK ? handle : 0;
}

void tl_stream_move(tl_sink *sink, tl_handle element, tl_place place) {
    tl_stream *stream = (tl_stream *)sink;
    tl_stream_element *record = tl_stream_at(stream, element);
    tl_subject_set(&stream->subject, record->name, record->space, tl_buffer_bytes(&record->tag));
    insert(stream, element, place);
}

/* Stray content in the head often opens the body before its tag, with its classes, arrives. */
void tl_stream_add_attributes(tl_sink *sink, tl_handle element, const tl_token *tag) {
    tl_stream *stream = (tl_stream *)sink;
    tl_stream_element *record = tl_stream_at(stream, element);
    if (!record->is_virtual || record->name != TL_BODY)
        return;
    record->is_virtual = false;
    tl_subject_set(&stream->subject, record->name, record->space, tag->raw);
    stream->type_position = 1;
    const uint64_t *around = words_before(stream, element);
    site at = {.parent = element, .ancestors = around, .siblings = around};
    match(stream, &at);
    note_ancestors(stream, element, &at);
}

static void set_quirks(tl_sink *sink, tl_quirks quirks) {
    ((tl_stream *)sink)->subject.quirks = quirks;
}

TL_NOINLINE static void free_record(tl_stream *stream, tl_stream_element *record) {
    tl_buffer_free(&record->tag);
    record->tag = (tl_buffer){0};
    if (record->types) {
        stream->held_bytes -= record->types->held_bytes;
        tl_set_free(&record->types->names);
        tl_free(record->types->counts);
        tl_free(record->types);
        record->types = NULL;
    }
}

static void retain(tl_sink *sink, tl_handle element) {
    tl_stream_at((tl_stream *)sink, element)->references++;
}

static void release(tl_sink *sink, tl_handle element) {
    tl_stream *stream = (tl_stream *)sink;
    tl_stream_element *record = tl_stream_at(stream, element);
    if (!element || --record->references)
        return;
    record->next_unused = stream->first_unused;
    stream->first_unused = element;
    stream->held_bytes -= record->tag.length;
    record->tag.length = 0;
    if (TL_UNLIKELY(record->tag.capacity > LARGEST_SPARE_TAG || record->types))
        free_record(stream, record);
}

bool tl_stream_init(tl_stream *stream, tl_context *context, const tl_program *program,
                    size_t data_size) {
    program = program ? program : &no_program;
    *stream = (tl_stream){
        .sink = {.open = tl_stream_open,
                 .move = tl_stream_move,
                 .add_attributes = tl_stream_add_attributes,
                 .set_quirks = set_quirks,
                 .retain = retain,
                 .release = release},
        .context = context,
        .program = program,
        .subject = {.context = context},
    };
    if (!TL_RESERVE(stream->matched, stream->outcome_capacity, 1)) {
        tl_fail(context, TL_OUT_OF_MEMORY);
        return false;
    }
    /* Where relatives count, every element does. */
    if (!program->word_count && !program->counts_types && !program->wants_any_name)
        for (size_t name = 0; name < TL_KNOWN_NAMES; name++)
            stream->is_excluded[name] = !program->wants_name[name];
    size_t data_words = (data_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    stream->words_offset = sizeof(tl_stream_element) + data_words * sizeof(uint64_t);
    stream->record_size = stream->words_offset + 2 * program->word_count * sizeof(uint64_t);
    return add_record(stream);
}

void tl_stream_free(tl_stream *stream) {
    for (tl_handle handle = 0; handle < stream->record_count; handle++)
        free_record(stream, tl_stream_at(stream, handle));
    tl_free(stream->records);
    tl_free(stream->matched);
    tl_free(stream->keys.items);
    tl_subject_free(&stream->subject);
    *stream = (tl_stream){0};
}
