"""Where a function of one variable rises and falls, and where it lies above a level.

The two questions answer each other. The signs of the derivative give the monotone stretches; on a monotone stretch
the limits at the ends tell whether a level is crossed. Each step down leads to a simpler function, until signs can be
read from a polynomial or proved by interval arithmetic.
"""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from itertools import pairwise
from math import prod

import sympy as sp

from symbelief.errors import Undecided
from symbelief.exact.compact import size
from symbelief.exact.implicit import ImplicitRoot
from symbelief.exact.special import BetaCDFDerivative, GammaCDFDerivative
from symbelief.optimize.facts import Facts
from symbelief.optimize.inverse import Inverse, quadratic_root, real_roots
from symbelief.optimize.isolate import isolate
from symbelief.optimize.limits import defined_value, limit
from symbelief.optimize.slopes import LEVELLING, MANY_TERMS, degree, derivative, guards, sign_factors
from symbelief.optimize.spans import Span, cut, joined

MAX_DEPTH = 6
MAX_SIZE = 120  # of a derivative that is still worth differentiating

Chart = list[tuple[Span, int | None]]
"""Points and open intervals that make up a span, in order, each with a sign. None: the function is not real there."""

Cell = tuple[Span, dict | None]
"""An open interval with the signs of the factors seen so far; or, with None, a part that needs no more cuts."""


class Shape:
    """The analysis of functions of ``x`` that are built from smooth parts, in one case of the other symbols."""

    def __init__(self, x: sp.Symbol, facts: Facts, depth: int = 0) -> None:
        self.x, self.facts, self.depth = x, facts, depth

    def directions(self, f: sp.Expr, span: Span) -> Chart:
        """The sign of the slope. f is smooth on each open part; a point has sign 0."""
        cells = self.refined(self.smooth_cells(f, span), derivative(f, self.x))
        return [(part, 0 if part.is_point else sign) for (part, _), sign in cells]

    def smooth_cells(self, f: sp.Expr, span: Span) -> list[Cell]:
        """The span cut at its closed ends and wherever f may break down."""
        if not self.facts.less(span.lo, span.hi):
            return [(Span(span.lo, span.lo), None)]
        cells: list[Cell] = [(span.interior(), {})]
        for guard, need in guards(f, self.x).items():
            signed = self.refined(cells, guard)
            cells = [(part, None if sign == -1 and need.rules_out(guard) else known) for (part, known), sign in signed]
        first, last = (Span(span.lo, span.lo), None), (Span(span.hi, span.hi), None)
        return [first] * (not span.left_open) + cells + [last] * (not span.right_open)

    def refined(self, cells: list[Cell], g: sp.Expr) -> list[tuple[Cell, int | None]]:
        """Cut the open cells at the zeros of the factors of g, and give the sign of g in each."""
        factors = sign_factors(g, self.x)
        for factor, _ in sorted(factors, key=lambda pair: self.x in pair[0].free_symbols):
            finer: list[Cell] = []
            for span, known in cells:
                if known is None or factor in known:
                    finer.append((span, known))
                else:
                    chart = self.factor_signs(factor, span)
                    finer += [(part, None if part.is_point else known | {factor: sign}) for part, sign in chart]
            cells = finer
        return [((span, known), None if known is None else _product(factors, known)) for span, known in cells]

    def compared(self, f: sp.Expr, level: sp.Expr, span: Span) -> Chart:
        """The sign of f - level."""
        chart: Chart = []
        numeric = self.depth == 0 and (f - level).free_symbols == {self.x} and span.is_numeric
        for cell in self.smooth_cells(f, span):
            methods = [partial(self.compared_on, f, level, cell)]
            if numeric and cell[1] is not None:  # the slope can be harder than the function itself
                hard_slope = f.has(*LEVELLING) and not self.is_elementary(f)
                methods.insert(0 if hard_slope else 1, partial(self.isolated_signs, f - level, cell[0]))
            chart += _first_answer(methods)
        return chart

    def compared_on(self, f: sp.Expr, level: sp.Expr, cell: Cell) -> Chart:
        chart: Chart = []
        # A closed form for the root goes through logarithms, so each plain factor must keep its sign.
        plain = sp.Mul(*(part for part in f.args if degree(part, self.x) == 1)) if f.is_Mul else sp.S.One
        cells = [each for each, _ in self.refined([cell], plain)]
        for (part, _), direction in self.refined(cells, derivative(f, self.x)):
            if part.is_point:
                value = defined_value(f, self.x, part.lo, self.facts)
                chart.append((part, None if value is None else self.facts.order(value, level)))
            else:
                chart += [(part, None)] if direction is None else self.across(f, level, part, direction)
        return chart

    def across(self, f: sp.Expr, level: sp.Expr, span: Span, direction: int) -> Chart:
        """The sign of f - level on an open span where f is monotone."""
        x, facts = self.x, self.facts
        if direction == 0:
            return [(span, facts.order(limit(f, x, span.sample(), 1, facts), level))]
        low_end, high_end = ((span.lo, 1), (span.hi, -1))[::direction]
        if not facts.less(limit(f, x, *low_end, facts), level):
            return [(span, 1)]
        if not facts.less(level, limit(f, x, *high_end, facts)):
            return [(span, -1)]
        root = Inverse(x, span, facts, lambda part: self.constant_sign(part, span)).root(f, level)
        return [(span._replace(hi=root), -direction), (Span(root, root), 0), (span._replace(lo=root), direction)]

    def constant_sign(self, g: sp.Expr, span: Span) -> int | None:
        cells = self.refined([(span, {})], g)
        return cells[0][1] if len(cells) == 1 else None

    def factor_signs(self, g: sp.Expr, span: Span) -> Chart:
        """The sign of a function that is smooth on an open span."""
        x = self.x
        if x not in g.free_symbols:
            return [(span, self.facts.sign(g))]
        if found := real_roots(g, x):
            return self.alternating(*found, span)
        numeric = g.free_symbols == {x} and span.is_numeric
        if (not numeric or g.has(BetaCDFDerivative, GammaCDFDerivative)) and (sign := self.proved_sign(g, span)):
            return [(span, sign)]
        if (degree(g, x) or 3) <= 2 and g.is_polynomial(x):
            return self.quadratic_signs(g, span)
        simpler = self.reduced(g)
        if numeric and not self.is_elementary(simpler):
            return self.isolated_signs(g, span)
        return self.descended(g, span)

    def alternating(self, last_sign: int, roots: list[sp.Expr], span: Span) -> Chart:
        """The chart of a polynomial from its sorted roots, with repeats, and its sign far to the right."""
        chart: Chart = []
        sign, rest = last_sign * (-1) ** len(roots), span
        for root in roots:
            left, right = cut(rest, root, self.facts, point_goes_left=True)
            if right is None:
                break
            if left is not None:
                chart += [(left.interior(), sign), (Span(root, root), 0)]
            sign, rest = -sign, right
        return [*chart, (rest, sign)]

    def proved_sign(self, g: sp.Expr, span: Span) -> int | None:
        inside = self.facts.assuming(span.relations(self.x))
        slopes = [d for d in g.atoms(BetaCDFDerivative, GammaCDFDerivative) if sum(d.args[len(d.args) // 2 + 1 :]) == 1]
        # A distribution function falls with its first shape and rises with its second.
        signed = g.xreplace({d: sp.Dummy(positive=True) * (1 - 2 * d.args[len(d.args) // 2 + 1]) for d in slopes})
        if inside.decide(sp.Gt(signed, 0, evaluate=False)):
            return 1
        return -1 if inside.decide(sp.Lt(signed, 0, evaluate=False)) else None

    def quadratic_signs(self, g: sp.Expr, span: Span) -> Chart:
        facts = self.facts
        c, b, a = (g.diff(self.x, k).xreplace({self.x: sp.S.Zero}) / sp.factorial(k) for k in range(3))
        if not (sign := facts.sign(a)):
            if not (sign := facts.sign(b)):
                return [(span, facts.sign(c))]
            return self.alternating(sign, [quadratic_root(sp.S.Zero, b, c, sign, facts)], span)
        slopes = (-sign, sign) if facts.sign(b**2 - 4 * a * c) >= 0 else ()
        return self.alternating(sign, [quadratic_root(a, b, c, slope, facts) for slope in slopes], span)

    def reduced(self, g: sp.Expr) -> sp.Expr:
        """g over a positive part of one of its terms, so that differentiating will in the end remove that term."""
        terms = sp.Add.make_args(g)
        if len(terms) == 1 or any(degree(term, self.x) is not None for term in terms):
            return g
        divisor = sp.Mul(*(part for part in sp.Mul.make_args(terms[0]) if not sign_factors(part, self.x)))
        return sp.Add(*(sp.powsimp(term / divisor) for term in terms))

    def is_elementary(self, g: sp.Expr) -> bool:
        """Whether the signs of the slope can be read from polynomials."""
        few_terms = len(g.args) < MANY_TERMS
        return few_terms and all(degree(f, self.x) is not None for f, _ in sign_factors(derivative(g, self.x), self.x))

    def descended(self, g: sp.Expr, span: Span) -> Chart:
        if self.depth >= (MAX_DEPTH if g.free_symbols == {self.x} else 2) or (self.depth > 1 and size(g) > MAX_SIZE):
            raise Undecided("could not find all the zeros of a function")
        chart = Shape(self.x, self.facts, self.depth + 1).compared(self.reduced(g), sp.S.Zero, span)
        if any(sign is None for _, sign in chart):
            raise Undecided("could not find the sign of a function at one of its singular points")
        ends = {
            end
            for root in sp.Tuple(*(part.lo for part, _ in chart)).atoms(ImplicitRoot)
            if root.free_symbols
            for end in root.args[1][1:]
        }
        if not ends <= {span.lo, span.hi}:  # cases on such roots would be right, but unreadable
            raise Undecided("the zeros of a function have no closed form in its symbols")
        return joined(chart)

    def isolated_signs(self, g: sp.Expr, span: Span) -> Chart:
        charts: list[Chart] = []
        for part, (sign, direction) in isolate(g, self.x, span):
            if sign:
                charts.append([(part, sign)])
            else:
                charts.append(self.across(g, sp.S.Zero, part, direction) if direction else self.descended(g, part))
        chart: Chart = list(charts[0])
        for (*_, (before, sign)), following in pairwise(charts):
            chart += [(Span(before.hi, before.hi), sign), *following]
        return joined(chart)


def _first_answer(methods: list[partial[Chart]]) -> Chart:
    for method in methods[:-1]:
        with suppress(Undecided):
            return method()
    return methods[-1]()


def _product(factors: list[tuple[sp.Expr, int]], signs: dict[sp.Expr, int]) -> int:
    return prod(signs[factor] ** abs(exponent) for factor, exponent in factors)
