"""Sampling families, data, precise distributions and conjugacy."""

from symbelief.models.conjugate import ConjugatePrior
from symbelief.models.distribution import Distribution
from symbelief.models.exponential_family import ExponentialFamily
from symbelief.models.families.bernoulli import Bernoulli
from symbelief.models.families.binomial import Binomial
from symbelief.models.families.categorical import Categorical
from symbelief.models.families.exponential import Exponential
from symbelief.models.families.gamma import Gamma
from symbelief.models.families.geometric import Geometric
from symbelief.models.families.multinomial import Multinomial
from symbelief.models.families.multivariate_normal import MultivariateNormal
from symbelief.models.families.negative_binomial import NegativeBinomial
from symbelief.models.families.normal import Normal
from symbelief.models.families.poisson import Poisson
from symbelief.models.families.uniform import Uniform
from symbelief.models.model import Model
from symbelief.models.sample import Summary
from symbelief.models.uncertain import Uncertain

__all__ = [
    "Bernoulli",
    "Binomial",
    "Categorical",
    "ConjugatePrior",
    "Distribution",
    "Exponential",
    "ExponentialFamily",
    "Gamma",
    "Geometric",
    "Model",
    "Multinomial",
    "MultivariateNormal",
    "NegativeBinomial",
    "Normal",
    "Poisson",
    "Summary",
    "Uncertain",
    "Uniform",
]
