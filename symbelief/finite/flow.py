"""Spreading the weights of sets over their labels: a maximum flow, in exact integers."""

from collections.abc import Mapping, Sequence

from symbelief.finite.frame import positions

Arrival = tuple[int, int | None]  # the set that sends weight to a label, and the label from which it takes that back


def overloaded(supply: Mapping[int, int], capacity: Sequence[int]) -> int | None:
    """The set of labels whose subsets have most weight in excess of its capacity, or None if all weight fits."""
    room = list(capacity)
    sent: list[dict[int, int]] = [{} for _ in room]
    full = None
    for mask, left in supply.items():
        while left:
            label, arrivals = _find_room(mask, room, sent, full or 0)
            if label is None:
                full = (full or 0) | sum(1 << each for each in arrivals)
                break
            left -= _push(left, label, arrivals, room, sent)
    return full


def _find_room(
    mask: int, room: list[int], sent: list[dict[int, int]], seen: int
) -> tuple[int | None, dict[int, Arrival]]:
    """Search breadth first, through the sets that could send their weight elsewhere."""
    arrivals: dict[int, Arrival] = {}
    queue: list[Arrival] = [(mask, None)]
    for sender, previous in queue:
        for label in positions(sender & ~seen):
            arrivals[label] = sender, previous
            if room[label]:
                return label, arrivals
            queue += [(other, label) for other, amount in sent[label].items() if amount]
        seen |= sender
    return None, arrivals


def _push(most: int, end: int, arrivals: dict[int, Arrival], room: list[int], sent: list[dict[int, int]]) -> int:
    path = [(end, *arrivals[end])]
    while (label := path[-1][2]) is not None:
        path.append((label, *arrivals[label]))
    amount = min(most, room[end], *(sent[previous][sender] for _, sender, previous in path if previous is not None))
    room[end] -= amount
    for label, sender, previous in path:
        sent[label][sender] = sent[label].get(sender, 0) + amount
        if previous is not None:
            sent[previous][sender] -= amount
    return amount
