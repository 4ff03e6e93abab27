"""Why a row got its set of classes."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import permutations

import sympy as sp

from symbelief.classify.evidence import Evidence
from symbelief.notation.display import Display, Displayable, Label, Labels, Name, Table


@dataclass(frozen=True, repr=False)
class Explanation(Displayable):
    """The exact reasons for one row's prediction."""

    classes: tuple[Hashable, ...]
    """Those that are not dominated."""
    bounds: dict[tuple[str, Hashable], tuple[sp.Expr, sp.Expr]]
    """The lower and upper predictive, by attribute and class. Under "class" stand those of the classes themselves."""
    margins: dict[tuple[Hashable, Hashable], sp.Expr]
    """For each pair of classes, a number that is positive exactly if the first dominates the second."""

    def __hash__(self) -> int:
        return hash(frozenset(self.margins.items()))

    def __repr__(self) -> str:
        return str(self)

    def _display_(self) -> Display:
        header = ("Attribute", "Class", Name("P", mark="lower"), Name("P", mark="upper"))
        bounds = Table(header, [(name, Label(label), *pair) for (name, label), pair in self.bounds.items()])
        margins = [(Label(first), Label(second), margin) for (first, second), margin in self.margins.items()]
        return Display(bounds, Table(("Class", "Against", "Margin"), margins), ("Undominated: ", Labels(self.classes)))


def explain(evidence: Evidence, classes: list[Hashable], kept: list[bool]) -> Explanation:
    """The explanation of the first row."""
    bounds, s = {}, evidence.s
    for i, label in enumerate(classes):
        counts = evidence.class_counts(i, i)
        bounds["class", label] = counts.lower(s), counts.upper(s)
    for cells in evidence.discrete:
        for i, label in enumerate(classes):
            if options := cells.options(0, i, i):
                bounds[cells.name, label] = (
                    min(each.lower(s) for each in options),
                    max(each.upper(s) for each in options),
                )
    for family in (each for each in evidence.continuous if each.present[0]):
        bounds |= {(family.name, label): family.bounds(0, i) for i, label in enumerate(classes)}
    pairs = permutations(range(len(classes)), 2)
    margins = {(classes[a], classes[b]): evidence.contest(0, a, b).margin() for a, b in pairs}
    return Explanation(tuple(label for label, keep in zip(classes, kept, strict=True) if keep), bounds, margins)
