/* The browser's builder, with the tree. */
#include "sinks.h"

void run_target(job *j) {
    if (j->settings.choices[0] % 4 == 0)
        audit(j);
    else
        exercise_tree(j);
}
