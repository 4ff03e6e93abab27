"""Ask z3 whether conditions can hold. What is not a polynomial becomes an unknown that obeys known facts."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import sympy as sp
from flint import fmpz

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.budget import remaining
from symbelief.exact.enclosure import enclose
from symbelief.exact.numbers import INFINITIES
from symbelief.exact.rings import polynomial_root
from symbelief.exact.structure import ANY, HOLDS_FOR, declared_signs, difference, has_infinite_part
from symbelief.exact.symbols import symbols_of
from symbelief.proof.lemmas import facts_about, facts_about_pair

MAX_POWER = 40  # z3 does not keep to its time-out on higher degrees
CONSTANT_DIGITS = 20
MAX_PAIRED_UNKNOWNS = 12
MAX_UNTIMED_LENGTH = 2000  # characters of a linear question
ROUNDING = (sp.floor, sp.ceiling, sp.sign)
OPERATORS = {"<": "<", "<=": "<=", "==": "=", "!=": "distinct", ">=": ">=", ">": ">"}
CONNECTIVES = {
    sp.And: "and",
    sp.Or: "or",
    sp.Not: "not",
    sp.Implies: "=>",
    sp.Xor: "xor",
    sp.Equivalent: "=",
    sp.ITE: "ite",
}
# Between integers, a strict inequality leaves a gap of one.
INTEGER_RELATIONS = {"<": "(<= {0} (- 1.0))", ">": "(>= {0} 1.0)", "!=": "(or (<= {0} (- 1.0)) (>= {0} 1.0))"}

_per_thread = threading.local()


@dataclass(frozen=True)
class Answer:
    """``possible`` is certain when it is not None. ``point`` is z3's suggestion, which the caller must check."""

    possible: bool | None
    point: dict[sp.Symbol, sp.Expr] | None = None


class Script:
    """SMT-LIB text for SymPy conditions. Names are made up here, so no text of the user's reaches z3."""

    def __init__(self, conditions: Iterable[sp.Basic]) -> None:
        self.lines: list[str] = []
        self.symbols: dict[sp.Symbol, str] = {}
        self.integers: list[str] = []
        self.linear = self.faithful = True
        self._terms: dict[sp.Basic, str] = {}
        self._unknowns: list[sp.Expr] = []
        for condition in conditions:
            self._assert(self._formula(condition))
        for first, second in combinations(self._unknowns[:MAX_PAIRED_UNKNOWNS], 2):
            self._assert(*facts_about_pair(first, second, self.term))

    @property
    def tactic(self) -> str:
        return "smt" if self.linear else "qfnra-nlsat"

    @property
    def whole(self) -> str:
        """Further lines, which keep the integers whole."""
        return "".join(f"(declare-const i{x} Int)(assert (= {x} (to_real i{x})))" for x in self.integers)

    def _assert(self, *formulas: str) -> None:
        self.lines += [f"(assert {formula})" for formula in formulas]

    def _declare(self, expr: sp.Basic, sort: str = "Real") -> str:
        self._terms[expr] = name = f"v{len(self.lines)}"
        self.lines.append(f"(declare-const {name} {sort})")
        return name

    def _formula(self, condition: sp.Basic) -> str:
        if condition is sp.true or condition is sp.false:
            return "true" if condition else "false"
        if condition.func in CONNECTIVES:
            return f"({CONNECTIVES[condition.func]} {' '.join(map(self._formula, condition.args))})"
        if condition.is_Relational and not any(map(has_infinite_part, condition.args)):
            if condition.rel_op in INTEGER_RELATIONS and all(map(_is_integer, condition.args)):
                return INTEGER_RELATIONS[condition.rel_op].format(self.term(difference(condition)))
            return f"({OPERATORS[condition.rel_op]} {self.term(condition.lhs)} {self.term(condition.rhs)})"
        if condition.is_Relational and all(
            side in INFINITIES or not has_infinite_part(side) for side in condition.args
        ):
            return "true" if sp.sign(difference(condition)) in HOLDS_FOR[condition.rel_op] else "false"
        self.faithful = False
        return self._terms.get(condition) or self._declare(condition, "Bool")

    def term(self, expr: sp.Expr) -> str:
        if expr.is_Rational:
            size = f"{fmpz(abs(expr.p))}.0" if expr.q == 1 else f"(/ {fmpz(abs(expr.p))}.0 {fmpz(expr.q)}.0)"
            return size if expr.p >= 0 else f"(- {size})"
        if expr not in self._terms:
            if expr.is_Symbol:
                self._symbol(expr)
            elif body := self._arithmetic(expr):
                self._terms[expr] = name = f"v{len(self.lines)}"
                self.lines.append(f"(define-fun {name} () Real {body})")
            else:
                self._unknown(expr)
        return self._terms[expr]

    def _symbol(self, symbol: sp.Symbol) -> None:
        self.symbols[symbol] = name = self._declare(symbol)
        if (signs := declared_signs(symbol)) != ANY:
            operator = next((key for key, allowed in HOLDS_FOR.items() if allowed == signs), None)
            self._assert(self._formula(sp.Rel(symbol, 0, operator, evaluate=False)) if operator else "false")
        if symbol.is_integer:
            self.integers.append(name)
        self.faithful &= not has_fine_assumptions(symbol)

    def _arithmetic(self, expr: sp.Expr) -> str | None:
        if expr.is_Add or expr.is_Mul:
            self.linear &= expr.is_Add or (len(expr.args) == 2 and expr.args[0].is_Rational)
            return f"({'+' if expr.is_Add else '*'} {' '.join(map(self.term, expr.args))})"
        if expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) <= MAX_POWER:
            self.linear = False
            product = f"(* 1.0 {' '.join([self.term(expr.base)] * abs(expr.exp.p))})"
            return product if expr.exp >= 0 else f"(/ 1.0 {product})"
        if isinstance(expr, sp.Abs):
            return "(ite (< {0} 0.0) (- {0}) {0})".format(self.term(expr.args[0]))
        if isinstance(expr, sp.sign):
            return "(ite (< {0} 0.0) (- 1.0) (ite (> {0} 0.0) 1.0 0.0))".format(self.term(expr.args[0]))
        if isinstance(expr, sp.Min | sp.Max):
            first, rest = self.term(expr.args[0]), self.term(expr.func(*expr.args[1:], evaluate=False))
            return f"(ite ({'<' if isinstance(expr, sp.Min) else '>'} {first} {rest}) {first} {rest})"
        if isinstance(expr, sp.Piecewise):
            body = self.term(expr.args[-1].expr) if expr.args[-1].cond is sp.true else self._declare(sp.Dummy())
            for value, condition in reversed(expr.args):
                body = f"(ite {self._formula(condition)} {self.term(value)} {body})"
            return body
        return None

    def _unknown(self, expr: sp.Expr) -> None:
        name = self._declare(expr)
        self._unknowns.append(expr)
        if isinstance(expr, sp.floor | sp.ceiling):
            self.integers.append(name)
        else:
            self.faithful = self.linear = False
        self._assert(*facts_about(expr, self.term))
        if not expr.free_symbols:
            try:
                low, high = enclose(expr, CONSTANT_DIGITS)
            except (Undecided, InvalidInput):
                return
            self._assert(f"(<= {self.term(low)} {name} {self.term(high)})")


def _is_integer(expr: sp.Expr) -> bool:
    """SymPy is slow to find that it does not know, so it is asked only about functions of integers."""
    if all(x.is_integer for x in symbols_of(expr)):
        return bool(expr.is_integer)
    if isinstance(expr, sp.Piecewise):
        return all(_is_integer(value) for value, _ in expr.args)
    return isinstance(expr, ROUNDING) or ((expr.is_Add or expr.is_Mul) and all(map(_is_integer, expr.args)))


def has_fine_assumptions(symbol: sp.Symbol) -> bool:
    """Whether a symbol was declared to be more than a real number or an integer of some sign."""
    if symbol.is_integer:
        return symbol.is_even is not None or bool(symbol.is_prime or symbol.is_composite)
    return any(getattr(symbol, f"is_{fact}") is not None for fact in ("integer", "rational", "algebraic"))


def ask_z3(conditions: Iterable[sp.Basic], seconds: float) -> Answer:
    """Whether the conditions can hold together, within a time limit."""
    script = Script(conditions)
    text, names = "\n".join(script.lines), {*script.symbols.values(), *script.integers}
    possible, values = _run(text, names, script.tactic, seconds)
    if possible and not all(values[name].is_Integer for name in script.integers):
        # z3 is much better at real numbers than at integers, so try rounding first.
        rounded = "".join(f"(assert (= {name} {script.term(sp.floor(values[name]))}))" for name in script.integers)
        possible, values = _run(text + rounded, names, script.tactic, seconds / 5)
        if not possible:
            possible, values = _run(text + script.whole, names, "smt", seconds / 5)
    if not possible:
        return Answer(possible)
    point = {symbol: values[name] for symbol, name in script.symbols.items()}
    return Answer(True if script.faithful else None, point)


def is_impossible(conditions: Sequence[sp.Basic], seconds: float) -> bool:
    """Whether the conditions are proved to contradict each other. Without a point to report, z3 is much quicker."""
    script = Script(conditions)
    text = "\n".join(script.lines)
    if script.linear and len(text) <= MAX_UNTIMED_LENGTH:
        answer = _answer(text, "(check-sat)")  # on the solver that z3 keeps, which takes no time-out of its own
    else:
        answer = _answer(text, _timed_check(script.tactic, seconds))
    if answer == "sat" and script.integers:  # but perhaps not in whole numbers
        answer = _answer(text + script.whole, _timed_check("smt", seconds / 5)) if script.linear else None
    return ask_z3(conditions, seconds).possible is False if answer is None else answer == "unsat"


def _answer(text: str, check: str) -> str | None:
    import z3

    try:
        return z3.Z3_eval_smtlib2_string(z3_context().ref(), f"(push){text}{check}(pop)").strip()
    except z3.Z3Exception:  # the assertions may have stayed behind
        del _per_thread.context
        return None


def _timed_check(tactic: str, seconds: float) -> str:
    return f"(check-sat-using (try-for {tactic} {_milliseconds(seconds)}))"


def _milliseconds(seconds: float) -> int:
    return max(1, int(1000 * min(seconds, remaining())))


def z3_context() -> Any:
    """This thread's own context: z3's are not safe to share."""
    import z3

    if not hasattr(_per_thread, "context"):
        _per_thread.context = z3.Context()
    return _per_thread.context


def _run(text: str, names: set[str], tactic: str, seconds: float) -> tuple[bool | None, dict[str, sp.Expr]]:
    import z3

    context = z3_context()
    solver = z3.SimpleSolver(ctx=context) if tactic == "smt" else z3.Tactic(tactic, ctx=context).solver()
    solver.set("timeout", _milliseconds(seconds))
    solver.from_string(text)
    result = solver.check()
    if result != z3.sat:
        return (False if result == z3.unsat else None), {}
    model = solver.model()
    return True, {name: from_z3(model.eval(z3.Real(name, context), model_completion=True)) for name in names}


def from_z3(value: Any) -> sp.Expr:
    """A rational or algebraic number of z3's, exactly."""
    import z3

    if z3.is_algebraic_value(value):
        coefficients = [from_z3(coefficient) for coefficient in reversed(value.poly())]
        return polynomial_root(coefficients, value.index() - 1)
    numerator, _, denominator = value.as_string().partition("/")
    return sp.Rational(int(fmpz(numerator)), int(fmpz(denominator or 1)))
