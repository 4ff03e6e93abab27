"""What every public object keeps, whatever its layer."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import sympy as sp

import symbelief as sb


def one_of_each():
    a, n, p, v, x, y = sp.symbols("a n p v x y")
    unit, coin, normal = sp.Interval(0, 1), sb.Bernoulli(p), sb.Normal(a, variance=v)
    frame = sb.Frame(["r", "g", "b"], "colour")
    mass = sb.Mass.simple(frame, ["r", "g"], a) & sb.Mass.simple(frame, "b", 0.5)
    dice, count = sb.Categorical(list(frame)), sb.Poisson(p)
    own = sb.Model(p * x ** (p - 1), x, unit, {p: sp.Interval.open(0, sp.oo)})
    family = sb.ExponentialFamily(x, unit, own.space, statistic=sp.log(x), natural=p - 1, log_partition=-sp.log(p))
    noise, doubt = sb.Distribution(1, {y: unit}), sb.Uncertain({1: 1, 0: 0.5})
    belief, counted = sb.likelihood_belief(coin, [1, 0, 1]), sb.dempster_belief(count, sb.Summary(n, y))
    censored = sb.likelihood_belief(normal, [1, 2, sp.Interval(3, sp.oo)])
    prior, idm = sb.ConjugatePrior(coin, 2, a).update([1]), sb.IDM(frame, n).update(["r"])
    priors = sb.ImprecisePrior(coin, sp.Interval(1, 2), unit).update([1, 0])
    box = sb.MomentBox(mean=(0, 1), variance=(1, 2))
    classifier = sb.NaiveCredalClassifier().fit([[20], [25], [60], [71.5]], list("aabb"))
    return [
        classifier.explain([30]),
        *(frame, frame * sb.Frame([0, 1], "bit"), mass, mass.subs({a: 0.5})),
        *(sb.BetaCDF(a, n, x), sb.GammaCDF(a, x), sb.ImplicitRoot(sp.cos(x) - x, x, 0, 1)),
        *(sb.ImplicitIntegral(x**x, (x, 0, a)), sb.ImplicitSum(1 / (x**3 + 1), (x, 1, sp.oo))),
        *(sb.verify(a**2 >= 0), sb.verify(a**2 > 0), sb.supremum(x * (a - x), {x: unit}), sb.derive(mass)),
        *(sb.derive(belief), sb.derive(prior)[1]),
        *(coin, normal, dice, count, own, family, sb.Binomial(n, p), sb.Multinomial(3, list(frame)), sb.Geometric(p)),
        *(sb.NegativeBinomial(2, p), sb.Exponential(p), sb.Gamma(a, p), sb.Uniform(0, a)),
        *(sb.MultivariateNormal([a, y], covariance=[[2, 1], [1, 2]]), sb.SamplingEquation(p + y, noise, coin.space)),
        *(sb.Summary(n, y), doubt, sb.Uncertain.triangular(0, 1, 2), sb.Gamma(a, p).read(range(1, 20)), noise),
        *(prior, prior.law, prior.next, prior.update([doubt]), belief, belief.widen(0.1), belief & belief),
        *(belief.pignistic(), belief.next, belief.cut(0.5), counted, counted.next, censored, censored.marginal(a)),
        *(sb.pool(belief, censored), sb.dempster_belief(sb.Exponential(p), [1]), sb.ConsonantBelief(p, coin.space)),
        *(sb.dempster_belief(sb.Exponential(p), [sp.Interval(1, 2)]), sb.evidential_em(coin, [1, 0, doubt], steps=2)),
        *(priors, priors.next, priors.upper_bound(p), box, sb.ImprecisePrior(normal, 2, box), sb.Simplex()),
        *(sb.Polytope([(0, 1), (1, 3)]), idm, idm.next, idm.next.draws(2), idm * idm),
        *(sb.CredalSet.from_intervals(frame, {"r": (0.1, a)}), sb.CredalSet.from_vertices([0, 1], [[0.5, 0.5]])),
    ]


def test_objects_from_another_process_equal_our_own():
    script = "import pickle, sys, tests.test_whole as t; sys.stdout.buffer.write(pickle.dumps(t.shown_and_hashed()))"
    elsewhere = {"cwd": Path(__file__).parents[1], "env": os.environ | {"PYTHONHASHSEED": "12345"}}
    sent = pickle.loads(
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, **elsewhere).stdout
    )
    differing = [
        shown
        for (theirs, shown), ours in zip(sent, one_of_each(), strict=True)
        if not (theirs == ours and hash(theirs) == hash(ours) and str(theirs) == str(ours) == shown)
    ]
    assert not differing


def shown_and_hashed():
    """Each object with its text. Whatever printing and hashing cache goes into the pickle too."""
    return [(each, str(each)) for each in one_of_each() if hash(each) is not None]
