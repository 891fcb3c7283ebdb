#include "scan/paths.h"

#ifdef TL_HAS_NEON_PATH
#include <arm_neon.h>

#define SCANNER tl_neon_scanner
#define PATH_NAME "neon"
#define TARGET

enum { BLOCK = 16, BITS_PER_BYTE = 4 };
typedef uint8x16_t block;

static inline block load(const uint8_t *p) {
    return vld1q_u8(p);
}

/* NEON cannot gather one bit from each byte, but it can narrow each to four. */
static inline uint64_t gather(block matches) {
    uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(matches), 4);
    return vget_lane_u64(vreinterpret_u64_u8(nibbles), 0) & 0x8888888888888888;
}

static inline uint64_t high(block bytes) {
    return gather(vcgeq_u8(bytes, vdupq_n_u8(0x80)));
}

static inline uint64_t at_most(block bytes, uint8_t byte) {
    return gather(vcleq_u8(bytes, vdupq_n_u8(byte)));
}

static inline uint64_t equal(block bytes, uint8_t byte) {
    return gather(vceqq_u8(bytes, vdupq_n_u8(byte)));
}

static inline uint64_t continuation(block bytes) {
    return gather(vceqq_u8(vshrq_n_u8(bytes, 6), vdupq_n_u8(2)));
}

#include "scan/searches.inc"
#endif
