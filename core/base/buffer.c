#include "base/buffer.h"

enum { SMALLEST_BLOCK = 64 };

bool tl_grow(void *items_address, size_t *capacity, size_t needed, size_t item_size) {
    size_t most = PTRDIFF_MAX / item_size;
    if (needed > most)
        return false;
    size_t count = *capacity > most / 2 ? most : *capacity * 2;
    if (count < needed)
        count = needed;
    if (count < SMALLEST_BLOCK / item_size)
        count = SMALLEST_BLOCK / item_size;

    void *items;
    memcpy(&items, items_address, sizeof items);
    items = tl_reallocate(items, count * item_size);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = count;
    return true;
}

bool tl_buffer_grow(tl_buffer *buffer, size_t extra) {
    if (extra <= SIZE_MAX - buffer->length &&
        tl_grow(&buffer->data, &buffer->capacity, buffer->length + extra, 1))
        return true;
    buffer->failed = true;
    return false;
}

void tl_buffer_free(tl_buffer *buffer) {
    if (buffer->data)
        tl_free(buffer->data);
    *buffer = (tl_buffer){0};
}

void tl_buffer_append_code_point(tl_buffer *buffer, uint32_t code_point) {
    static const uint8_t lead_bits[] = {0, 0x00, 0xC0, 0xE0, 0xF0};
    size_t length = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    uint8_t utf8[4];
    for (size_t i = length - 1; i > 0; i--, code_point >>= 6)
        utf8[i] = 0x80 | (code_point & 0x3F);
    utf8[0] = (uint8_t)(lead_bits[length] | code_point);
    tl_buffer_append(buffer, (tl_bytes){utf8, length});
}
