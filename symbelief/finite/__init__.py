"""Belief functions on finite frames."""

from symbelief.finite.combination import combine, conflict, decompose, recompose, remove
from symbelief.finite.distances import distance
from symbelief.finite.frame import Frame
from symbelief.finite.fusion import balloon, fuse, generalized_bayes
from symbelief.finite.mass import Mass
from symbelief.finite.measures import uncertainty, weight_of_conflict
from symbelief.finite.orderings import approximate, more_committed
from symbelief.finite.probabilities import dsmp, inverse_pignistic, plausibility_transform
from symbelief.finite.revision import condition_envelope, decondition, jeffrey, negate, reinforce

__all__ = [
    "Frame",
    "Mass",
    "approximate",
    "balloon",
    "combine",
    "condition_envelope",
    "conflict",
    "decompose",
    "decondition",
    "distance",
    "dsmp",
    "fuse",
    "generalized_bayes",
    "inverse_pignistic",
    "jeffrey",
    "more_committed",
    "negate",
    "plausibility_transform",
    "recompose",
    "reinforce",
    "remove",
    "uncertainty",
    "weight_of_conflict",
]
