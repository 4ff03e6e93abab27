"""Where an expression is defined: each of its parts is real and finite there. 0**0 is 1."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.exact.conditions import Conditions, conjuncts, flattened
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.proof.cases import branches, negation
from symbelief.proof.structure import settles, sign_reader

NOT_REAL = frozenset({*INFINITIES, sp.zoo, sp.nan, sp.I})
ALWAYS_REAL = (
    *(sp.exp, sp.sin, sp.cos, sp.atan, sp.sinh, sp.cosh, sp.tanh, sp.sech, sp.asinh, sp.erf, sp.erfc, sp.erfi),
    *(sp.Min, sp.Max, sp.Piecewise),
    *(sp.Abs, sp.sign, sp.floor, sp.ceiling, sp.frac, sp.re, sp.im, sp.conjugate, sp.Heaviside, sp.KroneckerDelta),
)


@lru_cache(maxsize=8192)
def compared(expr: sp.Expr, operator: str, other: sp.Expr | int = 0) -> Boolean:
    """The relation ``expr operator other``, evaluated only as far as its form shows. SymPy's own attempt is slow."""
    known = settles(sign_reader(()).of_difference(sp.S(expr), sp.S(other)), operator)
    return sp.Rel(expr, other, operator, evaluate=False) if known is None else sp.S(known)


def between(x: sp.Expr, lo: sp.Expr, hi: sp.Expr) -> list[Boolean]:
    """The conditions lo < x < hi, without those at an infinite end."""
    return [compared(x, side, end) for side, end in ((">", lo), ("<", hi)) if end not in INFINITIES]


def is_whole(expr: sp.Expr) -> Boolean:
    """The condition that a value is an integer."""
    if expr.is_integer is not None:
        return sp.true if expr.is_integer else sp.false
    rest = sp.Add(*(term for term in sp.Add.make_args(expr) if not term.is_integer))
    rest = -rest if rest.could_extract_minus_sign() else rest  # one form for n, n - 1 and 1 - n
    return sp.Eq(rest, sp.floor(rest, evaluate=False), evaluate=False)


@lru_cache(maxsize=8192)
def where_defined(expr: sp.Basic) -> Conditions:
    """The conditions under which an expression, or both sides of a relation, are defined; inner parts come first."""
    if expr.is_Atom:
        return (sp.false,) if expr in NOT_REAL else ()
    if expr.is_Relational or isinstance(expr, sp.Min | sp.Max):
        parts = [part for side in expr.args if side not in INFINITIES for part in where_defined(side)]
    elif isinstance(expr, sp.Piecewise):
        parts = list(_of_piecewise(expr))
    elif expr.is_Add or expr.is_Mul or expr.is_Pow or (expr.is_Function and isinstance(expr, sp.Expr)):
        parts = [part for arg in expr.args for part in where_defined(arg)]
        if not (expr.is_Add or expr.is_Mul or sp.false in parts):
            parts += _own_conditions(expr) or ()
    else:
        parts = []
    return tuple(dict.fromkeys(part for part in parts if part is not sp.true))


def where_decided(claim: Boolean) -> Conditions:
    """The conditions under which a claim has a truth value. In an `Or`, one true part makes up for undefined ones."""
    if claim.is_Relational or not any(map(where_defined, claim.atoms(sp.Rel))):
        return where_defined(claim)
    claim = claim.to_nnf(simplify=False)
    if not isinstance(claim, sp.And | sp.Or):
        return where_defined(claim)
    decided = {part: sp.And(*where_decided(part)) for part in claim.args}
    decisive = (sp.And(need, part if isinstance(claim, sp.Or) else negation(part)) for part, need in decided.items())
    return (sp.Or(sp.And(*decided.values()), *decisive),)


def forgotten(relation: Boolean, parts: list[sp.Expr]) -> Conditions:
    """What the parts of a text need in order to be defined, and its relation no longer shows."""
    shown = {need for each in conjuncts(relation) for need in where_defined(each)}
    return flattened(need for part in parts for need in where_defined(part) if need not in shown)


def as_written(relation: Boolean, parts: list[sp.Expr]) -> Boolean:
    """A condition in text holds only where all that was written in it is defined."""
    links = (compared(r.lhs, r.rel_op, r.rhs) if _is_constant(r) else r for r in conjuncts(relation))
    return sp.And(*forgotten(relation, parts), *links)


def _is_constant(relation: Boolean) -> bool:
    return relation.is_Relational and not relation.free_symbols


def _of_piecewise(expr: sp.Piecewise) -> Iterator[Boolean]:
    yield sp.Or(*(condition for _, condition in expr.args))
    earlier = sp.false
    for _, test in expr.args:
        yield from (sp.Or(earlier, part) for part in where_decided(test))
        earlier |= test
    for value, taken in branches(expr):
        if value not in INFINITIES:  # an infinite branch is a stated value, as for a bound that diverges
            yield from (sp.Or(negation(taken), part) for part in where_defined(value))


@lru_cache(maxsize=1024)
def no_pole(argument: sp.Expr) -> Boolean:
    """The gamma function is finite at the argument."""
    return _unless(compared(argument, ">"), lambda: negation(is_whole(argument)))


def _unless(plain: Boolean, other: Callable[[], Boolean]) -> Boolean:
    """One condition or the other. The first is mostly true as it stands, and the second is then not worth building."""
    return plain if plain is sp.true else sp.Or(plain, other())


def _of_power(base: sp.Expr, exponent: sp.Expr) -> list[Boolean]:
    if exponent.is_Rational:
        if exponent.is_Integer:
            return [compared(base, "!=")] if exponent < 0 else []
        return [compared(base, ">" if exponent < 0 else ">=")]
    return [
        _unless(compared(base, ">="), lambda: is_whole(exponent)),
        _unless(compared(base, "!="), lambda: compared(exponent, ">=")),
    ]


@lru_cache(maxsize=8192)
def has_known_domain(expr: sp.Basic) -> bool:
    """Whether `where_defined` knows where each of SymPy's functions in an expression is real."""
    if expr.is_Function and isinstance(expr, sp.Expr) and _own_conditions(expr) is None:
        return False
    return all(map(has_known_domain, expr.args))


@lru_cache(maxsize=8192)
def _own_conditions(expr: sp.Expr) -> list[Boolean] | None:
    args = expr.args
    match expr:
        case sp.Pow():
            return _of_power(*args)
        case sp.log() | sp.loggamma():
            return [*(compared(arg, ">") for arg in args), *(compared(base, "!=", 1) for base in args[1:])]
        case sp.Mod():
            return [compared(args[1], "!=")]
        case sp.gamma() | sp.beta():
            return [no_pole(arg) for arg in args]
        case sp.polygamma():
            return [no_pole(args[1])]
        case sp.binomial() if args[1].is_Integer or (args[0].is_integer and args[1].is_integer):
            return []
        case sp.factorial() | sp.binomial() | sp.harmonic() | sp.FallingFactorial():
            return [no_pole(args[0] + 1)]
        case sp.factorial2():
            return [is_whole(args[0]), no_pole(args[0] / 2 + 1)]
        case sp.RisingFactorial():
            return [no_pole(args[0] + args[1])]
        case BetaCDF():
            return [*(compared(arg, ">=") for arg in args), compared(args[2], "<=", 1), compared(sum(args[:2]), ">")]
        case GammaCDF():
            return [compared(arg, ">=") for arg in args]
        case sp.lowergamma():
            return [compared(args[0], ">"), compared(args[1], ">=")]
        case sp.uppergamma():
            return [compared(args[1], ">="), sp.Or(*(compared(arg, ">") for arg in args))]
        case sp.betainc() | sp.betainc_regularized():
            ends = [part for end in args[2:] for part in (compared(end, ">="), compared(end, "<=", 1))]
            return [compared(args[0], ">"), compared(args[1], ">"), *ends]
        case sp.LambertW():
            lower_branch = [compared(args[0], "<")] if args[1:] == (-1,) else [sp.false] * len(args[1:])
            return [compared(args[0], ">=", -sp.exp(-1)), *lower_branch]
        case sp.atanh() | sp.erfinv():
            return [compared(args[0], ">", -1), compared(args[0], "<", 1)]
        case sp.erfcinv():
            return [compared(args[0], ">"), compared(args[0], "<", 2)]
        case sp.acosh():
            return [compared(args[0], ">=", 1)]
        case sp.tan() | sp.sec():
            return [compared(sp.cos(args[0]), "!=")]
        case sp.cot() | sp.csc():
            return [compared(sp.sin(args[0]), "!=")]
        case sp.asin() | sp.acos():
            return [compared(args[0], ">=", -1), compared(args[0], "<=", 1)]
    return [] if isinstance(expr, ALWAYS_REAL) or not str(type(expr).__module__).startswith("sympy.functions") else None
