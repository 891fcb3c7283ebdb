/* For any processor: eight bytes at a time in an ordinary register. */
#include "scan/paths.h"

#define SCANNER tl_scalar_scanner
#define PATH_NAME "scalar"
#define TARGET

enum { BLOCK = 8, BITS_PER_BYTE = 8 };
typedef uint64_t block;

static const uint64_t ONES = 0x0101010101010101, TOPS = 0x8080808080808080;

static inline block load(const uint8_t *p) {
    return tl_little_endian_word(p);
}

static inline uint64_t high(block bytes) {
    return bytes & TOPS;
}

/* The sum carries into a byte's top bit exactly when its other bits exceed `byte`. */
static inline uint64_t at_most(block bytes, uint8_t byte) {
    return high(~(bytes | ((bytes & ~TOPS) + ONES * (0x7F - byte))));
}

static inline uint64_t equal(block bytes, uint8_t byte) {
    return at_most(bytes ^ ONES * byte, 0);
}

static inline uint64_t continuation(block bytes) {
    return high(bytes & ~(bytes << 1));
}

#include "scan/searches.inc"
