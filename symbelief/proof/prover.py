"""The arguments by which a relation is proved, cheapest first. The conditions must include those of definedness."""

from dataclasses import dataclass
from functools import lru_cache

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbelief.errors import TooLarge
from symbelief.exact.conditions import Conditions, flattened
from symbelief.exact.structure import difference, has_infinite_part
from symbelief.exact.symbols import symbols_of
from symbelief.proof.cases import has_cases
from symbelief.proof.forms import Forms
from symbelief.proof.rational import are_equal_fractions
from symbelief.proof.signs import by_form, holds
from symbelief.proof.splitting import Case, Split

QUICK_SECONDS = 0.25
MAX_CASES = 1000
CANCELLATION = "cancellation of rational functions"
SIGNS = "the signs of its parts"
ALGEBRA = "real algebra (z3)"


@dataclass(frozen=True)
class Outcome:
    """The rules of a proof and its cases; or no rules, and perhaps the one case in which the proof got stuck."""

    rules: tuple[str, ...] = ()
    cases: tuple[Conditions, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.rules)


def prove(claim: Boolean, given: Conditions, seconds: float = QUICK_SECONDS) -> Outcome:
    """Try the algebraic arguments. ``seconds`` is the time for each question to z3."""
    if not claim.is_Relational:
        return Outcome((ALGEBRA,) if holds(claim, given, seconds) else ())
    is_equation = isinstance(claim, sp.Eq)
    if cancels(claim):
        return Outcome((CANCELLATION,))
    if not is_equation or has_cases(claim) or not symbols_of(claim):
        if by_form(claim, given):
            return Outcome((SIGNS if symbols_of(claim) else "exact evaluation and enclosures",))
        if holds(claim, given, seconds):
            return Outcome((ALGEBRA,))
    return _by_cases(claim, given, seconds)


@lru_cache(maxsize=256)
def cancels(claim: Boolean) -> bool:
    """Whether the claim is an equation that the rules for fractions prove."""
    if not isinstance(claim, sp.Eq) or any(map(has_infinite_part, claim.args)):
        return False
    try:
        return are_equal_fractions(*claim.args)
    except (TooLarge, ZeroDivisionError):
        return False


def _by_cases(claim: sp.Rel, given: Conditions, seconds: float) -> Outcome:
    waiting: list[Conditions] = [()]
    done: list[Conditions] = []
    rules: dict[str, None] = {}
    while waiting and len(done) < MAX_CASES:
        extra = waiting.pop()
        try:
            used = _in_case(claim, Case(flattened([*given, *extra])), seconds)
        except Split as split:
            narrower = [flattened([*extra, condition]) for condition in split.conditions]
            if extra in narrower:
                return Outcome(cases=(extra,))
            waiting += narrower
            continue
        if not used:
            return Outcome(cases=(extra,))
        done.append(extra)
        rules |= dict.fromkeys(used)
    return Outcome() if waiting else Outcome(tuple(rules), tuple(done) if len(done) > 1 else ())


def _in_case(claim: sp.Rel, case: Case, seconds: float) -> list[str]:
    try:
        forms = Forms(case)
        gap = forms.settled(difference(claim.func(*forms.of(*claim.args), evaluate=False)))
        if gap == 0 and claim.func(0, 0):
            return list(forms.rules) or [CANCELLATION]
        if holds(sp.Rel(forms.meaning(gap), 0, claim.rel_op, evaluate=False), case.given, seconds):
            return [*forms.rules, ALGEBRA]
        case.state_tight_bounds()
    except (TooLarge, ZeroDivisionError):
        pass
    return []
