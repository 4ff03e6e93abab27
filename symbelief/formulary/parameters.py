"""Belief functions on a parameter, and low-quality data: the rest of Denoeux's talk."""

from collections.abc import Iterator
from typing import Any

import sympy as sp

import symbelief as sb
from symbelief.exact.special import BetaCDF
from symbelief.formulary.claim import Claim, Given
from symbelief.notation.display import Formula, Name

a, b, c, n, r, s, v, x, y = sp.symbols("a b c n r s v x y")
alpha, beta, delta, mu, omega, theta, xbar = sp.symbols("alpha beta delta mu omega theta xbar")
ESTIMATE = [(Name(theta, mark="hat"), y / n)]
CONTOUR = Name("pl", theta)
COIN = sb.Bernoulli(theta)


def _relative(at: sp.Expr, size: Any = n, successes: Any = y) -> sp.Expr:
    """The relative likelihood of a Bernoulli sample."""
    estimate = sp.S.One * successes / size
    return (at / estimate) ** successes * ((1 - at) / (1 - estimate)) ** (size - successes)


def _bayes(belief: Any) -> Claim:
    prior = sb.Distribution(theta ** (alpha - 1) * (1 - theta) ** (beta - 1), COIN.space, given=[alpha > 0, beta > 0])
    posterior = theta ** (alpha + y - 1) * (1 - theta) ** (beta + n - y - 1) / sp.beta(alpha + y, beta + n - y)
    title = "Dempster's rule with a Beta prior gives the posterior of Bayes"
    return Claim(title, Name("p", theta, given=y), (belief & prior).density, posterior, prior.conditions)


def dempster() -> Iterator[Any]:
    yield ("After ", y, " successes in ", n, " trials, the chance ", theta, " lies between the order statistics ",
           Name("U", sub=y), " and ", Name("U", sub=y + 1), " of a uniform sample.")  # fmt: skip
    inside = [y > 0, y < n, theta > 0, theta < 1]
    yield Given(*inside)
    belief = sb.dempster_belief(COIN, sb.Summary(size=n, total=y), given=inside[:2])
    yield Claim("Contour", CONTOUR, belief.contour, sp.binomial(n, y) * theta**y * (1 - theta) ** (n - y))
    event, ends = sp.Interval(a, b), [a > 0, a < b, b < 1]
    covers = sp.binomial(n, y) * a**y * (1 - b) ** (n - y)
    stated = BetaCDF(y + 1, n - y, b) - BetaCDF(y, n - y + 1, a) + covers
    yield Claim("Belief in an interval", Name("Bel", event), belief.bel(event, ends), stated, ends)
    stated = BetaCDF(y, n - y + 1, b) - BetaCDF(y + 1, n - y, a)
    yield Claim("Plausibility of an interval", Name("Pl", event), belief.pl(event, ends), stated, ends)
    yield _bayes(belief)


def likelihood() -> Iterator[Any]:
    belief = sb.likelihood_belief(COIN, sb.Summary(size=n, total=y))
    yield ("The contour is the likelihood over its supremum. There are ", y, " successes in ", n, " trials.")
    yield Given(y > 0, y < n, theta > 0, theta < 1)
    yield Claim("Contour", CONTOUR, belief.contour, _relative(theta), where=ESTIMATE)
    below = [c > 0, c < y / n, y < n]
    title = "The plausibility of a hypothesis is its likelihood ratio"
    yield Claim(title, Name("Pl", theta <= c), belief.pl(theta <= c, below), _relative(c), below, ESTIMATE)
    title = "Belief is what the opposite leaves"
    yield Claim(title, Name("Bel", theta > c), belief.bel(theta > c, below), 1 - _relative(c), below, ESTIMATE)
    yield _bayes(belief)

    twenty = belief.subs({n: 20, y: 10})
    levels = [omega > 0, omega < 1]
    cut, reach = twenty.cut(omega, levels), sp.sqrt(1 - omega ** sp.Rational(1, 10))
    yield ("With ", Formula(n, 20), " and ", Formula(y, 10), ", the focal sets are the cuts ",
           Name("Gamma", omega), ", on which the contour is at least ", omega, ".")  # fmt: skip
    yield Claim("Lower end", Name("min", Name("Gamma", omega)), cut.start, (1 - reach) / 2, levels)
    yield Claim("Upper end", Name("max", Name("Gamma", omega)), cut.end, (1 + reach) / 2, levels)


def nuisance() -> Iterator[Any]:
    sample = sb.Summary(size=n, total=(n * xbar, n * (xbar**2 + s**2)))
    belief = sb.likelihood_belief(sb.Normal(mu, variance=v), sample, given=[s > 0])
    yield ("A Normal sample of size ", n, " has mean ", xbar, " and variance ", s**2, ". Both the mean ", mu,
           " and the variance ", v, " of the population are unknown.")  # fmt: skip
    yield Given(n > 0, s > 0, v > 0)
    stated = (1 + (mu - xbar) ** 2 / s**2) ** (-n / 2)
    yield Claim("The marginal contour is the profile likelihood", Name("pl", mu), belief.marginal(mu).contour, stated)
    stated = (s**2 / v) ** (n / 2) * sp.exp(n * (1 - s**2 / v) / 2)
    yield Claim("Marginal contour of the variance", Name("pl", v), belief.marginal(v).contour, stated)


def partially_relevant() -> Iterator[Any]:
    yield ("The ", y, " successes in ", n, " trials come from a population whose chance is within ", delta, " of ",
           theta, ".")  # fmt: skip
    conditions = [y > 0, y < n, delta >= 0, theta >= 0, theta <= 1]
    yield Given(*conditions)
    belief = sb.likelihood_belief(COIN, sb.Summary(size=n, total=y), given=conditions[:2]).widen(delta)
    stated = sp.Piecewise(
        (_relative(theta + delta), theta < y / n - delta), (1, theta <= y / n + delta), (_relative(theta - delta), True)
    )
    yield Claim("Contour", CONTOUR, belief.contour, stated, where=ESTIMATE)


def uncertain() -> Iterator[Any]:
    p, q = sp.symbols("p q")
    yield ("An observation that is known only through its contour has the likelihood ", Name("L", theta),
           ", the expected plausibility of the outcome.")  # fmt: skip
    yield Given(theta >= 0, theta <= 1)
    doubtful = sb.Uncertain({1: p, 0: q})
    title = "Plausibilities p for a success and q for a failure"
    yield Claim(title, Name("L", theta), COIN.likelihood([doubtful]), theta * p + (1 - theta) * q, doubtful.conditions)
    reported = sb.Uncertain({1}, confidence=alpha)
    stated = alpha * theta + 1 - alpha
    title = "A success, reported with some confidence"
    yield Claim(title, Name("L", theta), COIN.likelihood([reported]), stated, reported.conditions)

    yield ("Ten observations have ", Formula(Name("pl", 1), 1), " and ", Formula(Name("pl", 0), r),
           ", and ten have the reverse.")  # fmt: skip
    belief = sb.likelihood_belief(COIN, [sb.Uncertain({1: 1, 0: r})] * 10 + [sb.Uncertain({1: r, 0: 1})] * 10)
    stated = (4 * (theta + r * (1 - theta)) * (r * theta + 1 - theta) / (1 + r) ** 2) ** 10
    yield Claim("Contour", CONTOUR, belief.contour, stated, [r >= 0, r <= 1])


SECTIONS = {
    "Dempster's model of a Bernoulli sample": dempster,
    "The likelihood-based belief function": likelihood,
    "A nuisance parameter": nuisance,
    "Partially relevant data": partially_relevant,
    "Uncertain data": uncertain,
}
