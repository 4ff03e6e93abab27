"""A connected family of priors, in coordinates."""

from collections import ChainMap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product

import sympy as sp

from symbelief.exact.conditions import Conditions, Substitution
from symbelief.exact.numbers import INFINITIES
from symbelief.optimize.spans import Span
from symbelief.proof.signs import decide

Vector = tuple[sp.Expr, ...]


@cache
def coordinate(name: str, is_positive: bool) -> sp.Dummy:
    """A symbol that is none of the user's. If it is positive inside its range, its value at 0 is a limit."""
    return sp.Dummy(name, positive=True) if is_positive else sp.Dummy(name, real=True)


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
    ``proper`` holds the relations that keep a prior off the boundary of its family, and ``regular`` its posterior.
    A lone mean on that boundary stands for the limit of those on the line to it from the mean ``inward``.
    """

    mean: Vector
    spans: dict[sp.Symbol, Span]
    strength: sp.Expr = sp.S.One
    constraints: Conditions = ()
    vertices: tuple[Substitution, ...] = field(default=({},))
    proper: Conditions = ()
    regular: Conditions = ()
    inward: Vector | None = None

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
            tuple(relation for part in parts for relation in part.regular),
        )

    def with_strength(self, span: Span) -> "Patch":
        strength, spans = ranging("n_0", span)
        return replace(self, strength=strength, spans={**self.spans, **spans})

    def fixing(self, point: Substitution) -> "Patch":
        """The part in which some coordinates, none of them tied, have these values."""
        return replace(
            self,
            mean=tuple(y.xreplace(point) for y in self.mean),
            spans={x: span for x, span in self.spans.items() if x not in point},
            strength=self.strength.xreplace(point),
            proper=tuple(_placed(relation, point) for relation in self.proper),
            regular=tuple(_placed(relation, point) for relation in self.regular),
        )

    @property
    def means(self) -> "Patch":
        """The patch in which the strength does not range."""
        return replace(self, spans={x: span for x, span in self.spans.items() if x != self.strength})

    @property
    def tied(self) -> list[sp.Symbol]:
        return list(self.vertices[0])

    @property
    def ranges(self) -> Conditions:
        """The relations that hold inside the patch."""
        inside = (relation for x, span in self.spans.items() for relation in span.interior().relations(x))
        return (*inside, *self.constraints, *(r for r in self.proper if r.has(*self.spans)))

    def domain(self, f: sp.Expr, given: Conditions, fixed: Substitution) -> dict[sp.Symbol, sp.Interval]:
        """Where to optimise f. By continuity an end makes no difference, so one where f may break down is left out."""
        corners = [] if f.is_polynomial(*self.spans) else [corner | fixed for corner in self.corners()]
        risky = [corner for corner in corners if self.is_regular(corner, given) is not True]
        domain = {}
        for x, span in self.spans.items():
            is_open = [bool(risky) if x in self.tied else any(c[x] == end for c in risky) for end in span[:2]]
            domain[x] = sp.Interval(span.lo, span.hi, *is_open)
        return domain

    def closure(self, names: Substitution, given: Conditions) -> Conditions:
        """`domain` as relations that leave a point if two symbolic ends meet. ``names`` renames or fixes symbols."""
        free = [x for x in self.spans if x in names and names[x].is_Dummy]
        ends = [relation for x in free for relation in Span(*self.spans[x][:2]).relations(names[x])]
        # A fixed coordinate may hold every posterior on the boundary, where the prevision is already a limit.
        centre = names | {x: at for x, at in self.centre().items() if x in free}
        regular = [each for each in self.regular if decide(_placed(each, centre), given)]
        known = [each for each in (*self.constraints, *regular) if not each.has(*self.spans.keys() - names.keys())]
        rest = (_placed(each, names) for each in known if each.has(*free))
        return (*ends, *(each for each in rest if not decide(each, (*given, *ends))))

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
        relations = list(self.proper)
        for x, span in self.spans.items():
            ends = ((span.lo, span.left_open), (span.hi, span.right_open))
            relations += [sp.Ne(x, end, evaluate=False) for end, is_open in ends if is_open and end not in INFINITIES]
        return _all_hold(relations, point, given)

    def is_closed(self, given: Conditions) -> bool:
        """Whether the patch is bounded, and the posteriors on its rim are proved to be proper too."""
        if not all(self.is_regular(corner, given) is True for corner in self.corners()):
            return False
        # The priors lie in a convex set, but a posterior may collapse between corners, where prior and data agree.
        if all(_all_hold(self.proper, corner, given) is True for corner in self.corners()):
            return True
        plain = {x: coordinate(x.name, False) for x in self.spans}
        ends = (relation for x, span in self.spans.items() for relation in Span(*span[:2]).relations(plain[x]))
        return self.is_regular(plain, (*given, *ends, *(_placed(each, plain) for each in self.constraints))) is True

    def is_regular(self, point: Substitution, given: Conditions) -> bool | sp.Basic:
        """Whether the posterior is a proper distribution where some coordinates have these values."""
        return _all_hold(self.regular, point, given)


def positive(values: Iterable[sp.Expr]) -> Conditions:
    """That each value is positive, left unevaluated: a positive coordinate may yet be set to 0."""
    return tuple(sp.Gt(value, 0, evaluate=False) for value in values)


def _placed(relation: sp.Basic, point: Substitution) -> sp.Basic:
    return relation.func(*(side.xreplace(point) for side in relation.args), evaluate=False)


def _all_hold(relations: Iterable[sp.Basic], point: Substitution, given: Conditions) -> bool | sp.Basic:
    if any(value in INFINITIES for value in point.values()):
        return False
    placed = (_placed(relation, point) for relation in relations)
    answers = {relation: decide(relation, given) for relation in placed}
    unknown = [relation for relation, answer in answers.items() if answer is None]
    return False if False in answers.values() else sp.And(*unknown) if unknown else True
