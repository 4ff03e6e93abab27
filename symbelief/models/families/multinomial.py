"""Counts of labels in a fixed number of trials."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions, Substitution, as_conditions
from symbelief.exact.numbers import Number
from symbelief.models.algebra import joined_powers, logarithm
from symbelief.models.families.base import NamedExponential
from symbelief.models.law import Law
from symbelief.models.sample import Point, Sample, Vector, as_count, as_vector, is_sequence
from symbelief.models.spaces import integers, require
from symbelief.notation.display import Cell
from symbelief.proof.signs import has_sign

MAX_OUTCOMES = 10_000


class Multinomial(NamedExponential):
    """P(x) = trials! prod(chance_i**x_i / x_i!), where x counts each label, as a sequence or a mapping.

    ``labels`` is a sequence, or a mapping from labels to their chances. Every chance is a parameter, and `constraints`
    says that they add up to 1. The natural parameter is the log-odds against the first label.

    >>> Multinomial(3, ["a", "b"]).density_at({"a": 2, "b": 1})
    3*theta_a**2*theta_b
    """

    trials: sp.Expr
    labels: tuple[Hashable, ...]
    chances: Vector

    def __init__(self, trials: Number, labels: Any, *, known: Any = ()) -> None:
        self._begin(known)
        self._define(self._count("trials", trials), labels)
        self._set(dimension=len(self.labels))

    def _define(self, trials: sp.Expr, labels: Any) -> None:
        self.arguments["labels"] = table = {label: self._exact(p, "chance") for label, p in _named(labels).items()}
        chances = tuple(table.values())
        self._bind_chances(chances)
        x = self._observe(sp.ProductSet(*[integers(0, trials)] * len(chances)), len(chances))
        self._set(trials=trials, labels=tuple(table), chances=chances)
        self._form(
            statistic=x,
            natural=[logarithm(p) - logarithm(chances[0]) for p in chances],
            log_partition=-trials * logarithm(chances[0]),
            mean=[trials * p for p in chances],
        )

    @cached_property
    def density(self) -> sp.Expr:
        return self.carrier * sp.Mul(*(p**count for p, count in zip(self.chances, self.variable, strict=True)))

    @cached_property
    def carrier(self) -> sp.Expr:
        return sp.S.One if self.trials == 1 else sp.factorial(self.trials) / sp.Mul(*map(sp.factorial, self.variable))

    def _bind_chances(self, chances: Vector) -> None:
        unknown = [p for p in chances if self._is_unknown(p)]
        free = [p for p in unknown if p.is_Symbol]
        total = sp.Add(*chances)
        if not unknown:
            self._require([*(p >= 0 for p in chances), sp.Eq(total, 1)], f"the chances {chances} must add up to 1")
        elif len(set(free)) == len(chances):
            self._set(constraints=(sp.Eq(total, 1),))
        elif len(set(free)) == len(chances) - 1 and total == 1:
            self._set(constraints=(sp.Add(*free) <= 1,) * (len(free) > 1))
        else:
            raise InvalidInput(
                "each chance must be a symbol of its own (one may be 1 minus the rest), or all be known; "
                "for other chances, number the labels and give Model a Piecewise"
            )
        self._space.update(dict.fromkeys(free, sp.Interval(0, 1)))

    def chance(self, label: Hashable) -> sp.Expr:
        """The chance of a label."""
        return self.chances[self._index(label)]

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {label: position for position, label in enumerate(self.labels)}

    def _index(self, label: Hashable) -> int:
        if label not in self._positions:
            raise InvalidInput(
                f"{label!r:.60} is not one of the labels {list(self.labels)!r:.200}; add it to the model"
            )
        return self._positions[label]

    @property
    def discrete(self) -> bool:
        return True

    def as_statistic(self, value: Any, what: str) -> Vector:
        if hasattr(value, "items"):
            by_position = {self._index(label): part for label, part in value.items()}
            value = [by_position.get(position, 0) for position in range(len(self.labels))]
        return super().as_statistic(value, what)

    def as_natural(self, psi: Sequence[sp.Symbol]) -> Vector:
        return sp.S.Zero, *as_vector(psi, len(self.labels) - 1, "the log-odds against the first label")

    def log_partition_at(self, psi: Vector) -> sp.Expr:
        return self.trials * logarithm(sp.Add(*map(sp.exp, psi)))

    def _point(self, value: Any) -> tuple[Point, Conditions]:
        counts = self.as_statistic(value, "an observation")
        implied = [as_count(count, "a count")[1] for count in counts]
        added = require(self.ties(sp.S.One, counts), f"the counts {counts} must add up to {self.trials}")
        return counts, as_conditions([implied, added])

    def _density_at(self, point: Point) -> sp.Expr:
        return self._at(self.density, point)

    def _expectation(self, gamble: sp.Expr, facts: Conditions) -> sp.Expr:
        """Polynomials through the moment generating function, and anything else outcome by outcome."""
        if (polynomial := gamble.as_poly(*self.variable)) is not None:
            t = [sp.Dummy() for _ in self.labels]
            rest = sp.Add(*(p * (sp.exp(s) - 1) for p, s in zip(self.chances, t, strict=True)))
            moments = (c * sp.diff((1 + rest) ** self.trials, *zip(t, k, strict=True)) for k, c in polynomial.terms())
            return sp.expand(sp.Add(*moments).xreplace(dict.fromkeys(t, sp.S.Zero)))
        if not self.trials.is_Integer or sp.binomial(self.trials + len(self.labels) - 1, self.trials) > MAX_OUTCOMES:
            raise TooLarge(f"a gamble that is no polynomial is summed over at most {MAX_OUTCOMES:,} outcomes")
        outcomes = sp.multinomial_coefficients(len(self.labels), int(self.trials))
        return sp.Add(*(self._at(gamble * self.density, tuple(map(sp.Integer, outcome))) for outcome in outcomes))

    def kernel(self, size: sp.Expr, total: Vector) -> sp.Expr:
        return joined_powers(sp.Mul(*(p**count for p, count in zip(self.chances, total, strict=True))))

    @cached_property
    def jacobian(self) -> sp.Expr:
        return 1 / sp.Mul(*self.chances)

    def parameters_for(self, mean: Vector) -> Substitution:
        return {p: part / self.trials for p, part in zip(self.chances, mean, strict=True) if p in self._space}

    def ridge(self, sample: Sample, held: sp.Symbol) -> Substitution | None:
        counts = dict(zip(self.chances, sample.total, strict=True))
        rest = compact(sample.size * self.trials - counts[held])
        if not has_sign(rest, ">", sample.conditions):  # otherwise any shares will do, but these divide by 0
            return None
        return {p: (1 - held) * counts[p] / rest for p in self.parameters if p != held}

    def _counts_things(self) -> bool:
        return True

    def margins(self, size: sp.Expr, total: Vector) -> Vector:
        return total

    def ties(self, size: sp.Expr, total: Vector) -> list[sp.Basic]:
        return [
            sp.true
            if sp.expand(sp.Add(*total) - size * self.trials) == 0
            else sp.Eq(sp.Add(*total), size * self.trials)
        ]

    def normaliser(self, strength: sp.Expr, total: Vector) -> sp.Expr:
        return sp.gamma(strength * self.trials) / sp.Mul(*map(sp.gamma, total))

    def conjugate_law(self, strength: sp.Expr, total: Vector) -> Law:
        return Law("Dirichlet", sp.Tuple(*self.chances), alpha=sp.Tuple(*total))

    def sum_of(self, draws: Number) -> "Multinomial":
        return Multinomial(draws * self.trials, self.arguments["labels"], known=self.known)

    def _cells(self) -> list[Cell]:
        return [*([self.trials] if self.dimension else []), *self.chances]


def _named(labels: Any) -> Mapping[Hashable, Number]:
    if hasattr(labels, "items"):
        names, chances = list(labels.keys()), [chance for _, chance in labels.items()]
    elif is_sequence(labels):
        names = (
            sorted(labels, key=str)
            if isinstance(labels, set | frozenset)
            else list(getattr(labels, "tolist", lambda: labels)())
        )
        alike = len({str(name) for name in names}) < len(names)
        chances = [sp.Symbol(f"theta_{position if alike else name}") for position, name in enumerate(names)]
    else:
        raise InvalidInput(f"give the labels as a list, or as a mapping to their chances, not {labels!r:.60}")
    if len(names) < 2 or not all(isinstance(name, Hashable) for name in names) or len(set(names)) < len(names):
        raise InvalidInput(f"the labels must be hashable, distinct and at least two; got {names!r:.200}")
    return dict(zip(names, chances, strict=True))
