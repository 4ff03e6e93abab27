"""Evidence that spans several variables: local computation, ballooning and the generalised Bayesian theorem."""

from collections.abc import Iterable, Sequence
from functools import partial
from heapq import heappop, heappush
from itertools import count
from math import prod
from typing import Any

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.symbols import symbols_in
from symbelief.finite import spaces, special
from symbelief.finite.frame import Event, Frame, as_frame, check_size, distinct_variables
from symbelief.finite.kernels import intersect
from symbelief.finite.mass import Labels, Mass, aligned, as_mass, as_masses, merged
from symbelief.finite.operations import mixture
from symbelief.finite.reading import by_label, chosen
from symbelief.finite.revision import decondition
from symbelief.finite.rules import RULES
from symbelief.finite.weights import Weights

Factor = tuple[spaces.Variables, Weights]
MAX_HYPOTHESES = 20
MAX_SYMBOLIC_HYPOTHESES = 14
# Only these rules commute with marginalisation.
LOCAL_RULES = {name: RULES[name] for name in ("dempster", "conjunctive")}


def fuse(sources: Iterable[Mass], onto: Labels, rule: str = "dempster") -> Mass:
    """Combine sources on different variables and marginalise, without ever forming the product of all the variables.

    >>> rain, wet = Frame([True, False], "rain"), Frame([True, False], "wet")
    >>> rain_wets = Mass.simple(rain * wet, [(True, True), (False, True), (False, False)], 0.9)
    >>> fuse([Mass.simple(rain, True, 0.5), rain_wets], onto=wet).bel(True)
    9/20
    """
    finish = chosen(LOCAL_RULES, rule, "rule for local computation")
    masses, onto = as_masses([sources]), as_frame(onto)
    given = merged(m._given for m in masses)
    variables = distinct_variables(variable for m in masses for variable in m.frame.variables)
    distinct_variables([*variables, *onto.variables])
    if unknown := [variable for variable in onto.variables if variable not in variables]:
        raise InvalidInput(f"no source mentions {unknown[0]!r:.200}; check its name, or add a vacuous source on it")
    factors = [(m.frame.variables, m._weights) for m in masses]
    left = _eliminate(factors, [variable for variable in variables if variable not in onto.variables])
    return Mass._of(onto, *finish([_joined(left, onto.variables)], onto, given))


def _eliminate(factors: Sequence[Factor], variables: Sequence[Frame]) -> list[Factor]:
    """Remove each variable by joining the factors that mention it, always the one with the smallest product first."""
    pool, keys = dict(enumerate(factors)), count(len(factors))
    rank = {variable: position for position, variable in enumerate(variables)}
    mentions: dict[Frame, set[int]] = {variable: set() for variable in variables}
    queue: list[tuple[int, int]] = []

    def domain(variable: Frame) -> list[Frame]:
        return list(dict.fromkeys(other for key in sorted(mentions[variable]) for other in pool[key][0]))

    def enter(new: Iterable[int]) -> None:
        touched = [(variable, key) for key in new for variable in pool[key][0] if variable in mentions]
        for variable, key in touched:
            mentions[variable] = {key, *(other for other in mentions[variable] if other in pool)}
        for variable in {variable for variable, _ in touched}:
            heappush(queue, (prod(map(len, domain(variable))), rank[variable]))

    enter(pool)
    while queue:
        size, position = heappop(queue)
        if (variable := variables[position]) in mentions and size == prod(map(len, joint := domain(variable))):
            weights = _joined([pool.pop(key) for key in sorted(mentions.pop(variable))], joint)
            rest = [other for other in joint if other != variable]
            pool[key := next(keys)] = rest, weights.mapped(spaces.projection(joint, rest))
            enter([key])
    return list(pool.values())


def _joined(factors: Sequence[Factor], variables: spaces.Variables) -> Weights:
    check_size(labels := prod(map(len, variables)))
    return intersect([weights.mapped(spaces.extension(own, variables)) for own, weights in factors], labels)


def balloon(m: Mass, frame: Labels, event: Event) -> Mass:
    """The least committed mass function on ``m.frame * frame`` that gives ``m`` given the event of ``frame``."""
    frame = as_frame(frame)
    joint = as_mass(m).frame * frame
    (cylinder,) = Mass.logical(frame, event).extend(joint)
    return decondition(m.extend(joint), list(cylinder))


def generalized_bayes(frame: Labels, likelihoods: Any, observed: Any = None, rule: str = "dempster") -> Mass:
    """The belief about the hypotheses in ``frame``, by the generalised Bayesian theorem.

    ``likelihoods`` gives for each hypothesis the plausibility of what was observed. Or it gives a mass function on
    the possible observations, and ``observed`` is an event or a mass function on them.

    >>> generalized_bayes(["flu", "cold"], {"flu": 0.8, "cold": 0.2}).bel("flu")
    16/21
    """
    finish = chosen(LOCAL_RULES, rule, "rule for the generalised Bayesian theorem")
    frame = as_frame(frame)
    table = by_label(likelihoods, frame, "the likelihoods")
    if len(table) < len(frame):
        missing = frame.members(frame.whole ^ sum(table))[0]
        raise InvalidInput(f"there is no likelihood for {missing!r}; give one for every hypothesis")
    if observed is None:
        if Mass in map(type, table.values()):
            raise InvalidInput("the likelihoods are mass functions; say what was seen with observed=...")
        weights, given = _from_plausibilities(frame, table)
    else:
        models = as_masses(list(table.values()))
        observed = observed if isinstance(observed, Mass) else Mass.logical(models[0].frame, observed)
        aligned([observed, *models])  # refuses frames that differ
        parts = [_from_plausibilities(frame, {bit: m.pl(list(a)) for bit, m in table.items()})[0] for a in observed]
        weights = mixture(observed._weights.by_position(), parts)
        given = merged([observed._given, *(m._defined for m in models)])
    return Mass._of(frame, *finish([weights], frame, given))


def _from_plausibilities(frame: Frame, table: dict[int, Any]) -> special.Checked:
    """Each hypothesis stays possible with its plausibility, independently of the others."""

    def describe(bit: int) -> str:
        return f"the likelihood of {frame.members(bit)[0]!r}"

    whole, symbols = frame.whole, partial(symbols_in, table.values())
    parts = [special.split(whole ^ bit, whole, pl, partial(describe, bit), symbols) for bit, pl in table.items()]
    sources, conditions = zip(*parts, strict=True)
    if len(sources) > MAX_SYMBOLIC_HYPOTHESES:
        limit = MAX_HYPOTHESES if all(source.is_numeric for source in sources) else MAX_SYMBOLIC_HYPOTHESES
        if (uncertain := sum(len(source) > 1 for source in sources)) > limit:
            raise TooLarge(f"the result would have 2**{uncertain} focal sets; coarsen the frame of hypotheses")
    return intersect(sources, len(frame)), merged(conditions)
