import pytest
import sympy as sp
from scipy.optimize import linprog, minimize
from sympy import Interval, Rational, exp, oo

from symbelief import Undecided, enclose, infimum, supremum
from tests.optimize.corpus import HALF_LINE, OPEN_UNIT, POSITIVE, UNIT, a, b, half, n, s, v, x, y, z

SQUARE = {x: UNIT, y: UNIT}


def test_the_normal_profile_contour():
    profile = supremum(v ** (-n / 2) * exp(-n * (s + (x - a) ** 2) / (2 * v)), {v: POSITIVE}, [n > 0, s > 0])
    assert profile.value == exp(-n / 2) * (s + (x - a) ** 2) ** (-n / 2)


def test_one_normal_observation_has_an_unbounded_likelihood():
    top = supremum(exp(-((x - 1) ** 2) / (2 * v)) / sp.sqrt(v), {x: sp.Reals, v: POSITIVE})
    assert (top.value, top.at, top.attained) == (oo, {x: 1, v: 0}, False)


@pytest.mark.parametrize(
    ("f", "start"),
    [
        (y ** (5 * x) / sp.gamma(x) ** 5 * 30 ** (x - 1) * exp(-12 * y), (2, 1)),
        (x**5 * y**5 * 30 ** (y - 1) * exp(-x * (2 + 2**y + 3**y + 5**y)), (0.2, 2)),
    ],
    ids=["Gamma", "Weibull"],
)
def test_a_shape_parameter_is_certified_on_the_whole_quadrant(f, start):
    top = supremum(f, {x: POSITIVE, y: POSITIVE})
    point = sp.nsolve([f.diff(x) / f, f.diff(y) / f], [x, y], start, prec=40)
    assert top.method == "certified"
    assert abs(sp.N(top.value, 40) / f.subs({x: point[0], y: point[1]}) - 1) < 1e-35


def test_an_optimum_on_an_open_face_is_not_attained():
    top = supremum((1 + 2 * x) * (1 + 2 * y), {x: OPEN_UNIT, y: OPEN_UNIT}, [x + y < 1])
    assert (top.value, top.at, top.attained) == (4, {x: half, y: half}, False)


def test_a_linear_function_that_is_level_on_a_face_is_attained_inside_it():
    assert supremum(x + y, {x: OPEN_UNIT, y: OPEN_UNIT}, [x + y <= 1]).attained is True
    assert supremum(x + 2 * y, {x: OPEN_UNIT, y: OPEN_UNIT}, [x + y <= 1]).attained is False


def test_a_linear_program_agrees_with_scipy():
    rows, bounds = [[3, 1, 2], [1, 4, 1], [2, 2, 5]], [7, 9, 11]
    given = [p * x + q * y + r * z <= bound for (p, q, r), bound in zip(rows, bounds, strict=True)]
    top = supremum(4 * x + 5 * y + 3 * z, dict.fromkeys((x, y, z), HALF_LINE), given)
    assert top.value.is_Rational
    assert abs(top.value + linprog([-4, -5, -3], rows, bounds).fun) < 1e-12


def test_symbolic_payoffs_on_the_simplex():
    assert infimum(a * x + b * y + s * z, dict.fromkeys((x, y, z), UNIT), [sp.Eq(x + y + z, 1)]).value == sp.Min(
        a, b, s
    )


def test_twelve_categories():
    chances = sp.symbols("p1:13")
    top = supremum(sp.prod(p**i for i, p in enumerate(chances)), dict.fromkeys(chances, UNIT), [sp.Eq(sum(chances), 1)])
    assert top.at == {p: Rational(i, 66) for i, p in enumerate(chances)}


def test_both_maximisers_of_a_saddle():
    points = supremum(x * y, dict.fromkeys((x, y), Interval(-1, 1))).points
    assert {tuple(point.values()) for point in points} == {(1, 1), (-1, -1)}


def test_a_limit_that_depends_on_the_direction():
    assert supremum(x * y / (x**2 + y**2), {x: OPEN_UNIT, y: OPEN_UNIT}).value == half


def test_curved_constraints_unions_and_kinks():
    assert supremum(x + y, {x: sp.Reals, y: sp.Reals}, [x**2 + y**2 <= 1]).value == sp.sqrt(2)
    assert supremum(x * y * (1 - x), SQUARE, [(x <= 0.25) | (y <= 0.5)]).value == Rational(3, 16)
    assert supremum(sp.Min(x, 2 * y) - abs(x + y - 1), SQUARE).value == Rational(2, 3)


def test_a_spike_in_the_plane_is_found():
    spike = 2 * exp(-(10**8) * ((x - Rational(7, 10)) ** 2 + (y - Rational(3, 10)) ** 2))
    top = supremum(exp(-(x**2) - y**2) + spike, SQUARE)
    assert top.method == "certified"
    assert enclose(top.value, 50)[0] > 2.5


def test_a_rational_stationary_point_is_recognised():
    f = -sp.cosh(x - 2 * y) - sp.cosh(x + y - 1)
    assert supremum(f, SQUARE).at == {x: Rational(2, 3), y: Rational(1, 3)}


def test_a_profiled_coordinate_follows_a_certified_point():
    f = x * y * z * exp(-x - 2 * y - 3 * z - x * y * z / 10)
    top = supremum(f, dict.fromkeys((x, y, z), Interval(0, 3)))
    point = sp.nsolve([f.diff(each) for each in (x, y, z)], [x, y, z], (1, 0.5, 0.3))
    assert [float(at) for at in top.at.values()] == pytest.approx(list(point))


def test_whole_numbers():
    assert supremum(x * y, {x: range(10), y: range(10)}, [x + y <= 7]).value == 12


def test_many_coupled_variables_are_only_searched():
    variables = sp.symbols("t1:6")
    f = sum(sp.sin(p * q + p) - q**2 * exp(-p) for p, q in zip(variables, variables[1:] + variables[:1], strict=True))
    f += variables[0] * exp(variables[2])
    top = supremum(f, dict.fromkeys(variables, UNIT))
    peer = minimize(sp.lambdify([variables], -f), [0.5] * 5, bounds=[(0, 1)] * 5)
    assert top.method == "numerical"
    assert abs(sp.N(top.value) + peer.fun) < 1e-7
    with pytest.raises(Undecided):
        enclose(top.value)


def test_entropy_on_a_simplex_where_it_is_undefined_on_the_faces():
    p = sp.symbols("p:3")
    top = supremum(-sum(each * sp.log(each) for each in p), dict.fromkeys(p, UNIT), given=[sp.Eq(sum(p), 1)])
    assert (top.value, set(top.at.values())) == (sp.log(3), {sp.Rational(1, 3)})


def test_a_pole_that_a_substitution_cancels_is_no_candidate():
    top = supremum(y - 1 + (x + y - 1) / x, {x: UNIT, y: UNIT}, given=[x + y <= 1])
    assert (top.value, top.attained) == (0, False)
    assert supremum(sp.Abs(x) / x, {x: sp.Interval(-1, 0)}).value == -1
