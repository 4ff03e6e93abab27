"""Values spread evenly between two ends."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import Conditions, Substitution
from symbelief.exact.numbers import Number, exact
from symbelief.exact.powers import power
from symbelief.models.algebra import solve_in_turn
from symbelief.models.family import Family
from symbelief.models.sample import Point, Sample, Summary, Vector
from symbelief.models.spaces import ends, positive, require
from symbelief.models.uncertain import Uncertain
from symbelief.proof.refine import refine


class Uniform(Family):
    """f(x) = 1 / (upper - lower) for lower <= x <= upper. A sample's total is its smallest and its largest value.

    >>> Uniform(0, sp.Symbol("theta")).likelihood([1, 2, 0.5])
    Piecewise((theta**(-3), theta >= 2), (0, True))
    """

    lower: sp.Expr
    upper: sp.Expr

    def __init__(self, lower: Number, upper: Number, *, known: Any = ()) -> None:
        self._begin(known)
        self.arguments["lower"] = lo = self._exact(lower, "lower end")
        self.arguments["upper"] = hi = self._exact(upper, "upper end")
        self._set(lower=lo, upper=hi, density=1 / (hi - lo))
        if self._moves_both_ends and self._is_unknown(hi - lo):
            self._bind("width", hi - lo, positive())
        elif self._moves_both_ends:
            self._bind("lower end", lo, sp.Interval(-sp.oo, sp.oo))
        else:
            if self._is_unknown(lo):
                self._bind("lower end", lo, sp.Interval.open(-sp.oo, sp.oo if self._is_unknown(hi) else hi))
            if self._is_unknown(hi):
                self._bind("upper end", hi, sp.Interval.open(-sp.oo if self._is_unknown(lo) else lo, sp.oo))
        if len(self._space) == 2:
            self._set(constraints=(lo < hi,))
        elif not self._is_unknown(hi - lo):
            self._require(
                [hi - lo > 0 if self._space else lo < hi], f"the lower end {lo} must be below the upper end {hi}"
            )
        self._observe(sp.Interval(lo, hi))

    @property
    def _moves_both_ends(self) -> bool:
        return len(unknowns := self._unknowns(self.lower)) == 1 and unknowns == self._unknowns(self.upper)

    def _cdf(self, x: sp.Expr) -> sp.Expr:
        return (x - self.lower) / (self.upper - self.lower)

    def _is_plainly_possible(self, regions: list[Any]) -> bool:
        return isinstance(regions[0], sp.Interval) and self._meets(*ends(regions[0])) is not sp.false

    def _meets(self, start: sp.Expr, end: sp.Expr) -> sp.Basic:
        """That the support reaches beyond ``start``, and begins before ``end``."""
        return sp.And(start is -sp.oo or self.upper > start, end is sp.oo or self.lower < end)

    def uncertain_likelihood(self, sample: Sample) -> sp.Expr:
        """The support must meet every interval. It then covers most of their ends, which leaves few kinks."""
        plain, others = sp.sift(sample.uncertain, lambda pair: _is_numeric_interval(*pair), binary=True)
        rest = super().uncertain_likelihood(replace(sample, uncertain=tuple(others)))
        if not plain:
            return rest
        spans = [(*ends(each.pieces[0][0]), count) for each, count in plain]
        latest, earliest = max(a for a, _, _ in spans), min(b for _, b, _ in spans)

        def inner(pick: type, own: sp.Expr, other: sp.Expr) -> sp.Expr:
            return own if other.is_infinite else pick(own, other, evaluate=own.is_number)

        widths = (
            (b if b <= latest else inner(sp.Min, self.upper, b))
            - (a if a >= earliest else inner(sp.Max, self.lower, a))
            for a, b, _ in spans
        )
        counts = [count for _, _, count in spans]
        product = sp.Mul(*map(power, widths, counts), power(self.upper - self.lower, -sum(counts)))
        return rest * sp.Piecewise((product, refine(self._meets(latest, earliest), self._interior)), (0, True))

    def _total(self, points: Sequence[tuple[Point, sp.Expr]]) -> Vector:
        return self._add_totals([(point, point) for point, _ in points])

    def _column_total(self, values: Any) -> Vector:
        # Reading floats as what was typed can swap near neighbours.
        return self._total([(exact(x), sp.S.One) for x in (*values[:50], *values[-50:])])

    def _add_totals(self, totals: Sequence[Vector]) -> Vector:
        totals = [total for total in totals if total]
        if not totals:
            return ()
        lows, highs = zip(*totals, strict=True)
        if all(value.is_Rational for value in lows + highs):
            return min(lows), max(highs)
        return sp.Min(*lows), sp.Max(*highs)

    def _summarised(self, summary: Summary) -> Sample:
        if summary.size == 0:
            return self.read([])
        needed = [name for name, end in (("smallest", self.lower), ("largest", self.upper)) if self._is_unknown(end)]
        if summary.total is not None or any(getattr(summary, name) is None for name in needed):
            raise InvalidInput(
                f"a sum says too little about a uniform sample; give Summary(size, {'=..., '.join(needed)}=...)"
            )
        stated = [value for value in (summary.smallest, summary.largest) if value is not None] or [self.lower]
        implied = [relation for value in stated for relation in self._point(value)[1]]
        ordered = require([stated[0] <= stated[-1]], "the smallest observation exceeds the largest; swap them")
        return Sample(summary.size, (stated[0], stated[-1]), conditions=(*summary.conditions, *implied, *ordered))

    def _kernel(self, sample: Sample) -> sp.Expr:
        if sample.size == 0:
            return sp.S.One
        sides = [self.lower <= sample.total[0], self.upper >= sample.total[1]]
        inside = sp.And(*(relation for relation in sides if relation.has(*self._space)))
        return sp.Piecewise((power(self.upper - self.lower, -sample.size), inside), (0, True))

    def _tightest(self, sample: Sample) -> list[sp.Expr]:
        return [
            x if self._is_unknown(end) else end for end, x in zip((self.lower, self.upper), sample.total, strict=True)
        ]

    def estimable(self, sample: Sample) -> Conditions:
        if sample.uncertain or sample.size == 0 or self._moves_both_ends:
            return ()
        lo, hi = self._tightest(sample)
        complaint = "the likelihood is unbounded, because the data fit an interval of no width; add data"
        return require([sample.size > 0, lo < hi], complaint, sample.conditions)

    def ridge(self, sample: Sample, held: sp.Symbol) -> Substitution | None:
        best = self.maximiser(sample)
        return best and {x: value for x, value in best.items() if x != held}

    def maximiser(self, sample: Sample) -> Substitution | None:
        if sample.uncertain or sample.size == 0 or not self.parameters or self._moves_both_ends:
            return None
        self.estimable(sample)
        return solve_in_turn(zip((self.lower, self.upper), self._tightest(sample), strict=True), self.parameters)


def _is_numeric_interval(observation: Uncertain, count: sp.Expr) -> bool:
    (region, degree), *others = observation.pieces
    return (
        not (others or observation.free_symbols)
        and degree == 1
        and isinstance(region, sp.Interval)
        and count.is_Integer
    )
