from collections.abc import Iterable
from typing import Any

from tagloom._core.dom import Node

def as_xml(nodes: Iterable[Node]) -> tuple[bytes, list[Any]]: ...
