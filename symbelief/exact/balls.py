"""Compile SymPy expressions to ball arithmetic.

A function of ours joins in through a static method ``_on_balls_``, and an implicit number through ``_evaluator_``.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import lru_cache, partial, reduce
from typing import Any

import sympy as sp
from flint import acb, arb, ctx, fmpz_poly

from symbelief.errors import Undecided
from symbelief.exact import ball_functions as on
from symbelief.exact.ball_functions import UNKNOWN, hull, monotone
from symbelief.exact.rings import as_sympy

Evaluator = Callable[..., Any]
Rule = tuple[Evaluator, Sequence[sp.Basic]]  # a function, and the expressions whose values it takes

CONSTANTS: dict[sp.Basic, Evaluator] = {
    sp.pi: arb.pi,
    sp.E: arb.const_e,
    sp.EulerGamma: arb.const_euler,
    sp.Catalan: arb.const_catalan,
    sp.GoldenRatio: lambda: (1 + arb(5).sqrt()) / 2,
    sp.oo: arb.pos_inf,
    sp.S.NegativeInfinity: arb.neg_inf,
    sp.nan: arb.nan,
    sp.zoo: arb.nan,
    sp.true: lambda: True,
    sp.false: lambda: False,
}

FUNCTIONS: dict[type, Evaluator] = {
    **{getattr(sp, name): getattr(arb, name) for name in ("exp", "log", "sin", "cos", "tan", "cot", "sec", "csc")},
    **{getattr(sp, name): getattr(arb, name) for name in ("cosh", "coth", "sech", "csch", "sinc", "floor", "zeta")},
    **{
        getattr(sp, name): monotone(getattr(arb, name))
        for name in ("asin", "acos", "atan", "sinh", "tanh", "asinh", "acosh", "atanh")
    },
    **{getattr(sp, name): monotone(getattr(arb, name)) for name in ("erf", "erfc", "erfi", "erfinv", "erfcinv")},
    sp.Abs: on.absolute,
    sp.sign: arb.sgn,
    sp.ceiling: arb.ceil,
    sp.Heaviside: lambda x, at_zero: hull(arb(0), arb(1), at_zero) if x.contains(0) else arb(int(x > 0)),
    sp.atan2: arb.atan2,
    sp.gamma: on.gamma,
    sp.factorial: lambda x: on.gamma(x + 1),
    sp.RisingFactorial: arb.rising,
    sp.FallingFactorial: lambda x, k: (x - k + 1).rising(k),
    sp.loggamma: on.loggamma,
    sp.polygamma: on.polygamma,
    sp.harmonic: lambda x: on.polygamma(arb(0), x + 1) + arb.const_euler(),
    sp.beta: on.beta,
    sp.catalan: lambda n: on.binomial(2 * n, n) / (n + 1),  # SymPy turns beta(n, n + 1) into this
    sp.binomial: on.binomial,
    sp.lowergamma: lambda a, x: on.gamma_cdf(a, x) * on.gamma(a) if not x < 0 else UNKNOWN,
    sp.uppergamma: on.upper_gamma,
    sp.expint: lambda order, x: on.power(x, order - 1) * on.upper_gamma(1 - order, x) if x > 0 else UNKNOWN,
    sp.Ei: arb.ei,
    sp.besseli: lambda order, x: x.bessel_i(order),
    sp.besselj: lambda order, x: x.bessel_j(order),
    sp.besselk: lambda order, x: x.bessel_k(order),
    sp.LambertW: on.lambert_w,
}
ONE_ARGUMENT_ONLY = (sp.zeta, sp.harmonic, sp.log)

# Truth has three values: None is "on part of the ball, or we cannot tell".
FOLDS: dict[type, Evaluator] = {
    sp.Add: operator.add,
    sp.Mul: operator.mul,
    sp.Min: arb.min,
    sp.Max: arb.max,
    sp.And: lambda p, q: False if p is False or q is False else p and q,
    sp.Or: lambda p, q: True if p or q else None if p is None or q is None else False,
}

RELATIONS: dict[str, Evaluator] = {
    ">": lambda gap: True if gap > 0 else False if gap <= 0 else None,
    ">=": lambda gap: True if gap >= 0 else False if gap < 0 else None,
    "<": lambda gap: True if gap < 0 else False if gap >= 0 else None,
    "<=": lambda gap: True if gap <= 0 else False if gap > 0 else None,
    "==": lambda gap: True if gap.is_zero() else None if gap.contains(0) else False,
    "!=": lambda gap: False if gap.is_zero() else None if gap.contains(0) else True,
}


class Program:
    """An expression as a list of steps. A repeated part runs once, and a constant part once per precision."""

    def __init__(self, expr: sp.Basic, variables: Sequence[sp.Symbol], estimate: bool = False) -> None:
        self.variables = tuple(variables)
        self.estimate = estimate
        self.slots: dict[sp.Basic, int] = {variable: slot for slot, variable in enumerate(variables)}
        self.size = len(self.variables)
        self.varying = set(range(self.size))
        self.steps: list[tuple[int, Evaluator, list[int]]] = []
        self.constant_steps: list[tuple[int, Evaluator, list[int]]] = []
        self.constants: tuple[int, list[Any]] = (0, [])
        self.result = self._slot(expr)

    def __call__(self, *balls: Any) -> Any:
        if self.constants[0] != ctx.prec:
            self.constants = (ctx.prec, _run(self.constant_steps, [None] * self.size))
        values = self.constants[1].copy()
        values[: len(self.variables)] = balls
        return _run(self.steps, values)[self.result]

    def _slot(self, node: sp.Basic) -> int:
        if node not in self.slots:
            function, arguments = self.rule(node)
            inputs = [self._slot(argument) for argument in arguments]
            if type(node) in FOLDS:  # constants first, so that they are combined only once
                self.slots[node] = reduce(partial(self._emit, function), sorted(inputs, key=self.varying.__contains__))
            else:
                self.slots[node] = self._emit(function, *inputs)
        return self.slots[node]

    def _emit(self, function: Evaluator, *inputs: int) -> int:
        slot, self.size = self.size, self.size + 1
        if self.varying.isdisjoint(inputs):
            self.constant_steps.append((slot, function, list(inputs)))
        else:
            self.steps.append((slot, function, list(inputs)))
            self.varying.add(slot)
        return slot

    def used_by(self, node: sp.Basic) -> list[sp.Symbol]:
        free = node.free_symbols
        return [variable for variable in self.variables if variable in free]

    def rule(self, node: sp.Basic) -> Rule:
        """How to compute one node."""
        kind = type(node)
        if node.is_Rational or node.is_Float:
            return partial(_number, node), ()
        if kind in FOLDS:
            return FOLDS[kind], node.args
        if node.is_Pow:
            if node.exp.is_Integer:
                return partial(on.whole_power, n=int(node.exp)), [node.base]
            return on.power, node.args
        if kind in FUNCTIONS and not (kind in ONE_ARGUMENT_ONLY and len(node.args) > 1):
            return FUNCTIONS[kind], node.args
        if node in CONSTANTS:
            return CONSTANTS[node], ()
        if hasattr(node, "_on_balls_"):
            return node._on_balls_, node.args
        if hasattr(node, "_evaluator_"):
            used = self.used_by(node)
            return node._evaluator_(tuple(used), self.estimate), used
        return self._compound_rule(node)

    def _compound_rule(self, node: sp.Basic) -> Rule:
        if node.is_Relational:
            return RELATIONS[node.rel_op], [node.lhs - node.rhs]
        if isinstance(node, sp.Piecewise):
            used = self.used_by(node)
            cases = [tuple(compile_balls(part, used, self.estimate) for part in case) for case in node.args]
            return partial(_piecewise, cases, lambda possible, _: hull(*possible) if possible else UNKNOWN), used
        if isinstance(node, (sp.Not, sp.ITE, sp.Xor, sp.Implies)) and node.to_nnf() != node:
            return lambda truth: truth, [node.to_nnf()]
        if isinstance(node, (sp.betainc, sp.betainc_regularized)):
            return partial(_betainc, isinstance(node, sp.betainc)), node.args
        if isinstance(node, sp.CRootOf) and node.is_real:
            return partial(_algebraic_root, node), ()
        if self.estimate and node.is_Function and all(isinstance(argument, sp.Expr) for argument in node.args):
            return partial(_through_mpmath, node.func), node.args
        if node.is_Symbol:
            raise Undecided(f"{node} has no value; substitute one with subs")
        if isinstance(node, (sp.Integral, sp.Sum)):
            raise Undecided(f"SymPy's {type(node).__name__} cannot be bounded; use Implicit{type(node).__name__}")
        raise Undecided(f"{type(node).__name__} has no rule in real ball arithmetic, so its value cannot be bounded")


class Extension(Program):
    """A program whose first variable, and whatever moves with it, is something other than a real ball.

    A subclass gives `moving_rule`; ``sign_carrier``, a real ball with a value's sign; and ``merge`` for `_piecewise`.
    """

    moving_rule: Callable[[sp.Basic], Rule]
    sign_carrier: Evaluator
    merge: Evaluator

    def moves(self, node: sp.Basic) -> bool:
        return self.variables[0] in node.free_symbols

    def rule(self, node: sp.Basic) -> Rule:
        if node.is_Relational and self.moves(node):
            decide = RELATIONS[node.rel_op]
            return lambda gap: decide(self.sign_carrier(gap)), [node.lhs - node.rhs]
        if not (isinstance(node, sp.Expr) and self.moves(node)):
            return super().rule(node)
        if isinstance(node, sp.Piecewise):
            cases = [tuple(type(self)(part, self.variables) for part in case) for case in node.args]
            return partial(_piecewise, cases, self.merge), self.variables
        return self.moving_rule(node)


def _run(steps: list[tuple[int, Evaluator, list[int]]], values: list[Any]) -> list[Any]:
    for slot, function, inputs in steps:
        if len(inputs) == 2:
            values[slot] = function(values[inputs[0]], values[inputs[1]])
        else:
            values[slot] = function(*[values[i] for i in inputs])
    return values


def _number(number: sp.Number) -> arb:
    if number.is_Float:
        sign, mantissa, exponent, _ = number._mpf_
        return arb((-int(mantissa) if sign else int(mantissa), exponent))
    return arb(int(number.p)) if number.q == 1 else arb(int(number.p)) / int(number.q)


def _piecewise(cases: Sequence[tuple[Evaluator, ...]], merge: Evaluator, *balls: Any) -> Any:
    """Merge the values of the cases that may apply; ``merge`` is also told whether they cover the whole box."""
    possible = []
    for value, condition in cases:
        holds = condition(*balls)
        if holds is not False:
            possible.append(value(*balls))
        if holds:
            return merge(possible, True)
    return merge(possible, False)


def _betainc(scaled: bool, a: arb, b: arb, start: arb, end: arb) -> arb:
    if start < 0 or start > 1 or end < 0 or end > 1:
        return UNKNOWN
    return (on.beta_cdf(a, b, end) - on.beta_cdf(a, b, start)) * (on.beta(a, b) if scaled else 1)


def _through_mpmath(function: type, *balls: arb) -> arb:
    """An estimate of a function that flint lacks."""
    if not all(ball.is_finite() for ball in balls):
        return UNKNOWN
    value = function(*(to_rational(ball.mid()) for ball in balls), evaluate=False).evalf(ctx.dps + 5)
    return _number(value) * (1 + arb(0, arb(2) ** -ctx.prec)) if value.is_Float or value.is_Rational else UNKNOWN


def _algebraic_root(root: sp.CRootOf) -> arb:
    coefficients = root.poly.clear_denoms()[1].all_coeffs()
    roots: list[tuple[acb, int]] = fmpz_poly([int(c) for c in reversed(coefficients)]).complex_roots()
    real = [z.real for z, multiplicity in roots if z.imag.is_zero() for _ in range(multiplicity)]
    return sorted(real, key=arb.mid)[root.index]


def compile_balls(expr: sp.Basic, variables: Sequence[sp.Symbol] = (), estimate: bool = False) -> Evaluator:
    """Turn an expression into a function of one `arb` per variable, to be called inside `precision`.

    The result holds the value at every point of the box where that is real; NaN means "unknown". A relation gives
    True, False or None. With ``estimate``, numerical values enter with their estimated error instead of as NaN.

    >>> x = sp.Symbol("x")
    >>> with on.precision(64):
    ...     compile_balls(x**2 + sp.sqrt(x + 1), [x])(arb(0, 1)) < 3
    True
    """
    return _compiled(expr if isinstance(expr, sp.Basic) else sp.Rational(expr), tuple(variables), estimate)


_compiled = lru_cache(maxsize=1024, typed=True)(Program)


def to_ball(value: sp.Expr) -> arb:
    """A ball around a symbol-free value, at the current precision."""
    return compile_balls(value)()


def to_rational(point: arb) -> sp.Rational:
    """The exact value of a ball of radius zero, such as ``ball.mid()`` or ``ball.lower()``."""
    return as_sympy(point.fmpq())
