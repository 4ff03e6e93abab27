"""Where a numerical search should look, and the peaks that it sees along a line. Nothing here is a proof."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, pairwise
from typing import TypeVar

import sympy as sp

from symbelief.errors import Undecided

T = TypeVar("T")

LEVEL = 1e-9  # heights that differ by less count as equal
STRAIGHT = 0.01
MAX_POINTS_PER_MARK = 100
MAX_HALVINGS, MAX_BLIND_HALVINGS = 40, 4


def landmarks(f: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """The numbers that f subtracts from x, in order. A narrow peak stands on one of them, if anywhere."""
    found = set()
    for part in f.atoms(sp.Add):
        if part.free_symbols == {x}:
            constant, rest = part.as_independent(x, as_Add=True)
            slope, core = rest.as_independent(x, as_Add=False)
            if core == x and (root := -constant / slope).is_real:
                found.add(root)
    return sorted(found | {sp.S.Zero}, key=float) if found else []


def spread(row: Sequence[T], most: int) -> list[T]:
    """At most so many of a row, evenly spaced, with both ends."""
    return list(row) if len(row) <= most else [row[k * (len(row) - 1) // (most - 1)] for k in range(most)]


def survey(height: Callable[[float], float], marks: Iterable[float]) -> dict[float, float]:
    """Heights at the marks, in order, and between them wherever the ground is not yet a plain slope.

    The heights are on a logarithmic scale, and -inf where they cannot be had.
    """
    heights = {u: height(u) for u in sorted(set(marks))}
    cells = [(a, b, 0) for a, b in pairwise(heights)]
    most = MAX_POINTS_PER_MARK * len(heights)
    while cells:
        if len(heights) > most:
            raise Undecided("a numerical search did not settle among so many peaks; try a smaller, closed domain")
        a, b, depth = cells.pop()
        if (middle := (a + b) / 2) in heights:
            continue
        left, here, right = heights[a], heights.setdefault(middle, height(middle)), heights[b]
        if -math.inf in (left, here, right):
            bends = max(left, here, right) > -math.inf and depth < MAX_BLIND_HALVINGS
        else:
            allowed = abs(left - right) / 8 + STRAIGHT + LEVEL * abs(here)
            bends = abs(here - (left + right) / 2) > allowed and depth < MAX_HALVINGS
        cells += [(a, middle, depth + 1), (middle, b, depth + 1)] if bends else []
    return dict(sorted(heights.items()))


def crests(heights: dict[float, float]) -> list[float]:
    """The highest place of each stretch that rises and then falls, the highest first. An end may be one."""
    steps = [(a, b) for a, b in pairwise(heights) if abs(heights[b] - heights[a]) > LEVEL]
    runs = [(rises, next(run)[0]) for rises, run in groupby(steps, lambda step: heights[step[1]] > heights[step[0]])]
    valleys = [-math.inf, *(start for rises, start in runs[1:] if rises), math.inf]
    tops = (max((u for u in heights if lo <= u < hi), key=heights.__getitem__) for lo, hi in pairwise(valleys))
    return sorted(tops, key=lambda u: -heights[u]) if heights else []
