"""The distribution of the next observation."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbelief.exact.budget import budget
from symbelief.exact.conditions import Conditions, as_conditions
from symbelief.exact.implicit import ImplicitIntegral, ImplicitSum
from symbelief.models.integrals import integrate_cases
from symbelief.models.value import Value
from symbelief.notation.display import Display, Formula, Name

if TYPE_CHECKING:
    from symbelief.models.conjugate import ConjugatePrior


class Predictive(Value):
    """The next observation under a conjugate prior. Gambles and events are written in ``variable``."""

    prior: "ConjugatePrior"

    def __init__(self, prior: "ConjugatePrior") -> None:
        self._set(prior=prior)

    @property
    def variable(self) -> Any:
        return self.prior.model.variable

    @property
    def conditions(self) -> Conditions:
        return self.prior.conditions

    @property
    def density(self) -> sp.Expr:
        return self.prior.predictive(self.variable)

    def expect(self, f: Any, given: Any = ()) -> sp.Expr:
        """The expectation of a gamble or the probability of an event."""
        model = self.prior.model
        facts = as_conditions([self.conditions, given], self.prior.free_symbols)
        with budget():
            # The sampling model's answer averaged over the prior, or the gamble over the predictive: either may be closed.
            conditional = model.expect(f, facts)
            scalar = isinstance(model.variable, sp.Symbol)
            if not (scalar and conditional.has(ImplicitIntegral, ImplicitSum, sp.erf, sp.Piecewise)):
                averaged = self.prior.expect(conditional, facts)
                if not (scalar and averaged.has(ImplicitIntegral)):
                    return averaged
            return integrate_cases(model._gamble(f) * self.density, model._sample_space, facts)

    prob = lower = upper = expect

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.prior.free_symbols - set(self.prior.variables)

    def subs(self, mapping: Any) -> "Predictive":
        return Predictive(self.prior.subs(mapping))

    def _key(self) -> Hashable:
        return self.prior.model, self.prior

    def _display_(self) -> Display:
        return Display(Formula(Name("p", self.variable), self.density), provided=self.conditions)
