"""Time our calls beside a peer's, in one process, and print a Markdown table."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from sympy.core.cache import clear_cache

SECONDS_PER_CALLABLE = 0.6
ROUNDS = 7


@dataclass
class Case:
    """One workload. Its goal is a ratio to the fastest peer (`times`), a time (`within`), or both."""

    name: str
    ours: Callable[[], object]
    peers: dict[str, Callable[[], object]] = field(default_factory=dict)
    times: float | None = None
    within: float | None = None
    cold: bool = False  # empty the caches before each call, so that a repeat is not a look-up


def forget():
    """Empty SymPy's cache and our own caches of results. The unbounded ones hold only constants."""
    clear_cache()
    for module in [module for name, module in sys.modules.items() if name.startswith("symbelief.")]:
        for value in vars(module).values():
            if hasattr(type(value), "cache_clear") and value.cache_info().maxsize:
                value.cache_clear()


def one_round(call, repeats, cold):
    if cold:
        forget()
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def best_time(call, cold=False):
    """Seconds per call, as the best of several rounds; a slow call gets fewer rounds."""
    first = one_round(call, 1, cold)
    repeats = 1 if cold else max(1, int(0.02 / first))
    rounds = min(ROUNDS, max(1, int(SECONDS_PER_CALLABLE / (first * repeats))))
    return first if first > 5 else min(one_round(call, repeats, cold) for _ in range(rounds))


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def row(case):
    ours = best_time(case.ours, case.cold)
    peer = ratio = ""
    goals, met = [], True
    if case.peers:
        theirs, name = min((best_time(call, case.cold), name) for name, call in case.peers.items())
        peer, ratio = f"{name}, {duration(theirs)}", f"{float(f'{theirs / ours:.2g}'):g}x"
        if case.times:
            goals.append(f"{case.times:g}x")
            met = theirs / ours >= case.times
    if case.within:
        goals.append(duration(case.within))
        met = met and ours <= case.within
    goal = ", ".join(goals) + ("" if met else " **missed**")
    return f"| {case.name} | {duration(ours)} | {peer} | {ratio} | {goal} |"


def print_table(cases):
    print("| Workload | symbelief | Fastest peer | Ratio | Goal |\n|---|---|---|---|---|")
    for case in cases:
        print(row(case), flush=True)
