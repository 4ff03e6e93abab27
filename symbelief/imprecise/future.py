"""What a set of conjugate priors says about the next observation."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import Conditions
from symbelief.exact.numbers import Number, number
from symbelief.exact.symbols import symbols_in
from symbelief.finite import Frame
from symbelief.imprecise import normal
from symbelief.imprecise.bound import named
from symbelief.imprecise.envelope import Envelope, refuse_conditioning
from symbelief.imprecise.gambles import as_gamble_or_event, raised
from symbelief.imprecise.search import Problem
from symbelief.imprecise.student import is_student
from symbelief.models import Bernoulli, Categorical
from symbelief.models.families.categorical import outcomes_of
from symbelief.models.family import Family
from symbelief.models.gambles import indicator, listed_points
from symbelief.models.sample import replaced
from symbelief.models.spaces import hull
from symbelief.notation.display import Display

if TYPE_CHECKING:
    from symbelief.imprecise.prior import ImprecisePrior

MAX_LISTED_OUTCOMES = 1_000


class NextObservation(Envelope):
    """Gambles and events are written in `variable`. On a finite support they may be mappings and sets of outcomes."""

    prior: ImprecisePrior

    def __init__(self, prior: ImprecisePrior) -> None:
        self._set(prior=prior, conditions=prior.conditions)

    @property
    def variable(self) -> Any:
        """The symbol of the observation, or a tuple of them: a stand-in, if the data use its name too."""
        return replaced(self.prior.model.variable, self.prior.model._twins(self.free_symbols))

    @property
    def frame(self) -> Frame | None:
        """The possible observations, if they are few."""
        outcomes = outcomes_of(self.prior.model, MAX_LISTED_OUTCOMES)
        return None if outcomes is None else Frame(outcomes)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.prior.free_symbols

    def cdf_bounds(self, x: Number, given: Any = ()) -> tuple[sp.Expr, sp.Expr]:
        """The lower and upper probability that the next observation is at most x."""
        end, own = number(x, "the value", self.free_symbols), self.prior.model.variable
        if not end.has(own):
            return self.bounds(sp.Interval(-sp.oo, end), given)
        # The value is written in the symbol of the observation, so another stands in for it.
        twin = sp.Dummy("end", **own.assumptions0)
        apart = {own: twin}
        facts = [fact.xreplace(apart) for fact in self._facts(given)]
        lower, upper = self.cdf_bounds(end.xreplace(apart), facts)
        return lower.xreplace({twin: own}), upper.xreplace({twin: own})

    def subs(self, mapping: Mapping[Any, Number]) -> NextObservation:
        return self.prior.subs(mapping).next

    def _is_unknown(self, symbol: sp.Symbol) -> bool:
        return self.prior._is_unknown(symbol)

    def _problem(self, f: Any, given: Conditions) -> Problem:
        refuse_conditioning(self.prior._observed_in(given))
        model = self.prior.model
        f = model._in_variable(f, self.free_symbols)
        listed = hasattr(f, "items") or isinstance(f, set | frozenset | list | tuple) or f is ...
        if isinstance(model, Categorical) or (listed and self.frame):
            return self._on_frame(f, given)
        if isinstance(f, set | frozenset | list | tuple) or f is ...:
            f = sp.Reals if f is ... else listed_points(f, model.discrete, self.free_symbols)
        if hasattr(f, "items"):
            f = model._gamble(f)
        gamble = as_gamble_or_event(f, sorted(symbols_in(model.variable), key=str), self.free_symbols)
        if gamble.has(*model.parameters):
            raise InvalidInput(
                f"a gamble under .next is written in the observation {model.variable}, not the parameter"
            )

        def expect(member: Any, order: int) -> sp.Expr:
            g = raised(gamble, order)
            if isinstance(model, Bernoulli) and not isinstance(g, sp.Expr):  # a sum up to a symbol would hold a floor
                inside = {x: indicator(g.xreplace({model.variable: x})) for x in (sp.S.Zero, sp.S.One)}
                return sp.Add(*(value * member.expect(model.density_at(x)) for x, value in inside.items()))
            return member.expect(model.expect(g, given)) if self.prior.sample.uncertain else member.next.expect(g)

        problem = self.prior._pose(gamble, expect, given)
        if isinstance(gamble, sp.Expr) and isinstance(model, Family):
            means = tuple(sp.Dummy(real=True) for _ in model.statistic)
            in_means = gamble.xreplace(dict(zip(model.statistic, means, strict=True)))
            if not in_means.has(*symbols_in(model.variable)):
                problem = self.prior._in_the_mean(problem, in_means, means)
        if len(model.statistic) > 1 or model.dimension:
            return normal.narrowed(self.prior, problem, model.variable) if is_student(self.prior) else problem
        return self.prior._ordered(problem, model.variable, hull(model.support), model.statistic[0])

    def _on_frame(self, f: Any, given: Conditions) -> Problem:
        model, frame = self.prior.model, self.frame
        assert frame is not None
        values = dict(zip(frame, frame.gamble(f, self.free_symbols), strict=True))
        gamble = named(frame, list(values.values()))

        def expect(member: Any, order: int) -> sp.Expr:
            return member.expect(sp.Add(*(value**order * model.density_at(x) for x, value in values.items() if value)))

        return self.prior._pose(gamble, expect, given)

    def _key(self) -> Hashable:
        return self.prior

    def _display_(self) -> Display:
        return Display("The next observation", *self.prior._display_().parts, provided=self.conditions)
