"""The distribution of the next observation."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.budget import budget
from symbelief.exact.conditions import Conditions, Substitution, as_conditions
from symbelief.exact.implicit import ImplicitIntegral, ImplicitSum
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.powers import substitute
from symbelief.models.algebra import shortened
from symbelief.models.divergence import defined
from symbelief.models.families.categorical import Categorical
from symbelief.models.families.multivariate_normal import MultivariateNormal
from symbelief.models.gambles import is_lone_number
from symbelief.models.integrals import integral_by_cases
from symbelief.models.sample import replaced
from symbelief.models.spaces import as_facts, ends
from symbelief.models.value import Value
from symbelief.notation.display import Display, Formula, Label, Name, Table
from symbelief.proof.signs import has_sign

if TYPE_CHECKING:
    from symbelief.models.posterior import Posterior


class Predictive(Value):
    """The next observation under a prior. Gambles and events are written in ``variable``."""

    prior: "Posterior"

    def __init__(self, prior: "Posterior") -> None:
        self._set(prior=prior)

    @property
    def variable(self) -> Any:
        return replaced(self.prior.model.variable, self._twins)

    @property
    def _twins(self) -> Substitution:
        return self.prior.model._twins(self.prior.free_symbols)

    @property
    def conditions(self) -> Conditions:
        return self.prior.conditions

    @property
    def density(self) -> sp.Expr:
        return self.prior._next_density(self.variable)

    def expect(self, f: Any, given: Any = ()) -> sp.Expr:
        """The expectation of a gamble or the probability of an event."""
        facts = as_conditions([self.conditions, given], self.prior.free_symbols)
        f = self.prior.model._in_variable(f, self.prior.free_symbols)
        # The x of a gamble is the observation; that of the prior, or of a set's ends, is the user's.
        ends_of_set = f.free_symbols if isinstance(f, sp.Set) else set()
        if twins := self.prior.model._twins(self.prior.free_symbols | ends_of_set):
            value = self.subs(twins).expect(f.xreplace(twins) if ends_of_set else f, replaced(facts, twins))
            return substitute(value, {twin: x for x, twin in twins.items()})
        as_facts(facts, self.prior.space | self.prior.model._sample_space)
        return self.prior._plainly(lambda prior: prior.next._expectation(f, (*facts, *prior.conditions)), facts)

    lower = upper = expect

    def prob(self, event: Any, given: Any = ()) -> sp.Expr:
        """The probability of an event, or of one outcome."""
        if is_lone_number(event):
            event = {event}
        elif isinstance(event, sp.Expr):
            raise InvalidInput(f"{event} is not an event; give a set or a relation, or ask for expect")
        return self.expect(event, given)

    def _expectation(self, f: Any, facts: Conditions) -> sp.Expr:
        model = self.prior.model
        with budget():
            if isinstance(model, MultivariateNormal) and (n := getattr(self.prior, "strength", None)):
                centre = self.prior.mean_statistic  # type: ignore[attr-defined]
                if chance := model.half_space(model._gamble(f), model.variable, centre, (n + 1) / n):
                    return chance
            if not isinstance(model.variable, sp.Symbol):
                return self.prior.expect(model.expect(f, facts), facts)
            gamble = model._gamble(f)
            if gamble.has(*model.parameters):
                raise InvalidInput(f"a gamble under .next is written in {model.variable}, not in the parameter")
            # Averaging over the prior last is often simpler, but would let infinite parts of both signs cancel.
            one_sided = ends(model.support)[0] is not -sp.oo and not self._may_swing_apart(gamble, facts)
            if one_sided or self.density.has(ImplicitIntegral):
                conditional = model.expect(gamble, facts)
                if not conditional.has(ImplicitIntegral, ImplicitSum, sp.Piecewise, *INFINITIES):
                    averaged = self.prior.expect(conditional, facts)
                    if not averaged.has(ImplicitIntegral):
                        return averaged
            return defined(shortened(integral_by_cases(gamble * self.density, model._sample_space, facts)), gamble)

    def _may_swing_apart(self, gamble: sp.Expr, facts: Conditions) -> bool:
        """Whether the gamble may alternate in sign with swings that have no finite expectation."""
        x = self.variable
        waves = {wave: sp.S.One for wave in gamble.atoms(sp.sin, sp.cos) if wave.has(x)}
        powers = (p for p in gamble.atoms(sp.Pow) if p.exp.has(x) and not has_sign(p.base, ">=", facts))
        waves.update({p: sp.Abs(p.base) ** p.exp for p in powers})
        swings = (term.xreplace(waves) for term in sp.Add.make_args(gamble) if term.has(*waves))
        return any(self.expect(swing, facts).has(*INFINITIES) for swing in swings)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.prior.free_symbols - set(self.prior.variables)

    def subs(self, mapping: Any) -> "Predictive":
        return Predictive(self.prior.subs(mapping))

    def _key(self) -> Hashable:
        return self.prior.model, self.prior

    def _display_(self) -> Display:
        if isinstance(model := self.prior.model, Categorical):
            rows = [(Label(label), self.prior.predictive(label)) for label in model.labels]
            return Display(Table(("next", "probability"), rows), provided=self.conditions)
        return Display(
            Formula(Name("p", *replaced(tuple(model._sample_space), self._twins)), self.density),
            provided=self.conditions,
        )
