"""The image of a set on the line under a function that may have poles, jumps and turns."""

from typing import Any

import sympy as sp
from sympy.printing.precedence import PRECEDENCE

from symbelief.exact.implicit import ImplicitRoot
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.powers import SpecialFunction, raised
from symbelief.inference.line import at_end
from symbelief.models.spaces import within
from symbelief.optimize.events import pieces, select
from symbelief.optimize.facts import Facts
from symbelief.optimize.limits import defined_value
from symbelief.optimize.shape import Shape
from symbelief.optimize.spans import Span, spans_of


def image(g: sp.Expr, x: sp.Symbol, region: sp.Basic, facts: Facts) -> sp.Set:
    """The values of g, from the ends of each stretch on which it is continuous and monotone."""
    region = facts.reduce(region)
    while isinstance(region, sp.Piecewise):
        region = next(part for part, case in region.args if select([case], x, facts))
    spans = spans_of(region)
    facts = facts.assuming(sp.Lt(s.lo, s.hi, evaluate=False) for s in spans if not (s.is_numeric or s.is_point))
    roots = [end for span in spans for end in span[:2] if isinstance(end, ImplicitRoot) and end.free_symbols]
    facts = facts.assuming(bound for root in roots for bound in within(root, sp.Interval(*root.limits[0][1:])))
    parts = (part for span in spans for part in pieces(facts.reduce(g), x, span, facts))
    return sp.Union(*(each for span, f in parts if f is not None for each in _smooth_image(f, x, span, facts)))


def _smooth_image(f: sp.Expr, x: sp.Symbol, span: Span, facts: Facts) -> list[sp.Set]:
    chart = Shape(x, facts).directions(f, span)
    points = {defined_value(f, x, part.lo, facts) for part, _ in chart if part.is_point} - {None}
    intervals, ends = [], set()
    for part, direction in chart:
        if direction is not None and not part.is_point:
            lo, hi = (at_end(f, x, part, end, facts) for end in (-1, 1)[:: direction or 1])
            taken = [end in points or not direction for end in (lo, hi)]
            intervals.append(sp.Interval(RealValue(lo), RealValue(hi), not taken[0], not taken[1]))
            ends |= {lo, hi}
    return [*intervals, sp.FiniteSet(*map(RealValue, points - ends))]


class RealValue(SpecialFunction):
    """A function of an implicit number. To compare it, SymPy would multiply out all powers in the definition."""

    @classmethod
    def eval(cls, value: sp.Expr) -> sp.Expr | None:
        return None if any(part.has(ImplicitNumber) for part in value.atoms(sp.Function)) else value

    @staticmethod
    def _on_balls_(ball: Any) -> Any:
        return ball

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.S.One

    def _sympystr(self, printer: Any) -> str:
        return printer.parenthesize(self.args[0], PRECEDENCE["Pow"])

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return raised(printer.parenthesize(self.args[0], PRECEDENCE["Mul"]), exp)
