"""Numbers in, coefficient rings, special functions, implicit numbers and enclosures."""

from symbelief.exact.budget import budget
from symbelief.exact.enclosure import enclose, is_numerical
from symbelief.exact.implicit import ImplicitIntegral, ImplicitRoot, ImplicitSum
from symbelief.exact.numbers import exact
from symbelief.exact.special import BetaCDF, GammaCDF

__all__ = [
    "BetaCDF",
    "GammaCDF",
    "ImplicitIntegral",
    "ImplicitRoot",
    "ImplicitSum",
    "budget",
    "enclose",
    "exact",
    "is_numerical",
]
