"""The likelihood-based belief function of a sample, and of several samples together."""

from __future__ import annotations

from functools import cached_property
from itertools import product
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, TotalConflict
from symbelief.exact.balls import to_ball
from symbelief.exact.budget import budget
from symbelief.exact.compact import compact
from symbelief.exact.conditions import (
    Conditions,
    Substitution,
    as_conditions,
    check_names,
    conjuncts,
    substitute_conditions,
)
from symbelief.exact.powers import power, substitute
from symbelief.inference.consonant import ConsonantBelief
from symbelief.inference.kernels import tidied
from symbelief.inference.maximum import lone_maximum, own_maximum, renamed, uncertain_maximum
from symbelief.inference.peaks import Hill, PeakValue, as_starts
from symbelief.inference.scans import along
from symbelief.inference.unimodal import has_no_gaps
from symbelief.models import Bernoulli, ConjugatePrior, Distribution, Multinomial, Normal
from symbelief.models.algebra import joined_powers, solve_for, undoes
from symbelief.models.family import Family
from symbelief.models.integrals import without
from symbelief.models.model import Model
from symbelief.models.products import is_packed, packed_likelihood
from symbelief.models.sample import Sample
from symbelief.models.spaces import Space, bounds, ends, interior, positive, within
from symbelief.optimize.events import event_set
from symbelief.optimize.facts import Facts
from symbelief.optimize.slopes import derivative
from symbelief.proof.defined import where_defined
from symbelief.proof.refine import refine
from symbelief.proof.signs import has_sign, holds, is_defined

Ranges = dict[sp.Symbol, tuple[sp.Expr, sp.Expr]]


def likelihood_belief(model: Model, data: Any, given: Any = ()) -> ConsonantBelief:
    """The consonant belief whose contour is the relative likelihood of the data, precise or uncertain.

    >>> theta = sp.Symbol("theta")
    >>> belief = likelihood_belief(Bernoulli(theta), [1, 0])
    >>> belief.contour, belief.mle
    (4*theta*(1 - theta), {theta: 1/2})
    """
    sample, conditions = observed(model, data, given)
    likelihood = packed_likelihood(model, sample)
    with budget():
        assumed, estimate = model.estimable(sample), model.maximiser(sample)
        if model.discrete and estimate:  # on a log scale, a total of 0 has no maximiser
            needs = (need for value in estimate.values() for need in where_defined(value))
            assumed += tuple(need for need in needs if need.free_symbols and not holds(need, (*conditions, *assumed)))
        conditions = as_conditions([conditions, assumed])
        kind = NormalBelief if isinstance(model, Normal) and len(estimate or ()) == 2 else SampleBelief
        known: dict[str, Any] = {"model": model, "sample": sample, "_assumed": assumed}
        one_peak = isinstance(model, Family)
        if not one_peak and not estimate and len(model.space) > 1:
            found = own_maximum(model, sample, likelihood)
        else:
            found = uncertain_maximum(model, sample, likelihood) if sample.uncertain else None
        if found:
            estimate, known["_total"], one_peak, known["_peaks"] = found
            kind = ClimbedBelief if one_peak and len(estimate) > 1 else SampleBelief
        known.update(_estimate=estimate, _single=one_peak and len(estimate or ()) == 1)
        return kind._of(likelihood, model.space, conditions, sp.And(*model.constraints), **known)._checked()


def observed(model: Model, data: Any, given: Any) -> tuple[Sample, Conditions]:
    """The data as the model reads it, and all that is known about the symbols."""
    if not isinstance(model, Model):
        raise InvalidInput(f"the first argument is a model, such as Bernoulli(theta); got {model!r:.60}")
    sample = model.read(data)
    extra = as_conditions(given, model.free_symbols | sample.free_symbols)
    if about := [relation for relation in extra if relation.has(*model.parameters)]:
        raise InvalidInput(f"{about[0]} is about a parameter, so it cannot be given; use condition(event) afterwards")
    return sample, as_conditions([model.conditions, sample.conditions, extra])


def conjugate_posterior(prior: Distribution, model: Model, sample: Sample) -> Distribution | None:
    """The update of a prior from the model's own conjugate family, which keeps its name and its predictive."""
    if isinstance(prior, ConjugatePrior) and prior.model == model and not sample.uncertain:
        return prior.update(sample)
    return None


class SampleBelief(ConsonantBelief):
    """A consonant belief that knows its sample, and so what the sample's family has in closed form."""

    model: Any
    sample: Sample
    _assumed: Conditions = ()
    """The conditions for the maximiser's formula, which a new sample does not inherit."""
    _peaks: tuple[tuple[sp.Expr, sp.Expr], ...] = ()
    """As in `Maximum`."""

    def _highest(self, event: Boolean, facts: Conditions) -> sp.Expr:
        """Among several peaks, the highest point of an event is one of them or one of its own ends."""
        if not self._peaks or event.free_symbols != set(self._space) or self._inside is not sp.true:
            return super()._highest(event, facts)
        ((x, region),), known, values = self._space.items(), Facts(facts), []
        for span in self._spans(event, known):
            values += [top for at, top in self._peaks if not (known.less(at, span.lo) or known.less(span.hi, at))][:1]
            inner = (end for end in span[:2] if end not in ends(region) or span.is_point)
            values += (substitute(self._formulas()[0], {x: end}) for end in inner)
        return max(values, key=lambda value: sp.N(value, 20), default=sp.S.Zero)

    def _substituted(self, values: Substitution) -> ConsonantBelief:
        kept = [relation for relation in self.conditions if relation not in self._assumed]
        return likelihood_belief(self.model.subs(values), self.sample.subs(values), substitute_conditions(kept, values))

    def _integrand(self) -> sp.Expr:
        packed = self.sample.uncertain and is_packed(found := packed_likelihood(self.model, self.sample, True))
        return found if packed else super()._integrand()

    def _posterior(self, prior: Distribution) -> Distribution:
        return conjugate_posterior(prior, self.model, self.sample) or super()._posterior(prior)

    def _profile(self, quantity: sp.Expr, symbol: sp.Symbol) -> ConsonantBelief | None:
        """A sum of chances has the contour of a Bernoulli sample. For a parameter, the family may know the rest."""
        model, sample = self.model, self.sample
        if sample.uncertain or self._estimate is None:
            return None
        if isinstance(model, Multinomial) and set(sp.Add.make_args(quantity)) < set(self._space) == set(model.chances):
            size = sample.size * model.trials
            tosses = Sample(size, (compact(size * substitute(quantity, self.mle)),))
            return likelihood_belief(Bernoulli(symbol), tosses, self.conditions)
        if quantity != symbol or (rest := model.ridge(sample, symbol)) is None:
            return None
        known = {"_estimate": {symbol: self.mle[symbol]}, "_single": True, "_total": self._total}
        profile, inside = tidied(substitute(self.likelihood, rest)), substitute(self._inside, rest)
        inside = refine(sp.And(*(part for part in conjuncts(inside) if part.has(symbol))), self.conditions)
        return ConsonantBelief._of(profile, {symbol: self._space[symbol]}, self.conditions, inside, **known)

    @property
    def _is_connected(self) -> bool:
        named = isinstance(self.model, Family) and not self.sample.uncertain
        return named or isinstance(self, ClimbedBelief) or super()._is_connected

    def _climbed(self) -> ConsonantBelief | None:
        return ClimbedBelief.of(self, self.likelihood, self.sample)


class ClimbedBelief(SampleBelief):
    """A likelihood with one peak in several parameters. A profile is the same climb with one of them held."""

    @staticmethod
    def of(belief: ConsonantBelief, likelihood: sp.Expr, sample: Sample) -> ClimbedBelief | None:
        if belief._inside is not sp.true or (found := lone_maximum(belief, sample, likelihood)) is None:
            return None
        known = {"model": belief.model, "sample": sample, "_estimate": found.place, "_total": found.value}
        return ClimbedBelief._of(likelihood, belief.space, belief.conditions, **known)

    def _profile(self, quantity: sp.Expr, symbol: sp.Symbol) -> ConsonantBelief | None:
        total, chances = self._total, isinstance(self.model, Multinomial)
        (f, *box, unit, starts, axis, proved), inside = total.args, sp.true
        twins = dict(zip(self._space, total.bound_symbols, strict=True))
        ranges = {twin: (0, sp.oo) if chances else ends(self._space[x]) for x, twin in twins.items()}
        if quantity == symbol:
            held, region = twins[symbol], self._space[symbol]
        elif not chances and (found := self._solved(quantity, symbol)):
            x, solution, region, narrower = found
            ranges |= {twins[y]: span for y, span in narrower.items()}
            held = twins[x]
            f = renamed(f, {held: solution.xreplace(twins | {symbol: held})})
        else:
            return None
        if chances:  # the others share what is left, in any positive proportions
            others = [twin for twin in twins.values() if twin != held]
            f = renamed(f, {held: held * sp.Add(*others)} | {twin: (1 - held) * twin for twin in others})
            starts, even = sp.Tuple((0,) * len(twins)), dict.fromkeys(others, sp.S.One)
            edges = {sp.S.Zero: symbol > 0, sp.S.One: symbol < 1}
            inside = sp.And(*(off for end, off in edges.items() if substitute(f, even | {held: end}) == 0))
        elif quantity != symbol or not (isinstance(self.model, Family) and has_no_gaps(self.sample)):
            # With one held, the rest may have several peaks.
            hill, top = Hill(total.args[0], box, unit), [to_ball(u).mid() for u in starts[0]]
            rows = (along(hill, top, i, self.sample) for i in hill.moving if box[i][0] != held)
            starts = as_starts(point for row in rows for point in row.values()) or starts
        limits = [sp.Tuple(twin, *span) for twin, span in (ranges | {held: (symbol, symbol)}).items()]
        known = {"_estimate": {symbol: substitute(quantity, self.mle)}, "_single": True, "_total": total}
        profile = PeakValue(f, *limits, unit, starts, axis, proved)
        return ConsonantBelief._of(profile, {symbol: region}, self.conditions, inside, **known)

    def _solved(self, quantity: sp.Expr, symbol: sp.Symbol) -> tuple[sp.Symbol, sp.Expr, sp.Interval, Ranges] | None:
        """A parameter for which the quantity can stand; its formula; the quantity's range; the room left to others."""
        inner = interior(self._space)
        facts = bounds(inner)
        regions = (sp.Interval.open(0, 1), sp.Interval.open(-1, 1), positive(), sp.Interval(-sp.oo, sp.oo))
        region = next(each for each in regions if holds(sp.And(*within(quantity, each)), facts))
        for x in inner if quantity.free_symbols <= set(inner) else ():
            monotone = any(has_sign(derivative(quantity, x), sign, facts) for sign in "<>")
            solution = solve_for(x, quantity, symbol) if monotone else None
            given = (*facts, *within(symbol, region))
            if solution is None or not (is_defined(solution, given) and undoes(solution, symbol, quantity, x, facts)):
                continue
            if holds(needed := sp.And(*within(solution, inner[x])), given):
                return x, solution, region, {}
            y, *more = without(inner, x)
            if not more and inner[y].start.is_finite and (span := _room(needed, y, inner[y], within(symbol, region))):
                return x, solution, region, {y: span}
        return None


def _room(needed: sp.Basic, y: sp.Symbol, region: sp.Set, given: Any) -> tuple[sp.Expr, sp.Expr] | None:
    """The ends of the part of a region where a relation holds, if that is always one interval."""
    parts = event_set(needed, y, region, given)
    cases = parts.args if isinstance(parts, sp.Piecewise) else [(parts, sp.true)]
    if not all(isinstance(part, sp.Interval) for part, _ in cases):
        return None
    lo, hi = (sp.Piecewise(*((part.args[side], case) for part, case in cases)) for side in (0, 1))
    return lo, hi


class NormalBelief(SampleBelief):
    """A precise normal sample with both parameters unknown, whose profiles have closed forms."""

    def _fitted(self) -> tuple[sp.Expr, sp.Expr]:
        """The mean and the variance of the sample."""
        return substitute(self.model.mean, self.mle), compact(substitute(self.model.variance, self.mle))

    @cached_property
    def _curve(self) -> sp.Expr:
        (mean, variance), v, half = self._fitted(), self.model.variance, self.sample.size / 2
        ratio = power(variance, half) * power(v, -half) if variance.is_number else power(variance / v, half)
        return ratio * sp.exp(half - half * (variance + (self.model.mean - mean) ** 2) / v)

    def _ridge(self) -> list[tuple[sp.Symbol, sp.Expr]]:
        centre, spread = sorted(self._space, key=self.model.variance.has)
        return [(spread, self.model.ridge(self.sample, centre)[spread]), (centre, self.mle[centre])]

    def _profile(self, quantity: sp.Expr, symbol: sp.Symbol) -> ConsonantBelief | None:
        (mean, variance), (_, (centre, best)), n = self._fitted(), self._ridge(), self.sample.size
        line = (self.model.mean, sp.S.Zero) if quantity == symbol == centre else None
        if quantity != symbol:
            line = self._line(quantity, symbol, centre)
        if line and line[1] == 0:
            contour = power(1 + (line[0] - mean) ** 2 / variance, -n / 2)
        elif quantity == symbol:
            contour = substitute(self._curve, {centre: best})
        elif line:  # on it, the best 1/deviation solves a quadratic
            point, score = line
            gap, square = point - mean, variance + (point - mean) ** 2
            s = (score * gap + sp.sqrt(score**2 * gap**2 + 4 * square)) / (2 * square)
            contour = power(variance, n / 2) * power(s, n) * sp.exp(n * (score * gap * s - score**2) / 2)
        else:
            return None
        known = {"_estimate": {symbol: substitute(quantity, self.mle)}, "_single": True, "_total": sp.S.One}
        known["_opaque"] = bool(line and line[1] != 0)
        return ConsonantBelief._of(
            contour, {symbol: self._space.get(symbol, sp.Interval(-sp.oo, sp.oo))}, self.conditions, **known
        )

    def _line(self, quantity: sp.Expr, value: sp.Symbol, centre: sp.Symbol) -> tuple[sp.Expr, sp.Expr] | None:
        """A point and the standard score that it has when the quantity, a quantile or an effect size, has a value."""
        mean, deviation = self.model.mean, self.model._deviation
        for unit in (sp.S.One, deviation):
            gap = sp.expand_mul((quantity - value) * unit)
            slope = gap.diff(centre) / mean.diff(centre)
            if slope.is_number and slope.is_nonzero:
                point, rest = sp.expand_mul(mean - gap / slope).as_independent(*self._space, as_Add=True)
                if not (score := sp.expand_mul(-rest / deviation)).has(*self._space):
                    return point, score
        return None

    def _upper(self, f: sp.Expr, facts: Conditions) -> sp.Expr:
        """The probability of a half-line depends on the parameters through one standard score."""
        z = sp.Dummy("z")
        for term, sign in product(f.atoms(sp.erf), (1, -1)):
            g = f.xreplace({term: sp.erf(sign * z / sp.sqrt(2))})
            if not g.has(*self._space) and (score := self._profile(sign * sp.sqrt(2) * term.args[0], z)):
                return score._upper(g, facts)
        return super()._upper(f, facts)


class IndependentBelief(ConsonantBelief):
    """The product of beliefs about different parameters."""

    parts: tuple[ConsonantBelief, ...]

    def _substituted(self, values: Substitution) -> ConsonantBelief:
        return pool(*(part._substituted(values) for part in self.parts))

    def _ridge(self) -> list[tuple[sp.Symbol, sp.Expr]] | None:
        ridges = [part._ridge() for part in self.parts]
        return None if None in ridges else [step for ridge in ridges for step in ridge or ()]

    def _profile(self, quantity: sp.Expr, symbol: sp.Symbol) -> ConsonantBelief | None:
        holders = [part for part in self.parts if quantity.has(*part.parameters)]
        return holders[0].marginal(quantity, symbol) if len(holders) == 1 else None

    def _climbed(self) -> ConsonantBelief | None:
        samples = [part.sample for part in self.parts if isinstance(part, SampleBelief) and part._is_connected]
        if len(samples) < len(self.parts):
            return None
        points = tuple(point for sample in samples for point in sample.points or ())
        uncertain = tuple(each for sample in samples for each in sample.uncertain)
        likelihood = sp.Mul(*(part._formulas()[0] for part in self.parts))
        return ClimbedBelief.of(self, likelihood, Sample(sp.S.Zero, (), points, uncertain))

    def _about(self, subject: sp.Basic) -> ConsonantBelief | None:
        parts = [part._about(subject) or part for part in self.parts if subject.has(*part.parameters)]
        return pool(*parts) if 0 < sum(len(part.parameters) for part in parts) < len(self._space) else None


def pool(*beliefs: ConsonantBelief) -> ConsonantBelief:
    """The belief of the joint sample: the product of the contours, over its supremum. The parameters may differ.

    >>> theta = sp.Symbol("theta")
    >>> pool(likelihood_belief(Bernoulli(theta), [1]), likelihood_belief(Bernoulli(theta), [0])).contour
    4*theta*(1 - theta)
    """
    if len(beliefs) == 1 and isinstance(beliefs[0], list | tuple):
        return pool(*beliefs[0])
    if not beliefs or not all(isinstance(belief, ConsonantBelief) for belief in beliefs):
        raise InvalidInput("pool takes one or more consonant beliefs; combine other kinds with &")
    check_names(set().union(*(belief.free_symbols for belief in beliefs)))
    conditions, space, model = as_conditions(beliefs), joint_space(beliefs), shared_model(beliefs)
    samples = [belief.sample for belief in beliefs if isinstance(belief, SampleBelief)]
    if model and len(samples) == len(beliefs):
        needed = {relation for belief in beliefs if isinstance(belief, SampleBelief) for relation in belief._assumed}
        return likelihood_belief(model, samples, [relation for relation in conditions if relation not in needed])
    with budget():
        likelihood = joined_powers(sp.Mul(*(belief.likelihood for belief in beliefs)))
        inside = sp.And(*(belief._inside for belief in beliefs))
        if len(space) < sum(len(belief.parameters) for belief in beliefs):
            return ConsonantBelief._of(likelihood, space, conditions, inside, model=model)._checked()
        estimates = [belief._estimate for belief in beliefs]
        estimate = None if None in estimates else {x: value for each in estimates for x, value in (each or {}).items()}
        curve, total = sp.Mul(*(belief._curve for belief in beliefs)), sp.Mul(*(belief._total for belief in beliefs))
        known = {"parts": beliefs, "_estimate": estimate, "_curve": curve, "_total": total}
        return (
            beliefs[0] if len(beliefs) == 1 else IndependentBelief._of(likelihood, space, conditions, inside, **known)
        )


def joint_space(beliefs: Any) -> Space:
    """Every parameter of any of the beliefs, in the set that all of them allow."""
    space: Space = {}
    for belief in beliefs:
        for x, region in belief.space.items():
            space[x] = region if space.get(x, region) == region else space[x] & region
            if space[x] is sp.EmptySet:
                raise TotalConflict(f"the beliefs allow no common value of {x}; check their spaces")
    for belief in beliefs:
        if stray := (belief.free_symbols - set(belief.space)) & set(space):
            raise InvalidInput(f"{stray.pop()} is a parameter of one belief and a known symbol of another; rename one")
    return space


def shared_model(beliefs: Any) -> Model | None:
    models = {belief.model for belief in beliefs} - {None}
    return models.pop() if len(models) == 1 else None
