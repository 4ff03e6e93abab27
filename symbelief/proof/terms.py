"""Split an integrand or a summand into terms: a constant, powers of polynomials, an exponential and other factors."""

from dataclasses import dataclass, field
from functools import reduce

import sympy as sp

from symbelief.exact.compact import compact
from symbelief.exact.powers import Power, power
from symbelief.proof.products import NoKernel, Setting
from symbelief.proof.rational import Field

MAX_TERMS = 500


@dataclass(frozen=True)
class Term:
    """constant * prod(base ** exponent) * exp(natural) * prod(others).

    The bases are irreducible polynomials in the variable; one whose exponent is not an integer is positive.
    """

    constant: sp.Expr = sp.S.One
    powers: dict[sp.Expr, sp.Expr] = field(default_factory=dict)
    natural: sp.Expr = sp.S.Zero
    others: tuple[sp.Expr, ...] = ()

    def __mul__(self, other: "Term") -> "Term":
        constant, powers = self.constant * other.constant, dict(self.powers)
        for base, exponent in other.powers.items():
            if -base in powers and exponent.is_Integer:
                base, constant = -base, constant * sp.S.NegativeOne**exponent
            elif -base in powers:
                powers[base] = powers.pop(-base)
                constant *= sp.S.NegativeOne ** powers[base]
            powers[base] = powers.get(base, sp.S.Zero) + exponent
        powers = {base: exponent for base, exponent in powers.items() if exponent != 0}
        return Term(constant, powers, self.natural + other.natural, self.others + other.others)


def split_terms(f: sp.Expr, x: sp.Symbol, inside: Setting) -> list[Term]:
    """Terms that add up to ``f`` under the conditions ``inside``. A rational function of ``x`` stays one term."""
    if not f.has_free(x):
        return [Term(f)]
    if f.is_Mul:
        return reduce(_multiply, (split_terms(factor, x, inside) for factor in f.args))
    if f.is_Add and not _is_rational(f, x):
        return [term for part in f.args for term in split_terms(part, x, inside)]
    return _of_power(*base_and_exponent(f), x, inside)


def base_and_exponent(f: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    return f.args if f.is_Pow or isinstance(f, Power) else f.as_base_exp()


def _multiply(left: list[Term], right: list[Term]) -> list[Term]:
    if len(left) * len(right) > MAX_TERMS:
        raise NoKernel
    return [one * other for one in left for other in right]


def _is_rational(f: sp.Expr, x: sp.Symbol) -> bool:
    return all(atom == x or not atom.has_free(x) for atom in Field(f).atoms)


def _of_power(base: sp.Expr, exponent: sp.Expr, x: sp.Symbol, inside: Setting) -> list[Term]:
    if base is sp.E:
        return [Term(natural=exponent)]
    if exponent.has_free(x):
        return [Term(others=(sp.Pow(base, exponent, evaluate=False),))]
    if _is_rational(base, x):
        return [_of_rational_power(base, exponent, x, inside)]
    if base.is_Add and exponent.is_Integer and 0 < exponent < MAX_TERMS.bit_length():
        return reduce(_multiply, [split_terms(base, x, inside)] * int(exponent))
    if base.is_Mul or base.is_Pow or isinstance(base, sp.exp):
        constant, varying = base.as_independent(x, as_Add=False)
        parts = [base_and_exponent(factor) for factor in sp.Mul.make_args(varying)]
        for inner, _ in parts if not exponent.is_Integer else ():
            inside.require(inner, ">")
        each = (_of_power(inner, times * exponent, x, inside) for inner, times in parts)
        return reduce(_multiply, each, [Term(power(constant, exponent))])
    return [Term(others=(base**exponent,))]


def _of_rational_power(base: sp.Expr, exponent: sp.Expr, x: sp.Symbol, inside: Setting) -> Term:
    constant, factors = Field(base).factors(base)
    powers = {}
    for factor, count in factors:
        if not factor.has_free(x):
            constant *= factor**count
            continue
        if inside.knows(factor, "<") if exponent.is_Integer and exponent * count > 0 else inside.sign(factor) < 0:
            factor, constant = -factor, constant * sp.S.NegativeOne**count
        powers[factor] = count * exponent
    return Term(power(compact(constant), exponent), powers)
