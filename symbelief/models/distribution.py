"""A precise probability distribution, given by its density."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, TotalConflict
from symbelief.exact.budget import budget
from symbelief.exact.compact import compact, size
from symbelief.exact.conditions import (
    Conditions,
    as_conditions,
    check_names,
    conjuncts,
    substitute_conditions,
)
from symbelief.exact.numbers import INFINITIES, Number, number
from symbelief.exact.powers import substitute
from symbelief.exact.symbols import symbols_in
from symbelief.models.algebra import joined_powers, shortened
from symbelief.models.divergence import convergent, defined, may_diverge
from symbelief.models.gambles import as_event, as_gamble, indicator
from symbelief.models.integrals import integral_by_cases, without
from symbelief.models.proportion import are_proportional
from symbelief.models.sample import replaced
from symbelief.models.simplex import integral_on_simplex
from symbelief.models.spaces import Space, as_facts, as_space, bounds, ends, interior, is_discrete, require
from symbelief.models.value import OnSpace
from symbelief.notation.derivation import Derivation, Step
from symbelief.notation.display import Display, Formula, Name
from symbelief.optimize.events import event_set
from symbelief.proof.rational import coefficients
from symbelief.proof.refine import refine
from symbelief.proof.signs import decide, has_sign, satisfiable

MAX_PLAIN_EXPONENT = 200


class Distribution(OnSpace):
    """The distribution whose density is proportional to ``density`` on ``space``, which may be discrete.

    A relation in ``given`` that mentions the variables restricts them; ``Eq(p + q + r, 1)`` makes a simplex.

    >>> theta = sp.Symbol("theta")
    >>> prior = Distribution(theta * (1 - theta) ** 2, {theta: sp.Interval(0, 1)})
    >>> prior.density, prior.expect(theta), prior.prob(theta <= 0.5)
    (12*theta*(1 - theta)**2, 2/5, 11/16)
    """

    conditions: Conditions
    constraints: Conditions
    """Relations between the variables, beyond each lying in its set."""
    kernel: sp.Expr
    """The density, up to a constant factor."""
    _scale: sp.Expr
    _bayes: "tuple[Distribution, sp.Expr] | None" = None
    """The prior and the likelihood, if `times` made this distribution."""

    def __init__(self, density: Number, space: Any, given: Any = ()) -> None:
        self._read(density, space, given, check_sign=True)

    def _read(self, density: Number, space: Any, given: Any, check_sign: bool) -> None:
        space = as_space(space)
        if not space:
            raise InvalidInput("the space names no variable; give one, as in {theta: Interval(0, 1)}")
        density = number(density, "the density", space)
        relations = as_conditions(given, symbols_in(density, tuple(space)))
        constraints, conditions = sp.sift(relations, lambda relation: relation.has(*space), binary=True)
        conditions += [lo < hi for lo, hi in (ends(r) for r in space.values() if isinstance(r, sp.Interval))]
        self._set(_space=space, constraints=tuple(constraints), conditions=as_conditions(conditions), kernel=density)
        check_names(self.free_symbols)
        with budget():
            self._normalise(density, check_sign)

    def _normalise(self, density: sp.Expr, check_sign: bool) -> None:
        constant, kernel = density.as_independent(*self._space, as_Add=False)
        if constant.could_extract_minus_sign() or constant == 0:
            kernel *= sp.sign(constant.as_coeff_Mul()[0])
        implied = _sign_conditions(kernel, self._space, (*self.conditions, *self.constraints)) if check_sign else ()
        self._set(conditions=as_conditions([self.conditions, implied]))
        lifted, values, facts = _lifted(kernel, self.conditions)
        mass = self._integral(lifted, facts)
        if may_diverge(mass):
            mass, converges = mass.args[0]
            self._set(conditions=as_conditions([self.conditions, substitute(converges, values)]))
        if mass == 0:
            raise NoMass("the density is 0 almost everywhere; give one with positive mass")
        if mass is sp.nan or (mass.has(*INFINITIES) and mass.is_infinite):
            raise InvalidInput(
                f"{density} does not integrate to a finite number; bound its space, or, if it is an improper prior, "
                "give its product with the likelihood"
            )
        self._set(kernel=kernel, _scale=substitute(1 / convergent(mass, density), values))

    @property
    def variables(self) -> tuple[sp.Symbol, ...]:
        return tuple(self._space)

    @cached_property
    def density(self) -> sp.Expr:
        return self._scale * self.kernel

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return symbols_in(self.kernel, self._space, self.variables, self.conditions, self.constraints)

    def expect(self, f: Any, given: Any = ()) -> sp.Expr:
        """The expectation of an expression, a mapping or an event. One that diverges is infinite, or an error."""
        gamble = as_gamble(f, self._space, self.free_symbols)
        check_names(self.free_symbols | gamble.free_symbols)
        if not gamble.has(*self._space):
            return gamble
        facts = as_facts([self.conditions, given], self._space, self.free_symbols)
        with budget():
            lifted, values, facts = _lifted(self.kernel, facts)
            # Under an equation, the stored normaliser may be in a form that does not cancel against the integral.
            afresh = values or any(isinstance(fact, sp.Eq) for fact in facts)
            density = lifted / self._integral(lifted, facts) if afresh else self.density
            result = substitute(shortened(self._integral(gamble * density, facts)), values)
            if result is sp.nan and size(joined := compact(gamble)) < size(gamble):  # the poles of the terms may cancel
                return self.expect(joined, given)
            return defined(result, gamble)

    # With one distribution, the lower and the upper expectation coincide.
    lower = upper = expect

    def prob(self, event: Any, given: Any = ()) -> sp.Expr:
        """The probability of a set or a relation."""
        return self.expect(as_event(event, self._space, self.free_symbols), given)

    def variance(self, f: Any, given: Any = ()) -> sp.Expr:
        """The variance of a gamble."""
        gamble = as_gamble(f, self._space, self.free_symbols)
        first, second = self.expect(gamble, given), self.expect(gamble**2, given)
        cases = second.args if isinstance(second, sp.Piecewise) else [(second, True)]
        facts = as_conditions([self.conditions, given], self.free_symbols)
        spreads = [(v if v is sp.oo else compact(v - refine(first, (*facts, sp.S(c))) ** 2), c) for v, c in cases]
        return sp.Piecewise(*spreads)

    def marginal(self, *variables: sp.Symbol) -> "Distribution":
        """The distribution of some of the variables."""
        if not variables or not set(variables) <= set(self._space):
            raise InvalidInput(f"a marginal is of some of {self.variables}, not of {variables}")
        kept, others = {symbol: self._space[symbol] for symbol in variables}, without(self._space, *variables)
        if not others:
            return self
        if self.constraints:
            raise InvalidInput("these variables constrain one another; ask for expect or prob of one of them instead")
        lifted, values, facts = _lifted(self.kernel, (*self.conditions, *bounds(interior(kept))))
        return Distribution(substitute(integral_by_cases(lifted, others, facts), values), kept, self.conditions)

    def times(self, likelihood: Number, given: Any = ()) -> "Distribution":
        """Bayes's rule: the distribution whose density is proportional to this one times the likelihood."""
        return self._times(number(likelihood, "the likelihood", self.free_symbols), given, check_sign=True)

    def _times(self, likelihood: sp.Expr, given: Any, check_sign: bool) -> "Distribution":
        """A contour needs no proof of its sign, which would multiply out all its factors."""
        posterior, facts = Distribution.__new__(Distribution), [self.conditions, self.constraints, given]
        try:
            posterior._read(joined_powers(self.kernel * likelihood), self._space, facts, check_sign)
        except NoMass:
            raise TotalConflict("the likelihood is 0 wherever the prior is positive; widen the prior") from None
        posterior._set(_bayes=(self, likelihood))
        return posterior

    def subs(self, mapping: Mapping[Any, Number]) -> "Distribution":
        """The distribution with values in place of symbols other than its variables."""
        values = self._substitution(mapping)
        given = substitute_conditions((*self.conditions, *self.constraints), values)
        return Distribution(substitute(self.kernel, values), replaced(self._space, values), given)

    def _substitution(self, mapping: Mapping[Any, Number]) -> dict[sp.Symbol, sp.Expr]:
        return self._apart_from_unknowns(mapping, "a variable of the distribution; substitute it in .density instead")

    def _integral(self, f: sp.Expr, facts: Conditions) -> sp.Expr:
        chances, others = self._simplex
        if others:
            f *= indicator(sp.And(*others))
        if not chances:
            return integral_by_cases(f, self._space, facts)
        if chances[-1] not in self._space:
            f = f.xreplace({1 - sp.Add(*self._space): chances[-1]})
        return integral_on_simplex(f, chances, facts)

    @cached_property
    def _simplex(self) -> tuple[tuple[sp.Symbol, ...], Conditions]:
        """The chances that add up to 1, if the constraints say so, and the constraints that are left."""
        excess = sp.Add(*self._space) - 1
        for relation in self.constraints if all(ends(region) == (0, 1) for region in self._space.values()) else ():
            others = tuple(other for other in self.constraints if other != relation)
            if isinstance(relation, sp.Eq) and relation.lhs - relation.rhs in (excess, -excess):
                return self.variables, others
            if hasattr(relation, "lts") and relation.lts - relation.gts == excess:
                return (*self._space, sp.Dummy("rest")), others
        return (), self.constraints

    def __eq__(self, other: object) -> bool:
        """Equal when the spaces agree and the densities are identically equal, whatever their form."""
        if not isinstance(other, Distribution):
            return NotImplemented
        (space, kernel, rest), (other_space, other_kernel, other_rest) = self._canonical(), other._canonical()
        if (space, len(self._simplex[0]), rest) != (other_space, len(other._simplex[0]), other_rest):
            return False
        chances = self._simplex[0]
        last = {chances[-1]: 1 - sp.Add(*chances[:-1])} if chances else {}
        facts = (*self.conditions, *other.conditions, *bounds(space), *rest, *(rest > 0 for rest in last.values()))
        return are_proportional(kernel.xreplace(last), other_kernel.xreplace(last), space, facts)

    def __hash__(self) -> int:
        return hash(frozenset(self._space))

    def _canonical(self) -> tuple[Space, sp.Expr, frozenset[sp.Basic]]:
        """The open space on which the kernel is not switched off, the kernel there, and the constraints left."""
        space, factors, rest = dict(self._space), [], list(self._simplex[1])
        for factor in sp.Mul.make_args(self.kernel):
            if isinstance(factor, sp.Piecewise) and len(factor.args) == 2 and factor.args[1] == (0, True):
                factor, inside = factor.args[0]
                rest += conjuncts(inside)
            factors.append(factor)
        for relation in list(rest):
            x, *more = relation.free_symbols & set(space) or [None]
            if x is not None and not more and isinstance(space[x], sp.Interval):
                region = event_set(relation, x, space[x], self.conditions)
                if isinstance(region, sp.Interval):
                    space[x] = region
                    rest.remove(relation)
        return interior(space), sp.Mul(*factors), frozenset(getattr(part, "canonical", part) for part in rest)

    def _derivation_(self) -> Derivation:
        density = Name("p", *self._space, given="data") if self._bayes else Name("p", *self._space)
        steps = []
        if self._bayes:
            prior, likelihood = self._bayes
            steps += [
                Step("The prior.", shown=Formula(Name("p", *self._space), prior.density)),
                Step("The likelihood of the data.", shown=Formula(Name("L", *self._space), likelihood, sign="propto")),
            ]
        reason = "By Bayes's rule, their product is the posterior" if self._bayes else "The density"
        steps += [
            Step(f"{reason}, up to a constant.", shown=Formula(density, self.kernel, sign="propto")),
            Step("The constant is the total over the space.", shown=Formula(Name("Z"), 1 / self._scale)),
            Step("Divide by it.", shown=Display(Formula(density, self.density), provided=self._provisos())),
        ]
        return Derivation("Bayes's rule" if self._bayes else "A normalised density", steps)

    def _provisos(self) -> list[Any]:
        return [*self._memberships(), *self.constraints, *self.conditions]

    def _display_(self) -> Display:
        return Display(Formula(Name("p", *self._space), self.density), provided=self._provisos())


class NoMass(InvalidInput):
    """A density that is 0 almost everywhere."""


def _lifted(kernel: sp.Expr, given: Conditions) -> tuple[sp.Expr, dict[sp.Symbol, sp.Expr], Conditions]:
    """Put stand-ins for large exponents, so that the work does not grow with them. Also their values, and facts."""
    factors, values = [], {}
    for factor in sp.Mul.make_args(kernel):
        base, exponent = factor.as_base_exp()
        if exponent.is_Rational and abs(exponent) > MAX_PLAIN_EXPONENT:
            values[large := sp.Dummy("k", positive=True)] = abs(exponent)
            factor = base ** (sp.sign(exponent) * large)
        factors.append(factor)
    return sp.Mul(*factors), values, (*given, *(large > MAX_PLAIN_EXPONENT for large in values))


def _sign_conditions(kernel: sp.Expr, space: Space, given: Conditions) -> Conditions:
    """Refuse a kernel that is negative somewhere. A line with symbols must not be negative at the ends of its range."""
    facts = (*given, *bounds(interior(space)))
    if decide(sp.Ge(kernel, 0, evaluate=False), facts):
        return ()
    if (
        kernel.free_symbols <= set(space)
        and satisfiable([*facts, sp.Lt(kernel, 0, evaluate=False)])
        and not any(map(is_discrete, space.values()))
    ):
        raise InvalidInput(f"the density {kernel} is negative on part of its space; correct it, or narrow the space")
    for symbol, region in space.items():
        if isinstance(region, sp.FiniteSet) and any(substitute(kernel, {symbol: x}).is_negative for x in region):
            raise InvalidInput(f"the probability {kernel} is negative for some {symbol}; correct it")
    line = sp.Mul(*(factor for factor in sp.Mul.make_args(kernel) if not has_sign(factor, ">=", facts)))
    (x, region), *others = space.items()
    if others or any(fact.has(x) for fact in given) or len(coefficients(line, x) or ()) != 2:
        return ()
    at_ends = [sp.sign(end) * line.diff(x) if end.is_infinite else line.xreplace({x: end}) for end in ends(region)]
    complaint = f"the density {kernel} is negative on part of its space; correct it, or narrow the space"
    return require([value >= 0 for value in at_ends], complaint, given)
