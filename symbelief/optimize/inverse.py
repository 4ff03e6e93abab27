"""Solve f(x) = level on an interval where f is strictly monotone and known to cross the level once."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce

import sympy as sp
from flint import fmpq_poly

from symbelief.exact.compact import compact
from symbelief.exact.enclosure import constant_sign
from symbelief.exact.implicit import ImplicitRoot
from symbelief.exact.powers import Power, power, substitute
from symbelief.exact.rings import as_fmpq, polynomial_root
from symbelief.optimize.facts import Facts
from symbelief.optimize.slopes import as_power, degree, derivative
from symbelief.optimize.spans import Span, rational_bounds

NEAR_BRANCH_POINT = 1e-6  # closer than this, SymPy's rough sign checks take a real LambertW for complex
MAX_ALGEBRAIC_DEGREE = 24  # beyond it SymPy's algebraic roots are slower to work with than implicit ones
INVERSES = {sp.log: sp.exp, sp.erf: sp.erfinv, sp.erfc: sp.erfcinv, sp.atan: sp.tan, sp.tanh: sp.atanh}
INVERSES |= {sp.sinh: sp.asinh, sp.asinh: sp.sinh, sp.atanh: sp.tanh, sp.asin: sp.sin, sp.acos: sp.cos}


@lru_cache(maxsize=512)
def real_roots(polynomial: sp.Expr, x: sp.Symbol) -> tuple[int, list[sp.Expr]] | None:
    """The sign far to the right and the real roots, in order and with repeats, if the coefficients are rational."""
    if polynomial.free_symbols != {x} or (degree(polynomial, x) or 99) > MAX_ALGEBRAIC_DEGREE:
        return None
    slope, offset = derivative(polynomial, x), polynomial.xreplace({x: sp.S.Zero})
    if slope.is_Rational and offset.is_Rational and slope != 0:
        return (1 if slope > 0 else -1), [-offset / slope]
    poly = polynomial.as_poly(x)
    if poly is None or not (poly.domain.is_ZZ or poly.domain.is_QQ):
        return None
    roots = fmpq_poly([as_fmpq(c) for c in reversed(poly.all_coeffs())]).complex_roots()
    count = sum(repeats for root, repeats in roots if root.imag.is_zero())
    return int(sp.sign(poly.LC())), [polynomial_root(poly.all_coeffs(), index, x.name) for index in range(count)]


def quadratic_root(a: sp.Expr, b: sp.Expr, c: sp.Expr, slope: int, facts: Facts) -> sp.Expr:
    """The root of a x**2 + b x + c at which the slope has the given sign."""
    if facts.is_zero(a):
        return compact(-c, b)
    outside, inside = sp.S.One, sp.S.One
    for factor in sp.Mul.make_args(compact(b**2 - 4 * a * c, 4 * a**2)):
        base, exponent = factor.as_base_exp()
        if exponent.is_even and base.free_symbols:
            outside *= (facts.sign(base) * base) ** (exponent / 2)
        else:
            inside *= factor
    return compact(-b, 2 * a) + slope * facts.sign(a) * outside * sp.sqrt(inside)


def log_abs(value: sp.Expr, sign_of: Callable[[sp.Expr], int | None] = lambda _: 1) -> sp.Expr | None:
    """log|value|, spread over the factors so that no large power is formed. It needs the sign of each base."""
    terms = []
    for factor in sp.Mul.make_args(value):
        base, exponent = as_power(factor)
        if isinstance(factor, sp.exp):
            terms.append(factor.exp)
        elif isinstance(base, Power):
            terms.append(exponent * base.args[1] * sp.log(base.args[0]))
        elif sign := (sign_of(base) if exponent.is_Integer else 1):
            terms.append(exponent * sp.log(sign * base))
        else:
            return None
    return sp.Add(*terms)


class Inverse:
    """Undoes f from the outside in. ``sign_of`` gives the sign that an expression keeps on the span, or None."""

    def __init__(self, x: sp.Symbol, span: Span, facts: Facts, sign_of: Callable[[sp.Expr], int | None]) -> None:
        self.x, self.span, self.facts, self.sign_of = x, span, facts, sign_of

    def root(self, f: sp.Expr, level: sp.Expr) -> sp.Expr:
        x = self.x
        if f == x:
            return level
        if peeled := self.peel(f, level):
            return self.root(*peeled)
        if (root := self.algebraic(f, level)) is not None:
            return root
        if f.is_Mul and (logs := log_abs(f, self.sign_of)) is not None:
            return self.root(logs, self.log_of(level))
        if len(f.args) > MAX_ALGEBRAIC_DEGREE:
            return self.implicit(f - level)
        simpler = self.lambert(f, level) or self.product_of_logs(f, level) or self.in_one_kernel(f, level)
        return self.root(*simpler) if simpler else self.implicit(f - level)

    def log_of(self, constant: sp.Expr) -> sp.Expr:
        return log_abs(constant, self.facts.sign)

    def peel(self, f: sp.Expr, level: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
        """An equivalent equation without the outermost operation."""
        if f.is_Add or f.is_Mul:
            constant, rest = f.as_independent(self.x)
            return None if rest == f else (rest, level - constant if f.is_Add else level / constant)
        if isinstance(f, sp.exp):
            return f.exp, self.log_of(level)
        base, exponent = as_power(f)
        if self.x not in base.free_symbols:
            return exponent, self.log_of(level) / sp.log(base)
        if exponent != 1 and self.x not in exponent.free_symbols and (sign := self.sign_of(base)):
            return base, sign * self.root_of(level * sign**exponent, exponent)
        if type(f) in INVERSES:
            return f.args[0], INVERSES[type(f)](level)
        if isinstance(f, sp.sin | sp.cos) and self.span.is_numeric and f.free_symbols == {self.x}:
            turns = f.args[0].xreplace({self.x: self.span.sample()}) / sp.pi
            k, arc = (sp.floor(turns + sp.S.Half), sp.asin) if isinstance(f, sp.sin) else (sp.floor(turns), sp.acos)
            return f.args[0], k * sp.pi + arc((-1) ** k * level)
        return None

    def root_of(self, value: sp.Expr, order: sp.Expr) -> sp.Expr:
        """A root of a positive value, taken factor by factor where that undoes a power."""
        factors = sp.Mul.make_args(value)
        powers = [f for f in factors if isinstance(f, Power) or not as_power(f)[1].is_number]
        rest = power(sp.Mul(*(factor for factor in factors if factor not in powers)), 1 / order)
        return rest * sp.Mul(*(power(base, exponent / order) for base, exponent in map(as_power, powers)))

    def algebraic(self, f: sp.Expr, level: sp.Expr) -> sp.Expr | None:
        if (order := degree(f, self.x)) is None:
            return None
        if order <= 2:
            return self.quadratic(f, self.x, self.x, level)
        if f.is_Mul and _common_exponent(f) > 1:
            return None
        found = real_roots((f - level).as_numer_denom()[0], self.x) if self.span.is_numeric else None
        inside = (root for root in (found[1] if found else ()) if self.facts.less(self.span.lo, root))
        return next(inside, None)

    def quadratic(self, rational: sp.Expr, u: sp.Symbol, kernel: sp.Expr, level: sp.Expr) -> sp.Expr | None:
        """The value of the kernel at which a ratio of quadratics in it reaches the level."""
        top, bottom = rational.as_numer_denom()
        c, b, a = ((top - level * bottom).diff(u, k).xreplace({u: 0}) / sp.factorial(k) for k in range(3))
        if a == 0:
            return compact(-c, b)
        slope = self.sign_of((derivative(rational, u) * bottom).xreplace({u: kernel}))
        return quadratic_root(a, b, c, slope, self.facts) if slope else None

    def in_one_kernel(self, f: sp.Expr, level: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
        """For f that is a ratio of quadratics in one exp, log or power."""
        u = sp.Dummy(real=True)
        kernels = [part for part in f.atoms(sp.exp, sp.log, sp.Pow) if part != f and self.x in part.free_symbols]
        for kernel in sorted(kernels, key=sp.default_sort_key) if len(kernels) < 6 else ():
            rational = f.subs(kernel, u)
            if self.x in rational.free_symbols or (degree(rational, u) or 3) > 2:
                continue
            if (value := self.quadratic(rational, u, kernel, level)) is not None:
                return kernel, value
        return None

    def split_logs(self, f: sp.Expr) -> tuple[dict[sp.Expr, sp.Expr], sp.Expr]:
        """The weight of each logarithm in a sum, and the other terms."""
        weights: dict[sp.Expr, sp.Expr] = {}
        rest = sp.S.Zero
        for term in sp.Add.make_args(f):
            weight, core = term.as_independent(self.x, as_Add=False)
            if isinstance(core, sp.log):
                weights[core.args[0]] = weights.get(core.args[0], 0) + weight
            else:
                rest += term
        return weights, rest

    def product_of_logs(self, f: sp.Expr, level: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
        """For a sum of logarithms whose weights are small multiples of one number, as in (x (1 - x))**n."""
        weights, rest = self.split_logs(f)
        if rest != 0 or len(weights) > MAX_ALGEBRAIC_DEGREE:
            return None
        first = next(iter(weights.values()))
        ratios = [compact(weight, first) for weight in weights.values()]
        if not all(ratio.is_Rational for ratio in ratios):
            return None
        unit = first * reduce(sp.gcd, ratios)
        product = sp.Mul(*(power(base, compact(weight, unit)) for base, weight in weights.items()))
        value = _exp(level / unit)
        if (degree(product, self.x) or 99) > (MAX_ALGEBRAIC_DEGREE if value.is_Rational else 2):
            return None
        root = self.algebraic(product, value)
        return None if root is None else (self.x, root)

    def lambert(self, f: sp.Expr, level: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
        """For a log(u) + b u**k + c with u linear in x. With v = u**k it is W(z) exp(W(z)) = z, for W = b k v / a."""
        quotients = [part for part in f.atoms(sp.log) if part.args[0].is_Mul and not part.args[0].is_polynomial(self.x)]
        spread = {part: log_abs(part.args[0], self.sign_of) or part for part in quotients}
        weights, rest = self.split_logs(
            sp.Add(
                *(
                    sp.expand_mul(term.xreplace(spread), deep=False) if term.has(*spread) else term
                    for term in sp.Add.make_args(f)
                )
            )
        )
        if len(weights) != 1:
            return None
        ((base, a),) = weights.items()
        slope, u = derivative(base, self.x), sp.Dummy(positive=True)
        if self.x in slope.free_symbols:
            return None
        in_u = sp.expand_mul(rest.xreplace({self.x: (u - base.xreplace({self.x: 0})) / slope}))
        c, term = in_u.as_independent(u, as_Add=True)
        b, v = sp.collect(term, u).as_independent(u, as_Add=False)
        bare, k = as_power(v)
        if bare != u or u in k.free_symbols or not (side := self.sign_of(1 + b * k * base**k / a)):
            return None
        scale = compact(b * k, a)
        z = compact(scale * _exp(k * (level - c) / a))
        if not z.free_symbols and z.is_negative and rational_bounds(1 + sp.E * z, 10)[1] < NEAR_BRANCH_POINT:
            return None
        return base, power(sp.LambertW(z, 0 if side > 0 else -1) / scale, 1 / k)

    def implicit(self, g: sp.Expr) -> sp.Expr:
        root = ImplicitRoot(g, self.x, self.span.lo, self.span.hi)
        if root.free_symbols or not isinstance(root, ImplicitRoot):
            return root
        for unit in (sp.S.One, sp.pi) if g.has(sp.sin, sp.cos) else (sp.S.One,):
            guess = simple_fraction(*rational_bounds(root / unit, 40))
            exact = guess is not None and self.is_inside(guess * unit)
            if exact and constant_sign(substitute(g, {self.x: guess * unit})) == 0:
                return guess * unit
        lo, hi = decimal_bracket(*rational_bounds(root, 40))
        return ImplicitRoot(g, self.x, lo, hi) if self.is_inside(lo) and self.is_inside(hi) else root

    def is_inside(self, point: sp.Expr) -> bool:
        return self.facts.less(self.span.lo, point) and self.facts.less(point, self.span.hi)


def simple_fraction(lo: sp.Rational, hi: sp.Rational) -> sp.Rational | None:
    """A fraction with a small denominator in a tiny interval. The number that the interval encloses may well be it."""
    guess = lo if lo == hi else sp.Rational(Fraction(lo.p, lo.q).limit_denominator(10**10))
    return guess if lo <= guess <= hi else None


def decimal_bracket(lo: sp.Rational, hi: sp.Rational, digits: int = 4) -> tuple[sp.Rational, sp.Rational]:
    """Short decimals around a tiny interval, so that a root looks the same whatever domain it was found in."""
    size = max(abs(lo), abs(hi), sp.Rational(1, 10**30))
    step = sp.Integer(10) ** (len(str(int(size * 10**30))) - 30 - digits)
    return (sp.ceiling(lo / step) - 1) * step, (sp.floor(hi / step) + 1) * step


def _common_exponent(product: sp.Expr) -> sp.Expr:
    return reduce(sp.gcd, (as_power(factor)[1] for factor in product.args))


def _exp(exponent: sp.Expr) -> sp.Expr:
    """exp of a sum, with each logarithm in it turned back into a power."""
    factors = []
    for term in sp.Add.make_args(sp.expand_mul(exponent)):
        logs = [factor for factor in sp.Mul.make_args(term) if isinstance(factor, sp.log)]
        factors.append(power(logs[0].args[0], term / logs[0]) if len(logs) == 1 else sp.exp(term))
    return sp.Mul(*factors)
