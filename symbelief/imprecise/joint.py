"""Several IDMs side by side, for comparing their chances."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from functools import reduce
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.conditions import Conditions, as_conditions
from symbelief.exact.numbers import Number
from symbelief.exact.symbols import symbols_in
from symbelief.finite.frame import Event
from symbelief.imprecise.bound import Bound, Candidate
from symbelief.imprecise.chances import Groups
from symbelief.imprecise.envelope import Envelope, refuse_conditioning
from symbelief.imprecise.gambles import as_gamble_or_event, raised
from symbelief.imprecise.independent import Inequalities, Laws, by_empty_shapes, probability
from symbelief.imprecise.patch import Patch, Vector
from symbelief.imprecise.search import Problem
from symbelief.imprecise.shapes import shape_of
from symbelief.notation.display import Display
from symbelief.proof.signs import has_sign

if TYPE_CHECKING:
    from symbelief.imprecise.idm import IDM

UNSUPPORTED = (
    "an event on joined models must be monotone in one chance from each, and compare one of those with each other one "
    "by inequalities with rational coefficients; ask about the chances of one model in .models"
)


class JointIDM(Envelope):
    """IDMs whose chances are independent under every prior. ``first * second`` makes one.

    >>> from symbelief import IDM
    >>> prior = IDM(["cured", "not"], s=1)
    >>> trial = prior.update({"cured": 9}) * prior.update({"cured": 6, "not": 4})
    >>> trial.bounds(trial.chance(0, "cured") > trial.chance(1, "cured"))
    (611/646, 1)
    """

    models: tuple[IDM, ...]

    def __init__(self, models: Iterable[IDM]) -> None:
        named = tuple(idm._with(idm._counts, idm.conditions, _stem=f"theta{i}") for i, idm in enumerate(models))
        self._set(models=named, conditions=as_conditions(named))
        refuse_conditioning(filter(self._is_unknown, symbols_in(self.conditions)))

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return symbols_in(self.models)

    def chance(self, position: int, event: Event) -> sp.Expr:
        """The chance of an event in the model at this position, from 0."""
        if position not in range(len(self.models)):
            raise InvalidInput(f"the position of a model is one of 0 to {len(self.models) - 1}, not {position!r}")
        return self.models[position].chance(event)

    def subs(self, mapping: Mapping[Any, Number]) -> JointIDM:
        return JointIDM(idm.subs(mapping) for idm in self.models)

    def __mul__(self, other: IDM | JointIDM) -> JointIDM:
        if not (isinstance(other, JointIDM) or type(other) is type(self.models[0])):
            return NotImplemented
        return JointIDM([*self.models, *getattr(other, "models", [other])])

    def _is_unknown(self, symbol: sp.Symbol) -> bool:
        return self._lacks_position(symbol) or any(idm._is_unknown(symbol) for idm in self.models)

    def _ranges_(self, symbols: set[sp.Symbol]) -> Conditions:
        return tuple(condition for idm in self.models for condition in idm._ranges_(symbols))

    def _lacks_position(self, symbol: sp.Symbol) -> bool:
        """Whether it names a chance as one model does on its own."""
        return any(symbol.name.replace("theta", idm._stem, 1) in idm._labels for idm in self.models)

    def _read(self, f: Any) -> tuple[sp.Basic, sp.Basic, list[Groups]]:
        """The gamble as it was given, the same on merged categories, and the partition of each model."""
        gamble = merged = as_gamble_or_event(f, (), self.free_symbols)
        if own := list(filter(self._lacks_position, gamble.free_symbols)):
            raise InvalidInput(f"{own[0]} does not say which model it belongs to; use .chance(position, category)")
        if not gamble.free_symbols:  # as when the like chances of two separate models have cancelled
            raise InvalidInput(f"the gamble is {gamble} whatever the chances are; use .chance(position, category)")
        partitions = []
        for i, idm in enumerate(self.models):
            merged, groups = Groups.of(idm, merged, idm._read(gamble)[1], f"t{i}")
            partitions.append(groups)
        return gamble, merged, partitions

    def _bound(self, f: Any, side: int, given: Conditions) -> Bound:
        gamble, merged, partitions = self._read(f)
        if isinstance(gamble, sp.Expr):
            return super()._bound(gamble, side, given)
        return _comparison(gamble, merged, partitions, side, given)

    def _problem(self, f: Any, given: Conditions) -> Problem:
        gamble, merged, partitions = self._read(f)
        patch = Patch.product([groups.patch for groups in partitions])

        def moment(_: Patch, order: int) -> sp.Expr:
            return reduce(
                lambda g, groups: groups.expect(g, (*given, *patch.ranges)), partitions, raised(merged, order)
            )

        def shown(mean: Vector) -> tuple[Any, ...]:
            rest = iter(mean)
            return tuple(groups.shown(tuple(next(rest) for _ in groups.members)) for groups in partitions)

        return Problem(gamble, moment, [patch], given, shown)

    def _key(self) -> Hashable:
        return self.models

    def _display_(self) -> Display:
        parts = [part for i, idm in enumerate(self.models) for part in (f"Model {i}", *idm._display_().parts)]
        return Display(*parts, provided=self.conditions)


def _comparison(f: sp.Basic, merged: sp.Basic, partitions: list[Groups], side: int, given: Conditions) -> Bound:
    """The bound on an event that is monotone in one chance from each model, which lies at a corner."""
    involved = {next(iter(groups.members)): groups for groups in partitions if len(groups.members) > 1}
    certain = {x: sp.S.One for groups in partitions if len(groups.members) == 1 for x in groups.members}
    merged = merged.xreplace(certain | {list(groups.members)[-1]: 1 - x for x, groups in involved.items()})
    inside = tuple(relation for x in involved for relation in (x > 0, x < 1))
    shapes = {x: shape_of(merged, x, inside) for x in involved}
    if any(len(groups.members) > 2 for groups in involved.values()) or not all(s.monotone for s in shapes.values()):
        raise Undecided(UNSUPPORTED)
    laws, means = {}, {}
    for x, groups in involved.items():
        mean = sp.Integer(shapes[x].ends(side) == (1,))
        means[groups] = groups.shown((mean, 1 - mean))
        laws[x] = tuple(shape.xreplace(dict.fromkeys(groups.patch.spans, mean)) for shape in groups.shapes.values())
    if (value := _probability(merged, laws, inside, given)) is None:
        raise Undecided(UNSUPPORTED)
    strengths, shown = tuple(g.idm.s for g in partitions), tuple(means.get(groups, {}) for groups in partitions)
    candidate = Candidate(value, strengths, shown, False)
    return Bound(side, f, (candidate,), "Each chance grows stochastically with its prior mean", (), given)


def _probability(f: sp.Basic, laws: Laws, inside: Conditions, given: Conditions) -> sp.Expr | None:
    """The probability of an event in Beta variables. A shape of 0 sends one to an end of its range."""
    if not (event := Inequalities.of(f)):
        return sp.Integer(bool(f)) if f in (sp.true, sp.false) else None
    cleared = {}
    for gap in event.gaps.values():
        above, below = sp.cancel(gap).as_numer_denom()
        sign = next((sign for sign in (1, -1) if has_sign(sign * below, ">", inside)), None)
        if sign is None or above == 0 or not above.is_polynomial(*laws):
            return None
        cleared[gap] = sign * above

    def at_ends(empty: set[tuple[sp.Symbol, int]]) -> sp.Expr | None:
        near = event.mapped(lambda gap: reduce(_near, sorted(empty, key=str), cleared[gap]))
        return probability(near, {x: law for x, law in laws.items() if (x, 0) not in empty and (x, 1) not in empty})

    return by_empty_shapes(at_ends, {(x, end): law[end] for x, law in laws.items() for end in (0, 1)}, given)


def _near(polynomial: sp.Expr, place: tuple[sp.Symbol, int]) -> sp.Expr:
    """What has the sign of a polynomial, other than 0, as a variable nears 0 or 1 from between them."""
    x, end = place
    return sp.expand(polynomial.subs(x, end)) or _near((1 - 2 * end) * polynomial.diff(x), place)
