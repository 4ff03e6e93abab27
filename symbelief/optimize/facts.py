"""What is known about the symbols in one case of a calculation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp
from sympy.logic.boolalg import Boolean, BooleanFunction

from symbelief.errors import Undecided
from symbelief.exact.conditions import Conditions
from symbelief.exact.enclosure import compare, is_numerical, refine
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import substitute
from symbelief.proof.cases import negation
from symbelief.proof.defined import where_defined
from symbelief.proof.signs import decide


class Fork(Exception):
    """The calculation needs to know whether a relation holds. `cases.explore` runs it again for each answer."""

    def __init__(self, relation: Boolean) -> None:
        self.relation = relation


@dataclass(frozen=True)
class Facts:
    """Conditions, and the symbols that equations among them have eliminated.

    `less`, `sign` and `is_zero` always answer: where the conditions leave the answer open, they raise `Fork`.
    """

    given: Conditions = ()
    solved: tuple[tuple[sp.Symbol, sp.Expr], ...] = ()

    def reduce(self, value: sp.Basic) -> sp.Basic:
        """The value without the eliminated symbols."""
        for symbol, solution in self.solved:
            value = substitute(value, {symbol: solution})
        return value

    def reduce_event(self, event: Boolean) -> Boolean:
        """The same for an event. A relation between undefined values does not hold."""
        if not self.solved:
            return event
        if isinstance(event, BooleanFunction):
            return event.func(*map(self.reduce_event, event.args))
        try:
            reduced = self.reduce(event)
        except TypeError:
            return sp.false
        if reduced is sp.true and event.is_Relational:  # to SymPy, Max(0, sqrt(x)) >= 0 even where it is not real
            stated = event.func(*map(self.reduce, event.args), evaluate=False)
            return stated if stated.free_symbols and where_defined(stated) else reduced
        return reduced

    def assuming(self, relations: Iterable[Boolean]) -> Facts:
        return Facts(tuple(dict.fromkeys([*self.given, *(r for r in relations if r is not sp.true)])), self.solved)

    def branches(self, relation: Boolean) -> Iterator[tuple[bool, Facts]]:
        """Each answer that the relation can have, with the facts that follow from it."""
        known = self.decide(relation)
        if known is not False and (facts := self._with(relation)):
            yield True, facts
        if known is not True:
            yield False, self.assuming([negation(relation)])

    def _with(self, relation: Boolean) -> Facts | None:
        solution = isinstance(relation, sp.Eq) and _solution(relation.lhs - relation.rhs)
        if not solution:
            return self.assuming([relation])
        try:
            given = [substitute(condition, dict([solution])) for condition in self.given]
        except TypeError:  # a condition divides by zero there
            return None
        return None if sp.false in given else Facts((), (*self.solved, solution)).assuming(given)

    def decide(self, relation: Boolean) -> bool | None:
        return decide(relation, self.given)

    def less(self, a: sp.Expr, b: sp.Expr) -> bool:
        if a == b:
            return False
        if a in INFINITIES or b in INFINITIES:
            return a == -sp.oo or b == sp.oo
        if not (a.free_symbols or b.free_symbols):
            return _order(a, b) < 0
        gap = self._numerator(b - a)
        if not gap.free_symbols:
            return self.less(sp.S.Zero, gap)
        larger, smaller = _sides(gap)
        relation = sp.Lt(smaller, larger, evaluate=False)
        if (known := self.decide(relation)) is not None:
            return known
        if self.decide(sp.Le(smaller, larger, evaluate=False)):
            return not self.is_zero(gap)
        raise Fork(relation)

    def is_zero(self, value: sp.Expr) -> bool:
        if not value.free_symbols:
            return value not in INFINITIES and _order(value, sp.S.Zero) == 0
        if value.has(*INFINITIES):
            return False
        for factor in _vanishing_factors(value):
            if factor.is_Pow and not self.is_zero(factor.base):
                continue
            relation = sp.Eq(*_sides(factor), evaluate=False)
            known = self.decide(relation)
            if known is None or (known and _solution(factor)):
                raise Fork(relation)
            if known:
                return True
        return False

    def order(self, a: sp.Expr, b: sp.Expr) -> int:
        """The sign of a - b."""
        if a in INFINITIES or b in INFINITIES:
            return self.less(b, a) - self.less(a, b)
        if not (a.free_symbols or b.free_symbols):
            return _order(a, b)
        if a.is_zero or b.is_zero or (a - b).is_rational_function():
            return 0 if self.is_zero(a - b) else 1 if self.less(b, a) else -1
        return 1 if self.less(b, a) else -1 if self.less(a, b) else 0

    def sign(self, value: sp.Expr) -> int:
        return self.order(value, sp.S.Zero)

    def _numerator(self, value: sp.Expr) -> sp.Expr:
        """A value of the same sign, without the denominator if its sign is known, so that cases never divide by 0."""
        scale, core = value.as_coeff_Mul()
        if isinstance(core, sp.log):
            return self._numerator(sp.sign(scale) * (core.args[0] - 1))
        if not value.is_rational_function() or value.is_polynomial():
            return value
        top, bottom = sp.fraction(sp.cancel(value))
        positive = self.decide(sp.Gt(bottom, 0, evaluate=False))
        if positive is None:
            return value if self.is_zero(bottom) or not self.less(sp.S.Zero, bottom) else top
        return top if positive else -top


def _order(a: sp.Expr, b: sp.Expr) -> int:
    order = 0 if a == b else compare(a, b)
    if order is None and is_numerical(a - b):
        ball = refine(a - b, 100, lambda ball: not ball.contains(0), estimate=True, most=100)
        order = (ball > 0) - (ball < 0) if ball.is_finite() else None
    if order is None:
        raise Undecided("two numbers on which the answer turns agree as far as they were compared, but may differ")
    return order


def _sides(value: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """Two sums without minus signs, whose difference has the sign of the value."""
    if len(value.free_symbols) == 1 and (solution := _solution(value)):
        return solution if value.coeff(solution[0]) > 0 else solution[::-1]
    terms = sp.Add.make_args(value)
    taken = [term for term in terms if term.could_extract_minus_sign()]
    return sp.Add(*(term for term in terms if term not in taken)), sp.Add(*(-term for term in taken))


@lru_cache(maxsize=1024)
def _vanishing_factors(value: sp.Expr) -> list[sp.Expr]:
    """The factors of a value that can make it zero."""
    if value.is_Mul:
        return [factor for part in value.args for factor in _vanishing_factors(part)]
    if not value.free_symbols or isinstance(value, sp.exp):
        return []
    if isinstance(value, sp.log):
        return _vanishing_factors(value.args[0] - 1)
    if value.is_Pow and value.exp.is_number:
        return _vanishing_factors(value.base) if value.exp.is_positive else []
    if value.is_Add and value.is_rational_function() and not _solution(value):
        top = sp.factor(sp.fraction(sp.together(value))[0])
        return [top] if top.is_Add or top == 0 else _vanishing_factors(top)
    return [value]


def _solution(value: sp.Expr) -> tuple[sp.Symbol, sp.Expr] | None:
    """A symbol, and what it must be for the value to vanish, if the value is linear in it."""
    for symbol in sorted(value.free_symbols, key=sp.default_sort_key, reverse=True):
        rest, term = value.as_independent(symbol, as_Add=True)
        slope, bare = term.as_coeff_Mul()
        if bare == symbol:
            return symbol, -rest / slope
    return None
