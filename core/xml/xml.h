/* Writes nodes as XML, which another library's parser reads faster than Python could build them.
 *
 * Only the plainest names and comments are written. Any other element, comment, instruction or
 * cruft is "odd": it becomes a bare element named "_", for the client to mend. Characters that XML
 * forbids, and invalid UTF-8, pass through. */
#pragma once

#include "dom/dom.h"

/* Appends `top` and all under it to `out`, and the tl_node_id of each odd node to `odd`. Failure
 * shows in the buffers. */
void tl_write_xml(const tl_dom *dom, tl_node_id top, tl_buffer *out, tl_buffer *odd);
