"""A rough fit to uncertain data, as a place to start from."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import Substitution, as_substitution
from symbelief.exact.numbers import number
from symbelief.exact.powers import substitute
from symbelief.models.exponential_family import ExponentialFamily
from symbelief.models.sample import Sample, Vector
from symbelief.models.spaces import bounds, hull, interior, within
from symbelief.models.uncertain import Uncertain, bell_of
from symbelief.optimize.spans import spans_of


def starting_point(model: ExponentialFamily, sample: Sample, start: Any = None) -> Substitution:
    """The given start, completed by a fit to typical values of the observations or else by a point of the space."""
    count = len(model.parameters)
    point = {x: sp.Rational(1, count) if model.constraints else _inside(region) for x, region in model.space.items()}
    if not model.discrete and (mean := rough_statistic(model, sample)):
        point |= {x: value for x, value in (model.parameters_for(mean) or {}).items() if is_inside(model, {x: value})}
    return overridden(point, start, partial(is_inside, model))


def overridden(point: Substitution, start: Any, allowed: Callable[[Substitution], bool]) -> Substitution:
    if start is None:
        return point
    if not isinstance(start, Mapping) or not set(map(str, start)) <= set(map(str, point)):
        raise InvalidInput(f"start maps some of the parameters {tuple(point)} to values; got {start!r:.60}")
    point = point | as_substitution(start, point)
    if not allowed(point):
        raise InvalidInput(f"the start {point} must lie strictly inside the space, as EM cannot leave its edge")
    return point


def _inside(region: sp.Set) -> sp.Expr:
    return spans_of(hull(region))[0].sample()


def is_inside(model: ExponentialFamily, point: Substitution) -> bool:
    return all(
        substitute(relation, point) is not sp.false for relation in (*bounds(interior(model.space)), *model.constraints)
    )


def typical_value(observation: Uncertain) -> Any:
    """A value that a continuous observation makes plausible, to start from; ``...`` if it suggests none."""
    places: list[sp.Expr] = []
    for region, degree in observation.pieces:
        if isinstance(region, frozenset):
            places += (number(place, "a value") for place in region)
        elif region is not ...:
            edges = [end for span in spans_of(region) for end in span[:2] if not end.is_infinite]
            places += edges or (bell_of(degree) or ())[1:2]
    return sp.Add(*places) / len(places) if places else ...


def rough_statistic(model: ExponentialFamily, sample: Sample) -> Vector | None:
    """The mean statistic, with a typical value in place of each continuous observation that is uncertain."""
    typical = [typical_value(each) for each, _ in sample.uncertain if not model.discrete]
    inside = interior({model.variable: model.support})[model.variable]
    usable = [(x, sp.S.One) for x in typical if x is not ... and sp.false not in within(x, inside)]
    size, total = sample.size + len(usable), model._add_totals([sample.total, model._total(usable)])
    return tuple(part / size for part in total) if size != 0 else None
