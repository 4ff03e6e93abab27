"""Level curves of a function that is known on a grid."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product

from symbelief.report.plots.chart import Point

Edge = tuple[Point, Point]


def level_curves(
    across: Sequence[float], up: Sequence[float], values: Mapping[Point, float], level: float
) -> Iterator[tuple[Point, ...]]:
    """Each cell is cut into two triangles, on which the function is taken to be linear. A loop ends where it began."""
    neighbours: dict[Edge, list[Edge]] = defaultdict(list)
    for (left, right), (low, high) in product(pairwise(across), pairwise(up)):
        for corners in (((left, low), (right, low), (right, high)), ((left, low), (left, high), (right, high))):
            crossed = [(a, b) for a, b in product(corners, repeat=2) if values[a] < level <= values[b]]
            for edge, other in zip(crossed, reversed(crossed), strict=True):
                neighbours[edge].append(other)

    def crossing(edge: Edge) -> Point:
        below, above = edge
        share = (level - values[below]) / (values[above] - values[below])
        return below[0] + share * (above[0] - below[0]), below[1] + share * (above[1] - below[1])

    # Curves that leave the grid come first, so that each is followed from one of its ends.
    for start in sorted(neighbours, key=lambda edge: len(neighbours[edge])):
        path = [start]
        while neighbours[path[-1]]:
            path.append(neighbours[path[-1]].pop())
            neighbours[path[-1]].remove(path[-2])
        if len(path) > 1:
            yield tuple(map(crossing, path))
