/* Choosing the document's mode from its doctype.
 * https://html.spec.whatwg.org/multipage/parsing.html#the-initial-insertion-mode */
#include "whatwg/builder.h"

#include "tokenizer/declarations.h"

#define IS(identifier, text) tl_equal_ignoring_case(identifier, TL_LITERAL(text))
#define STARTS(identifier, text) tl_starts_with_ignoring_case(identifier, TL_LITERAL(text))

static bool has_quirky_identifier(tl_bytes public_id, tl_bytes system_id) {
    for (const char *const *prefix = tl_quirky_public_prefixes; public_id.length && *prefix;
         prefix++)
        if (tl_starts_with_ignoring_case(public_id, tl_bytes_of(*prefix)))
            return true;
    return IS(public_id, "-//W3O//DTD W3 HTML Strict 3.0//EN//") ||
           IS(public_id, "-/W3C/DTD HTML 4.0 Transitional/EN") || IS(public_id, "HTML") ||
           IS(system_id, "http://www.ibm.com/data/dtd/v11/ibmxhtml1-transitional.dtd");
}

tl_quirks tl_doctype_quirks(tl_bytes content, bool *is_conforming) {
    tl_doctype doctype = tl_read_doctype(content);
    tl_bytes public_id = doctype.public_id, system_id = doctype.system_id;
    *is_conforming = IS(doctype.name, "html") && !public_id.data &&
                     (!system_id.data || tl_equal(system_id, TL_LITERAL("about:legacy-compat")));

    if (doctype.force_quirks || !IS(doctype.name, "html") ||
        has_quirky_identifier(public_id, system_id))
        return TL_QUIRKS;
    if (STARTS(public_id, "-//W3C//DTD HTML 4.01 Frameset//") ||
        STARTS(public_id, "-//W3C//DTD HTML 4.01 Transitional//"))
        return system_id.length ? TL_LIMITED_QUIRKS : TL_QUIRKS;
    if (STARTS(public_id, "-//W3C//DTD XHTML 1.0 Frameset//") ||
        STARTS(public_id, "-//W3C//DTD XHTML 1.0 Transitional//"))
        return TL_LIMITED_QUIRKS;
    return TL_NO_QUIRKS;
}
