#include "base/milestones.h"

enum { DISTANCE = 512 };

static void advance(tl_position *position, tl_encoding_family family, tl_bytes input,
                    uint64_t offset) {
    tl_bytes bom = TL_LITERAL("\xEF\xBB\xBF");
    if (position->offset == 0 && offset >= bom.length &&
        !memcmp(input.data, bom.data, bom.length)) {
        position->offset = bom.length;
        position->characters = 1;
    }
    tl_position_advance(position, family,
                        tl_bytes_between(input.data + position->offset, input.data + offset));
}

/* Notes the position of a "<" now and then: in any encoding, a character starts there. */
static bool place(tl_milestones *self, tl_encoding_family family, tl_bytes input) {
    self->positions = tl_reallocate(NULL, (input.length / DISTANCE + 1) * sizeof(tl_position));
    if (!self->positions)
        return false;
    tl_position position = self->last = TL_FIRST_POSITION;
    for (;;) {
        self->positions[self->count++] = position;
        if (position.offset + DISTANCE >= input.length)
            return true;
        const uint8_t *found =
            tl_find(input.data + position.offset + DISTANCE, input.data + input.length, '<');
        advance(&position, family, input, (uint64_t)(found - input.data));
    }
}

static tl_position last_before(const tl_milestones *self, uint64_t offset) {
    size_t low = 0, high = self->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (self->positions[middle].offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return self->positions[low];
}

bool tl_locate(tl_milestones *self, tl_encoding_family family, tl_bytes input, uint64_t offset,
               tl_position *position) {
    if (!self->count && !place(self, family, input))
        return false;
    tl_position milestone = last_before(self, offset);
    if (self->last.offset < milestone.offset || self->last.offset > offset)
        self->last = milestone;
    advance(&self->last, family, input, offset);
    *position = self->last;
    return true;
}

void tl_milestones_free(tl_milestones *self) {
    tl_free(self->positions);
    *self = (tl_milestones){0};
}
