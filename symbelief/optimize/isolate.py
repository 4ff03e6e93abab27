"""Cut an interval into parts on which interval arithmetic proves a function to have one sign, or to be monotone."""

from typing import NamedTuple

import sympy as sp
from flint import arb

from symbelief.exact.ball_functions import precision
from symbelief.exact.balls import compile_balls, to_ball, to_rational
from symbelief.optimize.ranges import BITS, Range, around, compile_ranges, range_of
from symbelief.optimize.slopes import MANY_TERMS, derivative, log_derivative
from symbelief.optimize.spans import Span, joined

MAX_OPEN_BOXES = 300
NARROWEST, FARTHEST = 2.0**-50, 2.0**60


class Behaviour(NamedTuple):
    """What was proved on a part: its sign, or else its direction, or else nothing."""

    sign: int | None = None
    direction: int | None = None


def isolate(g: sp.Expr, x: sp.Symbol, span: Span) -> list[tuple[Span, Behaviour]]:
    """Open parts of an open span, in order. g is smooth on the span, and not zero at the points between the parts."""
    search, done = _Search(g, x), []
    with precision(BITS):
        start, end = to_ball(span.lo), to_ball(span.hi)
        waiting = [(span, range_of(span.lo, span.hi)._replace(nonzero=0 in span[:2]))]
    while waiting:
        with precision(BITS):
            judged = [(part, box, search.behaviour(box)) for part, box in waiting]
            crowded = sum(behaviour == Behaviour() for *_, behaviour in judged) > MAX_OPEN_BOXES
            waiting = []
            for part, box, behaviour in judged:
                at = search.cut_point(box) if behaviour == Behaviour() and not crowded else None
                if at is None or not start < at < end:
                    done.append((box.lo, part, behaviour))
                else:
                    waiting.append((part._replace(hi=to_rational(at)), box._replace(hi=at)))
                    waiting.append((part._replace(lo=to_rational(at)), box._replace(lo=at)))
    return joined((part, behaviour) for _, part, behaviour in sorted(done, key=lambda entry: entry[0]))


def high_ground(f: sp.Expr, x: sp.Symbol, span: Span) -> list[Span]:
    """The span without the parts where f is proved to lie below a value that it takes."""
    with precision(BITS):
        boxes, values = [range_of(span.lo, span.hi)], []
        for _ in range(8):
            cuts = [(box, split_point(box, 0.4375)) for box in boxes]
            values += [compile_balls(f, [x])(at) for _, at in cuts]
            boxes = [half for box, at in cuts for half in (box._replace(hi=at), box._replace(lo=at))]
        best = max((value.lower() for value in values if value.is_finite()), default=None)
        if best is None:
            return [span]
    with precision(16):
        bar = to_rational((best - abs(best) / 1000).lower())
    parts = joined((part, behaviour.sign != -1) for part, behaviour in isolate(f - bar, x, span.interior()))
    kept = [part for part, may_be_high in parts if may_be_high]
    return [Span(lo, hi, span.left_open and lo == span.lo, span.right_open and hi == span.hi) for lo, hi, *_ in kept]


class _Search:
    def __init__(self, g: sp.Expr, x: sp.Symbol) -> None:
        self.g, self.x = g, x
        self.at_point = compile_balls(g, [x])
        self.over = compile_ranges(g, x)
        self.slope_over = compile_ranges(derivative(g, x), x)

    def behaviour(self, box: Range) -> Behaviour:
        values = self.over(box)
        if values.sign:
            return Behaviour(sign=values.sign)
        slope, ball = self.slope_over(box), box.ball()
        if ball.is_finite() and (sign := around(self.at_point(ball.mid()) + slope.ball() * (ball - ball.mid())).sign):
            return Behaviour(sign=sign)
        if slope.sign or (values.is_finite and box.is_finite):
            return Behaviour(direction=slope.sign)
        return Behaviour(sign=self.by_stirling(box) or (None if box.is_finite else self.by_dominance(box)))

    def by_dominance(self, tail: Range) -> int | None:
        """The sign of a term that outweighs the opposing terms where a tail starts, and gains on each from there."""
        x, terms = self.x, sp.Add.make_args(self.g)
        waves = [[wave for wave in sp.Mul.make_args(term) if isinstance(wave, sp.sin | sp.cos)] for term in terms]
        envelopes = [term / sp.Mul(*own) for term, own in zip(terms, waves, strict=True)]
        signs = [compile_ranges(envelope, x)(tail).sign for envelope in envelopes[:MANY_TERMS]]
        if len(terms) > MANY_TERMS or None in signs:
            return None
        start, outward = (tail.lo, 1) if tail.lo.is_finite() else (tail.hi, -1)
        sizes = [abs(compile_balls(envelope, [x])(start)) for envelope in envelopes]
        top = max(range(len(terms)), key=lambda i: sizes[i].mid())
        rivals = [i for i in range(len(terms)) if signs[i] != signs[top] or waves[i]]
        if not sizes[top] > sum(sizes[i] for i in rivals):
            return None
        gains = (sp.expand_mul(log_derivative(envelopes[top], x) - log_derivative(envelopes[i], x)) for i in rivals)
        return signs[top] if all(compile_ranges(gain, x)(tail).sign == outward for gain in gains) else None

    def by_stirling(self, box: Range) -> int | None:
        """digamma(z) is log(z) - u/z for some u between 1/2 and 1, and the logarithms often cancel."""
        x = self.x
        digammas = sp.ordered(part for part in self.g.atoms(sp.polygamma) if part.args[0] == 0)
        shares = {part: sp.Symbol(f"share_{index}") for index, part in enumerate(digammas)}
        if not shares or box.lo < 0:
            return None
        g = self.g.xreplace({part: sp.log(part.args[1]) - u / part.args[1] for part, u in shares.items()})
        logs = [part for part in g.atoms(sp.log) if x in part.free_symbols]
        apart = g.xreplace({part: sp.log(x) + sp.log(sp.expand_mul(part.args[0] / x)) for part in logs})
        over = compile_ranges(sp.expand_mul(apart), x, *shares.values())
        return over(box, *[Range(arb(0.5), arb(1))] * len(shares)).sign

    def cut_point(self, box: Range) -> arb | None:
        """A point near the middle where the function is proved not to vanish."""
        if box.lo > FARTHEST or box.hi < -FARTHEST or box.hi - box.lo < NARROWEST * min(abs(box.lo), abs(box.hi)):
            return None
        if box.hi - box.lo < NARROWEST:
            return None
        for share in (0.5, 0.4375, 0.53125):
            at = split_point(box, share)
            if around(self.at_point(at)).sign:
                return at
        return None


def split_point(box: Range, share: float = 0.5) -> arb:
    """An exact point inside a range. It doubles the distance covered when the range is infinite."""
    if box.is_finite:
        return (box.lo + (box.hi - box.lo) * share).mid()
    if box.lo.is_finite():
        return (box.lo + (abs(box.lo) + 1) * 2 * share).mid()
    return (box.hi - (abs(box.hi) + 1) * 2 * share).mid() if box.hi.is_finite() else arb(share - 0.5)
