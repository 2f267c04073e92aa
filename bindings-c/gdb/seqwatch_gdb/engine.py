"""Calls into `libseqwatch`."""

from __future__ import annotations

import ctypes
import json
import os
from collections.abc import Callable, Iterator
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any

import gdb

from . import abi
from .abi import Datum, Member

Json = dict[str, Any]


class UnanswerableError(Exception):
    """A question has no answer in this program, which makes the expression `invalid`."""


class Library:
    def __init__(self, path: Path) -> None:
        try:
            self._functions = ctypes.CDLL(str(path))
        except OSError as error:
            raise gdb.GdbError(f"cannot load {error}; use the copy of this script that `make install` made") from error
        if self._functions.seqwatch_abi_version() != abi.VERSION:
            raise gdb.GdbError(f"{path} is of another version than this script; install them together")
        self._functions.seqwatch_last_error.restype = c_char_p

    def call(self, name: str, *arguments: object) -> None:
        if self._functions[f"seqwatch_{name}"](*arguments) != 0:
            raise gdb.GdbError(self._functions.seqwatch_last_error().decode())

    def text(self, name: str, *arguments: object) -> str:
        """Calls a function whose last parameter takes a new string."""
        result = c_char_p()
        self.call(name, *arguments, byref(result))
        text = (result.value or b"").decode()
        self.free("string", result)
        return text

    def free(self, kind: str, handle: c_void_p | c_char_p) -> None:
        self._functions[f"seqwatch_{kind}_free"](handle)


class Monitor:
    """One run's monitor. `answer` gives a list where the question asks for several values."""

    def __init__(self, library: Library, specs: list[str]) -> None:
        self.answer: Callable[[abi.Question], Datum | list[Datum]] = lambda _: abi.Unknown()
        self._library = library
        self._handle = c_void_p()
        self._host = abi.Host(ctypes.sizeof(abi.Host), ask=abi.Ask(self._ask))
        self._places: dict[str, int] = {}
        program = c_void_p()
        paths = (c_char_p * len(specs))(*map(os.fsencode, specs))
        library.call("program_load", paths, c_size_t(len(specs)), None, byref(program))
        try:
            library.call("monitor_new", program, byref(self._host), byref(self._handle))
        finally:
            library.free("program", program)

    def close(self) -> None:
        self._library.free("monitor", self._handle)
        self._handle = c_void_p()

    def declare(self, declaration: Json) -> int:
        declared = c_uint32()
        self._library.call("monitor_declare_type", self._handle, json.dumps(declaration).encode(), byref(declared))
        return declared.value

    def place(self, text: str) -> int:
        if text not in self._places:
            declared = c_uint32()
            self._library.call("monitor_declare_place", self._handle, text.encode(errors="replace"), byref(declared))
            self._places[text] = declared.value
        return self._places[text]

    def watched_methods(self, declared: int) -> list[Member]:
        plan = json.loads(self._library.text("monitor_plan", self._handle, declared))
        return [Member(watch["owner"], watch["method"]) for watch in plan["methods"]]

    def cannot_watch(self, declared: int, reason: str) -> None:
        self._library.call("monitor_cannot_watch", self._handle, declared, reason.encode(errors="replace"))

    def feed(self, kind: abi.EventKind, thread: int, value: Datum = None, **call: object) -> None:
        event = abi.Event(ctypes.sizeof(abi.Event), kind, thread, abi.encode(value), **call)
        self._library.call("monitor_feed", self._handle, byref(event), c_size_t(1), None)

    def notices(self) -> Iterator[Json]:
        while notice := self._library.text("monitor_poll", self._handle):
            yield json.loads(notice)

    def finish(self) -> None:
        self._library.call("monitor_finish", self._handle)

    def report(self) -> Report:
        report = c_void_p()
        self._library.call("monitor_report", self._handle, byref(report))
        try:
            return Report(self._library, report)
        finally:
            self._library.free("report", report)

    def _ask(self, _context: int, question: ctypes._Pointer[abi.Question], reply: int) -> None:
        try:
            answer = self.answer(question.contents)
        except (UnanswerableError, RuntimeError, ValueError) as error:
            self._library.call("answer_fail", c_void_p(reply), str(error).split("\n")[0].encode(errors="replace"))
            return
        if isinstance(answer, list):
            self._library.call("answer_values", c_void_p(reply), abi.encode_all(answer), c_size_t(len(answer)))
        elif not isinstance(answer, abi.Unknown):
            self._library.call("answer_value", c_void_p(reply), byref(abi.encode(answer)))


class Report:
    def __init__(self, library: Library, handle: c_void_p) -> None:
        status = c_int()
        library.call("report_exit_status", handle, byref(status))
        self.exit_status = status.value
        self.json = library.text("report_format", handle, abi.FORMAT_JSON)
        self.summary = library.text("report_format", handle, abi.FORMAT_SUMMARY)
