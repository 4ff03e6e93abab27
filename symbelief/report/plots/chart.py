"""What a figure shows, as plain numbers and labels."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from symbelief.notation.display import Cell

Point = tuple[float, float]
Range = tuple[float, float]
# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes do the same for print.
COLOURS = ("0072B2", "D55E00", "009E73", "CC79A7", "E69F00", "56B4E9")
NEUTRAL = "555555"
DASHES = ("solid", "dashed", "dashdotted", "dotted")
TINT = 0.22  # the opacity of an area


@dataclass(frozen=True)
class Mark:
    """An area is tinted and has an edge; a band has none. Marks of one ``series`` share a colour, and None is grey."""

    kind: Literal["line", "guide", "area", "band", "solid", "dots"]
    points: tuple[Point, ...]
    series: int | None = None
    label: Cell = None
    dash: int = 0

    @property
    def is_filled(self) -> bool:
        return self.kind in ("area", "band", "solid")

    @property
    def colour(self) -> str:
        return NEUTRAL if self.series is None else COLOURS[self.series % len(COLOURS)]

    @property
    def dashes(self) -> str:
        return DASHES[self.dash % len(DASHES)]


@dataclass(frozen=True)
class Note:
    """A label on one side of a point."""

    point: Point
    label: Cell
    side: Literal["above", "below", "left", "right"] = "above"


@dataclass(frozen=True)
class Axis:
    label: Cell
    limits: Range
    ticks: tuple[tuple[float, Cell], ...] = ()

    @staticmethod
    def over(label: Cell, limits: Range, whole: bool = False, margin: float = 0) -> "Axis":
        """An axis with ticks at round numbers, or at ``whole`` ones. ``margin`` is the share added at either end."""
        lo, hi = limits if limits[0] < limits[1] else (limits[0] - 1, limits[1] + 1)
        lo, hi = lo - margin * (hi - lo), hi + margin * (hi - lo)
        power = math.floor(math.log10((hi - lo) / 6))
        steps = (Decimal(digit).scaleb(power).normalize() for digit in (1, 2, 5, 10, 20))
        step = next(step for step in steps if (hi - lo) / float(step) <= _room_for_ticks(hi, lo, step))
        step = max(step, Decimal(1)) if whole else step
        multiples = range(math.ceil(lo / float(step) - 1e-9), math.floor(hi / float(step) + 1e-9) + 1)
        return Axis(label, (lo, hi), tuple((float(k * step), _tick(k * step, step)) for k in multiples))


def _room_for_ticks(hi: float, lo: float, step: Decimal) -> int:
    longest = max(len(_tick(round(end / float(step)) * step, step)) for end in (lo, lo + float(step), hi))
    return 7 if longest < 6 else 5 if longest < 7 else 4


def _tick(value: Decimal, step: Decimal) -> str:
    """All ticks of an axis have a power of ten, or none has."""
    style = "f" if -6 < step.adjusted() < 7 or not value else "e"
    return format(value.normalize(), style).replace("+", "").replace("-", "−")


@dataclass(frozen=True)
class Chart:
    """``aspect`` is the height over the width. A chart that is not ``framed`` shows no axes."""

    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    notes: tuple[Note, ...] = ()
    aspect: float = 0.62
    framed: bool = True


def rectangle(across: Range, up: Range) -> tuple[Point, ...]:
    return (across[0], up[0]), (across[1], up[0]), (across[1], up[1]), (across[0], up[1])


def extent(points: list[Point]) -> tuple[Range, Range]:
    across, up = zip(*points, strict=True)
    return (min(across), max(across)), (min(up), max(up))
