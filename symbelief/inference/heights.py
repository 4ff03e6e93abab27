"""Suprema of likelihoods over events, and their level sets."""

from contextlib import suppress
from typing import NamedTuple

import sympy as sp
from flint import arb
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput
from symbelief.exact.balls import compile_balls
from symbelief.exact.conditions import Conditions, Substitution, conjuncts
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.powers import substitute
from symbelief.exact.special import GammaCDF
from symbelief.inference.kernels import on_support
from symbelief.models.spaces import Space, positive
from symbelief.optimize import level_set, supremum
from symbelief.optimize.deferred import ImplicitSupremum
from symbelief.optimize.slopes import degree, log_derivative
from symbelief.optimize.spans import Span, spans_of, union_of
from symbelief.proof.cases import has_cases, in_each_case
from symbelief.proof.refine import refine

SCALE = sp.Dummy("s", dummy_index=0, positive=True)


class Summit(NamedTuple):
    value: sp.Expr
    place: Substitution
    """Where the value is reached or approached."""
    alone: bool
    """Whether it is proved to be reached there and nowhere else."""


def straightened(f: sp.Expr, space: Space) -> Substitution:
    """The one positive parameter as a power of `SCALE`, if that helps the search; otherwise nothing.

    Interval arithmetic bounds s*exp(-s**2) for large s, but not exp(-1/v)/sqrt(v) for small v.
    """
    (x, region), *others = space.items()
    if others or region != positive() or f.free_symbols != {x} or has_cases(f) or f.has(ImplicitNumber):
        return {}
    inner = [part.args[-1] for part in f.atoms(sp.exp, sp.erf, GammaCDF)]
    powers = [term.as_independent(x)[1].as_base_exp() for argument in inner for term in sp.Add.make_args(argument)]
    orders = [order for base, order in powers if base == x and order.is_Rational]
    if not orders or min(orders, key=abs) == 1 or degree(log_derivative(f, x), x) is not None:
        return {}
    return {x: SCALE ** (1 / min(orders, key=abs))}


def summit(f: sp.Expr, space: Space, facts: Conditions, event: Boolean) -> Summit:
    """The supremum over an event."""
    change = {} if event.free_symbols - set(space) else straightened(f, space)
    if change:
        f, space, event = _in_scale(f, change), {SCALE: positive()}, substitute(event, change)
    top = supremum(f, space, [*facts, event])
    place = {x: _at(power, top.at[SCALE]) for x, power in change.items()} or top.at
    alone = top.attained is True and top.method != "numerical" and top.points == (top.at,)
    return Summit(top.value, place, alone)


def reaching(curve: sp.Expr, level: sp.Expr, space: Space, facts: Conditions, event: Boolean) -> sp.Set:
    """Where in an event a curve reaches a level."""
    scale, shape = curve.as_independent(*space, as_Add=False)
    taken = _Taken(scale) if scale.is_number and scale.has(ImplicitNumber) else scale
    curve, change = curve if taken is scale else taken * shape, straightened(shape, space)
    if not change or sp.Tuple(curve, level, event).free_symbols - set(space):
        found = level_set(curve, level, space, [*facts, event])
    else:
        (power,) = change.values()
        found = level_set(_in_scale(curve, change), level, {SCALE: positive()}, [*facts, substitute(event, change)])
        parts = [] if found is sp.EmptySet else spans_of(found)
        spans = [Span(_at(power, lo), _at(power, hi), *opens) for lo, hi, *opens in parts]
        found = union_of(spans if power.as_base_exp()[1] > 0 else [Span(b, a, d, c) for a, b, c, d in spans[::-1]])
    return found if taken is scale else found.xreplace({taken: scale})


def _in_scale(f: sp.Expr, change: Substitution) -> sp.Expr:
    """Far out, a difference of two erf has no digits left, and that of two erfc has."""
    f = substitute(f, change)
    rising = (part for part in f.atoms(sp.erf) if part.free_symbols == {SCALE} and part.args[0].is_positive)
    return f.xreplace({part: 1 - sp.erfc(*part.args) for part in rising})


def _at(power: sp.Expr, scale: sp.Expr) -> sp.Expr:
    return sp.oo if scale == 0 and power.as_base_exp()[1] < 0 else substitute(power, {SCALE: scale})


class _Taken(ImplicitNumber):
    """A constant that the search neither takes apart nor doubts, even if it is numerical."""

    is_real = is_Atom = True

    def _ball_(self) -> arb:
        return compile_balls(self.args[0], estimate=True)()


def highest(f: sp.Expr, space: Space, event: Boolean, facts: Conditions) -> sp.Expr:
    """The supremum over an event of a function that is not negative; 0 if the event is empty."""
    if event is sp.false:
        return sp.S.Zero
    # A part of the event that is free of the variables is a case, which the search would take for a fact.
    if (case := sp.And(*(part for part in conjuncts(event) if not part.has(*space)))) is not sp.true:
        rest = sp.And(*(part for part in conjuncts(event) if part.has(*space)))
        case = refine(case, facts)
        return sp.S.Zero if case is sp.false else on_support(highest(f, space, rest, (*facts, case)), case)
    try:
        value = summit(f, space, facts, event).value
    except InvalidInput:
        if _is_empty(space, event, facts):
            return sp.S.Zero
        raise
    if event is not sp.true and isinstance(value, ImplicitSupremum):  # with values, the event may turn out empty
        return sp.Max(0, value, evaluate=False)
    return in_each_case(lambda part: sp.S.Zero if part == -sp.oo else part, value)


def _is_empty(space: Space, event: Boolean, facts: Conditions) -> bool:
    with suppress(InvalidInput):
        return supremum(0, space, [*facts, event]).value == -sp.oo
    return True
