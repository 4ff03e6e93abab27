"""Decision criteria, written once on ``.lower`` and ``.upper``."""

from collections.abc import Callable, Hashable, Iterable
from itertools import permutations
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.decision.acts import Acts, advantage, outcomes, read_acts
from symbelief.decision.choice import Record, Test, Tests, passed
from symbelief.errors import InvalidInput
from symbelief.exact.budget import budget
from symbelief.exact.conditions import as_conditions
from symbelief.exact.numbers import Number, number
from symbelief.exact.symbols import symbols_in
from symbelief.finite.mass import Mass
from symbelief.finite.reading import not_negative
from symbelief.imprecise.credal import CredalSet
from symbelief.imprecise.envelope import Envelope, refuse_conditioning
from symbelief.imprecise.future import NextObservation
from symbelief.imprecise.lead import Priors, greatest_lead, some_lead
from symbelief.inference.consonant import ConsonantBelief
from symbelief.inference.counts import CountInterval
from symbelief.inference.fiducial import FiducialBelief
from symbelief.inference.pignistic import Pignistic
from symbelief.models import Distribution
from symbelief.models.predictive import Predictive
from symbelief.optimize.linear import Cone
from symbelief.optimize.wording import plainly
from symbelief.proof.signs import satisfiable

PRECISE = (Distribution, Predictive, FiducialBelief, Pignistic)


def decide(
    model: Any, acts: Acts, criterion: str = "maximality", *, optimism: Number = None, given: Any = ()
) -> set[Hashable] | dict[Hashable, Boolean]:
    """The set of best acts, each given as a gamble that pays its utility. Ties return all the tied acts.

    If the choice depends on symbols, the result maps each act that can be chosen to the condition for that.
    The Hurwicz criterion gives the weight ``optimism`` (1/2 unless stated) to the upper expectation.
    `symbelief.derive` lists the comparisons behind the result.

    >>> m = Mass.simple(["wet", "dry"], "wet", 0.3)
    >>> decide(m, {"coat": {"wet": 1, "dry": 1}, "shirt": {"wet": -2, "dry": 4}}, "maximin")
    {'coat'}
    """
    if not isinstance(criterion, str) or criterion not in CRITERIA:
        raise InvalidInput(f"unknown criterion {criterion!r}; choose from {', '.join(CRITERIA)}")
    if optimism is not None and criterion != "hurwicz":
        raise InvalidInput("optimism belongs to the criterion 'hurwicz'; name that one, or leave optimism out")
    if isinstance(model, str) or not (hasattr(model, "lower") and hasattr(model, "upper")):
        raise InvalidInput(f"decisions need a model with lower and upper expectations, not {model!r:.60}")
    symbols = set(getattr(model, "free_symbols", ()))
    conditions = as_conditions([getattr(model, "conditions", ()), given], symbols)
    symbols |= symbols_in(conditions)
    if satisfiable(conditions) is False:
        raise InvalidInput("what is given contradicts itself or the model's conditions; remove or correct it")
    gambles = read_acts(model, acts, symbols)
    _check_facts(model, symbols_in(as_conditions(given, symbols)), gambles)
    options = {}
    if optimism is not None:
        options["optimism"] = weight = number(optimism, "optimism", symbols)
        conditions = not_negative({"optimism": weight, "1 minus optimism": 1 - weight}, str, conditions)
    compare, rule = CRITERIA[criterion]
    return Record(criterion, rule, compare(model, gambles, **options), conditions).choice()


def _check_facts(model: Any, mentioned: set[sp.Symbol], acts: Acts) -> None:
    """Refuse facts about the model's parameters or its next observation."""
    source = getattr(model, "prior", None) or getattr(model, "belief", model)  # of a model of the next observation
    sampling = getattr(source, "model", None)
    parameters = symbols_in(*getattr(source, "space", ()), *getattr(sampling, "parameters", ()))
    observed = symbols_in(getattr(model, "variable", None) or getattr(sampling, "variable", None))
    # An act on a parameter may hold a constant that is named like the observation.
    constants = symbols_in(model, () if hasattr(model, "variable") else acts)
    names = {x.name for x in parameters | (observed - constants)}
    refuse_conditioning(
        x for x in mentioned if x.name in names or (isinstance(model, Envelope) and model._is_unknown(x))
    )


def _unbeaten(own: Acts, rival: Acts | None = None) -> Tests:
    rival = rival or own
    return {a: {b: (own[a], rival[b]) for b in rival if b != a} for a in own}


def _values(prevision: Callable[[Any], sp.Expr], acts: Acts) -> Acts:
    return {name: f if getattr(f, "is_number", False) else prevision(f) for name, f in acts.items()}


def _hurwicz(model: Any, acts: Acts, optimism: sp.Expr = sp.S.Half) -> Tests:
    def value(f: Any) -> sp.Expr:
        sides = ((optimism, model.upper), (1 - optimism, model.lower))
        if (mixed := sp.Add(*(weight * side(f) for weight, side in sides if weight != 0))) is sp.nan:
            raise InvalidInput("an act is unbounded both ways, so it has no Hurwicz value; use another criterion")
        return mixed

    return _unbeaten(_values(value, acts))


def _pignistic(model: Any, acts: Acts) -> Tests:
    if (finite := _finite(model)) is not None:
        model = (finite.to_mass() if isinstance(finite, CredalSet) else finite).pignistic()
    elif _averages_at_midpoints(model, acts):
        return _hurwicz(model, acts)
    elif hasattr(model, "pignistic"):
        model = model.pignistic()
    elif not isinstance(model, PRECISE):
        raise InvalidInput("pignistic needs a belief function on a finite frame or on a parameter; use 'hurwicz'")
    return _unbeaten(_values(model.lower, acts))


def _averages_at_midpoints(model: Any, acts: Acts) -> bool:
    """Whether each act's average over each focal set lies midway between its least and greatest value there."""
    if not isinstance(model, ConsonantBelief | CountInterval) or len(model.parameters) != 1:
        return False
    (parameter,), level = model.parameters, sp.Dummy("level")
    if not all(
        isinstance(f, sp.Expr) and f.is_polynomial(parameter) and f.diff(parameter, 2) == 0 for f in acts.values()
    ):
        return False
    if isinstance(model, CountInterval):
        return True
    cut = model.cut(level, given=[level > 0, level < 1])
    return isinstance(cut, sp.Interval) and not {cut.start, cut.end} & {sp.oo, -sp.oo}


def _maximality(model: Any, acts: Acts) -> Tests:
    tests: Tests = {name: {} for name in acts}
    for name, rival in permutations(acts, 2):
        if passed(*tests[name].values()) is not sp.false:
            f, g = acts[name], acts[rival]
            lead = some_lead(model, f, [g]) if isinstance(model, Priors) and _both_vary(f, g) else None
            tests[name][rival] = _as_test(advantage(model, f, g) if lead is None else lead)
    return tests


def _as_test(lead: sp.Expr | Boolean) -> Test:
    return lead if lead is sp.false else (lead, sp.S.Zero)


def _both_vary(f: Any, g: Any) -> bool:
    """Whether the difference of two acts may lose the simple shape of each."""
    return all(isinstance(each, sp.Basic) and each.free_symbols for each in (f, g))


def _e_admissibility(model: Any, acts: Acts) -> Tests:
    # A credal set would add the mixtures that lie between the separate parts of a set of priors.
    is_split = isinstance(model, NextObservation) and len(model.prior.patches) > 1
    if len(acts) > 2 and not is_split and (finite := _finite(model)) is not None:
        if isinstance(finite, Mass) and all(v.is_Rational for f in (finite, *acts.values()) for _, v in f.items()):
            return {a: {...: _best_for_some_share(finite, acts[a], acts.values())} for a in acts}
        credal = CredalSet.from_mass(finite) if isinstance(finite, Mass) else finite
        return {a: {...: credal.best_for_some_member(acts[a], [acts[b] for b in acts if b != a])} for a in acts}
    # Only maximal rivals matter, and a single one is matched by some member exactly if the act is maximal.
    maximal = _maximality(model, acts)
    left = {name: acts[name] for name, own in maximal.items() if plainly(passed(*own.values()), ()) is not sp.false}
    if isinstance(model, PRECISE) or len(left) <= 2:
        return maximal
    if isinstance(model, Priors):
        for name in left:
            contest = model, left[name], [left[other] for other in left if other != name]
            lead = some_lead(*contest)
            maximal[name] = {...: _as_test(greatest_lead(*contest) if lead is None else lead)}
        return maximal
    raise InvalidInput(
        "with over two maximal acts, e-admissibility needs a finite frame or an ImprecisePrior; use 'maximality'"
    )


def _best_for_some_share(mass: Mass, gamble: Acts, rivals: Iterable[Acts]) -> Boolean:
    """Whether the masses can be shared out within their focal sets so that the gamble is best. This stays small."""
    shares = [(focal, label) for focal in mass for label in focal]
    used = [tuple(int(owner == focal) - value for owner, _ in shares) for focal, value in mass.items()]
    gains = [tuple(gamble[label] - rival[label] for _, label in shares) for rival in rivals]
    with budget():
        return Cone((*used, *gains), (sp.S.One,) * len(shares)).inhabited(())


def _finite(model: Any) -> Mass | CredalSet | None:
    """A mass function or credal set with the model's bounds."""
    if isinstance(model, Mass) and not model.is_normal:
        raise InvalidInput("mass on the empty set leaves an act without a value; call normalize() first")
    if isinstance(model, Mass | CredalSet):
        return model
    if (frame := outcomes(model)) is not None and hasattr(model, "to_mass"):
        return model.to_mass()
    if frame is not None and len(frame) == 2:
        return CredalSet(frame, [([label], model.lower([label])) for label in frame], given=model).to_mass()
    return None


CRITERIA: dict[str, tuple[Callable[..., Tests], str]] = {
    "maximin": (lambda model, acts: _unbeaten(_values(model.lower, acts)), "its lower expectation is the largest"),
    "maximax": (lambda model, acts: _unbeaten(_values(model.upper, acts)), "its upper expectation is the largest"),
    "hurwicz": (_hurwicz, "the weighted average of its lower and upper expectations is the largest"),
    "pignistic": (_pignistic, "its expectation under the pignistic probability is the largest"),
    "interval-dominance": (
        lambda model, acts: _unbeaten(_values(model.upper, acts), _values(model.lower, acts)),
        "its upper expectation reaches the lower one of every rival",
    ),
    "maximality": (_maximality, "the upper expectation of its gain over each rival is not negative"),
    "e-admissibility": (_e_admissibility, "some member of the set expects no rival to gain over it"),
}
