"""Hidden breakpoints that run a function, which says whether the program stops."""

from __future__ import annotations

from collections.abc import Callable

import gdb


class Entry(gdb.Breakpoint):
    def __init__(self, function: str, on_hit: Callable[[], bool]) -> None:
        super().__init__(function=function, qualified=True, internal=True)
        self._on_hit = on_hit

    def stop(self) -> bool:
        return self._on_hit()


class Exit(gdb.FinishBreakpoint):
    """At the return of one call."""

    def __init__(self, frame: gdb.Frame, on_hit: Callable[[Exit], bool]) -> None:
        super().__init__(frame, internal=True)
        older = frame.older()
        self.address = older.pc() if older else 0
        self._on_hit = on_hit

    def stop(self) -> bool:
        return self._on_hit(self)
