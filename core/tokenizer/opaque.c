#include "tokenizer/opaque.h"

#include "scan/scan.h"

enum { LONGEST_SPACING = 32, LONGEST_WORD = 64, DEEPEST_BRACKETS = 128, SHORT_CODE = 256 };
enum { READS_CODE = TL_DELIMITER_SKIPS_STRINGS | TL_DELIMITER_SKIPS_COMMENTS | TL_DELIMITER_NESTS };

typedef enum { ABSENT, FOUND, CUT_SHORT } outcome;

/* One attempt to read a delimiter's span, which would begin at `start`. */
typedef struct {
    const tl_delimiter *delimiter;
    tl_encoding_family family;
    const uint8_t *start, *end; /* what is in sight */
    uint64_t offset;
    bool may_see_more;
    const uint8_t *p;       /* how far it has come */
    const uint8_t *closing; /* where the closing mark starts, once that is found */
} attempt;

static bool has_ascii_trail_bytes(tl_encoding_family family) {
    return family != TL_UTF8 && family != TL_SINGLE_BYTE;
}

static bool is_word_byte(uint8_t byte) {
    return tl_is_alphanumeric(byte) || byte == '_';
}

static bool is_spacing(uint8_t byte) {
    return tl_is_space(byte) || byte == '-' || byte == '~' || byte == '+';
}

static bool is_at(const attempt *a, const uint8_t *p, tl_bytes text) {
    if ((size_t)(a->end - p) < text.length)
        return false;
    /* Marks are too short to repay a call of memcmp. */
    for (size_t i = 0; i < text.length; i++)
        if (p[i] != text.data[i])
            return false;
    return true;
}

static outcome out_of_sight(const attempt *a) {
    return a->may_see_more ? CUT_SHORT : ABSENT;
}

/* Moves `*place` past a mark that stands there. */
static outcome read_mark(const attempt *a, const uint8_t **place, tl_bytes mark) {
    const uint8_t *p = *place;
    for (size_t i = 0; i < mark.length; i++) {
        if (p == a->end)
            return out_of_sight(a);
        if (mark.data[i] != ' ' || !(a->delimiter->traits & TL_DELIMITER_ANY_SPACING)) {
            if (*p++ != mark.data[i])
                return ABSENT;
        } else if (i && is_word_byte(mark.data[i - 1]) && is_word_byte(*p)) {
            return ABSENT;
        } else if (i + 1 == mark.length) {
            p += tl_is_space(*p);
        } else {
            for (int count = 0; count < LONGEST_SPACING && p < a->end && is_spacing(*p); count++)
                p++;
        }
    }
    *place = p;
    return FOUND;
}

/* In some encodings a brace can be the second byte of a character. No byte below "0" can, so
 * characters are counted from the last such byte. */
static bool starts_character(const attempt *a, const uint8_t *p) {
    if (!has_ascii_trail_bytes(a->family) || *p < '0')
        return true;
    const uint8_t *boundary = p;
    while (boundary > a->start && boundary[-1] >= 0x80)
        boundary--;
    while (boundary < p)
        boundary += tl_character_length(a->family, boundary, p + 1);
    return boundary == p;
}

/* Moves past the first closing mark, whatever surrounds it. */
static outcome find_first(attempt *a, tl_bytes mark, uint64_t *absent_before) {
    const uint8_t *p = a->p;
    if (*absent_before > a->offset + (uint64_t)(p - a->start)) {
        uint64_t known = *absent_before - a->offset;
        p = known < (uint64_t)(a->end - a->start) ? a->start + known : a->end;
    }
    /* The end of what is in sight may cut a mark that a later search can see whole. */
    attempt endless = *a;
    endless.may_see_more = true;
    for (; (p = tl_find(p, a->end, mark.data[0])) < a->end; p++) {
        const uint8_t *after = p;
        outcome result = starts_character(a, p) ? read_mark(&endless, &after, mark) : ABSENT;
        if (result == CUT_SHORT)
            break;
        if (result == FOUND) {
            a->closing = p;
            a->p = after;
            return FOUND;
        }
    }
    *absent_before = a->offset + (uint64_t)(p - a->start);
    return out_of_sight(a);
}

static void step(attempt *a) {
    bool is_one_byte = *a->p < 0x80 || !has_ascii_trail_bytes(a->family);
    a->p += is_one_byte ? 1 : tl_character_length(a->family, a->p, a->end);
}

/* Moves past a string. A letter or the same quote after its end shows that it was none. */
static outcome skip_string(attempt *a) {
    uint8_t quote = *a->p++;
    for (; a->p < a->end && *a->p != quote; step(a))
        if (*a->p == '\\' && quote != '`' && a->end - a->p > 1)
            a->p++;
    if (a->p == a->end || ++a->p == a->end)
        return out_of_sight(a);
    return quote != '`' && (is_word_byte(*a->p) || *a->p == quote) ? ABSENT : FOUND;
}

/* As in PHP, a closing mark ends a line's comment, unless it is also a bracket. */
static void skip_comment(attempt *a, tl_bytes closing) {
    bool is_block = a->p[1] == '*', nests = a->delimiter->traits & TL_DELIMITER_NESTS;
    for (a->p += 2; a->p < a->end; step(a)) {
        if (is_block && is_at(a, a->p, TL_LITERAL("*/"))) {
            a->p += 2;
            return;
        }
        if (!is_block && (*a->p == '\n' || *a->p == '\r' || (!nests && is_at(a, a->p, closing))))
            return;
    }
}

/* The apostrophe of "don't" starts no string. */
static bool starts_string(const uint8_t *p) {
    return *p == '"' || *p == '`' || (*p == '\'' && !is_word_byte(p[-1]));
}

/* Passes over what starts no mark, string, comment or bracket, up to the last `reach` bytes. */
static void skip_dull_code(attempt *a, uint8_t opening, uint8_t closing, size_t reach) {
    static const bool is_sign[128] = {['"'] = 1, ['\''] = 1, ['`'] = 1, ['/'] = 1, ['('] = 1,
                                      [')'] = 1, ['['] = 1,  [']'] = 1, ['{'] = 1, ['}'] = 1};
    if ((size_t)(a->end - a->p) <= reach)
        return;
    const uint8_t *p = a->p, *limit = a->end - reach;
    while (p < limit && *p < 0x80 && !is_sign[*p] && *p != opening && *p != closing)
        p++;
    a->p = p;
}

/* Moves past the first closing mark outside strings, comments and brackets. ABSENT means that the
 * code makes no sense when it is read so. */
static outcome read_code(attempt *a, tl_bytes closing, unsigned traits) {
    tl_bytes opening = a->delimiter->open;
    size_t reach = opening.length + closing.length, depth = 0;
    uint8_t awaited[DEEPEST_BRACKETS];
    while (a->p < a->end) {
        skip_dull_code(a, opening.data[0], closing.data[0], reach);
        uint8_t c = *a->p;
        if (!depth && is_at(a, a->p, closing)) {
            a->closing = a->p;
            a->p += closing.length;
            return FOUND;
        }
        if (a->may_see_more && (size_t)(a->end - a->p) < reach)
            return CUT_SHORT;
        if (opening.length > 1 && is_at(a, a->p, opening))
            return ABSENT;
        if (traits & TL_DELIMITER_SKIPS_STRINGS && starts_string(a->p)) {
            outcome result = skip_string(a);
            if (result != FOUND)
                return result;
            continue;
        }
        if (traits & TL_DELIMITER_SKIPS_COMMENTS && c == '/' && a->end - a->p > 1 &&
            (a->p[1] == '/' || a->p[1] == '*')) {
            skip_comment(a, closing);
            continue;
        }
        if (traits & TL_DELIMITER_NESTS && (c == '(' || c == '[' || c == '{')) {
            if (depth == DEEPEST_BRACKETS)
                return ABSENT;
            awaited[depth++] = c == '(' ? ')' : c == '[' ? ']' : '}';
        } else if (depth && (c == ')' || c == ']' || c == '}') && c != awaited[--depth]) {
            return ABSENT;
        }
        step(a);
    }
    if (a->may_see_more || !(traits & TL_DELIMITER_MAY_RUN_OUT))
        return out_of_sight(a);
    a->closing = a->end;
    return FOUND;
}

/* Code that makes no sense ends at the first closing mark, and so does all that it had covered. */
static outcome find_closing(attempt *a, tl_opaque_search *search, size_t index, tl_bytes closing,
                            unsigned traits) {
    if (traits & READS_CODE && a->offset >= search->unreadable_before) {
        size_t in_sight = (size_t)(a->end - a->start);
        if (a->may_see_more && a->offset + in_sight < search->retry_at)
            return CUT_SHORT;
        const uint8_t *content = a->p;
        outcome result = read_code(a, closing, traits);
        if (result == CUT_SHORT && in_sight > SHORT_CODE)
            search->retry_at = a->offset + in_sight + in_sight / 8;
        if (result != ABSENT)
            return result;
        search->unreadable_before = a->offset + (uint64_t)(a->p - a->start);
        a->p = content;
    }
    outcome result = find_first(a, closing, &search->absent_before[index]);
    if (result != ABSENT || !(traits & TL_DELIMITER_MAY_RUN_OUT))
        return result;
    a->p = a->closing = a->end;
    return FOUND;
}

/* `sign` stands after a "*". */
static bool may_follow_word(uint8_t sign, int next) {
    if (sign == '$')
        return next == '\n' || next == '\r';
    return sign != '(' || next == '(';
}

static bool is_listed(tl_bytes words, tl_bytes word, int next) {
    const uint8_t *end = words.data + words.length;
    for (const uint8_t *p = words.data; p < end; p = tl_find(p, end, ' ') + 1) {
        size_t same = 0;
        while (same < word.length && p[same] == word.data[same])
            same++;
        if (p[same] == '*' ? may_follow_word(p[same + 1], next)
                           : p[same] == ' ' && same == word.length)
            return true;
    }
    return false;
}

/* Moves past the word of `@if`. That of `@error="..."` names an attribute. */
static outcome read_word(attempt *a) {
    const uint8_t *word = a->p;
    while (a->p < a->end && is_word_byte(*a->p))
        if (++a->p - word > LONGEST_WORD)
            return ABSENT;
    if (a->p == a->end && a->may_see_more)
        return CUT_SHORT;
    int next = a->p < a->end ? *a->p : 0;
    bool is_known = is_listed(a->delimiter->words, tl_bytes_between(word, a->p), next);
    return a->p > word && next != '=' && is_known ? FOUND : ABSENT;
}

/* Moves past any parentheses that follow a word on its line. */
static outcome read_arguments(attempt *a, tl_opaque_search *search, size_t index) {
    const uint8_t *after_word = a->p;
    while (a->p < a->end && a->p - after_word < LONGEST_SPACING && (*a->p == ' ' || *a->p == '\t'))
        a->p++;
    outcome result = a->p == a->end ? out_of_sight(a) : ABSENT;
    if (a->p < a->end && *a->p++ == '(')
        result = find_closing(a, search, index, TL_LITERAL(")"),
                              a->delimiter->traits | TL_DELIMITER_NESTS);
    if (result == ABSENT)
        a->p = after_word;
    return result == CUT_SHORT ? CUT_SHORT : FOUND;
}

/* Reads on from the opening mark. */
static outcome read_rest(attempt *a, tl_opaque_search *search, size_t index) {
    const tl_delimiter *delimiter = a->delimiter;
    outcome result = delimiter->words.length ? read_word(a) : FOUND;
    if (result != FOUND)
        return result;
    if (delimiter->close.length)
        return find_closing(a, search, index, delimiter->close, delimiter->traits);
    if (delimiter->words.length)
        result = read_arguments(a, search, index);
    a->closing = a->p;
    return result;
}

static bool may_start(const tl_delimiter *delimiter, const tl_opaque_place *place) {
    uint8_t first = delimiter->open.data[0];
    /* Neither ann@else.example nor the escaped @@if holds a statement. */
    bool is_joined = is_word_byte(place->previous) || place->previous == first;
    return first == place->input.data[0] && !(delimiter->words.length && is_joined) &&
           (place->is_in_text || !(delimiter->traits & TL_DELIMITER_ONLY_IN_TEXT));
}

/* The second and third bytes that are no spacing, as the "%r" of "{% raw". One not in sight is 0.
 */
static inline uint16_t clue_of(tl_bytes text) {
    uint16_t clue = 0;
    for (size_t i = 1, shift = 0; i < text.length && i < LONGEST_SPACING && shift < 16; i++) {
        if (!is_spacing(text.data[i])) {
            clue |= (uint16_t)(text.data[i] << shift);
            shift += 8;
        }
    }
    return clue;
}

static inline uint16_t known_bits(uint16_t clue) {
    return (clue & 0xFF ? 0xFF : 0) | (clue >> 8 ? 0xFF00 : 0);
}

tl_opaque tl_read_opaque(const tl_context *context, tl_opaque_search *search,
                         const tl_opaque_place *place) {
    const uint8_t *start = place->input.data;
    const tl_marks *marks = context->syntax.marks;
    uint16_t clue = clue_of(place->input), known = known_bits(clue);
    for (size_t i = 0; i < context->syntax.delimiter_count; i++) {
        if ((clue ^ marks->clues[i].bytes) & marks->clues[i].known & known)
            continue;
        const tl_delimiter *delimiter = &context->syntax.delimiters[i];
        if (!may_start(delimiter, place))
            continue;
        bool is_too_far = place->input.length >= TL_OPAQUE_LOOKAHEAD &&
                          !(delimiter->traits & TL_DELIMITER_MAY_RUN_OUT);
        attempt a = {
            .delimiter = delimiter,
            .family = context->encoding.family,
            .start = start,
            .end = start + (is_too_far ? TL_OPAQUE_LOOKAHEAD : place->input.length),
            .offset = place->offset,
            .may_see_more = !place->is_last && !is_too_far,
            .p = start,
        };
        outcome result = read_mark(&a, &a.p, delimiter->open);
        const uint8_t *content = a.p;
        if (result == FOUND)
            result = read_rest(&a, search, i);
        if (result == CUT_SHORT)
            return (tl_opaque){.needs_input = true};
        if (result == FOUND)
            return (tl_opaque){(size_t)(a.p - start), (size_t)(content - start),
                               (size_t)(a.closing - start), delimiter, false};
    }
    return (tl_opaque){0};
}

void tl_use_marks(tl_syntax *syntax, tl_marks *marks, const tl_delimiter *delimiters, size_t count,
                  tl_bytes fence) {
    syntax->delimiters = delimiters;
    syntax->delimiter_count = count;
    syntax->marks = count || fence.length ? marks : NULL;
    *marks = (tl_marks){.has_rare = count > 0, .fence = fence};
    size_t rare_count = 0;
    for (size_t i = 0; i < count; i++) {
        tl_bytes open = delimiters[i].open;
        marks->opens[open.data[0]] = true;
        marks->clues[i].bytes = clue_of(open);
        marks->clues[i].known = known_bits(marks->clues[i].bytes);
        bool has_second = open.length > 1 && open.data[1] != ' ';
        if (has_second)
            marks->follows[open.data[1]] = true;
        else
            memset(marks->follows, true, sizeof marks->follows);
        uint8_t rare = open.data[has_second && open.data[0] == '<'];
        if (memchr(marks->rare, rare, rare_count))
            continue;
        if (rare_count == sizeof marks->rare) {
            marks->has_rare = false;
        } else {
            memset(marks->rare + rare_count, rare, sizeof marks->rare - rare_count);
            rare_count++;
        }
    }
}

static bool may_be_opening(const tl_marks *marks, const uint8_t *p, const uint8_t *end) {
    return marks->opens[*p] && (p + 1 == end || marks->follows[p[1]]);
}

const uint8_t *tl_find_opening(const tl_syntax *syntax, const uint8_t *p, const uint8_t *end) {
    const tl_marks *marks = syntax->marks;
    const uint8_t *start = p;
    for (; p < end; p++) {
        if (marks->has_rare && (p = tl_scan.find_any(p, end, marks->rare)) == end)
            return may_be_opening(marks, end - 1, end) ? end - 1 : end;
        if (p > start && p[-1] == '<' && may_be_opening(marks, p - 1, end))
            return p - 1;
        if (may_be_opening(marks, p, end))
            return p;
    }
    return end;
}

const uint8_t *tl_skip_plain(const tl_context *context, const uint8_t *p, const uint8_t *end,
                             uint8_t stop) {
    const bool *opens = context->syntax.marks->opens;
    uint8_t highest = has_ascii_trail_bytes(context->encoding.family) ? 0x7F : 0xFF;
    while (p < end && *p != stop && *p <= highest && !opens[*p])
        p++;
    return p;
}

const uint8_t *tl_find_outside_opaque(const tl_context *context, const uint8_t *p,
                                      const uint8_t *end, uint8_t byte) {
    if (!context->syntax.delimiter_count)
        return tl_find(p, end, byte);
    tl_opaque_search search = {0};
    for (const uint8_t *start = p; p < end && *p != byte;) {
        tl_opaque opaque = tl_match_opaque(context, &search, tl_bytes_between(p, end),
                                           (uint64_t)(p - start), true);
        p += opaque.length ? opaque.length : tl_character_length(context->encoding.family, p, end);
    }
    return p;
}
