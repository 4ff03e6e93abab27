"""Signs that can be read off the form of an expression. This is the cheap first attempt at every inequality."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache, reduce

import sympy as sp
from flint import fmpq

from symbelief.exact.enclosure import constant_sign
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.rings import add_terms, as_sympy, linear_terms
from symbelief.exact.special import BetaCDF, GammaCDF
from symbelief.exact.symbols import symbols_of

Signs = frozenset[int]
Terms = dict[sp.Expr, fmpq]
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
    return relation.lhs - relation.rhs if relation.rhs is not sp.S.Zero else relation.lhs


@lru_cache(maxsize=1024)
def declared_signs(symbol: sp.Symbol) -> Signs:
    """The signs that a symbol's assumptions leave open."""
    excluded = {-1: symbol.is_negative, 0: symbol.is_zero, 1: symbol.is_positive}
    return frozenset(sign for sign, possible in excluded.items() if possible is not False)


def settles(signs: Signs, operator: str) -> bool | None:
    """Whether ``value operator 0`` holds for a value with one of these signs; None if that depends on which."""
    return True if signs <= HOLDS_FOR[operator] else None if signs & HOLDS_FOR[operator] else False


def _gap(lhs: sp.Expr, rhs: sp.Expr) -> Terms:
    if lhs in INFINITIES or rhs in INFINITIES:
        return linear_terms(difference(sp.Eq(lhs, rhs, evaluate=False)))
    return add_terms(linear_terms(lhs), linear_terms(rhs), -1)


def _key(terms: Terms) -> frozenset:
    return frozenset((term, int(c.p), int(c.q)) for term, c in terms.items())  # an fmpq is slow to hash


def _of_constant(value: sp.Expr) -> Signs:
    sign = constant_sign(value)
    return ANY if sign is None else frozenset({sign})


def _scaled(signs: Signs, factor: fmpq) -> Signs:
    return signs if factor > 0 else _times(signs, NEGATIVE)


@cache
def _times(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


@cache
def _plus(left: Signs, right: Signs) -> Signs:
    if (1 in left and -1 in right) or (-1 in left and 1 in right):
        return ANY
    return frozenset(a or b for a in left for b in right)


class SignReader:
    """The signs that an expression may take where it is defined and the conditions hold.

    Sums are held as `linear_terms`, because SymPy's own subtraction would take most of the time.
    """

    def __init__(self, given: Iterable[sp.Basic]) -> None:
        self._stated: dict[frozenset, Signs] = {}
        self._facts_with_term: dict[sp.Expr, list[tuple[Terms, Signs]]] = defaultdict(list)
        self._memo: dict[tuple[frozenset, int], Signs] = {}
        for condition in given:
            if condition.is_Relational and not any(map(has_infinite_part, condition.args)):
                self._learn(_gap(*condition.args), HOLDS_FOR[condition.rel_op])

    def _learn(self, fact: Terms, signs: Signs) -> None:
        self._stated[_key(fact)] = signs = signs & self._stated.get(_key(fact), ANY)
        self._stated[_key(add_terms({}, fact, -1))] = _times(signs, NEGATIVE)
        for term in fact:
            if term is not sp.S.One:
                self._facts_with_term[term].append((fact, signs))

    def __call__(self, expr: sp.Expr, depth: int = CHAINED_FACTS) -> Signs:
        return self._of_terms(linear_terms(expr), depth)

    def of_difference(self, lhs: sp.Expr, rhs: sp.Expr, depth: int = CHAINED_FACTS) -> Signs:
        """The signs of lhs - rhs, as for `difference`."""
        return self._of_terms(_gap(lhs, rhs), depth)

    def _of_terms(self, terms: Terms, depth: int) -> Signs:
        key = _key(terms)
        if (signs := self._memo.get((key, depth))) is None:
            signs = self._of_sum(terms, depth) & self._stated.get(key, ANY)
            if len(signs) > 1 and depth:
                signs &= self._by_facts(terms, depth)
            self._memo[key, depth] = signs
        return signs

    def _by_facts(self, terms: Terms, depth: int) -> Signs:
        """Write the sum as a multiple of a fact plus a rest: n - y + 1 is (n - y) + 1."""
        signs = ANY
        for term, coefficient in terms.items() if len(terms) <= MAX_CHAINED_TERMS else ():
            for fact, fact_signs in self._facts_with_term.get(term, ())[:MAX_CHAINED_TERMS]:
                ratio = coefficient / fact[term]
                rest = self._of_terms(add_terms(dict(terms), fact, -ratio), depth - 1)
                signs &= _plus(_scaled(fact_signs, ratio), rest)
                if len(signs) <= 1:
                    return signs
        return signs

    def _of_sum(self, terms: Terms, depth: int) -> Signs:
        if len(terms) > 1 and not any(map(symbols_of, terms)):
            return _of_constant(sp.Add(*(as_sympy(coefficient) * term for term, coefficient in terms.items())))
        signs = ZERO
        for term, coefficient in terms.items():
            alone = term is sp.S.One or (len(terms) == 1 and coefficient == 1)
            signs = _plus(signs, _scaled(self._by_form(term, depth) if alone else self(term, depth), coefficient))
        return signs

    def _by_form(self, expr: sp.Expr, depth: int) -> Signs:
        if expr.is_Symbol:
            return declared_signs(expr)
        if expr is sp.S.One or expr in INFINITIES:
            return NEGATIVE if expr is sp.S.NegativeInfinity else POSITIVE
        if not symbols_of(expr):
            return _of_constant(expr)
        if expr.is_Mul:
            return reduce(_times, (self(factor, depth) for factor in expr.args))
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
                return self.of_difference(args[0], sp.S.One, depth)
            case sp.Abs():
                return _times(POSITIVE, frozenset(abs(sign) for sign in self(args[0], depth)))
            case sp.erf() | sp.sign() | sp.atan():
                return self(args[0], depth)
            case sp.gamma() | sp.beta():
                return POSITIVE if all(self(arg, depth) <= NONNEGATIVE for arg in args) else ANY
            case sp.factorial():
                return POSITIVE if self.of_difference(args[0], sp.S.NegativeOne, depth) <= NONNEGATIVE else NONZERO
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
def sign_reader(given: tuple[sp.Basic, ...]) -> SignReader:
    """One reader, with its memory, for each tuple of conditions."""
    return SignReader(given)
