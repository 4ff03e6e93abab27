"""The numerical rung on peaks that are narrow or far away."""

import math

import pytest
import sympy as sp

from symbelief.optimize.numerical import best_found
from symbelief.optimize.spans import line
from symbelief.optimize.survey import crests, landmarks, survey

x = sp.Symbol("x")


def test_landmarks_are_what_is_subtracted():
    assert landmarks(sp.exp(-((2 * x - 7) ** 2)) + sp.erf(3 + x) + 1 / (1 + x**2), x) == [-3, 0, sp.Rational(7, 2)]


def test_a_survey_finds_each_peak_between_its_marks():
    found = crests(survey(lambda u: max(-((u - 13) ** 2), -5 - (u - 71) ** 2), [0, 40, 100]))
    assert found == pytest.approx([13, 71], abs=0.2)


def test_an_end_or_a_plateau_is_one_crest():
    assert crests({0: 3, 1: 1, 2: 2, 3: 2, 4: -math.inf}) == [0, 2]


def test_a_narrow_peak_far_out_is_found():
    (top,) = best_found(sp.exp(-(x**2)) + 2 * sp.exp(-100 * (x - 5000) ** 2), {x: line()}, [], [])
    assert float(top.value) == pytest.approx(2)
