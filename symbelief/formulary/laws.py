"""Textbook densities, typed in apart from the library's own so that they can be a check on them."""

from collections.abc import Sequence

import sympy as sp


def beta_density(x: sp.Expr, a: sp.Expr, b: sp.Expr) -> sp.Expr:
    return dirichlet_density([x, 1 - x], [a, b])


def dirichlet_density(chances: Sequence[sp.Expr], shapes: Sequence[sp.Expr]) -> sp.Expr:
    powers = (chance ** (shape - 1) for chance, shape in zip(chances, shapes, strict=True))
    return sp.Mul(*powers) / multivariate_beta(*shapes)


def multivariate_beta(*shapes: sp.Expr) -> sp.Expr:
    return sp.Mul(*map(sp.gamma, shapes)) / sp.gamma(sp.expand(sum(shapes)))


def gamma_density(x: sp.Expr, shape: sp.Expr, rate: sp.Expr) -> sp.Expr:
    return rate**shape * x ** (shape - 1) * sp.exp(-rate * x) / sp.gamma(shape)


def normal_density(x: sp.Expr, mean: sp.Expr, variance: sp.Expr) -> sp.Expr:
    return sp.exp(-((x - mean) ** 2) / (2 * variance)) / sp.sqrt(2 * sp.pi * variance)


def student_density(x: sp.Expr, location: sp.Expr, precision: sp.Expr, freedom: sp.Expr) -> sp.Expr:
    constant = sp.gamma((freedom + 1) / 2) / sp.gamma(freedom / 2) * sp.sqrt(precision / freedom / sp.pi)
    return constant * (1 + precision / freedom * (x - location) ** 2) ** (-(freedom + 1) / 2)
