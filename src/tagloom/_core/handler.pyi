from typing import Any, final

from tagloom._core.events import EventDriver, _Options
from tagloom._tree_handler import TreeHandler

@final
class TreeDriver(EventDriver):
    def __init__(
        self,
        handler: TreeHandler[Any],
        context: str | None,
        events: object,
        options: _Options,
        strict: bool,
        content_model: str,
        last_start_tag: str | None,
    ) -> None: ...
