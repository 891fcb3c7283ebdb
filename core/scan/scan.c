#include "scan/paths.h"

#include <stdlib.h>

tl_scanner tl_scan;

/* The fastest first. */
static const tl_scanner *const paths[] = {
#ifdef TL_HAS_X86_PATHS
    &tl_avx2_scanner, &tl_sse2_scanner,
#endif
#ifdef TL_HAS_NEON_PATH
    &tl_neon_scanner,
#endif
    &tl_scalar_scanner};

static bool is_supported(const tl_scanner *path) {
#ifdef TL_HAS_X86_PATHS
    __builtin_cpu_init();
    if (path == &tl_avx2_scanner)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
               __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
#endif
    return path != NULL;
}

bool tl_scan_select(const char *name) {
    for (size_t i = 0; i < sizeof paths / sizeof paths[0]; i++) {
        if (is_supported(paths[i]) && (!name || strcmp(name, paths[i]->name) == 0)) {
            tl_scan = *paths[i];
            return true;
        }
    }
    return false;
}

__attribute__((constructor)) static void choose_path(void) {
    if (!tl_scan_select(getenv("TAGLOOM_SCAN")))
        tl_scan_select(NULL);
}
