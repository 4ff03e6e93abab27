"""The naive credal classifier."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ImportError('the classifier needs scikit-learn; install symbelief with its extra: pip install ".[classify]"')

from symbelief.classify.dominance import credal_dominance
from symbelief.classify.estimator import NaiveCredalClassifier
from symbelief.classify.scores import predict_set, scorers, set_scores

__all__ = ["NaiveCredalClassifier", "credal_dominance", "predict_set", "scorers", "set_scores"]
