"""Belief functions on parameters."""

from symbelief.inference.consonant import ConsonantBelief
from symbelief.inference.dempster import dempster_belief
from symbelief.inference.em import evidential_em
from symbelief.inference.equation import SamplingEquation
from symbelief.inference.likelihood import likelihood_belief, pool
from symbelief.inference.mixtures import evidential_mixture
from symbelief.inference.regression import evidential_regression

__all__ = [
    "ConsonantBelief",
    "SamplingEquation",
    "dempster_belief",
    "evidential_em",
    "evidential_mixture",
    "evidential_regression",
    "likelihood_belief",
    "pool",
]
