"""Changes to a page's bytes, and a search for those that do no harm."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

# Telling harmless splices from harmful ones may cost this many parses, or for a small page this
# many bytes of parsing. That keeps the time linear; what is still in doubt then is not done.
_MOST_TRIALS = 48
_MOST_TRIAL_BYTES = 1 << 24


class Splice(NamedTuple):
    """Replaces the bytes from `start` to `end`."""

    start: int
    end: int
    data: bytes = b""


def splice(page: bytes, splices: Iterable[Splice]) -> bytes:
    """Makes splices that come in source order and do not overlap."""
    result = bytearray()  # A list of the pieces would take many times the memory.
    done = 0
    for start, end, data in splices:
        result += page[done:start]
        result += data
        done = end
    result += page[done:]
    return bytes(result)


def splice_harmless(
    page: bytes, splices: Sequence[Splice], outcome: Callable[[bytes], object]
) -> bytes:
    """Makes those splices that leave `outcome` equal, halving any group that does not."""
    if not splices:
        return page
    expected = outcome(page)
    harmless: list[Splice] = []
    in_doubt = [splices]
    for _ in range(max(_MOST_TRIALS, _MOST_TRIAL_BYTES // (len(page) + 1))):
        if not in_doubt:
            break
        group = in_doubt.pop()
        if outcome(splice(page, [*harmless, *group])) == expected:
            harmless += group
        elif half := len(group) // 2:
            in_doubt += group[half:], group[:half]
    return splice(page, harmless)
