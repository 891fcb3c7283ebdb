/* A growing run of bytes. All zeros is an empty buffer; its holder frees it. */
#pragma once

#include "base/bytes.h"
#include "base/memory.h"

typedef struct tl_buffer {
    uint8_t *data;
    size_t length;
    size_t capacity;
    /* Set when memory runs out, and never cleared, so that a writer checks once, at the end. */
    bool failed;
} tl_buffer;

bool tl_buffer_grow(tl_buffer *buffer, size_t extra);
void tl_buffer_free(tl_buffer *buffer);
/* Appends UTF-8. A surrogate is written like any other code point. */
void tl_buffer_append_code_point(tl_buffer *buffer, uint32_t code_point);

/* Makes room for `extra` bytes after the present ones. */
static inline bool tl_buffer_reserve(tl_buffer *buffer, size_t extra) {
    return extra <= buffer->capacity - buffer->length || tl_buffer_grow(buffer, extra);
}

/* `bytes` must not lie in the buffer itself. */
static inline void tl_buffer_append(tl_buffer *buffer, tl_bytes bytes) {
    if (bytes.length && tl_buffer_reserve(buffer, bytes.length)) {
        memcpy(buffer->data + buffer->length, bytes.data, bytes.length);
        buffer->length += bytes.length;
    }
}

static inline void tl_buffer_append_byte(tl_buffer *buffer, uint8_t byte) {
    if (tl_buffer_reserve(buffer, 1))
        buffer->data[buffer->length++] = byte;
}

/* Valid until the buffer next changes. The data is never NULL. */
static inline tl_bytes tl_buffer_bytes(const tl_buffer *buffer) {
    return buffer->data ? (tl_bytes){buffer->data, buffer->length} : TL_LITERAL("");
}
