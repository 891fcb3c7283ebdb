/* The sinks that a builder is tried with. */
#pragma once

#include "dom/dom.h"
#include "harness.h"

/* Parses into a sink that notes each call and holds the builder to base/sink.h. A grammar's
 * builder must also pass on every byte, in order. */
void audit(job *j);

/* Parses into a tree, which the caller frees whatever happens. False if the job has failed. */
bool parse_tree(job *j, tl_dom *dom);

/* Parses into a tree; perhaps edits it; checks it, and reads it in every way. */
void exercise_tree(job *j);
