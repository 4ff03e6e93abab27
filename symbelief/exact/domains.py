"""Where a power or a function is real and finite, and what text says of that. 0**0 is 1."""

from collections.abc import Callable
from functools import lru_cache

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.exact.numbers import INFINITIES
from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.exact.structure import settles, sign_reader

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


@lru_cache(maxsize=1024)
def no_pole(argument: sp.Expr) -> Boolean:
    """The gamma function is finite at the argument."""
    return _unless(compared(argument, ">"), lambda: is_whole(argument).negated)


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
def own_conditions(expr: sp.Expr) -> list[Boolean] | None:
    """What a power or a function asks of its arguments; None if that is not known."""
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


def forgotten(result: sp.Basic, parts: list[sp.Expr]) -> list[Boolean]:
    """What the parts of a text need in order to be defined, and the expression or relation read from it does not."""
    kept = result.args if isinstance(result, sp.And) else [result]
    nodes = (node for each in kept if not isinstance(each, sp.Or) for node in sp.preorder_traversal(each))
    shown = tuple(need for node in nodes for need in _needs(node))
    reader = sign_reader(shown)
    return [
        need
        for need in dict.fromkeys(need for part in parts for need in _needs(part))
        if need not in shown and not (need.is_Relational and settles(reader.of_difference(*need.args), need.rel_op))
    ]


def _needs(part: sp.Basic) -> list[Boolean]:
    own = own_conditions(part) if part.is_Pow or isinstance(part, sp.Function) else None
    return [need for need in own or () if need is not sp.true]


def as_written(relation: Boolean, parts: list[sp.Expr]) -> Boolean:
    """A relation in text holds only where all that was written in it is defined."""
    links = relation.args if isinstance(relation, sp.And) else [relation]
    return sp.And(*forgotten(relation, parts), *map(_evaluated, links))


def _evaluated(link: Boolean) -> Boolean:
    """A true relation on symbols stays, since it may rest on its own domain, or on how they were declared."""
    plain = compared(link.lhs, link.rel_op, link.rhs) if link.is_Relational else link
    return plain if plain is sp.false or not link.free_symbols else link
