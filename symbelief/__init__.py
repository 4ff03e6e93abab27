"""Exact and symbolic reasoning under weak information."""

from typing import Any

from symbelief.decision import *  # noqa: F403
from symbelief.errors import InvalidInput, SymbeliefError, TooLarge, TotalConflict, Undecided  # noqa: F401
from symbelief.exact import *  # noqa: F403
from symbelief.finite import *  # noqa: F403
from symbelief.imprecise import *  # noqa: F403
from symbelief.inference import *  # noqa: F403
from symbelief.models import *  # noqa: F403
from symbelief.notation import *  # noqa: F403
from symbelief.optimize import *  # noqa: F403
from symbelief.proof import *  # noqa: F403
from symbelief.report import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # The classifier needs scikit-learn, which is optional and slow to import.
    if name == "NaiveCredalClassifier":
        from symbelief import classify

        return getattr(classify, name)
    raise AttributeError(f"module 'symbelief' has no attribute {name!r}")
