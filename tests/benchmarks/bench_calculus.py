"""The other rules, the transforms and the measures beside the float libraries, and local computation."""

from functools import partial
from itertools import pairwise, zip_longest
from operator import methodcaller, or_

import pyds
from evtools import combinations, corrections

import symbelief as sb
from tests.benchmarks.harness import Case, best_time, duration, print_table
from tests.benchmarks.peers import Sources

SOME = frozenset(["h0", "h1"])


def rule(name):
    return partial(sb.combine, rule=name)


def method(name):
    return lambda first, *others: getattr(first, name)(*others)


def measure(kind):
    return partial(sb.uncertainty, kind=kind)


def contexts(labels, rate):
    return {SOME: rate, frozenset(labels) - SOME: rate}


# Each workload: our call, and each peer's.
ON_TWO = {
    "disjunctive": (rule("disjunctive"), {"pyds": or_, "evtools": combinations.drc}),
    "yager": (rule("yager"), {"pybelief": method("combine_yager"), "evidencelib": method("yager")}),
    "dubois-prade": (rule("dubois-prade"), {"evidencelib": method("dubois_prade")}),
    "pcr5": (rule("pcr5"), {"evidencelib": method("pcr5")}),
    "pcr6": (rule("pcr6"), {"evidencelib": method("pcr6")}),
    "Jousselme distance": (sb.distance, {"evidencelib": method("jousselme_distance")}),
    "weight of conflict": (sb.weight_of_conflict, {"pyds": method("conflict")}),
}
ON_ONE = {
    "pignistic": (method("pignistic"), {"pybelief": method("pignistic"), "pyds": method("pignistic")}),
    "plausibility transform": (sb.plausibility_transform, {"pybelief": method("plausibility_transform")}),
    "DSmP": (sb.dsmp, {"evidencelib": method("dsmp")}),
    "inverse pignistic": (
        sb.inverse_pignistic,
        {"pyds": lambda m: pyds.MassFunction.pignistic_inverse(m.pignistic().to_dict())},
    ),
    "discounting": (methodcaller("discount", 0.1), {"pybelief": methodcaller("discount", 0.1)}),
    "contextual discounting": (
        lambda m: m.discount(contexts(m.frame, 0.3)),
        {"evtools": lambda m: corrections.theta_contextual_discount(m, contexts(m.frame, 0.7))},
    ),
    "reinforcement": (
        lambda m: sb.reinforce(m, contexts(m.frame, 0.3)),
        {"evtools": lambda m: corrections.contextual_reinforce(m, contexts(m.frame, 0.7))},
    ),
    "deconditioning": (partial(sb.decondition, event=SOME), {"evtools": partial(combinations.decondition, a=SOME)}),
    "nonspecificity": (measure("nonspecificity"), {"pyds": method("hartley_measure")}),
    "Deng entropy": (measure("deng"), {"pybelief": method("entropy_deng")}),
    "strife": (measure("strife"), {"evidencelib": method("strife")}),
}
ON_WEIGHTS = {
    "cautious": (rule("cautious"), {"evtools": combinations.cautious}),
    "conjunctive weights": (lambda m, _: sb.decompose(m), {"evtools": lambda m, _: m.to_w()}),
}


def compared(workloads, sources):
    for name, (ours, peers) in workloads.items():
        calls = {peer: partial(call, *sources[peer]) for peer, call in peers.items()}
        # A result that holds a root or a logarithm would otherwise come from SymPy's cache.
        cold = name.startswith(("Jousselme", "weight", "nonspecificity", "Deng", "strife"))
        yield Case(name, partial(ours, *sources["symbelief"]), calls, cold=cold)


def with_mass_on(sources, subset):
    return Sources(sources.labels, [table | {frozenset(subset): 500} for table in sources.tables])


def weight_cases(sources):
    open_ended = with_mass_on(sources, sources.labels)
    yield from compared(ON_WEIGHTS, open_ended)
    yield from compared({"bold": (rule("bold"), {"evtools": combinations.bold})}, with_mass_on(sources, ()))
    first, second = open_ended["symbelief"]
    ours = partial(sb.remove, sb.combine(first, second, rule="conjunctive"), second, "conjunctive")
    first, second = open_ended["evtools"]
    theirs = partial(combinations.decombine_crc, combinations.crc(first, second), second)
    yield Case("removing a source", ours, {"evtools": theirs})


def bayes(count):
    likelihoods = {f"h{i}": (i + 1) / 20 for i in range(count)}
    ours = partial(sb.generalized_bayes, sb.Frame(likelihoods), likelihoods)
    peer = {"pyds": partial(pyds.MassFunction.gbt, likelihoods)}
    yield Case("generalised Bayesian theorem", ours, peer)


def chain(length):
    frames = [sb.Frame([0, 1], f"x{i}") for i in range(length)]
    table = {((0, 0), (1, 1)): 0.7, ((0, 0), (0, 1), (1, 1)): 0.1, ((0, 1), (1, 0)): 0.1, ...: 0.1}
    sources = [sb.Mass(f * g, table) for f, g in pairwise(frames)] + [sb.Mass.simple(f, 0, 0.3) for f in frames]
    ours = partial(sb.fuse, sources, frames[-1])
    return Case(f"`fuse`: a chain of {length} binary variables", ours, within=length / 100)


def against_peers(case, goal):
    """Our time, the fastest peer, and how many times faster we are: in bold if that misses the goal."""
    ours = best_time(case.ours, case.cold)
    theirs, peer = min((best_time(call), name) for name, call in case.peers.items())
    ratio = f"{float(f'{theirs / ours:.2g}'):g}x"
    return duration(ours), peer, ratio if theirs / ours >= goal else f"**{ratio}**"


def report():
    two, one = Sources.random(3, 3), Sources.random(3, 3, count=1)
    groups = {
        "frame of 20, 300 x 300 sets": (compared(ON_TWO, Sources.random(20, 300)), compared(ON_TWO, two)),
        "frame of 12, 1,000 sets": (compared(ON_ONE, Sources.random(12, 1000, count=1)), compared(ON_ONE, one)),
        "frame of 14, 12 sets": (weight_cases(Sources.random(14, 12)), weight_cases(two)),
        "frame of 8, all sets": (weight_cases(Sources.random(8, 255)), ()),
        "14 hypotheses": (bayes(14), bayes(3)),
    }
    print("| Operation | Large input | symbelief | Fastest peer | Ratio (goal 2x) | On a frame of 3 (goal 1x) |")
    print("|---|---|---|---|---|---|")
    for size, cases in groups.items():
        for large, small in zip_longest(*cases):
            cells = [large.name, size, *against_peers(large, 2), against_peers(small, 1)[-1] if small else ""]
            print(f"| {' | '.join(cells)} |", flush=True)
    print("\nRatios in bold miss their goal.\n")
    print_table([chain(200), chain(800)])
