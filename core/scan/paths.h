/* Each path defines a few operations on a block of bytes, then includes searches.inc. */
#pragma once

#include "scan/scan.h"

#if defined(__x86_64__)
#define TL_HAS_X86_PATHS
extern const tl_scanner tl_avx2_scanner, tl_sse2_scanner;
#elif defined(__aarch64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define TL_HAS_NEON_PATH
extern const tl_scanner tl_neon_scanner;
#endif
extern const tl_scanner tl_scalar_scanner;
