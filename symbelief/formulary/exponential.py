"""Exponential families and sets of conjugate priors: Quaeghebeur's talk."""

from collections.abc import Iterator
from typing import Any

import sympy as sp

import symbelief as sb
from symbelief.formulary.claim import Claim, Given
from symbelief.notation.display import Formula, Name

k, n, s, t, x, mu, lam, y1, y2 = sp.symbols("k n s t x mu lambda y_1 y_2")
theta0, theta1, theta2 = sp.symbols("theta_0:3")
NORMALISER = Name("c", n, Name("y"))
PARTITION = Name("b", Name("psi"))


def _pair(*parts: Any) -> sp.Tuple:
    return sp.Tuple(*parts)


def multinomial() -> Iterator[Any]:
    model = sb.Categorical({0: theta0, 1: theta1, 2: theta2})
    yield ("An observation falls in category 0, 1 or 2, and ", Name("tau"), " holds the indicators of 1 and 2.")
    yield Given(theta0 > 0, theta1 > 0, theta2 > 0, sp.Eq(theta0 + theta1 + theta2, 1))
    stated = _pair(sp.log(theta1 / theta0), sp.log(theta2 / theta0))
    yield Claim("Natural parameter", Name("psi"), _pair(*model.natural[1:]), stated)
    # From the natural parameter, so that the verdict rests on the definition and not on the family's own formula.
    partition = model.log_partition_at(model.natural)
    yield Claim("Log-partition", PARTITION, partition, -sp.log(theta0))
    yield Claim("The log-partition with the sign on the talk's slide", PARTITION, partition, sp.log(theta0), wrong=True)
    mean = Name("P", Name("tau"), given=Name("psi"))
    yield Claim("Expected statistic", mean, _pair(*model.mean_statistic[1:]), _pair(theta1, theta2))

    y0 = sp.Symbol("y_0")
    prior = sb.ConjugatePrior(model, strength=n, mean_statistic=(y0, y1, y2))
    stated = sp.gamma(n) / (sp.gamma(n * y0) * sp.gamma(n * y1) * sp.gamma(n * y2))
    yield Claim("Constant of the Dirichlet prior", NORMALISER, prior.normaliser, stated, prior.conditions)
    derived = _pair(prior.expect(theta1), prior.expect(theta2))
    yield Claim("The prior expects its own mean", Name("P", mean, sub="C"), derived, _pair(y1, y2), prior.conditions)


def normal() -> Iterator[Any]:
    model = sb.Normal(mu, precision=lam)
    yield ("The mean is ", mu, ", the precision is ", lam, ", and ", Formula(Name("tau", x), _pair(x, x**2)), ".")
    yield Given(lam > 0, n > 0, y2 > y1**2)
    yield Claim("Natural parameter", Name("psi"), _pair(*model.natural), _pair(lam * mu, -lam / 2))
    yield Claim("Carrier", Name("a"), model.carrier, 1 / sp.sqrt(2 * sp.pi))
    yield Claim("Log-partition", PARTITION, model.log_partition, (lam * mu**2 - sp.log(lam)) / 2)
    mean = Name("P", Name("tau"), given=Name("psi"))
    yield Claim("Expected statistic", mean, _pair(*model.mean_statistic), _pair(mu, mu**2 + 1 / lam))

    prior = sb.ConjugatePrior(model, strength=n, mean_statistic=(y1, y2))
    shape = (n + 3) / 2
    stated = 2 * sp.sqrt(n) / sp.sqrt(2 * sp.pi) * (n * (y2 - y1**2) / 2) ** shape / sp.gamma(shape)
    yield Claim("Constant of the Normal-gamma prior", NORMALISER, prior.normaliser, stated)
    derived = _pair(*map(prior.expect, model.mean_statistic))
    yield Claim("The prior expects its own mean", Name("P", mean, sub="C"), derived, _pair(y1, y2))
    after = _pair((n * y1 + x) / (n + 1), (n * y2 + x**2) / (n + 1))
    yield Claim("Mean after one observation", Name("y'"), _pair(*prior.update([x]).mean_statistic), after)
    ratio = stated / stated.subs({n: n + 1, y1: after[0], y2: after[1]}, simultaneous=True) / sp.sqrt(2 * sp.pi)
    yield Claim("The predictive is a ratio of constants", Name("p", x), prior.predictive(x), ratio)


def dirichlet_model() -> Iterator[Any]:
    idm = sb.IDM(["A", "other"], s=s).update({"A": k, "other": n - k})
    yield ("The priors are all Dirichlet distributions of strength ", s, ". A category ", Name("A"), " of chance ",
           Name("theta"), " was seen ", k, " times in ", n, " observations.")  # fmt: skip
    yield Given(s > 0, k >= 0, k <= n)
    lower, upper = idm.next.bounds("A")
    yield Claim("Lower probability of the next observation", Name("P", Name("A"), mark="lower"), lower, k / (n + s))
    yield Claim("Upper probability", Name("P", Name("A"), mark="upper"), upper, (k + s) / (n + s))
    square = Name("E", sp.Symbol("theta") ** 2, mark="upper", square=True)
    stated = (k + s) * (k + s + 1) / ((n + s) * (n + s + 1))
    yield Claim("Upper probability of two in a row", square, idm.upper(idm.chance("A") ** 2), stated)


SECTIONS = {
    "Multinomial sampling": multinomial,
    "Normal sampling": normal,
    "The imprecise Dirichlet model": dirichlet_model,
}
