"""Exponential families in one form: f(x) = a(x) exp(<psi, tau(x)> - b(psi))."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

import sympy as sp
from sympy.core.cache import cacheit

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.budget import budget
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, Substitution, as_conditions
from symbelief.exact.numbers import Number, exact, number
from symbelief.exact.powers import substitute
from symbelief.exact.symbols import symbols_in
from symbelief.models.algebra import completed, exponential, solve_in_turn, without_constant
from symbelief.models.divergence import may_diverge
from symbelief.models.integrals import integral_by_cases
from symbelief.models.law import Law
from symbelief.models.logarithms import MAX_WRITTEN_LOGARITHMS, LogSum
from symbelief.models.model import Model
from symbelief.models.sample import Point, Sample, Summary, Vector, as_vector, is_sequence, replaced
from symbelief.models.spaces import bounds, ends, interior, is_gapless, require, within
from symbelief.models.uncertain import Uncertain
from symbelief.notation.display import Display, Formula, Name
from symbelief.optimize.slopes import derivative
from symbelief.proof.refine import refine
from symbelief.proof.signs import decide


class ExponentialFamily(Model):
    """The density ``carrier * exp(<natural, statistic> - log_partition)``.

    ``carrier`` and ``statistic`` are written in ``x``; ``natural`` and ``log_partition`` in the parameters. A statistic
    with several components is a sequence, and so is its natural parameter. ``means``, the set (or one for each
    component) in which the expected statistic lies, defaults to the range of the statistic where that is plain.

    >>> x, k = sp.symbols("x k")
    >>> pareto = ExponentialFamily(x, sp.Interval(1, sp.oo), {k: sp.Interval.open(0, sp.oo)},
    ...     carrier=1 / x, statistic=sp.log(x), natural=-k, log_partition=-sp.log(k))
    >>> pareto.mean_statistic, pareto.maximiser(pareto.read([2, 2]))
    ((1/k,), {k: 1/log(2)})
    """

    carrier: sp.Expr
    statistic: Vector
    natural: Vector
    log_partition: sp.Expr
    _means: tuple[sp.Set, ...] | None

    def __init__(
        self,
        x: sp.Symbol,
        support: Any,
        space: Any,
        *,
        carrier: Number = 1,
        statistic: Any,
        natural: Any,
        log_partition: Number,
        means: Any = None,
        given: Any = (),
    ) -> None:
        self._describe(x, support, space, given)
        symbols, length = [x, *self.parameters], len(self.parameters)
        self._set(carrier=number(carrier, "the carrier", symbols))
        self._declare(
            as_vector(statistic, length, "the statistic, with a component for each parameter,", symbols),
            as_vector(natural, length, "the natural parameter", symbols),
            number(log_partition, "the log-partition function", symbols),
        )
        if sp.Tuple(self.carrier, *self.statistic, self.support).has(*self.parameters):
            raise InvalidInput("the support, carrier and statistic must be free of the parameters; use Model")
        if sp.Tuple(self.log_partition, *self.natural).has(x):
            raise InvalidInput(f"the natural parameter and the log-partition must be free of {x}; use Model")
        self._set(_means=means if means is None else tuple(means) if is_sequence(means) else (means,))
        self._set(density=completed(self.carrier * self.kernel(sp.S.One, self.statistic), self.parameters))
        self._check_density("check the carrier, and the sign and form of the log-partition")

    def _declare(self, statistic: Sequence[Any], natural: Sequence[Any], log_partition: Any) -> None:
        self._set(statistic=tuple(statistic), natural=tuple(map(self._split_logs, natural)))
        self._set(log_partition=self._split_logs(log_partition))

    def _split_logs(self, expr: Number) -> sp.Expr:
        """Write log(sigma**2) as 2 log(sigma) where the space makes sigma positive."""
        expr = sp.S(expr)
        if not any(log.args[0].is_Mul or log.args[0].is_Pow for log in expr.atoms(sp.log)):
            return expr
        return self._on_positives(sp.expand_log, expr)

    def _on_positives(self, rewrite: Callable[[sp.Expr], sp.Expr], expr: sp.Expr) -> sp.Expr:
        """Rewrite with the knowledge of which parameters are positive inside their space."""
        twins = {s: sp.Dummy(positive=True) for s, region in self._space.items() if ends(region)[0].is_nonnegative}
        return rewrite(expr.xreplace(twins)).xreplace({twin: s for s, twin in twins.items()})

    def kernel(self, size: sp.Expr, total: Vector) -> sp.Expr:
        """exp(<natural, total> - size * log_partition), as the textbook writes it."""
        if size == 0 or not self.parameters:
            return sp.S.One
        formula, n, t = _kernel_formula(self)
        return substitute(formula, {n: size, **dict(zip(t, total, strict=True))})

    @cached_property
    def mean_statistic(self) -> Vector:
        """The expectation of the statistic: the gradient of the log-partition in the natural parameter."""
        return self._natural_gradient(self.log_partition)

    def _natural_gradient(self, expr: sp.Expr) -> Vector:
        slopes = sp.Matrix(self.natural).jacobian(self.parameters).T
        gradient = sp.Matrix([expr.diff(parameter) for parameter in self.parameters])
        return tuple(compact(part, slopes.det()) for part in slopes.adjugate() * gradient)

    @cached_property
    def jacobian(self) -> sp.Expr:
        """The factor that turns a density in the natural parameter into one in the usual parameters."""
        slopes = [[derivative(psi, x) for x in self.parameters] for psi in self.natural]
        determinant = compact(sp.Matrix(slopes).det() if len(slopes) > 1 else slopes[0][0])
        if determinant == 0:
            raise InvalidInput("the natural parameter does not identify the parameters; drop one of them")
        return compact(refine(sp.Abs(determinant, evaluate=False), (*self.conditions, *bounds(interior(self._space)))))

    def parameters_for(self, mean: Vector) -> Substitution | None:
        """The parameters at which the statistic has this expectation, or None if they have no closed form."""
        stand_ins = tuple(sp.Dummy() for _ in mean)
        solution = solve_in_turn(zip(self.mean_statistic, stand_ins, strict=True), self.parameters)
        if solution is None:
            return None
        values = dict(zip(stand_ins, mean, strict=True))
        found = {parameter: solution[parameter].xreplace(values) for parameter in self.parameters}
        if any(value.has(sp.zoo, sp.nan, sp.oo, -sp.oo, sp.I) for value in found.values()):
            return None
        return {
            x: min(compact(value), value, key=sp.count_ops) if value.free_symbols else value
            for x, value in found.items()
        }

    def log_partition_at(self, psi: Vector) -> sp.Expr:
        """The log-partition as a function of the natural parameter."""
        solution = solve_in_turn(zip(self.natural, psi, strict=True), self.parameters)
        if solution is None:
            raise Undecided("the natural parameter has no inverse in closed form; use the usual parameters")
        return self.log_partition.xreplace(solution).replace(sp.log, lambda x: _log_of_quotient(compact(x)))

    def maximiser(self, sample: Sample) -> Substitution | None:
        if sample.uncertain or sample.size == 0 or not self.parameters:
            return None
        self.estimable(sample)
        return self._checked(self.parameters_for(tuple(part / sample.size for part in sample.total)), sample)

    def _checked(self, solution: Substitution | None, sample: Sample) -> Substitution | None:
        """A stationary point is the maximum, as the log-likelihood is concave in psi, if it lies in the space."""
        if solution is None:
            return None
        facts = (*self.conditions, *sample.conditions, *self.estimable(sample))
        inside = [relation.xreplace(solution) for relation in (*bounds(self._space), *self.constraints)]
        return solution if all(decide(relation, facts) for relation in inside) else None

    def estimable(self, sample: Sample) -> Conditions:
        if sample.uncertain or sample.size == 0:
            return ()
        # A probability cannot exceed 1, but a density grows without bound as the data's spread vanishes.
        margins = () if self.discrete else self.margins(sample.size, sample.total)
        complaint = "the likelihood is unbounded, because the data have no spread; add data, or fix a parameter"
        return require([sample.size > 0, *(margin > 0 for margin in margins)], complaint, sample.conditions)

    def expected_statistic(self, observation: Uncertain) -> Vector:
        """The expectation of the statistic given an uncertain observation, as a function of the parameters."""
        factor = self.factor(observation)
        if all(isinstance(region, frozenset) for region, _ in observation.pieces):
            pieces = [(point, degree) for region, degree in observation.pieces for point in self._possible(region)]
            total = self._total([(point, degree * self._density_at(point)) for point, degree in pieces])
            return tuple(part / factor for part in total)
        shifts = self._natural_gradient(factor)
        return tuple(mean + shift / factor for mean, shift in zip(self.mean_statistic, shifts, strict=True))

    def margins(self, size: sp.Expr, total: Vector) -> Vector:
        """Expressions that are positive where total / size is a possible mean of the statistic, and 0 on the edge."""
        found = []
        for part, statistic, region in zip(total, self.statistic, self._means or [None] * len(total), strict=True):
            lo, hi = ends(region) if region else _plain_range(statistic, self.variable, self.support)
            found += [part - size * lo] * (lo is not -sp.oo) + [size * hi - part] * (hi is not sp.oo)
        return tuple(found)

    def normaliser(self, strength: sp.Expr, total: Vector) -> sp.Expr:
        """The constant c of the conjugate prior c exp(<psi, total> - strength * b) d psi."""
        mass = _prior_mass(self, strength, total)
        return 1 / (mass.args[0].expr if may_diverge(mass) else mass)

    def proper(self, strength: sp.Expr, total: Vector) -> Conditions:
        """What the conjugate prior needs, beyond positive `margins`, to have a finite integral."""
        mass = _prior_mass(self, strength, total)
        needs = [mass.args[0].cond] if may_diverge(mass) else [sp.S(mass not in (sp.oo, sp.nan))]
        return require(needs, "the prior does not integrate: mean_statistic is not a possible mean of the statistic")

    def conjugate_law(self, strength: sp.Expr, total: Vector) -> Law | None:
        """The textbook name and parameters of the conjugate prior, if it has any."""
        return None

    def textbook_predictive(self, strength: sp.Expr, total: Vector, point: Point) -> sp.Expr | None:
        """The predictive density, where the textbook has a plainer form than the ratio of normalisers."""
        return None

    def sum_of(self, draws: Number) -> Model:
        """The model of the sum of several observations."""
        raise InvalidInput("the sum of several draws has no named law here; give predictive a list of the draws")

    def as_statistic(self, value: Any, what: str) -> Vector:
        """A total or a mean of the statistic, as the user gives it, in exact form."""
        return as_vector(value, len(self.statistic), what, self.free_symbols)

    def as_mean(self, value: Any) -> Vector:
        return self.as_statistic(value, "mean_statistic")

    def as_natural(self, psi: Sequence[sp.Symbol]) -> Vector:
        return as_vector(psi, len(self.natural), "the natural parameter")

    def ties(self, size: sp.Expr, total: Vector) -> list[sp.Basic]:
        """Equations that the components of every total satisfy."""
        return []

    def _carrier_at(self, point: Point) -> sp.Expr:
        return self._at(self.carrier, point)

    def statistic_at(self, x: Any) -> Vector:
        """The statistic of one observation."""
        return self._total([(self._point(x)[0], sp.S.One)])

    def _total(self, points: Sequence[tuple[Point, sp.Expr]]) -> Vector:
        return tuple(self._summed(part, points) for part in self.statistic)

    def _summed(self, f: sp.Expr, points: Sequence[tuple[Point, sp.Expr]]) -> sp.Expr:
        many = len(points) > MAX_WRITTEN_LOGARITHMS and not self.dimension
        plain = many and all(x.is_Rational and count.is_Integer for x, count in points)
        if plain and f == self.variable**2:  # SymPy takes far longer over a power than over a product
            return sp.Add(*(count * x * x for x, count in points))
        if plain and f == sp.log(self.variable) and all(x.p > 0 for x, _ in points):
            powers = [pair for x, count in points for pair in ((x.p, count.p), (x.q, -count.p))]
            return LogSum(sum(count.p for _, count in points), powers)
        return sp.Add(*(count * self._at(f, point) for point, count in points))

    def _column_total(self, values: Any) -> Vector | None:
        from symbelief.models.columns import Column, column_sum

        if self.dimension:  # the statistic of a vector is the vector
            return tuple(exact(Column(part).power_sums[0]) for part in values.T)
        column = Column(values)
        sums = tuple(column_sum(part, self.variable, column) for part in self.statistic)
        return None if None in sums or not is_gapless(self.support) else sums

    def read(self, data: Any) -> Sample:
        # No condition says this of a symbolic summary, so it is checked once values are in.
        if isinstance(data, Sample) and data.size == 0:
            require([sp.Eq(part, 0) for part in data.total], "a sample of size 0 has the total 0; correct one of them")
        return super().read(data)

    def _summarised(self, summary: Summary) -> Sample:
        if summary.total is None:
            raise InvalidInput("a Summary for this family needs total=..., the sum of the sufficient statistic")
        size, total = summary.size, self.as_statistic(summary.total, "the total")
        relations = [margin >= 0 for margin in self.margins(size, total)] + self.ties(size, total)
        if size == 0:
            relations = [sp.Eq(part, 0) for part in total]
        elif size == 1 and self.statistic[:1] == (self.variable,):
            relations += map(sp.Eq, total, self._total([(total[0], size)]))
        if self._counts_things():
            relations += [relation for part in total for relation in within(part, sp.S.Integers)]
        complaint = f"no {size} observations give the total {summary.total}; check it against the size and the support"
        conditions = require(relations, complaint, (*self.conditions, *summary.conditions))
        return Sample(size, total, conditions=(*summary.conditions, *conditions))

    def _counts_things(self) -> bool:
        """Whether every total is a whole number."""
        return self.discrete and is_gapless(self.support) and self.statistic == (self.variable,)

    def _kernel(self, sample: Sample) -> sp.Expr:
        return without_constant(self.kernel(sample.size, sample.total), self.parameters)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return super().free_symbols | symbols_in(self.natural, self.statistic) - symbols_in(self.variable)

    def subs(self, mapping: Mapping[Any, Number]) -> Any:
        values = self._substitution(mapping)
        support, space, given = self._substituted(values)
        if len(space) < len(self._space):
            return super().subs(values)
        names = ("carrier", "statistic", "natural", "log_partition")
        parts = {name: replaced(getattr(self, name), values) for name in names}
        return ExponentialFamily(
            self.variable, support, space, **parts, means=replaced(self._means, values), given=given
        )

    def exponential_form(self) -> Display:
        """The carrier a, the statistic tau, the natural parameter psi and the log-partition b, for display."""
        x = self.variable if isinstance(self.variable, tuple) else (self.variable,)
        names = [Name("a", *x), Name("tau", *x), Name("psi"), Name("b", Name("psi"))]
        parts = zip(names, [(self.carrier,), self.statistic, self.natural, (self.log_partition,)], strict=True)
        return Display(*(Formula(name, sp.Tuple(*part) if len(part) > 1 else part[0]) for name, part in parts))

    def _key(self) -> Hashable:
        return super()._key(), self.statistic


@cacheit
def _kernel_formula(family: ExponentialFamily) -> tuple[sp.Expr, sp.Symbol, Vector]:
    """The kernel is tidied once, in stand-ins, so that its cost and its form do not depend on the data."""
    n, total = sp.Dummy("n"), tuple(sp.Dummy("t") for _ in family.statistic)
    pairing = sp.Add(*(psi * part for psi, part in zip(family.natural, total, strict=True)))
    return completed(exponential(pairing - n * family.log_partition), family.parameters), n, total


@cacheit
def _prior_mass(family: ExponentialFamily, strength: sp.Expr, total: Vector) -> sp.Expr:
    facts = as_conditions([family.conditions, strength > 0, [margin > 0 for margin in family.margins(strength, total)]])
    f = sp.Piecewise((family.kernel(strength, total) * family.jacobian, sp.And(*family.constraints)), (0, True))
    with budget():
        return integral_by_cases(f, interior(family.space), facts)


def _plain_range(statistic: sp.Expr, x: sp.Symbol, support: sp.Set) -> tuple[sp.Expr, sp.Expr]:
    """The range of a statistic that is provably monotone on the support; otherwise the whole line."""
    lo, hi = ends(support)
    inside = as_conditions(within(x, sp.Interval.open(lo, hi)))
    for direction in (1, -1):
        if decide(direction * statistic.diff(x) >= 0, inside):
            return (sp.limit(statistic, x, lo, "+"), sp.limit(statistic, x, hi, "-"))[::direction]
    return sp.S.Zero if decide(statistic >= 0, inside) else -sp.oo, sp.oo


def _log_of_quotient(x: sp.Expr) -> sp.Expr:
    top, bottom = x.as_numer_denom()
    return x.exp if isinstance(x, sp.exp) else -sp.log(bottom) if top == 1 else sp.log(x)
