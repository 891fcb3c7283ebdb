#include "whatwg/formatting.h"

#include "tokenizer/attributes.h"
#include "tokenizer/decode.h"

/* Links to 0 are written to entry 0, which nobody reads. */
static void link_after(tl_formatting *list, uint32_t number, uint32_t previous) {
    tl_formatting_entry *entry = &list->entries[number];
    entry->previous = previous;
    entry->next = previous == list->last ? 0 : list->entries[previous].next;
    list->entries[previous].next = number;
    *(entry->next ? &list->entries[entry->next].previous : &list->last) = number;
}

static void unlink_entry(tl_formatting *list, const tl_formatting_entry *entry) {
    list->entries[entry->previous].next = entry->next;
    *(entry->next ? &list->entries[entry->next].previous : &list->last) = entry->previous;
}

void tl_formatting_move_after(tl_formatting *list, uint32_t number, uint32_t bookmark) {
    unlink_entry(list, &list->entries[number]);
    link_after(list, number, bookmark);
}

static void leave_alike(tl_alike *alike, uint32_t number) {
    tl_alike others = {0};
    for (size_t from = 0, to = 0; from < TL_MOST_ALIKE; from++)
        if (alike->entries[from] != number)
            others.entries[to++] = alike->entries[from];
    *alike = others;
}

void tl_formatting_remove(tl_formatting *list, tl_stack *stack, uint32_t number) {
    tl_formatting_entry *entry = &list->entries[number];
    stack->elements[entry->element].formatting = 0;
    unlink_entry(list, entry);
    list->entries[entry->previous_namesake].next_namesake = entry->next_namesake;
    *(entry->next_namesake ? &list->entries[entry->next_namesake].previous_namesake
                           : &list->last_named[entry->tag.name]) = entry->previous_namesake;
    if (entry->likeness) {
        leave_alike(&list->alike[entry->likeness], number);
        if (!list->alike[entry->likeness].entries[0])
            tl_set_remove(&list->likenesses, entry->likeness);
    }
    /* The buffer serves the next entry, unless a stream could pile up large ones. */
    if (entry->bytes.capacity > 4096)
        tl_buffer_free(&entry->bytes);
    entry->next = list->unused;
    list->unused = number;
    list->length--;
}

void tl_formatting_clear_to_marker(tl_formatting *list, tl_stack *stack) {
    while (tl_formatting_is_after_marker(list, list->last))
        tl_formatting_remove(list, stack, list->last);
    list->level -= list->level > 0;
}

/* The sum of a keyed hash of each decoded attribute, so their order does not count. Different
 * sets agree with a chance of one in 2^64, which a page cannot improve. */
static bool hash_attributes(const tl_context *context, tl_bytes tag, uint64_t *sum) {
    tl_buffer scratch = {0};
    tl_attribute attribute;
    tl_attribute_reader reader;
    tl_attributes_begin(&reader, context, tag);
    while (tl_attributes_next_distinct(&reader, &attribute)) {
        uint64_t pair[2];
        pair[0] = tl_hash(tl_decoded_name(context, attribute.name, &scratch));
        pair[1] =
            tl_hash(tl_decoded(&context->encoding, attribute.value, TL_DECODE_ATTRIBUTE, &scratch));
        *sum += tl_hash((tl_bytes){(const uint8_t *)pair, sizeof pair});
    }
    bool is_whole = tl_attributes_end(&reader) && !scratch.failed;
    tl_buffer_free(&scratch);
    return is_whole;
}

/* Files an entry with those like it, and removes the earliest of four. */
static bool join_alike(tl_formatting *list, tl_stack *stack, const tl_context *context,
                       uint32_t number) {
    tl_formatting_entry *entry = &list->entries[number];
    uint64_t key[3] = {entry->tag.name, entry->level, 0};
    if (!hash_attributes(context, entry->tag.raw, &key[2]) ||
        !TL_RESERVE(list->alike, list->alike_capacity, (size_t)list->likenesses.highest + 2))
        return false;
    bool is_new = false;
    entry->likeness =
        tl_set_add(&list->likenesses, (tl_bytes){(const uint8_t *)key, sizeof key}, &is_new);
    if (!entry->likeness)
        return false;

    tl_alike *alike = &list->alike[entry->likeness];
    if (is_new)
        *alike = (tl_alike){0};
    if (alike->entries[TL_MOST_ALIKE - 1])
        tl_formatting_remove(list, stack, alike->entries[0]);
    size_t place = 0;
    while (alike->entries[place])
        place++;
    alike->entries[place] = number;
    return true;
}

/* Attributes are only compared once a fourth entry has the same name, which is rare. Those that
 * have not been compared yet are always the latest. */
static bool apply_noahs_ark(tl_formatting *list, tl_stack *stack, const tl_context *context) {
    uint32_t number = list->last, earliest_new = number;
    for (int earlier = 0; earlier < TL_MOST_ALIKE; earlier++) {
        number = list->entries[number].previous_namesake;
        if (!tl_formatting_is_after_marker(list, number))
            return true;
        if (!list->entries[number].likeness)
            earliest_new = number;
    }
    for (number = earliest_new; number; number = list->entries[number].next_namesake)
        if (!join_alike(list, stack, context, number))
            return false;
    return true;
}

bool tl_formatting_push(tl_formatting *list, tl_stack *stack, const tl_context *context,
                        const tl_token *tag, bool tag_lasts) {
    if (!list->unused) {
        if (!TL_RESERVE(list->entries, list->capacity, (size_t)list->highest + 2))
            return false;
        list->unused = ++list->highest;
        list->entries[list->unused] = (tl_formatting_entry){0};
    }
    uint32_t number = list->unused;
    tl_formatting_entry *entry = &list->entries[number];
    /* Only what a copy of the element needs: see insert_text_at on wider copies. */
    entry->tag = (tl_token){.raw = {tag->raw.data, tag->raw.length},
                            .offset = tag->offset,
                            .content_start = tag->content_start,
                            .content_end = tag->content_end,
                            .name = tag->name,
                            .kind = TL_TOKEN_START_TAG};
    if (!tag_lasts) {
        entry->bytes.length = 0;
        tl_buffer_append(&entry->bytes, tag->raw);
        if (entry->bytes.failed)
            return false;
        entry->tag.raw.data = entry->bytes.data;
    }
    list->unused = entry->next;
    list->length++;

    entry->element = tl_stack_id(stack, stack->current);
    entry->level = list->level;
    entry->likeness = 0;
    stack->current->formatting = number;
    link_after(list, number, list->last);
    entry->previous_namesake = list->last_named[tag->name];
    entry->next_namesake = 0;
    list->entries[entry->previous_namesake].next_namesake = number;
    list->last_named[tag->name] = number;
    return !entry->previous_namesake || apply_noahs_ark(list, stack, context);
}

void tl_formatting_free(tl_formatting *list) {
    for (uint32_t number = 1; number <= list->highest; number++)
        tl_buffer_free(&list->entries[number].bytes);
    tl_free(list->entries);
    tl_free(list->alike);
    tl_set_free(&list->likenesses);
}
