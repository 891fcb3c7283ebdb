# cython: auto_pickle=False
"""The Rewriter's binding: it gives the core's editor (core/rewrite/editor.h) Python's handlers."""

from libc.stdint cimport UINT64_MAX, uint8_t, uint32_t, uint64_t

from tagloom._core cimport c
from tagloom._core.attributes cimport (
    Attributes,
    Tag,
    check_comment,
    check_raw_text,
    checked_str,
    renamed_tag,
    taken,
)
from tagloom._core.c cimport c_bool, tl_buffer, tl_bytes, tl_context, tl_name
from tagloom._core.edit cimport (
    TL_HOLDS_ESCAPABLE_TEXT,
    TL_HOLDS_MARKUP,
    TL_HOLDS_NOTHING,
    TL_HOLDS_RAW_TEXT,
    TL_NEW_BYTES,
    error_for_refusal,
    tl_encoder,
    tl_holding,
    tl_holding_of,
    tl_named,
    tl_output,
    tl_output_flush,
    tl_output_write,
    tl_dialect,
    tl_slippers_grammar,
    tl_writer,
    tl_writer_text,
    tl_writer_trusted_markup,
)
from tagloom._core.select cimport Program, tl_program
from tagloom._core.source cimport Codec, Driver, Engine, copy_of, element_name, utf8_of, view_of

include "rewriting/editor.pxi"
include "rewriting/nodes.pxi"
include "rewriting/result.pxi"
include "rewriting/session.pxi"
include "rewriting/callbacks.pxi"
