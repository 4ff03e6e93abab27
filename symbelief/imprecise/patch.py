"""A connected family of priors, in coordinates."""

from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product

import sympy as sp

from symbelief.exact.conditions import Conditions, Substitution
from symbelief.optimize.spans import Span
from symbelief.proof.signs import decide

Vector = tuple[sp.Expr, ...]


@cache
def coordinate(name: str, positive: bool) -> sp.Dummy:
    """A symbol that is none of the user's. It is positive inside its range, so its value at 0 is a limit."""
    return sp.Dummy(name, positive=True) if positive else sp.Dummy(name, real=True)


def ranging(name: str, span: Span) -> tuple[sp.Expr, dict[sp.Symbol, Span]]:
    """A coordinate over a span, or the value itself if the span is a point."""
    if span.is_point:
        return span.lo, {}
    symbol = coordinate(name, bool(span.lo.is_extended_nonnegative))
    return symbol, {symbol: span}


@dataclass(frozen=True)
class Patch:
    """The priors whose strength and mean are these expressions, as the coordinates range over their spans.

    The ``tied`` coordinates are further confined by linear ``constraints`` to a polytope with these ``vertices``.
    ``proper`` holds the relations that keep a prior off the boundary of its family.
    """

    mean: Vector
    spans: dict[sp.Symbol, Span]
    strength: sp.Expr = sp.S.One
    constraints: Conditions = ()
    vertices: tuple[Substitution, ...] = field(default=({},))
    proper: Conditions = ()

    @staticmethod
    def hull(points: list[Vector], name: str = "t") -> "Patch":
        """The convex hull of points. Its coordinates are the weights of all but the last."""
        weights = [coordinate(f"{name}_{i}", True) for i in range(1, len(points))]
        mean = tuple(
            sp.Add(last, *(weight * (other - last) for weight, other in zip(weights, others, strict=True)))
            for *others, last in zip(*points, strict=True)
        )
        spans = dict.fromkeys(weights, Span(sp.S.Zero, sp.S.One))
        if len(weights) < 2:
            return Patch(mean, spans)
        vertices = tuple({weight: sp.Integer(weight == chosen) for weight in weights} for chosen in [*weights, None])
        return Patch(mean, spans, constraints=(sp.Le(sp.Add(*weights), 1, evaluate=False),), vertices=vertices)

    @staticmethod
    def product(parts: "list[Patch]") -> "Patch":
        """One prior from each of several patches, whose coordinates differ."""
        return Patch(
            tuple(y for part in parts for y in part.mean),
            {x: span for part in parts for x, span in part.spans.items()},
            sp.Tuple(*(part.strength for part in parts)),
            tuple(relation for part in parts for relation in part.constraints),
            tuple(dict(ChainMap(*vertices)) for vertices in product(*(part.vertices for part in parts))),
            tuple(relation for part in parts for relation in part.proper),
        )

    def with_strength(self, span: Span) -> "Patch":
        strength, spans = ranging("n_0", span)
        return replace(self, strength=strength, spans={**self.spans, **spans})

    def at(self, point: Substitution) -> "Patch":
        """The face on which some coordinates, none of them tied, have these values."""
        spans = {x: span for x, span in self.spans.items() if x not in point}
        return Patch(tuple(y.xreplace(point) for y in self.mean), spans, self.strength.xreplace(point))

    @property
    def tied(self) -> list[sp.Symbol]:
        return list(self.vertices[0])

    @property
    def ranges(self) -> Conditions:
        """The relations that hold inside the patch."""
        inside = (relation for x, span in self.spans.items() for relation in span.interior().relations(x))
        return (*inside, *self.constraints, *(r for r in self.proper if r.has(*self.spans)))

    def domain(self, f: sp.Expr, given: Conditions) -> dict[sp.Symbol, sp.Interval]:
        """Where to optimise f. The inside gives the same bound, and is taken if f may break down on the boundary."""
        closed = f.is_polynomial(*self.spans) or all(self.holds(corner, given) is True for corner in self.corners())
        return {x: sp.Interval(span.lo, span.hi, not closed, not closed) for x, span in self.spans.items()}

    def corners(self) -> Iterator[Substitution]:
        free = {x: (span.lo, span.hi) for x, span in self.spans.items() if x not in self.tied}
        for vertex, ends in product(self.vertices, product(*free.values())):
            yield {**vertex, **dict(zip(free, ends, strict=True))}

    def centre(self) -> Substitution:
        """A point inside."""
        tied = {x: sp.Add(*(vertex[x] for vertex in self.vertices)) / len(self.vertices) for x in self.tied}
        return {x: span.sample() for x, span in self.spans.items() if x not in tied} | tied

    def holds(self, point: Substitution, given: Conditions) -> bool | sp.Basic:
        """Whether the prior at a point of the closure belongs to the set, or the condition for that."""
        if any(value in (sp.oo, -sp.oo) for value in point.values()):
            return False
        relations = [relation.xreplace(point) for relation in self.proper]
        for x, span in self.spans.items():
            ends = ((span.lo, span.left_open), (span.hi, span.right_open))
            relations += [sp.Ne(point[x], end) for end, is_open in ends if is_open and end not in (sp.oo, -sp.oo)]
        answers = {relation: decide(relation, given) for relation in relations}
        unknown = [relation for relation, answer in answers.items() if answer is None]
        return False if False in answers.values() else sp.And(*unknown) if unknown else True
