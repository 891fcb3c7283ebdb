/* Reading a finished doctype or processing instruction. Results borrow from `content`, which is
 * the token's, and are undecoded. */
#pragma once

#include "base/bytes.h"
#include "tables.h"

/* A part that is missing has NULL data. The name still needs lower-casing. */
typedef struct tl_doctype {
    tl_bytes name, public_id, system_id;
    bool force_quirks;
    struct {
        const uint8_t *at;
        enum tl_error_code code;
    } errors[4];
    size_t error_count;
} tl_doctype;

/* A doctype's content includes its ">", if it has one. */
tl_doctype tl_read_doctype(tl_bytes content);

typedef struct tl_instruction {
    tl_bytes target, data;
} tl_instruction;

tl_instruction tl_read_instruction(tl_bytes content);
