/* A shortcut around the URL parser, for http and https references that it would not change. */
#pragma once

#include "base/buffer.h"

/* An http or https URL as the URL standard serializes it, and the lengths of its prefixes. All
 * zeros is a base that only absolute references can do without. */
typedef struct tl_base_url {
    const uint8_t *data; /* borrowed */
    size_t scheme_end;   /* after the colon */
    size_t path_start;
    size_t directory_end; /* after the path's last slash */
    size_t path_end;
    size_t query_end;
} tl_base_url;

/* Takes any serialized URL, or nothing. */
tl_base_url tl_split_base_url(tl_bytes url);

/* Overwrites `out` with the resolved URL, which is ASCII. False means that only the URL parser
 * can tell, or that memory ran out. */
bool tl_join_plain_url(const tl_base_url *base, tl_bytes reference, tl_buffer *out);
