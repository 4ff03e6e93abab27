"""The likelihood of many uncertain observations as one node, whose factors SymPy never walks through."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import repeat
from operator import mul
from typing import Any

import sympy as sp
from flint import arb, arb_poly, ctx, fmpq

from symbelief.exact.ball_functions import around_zero, gamma_cdf, whole_power
from symbelief.exact.balls import Evaluator, Program, Rule, compile_balls, to_ball
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.powers import MAX_BITS, power, substitute
from symbelief.exact.rings import as_fmpq, as_sympy
from symbelief.exact.special import GammaCDF
from symbelief.models.algebra import joined_powers
from symbelief.models.factors import blurred
from symbelief.models.families.base import NamedExponential
from symbelief.models.linear_forms import Forms, Formula, Term
from symbelief.models.rough import starting_point
from symbelief.models.sample import Sample, Vector
from symbelief.models.uncertain import bell_of

MAX_WRITTEN_FACTORS = 50
MAX_COSTLY_FACTORS = 6  # where each is a sum or an integral itself, or their product is integrated
MAX_SERIES_POINT = 1000

Row = tuple[tuple[tuple[Term, int], ...], int]
"""A sum of terms with whole weights, and its power."""


def packed_likelihood(model: Any, sample: Sample, integrated: bool = False) -> sp.Expr:
    """The likelihood up to a constant factor, with a `FactorProduct` for many uncertain observations.

    One that is to be ``integrated`` stays written out for counts, whose integral is a closed form.
    """
    most = _most_written(model, sample, integrated)
    many = len(sample.uncertain) > most and isinstance(model, NamedExponential)
    if not many or sample.free_symbols or not model.parameters or model.free_symbols != set(model.parameters):
        return model.likelihood(sample)
    forms, counts = Forms(model), Counter[Any]()
    for observation, count in sample.uncertain:
        form = forms.of(observation)
        scale = math.lcm(*(weight.q for weight in form.values()))
        terms = ((term, weight.p * scale // weight.q) for term, weight in form.items())
        counts[tuple(sorted(terms, key=hash))] += int(count)
    merged, rows = _merged(sorted(counts.items(), key=hash), model.parameters)  # so that order does not matter to ==
    centre = tuple(_short(x) for x in starting_point(model, sample).values()) if integrated else ()
    product = FactorProduct(Rows(rows, model.parameters, centre), *model.parameters)
    rest = product if len(rows) > most else product.written_out()
    return joined_powers(model.likelihood(replace(sample, uncertain=())), merged, rest)


def _most_written(model: Any, sample: Sample, integrated: bool) -> float:
    if integrated:
        return math.inf if model.discrete or len(model.parameters) > 1 else MAX_COSTLY_FACTORS
    if not (isinstance(model, NamedExponential) and MAX_COSTLY_FACTORS < len(sample.uncertain) <= MAX_WRITTEN_FACTORS):
        return MAX_WRITTEN_FACTORS
    bells = any(bell_of(degree) for each, _ in sample.uncertain for _, degree in each.pieces)
    return MAX_COSTLY_FACTORS if bells and blurred(model)[1].has(ImplicitNumber) else MAX_WRITTEN_FACTORS


def _short(value: sp.Expr) -> sp.Rational:
    return sp.Rational(str(sp.N(value, 12)))


def is_packed(likelihood: sp.Expr) -> bool:
    return any(isinstance(factor, FactorProduct) for factor in sp.Mul.make_args(likelihood))


def written_out(likelihood: sp.Expr) -> sp.Expr:
    factors = sp.Mul.make_args(likelihood)
    return joined_powers(*(f.written_out() if isinstance(f, FactorProduct) else f for f in factors))


def _merged(rows: list[Row], parameters: Sequence[sp.Symbol]) -> tuple[sp.Expr, list[Row]]:
    """Multiply the factors whose exponents just add up, as those of survival times do; and the other rows."""
    alike: dict[Formula | None, list[Row]] = defaultdict(list)
    for row in rows:
        ((formula, _), _), *others = row[0]
        alike[None if others else formula].append(row)
    products = {formula: _power_product(formula, group, parameters) for formula, group in alike.items() if formula}
    merged = {formula: product for formula, product in products.items() if product is not None}
    return sp.Mul(*merged.values()), [row for formula in alike if formula not in merged for row in alike[formula]]


def _power_product(formula: Formula, rows: list[Row], parameters: Sequence[sp.Symbol]) -> sp.Expr | None:
    powers = [f.as_base_exp() for f in sp.Mul.make_args(formula.body) if f.has(*parameters)]
    if not formula.stand_ins or any(base.has(*formula.stand_ins) for base, _ in powers):
        return None
    places = [(dict(zip(formula.stand_ins, term[1], strict=True)), count) for ((term, _),), count in rows]
    product = sp.S.One
    for base, exponent in powers:
        for part in sp.Add.make_args(sp.expand(exponent)):
            if not (base.has(*parameters) or part.has(*parameters)):
                continue
            number, shape = part.as_independent(*parameters, as_Add=False)
            if shape.has(*formula.stand_ins):
                return None
            total = fmpq(0)
            for place, count in places:
                value = number.xreplace(place)
                if not value.is_Rational or total.height_bits() > MAX_BITS // 2:
                    return None
                total += as_fmpq(value) * count
            product *= power(base, as_sympy(total) * shape)
    return product


class _Columns(Program):
    """Runs on lists of balls, so that each step is looked up once for all observations."""

    def rule(self, node: sp.Basic) -> Rule:
        if isinstance(node, sp.Tuple):
            return lambda *parts: parts, node.args
        function, arguments = super().rule(node)
        return _gamma_cdfs if isinstance(node, GammaCDF) else partial(_on_each, function), arguments


def _on_each(function: Evaluator, *inputs: Any) -> Any:
    if list not in map(type, inputs):
        return function(*inputs)
    return list(map(function, *(each if isinstance(each, list) else repeat(each) for each in inputs)))


def _gamma_cdfs(a: Any, xs: Any) -> Any:
    """With one shape, the series of P(a, x) is one polynomial for all x, and far quicker than a call for each."""
    one_shape = isinstance(xs, list) and not isinstance(a, list) and a > 0 and a.is_finite()
    if not (one_shape and all(0 < x < MAX_SERIES_POINT for x in xs)):
        return _on_each(gamma_cdf, a, xs)
    top, terms = max(x.upper() for x in xs), [(a + 1).rgamma()]
    left, negligible = terms[0], terms[0] * arb(2) ** -ctx.prec
    while not (left.mid() < negligible.mid() and a + len(terms) > 2 * top):  # from there on the terms at least halve
        left *= top / (a + len(terms))
        terms.append(terms[-1] / (a + len(terms)))
    series = arb_poly(terms) + around_zero(left)
    return [(a * x.log() - x).exp() * series(x) for x in xs]


class Rows(sp.Atom):
    """The factors of a `FactorProduct`."""

    rows: tuple[Row, ...]
    parameters: tuple[sp.Symbol, ...]
    centre: Vector
    """A point near the peak, if one was asked for."""

    def __new__(cls, rows: Sequence[Row], parameters: tuple[sp.Symbol, ...], centre: Vector) -> Rows:
        self: Rows = sp.Atom.__new__(cls)
        self.rows, self.parameters, self.centre = tuple(rows), parameters, centre
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.rows, self.parameters, self.centre

    def _hashable_content(self) -> tuple[Any, ...]:
        return (self._text,)

    def __getstate__(self) -> None:
        return None

    @cached_property
    def _text(self) -> str:
        """SymPy hashes, compares and orders this quickly."""
        groups, sums = self._plan
        formulas = [(sp.srepr(bodies), columns) for _, bodies, columns in groups]
        return repr((self.parameters, self.centre, formulas, sums))

    @cached_property
    def _plan(self) -> tuple[list[Any], list[tuple[list[int], list[int], int]]]:
        """Formulas with the same stand-ins run together, once at each knot. A sum then picks from all their values."""
        groups: dict[tuple[sp.Symbol, ...], tuple[dict[sp.Expr, int], dict[Any, int]]] = defaultdict(lambda: ({}, {}))
        for terms, _ in self.rows:
            for ((body, stand_ins), knot), _ in terms:
                for seen, item in zip(groups[stand_ins], (body, knot), strict=True):
                    seen.setdefault(item, len(seen))
        starts, size = {}, 0
        for stand_ins, (bodies, knots) in groups.items():
            starts[stand_ins], size = size, size + len(bodies) * len(knots)

        def index(formula: Formula, knot: Any) -> int:
            bodies, knots = groups[formula.stand_ins]
            return starts[formula.stand_ins] + bodies[formula.body] * len(knots) + knots[knot]

        sums = [([index(*term) for term, _ in terms], [w for _, w in terms], count) for terms, count in self.rows]
        columns = {key: [list(map(as_fmpq, c)) for c in zip(*knots, strict=True)] for key, (_, knots) in groups.items()}
        return [(key, sp.Tuple(*bodies), columns[key]) for key, (bodies, _) in groups.items()], sums

    def compiled(self, estimate: bool) -> Evaluator:
        groups, sums = self._plan
        programs = [(_Columns(bodies, (*self.parameters, *key), estimate), columns) for key, bodies, columns in groups]
        weighted = [(places, list(map(arb, weights)), count) for places, weights, count in sums]

        def evaluate(*point: arb) -> arb:
            values: list[arb] = []
            for program, columns in programs:
                for found in program(*point, *(list(map(arb, column)) for column in columns)):
                    values += found if isinstance(found, list) else [found] * (len(columns[0]) if columns else 1)
            product, pick = arb(1), values.__getitem__
            for places, weights, count in weighted:
                factor = sum(map(mul, weights, map(pick, places)))
                product *= factor if count == 1 else whole_power(factor, count)
            return product

        return evaluate


class FactorProduct(ImplicitNumber):
    """``(rows, *values)``: the product of the rows, at these values of their parameters."""

    is_real = is_nonnegative = True

    def __new__(cls, rows: Rows, *values: sp.Expr) -> sp.Expr:
        product = sp.Expr.__new__(cls, rows, *values)
        on_edge = product.is_number and any(value in (0, 1) for value in values)
        return sp.S.Zero if on_edge and to_ball(product).is_zero() else product

    def _evaluator_(self, variables: tuple[sp.Symbol, ...], estimate: bool) -> Evaluator:
        product = self.args[0].compiled(estimate)
        values = [compile_balls(value, variables, estimate) for value in self.args[1:]]
        return lambda *balls: product(*(value(*balls) for value in values))

    def _landmarks_(self, x: sp.Symbol) -> Vector:
        """Where to split an integral over x, so that a narrow peak is not missed."""
        return self.args[0].centre if self.args[1:] == (x,) else ()

    def written_out(self) -> sp.Expr:
        rows = self.args[0]
        point = dict(zip(rows.parameters, self.args[1:], strict=True))

        def value(formula: Formula, knot: tuple[sp.Expr, ...]) -> sp.Expr:
            return substitute(formula.body, point | dict(zip(formula.stand_ins, knot, strict=True)))

        return sp.Mul(*(power(sp.Add(*(w * value(*term) for term, w in terms)), count) for terms, count in rows.rows))

    def _definition_text(self, printer: Any) -> str:
        return f"Product(L_i({printer.stringify(self.args[1:], ', ')}), (i, 1, {len(self.args[0].rows)}))"

    def _definition_latex(self, printer: Any) -> str:
        values = ", ".join(map(printer._print, self.args[1:]))
        return rf"\left(\prod_{{i=1}}^{{{len(self.args[0].rows)}}} L_i\left({values}\right)\right)"
