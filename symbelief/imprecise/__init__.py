"""Sets of priors, the imprecise Dirichlet model and credal sets."""

from symbelief.imprecise.bound import Bound
from symbelief.imprecise.credal import CredalSet
from symbelief.imprecise.idm import IDM
from symbelief.imprecise.means import MomentBox, Polytope, Simplex
from symbelief.imprecise.prior import ImprecisePrior

__all__ = ["IDM", "Bound", "CredalSet", "ImprecisePrior", "MomentBox", "Polytope", "Simplex"]
