"""Small, safe rewritings that make derived formulas read like the textbook."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cmp_to_key

import sympy as sp

from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions
from symbelief.exact.powers import power, substitute
from symbelief.proof.prover import prove
from symbelief.proof.rational import coefficients
from symbelief.proof.signs import is_defined


def exponential(exponent: sp.Expr) -> sp.Expr:
    """exp(exponent), with each multiple of a logarithm written as a power, so that 0**0 = 1 holds on the boundary."""
    powers: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
    rest = []
    for term in sp.Add.make_args(sp.expand_mul(exponent)):
        logs = [factor for factor in sp.Mul.make_args(term) if isinstance(factor, sp.log)]
        if len(logs) == 1:
            powers[logs[0].args[0]] += term / logs[0]
        else:
            rest.append(term)
    return product_of(sp.exp(sp.Add(*rest)), list(powers.items()))


def logarithm(x: sp.Expr) -> sp.Expr:
    """log(x), without SymPy's slow and vain attempt to simplify that of a symbol or a symbolic sum."""
    return sp.log(x, evaluate=x.is_number or not (x.is_Symbol or x.is_Add))


def joined_powers(*products: sp.Expr) -> sp.Expr:
    """The product with each base written once."""
    exponents: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
    numbers, rests = zip(*(product.as_coeff_Mul() for product in products), strict=True)
    for base, exponent in (factor.as_base_exp() for rest in rests for factor in sp.Mul.make_args(rest)):
        exponents[base] += exponent
    return product_of(sp.Mul(*numbers), list(exponents.items()))


def product_of(factor: sp.Expr, powers: Sequence[tuple[sp.Expr, sp.Expr]]) -> sp.Expr:
    """The factor times each base to its exponent, without SymPy's slow and vain attempt to simplify powers of sums."""
    sums, others = sp.sift(powers, lambda pair: _stays_as_it_is(*pair), binary=True)
    number, rest = sp.Mul(factor, *(power(*pair) for pair in others)).as_coeff_Mul()
    parts = [] if rest == 1 else list(sp.Mul.make_args(rest))
    bases = [*(base for base, _ in sums), *(part.as_base_exp()[0] for part in parts)]
    if not sums or number == 0 or len(set(bases)) < len(bases):
        return sp.Mul(factor, *(power(*pair) for pair in powers))
    parts += (sp.Pow(*pair, evaluate=False) for pair in sums)
    return sp.Mul(*[number] * (number != 1), *sorted(parts, key=cmp_to_key(sp.Basic.compare)), evaluate=False)


def _stays_as_it_is(base: sp.Expr, exponent: sp.Expr) -> bool:
    return bool(base.is_Add and not base.is_number and exponent not in (0, 1) and not exponent.has(sp.log, sp.nan))


def shortened(value: sp.Expr) -> sp.Expr:
    """A symbolic result with like powers joined and sums in their short form, case by case."""
    if isinstance(value, sp.Piecewise):
        return sp.Piecewise(*((shortened(part), condition) for part, condition in value.args))
    if not value.free_symbols or value.has(sp.Piecewise, sp.oo, -sp.oo):
        return value
    terms = sp.Add(*map(joined_powers, sp.Add.make_args(_with_like_roots(value))))
    return compact(terms) if terms.is_Add else terms


def _with_like_roots(value: sp.Expr) -> sp.Expr:
    """Where sqrt(n + s) and sqrt(n/2 + s/2) both occur, write them over one sum so that they cancel."""
    alike = defaultdict(list)
    for root in (part for part in value.atoms(sp.Pow) if part.base.is_Add and part.exp.is_Rational and part.exp.q > 1):
        share, base = root.base.primitive()
        alike[base].append((root, share))
    mixed = {base: roots for base, roots in alike.items() if len({share for _, share in roots}) > 1}
    return value.xreplace({r: share**r.exp * base**r.exp for base, roots in mixed.items() for r, share in roots})


def complete_square(expr: sp.Expr, symbols: Sequence[sp.Symbol]) -> sp.Expr:
    """Write a quadratic in each symbol in turn as a (symbol - centre)**2 + rest."""
    for symbol in symbols:
        weights = coefficients(expr, symbol) if expr.has(symbol) else None
        if weights is not None and len(weights) == 3:
            c, b, a = map(compact, weights)
            rest = complete_square(compact(c - b**2 / (4 * a)), symbols)
            return sp.Mul(a, (symbol + compact(b, 2 * a)) ** 2) + rest
    return sp.factor_terms(sp.expand_mul(expr)) if expr.is_Mul else expr


def completed(product: sp.Expr, symbols: Sequence[sp.Symbol]) -> sp.Expr:
    """The product with its exponentials gathered, and squares completed in the exponent and in the bases."""
    factors = []
    for base, exponent in (factor.as_base_exp() for factor in sp.Mul.make_args(joined_powers(product))):
        if base is sp.E:
            exponent = complete_square(exponent, symbols)
        elif base.has(*symbols) and base.has(sp.Pow):
            base = complete_square(base, symbols)
        factors.append(base**exponent)
    return sp.Mul(*factors)


def with_factored_constants(product: sp.Expr, symbols: Sequence[sp.Symbol]) -> sp.Expr:
    """The product with common factors pulled out of those sums under a power that are free of the symbols."""
    sums = [factor.base for factor in sp.Mul.make_args(product) if factor.is_Pow and factor.base.is_Add]
    return product.xreplace({part: sp.factor_terms(part) for part in sums if not part.has(*symbols)})


def without_constant(product: sp.Expr, symbols: Sequence[sp.Symbol]) -> sp.Expr:
    """The product without its factors that are free of the symbols, those inside an exponential too."""
    factors = []
    for factor in sp.Mul.make_args(product):
        if isinstance(factor, sp.exp):
            factor = sp.exp(factor.exp.as_independent(*symbols, as_Add=True)[1]) if symbols else factor
        if factor.has(*symbols):
            factors.append(factor)
    return sp.Mul(*factors)


def solve_for(symbol: sp.Symbol, expr: sp.Expr, value: sp.Expr) -> sp.Expr | None:
    """The solution of expr = value, found by undoing one operation at a time. Roots are the positive ones."""
    if expr == symbol:
        return value
    if expr.is_Add or expr.is_Mul:
        constant, rest = expr.as_independent(symbol, as_Add=expr.is_Add)
        if rest != expr:
            return solve_for(symbol, rest, value - constant if expr.is_Add else value / constant)
        if expr.is_Add and expr.has(sp.log) and not (plain := exponential(expr)).has(sp.log, sp.exp):
            return solve_for(symbol, plain, sp.exp(value))
        inner, stand_in = [part for part in expr.atoms(sp.Function) if part.has(symbol)], sp.Dummy()
        if len(inner) == 1 and not (outer := expr.xreplace({inner[0]: stand_in})).has(symbol):  # as in the logistic
            middle = solve_for(stand_in, outer, value)
            return None if middle is None else solve_for(symbol, inner[0], middle)
        top, bottom = sp.cancel(expr).as_numer_denom()
        offset, term = sp.expand(top - value * bottom).as_independent(symbol, as_Add=True)
        slope = sp.expand(term / symbol)
        return None if slope.has(symbol) or slope == 0 else sp.factor(-offset / slope)
    if isinstance(expr, sp.log):
        return solve_for(symbol, expr.args[0], sp.exp(value))
    base, exponent = expr.as_base_exp()
    if exponent != 1 and not exponent.has(symbol):
        return solve_for(symbol, base, value ** (1 / exponent))
    if exponent != 1 and not base.has(symbol):
        return solve_for(symbol, exponent, sp.log(value) / sp.log(base))
    return None


def undoes(outer: sp.Expr, y: sp.Symbol, inner: sp.Expr, x: sp.Symbol, facts: Conditions) -> bool:
    """Whether outer, with inner in place of y, is proved to be x. `solve_for` may have taken the wrong branch."""
    there_and_back = substitute(outer, {y: inner})
    return is_defined(there_and_back, facts) and bool(prove(sp.Eq(there_and_back, x, evaluate=False), facts))


def solve_in_turn(
    equations: Iterable[tuple[sp.Expr, sp.Expr]], unknowns: Iterable[sp.Symbol]
) -> dict[sp.Symbol, sp.Expr] | None:
    """Solve (expression, value) equations, each of which has one unknown left once the earlier ones are solved."""
    pending, wanted = list(equations), set(unknowns)
    found: dict[sp.Symbol, sp.Expr] = {}
    for _ in wanted:
        for expr, value in pending:
            expr = expr.xreplace(found)
            left = expr.free_symbols & wanted
            if len(left) == 1 and (solution := solve_for(next(iter(left)), expr, value)) is not None:
                found[left.pop()] = solution
                break
        else:
            return _solve_linear(pending, wanted)
    return found


def _solve_linear(
    equations: list[tuple[sp.Expr, sp.Expr]], unknowns: set[sp.Symbol]
) -> dict[sp.Symbol, sp.Expr] | None:
    order = list(sp.ordered(unknowns))
    try:
        matrix, side = sp.linear_eq_to_matrix([expr - value for expr, value in equations], order)
        return dict(zip(order, map(compact, matrix.LUsolve(side)), strict=True))
    except (ValueError, NotImplementedError):  # not linear, or without a unique solution
        return None
