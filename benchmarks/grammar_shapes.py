"""Documents that make a naive grammar engine quadratic: SHAPES[name](n) gives about n bytes.

Each "Z" is payload, which the tree must keep.
"""

from collections.abc import Callable


def _halves(opening: bytes, first: bytes, middle: bytes, second: bytes) -> Callable[[int], bytes]:
    """Two units, each repeated to half the size. A "%d" in one takes a running number."""

    def repeat(unit: bytes, size: int) -> bytes:
        count = size // len(unit)
        return b"".join(unit.replace(b"%d", b"%d" % number) for number in range(count))

    return lambda size: opening + repeat(first, size // 2) + middle + repeat(second, size // 2)


SHAPES = {
    # Each token would close the whole stack, and still not be accepted.
    "stray_end_tags": _halves(b"", b"<div>Z", b"", b"</section>Z</ul></td>"),
    "stray_start_tags": _halves(b"", b"<div>Z", b"", b"<td>Z<body><col>"),
    "stray_unknown_names": _halves(b"", b"<span>Z", b"", b"</x%d>Z"),
    "unknown_names_behind_a_cell": _halves(b"", b"<x%d><i>", b"<table><td>", b"<b></x%d>Z"),
    # The stack changes between the failures.
    "failures_while_growing": _halves(b"", b"<div>Z", b"", b"<div></ul>Z"),
    "failures_while_shrinking": _halves(b"", b"<div>ZZZZZZZ", b"", b"</div></ul>Z"),
    "failures_at_two_depths": _halves(
        b"", b"<div>Z", b"", b"<object>" + b"<i>" * 9 + b"</ul></object></ul>Z"
    ),
    # The chains succeed.
    "one_long_chain": _halves(b"<section>", b"<span>Z", b"</section>", b"<b>Z"),
    "chains_of_start_tags": _halves(b"", b"<table><td>Z", b"", b"<td>Z</table>"),
    "exclusions_through_a_deep_stack": _halves(b"<p><button>", b"<b>Z", b"", b"<div></div>Z"),
}
