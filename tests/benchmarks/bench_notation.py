"""LaTeX for one result, beside SymPy's printer where that can print the same thing."""

import sympy as sp

import symbelief as sb
from tests.benchmarks.harness import Case


def sources(count):
    frame = sb.Frame(["yes", "no"])
    pairs = zip(sp.symbols(f"p1:{count + 1}"), sp.symbols(f"q1:{count + 1}"), strict=True)
    return [sb.Mass(frame, {"yes": p, "no": q, ...: 1 - p - q}) for p, q in pairs]


def cases():
    theta, n, y = sp.symbols("theta n y")
    contour = (n * theta / y) ** y * ((1 - theta) / (1 - y / n)) ** (n - y)
    two, many = sb.combine(*sources(2)), sb.combine(*sources(20))
    weights = range(4096)
    dense = sb.Mass.from_vector(list("abcdefghijkl"), [sp.Rational(weight, sum(weights)) for weight in weights])
    derivation, huge = sb.derive(two), sp.Rational(2, 3) ** 20_000
    printings = {
        "LaTeX, 2 symbolic sources combined": lambda: sb.latex(two),
        "LaTeX, 20 symbolic sources combined": lambda: sb.latex(many),
        "LaTeX, the derivation of a combination": lambda: sb.latex(derivation),
        "LaTeX, 4,095 focal sets": lambda: sb.latex(dense),
        "LaTeX, 4,095 focal sets, rounded": lambda: sb.latex(dense, digits=4),
        "LaTeX, a rational of 15,000 digits in full": lambda: sb.latex(huge, full=True),
    }
    peers = {"sympy.latex": lambda: sp.latex(contour)}
    return [
        Case("LaTeX, the Bernoulli contour", lambda: sb.latex(contour), peers, within=0.1, cold=True),
        *(Case(name, call, within=0.1, cold=True) for name, call in printings.items()),
    ]
