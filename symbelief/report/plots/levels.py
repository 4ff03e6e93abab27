"""Level curves of a function of two variables."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise, product

from symbelief.report.plots.chart import Point

Edge = tuple[Point, Point]  # from below the level to above it
_HALVINGS = 7


def level_curves(
    f: Callable[[float, float], float], across: Sequence[float], up: Sequence[float], levels: Sequence[float]
) -> Iterator[list[tuple[Point, ...]]]:
    """The curves of each level in turn, found on a grid of triangles. A loop ends where it began."""
    values = {point: f(*point) for point in product(across, up)}
    triangles = [
        ((left, low), corner, (right, high))
        for (left, right), (low, high) in product(pairwise(across), pairwise(up))
        for corner in ((right, low), (left, high))
    ]
    for level in levels:
        yield [tuple(_crossing(f, edge, level) for edge in path) for path in _paths(triangles, values, level)]


def _paths(triangles: Sequence[Sequence[Point]], values: Mapping[Point, float], level: float) -> Iterator[list[Edge]]:
    neighbours: dict[Edge, list[Edge]] = defaultdict(list)
    for corners in triangles:
        crossed = [(a, b) for a, b in product(corners, repeat=2) if values[a] < level <= values[b]]
        for edge, other in zip(crossed, reversed(crossed), strict=True):
            neighbours[edge].append(other)
    # Curves that leave the grid come first, so that each is followed from one of its ends.
    for start in sorted(neighbours, key=lambda edge: len(neighbours[edge])):
        path = [start]
        while neighbours[path[-1]]:
            path.append(neighbours[path[-1]].pop())
            neighbours[path[-1]].remove(path[-2])
        if len(path) > 1:
            yield path


def _crossing(f: Callable[[float, float], float], edge: Edge, level: float) -> Point:
    """By bisection, which also finds a jump."""
    below, above = edge
    for _ in range(_HALVINGS):
        middle = (below[0] + above[0]) / 2, (below[1] + above[1]) / 2
        below, above = (middle, above) if f(*middle) < level else (below, middle)
    return middle
