/* Keeping edits within a template's blocks. The builder reads all branches one after another, so an
 * element that a branch leaves open may seem to hold what follows the block. */
#include "markup/escape.h"
#include "rewrite/editing.h"

/* Whether its edit needs to know where it ends. */
static bool is_reshaped(const frame *element) {
    return !element->is_hidden &&
           (!element->is_written || element->hides_content || element->is_renamed);
}

/* An element that may omit its end tag ends with the block that it lies in. For any other, and if a
 * further branch follows, nobody can tell what it holds. */
static void end_branch(tl_editor *editor, tl_block_change change) {
    const frame *frames = editor->frames;
    uint32_t handle = editor->current, reshaped = 0;
    bool has_doubt = false, needs_end_tag = false;
    for (; handle && frames[handle].start > change.branch_start; handle = frames[handle].below) {
        const frame *element = &frames[handle];
        /* The page's own elements start with whatever comes first, in a block or not. */
        if (element->name == TL_HTML || element->name == TL_HEAD || element->name == TL_BODY)
            continue;
        needs_end_tag |= !tl_may_omit_end_tag(&editor->writer.dialect, named(element));
        if (is_reshaped(element)) {
            reshaped = handle;
            has_doubt |= needs_end_tag || change.continues;
        }
    }
    /* Each branch may open the same element, which then has one end tag for them all. */
    for (; handle && needs_end_tag && change.continues && !has_doubt; handle = frames[handle].below)
        if (is_reshaped(&frames[handle])) {
            reshaped = handle;
            has_doubt = true;
        }
    if (has_doubt) {
        tl_writer_refuse(&editor->writer, TL_CROSSES_BLOCK, named(&frames[reshaped]).name);
        return;
    }
    if (!reshaped)
        return;
    for (uint32_t below = frames[reshaped].below; editor->current != below;) {
        frame *element = current_frame(editor);
        element->was_cut_short = true;
        tl_end_all_above(editor, element->below);
        element->hides_content = element->is_hidden = editor->frames[below].hides_content;
    }
    write_implied_ends(editor);
}

bool tl_meet_code(tl_editor *editor, const tl_event *event) {
    if (!has_token(event) || !is_running(editor))
        return false;
    bool is_code = event->kind == TL_EVENT_LEAF && event->token_kind == TL_TOKEN_OPAQUE;
    bool is_plain = event->kind == TL_EVENT_LEAF && event->token_kind == TL_TOKEN_TEXT &&
                    event->decoding == TL_DECODE_DATA;
    if (!is_code &&
        (is_plain || !tl_has_code(editor->writer.output.context, bytes_of(editor, event))))
        return false;
    tl_block_change change =
        editor->client.meet_code(editor->client.client, bytes_of(editor, event), event->start);
    if (change.ends_branch && is_code && is_running(editor) &&
        (editor->held_count || current_frame(editor)->hides_content))
        end_branch(editor, change);
    editor->innermost_branch = change.innermost_start;
    return true;
}

void tl_check_end_against_blocks(tl_editor *editor, const tl_event *event, const frame *element) {
    if (!is_reshaped(element) || editor->innermost_branch <= element->start || element->is_empty ||
        element->was_cut_short || !is_running(editor))
        return;
    if (has_token(event) || !tl_may_omit_end_tag(&editor->writer.dialect, named(element)) ||
        element->is_renamed)
        tl_writer_refuse(&editor->writer, TL_CROSSES_BLOCK, named(element).name);
    else if (element->hides_content)
        editor->client.restore_blocks(editor->client.client, element->start);
}
