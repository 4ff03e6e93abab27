"""Powers, roots and logarithms as rational functions of as few new unknowns as possible.

A *form* is a rational function of symbols and unknowns. Every form has the value that it stands for, throughout the
case. Equal values tend to get equal forms once the choices of unknowns have settled, which may take a second pass.
"""

from collections.abc import Callable, Hashable
from functools import partial
from math import lcm
from typing import Any

import sympy as sp

from symbelief.exact.domains import compared, is_whole
from symbelief.exact.powers import power
from symbelief.exact.rings import MAX_EXPONENT, small_factors
from symbelief.exact.symbols import symbols_of
from symbelief.proof.rational import Field, cancelled, common_divisor, partial_terms
from symbelief.proof.signs import holds
from symbelief.proof.splitting import Case


class PowerForms:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.revised = False
        self._choices: dict[Hashable, Any] = {}
        self._unknowns: dict[Hashable, sp.Dummy] = {}
        self._meanings: dict[sp.Dummy, sp.Expr] = {}
        self._logarithms: dict[sp.Dummy, sp.Expr] = {}  # unknown -> the form of its logarithm
        self._antilogarithms: dict[sp.Dummy, sp.Expr] = {}  # log |f| -> f
        self._lambert_arguments: dict[sp.Dummy, sp.Expr] = {}
        self._relations: dict[sp.Dummy, sp.Expr] = {}  # unknown -> a polynomial that vanishes, led by a power of it

    def unknown(self, key: Hashable, meaning: sp.Expr) -> sp.Dummy:
        if key not in self._unknowns:
            self._unknowns[key] = sp.Dummy(f"u{len(self._unknowns):04}")
            self._meanings[self._unknowns[key]] = meaning
        return self._unknowns[key]

    def meaning(self, form: sp.Expr) -> sp.Expr:
        """The form with the values put back for its unknowns."""
        return form.xreplace(self._meanings)

    def settled(self, form: sp.Expr) -> sp.Expr:
        """One fraction in lowest terms, with the powers of roots reduced."""
        if form.is_Atom or symbols_of(form).isdisjoint(self._relations):
            return cancelled(form)
        field = Field(form, *self._relations.values(), first=list(reversed(self._relations)))
        top, bottom = field.fraction(form)
        for relation in reversed(self._relations.values()):
            top, bottom = (part % field.fraction(relation)[0] for part in (top, bottom))
        return field.quotient(*field.lowest_terms(top, bottom))

    def choose(self, key: Hashable, merge: Callable[[Any], Any], default: Any) -> Any:
        """Adapt a choice to one more need. If it was already in use, the forms made so far are out of date."""
        choice = merge(self._choices.get(key, default))
        self.revised |= self._choices.get(key, choice) != choice
        self._choices[key] = choice
        return choice

    def unit(self, key: Hashable, multiple: sp.Rational) -> sp.Rational:
        """The largest rational of which all that have been met under this key are whole multiples."""
        return self.choose(key, lambda unit: abs(multiple.gcd(unit)), multiple)

    def power(self, base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        """|base| ** exponent, for a base that is not zero."""
        return self.exp(exponent * self.log(base))

    def log(self, form: sp.Expr) -> sp.Expr:
        """log |form|, for a form that is not zero."""
        form = self.settled(form)
        constant, factors = (form, []) if form.is_Rational else Field(form).factors(form)
        if constant == 0:
            raise ZeroDivisionError
        factors = [*small_factors(constant), *factors]
        return sp.Add(*(count * self._log_of_irreducible(factor) for factor, count in factors))

    def _log_of_irreducible(self, factor: sp.Expr) -> sp.Expr:
        if factor in self._logarithms:
            return self._logarithms[factor]
        if factor in self._lambert_arguments:
            return self.log(self._lambert_arguments[factor]) - factor
        value = self.meaning(factor)
        size = value if compared(value, ">=") is sp.true else sp.Abs(value, evaluate=False)
        logarithm = self.unknown((sp.log, factor), sp.log(size, evaluate=False))
        self._antilogarithms[logarithm] = factor
        return logarithm

    def exp(self, form: sp.Expr) -> sp.Expr:
        form = self.settled(form)
        divisor = self.choose("divisor", partial(common_divisor, form), sp.S.One)
        return sp.Mul(*(self._exp_of_term(term, times) for term, times in partial_terms(form, divisor).items()))

    def _exp_of_term(self, term: sp.Expr, times: sp.Rational) -> sp.Expr:
        if term in self._antilogarithms and times.q <= MAX_EXPONENT:
            return self._rational_power(self._antilogarithms[term], times)
        if term in self._lambert_arguments and times.is_Integer:
            return (self._lambert_arguments[term] / term) ** times
        unit = self.unit((sp.exp, term), times)
        unknown = self.unknown((sp.exp, unit * term), sp.exp(self.meaning(unit * term), evaluate=False))
        self._logarithms[unknown] = unit * term
        return unknown ** (times / unit)

    def _rational_power(self, factor: sp.Expr, exponent: sp.Rational) -> sp.Expr:
        size = factor if self.case.ask(compared(self.meaning(factor), ">")) else -factor
        whole, rest = divmod(exponent.p, exponent.q)
        if rest == 0:
            return power(size, whole)
        order = self.choose(("root", factor), partial(lcm, exponent.q), 1)
        root = self.unknown(("root", factor, order), sp.Pow(self.meaning(size), sp.Rational(1, order), evaluate=False))
        self._logarithms[root] = self._log_of_irreducible(factor) / order
        self._relations[root] = root**order - size
        return power(size, whole) * root ** (rest * order // exponent.q)

    def alternating(self, form: sp.Expr) -> sp.Expr:
        """(-1) ** form, for a form whose value is an integer."""
        terms = partial_terms(form, common_divisor(form))
        whole = {term: times for term, times in terms.items() if times.is_Integer and self._is_whole(term)}
        rest = cancelled(form - sp.Add(*(times * term for term, times in whole.items())))
        rest = min(rest, cancelled(-rest), key=sp.default_sort_key)
        return sp.Mul(*map(self._sign, [rest, *(term for term, times in whole.items() if times.is_odd)]))

    def _is_whole(self, form: sp.Expr) -> bool:
        return holds(is_whole(self.meaning(form)), self.case.given)

    def _sign(self, exponent: sp.Expr) -> sp.Expr:
        if (value := sp.S.NegativeOne ** self.meaning(exponent)).is_Integer:
            return value
        sign = self.unknown(("sign", exponent), value)
        self._logarithms[sign], self._relations[sign] = sp.S.Zero, sign**2 - 1
        return sign

    def lambert(self, form: sp.Expr, *branch: sp.Expr) -> sp.Expr:
        """Lambert's W of a form that is not zero; W exp(W) gives the form back."""
        unknown = self.unknown((sp.LambertW, form, branch), sp.LambertW(self.meaning(form), *branch))
        self._lambert_arguments[unknown] = form
        return unknown
