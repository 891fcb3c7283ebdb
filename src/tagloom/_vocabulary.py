"""Facts about HTML's names, stated once. The build turns them into the C core's tables."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


HEADINGS = _names("h1 h2 h3 h4 h5 h6")
TABLE_SECTIONS = _names("tbody tfoot thead")
TABLE_CELLS = _names("td th")
TABLE_PARTS = TABLE_SECTIONS | TABLE_CELLS | _names("caption col colgroup tr")
RUBY_PARTS = _names("rb rp rt rtc")
FORMATTING = _names("a b big code em font i nobr s small strike strong tt u")
# These put a marker on the list of active formatting elements.
EMBEDDERS = _names("applet marquee object")

VOID = _names(
    "area base basefont bgsound br col embed frame hr img input keygen link meta param source "
    "track wbr"
)
# Their text holds no markup and no references. With scripting on, noscript joins them.
RAW_TEXT = _names("iframe noembed noframes plaintext script style xmp")
ESCAPABLE_RAW_TEXT = _names("textarea title")

# Both tags of these follow the plain rules for a block in the body.
CONTAINERS = _names(
    "address article aside blockquote center details dialog dir div dl fieldset figcaption figure "
    "footer header hgroup main menu nav ol search section summary ul"
)
# Wherever these start, the rules of the head apply.
HEAD_CONTENT = _names("base basefont bgsound link meta noframes script style template title")
# These may name their form in an attribute.
LISTED_CONTROLS = _names("button fieldset input object output select textarea")
FORM_ASSOCIATED = LISTED_CONTROLS | {"img"}

IMPLIED_END = RUBY_PARTS | _names("dd dt li optgroup option p")
THOROUGHLY_IMPLIED_END = IMPLIED_END | (TABLE_PARTS - {"col"})
MAY_STAY_OPEN = IMPLIED_END | TABLE_SECTIONS | TABLE_CELLS | _names("body html tr")
SCOPE_BOUNDARIES = EMBEDDERS | TABLE_CELLS | _names("caption html select table template")
# Content that would land directly in one of these goes before the table instead.
FOSTERING = TABLE_SECTIONS | _names("table tr")
SPECIAL = (
    (CONTAINERS - {"dialog"})
    | HEADINGS
    | VOID
    | RAW_TEXT
    | ESCAPABLE_RAW_TEXT
    | TABLE_PARTS
    | SCOPE_BOUNDARIES
    | _names("body button dd dt form frameset head li listing noscript p pre")
)
# A new list item looks for an open one no further back than these.
LIST_ITEM_BOUNDARIES = SPECIAL - _names("address div p")

# These start tags end SVG and MathML content.
BREAKOUT = HEADINGS | _names(
    "b big blockquote body br center code dd div dl dt em embed head hr i img li listing menu "
    "meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul var"
)
MATHML_TEXT_POINTS = _names("mi mn mo ms mtext")
SVG_HTML_POINTS = _names("desc foreignobject title")

# Readable text breaks lines around these, and leaves out the unrendered ones.
BLOCKS = (
    CONTAINERS
    | HEADINGS
    | TABLE_SECTIONS
    | _names(
        "body caption dd dt form hr html legend li listing optgroup option p plaintext pre table "
        "tr xmp"
    )
)
UNRENDERED = _names("datalist head iframe noembed noframes rp script style template title")
PREFORMATTED = _names("listing plaintext pre textarea xmp")
# Each key becomes a bit, TL_HAS_<KEY>, for the text writer.
TEXT_ROLES = {
    # What they hold is for a browser that cannot show them, or else is a control's value.
    "FALLBACK": _names("audio canvas meter object progress textarea video"),
    # They lie in a line as one piece.
    "INLINE_BLOCK": _names(
        "button canvas embed iframe img input marquee meter object progress select textarea video"
    ),
    "FLOATING_ALIGN": _names("embed iframe img object"),
    "SVG_TEXT": _names("foreignobject text"),
    "SVG_UNDRAWN": _names("desc metadata"),
    "MATHML_ANNOTATION": _names("annotation annotation-xml"),
    # They show only their first child.
    "MATHML_CHOICE": _names("maction semantics"),
}
# A line feed straight after their start tags is ignored.
NEWLINE_IGNORING = _names("listing pre textarea")

# Names that the parser tests one by one, and common ones that deserve a ready atom.
_OTHER_NAMES = _names(
    "abbr acronym bdi bdo circle cite data defs del dfn ellipse g image ins kbd label line "
    "malignmark map mark mask math mglyph mphantom path picture polygon polyline q rect samp "
    "selectedcontent slot stop svg switch symbol time use"
)

SVG_MIXED_CASE_ELEMENTS = _names(
    "altGlyph altGlyphDef altGlyphItem animateColor animateMotion animateTransform clipPath "
    "feBlend feColorMatrix feComponentTransfer feComposite feConvolveMatrix feDiffuseLighting "
    "feDisplacementMap feDistantLight feDropShadow feFlood feFuncA feFuncB feFuncG feFuncR "
    "feGaussianBlur feImage feMerge feMergeNode feMorphology feOffset fePointLight "
    "feSpecularLighting feSpotLight feTile feTurbulence foreignObject glyphRef linearGradient "
    "radialGradient textPath"
)
SVG_MIXED_CASE_ATTRIBUTES = _names(
    "attributeName attributeType baseFrequency baseProfile calcMode clipPathUnits diffuseConstant "
    "edgeMode filterUnits glyphRef gradientTransform gradientUnits kernelMatrix kernelUnitLength "
    "keyPoints keySplines keyTimes lengthAdjust limitingConeAngle markerHeight markerUnits "
    "markerWidth maskContentUnits maskUnits numOctaves pathLength patternContentUnits "
    "patternTransform patternUnits pointsAtX pointsAtY pointsAtZ preserveAlpha "
    "preserveAspectRatio primitiveUnits refX refY repeatCount repeatDur requiredExtensions "
    "requiredFeatures specularConstant specularExponent spreadMethod startOffset stdDeviation "
    "stitchTiles surfaceScale systemLanguage tableValues targetX targetY textLength viewBox "
    "viewTarget xChannelSelector yChannelSelector zoomAndPan"
)
MATHML_MIXED_CASE_ATTRIBUTES = _names("definitionURL")
# On SVG and MathML elements, these attributes belong to the namespace that their prefix names.
NAMESPACED_ATTRIBUTES = _names(
    "xlink:actuate xlink:arcrole xlink:href xlink:role xlink:show xlink:title xlink:type "
    "xml:lang xml:space xmlns xmlns:xlink"
)

# Each becomes a bit, TL_IS_<KEY>, that the core tests a name for.
CATEGORIES = {
    "HEADING": HEADINGS,
    "TABLE_SECTION": TABLE_SECTIONS,
    "TABLE_CELL": TABLE_CELLS,
    "TABLE_PART": TABLE_PARTS,
    "FORMATTING": FORMATTING,
    "EMBEDDER": EMBEDDERS,
    "VOID": VOID,
    "RAW_TEXT": RAW_TEXT,
    "ESCAPABLE_RAW_TEXT": ESCAPABLE_RAW_TEXT,
    "CONTAINER": CONTAINERS,
    "HEAD_CONTENT": HEAD_CONTENT,
    "FORM_ASSOCIATED": FORM_ASSOCIATED,
    "IMPLIED_END": IMPLIED_END,
    "THOROUGHLY_IMPLIED_END": THOROUGHLY_IMPLIED_END,
    "MAY_STAY_OPEN": MAY_STAY_OPEN,
    "SCOPE_BOUNDARY": SCOPE_BOUNDARIES,
    "FOSTERING": FOSTERING,
    "SPECIAL": SPECIAL,
    "LIST_ITEM_BOUNDARY": LIST_ITEM_BOUNDARIES,
    "BREAKOUT": BREAKOUT,
    "MATHML_TEXT_POINT": MATHML_TEXT_POINTS,
    "SVG_HTML_POINT": SVG_HTML_POINTS,
    "BLOCK": BLOCKS,
    "UNRENDERED": UNRENDERED,
    "PREFORMATTED": PREFORMATTED,
    "NEWLINE_IGNORING": NEWLINE_IGNORING,
}

# The known names in the order of their atoms. Atom 0 stands for no name.
KNOWN_NAMES = (
    "",
    *sorted(
        _OTHER_NAMES.union(
            *CATEGORIES.values(), *TEXT_ROLES.values(), map(str.lower, SVG_MIXED_CASE_ELEMENTS)
        )
    ),
)

# A doctype whose public identifier starts with one of these puts the page in quirks mode.
QUIRKY_PUBLIC_PREFIXES = (
    "+//Silmaril//dtd html Pro v0r11 19970101//",
    "-//AS//DTD HTML 3.0 asWedit + extensions//",
    "-//AdvaSoft Ltd//DTD HTML 3.0 asWedit + extensions//",
    *(
        f"-//IETF//DTD HTML{version}//"
        for version in (
            *(
                f"{base}{level}"
                for base in (" 2.0", " 2.0 Strict")
                for level in ("", " Level 1", " Level 2")
            ),
            *(f"{base} Level {level}" for base in ("", " Strict") for level in range(4)),
            *("", " Strict", " 2.1E", " 3", " 3.0", " 3.2", " 3.2 Final"),
        )
    ),
    "-//Metrius//DTD Metrius Presentational//",
    *(
        f"-//Microsoft//DTD Internet Explorer {version} {part}//"
        for version in ("2.0", "3.0")
        for part in ("HTML Strict", "HTML", "Tables")
    ),
    "-//Netscape Comm. Corp.//DTD HTML//",
    "-//Netscape Comm. Corp.//DTD Strict HTML//",
    "-//O'Reilly and Associates//DTD HTML 2.0//",
    "-//O'Reilly and Associates//DTD HTML Extended 1.0//",
    "-//O'Reilly and Associates//DTD HTML Extended Relaxed 1.0//",
    "-//SQ//DTD HTML 2.0 HoTMetaL + extensions//",
    "-//SoftQuad Software//DTD HoTMetaL PRO 6.0::19990601::extensions to HTML 4.0//",
    "-//SoftQuad//DTD HoTMetaL PRO 4.0::19971010::extensions to HTML 4.0//",
    "-//Spyglass//DTD HTML 2.0 Extended//",
    "-//Sun Microsystems Corp.//DTD HotJava HTML//",
    "-//Sun Microsystems Corp.//DTD HotJava Strict HTML//",
    "-//W3C//DTD HTML 3 1995-03-24//",
    "-//W3C//DTD HTML 3.2 Draft//",
    "-//W3C//DTD HTML 3.2 Final//",
    "-//W3C//DTD HTML 3.2//",
    "-//W3C//DTD HTML 3.2S Draft//",
    "-//W3C//DTD HTML 4.0 Frameset//",
    "-//W3C//DTD HTML 4.0 Transitional//",
    "-//W3C//DTD HTML Experimental 19960712//",
    "-//W3C//DTD HTML Experimental 970421//",
    "-//W3C//DTD W3 HTML//",
    "-//W3O//DTD W3 HTML 3.0//",
    "-//WebTechs//DTD Mozilla HTML 2.0//",
    "-//WebTechs//DTD Mozilla HTML//",
)
