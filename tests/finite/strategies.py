"""Random mass functions, and the definitions by brute force that the tests compare with."""

from itertools import combinations, product

import sympy as sp
from hypothesis import strategies as st

from symbelief import Frame, Mass

FRAME = Frame(["a", "b", "c", "d"])
SYMBOLS = sp.symbols("p q r")


def subsets(frame=FRAME):
    return [frozenset(each) for size in range(len(frame) + 1) for each in combinations(frame, size)]


def events(frame=FRAME, empty=True):
    return st.sampled_from(subsets(frame)[0 if empty else 1 :])


@st.composite
def numeric_masses(draw, frame=FRAME, empty=False, whole=False, max_size=5):
    weights = st.integers(1, 9) | st.integers(1, 10**25)
    table = draw(st.dictionaries(events(frame, empty), weights, min_size=1, max_size=max_size))
    return Mass(frame, ({frozenset(frame): 1} if whole else {}) | table, normalize=True)


@st.composite
def symbolic_masses(draw, frame=FRAME, empty=False, whole=False):
    p, q = draw(st.permutations(SYMBOLS))[:2]
    values = draw(st.sampled_from([[1 - p, p], [1 - p - q, p, q], [1 - p, p * q, p * (1 - q)], [1 - p / 3, p / 3]]))
    sets = draw(st.permutations(subsets(frame)[0 if empty else 1 :]))
    if whole:
        sets.sort(key=lambda each: len(each) < len(frame))
    return Mass(frame, dict(zip(sets, values, strict=False)))


def masses(**options):
    """Numeric or symbolic. With ``whole=True`` the whole frame is focal, so that no conflict is total."""
    return numeric_masses(**options) | symbolic_masses(**options)


def substitutions():
    """Values that meet the conditions of `symbolic_masses`, on their boundary too."""
    return st.fixed_dictionaries(dict.fromkeys(SYMBOLS, st.sampled_from([0, sp.Rational(1, 7), sp.S.Half])))


def conjunctive_by_definition(*sources):
    table = {}
    for choice in product(*(source.items() for source in sources)):
        meet = frozenset.intersection(*(subset for subset, _ in choice))
        table[meet] = table.get(meet, 0) + sp.prod(mass for _, mass in choice)
    return table


def same(left, right):
    return sp.cancel(left - right) == 0


def agrees(m, table):
    """Whether a mass function has these masses, in which zeros do not count."""
    return all(same(m[a], table.get(a, 0)) for a in {*m, *table})


def commutes_with_substitution(compute, sources, values):
    """Wherever the conditions hold, on the object and on the plain SymPy values that are read out of it."""
    derived = compute(*sources)
    if not all(condition.subs(values) for condition in getattr(derived, "conditions", ())):
        return True
    expected = compute(*(source.subs(values) for source in sources))
    if not isinstance(derived, Mass):
        return derived.subs(values) == expected or abs((derived.subs(values) - expected).n(40, chop=True)) < 1e-30
    return derived.subs(values) == expected and all(mass.subs(values) == expected[a] for a, mass in derived.items())
