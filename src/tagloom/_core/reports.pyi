from typing import Literal

from tagloom._core.source import Driver, Page
from tagloom._limits import Limits
from tagloom._reports import ParseError, Repair

class ReportingDriver(Driver): ...

def collect_reports(
    page: Page,
    grammar: object,
    scripting: bool,
    limits: Limits | None,
    fragment: tuple[str, int] | None,
    wanted: Literal["errors", "repairs", "strict"],
) -> list[ParseError] | list[Repair]: ...
