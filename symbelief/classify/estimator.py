"""The naive credal classifier as a scikit-learn estimator."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
import sympy as sp
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from symbelief.classify import table
from symbelief.classify.continuous import Statistics
from symbelief.classify.discrete import DiscreteCells, Tally
from symbelief.classify.dominance import check_kind
from symbelief.classify.evidence import Evidence
from symbelief.classify.explanation import Explanation, explain
from symbelief.classify.sieve import undominated
from symbelief.errors import InvalidInput
from symbelief.exact.numbers import Number, number
from symbelief.imprecise import ImprecisePrior
from symbelief.models.data import is_missing

SMALLEST = 1e-50  # keeps s and epsilon well inside the range of floats


class NaiveCredalClassifier(ClassifierMixin, BaseEstimator):
    """A naive Bayes classifier under sets of priors, which returns every class that it cannot rule out.

    ``s`` is the strength of the priors, and ``dominance`` is "local" or "global". ``categorical_features`` is
    "from_dtype", "all", None, or the names, positions or mask of the discrete columns; the others are Normal, unless
    ``priors`` maps them to an `ImprecisePrior`. ``classes`` lists the labels, those without rows too. ``epsilon`` is
    the least prior mean of a value. ``missing`` is "ignore" or, for discrete columns, "conservative".

    >>> X, y = [["red"]] * 9 + [["blue"]] * 9, ["apple"] * 9 + ["plum"] * 9
    >>> NaiveCredalClassifier().fit(X, y).predict_set([["red"], ["green"]]).tolist()
    [[True, False], [True, True]]
    """

    classes_: np.ndarray
    class_count_: np.ndarray
    is_categorical_: np.ndarray
    attributes_: list[Any]

    def __init__(
        self,
        s: Number = 2,
        dominance: str = "local",
        categorical_features: Any = "from_dtype",
        classes: Any = None,
        epsilon: Number = 0,
        missing: str = "ignore",
        priors: Any = None,
    ) -> None:
        self.s, self.dominance, self.categorical_features, self.classes = s, dominance, categorical_features, classes
        self.epsilon, self.missing, self.priors = epsilon, missing, priors

    def fit(self, X: Any, y: Any) -> Self:
        return self._learn(X, y, self.classes, afresh=True)

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Add rows to the counts. The first call fixes the classes and the kind of each column."""
        return self._learn(X, y, self.classes if classes is None else classes, afresh=not hasattr(self, "attributes_"))

    def predict_set(self, X: Any) -> np.ndarray:
        """Whether each class is undominated: a Boolean array, rows by ``classes_``."""
        return undominated(self._evidence(X))

    def predict(self, X: Any) -> np.ndarray:
        """The class of each row's set that the central precise model finds most probable."""
        evidence = self._evidence(X)
        with np.errstate(all="ignore"):
            central = np.nan_to_num(evidence.central().T)
        return self.classes_[np.where(undominated(evidence), central, -np.inf).argmax(axis=1)]

    def explain(self, row: Any) -> Explanation:
        """The exact bounds and pairwise margins for one row: a sequence, a Series, or a table with one row."""
        if isinstance(row, Mapping) or np.isscalar(row):
            raise InvalidInput(f"explain takes a list, a Series or a table with one row, not {row!r:.60}")
        one_row = row if np.ndim(row) == 2 else row.to_frame().T if hasattr(row, "to_frame") else [list(row)]
        evidence = self._evidence(one_row)
        if evidence.rows != 1:
            raise InvalidInput(f"explain takes one row, not {evidence.rows}")
        return explain(evidence, self.classes_.tolist(), undominated(evidence)[0].tolist())

    def _learn(self, X: Any, y: Any, classes: Any, afresh: bool) -> Self:
        self._settings()
        columns = table.split(X)
        validate_data(self, X, y, skip_check_array=True, reset=afresh)
        y = _labels(y, len(columns[0]))
        classes = classes if classes is None else list(classes)
        known = unique_labels(y if classes is None else classes) if afresh else self.classes_
        if not afresh and classes is not None and not np.array_equal(unique_labels(classes), known):
            raise InvalidInput(f"classes must stay {known.tolist()}, as in the first call")
        if not (valid := np.isin(y, known)).all():
            raise InvalidInput(f"the label {y[~valid].tolist()[0]!r} is not among {known.tolist()}; list it in classes")
        labels = np.searchsorted(known, y)
        attributes = self._blank_attributes(columns) if afresh else self.attributes_
        attributes = [
            each.updated(column, labels, len(known)) for each, column in zip(attributes, columns, strict=True)
        ]
        self.class_count_ = np.bincount(labels, minlength=len(known)) + (0 if afresh else self.class_count_)
        self.classes_, self.attributes_ = known, attributes
        self.is_categorical_ = np.array([isinstance(each, Tally) for each in attributes])
        return self

    def _blank_attributes(self, columns: list[table.Column]) -> list[Any]:
        if not isinstance(self.priors or {}, Mapping):
            raise InvalidInput("priors must map the name or position of a column to its ImprecisePrior")
        priors = {self._position(key, "priors"): prior for key, prior in (self.priors or {}).items()}
        names = [f"column {name!r}" for name in getattr(self, "feature_names_in_", range(len(columns)))]
        for position, prior in priors.items():
            if not isinstance(prior, ImprecisePrior) or prior.free_symbols - set(prior.model.parameters):
                raise InvalidInput(f"the prior for {names[position]} must be an ImprecisePrior of numbers")
        discrete = self._discrete_positions(columns) - priors.keys()
        return [Tally(name, {}) if i in discrete else Statistics(name, priors.get(i)) for i, name in enumerate(names)]

    def _discrete_positions(self, columns: list[table.Column]) -> set[int]:
        chosen = () if self.categorical_features is None else self.categorical_features
        if isinstance(chosen, str) and chosen in ("all", "from_dtype"):
            return {i for i, column in enumerate(columns) if chosen == "all" or not table.holds_numbers(column)}
        if isinstance(chosen, str) or not isinstance(chosen, Iterable):
            raise InvalidInput(f"categorical_features must be 'from_dtype', 'all', None or a list, not {chosen!r}")
        if np.asarray(chosen).dtype != bool:
            return {self._position(key, "categorical_features") for key in chosen}
        if np.asarray(chosen).shape != (len(columns),):
            raise InvalidInput(f"as a mask, categorical_features must have {len(columns)} entries")
        return set(np.flatnonzero(np.asarray(chosen)).tolist())

    def _position(self, key: Any, parameter: str) -> int:
        names = list(getattr(self, "feature_names_in_", ()))
        if key in names:
            return names.index(key)
        if isinstance(key, int | np.integer) and 0 <= key < self.n_features_in_:
            return int(key)
        raise InvalidInput(f"{parameter} names {key!r}, which is neither the name nor the position of a column of X")

    def _settings(self) -> tuple[sp.Rational, sp.Rational]:
        check_kind(self.dominance)
        if self.missing not in ("ignore", "conservative"):
            raise InvalidInput(f"missing must be 'ignore' or 'conservative', not {self.missing!r}")
        s, epsilon = number(self.s, "s"), number(self.epsilon, "epsilon")
        if not (s.is_Rational and SMALLEST <= s <= 1 / SMALLEST):
            raise InvalidInput(f"s must be a positive rational number between 1e-50 and 1e50, such as 2, not {s}")
        if not (epsilon.is_Rational and (epsilon == 0 or SMALLEST <= epsilon < 1)):
            raise InvalidInput(f"epsilon must be 0 or a small positive rational number, not {epsilon}")
        return s, epsilon

    def _evidence(self, X: Any) -> Evidence:
        check_is_fitted(self, "attributes_")
        s, epsilon = self._settings()
        columns = table.split(X)
        validate_data(self, X, skip_check_array=True, reset=False)
        sizes, discrete, continuous = self.class_count_, [], []
        for attribute, column in zip(self.attributes_, columns, strict=True):
            if isinstance(attribute, Tally):
                discrete.append(DiscreteCells(attribute, column, sizes, s * epsilon, self.missing == "conservative"))
            elif cells := attribute.cells(column, s):
                continuous.append(cells)
        return Evidence(len(columns[0]), sizes, discrete, continuous, s, epsilon, self.dominance == "global")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _labels(y: Any, rows: int) -> np.ndarray:
    plain = np.array(y, object) if isinstance(y, list | tuple) else np.asarray(y)
    if plain.dtype.kind in "fO" and (gaps := [i for i, label in enumerate(plain.ravel()) if is_missing(label)]):
        raise InvalidInput(f"Input y contains NaN or None: row {gaps[0]} has no label; drop that row")
    y = column_or_1d(plain.tolist() if plain.dtype == object else plain, warn=True)
    check_classification_targets(y)
    if len(y) != rows:
        raise InvalidInput(f"Found input variables with inconsistent numbers of samples: {rows} in X, {len(y)} in y")
    return y
