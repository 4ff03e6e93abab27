"""Beliefs with finitely many interpretations, each of which leads to a belief of its own."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import TotalConflict
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, Substitution, as_conditions, substitute_conditions
from symbelief.exact.powers import substitute
from symbelief.inference.belief import ParameterBelief
from symbelief.inference.likelihood import shared_model
from symbelief.notation.derivation import Derivation, Step, equals
from symbelief.notation.display import Display, Formula, Name, Table

Term = tuple[sp.Expr, Callable[[], ParameterBelief]]
"""A weight, and a way to build a belief, which may end in total conflict."""


class FiniteMixture(ParameterBelief):
    """A weighted sum of beliefs. If they are logical, their sets are the focal sets."""

    weights: dict[ParameterBelief, sp.Expr]
    """Relative to each part's own scale, so that combining multiplies them."""

    @staticmethod
    def _of(terms: Iterable[Term], conditions: Conditions) -> ParameterBelief:
        weights: dict[ParameterBelief, sp.Expr] = defaultdict(lambda: sp.S.Zero)
        for weight, build in terms:
            with suppress(TotalConflict):
                built = build() if weight != 0 else None
                parts = built.weights if isinstance(built, FiniteMixture) else {built: sp.S.One} if built else {}
                for part, share in parts.items():
                    weights[part] += weight * share
        if not weights:
            raise TotalConflict("no value of the parameter is consistent with all the evidence; check the data")
        belief = FiniteMixture.__new__(FiniteMixture)
        belief._set(weights=dict(weights), _space=next(iter(weights)).space, model=shared_model(weights))
        belief._set(conditions=as_conditions([conditions, list(weights)]))
        return belief

    def _average(self, value: Callable[[ParameterBelief], sp.Expr]) -> sp.Expr:
        return sp.Add(*(share * value(part) for part, share in self._shares().items()))

    def _shares(self) -> dict[ParameterBelief, sp.Expr]:
        return {part: compact(weight * part._total, self._total) for part, weight in self.weights.items()}

    @property
    def _total(self) -> sp.Expr:
        return sp.Add(*(weight * part._total for part, weight in self.weights.items()))

    @property
    def contour(self) -> sp.Expr:
        return self._average(lambda part: part.contour)

    @property
    def _is_connected(self) -> bool:
        return all(part._is_connected for part in self.weights)

    def _pl(self, event: Boolean, facts: Conditions) -> sp.Expr:
        return self._average(lambda part: part._pl(event, facts))

    def _upper(self, f: sp.Expr, facts: Conditions) -> sp.Expr:
        return self._average(lambda part: part._upper(f, facts))

    def _mapped(self, change: Callable[[ParameterBelief], ParameterBelief]) -> list[Term]:
        return [(weight, partial(change, part)) for part, weight in self.weights.items()]

    def _restricted(self, event: Boolean, conditions: Conditions) -> ParameterBelief:
        return self._of(self._mapped(lambda part: part._restricted(event, conditions)), self.conditions)

    def _substituted(self, values: Substitution) -> ParameterBelief:
        terms = [(substitute(w, values), build) for w, build in self._mapped(lambda part: part._substituted(values))]
        return self._of(terms, substitute_conditions(self.conditions, values))

    def _formulas(self) -> tuple[sp.Basic, ...]:
        return (*self.weights.values(), *(symbol for part in self.weights for symbol in part.free_symbols))

    def _weight(self) -> sp.Expr:
        return sp.Add(*(weight * part._weight() for part, weight in self.weights.items()))

    def _key(self) -> Hashable:
        if len(self.weights) == 1:
            return next(iter(self.weights))._key()
        return frozenset((part._key(), share) for part, share in self._shares().items())

    def _table(self) -> Table:
        rows = [(_cell(part), share) for part, share in self._shares().items()]
        return Table(("focal set", Name("m")), rows)

    def _display_(self) -> Display:
        return Display(self._table(), provided=self._provisos())

    def _derivation_(self) -> Derivation:
        shares = sp.Add(*self._shares().values(), evaluate=False)
        steps = [
            Step("Each value of the noise leaves a set of parameters; the empty ones are dropped", shown=self._table()),
            Step("The masses are rescaled to sum to 1", equals(shares, 1), self.conditions),
        ]
        return Derivation("A belief with finitely many focal sets", steps)


def _cell(part: ParameterBelief) -> object:
    if any(formula != 1 for formula in part._formulas()):
        return Formula(Name("pl", *part.parameters), part._weight(), sign="propto")
    return part._region() if part._on_line else part._inside
