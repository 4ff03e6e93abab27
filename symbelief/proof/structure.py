"""Signs that can be read off the form of an expression. This is the cheap first attempt at every inequality."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import sympy as sp

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.conditions import Conditions
from symbelief.exact.enclosure import constant_sign
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.exact.symbols import symbols_of

Signs = frozenset[int]
NEGATIVE, ZERO, POSITIVE = frozenset({-1}), frozenset({0}), frozenset({1})
NONNEGATIVE, NONPOSITIVE, NONZERO = ZERO | POSITIVE, ZERO | NEGATIVE, NEGATIVE | POSITIVE
ANY = NONZERO | ZERO
# The signs of lhs - rhs for which a relation holds.
HOLDS_FOR = {"<": NEGATIVE, "<=": NONPOSITIVE, "==": ZERO, "!=": NONZERO, ">=": NONNEGATIVE, ">": POSITIVE}
CHAINED_FACTS = 2
MAX_CHAINED_TERMS = 6


@lru_cache(maxsize=8192)
def has_infinite_part(expr: sp.Basic) -> bool:
    """Whether an infinity is among the operands. The limit of an integral or a sum does not count."""
    if isinstance(expr, sp.Piecewise):
        return any(has_infinite_part(value) for value, _ in expr.args)
    if expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Function or isinstance(expr, sp.Min | sp.Max):
        return any(map(has_infinite_part, expr.args))
    return expr in INFINITIES


def difference(relation: sp.Rel) -> sp.Expr:
    """An expression with the sign of lhs - rhs. A side that is not itself an infinity is finite."""
    if relation.lhs in INFINITIES or relation.rhs in INFINITIES:
        left, right = (sp.sign(side) if side in INFINITIES else sp.S.Zero for side in relation.args)
        return left - right
    return relation.lhs - relation.rhs if relation.rhs != 0 else relation.lhs


def declared_signs(symbol: sp.Symbol) -> Signs:
    """The signs that a symbol's assumptions leave open."""
    excluded = {-1: symbol.is_negative, 0: symbol.is_zero, 1: symbol.is_positive}
    return frozenset(sign for sign, possible in excluded.items() if possible is not False)


def sign_of_constant(value: sp.Expr) -> int | None:
    """The sign of a value without symbols; None if it cannot be certified, or if the value is not a real number."""
    if value.is_Rational:
        return (value.p > 0) - (value.p < 0)
    try:
        return constant_sign(value)
    except (Undecided, InvalidInput):
        return None


def _times(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


def _plus(left: Signs, right: Signs) -> Signs:
    if (1 in left and -1 in right) or (-1 in left and 1 in right):
        return ANY
    return frozenset(a or b for a in left for b in right)


class SignReader:
    """The signs that an expression may take where it is defined and the conditions hold."""

    def __init__(self, given: Iterable[sp.Basic]) -> None:
        self._stated: dict[sp.Expr, Signs] = {}
        self._facts_with_term: dict[sp.Expr, list[tuple[sp.Expr, sp.Expr, Signs]]] = defaultdict(list)
        self._memo: dict[tuple[sp.Expr, int], Signs] = {}
        for condition in given:
            if condition.is_Relational:
                self._learn(difference(condition), HOLDS_FOR[condition.rel_op])

    def _learn(self, fact: sp.Expr, signs: Signs) -> None:
        self._stated[fact] = signs = signs & self._stated.get(fact, ANY)
        self._stated[-fact] = _times(signs, NEGATIVE)
        for coefficient, term in (part.as_coeff_Mul() for part in sp.Add.make_args(fact)):
            if not term.is_Number:
                self._facts_with_term[term].append((coefficient, fact, signs))

    def __call__(self, expr: sp.Expr, depth: int = CHAINED_FACTS) -> Signs:
        if (expr, depth) not in self._memo:
            signs = self._by_form(expr, depth) & self._stated.get(expr, ANY)
            if len(signs) > 1 and depth:
                signs &= self._by_facts(expr, depth)
            self._memo[expr, depth] = signs
        return self._memo[expr, depth]

    def _by_facts(self, expr: sp.Expr, depth: int) -> Signs:
        """Write the expression as a multiple of a fact plus a rest: n - y + 1 is (n - y) + 1."""
        signs, parts = ANY, sp.Add.make_args(expr)
        for coefficient, term in (part.as_coeff_Mul() for part in parts if len(parts) <= MAX_CHAINED_TERMS):
            for in_fact, fact, fact_signs in self._facts_with_term.get(term, ())[:MAX_CHAINED_TERMS]:
                ratio = coefficient / in_fact
                signs &= _plus(_times(self(ratio, 0), fact_signs), self(expr - ratio * fact, depth - 1))
                if len(signs) <= 1:
                    return signs
        return signs

    def _by_form(self, expr: sp.Expr, depth: int) -> Signs:
        if expr.is_Symbol:
            return declared_signs(expr)
        if expr in INFINITIES:
            return POSITIVE if expr is sp.oo else NEGATIVE
        if expr.is_Rational or not symbols_of(expr):
            sign = sign_of_constant(expr)
            return ANY if sign is None else frozenset({sign})
        if expr.is_Add or expr.is_Mul:
            signs, operation = (ZERO, _plus) if expr.is_Add else (POSITIVE, _times)
            for arg in expr.args:
                signs = operation(signs, self(arg, depth))
            return signs
        return self._of_power(expr.base, expr.exp, depth) if expr.is_Pow else self._of_function(expr, depth)

    def _of_power(self, base: sp.Expr, exponent: sp.Expr, depth: int) -> Signs:
        of_base, of_exponent = self(base, depth), self(exponent, depth)
        signs = POSITIVE if 1 in of_base or (0 in of_base and 0 in of_exponent) else frozenset()
        if 0 in of_base and 1 in of_exponent:
            signs |= ZERO
        if -1 in of_base and exponent.is_integer is not False:
            signs |= POSITIVE if exponent.is_even else NEGATIVE if exponent.is_odd else NONZERO
        return signs or ANY

    def _of_function(self, expr: sp.Expr, depth: int) -> Signs:
        args = expr.args
        match expr:
            case sp.exp():
                return POSITIVE
            case sp.log():
                return self(args[0] - 1, depth)
            case sp.Abs():
                return _times(POSITIVE, frozenset(abs(sign) for sign in self(args[0], depth)))
            case sp.erf() | sp.sign() | sp.atan():
                return self(args[0], depth)
            case sp.gamma() | sp.beta():
                return POSITIVE if all(self(arg, depth) <= NONNEGATIVE for arg in args) else ANY
            case sp.factorial():
                return POSITIVE if self(args[0] + 1, depth) <= NONNEGATIVE else NONZERO
            case sp.binomial():
                shapes = (args[0] + 1, args[1] + 1, args[0] - args[1] + 1)
                return POSITIVE if all(self(shape, depth) == POSITIVE for shape in shapes) else ANY
            case BetaCDF() | GammaCDF():
                return NONNEGATIVE
            case sp.Max() | sp.Min():
                pick, each = max if isinstance(expr, sp.Max) else min, [self(arg, depth) or ANY for arg in args]
                return frozenset(range(pick(map(min, each)), pick(map(max, each)) + 1))
        return ANY


@lru_cache(maxsize=256)
def sign_reader(given: Conditions) -> SignReader:
    """One reader, with its memory, for each tuple of conditions."""
    return SignReader(given)
