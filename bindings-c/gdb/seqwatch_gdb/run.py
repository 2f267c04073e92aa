"""Watches one run: sets breakpoints from the watch plan, and turns their hits into events."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import gdb

from . import abi, stack
from .abi import Datum, EventKind, Member, Object, Type, Unknown
from .answers import Answers
from .breakpoints import Entry, Exit
from .classes import Class, Classes, Method
from .engine import Monitor, Report
from .objects import Objects


@dataclass
class _Open:
    """A call that has not ended."""

    frame: gdb.Frame
    exit: Exit
    receiver: Object | None
    # `None` for a destructor.
    method: Method | None
    is_event: bool


class Run:
    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor
        self._classes = Classes(monitor)
        self._objects = Objects(self._classes, self._follow)
        monitor.answer = Answers(self._classes, self._objects)
        self._entries: dict[str, Entry] = {}
        self._followed: set[Class] = set()
        self._open: dict[int, list[_Open]] = defaultdict(list)
        self._thrown: dict[int, Datum] = {}
        self._spent: list[Exit] = []
        self._is_busy = False
        self.has_started = False
        self.has_classes = self._classes.has_any
        plans = {each: monitor.watched_methods(each.id) for each in self._classes.by_id}
        for each in [each for each, plan in plans.items() if plan and each.is_optimised]:
            monitor.cannot_watch(each.id, "optimised code hides calls and values from GDB; compile it with -O0")
            del plans[each]
        self.watched = {member for plan in plans.values() for member in plan}
        for member in self.watched:
            self._probe(member)
        for each, plan in plans.items():
            if plan:
                self._follow(each)

    def report(self) -> Report:
        return self._monitor.report()

    def finish(self) -> Report:
        self._monitor.answer = lambda _question: Unknown()
        self._monitor.finish()
        self.show_notices()
        return self.report()

    def close(self) -> None:
        exits = [call.exit for calls in self._open.values() for call in calls]
        for each in (*self._entries.values(), *exits, *self._spent):
            if each.is_valid():
                each.delete()
        self._monitor.close()

    def _probe(self, member: Member) -> None:
        for function in self._classes.method(member).functions:
            self._break(function.name, partial(self._enter, member))

    def _follow(self, followed: Class) -> None:
        """Watches objects of a class come and go. A subclass's constructor runs first, so it is watched too."""
        if followed in self._followed:
            return
        self._followed.add(followed)
        for position, method in enumerate(followed.methods):
            if method.kind == "constructor":
                self._probe(Member(followed.id, position))
        for destructor in followed.destructors:
            self._break(destructor.name, self._destroy)
        for derived in followed.derived:
            self._follow(derived)

    def _break(self, function: str, work: Callable[[gdb.Frame], None]) -> None:
        if function not in self._entries:
            self._entries[function] = Entry(function, partial(self._hit, partial(self._arrive, work)))

    def _hit(self, work: Callable[[], None]) -> bool:
        # Calls that a query makes are not events.
        if self._is_busy:
            return False
        self._is_busy = self.has_started = True
        try:
            work()
        except (gdb.error, gdb.GdbError, ValueError, RuntimeError) as error:
            # No spec names this type, so all of them stop: after a lost event, any could raise a false alarm.
            self._monitor.cannot_watch(self._classes.functions.id, str(error))
        finally:
            self._is_busy = False
        return self.show_notices()

    def _arrive(self, work: Callable[[gdb.Frame], None]) -> None:
        """Ends the calls that an exception has unwound, which no breakpoint sees, before anything else happens."""
        calls = self._open[_thread()]
        while calls and not calls[-1].frame.is_valid():
            self._end(calls.pop(), EventKind.THROW, self._thrown.get(_thread(), Unknown()))
        frame = gdb.newest_frame()
        # GDB is still looking at the breakpoints of the place where it has stopped, so those must stay for now.
        for spent in [spent for spent in self._spent if spent.address != frame.pc()]:
            self._spent.remove(spent)
            if spent.is_valid():
                spent.delete()
        # A function that starts with a loop passes its breakpoint on every turn.
        if not (calls and calls[-1].frame == frame):
            work(frame)

    def _enter(self, member: Member, frame: gdb.Frame) -> None:
        method = self._classes.method(member)
        if frame.type() == gdb.INLINE_FRAME:
            self._monitor.cannot_watch(member.owner, f"{frame.name()} is inlined; compile with -O0 or -fno-inline")
            return
        this = None if method.kind == "static" else frame.read_var("this")
        constructs = method.kind == "constructor"
        receiver, chained = None, False
        if this is not None:
            receiver, chained = (
                self._construct(this) if constructs else (self._objects.object(this.dereference()), False)
            )
        is_event = member in self.watched and (constructs or not self._continues(frame, receiver, method))
        self._begin(frame, receiver, method, is_event)
        if not is_event:
            return
        caller = stack.caller(frame)
        values = stack.arguments(frame, len(method.parameters))
        self._monitor.feed(
            EventKind.CALL,
            _thread(),
            owner=member.owner,
            method=member.position,
            receiver=abi.encode(None if constructs else receiver),
            arguments=abi.encode_all([Unknown() if value is None else self._objects.datum(value) for value in values]),
            argument_count=len(values),
            sender=abi.encode(self._sender(caller)),
            place=self._monitor.place(stack.place(caller)) if caller else 0,
            chained=chained,
        )
        if constructs:
            self._monitor.feed(EventKind.CONSTRUCTING, _thread(), receiver)

    def _construct(self, this: gdb.Value) -> tuple[Object, bool]:
        """The object that a constructor builds, and whether another of its constructors made the call."""
        earlier = self._objects.at(this)
        building = (
            call.receiver for call in self._open[_thread()] if call.method and call.method.kind == "constructor"
        )
        if earlier and earlier in building:
            return earlier, True
        if earlier:
            self._collect(earlier)
        return self._objects.create(this), False

    def _continues(self, frame: gdb.Frame, receiver: Object | None, method: Method) -> bool:
        """Whether an override is passing its call on, as with `Base::m()` inside `m`."""
        for call in self._open[_thread()][-1:]:
            if receiver and call.receiver == receiver and call.method and call.method is not method:
                return call.method.signature == method.signature and call.frame == frame.older()
        return False

    def _sender(self, caller: gdb.Frame | None) -> Datum:
        if caller is None:
            return Unknown()
        if (this := stack.this(caller)) is not None:
            return self._objects.datum(this)
        function = caller.function()
        return Type(((function and self._classes.owner(function)) or self._classes.functions).id)

    def _destroy(self, frame: gdb.Frame) -> None:
        if frame.type() != gdb.INLINE_FRAME and (dying := self._objects.at(frame.read_var("this"))):
            self._begin(frame, dying, None, is_event=False)

    def _throw(self, frame: gdb.Frame) -> None:
        described = gdb.execute(f"info symbol {stack.raw_argument(frame, 1)}", to_string=True)
        name = re.match(r"typeinfo for (.+?)(@\S+)? in section", described)
        thrown = self._classes.named(name[1] if name else "exception")
        self._thrown[_thread()] = self._objects.exception(stack.raw_argument(frame, 0), thrown)

    def _begin(self, frame: gdb.Frame, receiver: Object | None, method: Method | None, is_event: bool) -> None:
        # Set at the first call, since the C++ library is not loaded before the program starts.
        self._break("__cxa_throw", self._throw)
        self._break("__cxa_begin_catch", lambda _frame: None)
        returned = Exit(frame, lambda returned: self._hit(partial(self._return, returned)))
        self._open[_thread()].append(_Open(frame, returned, receiver, method, is_event))

    def _return(self, returned: Exit) -> None:
        calls = self._open[_thread()]
        while any(call.exit is returned for call in calls):
            call = calls.pop()
            self._end(call, EventKind.RETURN, self._result(call) if call.is_event else None)

    def _result(self, call: _Open) -> Datum:
        if call.method is None or call.method.kind == "constructor":
            return call.receiver
        if call.method.result["kind"] == "void":
            return None
        value = call.exit.return_value
        return Unknown() if value is None else self._objects.datum(value)

    def _end(self, call: _Open, kind: EventKind, value: Datum) -> None:
        self._spent.append(call.exit)
        if call.is_event:
            self._monitor.feed(kind, _thread(), value)
        if call.receiver and (call.method is None or (call.method.kind == "constructor" and kind == EventKind.THROW)):
            self._collect(call.receiver)

    def _collect(self, gone: Object) -> None:
        if self._objects.forget(gone):
            self._monitor.feed(EventKind.COLLECTED, _thread(), gone)

    def show_notices(self) -> bool:
        """Whether one of them is a reason to stop the program."""
        notices = list(self._monitor.notices())
        for notice in notices:
            gdb.write(notice["text"], gdb.STDERR)
        return any(notice["kind"] in ("violation", "repeat", "stop") for notice in notices)


def _thread() -> int:
    thread = gdb.selected_thread()
    return thread.global_num if thread else 0
