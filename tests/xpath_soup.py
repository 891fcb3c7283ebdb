"""Seeded XPath expressions of every type, over the names and values that tag soup has."""

NAMES = ["a", "b", "p", "div", "td", "tr", "li", "option", "body", "svg", "foreignObject", "nobr"]
TESTS = [*NAMES, *["*"] * 8, *["node()"] * 3, "text()", "text()", "comment()"]
ATTRIBUTES = ["@id", "@class", "@href", "@a", "@*", "@type", "@title", "@viewBox"]
AXES = [
    *("", "", "", "self::", "parent::", "descendant::", "descendant-or-self::", "ancestor::"),
    *("ancestor-or-self::", "following-sibling::", "preceding-sibling::", "following::"),
    "preceding::",
]
STRINGS = ["''", "'a'", "'b'", "'x'", "' '", "'1'", "'a b'", "'é'", "' 2 '", "'-1.5'", "'hidden'"]
# A letter in braces stands for an expression: Nodes, String, number (Figure), Boolean or Any.
FORMS = {
    "N": ["{P}", "{P}", "{P}", "{P}", "({N} | {N})", "({N})[{C}]", "({N})[{C}]/@*"],
    "S": [
        *("string({N})", "string({B})", "string(count({N}))", "name({N})", "local-name({N})"),
        *("concat({T}, {T}, {T})", "substring({T}, {F})", "substring({T}, {F}, {F})"),
        *("substring-before({T}, {T})", "substring-after({T}, {T})", "normalize-space({T})"),
        *("translate({T}, {T}, {T})", "normalize-space()", "string()", "name()"),
    ],
    "F": [
        *("count({N})", "count({N})", "sum({N})", "string-length({T})", "string-length()"),
        *("number({A})", "({A} + {F})", "({F} - {A})", "({F} * {F})", "({F} div {F})", "-{F}"),
        *("({F} mod {F})", "floor({F})", "ceiling({F})", "round({F})", "{F} + {F} * {F}"),
    ],
    "B": [
        *(f"({{A}} {sign} {{A}})" for sign in ("=", "=", "=", "!=", "!=", "<", "<=", ">", ">=")),
        *("({A} and {A})", "({A} or {A} and {A} or {A})", "not({A})", "boolean({A})"),
        *("contains({T}, {T})", "starts-with({T}, {T})", "(@id = {S})", "(@class != {S})"),
        "contains(concat(' ', normalize-space(@class), ' '), ' a ')",
    ],
    "A": ["{N}", "{N}", "{S}", "{F}", "{B}"],
    "T": ["{S}", "{N}"],  # libxml2 does not write fractions as the standard says
    "C": [
        *("1", "1", "2", "last()", "last() - 1", "position() < 3", "position() mod 2 = 0"),
        *("position() > 1", "position() = {F}", "{F}", "{N}", "{N}", "{B}", "{B}", "{B}"),
    ],
}
LEAVES = {
    "N": [".", "..", "*", "text()", "@id", "@class", "@*", "//b", "/*", "node()"],
    "S": STRINGS,
    "F": ["0", "1", "2", "3", "1.5", ".5"],
    "B": ["true()", "false()"],
}


def mixed_page(rng, tags):
    """Unlike tag soup, it has most of the names and values that the expressions ask for."""

    def tag():
        attributes = rng.sample(
            [name[1:] for name in ATTRIBUTES if name != "@*"], rng.randint(0, 2)
        )
        start = " ".join([rng.choice(NAMES), *(f"{a}={rng.choice(STRINGS)}" for a in attributes)])
        return rng.choice([f"<{start}>", f"<{start}>", f"</{rng.choice(NAMES)}>", "<!--a-->"])

    return "<table><td>" + "".join(tag() + rng.choice(STRINGS)[1:-1] for _ in range(tags))


def path(rng, depth):
    text = rng.choice(["//", "//", "//", ".//", "", "", "/"])
    for index in range(rng.choice((1, 1, 2, 2, 3))):
        text += rng.choice(["/", "/", "/", "//"]) * bool(index)
        text += rng.choice(AXES) + rng.choice(TESTS)
        for _ in range(rng.choice((0, 0, 1, 1, 2))):
            text += f"[{expression(rng, 'C', depth - 1)}]"
    endings = [
        "",
        "",
        "",
        "/..",
        *("/@*/" + axis + "node()" for axis in ("parent::", "ancestor::")),
    ]
    return text + rng.choice(
        [*endings, "/" + rng.choice(ATTRIBUTES), "//" + rng.choice(ATTRIBUTES)]
    )


def expression(rng, kind="A", depth=3):
    if kind == "P":
        return path(rng, depth)
    if kind in LEAVES and (depth <= 0 or (kind != "N" and rng.random() < 0.25)):
        return rng.choice(LEAVES[kind])
    first, *rest = rng.choice(FORMS[kind]).split("{")
    deeper = depth - (kind in LEAVES and (bool(first) or len(rest) > 1))
    return first + "".join(expression(rng, part[0], deeper) + part[2:] for part in rest)
