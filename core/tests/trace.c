/* Prints what the tokenizer and the browser's builder do, for tests/core_trace.py.
 *
 * Each job on standard input is a line of numbers (see `job`), a name and the input. Each answer
 * is one line: a JSON list of tokens, errors and sink calls, in the order that they happened. */
#include <stdio.h>
#include <stdlib.h>

#include "tokenizer/attributes.h"
#include "tokenizer/declarations.h"
#include "tokenizer/decode.h"
#include "whatwg/whatwg.h"

typedef struct {
    size_t builds, content, space, scripting, reports, recovers, has_delimiters, chunk_size;
    size_t name_length, input_length;
} job;

static tl_context context;
static tl_buffer scratch;
static size_t handles;

static void print_text(tl_bytes text) {
    putchar('"');
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] < ' ' || text.data[i] == '"' || text.data[i] == '\\')
            printf("\\u%04x", text.data[i]);
        else
            putchar(text.data[i]);
    }
    printf("\",");
}

static void print_decoded(tl_bytes raw, unsigned decoding) {
    if (raw.data)
        print_text(tl_decoded(&context.encoding, raw, decoding, &scratch));
    else
        printf("null,");
}

static void print_attributes(tl_bytes tag, tl_namespace space) {
    tl_attribute attribute;
    tl_attribute_reader reader;
    tl_attributes_begin(&reader, &context, tag);
    while (tl_attributes_next_distinct(&reader, &attribute)) {
        print_text(
            tl_adjust_attribute_name(tl_decoded_name(&context, attribute.name, &scratch), space));
        print_decoded(attribute.value, TL_DECODE_ATTRIBUTE);
    }
    tl_attributes_end(&reader);
}

/* Every record ends with a 0, which spares the care for the last comma. */
static void end_record(void) {
    printf("0],");
}

static void print_token(const tl_token *token) {
    tl_bytes content = tl_token_content(token);
    printf("%d,%zu,%zu,%d,", token->kind, (size_t)token->offset, token->raw.length, token->flags);
    if (token->kind == TL_TOKEN_START_TAG || token->kind == TL_TOKEN_END_TAG) {
        print_text(token->name ? tl_name_text(&context.names, token->name, TL_NAMESPACE_HTML)
                               : tl_decoded_name(&context, content, &scratch));
        print_attributes(token->raw, TL_NAMESPACE_HTML);
    } else if (token->kind == TL_TOKEN_DOCTYPE) {
        tl_doctype doctype = tl_read_doctype(content);
        print_text(tl_decoded_name(&context, doctype.name, &scratch));
        print_decoded(doctype.public_id, TL_DECODE_RAW);
        print_decoded(doctype.system_id, TL_DECODE_RAW);
        printf("%d,", doctype.force_quirks);
    } else if (token->kind == TL_TOKEN_INSTRUCTION) {
        print_decoded(tl_read_instruction(content).target, TL_DECODE_RAW);
        print_decoded(tl_read_instruction(content).data, TL_DECODE_RAW);
    } else {
        print_decoded(content, token->decoding);
    }
    end_record();
}

static void print_call(const char *name, size_t first, size_t second, size_t third) {
    printf("[\"%s\",%zu,%zu,%zu,", name, first, second, third);
    end_record();
}

static void on_error(void *client, const tl_report *report) {
    (void)client;
    print_call("error", (size_t)report->code, report->at.line, report->at.column);
}

static void on_repair(void *client, const tl_report *report) {
    (void)client;
    printf("[\"repair\",%d,%zu,", report->code, (size_t)report->at.offset);
    print_text(tl_name_text(&context.names, report->element, report->space));
    end_record();
}

/* The callbacks need no state but the file's own. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static tl_handle on_open(tl_sink *sink, tl_place place, const tl_element *element) {
    printf("[\"open\",%zu,%zu,%zu,%d,%d,", ++handles, (size_t)place.parent, (size_t)place.before,
           element->wraps_siblings, element->space);
    print_text(tl_name_text(&context.names, element->name, element->space));
    if (element->tag)
        print_attributes(element->tag->raw, element->space);
    end_record();
    return handles;
}

static void on_close(tl_sink *sink, tl_handle element, const tl_token *end_tag, uint64_t offset) {
    print_call("close", element, end_tag != NULL, offset);
}

static void on_leaf(tl_sink *sink, tl_place place, const tl_token *token) {
    printf("[\"leaf\",%zu,%zu,", (size_t)place.parent, (size_t)place.before);
    print_token(token);
}

static void on_move(tl_sink *sink, tl_handle element, tl_place place) {
    print_call("move", element, place.parent, place.before);
}

static void on_detach(tl_sink *sink, tl_handle element) {
    print_call("detach", element, 0, 0);
}

static void on_add_attributes(tl_sink *sink, tl_handle element, const tl_token *tag) {
    printf("[\"add_attributes\",%zu,", (size_t)element);
    print_attributes(tag->raw, TL_NAMESPACE_HTML);
    end_record();
}

static void on_mirror(tl_sink *sink, tl_handle option, tl_handle selectedcontent) {
    print_call("mirror", option, selectedcontent, 0);
}

static void on_retain(tl_sink *sink, tl_handle element) {
    print_call("retain", element, 0, 0);
}

static void on_release(tl_sink *sink, tl_handle element) {
    print_call("release", element, 0, 0);
}

/* Each chunk is a block of its own, freed at once, so that a sanitizer sees any late use. */
static void feed(tl_tokenizer *tokenizer, tl_builder *builder, tl_bytes chunk, bool is_last) {
    uint8_t *copy = malloc(chunk.length + !chunk.length);
    if (!copy)
        abort();
    memcpy(copy, chunk.data, chunk.length);
    tl_tokenizer_feed(tokenizer, (tl_bytes){copy, chunk.length}, is_last);
    for (tl_token token; tl_tokenizer_next(tokenizer, &token);) {
        printf("[\"token\",");
        print_token(&token);
        if (builder)
            builder->process(builder, &token);
    }
    free(copy);
}

/* `name` is the last start tag's, or a fragment's context. */
static void run(const job *j, tl_bytes name, tl_bytes input) {
    const tl_delimiter delimiters[] = {{.open = TL_LITERAL("{%"), .close = TL_LITERAL("%}")},
                                       {.open = TL_LITERAL("{{"), .close = TL_LITERAL("}}")}};
    tl_marks marks;
    context = (tl_context){
        .limits = {100000, 100000, 64 << 20, 16 << 20, 8, 1 << 30},
        .syntax = {.recover_quotes = j->recovers},
        .scripting = j->scripting,
    };
    if (j->has_delimiters)
        tl_use_marks(&context.syntax, &marks, delimiters, 2, TL_LITERAL(""));
    if (j->reports)
        context.reporter = (tl_reporter){.error = on_error, .repair = on_repair};
    tl_sink sink = {.open = on_open,
                    .close = on_close,
                    .leaf = on_leaf,
                    .move = on_move,
                    .detach = on_detach,
                    .add_attributes = on_add_attributes,
                    .mirror = on_mirror,
                    .retain = on_retain,
                    .release = on_release};
    handles = 0;
    tl_tokenizer tokenizer;
    tl_tokenizer_init(&tokenizer, &context);
    tl_builder *builder = NULL;
    if (!j->builds) {
        tl_tokenizer_set_content(&tokenizer, j->content, name);
    } else if (name.length) {
        tl_fragment fragment = {tl_names_add(&context.names, name), j->space};
        builder = tl_whatwg_new(&context, &tokenizer, &sink, &fragment);
    } else {
        builder = tl_whatwg_new(&context, &tokenizer, &sink, NULL);
    }

    putchar('[');
    for (; j->chunk_size && input.length >= j->chunk_size; input.length -= j->chunk_size) {
        feed(&tokenizer, builder, (tl_bytes){input.data, j->chunk_size}, false);
        input.data += j->chunk_size;
    }
    feed(&tokenizer, builder, input, true);
    printf("[\"status\",%d,0]]\n", context.status);

    if (builder)
        builder->free(builder);
    tl_tokenizer_free(&tokenizer);
    tl_context_free(&context);
}

static bool read_job(job *j) {
    char line[256], *p = line;
    size_t numbers[sizeof *j / sizeof(size_t)];
    if (!fgets(line, sizeof line, stdin))
        return false;
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++)
        numbers[i] = strtoul(p, &p, 10);
    memcpy(j, numbers, sizeof numbers);
    return true;
}

int main(int count, char **arguments) {
    if (count != 2 || !tl_scan_select(arguments[1]))
        return 2;
    for (job j; read_job(&j);) {
        size_t length = j.name_length + j.input_length;
        uint8_t *bytes = malloc(length + 1);
        if (!bytes || fread(bytes, 1, length, stdin) != length)
            abort();
        run(&j, (tl_bytes){bytes, j.name_length},
            (tl_bytes){bytes + j.name_length, j.input_length});
        free(bytes);
    }
    tl_buffer_free(&scratch);
    return 0;
}
