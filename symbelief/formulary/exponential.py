"""Exponential families and sets of conjugate priors: Quaeghebeur's talk."""

from collections.abc import Iterator
from typing import Any

import sympy as sp

import symbelief as sb
from symbelief.formulary.claim import Claim, Given, bounds_of
from symbelief.notation.display import Name

A, k, n, s, x, mu, lam, psi, tau, theta = sp.symbols("A k n s x mu lambda psi tau theta")
theta0, theta1, theta2, y, y1, y2 = sp.symbols("theta_0:3 y y_1 y_2")
NORMALISER, PARTITION, MEAN = Name("c", n, y), Name("b", psi), Name("P", tau, given=psi)


def multinomial() -> Iterator[Any]:
    model = sb.Categorical({0: theta0, 1: theta1, 2: theta2})
    text = "An observation falls in category 0, 1 or 2. The statistic $tau$ holds the indicators of 1 and 2."
    yield Given(text, theta0 > 0, theta1 > 0, theta2 > 0, sp.Eq(theta0 + theta1 + theta2, 1))
    yield Claim("Natural parameter", psi, model.natural[1:], (sp.log(theta1 / theta0), sp.log(theta2 / theta0)))
    # Through the natural parameter, so that the verdict rests on the definition of a log-partition.
    partition = model.log_partition_at(model.natural)
    yield Claim("Log-partition", PARTITION, partition, -sp.log(theta0))
    yield Claim(
        "The log-partition with the sign on Quaeghebeur's slide", PARTITION, partition, sp.log(theta0), wrong=True
    )
    yield Claim("Expected statistic", MEAN, model.mean_statistic[1:], (theta1, theta2))

    y0 = 1 - y1 - y2
    prior = sb.ConjugatePrior(model, strength=n, mean_statistic=(y0, y1, y2))
    yield Given("The conjugate prior of strength $n$ and mean $y$ is a Dirichlet distribution.", *prior.conditions)
    stated = sp.gamma(n) / (sp.gamma(n * y0) * sp.gamma(n * y1) * sp.gamma(n * y2))
    yield Claim("Its constant", NORMALISER, prior.normaliser, stated, where=[(Name("y", sub=0), y0)])
    derived = prior.expect(theta1), prior.expect(theta2)
    yield Claim("It expects its own mean", Name("P", MEAN, sub="C"), derived, (y1, y2))
    stated = (n * y1 + 1) / (n + 1), n * y2 / (n + 1)
    yield Claim("Its mean after category 1 is seen", sp.Symbol("y'"), prior.update([1]).mean_statistic[1:], stated)
    caption = "The set of all prior means, before and after that observation."
    yield sb.figure(sb.ImprecisePrior(model, strength=2, mean_statistic=sb.Simplex()).update([1]), caption=caption)


def normal() -> Iterator[Any]:
    model = sb.Normal(mu, precision=lam)
    yield Given("The mean is $mu$ and the precision is $lambda$. The statistic $tau$ holds $x$ and $x^2$.", lam > 0)
    yield Claim("Natural parameter", psi, model.natural, (lam * mu, -lam / 2))
    yield Claim("Carrier", Name("a"), model.carrier, 1 / sp.sqrt(2 * sp.pi))
    yield Claim("Log-partition", PARTITION, model.log_partition, (lam * mu**2 - sp.log(lam)) / 2)
    yield Claim("Expected statistic", MEAN, model.mean_statistic, (mu, mu**2 + 1 / lam))

    prior = sb.ConjugatePrior(model, strength=n, mean_statistic=(y1, y2))
    yield Given("The conjugate prior of strength $n$ and mean $y$ is a Normal-gamma distribution.", n > 0, y2 > y1**2)
    yield Claim("Its constant", NORMALISER, prior.normaliser, _normal_gamma_constant(n, y1, y2))
    derived = tuple(map(prior.expect, model.mean_statistic))
    yield Claim("It expects its own mean", Name("P", MEAN, sub="C"), derived, (y1, y2))
    after = (n * y1 + x) / (n + 1), (n * y2 + x**2) / (n + 1)
    yield Claim("Its mean after $x$ is seen", sp.Symbol("y'"), prior.update([x]).mean_statistic, after)
    ratio = _normal_gamma_constant(n, y1, y2) / _normal_gamma_constant(n + 1, *after) / sp.sqrt(2 * sp.pi)
    title = "The predictive is $a$ times the constant before that observation, over the constant after it"
    yield Claim(title, Name("p", x), prior.predictive(x), ratio)
    caption = "A set of prior means, before and after the value 2 is seen."
    yield sb.figure(
        sb.ImprecisePrior(model, 2, sb.MomentBox(mean=(-1, 1), variance=(0.5, 2))).update([2]), caption=caption
    )


def _normal_gamma_constant(strength: sp.Expr, first: sp.Expr, second: sp.Expr) -> sp.Expr:
    shape, rate = (strength + 3) / 2, strength * (second - first**2) / 2
    return 2 * sp.sqrt(strength) / sp.sqrt(2 * sp.pi) * rate**shape / sp.gamma(shape)


def dirichlet_model() -> Iterator[Any]:
    idm = sb.IDM(["A", "other"], s=s).update({"A": k, "other": n - k})
    text = "The priors are all Dirichlet distributions of strength $s$. "
    yield Given(text + "A category $A$ of chance $theta$ was seen $k$ times in $n$.", s > 0, k >= 0, k <= n)
    lower, upper = idm.next.bounds("A")
    yield Claim("Lower probability that it is seen next", Name("P", A, mark="lower"), lower, k / (n + s))
    yield Claim("Upper probability", Name("P", A, mark="upper"), upper, (k + s) / (n + s))
    stated = tuple(count * (count + 1) / ((n + s) * (n + s + 1)) for count in (k, k + s))
    yield Claim("The same for twice in a row", bounds_of(theta**2), idm.bounds(idm.chance("A") ** 2), stated)


SECTIONS = {
    "Multinomial sampling": multinomial,
    "Normal sampling": normal,
    "The imprecise Dirichlet model": dirichlet_model,
}
