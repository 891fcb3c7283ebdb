#include "slippers/grammar.h"

static uint16_t symbol_of(uint32_t number) {
    return number ? (uint16_t)(TL_FIRST_NAMED_SYMBOL + number - 1) : TL_SYMBOL_UNKNOWN;
}

bool tl_grammar_add_name(tl_grammar *grammar, tl_bytes name) {
    uint32_t number = tl_set_add(&grammar->names, name, NULL);
    tl_name known = tl_names_find(&(tl_names){0}, name);
    if (known)
        grammar->known_symbols[known] = symbol_of(number);
    return number != 0;
}

uint16_t tl_grammar_symbol(const tl_grammar *grammar, tl_bytes name) {
    return symbol_of(tl_set_find(&grammar->names, name));
}

void tl_grammar_free(tl_grammar *grammar) {
    tl_free(grammar->symbols);
    tl_free(grammar->definitions);
    tl_free(grammar->models);
    tl_free(grammar->fits);
    tl_free(grammar->rankings);
    tl_free(grammar->candidates);
    tl_free(grammar->end_ranks);
    tl_set_free(&grammar->names);
}
