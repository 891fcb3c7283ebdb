"""Writes the shipped grammars as C, for programs that run the core without Python.

The file defines `const tl_grammar *shipped_grammar(size_t number, tl_syntax *syntax)`, which gives
NULL past the last one. The first call for a grammar allocates, and that must not be made to fail.
"""

import json
import sys
from pathlib import Path

from tagloom.grammar import Grammar
from tagloom.grammar._files import SHIPPED


def literal(value):
    if isinstance(value, str):
        return f"{{(const uint8_t *){json.dumps(value)}, {len(value)}}}"
    if isinstance(value, int):
        return f"{value:d}u"
    return "{" + ", ".join(map(literal, value)) + "}"


def case(number, tables):
    symbols, definitions = range(len(tables.symbols)), range(len(tables.definitions))
    rankings, candidates = [], []
    for row in tables.rankings:
        rankings.append((len(candidates), len(row.starts), row.rule))
        candidates += row.starts
    end_ranks = [row.end_ranks.get(d, 0xFFFF) for row in tables.rankings for d in definitions]
    delimiters = tables.delimiters or [("", "", "", 0, 0)]
    arrays = {
        "tl_symbol symbols": tables.symbols,
        "tl_definition definitions": tables.definitions,
        "tl_model models": [row[:-1] for row in tables.models],
        "tl_fit fits": [row.fits.get(s, (0, 0)) for row in tables.models for s in symbols],
        "tl_ranking rankings": rankings,
        "uint16_t candidates": candidates,
        "uint16_t end_ranks": end_ranks,
    }
    return f"""
    case {number}: {{
        {" ".join(f"static {name}[] = {literal(rows)};" for name, rows in arrays.items())}
        static const tl_bytes names[] = {literal(tables.names)};
        static const tl_delimiter delimiters[] = {literal(delimiters)};
        static tl_marks marks;
        static tl_grammar grammar = {{
            {len(symbols)}, {len(definitions)}, {", ".join(name.split()[1] for name in arrays)},
            .reporting_exclusions = {tables.reporting_exclusions}u,
            .exclusion_rules = {literal(tables.exclusion_rules or [0])},
            .last_resort_rule = {tables.last_resort_rule},
            .fragment_model = {tables.fragment_model},
            .chooser_rule = {tables.chooser_rule},
            .language_attribute = {literal(tables.language_attribute)},
            .markup_language = {literal(tables.markup_language)},
        }};
        for (size_t i = grammar.names.highest; i < {len(tables.names)}; i++)
            tl_grammar_add_name(&grammar, names[i]);
        syntax->keep_case = {tables.keeps_case:d};
        tl_bytes fence = {literal(tables.fence)};
        tl_use_marks(syntax, &marks, delimiters, {len(tables.delimiters)}, fence);
        return &grammar;
    }}"""


def write_if_changed(path, text):
    """Leaves an unchanged file alone, so that it is not compiled again."""
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def write_grammars(path):
    tables = (Grammar.load(name)._compilation.tables for name in SHIPPED)
    text = (
        '#include "slippers/grammar.h"\n'
        "const tl_grammar *shipped_grammar(size_t number, tl_syntax *syntax) {\n"
        f"    switch (number) {{{''.join(case(*pair) for pair in enumerate(tables))}\n    }}\n"
        "    return NULL;\n}\n"
    )
    write_if_changed(path, text)


if __name__ == "__main__":
    write_grammars(Path(sys.argv[1]))
