"""Marginal beliefs: relative profile likelihoods."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.budget import attempt
from symbelief.exact.conditions import Conditions, Substitution
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.numbers import INFINITIES, is_undefined, number
from symbelief.exact.powers import substitute
from symbelief.inference.consonant import ConsonantBelief
from symbelief.inference.contrasts import contrast_profile
from symbelief.inference.heights import highest
from symbelief.inference.images import image
from symbelief.inference.kernels import relative
from symbelief.inference.likelihood import IndependentBelief
from symbelief.inference.line import by_cases, may_jump
from symbelief.inference.peaks import Peak
from symbelief.models.algebra import exponential, solve_for
from symbelief.models.integrals import without
from symbelief.models.spaces import bounds, interior, within
from symbelief.notation.derivation import Derivation, Step, derive
from symbelief.notation.display import Formula, Name
from symbelief.optimize import infimum, supremum
from symbelief.optimize.deferred import ImplicitSupremum
from symbelief.optimize.limits import limit
from symbelief.optimize.slopes import degree, derivative, log_derivative
from symbelief.proof.cases import has_cases, in_each_case
from symbelief.proof.signs import has_sign, holds, is_defined

INNER = sp.Dummy("u", dummy_index=0)  # the quantity of which another is a function


def marginal(belief: ConsonantBelief, quantity: Any, name: sp.Symbol | str) -> ConsonantBelief:
    listed = quantity if isinstance(quantity, list | tuple | set | frozenset) else [quantity]
    wanted = [number(each, "the quantity", belief.free_symbols) for each in listed]
    if isinstance(quantity, set | frozenset) and set(wanted) <= set(belief.parameters):
        wanted.sort(key=belief.parameters.index)
    if tuple(dict.fromkeys(wanted)) == belief.parameters:
        return belief
    if set(wanted) == set(belief.parameters):  # the order says how to read a ProductSet
        known = {"model": belief.model, "_estimate": belief._estimate, "_total": belief._total}
        space = {x: belief.space[x] for x in wanted}
        return ConsonantBelief._of(belief.likelihood, space, belief.conditions, belief._inside, **known)
    if wanted and set(wanted) < set(belief.parameters):
        quantities = {x: x for x in wanted}
    elif len(wanted) == 1 and wanted[0].has(*belief.parameters):
        quantities = {_new_symbol(name, belief.free_symbols | wanted[0].free_symbols): wanted[0]}
    else:
        raise InvalidInput(
            f"a marginal is about some of {belief.parameters}, or one expression in them; got {quantity}"
        )
    (symbol, first), *others = quantities.items()
    if others:
        return Marginal.of(belief, quantities)
    if profile := belief._profile(first, symbol):
        return profile
    belief = belief._about(first) or belief
    if len(belief.parameters) > 1 and symbol != first:
        core, outer = _peeled(first, belief)
        if outer != INNER:
            belief = marginal(belief, core, INNER)
            quantities = {symbol: outer.xreplace({INNER: belief.parameters[0]})}
    return Marginal.of(belief, quantities)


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
        joint, quantities = self.joint, self.quantities
        if INNER in joint.space and (inverse := self._inverse()) is not None:
            return substitute(joint.contour, {INNER: inverse})
        if INNER in joint.space and isinstance(joint, Marginal):
            quantities = {z: substitute(g, joint.quantities) for z, g in quantities.items()}
            joint = joint.joint
        links = [sp.Eq(g, z, evaluate=False) for z, g in quantities.items() if z != g]
        facts = (*self.conditions, *bounds(self._space))
        top = highest(joint.likelihood, without(joint.space, *self._space), sp.And(joint._inside, *links), facts)
        return in_each_case(lambda value: relative(value, joint._total), top)

    def _inverse(self) -> sp.Expr | None:
        """The inner quantity in terms of this one, if each determines the other."""
        ((z, g),), inner = self.quantities.items(), self.joint.space
        slope, facts = derivative(g, INNER), (*self.conditions, *bounds(interior(inner)))
        if not (self._is_continuous and any(has_sign(slope, sign, facts) for sign in "<>")):
            return None
        inverse, facts = solve_for(INNER, g, z), (*self.conditions, *bounds(self._space))
        fits = inverse is not None and is_defined(inverse, facts)
        return inverse if fits and holds(sp.And(*within(inverse, inner[INNER])), facts) else None

    @property
    def mle(self) -> Substitution:
        best = self.joint.mle
        values = {z: substitute(g, best) for z, g in self.quantities.items()}
        if not is_undefined(sp.Tuple(*values.values())):
            return values
        if self._has_one_peak and self.joint._inside is sp.true:
            with suppress(Undecided):
                return {z: self._approached(g, best) for z, g in self.quantities.items()}
        return super().mle

    def _approached(self, g: sp.Expr, point: Substitution) -> sp.Expr:
        """The limit of g at a point on the edge of the space, in one parameter after another."""
        space = self.joint.space
        for x, place in point.items():
            approach = partial(limit, g, x, place, -1 if place == space[x].end else 1)
            if has_cases(g := by_cases(approach, (*self.conditions, *bounds(interior(space))))):
                raise Undecided(f"the limit of {g} depends on a case")
        return g

    @cached_property
    def _is_continuous(self) -> bool:
        g, *others = self.quantities.values()
        return not others and not may_jump(g) and _is_defined(g, self.joint)

    @property
    def _has_one_peak(self) -> bool:
        """Whether each cut is the continuous image of a connected set, so that the profile has one peak."""
        boxed = all(isinstance(region, sp.Interval) for region in self.joint.space.values())
        return boxed and bool(self.joint._ridge()) and self._is_continuous

    def _pl(self, event: Boolean, facts: Conditions) -> sp.Expr:
        return self.joint._pl(substitute(event, self.quantities), facts)

    def _upper(self, f: sp.Expr, facts: Conditions) -> sp.Expr:
        return self.joint._upper(substitute(f, self.quantities), facts)

    def _cut(self, level: sp.Expr, facts: Conditions) -> sp.Set:
        joint, ((z, g), *_) = self.joint, self.quantities.items()
        if joint._on_line and not (cut := joint._cut(level, facts)).has(sp.ConditionSet):
            return by_cases(lambda case: image(g, joint.parameters[0], cut, case), facts)
        if joint._total.has(Peak) and (cut := self._climbed_cut(level, facts)):  # no closed profile is to be had
            return cut
        if self._has_one_peak:
            return self._around_the_peak(z, g, level, facts)
        if self._is_continuous and (joint.model or isinstance(joint, IndependentBelief)) and not level.free_symbols:
            with suppress(Undecided):
                cut = attempt(lambda: ConsonantBelief._cut(self, level, facts), share=0.4)
                if cut is not None and not cut.has(sp.ConditionSet):
                    return cut
            if cut := self._climbed_cut(level, facts):
                return cut
        return super()._cut(level, facts)

    def _climbed_cut(self, level: sp.Expr, facts: Conditions) -> sp.Set | None:
        (z, g), *_ = self.quantities.items()
        climbed = self._is_continuous and not level.free_symbols and self.joint._climbed()
        profile = climbed._profile(g, z) if climbed else None
        return profile and profile._cut(level, facts)

    def _around_the_peak(self, z: sp.Symbol, g: sp.Expr, level: sp.Expr, facts: Conditions) -> sp.Set:
        joint = self.joint
        if level == 1 and not has_cases(joint._curve):
            top = substitute(g, joint.mle)
            return super()._cut(level, facts) if is_undefined(top) or top.has(*INFINITIES) else sp.FiniteSet(top)
        curve = self._curve
        if curve.has(ImplicitSupremum):
            separate = isinstance(joint, IndependentBelief) and joint._inside is sp.true
            curve = contrast_profile(joint._curve, joint.space, g, z, facts) if separate else None
        if curve is None or level == 1:  # a flat top has no root for an end
            return _range(joint, g, sp.Ge(joint._curve, level, evaluate=False), facts)
        if has_cases(curve) and curve.free_symbols != {z}:  # the set is worked out once the data have values
            return super()._cut(level, facts)
        formulas = [value for value, _ in curve.args] if isinstance(curve, sp.Piecewise) else [curve]
        opaque = curve.has(ImplicitNumber) or any(degree(log_derivative(f, z), z) is None for f in formulas)
        known = {"_estimate": self.mle, "_single": True, "_opaque": opaque, "_total": sp.S.One}
        return ConsonantBelief._of(curve, self._space, self.conditions, **known)._cut(level, facts)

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


def _is_defined(g: sp.Expr, belief: ConsonantBelief) -> bool:
    return is_defined(g, (*belief.conditions, *bounds(interior(belief.space))))


def _peeled(g: sp.Expr, belief: ConsonantBelief) -> tuple[sp.Expr, sp.Expr]:
    """The smallest part through which g depends on the parameters, and g with `INNER` in its place."""
    if g.is_Add and g.has(sp.log) and not exponential(g).has(sp.log, sp.exp) and _is_defined(g, belief):
        g = sp.log(exponential(g), evaluate=False)
    parts = (part for part in sp.postorder_traversal(g) if isinstance(part, sp.Expr) and part.has(*belief.space))
    core = next(part for part in parts if not g.xreplace({part: INNER}).has(*belief.space))
    if core.is_Mul and not _is_defined(core, belief) and _is_defined(1 / core, belief):
        return 1 / core, g.xreplace({core: 1 / INNER})
    return core, g.xreplace({core: INNER})
