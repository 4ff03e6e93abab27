"""Derivatives as products of factors, and the places where an expression can break down.

Products are differentiated through their logarithm, so that x**500000 * (1 - x)**500000 is never expanded.
"""

from enum import IntEnum
from functools import lru_cache

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import Undecided
from symbelief.exact.compact import compact, size
from symbelief.exact.implicit import ImplicitRoot
from symbelief.exact.powers import Power
from symbelief.exact.special import BetaCDF, BetaCDFDerivative, GammaCDF, GammaCDFDerivative
from symbelief.proof.cases import branches, negation

MAX_DEGREE = 40  # a rational function of a higher degree is treated like any other smooth function
MANY_TERMS = 12  # a longer sum is left as it is
MAX_FACTORS = 5  # a longer product is differentiated through its logarithm alone
NEVER_ZERO = (sp.exp, sp.gamma, sp.beta, sp.cosh, sp.erfc)  # positive wherever their guards are
LEVELLING = (sp.erf, sp.erfc, GammaCDF, BetaCDF)  # sums of these cancel to all orders far out
ENTIRE = (sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.tanh, sp.atan, sp.asinh, sp.erf, sp.erfc)
GAMMA_LIKE = (sp.gamma, sp.loggamma, sp.polygamma, sp.beta, GammaCDF, GammaCDFDerivative, sp.lowergamma, sp.uppergamma)

Factors = list[tuple[sp.Expr, int]]


def as_power(expr: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    return expr.args if expr.is_Pow or isinstance(expr, Power) else (expr, sp.S.One)


def degree(expr: sp.Expr, x: sp.Symbol) -> int | None:
    """A bound on the degree of a rational function of x, if that is modest. Nothing is expanded."""
    degrees = _degrees(expr, x)
    return None if degrees is None or max(degrees) > MAX_DEGREE else max(degrees)


@lru_cache(maxsize=4096)
def _degrees(expr: sp.Expr, x: sp.Symbol) -> tuple[int, int] | None:
    if expr == x or x not in expr.free_symbols:
        return int(expr == x), 0
    if expr.is_Pow and expr.exp.is_Integer and (inner := _degrees(expr.base, x)):
        top, bottom = inner if expr.exp > 0 else inner[::-1]
        return top * abs(int(expr.exp)), bottom * abs(int(expr.exp))
    if not (expr.is_Add or expr.is_Mul):
        return None
    parts = [degrees for part in expr.args if (degrees := _degrees(part, x))]
    if len(parts) < len(expr.args):
        return None
    bottom = sum(below for _, below in parts)
    if expr.is_Mul:
        return sum(above for above, _ in parts), bottom
    return bottom + max(above - below for above, below in parts), bottom


@lru_cache(maxsize=4096)
def derivative(f: sp.Expr, x: sp.Symbol) -> sp.Expr:
    if f == x or x not in f.free_symbols:
        return sp.Integer(f == x)
    if f.is_Add:
        return sp.Add(*(derivative(term, x) for term in f.args))
    if f.is_Mul or f.is_Pow or isinstance(f, Power):
        return _of_product(f, x)
    if isinstance(f, sp.Function) and not isinstance(f, sp.Piecewise):
        inner = [(i, derivative(arg, x)) for i, arg in enumerate(f.args, 1) if x in arg.free_symbols]
        return sp.Add(*(f.fdiff(i) * slope for i, slope in inner))
    return f.diff(x)


def _of_product(f: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """Each power loses one from its exponent, and a sum makes up for it. That adds no poles where a factor vanishes."""
    powers, steady = [], []
    for factor in sp.Mul.make_args(f):
        base, exponent = as_power(factor)
        if x in base.free_symbols and x not in exponent.free_symbols and not isinstance(base, NEVER_ZERO):
            powers.append((base, exponent))
        else:
            steady.append(factor)
    growth = sp.Add(*(log_derivative(factor, x) for factor in steady))
    if len(powers) > MAX_FACTORS or any(part.has(x) for part in growth.atoms(sp.log, sp.polygamma)):
        return f * log_derivative(f, x)
    bases = [base for base, _ in powers]
    terms = [k * derivative(base, x) * sp.Mul(*bases[:i], *bases[i + 1 :]) for i, (base, k) in enumerate(powers)]
    return sp.Mul(*steady, *(base ** (k - 1) for base, k in powers)) * sp.Add(growth * sp.Mul(*bases), *terms)


@lru_cache(maxsize=1024)
def log_derivative(f: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """The derivative of log|f|."""
    if x not in f.free_symbols:
        return sp.S.Zero
    if f.is_Mul:
        return sp.Add(*(log_derivative(factor, x) for factor in f.args))
    if isinstance(f, sp.exp):
        return derivative(f.exp, x)
    base, exponent = as_power(f)
    if exponent == 1:
        return derivative(f, x) / f
    from_exponent = derivative(exponent, x) * sp.log(base) if x in exponent.free_symbols else 0
    return exponent * log_derivative(base, x) + from_exponent


@lru_cache(maxsize=1024)
def sign_factors(expr: sp.Expr, x: sp.Symbol) -> Factors:
    """Factors and whole exponents whose product has the sign of the expression, where that is real and smooth."""
    if x not in expr.free_symbols:
        return [(factor, 1) for factor in sp.Mul.make_args(expr) if not _is_positive(factor)]
    if expr.is_Mul:
        return [factor for part in expr.args for factor in sign_factors(part, x)]
    if isinstance(expr, NEVER_ZERO):
        return []
    base, exponent = as_power(expr)
    if exponent != 1:
        whole = exponent.is_Integer
        return [(factor, power * int(exponent)) for factor, power in sign_factors(base, x)] if whole else []
    if not expr.is_Add or _degrees(expr, x) == (1, 0):
        return [(expr, 1)]
    if degree(expr, x) is not None:
        return _polynomial_factors(expr, x)
    return _sum_factors(expr, x) if len(expr.args) < MANY_TERMS else [(expr, 1)]


def _sum_factors(expr: sp.Expr, x: sp.Symbol) -> Factors:
    """Clear the denominators of a short sum, and take out what its terms share."""
    poles: dict[sp.Expr, int] = {}
    for base, exponent in (as_power(factor) for term in expr.args for factor in sp.Mul.make_args(term)):
        if x in base.free_symbols and exponent.is_Integer and exponent < 0:
            poles[base] = max(poles.get(base, 0), -int(exponent))
    # One more derivative removes a logarithm, unless clearing the denominators multiplies it by x.
    keep = expr.has(sp.log, sp.polygamma, sp.atan) and all(degree(base, x) for base in poles)
    if 0 < len(poles) <= 3 and not keep:
        bottom = sp.Mul(*(base**order for base, order in poles.items()))
        top = _collected(sp.Add(*(term * bottom for term in expr.args)), x)
        return sign_factors(top, x) + sign_factors(1 / bottom, x)
    common = sp.factor_terms(expr, clear=True)
    if common.is_Mul and sum(x in part.free_symbols for part in common.args) > 1:
        return sign_factors(common, x)
    nested = any(factor.is_Add and degree(factor, x) is None for term in expr.args for factor in sp.Mul.make_args(term))
    return sign_factors(_collected(expr, x), x) if nested and size(expr) < 40 else [(expr, 1)]


def _collected(expr: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """A sum with one term for each product of parts that are not rational in x."""
    weights: dict[sp.Expr, sp.Expr] = {}
    waiting = list(sp.Add.make_args(expr))
    while waiting:
        factors = sp.Mul.make_args(waiting.pop())
        weight = sp.Mul(*(factor for factor in factors if degree(factor, x) is not None))
        others = [factor for factor in factors if degree(factor, x) is None]
        if inner := next((factor for factor in others if factor.is_Add), None):
            rest = weight * sp.Mul(*(factor for factor in others if factor is not inner))
            waiting += [rest * term for term in inner.args]
        else:
            weights[sp.Mul(*others)] = weights.get(sp.Mul(*others), 0) + weight
    return sp.Add(*(sp.collect(compact(*weight.as_numer_denom()), x) * kernel for kernel, weight in weights.items()))


def _is_positive(constant: sp.Expr) -> bool:
    """Seen from the form alone. A symbolic power of zero is left to the case in which its base is zero."""
    base, _ = as_power(constant)
    return isinstance(constant, sp.exp) or bool((base.is_Rational or base.is_NumberSymbol) and base.is_positive)


def _polynomial_factors(expr: sp.Expr, x: sp.Symbol) -> Factors:
    opaque = {part: sp.Dummy() for part in _opaque_parts(expr, x)}
    back = {dummy: part for part, dummy in opaque.items()}
    factors = []
    for side, direction in zip(expr.xreplace(opaque).as_numer_denom(), (1, -1), strict=True):
        side = sp.expand(side)
        scale, irreducible = sp.factor_list(side, expand=False) if side.free_symbols else (side, [])
        factors += [(factor.xreplace(back), direction * power) for factor, power in [(scale, 1), *irreducible]]
    return factors


def _opaque_parts(expr: sp.Expr, x: sp.Symbol) -> set[sp.Expr]:
    """The parts of a rational function of x that polynomial arithmetic must not look into."""
    if expr.is_Atom:
        return set()
    if expr.is_Add and x not in expr.free_symbols and any(part.base.is_Add for part in expr.atoms(sp.Pow)):
        return {expr}  # such as s + (m - a)**2, which reads best as it is
    if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) <= MAX_DEGREE):
        return set().union(*(_opaque_parts(part, x) for part in expr.args))
    return {expr}


def with_decay_outside(f: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """A product with factors such as exp(-x) - exp(-2*x) as exp(-x) * (1 - exp(-x)), whose tail is easy to bound."""
    if not (f.is_Mul and f.has(sp.exp)):
        return f
    factors = []
    for factor in f.args:
        base, exponent = as_power(factor)
        rates = [log_derivative(term, x) for term in base.args] if base.is_Add and exponent.is_Integer else []
        if rates and all(rate.is_Rational and rate < 0 for rate in rates):
            slowest = sp.exp(max(rates) * x)
            factor = slowest**exponent * sp.Add(*(term / slowest for term in base.args)) ** exponent
        factors.append(factor)
    return sp.Mul(*factors)


@lru_cache(maxsize=4096)
def exponentials(f: sp.Expr, x: sp.Symbol) -> tuple[sp.Pow, ...]:
    """The powers with x in the exponent whose base is not plainly positive."""
    if x not in f.free_symbols or hasattr(f, "bound_symbols"):
        return ()
    own = (f,) if f.is_Pow and x in f.exp.free_symbols and not _is_positive(f.base) else ()
    return (*(each for part in f.args for each in exponentials(part, x)), *own)


def poles(f: sp.Expr) -> dict[Boolean, sp.Expr]:
    """Denominators and arguments of logarithms, each under the condition that keeps f off its zeros.

    A substitution, or taking a kink apart, can cancel them.
    """
    if isinstance(f, sp.Piecewise):
        cases = branches(f) if any(poles(value) for value, _ in f.args) else ()
        return {sp.Or(negation(taken), off): pole for value, taken in cases for off, pole in poles(value).items()}
    if not isinstance(f, sp.Add | sp.Mul | sp.Pow | sp.Function | sp.Min | sp.Max):
        return {}
    found = {off: pole for part in f.args for off, pole in poles(part).items()}
    if (isinstance(f, sp.log) or (f.is_Pow and f.exp.is_negative)) and f.args[0].free_symbols:
        found[sp.Ne(f.args[0], 0, evaluate=False)] = f.args[0]
    return found


class Need(IntEnum):
    """What a function asks of one of its guards."""

    NONZERO = 0
    USUAL = 1  # where the guard is negative, the function may be real, but its shape is not known here
    POSITIVE = 2

    def rules_out(self, guard: sp.Expr) -> bool:
        """Whether the function is not real where the guard is negative."""
        if self is Need.USUAL:
            raise Undecided(f"the function is understood only where {guard} is not negative; narrow the domain")
        return self is Need.POSITIVE


@lru_cache(maxsize=4096)
def guards(f: sp.Expr, x: sp.Symbol) -> dict[sp.Expr, Need]:
    """Expressions at whose zeros f may fail to be smooth, innermost first. The base of a**x is one too."""
    found: dict[sp.Expr, Need] = {}
    if f == x or x not in f.free_symbols:
        return found
    if isinstance(f, ImplicitRoot) and f.free_symbols == {x}:  # a lone sign change moves continuously
        return found
    own = _own_guards(f)
    for inner in (*(guards(part, x) for part in f.args), own):
        for guard, need in inner.items():
            if x in guard.free_symbols or inner is not own or (f.is_Pow and not _is_positive(guard)):
                found[guard] = max(found.get(guard, need), need)
    return found


def _own_guards(f: sp.Expr) -> dict[sp.Expr, Need]:
    if f.is_Add or f.is_Mul or isinstance(f, ENTIRE):
        return {}
    if f.is_Pow or isinstance(f, Power):
        base, exponent = f.args
        if exponent.is_Integer:
            return {} if exponent > 0 else {base: Need.NONZERO}
        return {base: Need.USUAL if exponent.free_symbols else Need.POSITIVE}
    if isinstance(f, sp.log):
        return {f.args[0]: Need.POSITIVE}
    if isinstance(f, GAMMA_LIKE):
        return dict.fromkeys(f.args, Need.USUAL)
    if isinstance(f, BetaCDF | BetaCDFDerivative):
        return dict.fromkeys([*f.args, 1 - f.args[2]], Need.USUAL)
    if isinstance(f, sp.asin | sp.acos | sp.atanh | sp.erfinv):
        return dict.fromkeys([1 - f.args[0], 1 + f.args[0]], Need.POSITIVE)
    if isinstance(f, sp.LambertW):
        return dict.fromkeys([f.args[0] + sp.exp(-1), *[-f.args[0]] * (len(f.args) - 1)], Need.POSITIVE)
    if isinstance(f, sp.tan):
        return {sp.cos(f.args[0]): Need.NONZERO}
    raise Undecided(f"nothing is known here about the shape of {type(f).__name__}; write it with other functions")
