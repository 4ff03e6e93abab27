import contextlib
import math
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import mpmath
import pytest
import sympy as sp

from symbelief.errors import InvalidInput, Undecided
from symbelief.exact.budget import attempt, budget, remaining


@pytest.fixture(autouse=True)
def wall_clock(monkeypatch):
    monkeypatch.setattr(sys.modules["symbelief.exact.budget"], "clock", time.monotonic)


def forever():
    while True:
        with contextlib.suppress(Exception):
            sum(range(100))


def test_ends_work_that_swallows_exceptions_in_any_thread():
    def run(_):
        with pytest.raises(Undecided, match="budget"), budget(0.03):
            forever()
        return remaining()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, range(3))) == [math.inf] * 3


def test_ends_sympy_and_leaves_its_state():
    x, a, b = sp.symbols("x a b")
    with pytest.raises(Undecided), budget(0.1), mpmath.workdps(77):
        while True:
            sp.integrate(x**a * (1 - x) ** b * sp.log(1 + x), (x, 0, 1))
    assert mpmath.mp.dps == 15
    assert sp.integrate(x + x, x) == x**2


def test_the_outermost_budget_rules():
    with budget(100), budget(0.001):
        time.sleep(0.03)
        assert remaining() > 50
    with pytest.raises(Undecided, match=r"0\.02 s"), budget(0.02), contextlib.suppress(Undecided), budget(100):
        forever()


def test_attempt_gives_up_on_the_step_alone():
    assert attempt(forever, 0.02) is None
    with budget(100):
        assert attempt(forever, share=0.0002) is None
        assert attempt(lambda: 7, 1) == 7
    with pytest.raises(Undecided), budget(0.02):
        attempt(forever, 100)


def test_never_fires_after_its_block():
    for step in range(60):
        with contextlib.suppress(Undecided), budget(0.001):
            end = time.monotonic() + step / 4000
            while time.monotonic() < end:
                pass
        assert remaining() == math.inf


def test_works_through_contextlib():
    @contextlib.contextmanager
    def wrapped():
        with budget(0.02):
            yield

    with pytest.raises(Undecided), wrapped():
        forever()


def test_keyboard_interrupt_passes_through():
    with pytest.raises(KeyboardInterrupt), budget(5):
        raise KeyboardInterrupt
    assert remaining() == math.inf


@pytest.mark.parametrize("seconds", [0, -1, math.nan, "3", True])
def test_refuses_what_is_no_duration(seconds):
    with pytest.raises(InvalidInput):
        budget(seconds)


def test_a_profiler_still_works_after_an_interrupt():
    script = """
import cProfile
from symbelief.exact.budget import attempt
attempt(lambda: any(False for _ in iter(int, 1)), 0.02)
cProfile.Profile().runcall(lambda: None)
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 0
