"""Suprema, infima and level sets."""

from symbelief.optimize.events import level_set
from symbelief.optimize.optimum import Optimum, infimum, supremum

__all__ = ["Optimum", "infimum", "level_set", "supremum"]
