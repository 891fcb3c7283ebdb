"""What each type of input makes of its value attribute: the value sanitization algorithms of
https://html.spec.whatwg.org/#states-of-the-type-attribute"""

import calendar
import math
import re
from collections.abc import Callable
from decimal import ROUND_FLOOR, Decimal

from tagloom import Element
from tagloom.data._elements import SPACE

_NUMBER = re.compile(r"-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,4})?", re.ASCII)
_MONTH = r"(?P<year>\d{4,6})-(?P<month>0[1-9]|1[0-2])"
_DATE = rf"{_MONTH}-(?P<day>\d\d)"
_TIME = r"(?P<minutes>(?:[01]\d|2[0-3]):[0-5]\d)(?P<seconds>:[0-5]\d(?:\.\d{1,3})?)?"
_WEEK = r"(?P<year>\d{4,6})-W(?P<week>\d\d)"
_HEX_COLOR = re.compile(r"#(?:[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_YEARS_PER_CYCLE = 400


def sanitized(kind: str, element: Element) -> str:
    return _SANITIZERS.get(kind, _one_line)(element.get("value", ""), element)


def _one_line(value: str, element: Element) -> str:
    return value.replace("\r", "").replace("\n", "")


def _url(value: str, element: Element) -> str:
    return _one_line(value, element).strip(SPACE)


def _email(value: str, element: Element) -> str:
    addresses = value.split(",") if "multiple" in element else [value]
    return ",".join(_url(address, element) for address in addresses)


def _decimal(text: str | None) -> Decimal | None:
    return (
        Decimal(text) if text and _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None
    )


def _number(value: str, element: Element) -> str:
    return "" if _decimal(value) is None else value


def _range(value: str, element: Element) -> str:
    def attribute(name: str, default: Decimal) -> Decimal:
        number = _decimal(element.get(name))
        return default if number is None else number

    least = attribute("min", Decimal(0))
    most = max(least, attribute("max", Decimal(100)))
    number = min(max(attribute("value", (least + most) / 2), least), most)
    if element.get("step", "").lower() != "any":
        step = attribute("step", Decimal(1))
        step = step if step > 0 else Decimal(1)
        base = attribute("min", attribute("value", Decimal(0)))
        steps = ((number - base) / step + Decimal("0.5")).to_integral_value(ROUND_FLOOR)
        nearest = [base + (steps + offset) * step for offset in (0, -1, 1)]
        number = next((each for each in nearest if least <= each <= most), number)
    return format(number.normalize() + 0, "f")


def _color(value: str, element: Element) -> str:
    value = value.strip(SPACE).lower()
    if not _HEX_COLOR.fullmatch(value):
        return "#000000"
    return value[:7] if len(value) > 5 else "#" + "".join(2 * digit for digit in value[1:4])


def _moment(pattern: str, value: str) -> re.Match[str] | None:
    """The parts of a date or a time, if there is such a one."""
    match = re.fullmatch(pattern, value, re.ASCII)
    if match is None or "year" not in (parts := match.groupdict()):
        return match
    # The calendar repeats, and Python's ends at 9999.
    year = 2000 + int(parts["year"]) % _YEARS_PER_CYCLE
    if "week" in parts:
        is_long = calendar.THURSDAY in (
            calendar.weekday(year, 1, 1),
            calendar.weekday(year, 12, 31),
        )
        number, last = int(parts["week"]), 52 + is_long
    else:
        number, last = int(parts.get("day", 1)), calendar.monthrange(year, int(parts["month"]))[1]
    return match if int(parts["year"]) and 1 <= number <= last else None


def _kept_if(pattern: str) -> Callable[[str, Element], str]:
    return lambda value, element: value if _moment(pattern, value) else ""


def _local_time(value: str, element: Element) -> str:
    if not (parts := _moment(f"{_DATE}[T ]{_TIME}", value)):
        return ""
    seconds = (
        re.sub(r"\.0*$|(?<=[1-9])0+$", "", parts["seconds"]) if "." in value else parts["seconds"]
    )
    seconds = "" if seconds in (None, ":00") else seconds
    return f"{int(parts['year']):04}-{parts['month']}-{parts['day']}T{parts['minutes']}{seconds}"


_SANITIZERS: dict[str, Callable[[str, Element], str]] = {
    "url": _url,
    "email": _email,
    "number": _number,
    "range": _range,
    "color": _color,
    "date": _kept_if(_DATE),
    "month": _kept_if(_MONTH),
    "week": _kept_if(_WEEK),
    "time": _kept_if(_TIME),
    "datetime-local": _local_time,
}
# The types whose value is not text that a user types, and so has no direction.
UNDIRECTED = (_SANITIZERS.keys() - {"url", "email"}) | {"checkbox", "radio", "file", "image"}
