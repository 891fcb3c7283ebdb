#include "base/set.h"

#include <time.h>

static uint64_t secret[2];

/* C11 has no source of random numbers; a page can know neither the clock nor these addresses. */
__attribute__((constructor)) static void choose_secret(void) {
    struct timespec now = {0};
    (void)timespec_get(&now, TIME_UTC);
    secret[0] = (uintptr_t)&now ^ (uint64_t)now.tv_nsec << 32;
    secret[1] = (uintptr_t)secret ^ (uint64_t)now.tv_sec << 32;
}

static uint64_t rotate(uint64_t word, int bits) {
    return word << bits | word >> (64 - bits);
}

static inline void mix(uint64_t v[4]) {
    v[0] += v[1];
    v[2] += v[3];
    v[1] = rotate(v[1], 13) ^ v[0];
    v[3] = rotate(v[3], 16) ^ v[2];
    v[0] = rotate(v[0], 32) + v[3];
    v[2] += v[1];
    v[1] = rotate(v[1], 17) ^ v[2];
    v[3] = rotate(v[3], 21) ^ v[0];
    v[2] = rotate(v[2], 32);
}

static inline void absorb(uint64_t v[4], uint64_t word) {
    v[3] ^= word;
    mix(v);
    v[0] ^= word;
}

/* SipHash-1-3. */
static uint64_t keyed_hash(const uint64_t key[2], tl_bytes bytes) {
    uint64_t v[4] = {key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d,
                     key[0] ^ 0x6c7967656e657261, key[1] ^ 0x7465646279746573};
    size_t i = 0;
    for (uint64_t word; bytes.length - i >= sizeof word; i += sizeof word) {
        memcpy(&word, bytes.data + i, sizeof word);
        absorb(v, word);
    }
    uint64_t last = (uint64_t)bytes.length << 56;
    for (; i < bytes.length; i++)
        last |= (uint64_t)bytes.data[i] << (i % 8 * 8);
    absorb(v, last);
    v[2] ^= 0xFF;
    for (int round = 0; round < 3; round++)
        mix(v);
    return v[0] ^ v[1] ^ v[2] ^ v[3];
}

uint64_t tl_hash(tl_bytes bytes) {
    return keyed_hash(secret, bytes);
}

static uint32_t *bucket_of(const tl_set *set, uint32_t hash) {
    return &set->buckets[hash & (set->bucket_count - 1)];
}

static uint32_t find(const tl_set *set, tl_bytes text, uint32_t hash) {
    uint32_t number = set->buckets ? *bucket_of(set, hash) : 0;
    while (number &&
           (set->members[number].hash != hash || !tl_equal(tl_set_text(set, number), text)))
        number = set->members[number].next;
    return number;
}

static void link_member(tl_set *set, uint32_t number) {
    uint32_t *bucket = bucket_of(set, set->members[number].hash);
    set->members[number].next = *bucket;
    *bucket = number;
}

/* Only called when no number is unused, so every number up to the highest is a member. */
static bool make_room(tl_set *set) {
    if (!TL_RESERVE(set->members, set->capacity, (size_t)set->highest + 2))
        return false;
    if (set->highest < set->bucket_count)
        return true;
    if (set->bucket_count > UINT32_MAX / 16)
        return false;
    uint32_t count = set->bucket_count ? set->bucket_count * 2 : 16;
    uint32_t *buckets = tl_allocate_zeroed(count * sizeof *buckets);
    if (!buckets)
        return false;
    tl_free(set->buckets);
    set->buckets = buckets;
    set->bucket_count = count;
    for (uint32_t number = 1; number <= set->highest; number++)
        link_member(set, number);
    return true;
}

uint32_t tl_set_find(const tl_set *set, tl_bytes text) {
    return set->buckets ? find(set, text, (uint32_t)keyed_hash(set->key, text)) : 0;
}

uint32_t tl_set_add(tl_set *set, tl_bytes text, bool *added) {
    if (!set->buckets)
        memcpy(set->key, secret, sizeof secret);
    tl_set_member member = {.length = text.length, .hash = (uint32_t)keyed_hash(set->key, text)};
    uint32_t number = find(set, text, member.hash);
    if (added)
        *added = !number;
    if (number)
        return number;
    if (!set->unused && !make_room(set))
        return 0;

    uint8_t *copy = member.short_text;
    if (text.length > TL_SET_INLINE_LENGTH)
        copy = member.long_text = tl_reallocate(NULL, text.length);
    if (!copy)
        return 0;
    if (text.length)
        memcpy(copy, text.data, text.length);

    number = set->unused ? set->unused : ++set->highest;
    if (set->unused)
        set->unused = set->members[number].next;
    set->members[number] = member;
    link_member(set, number);
    return number;
}

static void free_text(tl_set_member *member) {
    if (member->length > TL_SET_INLINE_LENGTH)
        tl_free(member->long_text);
    member->length = 0;
}

void tl_set_remove(tl_set *set, uint32_t number) {
    tl_set_member *member = &set->members[number];
    uint32_t *link = bucket_of(set, member->hash);
    while (*link != number)
        link = &set->members[*link].next;
    *link = member->next;
    free_text(member);
    member->next = set->unused;
    set->unused = number;
}

void tl_set_free(tl_set *set) {
    if (!set->members)
        return;
    for (uint32_t number = 1; number <= set->highest; number++)
        free_text(&set->members[number]);
    tl_free(set->members);
    tl_free(set->buckets);
    *set = (tl_set){0};
}
