# cython: auto_pickle=False
"""From a source to tokens. source.pxd describes the interface.

The parts form one module because every parse needs them all.
"""

include "source_parts/codec.pxi"
include "source_parts/input.pxi"
include "source_parts/token.pxi"
include "source_parts/page.pxi"
include "source_parts/driver.pxi"
