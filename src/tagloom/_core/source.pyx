# cython: auto_pickle=False
"""From a source to tokens. source.pxd describes the interface.

The parts form one module because every parse needs them all.
"""

include "reading/codec.pxi"
include "reading/input.pxi"
include "reading/token.pxi"
include "reading/page.pxi"
include "reading/driver.pxi"
