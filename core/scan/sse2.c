#include "scan/paths.h"

#ifdef TL_HAS_X86_PATHS
#include <immintrin.h>

#define SCANNER tl_sse2_scanner
#define PATH_NAME "sse2"
#define TARGET

enum { BLOCK = 16, BITS_PER_BYTE = 1 };
typedef __m128i block;

TARGET static inline block load(const uint8_t *p) {
    return _mm_loadu_si128((const block *)p);
}

TARGET static inline uint64_t high(block bytes) {
    return (uint32_t)_mm_movemask_epi8(bytes);
}

TARGET static inline uint64_t at_most(block bytes, uint8_t byte) {
    return high(_mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8((char)byte)), bytes));
}

TARGET static inline uint64_t equal(block bytes, uint8_t byte) {
    return high(_mm_cmpeq_epi8(bytes, _mm_set1_epi8((char)byte)));
}

TARGET static inline uint64_t continuation(block bytes) {
    return high(_mm_cmpgt_epi8(_mm_set1_epi8((char)0xC0), bytes));
}

#include "scan/searches.inc"
#endif
