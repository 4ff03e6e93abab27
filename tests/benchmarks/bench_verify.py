"""The corpus of claims beside plain SymPy, and the questions that the rest of the library asks all the time."""

import os
import time
from collections import Counter
from functools import partial
from statistics import median

import sympy as sp

import symbelief as sb
from symbelief.exact.budget import attempt
from symbelief.proof.kernels import closed_integral
from symbelief.proof.signs import decide
from tests.benchmarks.harness import Case, duration, forget
from tests.proof import corpus

SYMPY_SECONDS = float(os.environ.get("SYMPY_SECONDS", "1"))  # at 20, the run takes several minutes


def cases():
    afresh = partial(Case, cold=True)
    f, g, h = (sb.Mass.generic(["a", "b", "c"], name) for name in "fgh")
    p, q, t = corpus.p, corpus.q, corpus.t
    by_form, by_solver, unit = p * q <= p, p * q >= p + q - 1 - p**2, corpus.unit(p, q)
    moment = t**2 * corpus.beta_density
    yield afresh("prove Dempster's rule associative, 3 labels", lambda: sb.verify((f & g) & h, f & (g & h)), within=1)
    yield afresh("refute its idempotence", lambda: sb.verify(f & f, f), within=1)
    yield afresh("decide a sign by its form", lambda: decide(by_form, unit))
    yield afresh("decide a sign with z3", lambda: decide(by_solver, unit))
    yield afresh("a symbolic Beta moment", lambda: closed_integral(moment, {t: sp.Interval(0, 1)}), within=0.02)


def timed(call):
    forget()
    start = time.process_time()
    return call(), time.process_time() - start


def by_simplify(claim):
    """True, False or None. Neither of SymPy's routes takes conditions, only assumptions on symbols."""
    relation = claim.relation.doit() if claim.relation.has(sp.Integral, sp.Sum) else claim.relation
    if isinstance(relation, sp.Eq):
        gap = sp.simplify(relation.lhs - relation.rhs)
        return gap == 0 if gap.is_number else None
    return {sp.true: True, sp.false: False}.get(sp.simplify(relation))


def by_equals(claim):
    return claim.relation.lhs.equals(claim.relation.rhs) if isinstance(claim.relation, sp.Eq) else None


def sympy_answer(route, claim):
    try:
        return attempt(lambda: route(claim), SYMPY_SECONDS)
    except Exception:  # an error is no answer
        return None


def report():
    sb.verify("x^2 + y^2 >= x*y"), sp.simplify(sp.gamma(corpus.x) * corpus.x)  # leave imports out of the times
    counts, times, ratios = Counter(), [], []
    for truth, claims in ((True, corpus.TRUE), (False, corpus.FALSE)):
        for claim in claims:
            verdict, ours = timed(lambda claim=claim: sb.verify(claim.relation, given=claim.given))
            answer = {"proved": True, "refuted": False}.get(verdict.status)
            theirs = [timed(lambda r=route, c=claim: sympy_answer(r, c)) for route in (by_simplify, by_equals)]
            right = [seconds for found, seconds in theirs if found is truth]
            counts["ours", truth] += answer is truth
            counts["ours", "wrong"] += answer is (not truth)
            counts["SymPy", truth] += bool(right)
            counts["SymPy", "wrong"] += any(found is (not truth) for found, _ in theirs)
            times.append(ours)
            if right:
                ratios.append((min(right), ours))
    print(f"| | True, of {len(corpus.TRUE)} | False, of {len(corpus.FALSE)} | Wrong answers |\n|---|---|---|---|")
    for who, name in (
        ("ours", "symbelief"),
        ("SymPy", f"SymPy, the better of `simplify` and `equals`, {SYMPY_SECONDS:g} s each"),
    ):
        print(f"| {name} | {counts[who, True]} | {counts[who, False]} | {counts[who, 'wrong']} |")
    print(f"\nMedian {duration(median(times))} (goal 100 ms), slowest {duration(max(times))}, in CPU time.")
    typical = median(theirs / ours for theirs, ours in ratios)
    overall = sum(theirs for theirs, _ in ratios) / sum(ours for _, ours in ratios)
    print(f"Where SymPy is right: median ratio {typical:.1f}x (goal 10x), ratio of total times {overall:.0f}x.")
