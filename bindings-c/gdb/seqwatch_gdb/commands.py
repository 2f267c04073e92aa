"""The `seqwatch` commands."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import gdb

from . import symbols
from .answers import allow_queries
from .engine import Library, Monitor, Report
from .run import Run


class Session:
    """The loaded specs. Each run of the program is checked afresh."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._specs: list[str] = []
        self._run: Run | None = None
        self._last: Report | None = None
        gdb.events.exited.connect(self._exited)
        gdb.events.new_objfile.connect(self._loaded)

    def load(self, specs: list[str]) -> None:
        """Watch the program with these spec files or folders, in place of any loaded before.
        Usage: seqwatch load FILE...
        The program stops at each violation."""
        if not specs:
            raise gdb.GdbError("usage: seqwatch load FILE...")
        self._specs, self._last = specs, None
        allow_queries()
        run = self._start()
        run.show_notices()
        print(f"seqwatch: watching {len(run.watched)} methods")
        if not run.has_classes:
            print("seqwatch: the program has no C++ classes with debug information so far; was it compiled with -g?")

    def report(self, arguments: list[str]) -> None:
        """Show the verdicts so far, or those of the last run.
        Usage: seqwatch report [FILE]
        With FILE, write the JSON report there. Sets $_seqwatch_status to the exit status that the report calls for."""
        if self._run is None:
            raise gdb.GdbError("no specs are loaded; use `seqwatch load FILE`")
        if len(arguments) > 1:
            raise gdb.GdbError("usage: seqwatch report [FILE]")
        report = self._last if self._last and not self._run.has_started else self._run.report()
        self._show(report)
        for name in arguments:
            try:
                Path(name).expanduser().write_text(report.json, encoding="utf-8")
            except OSError as error:
                raise gdb.GdbError(f"cannot write {name}: {error.strerror}") from error

    def _start(self) -> Run:
        if self._run is not None:
            self._run.close()
            self._run = None
        monitor = Monitor(self._library, [str(Path(spec).expanduser()) for spec in self._specs])
        try:
            self._run = Run(monitor)
        except BaseException:
            monitor.close()
            raise
        return self._run

    def _show(self, report: Report) -> None:
        gdb.write(report.summary, gdb.STDERR)
        gdb.set_convenience_variable("_seqwatch_status", report.exit_status)

    def _exited(self, event: gdb.ExitedEvent) -> None:
        if self._run is not None:
            # A program that was killed never had the chance to do what was still due.
            self._last = self._run.finish() if hasattr(event, "exit_code") else self._run.report()
            self._show(self._last)
            self._start()

    def _loaded(self, event: gdb.NewObjFileEvent) -> None:
        """There are more classes in a library that the program starts with, or in a program that was compiled again."""
        if self._run and not self._run.has_started and symbols.is_own_file(event.new_objfile.filename or ""):
            self._start()


class _Prefix(gdb.Command):
    """Check the program against diagrams and contracts."""

    def __init__(self) -> None:
        super().__init__("seqwatch", gdb.COMMAND_BREAKPOINTS, prefix=True)


class _Command(gdb.Command):
    def __init__(self, work: Callable[[list[str]], None]) -> None:
        self.__doc__ = "\n".join(map(str.strip, (work.__doc__ or "").splitlines()))
        self._work = work
        super().__init__(f"seqwatch {work.__name__}", gdb.COMMAND_BREAKPOINTS, gdb.COMPLETE_FILENAME)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        self._work(gdb.string_to_argv(argument))


def register(library: Path) -> None:
    session = Session(Library(library))
    _Prefix()
    _Command(session.load)
    _Command(session.report)
