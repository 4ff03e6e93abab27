"""The optimisation corpus beside `sympy.maximum`, and the cost of 50 certified digits."""

import contextlib
from functools import cache, partial
from statistics import median

import sympy as sp

import symbelief as sb
from symbelief.exact.budget import attempt
from symbelief.exact.special import power
from tests.benchmarks.harness import Case
from tests.optimize.corpus import CORPUS, UNIT, reference, x

SYMPY_SECONDS = 20
