# cython: auto_pickle=False
"""The Document and its nodes.

The parts form one module because a node needs them all, and calls within a module are direct.
"""

cimport cython
from libc.stdint cimport SIZE_MAX
from libc.string cimport memset

from tagloom._core cimport c
from tagloom._core.attributes cimport (
    Attributes,
    Tag,
    check_comment,
    check_raw_text,
    checked_str,
    escaped_text,
    renamed_tag,
    taken,
    tl_tag_open,
)
from tagloom._core.source cimport (
    Codec,
    Driver,
    Page,
    attributes_of,
    build_from,
    check_tree_input,
    copy_of,
    element_name,
    held_by_transcoder,
    is_chunk,
    page_of,
    utf8_of,
    view_of,
)

include "dom_parts/tree.pxi"
include "dom_parts/parse.pxi"
include "dom_parts/chunks.pxi"
include "dom_parts/identity.pxi"
include "dom_parts/nodes.pxi"
include "dom_parts/element.pxi"
include "dom_parts/leaves.pxi"
include "dom_parts/document.pxi"
include "dom_parts/select.pxi"
include "dom_parts/edits.pxi"
include "dom_parts/records.pxi"
include "dom_parts/splice.pxi"
