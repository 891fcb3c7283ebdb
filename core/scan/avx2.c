#include "scan/paths.h"

#ifdef TL_HAS_X86_PATHS
#include <immintrin.h>

#define SCANNER tl_avx2_scanner
#define PATH_NAME "avx2"
#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))

enum { BLOCK = 32, BITS_PER_BYTE = 1 };
typedef __m256i block;

TARGET static inline block load(const uint8_t *p) {
    return _mm256_loadu_si256((const block *)p);
}

/* Each byte, a block of times. To compare with one of these takes one instruction; to make it
 * anew in every call takes three more. */
static _Alignas(BLOCK) uint8_t repeated[256][BLOCK];

__attribute__((constructor)) static void fill_repeated(void) {
    for (int byte = 0; byte < 256; byte++)
        memset(repeated[byte], byte, BLOCK);
}

TARGET static inline uint64_t high(block bytes) {
    return (uint32_t)_mm256_movemask_epi8(bytes);
}

TARGET static inline uint64_t at_most(block bytes, uint8_t byte) {
    return high(_mm256_cmpeq_epi8(_mm256_min_epu8(bytes, load(repeated[byte])), bytes));
}

TARGET static inline uint64_t equal(block bytes, uint8_t byte) {
    return high(_mm256_cmpeq_epi8(bytes, load(repeated[byte])));
}

TARGET static inline uint64_t continuation(block bytes) {
    return high(_mm256_cmpgt_epi8(load(repeated[0xC0]), bytes));
}

#include "scan/searches.inc"
#endif
