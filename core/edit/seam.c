#include "edit/seam.h"

static bool may_extend_name(uint8_t byte) {
    return tl_is_alphanumeric(byte) || byte == '#';
}

static tl_ending ending_after(tl_ending before, tl_bytes written) {
    size_t stem = written.length;
    if (written.data[stem - 1] == '<')
        return TL_ENDS_IN_LESS_THAN;
    if (written.data[stem - 1] == '\r')
        return TL_ENDS_IN_CARRIAGE_RETURN;
    while (stem && may_extend_name(written.data[stem - 1]))
        stem--;
    if (!stem)
        return before == TL_ENDS_IN_REFERENCE || before == TL_ENDS_IN_END_TAG_NAME ? before
                                                                                   : TL_ENDS_SAFELY;
    if (written.data[stem - 1] == '&')
        return TL_ENDS_IN_REFERENCE;
    bool follows_less_than =
        stem > 1 ? written.data[stem - 2] == '<' : before == TL_ENDS_IN_LESS_THAN;
    return written.data[stem - 1] == '/' && follows_less_than ? TL_ENDS_IN_END_TAG_NAME
                                                              : TL_ENDS_SAFELY;
}

void tl_seam_pass(tl_seam *seam, const tl_syntax *syntax, tl_bytes written) {
    if (!written.length)
        return;
    seam->ending = ending_after(seam->ending, written);
    if (syntax->delimiter_count) {
        size_t added = written.length < TL_SEAM_TAIL ? written.length : TL_SEAM_TAIL;
        memmove(seam->tail, seam->tail + added, TL_SEAM_TAIL - added);
        memcpy(seam->tail + TL_SEAM_TAIL - added, written.data + written.length - added, added);
    }
}

static bool continues_delimiter(const tl_seam *seam, const tl_syntax *syntax, uint8_t first) {
    for (size_t i = 0; i < syntax->delimiter_count; i++) {
        tl_bytes open = syntax->delimiters[i].open;
        for (size_t at = 1; at < open.length; at++) {
            size_t known = at < TL_SEAM_TAIL ? at : TL_SEAM_TAIL;
            if (open.data[at] == first &&
                memcmp(open.data + at - known, seam->tail + TL_SEAM_TAIL - known, known) == 0)
                return first != '<' && first != '&';
        }
    }
    return false;
}

static bool starts_with_code(const tl_syntax *syntax, tl_bytes next) {
    for (size_t i = 0; i < syntax->delimiter_count; i++) {
        tl_bytes open = syntax->delimiters[i].open;
        if (next.length >= open.length && memcmp(next.data, open.data, open.length) == 0)
            return true;
    }
    return false;
}

static bool would_join(const tl_seam *seam, uint8_t first) {
    switch (seam->ending) {
    case TL_ENDS_IN_LESS_THAN:
        return tl_is_alpha(first) || first == '/' || first == '!' || first == '?';
    case TL_ENDS_IN_END_TAG_NAME:
        return tl_is_alpha(first) || tl_is_space(first) || first == '/' || first == '>';
    case TL_ENDS_IN_REFERENCE:
        return may_extend_name(first) || first == ';';
    default:
        return false;
    }
}

static tl_joint reference_to(uint8_t ascii) {
    tl_joint joint = {.bytes = "&#", .length = 2, .replaced = 1};
    for (unsigned power = ascii >= 100 ? 100 : 10; power; power /= 10)
        joint.bytes[joint.length++] = (uint8_t)('0' + ascii / power % 10);
    joint.bytes[joint.length++] = ';';
    return joint;
}

tl_joint tl_seam_joint(const tl_seam *seam, const tl_syntax *syntax, tl_bytes next) {
    if (!next.length)
        return (tl_joint){0};
    uint8_t first = next.data[0];
    if (seam->ending == TL_ENDS_IN_CARRIAGE_RETURN && first == '\n')
        return seam->escapes_line_feed && !seam->is_in_raw_text ? reference_to(first)
                                                                : (tl_joint){"\n", 1, 0};
    if (seam->ending == TL_ENDS_IN_NEWLINE_IGNORER && tl_leading_newline(next, TL_DECODE_DATA))
        return first == '\r' ? (tl_joint){"\r", 1, 0} : (tl_joint){"\n", 1, 0};
    if (seam->ending == TL_ENDS_IN_CUT_END_TAG)
        return (tl_joint){">&lt;/", 6, 0}; /* A parser drops "</>". */
    if (seam->is_in_raw_text ||
        !(would_join(seam, first) || continues_delimiter(seam, syntax, first)))
        return (tl_joint){0};
    if (starts_with_code(syntax, next))
        return (tl_joint){"<!---->", 7, 0}; /* A reference would make it text. */
    /* A reference would keep a carriage return from becoming a line feed. */
    tl_joint joint = reference_to(first == '\r' ? '\n' : first);
    joint.replaced += first == '\r' && next.length > 1 && next.data[1] == '\n';
    return joint;
}
