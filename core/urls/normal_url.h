/* A shortcut around the normalizer, for URLs that its steps of spelling would not change. */
#pragma once

#include "base/bytes.h"

/* The length of the URL, with or without its fragment, if that much is plainly normal; or 0. */
size_t tl_normal_length(tl_bytes url, bool keeps_fragment);
