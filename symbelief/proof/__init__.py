"""Signs and identities under conditions, and the formula checker."""

from symbelief.proof.check import verify
from symbelief.proof.verdict import Verdict

__all__ = ["Verdict", "verify"]
