#include "stream/stream.h"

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
    return words_of(stream, element) + stream->word_count;
}

static uint64_t read_slot(const uint64_t *words, tl_slot slot) {
    return words[slot.word] & slot.mask;
}

static void write_bit(uint64_t *words, tl_slot slot, bool value) {
    words[slot.word] = value ? words[slot.word] | slot.mask : words[slot.word] & ~slot.mask;
}

static bool looks_up(const tl_test *test) {
    return test->kind == TL_TEST_PARENT || test->kind == TL_TEST_ANCESTOR;
}

static void hold(tl_stream *stream, size_t size) {
    stream->held_bytes += size;
    if (stream->held_bytes > stream->context->limits.held_bytes)
        tl_fail(stream->context, TL_TOO_MUCH_HELD_BACK);
}

static bool passes(tl_stream *stream, uint32_t index, const site *at) {
    const tl_test *test = &stream->program->tests[index];
    stream->looked_past_name |= test->kind != TL_TEST_NAME;
    switch (test->kind) {
    case TL_TEST_NAME:
        return tl_has_name(stream->context, stream->subject.name, test);
    case TL_TEST_ROOT:
    case TL_TEST_SCOPE:
        return at->parent == 0;
    case TL_TEST_PARENT:
    case TL_TEST_ANCESTOR:
        return read_slot(at->ancestors, stream->slots[index]);
    case TL_TEST_PREVIOUS:
    case TL_TEST_EARLIER:
        return read_slot(at->siblings, stream->slots[index]);
    case TL_TEST_NTH:
        return stream->findings[index] &&
               tl_is_nth(test, read_slot(at->siblings, stream->slots[index]) + 1);
    case TL_TEST_NTH_OF_TYPE:
        return tl_is_nth(test, stream->type_position);
    default:
        return tl_subject_passes(&stream->subject, test);
    }
}

static inline bool matches(tl_stream *stream, uint32_t entry, const site *at) {
    while (entry >= TL_FIRST_TEST) {
        const tl_test *test = &stream->program->tests[entry];
        entry = passes(stream, entry, at) ? test->if_true : test->if_false;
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

/* Runs each operand on the subject, and notes in `element` what lies above its children. */
static void examine(tl_stream *stream, tl_handle element, const site *at) {
    bool hides_ancestors = tl_stream_at(stream, element)->is_template;
    for (size_t i = 0; i < stream->relation_count; i++) {
        uint32_t index = stream->relations[i];
        const tl_test *test = &stream->program->tests[index];
        bool found = matches(stream, test->operand, at);
        stream->findings[index] = found;
        if (test->kind == TL_TEST_ANCESTOR && !found)
            found = passes(stream, index, at) && !matches(stream, test->barrier, at);
        if (looks_up(test))
            write_bit(words_of(stream, element), stream->slots[index], found && !hides_ancestors);
    }
}

/* Adds the examined subject to a row of siblings. */
static void add_sibling(tl_stream *stream, uint64_t *words, bool is_last) {
    for (size_t i = 0; i < stream->relation_count; i++) {
        uint32_t index = stream->relations[i];
        tl_test_kind kind = stream->program->tests[index].kind;
        bool found = stream->findings[index];
        if (kind == TL_TEST_NTH)
            words[stream->slots[index].word] += found;
        else if ((kind == TL_TEST_PREVIOUS && is_last) || (kind == TL_TEST_EARLIER && found))
            write_bit(words, stream->slots[index], found);
    }
}

static void hand_over_children(tl_stream *stream, tl_handle from, tl_handle to) {
    for (size_t i = 0; i < stream->relation_count; i++) {
        uint32_t index = stream->relations[i];
        tl_slot slot = stream->slots[index];
        if (!looks_up(&stream->program->tests[index])) {
            words_of(stream, to)[slot.word] |= read_slot(words_of(stream, from), slot);
            words_of(stream, from)[slot.word] &= ~slot.mask;
        }
    }
    tl_stream_at(stream, to)->types = tl_stream_at(stream, from)->types;
    tl_stream_at(stream, from)->types = NULL;
}

static void match_all(tl_stream *stream, const site *at) {
    stream->matched_count = 0;
    stream->looked_past_name = stream->relation_count || stream->counts_types;
    for (uint32_t i = 0; i < stream->program->entry_count; i++)
        if (matches(stream, stream->program->entries[i], at))
            stream->matched[stream->matched_count++] = i;
}

static void insert(tl_stream *stream, tl_handle element, tl_place place) {
    uint64_t *parent_words = words_of(stream, place.parent);
    uint64_t *siblings = place.before ? words_before(stream, place.before) : parent_words;
    site at = {place.parent, parent_words, siblings};
    if (stream->counts_types)
        stream->type_position = count_type(stream, tl_stream_at(stream, place.parent));
    if (stream->relation_count)
        examine(stream, element, &at);
    match_all(stream, &at);
    if (!stream->matched_count && !stream->looked_past_name &&
        stream->subject.name < TL_KNOWN_NAMES)
        stream->is_excluded[stream->subject.name] = true;
    if (stream->relation_count) {
        memcpy(words_before(stream, element), siblings, stream->word_count * sizeof *siblings);
        add_sibling(stream, siblings, true);
        if (place.before)
            add_sibling(stream, parent_words, false);
    }
    if (TL_UNLIKELY(stream->subject.scratch.failed))
        tl_fail(stream->context, TL_OUT_OF_MEMORY);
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
    if ((stream->relation_count || stream->keeps_tags) &&
        tl_stream_may_move(stream, place.parent, element->name))
        keep_tag(stream, tl_stream_at(stream, handle), tag);
    if (tl_stream_may_match(stream, element->name)) {
        for (size_t i = 0; i < stream->word_count; i++)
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
    examine(stream, element, &at);
    match_all(stream, &at);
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

/* A count takes a word; the other findings share words, a bit each. */
static void assign_slots(tl_stream *stream) {
    tl_slot bit = {0};
    for (uint32_t index = TL_FIRST_TEST; index < stream->program->test_count; index++) {
        tl_test_kind kind = stream->program->tests[index].kind;
        stream->counts_types |= kind == TL_TEST_NTH_OF_TYPE;
        if (kind < TL_TEST_PARENT || kind > TL_TEST_NTH)
            continue;
        stream->relations[stream->relation_count++] = index;
        if (kind == TL_TEST_NTH) {
            stream->slots[index] = (tl_slot){(uint32_t)stream->word_count++, UINT64_MAX};
            continue;
        }
        if (!(bit.mask <<= 1))
            bit = (tl_slot){(uint32_t)stream->word_count++, 1};
        stream->slots[index] = bit;
    }
}

bool tl_stream_init(tl_stream *stream, tl_context *context, const tl_program *program,
                    size_t data_size) {
    program = program ? program : &no_program;
    size_t tests = program->test_count + 1;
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
        .matched = tl_allocate_zeroed((program->entry_count + 1) * sizeof *stream->matched),
        .relations = tl_allocate_zeroed(tests * sizeof *stream->relations),
        .slots = tl_allocate_zeroed(tests * sizeof *stream->slots),
        .findings = tl_allocate_zeroed(tests * sizeof *stream->findings),
    };
    if (!stream->matched || !stream->relations || !stream->slots || !stream->findings) {
        tl_fail(context, TL_OUT_OF_MEMORY);
        return false;
    }
    assign_slots(stream);
    size_t data_words = (data_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    stream->words_offset = sizeof(tl_stream_element) + data_words * sizeof(uint64_t);
    stream->record_size = stream->words_offset + 2 * stream->word_count * sizeof(uint64_t);
    return add_record(stream);
}

void tl_stream_free(tl_stream *stream) {
    for (tl_handle handle = 0; handle < stream->record_count; handle++)
        free_record(stream, tl_stream_at(stream, handle));
    tl_free(stream->records);
    tl_free(stream->matched);
    tl_free(stream->relations);
    tl_free(stream->slots);
    tl_free(stream->findings);
    tl_subject_free(&stream->subject);
    *stream = (tl_stream){0};
}
