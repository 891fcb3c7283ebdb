/* The rewriter's journal, replayed by a client that edits nothing; and its reader of raw text. */
#include <stdlib.h>

#include "edit/raw_text.h"
#include "harness.h"
#include "rewrite/journal.h"

typedef struct {
    job *job;
    tl_journal journal;
    uint64_t written;
    tl_handle *open;
    size_t depth, capacity;
} replayer;

/* The output is the input, read back from the tokenizer as the rewriter reads it. */
static void write_until(replayer *self, uint64_t end) {
    const job *j = self->job;
    CHECK(self->written <= end && end <= j->fed);
    CHECK(tl_equal(tl_tokenizer_bytes(&j->tokenizer, self->written, end),
                   tl_bytes_between(j->markup.data + self->written, j->markup.data + end)));
    self->written = end;
}

/* Where an element stands among the open ones, from 1; 0 if it is not open. */
static size_t depth_of(const replayer *self, tl_handle element) {
    size_t depth = self->depth;
    while (depth && self->open[depth - 1] != element)
        depth--;
    return depth;
}

static void push(replayer *self, const tl_event *event) {
    CHECK(!depth_of(self, event->element));
    if (self->depth == self->capacity) {
        self->capacity = 2 * self->capacity + 64;
        self->open = realloc(self->open, self->capacity * sizeof *self->open);
        CHECK(self->open);
    }
    size_t below = event->origin == TL_FROM_ADOPTION ? depth_of(self, event->parent) : 0;
    below = below ? below : self->depth;
    memmove(self->open + below + 1, self->open + below,
            (self->depth++ - below) * sizeof(tl_handle));
    self->open[below] = event->element;
}

static void pop(replayer *self, tl_handle element) {
    size_t depth = depth_of(self, element);
    CHECK(depth);
    memmove(self->open + depth - 1, self->open + depth,
            (self->depth-- - depth) * sizeof(tl_handle));
}

static void note_event(const tl_event *event) {
    note(event->start << 32 | event->end);
    note(event->kind | event->flags << 8 | event->origin << 16 | (uint64_t)event->element << 32);
    note_bytes(tl_event_name(event));
    note_bytes(tl_event_tag(event));
    for (uint32_t i = 0; i < event->match_count; i++)
        note(tl_event_matches(event)[i]);
}

static void replay(replayer *self) {
    tl_journal *journal = &self->journal;
    for (const tl_event *event; (event = tl_journal_at(journal, journal->next));
         journal->next += tl_event_size(event)) {
        if (event->flags & (TL_EVENT_WAITS | TL_EVENT_AWAITS_TAG))
            return;
        write_until(self, event->start);
        write_until(self, event->end);
        if (event->kind == TL_EVENT_OPEN)
            push(self, event);
        else if (event->kind == TL_EVENT_CLOSE)
            pop(self, event->element);
        /* What else a resting journal records depends on when it began to rest. */
        if (!journal->may_rest || event->match_count)
            note_event(event);
    }
    if (journal->may_rest)
        tl_journal_rest(journal, self->depth ? self->open[self->depth - 1] : 0);
}

static void rewrite(replayer *self) {
    job *j = self->job;
    tl_builder *builder = start_builder(j, &self->journal.stream.sink);
    if (!builder)
        return;
    j->tokenizer.keep_from = 0;
    while (feed(j)) {
        for (bool has_more = true; has_more;) {
            has_more = tl_journal_record(&self->journal, &j->tokenizer, builder);
            if (is_running(j))
                replay(self);
            j->tokenizer.keep_from = self->written;
        }
    }
    builder->free(builder);
    if (is_running(j))
        CHECK(self->journal.has_ended && !self->depth && self->written == j->markup.length);
    else
        forget_notes(); /* The batch in which a limit was met is never replayed. */
}

static void read_raw_text(job *j) {
    tl_raw_text reader = {0};
    tl_raw_text_begin(&reader, TL_LITERAL("script"));
    size_t cut = j->chunk_size < j->markup.length ? j->chunk_size : 0;
    note(tl_raw_text_add(&reader, (tl_bytes){j->markup.data, cut}) &&
         tl_raw_text_add(&reader, (tl_bytes){j->markup.data + cut, j->markup.length - cut}) &&
         tl_raw_text_ends(&reader));
    require(j, reader.context.status != TL_OUT_OF_MEMORY);
    tl_raw_text_free(&reader);
}

void run_target(job *j) {
    const uint8_t *choices = j->settings.choices;
    const bool wants_whole[STREAMING_SELECTORS] = {choices[2] & 1, choices[2] & 2};
    replayer self = {.job = j};
    j->settings.fragment = 0; /* The rewriter takes only documents. */
    if (choices[0] % 4 == 0)
        choose_grammar(j, choices[0] / 4);
    if (tl_journal_init(&self.journal, &j->context, streaming_program(choices[1]), wants_whole)) {
        self.journal.may_rest = choices[2] & 4;
        j->context.reporter = (tl_reporter){0};
        rewrite(&self);
    }
    tl_journal_free(&self.journal);
    free(self.open);
    if (is_running(j) && choices[2] & 8)
        read_raw_text(j);
}
