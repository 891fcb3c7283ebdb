"""Write the C core's tables from the package's Python data.

Usage: generate_tables.py VOCABULARY ERROR_CODES HEADER SOURCE
"""

import html.entities
import random
import runpy
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

NAME_SLOT_BITS = 12
ENTITY_SLOTS = 8192


def identifier(name: str) -> str:
    return name.upper().replace("-", "_")


def literal(text: str) -> str:
    escaped = (chr(b) if chr(b).isalnum() and b < 128 else f"\\{b:03o}" for b in text.encode())
    return '"' + "".join(escaped) + '"'


def enum(members: Iterable[str], tag: str = "") -> str:
    return f"enum {tag} {{\n" + "".join(f"    {member},\n" for member in members) + "};\n"


def array(declaration: str, items: Iterable[object]) -> str:
    return f"const {declaration} = {{\n" + "".join(f"    {item},\n" for item in items) + "};\n"


def name_key(name: str) -> int:
    """A name's first and last eight bytes as one number, as in tl_known_name."""
    data = name.encode()
    tail = int.from_bytes(data[-8:], "little") if len(data) > 8 else 0
    return int.from_bytes(data[:8], "little") + 3 * tail


def perfect_hash(names: Sequence[str]) -> tuple[int, dict[int, int]]:
    """Find a multiplier that gives every name a slot of its own."""
    candidates = random.Random(0)
    while True:
        multiplier = candidates.getrandbits(64) | 1
        slots = {
            (name_key(name) * multiplier % 2**64) >> (64 - NAME_SLOT_BITS): atom
            for atom, name in enumerate(names)
        }
        if len(slots) == len(names):
            return multiplier, slots


def entity_slots(names: Sequence[str]) -> dict[int, int]:
    """Place each entity's number, from 1, by linear probing."""
    slots: dict[int, int] = {}
    for number, name in enumerate(names, 1):
        slot = 0
        for byte in name.encode():
            slot = (slot * 31 + byte) % ENTITY_SLOTS
        while slot in slots:
            slot = (slot + 1) % ENTITY_SLOTS
        slots[slot] = number
    return slots


def designated(slots: dict[int, int]) -> list[str]:
    return [f"[{slot}] = {value}" for slot, value in sorted(slots.items())]


def header(vocabulary: dict[str, Any], codes: Iterable[str], multiplier: int) -> str:
    names = vocabulary["KNOWN_NAMES"]
    bits = (f"TL_IS_{key} = 1 << {bit}" for bit, key in enumerate(vocabulary["CATEGORIES"]))
    return "\n".join(
        [
            "#pragma once\n#include <stdint.h>\n",
            enum(["TL_NO_NAME", *(f"TL_{identifier(n)}" for n in names[1:]), "TL_KNOWN_NAMES"]),
            enum(bits),
            enum(f"TL_HAS_{key} = 1 << {bit}" for bit, key in enumerate(vocabulary["TEXT_ROLES"])),
            enum((f"TL_ERROR_{identifier(code)}" for code in codes), "tl_error_code"),
            f"#define TL_NAME_MULTIPLIER UINT64_C({multiplier})",
            f"#define TL_NAME_SLOT_BITS {NAME_SLOT_BITS}",
            f"#define TL_LONGEST_KNOWN_NAME {max(map(len, names))}",
            f"#define TL_ENTITY_SLOTS {ENTITY_SLOTS}",
            f"#define TL_LONGEST_ENTITY {max(map(len, html.entities.html5))}",
            "typedef struct { char text[27]; uint8_t length; uint32_t categories; } tl_name_facts;",
            "typedef struct { char name[TL_LONGEST_ENTITY + 1]; char utf8[7]; } tl_entity;",
            "extern const tl_name_facts tl_known_names[TL_KNOWN_NAMES];",
            "extern const uint8_t tl_known_text_roles[TL_KNOWN_NAMES];",
            "extern const uint8_t tl_name_slots[1 << TL_NAME_SLOT_BITS];",
            "extern const char *const tl_svg_element_names[TL_KNOWN_NAMES];",
            "extern const tl_entity tl_entities[];",
            "extern const uint16_t tl_entity_slots[TL_ENTITY_SLOTS];",
            "extern const uint16_t tl_c1_replacements[32];",
            "/* These lists end with a null pointer. */",
            "extern const char *const tl_svg_attribute_names[];",
            "extern const char *const tl_mathml_attribute_names[];",
            "extern const char *const tl_quirky_public_prefixes[];\n",
        ]
    )


def source(vocabulary: dict[str, Any], name_slots: dict[int, int]) -> str:
    def bits(name: str, sets: str, prefix: str) -> str:
        keys = [key for key, members in vocabulary[sets].items() if name in members]
        return " | ".join(prefix + key for key in keys) or "0"

    def facts(name: str) -> str:
        return f"{{{literal(name)}, {len(name)}, {bits(name, 'CATEGORIES', 'TL_IS_')}}}"

    def strings(name: str, key: str) -> str:
        return array(f"char *const {name}[]", [*map(literal, sorted(vocabulary[key])), 0])

    entities = html.entities.html5
    svg_names = sorted(vocabulary["SVG_MIXED_CASE_ELEMENTS"])
    c1 = (ord(bytes([code]).decode("cp1252", "ignore") or chr(code)) for code in range(0x80, 0xA0))
    return "\n".join(
        [
            '#include "tables.h"\n',
            '_Static_assert(TL_KNOWN_NAMES <= 256, "a slot holds an atom in one byte");\n',
            array("tl_name_facts tl_known_names[]", map(facts, vocabulary["KNOWN_NAMES"])),
            array(
                "uint8_t tl_known_text_roles[]",
                (bits(name, "TEXT_ROLES", "TL_HAS_") for name in vocabulary["KNOWN_NAMES"]),
            ),
            array("uint8_t tl_name_slots[1 << TL_NAME_SLOT_BITS]", designated(name_slots)),
            array(
                "char *const tl_svg_element_names[TL_KNOWN_NAMES]",
                (f"[TL_{identifier(name)}] = {literal(name)}" for name in svg_names),
            ),
            array(
                "tl_entity tl_entities[]",
                (f"{{{literal(name)}, {literal(text)}}}" for name, text in entities.items()),
            ),
            array(
                "uint16_t tl_entity_slots[TL_ENTITY_SLOTS]", designated(entity_slots([*entities]))
            ),
            array("uint16_t tl_c1_replacements[32]", c1),
            strings("tl_svg_attribute_names", "SVG_MIXED_CASE_ATTRIBUTES"),
            strings("tl_mathml_attribute_names", "MATHML_MIXED_CASE_ATTRIBUTES"),
            strings("tl_quirky_public_prefixes", "QUIRKY_PUBLIC_PREFIXES"),
        ]
    )


def main(vocabulary_path: str, codes_path: str, header_path: str, source_path: str) -> None:
    vocabulary = runpy.run_path(vocabulary_path)
    codes = runpy.run_path(codes_path)["ERROR_CODES"]
    multiplier, name_slots = perfect_hash(vocabulary["KNOWN_NAMES"])
    Path(header_path).write_text(header(vocabulary, codes, multiplier), encoding="ascii")
    Path(source_path).write_text(source(vocabulary, name_slots), encoding="ascii")


if __name__ == "__main__":
    main(*sys.argv[1:])
