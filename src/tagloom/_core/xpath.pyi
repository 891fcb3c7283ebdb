from typing import Any

from tagloom._core.dom import Node

class Program:
    def __init__(self, rows: list[Any]) -> None: ...
    def run(self, node: Node, values: tuple[Any, ...]) -> Any: ...
