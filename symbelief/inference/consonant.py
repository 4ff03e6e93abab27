"""Belief functions whose focal sets are nested: the cuts of a contour."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property
from typing import Any, Self

import sympy as sp
from flint import arb
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, SymbeliefError, TotalConflict, Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import compile_balls
from symbelief.exact.budget import attempt, budget
from symbelief.exact.conditions import Conditions, Substitution, as_conditions, check_names
from symbelief.exact.enclosure import is_numerical
from symbelief.exact.implicit import ImplicitRoot
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.numbers import Number, number
from symbelief.exact.powers import substitute
from symbelief.finite import Mass
from symbelief.inference import one_peak
from symbelief.inference.belief import ParameterBelief
from symbelief.inference.heights import Summit, highest, reaching, summit
from symbelief.inference.kernels import on_support, relative, signature, split_support
from symbelief.inference.line import by_cases, may_jump
from symbelief.inference.steps import likelihood_steps
from symbelief.models.gambles import as_event
from symbelief.models.products import is_packed, written_out
from symbelief.models.proportion import are_proportional
from symbelief.models.spaces import Space, as_space, bounds, interior, require
from symbelief.notation.derivation import Derivation
from symbelief.notation.display import Display, Formula, Name
from symbelief.optimize import infimum
from symbelief.optimize.events import first_kink
from symbelief.proof.cases import branches, in_each_case, negation
from symbelief.proof.refine import refine
from symbelief.proof.signs import decide, has_sign, holds


class ConsonantBelief(ParameterBelief):
    """The belief function with Pl(A) = sup of the contour over A. The contour must have supremum 1 on ``space``.

    >>> x = sp.Symbol("x")
    >>> ConsonantBelief(4 * x * (1 - x), {x: sp.Interval(0, 1)}).pl(x <= 0.25)
    3/4
    """

    _packed: sp.Expr | None = None
    """The likelihood, if it holds a long `FactorProduct`. It is written out only for what needs the formula."""
    _estimate: Substitution | None = None
    """A maximiser that is known without a search."""
    _single: bool = False
    """Whether the likelihood is known to be continuous, and to rise up to `_estimate` and then fall."""
    _opaque: bool = False
    """Whether the cuts are known to have no closed form, so that none need be sought."""

    def __init__(self, contour: Number, space: Any, given: Any = ()) -> None:
        vars(self).update(vars(ConsonantBelief.from_likelihood(contour, space, given)))
        complaint = f"the supremum of the contour is {self._total}, not 1; from_likelihood rescales it"
        if not holds(sp.Eq(self._total, 1), self.conditions):
            raise InvalidInput(complaint)

    @staticmethod
    def from_likelihood(likelihood: Number, space: Any, given: Any = ()) -> ConsonantBelief:
        """The belief whose contour is the likelihood over its supremum. ``given`` may also constrain the parameters."""
        with budget():
            space = as_space(space)
            relations = as_conditions(given, space)
            formula = number(likelihood, "the likelihood", sp.Tuple(*space, *relations).free_symbols)
            check_names(formula.free_symbols | set(space))
            constraints, conditions = sp.sift(relations, lambda relation: relation.has(*space), binary=True)
            belief = ConsonantBelief._of(formula, space, tuple(conditions), sp.And(*constraints))
            belief._check_sign()
            return belief._checked()

    @staticmethod
    def logical(event: Any, space: Any, given: Any = ()) -> ConsonantBelief:
        """The event is certain, and nothing more is known."""
        whole = ConsonantBelief.vacuous(space)
        relation = as_event(event, whole._space, whole.free_symbols)
        with budget():
            return whole._restricted(relation, whole._facts(given, relation))

    @staticmethod
    def vacuous(space: Any) -> ConsonantBelief:
        """Total ignorance."""
        return ConsonantBelief._of(sp.S.One, as_space(space), (), _total=sp.S.One)

    @classmethod
    def _of(cls, likelihood: sp.Expr, space: Space, conditions: Any, inside: Boolean = sp.true, **known: Any) -> Self:
        if not space:
            raise InvalidInput("there is no unknown parameter; write one as a symbol")
        kernel, support = split_support(likelihood)
        belief = cls.__new__(cls)
        belief._set(_space=space, _inside=inside & support, conditions=as_conditions(conditions))
        belief._set(**{"_packed" if is_packed(kernel) else "likelihood": kernel}, **known)
        return belief

    @cached_property
    def likelihood(self) -> sp.Expr:
        """Proportional to the contour, wherever that is not 0 by a restriction of the parameters."""
        return written_out(self._packed)

    def _check_sign(self) -> None:
        if has_sign(self.likelihood, ">=", [*self.conditions, *bounds(self._space), self._inside]):
            return
        with suppress(Undecided):
            low = attempt(lambda: infimum(self.likelihood, self._space, [*self.conditions, self._inside]).value, 1)
            if low is not None and (low == -sp.oo or decide(low < 0, self.conditions)):
                raise InvalidInput(f"{self.likelihood} is negative in part of the space; a log-likelihood needs exp")

    def _checked(self, if_zero: SymbeliefError | None = None) -> Self:
        """Make sure that there is a contour. Where that depends on symbols, it becomes a condition."""
        if self._estimate is not None:
            return self
        top = None
        with suppress(Undecided):  # much can be done without the supremum, such as combining with a prior
            top = attempt(lambda: self._total, share=0.8)
        if top is None:
            return self
        cases = branches(top) if isinstance(top, sp.Piecewise) else [(top, sp.true)]
        bad = [case for value, case in cases if value in (0, sp.oo)]
        if len(bad) == len(cases) and top.has(sp.oo):
            raise InvalidInput("the likelihood is unbounded, so there is no contour; add data, or narrow the space")
        if len(bad) == len(cases):
            raise if_zero or InvalidInput("the likelihood is 0 everywhere; check the data against the model")
        vanishes = [case & (value <= 0) for value, case in cases if value.free_symbols and value.is_polynomial()]
        self._set(
            conditions=as_conditions([self.conditions, refine(negation(sp.Or(*bad, *vanishes)), self.conditions)])
        )
        if bad:
            self._set(_total=refine(top, self.conditions))
        return self

    @cached_property
    def _total(self) -> sp.Expr:
        if self._estimate is not None:
            return substitute(self.likelihood, self._estimate)
        try:
            return in_each_case(lambda value: sp.S.Zero if value == -sp.oo else value, self._search.value)
        except InvalidInput:
            return self._highest(sp.true, self.conditions)

    @cached_property
    def _search(self) -> Summit:
        return summit(self.likelihood, self._space, self.conditions, self._inside)

    @cached_property
    def _curve(self) -> sp.Expr:
        return relative(self.likelihood, self._total)

    @property
    def _heights(self) -> sp.Expr:
        """`_curve`, for what needs only its values."""
        return self._curve if self._packed is None else self._packed / self._total

    @property
    def contour(self) -> sp.Expr:
        with budget():
            return on_support(
                self._curve, refine(self._inside, [*self.conditions, *bounds(self._space), *self._ties()])
            )

    @property
    def mle(self) -> Substitution:
        """A most plausible value of each parameter; a limit, if the supremum is not attained."""
        if self._estimate is not None:
            return dict(self._estimate)
        return dict(self._search.place)

    def cut(self, level: Number, given: Any = ()) -> sp.Set:
        """The parameters whose contour is at least ``level``. A symbolic level is taken to be above 0."""
        with budget():
            height = number(level, "the level", self.free_symbols)
            facts = self._facts(given, height)
            if height.has(*self._space):
                raise InvalidInput(f"the level {height} mentions a parameter; use another symbol")
            require([height >= 0, height <= 1], f"the level must lie between 0 and 1; got {height}", facts)
            if height == 0:
                return sp.ProductSet(*self._space.values()) if len(self._space) > 1 else self._space[self.parameters[0]]
            # The ends are continuous as the level rises to 1, so that case needs no formula of its own.
            strict = [r for r in (height > 0, height < 1) if decide(r, facts) is None]
            return self._cut(height, (*facts, *strict))

    def _cut(self, level: sp.Expr, facts: Conditions) -> sp.Set:
        # A curve that only touches its level defeats interval arithmetic.
        touches = level == 1 and self._on_line and self._estimate is None and self._total.has(ImplicitRoot)
        if touches and self._total.is_number and self._search.alone:
            return sp.FiniteSet(*self._search.place.values())
        if not (self._single and (self._opaque or sp.Tuple(self._total, *self.mle.values()).has(ImplicitNumber))):
            # The contour's own form may have joined an implicit supremum into an exponent.
            apart = self._on_line and self._total.is_number and self._total.has(ImplicitNumber)
            found = reaching(
                self.likelihood / self._total if apart else self._curve, level, self._space, facts, self._inside
            )
            if not (self._single and isinstance(found, sp.ConditionSet)):
                return found
        return by_cases(lambda case: one_peak.implicit_cut(self, level, case), facts)

    def marginal(self, quantity: Any, name: sp.Symbol | str = "phi") -> ConsonantBelief:
        """The belief about some of the parameters, or about an expression in them, which is then called ``name``.

        Its contour is the relative profile likelihood.
        """
        from symbelief.inference.marginal import marginal

        with budget():
            return marginal(self, quantity, name)

    def widen(self, delta: Any, scale: Any = None) -> ConsonantBelief:
        """The belief about parameters that lie within ``delta`` of those that this belief is about.

        ``scale`` is "log", "log-odds" or an expression in the parameter, on which the distance is measured. With
        several parameters, both may be mappings from parameters; one that ``delta`` leaves out is not widened.
        """
        from symbelief.inference.relevance import widen

        with budget():
            return widen(self, delta, scale)

    def _profile(self, quantity: sp.Expr, symbol: sp.Symbol) -> ConsonantBelief | None:
        """The marginal in closed form, if one is known."""
        return None

    def _climbed(self) -> ConsonantBelief | None:
        """The same belief with numerical profiles, if it seems to have one peak."""
        return None

    def _ridge(self) -> list[tuple[sp.Symbol, sp.Expr]] | None:
        """Each parameter with the single peak along it, which depends only on the parameters that come later."""
        return list(self._estimate.items()) if self._single and self._estimate else None

    @property
    def _is_connected(self) -> bool:
        from symbelief.inference.intervals import as_interval

        if self._ridge() or (self.likelihood == 1 and self._inside is sp.true):
            return all(isinstance(region, sp.Interval) for region in self._space.values())
        return as_interval(self)._is_connected

    def _about(self, subject: sp.Basic) -> ConsonantBelief | None:
        """A closed-form marginal that is enough to answer a question about this subject."""
        mentioned = subject.free_symbols & set(self._space)
        return self._profile(*mentioned, *mentioned) if len(mentioned) == 1 < len(self._space) else None

    def _pl(self, event: Boolean, facts: Conditions) -> sp.Expr:
        value = self._relative_height(event, facts)
        if not (value.is_number and is_numerical(value)):
            return value
        with precision(64):
            rough = compile_balls(value, estimate=True)()
            if rough > 1 + 1e-9:
                raise Undecided(
                    f"the likelihood is higher where {event} than at the maximum that a numerical search found; "
                    "narrow the space, or allow more time inside `with budget(seconds):`"
                )
            return sp.S.One if rough > 1 - arb(2) ** -50 else value  # two searches that end on one top

    def _relative_height(self, event: Boolean, facts: Conditions) -> sp.Expr:
        if self._single:
            return one_peak.plausibility(self, event, facts)
        if part := self._about(event):
            return part._pl(event, facts)
        with suppress(TypeError):  # the event may be undefined at the peak, as p/q is at 0/0
            if self._estimate is not None and holds(substitute(event, self._estimate), facts):
                return sp.S.One
        top = refine(self._total, facts)
        return in_each_case(lambda value: relative(value, top), self._highest(event, facts))

    def _highest(self, event: Boolean, facts: Conditions) -> sp.Expr:
        return highest(self.likelihood, self._space, self._inside & event, facts)

    def _upper(self, f: sp.Expr, facts: Conditions) -> sp.Expr:
        if part := self._about(f):
            return part._upper(f, facts)
        if self._single and self._inside is sp.true and not (may_jump(f) or first_kink(f, set(self._space))):
            with suppress(Undecided):
                return by_cases(lambda case: one_peak.expectation(self, f, case), facts)
        if self._on_line:
            from symbelief.inference.intervals import as_interval

            with suppress(Undecided):
                return as_interval(self)._swept(f, facts)
        return super()._upper(f, facts)

    def _masses(self, events: dict[Hashable, Boolean], facts: Conditions) -> Any:
        contour = {label: self._pl(event, facts) for label, event in events.items()}
        if any(value.has(sp.Piecewise) for value in contour.values()):
            return super()._masses(events, facts)
        return dict(Mass.consonant(list(events), contour, given=facts).items())

    def _restricted(self, event: Boolean, conditions: Conditions) -> ConsonantBelief:
        facts = as_conditions([self.conditions, conditions])
        if facts == self.conditions and holds(event, [*facts, *bounds(self._space), self._inside]):
            return self
        result = ConsonantBelief._of(self.likelihood, self._space, facts, self._inside & event, model=self.model)
        return result._checked(TotalConflict(f"the belief rules out {event}, so nothing is left to normalise"))

    def _substituted(self, values: Substitution) -> ConsonantBelief:
        space, conditions, model = self._setting(values)
        estimate = self._estimate and {x: substitute(value, values) for x, value in self._estimate.items()}
        known = {"model": model, "_estimate": estimate, "_single": self._single, "_opaque": self._opaque}
        likelihood, inside = substitute(self.likelihood, values), substitute(self._inside, values)
        return ConsonantBelief._of(likelihood, space, conditions, inside, **known)._checked()

    def _formulas(self) -> tuple[sp.Basic, ...]:
        return (self.likelihood if self._packed is None else self._packed,)

    def _weight(self) -> sp.Expr:
        return on_support(self.likelihood, self._inside)

    def _key(self) -> Hashable:
        return signature(self.likelihood, self._space), self._possible()

    def __eq__(self, other: object) -> bool:
        """Equal when the contours are proved to be the same, whatever their form."""
        if not isinstance(other, ConsonantBelief):
            return super().__eq__(other)
        if self is other or self._possible() != other._possible():
            return self is other
        first, second = self.likelihood, other.likelihood
        facts = (*self.conditions, *other.conditions, *bounds(interior(self._space)), self._inside)
        if signature(first, self._space) == signature(second, self._space):
            return True
        with suppress(Undecided), budget():
            return bool(attempt(lambda: are_proportional(first, second, self._space, as_conditions(facts)), 2))
        return False

    __hash__ = ParameterBelief.__hash__

    def _display_(self) -> Display:
        return Display(Formula(Name("pl", *self._space), self.contour), where=self._named(), provided=self._provisos())

    def _named(self) -> list[tuple[Name, sp.Expr]]:
        """The symbolic estimates, for the printer to write by name."""
        known = (self._estimate or {}).items()
        return [(Name(x, mark="hat"), value) for x, value in known if value.free_symbols and not value.is_Atom]

    def _derivation_(self) -> Derivation:
        with budget():
            return likelihood_steps(self)
