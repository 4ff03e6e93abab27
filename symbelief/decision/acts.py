"""Read acts as users give them, into one form: all tables on a frame, or all expressions and events."""

from collections.abc import Hashable, Mapping
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import InvalidInput
from symbelief.exact.conditions import check_names
from symbelief.exact.numbers import exact, number
from symbelief.exact.symbols import symbols_in
from symbelief.finite.frame import Frame
from symbelief.imprecise import IDM
from symbelief.imprecise.future import MAX_LISTED_OUTCOMES
from symbelief.imprecise.joint import JointIDM
from symbelief.inference.prediction import NextObservation
from symbelief.models.families.categorical import outcomes_of
from symbelief.models.gambles import as_event
from symbelief.models.predictive import Predictive

Acts = Mapping[Hashable, Any]


def outcomes(model: Any) -> Frame | None:
    """The frame that the model's gambles are on, if any. Those of an IDM are on its chances."""
    if isinstance(model, Predictive | NextObservation):
        sampled = model.prior.model if isinstance(model, Predictive) else model.model
        labels = outcomes_of(sampled, MAX_LISTED_OUTCOMES)
        return Frame(labels) if labels and model.variable == sampled.variable else None
    return None if isinstance(model, IDM) else getattr(model, "frame", None)


def read_acts(model: Any, acts: Any, symbols: set[sp.Symbol]) -> Acts:
    if not hasattr(acts, "items") or not len(acts):
        raise InvalidInput("acts must be a mapping from at least one name to its gamble")
    frame = outcomes(model)
    if frame is not None and set(getattr(acts, "columns", ())) == set(frame):
        raise InvalidInput("the columns of this table are named like the states; give a named column for each act")
    variable = getattr(model, "variable", None)
    if variable is None and len(parameters := getattr(getattr(model, "model", model), "parameters", ())) == 1:
        variable = next(iter(parameters))
    symbols = symbols | {variable} if isinstance(variable, sp.Symbol) else symbols
    gambles = {name: _gamble(f, frame, variable, symbols) for name, f in acts.items()}
    formulas = [f for f in gambles.values() if not isinstance(f, dict)]
    numeric = frame is not None and all(isinstance(label, int | sp.Number) for label in frame)
    if numeric and variable is None and "x" in {x.name for x in symbols_in(formulas) - symbols}:
        raise InvalidInput(
            "x could be the outcome or a constant; give an act as {outcome: payoff}, or a sure payoff as {...: x}"
        )
    in_variable = len(formulas) == len(gambles) and any(variable in f.free_symbols for f in formulas)
    if frame is None or (in_variable and len(frame) > 2):
        return gambles
    return {name: f if isinstance(f, dict) else _table(_payoff(f), frame, variable) for name, f in gambles.items()}


def _gamble(f: Any, frame: Frame | None, variable: Any, symbols: set[sp.Symbol]) -> Any:
    if frame is not None and _is_row(f, frame):
        f = dict(zip(frame, f, strict=True))
    if frame is not None and not _is_formula(f, frame, variable):
        return dict(zip(frame, frame.gamble(f, symbols), strict=True))
    if hasattr(f, "items"):
        return {key: number(value, f"the gamble at {key!r}", symbols) for key, value in f.items()}
    f = (
        sp.FiniteSet(*(number(each, "an outcome") for each in f))
        if isinstance(f, set | frozenset)
        else exact(f, symbols)
    )
    check_names(symbols | f.free_symbols)
    if isinstance(f, sp.Set) and isinstance(variable, sp.Symbol):
        return as_event(f, {variable: sp.S.Reals}, symbols)
    return f


def _payoff(f: Any) -> Any:
    return sp.Piecewise((1, f), (0, True)) if isinstance(f, Boolean) and not f.is_Symbol else f


def _is_row(f: Any, frame: Frame) -> bool:
    """Whether f lists a utility for each label. Read as an event, it could only be the whole frame."""
    listed = isinstance(f, list | tuple) or getattr(f, "ndim", 0) == 1
    if not listed or hasattr(f, "items") or f in frame or len(f) != len(frame):
        return False
    return all(_is_formula(each, frame, None) or each not in frame for each in f)


def _is_formula(f: Any, frame: Frame, variable: Any) -> bool:
    """A number is a sure payoff even if it is a label too. A word is a label, so that a misspelt one is no symbol."""
    if isinstance(f, str):
        return f not in frame and (f == str(variable) or not f.replace(" ", "_").isidentifier())
    if isinstance(f, sp.Set):
        return variable is not None
    if isinstance(f, sp.Symbol):
        return f not in frame
    is_scalar = hasattr(f, "__float__") and getattr(f, "ndim", 0) == 0
    return isinstance(f, sp.Basic) or (is_scalar and not isinstance(f, bool))


def _table(f: sp.Expr, frame: Frame, variable: Any) -> dict[Hashable, sp.Expr]:
    return {label: f.xreplace({variable: exact(label)}) if variable in f.free_symbols else f for label in frame}


def advantage(model: Any, f: Any, g: Any) -> sp.Expr:
    """The upper expectation of f - g. Against a number, an event stays an event, which every model can bound."""
    if getattr(g, "is_number", False):
        return (f if getattr(f, "is_number", False) else model.upper(f)) - g
    if getattr(f, "is_number", False):
        return f - model.lower(g)
    gain = _minus(_payoff(f), _payoff(g))
    if isinstance(model, JointIDM) and gain.is_number:
        model._read(f)  # refuses the chances of separate models, which have cancelled
        return gain
    return model.upper(gain)


def _minus(f: Any, g: Any) -> Any:
    if isinstance(f, dict) and isinstance(g, dict) and f.keys() == g.keys():
        return {key: f[key] - g[key] for key in f}
    if isinstance(f, sp.Expr) and isinstance(g, sp.Expr):
        return f - g
    raise InvalidInput("these acts cannot be subtracted; give all as expressions, or all as mappings with equal keys")
