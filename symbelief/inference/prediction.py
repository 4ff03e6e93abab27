"""The belief about a new observation X = F^-1(U; theta), from a belief about theta."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from itertools import pairwise
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.budget import budget
from symbelief.exact.conditions import Conditions, as_conditions
from symbelief.exact.implicit import ImplicitIntegral, ImplicitRoot
from symbelief.exact.numbers import INFINITIES, Number
from symbelief.exact.powers import substitute
from symbelief.finite import Mass
from symbelief.inference.belief import ParameterBelief, derived_mass
from symbelief.inference.consonant import ConsonantBelief
from symbelief.inference.counts import CountInterval
from symbelief.inference.fiducial import FiducialBelief
from symbelief.inference.line import by_cases, cells, may_jump, moves
from symbelief.models import Categorical, Model, Normal, Uniform
from symbelief.models.families.categorical import outcomes_of
from symbelief.models.family import Family
from symbelief.models.gambles import as_event, as_gamble, is_event, is_lone_number
from symbelief.models.sample import replaced
from symbelief.models.spaces import bounds, ends, hull, interior
from symbelief.models.value import Value
from symbelief.notation.derivation import Derivation, Step, derive
from symbelief.notation.display import Display, Formula, Name
from symbelief.optimize.events import select
from symbelief.optimize.facts import Facts
from symbelief.optimize.spans import integer_ends, membership, spans_of
from symbelief.proof.cases import in_each_case
from symbelief.proof.signs import has_sign, holds


def predict(belief: ParameterBelief, model: Model) -> Mass | NextObservation:
    if not isinstance(model, Model) or not set(model.parameters) <= set(belief.parameters):
        raise InvalidInput(f"give a model whose parameters are among {belief.parameters}")
    if model != belief.model:
        _check_fit(belief, model)
    outcomes = outcomes_of(model)
    if outcomes is None or len(outcomes) != 2:
        return NextObservation(belief, model)
    chance = model.density_at(outcomes[1])
    low, high = belief.lower(chance), belief.upper(chance)
    masses = [({outcomes[1]}, low), ({outcomes[0]}, 1 - high), (..., high - low)]
    return derived_mass(outcomes, masses, as_conditions([belief, model]))


def _check_fit(belief: ParameterBelief, model: Model) -> None:
    """The model must make sense at every plausible value of its parameters, end points aside."""
    closed = {x: sp.Interval(*ends(own)) if isinstance(own, sp.Interval) else own for x, own in model.space.items()}
    known = [*belief.conditions, *bounds(belief.space), *belief.constraints]
    for needed in (*bounds(closed), *model.constraints):
        if not holds(needed, known) and belief.pl(~needed) != 0:
            raise InvalidInput(f"the model needs {needed}, which the belief leaves open; condition on that first")


def _spreads(model: Family) -> bool:
    """Whether the one parameter may move some quantiles up and others down."""
    (x,) = model.parameters
    if isinstance(model, Uniform):
        inside = [*model.conditions, *bounds(interior(model.space))]
        return not has_sign(model.lower.diff(x) * model.upper.diff(x), ">=", inside)
    return isinstance(model, Normal) and model.variance.has(x)


class NextObservation(Value):
    """Bel, Pl and expectations of one new observation. Events and gambles are written in `variable`."""

    belief: ParameterBelief
    model: Model

    def __init__(self, belief: ParameterBelief, model: Model) -> None:
        self._set(belief=belief, model=model)

    @property
    def variable(self) -> sp.Symbol:
        """The symbol of the observation: a stand-in, if the data use its name too."""
        return replaced(self.model.variable, self.model._twins(self.free_symbols))

    @property
    def conditions(self) -> Conditions:
        return as_conditions([self.belief, self.model])

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return (self.belief.free_symbols | self.model.free_symbols) - set(self.belief.parameters)

    @property
    def _is_averaged(self) -> bool:
        """Labels and vectors have no order to invert; and for a precise belief the order does not matter."""
        return (
            isinstance(self.model, Categorical) or bool(self.model.dimension) or isinstance(self.belief, FiducialBelief)
        )

    def pl(self, event: Any, given: Any = ()) -> sp.Expr:
        event = self.model._in_variable(event, self.free_symbols)
        if self._shadows(event):
            return self._under_another_name(self.pl, event, given)
        if self._is_averaged:
            return self.belief.upper(self.model.prob(event, given), given)
        with budget():
            relation = self._relation(event)
            return by_cases(lambda facts: self._meets(relation, facts), self.belief._facts(given, relation))

    def bel(self, event: Any, given: Any = ()) -> sp.Expr:
        event = self.model._in_variable(event, self.free_symbols)
        if self._shadows(event):
            return self._under_another_name(self.bel, event, given)
        if self._is_averaged:
            return self.belief.lower(self.model.prob(event, given), given)
        return 1 - self.pl(~self._relation(event), given)

    def pqr(self, event: Any, given: Any = ()) -> tuple[sp.Expr, sp.Expr, sp.Expr]:
        """The probabilities for the event, against it, and of "don't know"."""
        belief, plausibility = self.bel(event, given), self.pl(event, given)
        return belief, 1 - plausibility, plausibility - belief

    def upper(self, f: Any, given: Any = ()) -> sp.Expr:
        """The upper expectation of a gamble, or the plausibility of an event."""
        return self._bound(f, given, 1)

    def lower(self, f: Any, given: Any = ()) -> sp.Expr:
        """The lower expectation of a gamble, or the belief in an event."""
        return self._bound(f, given, -1)

    def subs(self, mapping: Mapping[Any, Number]) -> Mass | NextObservation:
        return predict(self.belief.subs(mapping), self.model.subs(mapping))

    def _shadows(self, event: Any) -> bool:
        """A set needs no variable, so an end that is named like ours is the user's own symbol."""
        return isinstance(event, sp.Set) and self.model.variable in event.free_symbols

    def _under_another_name(self, ask: Callable[..., sp.Expr], event: sp.Set, given: Any) -> sp.Expr:
        x, twin = self.model.variable, sp.Dummy(**self.model.variable.assumptions0)
        facts = [relation.xreplace({x: twin}) for relation in as_conditions(given, self.free_symbols | {x})]
        return ask(event.xreplace({x: twin}), facts).xreplace({twin: x})

    def _relation(self, event: Any) -> sp.Basic:
        event = {event} if is_lone_number(event) else sp.true if event is ... else event
        return as_event(event, {self.model.variable: self.model.support}, self.free_symbols | {self.model.variable})

    def _bound(self, f: Any, given: Any, sign: int) -> sp.Expr:
        f = self.model._in_variable(f, self.free_symbols)
        of_parameter, x = self.belief.upper if sign > 0 else self.belief.lower, self.model.variable
        if self._is_averaged:
            return of_parameter(self.model.expect(f, given), given)
        if is_event(f, {x: self.model.support}, self.free_symbols | {x}):
            return self.pl(f, given) if sign > 0 else self.bel(f, given)
        with budget():
            gamble = as_gamble(f, {x: self.model.support}, self.free_symbols | {x})
            if self._moves_one_way(gamble):
                return of_parameter(self.model.expect(gamble, given), given)
            return sign * self._choquet(sign * gamble, given)

    def _moves_one_way(self, gamble: sp.Expr) -> bool:
        """Whether the gamble's value moves one way with the parameter, whatever U is."""
        model, x = self.model, self.model.variable
        if not isinstance(model, Family) or len(model.parameters) != 1 or _spreads(model) or may_jump(gamble):
            return False

        def monotone(facts: Facts) -> sp.Expr:
            chart = cells([gamble], x, spans_of(self._reach()), facts)
            return sp.Integer(not {1, -1} <= {way for _, way in moves(chart, x, facts)})

        return by_cases(monotone, self.conditions) == 1

    def _choquet(self, gamble: sp.Expr, given: Any) -> sp.Expr:
        values = {x: substitute(gamble, {self.model.variable: sp.S(x)}) for x in outcomes_of(self.model) or ()}
        if not values or any(value.free_symbols for value in values.values()):
            raise Undecided("the gamble must be monotone, or numeric on finitely many outcomes; ask about events")
        levels = sorted(set(values.values()))
        above = [(b - a) * self.pl({x for x in values if values[x] >= b}, given) for a, b in pairwise(levels)]
        return sp.Add(levels[0], *above)

    def _reach(self) -> sp.Interval:
        """An interval that holds X whatever the parameters are."""
        lo, hi = ends(hull(self.model.support))
        return sp.Interval(
            -sp.oo if lo.has(*self.model.parameters) else lo, sp.oo if hi.has(*self.model.parameters) else hi
        )

    def _meets(self, event: sp.Basic, facts: Facts) -> sp.Expr:
        """X ranges over an interval, which meets each run (a, b] of the event and covers some gaps between them."""
        x, runs = self.model.variable, []
        for span in select([facts.reduce(membership(x, self._reach())), facts.reduce(event)], x, facts):
            first, last = integer_ends(span) if self._on_integers else (span.lo + 1, span.hi)
            if not (self._on_integers and facts.less(last, first)):
                runs.append((self._below(first - 1, facts), self._below(last, facts)))
        if any(a != 0 and b != 1 for a, b in runs) and not self.belief._is_connected:
            raise Undecided("a focal set may have gaps, so X may skip a bounded interval; ask about half-lines")
        met = [self.belief.upper(b, facts.given) - self.belief.lower(a, facts.given) for a, b in runs]
        twice = [self._covers(before[1], after[0], facts.given) for before, after in pairwise(runs)]
        return facts.reduce(sp.Add(*met) - sp.Add(*twice))

    @property
    def _on_integers(self) -> bool:
        model = self.model
        if model.discrete and isinstance(model.support, sp.FiniteSet) and not all(x.is_Integer for x in model.support):
            raise Undecided("prediction needs a support of whole numbers or an interval; code the outcomes as integers")
        return model.discrete

    def _below(self, x: sp.Expr, facts: Facts) -> sp.Expr:
        if x in INFINITIES:
            return sp.Integer(x == sp.oo)
        return self.model.prob(self.model.variable <= x, [facts.given, bounds(interior(self.model.space))])

    def _covers(self, before: sp.Expr, after: sp.Expr, facts: Conditions) -> sp.Expr:
        """The chance that U is below the greatest value of one distribution function and above the other's least."""
        belief, level = self.belief, sp.Dummy("w")
        if before == after:
            return belief.upper(before, facts) - belief.lower(before, facts)
        if isinstance(belief, CountInterval) and belief.model == self.model:
            # Given U, the interval must hold the two parameters at which the distribution functions equal U.
            ((x, region),) = belief.space.items()
            roots = (ImplicitRoot(f - level, x, region.start, region.end) for f in (before, after))
            held = [substitute(belief._subject, {x: root}) for root in roots]
            covered = belief._covers(sp.Min(*held, evaluate=False), sp.Max(*held, evaluate=False))
            return ImplicitIntegral(covered, (level, 0, 1))
        if not (isinstance(belief, ConsonantBelief) and belief._single and isinstance(self.model, Family)):
            raise Undecided("an event with a gap is not worked out for this belief; ask about half-lines, or for pl")

        def width(cut: sp.Set) -> sp.Expr:
            (span,), (parameter,) = spans_of(cut), belief.parameters
            highs, lows = ([substitute(f, {parameter: end}) for end in span[:2]] for f in (before, after))
            return sp.Max(0, sp.Max(*highs, evaluate=False) - sp.Min(*lows, evaluate=False), evaluate=False)

        return ImplicitIntegral(in_each_case(width, belief.cut(level, facts), evaluate=True), (level, 0, 1))

    def _key(self) -> Hashable:
        return self.belief, self.model

    def _display_(self) -> Display:
        return Display("The next observation", self.model, self.belief)

    def _derivation_(self) -> Derivation:
        t = sp.Symbol("t")
        bound = Formula(
            Name("Pl", Formula(Name("X"), t, sign="<=")), Name("E", Name("F", t), mark="upper", square=True)
        )
        step = Step("X is at most t for some plausible parameter when U is at most the greatest F(t)", shown=bound)
        return Derivation("The belief about the next observation", [*derive(self.belief), step])
