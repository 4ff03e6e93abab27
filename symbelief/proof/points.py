"""Exact values and truth at a point, and a seeded walk through the points that meet some conditions."""

import operator
import random
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, reduce
from itertools import count, islice, product

import sympy as sp
from flint import fmpq
from sympy.logic.boolalg import Boolean

from symbelief.errors import TooLarge
from symbelief.exact.conditions import Conditions
from symbelief.exact.enclosure import constant_sign
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import MAX_BITS, power, substitute
from symbelief.exact.rings import as_fmpq, as_sympy
from symbelief.exact.structure import HOLDS_FOR, difference, has_infinite_part
from symbelief.exact.symbols import symbols_of
from symbelief.proof.cases import CASES, pieces_of
from symbelief.proof.rational import linear_root

Point = dict[sp.Symbol, sp.Expr]
SIMPLE_RATIOS = [(0, 1), (1, 1), (2, 1), (-1, 1), (1, 2), (3, 1), (-2, 1), (1, 3), (2, 3), (1, 4), (3, 4), (4, 1)]
SIMPLE_RATIOS += [(3, 2), (-1, 2), (5, 1), (-3, 1), (1, 5), (1, 10), (9, 10), (10, 1), (1, 100), (100, 1)]
TRIES_PER_MOVE = 6
BLIND_TRIES = 150
GUESSES = 12
GUESSED_VALUES = 16
ALIKE = [(1, 2), (1, 1), (0, 1), (-1, 1), (-1, 2)]


def _whole_power(base: fmpq, exponent: fmpq) -> fmpq | None:
    short = exponent.q == 1 and base.height_bits() * abs(exponent) <= MAX_BITS
    return base ** int(exponent.p) if short and (base or exponent >= 0) else None


RATIONAL_RULES: dict[type, Callable[..., fmpq | None]] = {
    sp.Add: lambda *terms: reduce(operator.add, terms),
    sp.Mul: lambda *factors: reduce(operator.mul, factors),
    sp.Pow: _whole_power,
    sp.Abs: abs,
    sp.Min: lambda *values: min(values),
    sp.Max: lambda *values: max(values),
    sp.floor: lambda x: fmpq(x.floor()),
}


class NoValue(Exception):
    """The value at a point is not a real number, or depends on a case that could not be decided."""


class At:
    """Evaluation at one point. Only the branch that is taken is evaluated, and a shared part only once."""

    def __init__(self, point: Point) -> None:
        self._point, self._values = point, dict(point)
        self._ratios: dict[sp.Expr, fmpq | None] = {}

    def ratio(self, expr: sp.Expr) -> fmpq | None:
        """The value, if plain arithmetic on rationals gives it. That is many times quicker than SymPy's."""
        if expr.is_Rational:
            return fmpq(expr.p, expr.q)
        if (value := self._ratios.get(expr, self)) is self:
            value = self._ratios[expr] = self._arithmetic(expr)
        return value

    def _arithmetic(self, expr: sp.Expr) -> fmpq | None:
        if expr.is_Symbol:
            return as_fmpq(value) if (value := self._point[expr]).is_Rational else None
        if type(expr) not in RATIONAL_RULES:
            return None
        parts = list(map(self.ratio, expr.args))
        return None if any(part is None for part in parts) else RATIONAL_RULES[type(expr)](*parts)

    def value(self, expr: sp.Expr) -> sp.Expr:
        if expr not in self._values:
            self._values[expr] = value = self._evaluate(expr)
            if value is sp.zoo or value is sp.nan:
                self._values.pop(expr)
                raise NoValue
        return self._values[expr]

    def _evaluate(self, expr: sp.Expr) -> sp.Expr:
        if (ratio := self.ratio(expr)) is not None:
            return as_sympy(ratio)
        if isinstance(expr, CASES):
            for value, condition in pieces_of(expr):
                if (taken := self.truth(condition)) is None:
                    break
                if taken:
                    return self.value(value)
            raise NoValue
        if expr.is_Pow:
            return power(*map(self.value, expr.args))
        if expr.is_Add or expr.is_Mul:
            return expr.func(*map(self.value, expr.args))
        if expr.is_Function:
            return substitute(expr, {arg: self.value(arg) for arg in expr.args})
        value = substitute(expr, {symbol: self._point[symbol] for symbol in symbols_of(expr)})
        if expr.args and has_infinite_part(value):  # an integral or a sum that diverges here
            raise NoValue
        return value

    def sides(self, relation: sp.Rel) -> list[sp.Expr]:
        """The values of both sides. Beside an infinity, an integral or a sum must be proved to converge or diverge."""
        if not any(side in INFINITIES for side in relation.args):
            return list(map(self.value, relation.args))
        sides = [
            substitute(side, self._point) if side.has(ImplicitNumber) else self.value(side) for side in relation.args
        ]
        if any(side not in INFINITIES and constant_sign(side) is None for side in sides):
            raise NoValue
        return sides

    def truth(self, condition: Boolean) -> bool | None:
        """Whether the condition holds; None if that cannot be certified."""
        if condition.is_Relational:
            left, right = map(self.ratio, condition.args)
            if left is not None and right is not None:
                return (left > right) - (left < right) in HOLDS_FOR[condition.rel_op]
            return self._comparison(condition)
        if condition is sp.true or condition is sp.false:
            return bool(condition)
        if isinstance(condition, sp.And | sp.Or):
            decisive, unknown = isinstance(condition, sp.Or), False
            for answer in map(self.truth, condition.args):
                if answer is decisive:
                    return decisive
                unknown |= answer is None
            return None if unknown else not decisive
        plain = condition.to_nnf(simplify=False)
        return None if plain == condition else self.truth(plain)

    def _comparison(self, condition: sp.Rel) -> bool | None:
        try:
            sign = constant_sign(difference(condition.func(*self.sides(condition), evaluate=False)))
        except (NoValue, TooLarge, TypeError, ValueError):  # SymPy raises the last two at some poles
            return None
        return None if sign is None else sign in HOLDS_FOR[condition.rel_op]


class Glance(At):
    """Truth as far as rational arithmetic shows it."""

    def _comparison(self, condition: sp.Rel) -> None:
        return None


@cache
def simple_values() -> list[sp.Rational]:
    """The values that a person would try, simplest first."""
    return [sp.Rational(*ratio) for ratio in SIMPLE_RATIOS]


def allows(symbol: sp.Symbol, value: sp.Expr) -> bool:
    """Whether the value has every property that the symbol was declared with."""
    return all(getattr(value, f"is_{fact}") is holds for fact, holds in symbol._assumptions_orig.items())


def meets(point: Point, given: Iterable[Boolean]) -> bool:
    """Whether the point certainly meets the conditions and the assumptions on its symbols."""
    return all(allows(*item) for item in point.items()) and all(map(At(point).truth, given))


@lru_cache(maxsize=4096)
def _edge(relation: sp.Rel, symbol: sp.Symbol) -> sp.Expr | None:
    """The value of the symbol at which the two sides are equal, if they are linear in it."""
    try:
        line = linear_root(difference(relation), symbol)
    except (TooLarge, ZeroDivisionError):
        return None
    return line and line[0]


class Walk:
    """Moves one coordinate at a time and stays within the conditions. It visits boundaries on purpose.

    ``landmarks`` are further relations whose boundaries are worth a visit.
    """

    def __init__(self, given: Conditions, symbols: Iterable[sp.Symbol], landmarks: Iterable[sp.Rel] = ()) -> None:
        self.symbols = sorted(symbols, key=sp.default_sort_key)
        self._random = random.Random(0)
        own = {condition: symbols_of(condition) for condition in given}
        self._conditions = {x: [condition for condition in given if x in own[condition]] for x in self.symbols}
        self._equations = [condition for condition in given if isinstance(condition, sp.Eq)]
        relations = {*landmarks, *(part for condition in given for part in relations_in(condition))}
        self._landmarks = list(sp.ordered(relations))

    def moved(self, point: Point, symbol: sp.Symbol, value: sp.Expr) -> Point | None:
        """The point with one new coordinate, and others changed if equations ask for it; None if that is outside."""
        changed = {symbol: value}
        for equation in self._equations:
            free = [x for x in self.symbols if x not in changed and x in symbols_of(equation)]
            if free and not At(point | changed).truth(equation):
                other = self._random.choice(free)
                if (repair := self._edge_at(point | changed, equation, other)) is None:
                    return None
                changed[other] = repair
        at = At(point | changed)
        inside = all(allows(x, changed[x]) and all(map(at.truth, self._conditions[x])) for x in changed)
        return point | changed if inside else None

    def onwards(self, point: Point) -> Iterator[Point]:
        """An endless run of points. Every third one favours simple values and boundaries."""
        for step in count():
            for symbol in self._random.sample(self.symbols, len(self.symbols)):
                tries = (self._proposal(point, symbol, step % 3 == 2, k) for k in range(TRIES_PER_MOVE))
                point = next(filter(None, (self.moved(point, symbol, value) for value in tries)), point)
            yield point

    def grid(self) -> Iterator[Point]:
        """Points with simple coordinates, the diagonal first. They take no notice of the conditions."""
        yield from (dict.fromkeys(self.symbols, value) for value in simple_values())
        for newest, value in enumerate(values := simple_values()):
            for choice in product(values[: newest + 1], repeat=len(self.symbols)):
                if value in choice:
                    yield dict(zip(self.symbols, choice, strict=True))

    def blind(self) -> Iterator[Point]:
        """An endless run of points that take no notice of the conditions."""
        origin = dict.fromkeys(self.symbols, sp.S.One)
        for step in count():
            yield {x: self._proposal(origin, x, step % 2 == 0, 0) for x in self.symbols}

    def _proposal(self, point: Point, symbol: sp.Symbol, special: bool, failures: int) -> sp.Expr:
        draw = self._random
        near = [relation for relation in self._landmarks if symbol in symbols_of(relation)]
        edge = self._edge_at(point, draw.choice(near), symbol) if near else None
        if special and failures < 3:
            return edge if edge is not None and draw.random() < 0.5 else draw.choice(simple_values()[:12])
        if symbol.is_integer or failures == TRIES_PER_MOVE - 1:
            return sp.floor(point[symbol] / draw.choice((1, 2))) + draw.randint(-3, 6)
        share = sp.Rational(draw.randint(1, 12), 13)
        if edge is not None and failures >= 2:
            between = edge + (point[symbol] - edge) * 2 * share if edge != point[symbol] else edge + share - sp.S.Half
            return between.limit_denominator(10**6) if between.is_Rational and failures == 2 else between
        return share * draw.choice((1, 1, 1, 3, 8, 25, -1, -5))

    @staticmethod
    def _edge_at(point: Point, relation: sp.Rel, symbol: sp.Symbol) -> sp.Expr | None:
        edge = _edge(relation, symbol)
        try:
            value = None if edge is None else At(point).value(edge)
        except (NoValue, TooLarge, TypeError, ValueError):
            return None
        return value if value is not None and value.is_real else None


def relations_in(condition: Boolean) -> Iterator[sp.Rel]:
    if condition.is_Relational:
        yield condition
    else:
        yield from (relation for part in condition.args for relation in relations_in(part))


def guesses(symbols: Iterable[sp.Symbol]) -> Iterator[Point]:
    """A few simple points: first those whose coordinates are alike, then seeded ones, half of them within [0, 1]."""
    ordered = sorted(symbols, key=lambda x: (x.name, getattr(x, "dummy_index", 0)))
    for turn in range(GUESSES if ordered else 1):
        yield {x: _first_allowed(x, _tries(turn, i)) for i, x in enumerate(ordered)}


@cache
def _tries(turn: int, place: int) -> list[sp.Expr]:
    """Values for one coordinate of a guess, of which it takes the first that its assumptions allow."""
    if turn < len(ALIKE):
        return [sp.Rational(*ALIKE[turn]), *simple_values(), sp.sqrt(2)]
    values = random.Random(f"{turn} {place}").sample(simple_values()[:GUESSED_VALUES], GUESSED_VALUES)
    return [*sorted(values, key=lambda value: turn % 2 == 0 and not 0 <= value <= 1), *_tries(0, 0)]


def _first_allowed(symbol: sp.Symbol, values: list[sp.Expr]) -> sp.Expr:
    return next((value for value in values if allows(symbol, value)), values[-1])


def plain_point(given: Conditions, symbols: Iterable[sp.Symbol] = (), at_a_glance: bool = False) -> Point | None:
    """One of the `guesses` that meets the conditions. ``at_a_glance`` spends no more than rational arithmetic."""
    for point in guesses(set(symbols).union(*map(symbols_of, given))):
        if all(map((Glance if at_a_glance else At)(point).truth, given)) and meets(point, ()):
            return point
    return None


def find_point(given: Conditions, hint: Point | None = None, symbols: Iterable[sp.Symbol] = ()) -> Point | None:
    """A point that certainly meets the conditions, starting from a hint; it has a value for ``symbols`` too."""
    symbols = set(symbols).union(*map(symbols_of, given))
    start = (plain_point((), symbols) or {}) | {x: value for x, value in (hint or {}).items() if x in symbols}
    if len(start) == len(symbols) and meets(start, given):
        return start
    tries = islice(Walk(given, symbols).blind(), BLIND_TRIES if symbols else 0)
    return next((point for point in tries if meets(point, given)), None)
