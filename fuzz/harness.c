#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

#include "tokenizer/attributes.h"
#include "tokenizer/declarations.h"
#include "tokenizer/decode.h"

void report_failure(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    abort();
}

/* Only one allocation fails, since later ones that succeed are what can hide a failure. */
static struct { size_t count, failing, live; } allocations;

void *tl_reallocate(void *block, size_t size) {
    CHECK(size > 0);
    if (++allocations.count == allocations.failing)
        return NULL;
    allocations.live += !block;
    void *result = realloc(block, size);
    CHECK(result);
    return result;
}

void tl_free(void *block) {
    allocations.live -= block != NULL;
    free(block);
}

bool is_running(const job *j) {
    return j->context.status == TL_OK;
}

bool require(job *j, bool has_memory) {
    if (!has_memory)
        tl_fail(&j->context, TL_OUT_OF_MEMORY);
    return is_running(j);
}

typedef struct {
    uint8_t *data;
    size_t length, capacity;
} notebook;

static notebook expected, observed, *notes;

static void write_note(const void *data, size_t length) {
    if (notes->length + length > notes->capacity) {
        notes->capacity = 2 * (notes->length + length);
        notes->data = realloc(notes->data, notes->capacity);
        CHECK(notes->data);
    }
    memcpy(notes->data + notes->length, data, length);
    notes->length += length;
}

void note(uint64_t number) {
    write_note(&number, sizeof number);
}

void forget_notes(void) {
    notes->length = 0;
}

void note_bytes(tl_bytes bytes) {
    note(bytes.length);
    if (bytes.length)
        write_note(bytes.data, bytes.length);
}

void note_buffer(job *j, tl_buffer *buffer) {
    if (require(j, !buffer->failed))
        note_bytes(tl_buffer_bytes(buffer));
    tl_buffer_free(buffer);
}

static void note_decoded(job *j, tl_bytes raw, unsigned decoding) {
    if (raw.data)
        note_bytes(tl_decoded(&j->context.encoding, raw, decoding, &j->scratch));
}

static void note_attributes(job *j, tl_bytes tag) {
    tl_attribute attribute;
    tl_attribute_reader reader;
    tl_attributes_begin(&reader, &j->context, tag);
    while (tl_attributes_next_distinct(&reader, &attribute)) {
        CHECK(attribute.name.data > tag.data && attribute.end < tag.data + tag.length);
        note_bytes(tl_decoded_name(&j->context, attribute.name, &j->scratch));
        note_decoded(j, attribute.value, TL_DECODE_ATTRIBUTE);
    }
    require(j, tl_attributes_end(&reader));
}

void note_token(job *j, const tl_token *token) {
    CHECK(token->content_start <= token->content_end && token->content_end <= token->raw.length);
    tl_bytes content = tl_token_content(token);
    note(token->kind | token->flags << 8 | token->name << 16);
    note(token->offset);
    note_bytes(token->raw);
    if (token->kind == TL_TOKEN_START_TAG || token->kind == TL_TOKEN_END_TAG) {
        note_bytes(tl_decoded_name(&j->context, content, &j->scratch));
        note_attributes(j, token->raw);
    } else if (token->kind == TL_TOKEN_DOCTYPE) {
        tl_doctype doctype = tl_read_doctype(content);
        note_decoded(j, doctype.name, TL_DECODE_RAW);
        note_decoded(j, doctype.public_id, TL_DECODE_RAW);
        note_decoded(j, doctype.system_id, TL_DECODE_RAW);
    } else if (token->kind == TL_TOKEN_INSTRUCTION) {
        note_decoded(j, tl_read_instruction(content).target, TL_DECODE_RAW);
        note_decoded(j, tl_read_instruction(content).data, TL_DECODE_RAW);
    } else {
        note_decoded(j, content, token->decoding);
    }
}

static void note_report(void *client, const tl_report *report) {
    job *j = client;
    CHECK(is_running(j) && report->at.offset <= j->markup.length);
    const uint64_t facts[] = {(uint64_t)report->code, report->at.offset,     report->at.line,
                              report->at.column,      report->opened_offset, report->opened_line,
                              report->opened_column,  report->rule};
    write_note(facts, sizeof facts);
    note_bytes(tl_name_text(&j->context.names, report->element, report->space));
}

/* Stands for any legacy codec: each character beyond ASCII becomes some ideograph. */
static void decode_legacy(void *client, tl_bytes run, tl_buffer *out) {
    const job *j = client;
    for (const uint8_t *p = run.data, *end = p + run.length; p < end;
         p += tl_character_length(j->context.encoding.family, p, end))
        tl_buffer_append_code_point(out, *p < 0x80 ? *p : 0x4E00u + *p);
}

#define MARK(text) \
    { (const uint8_t *)(text), sizeof(text) - 1 }

static void configure(job *j) {
    static const tl_delimiter delimiters[] = {
        {MARK("{% c "), MARK("end %}"), MARK(""), TL_DELIMITER_ANY_SPACING, TL_CODE_COMMENT},
        {MARK("{%"), MARK("%}"), MARK(""), TL_DELIMITER_SKIPS_STRINGS | TL_DELIMITER_ENDS_VALUE,
         TL_CODE_STATEMENT},
        {MARK("{{"), MARK("}}"), MARK(""), TL_DELIMITER_SKIPS_STRINGS | TL_DELIMITER_NESTS,
         TL_CODE_EXPRESSION},
        {MARK("<%"), MARK("%>"), MARK(""), 0, TL_CODE_OPAQUE},
        {MARK("<?p"), MARK("?>"), MARK(""), TL_DELIMITER_SKIPS_COMMENTS | TL_DELIMITER_MAY_RUN_OUT,
         TL_CODE_STATEMENT},
        {MARK("@"), MARK(""), MARK("if e* *( *$ "), TL_DELIMITER_SKIPS_STRINGS, TL_CODE_EITHER},
        {MARK("}"), MARK(""), MARK(""), TL_DELIMITER_ONLY_IN_TEXT, TL_CODE_STATEMENT},
    };
    static tl_marks marks;
    uint8_t switches = j->settings.switches;
    tl_context *context = &j->context;
    context->limits = (switches & LOW_LIMITS) == LOW_LIMITS
                          ? (tl_limits){12, 4, 100, 64, 1, 1 << 20}
                          : (tl_limits){100000, 100000, 1 << 20, 1 << 14, 8, 1 << 20};
    context->scripting = switches & SCRIPTING;
    context->syntax.recover_quotes = switches & RECOVER_QUOTES;
    if (switches & DELIMITERS)
        tl_use_marks(&context->syntax, &marks, delimiters, COUNT(delimiters), TL_LITERAL("---"));
    if (switches & REPORTS)
        context->reporter = (tl_reporter){note_report, note_report, j};
    if (j->settings.encoding % 16 <= TL_EUC_JP)
        context->encoding = (tl_encoding){j->settings.encoding % 16, decode_legacy, j};
}

void start_tokenizer(job *j) {
    tl_tokenizer_free(&j->tokenizer);
    tl_tokenizer_init(&j->tokenizer, &j->context);
    j->tokenizer.reads_bom = j->settings.switches & BOM && j->context.encoding.family == TL_UTF8;
    j->fed = j->covered = 0;
    j->has_fed_all = false;
}

bool feed(job *j) {
    free(j->chunk);
    j->chunk = NULL;
    if (j->has_fed_all || !is_running(j))
        return false;
    size_t left = j->markup.length - j->fed;
    j->has_fed_all = !j->chunk_size || left < j->chunk_size;
    size_t length = j->has_fed_all ? left : j->chunk_size;
    j->chunk = malloc(length + !length);
    CHECK(j->chunk);
    memcpy(j->chunk, j->markup.data + j->fed, length);
    j->fed += length;
    tl_tokenizer_feed(&j->tokenizer, (tl_bytes){j->chunk, length}, j->has_fed_all);
    return true;
}

bool next_token(job *j, tl_token *token) {
    while (!j->chunk || !tl_tokenizer_next(&j->tokenizer, token)) {
        if (!feed(j)) {
            CHECK(!is_running(j) || j->covered == j->markup.length);
            return false;
        }
    }
    CHECK(token->offset == j->covered && token->raw.length <= j->markup.length - j->covered);
    CHECK(tl_equal(token->raw, (tl_bytes){j->markup.data + j->covered, token->raw.length}));
    CHECK((token->raw.length == 0) == (token->kind == TL_TOKEN_END));
    j->covered += token->raw.length;
    return true;
}

static tl_status run(job j, notebook *into, size_t failing_allocation) {
    notes = into;
    notes->length = 0;
    allocations.count = allocations.live = 0;
    allocations.failing = failing_allocation;
    configure(&j);
    run_target(&j);
    /* A job that has lost text cannot be trusted with the status that it came to. */
    tl_status status = j.scratch.failed ? TL_OUT_OF_MEMORY : j.context.status;
    note(status);
    tl_buffer_free(&j.scratch);
    tl_tokenizer_free(&j.tokenizer);
    tl_context_free(&j.context);
    free(j.chunk);
    CHECK(allocations.live == 0);
    return status;
}

static void print_notes(const char *label, const notebook *book, size_t around) {
    fprintf(stderr, "%s:", label);
    for (size_t i = around > 48 ? around - 48 : 0; i < book->length && i < around + 48; i++)
        fprintf(stderr, i == around ? " >%x" : " %x", book->data[i]);
    fputc('\n', stderr);
}

static bool is_as_expected(void) {
    if (tl_equal((tl_bytes){observed.data, observed.length},
                 (tl_bytes){expected.data, expected.length}))
        return true;
    size_t same = 0;
    while (same < observed.length && same < expected.length &&
           observed.data[same] == expected.data[same])
        same++;
    print_notes("expected", &expected, same);
    print_notes("observed", &observed, same);
    return false;
}

size_t check_input(tl_bytes input, bool fails_each_allocation) {
    static const char *const scan_paths[] = {"sse2", "avx2", "neon"};
    job j = {0};
    if (input.length < sizeof j.settings)
        return 0;
    memcpy(&j.settings, input.data, sizeof j.settings);
    j.markup = tl_bytes_between(input.data + sizeof j.settings, input.data + input.length);

    load_grammars();
    for (size_t i = 0; i < COUNT(scan_paths); i++)
        tl_scan_select(scan_paths[(i + j.settings.chunk_size / 64) % COUNT(scan_paths)]);
    CHECK(run(j, &expected, 0) != TL_OUT_OF_MEMORY);

    tl_scan_select("scalar");
    j.chunk_size = 1 + j.settings.chunk_size % 64;
    run(j, &observed, 0);
    CHECK(is_as_expected());

    size_t first = fails_each_allocation ? 1 : j.settings.failing_allocation;
    size_t last = fails_each_allocation ? allocations.count : first, refusals = 0;
    for (size_t failing = first; failing && failing <= last; failing++) {
        if (run(j, &observed, failing) == TL_OUT_OF_MEMORY)
            refusals++;
        else
            CHECK(is_as_expected());
    }
    return refusals;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_input((tl_bytes){data, size}, false);
    return 0;
}
