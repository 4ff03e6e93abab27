"""The cost of 50 certified digits, and the whole corpus beside `sympy.maximum`."""

import time
from functools import partial
from statistics import median

import sympy as sp

import symbelief as sb
from symbelief.exact.budget import attempt
from symbelief.exact.powers import power
from tests.benchmarks.harness import Case, duration, forget
from tests.optimize.corpus import CORPUS, UNIT, reference, x

SYMPY_SECONDS = 20


def solve(problem):
    return (sb.supremum if problem.sign > 0 else sb.infimum)(problem.f, problem.domain, problem.given, budget=60)


def digits(problem):
    forget()
    return sb.enclose(solve(problem).value, 50)


def cut(contour):
    forget()
    ends = sb.level_set(contour, "1/2", {x: UNIT})
    return sp.N(ends.start, 50), sp.N(ends.end, 50)


def contour(successes, failures):
    best = sp.Rational(successes, successes + failures)
    return x**successes * (1 - x) ** failures / (power(best, successes) * power(1 - best, failures))


def cases():
    for problem in CORPUS:
        if problem.method != "closed form":
            yield Case(
                f"{problem.name}, 50 digits", partial(digits, problem), within=0.2 if len(problem.domain) == 1 else 5
            )
    for counts in ((7, 13), (300_000, 700_000)):
        yield Case(f"both ends of a cut, n = {sum(counts):,}, 50 digits", partial(cut, contour(*counts)), within=0.2)


def plain_sympy(problem):
    """SymPy's answer, or None. It handles one variable, and takes no conditions."""
    if len(problem.domain) > 1:
        return None
    try:
        bound = sp.maximum if problem.sign > 0 else sp.minimum
        with sb.budget(2 * SYMPY_SECONDS):
            return attempt(lambda: bound(problem.f, *next(iter(problem.domain.items()))), SYMPY_SECONDS)
    except Exception:
        return None


def timed(call, problem):
    forget()
    start = time.process_time()
    return call(problem), time.process_time() - start


def is_right(value, problem):
    expected = reference(problem)
    if value == expected or value.free_symbols or expected.free_symbols or not expected.is_finite:
        return value == expected
    return bool(value.is_finite and abs(sp.N(value, 55) / sp.N(expected, 55) - 1) < 1e-48)


def report():
    solve(CORPUS[-2])  # loads z3
    ours, theirs, ratios, right, theirs_right = [], [], [], 0, 0
    for problem in CORPUS:
        found, seconds = timed(solve, problem)
        ours.append(seconds)
        right += is_right(found.value, problem)
        value, peer_seconds = timed(plain_sympy, problem)
        if value is not None:
            theirs.append(peer_seconds)
            ratios.append(peer_seconds / seconds)
            theirs_right += is_right(value, problem)
    print(f"| {len(CORPUS)} problems | Right | Wrong | No answer | Median CPU time |\n|---|---|---|---|---|")
    print(f"| symbelief | {right} | {len(CORPUS) - right} | 0 | {duration(median(ours))} |")
    unanswered = len(CORPUS) - len(theirs)
    print(f"| SymPy | {theirs_right} | {len(theirs) - theirs_right} | {unanswered} | {duration(median(theirs))} |")
    print(f"\nMedian ratio where SymPy answers: {median(ratios):.1f}x (goal: 10x, and a median within 100 ms).")
