"""Replace the integrals, sums and derivatives in a claim by closed forms, or failing that by implicit numbers."""

from collections.abc import Iterable
from functools import lru_cache

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import Conditions, flattened
from symbelief.exact.domains import between, compared, no_pole
from symbelief.exact.implicit import ImplicitIntegral, ImplicitSum
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import substitute
from symbelief.exact.symbols import symbols_of
from symbelief.proof.cases import branches, has_cases
from symbelief.proof.defined import where_defined
from symbelief.proof.integrals import linear_kinks
from symbelief.proof.kernels import Closed, conditional_integral, conditional_sum, range_conditions
from symbelief.proof.rational import Field
from symbelief.proof.signs import decide, holds, is_defined

OPERATORS = (sp.Integral, sp.Sum, sp.Product, sp.Derivative)
MAX_LISTED_FACTORS = 1000


@lru_cache(maxsize=2**14)
def has_operators(expr: sp.Basic) -> bool:
    return isinstance(expr, OPERATORS) or _has_base(expr) or any(map(has_operators, expr.args))


def _has_base(expr: sp.Basic) -> bool:
    """An unevaluated log(x, base). Every rule is for the natural logarithm, so it is rebuilt as a quotient."""
    return isinstance(expr, sp.log) and len(expr.args) == 2


def closed(expr: sp.Basic, given: Conditions) -> sp.Basic:
    """An equal expression or relation. Where convergence is in question, a Piecewise is defined only if it holds."""
    if not has_operators(expr):
        return expr
    if isinstance(expr, sp.Piecewise):
        values = [closed(value, flattened([*given, taken])) for value, taken in branches(expr)]
        return sp.Piecewise(*zip(values, (closed(pair.cond, given) for pair in expr.args), strict=True), evaluate=False)
    if isinstance(expr, sp.Derivative):
        inner = closed(expr.expr, given)
        # A derivative by cases would be wrong at the joints.
        return expr if has_cases(inner) else _only_if(inner.diff(*expr.variable_count), where_defined(inner))
    if isinstance(expr, sp.Integral | sp.Sum):
        return _close(expr, given)
    if isinstance(expr, sp.Product):
        return _product(expr, given)
    args = [closed(arg, given) for arg in expr.args]
    as_written = (expr.is_Relational or expr.is_Function) and not _has_base(expr)
    return expr.func(*args, evaluate=False) if as_written else expr.func(*args)


def left_implicit(expr: sp.Basic) -> sp.Basic:
    """The integrals and sums as implicit numbers, which unlike closed forms have a value where they diverge."""
    if isinstance(expr, sp.Integral | sp.Sum):
        kind = ImplicitIntegral if isinstance(expr, sp.Integral) else ImplicitSum
        return kind(left_implicit(expr.function), *expr.limits)
    if not has_operators(expr):
        return expr
    return expr.func(*map(left_implicit, expr.args), **({"evaluate": False} if expr.is_Relational else {}))


def _only_if(value: sp.Expr, conditions: Iterable[Boolean]) -> sp.Expr:
    condition = sp.And(*conditions)
    if condition is sp.true or condition is sp.false:
        return value if condition else sp.nan
    return sp.Piecewise((value, condition), evaluate=False)


def _close(expr: sp.Integral | sp.Sum, given: Conditions) -> sp.Expr:
    if any(len(limit) != 3 for limit in expr.limits):
        raise InvalidInput(f"{expr} has no limits, so it has no single value; give limits, or compare derivatives")
    # A bound variable is not the free symbol of the same name, and ranges over its limits whatever its assumptions.
    fresh: dict[sp.Symbol, sp.Dummy] = {}
    ranges, taken = [], set(symbols_of(expr)).union(*map(symbols_of, given))
    for x, lo, hi in reversed(expr.limits):
        lo, hi = lo.xreplace(fresh), hi.xreplace(fresh)
        if isinstance(expr, sp.Sum) and lo.is_integer:
            fresh[x] = sp.Dummy(x.name, integer=True)
        elif x in taken or x != sp.Symbol(x.name):  # otherwise spare SymPy building the integrand anew
            fresh[x] = sp.Dummy(x.name)
        taken.add(x)
        ranges.append((fresh.get(x, x), lo, hi))
    f, bound = expr.function.xreplace(fresh), {x for x, _, _ in ranges}
    needs = [
        *where_defined(f),
        *(part for _, *ends in ranges for end in ends if end not in INFINITIES for part in where_defined(end)),
    ]
    if isinstance(expr, sp.Sum):
        needs += range_conditions(*ranges[0][1:])
    needs = [need for need in needs if not symbols_of(need) & bound and not has_operators(need)]
    given = flattened([*given, *needs])
    inside, is_sum = given, isinstance(expr, sp.Sum)
    for x, lo, hi in ranges if has_operators(f) else ():
        if holds(compared(lo, "<=", hi + int(is_sum)), inside):  # between reversed ends, anything could be proved
            inside = flattened([*inside, compared(x, ">=", lo), compared(x, "<=", hi)])
    return _only_if((_sum if is_sum else _integral)(closed(f, inside), ranges, given), needs)


def _guarded(found: Closed | None, f: sp.Expr, ranges: list[tuple], kind: type, given: Conditions) -> sp.Expr:
    """The closed form where it converges, or else an implicit number of the given kind."""
    if found is None:
        return kind(f, *reversed(ranges))
    value, conditions = found
    converging = flattened([*given, *conditions])
    value = value.xreplace({part: _entire(part, converging) for part in value.atoms(sp.Pow)})
    # A gap in the formula is no gap in the integral or the sum, so it must not become a condition of the claim.
    if gaps := [need for need in where_defined(value) if not holds(need, converging)]:
        value = sp.Piecewise((value, sp.And(*gaps)), (kind(f, *reversed(ranges)), True), evaluate=False)
    if not conditions:
        return value
    constant = f.as_independent(*(x for x, *_ in ranges), as_Add=False)[0]  # where it vanishes, all converges
    vanishes = sp.Or(*(compared(factor, "==") for factor in sp.Mul.make_args(constant) if factor.is_polynomial()))
    pieces = [(value, sp.And(*conditions)), *([(sp.S.Zero, vanishes)] if vanishes is not sp.false else [])]
    return sp.Piecewise(*pieces, evaluate=False)


def _entire(part: sp.Pow, given: Conditions) -> sp.Expr:
    """In a closed form, 1 / gamma is zero at the poles of gamma."""
    if isinstance(part.base, sp.gamma) and part.exp.is_negative and not holds(no_pole(*part.base.args), given):
        return sp.Piecewise((part, no_pole(*part.base.args)), (0, True), evaluate=False)
    return part


def _integral(f: sp.Expr, ranges: list[tuple], given: Conditions) -> sp.Expr:
    (x, lo, hi), inner = ranges[0], ranges[1:]

    def by_cases(test: Boolean) -> sp.Expr:
        one, other = (_integral(f, ranges, (*given, case)) for case in (test, test.negated))
        return sp.Piecewise((one, test), (other, True), evaluate=False)

    forward = (
        lo is -sp.oo or hi is sp.oo or (lo is not sp.oo and hi is not -sp.oo and decide(compared(lo, "<=", hi), given))
    )
    if forward is None:
        return by_cases(compared(lo, "<=", hi))
    if not forward:
        return -_integral(f, [(x, hi, lo), *inner], given)
    inside = [*given, *between(x, lo, hi)]
    for y, start, stop in inner:  # an interval is empty, not reversed, if its ends are out of order
        if not holds(compared(start, "<=", stop), inside):
            return ImplicitIntegral(f, *reversed(ranges))
        inside += between(y, start, stop)
    found = conditional_integral(f, {y: sp.Interval(start, stop) for y, start, stop in ranges}, given)
    for kink in linear_kinks(f, x) if found is None and not inner else ():
        for test in between(kink, lo, hi):
            if is_defined(kink, given) and decide(test, given) is None:
                return by_cases(test)
    return _guarded(found, f, ranges, ImplicitIntegral, given)


def _sum(f: sp.Expr, ranges: list[tuple], given: Conditions) -> sp.Expr:
    (k, lo, hi), inner = ranges[0], ranges[1:]
    if inner:
        inside = flattened([*given, compared(k, ">=", lo), compared(k, "<=", hi)])
        if not all(holds(needed, inside) for needed in range_conditions(*inner[0][1:])):
            return sp.Sum(f, *reversed(ranges))
        f = _sum(f, inner, inside)
    if (found := conditional_sum(f, k, lo, hi, given)) or not f.has(sp.Indexed, AppliedUndef):
        return _guarded(found, f, ranges[:1], ImplicitSum, given)
    if lo in INFINITIES or hi in INFINITIES:
        return sp.Sum(f, (k, lo, hi))
    # A finite sum over unnamed data is linear in its summand.
    field = Field(f)
    top, bottom = map(field.expression, field.fraction(f))
    parts = ((term / bottom).as_independent(k, as_Add=False) for term in sp.Add.make_args(top))
    return sp.Add(*(c * (hi - lo + 1 if term == 1 else sp.Sum(term, (k, lo, hi)).as_dummy()) for c, term in parts))


def _product(expr: sp.Product, given: Conditions) -> sp.Expr:
    (k, lo, hi), inner = expr.limits[-1], expr.limits[:-1]
    f, count = sp.Product(expr.function, *inner) if inner else expr.function, hi - lo + 1
    if count.is_Integer and 0 <= count <= MAX_LISTED_FACTORS:
        return sp.Mul(*(closed(substitute(f, {k: lo + i}), given) for i in range(count)))
    if hi in INFINITIES or lo in INFINITIES or inner:
        return expr
    constant, varying = f.as_independent(k, as_Add=False)
    if varying != 1 and k in symbols_of(varying - k):
        return expr
    value = constant**count * (1 if varying == 1 else sp.rf(varying.xreplace({k: lo}), count))
    return _only_if(value, range_conditions(lo, hi))
