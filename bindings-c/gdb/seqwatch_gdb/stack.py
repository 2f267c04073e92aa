"""Reads frames: a call's arguments, who made it, and from where."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePath

import gdb

from . import symbols


def outwards(frame: gdb.Frame | None) -> Iterator[gdb.Frame]:
    while frame is not None:
        yield frame
        frame = frame.older()


def caller(frame: gdb.Frame) -> gdb.Frame | None:
    """The program's code that made a call, behind wrappers such as `std::function` and `std::make_unique`."""
    return next((older for older in outwards(frame.older()) if not symbols.is_system(older.name() or "")), None)


def this(frame: gdb.Frame) -> gdb.Value | None:
    try:
        return frame.read_var("this")
    except (ValueError, RuntimeError):
        return None


def arguments(frame: gdb.Frame, count: int) -> list[gdb.Value | None]:
    """The last `count` parameters, which leaves out `this` and the others that the compiler puts first."""
    block = frame.block()
    while block.function is None and block.superblock is not None:
        block = block.superblock
    named = [symbol.value(frame) for symbol in block if symbol.is_argument]
    types = block.function.type.fields() if block.function and block.function.type else []
    if len(named) == len(types):
        return list(named[len(named) - count :])
    # A parameter without a name has no symbol. A value is given only where its type leaves no doubt about its place.
    written = [str(parameter.type) for parameter in types]
    values: list[gdb.Value | None] = []
    for name in written:
        alike = [value for value in named if str(value.type) == name]
        values.append(alike[written[: len(values)].count(name)] if len(alike) == written.count(name) else None)
    return values[len(values) - count :]


def place(frame: gdb.Frame) -> str:
    """A frame as reports show it: `shop::Cart::add(cart.cpp:24)`."""
    line = frame.find_sal()
    name = re.sub(r"(?<!operator)\(.*", "", symbols.plain(frame.name() or "??"))
    return f"{name}({PurePath(line.symtab.filename).name}:{line.line})" if line.symtab else name


def raw_argument(frame: gdb.Frame, position: int) -> int:
    """A pointer argument at the entry of a function that has no debug information."""
    architecture = frame.architecture().name()
    registers = {"i386:x86-64": ("rdi", "rsi"), "aarch64": ("x0", "x1")}.get(architecture)
    if registers is None:
        raise gdb.error(f"exceptions cannot be read on {architecture}")
    return int(frame.read_register(registers[position]))
