"""Dempster's rule, building and reading out, beside the float libraries."""

import random
import subprocess
import sys
from functools import partial, reduce
from operator import and_

import sympy as sp
from evtools import combinations

import symbelief as sb
from tests.benchmarks.harness import Case
from tests.benchmarks.peers import BUILDERS, Sources, as_floats, labels_of

DEMPSTER = {"pybelief": and_, "pyds": and_, "evtools": partial(combinations.dempster, method="dense")}


def pair(name, sources, peers, times):
    calls = {peer: partial(DEMPSTER[peer], *sources[peer]) for peer in peers}
    return Case(name, partial(and_, *sources["symbelief"]), calls, times)


def chains():
    rng, labels = random.Random(0), labels_of(12)
    supports = [(frozenset(rng.sample(labels, rng.randint(1, 11))), rng.randint(1, 99)) for _ in range(200)]
    sources = Sources(labels, [{subset: support, frozenset(labels): 100 - support} for subset, support in supports])
    ours, peer = sources["symbelief"], {"pyds": partial(reduce, and_, sources["pyds"])}
    yield Case("chain: 200 simple supports, frame of 12", partial(sb.combine, *ours), peer, 15)
    yield Case("the same chain, one `&` at a time", partial(reduce, and_, ours), peer, 2)


def symbolic():
    symbols = zip(sp.symbols("p1:5"), sp.symbols("q1:5"), strict=True)
    tables = [{frozenset("a"): p, frozenset("b"): q, frozenset("ab"): 1 - p - q} for p, q in symbols]

    def by_cancel(first, second):
        products = {}
        for a, x in first.items():
            for b, y in second.items():
                products[a & b] = products.get(a & b, 0) + x * y
        conflict = products.pop(frozenset())
        return {subset: sp.cancel(mass / (1 - conflict)) for subset, mass in products.items()}

    sources = [sb.Mass(["a", "b"], table) for table in tables]
    peer = {"SymPy `cancel`": partial(reduce, by_cancel, tables)}
    return Case(
        "symbolic: 4 sources, 8 symbols, masses read out", lambda: sb.combine(*sources).items(), peer, 20, cold=True
    )


def end_to_end(name, sources):
    """Build both sources from dicts, combine them, and read every focal set and mass."""
    labels, floats = sources.labels, [as_floats(table) for table in sources.tables]

    def theirs(peer, read):
        return lambda: read(DEMPSTER[peer](*(BUILDERS[peer](labels, table) for table in floats)))

    def ours():
        frame = sb.Frame(labels)
        return and_(*(sb.Mass(frame, table, normalize=True) for table in sources.tables)).items()

    peers = {"pybelief": theirs("pybelief", lambda m: m.focal_sets())}
    if len(labels) == 12:
        peers = {"evtools": theirs("evtools", lambda m: m.sparse)}
    return Case(f"build, combine and read out: {name}", ours, peers, 1)


def cases():
    sparse, dense, small = Sources.random(20, 300), Sources.random(12, 4095), Sources.random(3, 3)
    floats = Sources.random(20, 300, floats=True)
    yield pair("sparse: frame of 20, 300 x 300 focal sets", sparse, ["pybelief", "pyds"], 5)
    yield pair("sparse, 17-digit floats", floats, ["pybelief"], 1.5)
    yield pair("dense: frame of 12, all subsets", dense, ["evtools"], 20)
    yield pair("small: frame of 3, 3 x 3 focal sets", small, DEMPSTER, 2)
    yield from chains()
    every = Sources.random(14, 2**14 - 1, count=1)
    ours = partial(every["symbelief"][0].to_vector, "bel", dtype=float)
    yield Case("all beliefs as floats, frame of 14", ours, {"pybelief": every["pybelief"][0].belief_function}, 10)
    yield symbolic()
    for name, sources in {"sparse": sparse, "sparse, 17-digit floats": floats, "dense": dense, "small": small}.items():
        yield end_to_end(name, sources)
    start = {
        name: partial(subprocess.run, [sys.executable, "-c", f"import {name}"], check=True)
        for name in ("symbelief", "sympy")
    }
    yield Case("`import symbelief`", start["symbelief"], {"`import sympy`": start["sympy"]}, 0.8)
