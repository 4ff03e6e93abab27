"""Closed forms of integrals and sums of the kernels of statistics, with the conditions under which they converge."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import TooLarge
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, flattened
from symbelief.exact.domains import between, compared, is_whole
from symbelief.exact.numbers import INFINITIES, is_undefined
from symbelief.exact.powers import substitute
from symbelief.proof.integrals import kernel_integral
from symbelief.proof.products import NoKernel, Setting, tidy
from symbelief.proof.rational import coefficients
from symbelief.proof.refine import refine
from symbelief.proof.signs import has_sign
from symbelief.proof.sums import add_up
from symbelief.proof.terms import Term, split_terms

# Intervals for the variables, outermost first, or the symbols of a simplex.
Domain = Mapping[sp.Symbol, sp.Set] | Sequence[sp.Symbol]
Closed = tuple[sp.Expr, Conditions]
FEW_TERMS = 30
MAX_LISTED_TERMS = 5000


def closed_integral(f: sp.Expr, domain: Domain, given: Iterable[Boolean] = ()) -> sp.Expr | None:
    """The integral in closed form; None if no kernel fits, or if ``given`` does not prove that it converges.

    ``domain`` maps each variable to an interval or a union of intervals, whose ends may hold the variables before it.
    A sequence of symbols stands for the simplex on which they add up to 1, measured on all but the last.
    Conditions in ``given`` that mention the variables are ignored.

    >>> t, a = sp.Symbol("t"), sp.Symbol("a", positive=True)
    >>> closed_integral(t ** (a - 1) * (1 - t), {t: sp.Interval(0, 1)})
    1/(a*(a + 1))
    """
    found = conditional_integral(f, domain, given)
    return found[0] if found and not found[1] else None


def conditional_integral(f: sp.Expr, domain: Domain, given: Iterable[Boolean] = ()) -> Closed | None:
    """Like `closed_integral`, with the further conditions without which the integral diverges."""
    f, variables, given = sp.sympify(f, strict=True), list(domain), tuple(given)
    if not isinstance(domain, Mapping):
        return _closed(partial(_over_simplex, f, variables), variables, given)
    found = _closed(partial(_over_box, f, domain), variables, given)
    if found is None and len(domain) > 1 and _may_reverse(f, domain, given):
        return _closed(partial(_over_box, f, dict(reversed(list(domain.items())))), variables, given)
    return found


def _may_reverse(f: sp.Expr, domain: Mapping[sp.Symbol, sp.Set], given: Conditions) -> bool:
    """Infinite parts could cancel, unless each term keeps its sign in the variables that would be integrated first."""
    if any(space.free_symbols & set(domain) for space in domain.values()):
        return False
    spans = {x: span for x, span in domain.items() if span.is_Interval}
    inside = [*given, *(part for x, span in spans.items() for part in between(x, span.start, span.end))]
    parts = [term.as_independent(*list(domain)[:-1], as_Add=False)[1] for term in sp.Add.make_args(f)]
    return all(has_sign(part, ">=", inside) or has_sign(part, "<=", inside) for part in parts)


def conditional_sum(f: sp.Expr, k: sp.Symbol, lo: sp.Expr, hi: sp.Expr, given: Iterable[Boolean] = ()) -> Closed | None:
    """The sum over k = lo, ..., hi in closed form, with the conditions without which it diverges; or None.

    The `range_conditions` are taken to hold.

    >>> k, n, p = sp.symbols("k n p")
    >>> conditional_sum(k * sp.binomial(n, k) * p**k * (1 - p) ** (n - k), k, 0, n)
    (n*p, ())
    """
    f, lo, hi = (sp.sympify(value, strict=True) for value in (f, lo, hi))
    return _closed(partial(_over_range, f, k, lo, hi), [k], given)


def range_conditions(lo: sp.Expr, hi: sp.Expr) -> Conditions:
    """What the limits of a sum imply: a whole number of terms. A sum from 1 to n may be empty, one from 0 to n not."""
    return () if hi in INFINITIES else (is_whole(hi - lo), compared(hi, ">=", lo if lo == 0 else lo - 1))


def _closed(route: Callable[[Setting], sp.Expr], bound: list[sp.Symbol], given: Iterable[Boolean]) -> Closed | None:
    setting = Setting(condition for condition in flattened(given) if not condition.has_free(*bound))
    try:
        value = route(setting)
    except (NoKernel, TooLarge, ZeroDivisionError):
        return None
    if is_undefined(value) or any(need.has_free(*bound) for need in setting.needs):
        return None
    return value, tuple(dict.fromkeys(compared(compact(need), ">") for need in setting.needs))


def _over_box(f: sp.Expr, domain: Mapping[sp.Symbol, sp.Set], setting: Setting) -> sp.Expr:
    if not domain:
        return f
    (x, space), *inner = domain.items()
    total = sp.S.Zero
    spans = [part for part in (space.args if space.is_Union else [space]) if not (part.is_FiniteSet or part.is_empty)]
    if not all(span.is_Interval for span in spans):
        raise NoKernel
    for before, after in pairwise(spans):
        setting.require(after.start - before.end, ">=")
    for lo, hi in ((span.start, span.end) for span in spans):
        ordered = sp.true if lo in INFINITIES or hi in INFINITIES else refine(compared(lo, "<=", hi), setting.given)
        if ordered is not sp.false:
            integrand = _over_box(f, dict(inner), setting.within(*between(x, lo, hi)))
            value = _integrate_on_any_scale(integrand, x, lo, hi, setting.within(ordered))
            total += sp.Piecewise((value, ordered), (0, True))
    return total


def _integrate_on_any_scale(f: sp.Expr, x: sp.Symbol, lo: sp.Expr, hi: sp.Expr, setting: Setting) -> sp.Expr:
    """In x itself, or else in exp(x) or log(x), as for a natural parameter or a log-normal density."""
    known = len(setting.needs)
    try:
        return kernel_integral(f, x, lo, hi, setting)
    except NoKernel:
        del setting.needs[known:]
    if f.has(sp.log(x)) and setting.knows(lo, ">="):
        u = sp.Dummy("u", real=True)
        start = -sp.oo if lo == 0 else sp.log(lo)
        setting.require(sp.S.One if lo == 0 else lo, ">")
        return kernel_integral(f.xreplace({x: sp.exp(u)}) * sp.exp(u), u, start, sp.log(hi), setting)
    u = sp.Dummy("u", positive=True)

    def in_u(exponent: sp.Expr) -> sp.Expr:
        slope = sp.expand_mul(exponent).coeff(x)
        return u**slope * sp.exp(sp.expand_mul(exponent - slope * x))

    if (changed := f.replace(sp.exp, in_u)).has_free(x):
        raise NoKernel
    return kernel_integral(changed / u, u, sp.exp(lo), sp.exp(hi), setting)


def _over_simplex(f: sp.Expr, chances: Sequence[sp.Symbol], setting: Setting) -> sp.Expr:
    inside = setting.within(*(compared(chance, ">") for chance in chances))
    try:
        monomials: list[tuple[sp.Expr, tuple[sp.Expr, ...]]] = [(f, ())]
        for chance in chances:
            monomials = [
                (constant, (*shapes, shape))
                for rest, shapes in monomials
                for term in split_terms(rest, chance, inside)
                for constant, shape in _monomials(term, chance)
            ]
    except NoKernel:
        free = chances[:-1]
        box = {x: sp.Interval(0, 1 - sp.Add(*free[:i])) for i, x in enumerate(free)}
        return _over_box(f.xreplace({chances[-1]: 1 - sp.Add(*free)}), box, setting)
    for shape in dict.fromkeys(shape for _, shapes in monomials for shape in shapes):
        setting.positive(shape, or_diverges=len(monomials) == 1)
    return compact(
        sp.Add(*(tidy(setting, constant, above=shapes, below=[sp.Add(*shapes)]) for constant, shapes in monomials))
    )


def _monomials(term: Term, x: sp.Symbol) -> list[tuple[sp.Expr, sp.Expr]]:
    """The term as a sum of constant * x ** (shape - 1)."""
    weights = coefficients(sp.Mul(*(base**exponent for base, exponent in term.powers.items() if base != x)), x)
    if weights is None or term.others or term.natural != 0:
        raise NoKernel
    return [(term.constant * c, term.powers.get(x, sp.S.Zero) + j + 1) for j, c in enumerate(weights) if c != 0]


def _over_range(f: sp.Expr, k: sp.Symbol, lo: sp.Expr, hi: sp.Expr, setting: Setting) -> sp.Expr:
    if lo in INFINITIES:
        raise NoKernel
    count, setting = hi - lo + 1, setting.within(*range_conditions(lo, hi))
    if count.is_Number and sp.false in setting.given:
        raise NoKernel
    if not (count.is_Integer and count <= FEW_TERMS):
        try:
            return add_up(f, k, lo, hi, setting)
        except NoKernel:
            if not (count.is_Integer and count <= MAX_LISTED_TERMS):
                raise
    return compact(sp.Add(*(substitute(f, {k: lo + i}) for i in range(count))))
