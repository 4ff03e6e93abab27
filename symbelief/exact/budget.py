"""Time limits that end runaway work from any thread, without signals.

One watchdog thread serves the process. When a limit passes, it has the interpreter raise `Expired` in the thread that
set the limit, and the block that owns the limit turns that into `Undecided`. A single call into C is not interrupted.
"""

from __future__ import annotations

import contextlib
import ctypes
import gc
import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from inspect import CO_GENERATOR
from numbers import Real
from types import FrameType
from typing import TypeVar

from symbelief.errors import InvalidInput, Undecided

T = TypeVar("T")

DEFAULT_SECONDS = 10
TICK = 0.01
clock = time.monotonic
# Interrupting these would leave a lock held, a precision changed or a module half imported, or would be swallowed.
DELICATE = frozenset({"__enter__", "__exit__", "__del__", "_set_prec", "_set_dps", "_find_and_load", "from_param"})
DELICATE |= {"remove", "_remove"}  # the callbacks of weak references
CALLBACK = "called_from_c"  # a function of this name catches what is raised below it, and is itself left alone


class Expired(BaseException):
    """Unwinds the work. It is no `Exception`, so that handlers on the way let it pass."""


class budget:
    """Limit the time of a block: past ``seconds`` it ends with `Undecided`. Where budgets nest, the outermost rules.

    >>> with budget(0.05):
    ...     while True:
    ...         pass
    Traceback (most recent call last):
    symbelief.errors.Undecided: no answer within the budget of 0.05 s; ...
    """

    def __init__(self, seconds: float | None = None) -> None:
        seconds = DEFAULT_SECONDS if seconds is None else seconds
        if isinstance(seconds, bool) or not isinstance(seconds, Real) or not seconds > 0:
            raise InvalidInput(f"a budget is a positive number of seconds, not {seconds!r}")
        self.seconds: float = float(seconds)

    def __enter__(self) -> None:
        self.outer = _current()
        self.fired = False
        if self._rules():
            self.deadline: float = clock() + min(self.seconds, remaining())
            self.owner = _block_owner(sys._getframe(1))
            _watchdog.limits[threading.get_ident()] = self
            _watchdog.wake()

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._rules():
            self._leave()
            if kind is Expired and self.outer is None:
                raise Undecided(
                    f"no answer within the budget of {self.seconds:g} s; allow more inside `with budget(seconds):`"
                ) from None

    def _rules(self) -> bool:
        return self.outer is None

    def _leave(self) -> None:
        """Hand the thread back to the outer limit, and drop an interrupt that comes too late."""
        thread = threading.get_ident()
        try:
            with _watchdog.lock:
                if self.outer is None:
                    _watchdog.limits.pop(thread, None)
                else:
                    _watchdog.limits[thread] = self.outer
            if self.fired:
                # Replace it by one that is caught here. Withdrawing it would leave CPython's flag set, and then
                # the next call under a profiler or a debugger never starts.
                self.fired = False
                _raise_in(thread)
                while True:
                    time.sleep(0)
        except Expired:
            self._leave()


class _Slice(budget):
    """A limit that holds inside a budget too."""

    def _rules(self) -> bool:
        return True


def remaining() -> float:
    """The seconds left to this thread; infinite outside any budget."""
    limit = _current()
    return math.inf if limit is None else max(0.0, limit.deadline - clock())


def attempt(step: Callable[[], T], seconds: float = math.inf, share: float = 1) -> T | None:
    """Return ``step()``, or None if it takes more than ``seconds`` or more than ``share`` of the time that is left.

    If the enclosing budget runs out meanwhile, that budget ends as usual.
    """
    with budget(None if seconds == math.inf else max(2 * seconds, DEFAULT_SECONDS)):
        try:
            with _Slice(max(min(seconds, share * remaining()), TICK)):
                return step()
        except Expired:
            if remaining() == 0:
                raise
            return None


def _callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def _block_owner(frame: FrameType) -> FrameType:
    """The frame that stays on the stack while the block runs; contextlib and its generators do not."""
    wrapper = contextlib.__file__
    return next(
        caller
        for caller in _callers(frame)
        if caller.f_code.co_filename != wrapper
        and not (
            caller.f_back and caller.f_back.f_code.co_filename == wrapper and caller.f_code.co_flags & CO_GENERATOR
        )
    )


def _current() -> budget | None:
    """The innermost limit of this thread. One whose block is gone (Ctrl-C at its very end) does not count."""
    limit = _watchdog.limits.get(threading.get_ident())
    while limit and limit.deadline <= clock() and limit.owner not in _callers(sys._getframe()):
        limit = limit.outer
    return limit


def _raise_in(thread: int) -> None:
    """Have `Expired` raised in a thread at its next step."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Expired))


class _Watchdog:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.limits: dict[int, budget] = {}
        self.lock = threading.Lock()
        self.running = False

    def wake(self) -> None:
        with self.lock:
            if not self.running:
                threading.Thread(target=self._watch, name="symbelief budget", daemon=True).start()
                self.running = True

    def _watch(self) -> None:
        """Look at the limits every tick, and retire after a few idle seconds."""
        idle = 0.0
        while True:
            time.sleep(TICK)
            with self.lock:
                idle = 0.0 if self.limits else idle + TICK
                if idle > 3:
                    self.running = False
                    return
                overdue = {t: limit for t, limit in self.limits.copy().items() if limit.deadline <= clock()}
                if sys.version_info >= (3, 13):
                    _monitor(bool(overdue))
                    continue
                for thread, limit in overdue.items():
                    if _can_interrupt(sys._current_frames().get(thread), limit):
                        limit.fired = True
                        _raise_in(thread)


if sys.version_info >= (3, 13):
    # Here an exception sent from outside arrives a step late, perhaps in a delicate frame. So a thread raises its own.
    TOOL = 4  # of the ids for monitoring, one that no standard tool takes

    def _monitor(wanted: bool) -> None:
        monitoring, events = sys.monitoring, (sys.monitoring.events.PY_START, sys.monitoring.events.JUMP)
        if wanted and monitoring.get_tool(TOOL) is None:
            monitoring.use_tool_id(TOOL, "symbelief budget")
            for event in events:
                monitoring.register_callback(TOOL, event, _check)
        if monitoring.get_tool(TOOL):
            monitoring.set_events(TOOL, sum(events) * wanted)

    def _check(*_: object) -> None:
        limit = _watchdog.limits.get(threading.get_ident())
        if limit and limit.deadline <= clock() and _can_interrupt(sys._getframe(1), limit):
            _monitor(False)
            raise Expired


def _can_interrupt(top: FrameType | None, limit: budget) -> bool:
    if top and top.f_code.co_name == CALLBACK:
        return False
    collecting = {getattr(callback, "__code__", None) for callback in gc.callbacks}
    for frame in _callers(top):
        if frame is limit.owner:
            return True
        in_z3 = frame.f_globals.get("__package__") == "z3"  # whose objects, if half built, raise as they are collected
        if frame.f_code.co_name in DELICATE or frame.f_code in collecting or in_z3:
            return False
    return False


_watchdog = _Watchdog()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_watchdog.reset)
