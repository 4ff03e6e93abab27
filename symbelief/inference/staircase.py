"""Dempster's rule for contours whose cuts are not intervals.

Each source draws a level. The cuts at those levels have a point in common when that point's contours reach all of
them, so the mass that survives is the volume under the curve that the contours trace together.
"""

from collections.abc import Sequence
from functools import cmp_to_key, reduce
from itertools import pairwise

import sympy as sp

from symbelief.errors import Undecided
from symbelief.exact.implicit import ImplicitIntegral, ImplicitRoot
from symbelief.exact.powers import substitute
from symbelief.inference.line import Cell, at_end
from symbelief.optimize.facts import Facts

Corner = tuple[sp.Expr, ...]


def volume_under(chart: Sequence[Cell], x: sp.Symbol, facts: Facts) -> sp.Expr:
    """The volume of the levels that some point of the cells reaches with all its curves."""
    ends = [[tuple(at_end(f, x, cell.span, end, facts) for f, _ in cell.curves) for end in (-1, 1)] for cell in chart]
    corners = [corner for pair in ends for corner in pair]
    arcs = [(cell, pair) for cell, pair in zip(chart, ends, strict=True) if {1, -1} <= {way for _, way in cell.curves}]
    if not arcs:
        return _boxes(corners, facts)
    if len(corners[0]) > 2 or sp.Tuple(*corners).has(sp.oo):
        raise Undecided("a contour with several peaks combines with one other contour only; coarsen them, or use pool")
    w, areas = sp.Dummy("w"), []
    for low, high, kept in _slabs(corners, facts):
        floor, tops = _boxes(kept, facts), []
        for cell, pair in arcs:
            (f, way), (g, _) = cell.curves
            (least, best), (most, _) = pair[::way]
            if not facts.less(low, least) and not facts.less(most, high) and facts.less(floor, best):
                tops.append(substitute(g, {x: ImplicitRoot(f - w, x, cell.span.lo, cell.span.hi)}))
        height = tops[0] if len(tops) == 1 and floor == 0 else sp.Max(floor, *tops, evaluate=False)
        areas.append(ImplicitIntegral(height, (w, low, high)) if tops else floor * (high - low))
    return sp.Add(*areas)


def _boxes(corners: Sequence[Corner], facts: Facts) -> sp.Expr:
    """The volume of the union of the boxes from the origin to the corners."""
    if not corners or len(corners[0]) == 1:
        return reduce(lambda a, b: b if facts.less(a, b) else a, (value for (value,) in corners), sp.S.Zero)
    return sp.Add(*((high - low) * _boxes(kept, facts) for low, high, kept in _slabs(corners, facts)))


def _slabs(corners: Sequence[Corner], facts: Facts) -> list[tuple[sp.Expr, sp.Expr, list[Corner]]]:
    """Stretches of the first level, each with the other coordinates of the corners that reach across it."""
    by_value = cmp_to_key(facts.order)
    ranked = sorted(dict.fromkeys(corners), key=lambda corner: by_value(corner[0]))
    levels = pairwise([sp.S.Zero, *(corner[0] for corner in ranked)])
    return [(a, b, [c[1:] for c in ranked[i:]]) for i, (a, b) in enumerate(levels) if facts.less(a, b)]
