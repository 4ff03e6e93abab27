"""What every belief function on parameters answers."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from itertools import combinations
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.budget import attempt, budget
from symbelief.exact.conditions import Conditions, Substitution, as_conditions, check_names, substitute_conditions
from symbelief.exact.implicit import ImplicitIntegral
from symbelief.exact.numbers import INFINITIES, Number, exact
from symbelief.finite import Mass
from symbelief.inference.kernels import on_support, split_support, without_exponential_constant
from symbelief.inference.line import by_cases
from symbelief.models.distribution import Distribution
from symbelief.models.gambles import as_event, as_gamble, is_event, is_lone_number
from symbelief.models.integrals import integral_by_cases
from symbelief.models.model import Model
from symbelief.models.sample import replaced
from symbelief.models.spaces import Space, bounds, interior
from symbelief.models.value import OnSpace
from symbelief.optimize import infimum, supremum
from symbelief.optimize.events import select
from symbelief.optimize.facts import Facts
from symbelief.optimize.spans import Span, membership, union_of
from symbelief.proof.cases import in_each_case
from symbelief.proof.merging import merge_cases
from symbelief.proof.refine import refine
from symbelief.proof.signs import holds, satisfiable

MAX_PARTS = 10  # of a partition, for a belief that needs the belief of every union of them


class ParameterBelief(OnSpace):
    """A belief function on the parameters of a model. An event is a SymPy set or a relation; a gamble an expression.

    ``given`` adds facts about the other symbols, which spares cases in the answer.
    """

    contour: sp.Expr
    """The plausibility of each single value of the parameters."""
    conditions: Conditions
    model: Model | None = None
    """The sampling model that the evidence came from, if there is one."""
    _inside: Boolean = sp.true
    """Where in the space the parameters can be."""

    @property
    def parameters(self) -> tuple[sp.Symbol, ...]:
        return tuple(self._space)

    @property
    def constraints(self) -> Conditions:
        """Relations that the parameters meet, beyond each lying in its set."""
        return as_conditions(self._inside)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        parts = sp.Tuple(*self._formulas(), self._inside, *self.conditions, *self._space, *self._space.values())
        return parts.free_symbols

    def pl(self, event: Any, given: Any = ()) -> sp.Expr:
        """The probability that the evidence is consistent with the event."""
        with budget():
            relation, facts = self._question(event, given)
            return merge_cases(self._pl(relation, facts), facts)

    def bel(self, event: Any, given: Any = ()) -> sp.Expr:
        """The probability that the evidence implies the event."""
        with budget():
            relation, facts = self._question(event, given)
            return in_each_case(lambda value: 1 - value, merge_cases(self._pl(~relation, facts), facts))

    def pqr(self, event: Any, given: Any = ()) -> tuple[sp.Expr, sp.Expr, sp.Expr]:
        """The probabilities for the event, against it, and of "don't know"."""
        belief, plausibility = self.bel(event, given), self.pl(event, given)
        unknown = merge_cases(plausibility - belief, self._facts(given, belief))
        return belief, in_each_case(lambda value: 1 - value, plausibility), unknown

    def upper(self, f: Any, given: Any = ()) -> sp.Expr:
        """The upper expectation of a gamble, or the plausibility of an event."""
        if is_event(f, self._space, self.free_symbols):
            return self.pl(f, given)
        with budget():
            return self._expectation(as_gamble(f, self._space, self.free_symbols), given)

    def lower(self, f: Any, given: Any = ()) -> sp.Expr:
        """The lower expectation of a gamble, or the belief in an event."""
        if is_event(f, self._space, self.free_symbols):
            return self.bel(f, given)
        with budget():
            return in_each_case(lambda value: -value, self.upper(-as_gamble(f, self._space, self.free_symbols), given))

    def condition(self, event: Any) -> ParameterBelief:
        """Dempster's rule with the certainty that the event holds."""
        with budget():
            return self._restricted(self._question(event, ())[0], ())

    def coarsen(self, partition: Any, given: Any = ()) -> Mass:
        """The mass function on the labels of ``{label: event}``. One event may be ``...``, for all the rest.

        A list of events gets the labels 0, 1, ...
        """
        with budget():
            events, facts = self._partition(partition, given)
            return derived_mass(list(events), self._masses(events, facts).items(), facts)

    def pignistic(self) -> Any:
        """The probability that spreads each focal set's mass evenly over it; it has ``expect`` and ``prob``."""
        from symbelief.inference.pignistic import Pignistic

        return Pignistic(self)

    @property
    def next(self) -> Any:
        """The belief about the next observation from the same model."""
        if self.model is None:
            raise InvalidInput("this belief does not come from one sampling model; name the model with predict(model)")
        return self.predict(self.model)

    def predict(self, model: Model) -> Any:
        """The belief about an observation from a model with these parameters; a `Mass` if it has two outcomes."""
        from symbelief.inference.prediction import predict

        return predict(self, model)

    def subs(self, mapping: Mapping[Any, Number]) -> ParameterBelief:
        """The belief with values in place of symbols other than its parameters."""
        values = self._apart_from_unknowns(mapping, "a parameter; substitute in .contour, or ask for the pl of a value")
        with budget():
            return self._substituted(values)

    def __and__(self, other: Any) -> Any:
        """Dempster's rule. With a prior `Distribution`, the result is the posterior."""
        from symbelief.inference.rule import combined

        with budget():
            if isinstance(other, Distribution):
                return self._posterior(other)
            if isinstance(other, ParameterBelief):
                return combined(self, other)
            if isinstance(other, Mass):
                raise InvalidInput("a Mass is on labels, not parameters; coarsen the belief, or use a Distribution")
            return self.condition(other) if isinstance(other, sp.Set | Boolean) else NotImplemented

    __rand__ = __and__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ParameterBelief) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(frozenset(self._space))

    def _conflict_(self, *others: Any) -> sp.Expr:
        from symbelief.inference.rule import conflict

        with budget():
            return conflict(self, *others)

    # What a kind of belief must say of itself.

    _total: sp.Expr
    """The mass of the sets that are not empty, on the scale of `_weight`."""

    def _formulas(self) -> tuple[sp.Basic, ...]:
        raise NotImplementedError

    def _weight(self) -> sp.Expr:
        """The contour before it is divided by `_total`."""
        raise NotImplementedError

    def _pl(self, event: Boolean, facts: Conditions) -> sp.Expr:
        raise NotImplementedError

    def _restricted(self, event: Boolean, conditions: Conditions) -> ParameterBelief:
        raise NotImplementedError

    def _substituted(self, values: Substitution) -> ParameterBelief:
        raise NotImplementedError

    # What follows from that.

    def _setting(self, values: Substitution) -> tuple[Space, Conditions, Model | None]:
        """The space, the conditions and the model after a substitution."""
        conditions = substitute_conditions(self.conditions, values)
        return replaced(self._space, values), conditions, self.model and self.model.subs(values)

    def _question(self, event: Any, given: Any) -> tuple[Boolean, Conditions]:
        if event is ...:
            event = sp.true
        elif is_lone_number(event):
            event = {event}
        elif isinstance(event, sp.ProductSet) and len(event.sets) == len(self._space):
            event = sp.And(*map(membership, self._space, exact(event).sets))
        relation = as_event(event, self._space, self.free_symbols)
        return relation, self._facts(given, relation)

    def _facts(self, given: Any, subject: sp.Basic) -> Conditions:
        symbols = self.free_symbols | subject.free_symbols
        check_names(symbols)
        extra = as_conditions(given, symbols)
        if about := [relation for relation in extra if relation.has(*self._space)]:
            raise InvalidInput(f"{about[0]} is about a parameter, so it cannot be given; use condition(event)")
        if extra and satisfiable([*self.conditions, *extra]) is False:
            raise InvalidInput(f"the conditions {(*self.conditions, *extra)} contradict each other; correct one")
        return as_conditions([self.conditions, extra])

    @property
    def _on_line(self) -> bool:
        """Whether there is one parameter, which ranges over an interval."""
        return len(self._space) == 1 and isinstance(*self._space.values(), sp.Interval)  # type: ignore[call-arg]

    @property
    def _is_connected(self) -> bool:
        """Whether each focal set is known to be in one piece."""
        return False

    def _spans(self, event: Boolean, facts: Facts) -> list[Span]:
        """The possible values of the one parameter at which the event holds."""
        ((x, region),) = self._space.items()
        return select([facts.reduce(part) for part in (membership(x, region), self._inside, event)], x, facts)

    def _region(self) -> sp.Set:
        return by_cases(lambda facts: union_of(self._spans(sp.true, facts)), self.conditions)

    def _possible(self) -> Hashable:
        """A key for the values that the parameters can take."""
        if self._on_line:
            return self.parameters, self._region()
        return frozenset(self._space.items()), refine(self._inside, [*self.conditions, *bounds(self._space)])

    def _ties(self) -> Conditions:
        """Any other constraint shows in the contour, which is 0 outside it."""
        return self.model.constraints if self.model else ()

    def _provisos(self) -> list[Any]:
        return [*self._memberships(), *self._ties(), *self.conditions]

    def _expectation(self, f: sp.Expr, given: Any) -> sp.Expr:
        facts = self._facts(given, f)
        return merge_cases(self._upper(f, facts), facts) if f.has(*self._space) else f

    def _upper(self, f: sp.Expr, facts: Conditions) -> sp.Expr:
        """The Choquet integral: the area under the plausibility that f reaches t."""
        low, high = (bound(f, self._space, [*facts, self._inside]).value for bound in (infimum, supremum))
        anchor = next((end for end in (low, high) if end not in INFINITIES), sp.S.Zero)
        t = sp.Dummy("t")

        def area(lo: sp.Expr, hi: sp.Expr, base: int) -> sp.Expr:
            if lo == hi:
                return sp.S.Zero
            stretch = {t: sp.Interval.open(lo, hi)}
            height = self._pl(sp.Ge(f, t, evaluate=False), (*facts, *bounds(stretch))) - base
            return attempt(lambda: integral_by_cases(height, stretch, facts), 2) or ImplicitIntegral(
                height, (t, lo, hi)
            )

        return anchor + area(anchor, high, 0) + area(low, anchor, 1)

    def _integrand(self) -> sp.Expr:
        """`_weight` up to a constant factor, in the form that is best to integrate."""
        return self._weight()

    def _posterior(self, prior: Distribution) -> Distribution:
        check_names(self.free_symbols | prior.free_symbols)
        if missing := set(self._space) - set(prior.space):
            raise InvalidInput(f"the prior says nothing about {missing.pop()}; give it the belief's parameters")
        facts = [*self.conditions, *prior.conditions, *bounds(interior(prior.space)), *prior.constraints]
        weight, inside = split_support(self._integrand())
        inside = refine(sp.And(inside, *bounds(self._space)), facts)
        likelihood = on_support(without_exponential_constant(weight, self._space), inside)
        return prior._times(likelihood, self.conditions, check_sign=False)

    def _partition(self, partition: Any, given: Any) -> tuple[dict[Hashable, Boolean], Conditions]:
        if isinstance(partition, list | tuple):
            partition = dict(enumerate(partition))
        if not isinstance(partition, Mapping) or sum(event is ... for event in partition.values()) > 1:
            raise InvalidInput("a partition maps labels to events, of which at most one is ... (the rest)")
        named = {label: self._question(event, ())[0] for label, event in partition.items() if event is not ...}
        events = {label: named.get(label, ~sp.Or(*named.values())) for label in partition}
        facts = self._facts(given, sp.Tuple(*events.values()))
        known = [*facts, *bounds(self._space), self._inside]
        if not holds(sp.Or(*events.values()), known):
            raise InvalidInput("the events may leave part of the space out; add a label whose event is ...")
        for (first, a), (second, b) in combinations(events.items(), 2):
            if not holds(sp.Or(~a, ~b), known):
                raise InvalidInput(f"the events of {first!r} and {second!r} may overlap; open an end, or pass given=")
        return events, facts

    def _masses(self, events: dict[Hashable, Boolean], facts: Conditions) -> dict[frozenset, sp.Expr]:
        """Each set's belief, less the masses of its subsets."""
        if len(events) > MAX_PARTS:
            raise TooLarge(f"a partition has at most {MAX_PARTS} parts for this kind of belief; merge some")
        masses: dict[frozenset, sp.Expr] = {}
        for size in range(1, len(events) + 1):
            for labels in map(frozenset, combinations(events, size)):
                belief = 1 - self._pl(sp.Or(*(event for label, event in events.items() if label not in labels)), facts)
                masses[labels] = belief - sp.Add(*(mass for part, mass in masses.items() if part < labels))
        return masses


def derived_mass(labels: Iterable[Hashable], masses: Iterable[tuple[Any, sp.Expr]], conditions: Conditions) -> Mass:
    """From masses that come from a belief function, for which it goes without saying that none is negative."""
    mass = Mass(labels, [(event, merge_cases(sp.S(value), conditions)) for event, value in masses], given=conditions)
    return Mass._of(mass.frame, mass._weights, conditions)
