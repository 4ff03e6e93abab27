"""Exact and symbolic reasoning under weak information.

Each package's public names are available here, and the package is imported when one of them is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symbelief.errors import InvalidInput, SymbeliefError, TooLarge, TotalConflict, Undecided
from symbelief.exact import exact  # at once, or the package of the same name would stand in its place

if TYPE_CHECKING:
    from symbelief.classify import *
    from symbelief.classify.estimator import NaiveCredalClassifier
    from symbelief.decision import *
    from symbelief.exact import *
    from symbelief.finite import *
    from symbelief.imprecise import *
    from symbelief.inference import *
    from symbelief.models import *
    from symbelief.notation import *
    from symbelief.optimize import *
    from symbelief.proof import *
    from symbelief.report import *

_ERRORS = InvalidInput, SymbeliefError, TooLarge, TotalConflict, Undecided
_PACKAGES: tuple[str, ...] = ("exact", "notation", "proof", "finite", "optimize", "models", "inference", "imprecise")
_PACKAGES += ("decision", "report", "classify")


def __getattr__(name: str) -> Any:
    if name == "__all__":
        names = (each for package in _PACKAGES for each in import_module(f"symbelief.{package}").__all__)
        return [*names, *(error.__name__ for error in _ERRORS)]
    if name == "NaiveCredalClassifier":  # left out of __all__, so that `import *` works without scikit-learn
        return import_module("symbelief.classify").NaiveCredalClassifier
    for package in () if name.startswith("_") else _PACKAGES:
        if name in (module := import_module(f"symbelief.{package}")).__all__:
            return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module 'symbelief' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "NaiveCredalClassifier"]
