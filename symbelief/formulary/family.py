"""The five claims that are made for an exponential family."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sympy as sp

import symbelief as sb
from symbelief.formulary.claim import Claim, Given, bounds_of
from symbelief.notation.display import Name

k, n, t, x, y, low, high = sp.symbols("k n t x y y_min y_max")


@dataclass(frozen=True)
class Family:
    """A model, and the forms that a textbook gives for it under the conditions ``given``.

    ``prior`` gives the density at a strength n and a total n y. ``bounds`` are the posterior expectations of ``gamble``
    over the prior means in ``means``, by default from `low` to `high`, under the conditions ``ends``.
    """

    model: Any
    about: str
    given: Sequence[Any]
    contour: sp.Expr
    prior: Callable[..., sp.Expr]
    predictive: sp.Expr
    gamble: sp.Expr
    bounds: tuple[sp.Expr, sp.Expr]
    ends: Sequence[Any]
    mean: Sequence[sp.Expr] = (y,)
    total: Sequence[sp.Expr] = (t,)
    outcome: Any = x
    means: Any = None
    means_are: str = ""

    def __iter__(self) -> Iterator[Any]:
        model, parameters = self.model, self.model.parameters
        data = sb.Summary(size=k, total=_plain(self.total))
        yield Given(self.about, n > 0, k > 0, *self.given)

        belief = sb.likelihood_belief(model, data)
        estimates = [(Name(parameter, mark="hat"), value) for parameter, value in belief.mle.items()]
        yield Claim("Contour", Name("pl", *parameters), belief.contour, self.contour, where=estimates)

        prior = sb.ConjugatePrior(model, strength=n, mean_statistic=_plain(self.mean))
        stated = self.prior(n, *(n * each for each in self.mean))
        yield Claim("Conjugate prior", Name("p", *parameters), prior.density, stated)
        stated = self.prior(n + k, *(n * mean + total for mean, total in zip(self.mean, self.total, strict=True)))
        yield Claim("Posterior", Name("p", *parameters, given=t), prior.update(data).density, stated)
        name = Name("p", *(self.outcome if isinstance(self.outcome, tuple) else [self.outcome]))
        yield Claim("Predictive of the prior", name, prior.predictive(self.outcome), self.predictive)

        posteriors = sb.ImprecisePrior(model, n, self.means or sp.Interval(low, high), self.ends).update(data)
        derived = posteriors.bounds(self.gamble, [each for each in self.given if not each.has(*parameters)])
        yield Claim(f"Bounds{self.means_are}", bounds_of(self.gamble), derived, self.bounds, self.ends)


def _plain(values: Sequence[sp.Expr]) -> Any:
    return values[0] if len(values) == 1 else tuple(values)
