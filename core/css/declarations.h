/* The declarations of a style attribute. */
#pragma once

#include "css/tokens.h"

/* Spans of the text, still escaped. */
typedef struct tl_css_declaration {
    tl_bytes whole; /* with its semicolon, and the white space after that */
    tl_bytes name;  /* empty if it is malformed */
    tl_bytes value; /* without "!important", or white space and comments around it */
    bool is_important;
} tl_css_declaration;

/* Takes one from the front of `rest`, unless that is empty. */
bool tl_css_next_declaration(tl_bytes *rest, tl_css_declaration *declaration);
