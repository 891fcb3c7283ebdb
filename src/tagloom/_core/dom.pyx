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
    Draft,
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
    words_of,
)

include "tree/tree.pxi"
include "tree/parse.pxi"
include "tree/chunks.pxi"
include "tree/nodes.pxi"
include "tree/container.pxi"
include "tree/element.pxi"
include "tree/leaves.pxi"
include "tree/document.pxi"
include "tree/identity.pxi"
include "tree/text.pxi"
include "tree/forms.pxi"
include "tree/outside.pxi"
include "tree/attributes.pxi"
include "tree/edits.pxi"
include "tree/records.pxi"
include "tree/splice.pxi"
