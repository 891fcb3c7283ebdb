#include <stdlib.h>

#include "sinks.h"

typedef struct {
    size_t references;
    bool is_open;
} account;

typedef struct {
    tl_sink sink;
    job *job;
    account *accounts; /* by handle */
    size_t count, capacity;
    bool keeps_order;
    uint64_t passed_on;
} auditor;

static account *account_of(tl_sink *sink, tl_handle handle) {
    auditor *self = (auditor *)sink;
    CHECK(is_running(self->job));
    CHECK(handle < self->count && self->accounts[handle].references > 0);
    note(handle);
    return &self->accounts[handle];
}

static void check_place(tl_sink *sink, tl_place place) {
    account_of(sink, place.parent);
    account_of(sink, place.before);
}

static void pass_on(tl_sink *sink, const tl_token *token) {
    auditor *self = (auditor *)sink;
    tl_bytes markup = self->job->markup;
    CHECK(token->offset + token->raw.length <= markup.length);
    CHECK(tl_equal(token->raw, (tl_bytes){markup.data + token->offset, token->raw.length}));
    CHECK(!self->keeps_order || token->offset == self->passed_on);
    self->passed_on = token->offset + token->raw.length;
    note(token->offset << 32 | token->raw.length << 8 | token->decoding);
}

static tl_handle add_account(auditor *self) {
    if (self->count == self->capacity) {
        self->capacity = 2 * self->capacity + 64;
        self->accounts = realloc(self->accounts, self->capacity * sizeof(account));
        CHECK(self->accounts);
    }
    self->accounts[self->count] = (account){.references = 1, .is_open = true};
    return self->count++;
}

static tl_handle on_open(tl_sink *sink, tl_place place, const tl_element *element) {
    auditor *self = (auditor *)sink;
    check_place(sink, place);
    CHECK((element->tag == NULL) == (element->origin == TL_FROM_NOTHING));
    note_bytes(tl_name_text(&self->job->context.names, element->name, element->space));
    if (element->tag)
        pass_on(sink, element->tag);
    return add_account(self);
}

static void on_close(tl_sink *sink, tl_handle element, const tl_token *end_tag, uint64_t offset) {
    account *closing = account_of(sink, element);
    CHECK(element && closing->is_open);
    closing->is_open = false;
    note(offset);
    if (end_tag)
        pass_on(sink, end_tag);
}

static void on_tag(tl_sink *sink, tl_handle element, const tl_token *tag) {
    account_of(sink, element);
    pass_on(sink, tag);
}

static void on_leaf(tl_sink *sink, tl_place place, const tl_token *token) {
    check_place(sink, place);
    pass_on(sink, token);
}

static void on_move(tl_sink *sink, tl_handle element, tl_place place) {
    check_place(sink, place);
    CHECK(account_of(sink, element)->is_open && element != place.parent);
}

static void on_detach(tl_sink *sink, tl_handle element) {
    account_of(sink, element);
}

static void on_pair(tl_sink *sink, tl_handle first, tl_handle second) {
    CHECK(account_of(sink, first) != account_of(sink, second));
}

static void on_retain(tl_sink *sink, tl_handle element) {
    account_of(sink, element)->references++;
}

static void on_release(tl_sink *sink, tl_handle element) {
    account_of(sink, element)->references--;
}

void audit(job *j) {
    bool keeps_order = j->grammar != NULL;
    auditor self = {.sink = {.open = on_open,
                             .close = on_close,
                             .end_tag_read = on_tag,
                             .leaf = on_leaf,
                             .cruft = on_leaf,
                             .move = on_move,
                             .detach = on_detach,
                             .add_attributes = on_tag,
                             .mirror = on_pair,
                             .associate_form = on_pair,
                             .retain = on_retain,
                             .release = on_release},
                    .job = j,
                    .keeps_order = keeps_order};
    add_account(&self);
    tl_builder *builder = start_builder(j, &self.sink);
    if (j->tokenizer.reads_bom &&
        tl_starts_with_ignoring_case(j->markup, TL_LITERAL("\xEF\xBB\xBF")))
        self.passed_on = 3;
    build(j, builder);
    if (is_running(j)) {
        CHECK(!keeps_order || self.passed_on == j->markup.length);
        for (size_t i = 1; i < self.count; i++)
            CHECK(!self.accounts[i].is_open && self.accounts[i].references == 0);
    }
    free(self.accounts);
}
