"""A schema's fields: checked, compiled and filled in."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from tagloom._core.dom import Container, elements_of, first_value_of, values_of
from tagloom._core.select import Program
from tagloom.select import SelectorError, compile_selector

Schema: TypeAlias = Mapping[str, "str | Sequence[str | Schema]"]

DEEPEST_SCHEMA = 50


class Field(NamedTuple):
    name: str
    selector: str
    program: Program
    is_list: bool
    inner: "tuple[Field, ...] | None"  # the fields of each match's record


def compile_schema(schema: object, path: tuple[str, ...] = ()) -> tuple[Field, ...]:
    if not isinstance(schema, Mapping):
        raise TypeError(f"a schema maps names to selectors; it cannot be {type(schema).__name__}")
    if len(path) >= DEEPEST_SCHEMA:
        raise ValueError(f"field {path[0]!r}: a schema may nest at most {DEEPEST_SCHEMA} deep")
    return tuple(_compile_field(name, given, path) for name, given in schema.items())


def _compile_field(name: object, given: object, path: tuple[str, ...]) -> Field:
    label = f"field {'.'.join([*path, str(name)])!r}"
    if not isinstance(name, str):
        raise TypeError(f"{label}: a name is a str, not {type(name).__name__}")
    match given:
        case str(selector) | [str(selector)]:
            inner = None
        case [str(selector), Mapping() as schema]:
            inner = compile_schema(schema, (*path, name))
        case _:
            raise TypeError(
                f"{label} must be a selector, a list of one selector, or a pair of a selector "
                f"and a schema; this {type(given).__name__} is none of them"
            )
    try:
        program = compile_selector(selector, inner is None)
    except SelectorError as error:
        raise SelectorError(f"{label}: {error.reason}", selector, error.position) from None
    return Field(name, selector, program, not isinstance(given, str), inner)


def schema_of(fields: tuple[Field, ...]) -> dict[str, Any]:
    def written(field: Field) -> object:
        if field.inner is not None:
            return field.selector, schema_of(field.inner)
        return [field.selector] if field.is_list else field.selector

    return {field.name: written(field) for field in fields}


def record_of(node: Container, fields: tuple[Field, ...]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for name, _, program, is_list, inner in fields:
        if not is_list:
            record[name] = first_value_of(node, program)
        elif inner is None:
            record[name] = values_of(node, program)
        else:
            record[name] = [record_of(match, inner) for match in elements_of(node, program)]
    return record
