/* The Encoding standard's decoders for legacy encodings, driven by a table of code points that
 * Python makes from an encoding's index: https://encoding.spec.whatwg.org/#indexes */
#pragma once

#include "base/encoding.h"

/* The parts of a table, in order. A single-byte encoding has only the first. */
enum {
    /* For each byte from 0x80, its code point, or 0 if it leads a longer sequence. */
    TL_LEGACY_SINGLES = 128,
    /* For each byte from 0x80 and each byte after it, their code point, or 0 if they have none.
     * A second code point may lie in the bits from TL_LEGACY_SECOND_SHIFT up. */
    TL_LEGACY_PAIRS = 128 * 256,
    /* Only for EUC-JP: the triples, by their pointer. */
    TL_LEGACY_TRIPLES = 94 * 94,
    /* Only for gb18030: the quadruples below U+10000, by their pointer. */
    TL_LEGACY_QUADRUPLES = 39420,

    TL_LEGACY_SECOND_SHIFT = 21,
};

/* How many code points the table of a family other than UTF-8 has. */
size_t tl_legacy_table_length(tl_encoding_family family);

/* The encoding borrows the table. Its `decode` calls no client, and so any thread may run it. */
tl_encoding tl_legacy_encoding(tl_encoding_family family, const uint32_t *table);
