#include "edit/output.h"

static void emit(tl_output *output, tl_bytes bytes, uint64_t offset) {
    if (!bytes.length || output->context->status != TL_OK)
        return;
    tl_seam_pass(&output->seam, &output->context->syntax, bytes);
    output->emit(output->client, bytes, offset);
}

/* Returns how many of the next bytes it has written. */
static size_t join(tl_output *output, tl_bytes next) {
    tl_joint joint = tl_seam_joint(&output->seam, &output->context->syntax, next);
    emit(output, tl_joint_bytes(&joint), TL_NEW_BYTES);
    return joint.replaced;
}

void tl_output_flush(tl_output *output) {
    if (output->unwritten < output->done)
        emit(output, tl_output_source(output, output->unwritten, output->done), output->unwritten);
    output->unwritten = output->done;
}

void tl_output_resume(tl_output *output, uint64_t end) {
    output->is_at_seam = false;
    /* A line feed that the source had straight after such a tag is still to be ignored. */
    if (output->seam.ending != TL_ENDS_IN_NEWLINE_IGNORER || output->done != output->marked_at)
        output->unwritten += join(output, tl_output_source(output, output->done, end));
}

void tl_output_drop(tl_output *output, uint64_t end) {
    if (end <= output->done)
        return;
    tl_output_flush(output);
    output->unwritten = output->done = end;
    output->is_at_seam = true;
}

void tl_output_write(tl_output *output, tl_bytes bytes) {
    if (!bytes.length)
        return;
    tl_output_flush(output);
    size_t written = join(output, bytes);
    emit(output, (tl_bytes){bytes.data + written, bytes.length - written}, TL_NEW_BYTES);
    output->is_at_seam = true;
}

void tl_output_mark(tl_output *output, tl_ending ending) {
    tl_output_flush(output);
    output->seam.ending = ending;
    output->marked_at = output->done;
}
