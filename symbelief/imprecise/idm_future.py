"""What an IDM says about future observations."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from math import comb, factorial, prod
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbelief.errors import InvalidInput, TooLarge, Undecided
from symbelief.exact.conditions import Conditions, as_conditions, as_substitution
from symbelief.exact.numbers import Number, is_undefined
from symbelief.exact.symbols import symbols_in
from symbelief.finite import Frame, Mass
from symbelief.finite.frame import Event
from symbelief.imprecise import chances, dirichlet
from symbelief.imprecise.bound import Bound, named
from symbelief.imprecise.chances import Groups
from symbelief.imprecise.envelope import Envelope, refuse_conditioning
from symbelief.imprecise.gambles import as_gamble_or_event
from symbelief.imprecise.patch import Patch
from symbelief.imprecise.search import Problem
from symbelief.imprecise.shapes import Shape, shape_of
from symbelief.models.gambles import indicator
from symbelief.models.sample import as_count
from symbelief.notation.display import Cell, Display, Formula

if TYPE_CHECKING:
    from symbelief.imprecise.idm import IDM

MAX_FACTORS = 100_000  # the number of draws times the number of their outcomes


class NextCategory(Envelope):
    """The next observation of an IDM. A gamble is a mapping or a function on the categories, or an event."""

    idm: IDM

    def __init__(self, idm: IDM) -> None:
        self._set(idm=idm, conditions=idm.conditions)

    @property
    def frame(self) -> Frame:
        return self.idm.frame

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.idm.free_symbols

    def to_mass(self) -> Mass:
        """The mass function with the same lower and upper previsions."""
        idm, n = self.idm, self.idm.size + self.idm.s
        if len(idm.frame) == 1:
            return Mass.vacuous(idm.frame)
        masses = {label: count / n for label, count in idm._counts.items()}
        return Mass(idm.frame, {**masses, ...: idm.s / n}, given=self.conditions)

    def draws(self, count: Number) -> Draws:
        """The beliefs about several further observations."""
        return Draws(self.idm, count)

    def subs(self, mapping: Mapping[Any, Number]) -> NextCategory:
        return self.idm.subs(mapping).next

    def _is_unknown(self, symbol: sp.Symbol) -> bool:
        return self.idm._is_unknown(symbol)

    def _read(self, f: Any) -> tuple[Cell, list[sp.Expr]]:
        values = self.frame.gamble(f, self.free_symbols)
        if any(map(self._is_unknown, symbols_in(values))):
            raise InvalidInput("a gamble on the next category cannot pay a chance; ask the IDM itself about chances")
        return named(self.frame, values), values

    def _bound(self, f: Any, side: int, given: Conditions) -> Bound:
        return chances.linear(self.idm, *self._read(f), side, given)

    def _problem(self, f: Any, given: Conditions) -> Problem:
        gamble, values = self._read(f)
        parts: dict[sp.Expr, list[Hashable]] = {}
        for label, value in zip(self.frame, values, strict=True):
            parts.setdefault(value, []).append(label)
        payoffs = {sp.Dummy(): value for value in parts}
        groups = Groups(self.idm, {x: parts[value] for x, value in payoffs.items()})

        def moment(_: Patch, order: int) -> sp.Expr:
            return groups.expect(sp.Add(*(x * value**order for x, value in payoffs.items())), given)

        return Problem(gamble, moment, [groups.patch], given, groups.shown)

    def _key(self) -> Hashable:
        return self.idm

    def _display_(self) -> Display:
        return self.idm._display_()


class Draws(Envelope):
    """Several future observations of an IDM. Gambles and events are written in `count`.

    >>> from symbelief import IDM
    >>> three = IDM(["red", "blue"], s=2).update({"red": 1, "blue": 5}).next.draws(3)
    >>> three.bounds(three.count("red") >= 1)
    (3/10, 17/24)
    """

    idm: IDM
    size: sp.Expr
    _tallies: IDM
    """The same model, whose chances are named as the counts are."""

    def __init__(self, idm: IDM, size: Number) -> None:
        size, implied = as_count(size, "the number of draws")
        self._set(idm=idm, size=size, conditions=as_conditions([idm.conditions, implied]))
        self._set(_tallies=idm._with(idm._counts, idm.conditions, _stem="X"))
        refuse_conditioning(filter(self._is_unknown, symbols_in(self.conditions)))

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.idm.free_symbols | self.size.free_symbols

    def count(self, event: Event) -> sp.Expr:
        """How many of the draws fall in a category, or in one of several."""
        return self._tallies.chance(event)

    def subs(self, mapping: Mapping[Any, Number]) -> Draws:
        return Draws(self.idm.subs(mapping), self.size.xreplace(as_substitution(mapping, self.free_symbols)))

    def _is_unknown(self, symbol: sp.Symbol) -> bool:
        return self.idm._is_unknown(symbol) or self._tallies._is_unknown(symbol)

    def _read(self, f: Any) -> tuple[sp.Basic, chances.Chances]:
        gamble, counts = self._tallies._read(as_gamble_or_event(f, (), self.free_symbols))
        if any(map(self.idm._is_unknown, gamble.free_symbols)):
            raise InvalidInput("a gamble on future draws is written in .count, not in the chances")
        return gamble, counts

    def _bound(self, f: Any, side: int, given: Conditions) -> Bound:
        gamble, counts = self._read(f)
        if isinstance(gamble, sp.Expr) and (values := chances.values_of(self.idm, gamble, counts, self.size)):
            return chances.linear(self.idm, gamble, values, side, given)
        return super()._bound(gamble, side, given)

    def _problem(self, f: Any, given: Conditions) -> Problem:
        gamble, counts = self._read(f)
        merged, groups = Groups.of(self.idm, gamble, counts)
        symbols, shapes = list(groups.members), list(groups.shapes.values())
        payoff = indicator(merged)
        payoffs = {
            k: payoff.xreplace(dict(zip(symbols, map(sp.Integer, k), strict=True)))
            for k in self._outcomes(len(symbols))
        }
        if any(is_undefined(value) for value in payoffs.values()):
            raise InvalidInput(f"{gamble} is undefined for some outcome of the draws; give it a value with Piecewise")

        def moment(_: Patch, order: int) -> sp.Expr:
            paying = ((k, value) for k, value in payoffs.items() if value != 0)
            return sp.Add(*(value**order * _orders(k) * dirichlet.moment(shapes, k) for k, value in paying))

        problem = Problem(gamble, moment, [groups.patch], given, groups.shown)
        return replace(problem, shapes=self._shapes(merged, groups, given))

    def _shapes(self, f: sp.Basic, groups: Groups, given: Conditions) -> dict[sp.Symbol, Shape]:
        if len(groups.members) != 2:
            return {}
        (x, other), (t,) = groups.members, groups.patch.spans
        return {t: shape_of(f.xreplace({other: self.size - x}), x, (*given, x >= 0, x <= self.size))}

    def _outcomes(self, parts: int) -> Iterator[tuple[int, ...]]:
        if not self.size.is_Integer:
            raise Undecided("only a linear gamble has a bound for a symbolic number of draws; give that number")
        if self.size * comb(self.size + parts - 1, parts - 1) > MAX_FACTORS:
            raise TooLarge(f"{self.size} draws have too many outcomes for this gamble; ask about fewer")
        return _compositions(int(self.size), parts)

    def _key(self) -> Hashable:
        return self.idm, self.size

    def _display_(self) -> Display:
        return Display(Formula("draws", self.size), *self.idm._display_().parts, provided=self.conditions)


def _compositions(total: int, parts: int) -> Iterator[tuple[int, ...]]:
    if parts == 1:
        return iter([(total,)])
    return ((first, *rest) for first in range(total + 1) for rest in _compositions(total - first, parts - 1))


def _orders(counts: tuple[int, ...]) -> int:
    return factorial(sum(counts)) // prod(map(factorial, counts))
