#include "select/program.h"

/* Nearly every key that a stream looks up is absent, and should find its bucket empty. */
enum { BUCKETS_PER_CLAUSE = 4 };

static size_t plain_length(tl_bytes text) {
    size_t length = 0;
    while (length < text.length && text.data[length] >= ' ' && text.data[length] <= '~')
        length++;
    return length;
}

static void describe_tests(tl_program *program) {
    tl_test *tests = program->tests;
    for (size_t i = TL_FIRST_TEST; i < program->test_count; i++) {
        tl_test *test = &tests[i];
        test->atom = test->kind == TL_TEST_NAME ? tl_known_name(test->name) : TL_NO_NAME;
        if (test->kind >= TL_TEST_EQUALS && test->kind <= TL_TEST_SUBSTRING)
            test->plain_length = plain_length(test->value);
        if (test->kind >= TL_TEST_ATTRIBUTE && test->kind <= TL_TEST_LANGUAGE)
            test->shortest_tag = sizeof "<a >" - 1 + plain_length(test->name) + test->plain_length;
        if (test->if_false == TL_REJECT)
            test->leading = test->shortest_tag ? (uint32_t)i : tests[test->if_true].leading;
        test->uses_scope = test->kind == TL_TEST_SCOPE || test->kind == TL_TEST_TOP ||
                           tests[test->operand].uses_scope || tests[test->barrier].uses_scope ||
                           tests[test->if_true].uses_scope || tests[test->if_false].uses_scope;
        program->remembers |= test->kind >= TL_TEST_PARENT;
        program->counts_types |= test->kind == TL_TEST_NTH_OF_TYPE;
    }
}

static uint64_t *mask_for(tl_word_masks *masks, tl_test_kind kind) {
    return kind == TL_TEST_PARENT     ? &masks->parent
           : kind == TL_TEST_ANCESTOR ? &masks->ancestor
           : kind == TL_TEST_PREVIOUS ? &masks->previous
                                      : &masks->earlier;
}

/* A count takes a word; the other findings share words, a bit each. */
static bool assign_slots(tl_program *program) {
    program->slots = tl_allocate_zeroed((program->relation_count + 1) * sizeof *program->slots);
    program->masks = tl_allocate_zeroed((program->relation_count + 1) * sizeof *program->masks);
    if (!program->slots || !program->masks)
        return false;
    tl_slot bit = {0};
    for (size_t i = TL_FIRST_TEST; i < program->test_count; i++) {
        tl_test_kind kind = program->tests[i].kind;
        tl_slot *slot = &program->slots[program->tests[i].relation];
        if (!tl_is_relation(kind) || slot->mask)
            continue;
        if (kind == TL_TEST_NTH) {
            *slot = (tl_slot){kind, (uint32_t)program->word_count++, UINT64_MAX};
            continue;
        }
        if (!(bit.mask <<= 1))
            bit = (tl_slot){.word = (uint32_t)program->word_count++, .mask = 1};
        *slot = (tl_slot){kind, bit.word, bit.mask};
        *mask_for(&program->masks[bit.word], kind) |= bit.mask;
    }
    return true;
}

static bool index_clauses(tl_program *program) {
    tl_postings postings = {0};
    for (uint32_t i = 0; i < program->clause_count; i++) {
        const tl_clause *clause = &program->clauses[i];
        tl_post(&postings, clause->key, i);
        program->key_kinds |= 1U << tl_kind_of_key(clause->key) & ~(1U << TL_KEY_NAME);
        if (clause->name == TL_ANY_KEY)
            program->wants_any_name = true;
        else if (clause->name < TL_KNOWN_NAMES)
            program->wants_name[clause->name] = true;
    }
    bool is_built =
        tl_index_build(&program->index, &postings, program->clause_count * BUCKETS_PER_CLAUSE);
    tl_free(postings.items);
    return is_built;
}

bool tl_program_prepare(tl_program *program) {
    describe_tests(program);
    for (size_t i = 0; i < program->clause_count; i++) {
        const tl_clause *clause = &program->clauses[i];
        bool uses_scope = program->tests[clause->entry].uses_scope;
        program->regions |= clause->regions;
        program->uses_scope |= uses_scope;
        program->varies_under_scope |= uses_scope && !(clause->regions & TL_AT_SCOPE);
        program->varies_beside_scope |= !(clause->regions & TL_ANYWHERE_AFTER);
    }
    return !program->streams || (assign_slots(program) && index_clauses(program));
}

void tl_program_free(tl_program *program) {
    tl_index_free(&program->index);
    tl_free(program->slots);
    tl_free(program->masks);
}
