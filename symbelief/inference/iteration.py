"""Iterating an EM update, exactly or at high precision, and the record of the run."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import sympy as sp
from flint import arb, ctx

from symbelief.errors import InvalidInput, TooLarge, Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import compile_balls, to_ball
from symbelief.exact.budget import remaining
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Substitution
from symbelief.exact.numbers import check_count
from symbelief.exact.powers import substitute
from symbelief.models.value import Value
from symbelief.notation.derivation import Derivation, Step
from symbelief.notation.display import Display, Formula, Name, Table

MAX_STEPS = 100_000
MAX_EXACT_STEPS = 12  # an exact iterate is several times as long as the one before
MAX_DIGITS = 1000
GUARD_BITS = 200
TAIL_BITS = (1024, 8192, 65536)
SHOWN_STEPS = 5

Numbers = Sequence[Any]
"""SymPy numbers or balls, as the `Arithmetic` has it."""
Update = Callable[[Numbers], tuple[Numbers, Any]]
"""From parameters to the next parameters, and the log-likelihood of the former."""


@dataclass(frozen=True)
class Arithmetic:
    """Exact numbers if ``digits`` is None, and otherwise balls. Sums and products are written alike for both."""

    digits: int | None
    steps: int | None

    def __post_init__(self) -> None:
        for name, value, most in (("digits", self.digits, MAX_DIGITS), ("steps", self.steps, MAX_STEPS)):
            if value is not None:
                check_count(value, name, most)
        if self.digits is None and (self.steps or math.inf) > MAX_EXACT_STEPS:
            raise TooLarge(f"exact iterates grow fast; with digits=None give steps, at most {MAX_EXACT_STEPS}")

    def working(self) -> Any:
        return precision(GUARD_BITS + math.ceil(math.log2(10) * (self.digits or 0)))

    def function(self, formulas: Sequence[sp.Expr], variables: Sequence[sp.Symbol]) -> Callable[..., list[Any]]:
        if self.digits is None:
            return lambda *values: [substitute(f, dict(zip(variables, values, strict=True))) for f in formulas]
        compiled = [compile_balls(_numeric(f, variables), variables, estimate=True) for f in formulas]
        return lambda *values: [f(*values) for f in compiled]

    def carefully(self, function: Callable[..., list[Any]], *values: Any) -> list[Any]:
        """Call again with more bits while the first result is lost: a probability in a tail is a small difference."""
        results, bits = function(*values), ctx.prec
        for extra in TAIL_BITS if self.digits else ():
            if results[0].rel_accuracy_bits() > bits - GUARD_BITS // 2:
                break
            with precision(bits + extra):
                results = function(*values)
        return results

    def number(self, value: sp.Expr) -> Any:
        return value if self.digits is None else to_ball(_numeric(sp.S(value), ()))

    def log(self, value: Any) -> Any:
        return sp.log(value) if self.digits is None else value.log()

    def settled(self, value: Any) -> Any:
        """The value in the form in which it is carried to the next step."""
        if self.digits is None and not value.has(sp.nan, sp.zoo, sp.oo, -sp.oo):
            return compact(value)
        if self.digits is None or not value.is_finite():
            raise Undecided(
                "EM reached parameters where the likelihood is 0 or unbounded; try another start, or more data"
            )
        return value.mid()

    def rounded(self, value: Any) -> sp.Expr:
        return value if self.digits is None else sp.Rational(value.str(self.digits, radius=False))

    def at_rest(self, old: Numbers, new: Numbers, start: Numbers) -> bool:
        if self.digits is None:
            return list(old) == list(new)
        tolerance = arb(10) ** -(self.digits + 5)
        return all(abs(b - a) <= tolerance * (abs(b) + abs(c)) for a, b, c in zip(old, new, start, strict=True))


def _numeric(formula: sp.Expr, variables: Sequence[sp.Symbol]) -> sp.Expr:
    if stray := formula.free_symbols - set(variables):
        raise InvalidInput(f"EM needs a value for {stray.pop()}; give one, or pass digits=None and steps")
    return formula


class LocalFit(Value):
    """The end of an EM run: at best a local maximum of the likelihood, so it normalises no contour.

    ``iterates`` begins with the start; ``log_likelihoods`` goes with it, up to a constant.
    """

    iterates: tuple[Substitution, ...]
    log_likelihoods: tuple[sp.Expr, ...]
    converged: bool
    method = "local"

    @property
    def estimate(self) -> Substitution:
        """The last iterate."""
        return dict(self.iterates[-1])

    def __getitem__(self, parameter: sp.Symbol | str) -> sp.Expr:
        found = {str(x): value for x, value in self.iterates[-1].items()}
        if str(parameter) not in found:
            raise InvalidInput(f"{parameter} is not among the parameters {', '.join(found)}")
        return found[str(parameter)]

    def _key(self) -> Hashable:
        return tuple(frozenset(iterate.items()) for iterate in self.iterates)

    def _verdict(self) -> str:
        count = "1 step" if len(self.iterates) == 2 else f"{len(self.iterates) - 1} steps"
        if self.converged:
            return f"EM came to rest after {count}: a local maximum or another stationary point, not proved global"
        return f"EM was stopped after {count}, so this need not be a local maximum"

    def _display_(self) -> Display:
        return Display(
            *(Formula(Name(x, mark="hat"), v) for x, v in self.estimate.items()), self._verdict(), digits=self._digits
        )

    def _derivation_(self) -> Derivation:
        shown = range(min(SHOWN_STEPS + 1, len(self.iterates)))
        rows = [[k, *self.iterates[k].values(), self.log_likelihoods[k]] for k in shown]
        table = Table(["step", *self.iterates[0], Name("log", Name("L"))], rows)
        rises = [sp.Le(self.log_likelihoods[k - 1], self.log_likelihoods[k], evaluate=False) for k in shown[1:]]
        steps = [
            Step(
                "Average the sufficient statistic given each observation, then fit it as if it were seen", shown=table
            ),
            *(Step("No step lowers the likelihood", rise) for rise in rises if not rise.free_symbols),
            Step(self._verdict()),
        ]
        return Derivation("Evidential EM", steps, digits=self._digits)

    @property
    def _digits(self) -> int | None:
        """Long fractions are shown rounded."""
        values = [*self.estimate.values(), self.log_likelihoods[-1]]
        return 10 if any(value.is_Rational and value.q > 10**12 for value in values) else None


def climb(update: Update, start: Substitution, arithmetic: Arithmetic) -> LocalFit:
    """Repeat an update until it comes to rest, the steps are done, or the time is nearly used up."""
    points, heights, converged = [[arithmetic.number(value) for value in start.values()]], [], False
    reserve = remaining() / 4
    while True:
        following, height = update(points[-1])
        heights.append(arithmetic.settled(height) if arithmetic.digits else height)
        late = arithmetic.steps is None and remaining() < reserve
        if converged or late or len(points) > (arithmetic.steps or MAX_STEPS):
            break
        points.append([arithmetic.settled(value) for value in following])
        converged = arithmetic.at_rest(points[-2], points[-1], points[0])
    iterates = [start, *(dict(zip(start, map(arithmetic.rounded, point), strict=True)) for point in points[1:])]
    fit = LocalFit.__new__(LocalFit)
    fit._set(iterates=tuple(iterates), log_likelihoods=tuple(map(arithmetic.rounded, heights)), converged=converged)
    return fit


def dot(first: Numbers, second: Numbers) -> Any:
    return sum(a * b for a, b in zip(first, second, strict=True))
