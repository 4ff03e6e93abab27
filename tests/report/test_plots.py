import math
import re
import sys

import pytest
import sympy as sp
from hypothesis import given, settings
from scipy import stats

import symbelief as sb
from symbelief.report.plots.chart import Axis
from symbelief.report.plots.levels import level_curves
from tests.notation.support import AWKWARD, awkward_text, needs_tex, pdflatex

matplotlib = pytest.importorskip("matplotlib")
matplotlib.use("agg")

delta, lam, mu, theta, v = sp.symbols("delta lambda mu theta v")
COIN = sb.Bernoulli(theta)
WITNESS = sb.Mass.simple(["Peter", "John", "Mary"], ["Peter", "John"], 0.8)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def trials(size, total):
    return sb.likelihood_belief(COIN, sb.Summary(size=size, total=total))


def shapes(figure, kind):
    return [mark.points for mark in figure.chart.marks if mark.kind == kind]


def follows(points, f, tolerance=1e-9):
    return len(points) > 10 and all(abs(y - f(x)) < tolerance for x, y in points)


def rounded(points):
    return {(round(x, 6), round(y, 6)) for x, y in points}


def test_a_contour_and_its_cut():
    figure = sb.figure(trials(20, 10), cuts=0.5)
    assert figure.chart.x.limits == (0, 1)
    assert follows(shapes(figure, "line")[0], lambda t: (4 * t * (1 - t)) ** 10)
    assert rounded(shapes(figure, "area")[0]) == {(x, y) for x in (0.37061, 0.62939) for y in (0, 0.5)}


@pytest.mark.parametrize(
    ("belief", "peak", "spread"),
    [
        (lambda: trials(10**6, 312_345), 0.312345, 0.00046),
        (lambda: sb.likelihood_belief(sb.Normal(mu, variance=1), [-(10**6)]), -(10**6), 1),
        (lambda: sb.likelihood_belief(sb.Exponential(lam), [10**9] * 100), 1e-9, 1e-10),
        (lambda: sb.likelihood_belief(sb.Poisson(lam), [10**8]), 1e8, 1e4),
        (lambda: sb.dempster_belief(COIN, sb.Summary(size=10_000, total=100)), 0.01, 0.001),
    ],
)
def test_the_axis_finds_a_peak_at_any_scale(belief, peak, spread):
    lo, hi = sb.figure(belief()).chart.x.limits
    assert peak - 11 * spread < lo < peak - 2 * spread and peak + 2 * spread < hi < peak + 6 * spread


def test_a_jump_is_drawn_upright():
    (points,) = shapes(sb.figure(sb.likelihood_belief(sb.Uniform(0, theta), [1, 2, 0.5])), "line")
    assert follows(points, lambda t: (2 / t) ** 3 if t >= 2 else 0)
    assert (2, 1) in points and max(x for x, y in points if y == 0) > 1.99


def test_a_family_of_contours():
    figure = sb.figure(trials(20, 15).widen(delta), vary={delta: [0, 0.05, 0.1]}, between=(0, 1))
    at_half = [dict(points)[0.5] for points in shapes(figure, "line")]
    assert at_half == pytest.approx([1048576 / 14348907, 0.180254, 35184372088832 / 95367431640625], rel=1e-4)
    legend = figure.plot().get_legend()
    assert [text.get_text() for text in legend.texts] == [rf"$\delta = {d}$" for d in (0, 0.05, 0.1)]


def test_level_curves_of_two_parameters():
    belief = sb.likelihood_belief(sb.Normal(mu, variance=v), sb.Summary(size=20, total=(0, 20)))
    figure = sb.figure(belief, cuts=[0.2, 0.7])
    assert shapes(figure, "dots") == [((0, 1),)]
    for level, curve in zip((0.7, 0.2), shapes(figure, "line"), strict=True):
        assert curve[0] == curve[-1]
        assert all(abs(w**-10 * math.exp(10 - 10 * (1 + m * m) / w) - level) < 0.01 for m, w in curve)


def test_level_curves_follow_the_height_of_a_contour_that_stays_below_one():
    first, second = (sb.dempster_belief(sb.Bernoulli(chance), [1, 0]) for chance in (mu, v))
    figure = sb.figure(first & second)
    assert shapes(figure, "dots") == [((0.5, 0.5),)]
    for level, curve in zip((0.23, 0.12, 0.025), shapes(figure, "line"), strict=True):
        assert all(abs(4 * p * (1 - p) * q * (1 - q) - level) < 0.002 for p, q in curve)


def test_a_level_curve_that_leaves_the_grid_stays_in_one_piece():
    grid = range(6)
    ((curve,),) = level_curves(lambda x, y: x + y, grid, grid, [3.5])
    assert {(round(x, 1), round(y, 1)) for x, y in (curve[0], curve[-1])} == {(0, 3.5), (3.5, 0)}


@pytest.mark.parametrize("model", [sb.Gamma(mu, v), sb.Uniform(mu, v)], ids=["ridge", "corner"])
def test_the_axes_hold_the_whole_of_each_level_curve(model):
    curves = shapes(sb.figure(sb.likelihood_belief(model, [1, 2, 3, 2.5, 1.2]), cuts=0.2), "line")
    assert curves and all(curve[0] == curve[-1] for curve in curves)


def test_a_whole_parameter_gets_dots():
    belief = sb.ConsonantBelief.from_likelihood(theta * (4 - theta), {theta: sp.Range(5)})
    assert shapes(sb.figure(belief), "dots") == [((0, 0), (1, 0.75), (2, 1), (3, 0.75), (4, 0))]
    upper, lower = shapes(sb.figure(belief, "cdf"), "line")
    assert ([y for _, y in upper[::2]], [y for _, y in lower[::2]]) == ([0, 0.75, 1, 1, 1], [0, 0, 0.25, 1, 1])


@pytest.mark.parametrize("between", [None, (0.6, 0.9), (0.1, 0.4)])
def test_distribution_functions_of_a_consonant_belief(between):
    upper, lower = shapes(sb.figure(trials(2, 1), "cdf", between=between), "line")
    assert follows(upper, lambda t: 4 * t * (1 - t) if t < 0.5 else 1)
    assert follows(lower, lambda t: 1 - 4 * t * (1 - t) if t > 0.5 else 0, tolerance=0.002)


def lengths(figure, kind):
    return [max(x for x, _ in points) for points in shapes(figure, kind)]


def test_bars():
    figure = sb.figure(WITNESS, events=[("Peter", "John"), "Mary"])
    assert (lengths(figure, "solid"), lengths(figure, "area")) == (pytest.approx([0.8, 0]), pytest.approx([1, 0.2]))
    figure = sb.figure(sb.IDM(["red", "blue"], s=2).update({"red": 1, "blue": 5}))
    assert (lengths(figure, "solid"), lengths(figure, "area")) == ([1 / 8, 5 / 8], [3 / 8, 7 / 8])
    figure = sb.figure(sb.CredalSet(["a", "b"], {"a": 0.25}, {"a": 0.5}))
    assert (lengths(figure, "solid"), lengths(figure, "area")) == ([0.25, 0.5], [0.5, 0.75])
    figure = sb.figure(trials(2, 1), events=[theta <= 0.25])
    assert (lengths(figure, "solid"), lengths(figure, "area")) == ([0], [0.75])


def test_distribution_functions_of_a_belief():
    upper, lower = shapes(sb.figure(sb.dempster_belief(COIN, sb.Summary(size=20, total=10)), "cdf"), "line")
    assert follows(upper, stats.beta(10, 11).cdf) and follows(lower, stats.beta(11, 10).cdf)


def test_distribution_functions_of_a_set_of_priors():
    upper, lower = shapes(sb.figure(sb.ImprecisePrior(COIN, 2, sp.Interval(0, 1)).update([1, 0, 1]), "cdf"), "line")
    assert follows(upper, stats.beta(2, 3).cdf) and follows(lower, stats.beta(4, 1).cdf)


def test_a_discrete_distribution_function_is_a_staircase():
    priors = sb.ImprecisePrior(sb.Poisson(lam), 1, sp.Interval(1, 2))
    upper, lower = shapes(sb.figure(priors.next, between=(0, 3)), "line")
    assert upper[:4] == ((0, 0.5), (1, 0.5), (1, 0.75), (2, 0.75))
    assert lower[:4] == ((0, 0.25), (1, 0.25), (1, 0.5), (2, 0.5))


def test_a_predictive_band_is_the_envelope_of_its_members():
    priors = sb.ImprecisePrior(sb.Normal(mu, variance=1), 1, sp.Interval(-1, 1))
    upper, lower = shapes(sb.figure(priors, "predictive"), "line")
    density = stats.norm(0, 2**0.5).pdf
    assert follows(upper, lambda x: density(max(abs(x) - 1, 0))) and follows(lower, lambda x: density(abs(x) + 1))
    assert upper[0][1] < 0.01 and upper[-1][1] < 0.01


def test_the_simplex_shrinks_towards_the_observation():
    before, after = shapes(sb.figure(sb.IDM([0, 1, 2], s=2).update([1]), "priors"), "area")
    height = 3**0.5 / 2
    assert rounded(before) == rounded([(0, 0), (1, 0), (0.5, height)])
    assert rounded(after) == rounded([(1 / 3, 0), (1, 0), (2 / 3, 2 * height / 3)])


def test_a_box_of_moments_moves_towards_the_observation():
    priors = sb.ImprecisePrior(sb.Normal(mu, precision=lam), 2, sb.MomentBox(mean=(-1, 1), variance=(1, 4)))
    figure = sb.figure(priors.update([2]))
    before, after = shapes(figure, "area")
    assert all(abs(y1) == 1 or round(y2 - y1**2, 9) in (1, 4) for y1, y2 in before)
    assert rounded(after) == rounded(((2 * y1 + 2) / 3, (2 * y2 + 4) / 3) for y1, y2 in before)
    assert shapes(figure, "dots") == [((2, 4),)]


def test_a_range_of_strengths_is_no_rectangle_after_the_data():
    priors = sb.ImprecisePrior(COIN, sp.Interval(1, 4), sp.Interval(0.25, 0.75)).update([1, 1])
    _, after = shapes(sb.figure(priors), "area")
    assert rounded(after) >= rounded((n + 2, (n * y + 2) / (n + 2)) for n in (1, 2.5, 4) for y in (0.25, 0.75))


@pytest.mark.parametrize(
    ("strength", "means", "kind"),
    [(2, 0.5, "dots"), (2, sp.Interval(0, 1), "line"), (sp.Interval(1, 2), 0.5, "line")],
)
def test_a_thin_set_of_priors_still_shows(strength, means, kind):
    assert [mark.kind for mark in sb.figure(sb.ImprecisePrior(COIN, strength, means)).chart.marks] == [kind]


def test_both_back_ends_draw_the_same_points():
    figure = sb.figure(trials(20, 15))
    drawn = figure.plot().lines[0].get_xydata().ravel().tolist()
    written = re.findall(r"[\d.]+", figure.source.split("coordinates")[1])
    assert list(map(float, written)) == pytest.approx(drawn, abs=1e-5)


def test_plot_uses_and_returns_the_axes():
    ax = sb.plot(trials(2, 1), caption="50% of $1 or $2")
    assert sb.plot(trials(20, 10), ax=ax) is ax and len(ax.lines) == 2
    assert (ax.get_xlabel(), ax.get_title()) == (r"$\theta$", r"50% of \$1 or \$2")


@pytest.mark.parametrize("limits", [(0, 1), (-3.2, 7), (1e6 - 2, 1e6 + 3), (0, 3e-12), (0.3108, 0.3138), (5, 5)])
def test_ticks_say_where_they_are(limits):
    ticks = Axis.over("x", limits).ticks
    assert 2 <= len(ticks) <= 8
    assert [float(label.replace("−", "-")) for _, label in ticks] == [value for value, _ in ticks]


@settings(max_examples=5)
@given(awkward_text)
def test_labels_stay_text_in_matplotlib(text):
    label = f"_{text}$x^$".encode("ascii", "ignore").decode()
    ax = sb.plot({label: sb.Mass.vacuous([label])})
    ax.figure.canvas.draw()  # "x^" would raise if it were read as mathematics
    assert ax.get_legend().texts[0].get_text().endswith(r"\$x^\$")


@needs_tex
def test_awkward_labels_and_scales_compile(tmp_path):
    report = sb.Report().add(sb.figure(sb.Mass.vacuous(AWKWARD), caption=" ".join(AWKWARD)))
    report.add(sb.figure(dict.fromkeys(["[x]", "a, b=c", "R&D", "}{", "#1"], WITNESS)))
    report.add(sb.figure(sb.IDM(["50%", r"\input{x}", "θ₁"]), "priors"))
    report.add(sb.figure(sb.likelihood_belief(sb.Poisson(sp.Symbol("R&D")), [10**12])))
    assert "Overfull" not in pdflatex(report.latex(), tmp_path)


def test_markdown_gets_a_picture(tmp_path):
    path = sb.Report().add(sb.figure(WITNESS, caption="a_b")).save(tmp_path / "notes.md")
    assert path.read_text() == "![Figure](notes-figure-1.png)\n\na\\_b\n"
    assert (tmp_path / "notes-figure-1.png").read_bytes().startswith(b"\x89PNG")


def test_only_drawing_needs_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "tikzpicture" in sb.Report().add(sb.figure(WITNESS)).latex()
    with pytest.raises(sb.SymbeliefError, match=r"pip install .*\[plot\]"):
        sb.plot(WITNESS)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sb.figure("text"), "cannot draw a str"),
        (lambda: sb.figure([]), "nothing to draw"),
        (lambda: sb.figure(trials(2, 1).widen(delta)), r"vary=\{delta"),
        (lambda: sb.figure(WITNESS, "contour"), "choose from"),
        (lambda: sb.figure(WITNESS, "cdf"), "one real quantity"),
        (lambda: sb.figure(WITNESS, cuts=0.5), "takes no cuts"),
        (lambda: sb.figure([WITNESS, sb.Mass.vacuous([1])]), "same frame"),
        (lambda: sb.figure([trials(2, 1), WITNESS]), "one real quantity"),
        (lambda: sb.figure(trials(2, 1), cuts=2), "levels"),
        (lambda: sb.figure(trials(2, 1), between=(1, 0)), "lower first"),
        (lambda: sb.figure(trials(2, 1), between=(2, 3)), "outside"),
        (lambda: sb.figure(trials(2, 1), between=[(0, 1), (0, 1)]), "for each"),
        (lambda: sb.figure(sb.ConsonantBelief.vacuous({mu: sp.Reals})), "pass between"),
        (lambda: sb.figure(sb.dempster_belief(sb.Normal(mu, variance=1), [0]), between=(0, 1)), 'kind="cdf"'),
        (lambda: sb.figure(sb.likelihood_belief(sb.Categorical(["a", "b", "c"]), ["a"])), "marginal"),
        (lambda: sb.figure(sb.likelihood_belief(sb.Categorical(["a", "b"]), ["a"])), "marginal"),
        (lambda: sb.figure(sb.IDM(range(4)), "priors"), "three categories"),
        (lambda: sb.figure(sb.ImprecisePrior(sb.Poisson(lam), 1, sp.Interval(0, sp.oo))), "unbounded"),
    ],
)
def test_what_cannot_be_drawn_is_explained(call, message):
    with pytest.raises(sb.InvalidInput, match=message):
        call()


def test_a_crowded_figure_is_refused():
    with pytest.raises(sb.TooLarge, match="events="):
        sb.figure(sb.Mass.vacuous(range(100)))
    with pytest.raises(sb.TooLarge, match="at most 12"):
        sb.figure(trials(2, 1).widen(delta), vary={delta: range(100)})


@pytest.mark.parametrize("heights", [(1, 2), (2, 1)])
def test_a_far_peak_is_drawn(heights):
    likelihood = sp.Max(heights[0] * sp.exp(-(mu**2)), heights[1] * sp.exp(-((mu - 50) ** 2)))
    points = sb.figure(sb.ConsonantBelief.from_likelihood(likelihood, {mu: sp.Reals})).chart.marks[0].points
    tops = [max(y for x, y in points if abs(x - centre) < 1) for centre in (0, 50)]
    assert tops == pytest.approx([height / 2 for height in heights], abs=0.005)


def test_a_range_of_strengths_sweeps_a_box_of_moments():
    from matplotlib.path import Path

    box = sb.MomentBox(mean=(-1, 1), variance=(1, 4))
    priors = sb.ImprecisePrior(sb.Normal(mu, variance=v), sp.Interval(1, 8), box).update([5, 6])
    (after,) = (Path(mark.points) for mark in sb.figure(priors).chart.marks if mark.series == 1)
    means = [((n * m + 11) / (n + 2), (n * (m * m + 2) + 61) / (n + 2)) for n in (1.1, 2, 4, 7.9) for m in (-0.9, 0.9)]
    assert after.contains_points(means).all()
    assert not after.contains_points([(2, 18), (3, 12)]).any()


def test_ticks_of_one_axis_are_written_alike():
    assert [label for _, label in Axis.over("x", (0, 1.2e-5)).ticks][-2:] == ["5e−6", "1e−5"]
