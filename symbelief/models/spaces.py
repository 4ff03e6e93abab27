"""Sample spaces and parameter spaces: intervals, runs of integers and finite sets."""

from collections.abc import Iterable, Mapping
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput, TooLarge
from symbelief.exact.conditions import Conditions, as_conditions, check_names
from symbelief.exact.domains import is_whole
from symbelief.exact.numbers import exact, number
from symbelief.exact.symbols import symbols_in
from symbelief.optimize.spans import Span, integer_ends
from symbelief.proof.cases import negation
from symbelief.proof.signs import decide, holds

Space = dict[sp.Symbol, sp.Set]

MAX_LISTED_VALUES = 10_000


def positive() -> sp.Interval:
    return sp.Interval.open(0, sp.oo)


def integers(lo: sp.Expr, hi: sp.Expr) -> sp.Set:
    """The integers from lo to hi, which may be infinite or plain symbols."""
    lo, hi = sp.S(lo), sp.S(hi)
    if lo.is_number and hi.is_number:
        return sp.Range(lo, hi + 1)
    return sp.Intersection(sp.S.Integers, sp.Interval(lo, hi), evaluate=False)


def is_discrete(region: sp.Set) -> bool:
    if isinstance(region, sp.Union):
        return all(is_discrete(part) for part in region.args)
    return not (region is sp.S.Reals or isinstance(region, sp.Interval))


def is_gapless(region: sp.Set) -> bool:
    """Whether the set is an interval or a run of integers, and so has no gaps."""
    return not isinstance(region, sp.Union | sp.FiniteSet | sp.ProductSet)


def hull(region: sp.Set) -> sp.Interval:
    """The smallest interval around a set."""
    if isinstance(region, sp.Intersection):
        return hull(next(part for part in region.args if isinstance(part, sp.Interval | sp.FiniteSet)))
    if isinstance(region, sp.Interval):
        return sp.Interval(region.start, region.end, region.left_open, region.right_open)
    return sp.Interval(region.inf, region.sup)


def ends(region: sp.Set) -> tuple[sp.Expr, sp.Expr]:
    if isinstance(region, sp.Range) and region.step == 1:
        return region.start, region.stop - 1
    around = region if isinstance(region, sp.Interval) else hull(region)
    return (around.start, around.end) if isinstance(around, sp.Interval) else (around.inf, around.sup)


def interval(lo: sp.Expr, hi: sp.Expr, left_open: bool = False, right_open: bool = False) -> sp.Set:
    """`sympy.Interval`, without its slow checks where the ends are plainly in order."""
    if lo.is_Rational and hi.is_Rational and is_below(lo, hi):
        flags = (sp.true if is_open else sp.false for is_open in (left_open, right_open))
        return sp.Basic.__new__(sp.Interval, lo, hi, *flags)
    return sp.Interval(lo, hi, left_open, right_open)


def is_below(a: sp.Number, b: sp.Number) -> bool:
    """Whether a < b plainly, as for rationals and infinities. Many times faster than SymPy's comparison."""
    if a.is_Rational and b.is_Rational:
        return bool(a.p * b.q < b.p * a.q)
    return a is not b and (a is sp.S.NegativeInfinity or b is sp.oo)


def numeric_ends(region: sp.Interval, support: sp.Set) -> tuple[sp.Expr, sp.Expr] | None:
    """The ends of the part of a gapless support in an interval, or None if there is none. All ends are numbers.

    A lone point of a continuous support counts as nothing.
    """
    (lo, hi), (first, last), discrete = ends(region), ends(support), is_discrete(support)
    if discrete:
        lo, hi = integer_ends(Span(lo, hi, region.left_open, region.right_open))
    lo, hi = first if is_below(lo, first) else lo, last if is_below(last, hi) else hi
    return (lo, hi) if is_below(lo, hi) or (discrete and lo == hi) else None


def numeric_overlap(region: sp.Interval, support: sp.Set) -> sp.Set | None:
    """The part of a gapless support in an interval, if all their ends are rational or infinite."""
    if not is_gapless(support) or not all(end.is_Number for end in (region.start, region.end, *ends(support))):
        return None
    part = numeric_ends(region, support)
    return sp.S.EmptySet if part is None else (integers if is_discrete(support) else interval)(*part)


def within(value: sp.Expr, region: sp.Set) -> list[sp.Basic]:
    """Relations that put a value in a set. That a symbol is an integer is left unsaid."""
    if isinstance(region, sp.FiniteSet):
        return [sp.Or(*(sp.Eq(value, point) for point in region.args))]
    if isinstance(region, sp.Union):
        return [sp.Or(*(sp.And(*within(value, part)) for part in region.args))]
    if is_discrete(region) and value.is_number and not value.is_integer:
        return [sp.false]
    lo, hi = ends(region)
    relations = []
    if lo is not -sp.oo:
        relations.append(value > lo if getattr(region, "left_open", False) else value >= lo)
    if hi is not sp.oo:
        relations.append(value < hi if getattr(region, "right_open", False) else value <= hi)
    return relations


def bounds(space: Space) -> Conditions:
    """Relations that put every symbol in its set."""
    return as_conditions([within(symbol, region) for symbol, region in space.items()])


def exact_bounds(space: Space) -> Conditions:
    """`bounds`, and that a symbol which ranges over consecutive integers is one."""
    counts = [x for x, region in space.items() if is_discrete(region) and not region.has(sp.FiniteSet)]
    return as_conditions([bounds(space), map(is_whole, counts)])


def interior(space: Space) -> Space:
    return {
        s: sp.Interval.open(*ends(region)) if isinstance(region, sp.Interval) else region for s, region in space.items()
    }


def require(relations: Iterable[sp.Basic], complaint: str, given: Conditions = ()) -> Conditions:
    """The relations as conditions. One that cannot hold is an error."""
    kept = tuple(relation for relation in relations if relation is not sp.true)
    if any(r is sp.false or (not _is_unhindered(r, given) and holds(negation(r), given)) for r in kept):
        raise InvalidInput(complaint)
    return kept


def _is_unhindered(relation: sp.Basic, given: Conditions) -> bool:
    """Whether a relation is met by choosing a symbol that stands alone in it, and of which nothing is known."""
    terms = [term for side in relation.args for term in sp.Add.make_args(side)] if relation.is_Relational else []
    for i, term in enumerate(terms):
        x = term.as_coeff_Mul()[1]
        if x.is_Symbol and len(x.assumptions0) == 1 and x not in symbols_in(terms[:i], terms[i + 1 :], given):
            return True
    return False


def as_facts(given: Any, space: Space, symbols: Iterable[sp.Symbol] = ()) -> Conditions:
    """Facts about other symbols. One that restricts a random variable would look like conditioning, and is refused."""
    facts = as_conditions(given, symbols)
    for fact in facts:
        about = {x: space[x] for x in fact.free_symbols if x in space}
        if about and not decide(fact, bounds(interior(about))):
            raise InvalidInput(
                f"`given` takes facts about constants, and does not condition on {fact}; "
                "divide the probability of both events by that of the condition"
            )
    return facts


def two_values_or_interval(pair: Iterable[Any]) -> InvalidInput:
    lo, hi = pair
    return InvalidInput(f"{pair} could be two values or an interval; write {{{lo}, {hi}}} or Interval({lo}, {hi})")


def as_region(value: Any, what: str, variables: Iterable[sp.Symbol] = ()) -> sp.Set:
    """An interval, a run of integers or a finite set, with exact ends that are free of the variables."""
    if isinstance(value, range) and value.step == 1:
        value = sp.Range(value.start, value.stop)
    if isinstance(value, set | frozenset | range):
        if len(value) > MAX_LISTED_VALUES:
            raise TooLarge(f"{what} may list {MAX_LISTED_VALUES:,} values; use a run of consecutive integers")
        value = sp.FiniteSet(*(number(point, what) for point in value))
    if value is sp.S.Reals:
        value = sp.Interval(-sp.oo, sp.oo)
    region = exact(value) if isinstance(value, sp.Set | str) else None
    if tied := symbols_in(region).intersection(variables):
        raise InvalidInput(f"{what} mentions {tied.pop()}; give a fixed set, and a relation such as given=[y <= x]")
    if isinstance(region, sp.Range) and region.free_symbols and region.step == 1:
        return integers(region.start, region.stop - 1)
    if region is sp.S.EmptySet or (isinstance(region, sp.Range) and region.is_empty):
        raise InvalidInput(f"{what} is empty; give a set that holds at least one value")
    if not _is_region(region):
        raise InvalidInput(f"{what} must be a SymPy Interval, FiniteSet or run of integers, not {value!r:.60}")
    return region


def _is_region(region: Any) -> bool:
    if isinstance(region, sp.Union):
        return all(map(_is_region, region.args)) and len({is_discrete(part) for part in region.args}) == 1
    if isinstance(region, sp.Intersection):
        return len(region.args) == 2 and sp.S.Integers in region.args and region.has(sp.Interval)
    if isinstance(region, sp.Range):
        return region.step == 1
    return isinstance(region, sp.Interval | sp.FiniteSet) or region in (sp.S.Integers, sp.S.Naturals, sp.S.Naturals0)


def as_space(space: Any) -> Space:
    if not isinstance(space, Mapping) or not all(isinstance(symbol, sp.Symbol) for symbol in space):
        raise InvalidInput(f"a space maps symbols to sets, as in {{theta: Interval(0, 1)}}; got {space!r:.60}")
    check_names(space)
    return {s: fitting(s, as_region(region, f"the space of {s}", space)) for s, region in space.items()}


def fitting(symbol: sp.Symbol, region: sp.Set) -> sp.Set:
    """The region, unless the symbol was declared with a sign or as whole, which SymPy would apply where it is false."""
    lo, hi = ends(region)
    wrong_sign = (symbol.is_nonnegative and lo.is_extended_negative) or (
        symbol.is_nonpositive and hi.is_extended_positive
    )
    if wrong_sign or (symbol.is_integer and not is_discrete(region)):
        raise InvalidInput(f"{sp.srepr(symbol)} cannot range over all of {region}; use a symbol without assumptions")
    return region
