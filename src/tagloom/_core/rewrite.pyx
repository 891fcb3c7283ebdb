# cython: auto_pickle=False
"""The Rewriter's engine: it replays a parse (core/rewrite/journal.h) and splices in the edits."""

include "rewrite_parts/core.pxi"
include "rewrite_parts/plan.pxi"
include "rewrite_parts/nodes.pxi"
include "rewrite_parts/output.pxi"
include "rewrite_parts/writer.pxi"
include "rewrite_parts/editor.pxi"
include "rewrite_parts/starts.pxi"
include "rewrite_parts/ends.pxi"
include "rewrite_parts/leaves.pxi"
include "rewrite_parts/contents.pxi"
include "rewrite_parts/session.pxi"
