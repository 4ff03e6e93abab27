"""Values at a point, and one-sided limits found by comparing leading terms."""

from contextlib import suppress
from functools import reduce
from typing import Any

import sympy as sp
from flint import arb
from sympy.logic.boolalg import Boolean

from symbelief.errors import Undecided
from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import compile_balls, to_ball
from symbelief.exact.compact import compact, size
from symbelief.exact.implicit import ImplicitRoot
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.integrand import JUMPS
from symbelief.exact.numbers import INFINITIES, is_undefined
from symbelief.exact.powers import Power, applied, big_gamma, power, substitute
from symbelief.exact.structure import HOLDS_FOR, difference
from symbelief.optimize.facts import Facts
from symbelief.optimize.series import Expander, NoLeadingTerm, Term
from symbelief.optimize.slopes import LEVELLING, Need, as_power, degree, guards
from symbelief.proof.cases import CASES, pieces_of

SERIES_LENGTHS = (2, 4, 7)
LONG_FORMULA = 25  # symbols and numbers


class ValueAt(ImplicitNumber):
    """``(f, (x, at, at), ...)``: a long formula at an implicit point, kept apart so that the point is written once."""

    def _ball_(self) -> arb:
        point = [to_ball(at) for _, at, _ in self.limits]
        return compile_balls(self.args[0], self.bound_symbols)(*point)

    def _definition_text(self, printer: Any) -> str:
        point = ", ".join(f"{printer._print(x)} = {printer._print(at)}" for x, at, _ in self.limits)
        return f"({printer._print(self.args[0])} at {point})"

    def _definition_latex(self, printer: Any) -> str:
        point = r",\ ".join(f"{printer._print(x)} = {printer._print(at)}" for x, at, _ in self.limits)
        return rf"\left.{printer._print(self.args[0])}\right|_{{{point}}}"


def at_implicit(f: sp.Expr, point: dict[sp.Symbol, sp.Expr]) -> sp.Expr | None:
    """A long formula at an implicit point where it is proved finite. Constant factors stay outside, to cancel."""
    if not any(isinstance(at, ImplicitNumber) for at in point.values()) or size(f) < LONG_FORMULA:
        return None
    scale, core = f.as_independent(*point, as_Add=False)
    value = ValueAt(core, *(sp.Tuple(x, at, at) for x, at in point.items()))
    with precision(96):
        return scale * value if not value.free_symbols and to_ball(value).is_finite() else None


def value_at(f: sp.Expr, x: sp.Symbol, point: sp.Expr, facts: Facts, corner: bool = False) -> sp.Expr | None:
    """The value at a finite point, if f is defined and continuous there.

    With ``corner``, a power whose base and exponent both vanish counts as 1, though it need not be continuous.
    """
    if (value := at_implicit(f, {x: point})) is not None:
        return value
    vanishing = point.args[0].xreplace({point.args[1][0]: x}) if isinstance(point, ImplicitRoot) else None

    def evaluate(node: sp.Expr) -> sp.Expr | None:
        if node == x or x not in node.free_symbols:
            return point if node == x else node
        if vanishing is not None and vanishing in (node, -node):
            return sp.S.Zero
        if isinstance(node, ImplicitNumber):
            return substitute(node, {x: point})
        args = [evaluate(part) for part in node.args]
        if any(arg is None for arg in args):
            return None
        if node.is_Pow or isinstance(node, Power):
            return _power_at(shortened(args[0]), args[1], x in node.args[1].free_symbols and not corner, facts)
        if node.is_Mul:
            return _product(args)
        return sp.Add(*args) if node.is_Add else _function_at(node.func, args, facts)

    value = evaluate(f)
    return value if value is None else shortened_number(value)


def defined_value(f: sp.Expr, x: sp.Symbol, point: sp.Expr, facts: Facts) -> sp.Expr | None:
    """The value at a point, if f is defined and real there."""
    for guard, need in guards(f, x).items():
        if need is not Need.NONZERO:
            value = value_at(guard, x, point, facts)
            if value is None or (facts.less(value, sp.S.Zero) and need.rules_out(guard)):
                return None
    return value_at(f, x, point, facts, corner=True)


def _product(factors: list[sp.Expr]) -> sp.Expr:
    """SymPy does not add the exponents of p**(n - y) * p**(y - n)."""
    product = sp.Mul(*factors)
    bases = [factor.base for factor in product.args if factor.is_Pow and factor.exp.free_symbols]
    return sp.powsimp(product, combine="exp") if len(set(bases)) < len(bases) else product


def _power_at(base: sp.Expr, exponent: sp.Expr, exponent_varies: bool, facts: Facts) -> sp.Expr | None:
    harmless = not exponent_varies and base != 0 and facts.decide(sp.Ge(exponent, 0, evaluate=False))
    if harmless or not facts.is_zero(base):
        nested = base.is_Pow and base.base.is_Rational and base.base > 0
        return power(base.base, base.exp * exponent) if nested else power(base, exponent)
    sign = facts.sign(exponent)
    return sp.S.Zero if sign > 0 else sp.S.One if sign == 0 and not exponent_varies else None


def _function_at(function: Any, args: list[sp.Expr], facts: Facts) -> sp.Expr | None:
    args = [shortened(arg) for arg in args]
    if function in (sp.log, sp.gamma, sp.loggamma, sp.polygamma) and facts.is_zero(args[-1]):
        return None
    value = big_gamma(*args) if function is sp.gamma else function(*args)
    return None if is_undefined(value) or value in INFINITIES else value


def shortened(value: sp.Expr) -> sp.Expr:
    """Cancel a rational function of the symbols, if that shortens it."""
    if value.is_Atom or not value.free_symbols or value.has(*INFINITIES):
        return value
    return min(value, compact(*sp.fraction(value)), key=size)


def shortened_number(value: sp.Expr) -> sp.Expr:
    """Multiply out a small number that is built on one square root, if that shortens it."""
    if value.is_Atom or value.free_symbols or value.has(ImplicitNumber):
        return value
    roots = {power for power in value.atoms(sp.Pow) if power.exp == sp.S.Half and power.base.is_Integer}
    u = sp.Dummy()
    if len(roots) != 1 or degree(in_u := value.xreplace(dict.fromkeys(roots, u)), u) is None or in_u.has(sp.Function):
        return value
    top, bottom = map(sp.expand, value.as_numer_denom())
    conjugate = bottom.xreplace({root: -root for root in roots})
    return min(value, sp.expand(top * conjugate) / sp.expand(bottom * conjugate), key=size)


def limit(f: sp.Expr, x: sp.Symbol, point: sp.Expr, side: int, facts: Facts) -> sp.Expr:
    """The limit of f as x tends to a point from the right (side 1) or from the left (side -1)."""
    if x not in f.free_symbols:
        return f
    jumps = [part for part in f.atoms(sp.Piecewise, *JUMPS) if x in part.free_symbols]
    if point not in INFINITIES and not jumps and (value := value_at(f, x, point, facts)) is not None:
        return value
    t = sp.Symbol("t_", positive=True)

    def far(g: sp.Expr) -> sp.Expr:
        return substitute(g, {x: -side * t if point in INFINITIES else point + side / t})

    def holds(condition: Boolean) -> bool:
        if not condition.is_Relational:
            return bool(condition.func(*map(holds, condition.args)) if condition.args else condition)
        gap = near(difference(condition))
        sign = facts.sign(limit(gap, x, point, side, facts))
        if sign == 0 and x in gap.free_symbols:
            sign = _Asymptotics(t, facts).sign(far(gap))
        return sign in HOLDS_FOR[condition.rel_op]

    def near(g: sp.Expr) -> sp.Expr:
        """The formula that applies next to the point."""
        if x not in g.free_symbols or not g.args or hasattr(g, "bound_symbols"):
            return g
        if not isinstance(g, (*CASES, *JUMPS)):
            return g if (args := tuple(map(near, g.args))) == g.args else applied(g.func, *args)
        for value, condition in pieces_of(g) if isinstance(g, CASES) else ():
            if holds(condition):
                return near(value)
        raise NoLeadingTerm

    try:
        formula = near(f)
        return _Asymptotics(t, facts).limit(far(f)) if formula is f else limit(formula, x, point, side, facts)
    except NoLeadingTerm:
        raise Undecided("could not prove a limit at an open end of the domain; close it short of that end") from None


class _Asymptotics:
    def __init__(self, t: sp.Symbol, facts: Facts) -> None:
        self.t, self.facts = t, facts

    def limit(self, f: sp.Expr) -> sp.Expr:
        if self.t not in f.free_symbols:
            return f
        steady_power = f.is_Pow and self.t not in f.exp.free_symbols
        if f.is_Add or isinstance(f, sp.Function) or (f.has(*LEVELLING) and (f.is_Mul or steady_power)):
            value = self.by_parts(f)
            if value in INFINITIES and f.is_Add:
                return value
            if not value.has(sp.nan, sp.zoo, sp.AccumBounds, *INFINITIES) and not isinstance(f, sp.log | sp.gamma):
                return value
        lead = self.leading(f)
        if (trend := self.trend(lead)) < 0:
            return sp.S.Zero
        if lead.scale is None:
            raise NoLeadingTerm
        return lead.scale if trend == 0 else self.facts.sign(lead.scale) * sp.oo

    def sign(self, f: sp.Expr) -> int:
        """The sign that f keeps in the end."""
        if (scale := self.leading(f).scale) is None:
            raise NoLeadingTerm
        return self.facts.sign(scale)

    def by_parts(self, f: sp.Expr) -> sp.Expr:
        """f at the limits of its arguments; NaN if that says nothing."""
        try:
            args = [self.limit(part) for part in f.args]
        except NoLeadingTerm:
            return sp.nan
        # Where two arguments run to an edge together, the limit depends on their pace.
        edges = [arg for arg, part in zip(args, f.args, strict=True) if part.has(self.t) and arg in (0, *INFINITIES)]
        return sp.nan if isinstance(f, sp.Function) and len(edges) > 1 else f.func(*args)

    def trend(self, lead: Term) -> int:
        """1 if the term grows without bound, -1 if it dies away, 0 if it is constant."""
        if (growth := sp.expand_mul(lead.growth)) != 0:
            inner = self.leading(growth)
            if inner.scale is None or self.trend(inner._replace(log_power=inner.log_power - 1)) <= 0:
                raise NoLeadingTerm
            return self.facts.sign(inner.scale)
        return self.facts.sign(lead.power) or self.facts.sign(lead.log_power)

    def leading(self, f: sp.Expr) -> Term:
        """The first term. It is a mere bound only if no expansion gives more."""
        with suppress(NoLeadingTerm):
            return self.dominant(f)
        series = []
        for length in SERIES_LENGTHS:
            with suppress(NoLeadingTerm):
                series = Expander(self.t, self.facts, self.trend, length).expand(f)
                if not series or series[0].scale is not None:
                    return series[0] if series else Term(None, growth=-self.t)
        if not series:
            raise NoLeadingTerm
        return series[0]

    def dominant(self, f: sp.Expr) -> Term:
        """The first term from the first terms of the parts. That is quick, and splits into few cases."""
        if self.t not in f.free_symbols:
            if self.facts.is_zero(f):
                raise NoLeadingTerm
            return Term(f)
        if f == self.t:
            return Term(sp.S.One, power=sp.S.One)
        if f.is_Add:
            return self.of_sum(f)
        if f.is_Mul:
            return reduce(Term.times, map(self.dominant, f.args))
        base, exponent = as_power(f)
        if self.t in exponent.free_symbols:
            return self.of_exp(exponent * sp.log(base))
        if exponent != 1:
            return self.dominant(base).raised(exponent)
        if isinstance(f, sp.exp):
            return self.of_exp(f.exp)
        return self.of_log(f.args[0]) if isinstance(f, sp.log) else self.of_function(f)

    def of_sum(self, f: sp.Expr) -> Term:
        constant, rest = f.as_independent(self.t, as_Add=True)
        terms = [*sp.Add.make_args(rest), *([] if self.facts.is_zero(constant) else [constant])]
        best, *others = map(self.dominant, terms)
        for other in others:
            trend = self.trend(other.over(best))
            best = other if trend > 0 else best if trend < 0 else best._replace(scale=best.scale + other.scale)
        return self.dominant(best.scale).times(best._replace(scale=sp.S.One))

    def of_exp(self, exponent: sp.Expr) -> Term:
        factors = []
        for term in sp.Add.make_args(sp.expand_mul(exponent)):
            weight, core = term.as_independent(self.t, as_Add=False)
            if isinstance(core, sp.log):
                factors.append(self.dominant(core.args[0]).raised(weight))
            elif (value := self.limit(term)) in INFINITIES:
                factors.append(Term(sp.S.One, growth=term))
            else:
                factors.append(Term(sp.exp(value)))
        return reduce(Term.times, factors)

    def of_log(self, argument: sp.Expr) -> Term:
        lead = self.dominant(argument)
        if sp.expand_mul(lead.growth) != 0:
            self.trend(lead)  # makes sure that the growth outruns log(t)
            return self.dominant(sp.expand_mul(lead.growth))
        if self.facts.sign(lead.power):
            return Term(lead.power, log_power=sp.S.One)
        if self.facts.sign(lead.log_power):
            raise NoLeadingTerm
        return self.dominant(argument - 1) if self.facts.is_zero(lead.scale - 1) else Term(sp.log(lead.scale))

    def of_function(self, f: sp.Expr) -> Term:
        value = self.by_parts(f)
        if value.has(sp.nan, sp.zoo, sp.AccumBounds, *INFINITIES) or value.has(self.t):
            raise NoLeadingTerm
        return self.dominant(value)
