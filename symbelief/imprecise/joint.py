"""Several IDMs side by side, for comparing their chances."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from functools import reduce
from typing import TYPE_CHECKING, Any

import sympy as sp
from flint import fmpq

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.conditions import Conditions, as_conditions
from symbelief.exact.implicit import ImplicitIntegral
from symbelief.exact.numbers import Number
from symbelief.exact.rings import as_fmpq, as_sympy
from symbelief.exact.special import BetaCDF
from symbelief.exact.symbols import symbols_in
from symbelief.finite.frame import Event
from symbelief.imprecise import dirichlet
from symbelief.imprecise.bound import UPPER, Bound, Candidate
from symbelief.imprecise.chances import Groups
from symbelief.imprecise.envelope import Envelope, refuse_conditioning
from symbelief.imprecise.gambles import as_gamble_or_event, linear_form, raised
from symbelief.imprecise.patch import Patch, Vector, coordinate
from symbelief.imprecise.search import Problem
from symbelief.notation.display import Display

if TYPE_CHECKING:
    from symbelief.imprecise.idm import IDM

Shapes = tuple[sp.Expr, sp.Expr]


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

    def _lacks_position(self, symbol: sp.Symbol) -> bool:
        """Whether it names a chance as one model does on its own."""
        return any(symbol.name.replace("theta", idm._stem, 1) in idm._labels for idm in self.models)

    def _read(self, f: Any) -> tuple[sp.Basic, sp.Basic, list[Groups]]:
        """The gamble as it was given, the same on merged categories, and the partition of each model."""
        gamble = merged = as_gamble_or_event(f, (), self.free_symbols)
        if own := list(filter(self._lacks_position, gamble.free_symbols)):
            raise InvalidInput(f"{own[0]} does not say which model it belongs to; use .chance(position, category)")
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
        if not isinstance(gamble, sp.Expr):
            raise InvalidInput("for an event on joined models only the lower and upper probability are defined here")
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


def _comparison(event: sp.Basic, merged: sp.Basic, partitions: list[Groups], side: int, given: Conditions) -> Bound:
    """The bound on a linear inequality between one chance from each of two models."""
    involved = [groups for groups in partitions if len(groups.members) > 1]
    chances = [next(iter(groups.members)) for groups in involved]
    form = None
    if merged.is_Relational and merged.rel_op not in ("==", "!=") and [len(g.members) for g in involved] == [2, 2]:
        whole = {list(groups.members)[-1]: 1 - x for groups, x in zip(involved, chances, strict=True)}
        # The lower probability is one minus the upper probability of the opposite.
        form = linear_form((side * (merged.gts - merged.lts)).xreplace(whole), chances)
    if form is None or not all(part.is_Rational for part in (form[0], *form[1].values())) or len(form[1]) < 2:
        raise Undecided(
            "an event on joined models must be an inequality, linear with rational coefficients, between one chance "
            "from each of two of them; ask about the chances of one model in .models"
        )
    constant, slopes = form
    shapes, means = [], {}
    for groups, x in zip(involved, chances, strict=True):
        mean = (sp.S.One, sp.S.Zero) if slopes[x] > 0 else (sp.S.Zero, sp.S.One)
        means[groups] = groups.shown(mean)
        first, second = (shape.xreplace(dict.fromkeys(groups.patch.spans, mean[0])) for shape in groups.shapes.values())
        shapes.append((first, second) if slopes[x] > 0 else (second, first))
        constant += min(slopes[x], 0)
    scale, other = (abs(slopes[x]) for x in chances)
    chance = _exceeds(shapes[0], shapes[1][::-1], scale / other, (constant + other) / other)
    strengths, shown = tuple(g.idm.s for g in partitions), tuple(means.get(groups, {}) for groups in partitions)
    candidate = Candidate(chance if side == UPPER else 1 - chance, strengths, shown, False)
    return Bound(side, event, (candidate,), "Each chance grows stochastically with its prior mean", (), given)


def _exceeds(first: Shapes, second: Shapes, scale: sp.Rational, shift: sp.Rational) -> sp.Expr:
    """P(scale X + shift > Y) for Beta variables. X may be certain to be 1, and Y to be 0, by a shape of 0."""
    (a, b), (c, d), x = first, second, coordinate("x", True)
    lo, hi = (min(max((y - shift) / scale, sp.S.Zero), sp.S.One) for y in (0, 1))
    if b == 0 or c == 0:
        return BetaCDF(c, d, scale + shift) if b == 0 else BetaCDF(b, a, 1 - lo)
    if (
        (scale, shift) == (1, 0)
        and all(v.is_Rational for v in (a, b))
        and c.is_Integer
        and d.is_Integer
        and c + d <= dirichlet.MAX_EXACT_SHAPE
    ):
        return _beta_binomial_tail(as_fmpq(a), as_fmpq(b), int(c + d - 1), int(c))
    inside = ImplicitIntegral(BetaCDF.density(a, b, x) * BetaCDF(c, d, scale * x + shift), (x, lo, hi))
    certain = [(BetaCDF(c, d, scale + shift), sp.Eq(b, 0)), (BetaCDF(b, a, 1 - lo), sp.Eq(c, 0))]
    return sp.Piecewise(*certain, (inside + BetaCDF(b, a, 1 - hi), True))


def _beta_binomial_tail(a: fmpq, b: fmpq, trials: int, least: int) -> sp.Rational:
    weights = [fmpq(1)]
    for k in range(trials):
        weights.append(weights[-1] * (trials - k) * (a + k) / ((k + 1) * (b + trials - k - 1)))
    tail = sum(weights[least:], fmpq(0)) / sum(weights, fmpq(0))
    return as_sympy(tail)
