"""Predictive bounds in plain arithmetic, so that they serve SymPy values, Fractions, balls and NumPy arrays alike.

``strength`` is the prior's, ``size`` the number of observations, and ``n`` their sum. Normal data is summarised by its
``average`` and its ``spread``, the mean squared distance from the average; without data both are 0.
"""

from collections.abc import Callable, Sequence
from typing import Any


def updated_mean(strength: Any, mean: Any, size: Any, total: Any) -> Any:
    """The mean statistic after ``size`` observations whose statistics sum to ``total``."""
    return (strength * mean + total) / (strength + size)


def idm_bounds(count: Any, size: Any, s: Any, least: Any = 0, most: Any = 1) -> tuple[Any, Any]:
    """The lower and upper probability of an event seen ``count`` times, with a prior mean from ``least`` to ``most``.

    >>> idm_bounds(1, 6, 2)
    (0.125, 0.375)
    """
    return updated_mean(s, least, size, count), updated_mean(s, most, size, count)


def normal_update(strength: Any, size: Any, average: Any, spread: Any, mean: Any, variance: Any) -> tuple[Any, Any]:
    """The mean and the variance (y2 - y1**2) that a Normal prior's become after the data."""
    conflict = strength * size * (mean - average) ** 2 / (strength + size) ** 2
    location = updated_mean(strength, mean, size, size * average)
    return location, updated_mean(strength, variance, size, size * spread) + conflict


def student_excess(n: Any, distance: Any, variance: Any) -> Any:
    """The z in the logarithm of `student_kernel`, which is -(log(variance) + (n + 4) log(1 + z))/2."""
    return distance**2 / ((n + 1) * variance)


def student_kernel(n: Any, distance: Any, variance: Any, power: Callable[[Any, Any], Any] = pow) -> Any:
    """The predictive density at a distance from the updated mean, but for a factor that depends on n alone."""
    half = n**0 / 2  # in the number type of n
    return power(variance, -half) * power(1 + student_excess(n, distance, variance), -(n + 4) * half)


def stationary_cubic(n: Any, distance: Sequence[Any], variance: Sequence[Any]) -> tuple[Any, Any, Any, Any]:
    """The cubic in t that has the sign of the kernel's slope, where distance is linear and variance quadratic in t.

    All coefficients run from the constant term up.
    """
    (e0, e1), (v0, v1, v2) = distance, variance
    q0, q1, q2 = (n + 3) * e0**2 - (n + 1) * v0, (n + 3) * 2 * e0 * e1 - (n + 1) * v1, (n + 3) * e1**2 - (n + 1) * v2
    pull = 2 * (n + 4) * e1
    return (
        v1 * q0 - pull * v0 * e0,
        v1 * q1 + 2 * v2 * q0 - pull * (v0 * e1 + v1 * e0),
        v1 * q2 + 2 * v2 * q1 - pull * (v1 * e1 + v2 * e0),
        2 * v2 * q2 - pull * v2 * e1,
    )


def peak_variance(n: Any, distance: Any) -> Any:
    """The updated variance at which the kernel peaks, for a fixed distance."""
    return (n + 3) * distance**2 / (n + 1)
