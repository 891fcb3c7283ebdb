/* The standard's character reference states, over finished text. */
#pragma once

#include "base/bytes.h"
#include "tables.h"

typedef struct tl_reference {
    size_t length;       /* 0 if the "&" is plain text */
    const char *named;   /* its text in UTF-8; NULL if it is numeric */
    uint32_t code_point; /* the first, if that is ASCII or the reference is numeric */
    /* Its faults, which lie `error_offset` bytes after the "&". */
    enum tl_error_code errors[2];
    size_t error_count, error_offset;
} tl_reference;

/* Reads from the "&" at `p`. */
tl_reference tl_read_reference(const uint8_t *p, const uint8_t *end, bool in_attribute);

static inline bool tl_is_surrogate(uint32_t c) {
    return c >= 0xD800 && c <= 0xDFFF;
}

static inline bool tl_is_noncharacter(uint32_t c) {
    return (c >= 0xFDD0 && c <= 0xFDEF) || (c & 0xFFFE) == 0xFFFE;
}

static inline bool tl_is_control(uint32_t c) {
    return c < 0x20 || (c >= 0x7F && c <= 0x9F);
}
