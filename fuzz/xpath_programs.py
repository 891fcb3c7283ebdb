"""Writes seeded XPath expressions as C, compiled, with the function that xpath.c declares."""

import itertools
import json
import random

from grammar_as_c import write_if_changed
from tagloom.xpath._codes import Type
from tagloom.xpath._parser import Parser
from tagloom.xpath._program import assemble
from xpath_soup import expression

VARIABLES = [("text", Type.STRING), ("nodes", Type.NODES)]
# What comparing with libxml2 leaves out.
RARITIES = [
    "id(//@*) | id(string(/))",
    "//*[lang($text) or has-class('a', $text)]/namespace::*/ancestor-or-self::node()",
    "//@*/following::node()[1] | //@*/preceding::*[2] | //processing-instruction('a') | //o:*",
    "//node()[re:test(., name(), 'i')][re:replace(., $text, '', @a)]",
    "//*[$nodes = .]/@*[string(number(.) div 3) != string(sum($nodes))]",
    "//node()[count(preceding-sibling::*) > count(ancestor::b)][following::a]",
]
PROGRAMS = 256


def as_bytes(text):
    return f"{{(const uint8_t *){json.dumps(text, ensure_ascii=False)}, {len(text.encode())}}}"


def case(number, text):
    rows = assemble(Parser(text, VARIABLES).parse())
    starts = itertools.accumulate((len(row.operands) for row in rows), initial=0)
    operations = [
        f"{{{row.kind:d}, {row.type:d}, {row.axis:d}, {row.test:d}, {row.relation:d}, "
        f"{row.is_constant:d}, {start}, {len(row.operands)}, {row.plain_count}, "
        f"{row.last_position}, 0, {float(row.number)}, {as_bytes(row.text)}}}"
        for row, start in zip(rows, starts, strict=False)
    ]
    operands = [str(operand) for row in rows for operand in row.operands]
    keys = [
        f"operations[{index}].key = tl_key_of({row.key[0]:d}, (tl_bytes){as_bytes(row.key[1])});"
        for index, row in enumerate(rows)
        if row.key
    ]
    return f"""
    case {number}: {{
        static tl_operation operations[] = {{{", ".join(operations)}}};
        static const uint32_t operands[] = {{{", ".join([*operands, "0"])}}};
        {" ".join(keys)}
        return (tl_xpath_program){{operations, operands, {len(rows)}}};
    }}"""


def write_xpath_programs(path):
    rng = random.Random(0)
    texts = RARITIES * 4
    texts += [expression(rng, rng.choice("NNA"), 2) for _ in range(PROGRAMS - len(texts))]
    write_if_changed(
        path,
        f"""#include "xpath/program.h"
tl_xpath_program xpath_program(uint8_t choice) {{
    switch (choice) {{ default: {"".join(itertools.starmap(case, enumerate(texts)))}
    }}
}}
""",
    )
