"""Run a calculation once for each case of its symbols, and gather the answers in a Piecewise.

The calculation is written as if every sign were known. An equation is substituted before its case is run, so that a
boundary such as y = 0 gets a derivation of its own. It is then merged with the general case if that gives the same.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.compact import compact
from symbelief.exact.conditions import conjuncts
from symbelief.exact.numbers import is_undefined
from symbelief.optimize.facts import Facts, Fork
from symbelief.optimize.slopes import poles
from symbelief.proof.cases import negation
from symbelief.proof.signs import is_defined


@dataclass(frozen=True)
class Branching:
    """A tree of cases. Each side is another `Branching`, or an answer."""

    relation: Boolean
    yes: Any
    no: Any
    facts: Facts


class SetCases(sp.Piecewise):
    """A Piecewise of sets.

    `subs` goes one symbol at a time, and can make an end complex in a case that a later symbol would rule out. Such a
    case cannot apply, so it is dropped.
    """

    def _eval_subs(self, old: sp.Basic, new: sp.Basic) -> sp.Basic:
        rows: list[tuple[sp.Basic, Boolean]] = []
        for region, condition in self.args:
            condition = condition._subs(old, new)
            if condition is sp.true and not rows:
                return region._subs(old, new)
            if condition is not sp.false:
                with suppress(TypeError, ValueError, Undecided):
                    rows.append((region._subs(old, new), condition))
            if condition is sp.true:
                break
        return SetCases(*rows) if rows else sp.nan

    def _printed(self, printer: Any) -> Any:
        """SymPy's printers do not look for the parent of a function."""
        return printer._print(sp.Piecewise(*self.args, evaluate=False))

    _sympystr = _latex = _pretty = _printed


def explore(calculate: Callable[[Facts], Any], facts: Facts) -> Any:
    """The tree of answers. ``calculate`` must pass its inputs through ``facts.reduce``."""
    if not (trees := _explored(calculate, facts)):
        raise InvalidInput("the conditions contradict each other; remove or correct one")
    return trees[0]


def _explored(calculate: Callable[[Facts], Any], facts: Facts) -> list[Any]:
    """One tree, or none if the case turns out to be impossible."""
    try:
        return [calculate(facts)]
    except Fork as fork:
        relation = fork.relation
    sides = [tree for _, case in facts.branches(relation) for tree in _explored(calculate, case)]
    return [Branching(relation, sides[0], sides[1], facts)] if len(sides) == 2 else sides


def leaves(tree: Any, exclusive: bool = False, path: tuple[Boolean, ...] = ()) -> Iterator[tuple[Boolean, Any]]:
    """Conditions and answers. The first condition that holds gives the answer; if ``exclusive``, only one holds."""
    if isinstance(tree, Branching):
        yield from leaves(tree.yes, exclusive, (*path, tree.relation))
        yield from leaves(tree.no, exclusive, (*path, negation(tree.relation)) if exclusive else path)
    else:
        yield sp.And(*path), tree


def gather(tree: Any, pick: Callable[[Any], sp.Basic | None] = lambda answer: answer) -> sp.Basic | None:
    """One part of the answers as a single value. Where ``pick`` gives None, any value will do."""
    rows = [(value, readable(condition)) for condition, value in leaves(_merged(tree, pick))]
    kind = SetCases if isinstance(rows[0][0], sp.Set) else sp.Piecewise
    return rows[0][0] if len(rows) == 1 else kind(*rows)


def readable(condition: Boolean) -> Boolean:
    """With the symbols to the left of the numbers, and without a bound that another one implies."""
    turned = condition.xreplace({each: each.reversed for each in condition.atoms(sp.Rel) if each.lhs.is_number})
    parts = list(sp.ordered(conjuncts(turned)))
    bounds = [part for part in parts if part.is_Relational and part.lhs.is_Symbol and part.rhs.is_Rational]
    for weak, strong in permutations(bounds, 2):
        if weak in parts and strong in parts and weak.lhs == strong.lhs and Facts((strong,)).decide(weak):
            parts.remove(weak)
    return sp.And(*parts)


def _merged(tree: Any, pick: Callable[[Any], sp.Basic | None]) -> Any:
    if not isinstance(tree, Branching):
        return pick(tree)
    yes, no = _merged(tree.yes, pick), _merged(tree.no, pick)
    if yes is None or no is None:
        return no if yes is None else yes
    cases = dict(tree.facts.branches(tree.relation))
    if _agree(yes, no, cases[True]):
        return no
    if not isinstance(tree.relation, sp.Eq) and _agree(no, yes, cases[False]):
        return yes
    return Branching(tree.relation, yes, no, tree.facts)


def _agree(first: Any, second: Any, facts: Facts) -> bool:
    """Whether two trees give the same answer wherever the facts hold."""
    try:
        if isinstance(first, Branching):
            if not is_defined(relation := facts.reduce(first.relation), facts.given):
                return False  # it would be decided for just those points where it is defined
            cases = facts.branches(relation)
            return all(_agree(first.yes if holds else first.no, second, case) for holds, case in cases)
        if isinstance(second, Branching):
            return _agree(second, first, facts)
        return _same(facts.reduce(first), facts.reduce(second), facts)
    except (TypeError, ValueError, Undecided):  # the general case is undefined on this boundary
        return False


def _same(a: sp.Basic, b: sp.Basic, facts: Facts) -> bool:
    if is_undefined(a) or is_undefined(b):
        return False
    if a == b:
        return True
    if isinstance(a, sp.Interval) and isinstance(b, sp.Interval):
        return a.args[2:] == b.args[2:] and _same(a.start, b.start, facts) and _same(a.end, b.end, facts)
    if not (isinstance(a, sp.Expr) and isinstance(b, sp.Expr)) or (a - b).has(sp.oo, -sp.oo, sp.nan):
        return False
    # A divisor that cancels must not vanish here: (b - 1)/(1 - b) cannot stand for -1 at b = 1.
    unshared = poles(a).keys() ^ poles(b).keys()
    return compact(a - b) == 0 and all(map(facts.decide, unshared))
