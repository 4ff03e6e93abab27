"""A sampling model given as an equation X = a(theta, U)."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from functools import partial
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.budget import budget
from symbelief.exact.conditions import Conditions, as_conditions, as_substitution, check_names
from symbelief.exact.numbers import Number, number
from symbelief.exact.powers import substitute
from symbelief.inference.belief import ParameterBelief
from symbelief.inference.consonant import ConsonantBelief
from symbelief.inference.fiducial import fiducial
from symbelief.inference.focal import FiniteMixture
from symbelief.inference.intervals import band_belief
from symbelief.models import Distribution, Model
from symbelief.models.algebra import solve_for, undoes
from symbelief.models.sample import Sample
from symbelief.models.spaces import as_space, bounds, ends, interior, is_discrete
from symbelief.notation.display import Display, Formula
from symbelief.optimize.events import event_set
from symbelief.optimize.facts import Facts
from symbelief.optimize.limits import limit
from symbelief.optimize.spans import spans_of
from symbelief.proof.cases import branches
from symbelief.proof.refine import refine
from symbelief.proof.signs import has_sign

MAX_OBSERVATIONS = 1000  # with finite noise, where each is combined in turn


class SamplingEquation(Model):
    """The model X = ``a``, an expression in the parameters of ``space`` and in the variable of ``noise``.

    The noise is finite; or ``a`` is strictly monotone in it; or ``a`` is a floor, or a Piecewise of fixed values.
    As a `Model` it has the sampling distribution that the equation implies.

    >>> theta, u = sp.symbols("theta u")
    >>> noise = Distribution(sp.exp(-u), {u: sp.Interval(0, sp.oo)})
    >>> SamplingEquation(u / theta, noise, {theta: sp.Interval.open(0, sp.oo)}).density
    theta*exp(-theta*x)
    """

    equation: sp.Expr
    noise: Distribution

    def __init__(self, a: Number, noise: Distribution, space: Any, given: Any = ()) -> None:
        if not isinstance(noise, Distribution) or len(noise.variables) != 1:
            raise InvalidInput(
                "the noise is a Distribution of one variable, such as Distribution(1, {u: Interval(0, 1)})"
            )
        space = as_space(space)
        if shared := noise.free_symbols & set(space):
            raise InvalidInput(f"the noise must not depend on the parameter {shared.pop()}; move it into the equation")
        self._set(equation=number(a, "the equation", noise.free_symbols | set(space)), noise=noise)
        symbols = self.equation.free_symbols | noise.free_symbols | set(space)
        check_names(symbols)
        x = sp.Symbol(next(name for name in ("x", "x_", "x__") if name not in map(str, symbols)))
        self._describe(x, sp.S.Reals, space, as_conditions([noise.conditions, given], symbols))
        with budget():
            density, support = self._discrete_law() if self._outcomes() is not None else self._continuous_law()
        self._set(density=density, support=support)

    @property
    def _u(self) -> sp.Symbol:
        return self.noise.variables[0]

    @property
    def _range(self) -> sp.Set:
        return self.noise.space[self._u]

    @property
    def _inner(self) -> Conditions:
        return as_conditions([self.conditions, self.constraints, bounds(interior(self._space))])

    def _outcomes(self) -> sp.Set | None:
        """The values of X, if they are discrete."""
        if is_discrete(self._range):
            if not self._range.is_finite_set:
                raise InvalidInput("discrete noise must have finitely many values; use a continuous one with floor")
            return sp.FiniteSet(*(v for u in self._range for v in _values(substitute(self.equation, {self._u: u}))))
        if isinstance(self.equation, sp.floor):
            return sp.S.Integers
        return (
            None
            if any(value.has(self._u) for value in _values(self.equation))
            else sp.FiniteSet(*_values(self.equation))
        )

    def _gives(self, x: sp.Expr) -> Boolean:
        """The relation between the parameters and the noise under which X = x."""
        a = self.equation
        if isinstance(a, sp.floor):
            return (a.args[0] >= x) & (a.args[0] < x + 1)
        cases = branches(a) if isinstance(a, sp.Piecewise) else [(a, sp.true)]
        return sp.Or(*(sp.Eq(value, x) & case for value, case in cases))

    def _discrete_law(self) -> tuple[sp.Expr, sp.Set]:
        outcomes, x = self._outcomes(), self.variable
        if is_discrete(self._range):
            return sp.Add(*(sp.Piecewise((p, event), (0, True)) for p, event in self._interpretations(x))), outcomes
        if outcomes is sp.S.Integers:
            return self.noise.prob(self._gives(x), self.assumptions), outcomes
        if outcomes is None or outcomes.has(*self._space) or not self.equation.has(self._u):
            raise InvalidInput(f"X must depend on {self._u}, and its discrete values must not depend on a parameter")
        chances = [(self.noise.prob(self._gives(value), self._inner), sp.Eq(x, value)) for value in outcomes]
        return sp.Piecewise(*chances, (0, True)), outcomes

    def _interpretations(self, x: sp.Expr) -> list[tuple[sp.Expr, Boolean]]:
        points = [{self._u: u} for u in self._range]
        return [(substitute(self.noise.density, point), substitute(self._gives(x), point)) for point in points]

    def _continuous_law(self) -> tuple[sp.Expr, sp.Set]:
        a, u, x = self.equation, self._u, self.variable
        facts = as_conditions([self._inner, bounds(interior(self.noise.space))])
        way = next((sign for sign in (1, -1) if has_sign(sign * a.diff(u), ">", facts)), None)
        root = solve_for(u, a, x) if way and isinstance(self._range, sp.Interval) else None
        if root is None or not undoes(root, x, a, u, facts):
            raise InvalidInput(f"cannot solve X = {a} for {u}; it must rise or fall with {u} throughout the space")
        lo, hi = (
            limit(a, u, end, side, Facts(self._inner)) for end, side in zip(ends(self._range), (1, -1), strict=True)
        )
        self._set(_root=root)
        return way * substitute(self.noise.density, {u: root}) * root.diff(x), sp.Interval(*(lo, hi)[::way])

    def _beliefs(self, sample: Sample, conditions: Conditions) -> Iterator[ParameterBelief]:
        """Beliefs whose combination is that of the sample."""
        if sample.uncertain or sample.points is None:
            raise InvalidInput("a SamplingEquation takes a list of precise observations; use likelihood_belief")
        if is_discrete(self._range):
            yield from self._focal_sets(sample, conditions)
        elif len(self._space) != 1 or not isinstance(self._space[self.parameters[0]], sp.Interval):
            raise InvalidInput(
                "with continuous noise Dempster's method takes one real parameter; use likelihood_belief"
            )
        elif self.discrete:
            yield from (band_belief(self, *self._edges(x), count, conditions) for x, count in sample.points)
        else:
            drift = substitute(self.equation.diff(*self._space), {self._u: vars(self)["_root"]})
            yield fiducial(self, sample, drift, conditions)

    def _focal_sets(self, sample: Sample, conditions: Conditions) -> Iterator[ParameterBelief]:
        if not sample.size.is_Integer or sample.size > MAX_OBSERVATIONS:
            raise TooLarge(f"with finite noise, Dempster's method takes up to {MAX_OBSERVATIONS} listed observations")
        whole = ConsonantBelief._of(sp.S.One, self.space, conditions, sp.And(*self.constraints), model=self)
        for x, count in sample.points or ():
            terms = [(p, partial(whole._restricted, event, ())) for p, event in self._interpretations(x)]
            yield from [FiniteMixture._of(terms, conditions)] * int(count)

    def _edges(self, x: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        """The distribution function of the noise after and before the values that give x."""
        if isinstance(self.equation, sp.floor):
            inner, facts = self.equation.args[0], [*self._inner, *bounds(interior(self.noise.space))]
            if any(has_sign(way * inner.diff(self._u), ">", facts) for way in (1, -1)):
                return self.noise.prob(inner < x + 1, self._inner), self.noise.prob(inner < x, self._inner)
        sets = event_set(self._gives(x), self._u, self._range, self._inner)
        cases = [(spans_of(part), case) for part, case in (sets.args if sets.is_Piecewise else [(sets, sp.true)])]
        spans = [parts[0] for parts, _ in cases if parts and not parts[0].is_point]
        fixed = [end for end in ends(self._range) if all(end in span[:2] for span in spans)]
        if any(len(parts) > 1 for parts, _ in cases) or (len(spans) < len(cases) and not fixed):
            raise InvalidInput(f"the values of {self._u} that give X = {x} must form one interval for every parameter")
        t = sp.Dummy()
        cdf = self.noise.prob(self._u <= t, bounds(interior({t: self._range})))

        def edge(side: int) -> sp.Expr:
            places = [(parts[0][side] if parts else fixed[0], case) for parts, case in cases]
            return refine(sp.Piecewise(*((substitute(cdf, {t: end}), case) for end, case in places)), self._inner)

        return edge(1), edge(0)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return super().free_symbols | (self.equation.free_symbols - {self._u})

    def subs(self, mapping: Mapping[Any, Number]) -> Model:
        values = as_substitution(mapping, self.free_symbols)
        _, space, given = self._substituted(values)
        return SamplingEquation(substitute(self.equation, values), self.noise.subs(values), space, given)

    def _key(self) -> Hashable:
        return super()._key(), self.equation, self.noise

    def _display_(self) -> Display:
        return Display(Formula(self.variable, self.equation), self.noise, super()._display_())


def _values(a: sp.Expr) -> list[sp.Expr]:
    return [case.expr for case in a.args] if isinstance(a, sp.Piecewise) else [a]
