"""Sessions, one after another."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, overload

if TYPE_CHECKING:
    from tagloom._sources import Chunk


class Pipe:
    """Each session's output is the next one's input."""

    def __init__(self, stages: list[Any]) -> None:
        self._stages: list[Any] | None = stages

    @overload
    def feed(self, chunk: str) -> str: ...
    @overload
    def feed(self, chunk: bytes | bytearray | memoryview) -> bytes: ...
    def feed(self, chunk: Chunk) -> Any:
        """Adds to the input, and returns the output that is ready."""
        stages = self._take_stages()
        for stage in stages:
            chunk = stage.feed(chunk)
        self._stages = stages
        return chunk

    def close(self) -> Any:
        """Ends the input, and returns the rest of the output."""
        first, *others = self._take_stages()
        rest = first.close()
        for stage in others:
            rest = stage.feed(rest) + stage.close()
        return rest

    def _take_stages(self) -> list[Any]:
        stages, self._stages = self._stages, None
        if stages is None:
            raise RuntimeError("this session is closed, has failed or is running; open another")
        return stages
