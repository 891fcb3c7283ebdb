#include "base/context.h"

void tl_context_free(tl_context *context) {
    tl_names_free(&context->names);
}
