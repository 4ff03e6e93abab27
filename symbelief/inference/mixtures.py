"""Mixtures with soft labels, by evidential EM."""

from collections.abc import Hashable, Sequence
from typing import Any

import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.exact.budget import budget
from symbelief.exact.conditions import Substitution
from symbelief.inference.em import Steps, each_observation
from symbelief.inference.iteration import Arithmetic, LocalFit, Numbers, climb, dot
from symbelief.models import Categorical, ExponentialFamily, Normal, Uncertain
from symbelief.models.rough import is_inside, overridden, rough_statistic, starting_point
from symbelief.models.sample import Sample, is_sequence
from symbelief.models.tables import check_aligned, in_label_order

LEAN = 10  # how strongly unlabelled observations start in the class of their rank


def evidential_mixture(
    values: Any,
    labels: Any,
    classes: Sequence[Hashable],
    model: ExponentialFamily | None = None,
    start: Any = None,
    *,
    steps: int | None = None,
    digits: int | None = 20,
) -> LocalFit:
    """Fit a mixture with one component of ``model`` (by default Normal, in mu and v) for each of the ``classes``.

    A label is a class, a set of classes, a contour, a `Mass`, an `Uncertain`, or ``...`` if unknown. Values may be
    uncertain too. Class a gets the weight pi_a and the parameters mu_a, v_a. The options are those of `evidential_em`.

    >>> fit = evidential_mixture([0, 2, 5, 9], ["a", "a", "b", "b"], ["a", "b"])
    >>> fit["pi_a"], fit["mu_b"], fit["v_b"]
    (1/2, 7, 4)
    """
    check_aligned(values, labels)
    arithmetic, chooser = Arithmetic(digits, steps), Categorical(classes)
    model = Normal(sp.Symbol("mu"), variance=sp.Symbol("v")) if model is None else model
    with budget(), arithmetic.working():
        family, samples = Steps(model, arithmetic), each_observation(model, values)
        contours = _contours(chooser, labels)
        if len(contours) != len(samples) or not all(sample.size != 0 or sample.uncertain for sample in samples):
            raise InvalidInput("give one label for each value, and leave out the values that are wholly unknown")
        names = [[sp.Symbol(f"{x}_{label}") for x in ("pi", *model.parameters)] for label in chooser.labels]
        expectations = [family.expectations(sample)[0][1] for sample in samples]
        plausibilities = [list(map(arithmetic.number, contour)) for contour in contours]

        def update(parameters: Numbers) -> tuple[Numbers, Any]:
            components = [parameters[i : i + len(names[0])] for i in range(0, len(parameters), len(names[0]))]
            found = [[expected(*own) for _, *own in components] for expected in expectations]
            joint = [
                [pl * component[0] * row[0] for pl, component, row in zip(contour, components, rows, strict=True)]
                for contour, rows in zip(plausibilities, found, strict=True)
            ]
            totals, following = [sum(row) for row in joint], []
            for k in range(len(components)):
                shares = [row[k] / total for row, total in zip(joint, totals, strict=True)]
                following += [sum(shares) / len(shares), *family.maximised(shares, [rows[k][1:] for rows in found])]
            return following, sum(map(arithmetic.log, totals))

        def allowed(point: Substitution) -> bool:
            weights = [point[weight] for weight, *_ in names]
            parts = [dict(zip(model.parameters, map(point.get, own), strict=True)) for _, *own in names]
            return (
                sum(weights) == 1
                and all(w.is_positive is not False for w in weights)
                and all(is_inside(model, p) for p in parts)
            )

        first = dict(zip(sp.flatten(names), _rough_fit(model, samples, contours), strict=True))
        return climb(update, overridden(first, start, allowed), arithmetic)


def _contours(chooser: Categorical, labels: Any) -> list[list[sp.Expr]]:
    """The plausibility of each class for each observation. A row of numbers gives them in the order of the classes."""
    labels = in_label_order(labels, chooser.labels) if hasattr(labels, "columns") else labels
    rows = labels.to_numpy() if hasattr(labels, "to_numpy") else labels
    if not is_sequence(rows):
        raise InvalidInput(f"the labels are a list with one entry for each value, not {rows!r:.60}")
    count, soft = len(chooser.labels), []
    for row in rows:
        listed = is_sequence(row) and not isinstance(row, set | frozenset | tuple) and not hasattr(row, "items")
        if listed and len(row) != count:
            raise InvalidInput(f"a row of plausibilities needs {count} entries; write several classes as a set")
        if listed:  # pandas.get_dummies gives truth values
            row = dict(zip(chooser.labels, (int(x) if "bool" in type(x).__name__ else x for x in row), strict=True))
        soft.append(Uncertain(row) if isinstance(row, dict) else row)
    contours = []
    for sample in each_observation(chooser, soft):
        unknown = [sp.S.One] * count if sample.size == 0 else list(sample.total)
        contours.append(
            [sample.uncertain[0][0].plausibility(x) for x in chooser.labels] if sample.uncertain else unknown
        )
    for label, column in zip(chooser.labels, zip(*contours, strict=True), strict=False):
        if not any(pl != 0 for pl in column):
            raise InvalidInput(f"no observation can belong to {label!r}; drop that class")
    return contours


def _rough_fit(model: ExponentialFamily, samples: list[Sample], contours: list[list[sp.Expr]]) -> list[sp.Expr]:
    """One M step with the labels as memberships. Classes that they do not tell apart are parted by rank."""
    if not samples:
        raise InvalidInput("there is nothing to fit; give at least one observation")
    overall = starting_point(model, model.read(samples))
    usual = tuple(part.xreplace(overall) for part in model.mean_statistic)
    statistics = [rough_statistic(model, sample) or usual for sample in samples]
    count, shares = len(contours[0]), [list(contour) for contour in contours]
    if len(set(zip(*contours, strict=True))) < count:
        ranked = sorted(range(len(samples)), key=lambda i: sp.default_sort_key(statistics[i][0]))
        for rank, i in enumerate(ranked):
            shares[i][rank * count // len(samples)] *= LEAN
    found = []
    for column in zip(*([pl / sum(row) for pl in row] for row in shares), strict=True):
        fitted = model.parameters_for(tuple(dot(column, part) / sum(column) for part in zip(*statistics, strict=True)))
        found += [sum(column) / len(column), *(fitted if fitted and is_inside(model, fitted) else overall).values()]
    return found
