"""The combination rules. Most are the conjunctive kernel and a policy for the conflict."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from inspect import signature
from itertools import product
from math import lcm, prod
from operator import and_
from typing import Any

import sympy as sp
from flint import fmpz

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions
from symbelief.finite import canonical
from symbelief.finite.frame import Frame
from symbelief.finite.guards import unless_zero, with_totals
from symbelief.finite.kernels import intersect
from symbelief.finite.operations import mixture
from symbelief.finite.weights import HUGE, Weight, Weights, widened

Sources = Sequence[Weights]
Rule = Callable[[Sources, Frame, Conditions], tuple[Weights, Conditions]]
Choice = Sequence[tuple[int, Weight]]  # one focal set of each source, with its weight
Claims = Callable[[Choice, Weight], dict[int, Weight]]

MAX_CHOICES = 2_000_000
MAX_SYMBOLIC_CHOICES = 5_000


def dempster(sources: Sources, labels: int) -> Weights:
    return intersect(sources, labels).normalised()


def disjunctive(sources: Sources, labels: int) -> Weights:
    whole = (1 << labels) - 1
    return intersect([source.complemented(whole) for source in sources], labels).complemented(whole)


def yager(sources: Sources, labels: int) -> Weights:
    joint, whole = intersect(sources, labels), (1 << labels) - 1
    table = joint.table.copy()
    if 0 in table:
        table[whole] = table.get(whole, 0) + table.pop(0)
    return Weights(table, joint.total)


def dubois_prade(sources: Sources, labels: int) -> Weights:
    """With each set's complement in the high bits, one intersection gives both the meet and the join."""
    whole = (1 << labels) - 1
    doubled = [Weights({a | (a ^ whole) << labels: w for a, w in s.table.items()}, s.total) for s in sources]
    return intersect(doubled, 2 * labels).moved(lambda both: both & whole or both >> labels ^ whole)


def average(sources: Sources, labels: int) -> Weights:
    return mixture(Weights(dict.fromkeys(range(len(sources)), 1), len(sources)), sources)


def murphy(sources: Sources, labels: int) -> Weights:
    return dempster([average(sources, labels)] * len(sources), labels)


def cautious(sources: Sources, frame: Frame, given: Conditions) -> tuple[Weights, Conditions]:
    return canonical.cautious(sources, frame.whole, given)


def bold(sources: Sources, frame: Frame, given: Conditions) -> tuple[Weights, Conditions]:
    complements = [source.complemented(frame.whole) for source in sources]
    weights, given = canonical.cautious(complements, frame.whole, given, canonical.NORMAL)
    return weights.complemented(frame.whole), given


def pcr5_claims(choice: Choice, one: Weight) -> dict[int, Weight]:
    """Each set claims the product of the masses of the sources that chose it. A mass is its weight over ``one``."""
    claims: dict[int, Weight] = {}
    unit = one ** len(choice)
    for mask, weight in choice:
        claim = claims.get(mask, unit)
        claims[mask] = (claim if one == 1 else claim // one) * weight
    return claims


def pcr6_claims(choice: Choice, one: Weight) -> dict[int, Weight]:
    """Each set claims the sum of the masses of the sources that chose it."""
    claims: dict[int, Weight] = {}
    for mask, weight in choice:
        claims[mask] = claims.get(mask, 0) + weight
    return claims


def proportional(claims: Claims, sources: Sources, frame: Frame, given: Conditions) -> tuple[Weights, Conditions]:
    """Share each conflicting product among the sets that took part in it, in proportion to their claims."""
    if any(0 in source.table for source in sources):
        raise InvalidInput("the PCR rules take no mass on the empty set; call normalize() on each source first")
    _check_choices(sources)
    if all(source.is_numeric for source in sources):
        return _proportional_numbers(claims, sources, len(frame)), given
    given = with_totals(given, *sources)
    sources = [Weights(source.shares(), sp.S.One) for source in sources]
    terms = {mask: [mass] for mask, mass in intersect(sources, len(frame)).shares().items() if mask}
    for choice in _conflicts([source.table for source in sources]):
        for mask, share in proportional_shares(claims, choice, given).items():
            terms.setdefault(mask, []).append(share)
    return Weights.of({mask: sp.Add(*each) for mask, each in terms.items()}, 1), given


def proportional_shares(claims: Claims, choice: Choice, given: Conditions) -> dict[int, sp.Expr]:
    """What each set gets of one product of masses. Where all the claims vanish, so does the product."""
    claimed, amount = claims(choice, 1), sp.Mul(*(mass for _, mass in choice))
    total = compact(sp.Add(*claimed.values()))
    return {mask: unless_zero(total, partial(compact, amount * claim), given) for mask, claim in claimed.items()}


def _proportional_numbers(claims: Claims, sources: Sources, labels: int) -> Weights:
    one = lcm(*(source.total for source in sources))
    tables = [{mask: weight * (one // source.total) for mask, weight in source.table.items()} for source in sources]
    joint, common, recent = intersect(sources, labels), fmpz(1), 1
    by_denominator: dict[int, dict[int, int]] = {}
    for choice in _conflicts(tables):
        claimed, amount = claims(choice, one), prod([weight for _, weight in choice])
        if (denominator := sum(claimed.values())) not in by_denominator:
            by_denominator[denominator], recent = {}, lcm(recent, denominator)
            if recent > HUGE:  # the long multiple is touched seldom, so that a refusal comes quickly
                common, recent = widened(common, recent, len(joint)), 1
        shares = by_denominator[denominator]
        for mask, claim in claimed.items():
            shares[mask] = shares.get(mask, 0) + amount * claim
    common = common.lcm(recent)
    total = one ** len(sources) * int(common)
    scale = total // joint.total
    table = {mask: weight * scale for mask, weight in joint.table.items() if mask}
    for denominator, shares in by_denominator.items():
        scale = int(common // denominator)
        for mask, share in shares.items():
            table[mask] = table.get(mask, 0) + share * scale
    return Weights(table, total)


def _conflicts(tables: Sequence[dict[int, Weight]]) -> Iterator[Choice]:
    """The choices whose sets have no label in common."""
    *others, last = tables
    for start in product(*(table.items() for table in others)):
        meet = reduce(and_, [mask for mask, _ in start], -1)
        yield from [(*start, (mask, last[mask])) for mask in last if not mask & meet]


def _check_choices(sources: Sources) -> None:
    limit = MAX_CHOICES if all(source.is_numeric for source in sources) else MAX_SYMBOLIC_CHOICES
    if prod(map(len, sources)) > limit:
        raise TooLarge(f"there are over {limit:,} ways to choose a focal set of each source; approximate the sources")


def destination(operation: Callable[..., Any], frame: Frame, masks: Sequence[int]) -> int:
    """Where a user's operation on sets sends a choice. One that takes only two sets is applied from the left."""
    sets = frame.subsets(masks)
    if len(masks) == 2 or _takes(operation, len(masks)):
        return frame.mask(_as_collection(operation(*sets)))
    return reduce(lambda left, right: destination(operation, frame, (left, right)), masks)


def by_operation(
    operation: Callable[..., Any], sources: Sources, frame: Frame, given: Conditions
) -> tuple[Weights, Conditions]:
    """Give each product of masses to the set that the operation makes of the focal sets."""
    if getattr(operation, "__objclass__", None) is set:  # focal sets are frozensets, which set.union will not take
        operation = getattr(frozenset, operation.__name__)
    if not _takes(operation, len(sources)) and not _takes(operation, 2):
        raise InvalidInput(f"a rule of your own takes two sets, or one for each of the {len(sources)} sources")
    if len(sources) > 2 and not _takes(operation, len(sources)):
        return reduce(lambda left, right: by_operation(operation, [left, right], frame, given)[0], sources), given
    _check_choices(sources)
    if not all(source.is_numeric for source in sources):
        sources = [source.as_expressions() for source in sources]
    terms: dict[int, list[Weight]] = {}
    for choice in product(*(source.table.items() for source in sources)):
        masks, weights = zip(*choice, strict=True)
        terms.setdefault(destination(operation, frame, masks), []).append(prod(weights))
    return Weights.of(
        {mask: sources[0].sum(each) for mask, each in terms.items()}, prod(s.total for s in sources)
    ), given


def _takes(operation: Callable[..., Any], count: int) -> bool:
    try:
        signature(operation).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # a built-in that does not say
        return count == 2
    return True


def _as_collection(event: Any) -> Any:
    """A set of labels stays one, even if the frame has an equal label."""
    return list(event) if isinstance(event, frozenset) else event


def _without_conditions(rule: Callable[[Sources, int], Weights]) -> Rule:
    return lambda sources, frame, given: (rule(sources, len(frame)), given)


CLAIMS = {"pcr5": pcr5_claims, "pcr6": pcr6_claims}
RULES: dict[str, Rule] = {
    "dempster": _without_conditions(dempster),
    "conjunctive": _without_conditions(intersect),
    "disjunctive": _without_conditions(disjunctive),
    "yager": _without_conditions(yager),
    "dubois-prade": _without_conditions(dubois_prade),
    **{name: partial(proportional, claims) for name, claims in CLAIMS.items()},
    "cautious": cautious,
    "bold": bold,
    "average": _without_conditions(average),
    "murphy": _without_conditions(murphy),
}
