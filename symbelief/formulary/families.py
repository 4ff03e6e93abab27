"""For every family: its contour, conjugate prior, posterior and predictive, and bounds over a set of priors."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import sympy as sp

import symbelief as sb
from symbelief.formulary.claim import Claim, Given, bounds_of
from symbelief.formulary.family import Family, high, k, low, n, t, x, y
from symbelief.formulary.laws import (
    beta_density,
    dirichlet_density,
    gamma_density,
    multivariate_beta,
    normal_density,
    student_density,
)
from symbelief.notation.display import Name

a, m, r, v, lam, mu, rho, theta = sp.symbols("a m r v lambda mu rho theta")
t1, t2, x1, x2, y1, y2, mu1, mu2 = sp.symbols("t_1 t_2 x_1 x_2 y_1 y_2 mu_1 mu_2")
CHANCES, COUNTS, OUTCOME, SHARES = (sp.symbols(f"{stem}_1:4") for stem in ("theta", "t", "x", "y"))


def _updated(mean: sp.Expr, total: sp.Expr = t) -> sp.Expr:
    return (n * mean + total) / (n + k)


def _binomial(model: Any, trials: Any, about: str, *given: Any) -> Family:
    estimate = t / (trials * k)
    return Family(
        model,
        about,
        given=[*given, theta > 0, theta < 1, t > 0, t < trials * k, y > 0, y < trials],
        contour=(theta / estimate) ** t * ((1 - theta) / (1 - estimate)) ** (trials * k - t),
        prior=lambda strength, total: beta_density(theta, total, trials * strength - total),
        predictive=sp.binomial(trials, x)
        * multivariate_beta(n * y + x, trials * (n + 1) - n * y - x)
        / multivariate_beta(n * y, trials * n - n * y),
        gamble=theta,
        bounds=(_updated(low) / trials, _updated(high) / trials),
        ends=[low > 0, low < high, high < trials],
    )


def _negative_binomial(model: Any, successes: Any, about: str, *given: Any) -> Family:
    estimate, shape = successes * k / (successes * k + t), successes * (n + k) + 1
    return Family(
        model,
        about,
        given=[*given, theta > 0, theta < 1, t > 0, y > 0, x >= 0],
        contour=(theta / estimate) ** (successes * k) * ((1 - theta) / (1 - estimate)) ** t,
        prior=lambda strength, total: beta_density(theta, successes * strength + 1, total),
        predictive=sp.gamma(x + successes)
        / (sp.gamma(successes) * sp.factorial(x))
        * multivariate_beta(successes * (n + 1) + 1, n * y + x)
        / multivariate_beta(successes * n + 1, n * y),
        gamble=theta,
        bounds=(shape / (shape + n * high + t), shape / (shape + n * low + t)),
        ends=[low > 0, low < high],
    )


def _poisson() -> Family:
    return Family(
        sb.Poisson(lam),
        "Counts of rate $lambda$.",
        given=[lam > 0, t > 0, y > 0, x >= 0],
        contour=(k * lam / t) ** t * sp.exp(t - k * lam),
        prior=lambda strength, total: gamma_density(lam, total, strength),
        predictive=sp.gamma(n * y + x) / (sp.gamma(n * y) * sp.factorial(x)) * (n / (n + 1)) ** (n * y) / (n + 1) ** x,
        gamble=lam,
        bounds=(_updated(low), _updated(high)),
        ends=[low > 0, low < high],
    )


def _gamma(model: Any, shape: Any, about: str, *given: Any) -> Family:
    before, after = shape * n + 1, shape * (n + k) + 1
    return Family(
        model,
        about,
        given=[*given, lam > 0, t > 0, y > 0, x > 0],
        contour=(lam * t / (shape * k)) ** (shape * k) * sp.exp(shape * k - lam * t),
        prior=lambda strength, total: gamma_density(lam, shape * strength + 1, total),
        predictive=x ** (shape - 1)
        * (n * y) ** before
        / (multivariate_beta(shape, before) * (n * y + x) ** (shape + before)),
        gamble=lam,
        bounds=(after / (n * high + t), after / (n * low + t)),
        ends=[low > 0, low < high],
    )


def _normal_mean() -> Family:
    return Family(
        sb.Normal(mu, variance=v, known=[v]),
        "Measurements of unknown mean $mu$ and known variance $v$.",
        given=[v > 0],
        contour=sp.exp(-k * (mu - t / k) ** 2 / (2 * v)),
        prior=lambda strength, total: normal_density(mu, total / strength, v / strength),
        predictive=normal_density(x, y, v * (n + 1) / n),
        gamble=mu,
        bounds=(_updated(low), _updated(high)),
        ends=[low < high],
    )


def _normal_precision() -> Family:
    return Family(
        sb.Normal(0, precision=lam),
        "Measurements of mean 0 and unknown precision $lambda$. The statistic is $x^2$.",
        given=[lam > 0, t > 0, y > 0],
        contour=(lam * t / k) ** (k / 2) * sp.exp((k - lam * t) / 2),
        prior=lambda strength, total: gamma_density(lam, strength / 2 + 1, total / 2),
        predictive=student_density(x, 0, (n + 2) / (n * y), n + 2),
        gamble=lam,
        bounds=((n + k + 2) / (n * high + t), (n + k + 2) / (n * low + t)),
        ends=[low > 0, low < high],
    )


def _normal() -> Family:
    def prior(strength: sp.Expr, first: sp.Expr, second: sp.Expr) -> sp.Expr:
        rate = (second - first**2 / strength) / 2
        return normal_density(mu, first / strength, 1 / (strength * lam)) * gamma_density(lam, (strength + 3) / 2, rate)

    variance = t2 / k - (t1 / k) ** 2
    return Family(
        sb.Normal(mu, precision=lam),
        "Measurements of unknown mean $mu$ and precision $lambda$. The statistics are $x$ and $x^2$.",
        given=[lam > 0, k * t2 > t1**2, y2 > y1**2],
        contour=(lam * variance) ** (k / 2) * sp.exp(k * (1 - lam * (variance + (mu - t1 / k) ** 2)) / 2),
        prior=prior,
        predictive=student_density(x, y1, (n + 3) / ((n + 1) * (y2 - y1**2)), n + 3),
        gamble=mu,
        bounds=(_updated(low, t1), _updated(high, t1)),
        mean=(y1, y2),
        total=(t1, t2),
        means=sb.MomentBox(mean=(low, high), variance=(1, 4)),
        means_are=" with $y_1$ in the range and $y_2 - y_1^2$ from 1 to 4",
        ends=[low < high],
    )


def _bivariate_normal() -> Family:
    def density(point: Any, centre: Any, scale: sp.Expr) -> sp.Expr:
        first = normal_density(point[0], centre[0], scale)
        return first * normal_density(point[1], centre[1] + rho * (point[0] - centre[0]), scale * (1 - rho**2))

    means, estimate = (mu1, mu2), (t1 / k, t2 / k)
    return Family(
        sb.MultivariateNormal(means, covariance=[[1, rho], [rho, 1]], known=[rho]),
        "Pairs with unknown means $mu_1$ and $mu_2$, variances 1, and known correlation $rho$.",
        given=[rho > -1, rho < 1],
        contour=density(means, estimate, 1 / k) / density(estimate, estimate, 1 / k),
        prior=lambda strength, *totals: density(means, [total / strength for total in totals], 1 / strength),
        predictive=density((x1, x2), (y1, y2), (n + 1) / n),
        gamble=mu1 - mu2,
        bounds=(_updated(low - high, t1 - t2), _updated(high - low, t1 - t2)),
        mean=(y1, y2),
        total=(t1, t2),
        outcome=(x1, x2),
        means=(sp.Interval(low, high),) * 2,
        means_are=" with $y_1$ and $y_2$ in the range",
        ends=[low < high],
    )


def _multinomial(model: Any, trials: Any, about: str, *given: Any, outcome: Any, predictive: sp.Expr) -> Family:
    sums = [sp.Eq(sum(CHANCES), 1), sp.Eq(sum(COUNTS), trials * k), sp.Eq(sum(SHARES), trials)]
    return Family(
        model,
        about,
        given=[*given, *(each > 0 for each in (*CHANCES, *COUNTS, *SHARES)), *sums],
        contour=sp.Mul(*((trials * k * p / count) ** count for p, count in zip(CHANCES, COUNTS, strict=True))),
        prior=lambda strength, *totals: dirichlet_density(CHANCES, totals),
        predictive=predictive,
        gamble=CHANCES[0],
        bounds=(_updated(0, t1) / trials, _updated(trials, t1) / trials),
        mean=SHARES,
        total=COUNTS,
        outcome=outcome,
        means=sb.Simplex(),
        means_are=" over every prior mean",
        ends=[],
    )


def _counts() -> Family:
    shapes = [n * share for share in SHARES]
    ways = sp.factorial(m) / sp.Mul(*map(sp.factorial, OUTCOME))
    return _multinomial(
        sb.Multinomial(m, dict(enumerate(CHANCES, 1))),
        m,
        "Counts of three categories in $m$ trials.",
        *(m >= 1, *(count >= 0 for count in OUTCOME), sp.Eq(sum(OUTCOME), m)),
        outcome=OUTCOME,
        predictive=ways * multivariate_beta(*map(sp.Add, shapes, OUTCOME)) / multivariate_beta(*shapes),
    )


def uniform() -> Iterator[Any]:
    model = sb.Uniform(0, theta)
    belief = sb.likelihood_belief(model, sb.Summary(size=k, largest=t))
    text = "Draws between 0 and $theta$, of which $t$ is the largest. This is no exponential family. Its conjugate "
    yield Given(text + "prior is Pareto's, with shape $n$ and scale $y$.", n > 0, k > 0, y > 0, y < t, t <= theta)
    yield Claim("Contour", Name("pl", theta), belief.contour, (t / theta) ** k)
    prior = sb.Distribution(theta ** (-n - 1), {theta: sp.Interval(y, sp.oo)}, given=[n > 0, y > 0, y < t])
    yield Claim("Conjugate prior", Name("p", theta), prior.density, n * y**n / theta ** (n + 1))
    stated = (n + k) * t ** (n + k) / theta ** (n + k + 1)
    yield Claim("Posterior", Name("p", theta, given=t), (belief & prior).density, stated)
    derived = prior.expect(model.density_at(x), [x > y])
    yield Claim("Predictive of the prior", Name("p", x), derived, n * y**n / ((n + 1) * x ** (n + 1)), [x > y])
    derived = belief.lower(theta, [k > 1]), belief.upper(theta, [k > 1])
    yield Claim("Bounds from the contour alone", bounds_of(theta), derived, (t, k * t / (k - 1)), [k > 1])


def notation() -> Iterator[Any]:
    yield Given(
        "In the sections that follow, the data are $k$ observations whose sufficient statistics add up to $t$. "
        "The conjugate prior has strength $n$ and mean statistic $y$, and $x$ is the next observation. "
        "The bounds are lower and upper expectations over a set of such priors, after the data. Unless they say "
        "otherwise, $y$ has the range from $y_min$ to $y_max$."
    )


SECTIONS: dict[str, Callable[[], Iterable[Any]]] = {
    "The families": notation,
    "Bernoulli": lambda: replace(
        _binomial(sb.Bernoulli(theta), 1, "Trials of chance $theta$."), outcome=1, predictive=y
    ),
    "Binomial": lambda: _binomial(
        sb.Binomial(m, theta), m, "Successes in $m$ trials of chance $theta$.", x >= 0, x <= m
    ),
    "Geometric": lambda: _negative_binomial(sb.Geometric(theta), 1, "Failures before a success of chance $theta$."),
    "Negative binomial": lambda: _negative_binomial(
        sb.NegativeBinomial(r, theta), r, "Failures before $r$ successes of chance $theta$.", r > 0
    ),
    "Poisson": _poisson,
    "Exponential": lambda: _gamma(sb.Exponential(lam), 1, "Waiting times of rate $lambda$."),
    "Gamma": lambda: _gamma(sb.Gamma(a, lam, known=[a]), a, "Known shape $a$ and unknown rate $lambda$.", a > 0),
    "Normal mean": _normal_mean,
    "Normal precision": _normal_precision,
    "Normal mean and precision": _normal,
    "Multivariate Normal": _bivariate_normal,
    "Categorical": lambda: _multinomial(
        sb.Categorical(dict(enumerate(CHANCES, 1))), 1, "One of three categories.", outcome=1, predictive=y1
    ),
    "Multinomial": _counts,
    "Uniform": uniform,
}
