"""Polynomial facts about functions that z3 does not know, as SMT-LIB text.

In a template, {f} is the function's value and {0}, {1}, ... are its arguments. Each fact is guarded so that it holds
for all real arguments, whatever value the function is given where it is undefined.
"""

from collections.abc import Callable, Iterator

import sympy as sp

from symbelief.exact.special import BetaCDF, GammaCDF

Term = Callable[[sp.Expr], str]
MAX_ROOT = 12

_POSITIVE_SHAPES = "(=> (and (> {0} 0) (> {1} 0)) (> {f} 0))"
_SAME_SIGN = "(and (= (> {0} 0) (> {f} 0)) (= (< {0} 0) (< {f} 0)))"
FACTS: dict[type, list[str]] = {
    sp.exp: [
        "(> {f} 0)",
        "(ite (= {0} 0) (= {f} 1) (and (> {f} (+ 1 {0})) (< (* {f} (- 1 {0})) 1)))",
        "(=> (> {0} 0) (> {f} (+ 1 {0} (* 0.5 {0} {0}))))",
        "(=> (< {0} 0) (< {f} (+ 1 {0} (* 0.5 {0} {0}))))",
    ],
    sp.log: ["(=> (> {0} 0) (ite (= {0} 1) (= {f} 0) (and (< {f} (- {0} 1)) (> (* {0} {f}) (- {0} 1)))))"],
    sp.Pow: [
        "(=> (> {0} 0) (> {f} 0))",
        "(=> (or (= {1} 0) (= {0} 1)) (= {f} 1))",
        "(=> (= {1} 1) (= {f} {0}))",
        "(=> (and (= {0} 0) (> {1} 0)) (= {f} 0))",
        "(=> (> {0} 0) (and (= (> {f} 1) (> (* (- {0} 1) {1}) 0)) (= (< {f} 1) (< (* (- {0} 1) {1}) 0))))",
        # Bernoulli's inequality
        "(=> (and (> {0} 0) (or (>= {1} 1) (<= {1} 0))) (>= {f} (+ 1 (* {1} (- {0} 1)))))",
        "(=> (and (> {0} 0) (<= 0 {1} 1)) (<= {f} (+ 1 (* {1} (- {0} 1)))))",
        "(=> (and (< 0 {0} 1) (>= {1} 1)) (<= {f} {0}))",
    ],
    sp.gamma: ["(=> (> {0} 0) (> {f} 0))"],
    sp.factorial: ["(=> (> {0} (- 1)) (> {f} 0))"],
    sp.polygamma: [
        "(=> (and (= {0} 1) (> {1} 0)) (< (+ {1} 0.5) (* {f} {1} {1}) (+ {1} 1)))",
        "(=> (and (= {0} 2) (> {1} 0)) (< {f} 0))",
    ],
    sp.beta: [_POSITIVE_SHAPES],
    sp.lowergamma: [_POSITIVE_SHAPES],
    sp.uppergamma: ["(=> (> {1} 0) (> {f} 0))"],
    sp.binomial: ["(=> (<= 0 {1} {0}) (>= {f} 1))"],
    sp.erf: ["(< (- 1) {f} 1)", _SAME_SIGN],
    sp.erfc: ["(< 0 {f} 2)"],
    sp.atan: [_SAME_SIGN],
    sp.sin: ["(<= (- 1) {f} 1)"],
    sp.cos: ["(<= (- 1) {f} 1)"],
    sp.floor: ["(and (<= {f} {0}) (< {0} (+ {f} 1)))"],
    sp.ceiling: ["(and (>= {f} {0}) (> {0} (- {f} 1)))"],
    BetaCDF: ["(<= 0 {f} 1)", "(=> (and (> {0} 0) (> {1} 0) (< 0 {2} 1)) (< 0 {f} 1))"],
    GammaCDF: ["(<= 0 {f} 1)", "(=> (and (> {0} 0) (> {1} 0)) (< 0 {f} 1))"],
}
LAMBERT_FACTS = {(): ["(>= {f} (- 1))", _SAME_SIGN], (-1,): ["(<= {f} (- 1))"]}

# With the other arguments fixed: (function, position) -> (where it is strictly monotone, whether it rises there).
_BETA_RANGE = "(and (> {0} 0) (> {1} 0) (< 0 {2} 1))"
MONOTONE: dict[tuple[type, int], list[tuple[str, bool]]] = {
    (sp.exp, 0): [("true", True)],
    (sp.erf, 0): [("true", True)],
    (sp.erfc, 0): [("true", False)],
    (sp.atan, 0): [("true", True)],
    (sp.log, 0): [("(> {0} 0)", True)],
    (sp.gamma, 0): [("(>= {0} 2)", True)],
    (sp.polygamma, 1): [("(and (= {0} 0) (> {1} 0))", True), ("(and (= {0} 1) (> {1} 0))", False)],
    (sp.Pow, 0): [("(and (>= {0} 0) (> {1} 0))", True), ("(and (> {0} 0) (< {1} 0))", False)],
    (sp.Pow, 1): [("(> {0} 1)", True), ("(< 0 {0} 1)", False)],
    (BetaCDF, 0): [(_BETA_RANGE, False)],
    (BetaCDF, 1): [(_BETA_RANGE, True)],
    (BetaCDF, 2): [("(and (> {0} 0) (> {1} 0) (<= 0 {2} 1))", True)],
    (GammaCDF, 0): [("(and (> {0} 0) (> {1} 0))", False)],
    (GammaCDF, 1): [("(and (> {0} 0) (>= {1} 0))", True)],
}


def facts_about(expr: sp.Expr, term: Term) -> list[str]:
    """What is known of one value."""
    templates = FACTS.get(expr.func, [])
    if isinstance(expr, sp.LambertW):
        templates = LAMBERT_FACTS.get(expr.args[1:], [])
    elif expr.is_Pow and expr.exp.is_Rational and max(abs(expr.exp.p), expr.exp.q) <= MAX_ROOT:
        root, power = " {f}" * expr.exp.q, " {0}" * abs(expr.exp.p)
        equation = f"(= (* 1{root}) (* 1{power}))" if expr.exp > 0 else f"(= (* 1{root}{power}) 1)"
        templates = ["(>= {f} 0)", f"(=> ({'>=' if expr.exp > 0 else '>'} {{0}} 0) {equation})"]
    elif expr.is_Pow and expr.exp.is_even:
        templates = [*templates, "(>= {f} 0)"]
    elif isinstance(expr, sp.polygamma) and expr.args[0] == 0:
        logarithm = term(sp.log(expr.args[1], evaluate=False))
        templates = [f"(=> (> {{1}} 0) (< 0.5 (* {{1}} (- {logarithm} {{f}})) 1))"]
    return [template.format(*map(term, expr.args), f=term(expr)) for template in templates]


def facts_about_pair(first: sp.Expr, second: sp.Expr, term: Term) -> Iterator[str]:
    """How two values compare: by monotonicity, because exp undoes log, or by Pythagoras."""
    if {first.func, second.func} == {sp.exp, sp.log}:
        power, logarithm = (first, second) if first.func is sp.exp else (second, first)
        x = term(logarithm.args[0])
        yield f"(=> (> {x} 0) {_same_order(x, term(power), term(logarithm), term(power.args[0]))})"
    if {first.func, second.func} == {sp.sin, sp.cos} and first.args == second.args:
        yield "(= (+ (* {0} {0}) (* {1} {1})) 1)".format(term(first), term(second))
    if first.func is not second.func or first.func not in FACTS:
        return
    ones, others = list(map(term, first.args)), list(map(term, second.args))
    differing = [i for i, (one, other) in enumerate(zip(ones, others, strict=True)) if one != other]
    equal = " ".join(f"(= {ones[i]} {others[i]})" for i in differing)
    yield f"(=> (and true {equal}) (= {term(first)} {term(second)}))"
    if len(differing) == 1:
        for where, rises in MONOTONE.get((first.func, differing[0]), []):
            values = (term(first), term(second)) if rises else (term(second), term(first))
            order = _same_order(ones[differing[0]], others[differing[0]], *values)
            yield f"(=> (and {where.format(*ones)} {where.format(*others)}) {order})"


def _same_order(a: str, b: str, c: str, d: str) -> str:
    return f"(and (= (< {a} {b}) (< {c} {d})) (= (> {a} {b}) (> {c} {d})))"
