"""Declares C++ types to the monitor, and remembers what their ids stand for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import gdb

from . import standard, symbols
from .abi import Member
from .engine import Json, Monitor
from .standard import bare, template
from .symbols import Signature


@dataclass(eq=False)
class Method:
    """Overloads that differ only in `const`, `&` or `*` are one method, with several functions."""

    name: str
    kind: Literal["constructor", "static", "instance"]
    parameters: list[Json]
    result: Json
    is_private: bool
    functions: list[gdb.Symbol] = field(default_factory=list)

    @property
    def signature(self) -> tuple[str, ...]:
        return (self.name, *(parameter["name"] for parameter in self.parameters))

    def declaration(self, may_be_inlined: bool) -> Json:
        is_abstract = not (self.functions or may_be_inlined)
        modifiers = [self.kind, *["private"] * self.is_private, *["abstract"] * is_abstract]
        return {"name": self.name, "modifiers": modifiers, "parameters": self.parameters, "result": self.result}


@dataclass(eq=False)
class Class:
    name: str
    type: gdb.Type | None = None
    id: int = 0
    is_optimised: bool = False
    bases: list[Class] = field(default_factory=list)
    derived: list[Class] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)
    methods: list[Method] = field(default_factory=list)
    destructors: list[gdb.Symbol] = field(default_factory=list)
    # The class may declare an `operator==` that was never compiled.
    has_equality: bool = False
    equality: gdb.Symbol | None = None

    def ancestors(self) -> Iterator[Class]:
        """The class itself, and then its bases, nearest first."""
        yield self
        for base in self.bases:
            yield from base.ancestors()


class Classes:
    def __init__(self, monitor: Monitor) -> None:
        self.by_id: list[Class] = []
        self._monitor = monitor
        self._by_name: dict[str, Class] = {}
        self._symbols = symbols.read()
        self._nesting = set(map(symbols.plain, self._symbols.types))
        self.has_any = bool(self._symbols.types)
        for name, base in standard.EXCEPTIONS.items():
            self._declare(Class(name, bases=[self._by_name[base]] if base else []), {"origin": "library"})
        self.functions = self._declare(Class("the program"), {"origin": "platform"})
        for name in sorted(self._symbols.types):
            self.of(self._symbols.types[name])

    def method(self, member: Member) -> Method:
        return self.by_id[member.owner].methods[member.position]

    def named(self, name: str) -> Class:
        """The class of this full name, which may be one that has no debug information."""
        return self._by_name.get(name) or self._declare(Class(name), {"origin": "library"})

    def of(self, ty: gdb.Type) -> Class:
        ty = bare(ty)
        name = ty.name or str(ty)
        if name not in self._by_name:
            self._describe(Class(name, self._symbols.types.get(name, ty)), self._symbols.types.get(name, ty))
        return self._by_name[name]

    def owner(self, function: gdb.Symbol) -> Class | None:
        """The class in whose scope a function or lambda is."""
        scope = symbols.plain(function.name).partition("(")[0].rpartition("::")[0]
        return next((found for found in self.by_id if symbols.plain(found.name) == scope), None)

    def _describe(self, described: Class, ty: gdb.Type) -> None:
        if ty.code == gdb.TYPE_CODE_ARRAY:
            self._declare(described, {"type": "array", "origin": "platform", "shape": "sequence"})
        elif shape := standard.SHAPES.get(template(ty)):
            self._declare(described, {"origin": "platform", "shape": shape})
        elif ty.code == gdb.TYPE_CODE_ENUM:
            described.fields = [(constant.name or "").rpartition("::")[2] for constant in ty.fields()]
            constants = [{"name": name, "type": self._reference(ty), "static": True} for name in described.fields]
            self._declare(described, {"kind": "enum", "fields": constants})
        else:
            described.bases = [self.of(base.type) for base in ty.fields() if base.is_base_class and base.type]
            data = [member for member in ty.fields() if member.name and not (member.is_base_class or member.artificial)]
            described.fields = [member.name or "" for member in data]
            fields = [
                {"name": member.name, "type": self._reference(member.type), "static": not hasattr(member, "bitpos")}
                for member in data
            ]
            is_ours = described.name in self._symbols.types
            if is_ours:
                self._find_methods(described, ty)
            described.is_optimised = described.name in self._symbols.optimised
            methods = [method.declaration(described.is_optimised) for method in described.methods]
            origin = "program" if is_ours else "platform"
            self._declare(described, {"origin": origin, "fields": fields, "methods": methods})

    def _declare(self, declared: Class, declaration: Json) -> Class:
        bases = [f"@{base.id}" for base in declared.bases]
        declared.id = self._monitor.declare({"type": self._spelt(declared.name), "extends": bases} | declaration)
        self.by_id.append(declared)
        self._by_name[declared.name] = declared
        for base in declared.bases:
            base.derived.append(declared)
        return declared

    def _spelt(self, name: str) -> str:
        """A name as the monitor wants it: `$` follows an enclosing class."""
        outer, _, simple = symbols.plain(name).rpartition("::")
        return f"{self._spelt(outer)}${simple}" if outer in self._nesting else symbols.plain(name)

    def _find_methods(self, owner: Class, ty: gdb.Type) -> None:
        methods: dict[tuple[str, ...], Method] = {}
        for signature in symbols.signatures(ty):
            if signature.name.isidentifier():
                method = self._method(owner, signature)
                methods.setdefault(method.signature, method)
            owner.has_equality |= signature.name == "operator=="
        owner.equality = self._symbols.equalities.get(owner.name)
        owner.has_equality |= owner.equality is not None
        for name, function in self._symbols.functions[symbols.plain(owner.name)]:
            if not function.name.startswith(owner.name + "::") or function.type is None:
                continue
            parameters = [parameter.type for parameter in function.type.fields() if not parameter.artificial]
            if name.startswith("~"):
                owner.destructors.append(function)
            else:
                is_static = len(parameters) == len(function.type.fields())
                method = self._method(owner, Signature(name, parameters, function.type.target(), is_static))
                methods.setdefault(method.signature, method).functions.append(function)
        owner.methods = list(methods.values())

    def _method(self, owner: Class, signature: Signature) -> Method:
        # An inherited constructor keeps the name of the base.
        constructs = any(symbols.plain(each.name).rpartition("::")[2] == signature.name for each in owner.ancestors())
        return Method(
            "new" if constructs else signature.name,
            "constructor" if constructs else "static" if signature.is_static else "instance",
            [self._reference(parameter) for parameter in signature.parameters],
            self._reference(signature.result),
            signature.is_private,
        )

    def _reference(self, ty: gdb.Type | None) -> Json:
        """How a type reads in a signature. Pointers and references stand for what they lead to."""
        if ty is None:
            return {"name": "?", "kind": "object"}
        ty = bare(ty)
        is_pointer = ty.code == gdb.TYPE_CODE_PTR
        if standard.is_character(ty):
            return {"name": "char", "kind": "string"}
        if template(ty) in standard.STRINGS or (is_pointer and standard.is_character(ty.target())):
            return {"name": "std::string", "kind": "string"}
        if is_pointer and bare(ty.target()).code == gdb.TYPE_CODE_STRUCT:
            return self._reference(ty.target())
        if template(ty) in standard.SMART_POINTERS:
            return self._reference(ty.template_argument(0))
        if ty.code in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_ENUM):
            return {"name": self._spelt(ty.name or "?"), "kind": "object"}
        kinds = {
            gdb.TYPE_CODE_VOID: "void",
            gdb.TYPE_CODE_BOOL: "boolean",
            gdb.TYPE_CODE_INT: "integer",
            gdb.TYPE_CODE_FLT: "real",
        }
        return {"name": str(ty), "kind": kinds[ty.code]} if ty.code in kinds else {"name": "?", "kind": "object"}
