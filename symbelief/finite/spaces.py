"""Moving weights between frames. A map is a list that holds, for each label, the mask of its image."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any

from symbelief.errors import InvalidInput
from symbelief.finite.frame import Frame, positions
from symbelief.finite.reading import by_mask

Variables = Sequence[Frame]


def extension(few: Variables, many: Variables) -> list[int]:
    """The vacuous extension from the product of a few variables to that of more."""
    return preimages(projection(many, few), prod(map(len, few)))


def projection(many: Variables, few: Variables) -> list[int]:
    if missing := [variable for variable in few if variable not in many]:
        raise InvalidInput(
            f"{missing[0]!r:.200} is not among the variables of {' * '.join(map(repr, many)):.400}; "
            "extend goes to a product of more variables, and marginal to one of fewer"
        )
    places = [many.index(variable) for variable in few]
    bits = {point: 1 << position for position, point in enumerate(product(*few))}
    return [bits[tuple([point[place] for place in places])] for point in product(*many)]


def preimages(images: Sequence[int], labels: int) -> list[int]:
    """The map in the other direction: for each of the labels that can be reached, those that reach it."""
    inverse = [0] * labels
    for position, image in enumerate(images):
        for target in positions(image):
            inverse[target] |= 1 << position
    return inverse


def read_map(source: Frame, target: Frame, mapping: Any) -> list[int]:
    """From a mapping or a function that gives an event of the target for each label of the source."""
    if callable(mapping):
        return [target.mask(mapping(label)) for label in source]
    images = by_mask(mapping, source.bit, "the map")
    if missing := [label for label in source if source.bit(label) not in images]:
        raise InvalidInput(f"the map gives no image for {missing[0]!r}; give one for every label")
    return [target.mask(images[source.bit(label)]) for label in source]


def read_partition(coarse: Frame, fine: Frame, mapping: Any) -> list[int]:
    """Like `read_map`, for images that must be a partition of the finer frame."""
    blocks, covered = read_map(coarse, fine, mapping), 0
    problem = "the refinement is not a partition: {}; put each finer label in exactly one block, or use image"
    for label, block in zip(coarse, blocks, strict=True):
        if not block:
            raise InvalidInput(problem.format(f"the block of {label!r} is empty"))
        if block & covered:
            raise InvalidInput(problem.format(f"{fine.members(block & covered)[0]!r} is in two blocks"))
        covered |= block
    if covered != fine.whole:
        raise InvalidInput(problem.format(f"{fine.members(fine.whole ^ covered)[0]!r} is in no block"))
    return blocks
