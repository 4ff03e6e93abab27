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
from symbelief.exact.balls import compile_balls, to_ball, to_rational
from symbelief.exact.budget import attempt, budget
from symbelief.exact.conditions import Conditions, Substitution, as_conditions, check_names
from symbelief.exact.enclosure import is_numerical
from symbelief.exact.implicit import ImplicitIntegral, ImplicitRoot
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.numbers import INFINITIES, Number, number
from symbelief.exact.powers import substitute
from symbelief.finite import Mass
from symbelief.inference.belief import ParameterBelief
from symbelief.inference.flanks import flank_height
from symbelief.inference.heights import highest, reaching, summit
from symbelief.inference.kernels import on_support, relative, signature, split_support
from symbelief.inference.line import at_end, by_cases, crest, has_heavy_tail, largest, may_jump
from symbelief.inference.peaks import Peak, PeakValue
from symbelief.inference.products import is_packed, written_out
from symbelief.inference.steps import likelihood_steps
from symbelief.models.algebra import joined_powers
from symbelief.models.integrals import as_event, integral_by_cases, integral_over
from symbelief.models.proportion import are_proportional
from symbelief.models.spaces import Space, as_space, bounds, interior, require
from symbelief.notation.derivation import Derivation
from symbelief.notation.display import Display, Formula, Name
from symbelief.optimize import infimum
from symbelief.optimize.events import first_kink
from symbelief.optimize.facts import Facts
from symbelief.optimize.spans import Span
from symbelief.proof.cases import branches, has_cases, in_each_case, negation
from symbelief.proof.refine import refine
from symbelief.proof.signs import decide, has_sign, holds

MAX_STRIDES = 20
NEGLIGIBLE = 1e-9  # a contour that is higher this far out may never fall to a symbolic level


class ConsonantBelief(ParameterBelief):
    """The belief function with Pl(A) = sup of the contour over A. The contour must have supremum 1 on ``space``.

    >>> x = sp.Symbol("x")
    >>> ConsonantBelief(4 * x * (1 - x), {x: sp.Interval(0, 1)}).pl(x <= 0.25)
    3/4
    """

    _packed: sp.Expr | None = None
    """The likelihood, if it holds a long `Product`. It is written out only for what needs the formula."""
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
            return in_each_case(lambda value: sp.S.Zero if value == -sp.oo else value, self._search[0])
        except InvalidInput:
            return self._highest(sp.true, self.conditions)

    @cached_property
    def _search(self) -> tuple[sp.Expr, Substitution]:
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
        return dict(self._search[1])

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
        if not (self._single and (self._opaque or sp.Tuple(self._total, *self.mle.values()).has(ImplicitNumber))):
            found = reaching(self._curve, level, self._space, facts, self._inside)
            if not (self._single and isinstance(found, sp.ConditionSet)):
                return found
        return by_cases(lambda case: self._implicit_cut(level, case), facts)

    def _implicit_cut(self, level: sp.Expr, facts: Facts) -> sp.Set:
        """On each side of the one peak, the contour crosses the level once or not at all."""
        ((x, mode),), (span,) = self.mle.items(), self._spans(sp.true, facts)
        if level == 1 and sp.Tuple(self._total, mode).has(Peak):
            return sp.FiniteSet(mode)
        curve, mode, level = map(facts.reduce, (self._heights, mode, level))
        for side, end, is_open in ((-1, "lo", "left_open"), (1, "hi", "right_open")):
            past = getattr(span, end) in INFINITIES and _past_the_crossing(curve - level, x, mode, side)
            lo, hi = (mode, past or getattr(span, end))[::side]
            crosses = past not in INFINITIES if past else _falls_below(curve, level, x, span, side, facts)
            if crosses and (hi is sp.oo or lo is -sp.oo or facts.less(lo, hi)):
                span = span._replace(**{end: ImplicitRoot(curve - level, x, lo, hi), is_open: False})
        return span.as_set()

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
        if self._single:
            if (height := self._on_flanks(event, facts)) is not None:
                return height
            return by_cases(lambda case: self._nearest_the_peak(event, case), facts)
        if part := self._about(event):
            return part._pl(event, facts)
        if self._estimate is not None and holds(substitute(event, self._estimate), facts):
            return sp.S.One
        top = refine(self._total, facts)
        return in_each_case(lambda value: relative(value, top), self._highest(event, facts))

    def _highest(self, event: Boolean, facts: Conditions) -> sp.Expr:
        return highest(self.likelihood, self._space, self._inside & event, facts)

    def _on_flanks(self, event: Boolean, facts: Conditions) -> sp.Expr | None:
        ((x, mode),), curve = self.mle.items(), self._heights
        if not self._on_line or self._inside is not sp.true or has_cases(curve) or self._space[x].free_symbols:
            return None
        return flank_height(event, curve, x, self._space[x], mode, facts)

    def _nearest_the_peak(self, event: Boolean, facts: Facts) -> sp.Expr:
        ((x, mode),) = self.mle.items()
        mode, region, ends = facts.reduce(mode), facts.reduce(self._space[x]), {}
        for span in self._spans(event, facts):
            if span.hi != region.end and facts.less(span.hi, mode):
                ends["left"] = span.hi
            elif span.lo != region.start and facts.less(mode, span.lo):
                ends["right"] = span.lo
                break
            else:
                return sp.S.One
        curve = facts.reduce(self._heights)
        return largest([refine(substitute(curve, {x: end}), facts.given) for end in ends.values()])

    def _upper(self, f: sp.Expr, facts: Conditions) -> sp.Expr:
        if part := self._about(f):
            return part._upper(f, facts)
        if self._single and self._inside is sp.true and not (may_jump(f) or first_kink(f, set(self._space))):
            with suppress(Undecided):
                return by_cases(lambda case: self._area(f, case), facts)
        if self._on_line:
            from symbelief.inference.intervals import as_interval

            with suppress(Undecided):
                return as_interval(self)._swept(f, facts)
        return super()._upper(f, facts)

    def _area(self, f: sp.Expr, facts: Facts) -> sp.Expr:
        """f at the mode, plus the integral of f' times the contour from there to the peak of f."""
        ((x, mode),) = self.mle.items()
        f, mode = facts.reduce(f), facts.reduce(mode)
        peak, start = crest(f, x, self._spans(sp.true, facts), facts), substitute(f, {x: mode})
        # An implicit number is finite, though its definition may mention infinity.
        if start.xreplace(dict.fromkeys(start.atoms(ImplicitNumber), x)).has(sp.nan, sp.zoo, *INFINITIES):
            raise Undecided(f"{f} is not finite at the mode")
        sign = 1 if peak == sp.oo or (peak != -sp.oo and decide(mode <= peak, facts.given)) else facts.order(peak, mode)
        if sign == 0 or peak == mode:
            return start
        between = sp.Interval(*(mode, peak)[::sign], True, True)
        integrand = joined_powers(f.diff(x) * facts.reduce(self._curve))
        if peak in INFINITIES and integrand.has(sp.erf) and has_heavy_tail(f.diff(x) * self.likelihood, x, peak, facts):
            return sp.oo
        if integrand.has(PeakValue):  # no closed form is to be had
            return start + sign * ImplicitIntegral(integrand, (x, *(mode, peak)[::sign]))
        area = integral_by_cases if first_kink(integrand, {x}) else integral_over
        # The area under the contour itself shrinks to 0 as the mode reaches a finite end, so that needs no case.
        apart = [sign * mode < sign * peak] if not f.diff(x).has(x) and peak not in INFINITIES else []
        scale, shape = integrand.as_independent(x, as_Add=False) if apart else (1, integrand)
        return start + sign * scale * area(shape, {x: between}, (*facts.given, *(r for r in apart if r.free_symbols)))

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


def _past_the_crossing(gap: sp.Expr, x: sp.Symbol, mode: sp.Expr, side: int) -> sp.Expr | None:
    """A point where a profile or a long product is below its level; infinity if it levels off above that.

    Far out, they are slow or have no digits.
    """
    tops = gap.atoms(PeakValue)
    if not tops or gap.free_symbols != {x} or not any(x in part.free_symbols for part in gap.atoms(ImplicitNumber)):
        return None
    with precision(64):
        centre, height = compile_balls(mode, estimate=True)(), compile_balls(gap, [x], estimate=True)
        step = side * min(abs(centre).mid(), *(to_ball(top.unit) for top in tops)) / 64
        last = drop = arb.nan()
        for k in range(MAX_STRIDES if centre.is_finite() else 0):
            if (here := height(place := (centre + step * 4**k).mid())) < 0:
                return to_rational(place)
            if 0 < 2 * (last - here) < drop and drop < here / 1000 and is_numerical(gap):
                return side * sp.oo
            last, drop = here, last - here
    return None


def _falls_below(curve: sp.Expr, level: sp.Expr, x: sp.Symbol, span: Span, side: int, facts: Facts) -> bool:
    """Whether a curve with one peak ends below the level. An end that is not in the span is probed from close by."""
    end, is_open = (span.lo, span.left_open) if side < 0 else (span.hi, span.right_open)
    nested = any(x in part.free_symbols for part in curve.atoms(PeakValue, ImplicitRoot))
    if end in INFINITIES or (is_open and nested) or (curve.has(PeakValue) and not nested):
        if curve.free_symbols != {x} or nested:
            return True
        with precision(400):
            near = arb(side * 10**40) if end in INFINITIES else to_ball(end) - arb(side * bool(is_open)) / 10**80
            height = compile_balls(curve, [x], estimate=True)(near)
            if not level.free_symbols:
                return not height >= compile_balls(level, estimate=True)()
            if not height > NEGLIGIBLE:
                return True
    scale, shape = written_out(curve).as_independent(x, as_Add=False)
    return facts.less(scale * at_end(shape, x, span, side, facts), level)
