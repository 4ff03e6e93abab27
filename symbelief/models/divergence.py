"""Tell infinite integrals from finite ones."""

import sympy as sp

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.conditions import Conditions
from symbelief.exact.implicit import ImplicitIntegral, ImplicitSum
from symbelief.exact.numbers import INFINITIES, is_undefined
from symbelief.proof.rational import coefficients
from symbelief.proof.signs import has_sign


def sign_of(f: sp.Expr, given: Conditions) -> int | None:
    """1 if f is provably never negative, and -1 if never positive."""
    body = sp.Mul(*(factor for factor in sp.Mul.make_args(f) if not has_sign(factor, ">=", given)))
    return next((sign for sign in (1, -1) if has_sign(sign * body, ">=", given)), None)


def or_infinite(value: sp.Expr, converges: Conditions, f: sp.Expr, given: Conditions) -> sp.Expr:
    """The value of an integral of f where it converges, and the infinity of f's sign elsewhere."""
    if not converges:
        return value
    if (sign := sign_of(f, given)) is None:
        raise unsure(converges)
    return sp.Piecewise((value, sp.And(*converges)), (sign * sp.oo, True))


def unsure(converges: Conditions) -> Undecided:
    if not converges:
        return Undecided("the terms of the gamble diverge with both signs; ask for them one by one")
    return Undecided(f"the result is finite only if {sp.And(*converges)}; state that with given=[...]")


def may_diverge(value: sp.Expr) -> bool:
    """Whether this is a finite value under a condition, and oo otherwise."""
    return isinstance(value, sp.Piecewise) and len(value.args) == 2 and value.args[1].expr is sp.oo


def diverges_at(f: sp.Expr, x: sp.Symbol, end: sp.Expr, given: Conditions) -> bool:
    """Whether f, a product of powers of polynomials and their exponentials, provably has no integral near the end."""
    u = sp.Dummy(positive=True)
    far = end in INFINITIES
    order = sp.S.Zero
    for factor in sp.Mul.make_args(f):
        base, exponent = factor.xreplace({x: sp.sign(end) * u if far else end + u}).as_base_exp()
        if base is sp.E and far and coefficients(exponent.xreplace({u: 1 / u}), u) is not None:
            continue  # it tends to a positive constant
        weights = coefficients(exponent if base is sp.E else base, u)
        if weights is None or all(weight == 0 for weight in weights) or (base is not sp.E and exponent.has(u)):
            return False
        degree, weight = [term for term in enumerate(weights) if term[1] != 0][-1 if far else 0]
        if base is not sp.E and not has_sign(weight, "!=", given):
            return False
        if base is not sp.E:
            order += degree * exponent
        elif far and degree:
            if not has_sign(weight, ">", given) or len(f.atoms(sp.exp)) > 1:
                return False
            order = sp.oo
    return order is sp.oo or (order.is_finite is not False and has_sign(order + 1, ">=" if far else "<=", given))


def poles_between(f: sp.Expr, x: sp.Symbol, lo: sp.Expr, hi: sp.Expr) -> list[sp.Expr]:
    """Where a short polynomial denominator vanishes between two ends."""
    bases = [part.base for part in sp.Mul.make_args(f) if part.is_Pow and part.exp.is_negative]
    polynomials = [base.as_poly(x) for base in bases if base.free_symbols == {x} and sp.count_ops(base) < 50]
    rational = [p for p in polynomials if p is not None and (p.domain.is_ZZ or p.domain.is_QQ)]
    roots = {root for polynomial in rational for root in polynomial.real_roots()}
    return sorted(root for root in roots if (lo < root) is sp.true and (root < hi) is sp.true)


def convergent(value: sp.Expr, what: sp.Expr) -> sp.Expr:
    """The value, once each plain implicit integral or sum in it has been seen to have a first few digits."""
    kinds = ImplicitIntegral, ImplicitSum
    for part in value.atoms(*kinds):
        if part.is_number and not part.args[0].has(*kinds):
            try:
                part.evalf(3)
            except Undecided:
                raise Undecided(f"the integral of {what} seems to diverge, or not to be real; check it") from None
    return value


def defined(expectation: sp.Expr, gamble: sp.Expr) -> sp.Expr:
    """The expectation of a gamble, if it exists."""
    if is_undefined(expectation):
        raise InvalidInput(f"the expectation of {gamble} does not exist: it is undefined, or infinite on both sides")
    if expectation.has(sp.I):
        raise InvalidInput(f"{gamble} is not real on all of the space; restrict it with a Piecewise")
    return convergent(expectation, gamble)
