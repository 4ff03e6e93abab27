"""An optimisation problem, read and checked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import (
    Conditions,
    as_conditions,
    check_names,
    conjuncts,
    ranges,
    substitute_conditions,
    symbols_given,
)
from symbelief.exact.domains import forgotten, is_whole
from symbelief.exact.implicit import ImplicitIntegral, ImplicitSum
from symbelief.exact.numbers import INFINITIES, exact, number
from symbelief.exact.parser import parse
from symbelief.exact.powers import substitute
from symbelief.exact.symbols import symbols_in
from symbelief.optimize.spans import ends_in_order, integer_hull, membership
from symbelief.proof.signs import satisfiable


@dataclass(frozen=True)
class Problem:
    """``constraints`` mention the variables; ``conditions`` are about the other symbols."""

    objective: sp.Expr
    variables: tuple[sp.Symbol, ...]
    regions: tuple[sp.Set, ...]
    constraints: Conditions
    conditions: Conditions

    @classmethod
    def read(cls, f: Any, domain: Any, given: Any, also: Any = None) -> Problem:
        """``also`` is another input of the call, whose symbols text may name."""
        if not isinstance(domain, Mapping) or not domain:
            raise InvalidInput(f"the domain must map symbols to sets, as in {{x: Interval(0, 1)}}, not {domain!r:.60}")
        given = list(given) if isinstance(given, Iterator) else given
        known = symbols_in(f, also, *domain, domain) | symbols_given(given)
        variables = tuple(exact(key, known) if isinstance(key, str) else key for key in domain)
        if not all(isinstance(x, sp.Symbol) for x in variables) or len(set(variables)) < len(variables):
            raise InvalidInput(f"the keys of the domain must be different symbols, not {variables}")
        known |= set(variables)
        regions = tuple(as_domain_set(region, x, known) for x, region in zip(variables, domain.values(), strict=True))
        parts: list[sp.Expr] = []
        f = number(parse(f, known, parts) if isinstance(f, str) else f, "the function")
        if sp.false in (needs := forgotten(f, parts) if parts else []):
            raise InvalidInput("the function is defined nowhere: a part of it is infinite or not real")
        objective = _with_gamma(_implicit(_real(f)), variables)
        stated = as_conditions([given, needs], known)
        unknowns = ranges(given, symbols_in(objective, variables, regions, stated))
        said = [is_whole(x) for x, region in zip(variables, regions, strict=True) if integer_hull(region)]
        relations = as_conditions([stated, [each for each in unknowns if each not in said]]) + _not_empty(regions)
        constraints = tuple(relation for relation in relations if relation.free_symbols & set(variables))
        problem = cls(objective, variables, regions, constraints, tuple(r for r in relations if r not in constraints))
        check_names(problem.symbols | known)
        if problem.conditions and satisfiable(problem.conditions) is False:
            raise InvalidInput(f"the conditions {problem.conditions} contradict each other; remove or correct one")
        return problem

    @property
    def symbols(self) -> set[sp.Symbol]:
        return symbols_in(self.objective, self.variables, self.regions, self.constraints, self.conditions)

    @property
    def restrictions(self) -> list[Boolean]:
        """Relations that together mark out the domain, but for the demand that a variable be whole."""
        hulls = [hull.as_set() if (hull := integer_hull(region)) else region for region in self.regions]
        parts = [*(membership(x, hull) for x, hull in zip(self.variables, hulls, strict=True)), *self.constraints]
        parts += [sp.Ge(x, 0, evaluate=False) for x in self.variables if x.is_nonnegative]
        parts += [sp.Le(x, 0, evaluate=False) for x in self.variables if x.is_nonpositive]
        return [relation for part in parts for relation in conjuncts(part) if relation is not sp.true]

    @property
    def whole(self) -> frozenset[sp.Symbol]:
        """The stand-ins for the variables that take only integers."""
        pairs = zip(self.variables, self.regions, strict=True)
        return frozenset(_plain(x) for x, region in pairs if x.is_integer or integer_hull(region))

    @property
    def plain(self) -> dict[sp.Symbol, sp.Symbol]:
        """A stand-in for each variable, of which SymPy assumes nothing that the domain might contradict."""
        return {x: _plain(x) for x in self.variables}

    def substituted(self, values: dict[sp.Symbol, sp.Expr]) -> Problem:
        conditions = substitute_conditions(self.conditions, values)
        domain = {x: substitute(region, values) for x, region in zip(self.variables, self.regions, strict=True)}
        constraints = [substitute(constraint, values) for constraint in self.constraints]
        return Problem.read(substitute(self.objective, values), domain, [*constraints, *conditions])


def _real(f: sp.Expr) -> sp.Expr:
    """Without the real and imaginary parts that SymPy makes of plain symbols, as in Abs(exp(x))."""
    parts = [part for part in f.atoms(sp.re, sp.im, sp.conjugate) if part.args[0].is_rational_function()]
    return f.xreplace({part: sp.S.Zero if isinstance(part, sp.im) else part.args[0] for part in parts})


def _implicit(f: sp.Expr) -> sp.Expr:
    """With SymPy's definite sums and integrals as implicit numbers, which can be evaluated."""
    parts = [part for part in f.atoms(sp.Sum, sp.Integral) if all(len(limit) == 3 for limit in part.limits)]
    kinds = {sp.Sum: ImplicitSum, sp.Integral: ImplicitIntegral}
    return f.xreplace({part: kinds[type(part)](*part.args) for part in parts})


def _with_gamma(f: sp.Expr, variables: tuple[sp.Symbol, ...]) -> sp.Expr:
    """Factorials, binomials and harmonic numbers of the variables in terms of the gamma function."""
    parts = f.atoms(sp.factorial, sp.binomial, sp.harmonic, sp.RisingFactorial, sp.FallingFactorial)
    forms = {part: sp.expand_func(part) for part in parts if part.has(*variables)}
    return f.xreplace(
        {
            part: form.rewrite(sp.polygamma if isinstance(form, sp.harmonic) else sp.gamma, piecewise=False)
            for part, form in forms.items()
        }
    )


def _plain(x: sp.Symbol) -> sp.Symbol:
    return sp.Dummy(x.name, dummy_index=x.dummy_index) if isinstance(x, sp.Dummy) else sp.Symbol(x.name)


def as_domain_set(value: Any, x: sp.Symbol, symbols: Iterable[sp.Symbol]) -> sp.Set:
    """A SymPy set, from that, a Python set or range, or a pair of ends."""
    if isinstance(value, range):
        return sp.Range(value.start, value.stop, value.step)
    if isinstance(value, list) and len(value) == 2:
        raise InvalidInput(
            f"the list {value} for {x} is ambiguous; write Interval(lo, hi), or a set of points in braces"
        )
    if isinstance(value, set | frozenset | list):
        return sp.FiniteSet(*(number(point, f"a value of {x}", symbols) for point in value))
    if isinstance(value, tuple) and len(value) == 2:
        ends = [exact(end, symbols) for end in value]
        return sp.Interval(*(end if end in INFINITIES else number(end, f"an end for {x}") for end in ends))
    if isinstance(value, sp.Set | sp.Piecewise):
        return exact(value)
    raise InvalidInput(f"the domain of {x} must be a set such as Interval(0, 1), not {value!r:.60}")


def _not_empty(regions: tuple[sp.Set, ...]) -> Conditions:
    """That an interval with symbolic ends is not empty goes without saying."""
    ordered = ends_in_order(each for each in regions if isinstance(each, sp.Interval) and each.free_symbols)
    return tuple(each for each in ordered if each is not sp.true and (each.lhs - each.rhs).free_symbols)
