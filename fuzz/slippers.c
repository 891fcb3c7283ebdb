/* The grammar builder, with each shipped grammar, and with a client that chooses at random. */
#include "sinks.h"

static size_t choose(void *client, const tl_question *question) {
    const job *j = client;
    CHECK(is_running(j));
    if (question->depth)
        note_bytes(tl_question_element(question, question->token->offset % question->depth).name);
    return (j->settings.choices[1] + question->token->offset + question->depth) %
           (question->candidate_count + 1);
}

void run_target(job *j) {
    uint8_t choice = j->settings.choices[0];
    choose_grammar(j, choice / 8);
    if (choice % 4 == 0)
        j->chooser = (tl_chooser){choose, j};
    if (choice & 4)
        audit(j);
    else
        exercise_tree(j);
}
