"""Marginal beliefs: relative profile likelihoods."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.budget import attempt
from symbelief.exact.conditions import Conditions, Substitution, as_conditions
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.numbers import is_undefined, number
from symbelief.exact.powers import substitute
from symbelief.inference.consonant import ConsonantBelief
from symbelief.inference.heights import highest
from symbelief.inference.kernels import relative
from symbelief.inference.line import by_cases, may_jump
from symbelief.models.family import Family
from symbelief.models.integrals import without
from symbelief.models.spaces import bounds, interior
from symbelief.notation.derivation import Derivation, Step, derive
from symbelief.notation.display import Formula, Name
from symbelief.optimize import infimum, supremum
from symbelief.optimize.spans import membership
from symbelief.proof.cases import has_cases, in_each_case
from symbelief.proof.signs import is_defined


def marginal(belief: ConsonantBelief, quantity: Any, name: sp.Symbol | str) -> ConsonantBelief:
    listed = quantity if isinstance(quantity, list | tuple | set | frozenset) else [quantity]
    wanted = [number(each, "the quantity", belief.free_symbols) for each in listed]
    if set(wanted) == set(belief.parameters):
        return belief
    if wanted and set(wanted) < set(belief.parameters):
        quantities = {x: x for x in belief.parameters if x in wanted}
    elif len(wanted) == 1 and wanted[0].has(*belief.parameters):
        quantities = {_new_symbol(name, belief.free_symbols | wanted[0].free_symbols): wanted[0]}
    else:
        raise InvalidInput(
            f"a marginal is about some of {belief.parameters}, or one expression in them; got {quantity}"
        )
    (symbol, first), *others = quantities.items()
    if others:
        return Marginal.of(belief, quantities)
    return belief._profile(first, symbol) or Marginal.of(belief._about(first) or belief, quantities)


def _new_symbol(name: sp.Symbol | str, taken: set[sp.Symbol]) -> sp.Symbol:
    if not isinstance(name, sp.Symbol | str) or str(name) in map(str, taken):
        raise InvalidInput(f"the quantity needs a name that is not in use, not {name}; pass name=")
    return sp.Symbol(name) if isinstance(name, str) else name


class Marginal(ConsonantBelief):
    """A belief about functions of another belief's parameters. Questions go to that belief, so no search is nested."""

    joint: ConsonantBelief
    quantities: Substitution

    @staticmethod
    def of(joint: ConsonantBelief, quantities: Substitution) -> Marginal:
        space = {z: joint.space[z] if z == g else _range(joint, g, sp.true, ()) for z, g in quantities.items()}
        belief = Marginal.__new__(Marginal)
        belief._set(joint=joint, quantities=quantities, _space=space, conditions=joint.conditions, _total=sp.S.One)
        return belief

    @cached_property
    def likelihood(self) -> sp.Expr:
        joint = self.joint
        links = [sp.Eq(g, z, evaluate=False) for z, g in self.quantities.items() if z != g]
        facts = (*self.conditions, *bounds(self._space))
        top = highest(joint.likelihood, without(joint.space, *self._space), sp.And(joint._inside, *links), facts)
        return in_each_case(lambda value: relative(value, joint._total), top)

    @property
    def mle(self) -> Substitution:
        best = self.joint.mle
        image = {z: substitute(g, best) for z, g in self.quantities.items()}
        return super().mle if is_undefined(sp.Tuple(*image.values())) else image

    def _pl(self, event: Boolean, facts: Conditions) -> sp.Expr:
        return self.joint._pl(substitute(event, self.quantities), facts)

    def _upper(self, f: sp.Expr, facts: Conditions) -> sp.Expr:
        return self.joint._upper(substitute(f, self.quantities), facts)

    def _cut(self, level: sp.Expr, facts: Conditions) -> sp.Set:
        joint, (g, *others) = self.joint, self.quantities.values()
        continuous = not others and not may_jump(g) and is_defined(g, (*facts, *bounds(interior(joint.space))))
        if continuous and joint.model and not isinstance(joint.model, Family) and not level.free_symbols:
            with suppress(Undecided):
                cut = attempt(lambda: ConsonantBelief._cut(self, level, facts), share=0.4)
                if cut is not None and not cut.has(sp.ConditionSet):
                    return cut
            if (climbed := joint._climbed()) and (profile := climbed._profile(g, self.parameters[0])):
                return profile._cut(level, facts)
        if others or may_jump(g) or not joint._ridge():
            return super()._cut(level, facts)
        # The joint cut is connected, so its image under a continuous function is an interval.
        if joint._single:
            inside = membership(joint.parameters[0], joint._cut(level, facts))
            continuous = continuous or is_defined(g, (*facts, *as_conditions(inside)))
            return _range(joint, g, inside, facts) if continuous else super()._cut(level, facts)
        if continuous and self.likelihood.has(ImplicitNumber):
            return _range(joint, g, sp.Ge(joint._curve, level, evaluate=False), facts)
        try:
            return super()._cut(level, facts)
        except Undecided:
            if not continuous or has_cases(self.likelihood):
                raise
        return by_cases(lambda case: self._implicit_cut(level, case), facts)

    def _substituted(self, values: Substitution) -> ConsonantBelief:
        quantities = {z: substitute(g, values) for z, g in self.quantities.items()}
        return marginal(self.joint._substituted(values), list(quantities.values()), self.parameters[0])

    def _derivation_(self) -> Derivation:
        shown = Formula(Name("pl", *self._space), self.contour)
        return Derivation("A marginal belief", [*derive(self.joint), Step("Maximise over the rest", shown=shown)])

    def _formulas(self) -> tuple[sp.Basic, ...]:
        symbols = self.joint.free_symbols.union(*(g.free_symbols for g in self.quantities.values()))
        return tuple(symbols - set(self.joint.parameters))


def _range(joint: ConsonantBelief, g: sp.Expr, event: Boolean, facts: Conditions) -> sp.Interval:
    """The smallest interval that holds the values of g on an event."""
    given = [*joint.conditions, *facts, joint._inside, event]
    low, high = infimum(g, joint.space, given), supremum(g, joint.space, given)
    return sp.Interval(low.value, high.value, low.attained is False, high.attained is False)
