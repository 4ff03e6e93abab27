"""Dempster's method on continuous data: a probability, as the limit of ever narrower random intervals."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, TotalConflict
from symbelief.exact.conditions import Conditions, Substitution, as_conditions
from symbelief.exact.powers import substitute
from symbelief.inference.belief import ParameterBelief
from symbelief.inference.kernels import on_support, signature, split_support, without_exponential_constant
from symbelief.models import Distribution, Model
from symbelief.models.algebra import joined_powers
from symbelief.models.family import Family
from symbelief.models.integrals import integral_by_cases
from symbelief.models.sample import Sample
from symbelief.models.spaces import Space, bounds, interior
from symbelief.notation.derivation import Derivation, Step, equals
from symbelief.notation.display import Display, Formula, Name
from symbelief.proof.signs import has_sign


class FiducialBelief(ParameterBelief):
    """A belief whose focal sets are points, so that Bel = Pl and the contour is 0.

    The density is proportional to ``likelihood * jacobian``. An observation stands for a shrinking interval around it,
    so a prior is multiplied by the likelihood alone, as in Bayes's rule.
    """

    likelihood: sp.Expr
    jacobian: sp.Expr
    contour = sp.S.Zero

    @staticmethod
    def _of(likelihood: sp.Expr, jacobian: sp.Expr, space: Space, conditions: Any, **known: Any) -> FiducialBelief:
        kernel, inside = split_support(likelihood)
        belief = FiducialBelief.__new__(FiducialBelief)
        belief._set(likelihood=joined_powers(kernel), jacobian=jacobian, _space=space, _inside=inside)
        belief._set(conditions=as_conditions(conditions), **known)
        if belief._total == 0:
            raise TotalConflict("no value of the parameter is consistent with all the evidence; check the data")
        if belief._total == sp.oo:
            raise InvalidInput("the fiducial density does not integrate; add data, or use likelihood_belief")
        return belief

    @cached_property
    def _total(self) -> sp.Expr:
        return integral_by_cases(self._kernel, self._space, self.conditions)

    @property
    def _kernel(self) -> sp.Expr:
        return on_support(joined_powers(self.likelihood * self.jacobian), self._inside)

    @cached_property
    def distribution(self) -> Distribution:
        """The fiducial probability."""
        return Distribution(without_exponential_constant(self._kernel, self._space), self._space, given=self.conditions)

    @property
    def density(self) -> sp.Expr:
        return self.distribution.density

    def pignistic(self) -> Distribution:
        return self.distribution

    def _pl(self, event: Boolean, facts: Conditions) -> sp.Expr:
        return self.distribution.prob(event, given=facts)

    def _upper(self, f: sp.Expr, facts: Conditions) -> sp.Expr:
        return self.distribution.expect(f, given=facts)

    def _restricted(self, event: Boolean, conditions: Conditions) -> FiducialBelief:
        likelihood = on_support(self.likelihood, self._inside & event)
        return self._of(likelihood, self.jacobian, self._space, [self.conditions, conditions], model=self.model)

    def _substituted(self, values: Substitution) -> FiducialBelief:
        space, conditions, model = self._setting(values)
        likelihood, jacobian = substitute(self._weight(), values), substitute(self.jacobian, values)
        return self._of(likelihood, jacobian, space, conditions, model=model)

    def _formulas(self) -> tuple[sp.Basic, ...]:
        return self.likelihood, self.jacobian

    def _weight(self) -> sp.Expr:
        return on_support(self.likelihood, self._inside)

    def _key(self) -> Hashable:
        return signature(self.likelihood, self._space), signature(self.jacobian, self._space), self._possible()

    def _display_(self) -> Display:
        return Display(Formula(Name("p", *self._space), self.density), provided=self._provisos())

    def _derivation_(self) -> Derivation:
        name, within = Name("p", *self._space), as_conditions([self.conditions, bounds(self._space), self._inside])
        product = sp.Mul(self.likelihood, self.jacobian, evaluate=False)
        steps = [
            Step(
                "Solve for the noise, and change variables to the parameter",
                shown=Formula(name, product, sign="propto"),
            ),
            Step("Normalise", equals(product / self._total, self.density), within, name=name),
        ]
        return Derivation("The fiducial density", steps)


def common_jacobian(jacobians: list[sp.Expr], space: Space) -> sp.Expr:
    """The limit of several shrinking intervals exists only if their Jacobians are proportional."""
    if len({signature(jacobian, space) for jacobian in jacobians}) > 1:
        raise InvalidInput(
            "with these exact observations the belief depends on how finely each was measured; give each as an "
            "Interval, or use likelihood_belief"
        )
    return jacobians[0]


def fiducial(model: Model, sample: Sample, drift: sp.Expr, conditions: Conditions) -> FiducialBelief:
    """The belief of precise observations. With the noise fixed, each moves with the parameter at the rate ``drift``."""
    (parameter,), x = model.parameters, model.variable
    shape = sp.factor_terms(drift).as_independent(parameter, as_Add=False)[1]
    if shape.has(x) and sample.points is None:
        raise InvalidInput("Dempster's belief for this model depends on each observation; list them")
    shapes = [substitute(shape, {x: point}) for point, _ in sample.points or ()] if shape.has(x) else [shape]
    likelihood = model.likelihood(replace(sample, uncertain=()))
    facts = [*conditions, *bounds(interior(model.space)), split_support(likelihood)[1]]
    jacobian = common_jacobian(shapes, model.space)
    sign = next((sign for sign in (1, -1) if has_sign(sign * jacobian, ">=", facts)), None)
    if sign is None:
        raise InvalidInput(
            f"cannot show that the noise determines {parameter}; narrow the space, or give a SamplingEquation"
        )
    if isinstance(model, Family):
        conditions = as_conditions([conditions, model.estimable(sample)])
    return FiducialBelief._of(likelihood, sign * jacobian, model.space, conditions, model=model)
