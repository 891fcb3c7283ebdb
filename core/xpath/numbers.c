/* The operations that give numbers, and numbers as strings. The C library gets and gives only
 * digits and exponents, since its decimal point depends on the locale. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "xpath/run.h"

/* Later digits can only break a tie between two doubles. */
enum { DECISIVE_DIGITS = 770, LONGEST_EXPONENT = 24, MOST_DIGITS = 17 };

static double scaled(char *digits, size_t count, long long exponent) {
    (void)snprintf(digits + count, LONGEST_EXPONENT, "e%lld", exponent);
    return count ? strtod(digits, NULL) : 0;
}

double tl_xpath_parse_number(tl_bytes text) {
    tl_bytes word = tl_xpath_next_word(&text);
    if (tl_xpath_next_word(&text).length)
        return NAN;
    char digits[DECISIVE_DIGITS + LONGEST_EXPONENT];
    size_t count = 0;
    long long exponent = 0;
    bool is_negative = word.length && word.data[0] == '-', has_point = false, has_digit = false;
    for (size_t i = is_negative; i < word.length; i++) {
        char c = (char)word.data[i];
        if (c == '.' && !has_point) {
            has_point = true;
            continue;
        }
        if (!tl_is_digit(c))
            return NAN;
        has_digit = true;
        exponent += (count == DECISIVE_DIGITS) - has_point;
        if (count == DECISIVE_DIGITS && c != '0')
            digits[count - 1] = '1';
        else if (count < DECISIVE_DIGITS && (count || c != '0'))
            digits[count++] = c;
    }
    double number = has_digit ? scaled(digits, count, exponent) : NAN;
    return is_negative ? -number : number;
}

/* The fewest digits that read back as a positive number, which is 0.DIGITS times ten to `*point`.
 */
static size_t shortest_digits(double number, char *digits, long long *point) {
    for (int count = 1;; count++) {
        char printed[MOST_DIGITS + LONGEST_EXPONENT], *p = printed;
        (void)snprintf(printed, sizeof printed, "%.*e", count - 1, number);
        for (char *to = digits; *p != 'e'; p++)
            if (tl_is_digit(*p))
                *to++ = *p;
        *point = strtoll(p + 1, NULL, 10) + 1;
        if (count == MOST_DIGITS || scaled(digits, (size_t)count, *point - count) == number)
            return (size_t)count;
    }
}

tl_bytes tl_xpath_format_number(double number, tl_buffer *scratch) {
    if (isnan(number))
        return TL_LITERAL("NaN");
    if (isinf(number))
        return number < 0 ? TL_LITERAL("-Infinity") : TL_LITERAL("Infinity");
    if (number == 0)
        return TL_LITERAL("0");
    char digits[MOST_DIGITS + LONGEST_EXPONENT] = {0};
    long long point, count = (long long)shortest_digits(fabs(number), digits, &point);
    scratch->length = 0;
    if (number < 0)
        tl_buffer_append_byte(scratch, '-');
    for (long long i = point > 0 ? 0 : point - 1; i < count || i < point; i++) {
        if (i == point)
            tl_buffer_append_byte(scratch, '.');
        tl_buffer_append_byte(scratch, i >= 0 && i < count ? (uint8_t)digits[i] : '0');
    }
    return tl_buffer_bytes(scratch);
}

/* Halves go up, and the sign of a zero stays. */
double tl_xpath_round(double number) {
    double below = floor(number);
    return copysign(number - below >= 0.5 ? below + 1 : below, number);
}

double tl_xpath_node_number(tl_run *run, tl_xpath_node node) {
    tl_buffer scratch = {0};
    double number = tl_xpath_parse_number(tl_xpath_string_value(run->query.dom, node, &scratch));
    tl_run_release(run, &scratch);
    return number;
}

static double of_nodes(tl_run *run, const tl_operation *op, const tl_focus *focus) {
    const tl_operation *nodes = tl_operand(run, op, 0);
    if (op->kind == TL_OP_COUNT && nodes->kind == TL_OP_PATH && nodes->operand_count == 2 &&
        tl_operand(run, nodes, 0)->kind == TL_OP_CONTEXT)
        return (double)tl_count_step(run, tl_operand(run, nodes, 1), focus->node);
    size_t start = run->count;
    tl_evaluate_nodes(run, nodes, focus, TL_NEED_ALL);
    double result = op->kind == TL_OP_COUNT ? (double)(run->count - start)
                    : op->kind == TL_OP_SUM ? 0
                                            : NAN;
    for (size_t i = start; op->kind != TL_OP_COUNT && i < run->count && tl_run_goes_on(run); i++) {
        double number = tl_xpath_node_number(run, run->nodes[i]);
        result = op->kind == TL_OP_SUM     ? result + number
                 : op->kind == TL_OP_LEAST ? fmin(result, number)
                                           : fmax(result, number);
    }
    run->count = start;
    return result;
}

static double of_string(tl_run *run, const tl_operation *op, const tl_focus *focus) {
    tl_buffer scratch = {0};
    tl_bytes text = tl_evaluate_string(run, tl_operand(run, op, 0), focus, &scratch);
    double number =
        op->kind == TL_OP_LENGTH ? (double)tl_xpath_length(text) : tl_xpath_parse_number(text);
    tl_run_release(run, &scratch);
    return number;
}

static double calculate(tl_run *run, const tl_operation *op, const tl_focus *focus) {
    double a = tl_evaluate_number(run, tl_operand(run, op, 0), focus);
    double b = op->operand_count > 1 ? tl_evaluate_number(run, tl_operand(run, op, 1), focus) : 0;
    switch (op->kind) {
    case TL_OP_ADD:
        return a + b;
    case TL_OP_SUBTRACT:
        return a - b;
    case TL_OP_MULTIPLY:
        return a * b;
    case TL_OP_DIVIDE:
        return a / b;
    case TL_OP_MODULO:
        return fmod(a, b);
    case TL_OP_FLOOR:
        return floor(a);
    case TL_OP_CEILING:
        return ceil(a);
    default:
        return tl_xpath_round(a);
    }
}

double tl_evaluate_number(tl_run *run, const tl_operation *op, const tl_focus *focus) {
    tl_learnt *learnt = tl_learnt_of(run, op);
    switch (op->kind) {
    case TL_OP_LITERAL:
        return op->number;
    case TL_OP_VARIABLE:
        return run->query.variables[(size_t)op->number].number;
    case TL_OP_POSITION:
        return (double)focus->position;
    case TL_OP_LAST:
        return (double)focus->size;
    case TL_OP_ONCE:
        if (!learnt->is_known)
            learnt->number = tl_evaluate_number(run, tl_operand(run, op, 0), focus);
        learnt->is_known = true;
        return learnt->number;
    case TL_OP_CONVERT:
        return tl_operand(run, op, 0)->type == TL_XPATH_BOOLEAN
                   ? tl_evaluate_boolean(run, tl_operand(run, op, 0), focus)
                   : of_string(run, op, focus);
    case TL_OP_LENGTH:
        return of_string(run, op, focus);
    case TL_OP_COUNT:
    case TL_OP_SUM:
    case TL_OP_LEAST:
    case TL_OP_GREATEST:
        return of_nodes(run, op, focus);
    default:
        return calculate(run, op, focus);
    }
}
