"""The maximum of a likelihood of numeric uncertain data, where the general search would be slow."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import sympy as sp
from flint import arb

from symbelief.errors import Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import compile_balls, to_ball, to_rational
from symbelief.exact.budget import attempt
from symbelief.exact.conditions import Substitution
from symbelief.exact.enclosure import is_numerical
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.powers import substitute
from symbelief.inference.em import check_bounded
from symbelief.inference.heights import highest
from symbelief.inference.peaks import Hill, Peak, PeakValue, Point, as_starts, stretched
from symbelief.inference.scans import ROUGH_BITS, SCANNED, data_marks, rivals, scan, starts, unit_of
from symbelief.inference.unimodal import has_no_gaps, has_one_peak, is_concave
from symbelief.models import Binomial, Multinomial, Normal
from symbelief.models.families.base import NamedExponential
from symbelief.models.linear_forms import homogeneous_factor
from symbelief.models.products import FactorProduct, is_packed, written_out
from symbelief.models.rough import starting_point
from symbelief.models.sample import Sample
from symbelief.optimize import supremum
from symbelief.optimize.inverse import MAX_ALGEBRAIC_DEGREE
from symbelief.optimize.slopes import degree, log_derivative
from symbelief.optimize.survey import LEVEL, landmarks, spread
from symbelief.proof.cases import has_cases

MAX_PROVED = 50  # distinct observations, beyond which a proof by interval arithmetic takes seconds
RUN_OFF = 16  # a parameter that has come this many e-folds nearer to an end of its range is tried at that end

Top = tuple[list[arb], bool]
"""Where a climb ended, and whether it came to rest."""


class Maximum(NamedTuple):
    place: Substitution
    value: sp.Expr
    only: bool
    """Whether there is no other peak."""
    peaks: tuple[tuple[sp.Expr, sp.Expr], ...] = ()
    """If one parameter has several, the rough place of each and its value, the highest first."""


def uncertain_maximum(model: Any, sample: Sample, likelihood: sp.Expr) -> Maximum | None:
    """Certified if the likelihood is proved to have one peak in one parameter, and otherwise numerical.

    None leaves it to the general search, which may find a closed form, or certify the highest of several peaks.
    """
    if not isinstance(model, NamedExponential) or likelihood.free_symbols != set(model.parameters) or not model.space:
        return None
    check_bounded(model, sample)
    factors = min(len(sample.uncertain), len(sp.Mul.make_args(likelihood)))  # censored lifetimes merge into one
    if factors < MAX_ALGEBRAIC_DEGREE and _has_rational_score(likelihood, model.parameters):
        return None
    if not all(isinstance(region, sp.Interval) for region in model.space.values()):
        return None
    x = model.parameters[0]
    coin = isinstance(model, Binomial) and model.trials == 1 and model.chance == x
    for end in (sp.S.Zero, sp.S.One) if coin else ():
        if _peaks_at(end, x, likelihood):
            return Maximum({x: end}, substitute(likelihood, {x: end}), True)
    small = len(model.parameters) == 1 and len(sample.uncertain) <= MAX_PROVED and not is_packed(likelihood)
    one_peak = coin or is_concave(model, sample, model.parameters)
    if small and not one_peak:
        one_peak = bool(attempt(lambda: has_one_peak(model, sample, likelihood), share=0.2))
    found = _climbed(model, sample, likelihood, one_peak)
    return _unless_certified(found, model, likelihood) if small else found


def own_maximum(model: Any, sample: Sample, likelihood: sp.Expr) -> Maximum | None:
    """The same for a model of the user's with several parameters."""
    with suppress(Undecided):
        return _unless_certified(attempt(lambda: lone_maximum(model, sample, likelihood), share=0.4), model, likelihood)
    return None


def _unless_certified(found: Maximum | None, model: Any, likelihood: sp.Expr) -> Maximum | None:
    if found and is_numerical(found.value):
        with suppress(Undecided):
            top = attempt(lambda: highest(likelihood, model.space, sp.true, ()), share=0.15)
            return found if top is None or is_numerical(top) else None
    return found


def _peaks_at(end: sp.Expr, x: sp.Symbol, likelihood: sp.Expr) -> bool:
    """Whether a log-concave likelihood on [0, 1] is positive at this end, and does not rise from there."""
    if substitute(likelihood, {x: end}) == 0:
        return False
    if is_packed(likelihood):  # a higher point nearby settles it without the formula
        with precision(4 * ROUGH_BITS):
            height = compile_balls(likelihood, [x])
            if height(abs(int(end) - arb(2) ** -(2 * ROUGH_BITS))) > height(arb(int(end))):
                return False
    factors = (factor.as_base_exp() for factor in sp.Mul.make_args(written_out(likelihood)))
    slope = sp.Add(*(count * (base.diff(x) / base).xreplace({x: end}) for base, count in factors))
    return bool((1 - 2 * end) * slope <= 0)


def _has_rational_score(likelihood: sp.Expr, parameters: tuple[sp.Symbol, ...]) -> bool:
    if likelihood.has(sp.erf, FactorProduct):
        return False
    return all(degree(log_derivative(likelihood, x), x) is not None for x in parameters)


def _climbed(model: Any, sample: Sample, likelihood: sp.Expr, one_peak: bool) -> Maximum | None:
    several = len(model.parameters) > 1
    if several and not one_peak and _has_floor(sample):
        return None
    twins, f, limits = _in_twins(model, likelihood)
    if isinstance(model, Multinomial):
        if set(model.chances) != set(twins):
            return None
        # The likelihood is homogeneous, so with this factor its free maximum lies where the chances sum to 1.
        size = model.trials * (sample.size + sum(count for _, count in sample.uncertain))
        f = sp.Mul(renamed(_homogeneous(model, sample, likelihood), twins), sp.exp(size * (1 - sum(twins.values()))))
        limits = [sp.Tuple(twin, 0, sp.oo) for twin in twins.values()]
    elif not _is_box(model):
        return None
    rough = starting_point(model, sample)
    unit = sp.Integer(2) ** round(math.log2(substitute(model.variance, rough)) / 2 if isinstance(model, Normal) else 0)
    start = [arb(stretched(rough[x], limit[1], limit[2], unit)) for x, limit in zip(twins, limits, strict=True)]
    hill = Hill(f, limits, unit)
    tops = [hill.climb(start, ROUGH_BITS)]
    axes = [i for i, x in enumerate(twins) if not (one_peak or is_concave(model, sample, (x,)))]
    marks = {axis: [*data_marks(model, hill, axis, sample), float(start[axis])] for axis in axes}
    for axis in axes:
        crests = scan(hill, tops[0][0], axis, marks[axis], has_no_gaps(sample))
        if not any(each is tops[0][0] for each in crests):  # that climb stopped short of a top
            tops[0] = hill.climb(crests.pop(0), ROUGH_BITS)
        tops = _with_tops(hill, tops, crests)
    if several and not has_no_gaps(sample):
        located = {axis: spread(sorted(marks[axis]), 4 * SCANNED) for axis in axes if limits[axis][1] is -sp.oo}
        tops = _with_tops(hill, tops, rivals(hill, tops[0][0], located, everywhere=True))
    (point, rests), only = tops[0], not tops[1:]
    peaks = () if several or only else tuple(_peak(model, hill, f, place) for place, _ in tops)
    held = [_at_its_end(limit, u - first) for limit, u, first in zip(limits, point, start, strict=True)]
    reached = hill.height(point, ROUGH_BITS)
    if isinstance(model, Normal) and several and sample.size == 0 and not (rests and held == limits):
        return _without_spread(model, sample, reached)
    if held != limits:
        hill = Hill(f, held, unit)
        point, rests = hill.climb(point, ROUGH_BITS)
        rests &= hill.height(point, ROUGH_BITS) > reached - 1e-9
    if not rests:
        return None
    proved = one_peak and not several and held == limits
    return _reached(model, (f, *held, unit), point, only, proved)._replace(peaks=peaks)


def _with_tops(hill: Hill, tops: list[Top], points: list[Point]) -> list[Top]:
    """The distinct tops, the highest first, with those that climbs from these points reach."""
    first = tops[0][0]
    for point, rests in (hill.climb(start, ROUGH_BITS) for start in points if start is not first):
        if not any(_is_same(hill, point, other) for other, _ in tops):
            tops = [*tops, (point, rests)]
    return sorted(tops, key=lambda top: -hill.rank(top[0], thorough=True)) if tops[1:] else tops


def _is_same(hill: Hill, point: Point, other: Point) -> bool:
    """Whether two climbs end on one top, which may be flat, or at an end of a range."""
    ways = ([a + (b - a) * share for a, b in zip(point, other, strict=True)] for share in (0, 1, 0.382, 0.618))
    first = hill.rank(next(ways), thorough=True)
    return all(abs(hill.rank([u.mid() for u in way], thorough=True) - first) < 100 * LEVEL for way in ways)


def _peak(model: Any, hill: Hill, f: sp.Expr, point: Point) -> tuple[sp.Expr, sp.Expr]:
    value = _reached(model, (f, *hill.limits, hill.unit), point, only=False, proved=False).value
    with precision(4 * ROUGH_BITS):
        return to_rational(hill.place(point)[0].mid()), value


def lone_maximum(model: Any, sample: Sample, likelihood: sp.Expr) -> Maximum | None:
    """A numerical maximum for any smooth likelihood on a box, if climbs from many places all end at one rounded top."""
    numeric = likelihood.free_symbols == set(model.parameters) and not sample.free_symbols
    if not numeric or not _is_box(model) or has_cases(likelihood) or _has_floor(sample):
        return None
    _, f, limits = _in_twins(model, likelihood)
    hill = Hill(f, limits, unit_of(sample))
    tops = [hill.climb(start, ROUGH_BITS) for start in starts(hill, sample)]
    if not tops:
        return None
    point, rests = max(tops, key=lambda top: hill.height(top[0], ROUGH_BITS).mid())
    agree = all(abs(a - b) < 1e-6 for other, settled in tops if settled for a, b in zip(point, other, strict=True))
    if not (rests and agree):
        return None
    marks = {axis: hill.coordinates(axis, landmarks(f, x)) for axis, (x, _, _) in enumerate(limits)}
    lines = (scan(hill, point, axis, spread(marks[axis], 2 * SCANNED)) for axis in hill.moving)
    if any(each is not point for line in lines for each in line):
        return None
    far = rivals(hill, point, {axis: spread(row, SCANNED) for axis, row in marks.items()}, everywhere=False)
    if any(_with_tops(hill, [(point, rests)], [start])[1:] for start in far):
        return None
    return _reached(model, (f, *limits, hill.unit), point, only=True, proved=False)


def _is_box(model: Any) -> bool:
    """Whether each parameter has a range of its own that a `Hill` can stretch."""
    plain = all(isinstance(region, sp.Interval) and not region.free_symbols for region in model.space.values())
    return plain and not model.constraints and all(r.start.is_finite or r.end is sp.oo for r in model.space.values())


def _has_floor(sample: Sample) -> bool:
    """Whether some observation may be wrong altogether. Then a narrow peak may stand on any cluster of the data."""
    return any(region is ... for each, _ in sample.uncertain for region, _ in each.pieces)


def _in_twins(model: Any, likelihood: sp.Expr) -> tuple[Substitution, sp.Expr, list[sp.Tuple]]:
    twins = {x: sp.Dummy(x.name, dummy_index=0) for x in model.parameters}  # always the same, so equal problems are ==
    return twins, renamed(likelihood, twins), [sp.Tuple(twins[x], r.start, r.end) for x, r in model.space.items()]


def _reached(model: Any, hill: tuple[sp.Basic, ...], point: Point, only: bool, proved: bool) -> Maximum:
    problem, flag = (*hill, as_starts([point])), sp.Integer(proved)
    places = [lo if lo == hi else Peak(*problem, sp.Integer(i), flag) for i, (_, lo, hi) in enumerate(hill[1:-1])]
    return Maximum(dict(zip(model.parameters, places, strict=True)), PeakValue(*problem, sp.S.Zero, flag), only)


def _without_spread(model: Normal, sample: Sample, reached: arb) -> Maximum | None:
    """As the variance vanishes the likelihood tends to the product of the contours, if the climb was heading there."""
    if set(model.parameters) != {model.mean, model.variance}:
        return None
    limit = sp.Mul(*(each.plausibility(model.mean) ** count for each, count in sample.uncertain))
    top = attempt(lambda: supremum(limit, {model.mean: sp.S.Reals}), share=0.4)
    if top is None or not -1e-9 < to_ball(top.value).log() - reached < 1e-2:
        return None
    return Maximum({**top.at, model.variance: sp.S.Zero}, top.value, False)


def _homogeneous(model: Multinomial, sample: Sample, likelihood: sp.Expr) -> sp.Expr:
    """The likelihood with each observation's factor written as a form of one degree in all the chances."""
    if is_packed(likelihood):
        return likelihood
    factors = (homogeneous_factor(model, each) ** count for each, count in sample.uncertain)
    return sp.Mul(model.likelihood(replace(sample, uncertain=())), *factors)


def _at_its_end(limit: sp.Tuple, travelled: arb) -> sp.Tuple:
    x, lo, hi = limit
    end = hi if travelled > 0 else lo
    return sp.Tuple(x, end, end) if abs(travelled) > RUN_OFF and end.is_finite else limit


def renamed(expr: sp.Expr, names: Substitution) -> sp.Expr:
    """Replace symbols without evaluating anything again, which would take seconds in a long product."""
    if not expr.args or isinstance(expr, ImplicitNumber):
        return expr.xreplace(names)
    return expr.func(*(renamed(part, names) for part in expr.args), evaluate=False)
