/* Telling the client about parse errors and repairs. */
#include "whatwg/builder.h"

static tl_position position_of_token(tl_whatwg *b) {
    return tl_tokenizer_locate(b->tokenizer, b->token->offset);
}

tl_opened tl_opened_here(tl_whatwg *b) {
    tl_position position = position_of_token(b);
    return (tl_opened){position.offset, position.line, position.column};
}

static void send(tl_whatwg *b, void (*listener)(void *, const tl_report *), int code,
                 const tl_open_element *element) {
    if (!listener || !is_running(b))
        return;
    tl_report report = {.code = code, .at = position_of_token(b), .token = b->token};
    if (element && element->name && !(element->flags & TL_UNKNOWN_TO_SINK)) {
        /* An element that is not on the stack yet starts here. */
        tl_opened opened = element->opened.line ? element->opened : tl_opened_here(b);
        report.element = element->name;
        report.space = element->space;
        report.opened_offset = opened.offset;
        report.opened_line = opened.line;
        report.opened_column = opened.column;
    }
    listener(b->context->reporter.client, &report);
}

void tl_parse_error(tl_whatwg *b, enum tl_error_code code, const tl_open_element *element) {
    if (code != TL_ERROR_UNCLOSED_ELEMENT || !(element->flags & TL_CHECKED_AT_END_OF_BODY))
        send(b, b->context->reporter.error, (int)code, element);
}

void tl_repair(tl_whatwg *b, tl_repair_kind kind, const tl_open_element *element) {
    send(b, b->context->reporter.repair, (int)kind, element);
}

void tl_misplaced(tl_whatwg *b) {
    enum tl_error_code code = token_is(b, TL_TOKEN_START_TAG) ? TL_ERROR_MISPLACED_START_TAG
                              : token_is(b, TL_TOKEN_END_TAG) ? TL_ERROR_STRAY_END_TAG
                              : token_is(b, TL_TOKEN_DOCTYPE) ? TL_ERROR_MISPLACED_DOCTYPE
                                                              : TL_ERROR_MISPLACED_TEXT;
    tl_parse_error(b, code, current(b));
}

void tl_ignore(tl_whatwg *b) {
    tl_misplaced(b);
    tl_repair(b, TL_REPAIR_CRUFT, NULL);
    b->acknowledged = true;
}

void tl_report_unclosed(tl_whatwg *b) {
    if (!b->context->reporter.error)
        return;
    for (tl_open_element *e = current(b); e->order && !(e->flags & TL_CHECKED_AT_END_OF_BODY);
         e = tl_stack_below(&b->stack, e)) {
        if (!(e->categories & TL_IS_MAY_STAY_OPEN))
            tl_parse_error(b, TL_ERROR_UNCLOSED_ELEMENT, e);
        e->flags |= TL_CHECKED_AT_END_OF_BODY;
    }
}
