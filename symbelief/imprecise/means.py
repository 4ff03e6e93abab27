"""Sets of prior means, and their division into patches.

Intervals, boxes and finite sets are SymPy sets. The others are the classes here.
"""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.conditions import Conditions, as_conditions, as_substitution
from symbelief.exact.numbers import INFINITIES, Number, exact, number
from symbelief.exact.symbols import symbols_in
from symbelief.imprecise.patch import Patch, Vector, positive, ranging
from symbelief.models import ExponentialFamily, Multinomial
from symbelief.models.sample import is_sequence, replaced
from symbelief.models.spaces import require
from symbelief.models.value import Value
from symbelief.notation.display import Display, Formula, Name
from symbelief.optimize.spans import Span, ends_in_order, spans_of
from symbelief.proof.signs import holds

MAX_BOXED_CHANCES = 10


class MeanSet(Value):
    """A set of means with several components. ``arguments`` are those of its constructor, in exact form."""

    arguments: dict[str, Any]
    conditions: Conditions = ()

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return symbols_in(self.arguments)

    def subs(self, mapping: Mapping[Any, Number]) -> "MeanSet":
        """The set with values in place of symbols."""
        return type(self)(**replaced(self.arguments, as_substitution(mapping, self.free_symbols)))

    def patch(self, model: ExponentialFamily) -> Patch:
        raise NotImplementedError

    def _key(self) -> Hashable:
        return tuple(self.arguments.values())


class MomentBox(MeanSet):
    """The means (m, m**2 + w) of a Normal model's statistic (x, x**2), for m in ``mean`` and w in ``variance``.

    Each is a pair (low, high), a SymPy Interval or one number.
    """

    mean: sp.Set
    variance: sp.Set

    def __init__(self, mean: Any, variance: Any) -> None:
        mean, variance = as_range(mean, "the range of means"), as_range(variance, "the range of variances")
        (span,) = spans_of(variance)
        signs = require([span.lo >= 0, span.hi > 0], f"the variances must be positive; got {variance}")
        self._set(arguments={"mean": mean, "variance": variance}, mean=mean, variance=variance)
        self._set(conditions=as_conditions([signs, ordered(mean), ordered(variance)]))

    def patch(self, model: ExponentialFamily) -> Patch:
        if model.dimension or len(model.statistic) != 2 or model.statistic[1] != model.statistic[0] ** 2:
            raise InvalidInput("a MomentBox is for a Normal model with unknown mean and variance; give an Interval")
        (m, means), (w, variances) = (
            ranging(name, *spans_of(part)) for name, part in zip(("m_0", "w_0"), self.arguments.values(), strict=True)
        )
        return Patch((m, m**2 + w), means | variances)

    def _display_(self) -> Display:
        m, w = sp.symbols("m_0 w_0", cls=sp.Dummy)
        ranges = Formula(m, self.mean, sign="in"), ", ", Formula(w, self.variance, sign="in")
        return Display(("{", sp.Tuple(m, m**2 + w), ": ", *ranges, "}"))


class Polytope(MeanSet):
    """The convex hull of some means, each a sequence of components or a mapping from labels to chances."""

    def __init__(self, vertices: Any) -> None:
        points = tuple(dict.fromkeys(map(_as_point, vertices))) if is_sequence(vertices) else ()
        if not points:
            raise InvalidInput("a Polytope takes a list of at least one vertex, such as [(0, 1), (1, 2), (0, 2)]")
        self._set(arguments={"vertices": points}, vertices=points)

    def patch(self, model: ExponentialFamily) -> Patch:
        points = (dict(point) if isinstance(point, LabelledPoint) else point for point in self.arguments["vertices"])
        return Patch.hull([model.as_statistic(point, "a vertex") for point in points])

    def _key(self) -> Hashable:
        return frozenset(self.arguments["vertices"])

    def _display_(self) -> Display:
        points = [tuple(y for _, y in p) if isinstance(p, LabelledPoint) else p for p in self.arguments["vertices"]]
        return Display(Name("conv", *(sp.Tuple(*point) for point in points)))


class LabelledPoint(tuple):
    """The items of a vertex that was given as a mapping."""


class Simplex(MeanSet):
    """Every mean of a categorical or multinomial model, as in the imprecise Dirichlet model."""

    def __init__(self) -> None:
        self._set(arguments={})

    def patch(self, model: ExponentialFamily) -> Patch:
        if not isinstance(model, Multinomial):
            raise InvalidInput("Simplex() is for a Categorical or Multinomial model; give an Interval or a Polytope")
        return Patch.hull([tuple(row) for row in (model.trials * sp.eye(len(model.labels))).tolist()])

    def _display_(self) -> Display:
        return Display("the simplex")


def _as_point(point: Any) -> tuple[Any, ...]:
    if hasattr(point, "items"):
        return LabelledPoint((label, number(y, "a vertex")) for label, y in point.items())
    return tuple(number(y, "a vertex") for y in (point if is_sequence(point) else [point]))


def as_range(value: Any, what: str) -> sp.Set:
    """An interval or one point, from a SymPy Interval, a pair (low, high) or a number."""
    if is_sequence(value) and not isinstance(value, set | frozenset | Mapping) and len(ends := list(value)) == 2:
        lo, hi = (end if end in INFINITIES else number(end, what) for end in map(exact, ends))
        value = sp.Interval(lo, hi)
    region = exact(value) if isinstance(value, sp.Set) else sp.FiniteSet(number(value, what))
    if region is sp.EmptySet:
        raise InvalidInput(f"{what} is empty; give the lower end first")
    if not (isinstance(region, sp.Interval) or (isinstance(region, sp.FiniteSet) and len(region) == 1)):
        raise InvalidInput(f"{what} must be a number or an interval, not {region}")
    return sp.Interval(*region.args) if region is sp.Reals else region


def ordered(region: Any) -> Conditions:
    """That no interval in a set is empty."""
    return as_conditions(ends_in_order(region.atoms(sp.Interval) if isinstance(region, sp.Set) else ()))


def as_means(value: Any, model: ExponentialFamily) -> sp.Set | MeanSet:
    """A set of means in exact form."""
    what, length = "the set of means", len(model.statistic)
    if isinstance(value, MeanSet):
        return value
    if isinstance(value, set | frozenset | sp.FiniteSet):
        value = sp.FiniteSet(*(_plain(model.as_statistic(point, "a mean")) for point in value))
    elif hasattr(value, "items") and isinstance(model, Multinomial):
        ranges = {model._index(label): as_range(part, what) for label, part in value.items()}
        value = sp.ProductSet(*(ranges.get(i, sp.Interval(0, model.trials)) for i in range(length)))
    elif length == 1 and not isinstance(value, sp.Set):
        if isinstance(value, list):
            raise InvalidInput("a list of means could be a range or a finite set; give an Interval or a set")
        value = as_range(value, what)
    elif is_sequence(value):
        if any(is_sequence(part) for part in value):
            raise InvalidInput(
                "say what these means span: Polytope(vertices), a set of tuples, or a tuple of Intervals"
            )
        value = sp.ProductSet(*(as_range(part, what) for part in value))
    if value is sp.EmptySet:
        raise InvalidInput("the set of means is empty; give at least one mean, and an interval's lower end first")
    if not isinstance(value, sp.Set):
        raise InvalidInput(f"a mean of this model has {length} components; got {value!r:.60}")
    return exact(value)


def _plain(vector: Vector) -> sp.Basic:
    return vector[0] if len(vector) == 1 else sp.Tuple(*vector)


def patches_of(means: sp.Set | MeanSet, model: ExponentialFamily) -> list[Patch]:
    """The connected parts of a set of means."""
    parts = _parts(means, model)
    centres = ([y.xreplace(patch.centre()) for y in patch.mean] for patch in parts)
    centre = tuple(sp.Add(*column) / len(parts) for column in zip(*centres, strict=True))
    return [
        replace(patch, proper=positive(edges), inward=centre if not patch.spans and 0 in edges else None)
        for patch in parts
        for edges in [margins(patch.mean, model)]
    ]


def _parts(means: sp.Set | MeanSet, model: ExponentialFamily) -> list[Patch]:
    if isinstance(means, MeanSet):
        return [means.patch(model)]
    if isinstance(means, sp.Union):
        return [patch for part in means.args for patch in _parts(part, model)]
    if isinstance(means, sp.FiniteSet):
        return [Patch(model.as_statistic(point, "a mean"), {}) for point in means.args]
    factors = means.args if isinstance(means, sp.ProductSet) else (means,)
    if len(factors) != len(model.statistic):
        raise InvalidInput(f"a mean of this model has {len(model.statistic)} components, unlike {means}")
    return [_box(spans, model) for spans in product(*map(spans_of, factors))]


def margins(mean: Vector, model: ExponentialFamily) -> list[sp.Expr]:
    return [sp.expand(margin) for margin in model.margins(sp.S.One, mean)]


def _box(spans: tuple[Span, ...], model: ExponentialFamily) -> Patch:
    parts = [ranging(f"y_{i}", span) for i, span in enumerate(spans, int(len(spans) > 1))]
    patch = Patch(tuple(y for y, _ in parts), {x: span for _, own in parts for x, span in own.items()})
    return _on_simplex(patch, model.trials) if isinstance(model, Multinomial) and patch.spans else patch


def _on_simplex(box: Patch, whole: sp.Expr) -> Patch:
    """The part of a box in which the components add up. At each of its vertices all but one lie at an end."""
    if len(box.spans) > MAX_BOXED_CHANCES:
        raise TooLarge(f"at most {MAX_BOXED_CHANCES} chances may range over intervals; use Simplex() or a Polytope")
    if not all(end.is_comparable for span in box.spans.values() for end in span[:2]) or not whole.is_number:
        raise InvalidInput("intervals of chances need numerical ends; give symbolic vertices to Polytope")
    rest, vertices = whole - sp.Add(*box.mean), {}
    for corner, (x, span) in product(box.corners(), box.spans.items()):
        if span.lo <= (value := (rest + x).xreplace(corner)) <= span.hi:
            vertices[tuple((corner | {x: value}).values())] = corner | {x: value}
    if not vertices:
        raise InvalidInput(f"no means in these intervals add up to {whole}; widen them")
    *free, last = box.spans
    if len(vertices) <= len(box.spans):
        return Patch.hull([tuple(y.xreplace(vertex) for y in box.mean) for vertex in vertices.values()])
    return Patch(
        tuple(y.xreplace({last: rest + last}) for y in box.mean),
        {x: box.spans[x] for x in free},
        constraints=tuple(box.spans[last].relations(rest + last)),
        vertices=tuple({x: vertex[x] for x in free} for vertex in vertices.values()),
    )


def admitted(patch: Patch, model: ExponentialFamily, given: Conditions) -> Conditions:
    """The conditions for a patch to lie in the convex domain of the means, which it may touch but must enter."""
    complaint = f"the set of means must lie in the range of the mean of {_plain(model.statistic)}"
    edges, relations = margins(patch.mean, model), []
    for corner in patch.corners():
        values = [margin.xreplace(corner) for margin in edges]
        relations += [sp.false if value is sp.nan else value >= 0 for value in values]
        relations += model.ties(sp.S.One, tuple(y.xreplace(corner) for y in patch.mean))
    closed = require(relations, f"{complaint}; cut off the part outside", given)
    centre = [margin.xreplace(patch.centre()) for margin in margins(patch.inward or patch.mean, model)]
    strict = [(value.as_content_primitive()[1] if value.free_symbols else value) > 0 for value in centre]
    inside = require(strict, f"{complaint}, and not on its edge alone; add a mean inside", given)
    return as_conditions([closed, [relation for relation in inside if not holds(relation, (*given, *closed))]])
