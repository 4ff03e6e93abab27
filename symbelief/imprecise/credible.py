"""The three kinds of credible interval for a set of priors.

With one parameter, the probability of an interval has one peak along the prior means, so only their ends matter.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import Evaluator, compile_balls, to_ball
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Substitution, as_conditions
from symbelief.exact.enclosure import constant_sign, enclose
from symbelief.exact.implicit import ImplicitRoot
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.powers import substitute
from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.imprecise.bound import LOWER, UPPER, at_least_as_far, extreme, furthest
from symbelief.imprecise.means import MomentBox
from symbelief.imprecise.narrowing import Extreme
from symbelief.imprecise.patch import Patch, coordinate
from symbelief.imprecise.search import Problem, Search
from symbelief.imprecise.student import held, is_student, moments, student_cdf
from symbelief.models import ConjugatePrior
from symbelief.models.gambles import as_event
from symbelief.models.spaces import interior, require
from symbelief.optimize.events import event_set
from symbelief.optimize.inverse import decimal_bracket, log_abs
from symbelief.optimize.linear import dot
from symbelief.optimize.slopes import degree, log_derivative
from symbelief.optimize.spans import Span, spans_of
from symbelief.proof.refine import refine

if TYPE_CHECKING:
    from symbelief.imprecise.prior import ImprecisePrior

KINDS = ("shortest", "likelihood", "union")
Ends = tuple[sp.Expr, sp.Expr]


class _At(ImplicitNumber):
    """``(f, (x, -oo, oo), value)``: f at a long value, which substitution would repeat in each of its terms."""

    def _evaluator_(self, variables: tuple[sp.Symbol, ...], estimate: bool) -> Evaluator:
        f, (x, _, _), value = self.args
        outer, inner = compile_balls(f, (x,), estimate), compile_balls(value, variables, estimate)
        return lambda *balls: outer(inner(*balls))

    def _definition_text(self, printer: Any) -> str:
        f, (x, _, _), value = self._shown_args()
        return f"Subs({printer.stringify([f, x, value], ', ')})"

    def _definition_latex(self, printer: Any) -> str:
        f, x, value = map(printer._print, (self.args[0], *self.bound_symbols, self.args[2]))
        return rf"\left.{f}\right|_{{{x} = {value}}}"


@dataclass(frozen=True)
class Cdf:
    """A distribution function, as a formula in x that holds inside a span. A constant has all its mass at one end."""

    formula: sp.Expr
    x: sp.Symbol
    span: Span

    def __call__(self, x: sp.Expr) -> sp.Expr:
        if x.has(ImplicitRoot) and self.formula.count(self.x) > 1:
            return _At(self.formula, sp.Tuple(self.x, -sp.oo, sp.oo), x)
        return sp.Integer(x == self.span.hi) if x in self.span[:2] else substitute(self.formula, {self.x: x})

    def quantile(self, p: sp.Expr) -> sp.Expr:
        if not self.formula.has(self.x):
            return self.span.lo if self.formula == 1 else self.span.hi
        for core in self.formula.atoms(sp.erf):
            slope, rest = sp.factor(core.args[0].diff(self.x)), self.formula.xreplace({core: (z := sp.Dummy())})
            # Linear in erf of a linear function, it can only be a Normal law.
            if not sp.Tuple(slope, rest).has(self.x) and degree(rest, z) == 1:
                centre = sp.cancel(-core.args[0].xreplace({self.x: 0}) / slope)
                return centre + (-sp.erfinv(1 - 2 * p) if (1 - 2 * p).is_positive else sp.erfinv(2 * p - 1)) / abs(
                    slope
                )
        return ImplicitRoot(self.formula - p, self.x, *self.span[:2])


Members = dict[Cdf, Callable[[], sp.Expr]]  # each with its density, or a multiple, which only a proper one has


def interval(prior: ImprecisePrior, level: sp.Expr, kind: str, theta: sp.Symbol | None) -> sp.Interval:
    model = prior.model
    if kind not in KINDS:
        raise InvalidInput(f"the kind of interval is one of {', '.join(map(repr, KINDS))}, not {kind!r}")
    if theta not in model.parameters and (theta is not None or len(model.parameters) > 1):
        raise InvalidInput(f"name one of {model.parameters} as the parameter of the interval")
    theta = theta or model.parameters[0]
    given = (*prior.conditions, *require([level > 0, level < 1], f"the level must lie between 0 and 1; got {level}"))
    (span,) = spans_of(model.space[theta])
    x = coordinate("x", bool(span.lo.is_extended_nonnegative))
    problem = prior._problem(theta <= x, (*given, *span.interior().relations(x)))
    if kind == "union":
        ends = [_outer_quantile(prior, problem, Cdf(sp.S.Zero, x, span), theta, level, side) for side in (LOWER, UPPER)]
        return sp.Interval(*ends)
    if prior.sample.uncertain or (prior.free_symbols | level.free_symbols) - set(model.parameters):
        raise Undecided(f'a "{kind}" interval needs precise data and no symbols; use subs, or "union"')
    if prior.strength.has(sp.oo):
        raise Undecided(f'a "{kind}" interval needs a greatest strength; give one')
    if len(model.statistic) == 1:
        members = _at_corners(prior, problem, x, span)
    elif is_student(prior):
        members = _students(prior, problem, theta, Cdf(sp.S.Zero, x, span), level)
    else:
        raise Undecided(f'a "{kind}" interval needs one parameter, or a Normal model; use "union"')
    found = sp.Interval(
        *(_shortest(members, level) if kind == "shortest" else _level_set(prior, theta, members, level))
    )
    inside = as_event(found, {theta: sp.Reals}, {theta})
    if isinstance(prior.strength, sp.Interval) and _fall_short(prior, inside, level):
        raise Undecided(
            f'a strength inside the range may be least favourable, which "{kind}" cannot treat; use "union"'
        )
    return found


def _at_corners(prior: ImprecisePrior, problem: Problem, x: sp.Symbol, span: Span) -> Members:
    def density(patch: Patch, corner: Substitution) -> sp.Expr:
        strength, mean = sp.Tuple(patch.strength + prior.sample.size, *prior.updated(patch)).xreplace(corner)
        return ConjugatePrior(prior.model, strength, mean).density.xreplace({prior.model.parameters[0]: x})

    return {
        Cdf(_cdf_at(problem, patch, corner), x, span): partial(density, patch, corner)
        for patch in problem.patches
        for corner in patch.corners()
    }


def _students(prior: ImprecisePrior, problem: Problem, theta: sp.Symbol, cdf: Cdf, level: sp.Expr) -> Members:
    """The least favourable members for an interval of one parameter of a Normal model in which both are unknown.

    The locations and scales that give an interval of the mean half or more form a convex set, and along the top of a
    `MomentBox` the scale is convex in the location. The law of the spread depends on the updated variance alone.
    """
    model: Any = prior.model
    x, is_mean = cdf.x, theta == model.mean
    if not all(patch.is_closed(problem.given) for patch in problem.patches):
        raise Undecided("with mean and variance unknown, this interval needs bounded means and proper posteriors")
    is_box = isinstance(prior._means, MomentBox) or not any(patch.means.spans for patch in problem.patches)
    if is_mean and (2 * level < 1 or not is_box):
        raise Undecided("this interval for the mean needs a level of 1/2 or more, and a MomentBox or a finite set")
    if not is_mean and (theta not in (model.variance, model.precision) or not problem.places):
        raise Undecided('this interval is for the mean, the variance or the precision; use "union"')
    if not is_mean and isinstance(prior.strength, sp.Interval):
        raise Undecided("with mean and variance unknown, this interval for the spread needs one strength")
    variances = defaultdict(list)
    for patch in problem.patches:
        for point in (
            patch.corners() if is_mean or not problem.places else problem.places(patch, sp.S.Zero, UPPER) or ()
        ):
            law = sp.Tuple(patch.strength + prior.sample.size, *moments(prior, patch))
            n, location, variance = law.xreplace(point)
            variances[n, location if is_mean else None].append(variance)
    if is_mean:
        laws = [
            (student_cdf(n, m, max(v), x), ((x - m) ** 2 + max(v)) ** (-n / 2 - 2)) for (n, m), v in variances.items()
        ]
    else:
        shape, way = (n + 3) / 2, 1 if theta == model.precision else -1
        points = [n * pick(variances[n, None]) / 2 * x**way for pick in (min, max)]
        laws = [(int(way < 0) + way * GammaCDF(shape, t), x ** (way * shape - 1) * sp.exp(-t)) for t in points]
    return {replace(cdf, formula=formula): partial(sp.S, kernel) for formula, kernel in laws}


def _cdf_at(problem: Problem, patch: Patch, corner: Substitution) -> sp.Expr:
    """The distribution function where some coordinates are at an end."""
    formula, search = problem.moment(patch, 1), Search(problem, patch, UPPER)
    for y, value in corner.items():
        formula = search.at_end(formula, y, 1 if value == patch.spans[y].hi else -1, {})
    return refine(formula, problem.given)


def _fall_short(prior: ImprecisePrior, inside: sp.Basic, level: sp.Expr) -> bool:
    """Whether a strength inside its range may give an interval less than the level, at an end of the means."""
    problem = prior._problem(inside, prior.conditions)
    for patch in problem.patches:
        search, ends = Search(problem, patch, LOWER), patch.spans[patch.strength][:2]
        for corner in patch.means.corners():
            f = held(problem.moment(patch, 1), corner) if is_student(prior) else _cdf_at(problem, patch, corner)
            if found := search.narrowing(f, corner):
                with precision(64):
                    if found.shares and not found.peak < to_ball(sp.log(1 / level - 1)):
                        return True
                continue
            inside = (
                value for value, point, _ in search.run(f, corner) if point.get(patch.strength, ends[0]) not in ends
            )
            if not all(at_least_as_far(value, level, UPPER) for value in inside):
                return True
    return False


def _outer_quantile(
    prior: ImprecisePrior, problem: Problem, cdf: Cdf, theta: sp.Symbol, level: sp.Expr, side: int
) -> sp.Expr:
    """The furthest end of the equal-tailed interval of any member."""
    values, given = [], (*prior.conditions, level > 0, level < 1)
    for patch in problem.patches:
        fixed = {
            y: span[problem.shapes[y].ends(-side) == (1,)] for y, span in patch.spans.items() if y in problem.shapes
        }
        formula = _cdf_at(problem, patch, fixed)
        quantile = _student_quantile(prior, patch, theta, level, side) or replace(cdf, formula=formula).quantile(
            (1 + side * level) / 2
        )
        n, is_regular = patch.strength, patch.is_closed(problem.given)
        if n in patch.spans and is_regular and formula.free_symbols | level.free_symbols == {n, cdf.x}:
            # The quantile at an end stands if no strength between the ends puts more weight beyond it.
            end = _outermost([substitute(quantile, {n: strength}) for strength in patch.spans[n][:2]], side)
            found = Search(problem, patch, -side).narrowing(substitute(formula, {cdf.x: end}), fixed)
            if found and not found.shares:
                values.append(end)
                continue
            if found and quantile.has(ImplicitRoot):
                normaliser = substitute(prior._normaliser(patch), fixed)
                envelope = Extreme(formula, sp.Tuple(n, *patch.spans[n][:2]), normaliser, sp.Integer(-side))
                bracket = sorted([_bracket(end)[side < 0], cdf.span[side > 0]])
                values.append(ImplicitRoot(envelope - (1 + side * level) / 2, cdf.x, *bracket))
                continue
        search = Search(replace(problem.about(problem.formula), given=as_conditions(given)), patch, side)
        values += [value for value, _, _ in search.run(refine(quantile, given), fixed)]
    return extreme(furthest(values, side, as_conditions(given)), side)


def _student_quantile(
    prior: ImprecisePrior, patch: Patch, theta: sp.Symbol, level: sp.Expr, side: int
) -> sp.Expr | None:
    """For a Normal model with both parameters unknown, the quantile is a standard one, shifted and scaled."""
    model: Any = prior.model
    if not is_student(prior):
        return None
    if patch.strength in patch.spans and patch.means.spans:
        raise Undecided("with mean and variance unknown, a credible interval needs one strength or finitely many means")
    n, (location, spread), t = patch.strength + prior.sample.size, moments(prior, patch), coordinate("t", True)
    freedom = n + 3
    if theta == model.mean:
        standard = ImplicitRoot(BetaCDF(sp.S.Half, freedom / 2, t**2 / (freedom + t**2)) - level, t, 0, sp.oo)
        return location + side * standard * sp.sqrt(spread / freedom)
    if theta not in (model.variance, model.precision):
        return None
    way = 1 if theta == model.precision else -1
    standard = ImplicitRoot(GammaCDF(freedom / 2, t) - (1 + way * side * level) / 2, t, 0, sp.oo)
    return (2 * standard / (n * spread)) ** way


def _outermost(values: list[sp.Expr], side: int) -> sp.Expr:
    return extreme(furthest(values, side), side)


def _anchored(cdfs: list[Cdf], level: sp.Expr, left: bool, right: bool) -> Ends:
    """The shortest interval that has the level under every distribution and reaches the given ends of the span."""
    lo, hi = cdfs[0].span[:2]
    return (
        lo if left else _outermost([cdf.quantile(1 - level) for cdf in cdfs], LOWER),
        hi if right else _outermost([cdf.quantile(level) for cdf in cdfs], UPPER),
    )


def _level_set(prior: ImprecisePrior, theta: sp.Symbol, members: Members, level: sp.Expr) -> Ends:
    """The other parameter of a Normal model is put at its estimate, which gives the sets of the profile likelihood."""
    model, sample, cdfs = prior.model, prior.sample, list(members)
    span = cdfs[0].span
    if sample.size == 0:
        raise InvalidInput('without data the likelihood is flat; use the kind "shortest" or "union"')
    others = dict(model.maximiser(sample) or {})
    best = others.pop(theta, None)
    if best is None or any(value not in interior(model.space)[x] for x, value in others.items()):
        raise Undecided('the likelihood has no peak in closed form; use the kind "shortest" or "union"')
    if best in span[:2]:
        return _anchored(cdfs, level, best == span.lo, best == span.hi)
    if not all(cdf.formula.has(cdf.x) for cdf in cdfs):
        return span.lo, span.hi
    height = dot(model.natural, sample.total) - sample.size * model.log_partition
    return _cut(height.xreplace(others), theta, best, cdfs, level)


def _cut(height: sp.Expr, x: sp.Symbol, peak: sp.Expr, cdfs: list[Cdf], level: sp.Expr) -> Ends:
    """The narrowest level set of a function with one peak that has the level under every distribution."""
    span, a, b = cdfs[0].span, coordinate("a", False), coordinate("b", False)
    mirror = ImplicitRoot(height.xreplace({x: b}) - height.xreplace({x: a}), b, peak, span.hi)
    left = _outermost([ImplicitRoot(cdf(mirror) - cdf(a) - level, a, span.lo, peak) for cdf in cdfs], LOWER)
    return left, substitute(mirror, {a: left})


def _shortest(members: Members, level: sp.Expr) -> Ends:
    """The width needed under one unimodal distribution dips once as the interval slides, so two of them decide."""
    cdfs = list(members)
    left, right = (any(cdf.formula == constant for cdf in cdfs) for constant in (1, 0))
    if left or right:
        return _anchored(cdfs, level, left, right)

    def short(ends: Ends, *met: Cdf) -> list[Cdf]:
        others = (cdf for cdf in cdfs if cdf not in met)
        return [cdf for cdf in others if at_least_as_far(cdf(ends[1]) - cdf(ends[0]), level, LOWER)]

    own = {cdf: _densest(cdf, density(), level) for cdf, density in members.items()}
    failed = {cdf: short(ends, cdf) for cdf, ends in own.items()}
    for cdf, ends in own.items():
        if not failed[cdf]:
            return ends
    starts, ends_at = ({cdf: _bracket(ends[i]) for cdf, ends in own.items()} for i in (0, 1))
    pairs = combinations(sorted(own, key=starts.__getitem__), 2)
    for one, other in sorted(pairs, key=lambda pair: starts[pair[0]][0] - ends_at[pair[1]][1]):
        if other in failed[one] and one in failed[other]:
            # Both get exactly the level. The right one sets the end, as the left may have almost no mass there.
            a, b = coordinate("a", False), coordinate("b", False)
            reach = b, ends_at[one][0], ends_at[other][1]
            end = ImplicitRoot(other(b) - other(a) - level, reach)
            start = ImplicitRoot(one(end) - one(a) - level, a, starts[one][1], starts[other][0])
            if not short(found := (start, ImplicitRoot(other(b) - other(start) - level, reach)), one, other):
                return found
    raise Undecided('the posteriors tie for the "shortest" interval; change the level slightly, or use "union"')


def _densest(cdf: Cdf, density: sp.Expr, level: sp.Expr) -> Ends:
    """The interval of highest density."""
    x, span = cdf.x, cdf.span
    kernel = density.as_independent(x, as_Add=False)[1]
    height = log_abs(kernel, lambda base: constant_sign(substitute(base, {x: span.sample()})))
    rising = spans_of(event_set(compact(log_derivative(kernel, x)) > 0, x, span.interior().as_set()))
    if height is None or any(part.lo != span.lo for part in rising):
        raise Undecided('a posterior may have several modes, which "shortest" cannot treat; use "union"')
    mode = rising[0].hi if rising else span.lo
    if mode in span[:2]:
        return _anchored([cdf], level, mode == span.lo, mode == span.hi)
    if span[:2] == (-sp.oo, sp.oo) and sp.expand(height.xreplace({x: 2 * mode - x}) - height) == 0:
        return cdf.quantile((1 - level) / 2), cdf.quantile((1 + level) / 2)
    return _cut(height, x, mode, [cdf], level)


def _bracket(end: sp.Expr) -> Ends:
    """Short rationals around a number, which are cheaper to evaluate."""
    return (end, end) if end.is_Rational else decimal_bracket(*enclose(end, 12), 12)
