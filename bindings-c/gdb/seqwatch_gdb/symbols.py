"""Finds the program's classes and methods in its debug information.

GDB's Python types have no methods. `ptype` lists those that a class declares, and the symbol tables have those that
were compiled, so the two are joined here.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import gdb

_SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++", ".cp", ".C")
_SYSTEM_FOLDERS = ("/usr/lib", "/lib")
_DECLARATION = re.compile(r"(?P<head>.*?)(?P<name>~?\w+|operator==)\((?P<parameters>.*)\)[\w &]*;")
_DEFINITION = re.compile(r"(?P<owner>.+)::(?P<name>~?\w+|operator==)(<>)?\(\)[\w &]*")
_DECORATION = re.compile(r"(?:(?:const|volatile) )*(?P<core>.*?)(?P<marks>(?:[ *&]|\bconst\b)*)")


@dataclass
class Signature:
    """A method as its class declares it. A type that GDB cannot look up is `None`."""

    name: str
    parameters: list[gdb.Type | None]
    result: gdb.Type | None
    is_static: bool = False
    is_private: bool = False


@dataclass
class Symbols:
    types: dict[str, gdb.Type] = field(default_factory=dict)
    # By the class's name without template arguments: each compiled method, with its plain name.
    functions: dict[str, list[tuple[str, gdb.Symbol]]] = field(default_factory=lambda: defaultdict(list))


def is_system(name: str) -> bool:
    return name.startswith(("std::", "__"))


def hollow(name: str) -> str:
    """A name with nothing inside its brackets: `a::B<>::f()`."""
    kept, depth = [], 0
    for letter in re.sub(r"\(anonymous namespace\)::|\[abi:\w+\]", "", name):
        depth -= letter in ">)"
        if depth == 0:
            kept.append(letter)
        depth += letter in "<("
    return "".join(kept)


def plain(name: str) -> str:
    """A type's name without template arguments or the namespaces that source code leaves out."""
    return hollow(name).replace("<>", "").replace("__cxx11::", "")


def read() -> Symbols:
    symbols = Symbols()
    seen = set()
    for symbol in _all_symbols():
        if is_system(symbol.name) or symbol.type is None or symbol.name in seen:
            continue
        seen.add(symbol.name)
        if symbol.is_function:
            if found := _DEFINITION.fullmatch(hollow(symbol.name)):
                symbols.functions[plain(found["owner"])].append((found["name"], symbol))
        elif symbol.type.code in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_ENUM) and symbol.type.name == symbol.name:
            symbols.types[symbol.name] = symbol.type
    return symbols


def _all_symbols() -> Iterator[gdb.Symbol]:
    for source in _sources():
        for line in gdb.decode_line(f"'{source}':1")[1] or ():
            yield from line.symtab.global_block()
            yield from line.symtab.static_block()


def _sources() -> Iterator[str]:
    """The translation units of the program and of its own libraries."""
    is_ours = True
    for line in gdb.execute("info sources", to_string=True).splitlines():
        if line.endswith(":"):
            is_ours = not line.startswith(_SYSTEM_FOLDERS)
        elif is_ours:
            yield from (source for source in line.split(", ") if source.endswith(_SOURCE_SUFFIXES))


def signatures(name: str) -> Iterator[Signature]:
    """The methods that the source of a class declares, compiled or not."""
    lines = gdb.execute(f"ptype/rT '{name}'", to_string=True).splitlines()
    is_private = lines[0].startswith("type = class")
    for line in map(str.strip, lines[1:]):
        if line in ("public:", "protected:", "private:"):
            is_private = line == "private:"
        elif (found := _DECLARATION.fullmatch(line)) and not re.search(r"\boperator\b", found["head"]):
            result = found["head"].removeprefix("static ").removeprefix("virtual ")
            parameters = [_look_up(text) for text in _split(found["parameters"]) if text not in ("void", "...", "")]
            yield Signature(found["name"], parameters, _look_up(result), line.startswith("static "), is_private)


def _split(parameters: str) -> Iterator[str]:
    start, depth = 0, 0
    for at, letter in enumerate(parameters + ","):
        depth += (letter in "<(") - (letter in ">)")
        if letter == "," and depth == 0:
            yield parameters[start:at].strip()
            start = at + 1


def _look_up(text: str) -> gdb.Type | None:
    found = _DECORATION.fullmatch(text.strip() or "void")
    if found is None:
        return None
    try:
        named = gdb.lookup_type(found["core"])
    except gdb.error:
        return None
    for _ in range(found["marks"].count("*")):
        named = named.pointer()
    return named
