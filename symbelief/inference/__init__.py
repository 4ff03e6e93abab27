"""Belief functions on parameters."""

from symbelief.inference.consonant import ConsonantBelief
from symbelief.inference.dempster import dempster_belief
from symbelief.inference.equation import SamplingEquation
from symbelief.inference.likelihood import likelihood_belief, pool

__all__ = ["ConsonantBelief", "SamplingEquation", "dempster_belief", "likelihood_belief", "pool"]
