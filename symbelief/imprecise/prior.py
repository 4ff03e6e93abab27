"""A set of conjugate priors, and the data that has updated it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import sympy as sp
from sympy.core.cache import cacheit

from symbelief.errors import InvalidInput
from symbelief.exact.budget import budget
from symbelief.exact.compact import compact
from symbelief.exact.conditions import (
    Conditions,
    Substitution,
    as_conditions,
    as_substitution,
    check_names,
    substitute_conditions,
)
from symbelief.exact.numbers import Number, number
from symbelief.exact.symbols import symbols_in
from symbelief.imprecise import credible, normal
from symbelief.imprecise.bound import LOWER, UPPER, Bound
from symbelief.imprecise.ends import approach
from symbelief.imprecise.envelope import Envelope, refuse_conditioning
from symbelief.imprecise.formulas import updated_mean
from symbelief.imprecise.future import NextObservation
from symbelief.imprecise.gambles import as_gamble_or_event, linear_form, raised, refuse_lookalikes
from symbelief.imprecise.means import MeanSet, Polytope, admitted, as_means, as_range, ordered, patches_of
from symbelief.imprecise.patch import Patch, Vector, positive
from symbelief.imprecise.search import Problem
from symbelief.imprecise.shapes import Shape, shape_of
from symbelief.imprecise.student import is_student, prevision
from symbelief.models import ConjugatePrior, Distribution, ExponentialFamily, Multinomial
from symbelief.models.conjugate import check_model
from symbelief.models.family import Family
from symbelief.models.gambles import indicator
from symbelief.models.sample import Sample
from symbelief.models.spaces import bounds, interior, require
from symbelief.notation.derivation import Derivation, Step
from symbelief.notation.display import Cell, Display, Formula, Label, Name
from symbelief.optimize.spans import spans_of
from symbelief.proof.signs import has_sign, holds


class ImprecisePrior(Envelope):
    """Every `ConjugatePrior` with a strength in ``strength`` and a mean in ``mean_statistic``.

    The strength is a number or an interval. The means are an interval, a tuple of intervals, a finite set, a
    `MomentBox`, a `Polytope` or the `Simplex`. They may touch the edge of their range, where bounds are limits.

    >>> from symbelief import Bernoulli
    >>> theta = sp.Symbol("theta")
    >>> posterior = ImprecisePrior(Bernoulli(theta), 2, sp.Interval(0, 1)).update([1, 0, 1])
    >>> posterior.bounds(theta), posterior.upper(theta * (1 - theta))
    ((2/5, 4/5), 5/24)
    """

    model: ExponentialFamily
    sample: Sample
    """All the data so far."""
    _strengths: sp.Set
    _means: sp.Set | MeanSet
    patches: tuple[Patch, ...]
    """The connected parts of the set before the data."""

    def __init__(self, model: ExponentialFamily, strength: Any, mean_statistic: Any, given: Any = ()) -> None:
        check_model(model)
        strengths, means = as_range(strength, "the strength"), as_means(mean_statistic, model)
        symbols = strengths.free_symbols | means.free_symbols
        check_names(symbols | model.free_symbols)
        facts = as_conditions(
            [model, given, ordered(strengths), getattr(means, "conditions", ordered(means))],
            symbols | model.free_symbols,
        )
        if shared := (symbols | symbols_in(facts)) & set(model.parameters):
            raise InvalidInput(f"the set of priors mentions the unknown parameter {shared.pop()}; use another symbol")
        (span,) = spans_of(strengths)
        complaint = f"the strength must be positive; got {strength} (Interval.Lopen(0, n) leaves 0 out)"
        facts += require([span.lo >= 0 if span.left_open else span.lo > 0], complaint, facts)
        patches = patches_of(means, model)
        conditions = as_conditions([facts, [admitted(patch, model, facts) for patch in patches]])
        self._set(model=model, sample=model.read([]), _strengths=strengths, _means=means, conditions=conditions)
        self._set(patches=tuple(patch.with_strength(span) for patch in patches))

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return symbols_in(self.model, self._strengths, self._means, self.sample, self.conditions)

    def update(self, data: Any) -> ImprecisePrior:
        """The set of posteriors. The data takes any form that the model reads."""
        sample = self.model.read([self.sample, self.model.read(data)])
        check_names(self.free_symbols | sample.free_symbols)
        return self._with(sample)

    @property
    def before(self) -> ImprecisePrior:
        """The set of priors without its data."""
        return self._with(self.model.read([]))

    def _with(self, sample: Sample) -> ImprecisePrior:
        new = object.__new__(ImprecisePrior)
        new._set(model=self.model, _strengths=self._strengths, _means=self._means, patches=self.patches)
        new._set(sample=sample, conditions=as_conditions([self.conditions, sample.conditions]))
        return new

    def subs(self, mapping: Mapping[Any, Number]) -> ImprecisePrior:
        """The set with values in place of symbols other than the parameters."""
        values = as_substitution(mapping, self.free_symbols)
        if fixed := set(values) & set(self.model.parameters):
            raise InvalidInput(f"{fixed.pop()} is the unknown parameter; substitute only the other symbols")
        means = self._means.subs(values) if isinstance(self._means, MeanSet) else self._means.xreplace(values)
        given = substitute_conditions(self.conditions, values)
        prior = ImprecisePrior(self.model.subs(values), self._strengths.xreplace(values), means, given)
        return prior.update(self.sample.subs(values))

    @property
    def strength(self) -> sp.Basic:
        """The strength after the data: a number, or an interval."""
        (span,), size = spans_of(self._strengths), self._precise_sample().size
        return span.lo + size if span.is_point else span._replace(lo=span.lo + size, hi=span.hi + size).as_set()

    @property
    def mean_statistic(self) -> sp.Set | MeanSet:
        """The set of the means after the data. With an interval of strengths, not every pair of the two occurs."""
        if self.sample.size == 0 and not self.sample.uncertain:
            return self._means
        parts = [self._image(patch) for patch in self.patches]
        return parts[0] if len(parts) == 1 else sp.Union(*parts)

    @property
    def mean_bounds(self) -> Any:
        """The bounds on the expected statistic, which are the ends of `mean_statistic`: a pair for each component."""
        pairs = tuple(self.bounds(mean) for mean in self.model.mean_statistic)
        return pairs[0] if len(pairs) == 1 else pairs

    def member(self, strength: Number, mean_statistic: Any) -> Distribution:
        """The posterior that the data makes of one prior."""
        return ConjugatePrior(self.model, strength, mean_statistic, self.conditions).update(self.sample)

    @property
    def next(self) -> NextObservation:
        """The beliefs about the next observation."""
        return NextObservation(self)

    def predictive_bounds(self, x: Any, given: Any = ()) -> tuple[sp.Expr, sp.Expr]:
        """The lower and upper probability, or density, of the next observation at x."""
        lower, upper = self.explain_predictive(x, given)
        return lower.value, upper.value

    def explain_predictive(self, x: Any, given: Any = ()) -> tuple[Bound, Bound]:
        """`predictive_bounds`, with the priors that attain or approach them."""
        point, inside = self.model._point(x)
        facts = (*self._facts(given), *inside)
        refuse_conditioning(self._observed_in(facts) - symbols_in(point))
        check_names(self.free_symbols | symbols_in(point))

        def density(member: Any, _: int) -> sp.Expr:
            return member.expect(self.model.density_at(x)) if self.sample.uncertain else member.predictive(x)

        # The likelihood of one observation is log-concave in the natural parameter.
        problem = self._pose(Name("p", point if isinstance(point, sp.Basic) else Label(point)), density, facts)
        problem = self._shaped(problem, Shape.PEAKED)
        with budget():
            if is_student(self):
                return normal.bounds(self, problem, point)
            return problem.bound(LOWER), problem.bound(UPPER)

    def cdf_bounds(self, x: Number, given: Any = ()) -> tuple[sp.Expr, sp.Expr]:
        """The lower and upper probability that the one parameter is at most x."""
        return self.bounds(sp.Interval(-sp.oo, number(x, "the value", self.free_symbols)), given)

    def credible_interval(self, level: Number, kind: str, parameter: sp.Symbol | None = None) -> sp.Interval:
        """An interval whose lower probability is at least ``level``. Name the ``parameter`` if there are several.

        ``kind`` is "shortest"; "likelihood", the narrowest level set of the likelihood; or "union", which joins the
        equal-tailed intervals of all members.
        """
        with budget():
            return credible.interval(self, number(level, "the level", self.free_symbols), kind, parameter)

    def _is_unknown(self, symbol: sp.Symbol) -> bool:
        return any(symbol.name == theta.name for theta in self.model.parameters)

    def _ranges_(self, symbols: set[sp.Symbol]) -> Conditions:
        return self.model._ranges_(symbols & set(self.model.parameters))

    def _observed_in(self, facts: Conditions) -> set[sp.Symbol]:
        """The symbols of the next observation that facts restrict. One that the set or its data holds is a constant."""
        model = self.model
        names = {x.name for x in symbols_in(model.variable)}
        if not (found := {x for x in symbols_in(facts) if x.name in names and not x.is_Dummy}):
            return found
        found -= symbols_in(self._strengths, self._means, self.sample)
        sure = (*bounds(interior(model._sample_space)), *model.ties(sp.S.One, model.statistic))
        return found & symbols_in(fact for fact in facts if fact.has(*found) and not holds(fact, sure))

    def _problem(self, f: Any, given: Conditions) -> Problem:
        model = self.model
        gamble = as_gamble_or_event(f, model.parameters, self.free_symbols)
        if gamble.free_symbols & symbols_in(model.variable) and not gamble.has(*model.parameters):
            raise InvalidInput(f"{gamble} is about the observation, not the parameter; ask about it under .next")
        if not gamble.has(*model.parameters):
            refuse_lookalikes(gamble.free_symbols - self.free_symbols, "theta", f"write in {model.parameters[0]}")
        refuse_conditioning(self._observed_in(given) - gamble.free_symbols)
        problem = self._pose(gamble, lambda member, order: member.expect(raised(gamble, order)), given)
        if isinstance(gamble, sp.Expr) and not self.sample.uncertain:
            means, parameters = _mean_coordinates(model)
            if parameters:
                problem = self._in_the_mean(problem, compact(gamble.xreplace(parameters)), means)
        if len(model.statistic) > 1:
            return normal.narrowed(self, problem, model.mean_statistic[0]) if is_student(self) else problem
        ((theta, space),) = interior(model.space).items()
        if isinstance(gamble, sp.Ge | sp.Gt | sp.Le | sp.Lt) and not self.sample.uncertain:
            problem = replace(problem, margin=partial(self._margin, gamble.gts - gamble.lts))
        return self._ordered(problem, theta, space, model.mean_statistic[0])

    def _margin(self, gap: sp.Expr, mean: Vector) -> sp.Expr:
        """The value of a function at the parameter that has this mean statistic, or 0 if it may jump there."""
        means, parameters = _mean_coordinates(self.model)
        if not (parameters and gap.is_rational_function(*parameters)):
            return sp.S.Zero
        return gap.xreplace(parameters).xreplace(dict(zip(means, mean, strict=True)))

    def _in_the_mean(self, problem: Problem, f: sp.Expr, means: Vector) -> Problem:
        """The prevision of the statistic is the updated mean, so a gamble linear in ``means`` needs no integral."""
        if self.sample.uncertain or not (form := linear_form(f, means)):
            return problem

        def moment(patch: Patch, order: int) -> sp.Expr:
            if order > 1:
                return problem.formula(patch, order)
            return sp.Add(form[0], *(form[1].get(y, 0) * m for y, m in zip(means, self.updated(patch), strict=True)))

        return replace(problem, formula=moment)

    def _pose(self, gamble: Cell, expect: Callable[[Any, int], sp.Expr], given: Conditions) -> Problem:
        """The problem of bounding ``expect(member, order)``."""
        model, sample = self.model, self.sample

        def moment(patch: Patch, order: int) -> sp.Expr:
            if is_student(self):
                return prevision(self, patch, lambda member: expect(member, order), given)
            prior = ConjugatePrior(model, patch.strength, patch.mean, (*given, *patch.ranges))
            return expect(prior.update(sample), order)

        def with_data(patch: Patch) -> Patch:
            n, total = self._totals(patch)
            return replace(patch, regular=positive([n, *model.margins(n, total)]))

        is_positive = not isinstance(gamble, sp.Expr | str)  # an event, or the likelihood of an observation
        normaliser = self._normaliser if is_positive and not sample.uncertain else None
        patches = [with_data(patch) for patch in self.patches]
        return Problem(gamble, moment, patches, given, self._shown, normaliser=normaliser)

    def _totals(self, patch: Patch) -> tuple[sp.Expr, Vector]:
        """The strength after the data, and its product with the mean."""
        pairs = zip(patch.mean, self.sample.total, strict=True)
        return patch.strength + self.sample.size, tuple(patch.strength * y + part for y, part in pairs)

    def _normaliser(self, patch: Patch) -> sp.Expr:
        return self.model.normaliser(*self._totals(patch))

    def _shaped(self, problem: Problem, shape: Shape) -> Problem:
        """The problem with a shape along a mean of one component."""
        return replace(
            problem, shapes={p.mean[0]: shape for p in self.patches if len(p.mean) == 1 and p.mean[0] in p.spans}
        )

    def _ordered(self, problem: Problem, x: sp.Symbol, space: sp.Interval, mean: sp.Expr) -> Problem:
        """Add what follows from a gamble in x, if x is stochastically ordered by a statistic with this mean."""
        gamble, (span,) = problem.gamble, spans_of(space)
        inside = (*problem.besides(x), *span.relations(x))
        change = shape_of(mean, x, inside)

        def edge(end: int) -> sp.Expr:
            way = end if Shape.RISING in change else -end
            return approach(indicator(gamble), x, span[way > 0], -way, problem.besides(x))

        def normaliser(patch: Patch) -> sp.Expr | None:
            return self._normaliser(patch) if has_sign(gamble, ">=", inside) else None

        problem = self._shaped(problem, shape_of(gamble, x, inside).along(change))
        if isinstance(gamble, sp.Expr) and not self.sample.uncertain:
            problem = replace(problem, normaliser=normaliser)
        return replace(problem, edge=edge) if change.monotone and not self.sample.uncertain else problem

    def _shown(self, mean: Vector) -> Any:
        if isinstance(self.model, Multinomial):
            return dict(zip(self.model.labels, mean, strict=True))
        return mean[0] if len(mean) == 1 else mean

    def _precise_sample(self) -> Sample:
        if self.sample.uncertain:
            raise InvalidInput("after uncertain data the posteriors are no longer conjugate; ask for bounds instead")
        return self.sample

    def updated(self, patch: Patch) -> Vector:
        """The mean after the data, in the coordinates of a patch."""
        sample = self._precise_sample()
        pairs = zip(patch.mean, sample.total, strict=True)
        return tuple(updated_mean(patch.strength, y, sample.size, total) for y, total in pairs)

    def _image(self, patch: Patch) -> sp.Set | MeanSet:
        """The updated means of one patch."""
        mean = self.updated(patch)
        if not patch.spans:
            return sp.FiniteSet(mean[0] if len(mean) == 1 else mean)
        if len(mean) == 1:
            problem = Problem(mean[0], lambda *_: mean[0], [patch], self.conditions, self._shown)
            lo, hi = problem.bound(LOWER), problem.bound(UPPER)
            return sp.Interval(lo.value, hi.value, lo.attained is False, hi.attained is False)
        corners = [tuple(compact(y.xreplace(corner)) for y in mean) for corner in patch.corners()] if patch.tied else []
        if corners and patch.strength not in patch.spans:
            return Polytope(corners)
        symbols, box = tuple(patch.spans), sp.ProductSet(*(span.as_set() for span in patch.spans.values()))
        base = sp.ConditionSet(symbols, sp.And(*patch.constraints), box) if patch.constraints else box
        return sp.ImageSet(sp.Lambda((symbols,), mean), base)

    def _key(self) -> Hashable:
        return (
            self.model,
            self._strengths,
            self._means,
            self.sample.size,
            self.sample.total,
            frozenset(self.sample.uncertain),
        )

    def _display_(self) -> Display:
        n0, y0, sample = Name("n", sub=0), Name("y", sub=0), self.sample
        (span,) = spans_of(self._strengths)
        means = self._means._display_().parts[0] if isinstance(self._means, MeanSet) else self._means
        strength = Formula(n0, span.lo) if span.is_point else Formula(n0, self._strengths, sign="in")
        parts = [self.model._display_().parts[0], (strength, ", ", Formula(y0, means, sign="in"))]
        if sample.size != 0:
            total = sample.total[0] if len(sample.total) == 1 else sp.Tuple(*sample.total)
            parts.append(("updated with a sample of size ", sample.size, ", whose statistic sums to ", total))
        if sample.uncertain:
            size = sp.Add(*(count for _, count in sample.uncertain))
            parts.append(("updated with an uncertain sample of size ", size))
        return Display(*parts, provided=self.conditions)

    def _derivation_(self) -> Derivation:
        steps = [Step("The priors and the data", shown=self._display_())]
        for patch in self.patches:
            mean = self.updated(patch)
            pair = (
                Formula(Name("n"), patch.strength + self.sample.size),
                ", ",
                Formula(Name("y"), mean[0] if len(mean) == 1 else sp.Tuple(*mean)),
            )
            steps.append(Step("Each prior moves to a weighted average of its mean and the data's", shown=pair))
        return Derivation("Updating a set of conjugate priors", steps)


@cacheit
def _mean_coordinates(model: ExponentialFamily) -> tuple[Vector, Substitution | None]:
    """Symbols for the expected statistic, and the parameters in them. A user's family may have a truncated space."""
    means = tuple(sp.Dummy(real=True) for _ in model.statistic)
    return means, model.parameters_for(means) if isinstance(model, Family) else None
