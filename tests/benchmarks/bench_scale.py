"""The main workloads at their usual size and at ten times that, to show how time grows."""

import random
from functools import partial
from operator import and_

import numpy as np
import sympy as sp

import symbelief as sb
from tests.benchmarks.harness import best_time, duration
from tests.benchmarks.peers import Sources

theta, mu = sp.symbols("theta mu")
rng = np.random.default_rng(7)


def sparse(pairs):
    return partial(and_, *Sources.random(30, round(pairs**0.5))["symbelief"])


def chain(count):
    draw, frame = random.Random(1), sb.Frame(range(12))
    supports = [(draw.sample(range(12), 8), draw.randint(1, 99) / 100) for _ in range(count)]
    return lambda: sb.combine(sb.Mass.simple(frame, *each) for each in supports)


def symbolic_chain(count):
    pairs = list(zip(sp.symbols(f"p:{count}"), sp.symbols(f"q:{count}"), strict=True))
    return lambda: sb.latex(sb.combine(sb.Mass(["a", "b"], {"a": p, "b": q, ...: 1 - p - q}) for p, q in pairs))


def raw_data(count):
    data = rng.normal(size=count)
    return lambda: sb.likelihood_belief(sb.Normal(mu, variance=1), data).mle


def cut(size):
    return lambda: sp.N(sb.likelihood_belief(sb.Bernoulli(theta), sb.Summary(size, size // 3)).cut(0.15).start, 50)


def uncertain(count):
    doubts = rng.random(count).round(6)

    def maximiser():
        data = [sb.Uncertain({i % 2: 1, 1 - i % 2: doubt}) for i, doubt in enumerate(doubts)]
        with sb.budget(60):
            return sp.N(sb.likelihood_belief(sb.Bernoulli(theta), data).mle[theta], 30)

    return maximiser


def idm(categories):
    counts, payoffs = (dict(enumerate(rng.integers(50, size=categories).tolist())) for _ in range(2))
    return lambda: sb.IDM(range(categories), s=2).update(counts).next.lower(payoffs)


def classifier(rows):
    X, y = rng.integers(5, size=(rows, 20)), rng.integers(5, size=rows)
    return lambda: sb.NaiveCredalClassifier(categorical_features="all").fit(X, y).predict_set(X)


WORKLOADS = [
    ("pairs of focal sets, frame of 30", 100_000, sparse),
    ("simple supports, built and combined", 200, chain),
    ("symbolic sources, built, combined and printed", 20, symbolic_chain),
    ("raw Normal observations", 1_000_000, raw_data),
    ("summarised trials, one end of a cut", 1_000_000, cut),
    ("distinct uncertain tosses, the maximiser", 1_000, uncertain),
    ("IDM categories, a linear bound", 5_000, idm),
    ("rows to fit and classify", 200_000, classifier),
]


def report():
    print("| Workload | Time | At ten times the size |\n|---|---|---|")
    for name, size, prepare in WORKLOADS:
        times = (duration(best_time(prepare(size * scale), cold=True)) for scale in (1, 10))
        print(f"| {size:,} {name} | {' | '.join(times)} |", flush=True)
