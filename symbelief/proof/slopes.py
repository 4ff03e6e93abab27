"""Inequalities by calculus: a function that only rises away from a point is nowhere lower than there."""

from collections.abc import Iterator
from itertools import combinations

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import TooLarge
from symbelief.exact.conditions import Conditions, flattened
from symbelief.exact.domains import between, compared
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.exact.structure import difference, has_infinite_part
from symbelief.exact.symbols import symbols_of
from symbelief.proof.cases import has_cases
from symbelief.proof.defined import where_defined
from symbelief.proof.prover import ALGEBRA, Outcome, prove
from symbelief.proof.rational import Field, linear_root
from symbelief.proof.signs import holds, is_defined

MAX_ANCHORS = 5
MONOTONICITY = "the sign of a derivative"
ORDERS = (sp.Ge, sp.Gt, sp.Le, sp.Lt)
SMOOTH = (sp.Add, sp.Mul, sp.Pow, sp.exp, sp.log, sp.erf, sp.erfc, sp.atan, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.tanh)


def prove_by_slope(claim: Boolean, given: Conditions, depth: int = 0) -> Outcome:
    """Prove gap >= 0 from its value at an anchor, and a derivative that points away from the anchor.

    The sign of that derivative may be proved in the same way, ``depth`` times over.
    """
    if not isinstance(claim, ORDERS) or has_cases(claim) or any(map(has_infinite_part, claim.args)):
        return Outcome()
    gap, operator = claim.gts - claim.lts, ">" if isinstance(claim, sp.Gt | sp.Lt) else ">="
    for x in sp.ordered(symbols_of(gap)):
        if (smooth := _smoothness(gap, x)) is not None:
            for anchor in list(dict.fromkeys(_anchors(gap, x, given)))[:MAX_ANCHORS]:
                if _rises_from(anchor, gap, operator, x, smooth, given, depth):
                    return Outcome((MONOTONICITY, ALGEBRA))
    return Outcome()


def prove_by_logarithms(claim: Boolean, given: Conditions, depth: int = 0) -> Outcome:
    """Compare two products of powers by their logarithms. A base that may be zero gets its own case."""
    if not isinstance(claim, ORDERS) or any(map(has_infinite_part, claim.args)):
        return Outcome()
    sides = [[factor.as_base_exp() for factor in sp.Mul.make_args(side)] for side in claim.args]
    bases = [base for side in sides for base, _ in side]
    if all(exponent.is_Rational for side in sides for _, exponent in side) or 0 in bases:
        return Outcome()
    if not all(holds(compared(base, ">="), given) for base in bases):
        return Outcome()
    zeros = [compared(base, "==") for base in bases if not holds(compared(base, ">"), given)]
    if not all(prove(claim, flattened([*given, zero])) for zero in zeros):
        return Outcome()
    logarithms = (sp.Add(*(exponent * sp.log(base) for base, exponent in side)) for side in sides)
    claim, given = claim.func(*logarithms, evaluate=False), flattened([*given, *(compared(b, ">") for b in bases)])
    outcome = prove(claim, given) or prove_by_slope(claim, given, depth)
    return Outcome(("taking logarithms", *outcome.rules) if outcome else ())


def _rises_from(
    anchor: sp.Expr, gap: sp.Expr, operator: str, x: sp.Symbol, smooth: Conditions, given: Conditions, depth: int
) -> bool:
    def shown(claim: Boolean, extra: list[Boolean], depth: int) -> bool:
        conditions = flattened([*given, *extra])
        return is_defined(claim, conditions) and bool(
            prove(claim, conditions) or (depth and prove_by_slope(claim, conditions, depth - 1))
        )

    if not is_defined(anchor, given):
        return False
    t = sp.Dummy("t")
    moved, slope = gap.xreplace({x: t}), gap.xreplace({x: t}).diff(t)
    # SymPy may drop a part that is undefined at the anchor, so the anchor enters as an equation.
    at_anchor = [compared(t, "==", anchor)]
    strictly = operator == ">" and holds(compared(x, "!=", anchor), given)
    if not shown(sp.Rel(moved, 0, ">=" if strictly else operator, evaluate=False), at_anchor, 0):
        return False
    for lo, hi, sign in ((anchor, x, 1), (x, anchor, -1)):
        inside = between(t, lo, hi)
        if not holds(compared(lo, ">=", hi), given):
            regular = all(holds(needed.xreplace({x: t}), [*given, *inside]) for needed in smooth)
            rises = sp.Rel(sign * slope, 0, ">" if strictly else ">=", evaluate=False)
            if not (regular and shown(rises, inside, depth)):
                return False
    return True


def _smoothness(expr: sp.Expr, x: sp.Symbol) -> Conditions | None:
    """Conditions for a derivative in x, if the expression is continuous in x wherever it is defined."""
    if x not in symbols_of(expr) or expr == x:
        return ()
    if isinstance(expr, BetaCDF | GammaCDF):
        *shapes, end = expr.args
        fixed = not any(x in symbols_of(shape) for shape in shapes) and all(shape.is_positive for shape in shapes)
        own = [compared(end, ">"), compared(end, "<", 1) if isinstance(expr, BetaCDF) else sp.true] if fixed else None
    elif expr.is_Pow and x in symbols_of(expr.exp):
        own = [] if compared(expr.base, ">") is sp.true else None
    elif expr.is_Pow and not expr.exp.is_Integer:
        own = [compared(expr.base, ">")]
    else:
        own = list(where_defined(expr)) if isinstance(expr, SMOOTH) else None
    inner = [_smoothness(arg, x) for arg in expr.args]
    if own is None or None in inner:
        return None
    return flattened([*(part for parts in inner for part in parts or ()), *own])


def _anchors(gap: sp.Expr, x: sp.Symbol, given: Conditions) -> Iterator[sp.Expr]:
    """Likely stationary points, then the ends of the range, then 0 and 1."""
    powers = {part: sp.Dummy() for part in gap.atoms(sp.Pow) if not part.exp.is_Integer}
    slope = gap.diff(x).xreplace(powers)
    try:
        factors = [factor for factor, count in Field(slope).factors(slope)[1] if count > 0]
    except (TooLarge, ZeroDivisionError):
        factors = []
    ends = [difference(condition) for condition in given if condition.is_Relational and condition.rhs not in INFINITIES]
    logarithms = [sp.S.One, *(logarithm.args[0] for logarithm in sp.ordered(slope.atoms(sp.log)))]
    ties = [one - other for one, other in combinations(logarithms, 2)]
    lines = (linear_root(expr, x) for expr in [*factors, *ties, *ends] if not expr.has(*powers.values()))
    yield from (line[0] for line in lines if line)
    yield from (sp.S.Zero, sp.S.One)
