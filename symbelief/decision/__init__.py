"""Decision criteria."""

from symbelief.decision.criteria import decide

__all__ = ["decide"]
