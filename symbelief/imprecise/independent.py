"""The probability of an event in independent Beta or Gamma variables, as an integral over one of them.

Each inequality may hold that one variable, the pivot, and one other, in which it is linear. Given the pivot, the event
is a union of boxes, whose arrangement changes at finitely many of its values.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from math import comb, factorial, prod
from typing import Any, TypeVar

import sympy as sp
from flint import fmpq, fmpq_poly
from sympy.logic.boolalg import Boolean

from symbelief.exact.conditions import Conditions
from symbelief.exact.implicit import ImplicitIntegral
from symbelief.exact.powers import power, substitute
from symbelief.exact.rings import as_fmpq, as_sympy
from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.optimize.inverse import real_roots
from symbelief.optimize.linear import dot
from symbelief.optimize.spans import Span
from symbelief.proof.signs import has_sign

MAX_EXACT_DEGREE = 2_000  # beyond it the fraction has thousands of digits, and a certified integral serves better
Shapes = tuple[sp.Expr, ...]  # two of a Beta law, or one of a Gamma law
Laws = Mapping[sp.Symbol, Shapes]
Key = TypeVar("Key")


@dataclass(frozen=True)
class Inequalities:
    """A formula in Boolean symbols, each of which says that its gap is positive. None of them is negated at first."""

    formula: Boolean
    gaps: dict[sp.Symbol, sp.Expr]

    @staticmethod
    def of(event: sp.Basic) -> "Inequalities | None":
        event = event.replace(lambda part: part.is_Relational, _spread).to_nnf(simplify=False)
        names = {relation: sp.Dummy() for relation in sp.ordered(event.atoms(sp.Rel))}
        formula = event.xreplace(names)
        if any(r.rel_op in ("==", "!=") for r in names) or formula.has(sp.Not, sp.Contains) or not names:
            return None
        return Inequalities(formula, {name: relation.gts - relation.lts for relation, name in names.items()})

    def mapped(self, change: Callable[[sp.Expr], sp.Expr]) -> "Inequalities":
        """The event with other gaps. Those that have become numbers are settled."""
        gaps = {name: change(gap) for name, gap in self.gaps.items()}
        formula = self.formula.xreplace({name: gap > 0 for name, gap in gaps.items() if gap.is_number})
        return Inequalities(formula, {name: gap for name, gap in gaps.items() if formula.has(name)})

    def negated(self) -> "Inequalities":
        return replace(self, formula=~self.formula)


def _spread(relation: sp.Rel) -> Boolean:
    """A comparison with a Max or a Min, as one with each of its terms."""
    kinks = [side for side in relation.args if isinstance(side, sp.Max | sp.Min)]
    if not kinks or relation.rel_op in ("==", "!="):
        return relation
    parts = (
        _spread(relation.func(*(term if side is kinks[0] else side for side in relation.args)))
        for term in kinks[0].args
    )
    return sp.Or(*parts) if (kinks[0] == relation.gts) == isinstance(kinks[0], sp.Max) else sp.And(*parts)


def by_empty_shapes(
    value: Callable[[set[Key]], sp.Expr | None], shapes: Mapping[Key, sp.Expr], given: Conditions
) -> sp.Expr | None:
    """A value that depends on which shapes are 0, with a case for each one that may or may not be."""
    key = next((key for key, shape in shapes.items() if shape != 0 and not has_sign(shape, ">", given)), None)
    if key is None:
        return value({key for key, shape in shapes.items() if shape == 0})
    empty, filled = (by_empty_shapes(value, {**shapes, key: shape}, given) for shape in (sp.S.Zero, sp.S.One))
    return None if None in (empty, filled) else sp.Piecewise((empty, sp.Eq(shapes[key], 0)), (filled, True))


def probability(event: Inequalities, laws: Laws) -> sp.Expr | None:
    """None unless the gaps are polynomials with rational coefficients, and have a pivot. Shapes must be positive."""
    if not (event := event.mapped(sp.expand)).gaps:
        return sp.Integer(bool(event.formula))
    polynomials = [gap.as_poly(*laws) for gap in event.gaps.values()]
    if not all(p is not None and (p.domain.is_ZZ or p.domain.is_QQ) for p in polynomials):
        return None
    for x in laws:
        if all(sum(p.degree(y) for y in laws if y != x) <= 1 for p in polynomials):
            points = _breaks(event, x, laws)
            return None if points is None else sp.Add(*(_on_piece(event, x, Span(*s), laws) for s in pairwise(points)))
    return None


def _law(shapes: Shapes) -> Any:
    return BetaCDF if len(shapes) == 2 else GammaCDF


def _top(shapes: Shapes) -> sp.Expr:
    return sp.S.One if len(shapes) == 2 else sp.oo


def _thresholds(event: Inequalities, y: sp.Symbol) -> list[sp.Expr]:
    """The values of y at which a gap changes sign, in terms of the pivot."""
    return [sp.cancel(-gap.xreplace({y: sp.S.Zero}) / gap.diff(y)) for gap in event.gaps.values() if gap.has(y)]


def _breaks(event: Inequalities, x: sp.Symbol, laws: Laws) -> list[sp.Expr] | None:
    """The ends of the pivot's range, and the points between at which the boxes may be rearranged."""
    critical = [gap for gap in event.gaps.values() if gap.free_symbols == {x}]
    for y in laws.keys() - {x}:
        critical += [gap.diff(y) for gap in event.gaps.values()]
        levels = {*_thresholds(event, y), sp.S.Zero, _top(laws[y])} - {sp.oo}
        critical += [sp.numer(sp.cancel(a - b)) for a, b in combinations(levels, 2)]
    found = [real_roots(polynomial, x) for polynomial in critical if polynomial.has(x)]
    if None in found:
        return None
    top = _top(laws[x])
    return sorted({sp.S.Zero, top, *(root for each in found if each for root in each[1] if 0 < root < top)})


def _on_piece(event: Inequalities, x: sp.Symbol, piece: Span, laws: Laws) -> sp.Expr:
    """The probability that the event holds and the pivot lies between two neighbouring breaks."""
    at = {x: piece.sample()}
    tails: dict[tuple[sp.Symbol, sp.Expr], sp.Symbol] = {}  # a name for the chance that each y is below each threshold

    def conditional(rest: Inequalities) -> sp.Expr:
        y = next((y for y in laws if any(gap.has(y) for gap in rest.gaps.values())), None)
        if y is None:
            return sp.Integer(bool(rest.formula))
        top = _top(laws[y])
        inside = {t.xreplace(at): t for t in _thresholds(event, y) if 0 < t.xreplace(at) < top}
        cdf = {0: 0, top: 1} | {value: tails.setdefault((y, t), sp.Dummy()) for value, t in inside.items()}
        cells = ((cdf[b] - cdf[a], {y: Span(sp.S(a), b).sample()}) for a, b in pairwise(sorted(cdf)))
        return sp.Add(*(weight * conditional(_fixed(rest, inner)) for weight, inner in cells))

    chance, shapes = conditional(_fixed(event, at)), laws[x]
    cdfs = {name: _law(laws[y])(*laws[y], t, evaluate=False) for (y, t), name in tails.items() if chance.has(name)}
    if not any(cdf.has(x) for cdf in cdfs.values()):
        return chance.xreplace(cdfs).doit() * (_law(shapes)(*shapes, piece.hi) - _law(shapes)(*shapes, piece.lo))
    whole = [shape for cdf in cdfs.values() for shape in cdf.args[:-1]]
    if all(shape.is_Integer for shape in whole) and sum(whole) <= MAX_EXACT_DEGREE:
        integrate = _of_beta if len(shapes) == 2 else _of_gamma
        if (exact := integrate(sp.Poly(chance, *cdfs), list(cdfs.values()), x, piece, shapes)) is not None:
            return exact
    f = _law(shapes).density(*shapes, x) * chance.xreplace(cdfs)
    if piece[:2] == (0, sp.oo) and all(shape.is_Rational for shape in (*shapes, *whole)):
        unit = sp.ceiling(max(*shapes, *whole))  # a half-line is cut at 1, which should not lie far out in a tail
        f = unit * substitute(f, {x: unit * x})
    return _integral(f, x, piece)


def _integral(f: sp.Expr, x: sp.Symbol, piece: Span) -> sp.Expr:
    """The integral, with no distribution function taken close to 1 at an end, where its digits would cancel."""
    ends = {cdf: {cdf.args[2].xreplace({x: end}) for end in piece[:2]} for cdf in f.atoms(BetaCDF)}
    if any(values == {0, 1} for values in ends.values()):
        return _integral(f, x, piece._replace(hi=piece.sample())) + _integral(f, x, piece._replace(lo=piece.sample()))
    mirrored = {
        cdf: 1 - BetaCDF(cdf.args[1], cdf.args[0], sp.cancel(1 - cdf.args[2]), evaluate=False)
        for cdf, values in ends.items()
        if 1 in values
    }
    return ImplicitIntegral(f.xreplace(mirrored), (x, piece.lo, piece.hi))


def _fixed(event: Inequalities, point: Mapping[sp.Symbol, sp.Expr]) -> Inequalities:
    return event.mapped(lambda gap: sp.expand(gap.xreplace(point)))


def _of_gamma(chance: sp.Poly, cdfs: list[sp.Expr], x: sp.Symbol, piece: Span, shapes: Shapes) -> sp.Expr | None:
    """The integral over all x of a polynomial in P(m, c x), which is 1 less exp(-c x) times a polynomial."""
    (a,), rates = shapes, [cdf.args[1] / x for cdf in cdfs]
    if piece[:2] != (0, sp.oo) or not all(part.is_Rational for part in (a, *rates)):
        return None
    series = [
        fmpq_poly([as_fmpq(rate) ** k / factorial(k) for k in range(int(cdf.args[0]))])
        for cdf, rate in zip(cdfs, rates, strict=True)
    ]
    parts: dict[sp.Expr, fmpq_poly] = defaultdict(fmpq_poly)
    for powers, weight in sp.Poly(chance.as_expr().xreplace({p: 1 - p for p in chance.gens}), *chance.gens).terms():
        parts[1 + dot(rates, powers)] += prod(map(pow, series, powers), start=fmpq_poly([int(weight)]))
    total = sp.S.Zero
    for rate, polynomial in parts.items():
        moments = fmpq(0)
        for k in reversed(range(len(polynomial))):
            moments = polynomial[k] + moments * as_fmpq((a + k) / rate)
        total += as_sympy(moments) * power(rate, -a)
    return total


def _of_beta(chance: sp.Poly, cdfs: list[sp.Expr], x: sp.Symbol, piece: Span, shapes: Shapes) -> sp.Expr | None:
    """The integral of a polynomial in Beta distribution functions, if that makes it one in x."""
    if not all(shape.is_Integer for shape in shapes) or sum(shapes) > MAX_EXACT_DEGREE:
        return None
    if not (piece.lo.is_Rational and piece.hi.is_Rational):
        return None
    a, b = map(int, shapes)
    density = fmpq_poly([0, 1]) ** (a - 1) * fmpq_poly([1, -1]) ** (b - 1) * (a * comb(a + b - 1, a))
    fractions, total = [_binomial_tail(cdf, x) for cdf in cdfs], fmpq_poly()
    for powers, weight in chance.terms():
        above, below = density * int(weight), fmpq_poly([1])
        for (top, bottom), k in zip(fractions, powers, strict=True):
            above, below = above * top**k, below * bottom**k
        quotient, remainder = divmod(above, below)
        if remainder != 0:
            return None
        total += quotient.integral()
    return as_sympy(total(as_fmpq(piece.hi)) - total(as_fmpq(piece.lo)))


def _binomial_tail(cdf: sp.Expr, x: sp.Symbol) -> tuple[fmpq_poly, fmpq_poly]:
    """The numerator and the denominator of I_t(a, b), for a rational function t of x."""
    a, b, t = cdf.args
    hit, whole = (fmpq_poly(list(map(as_fmpq, sp.Poly(part, x).all_coeffs()[::-1]))) for part in sp.fraction(t))
    trials, total, misses = int(a + b - 1), fmpq_poly(), fmpq_poly([1])
    for k in range(int(b)):
        total, misses = total * hit + comb(trials, k) * misses, misses * (whole - hit)
    return total * hit ** int(a), whole**trials
