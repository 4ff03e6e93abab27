"""The factor of a numeric uncertain observation, as a weighted sum of values of a few formulas.

Each formula is derived once for the whole sample, so an observation costs only some arithmetic on rationals.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import sympy as sp

from symbelief.models.factors import blurred, partial_moments
from symbelief.models.families.multinomial import Multinomial
from symbelief.models.spaces import ends, numeric_ends
from symbelief.models.uncertain import Uncertain, bell_of, true_value

MAX_SUMMED_POINTS = 100  # under one side of a fuzzy count


class Formula(NamedTuple):
    """A function of the parameters, and of stand-ins for numbers from an observation."""

    body: sp.Expr
    stand_ins: tuple[sp.Symbol, ...] = ()


Term = tuple[Formula, tuple[sp.Expr, ...]]
"""A formula, and the values of its stand-ins."""
Form = dict[Term, sp.Rational]


class Forms:
    """The linear forms of one named family."""

    def __init__(self, model: Any) -> None:
        self.model, self.whole = model, (Formula(_certainty(model)), ())
        self.end = sp.Dummy("end", dummy_index=0, real=True)
        self.densities: dict[Any, Term] = {}

    def of(self, observation: Uncertain) -> Form:
        if not all(self._is_plain(*piece) for piece in observation.pieces):
            return {(Formula(homogeneous_factor(self.model, observation)), ()): sp.S.One}
        form: Form = {}
        for piece in observation.pieces:
            for term, weight in self._terms(*piece):
                form[term] = form[term] + weight if term in form else weight
        return {term: weight for term, weight in form.items() if weight}

    def _is_plain(self, region: Any, degree: sp.Expr) -> bool:
        """Whether a piece is made of rationals, and has few terms."""
        if not isinstance(region, sp.Interval):
            return not isinstance(region, sp.Set) and degree.is_Rational
        if not (region.start.is_Number and region.end.is_Number) or degree.is_Rational:
            return bool(region.start.is_Number and region.end.is_Number)
        if bell := bell_of(degree):
            return all(number.is_Rational for number in bell)
        short = not self.model.discrete or region.end - region.start < MAX_SUMMED_POINTS
        return bool(short and degree.as_coeff_Add()[1].as_coeff_Mul()[1] == true_value())

    def _terms(self, region: Any, degree: sp.Expr) -> Iterator[tuple[Term, sp.Expr]]:
        model = self.model
        if region is ...:
            yield self.whole, degree
        elif isinstance(region, frozenset):
            yield from ((self._density(point), degree) for point in model._possible(region))
        elif not degree.is_Rational and (bell := bell_of(degree)):
            yield (self._blurred, bell[1:]), bell[0]
        elif part := numeric_ends(region, model.support):
            yield from self._under_a_line(*part, degree)

    def _under_a_line(self, lo: sp.Expr, hi: sp.Expr, degree: sp.Expr) -> Iterator[tuple[Term, sp.Expr]]:
        level, rest = degree.as_coeff_Add()
        slope, discrete, (first, last) = rest.as_coeff_Mul()[0], self.model.discrete, self._ends
        if discrete and (lo == hi or slope):
            yield from ((self._density(sp.Integer(k)), level + slope * k) for k in range(lo, hi + 1))
            return
        edges = [(hi, 1)] + ([] if lo == first else [(lo - 1 if discrete else lo, -1)])
        if hi == last:
            yield self.whole if lo == first else (self._tail, edges[1][:1]), level
            return
        for end, sign in edges:
            yield (self._cdf, (end,)), sign * level
            if slope:
                yield (self._moment, (end,)), sign * slope

    def _density(self, point: Any) -> Term:
        if point not in self.densities:
            self.densities[point] = Formula(self.model._density_at(point)), ()
        return self.densities[point]

    @cached_property
    def _ends(self) -> tuple[sp.Expr, sp.Expr]:
        return ends(self.model.support)

    @cached_property
    def _cdf(self) -> Formula:
        return Formula(self.model._cdf(self.end), (self.end,))

    @cached_property
    def _tail(self) -> Formula:
        return Formula(1 - self._cdf.body, (self.end,))

    @cached_property
    def _moment(self) -> Formula:
        (_, end), (_, moment) = partial_moments(self.model, True, False)
        return Formula(moment.xreplace({end: self.end}), (self.end,))

    @cached_property
    def _blurred(self) -> Formula:
        stand_ins, body = blurred(self.model)
        return Formula(body, stand_ins)


def homogeneous_factor(model: Any, observation: Uncertain) -> sp.Expr:
    """An observation's factor. That of labels has one degree in the chances, whether or not they add up to 1."""
    constant, rest = model.factor(observation).as_independent(*model.parameters, as_Add=True)
    return constant * _certainty(model) + rest


def _certainty(model: Any) -> sp.Expr:
    return sp.Add(*model.chances) ** model.trials if isinstance(model, Multinomial) else sp.S.One
