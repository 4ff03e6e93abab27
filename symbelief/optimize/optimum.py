"""Suprema and infima, and the record of where and how they were found."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.budget import attempt
from symbelief.exact.budget import budget as time_limit
from symbelief.exact.conditions import Conditions, as_conditions, as_substitution, replaced
from symbelief.exact.powers import substitute
from symbelief.notation.derivation import Derivation, Step, equals
from symbelief.notation.display import Display, Displayable, Formula, Name, Table, separated
from symbelief.optimize.candidates import Candidate, leaders, method_of, of_winner, representative, top_value
from symbelief.optimize.cases import explore, gather, leaves, readable
from symbelief.optimize.deferred import deferred
from symbelief.optimize.facts import Facts
from symbelief.optimize.ladder import Task
from symbelief.optimize.newton import Estimate
from symbelief.optimize.problem import Problem
from symbelief.proof.cases import branches
from symbelief.proof.merging import merge_cases

PROVED = "No point of the domain does better than the best of these candidates."
SEARCHED = "A numerical search, which proves nothing, ends at these candidates."

Place = tuple[sp.Basic, ...]


def supremum(f: Any, domain: Any, given: Any = (), budget: float | None = None) -> Optimum:
    """The least upper bound of ``f`` over ``domain``, which maps each variable to a set.

    Relations in ``given`` that mention a variable constrain it; the others are facts about the remaining symbols.

    >>> x, n = sp.symbols("x n")
    >>> top = supremum(x * sp.exp(-n * x), {x: sp.Interval(0, sp.oo)}, given=[n > 0])
    >>> top.value, top.at, top.method
    (exp(-1)/n, {x: 1/n}, 'closed form')
    """
    with time_limit(budget):
        return _optimum(Problem.read(f, domain, given), 1)


def infimum(f: Any, domain: Any, given: Any = (), budget: float | None = None) -> Optimum:
    """The greatest lower bound of ``f`` over ``domain``; see `supremum`.

    >>> x = sp.Symbol("x")
    >>> low = infimum(1 / x, {x: sp.Interval(1, sp.oo)})
    >>> low.value, low.at, low.attained
    (0, {x: oo}, False)
    """
    with time_limit(budget):
        return _optimum(Problem.read(f, domain, given), -1)


@dataclass(frozen=True, repr=False)
class Optimum(Displayable):
    """A supremum or an infimum.

    ``method`` is "closed form", "algebraic", "certified" or "numerical". ``attained`` is a bool, a relation if it
    depends on symbols, or None if it is not known before they have values. ``candidates`` holds each compared point
    with the case that it belongs to.
    """

    problem: Problem
    direction: int
    value: sp.Expr
    method: str
    attained: bool | Boolean | None
    conditions: Conditions
    places: tuple[Place, ...]
    candidates: tuple[tuple[Boolean, Candidate], ...] = field(compare=False)

    @property
    def at(self) -> dict[sp.Symbol, sp.Expr]:
        """A point where the value is taken, or else approached."""
        return {x: representative(place) for x, place in self.points[0].items()}

    @property
    def points(self) -> tuple[dict[sp.Symbol, sp.Basic], ...]:
        """Every such point that was found. On a plateau the coordinate is an interval."""
        return tuple(dict(zip(self.problem.variables, place, strict=True)) for place in self.places)

    def subs(self, mapping: Any) -> Optimum:
        """The optimum for these values of the symbols."""
        values = as_substitution(mapping, self.problem.symbols)
        if bound := [x for x in self.problem.variables if x in values or any(v.has(x) for v in values.values())]:
            raise InvalidInput(f"{bound[0]} is a variable of the optimisation; substitute only the other symbols")
        with time_limit():
            return _optimum(replace(self.problem, conditions=self.conditions).substituted(values), self.direction)

    def __repr__(self) -> str:
        return str(self)

    def _formula(self) -> Formula:
        problem = self.problem
        ranges = _coordinates(dict(zip(problem.variables, problem.regions, strict=True)))
        domain = separated([ranges, *problem.constraints])
        return Formula(Name("sup" if self.direction > 0 else "inf", problem.objective, sub=domain), self.value)

    def _display_(self) -> Display:
        verb = "attained at " if self.attained is True else "approached as " if self.attained is False else "found at "
        places = [(verb, *_coordinates(point, approached=self.attained is False)) for point in self.points]
        return Display(self._formula(), *places, f"method: {self.method}", provided=self.conditions)

    def _derivation_(self) -> Derivation:
        steps, point = [], self.at
        if self.candidates:
            cased = any(case is not sp.true for case, _ in self.candidates)
            rows = [[_coordinates(dict(c.point)), c.kind, c.value, *[case][:cased]] for case, c in self.candidates]
            table = Table(["place", "kind", "value", *["case"][:cased]], rows)
            steps.append(Step(SEARCHED if self.method == "numerical" else PROVED, shown=table))
        if self.attained is True and self.method == "closed form" and not sp.Tuple(*point.values()).has(sp.Piecewise):
            claim = equals(substitute(self.problem.objective, point), self.value)
            name = Name("f", *point.values())
            steps.append(Step("Evaluate the function, f, at the best candidate.", claim, self.conditions, name))
        steps.append(Step(f"This gives the bound ({self.method}).", shown=self._formula()))
        return Derivation("Supremum" if self.direction > 0 else "Infimum", steps)


def _coordinates(point: dict[sp.Symbol, sp.Basic], approached: bool = False) -> tuple[Any, ...]:
    def cell(x: sp.Symbol, place: sp.Basic) -> Any:
        if isinstance(place, sp.Set):
            return Formula(x, place, sign="in")
        return (x, " tends to ", place) if approached else Formula(x, place)

    return separated(cell(x, place) for x, place in point.items())


@dataclass(frozen=True)
class _Case:
    """The outcome in one case of the symbols. With an error, the problem has no answer in that case."""

    found: list[Candidate]
    best: list[Candidate]
    error: InvalidInput | None = None

    def value(self, direction: int) -> sp.Expr | None:
        return None if self.error else _signed(top_value(self.best) if self.best else -sp.oo, direction)

    def coordinate(self, index: int) -> sp.Expr | None:
        return of_winner(self.best, [representative(each.point[index][1]) for each in self.best]) if self.best else None

    def attained(self) -> sp.Basic | None:
        return (
            of_winner(self.best, [each.attained for each in self.best])
            if self.best
            else None
            if self.error
            else sp.false
        )


def _signed(value: sp.Expr, direction: int) -> sp.Expr:
    if direction < 0 and isinstance(value, sp.Max):
        return sp.Min(*(_signed(part, direction) for part in value.args), evaluate=False)
    return Estimate(direction * value.args[0]) if isinstance(value, Estimate) else direction * value


def _optimum(problem: Problem, direction: int) -> Optimum:
    plain = problem.plain
    variables = tuple(plain.values())
    f = direction * problem.objective.xreplace(plain)
    events = replaced(tuple(problem.restrictions), plain)
    whole = problem.whole
    symbolic = bool(sp.Tuple(f, *events).free_symbols - set(variables))

    def calculate(facts: Facts) -> _Case:
        try:
            task = Task(facts.reduce(f), variables, tuple(map(facts.reduce_event, events)), facts, whole)
            found = task.candidates_where_defined()
        except InvalidInput as error:
            return _Case([], [], error)
        return _Case(found, leaders(found, facts))

    try:
        tree = attempt(lambda: explore(calculate, Facts(problem.conditions)), share=0.8 if symbolic else 1)
    except Undecided:
        if whole or not symbolic:
            raise
        tree = None
    if tree is not None:
        return _gathered(problem, direction, tree)
    if whole or not symbolic:
        raise Undecided("no answer within the budget; allow more with budget=seconds")
    value, place = deferred(f, variables, sp.And(*events))  # only the last rung is sure to apply after subs
    return Optimum(problem, direction, direction * value, "numerical", None, problem.conditions, (tuple(place),), ())


def _gathered(problem: Problem, direction: int, tree: Any) -> Optimum:
    cases: list[tuple[Boolean, _Case]] = list(leaves(tree, exclusive=True))
    if not any(case.best for _, case in cases):
        errors = (case.error for _, case in cases if case.error)
        raise next(errors, InvalidInput("the domain is empty, or the function is defined nowhere on it; widen it"))
    best = cases[0][1].best
    if len(cases) == 1 and not any((each.value - best[0].value).free_symbols for each in best[1:]):
        places = tuple(dict.fromkeys(tuple(place for _, place in each.point) for each in best))
    else:
        places = (tuple(gather(tree, partial(_Case.coordinate, index=i)) for i in range(len(problem.variables))),)
    attained = _where_true(gather(tree, _Case.attained))
    defined = _where_true(gather(tree, lambda case: sp.S(case.error is None)))
    candidates = tuple(
        (readable(condition), replace(each, value=_signed(each.value, direction), point=_renamed(each.point, problem)))
        for condition, case in cases
        for each in dict.fromkeys(case.found)
    )
    return Optimum(
        problem,
        direction,
        merge_cases(gather(tree, lambda case: case.value(direction)), problem.conditions),
        method_of(each for _, case in cases for each in case.best),
        bool(attained) if attained in (sp.true, sp.false) else attained,
        as_conditions([*problem.conditions, defined]),
        places,
        candidates,
    )


def _where_true(truth: sp.Basic) -> Boolean:
    if not isinstance(truth, sp.Piecewise):
        return truth
    return sp.Or(*(sp.And(case, _where_true(value)) for value, case in branches(truth)))


def _renamed(point: tuple[tuple[sp.Symbol, sp.Basic], ...], problem: Problem) -> tuple:
    return tuple(zip(problem.variables, (place for _, place in point), strict=True))
