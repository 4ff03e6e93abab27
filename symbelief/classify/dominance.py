"""Credal dominance of one class over another, in exact arithmetic or with symbols."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import flint
import sympy as sp

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.enclosure import constant_sign, enclose
from symbelief.exact.numbers import Number, number
from symbelief.exact.rings import as_fmpq
from symbelief.imprecise.formulas import idm_bounds
from symbelief.models.sample import as_vector
from symbelief.optimize import infimum
from symbelief.proof.signs import decide

KINDS = ("local", "global")
TIE_DIGITS = 200
X = sp.Dummy("x")


class Counts(NamedTuple):
    """How often one value was seen in the first class and in the second, each out of a total."""

    first: Any
    first_total: Any
    second: Any
    second_total: Any

    def lower(self, strength: Any) -> Any:
        return idm_bounds(self.first, self.first_total, strength)[0]

    def upper(self, strength: Any) -> Any:
        return idm_bounds(self.second, self.second_total, strength)[1]


@dataclass(frozen=True)
class Contest:
    """All that decides whether the first class dominates the second at one row."""

    s: sp.Expr
    classes: Counts
    discrete: Sequence[Sequence[Counts]]  # for each attribute, its value, or all the values that a gap may hide
    lower: sp.Expr  # the product of the other attributes' lower predictives in the first class
    upper: sp.Expr  # and of their upper ones in the second
    shared: tuple[sp.Expr, sp.Expr] | None = None  # for the global test: the range of either class's prior weight

    def margin(self) -> sp.Expr:
        """Positive exactly if the first class dominates."""
        if self.shared is None:
            factors = [self.classes, *(_worst(options, self.s) for options in self.discrete)]
            return sp.Mul(self.lower, *(each.lower(self.s) for each in factors)) - sp.Mul(
                self.upper, *(each.upper(self.s) for each in factors)
            )
        least = (
            ratio.xreplace({X: lo}) if lo == hi else infimum(ratio, {X: sp.Interval.open(lo, hi)}).value
            for ratio, lo, hi in self._ratios(*self.shared)
        )
        return sp.Min(*least) * self.lower / self.upper - 1

    def is_won(self) -> bool:
        if self.shared is None:
            if (sign := constant_sign(self.margin())) is not None:
                return sign > 0
        elif self.lower == 0 or self.upper in (0, sp.oo):
            return self.lower != 0 and self.upper == 0 and all(ratio != 0 for ratio, *_ in self._ratios(*self.shared))
        else:
            ratios = list(self._ratios(*self.shared))
            ends = dict.fromkeys(enclose(self.lower / self.upper, TIE_DIGITS))
            answers = {all(_exceeds_one(scale * ratio, lo, hi) for ratio, lo, hi in ratios) for scale in ends}
            if len(answers) == 1:
                return answers.pop()
        raise Undecided("two classes are too close to be proved tied or apart; change s by a little")

    def _ratios(self, least: sp.Expr, most: sp.Expr) -> Iterator[tuple[sp.Expr, sp.Expr, sp.Expr]]:
        """The odds as a function of the second class's prior weight X, on stretches where they have one formula."""
        crossings = {
            (a.first * b.second - b.first * a.second) / (b.first - a.first)
            for options in self.discrete
            for a, b in combinations(options, 2)
            if a.first != b.first
        }
        rest = least + most - X
        first, second = self.classes.first + rest, self.classes.second + X
        for lo, hi in pairwise([least, *sorted(x for x in crossings if least < x < most), most]):
            factors = [_worst(options, (lo + hi) / 2) for options in self.discrete]
            yield sp.Mul(first, 1 / second, *(each.lower(rest) / each.upper(X) for each in factors)), lo, hi


def _worst(options: Sequence[Counts], strength: sp.Expr) -> Counts:
    return options[0] if len(options) == 1 else min(options, key=lambda each: each.first / each.upper(strength))


def _exceeds_one(ratio: sp.Expr, lo: sp.Rational, hi: sp.Rational) -> bool:
    """Whether a product of powers of linear factors stays above 1, limits at the ends included."""
    sides = [flint.fmpq_poly([1]), flint.fmpq_poly([1])]
    for factor in sp.Mul.make_args(ratio):
        base, exponent = (factor, 1) if factor.is_Rational else factor.as_base_exp()
        line = flint.fmpq_poly([as_fmpq(base.coeff(X, 0)), as_fmpq(base.coeff(X, 1))])
        sides[bool(exponent < 0)] *= line ** abs(int(exponent))
    excess = (sides[0] - sides[1]).numer()
    if excess(as_fmpq(lo)) <= 0 or excess(as_fmpq(hi)) <= 0:
        return False
    return not sp.Poly([int(each) for each in reversed(excess.coeffs())], X).intervals(inf=lo, sup=hi)


def credal_dominance(
    classes: tuple[Number, Number],
    counts: Iterable[tuple[Number, Number]] = (),
    *,
    s: Number = 2,
    dominance: str = "local",
    bounds: Iterable[tuple[Number, Number]] = (),
) -> sp.Basic:
    """The condition under which the first of two classes dominates the second. Any number may be a symbol.

    ``classes`` holds their counts. ``counts`` holds, for each discrete attribute, their counts of the observed value.
    ``bounds`` holds, for each other attribute, its lower predictive in the first class and its upper one in the second.

    >>> credal_dominance((8, 2), [(6, 0)], s=2), credal_dominance((8, 2), [(2, 0)], s=2)
    (True, False)
    """
    check_kind(dominance)
    s = number(s, "s")
    first, second = as_vector(classes, 2, "the class counts")
    factors = [Counts(a, first, b, second) for a, b in (as_vector(each, 2, "the counts of a value") for each in counts)]
    for each in factors or [Counts(0, first, 0, second)]:
        if (
            decide(sp.And(s > 0, each.first >= 0, each.first <= first, each.second >= 0, each.second <= second))
            is False
        ):
            raise InvalidInput("s must be positive, and each count must lie between 0 and the count of its class")
    others = [as_vector(each, 2, "the bounds of an attribute") for each in bounds]
    contest = Contest(
        s,
        Counts(first, first + second, second, first + second),
        [[each] for each in factors],
        sp.Mul(*(lower for lower, _ in others)),
        sp.Mul(*(upper for _, upper in others)),
        (sp.S.Zero, s) if dominance == "global" else None,
    )
    symbolic = sp.Tuple(s, first, second, *factors, *others).free_symbols
    return contest.margin() > 0 if symbolic else sp.S(contest.is_won())


def check_kind(dominance: str) -> None:
    if dominance not in KINDS:
        raise InvalidInput(f"dominance must be 'local' or 'global', not {dominance!r}")
