"""A sampling model: a density with unknown parameters."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

import sympy as sp
from sympy.core.cache import cacheit

from symbelief.errors import InvalidInput
from symbelief.exact.budget import attempt, budget
from symbelief.exact.compact import compact
from symbelief.exact.conditions import (
    Conditions,
    Substitution,
    as_conditions,
    as_substitution,
    check_names,
    substitute_conditions,
)
from symbelief.exact.numbers import Number, exact, is_undefined, number
from symbelief.exact.powers import power, substitute
from symbelief.exact.symbols import symbols_in
from symbelief.models import data as reader
from symbelief.models.algebra import joined_powers
from symbelief.models.divergence import defined
from symbelief.models.factors import factor_of
from symbelief.models.gambles import as_event, as_gamble, is_indicator
from symbelief.models.integrals import closed_form, integral_by_cases, overlap
from symbelief.models.sample import Point, Sample, Summary, Vector, replaced
from symbelief.models.spaces import (
    Space,
    as_facts,
    as_region,
    as_space,
    bounds,
    ends,
    exact_bounds,
    fitting,
    interior,
    is_discrete,
    is_gapless,
    numeric_overlap,
    within,
)
from symbelief.models.uncertain import Uncertain
from symbelief.models.value import OnSpace
from symbelief.notation import text
from symbelief.notation.display import Display, Formula, Name
from symbelief.proof.signs import by_form, decide, satisfiable


class Model(OnSpace):
    """Any sampling model: the density (or, on a discrete support, the probability) of ``x``.

    ``space`` maps each unknown parameter to its set; all other symbols are known. The support may depend on the
    parameters.

    >>> x, k = sp.symbols("x k")
    >>> pareto = Model(k / x ** (k + 1), x, sp.Interval(1, sp.oo), {k: sp.Interval.open(0, sp.oo)})
    >>> pareto.likelihood([2, 2])
    2**(-2*k - 2)*k**2
    """

    variable: Any
    density: sp.Expr
    support: sp.Set
    conditions: Conditions
    """What the known symbols must satisfy."""
    constraints: Conditions = ()
    """Relations between the parameters, beyond each lying in its set."""
    dimension: int | None = None
    """The length of an observation that is a vector."""

    def __init__(self, density: Number, x: sp.Symbol, support: Any, space: Any, given: Any = ()) -> None:
        self._describe(x, support, space, given)
        self._set(density=number(density, "the density", self.free_symbols | {x}))
        self._check_density("divide the density by that")

    def _check_density(self, advice: str) -> None:
        """Refuse a density that is provably negative somewhere, or provably not normalised."""
        x, facts = self.variable, self._interior
        check_names(self.free_symbols | {x})
        if decide(sp.Lt(self.density, 0, evaluate=False), (*facts, *within(x, self.support))):
            raise InvalidInput(f"the density {self.density} is negative on its support; check its sign")
        mass = attempt(lambda: closed_form(self.density, x, self.support, facts), seconds=1)
        differs = mass is not None and (mass.is_infinite or satisfiable([*facts, sp.Ne(compact(mass - 1), 0)]))
        if differs:
            raise InvalidInput(f"the density {self.density} adds up to {mass}, not 1; {advice}")

    def _describe(self, x: sp.Symbol, support: Any, space: Any, given: Any) -> None:
        space = as_space(space)
        if not isinstance(x, sp.Symbol) or x in space:
            raise InvalidInput(f"the observed variable must be a symbol that is not a parameter, not {x!r:.60}")
        support = fitting(x, as_region(support, "the support", [x]))
        self._set(variable=x, support=support, _space=space, density=sp.S.One)
        relations = as_facts(given, {x: support}, [x, *space])
        self._set(constraints=tuple(r for r in relations if r.has(*space)))
        self._set(conditions=tuple(r for r in relations if not r.has(*space)))

    @property
    def parameters(self) -> tuple[sp.Symbol, ...]:
        return tuple(self._space)

    @property
    def discrete(self) -> bool:
        return is_discrete(self.support)

    @cached_property
    def assumptions(self) -> Conditions:
        """Everything known about the symbols, the parameters included."""
        return (*self.conditions, *bounds(self._space), *self.constraints)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        found = symbols_in(self.density, self.support, self._space, self.conditions, self.parameters)
        return found - symbols_in(self.variable)

    def density_at(self, x: Any) -> sp.Expr:
        """The density at an observation. A symbolic one is taken to lie in the support, if that is fixed."""
        return self._density_at(self._point(x)[0])

    def cdf(self, x: Number) -> sp.Expr:
        """The probability of a value up to x."""
        return self.prob(sp.Interval(-sp.oo, number(x, "the value", self.free_symbols)))

    def prob(self, event: Any, given: Any = ()) -> sp.Expr:
        """The probability of a set, or of a relation on `variable`, as a function of the parameters."""
        if isinstance(event, sp.Interval) and (part := numeric_overlap(exact(event), self.support)) is not None:
            return sp.S.Zero if part is sp.S.EmptySet else self._mass(part, self._facts(given))
        if isinstance(event, sp.Set) and (twins := self._twins(event.free_symbols)):  # as in cdf(x)
            facts = [fact.xreplace(twins) for fact in as_conditions(given, event.free_symbols | self.free_symbols)]
            return substitute(self.prob(event.xreplace(twins), facts), {twin: x for x, twin in twins.items()})
        relation = as_event(event, self._sample_space, self.free_symbols | set(self._sample_space))
        if self.dimension:
            return self.expect(relation, given)
        with budget():
            return overlap(relation, self.variable, self.support, self._facts(given), self._mass)

    def expect(self, f: Any, given: Any = ()) -> sp.Expr:
        """The expectation of an expression in `variable`, as a function of the parameters."""
        gamble = self._gamble(f)
        if not self.dimension and is_indicator(gamble):
            return self.prob(gamble.args[0].cond, given)
        with budget():
            return defined(self._expectation(gamble, self._facts(given)), gamble)

    @property
    def _sample_space(self) -> Space:
        return (
            dict(zip(self.variable, self.support.args, strict=True))
            if self.dimension
            else {self.variable: self.support}
        )

    def _twins(self, symbols: set[sp.Symbol]) -> Substitution:
        """A stand-in for each of the user's symbols that has the name of an observed variable."""
        names = {x.name for x in symbols_in(self.variable)}
        namesakes = (x for x in symbols if x.name in names and (not x.is_Dummy or x in self._sample_space))
        return {x: sp.Dummy(x.name, dummy_index=1, **x.assumptions0) for x in namesakes}

    def _in_variable(self, f: Any, symbols: set[sp.Symbol]) -> Any:
        """A gamble that may be written in the stand-ins of `_twins`, in our own variable."""
        twins = self._twins(symbols) if isinstance(f, sp.Basic) else {}
        if not twins or not f.has(*twins.values()):
            return f
        if f.has(*twins):
            raise InvalidInput(f"{next(iter(twins))} names both the observation and one of your symbols; rename yours")
        return f.xreplace({twin: x for x, twin in twins.items()})

    def _gamble(self, f: Any) -> sp.Expr:
        return as_gamble(f, self._sample_space, self.free_symbols | set(self._sample_space))

    def _ranges_(self, symbols: set[sp.Symbol]) -> Conditions:
        observed = exact_bounds({x: region for x, region in self._sample_space.items() if x in symbols})
        return (*super()._ranges_(symbols | symbols_in(observed)), *observed)

    def _facts(self, given: Any) -> Conditions:
        """Integrals are taken for parameters inside their space; on its edge they hold as limits."""
        return (*self._interior, *(as_facts(given, self._sample_space, self.free_symbols) if given else ()))

    @cached_property
    def _interior(self) -> Conditions:
        return (*self.assumptions, *bounds(interior(self._space)))

    def read(self, data: Any) -> Sample:
        """Check and summarise data: a list, an array, a Series, a mapping to counts, a `Summary` or one observation."""
        return reader.read(self, data)

    def likelihood(self, data: Any) -> sp.Expr:
        """The likelihood, up to a factor that is free of the parameters. Equal observations are grouped into powers."""
        sample = self.read(data)
        precise = self._kernel(sample)
        return joined_powers(precise, self.uncertain_likelihood(sample)) if sample.uncertain else precise

    def uncertain_likelihood(self, sample: Sample) -> sp.Expr:
        """The part of the likelihood that the uncertain observations contribute."""
        return sp.Mul(*(power(self.factor(each), count) for each, count in sample.uncertain))

    @cacheit
    def factor(self, observation: Uncertain) -> sp.Expr:
        """The likelihood of one uncertain observation: the sum or integral of density times plausibility."""
        if twins := self._twins(observation.free_symbols):
            return substitute(factor_of(self, observation.subs(twins)), {twin: x for x, twin in twins.items()})
        return factor_of(self, observation)

    @cacheit
    def _possible(self, values: frozenset[Any]) -> frozenset[Point]:
        return frozenset(self._point(value)[0] for value in values)

    def maximiser(self, sample: Sample) -> Substitution | None:
        """The maximum-likelihood parameters in closed form, or None. They hold under `estimable`."""
        return None

    def ridge(self, sample: Sample, held: sp.Symbol) -> Substitution | None:
        """The best values of the other parameters while one is held, if known. The profile then has one peak."""
        return None

    def estimable(self, sample: Sample) -> Conditions:
        """The conditions for `maximiser` to exist; an error if the likelihood is unbounded."""
        return ()

    def subs(self, mapping: Mapping[Any, Number]) -> "Model":
        """The model with values in place of symbols. A parameter that is given a number becomes known."""
        values = self._substitution(mapping)
        return Model(self.density.xreplace(values), self.variable, *self._substituted(values))

    def _substitution(self, mapping: Mapping[Any, Number]) -> Substitution:
        values = as_substitution(mapping, self.free_symbols)
        brought = symbols_in([value for symbol, value in values.items() if symbol in self.free_symbols])
        if clash := brought & {*self._sample_space, *(set(self._space) - set(values))}:
            raise InvalidInput(f"{clash.pop()} is already a variable of the model; substitute another symbol")
        return values

    def _substituted(self, values: Substitution) -> tuple[sp.Set, Space, Conditions]:
        space = {values.get(symbol, symbol): replaced(region, values) for symbol, region in self._space.items()}
        fixed = {value: space.pop(value) for value in list(space) if not value.is_Symbol}
        substitute_conditions(bounds(self._space), values)
        given = [substitute_conditions((*self.conditions, *self.constraints), values)]
        return self.support.xreplace(values), space, as_conditions([given, [within(*item) for item in fixed.items()]])

    # What follows is what a family may override.

    def _point(self, value: Any) -> tuple[Point, Conditions]:
        """A precise observation in exact form, and what it implies for its symbols."""
        is_truth = isinstance(value, bool) or getattr(getattr(value, "dtype", None), "kind", "") == "b"
        x = number(int(value) if is_truth else value, "an observation", self._space)
        relations = within(x, self.support)
        if any(by_form(relation, self.assumptions) is False for relation in relations):
            raise InvalidInput(f"{value} lies outside the support {text(self.support)}; correct it, or the model")
        return x, tuple(
            relation for relation in relations if relation is not sp.true and not relation.has(*self._space)
        )

    def _uncertain(self, observation: Uncertain) -> Any:
        """Check an uncertain observation. A certain one becomes its value, and a vacuous one ``...``."""
        regions = [region for region, _ in observation.pieces]
        if regions == [...]:
            return ...
        listed = [region for region in regions if isinstance(region, frozenset)]
        sure = len(listed) == len(regions) and all(degree == 1 for _, degree in observation.pieces)
        if sure and len(listed) == len(listed[0]) == 1:
            return next(iter(listed[0]))
        if not self.discrete and not sure and (listed or any(map(_has_lone_point, regions))):
            raise InvalidInput(
                "in a continuous model a single value held with less than full confidence has no meaning free of "
                "units; give an interval around it"
            )
        if isinstance(self.support, sp.Interval) and not self.support.has(*self._space):
            observation = observation.with_ends_in(self.support)
        if not self._is_plainly_possible(regions) and self.factor(observation) == 0:
            raise InvalidInput(f"no plausible value lies in the support {text(self.support)}; correct the observation")
        return observation

    def _is_plainly_possible(self, regions: list[Any]) -> bool:
        """Whether an uncertain observation is seen to meet the support, without working out its factor."""
        return any(isinstance(each, sp.Interval) and numeric_overlap(each, self.support) for each in regions[:1])

    def _expectation(self, gamble: sp.Expr, facts: Conditions) -> sp.Expr:
        return integral_by_cases(gamble * self.density, self._sample_space, facts)

    def _values(self, point: Point) -> Substitution:
        return dict(zip(self.variable, point, strict=True)) if self.dimension else {self.variable: point}

    def _at(self, f: sp.Expr, point: Point) -> sp.Expr:
        return substitute(f, self._values(point))

    def _density_at(self, point: Point) -> sp.Expr:
        inside = [relation for relation in within(point, self.support) if relation.has(*self._space)]
        return sp.Piecewise((self._at(self.density, point), sp.And(*inside)), (0, True))

    def _mass(self, region: sp.Set, facts: Conditions) -> sp.Expr:
        """The probability of an interval or a run of integers inside the support."""
        return integral_by_cases(self.density, {self.variable: region}, facts)

    def _total(self, points: Sequence[tuple[Point, sp.Expr]]) -> Vector:
        return ()

    def _column_total(self, values: Any) -> Vector | None:
        """The total of an array of valid observations, sorted if it is flat, if there is a fast way to it."""
        return None

    def _add_totals(self, totals: Sequence[Vector]) -> Vector:
        return tuple(sp.Add(*parts) for parts in zip(*totals, strict=True))

    def _summarised(self, summary: Summary) -> Sample:
        raise InvalidInput("this model has no sufficient statistic; give the observations, or use ExponentialFamily")

    def _kernel(self, sample: Sample) -> sp.Expr:
        points = sample.points or ()
        values = [point for point, _ in points]
        if values and is_gapless(self.support) and all(value.is_number for value in values):
            lo, hi = ends(self.support)
            relations = [
                r for x, end in ((min(values), lo), (max(values), hi)) for r in within(x, self.support) if end in r.args
            ]
        else:
            relations = [relation for x in values for relation in within(x, self.support)]
        inside = sp.And(*(relation for relation in relations if relation.has(*self._space)))
        # Adding exponents is far quicker than having SymPy multiply exponentials.
        exponentials, rest = sp.sift(sp.Mul.make_args(self.density), lambda f: isinstance(f, sp.exp), binary=True)
        exponent, plain = sp.Add(*(each.exp for each in exponentials)), sp.Mul(*rest)
        product = sp.Mul(*(power(self._at(plain, point), count) for point, count in points))
        product *= sp.exp(sp.Add(*(count * self._at(exponent, point) for point, count in points)))
        if is_undefined(product) or any(part.base == 0 for part in product.atoms(sp.Pow)):
            for x in values:
                self._check_finite(x)
        return sp.Piecewise((joined_powers(product), inside), (0, True))

    def _check_finite(self, x: sp.Expr) -> None:
        """Refuse a value such as 0 in x**(k - 1), whose density is infinite for some parameters."""
        bases = (part for part in self.density.atoms(sp.Pow) if part.base.has(self.variable))
        for part in (part for part in bases if self._at(part.base, x) == 0):
            below = sp.Lt(self._at(part.exp, x), 0)
            if below is sp.true or (below.has(*self._space) and satisfiable([*self.assumptions, below])):
                raise InvalidInput(
                    f"the likelihood is unbounded or undefined: at the observation {x}, {part} is infinite"
                    f"{'' if below is sp.true else f' where {below}'}; give that observation as a small interval, "
                    "such as the one that it was rounded from"
                )

    def _key(self) -> Hashable:
        return self.density, self.variable, self.support, tuple(self._space.items()), frozenset(self.constraints)

    def _display_(self) -> Display:
        x = self.variable
        ranges = [Formula(symbol, region, sign="in") for symbol, region in {x: self.support, **self._space}.items()]
        return Display(Formula(Name("f", x), self.density), provided=[*ranges, *self.constraints, *self.conditions])


def _has_lone_point(region: Any) -> bool:
    return isinstance(region, sp.Union) and any(map(is_discrete, region.args))
