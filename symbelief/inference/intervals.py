"""Random intervals, which Dempster's rule makes of beliefs on one real parameter.

Each source is a band: with u uniform, its focal set is where lower < u <= upper. A consonant belief has its contour as
the upper edge and 0 as the lower one. Commonalities multiply, and the commonality of [a, b] in a band is the least
upper edge less the greatest lower edge at a and b. A random interval meets a run of parts in consecutive ones, so
Pl = (plausibilities of the parts) - (commonalities of the gaps between them).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, TotalConflict, Undecided
from symbelief.exact.budget import attempt, budget
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, Substitution, as_conditions
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import power, substitute
from symbelief.inference.belief import ParameterBelief
from symbelief.inference.kernels import on_support, relative, signature
from symbelief.inference.line import Cell, at_end, by_cases, cells, crest, largest, may_jump, summit
from symbelief.inference.staircase import volume_under
from symbelief.models import Model
from symbelief.models.algebra import joined_powers
from symbelief.models.integrals import integral_by_cases, integral_over
from symbelief.models.spaces import Space, bounds, interior
from symbelief.notation.derivation import Derivation, Step, equals
from symbelief.notation.display import Display, Formula, Name
from symbelief.optimize.facts import Facts
from symbelief.optimize.slopes import derivative
from symbelief.proof.cases import in_each_case
from symbelief.proof.refine import refine
from symbelief.proof.signs import has_sign


class Band(NamedTuple):
    """``trend`` is 1 or -1 for a band from 0 whose upper edge only rises or only falls."""

    upper: sp.Expr
    lower: sp.Expr = sp.S.Zero
    trend: int = 0


class RandomInterval(ParameterBelief):
    """The belief function of a random interval: Dempster's method, or Dempster's rule on several beliefs."""

    bands: tuple[Band, ...]

    @classmethod
    def _of(cls, bands: Sequence[Band], space: Space, conditions: Any, inside: Boolean = sp.true, **known: Any) -> Self:
        # Half-lines that point the same way intersect in one half-line, whose band is the product.
        merged = [
            Band(joined_powers(sp.Mul(*(b.upper for b in bands if b.trend == way))), trend=way) for way in (1, -1)
        ]
        kept = [band for band in (*merged, *(b for b in bands if not b.trend)) if band.upper - band.lower != 1]
        belief = cls.__new__(cls)
        belief._set(bands=tuple(kept), _space=space, _inside=inside, conditions=as_conditions(conditions), **known)
        return belief

    def _checked(self) -> Self:
        """Refuse total conflict. Where it depends on symbols, the sources' supports must overlap."""
        if len(self._space) == 1 and (
            not self._on_line or self._inside is not sp.true or self._cover.has(sp.Piecewise, sp.Min, sp.Max)
        ):
            overlap = by_cases(lambda facts: sp.Integer(bool(self._live_cells(facts))), self.conditions)
            if overlap == 0:
                raise TotalConflict("the beliefs contradict each other completely, so nothing is left to normalise")
            if overlap != 1:
                self._set(conditions=as_conditions([self.conditions, refine(overlap > 0, self.conditions)]))
        return self

    def _live_cells(self, facts: Facts) -> list[Cell]:
        (x,) = self._space
        chart = cells([band.upper - band.lower for band in self.bands], x, self._spans(sp.true, facts), facts)
        return [
            cell
            for cell in chart
            if all((at_end(f, x, cell.span, 1, facts) if cell.span.is_point else f) != 0 for f, _ in cell.curves)
        ]

    @property
    def _cover(self) -> sp.Expr:
        return joined_powers(sp.Mul(*(band.upper - band.lower for band in self.bands)))

    @cached_property
    def _total(self) -> sp.Expr:
        return self._met(sp.true, self.conditions)

    @cached_property
    def _is_interval(self) -> bool:
        """Whether each band is known to give an interval, as it does if its edges widen and then narrow."""

        def one_peak(edge: sp.Expr, facts: Facts) -> sp.Expr:
            (x,) = self._space
            return sp.Integer(summit(cells([edge], x, self._spans(sp.true, facts), facts), x, facts) is not None)

        edges = [edge for band in self.bands if not band.trend for edge in (band.upper, -band.lower) if edge != 0]
        return self._on_line and all(by_cases(partial(one_peak, edge), self.conditions) == 1 for edge in edges)

    @property
    def _is_connected(self) -> bool:
        return self._is_interval and by_cases(lambda case: sp.S(len(self._spans(sp.true, case))), self.conditions) == 1

    def _met(self, event: Boolean, facts: Conditions) -> sp.Expr:
        """The mass of the intersections that meet the event, on the scale of the bands."""
        if self._is_interval:
            return by_cases(lambda case: self._sweep(event, sp.S.One, 1, case), facts)
        if len(self._space) > 1 or any(band.lower != 0 for band in self.bands):
            raise Undecided(
                "Dempster's rule is not worked out for several parameters, or for bands with gaps; combine marginals "
                "or coarsenings, use pool, or go on to a prior"
            )
        (x,), curves = self._space, [band.upper for band in self.bands]
        return by_cases(lambda case: volume_under(cells(curves, x, self._spans(event, case), case), x, case), facts)

    @property
    def contour(self) -> sp.Expr:
        with budget():
            inside = refine(self._inside, [*self.conditions, *bounds(self._space)])
            return on_support(relative(self._cover, self._total), inside)

    def _pl(self, event: Boolean, facts: Conditions) -> sp.Expr:
        total = refine(self._total, facts)
        return in_each_case(lambda value: _share(value, total), self._met(event, facts))

    def _upper(self, f: sp.Expr, facts: Conditions) -> sp.Expr:
        with suppress(Undecided):
            return self._swept(f, facts)
        return super()._upper(f, facts)

    def _swept(self, f: sp.Expr, facts: Conditions) -> sp.Expr:
        """For a gamble with one peak, the best value in an interval is the one that is nearest to that peak."""
        if not self._is_interval:
            raise Undecided("a focal set may have gaps")
        (x,), total = self._space, self._total

        def calculate(case: Facts) -> sp.Expr:
            g, spans = case.reduce(f), self._spans(sp.true, case)
            peak = crest(g, x, spans, case)
            flank, end = (spans[0], -1) if peak == spans[0].lo else (spans[0]._replace(hi=peak), 1)
            top = at_end(g, x, flank, end, case)
            base = sp.S.Zero if top in INFINITIES else top
            sides = [(x >= peak, 1), (x <= peak, -1)]
            if peak in INFINITIES or top in INFINITIES:
                sides = [(sp.true, 1 if peak == spans[0].lo else -1)]
            scale = refine(case.reduce(total), case.given)
            gain = compact(g - base) / (scale.rewrite(sp.gamma) if scale.free_symbols else scale)
            return compact(base + sp.Add(*(self._sweep(side, gain, way, case) for side, way in sides)))

        return by_cases(calculate, facts)

    def _sweep(self, event: Boolean, f: sp.Expr, way: int, facts: Facts) -> sp.Expr:
        """The integral of f at the first point of the event that the interval holds, going right (1) or left (-1)."""
        (x,) = self._space
        edges = [edge for band in self.bands for edge in band[:2]]
        chart = cells(edges, x, self._spans(event, facts), facts)[::way]
        terms = []
        for before, cell in zip([None, *chart], chart, strict=False):
            jump = self._jump(before, cell, way, facts)
            terms += [jump * at_end(f, x, cell.span, -way, facts)] if jump != 0 else []
            terms += [] if cell.span.is_point else [self._entering(cell, f, way, facts)]
        return sp.Add(*terms)

    def _jump(self, before: Cell | None, cell: Cell, way: int, facts: Facts) -> sp.Expr:
        """The mass of the intervals that hold the start of a cell but not the end of the cell before."""
        (x,) = self._space
        formulas = [f for f, _ in cell.curves]
        here = at_end(sp.Mul(*_widths(formulas)), x, cell.span, -way, facts)
        if before is None:
            return here
        first, second = (before.span, cell.span)[::way]
        if first.hi == second.lo and formulas == [f for f, _ in before.curves]:
            return sp.S.Zero
        ends = [
            (at_end(f, x, before.span, way, facts), at_end(g, x, cell.span, -way, facts))[::way]
            for (f, _), g in zip(before.curves, formulas, strict=True)
        ]
        return here - sp.Mul(*map(commonality, self.bands, ends[::2], ends[1::2]))

    def _entering(self, cell: Cell, f: sp.Expr, way: int, facts: Facts) -> sp.Expr:
        """The integral of f over the intervals that begin inside a cell: an edge admits them as it moves outwards."""
        (x,) = self._space
        widths, outwards = _widths([g for g, _ in cell.curves]), [way, -way] * len(self.bands)
        moves = [direction * outward for (_, direction), outward in zip(cell.curves, outwards, strict=True)]
        if f == 1 and min(moves, default=0) >= 0:
            far, near = (at_end(sp.Mul(*widths), x, cell.span, end, facts) for end in (way, -way))
            return far - near
        rates = [
            joined_powers(sp.Mul(direction, derivative(edge, x), *widths[: i // 2], *widths[i // 2 + 1 :], f))
            for i, (edge, direction) in enumerate(cell.curves)
            if moves[i] > 0
        ]
        integral = integral_by_cases if may_jump(f) else integral_over
        return sp.Add(*(integral(rate, {x: cell.span.interior().as_set()}, facts.given) for rate in rates))

    def _restricted(self, event: Boolean, conditions: Conditions) -> RandomInterval:
        facts, inside = [self.conditions, conditions], self._inside & event
        return RandomInterval._of(self.bands, self._space, facts, inside, model=self.model)._checked()

    def _substituted(self, values: Substitution) -> ParameterBelief:
        bands = [
            Band(substitute(upper, values), substitute(lower, values), trend) for upper, lower, trend in self.bands
        ]
        space, conditions, model = self._setting(values)
        return RandomInterval._of(bands, space, conditions, substitute(self._inside, values), model=model)._checked()

    def _formulas(self) -> tuple[sp.Basic, ...]:
        return tuple(edge for band in self.bands for edge in band[:2])

    def _weight(self) -> sp.Expr:
        return on_support(self._cover, self._inside)

    def _key(self) -> Hashable:
        keys = Counter(
            band if band.lower != 0 else (signature(band.upper, self._space), band.trend) for band in self.bands
        )
        return "bands", frozenset(keys.items()), self._possible()

    def _display_(self) -> Display:
        name = Name("pl", *self._space)
        with suppress(Undecided), budget():
            if (contour := attempt(lambda: self.contour, 1)) is not None and not contour.has(ImplicitNumber):
                return Display(Formula(name, contour), provided=self._provisos())
        return Display(Formula(name, self._weight(), sign="propto"), provided=self._provisos())

    def _derivation_(self) -> Derivation:
        name, total = Name("pl", *self._space), self._total
        within = as_conditions([self.conditions, bounds(self._space), self._inside])
        product = sp.Mul(*(band.upper - band.lower for band in self.bands), evaluate=False)
        steps = [
            Step("A value must lie in the set of every source", shown=Formula(name, product, sign="propto")),
            Step("The mass of the intersections that are not empty, on that scale", shown=Formula(Name("Z"), total)),
            Step("Normalise", equals(product / total, relative(self._cover, total)), within, name=name),
        ]
        return Derivation("The contour of a random interval", steps)


def as_interval(belief: Any) -> RandomInterval:
    """A consonant belief as a random interval, which it is if its contour has one peak."""
    if isinstance(belief, RandomInterval):
        return belief
    return RandomInterval._of([Band(belief.likelihood)], belief.space, belief.conditions, belief._inside)


def commonality(band: Band, uppers: Sequence[sp.Expr], lowers: Sequence[sp.Expr]) -> sp.Expr:
    """From the values of the two edges at the left and the right end of an interval."""
    if band.trend:
        return uppers[band.trend < 0]
    width = largest(uppers, -1) - largest(lowers)
    return width if band.lower == 0 else largest([width, sp.S.Zero])


def _widths(edges: Sequence[sp.Expr]) -> list[sp.Expr]:
    return [upper - lower for upper, lower in zip(edges[::2], edges[1::2], strict=True)]


def _share(part: sp.Expr, total: sp.Expr) -> sp.Expr:
    return sp.S.One if part == total else part / total


def band_belief(model: Model, upper: sp.Expr, lower: sp.Expr, count: sp.Expr, conditions: Conditions) -> RandomInterval:
    """The belief of ``count`` equal observations, each of which puts a uniform draw between two edges."""
    (x,), inner = model.parameters, [*conditions, *bounds(interior(model.space))]
    if not (upper.has(x) and lower.has(x)):
        upper, lower = upper - lower, sp.S.Zero
    smooth = lower == 0 and not upper.has(sp.Piecewise)
    trend = next((way for way in (1, -1) if smooth and has_sign(way * upper.diff(x), ">=", inner)), 0)
    if not (trend or count.is_Integer):
        raise InvalidInput(f"Dempster's belief for this model needs a number of observations, not the symbol {count}")
    bands = [Band(power(upper, count), trend=trend)] if trend else [Band(upper, lower)] * int(count)
    return RandomInterval._of(bands, model.space, conditions, model=model)._checked()
