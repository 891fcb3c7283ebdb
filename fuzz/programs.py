"""Writes seeded selectors as C, compiled, with the two functions that harness.h declares."""

import random

from grammar_as_c import literal, write_if_changed
from tagloom.select._parser import Parser
from tagloom.select._program import Assembler

PROGRAMS = 64
STREAMING_SELECTORS = 3

NAMES = ["*", "*", "*", "a", "b", "p", "div", "td", "li", "option", "x-a", "foreignObject", "body"]
TESTS = [
    *("", "", "", "", ".a", "#\\31 ", "[id]", "[type=HIDDEN]", "[a~=b i]", "[a|=b]", "[title^=a]"),
    *("[title$=d]", "[title*='&']", "[viewBox]", ":root", ":lang(en)", ":first-child", ":link"),
    *(":nth-child(2n+1)", ":nth-of-type(2)", ":not({})", ":is({}, {})", ":nth-child(2 of {})"),
]
TREE_TESTS = [
    *(":empty", ":last-child", ":only-of-type", ":nth-last-child(-n+2 of {})", ":has({})"),
    *(":has(> {})", ":has(+ {})", ":has(~ {})", ":checked", ":disabled"),
]


def selector(rng, tests, is_nested=False):
    def compound():
        test = rng.choice([t for t in tests if not (is_nested and "{" in t)])
        inner = [selector(rng, tests, True) for _ in range(test.count("{"))]
        return rng.choice(NAMES) + test.format(*inner)

    steps = rng.choices([" ", " ", " > ", " + ", " ~ "], k=rng.choice((0, 0, 1, 1, 2)))
    return compound() + "".join(step + compound() for step in steps)


def program(name, selectors, streaming):
    assembler = Assembler()
    entries = [Parser(text, assembler, streaming=streaming).compile() for text in selectors]
    tests = [
        f"{{.kind = {test.kind:d}, .folding = {test.folding:d}, .if_true = {if_true}, "
        f".if_false = {if_false}, .operand = {test.operand}, .barrier = {test.barrier}, "
        f".name = {literal(test.name)}, .value = {literal(test.value)}, "
        f".step = {test.step}, .first = {test.first}}}"
        for test, if_true, if_false in assembler.branches
    ]
    return f"""
static tl_test {name}_tests[] = {{{", ".join(["{0}", "{0}", *tests])}}};
static const uint32_t {name}_entries[] = {literal(entries)};
static const tl_program {name} = {{{name}_tests, {len(tests) + 2}, {name}_entries, {len(entries)}}};
"""


def family(kind, tests, count):
    rng = random.Random(kind)
    names = [f"{kind}_{number}" for number in range(PROGRAMS)]
    programs = (
        program(name, [selector(rng, tests) for _ in range(count)], kind == "streaming")
        for name in names
    )
    return f"""{"".join(programs)}
const tl_program *{kind}_program(size_t choice) {{
    static const tl_program *const programs[] = {{{", ".join(f"&{name}" for name in names)}}};
    const tl_program *program = programs[choice % {PROGRAMS}];
    for (size_t i = TL_FIRST_TEST; i < program->test_count; i++)
        ((tl_test *)program->tests)[i].atom = tl_known_name(program->tests[i].name);
    return program;
}}
"""


def write_programs(path):
    write_if_changed(
        path,
        '#include "select/program.h"\n'
        + family("tree", TESTS + TREE_TESTS, 1)
        + family("streaming", TESTS, STREAMING_SELECTORS),
    )
