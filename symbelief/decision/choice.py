"""The acts that a criterion keeps, with the comparisons that led to them."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import Undecided
from symbelief.exact.conditions import Conditions
from symbelief.exact.enclosure import is_numerical
from symbelief.exact.numbers import INFINITIES
from symbelief.notation.derivation import Derivation, Step
from symbelief.notation.display import Cell, Label
from symbelief.optimize.wording import plainly

# A value and the one that it must reach, or the outcome of a linear program.
Test: TypeAlias = tuple[sp.Expr, sp.Expr] | Boolean
Tests = dict[Hashable, dict[Hashable, Test]]  # of each act against each rival; ... stands for all of them at once


def passed(*tests: Test) -> Boolean:
    return sp.And(*(_at_least(*test) if isinstance(test, tuple) else test for test in tests))


def _at_least(left: sp.Expr, right: sp.Expr) -> Boolean:
    # SymPy would settle a comparison of irrational numbers from a few digits; `plainly` proves it.
    simple = all(side.is_Rational or side in INFINITIES for side in (left, right))
    return sp.true if left == right else sp.Ge(left, right, evaluate=simple)


@dataclass(frozen=True)
class Record:
    criterion: str
    rule: str
    tests: Tests
    conditions: Conditions

    def choice(self) -> "Best | BestByCase":
        whens = {name: self._when(*own.values()) for name, own in self.tests.items()}
        possible = {name: when for name, when in whens.items() if when is not sp.false}
        for name, when in possible.items():
            if when is not sp.true and not when.free_symbols:
                why = "rests on an uncertified number" if is_numerical(when) else "is too close to that of another act"
                raise Undecided(f"the value of {name!r} {why}; compare the acts' expectations yourself, with sympy.N")
        best = Best(possible) if all(when is sp.true for when in possible.values()) else BestByCase(possible)
        best._record = self
        return best

    def _when(self, *tests: Test) -> Boolean:
        return plainly(passed(*tests), self.conditions)

    def derivation(self) -> Derivation:
        steps = [step for name in self.tests for step in self._steps(name)]
        return Derivation(f"Deciding by {self.criterion}", [Step(f"An act is kept if {self.rule}"), *steps])

    def _steps(self, name: Hashable) -> Iterator[Step]:
        tests, act = self.tests[name], ("The act ", Label(name))
        if (when := self._when(*tests.values())) is not sp.false:
            conditions = self.conditions if when is sp.true else (*self.conditions, when)
            yield from (
                Step((*act, " stands against ", _rival(b)), _claim(t, ">="), conditions) for b, t in tests.items()
            )
        elif lost := [(rival, test) for rival, test in tests.items() if self._when(test) is sp.false]:
            yield Step((*act, " is ruled out by ", _rival(lost[0][0])), _claim(lost[0][1], "<"), self.conditions)
        else:
            yield Step((*act, " is always ruled out by some rival"), ~passed(*tests.values()), self.conditions)


def _rival(name: Hashable) -> Cell:
    return "the others together" if name is ... else Label(name)


def _claim(test: Test, relation: str) -> Boolean | None:
    return sp.Rel(*test, relation, evaluate=False) if isinstance(test, tuple) else None


class _Recorded:
    """The record is of the decision as it was made, and does not follow changes to the collection."""

    _record: Record

    def _derivation_(self) -> Derivation:
        return self._record.derivation()


class Best(_Recorded, set[Any]):
    """The set of best acts."""

    def __repr__(self) -> str:
        return repr(set(self))


class BestByCase(_Recorded, dict[Any, Boolean]):
    """The condition under which each act is among the best."""
