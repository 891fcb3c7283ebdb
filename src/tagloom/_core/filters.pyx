# cython: auto_pickle=False
"""The tokens that filters get: read from a source, edited where they are, or made for a page."""

cimport cython
from libc.stdint cimport uint64_t

from tagloom._core cimport c
from tagloom._core.attributes cimport (
    Attributes,
    Draft,
    Tag as TagBytes,
    check_raw_text,
    escaped_text,
    renamed_tag,
)
from tagloom._core.c cimport tl_bytes, tl_context, tl_token
from tagloom._core.edit cimport (
    TL_ENDS_IN_CUT_END_TAG,
    TL_ENDS_IN_NEWLINE_IGNORER,
    TL_HOLDS_RAW_TEXT,
    tl_ends_in_cut_tag,
    tl_holding_of,
    tl_ignores_newline,
    tl_joint,
    tl_joint_bytes,
    tl_leading_newline,
    tl_named,
    tl_raw_text,
    tl_raw_text_add,
    tl_raw_text_begin,
    tl_raw_text_ends,
    tl_raw_text_free,
    tl_dialect,
    tl_seam,
    tl_seam_joint,
    tl_seam_pass,
    tl_slippers_grammar,
)
from tagloom._core.source cimport Codec, Driver, Token, attributes_of, copy_of, utf8_of, view_of

include "filtering/token.pxi"
include "filtering/reader.pxi"
include "filtering/fitter.pxi"
