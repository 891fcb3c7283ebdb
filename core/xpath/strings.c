/* The operations that give strings. Lengths and positions count characters. */
#define _GNU_SOURCE /* NOLINT: for memmem, which takes linear time */
#include <math.h>

#include "xpath/run.h"

/* Takes the next character from `rest`, which is not empty. */
static tl_bytes next_character(tl_bytes *rest) {
    const uint8_t *p = rest->data;
    size_t length = *p < 0x80 ? 1 : tl_character_length(TL_UTF8, p, p + rest->length);
    /* A str may hold a lone surrogate, which is one character there. */
    if (*p == 0xED && rest->length >= 3 && (p[1] & 0xC0) == 0x80 && (p[2] & 0xC0) == 0x80)
        length = 3;
    *rest = (tl_bytes){p + length, rest->length - length};
    return (tl_bytes){p, length};
}

size_t tl_xpath_length(tl_bytes text) {
    size_t count = 0;
    for (; text.length; count++)
        next_character(&text);
    return count;
}

const uint8_t *tl_xpath_search(tl_bytes text, tl_bytes part) {
    return part.length ? memmem(text.data, text.length, part.data, part.length) : text.data;
}

/* To XPath, unlike HTML, a form feed is no white space. */
static bool is_space(uint8_t byte) {
    return tl_is_space(byte) && byte != '\f';
}

tl_bytes tl_xpath_next_word(tl_bytes *rest) {
    const uint8_t *p = rest->data, *end = p + rest->length;
    while (p < end && is_space(*p))
        p++;
    const uint8_t *start = p;
    while (p < end && !is_space(*p))
        p++;
    *rest = tl_bytes_between(p, end);
    return tl_bytes_between(start, p);
}

static void normalize_space(tl_bytes text, tl_buffer *out) {
    for (tl_bytes word; (word = tl_xpath_next_word(&text)).length;) {
        if (out->length)
            tl_buffer_append_byte(out, ' ');
        tl_buffer_append(out, word);
    }
}

static tl_bytes translated(tl_bytes character, tl_bytes from, tl_bytes to) {
    while (from.length) {
        tl_bytes replacement = to.length ? next_character(&to) : to;
        if (tl_equal(next_character(&from), character))
            return replacement;
    }
    return character;
}

static void translate(tl_bytes text, tl_bytes from, tl_bytes to, tl_buffer *out) {
    tl_bytes for_ascii[0x80] = {0};
    while (text.length) {
        tl_bytes character = next_character(&text);
        tl_bytes *known = *character.data < 0x80 ? &for_ascii[*character.data] : NULL;
        if (known && !known->data)
            *known = translated(character, from, to);
        tl_buffer_append(out, known ? *known : translated(character, from, to));
    }
}

static tl_bytes substring(tl_run *run, const tl_operation *op, const tl_focus *focus,
                          tl_bytes text) {
    double first = tl_xpath_round(tl_evaluate_number(run, tl_operand(run, op, 1), focus));
    double end = INFINITY;
    if (op->operand_count > 2)
        end = first + tl_xpath_round(tl_evaluate_number(run, tl_operand(run, op, 2), focus));
    if (isnan(first) || isnan(end))
        return TL_LITERAL("");
    size_t position = 1;
    for (; text.length && (double)position < first; position++)
        next_character(&text);
    const uint8_t *start = text.data;
    for (; text.length && (double)position < end; position++)
        next_character(&text);
    return tl_bytes_between(start, text.data);
}

static tl_bytes beside(tl_bytes text, tl_bytes part, bool is_before) {
    const uint8_t *found = tl_xpath_search(text, part);
    if (!found)
        return TL_LITERAL("");
    return is_before ? tl_bytes_between(text.data, found)
                     : tl_bytes_between(found + part.length, text.data + text.length);
}

/* The string-value or the name of the first of some nodes. */
static tl_bytes of_first_node(tl_run *run, const tl_operation *op, const tl_focus *focus,
                              tl_buffer *scratch) {
    size_t start = run->count;
    tl_evaluate_nodes(run, tl_operand(run, op, 0), focus, TL_NEED_FIRST);
    if (run->count == start)
        return TL_LITERAL("");
    run->count = start;
    if (op->kind != TL_OP_NAME)
        return tl_xpath_string_value(run->query.dom, run->nodes[start], scratch);
    scratch->length = 0;
    tl_buffer_append(scratch, tl_xpath_name(run, run->nodes[start]));
    return tl_buffer_bytes(scratch);
}

static tl_bytes convert(tl_run *run, const tl_operation *op, const tl_focus *focus,
                        tl_buffer *scratch) {
    const tl_operation *operand = tl_operand(run, op, 0);
    if (operand->type == TL_XPATH_NODES)
        return of_first_node(run, op, focus, scratch);
    if (operand->type == TL_XPATH_NUMBER)
        return tl_xpath_format_number(tl_evaluate_number(run, operand, focus), scratch);
    return tl_evaluate_boolean(run, operand, focus) ? TL_LITERAL("true") : TL_LITERAL("false");
}

static tl_bytes find_once(tl_run *run, const tl_operation *op, const tl_focus *focus,
                          tl_buffer *scratch) {
    tl_learnt *learnt = tl_learnt_of(run, op);
    if (!learnt->is_known) {
        tl_bytes text = tl_evaluate_string(run, tl_operand(run, op, 0), focus, scratch);
        tl_buffer_append(&learnt->bytes, text);
        learnt->is_known = tl_run_require(run, !learnt->bytes.failed);
    }
    return tl_buffer_bytes(&learnt->bytes);
}

/* The functions of strings alone. They write a new one to `out`, or give a part of the first. */
TL_NOINLINE static tl_bytes call(tl_run *run, const tl_operation *op, const tl_focus *focus,
                                 tl_buffer *out) {
    tl_buffer scratch[3] = {0};
    tl_bytes arguments[3] = {0};
    bool gives_part = op->kind == TL_OP_BEFORE || op->kind == TL_OP_AFTER;
    out->length = 0;
    for (size_t i = 0; i < op->operand_count; i++) {
        size_t slot = op->kind == TL_OP_CONCAT ? 0 : i;
        tl_buffer *buffer = gives_part && !i ? out : &scratch[slot];
        arguments[slot] = tl_evaluate_string(run, tl_operand(run, op, i), focus, buffer);
        if (op->kind == TL_OP_CONCAT)
            tl_buffer_append(out, arguments[0]);
    }
    if (op->kind == TL_OP_NORMALIZE_SPACE)
        normalize_space(arguments[0], out);
    else if (op->kind == TL_OP_TRANSLATE)
        translate(arguments[0], arguments[1], arguments[2], out);
    tl_bytes result = gives_part ? beside(arguments[0], arguments[1], op->kind == TL_OP_BEFORE)
                                 : tl_buffer_bytes(out);
    for (size_t i = 0; i < 3; i++)
        tl_run_release(run, &scratch[i]);
    return result;
}

tl_bytes tl_evaluate_string(tl_run *run, const tl_operation *op, const tl_focus *focus,
                            tl_buffer *scratch) {
    tl_xpath_node attribute;
    switch (op->kind) {
    case TL_OP_LITERAL:
        return op->text;
    case TL_OP_VARIABLE:
        return tl_buffer_bytes(&run->query.variables[(size_t)op->number].text);
    case TL_OP_ATTRIBUTE:
        return tl_xpath_attribute(run, focus->node, op->text, &attribute)
                   ? tl_xpath_string_value(run->query.dom, attribute, scratch)
                   : TL_LITERAL("");
    case TL_OP_CONVERT:
        return convert(run, op, focus, scratch);
    case TL_OP_NAME:
        return of_first_node(run, op, focus, scratch);
    case TL_OP_ONCE:
        return find_once(run, op, focus, scratch);
    case TL_OP_CALLBACK:
        return tl_call_back(run, op, focus, scratch);
    case TL_OP_SUBSTRING:
        return substring(run, op, focus,
                         tl_evaluate_string(run, tl_operand(run, op, 0), focus, scratch));
    default:
        return call(run, op, focus, scratch);
    }
}
