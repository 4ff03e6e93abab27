"""Reading data, and conjugate updates beside `sympy.integrate`."""

import numpy as np
import sympy as sp

import symbelief as sb
from tests.benchmarks.harness import Case

theta, mu, v, n, y, s, t, x = sp.symbols("theta mu v n y s t x")
MILLION = 10**6


def reading():
    rng = np.random.default_rng(0)
    floats, counts = rng.normal(size=MILLION), rng.poisson(3, MILLION)
    labels = rng.choice(["red", "green", "blue"], MILLION).tolist()
    normal = sb.Normal(mu, variance=v)
    workloads = {
        "a million 17-digit floats, array": (normal, floats),
        "a million 17-digit floats, list": (normal, floats.tolist()),
        "a million float32 values": (normal, floats.astype(np.float32)),
        "a million floats for a Gamma shape": (sb.Gamma(mu, v), np.abs(floats)),
        "a million pairs of floats": (sb.MultivariateNormal([mu, v], covariance=np.eye(2)), rng.random((MILLION, 2))),
        "a million counts": (sb.Poisson(theta), counts),
        "a million labels": (sb.Categorical(["red", "green", "blue"]), labels),
    }
    for name, (model, data) in workloads.items():
        yield Case(f"summarise {name}", lambda model=model, data=data: model.read(data), within=1)
    censored = [sp.Interval(sp.Rational(i, 100), sp.Rational(i + 50, 100)) for i in range(1000)]
    yield Case("likelihood of 1,000 distinct intervals", lambda: sb.Exponential(theta).likelihood(censored), cold=True)


def posterior(data, strength=s, mean=t):
    return sb.ConjugatePrior(sb.Bernoulli(theta), strength, mean).update(data)


def by_integration(kernel, weight, *limits):
    return sp.integrate(weight * kernel, *limits) / sp.integrate(kernel, *limits)


def conjugacy():
    symbolic, large = sb.Summary(n, y), sb.Summary(MILLION, 400_000)
    rate, shape, scale = sp.symbols("rate shape scale", positive=True)
    poisson = rate**3 * sp.exp(-rate) / 6
    yield Case("Beta posterior density, symbolic", lambda: posterior(symbolic).density, within=0.02, cold=True)
    yield Case("Beta posterior mean, symbolic", lambda: posterior(symbolic).expect(theta), within=0.02, cold=True)
    yield Case(
        "Beta posterior mean, n = 1,000,000", lambda: posterior(large, 2, 0.5).expect(theta), within=0.02, cold=True
    )
    yield Case(
        "Bernoulli predictive, n = 100",
        lambda: posterior(sb.Summary(100, 40), 2, 0.5).predictive(1),
        {"sympy.integrate": lambda: by_integration(theta**40 * (1 - theta) ** 60, theta, (theta, 0, 1))},
        times=50,
        within=0.02,
        cold=True,
    )
    yield Case(
        "Poisson predictive, symbolic",
        lambda: sb.ConjugatePrior(sb.Poisson(theta), s, t).update(symbolic).predictive(3),
        {
            "sympy.integrate": lambda: by_integration(
                rate ** (shape - 1) * sp.exp(-scale * rate), poisson, (rate, 0, sp.oo)
            )
        },
        times=50,
        within=0.02,
        cold=True,
    )
    yield Case(
        "Normal predictive, both unknown, symbolic",
        lambda: sb.ConjugatePrior(sb.Normal(mu, variance=v), s, (t, y)).update([1, 2, 4]).predictive(x),
        within=0.02,
        cold=True,
    )


def cases():
    return [*reading(), *conjugacy()]
