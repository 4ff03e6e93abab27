"""Belief functions on a parameter, and low-quality data: the rest of Denoeux's talk."""

from collections.abc import Iterator
from typing import Any

import sympy as sp

import symbelief as sb
from symbelief.exact.special import BetaCDF
from symbelief.formulary.claim import Claim, Given
from symbelief.formulary.laws import beta_density
from symbelief.notation.display import Name

a, b, c, n, p, q, r, s, v, y = sp.symbols("a b c n p q r s v y")
alpha, beta, delta, mu, omega, theta, xbar = sp.symbols("alpha beta delta mu omega theta xbar")
ESTIMATE = [(Name(theta, mark="hat"), y / n)]
CONTOUR = Name("pl", theta)
COIN, TRIALS = sb.Bernoulli(theta), sb.Summary(size=n, total=y)


def _relative(at: sp.Expr) -> sp.Expr:
    """The relative likelihood of a Bernoulli sample."""
    return at**y * (1 - at) ** (n - y) / ((y / n) ** y * (1 - y / n) ** (n - y))


def _bayes(belief: Any) -> Claim:
    prior = sb.Distribution(theta ** (alpha - 1) * (1 - theta) ** (beta - 1), COIN.space, given=[alpha > 0, beta > 0])
    posterior = beta_density(theta, alpha + y, beta + n - y)
    title = "Dempster's rule with a Beta prior gives the Bayesian posterior"
    return Claim(title, Name("p", theta, given=y), (belief & prior).density, posterior, prior.conditions)


def sampling_equation() -> Iterator[Any]:
    u, x = sp.symbols("U x")
    uniform = sb.Distribution(1, {u: sp.Interval(0, 1)})
    yield Given("An observation is a function of $theta$ and of a uniform draw $U$ between 0 and 1.", theta > 0)
    trial = sb.SamplingEquation(sp.Piecewise((1, u <= theta), (0, True)), uniform, COIN.space)
    yield Claim("A success if $U <= theta$", Name("f", 1, given=theta), trial.density_at(1), theta, [theta <= 1])
    wait = sb.SamplingEquation(-sp.log(1 - u) / theta, uniform, {theta: sp.Interval.open(0, sp.oo)})
    title = "The inverse distribution function $-log(1 - U)/theta$"
    yield Claim(title, Name("f", x, given=theta), wait.density_at(x), theta * sp.exp(-theta * x), [x > 0])


def dempster() -> Iterator[Any]:
    inside = [y > 0, y < n]
    belief = sb.dempster_belief(COIN, TRIALS, given=inside)
    yield Given(
        "After $y$ successes in $n$ trials, the chance $theta$ lies between the values of rank $y$ and $y + 1$ in a "
        "uniform sample of size $n$.",
        *(*inside, theta > 0, theta < 1),
    )
    yield Claim("Contour", CONTOUR, belief.contour, sp.binomial(n, y) * theta**y * (1 - theta) ** (n - y))
    event, ends = sp.Interval(a, b), [a > 0, a < b, b < 1]
    stated = BetaCDF(y + 1, n - y, b) - BetaCDF(y, n - y + 1, a) + sp.binomial(n, y) * a**y * (1 - b) ** (n - y)
    yield Claim("Belief in an interval", Name("Bel", event), belief.bel(event, ends), stated, ends)
    stated = BetaCDF(y, n - y + 1, b) - BetaCDF(y + 1, n - y, a)
    yield Claim("Plausibility of an interval", Name("Pl", event), belief.pl(event, ends), stated, ends)
    yield _bayes(belief)
    caption = "The lower and upper distribution functions after 10 successes in 20 trials."
    yield sb.figure(belief.subs({n: 20, y: 10}), "cdf", caption=caption)


def likelihood() -> Iterator[Any]:
    belief = sb.likelihood_belief(COIN, TRIALS)
    text = "There are $y$ successes in $n$ trials. The contour is the likelihood over its supremum."
    yield Given(text, n > 0, y >= 0, y <= n, theta > 0, theta < 1)
    yield Claim("Contour", CONTOUR, belief.contour, _relative(theta), where=ESTIMATE)
    below = [c > 0, c < y / n]
    title = "The plausibility of a hypothesis is its likelihood ratio"
    yield Claim(title, Name("Pl", theta <= c), belief.pl(theta <= c, below), _relative(c), below, ESTIMATE)
    title = "Belief in the opposite"
    yield Claim(title, Name("Bel", theta > c), belief.bel(theta > c, below), 1 - _relative(c), below, ESTIMATE)
    yield _bayes(belief)

    twenty, levels = sb.likelihood_belief(COIN, sb.Summary(size=20, total=10)), [omega > 0, omega < 1]
    cut, reach = twenty.cut(omega, levels), sp.sqrt(1 - omega ** sp.Rational(1, 10))
    title = "After 10 successes in 20 trials, the ends of the focal set at level $omega$"
    yield Claim(title, sp.Tuple(a, b), (cut.start, cut.end), ((1 - reach) / 2, (1 + reach) / 2), levels)
    caption = "The contour after 10 successes in 20 trials, and its focal set at level 0.5."
    yield sb.figure(twenty, cuts=0.5, caption=caption)


def nuisance() -> Iterator[Any]:
    sample = sb.Summary(size=n, total=(n * xbar, n * (xbar**2 + s**2)))
    belief = sb.likelihood_belief(sb.Normal(mu, variance=v), sample, given=[s > 0])
    text = "A sample of size $n$ has mean $xbar$ and variance $s^2$. It is Normal, with mean $mu$ and variance $v$."
    yield Given(text, n > 0, s > 0, v > 0)
    stated = (1 + (mu - xbar) ** 2 / s**2) ** (-n / 2)
    yield Claim("The marginal contour is the profile likelihood", Name("pl", mu), belief.marginal(mu).contour, stated)
    stated = (s**2 / v) ** (n / 2) * sp.exp(n * (v - s**2) / (2 * v))
    yield Claim("Marginal contour of the variance", Name("pl", v), belief.marginal(v).contour, stated)
    caption = "The joint contour for 20 observations of mean 0 and variance 1."
    yield sb.figure(belief.subs({n: 20, xbar: 0, s: 1}), caption=caption)


def partially_relevant() -> Iterator[Any]:
    text = "The $y$ successes in $n$ trials come from a population whose chance is within $delta$ of $theta$."
    yield Given(text, y > 0, y < n, delta >= 0, theta >= 0, theta <= 1)
    belief = sb.likelihood_belief(COIN, TRIALS, given=[y > 0, y < n]).widen(delta)
    stated = sp.Piecewise(
        (_relative(theta + delta), theta < y / n - delta), (1, theta <= y / n + delta), (_relative(theta - delta), True)
    )
    yield Claim("Contour", CONTOUR, belief.contour, stated, where=ESTIMATE)
    caption = "The contour after 15 successes in 20 trials."
    yield sb.figure(belief.subs({n: 20, y: 15}), vary={delta: [0, 0.05, 0.1]}, caption=caption)


def uncertain() -> Iterator[Any]:
    text = (
        "The likelihood of a Bernoulli trial that was imperfectly observed is the expected plausibility of its outcome."
    )
    yield Given(text, theta >= 0, theta <= 1)
    doubtful = sb.Uncertain({1: p, 0: q})
    title = "Success has plausibility $p$, and failure $q$"
    yield Claim(title, Name("L", theta), COIN.likelihood([doubtful]), theta * p + (1 - theta) * q, doubtful.conditions)
    reported = sb.Uncertain({1}, confidence=alpha)
    title = "Success is reported with confidence $alpha$"
    yield Claim(title, Name("L", theta), COIN.likelihood([reported]), alpha * theta + 1 - alpha, reported.conditions)

    belief = sb.likelihood_belief(COIN, [sb.Uncertain({1: 1, 0: r})] * 10 + [sb.Uncertain({1: r, 0: 1})] * 10)
    stated = (4 * (theta + r * (1 - theta)) * (r * theta + 1 - theta) / (1 + r) ** 2) ** 10
    title = "Ten successes and ten failures, where the other outcome has plausibility $r$"
    yield Claim(title, CONTOUR, belief.contour, stated, [r >= 0, r <= 1])
    caption = "The contour flattens as the doubt grows."
    yield sb.figure(belief, vary={r: [0, 0.2, 0.5, 0.8]}, caption=caption)


SECTIONS = {
    "Sampling equations": sampling_equation,
    "Dempster's model of a Bernoulli sample": dempster,
    "The likelihood-based belief function": likelihood,
    "A nuisance parameter": nuisance,
    "Partially relevant data": partially_relevant,
    "Uncertain data": uncertain,
}
