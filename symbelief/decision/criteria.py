"""Decision criteria, written once on ``.lower`` and ``.upper``."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.conditions import Conditions, as_conditions
from symbelief.exact.numbers import Number, exact, number
from symbelief.finite.mass import Mass
from symbelief.finite.reading import not_negative
from symbelief.imprecise.credal import CredalSet
from symbelief.proof.refine import refine

Acts = Mapping[Hashable, Any]
Chosen = dict[Hashable, Boolean]


def decide(
    model: Any, acts: Acts, criterion: str = "maximality", *, optimism: Number = None, given: Any = ()
) -> set[Hashable] | Chosen:
    """The set of best acts, each given as a gamble that pays its utility. Ties return all the tied acts.

    If the choice depends on symbols, the result maps each act that can be chosen to the condition for that.
    The Hurwicz criterion gives the weight ``optimism`` (1/2 unless stated) to the upper expectation.

    >>> m = Mass.simple(["wet", "dry"], "wet", 0.3)
    >>> decide(m, {"coat": {"wet": 1, "dry": 1}, "shirt": {"wet": -2, "dry": 4}}, "maximin")
    {'coat'}
    """
    if criterion not in CRITERIA:
        raise InvalidInput(f"unknown criterion {criterion!r}; choose from {', '.join(CRITERIA)}")
    if optimism is not None and criterion != "hurwicz":
        raise InvalidInput("optimism belongs to the criterion 'hurwicz'; name that one, or leave optimism out")
    if isinstance(model, str) or not (hasattr(model, "lower") and hasattr(model, "upper")):
        raise InvalidInput(f"decisions need a model with lower and upper expectations, not {model!r:.60}")
    if not hasattr(acts, "items") or not len(acts):
        raise InvalidInput("acts must be a mapping from at least one name to its gamble")
    symbols = getattr(model, "free_symbols", ())
    gambles = {name: _gamble(model, f, symbols) for name, f in acts.items()}
    conditions = as_conditions([getattr(model, "conditions", ()), given], symbols)
    options = {}
    if optimism is not None:
        options["optimism"] = weight = number(optimism, "optimism", symbols)
        conditions = not_negative({"optimism": weight, "1 minus optimism": 1 - weight}, str, conditions)
    return _settled(CRITERIA[criterion](model, gambles, **options), conditions)


def _gamble(model: Any, f: Any, symbols: Any) -> Any:
    """A table on the model's frame, or an expression: forms that can be subtracted."""
    if (frame := getattr(model, "frame", None)) is not None and not isinstance(f, sp.Basic):
        return dict(zip(frame, frame.gamble(f, symbols), strict=True))
    if hasattr(f, "items"):
        return {key: number(value, f"the gamble at {key!r}", symbols) for key, value in f.items()}
    if frame is not None and isinstance(f, sp.Rational):
        return dict.fromkeys(frame, f)
    f = exact(f, symbols)
    return sp.Piecewise((1, f), (0, True)) if isinstance(f, Boolean) and not f.is_Symbol else f


def _minus(f: Any, g: Any) -> Any:
    if isinstance(f, dict) and isinstance(g, dict) and f.keys() == g.keys():
        return {key: f[key] - g[key] for key in f}
    if isinstance(f, sp.Expr) and isinstance(g, sp.Expr):
        return f - g
    raise InvalidInput(
        "these acts cannot be subtracted; give all as expressions, or all as mappings with the same keys"
    )


def _settled(chosen: Chosen, conditions: Conditions) -> set[Hashable] | Chosen:
    possible = {name: when for name, each in chosen.items() if (when := refine(each, conditions)) is not sp.false}
    for name, when in possible.items():
        if when is not sp.true and not when.free_symbols:
            raise Undecided(f"{name!r} is too close to another act to be told apart from it, or is not certified")
    return set(possible) if all(when is sp.true for when in possible.values()) else possible


def _at_least(left: sp.Expr, right: sp.Expr) -> Boolean:
    # SymPy would settle a comparison of irrational numbers from a few digits; `refine` proves it.
    simple = all(side.is_Rational or side in (sp.oo, -sp.oo) for side in (left, right))
    return sp.true if left == right else sp.Ge(left, right, evaluate=simple)


def _unbeaten(own: Acts, rival: Acts | None = None) -> Chosen:
    rival = rival or own
    return {a: sp.And(*(_at_least(own[a], rival[b]) for b in rival if b != a)) for a in own}


def _values(prevision: Callable[[Any], sp.Expr], acts: Acts) -> Acts:
    return {name: prevision(f) for name, f in acts.items()}


def _hurwicz(model: Any, acts: Acts, optimism: sp.Expr = sp.S.Half) -> Chosen:
    def value(f: Any) -> sp.Expr:
        sides = ((optimism, model.upper), (1 - optimism, model.lower))
        if (mixed := sp.Add(*(weight * side(f) for weight, side in sides if weight != 0))) is sp.nan:
            raise InvalidInput("an act is unbounded both ways, so it has no Hurwicz value; use another criterion")
        return mixed

    return _unbeaten(_values(value, acts))


def _pignistic(model: Any, acts: Acts) -> Chosen:
    if not hasattr(model, "pignistic"):
        model = _finite(model, "pignistic")
        model = model.to_mass() if isinstance(model, CredalSet) else model
    probability = model.pignistic()
    return _unbeaten(_values(probability.lower if isinstance(probability, Mass) else probability.expect, acts))


def _maximality(model: Any, acts: Acts) -> Chosen:
    def unbeaten(name: Hashable) -> Boolean:
        condition = sp.true
        for rival in acts:
            if rival != name and condition is not sp.false:
                condition &= _at_least(model.upper(_minus(acts[name], acts[rival])), sp.S.Zero)
        return condition

    return {name: unbeaten(name) for name in acts}


def _e_admissibility(model: Any, acts: Acts) -> Chosen:
    if len(acts) <= 2:  # one rival is beaten by some member exactly if the act is maximal
        return _maximality(model, acts)
    model = _finite(model, "e-admissibility")
    credal = CredalSet.from_mass(model) if isinstance(model, Mass) else model
    return {a: credal.best_for_some_member(acts[a], [acts[b] for b in acts if b != a]) for a in acts}


def _finite(model: Any, criterion: str) -> Mass | CredalSet:
    if isinstance(model, Mass | CredalSet):
        return model
    if hasattr(model, "frame") and hasattr(model, "to_mass"):
        return model.to_mass()
    raise InvalidInput(f"{criterion} needs a model on a finite frame; for this one use 'maximality' or 'hurwicz'")


CRITERIA: dict[str, Callable[..., Chosen]] = {
    "maximin": lambda model, acts: _unbeaten(_values(model.lower, acts)),
    "maximax": lambda model, acts: _unbeaten(_values(model.upper, acts)),
    "hurwicz": _hurwicz,
    "pignistic": _pignistic,
    "interval-dominance": lambda model, acts: _unbeaten(_values(model.upper, acts), _values(model.lower, acts)),
    "maximality": _maximality,
    "e-admissibility": _e_admissibility,
}
