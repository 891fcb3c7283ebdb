"""Where a sentence was written, and the error that points there."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Rule:
    """A sentence of a grammar, without its comment."""

    file: str
    line: int
    sentence: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.sentence}"


class GrammarError(ValueError):
    """A grammar cannot be read or compiled."""

    def __init__(self, file: str, line: int, cause: str) -> None:
        super().__init__(file, line, cause)
        self.file = file
        self.line = line
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.cause}"


def fault(rule: Rule, cause: str) -> GrammarError:
    return GrammarError(rule.file, rule.line, cause)
