"""Sums, products, fractions and powers as boxes."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import sympy as sp

from symbelief.notation import arrange, boxes, decimals, forms
from symbelief.notation.arrange import Factor
from symbelief.notation.boxes import GAP, MINUS, OPERATOR, PRODUCT, SUM, Box, at_least, join, row, sign

if TYPE_CHECKING:
    from symbelief.notation.printer import Printer

_MAX_UNBROKEN = 10**10


def _natural(value: int, show: "Printer") -> Box:
    digits = decimals.all_digits(value)
    box = Box(digits, digits, 0.5 * len(digits))
    if show.target == "document" and box.width > show.width / 2:
        groups = (digits[start : start + 10] for start in range(0, len(digits), 10))
        box = join(GAP, (Box(group, group, 0.5 * len(group)) for group in groups))
    return box


def rational(value: sp.Rational, show: "Printer") -> Box:
    p, q = abs(value.p), value.q
    if q == 1:
        box = _natural(p, show)
    elif show.small or max(p, q) >= _MAX_UNBROKEN:
        box = _over(_natural(p, show), _natural(q, show), show)
    else:  # most cells of a large table
        box = Box(rf"\frac{{{p}}}{{{q}}}", f"{p}/{q}", 0.5 * len(str(max(p, q))) + 0.3, 2, PRODUCT)
    return row([MINUS, box], SUM) if value.p < 0 else box


def _over(top: Box, bottom: Box, show: "Printer") -> Box:
    return boxes.slash(top, bottom) if show.small else boxes.fraction(top, bottom)


def total(expr: sp.Add, show: "Printer") -> Box:
    terms = arrange.ordered_terms(expr)
    constants = [term for term in terms if term.is_number]
    if 1 < len(constants) < len(terms) and show.rounds(constant := sp.Add(*constants)):
        terms = [*(term for term in terms if not term.is_number), constant]  # rounded apart, they might cancel
    first, *rest = terms
    pieces = [at_least(OPERATOR, show(first)) if first.is_Add else show(first)]
    for term in rest:
        negative = arrange.is_negative(term)
        turned, box = _unsigned(show(arrange.negated(term) if negative else term))
        pieces += [sign("-" if negative != turned else "+"), at_least(OPERATOR, box)]
    return row(pieces, SUM)


def _unsigned(box: Box) -> tuple[bool, Box]:
    """Whether a box was rounded and came out negative, and the box without that sign."""
    negative = box.rounded and box.pieces[:1] == (MINUS,)
    return negative, box.pieces[1] if negative else box


def product(expr: sp.Expr, show: "Printer") -> Box:
    negative = arrange.is_negative(expr)
    factors = arrange.factors_of(expr)
    if negative:
        factors[:1] = [] if factors[0][0] == -1 else [(-factors[0][0], sp.S.One)]
    factors = show.definitions.apply_to_factors(factors)
    if negative and (turned := arrange.absorb_minus(factors)):
        negative, factors = False, turned
    factors = _with_coefficient(factors, show)
    if factors and factors[0][1] == 1 and factors[0][0].is_number and _unsigned(show(factors[0][0]))[0]:
        negative, factors[0] = not negative, (-factors[0][0], sp.S.One)
    box = _quotient(factors, show)
    return row([MINUS, at_least(OPERATOR, box)], SUM) if negative else box


def _with_coefficient(factors: list[Factor], show: "Printer") -> list[Factor]:
    """The factors in order. Constants to be rounded become one; an exact fraction becomes its two parts."""
    constants = [factor for factor in factors if factor[0].is_number and factor[1].is_number]
    if 0 < len(constants) < len(factors):
        coefficient = sp.Mul(*(sp.Pow(*factor, evaluate=factor[1] == 1) for factor in constants), evaluate=False)
        if show.rounds(coefficient):
            rest = [factor for factor in factors if factor not in constants]
            return [(coefficient, sp.S.One), *arrange.ordered_factors(rest)]
    (first, exponent), *rest = factors
    written_out = any(_is_worked_number(*factor) for factor in rest)
    if first.is_Rational and exponent == 1 and not written_out and not show.rounds(first):
        parts = (sp.Integer(first.p), sp.S.One), (sp.Integer(first.q), sp.S.NegativeOne)
        factors = [*(part for part in parts if part[0] != 1), *rest]
    return arrange.ordered_factors(arrange.under_one_root(factors))


def _is_worked_number(base: sp.Expr, exponent: sp.Expr) -> bool:
    """Whether a factor is plain arithmetic, which SymPy leaves undone only when a step wants to show it."""
    return exponent.is_Integer and all(term.is_Rational for term in sp.Add.make_args(base))


def _quotient(factors: list[Factor], show: "Printer") -> Box:
    top, bottom = arrange.split_fraction(factors)
    if not bottom:
        return _factors(top, show)
    behind = [factor for factor in top if forms.stands_apart(factor[0], show)]
    if all(any(isinstance(base, sp.gamma) for base, _ in side) for side in (top, bottom)):  # a normalising constant
        behind = [factor for factor in top if factor in behind or not factor[1].is_Number or factor[0].func is sp.exp]
    above = [factor for factor in top if factor not in behind]
    inner = show.slashed if all(_is_worked_number(*factor) for factor in factors) else show
    quotient = _over(_factors(above, inner), _factors(bottom, inner), show)
    return _juxtapose([quotient, *(_power(*factor, show) for factor in behind)])


def _factors(factors: Sequence[Factor], show: "Printer") -> Box:
    return _juxtapose([_power(*factor, show) for factor in factors]) if factors else _natural(1, show)


def _power(base: sp.Expr, exponent: sp.Expr, show: "Printer") -> Box:
    box = show(base)
    if exponent is sp.S.One:
        return box
    if exponent is sp.S.Half and box.width < 0.7 * show.width:  # a root sign cannot be broken
        return Box(rf"\sqrt{{{box.tex}}}", f"sqrt({box.plain})", box.width + 1.1, box.height, rounded=box.rounded)
    return boxes.superscript(box, show.script(exponent))


def _juxtapose(factors: list[Box]) -> Box:
    if len(factors) == 1:
        return factors[0]
    factors = [*map(_before_a_factor, factors[:-1]), at_least(OPERATOR, factors[-1])]
    pieces = factors[:1]
    for before, after in pairwise(factors):
        pieces += [_times(before, after)._replace(lead=r"\times "), after]
    return row(pieces, min(PRODUCT, factors[-1].level))


def _before_a_factor(box: Box) -> Box:
    """A fraction that is broken at a slash needs brackets, or the next factor would join its denominator."""
    if box.level == PRODUCT and box.tex.startswith(r"\frac") and box.pieces:
        return box._replace(pieces=boxes.fence(box).pieces)
    return at_least(PRODUCT, box)


def _times(before: Box, after: Box) -> Box:
    """A dot only where two factors would run together."""
    if re.match(r"\d|\\frac", after.tex) or ("/" in before.tex and before.level == PRODUCT and before.height == 1):
        return Box(r" \cdot ", "*", 0.8)
    if after.tex.startswith((r"\text", r"\mathrm", r"\Gamma(")) or before.tex.startswith((r"\text", r"\Gamma(")):
        return Box(r" \, ", "*", 0.2)
    return Box(" ", "*", 0.1)
