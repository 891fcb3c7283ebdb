/* The tokenizer in each content state, with its reports and readers; then the encoding sniffer. */
#include "harness.h"
#include "sniff/sniff.h"

static void enter_content(job *j, tl_name name) {
    tl_content content = name == TL_SCRIPT                      ? TL_CONTENT_SCRIPT
                         : name == TL_TITLE                     ? TL_CONTENT_RCDATA
                         : name == TL_PLAINTEXT                 ? TL_CONTENT_PLAINTEXT
                         : tl_categories(name) & TL_IS_RAW_TEXT ? TL_CONTENT_RAWTEXT
                                                                : TL_CONTENT_DATA;
    if (content != TL_CONTENT_DATA)
        tl_tokenizer_set_content(&j->tokenizer, content,
                                 tl_name_text(NULL, name, TL_NAMESPACE_HTML));
}

static void tokenize(job *j) {
    j->context.syntax.keep_case = j->settings.choices[0] & 1;
    start_tokenizer(j);
    j->tokenizer.allows_cdata = j->settings.choices[0] & 2;
    if (j->settings.choices[1] <= TL_CONTENT_CDATA)
        tl_tokenizer_set_content(&j->tokenizer, j->settings.choices[1], TL_LITERAL("xmp"));
    for (tl_token token; next_token(j, &token);) {
        note_token(j, &token);
        tl_position position = tl_tokenizer_locate(&j->tokenizer, token.offset);
        note(position.line << 40 | position.column << 20 | position.characters);
        if (token.kind == TL_TOKEN_START_TAG)
            enter_content(j, token.name);
    }
}

static bool judge(void *client, tl_bytes label) {
    (void)client;
    return tl_equal_ignoring_case(label, TL_LITERAL("utf-8"));
}

static void sniff(job *j) {
    tl_sniffer *sniffer = tl_sniffer_new(&j->context.limits, judge, NULL);
    if (!require(j, sniffer != NULL))
        return;
    tl_bytes rest = j->markup;
    bool is_last = false;
    while (!is_last && sniffer->declared_at == UINT64_MAX) {
        is_last = !j->chunk_size || rest.length < j->chunk_size;
        size_t length = is_last ? rest.length : j->chunk_size;
        tl_sniffer_feed(sniffer, (tl_bytes){rest.data, length}, is_last);
        rest = (tl_bytes){rest.data + length, rest.length - length};
    }
    note(sniffer->declared_at == UINT64_MAX ? sniffer->needed_at : 0);
    note(sniffer->declared_at);
    require(j, sniffer->context.status != TL_OUT_OF_MEMORY);
    tl_sniffer_free(sniffer);
}

void run_target(job *j) {
    tokenize(j);
    if (is_running(j) && j->settings.choices[0] & 4)
        sniff(j);
}
