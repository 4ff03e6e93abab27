"""Close in on the one sign change of a function on balls."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from flint import arb, ctx

from symbelief.exact.ball_functions import ONE, UNKNOWN, ZERO

Function = Callable[[arb], arb]


def find_root(f: Function, lo: arb, hi: arb) -> arb:
    """A ball on whose two sides ``f`` has proved, opposite signs; NaN if none is found. The ends may be infinite."""
    if lo.is_finite() and hi.is_finite() and lo.overlaps(hi):
        return lo.union(hi)
    if not lo < hi:
        return UNKNOWN
    seen: dict[bool, tuple[arb, arb]] = {}
    for point in _probes(lo, hi):
        value = f(point)
        if not value.contains(0):
            seen[value > 0] = point, value
        if len(seen) == 2:
            root = _Bracket(f, *sorted(seen.values(), key=lambda pair: pair[0])).close()
            return root if f(root).is_finite() else UNKNOWN  # a pole changes sign too
    return _root_at_end(f, lo, hi)


def _probes(lo: arb, hi: arb) -> Iterator[arb]:
    """The ends, the middle, and then points ever nearer to the ends, where ``f`` may be undefined."""
    left, right = (lo.upper() if lo.is_finite() else None), (hi.lower() if hi.is_finite() else None)
    yield from (end for end in (left, right) if end is not None)
    width = ONE if left is None or right is None else right - left
    for depth in (2**k for k in range(21)):
        near, far = width * arb(2) ** -depth, arb(2) ** min(depth, 4096)
        yield (left + near).upper() if left is not None else (hi.min(ZERO) - far).mid()
        yield (right - near).lower() if right is not None else (lo.max(ZERO) + far).mid()


def _root_at_end(f: Function, lo: arb, hi: arb) -> arb:
    """With no sign change inside, the root can only be an end at which ``f`` vanishes."""
    values = [(end, f(end), inward) for end, inward in ((lo, 1), (hi, -1)) if end.is_finite()]
    ends = [(end, value, inward) for end, value, inward in values if value.is_finite() and value.contains(0)]
    if len(ends) != 1:
        return UNKNOWN
    end, value, inward = ends[0]
    if value.is_zero():
        return end
    for depth in range(ctx.prec, 0, -4):
        point = end + inward * (abs(end) + 1) * arb(2) ** -depth
        if lo < point < hi and not f(point).contains(0):
            return end.union(point)
    return UNKNOWN


class _Bracket:
    """Secant steps through the two best points, with bisection whenever they stop shrinking (Brent's safeguard)."""

    def __init__(self, f: Function, left: tuple[arb, arb], right: tuple[arb, arb]) -> None:
        self.f = f
        self.a, self.b = left[0], right[0]
        self.rising = right[1] > 0
        self.best = sorted([left, right], key=_residual)
        self.epsilon = arb(2) ** (4 - ctx.prec)
        self.halvings_of_zero = 1

    def close(self) -> arb:
        steps = [arb.pos_inf()] * 2
        for _ in range(6 * ctx.prec + 200):
            if self.b - self.a < 4 * self.epsilon * abs(self.b):
                break
            point = self._secant()
            if not (self.a < point < self.b and 2 * abs(point - self.best[0][0]) < steps[0]):
                point = self._middle()
            steps = [steps[1], abs(point - self.best[0][0])]
            if not self._probe(point) and self._surround(point):
                break
        return self.a.union(self.b)

    def _secant(self) -> arb:
        (x, fx), (y, fy) = self.best
        step = (fx.mid() * (y - x) / (fx.mid() - fy.mid())).mid()
        least = self.epsilon * abs(x)
        if abs(step) < least:  # step across the root, so that the bracket closes from both sides
            step = least if x <= self.a else -least
        return (x + step).mid()

    def _middle(self) -> arb:
        """Bisect the exponent while the ends differ in scale, then the digits."""
        a, b = self.a, self.b
        if a < 0 < b:
            return ZERO
        if a.is_zero() or b.is_zero():
            self.halvings_of_zero = min(2 * self.halvings_of_zero, 2**24)
            return ((a + b) * arb(2) ** -(self.halvings_of_zero // 2)).mid()
        return (a.sgn() * (a * b).sqrt() if a / b > 4 or b / a > 4 else (a + b) / 2).mid()

    def _probe(self, point: arb) -> bool:
        """Move an end to the point. False if the sign there is unknown."""
        value = self.f(point)
        if value.is_zero():
            self.a = self.b = point
        if value.contains(0):
            return False
        if (value > 0) == self.rising:
            self.b = point
        else:
            self.a = point
        self.best = sorted([(point, value), *self.best], key=_residual)[:2]
        return True

    def _surround(self, point: arb) -> bool:
        """Step away from a point of unknown sign until signs are known. True if the root is then next to it."""
        gap = self.epsilon * (self.b - self.a if point.is_zero() else abs(point))
        while self.a < point < self.b:
            sides = [side for side in ((point - gap).mid(), (point + gap).mid()) if self.a < side < self.b]
            if not sides or all(self.a < side < self.b and self._probe(side) for side in sides):
                break
            gap *= 32
        return bool(self.a <= point <= self.b)


def _residual(pair: tuple[arb, arb]) -> arb:
    return abs(pair[1].mid())
