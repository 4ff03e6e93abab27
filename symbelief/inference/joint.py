"""Dempster's rule between beliefs about different parameters: each focal set is a product of one from each."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import TotalConflict, Undecided
from symbelief.exact.conditions import Conditions, Substitution, as_conditions, conjuncts, substitute_conditions
from symbelief.exact.numbers import is_undefined
from symbelief.exact.powers import substitute
from symbelief.inference.belief import ParameterBelief
from symbelief.inference.consonant import ConsonantBelief
from symbelief.inference.kernels import on_support
from symbelief.inference.likelihood import joint_space
from symbelief.models.spaces import bounds
from symbelief.notation.derivation import Derivation, Step, derive
from symbelief.notation.display import Display, Formula, Name
from symbelief.proof.cases import in_each_case, negation
from symbelief.proof.signs import has_sign


class JointBelief(ParameterBelief):
    """Independent beliefs with no parameter in common, given the relation ``_inside`` between them."""

    parts: tuple[ParameterBelief, ...]

    @staticmethod
    def _of(parts: Iterable[ParameterBelief], inside: Boolean = sp.true, given: Any = ()) -> ParameterBelief:
        first, *others = parts = tuple(parts)
        if not others:
            return first if inside is sp.true else first._restricted(inside, as_conditions(given))
        belief = JointBelief.__new__(JointBelief)
        belief._set(parts=parts, _space=joint_space(parts), conditions=as_conditions([parts, given]), _inside=inside)
        if belief._agreement == 0:
            raise TotalConflict(f"the beliefs rule out {inside}, so nothing is left to normalise")
        return belief

    @cached_property
    def _agreement(self) -> sp.Expr:
        return self._meets(self._inside, self.conditions)

    @property
    def _total(self) -> sp.Expr:
        return sp.Mul(self._agreement, *(part._total for part in self.parts))

    @property
    def contour(self) -> sp.Expr:
        return on_support(sp.Mul(*(part.contour for part in self.parts)) / self._agreement, self._inside)

    @property
    def _is_connected(self) -> bool:
        return self._inside is sp.true and all(part._is_connected for part in self.parts)

    def _pl(self, event: Boolean, facts: Conditions) -> sp.Expr:
        event = negation(event.args[0]) if isinstance(event, sp.Not) else event
        return in_each_case(lambda value: value / self._agreement, self._meets(event & self._inside, facts))

    def _about(self, subject: sp.Basic) -> list[ParameterBelief]:
        return [part for part in self.parts if subject.has(*part.parameters)]

    def _shares(self, pieces: Iterable[sp.Basic]) -> dict[ParameterBelief, list[sp.Basic]] | None:
        """The pieces by the part that they are about; None if one is about several."""
        shares: dict[ParameterBelief, list[sp.Basic]] = {}
        for piece in pieces:
            first, *others = self._about(piece) or self.parts[:1]
            if others:
                return None
            shares.setdefault(first, []).append(piece)
        return shares

    def _meets(self, event: Boolean, facts: Conditions) -> sp.Expr:
        """The probability that the product of the focal sets meets the event."""
        if event in (sp.true, sp.false):
            return sp.Integer(bool(event))
        if isinstance(event, sp.Or) and (shares := self._shares(event.args)):
            return 1 - sp.Mul(*(1 - part._pl(sp.Or(*pieces), facts) for part, pieces in shares.items()))
        if shares := self._shares(conjuncts(event)):
            return sp.Mul(*(part._pl(sp.And(*pieces), facts) for part, pieces in shares.items()))
        involved = self._about(event)
        # Pl of a union of sections is the greatest of theirs if the focal sets are nested, or if the sections are.
        inner: ParameterBelief | None = next((part for part in involved if isinstance(part, ConsonantBelief)), None)
        inner = inner or next((p for p in involved if _is_separated(event, p, set(self._space) - set(p.space))), None)
        if inner is None:
            raise Undecided(f"Pl of {event} is not worked out; ask about one inequality with a side for each belief")
        outer = JointBelief._of(part for part in involved if part is not inner)
        return outer._expectation(inner._pl(event, (*facts, *bounds(outer.space))), facts)

    def _upper(self, f: sp.Expr, facts: Conditions) -> sp.Expr:
        """Suprema over a product of sets add up, and multiply if they are not negative."""
        if self._inside is sp.true and (shares := self._shares(sp.Add.make_args(f))):
            return sp.Add(*(part._expectation(sp.Add(*terms), facts) for part, terms in shares.items()))
        scale, product = f.as_coeff_Mul()
        if self._inside is sp.true and (shares := self._shares(sp.Mul.make_args(product))):
            factors, way = {part: sp.Mul(*own) for part, own in shares.items()}, sp.sign(scale)
            if all(has_sign(g, ">=", [*facts, *bounds(self._space)]) for g in factors.values()):
                value = scale * sp.Mul(*(way * part._expectation(way * g, facts) for part, g in factors.items()))
                if not is_undefined(value):
                    return value
        raise Undecided(f"the expectation of {f} is not worked out; take a sum or product of gambles on each belief")

    def _restricted(self, event: Boolean, conditions: Conditions) -> ParameterBelief:
        own, shared = sp.sift(conjuncts(event), lambda piece: len(self._about(piece)) < 2, binary=True)
        events = {part: sp.And(*pieces) for part, pieces in (self._shares(own) or {}).items()}
        parts = (part._restricted(events[part], conditions) if part in events else part for part in self.parts)
        return JointBelief._of(parts, sp.And(self._inside, *shared), [self.conditions, conditions])

    def _substituted(self, values: Substitution) -> ParameterBelief:
        given = substitute_conditions(set(self.conditions) - set(as_conditions(self.parts)), values)
        parts = (part._substituted(values) for part in self.parts)
        return JointBelief._of(parts, substitute(self._inside, values), given)

    def _formulas(self) -> tuple[sp.Basic, ...]:
        return tuple(symbol for part in self.parts for symbol in part.free_symbols)

    def _weight(self) -> sp.Expr:
        return on_support(sp.Mul(*(part._weight() for part in self.parts)), self._inside)

    def _key(self) -> Hashable:
        return frozenset(self.parts), self._inside

    def _display_(self) -> Display:
        return Display(Formula(Name("pl", *self._space), self.contour), provided=self._provisos())

    def _derivation_(self) -> Derivation:
        shown = Formula(Name("pl", *self._space), self.contour)
        steps = [step for part in self.parts for step in derive(part)]
        return Derivation("A joint belief", [*steps, Step("Independent focal sets form a product", shown=shown)])


def _is_separated(event: Boolean, part: ParameterBelief, others: set[sp.Symbol]) -> bool:
    """Whether the event is an inequality between a function of the part's parameters and one of the others."""
    if not event.is_Relational or event.rel_op in ("==", "!="):
        return False
    terms = sp.Add.make_args(event.lhs - event.rhs)
    return not any(term.has(*part.parameters) and term.has(*others) for term in terms)
