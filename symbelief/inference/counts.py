"""Dempster's random intervals for Bernoulli trials and Poisson counts, in closed form."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.exact.conditions import Conditions, Substitution, as_conditions, substitute_conditions
from symbelief.exact.powers import power, substitute
from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.inference.belief import ParameterBelief
from symbelief.inference.consonant import ConsonantBelief
from symbelief.inference.intervals import Band, RandomInterval
from symbelief.inference.likelihood import conjugate_posterior
from symbelief.inference.line import at_end, by_cases
from symbelief.models import Binomial, Distribution, Poisson
from symbelief.models.sample import Sample
from symbelief.models.spaces import bounds, interior
from symbelief.notation.derivation import Derivation, Step, equals
from symbelief.notation.display import Display, Formula, Name
from symbelief.optimize.facts import Facts
from symbelief.proof.signs import has_sign


def count_belief(model: Any, sample: Sample, conditions: Conditions) -> ParameterBelief:
    """The belief for a Poisson, binomial or negative binomial sample."""
    if sample.size == 0:
        return ConsonantBelief._of(sp.S.One, model.space, conditions, model=model)
    kind = Arrivals if isinstance(model, Poisson) else OrderStatistics
    return kind._from(model, sample, conditions)


def _ends() -> list[sp.Dummy]:
    """Stand-ins for the two random ends, which the printer tells apart from a user's symbols."""
    return [sp.Dummy(name, dummy_index=0, real=True) for name in "LU"]


class CountInterval(RandomInterval):
    """The interval [L, U] that holds the chance or the rate, which is `_subject` in terms of the parameter."""

    model: Any
    sample: Sample
    _subject: sp.Expr
    _way: int
    _is_connected = True

    @classmethod
    def _from(cls, model: Any, sample: Sample, conditions: Conditions) -> CountInterval:
        raise NotImplementedError

    @classmethod
    def _between(cls, model: Any, subject: sp.Expr, edges: tuple, conditions: Any, **known: Any) -> CountInterval:
        """``edges`` are proportional to P(L <= subject) and P(U >= subject) jointly: their product is the contour."""
        (x,), facts = model.parameters, as_conditions(conditions)
        way = -1 if has_sign(subject.diff(x), "<", [*facts, *bounds(interior(model.space))]) else 1
        bands = [Band(edges[0], trend=way), Band(edges[1], trend=-way)]
        return cls._of(bands, model.space, facts, model=model, _subject=subject, _way=way, **known)

    def _ends_below(self, t: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        """The distribution functions of L and of U."""
        raise NotImplementedError

    def _covers(self, a: sp.Expr, b: sp.Expr) -> sp.Expr:
        """P(L <= a, U >= b)."""
        raise NotImplementedError

    def _laws(self) -> list[Formula]:
        raise NotImplementedError

    def _pl(self, event: Boolean, facts: Conditions) -> sp.Expr:
        return by_cases(lambda case: self._meets(event, case), facts)

    def _meets(self, event: Boolean, facts: Facts) -> sp.Expr:
        (x,), subject = self.parameters, facts.reduce(self._subject)
        spans = self._spans(event, facts)[:: self._way]
        ends = [[at_end(subject, x, span, side, facts) for side in (-self._way, self._way)] for span in spans]
        points = [not facts.less(span.lo, span.hi) for span in spans]
        met = [
            self._covers(a, a) if point else self._ends_below(b)[0] - self._ends_below(a)[1]
            for (a, b), point in zip(ends, points, strict=True)
        ]
        twice = [self._covers(before[1], after[0]) for before, after in pairwise(ends)]
        return sp.Add(*map(facts.reduce, met)) - sp.Add(*map(facts.reduce, twice))

    def _posterior(self, prior: Distribution) -> Distribution:
        return conjugate_posterior(prior, self.model, self.sample) or super()._posterior(prior)

    def _substituted(self, values: Substitution) -> ParameterBelief:
        kept = substitute_conditions(set(self.conditions) - {self.sample.size > 0}, values)
        model = self.model.subs(values)
        return count_belief(model, model.read(self.sample.subs(values)), kept)

    def _display_(self) -> Display:
        interval = Formula(self._subject, sp.Interval(*_ends()), sign="in")
        contour = Formula(Name("pl", *self._space), self.contour)
        return Display(interval, *self._laws(), contour, provided=self._provisos())

    def _derivation_(self) -> Derivation:
        within = as_conditions([self.conditions, bounds(interior(self._space))])
        starts, ended = self._ends_below(self._subject)
        claim = equals(sp.Add(starts, -ended, evaluate=False), self.contour)
        steps = [
            Step(("The data hold when ", self._subject, " lies between two random ends"), shown=Display(*self._laws())),
            Step(
                "The interval holds a value if it has begun there and has not yet ended",
                claim,
                within,
                name=Name("pl", *self._space),
            ),
        ]
        return Derivation("Dempster's random interval", steps)


class OrderStatistics(CountInterval):
    """Between the greatest uniform draw that gave a success and the least that gave a failure."""

    _counts: tuple[sp.Expr, sp.Expr]

    @classmethod
    def _from(cls, model: Any, sample: Sample, conditions: Conditions) -> CountInterval:
        (total,), p = sample.total, model.chance
        binomial = isinstance(model, Binomial)
        a, b = (total, sample.size * model.trials - total) if binomial else (sample.size * model.successes, total)
        n, k = sp.Dummy(), sp.Dummy()
        ways = substitute(sp.binomial(n, k), {n: a + b, k: a})
        edges = power(p, a), power(1 - p, b)
        return cls._between(model, p, edges, conditions, sample=sample, _counts=(a, b), _total=1 / ways)

    def _ends_below(self, t: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        a, b = self._counts
        return BetaCDF(a, b + 1, t), BetaCDF(a + 1, b, t)

    def _covers(self, a: sp.Expr, b: sp.Expr) -> sp.Expr:
        return power(a, self._counts[0]) * power(1 - b, self._counts[1]) / self._total

    def _laws(self) -> list[Formula]:
        a, b = self._counts
        return [
            Formula(_ends()[0], a) if a == 0 else Formula(_ends()[0], Name("Beta", a, b + 1), sign="~"),
            Formula(_ends()[1], sp.S.One) if b == 0 else Formula(_ends()[1], Name("Beta", a + 1, b), sign="~"),
        ]


class Arrivals(CountInterval):
    """Between the last counted arrival of a unit-rate process and the next, over the number of observations."""

    @classmethod
    def _from(cls, model: Any, sample: Sample, conditions: Conditions) -> CountInterval:
        (y,), n, k = sample.total, sample.size, sp.Dummy()
        edges, total = (
            (power(model.rate, y), sp.exp(-n * model.rate)),
            substitute(sp.factorial(k), {k: y}) / power(n, y),
        )
        return cls._between(model, model.rate, edges, [conditions, n > 0], sample=sample, _total=total)

    def _ends_below(self, t: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        (y,), mean = self.sample.total, t if t is sp.oo else self.sample.size * t
        return GammaCDF(y, mean), GammaCDF(y + 1, mean)

    def _covers(self, a: sp.Expr, b: sp.Expr) -> sp.Expr:
        return power(a, self.sample.total[0]) * sp.exp(-self.sample.size * b) / self._total

    def _laws(self) -> list[Formula]:
        (y,), n = self.sample.total, self.sample.size
        return [
            Formula(_ends()[0], y) if y == 0 else Formula(_ends()[0], Name("Gamma", y, n), sign="~"),
            Formula(_ends()[1], Name("Gamma", y + 1, n), sign="~"),
        ]
