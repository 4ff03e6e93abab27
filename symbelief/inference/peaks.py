"""The top of a long product, as an implicit number that is found by climbing."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from typing import Any

import sympy as sp
from flint import arb, arb_mat, ctx

from symbelief.exact.ball_functions import UNKNOWN, precision
from symbelief.exact.balls import Evaluator, compile_balls, to_ball, to_rational
from symbelief.exact.implicit_number import ImplicitNumber
from symbelief.exact.powers import substitute

MAX_NEWTON_STEPS = 80
SPARE_BITS = (28, 92, 220, 1024, 16384)  # far in a tail, the probability of an interval cancels
DAMPINGS = (0, *(8.0**k for k in range(-2, 24)))
MAX_CLIMBS = 3
MAX_STEP_LENGTH = 3  # on a logarithmic axis

Point = Sequence[arb]


class Hill:
    """The logarithm of a positive function. Each range is stretched to the whole line; one of no width is held.

    A range that is the whole line already is measured in ``unit``.
    """

    def __init__(self, f: sp.Expr, limits: Sequence[sp.Tuple], unit: sp.Expr) -> None:
        self.curve, self.limits = _compiled(f, tuple(x for x, _, _ in limits)), limits
        self.unit, self.spare = unit, 0
        self.moving = [i for i, (_, lo, hi) in enumerate(limits) if lo != hi]

    def place(self, point: Point) -> list[arb]:
        return [_squeezed(u, lo, hi, self.unit) for u, (_, lo, hi) in zip(point, self.limits, strict=True)]

    def height(self, point: Point, bits: int, spares: Sequence[int] = SPARE_BITS) -> arb:
        for spare in [spare for spare in spares if spare >= self.spare] or spares[-1:]:
            with precision(bits + spare):
                value = self.curve(*self.place(point))
                height = value.log()
            if value.rel_accuracy_bits() >= bits:
                self.spare = min(spare, SPARE_BITS[2])  # the next point is close by
                break
        return height

    def climb(self, point: Point, bits: int) -> tuple[list[arb], bool]:
        """Newton's method, damped until each step gains. Also whether it came to rest on a rounded top.

        It ends with a step below 2**-bits, after which about twice as many bits are right.
        """
        gap, fine, last = arb(2) ** -bits, 3 * bits + 10, arb.pos_inf()
        with precision(2 * fine):
            here = self.height(point, fine)
            for _ in range(MAX_NEWTON_STEPS if self.moving else 0):
                slope, bend = self._shape(point, here, gap, fine)
                for damping in DAMPINGS:
                    step = _step(slope, bend, damping)
                    if step and (length := sum(map(abs, step))) < gap:
                        rounded = damping == 0 and 16 * length < last  # on a flat top the steps shrink slowly
                        return self.moved(point, dict(zip(self.moving, step, strict=True))), rounded
                    if step and not self._leaps(step):
                        following = self.moved(point, dict(zip(self.moving, step, strict=True)))
                        if (there := self.height(following, fine)) > here:
                            break
                else:
                    break
                point, here, last = following, there, length
        return list(point), not self.moving

    def rank(self, point: Point, thorough: bool = False) -> float:
        """The height, roughly; -inf where it is lost in rounding, which only a ``thorough`` look goes beyond."""
        height = self.height(point, 40, SPARE_BITS if thorough else [60])
        return float(height) if height.is_finite() and height.rad() < 2**-32 else -math.inf

    def crests(self, points: Sequence[Point]) -> list[Point]:
        """The best few of the points in a row that are as high as their neighbours."""
        ranks = [self.rank(point) for point in points] if points[1:] else [0.0]
        high = [i for i, rank in enumerate(ranks) if rank == max(ranks[max(i - 1, 0) : i + 2])]
        return [points[i] for i in sorted(high, key=lambda i: -ranks[i])[:MAX_CLIMBS] if ranks[i] > -math.inf] or [
            points[0]
        ]

    def coordinates(self, axis: int, values: Iterable[sp.Expr]) -> list[float]:
        """Where on an axis those of the values lie that are strictly inside its range."""
        _, lo, hi = self.limits[axis]
        return [stretched(x, lo, hi, self.unit) for x in values if lo < x < hi]

    def moved(self, point: Point, shifts: dict[int, arb]) -> list[arb]:
        return [(u + shifts.get(i, 0)).mid() for i, u in enumerate(point)]

    def _leaps(self, step: Point) -> bool:
        return any(
            abs(part) > MAX_STEP_LENGTH and self.limits[i][1].is_finite
            for i, part in zip(self.moving, step, strict=True)
        )

    def _shape(self, point: Point, here: arb, gap: arb, bits: int) -> tuple[list[arb], arb_mat]:
        """The gradient and minus the Hessian, by differences."""

        def rise(by: arb, *axes: int) -> arb:
            return (self.height(self.moved(point, {self.moving[i]: by for i in axes}), bits) - here).mid()

        axes = range(len(self.moving))
        ups, downs = ([rise(way * gap, i) for i in axes] for way in (1, -1))
        bend = arb_mat(len(axes), len(axes))
        for i in axes:
            bend[i, i] = -(ups[i] + downs[i]) / gap**2
        for i, j in combinations(axes, 2):
            bend[i, j] = bend[j, i] = (ups[i] + ups[j] - rise(gap, i, j)) / gap**2
        return [(up - down) / (2 * gap) for up, down in zip(ups, downs, strict=True)], bend


def _step(slope: Point, bend: arb_mat, damping: float) -> list[arb] | None:
    """Marquardt's step; None if the damping is too slight to make the surface curve downwards."""
    rows, size = bend.tolist(), len(slope)
    for i, row in enumerate(rows):
        row[i] += damping * (abs(row[i]) or abs(slope[i]))
    if not all(arb_mat([row[:k] for row in rows[:k]]).det() > 0 for k in range(1, size + 1)):
        return None
    return [part.mid() for part in arb_mat(rows).solve(arb_mat(size, 1, slope), nonstop=True).entries()]


def _squeezed(u: arb, lo: sp.Expr, hi: sp.Expr, unit: sp.Expr) -> arb:
    if lo == hi or lo is -sp.oo:
        return u * to_ball(unit) if lo is -sp.oo else to_ball(lo)
    return to_ball(lo) + (u.exp() if hi is sp.oo else to_ball(hi - lo) / (1 + (-u).exp()))


def stretched(x: sp.Expr, lo: sp.Expr, hi: sp.Expr, unit: sp.Expr) -> float:
    """The coordinate on a `Hill` of a value strictly inside a range."""
    return float(x / unit) if lo is -sp.oo else math.log((x - lo) / (1 if hi is sp.oo else hi - x))


def as_starts(points: Iterable[Point]) -> sp.Tuple:
    return sp.Tuple(*(sp.Tuple(*map(to_rational, point)) for point in points))


@lru_cache(maxsize=16)
def _compiled(f: sp.Expr, variables: tuple[sp.Symbol, ...]) -> Evaluator:
    return compile_balls(f, variables)


@lru_cache(maxsize=256)
def _top(
    f: sp.Expr, limits: tuple[sp.Tuple, ...], unit: sp.Expr, starts: sp.Tuple, bits: int
) -> tuple[Hill, list[arb], bool]:
    """The precision doubles on the way, so that most steps are cheap."""
    if bits > 100:
        hill, point, _ = _top(f, limits, unit, starts, bits // 2 + 12)
        return hill, *hill.climb(point, bits // 2 + 4)
    with precision(128):
        hill, points = Hill(f, limits, unit), [[to_ball(u).mid() for u in start] for start in starts]
    tops = [hill.climb(point, bits // 2 + 4) for point in hill.crests(points)]
    return hill, *(max(tops, key=lambda top: hill.rank(top[0], thorough=True)) if tops[1:] else tops[0])


class Peak(ImplicitNumber):
    """``(f, *ranges, unit, starts, axis, proved)``: one coordinate of the place where a positive f is highest.

    ``starts`` lie on the `Hill` below it. Unless f is ``proved`` to rise and then fall, the number is numerical.
    """

    operator = "argmax"
    is_real = True

    @property
    def is_Atom(self) -> bool:
        """SymPy would otherwise multiply out the product in the definition."""
        return self.is_number

    @property
    def certified(self) -> bool:
        return bool(self.args[-1])

    @property
    def unit(self) -> sp.Expr:
        return self.args[-4]

    def _ball_(self) -> arb:
        """A point that is higher than its two neighbours proves that the one peak lies between them."""
        bits = ctx.prec
        hill, point, rests = _top(self.args[0], self.limits, *self.args[-4:-2], bits)
        gap = arb(2) ** -bits
        with precision(4 * bits):
            if self.certified:
                left, here, right = (hill.height([point[0] + k * gap], 2 * bits + 24) for k in (-1, 0, 1))
                rests = left < here > right
            return self._read(hill, [arb(u, gap) for u in point], rests, bits)

    def _read(self, hill: Hill, box: Point, rests: bool, bits: int) -> arb:
        return hill.place(box)[self.args[-2]] if rests else UNKNOWN

    def _shown(self, printer: Any) -> tuple[str, str]:
        """The function with the held variables filled in, and the other variables."""
        f, *limits = self._shown_args()[:-4]
        held = {x: lo for x, lo, hi in limits if lo == hi}
        return printer._print(substitute(f, held)), ", ".join(printer._print(x) for x, _, _ in limits if x not in held)

    def _definition_text(self, printer: Any) -> str:
        return "{}({}, {})".format(self.operator, *self._shown(printer))

    def _definition_latex(self, printer: Any) -> str:
        f, variables = self._shown(printer)
        return rf"\operatorname*{{{self.operator}}}_{{{variables}}}\left({f}\right)"


class PeakValue(Peak):
    """The value of f there. Substituting the place would repeat the whole product in each of its factors."""

    operator = "max"
    is_positive = True

    def _read(self, hill: Hill, box: Point, rests: bool, bits: int) -> arb:
        if self.certified:
            return hill.height(box, bits // 2).exp() if rests else UNKNOWN
        # The climb may be heading for an edge of the space; the height has settled if going on adds nothing.
        point = [u.mid() for u in box]
        heights = [hill.height(each, bits) for each in ([point] if rests else [point, hill.climb(point, bits // 2)[0]])]
        return heights[0].union(heights[-1]).exp()
