"""The naive credal classifier."""

from importlib.util import find_spec
from typing import Any

from symbelief.classify.dominance import credal_dominance
from symbelief.classify.scores import predict_set, scorers, set_scores

__all__ = ["credal_dominance", "predict_set", "scorers", "set_scores"]


def __getattr__(name: str) -> Any:
    """The estimator alone needs scikit-learn, which is optional and slow to import."""
    if name != "NaiveCredalClassifier":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if find_spec("sklearn") is None:
        raise ImportError('the classifier needs scikit-learn; install symbelief with pip install ".[classify]"')
    from symbelief.classify.estimator import NaiveCredalClassifier

    return NaiveCredalClassifier
