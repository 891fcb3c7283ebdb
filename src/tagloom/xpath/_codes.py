"""The numbers of core/xpath/program.h and core/select/keys.h. A test holds the two together."""

from enum import IntEnum

DEEPEST = 200


class Type(IntEnum):
    NODES = 0
    STRING = 1
    NUMBER = 2
    BOOLEAN = 3


class Kind(IntEnum):
    LITERAL = 0
    VARIABLE = 1
    ONCE = 2
    CONVERT = 3
    CALLBACK = 4
    CONTEXT = 5
    ROOT = 6
    PATH = 7
    STEP = 8
    FILTER = 9
    UNION = 10
    ID = 11
    ATTRIBUTE = 12
    NAME = 13
    CONCAT = 14
    BEFORE = 15
    AFTER = 16
    SUBSTRING = 17
    NORMALIZE_SPACE = 18
    TRANSLATE = 19
    POSITION = 20
    LAST = 21
    COUNT = 22
    SUM = 23
    LEAST = 24
    GREATEST = 25
    LENGTH = 26
    ADD = 27
    SUBTRACT = 28
    MULTIPLY = 29
    DIVIDE = 30
    MODULO = 31
    FLOOR = 32
    CEILING = 33
    ROUND = 34
    AND = 35
    OR = 36
    NOT = 37
    COMPARE = 38
    COMPARE_ANY = 39
    AMONG = 40
    DIFFER = 41
    STARTS_WITH = 42
    CONTAINS = 43
    HAS_WORD = 44
    HAS_CLASS = 45


class Axis(IntEnum):
    SELF = 0
    ATTRIBUTE = 1
    NAMESPACE = 2
    CHILD = 3
    DESCENDANT = 4
    DESCENDANT_OR_SELF = 5
    FOLLOWING_SIBLING = 6
    FOLLOWING = 7
    PARENT = 8
    ANCESTOR = 9
    ANCESTOR_OR_SELF = 10
    PRECEDING_SIBLING = 11
    PRECEDING = 12


class Test(IntEnum):
    ANY_NODE = 0
    ANY_TEXT = 1
    ANY_COMMENT = 2
    ANY_INSTRUCTION = 3
    NAMED_INSTRUCTION = 4
    ANY_NAME = 5
    PREFIXED = 6
    NAMED = 7


class Key(IntEnum):
    NAME = 0
    CLASS = 1
    ID = 2
    ATTRIBUTE = 3


class Outcome(IntEnum):
    LESS = 1
    EQUAL = 2
    GREATER = 4
    UNORDERED = 8
