"""Which keys an element must have to meet a condition: see core/select/keys.h."""

from tagloom._core.select import ANY_KEY, INITIALS, VALUE_START, KeyKind, Kind, key_of
from tagloom.select._conditions import AllOf, AnyOf, Condition, Test

# How many elements a key of each kind lets through, roughly. A tree has the elements of a name at
# hand, where a stream reads the attributes of each tag anyway.
_IN_TREES = {
    KeyKind.BY_ID: 1,
    KeyKind.BY_CLASS: 10,
    KeyKind.BY_NAME: 1000,
    KeyKind.BY_ATTRIBUTE: 10_000,
}
_IN_STREAMS = _IN_TREES | {
    KeyKind.BY_VALUE_START: 20,
    KeyKind.BY_ATTRIBUTE: 100,
    KeyKind.BY_INITIALS: 500,
}
_NAMES = {KeyKind.BY_NAME: 1}
_SURROUNDINGS = {KeyKind.BY_ID: 1, KeyKind.BY_CLASS: 2, KeyKind.BY_NAME: 3}
_EVERYTHING = (10**9, [ANY_KEY])


def keys_of(condition: Condition, *, streaming: bool) -> list[int]:
    """Return keys of which each element that meets the condition has at least one."""
    return _cover(condition, _IN_STREAMS if streaming else _IN_TREES)[1]


def name_of(condition: Condition) -> int:
    """Return the key of the one name that the condition allows, or ANY_KEY."""
    names = _cover(condition, _NAMES)[1]
    return names[0] if len(names) == 1 else ANY_KEY


def rarest_key(conditions: list[Condition]) -> int:
    """Return the best key that one of the conditions needs, the first among equals; or ANY_KEY."""
    covers = (_cover(condition, _SURROUNDINGS) for condition in conditions)
    single = [(cost, keys) for cost, keys in covers if len(keys) == 1]
    return min(single, key=_cost, default=_EVERYTHING)[1][0]


def _cost(cover: tuple[int, list[int]]) -> int:
    return cover[0]


def _cover(condition: Condition, costs: dict[KeyKind, int]) -> tuple[int, list[int]]:
    match condition:
        case Test():
            for kind, text in _keys_of_test(condition):
                if kind in costs:
                    return costs[kind], [key_of(kind, text)]
        case AllOf(parts) if parts:
            return min([_cover(part, costs) for part in parts], key=_cost)
        case AnyOf(parts):
            covers = [_cover(part, costs) for part in parts]
            if _EVERYTHING not in covers:
                distinct = dict.fromkeys(key for _, keys in covers for key in keys)
                return sum(map(_cost, covers)), list(distinct)
    return _EVERYTHING


def _keys_of_test(test: Test) -> list[tuple[KeyKind, str]]:
    """Return what each element has that passes the test, the rarest first."""
    kind, name, value = test.kind, test.name, test.value
    if kind == Kind.NAME:
        return [(KeyKind.BY_NAME, name)]
    if kind == Kind.WORD and name.lower() == "class":
        return [(KeyKind.BY_CLASS, value)]
    if kind == Kind.EQUALS and name.lower() == "id":
        return [(KeyKind.BY_ID, value)]
    if kind in (Kind.EQUALS, Kind.PREFIX) and len(value) >= VALUE_START:
        return [(KeyKind.BY_VALUE_START, value), (KeyKind.BY_ATTRIBUTE, name)]
    if kind == Kind.ATTRIBUTE_PREFIX and len(name) >= INITIALS:
        return [(KeyKind.BY_INITIALS, name)]
    return [(KeyKind.BY_ATTRIBUTE, name)] if Kind.ATTRIBUTE <= kind <= Kind.LANGUAGE else []
