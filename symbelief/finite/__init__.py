"""Belief functions on finite frames."""

from symbelief.finite.combination import combine, conflict
from symbelief.finite.frame import Frame
from symbelief.finite.mass import Mass

__all__ = ["Frame", "Mass", "combine", "conflict"]
