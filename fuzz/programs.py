"""Writes seeded selectors as C, compiled, with the two functions that harness.h declares."""

import random

from grammar_as_c import literal, write_if_changed
from tagloom.select import lay_out

PROGRAMS = 64
STREAMING_SELECTORS = 3

NAMES = ["*", "*", "*", "a", "b", "p", "div", "td", "li", "option", "x-a", "foreignObject", "body"]
TESTS = [
    *("", "", "", "", ".a", "#\\31 ", "[id]", "[type=HIDDEN]", "[a~=b i]", "[a|=b]", "[title^=a]"),
    *("[title$=d]", "[title*='&']", "[viewBox]", ":root", ":lang(en)", ":first-child", ":link"),
    *(":nth-child(2n+1)", ":nth-of-type(2)", ":not({})", ":is({}, {})", ":nth-child(2 of {})"),
    *("[a!=b]", "[href^='http://example.']", ":-tagloom-attribute-prefix(ti)"),
]
TREE_TESTS = [
    *(":empty", ":last-child", ":only-of-type", ":nth-last-child(-n+2 of {})", ":has({})"),
    *(":has(> {})", ":has(+ {})", ":has(~ {})", ":checked", ":disabled", ":contains(a)"),
    ":contains('b c')",
]
STARTS = [*[""] * 20, "> ", "+ ", "~ "]
# Most tag soup has a match for these, so an early stop has something to get wrong.
BROAD = ["body *", "body > * + *", "b *", "* > p", "body :last-child", "td", "body * *:empty"]
BROAD += ["~ *", "~ * *", "~ * + *"]
ENDS = [*[""] * 12, "::text", " ::text", "::attr(id)"]


def selector(rng, tests, is_nested=False):
    def compound():
        test = rng.choice([t for t in tests if not (is_nested and "{" in t)])
        inner = [selector(rng, tests, True) for _ in range(test.count("{"))]
        return rng.choice(NAMES) + test.format(*inner)

    steps = rng.choices([" ", " ", " > ", " + ", " ~ "], k=rng.choice((0, 0, 1, 1, 2)))
    return compound() + "".join(step + compound() for step in steps)


def program(name, selectors, streaming):
    layout = lay_out(selectors, streaming=streaming, gives_values=not streaming)
    tests = [
        f"{{.kind = {test.kind:d}, .folding = {test.folding:d}, .if_true = {if_true}, "
        f".if_false = {if_false}, .operand = {test.operand}, .barrier = {test.barrier}, "
        f".relation = {layout.relations.get((test.kind, test.operand, test.barrier), 0)}, "
        f".name = {literal(test.name)}, .value = {literal(test.value)}, "
        f".step = {test.step}, .first = {test.first}}}"
        for test, if_true, if_false in layout.branches
    ]
    clauses = [
        "{" + ", ".join(f".{field} = {value}u" for field, value in clause._asdict().items()) + "}"
        for clause in layout.clauses
    ]
    return f"""
static tl_test {name}_tests[] = {{{", ".join(["{0}", "{0}", *tests])}}};
static const tl_clause {name}_clauses[] = {{{", ".join([*clauses, "{0}"])}}};
static tl_program {name} = {{
    .tests = {name}_tests, .test_count = {len(tests) + 2},
    .clauses = {name}_clauses, .clause_count = {len(clauses)},
    .streams = {streaming:d}, .selector_count = {layout.selector_count},
    .relation_count = {len(layout.relations)},
    .depth = {layout.depth}u, .siblings = {layout.siblings}u}};
"""


def query(rng):
    def alternative():
        return rng.choice(STARTS) + selector(rng, TESTS + TREE_TESTS) + rng.choice(ENDS)

    if rng.random() < 0.25:
        return rng.choice(BROAD) + rng.choice(ENDS[-6:])
    return ", ".join(alternative() for _ in range(rng.choice((1, 1, 1, 2, 10))))


def family(kind, make_selectors):
    rng = random.Random(kind)
    names = [f"{kind}_{number}" for number in range(PROGRAMS)]
    programs = (program(name, make_selectors(rng), kind == "streaming") for name in names)
    return f"""{"".join(programs)}
static tl_program *const {kind}_programs[] = {{{", ".join(f"&{name}" for name in names)}}};

/* Their tables last for ever, so they are made before any job's allocations are counted. */
__attribute__((constructor)) static void prepare_{kind}_programs(void) {{
    for (size_t i = 0; i < {PROGRAMS}; i++)
        tl_program_prepare({kind}_programs[i]);
}}

const tl_program *{kind}_program(size_t choice) {{
    return {kind}_programs[choice % {PROGRAMS}];
}}
"""


def write_programs(path):
    write_if_changed(
        path,
        '#include "select/program.h"\n'
        + family("tree", lambda rng: [query(rng)])
        + family(
            "streaming", lambda rng: [selector(rng, TESTS) for _ in range(STREAMING_SELECTORS)]
        ),
    )
