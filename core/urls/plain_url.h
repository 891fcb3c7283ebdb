/* A shortcut around the URL parser, for http and https references that it would not change. */
#pragma once

#include "base/bytes.h"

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

/* A resolved URL, which is ASCII, in pieces that borrow from the base and the reference. */
typedef struct tl_plain_url {
    tl_bytes from_base, up_to_path, slash, rest;
} tl_plain_url;

/* False means that only the URL parser can tell. */
bool tl_join_plain_url(const tl_base_url *base, tl_bytes reference, tl_plain_url *url);

static inline size_t tl_plain_url_length(const tl_plain_url *url) {
    return url->from_base.length + url->up_to_path.length + url->slash.length + url->rest.length;
}

/* `out` has room for its length. */
void tl_write_plain_url(const tl_plain_url *url, uint8_t *out);

/* Whether a trimmed reference is a bare fragment, or plainly owes nothing to the base. */
bool tl_needs_no_base(const tl_base_url *base, tl_bytes reference);

/* Whether a trimmed reference starts with a scheme, which is given with its colon, in lower case.
 */
bool tl_has_scheme(tl_bytes reference, tl_bytes scheme);
