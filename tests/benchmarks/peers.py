"""Workloads on finite frames, in the form that each float library takes."""

import random
from dataclasses import dataclass

import evidencelib
import pybelief
import pyds
from evtools.dsvector import DSVector

import symbelief as sb


def labels_of(size):
    return [f"h{i}" for i in range(size)]


def random_weights(rng, labels, count, draw=None):
    """Integer weights up to 1,000, or whatever ``draw`` gives, on distinct non-empty sets."""
    masks = rng.sample(range(1, 1 << len(labels)), count)
    return {
        frozenset(label for i, label in enumerate(labels) if mask >> i & 1): draw() if draw else rng.randint(1, 1000)
        for mask in masks
    }


def as_floats(weights):
    total = sum(weights.values())
    return {subset: weight / total for subset, weight in weights.items()}


BUILDERS = {
    "pybelief": lambda labels, table: pybelief.MassFunction(labels, named_focal_elements=table),
    "pyds": lambda labels, table: pyds.MassFunction(table),
    "evtools": DSVector.from_sparse,
}


@dataclass
class Sources:
    """The same sources for every library: ``sources["pyds"]`` is a list of its mass functions."""

    labels: list
    tables: list

    @classmethod
    def random(cls, size, focal_sets, count=2, floats=False):
        rng, labels = random.Random(size), labels_of(size)
        tables = [random_weights(rng, labels, focal_sets, rng.random if floats else None) for _ in range(count)]
        return cls(labels, [as_floats(table) for table in tables] if floats else tables)

    def __getitem__(self, library):
        if library == "symbelief":
            frame = sb.Frame(self.labels)
            return [sb.Mass(frame, table, normalize=True) for table in self.tables]
        if library == "evidencelib":
            frame = evidencelib.Frame.dst(self.labels)
            return [frame.mass({"|".join(a): mass for a, mass in as_floats(t).items()}) for t in self.tables]
        return [BUILDERS[library](self.labels, as_floats(table)) for table in self.tables]
