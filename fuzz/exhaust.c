/* Takes libFuzzer's place: checks each named input with every allocation failing in turn, and
 * prints how many runs ended for lack of memory. */
#include <stdio.h>

#include "harness.h"

int main(int count, char **paths) {
    static uint8_t input[1 << 22];
    size_t refusals = 0;
    for (int i = 1; i < count; i++) {
        fprintf(stderr, "%s\n", paths[i]);
        FILE *file = fopen(paths[i], "rb");
        CHECK(file);
        size_t length = fread(input, 1, sizeof input, file);
        CHECK(feof(file) && fclose(file) == 0);
        refusals += check_input((tl_bytes){input, length}, true);
    }
    printf("%zu\n", refusals);
    return 0;
}
