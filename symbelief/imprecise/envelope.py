"""What every set of distributions in this package answers."""

from collections.abc import Iterable
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.budget import budget
from symbelief.exact.conditions import Conditions, as_conditions
from symbelief.exact.symbols import symbols_in
from symbelief.imprecise import variance
from symbelief.imprecise.bound import LOWER, UPPER, Bound
from symbelief.imprecise.search import Problem
from symbelief.models.spaces import require
from symbelief.models.value import Value


def refuse_conditioning(unknowns: Iterable[sp.Symbol]) -> None:
    """A fact about an unknown looks like conditioning, and would be ignored."""
    if names := sorted(map(str, unknowns)):
        raise InvalidInput(
            f"`given` takes facts about constants, and cannot condition on the unknown {names[0]}; "
            "pass observations to update, or ask about both events together"
        )


class Envelope(Value):
    """The lower and upper envelope of a set of previsions. ``f`` is a gamble or an event; ``given`` adds facts."""

    conditions: Conditions

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        raise NotImplementedError

    def lower(self, f: Any, given: Any = ()) -> sp.Expr:
        """The lower prevision of a gamble, or the lower probability of an event."""
        return self.lower_bound(f, given).value

    def upper(self, f: Any, given: Any = ()) -> sp.Expr:
        """The upper prevision of a gamble, or the upper probability of an event."""
        return self.upper_bound(f, given).value

    def bounds(self, f: Any, given: Any = ()) -> tuple[sp.Expr, sp.Expr]:
        """`lower` and `upper`."""
        return self.lower(f, given), self.upper(f, given)

    def lower_bound(self, f: Any, given: Any = ()) -> Bound:
        """`lower`, with the prior that attains or approaches it and how it is known."""
        with budget():
            return self._bound(f, LOWER, self._facts(given))

    def upper_bound(self, f: Any, given: Any = ()) -> Bound:
        """`upper`, with the prior that attains or approaches it and how it is known."""
        with budget():
            return self._bound(f, UPPER, self._facts(given))

    def lower_variance(self, f: Any, given: Any = ()) -> sp.Expr:
        """The least variance of a gamble under one member of the set."""
        with budget():
            facts = self._facts(given)
            return variance.lower(self._problem(f, facts), lambda side: self._bound(f, side, facts))

    def upper_variance(self, f: Any, given: Any = ()) -> sp.Expr:
        """The least upper prevision of (f - c)**2 over all c. It can exceed the variance under every single member."""
        with budget():
            facts = self._facts(given)
            return variance.upper(self._problem(f, facts), lambda side: self._bound(f, side, facts))

    def _facts(self, given: Any) -> Conditions:
        if isinstance(given, tuple) and not given:
            return self.conditions
        complaint = "the given facts contradict the conditions of the model; remove or correct one"
        facts = as_conditions(given, self.free_symbols)
        refuse_conditioning(filter(self._is_unknown, symbols_in(facts)))
        return (*self.conditions, *require(facts, complaint, self.conditions))

    def _is_unknown(self, symbol: sp.Symbol) -> bool:
        """Whether the symbol stands for something that the model is uncertain about."""
        raise NotImplementedError

    def _bound(self, f: Any, side: int, given: Conditions) -> Bound:
        return self._problem(f, given).bound(side)

    def _problem(self, f: Any, given: Conditions) -> Problem:
        raise NotImplementedError
