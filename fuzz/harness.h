/* What the targets share. A target runs one job of the core and notes all that it observes. The
 * notes must not depend on chunks or on the scan path; and after a failed allocation, the job must
 * either say so or give the same notes. */
#pragma once

#include "select/program.h"
#include "slippers/slippers.h"

#define CHECK(condition) ((condition) ? (void)0 : report_failure(#condition, __FILE__, __LINE__))
#define COUNT(array) (sizeof(array) / sizeof *(array))

_Noreturn void report_failure(const char *condition, const char *file, int line);

/* An input starts with these bytes. The rest is markup. */
typedef struct settings {
    uint8_t switches, encoding, fragment, chunk_size, failing_allocation;
    uint8_t choices[3]; /* the target's own */
} settings;

enum { SCRIPTING = 1, RECOVER_QUOTES = 2, REPORTS = 4, DELIMITERS = 8, BOM = 16, LOW_LIMITS = 96 };

typedef struct job {
    settings settings;
    tl_bytes markup;
    size_t chunk_size; /* 0 for the whole at once */
    const tl_grammar *grammar;
    tl_chooser chooser;
    tl_context context;
    tl_tokenizer tokenizer;
    tl_buffer scratch; /* the harness frees it, and passes its failure on */

    /* For next_token. */
    uint8_t *chunk;
    size_t fed, covered;
    bool has_fed_all;
} job;

/* Each target defines this. It leaves its outcome in the context's status. */
void run_target(job *j);

/* Call it once the context's syntax is final. */
void start_tokenizer(job *j);
/* Gives the tokenizer its next chunk, a block that lasts no longer than it must. False if there is
 * none, or the job has failed. */
bool feed(job *j);
/* Feeds as needed, and checks that the tokens cover the input exactly. */
bool next_token(job *j, tl_token *token);

/* Their tables last for ever, so they are made before any job's allocations are counted. */
void load_grammars(void);
/* Makes the job use a shipped grammar instead of the browser's builder. */
void choose_grammar(job *j, size_t choice);
/* It has no name if the job is a whole document. */
tl_fragment fragment_of(const job *j);
/* Starts the tokenizer too. NULL if the job has failed. */
tl_builder *start_builder(job *j, tl_sink *sink);
/* Runs a builder, which may be NULL after a failure, to the end. Then frees it. */
void build(job *j, tl_builder *builder);

/* From programs.py: one selector for a tree, or STREAMING_SELECTORS of them for a stream. */
const tl_program *tree_program(size_t choice);
const tl_program *streaming_program(size_t choice);
enum { STREAMING_SELECTORS = 3 };

bool is_running(const job *j);
/* Fails the job unless it `has_memory`. Returns whether it is still running. */
bool require(job *j, bool has_memory);

void note(uint64_t number);
void forget_notes(void);
void note_bytes(tl_bytes bytes);
/* Notes a buffer's contents or its failure, and frees it. */
void note_buffer(job *j, tl_buffer *buffer);
void note_token(job *j, const tl_token *token);

/* Checks one input, with the allocation that it names failing, or else each in turn. Returns how
 * many runs ended for lack of memory. */
size_t check_input(tl_bytes input, bool fails_each_allocation);
