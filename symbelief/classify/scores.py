"""Scores for predictions that are sets of classes."""

from functools import partial
from typing import Any

import numpy as np
import sympy as sp

from symbelief.errors import InvalidInput
from symbelief.models.tables import in_label_order

NAMES = ("determinacy", "single_accuracy", "set_accuracy", "set_size", "discounted_accuracy", "u65", "u80")


def set_scores(y: Any, sets: Any, classes: Any) -> dict[str, sp.Rational | None]:
    """The exact scores of the sets from ``predict_set``. One that averages over no rows is None.

    >>> scores = set_scores(["a", "b"], [[True, False], [True, True]], ["a", "b"])
    >>> scores["determinacy"], scores["u65"]
    (1/2, 33/40)
    """
    sets = np.asarray(in_label_order(sets, list(classes)))
    if not np.isin(sets, (0, 1)).all():
        raise InvalidInput("sets must be true or false for each class, as from predict_set; these are not")
    sets, truth = sets.astype(bool), np.asarray(y, object).reshape(-1, 1) == np.asarray(classes, object)
    if sets.shape != truth.shape or not sets.size or not sets.any(axis=1).all():
        raise InvalidInput(f"sets must have the shape {truth.shape}, rows by classes, with a class in every row")
    if not truth.any():
        raise InvalidInput(f"no label in y is among the classes {list(classes)}; check their type")
    sizes, right = sets.sum(axis=1), (sets & truth).any(axis=1)
    hits = [(sp.Rational(1, size), int(count)) for size, count in enumerate(np.bincount(sizes[right])) if count]
    share, square = (sp.Add(*(count * part**k for part, count in hits)) / len(sets) for k in (1, 2))
    values = (
        _mean(sizes == 1),
        _mean(right[sizes == 1]),
        _mean(right[sizes > 1]),
        _mean(sizes),
        share,
        (8 * share - 3 * square) / 5,
        (11 * share - 6 * square) / 5,
    )
    return dict(zip(NAMES, values, strict=True))


def _mean(values: np.ndarray) -> sp.Rational | None:
    return sp.Rational(int(values.sum()), len(values)) if len(values) else None


def predict_set(estimator: Any, X: Any) -> np.ndarray:
    """``predict_set`` of the classifier, also from inside a pipeline or a fitted search."""
    if hasattr(estimator, "best_estimator_"):
        return predict_set(estimator.best_estimator_, X)
    if hasattr(estimator, "steps"):
        return predict_set(estimator[-1], estimator[:-1].transform(X) if len(estimator) > 1 else X)
    return estimator.predict_set(X)


def _score(name: str, estimator: Any, X: Any, y: Any) -> float:
    if (value := set_scores(y, predict_set(estimator, X), estimator.classes_)[name]) is None:
        raise InvalidInput(f"{name} averages over no rows here; use u65, which every prediction counts towards")
    return float(value)


scorers = {name: partial(_score, name) for name in NAMES}
"""Each score as a scikit-learn scorer, for ``scoring=``."""
