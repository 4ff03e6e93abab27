"""Run real TeX and real browser renderers, and supply awkward things to print."""

import json
import shutil
import subprocess
from dataclasses import dataclass

import pytest
import sympy as sp
from hypothesis import strategies as st

from symbelief.notation.display import Display, Displayable, Formula, Labels, Name, Table

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")

AWKWARD = [
    *["R&D", "50%", "a_b^c", r"\input{x}", "$5", "#1", "a~b", "}{", "<b>|", '"so"', "[x]", "*", "a--b", "!`", "\\"],
    *["θ₁", "Ωμέγα", "x²", "ΑΒΓ", "naïve café", "Łódź", "Dvořák", "Straße", "ąę þ", "≥ 5 °C", "e\u0301", "1½ ﬁ", "x̄ θ̂"],
    *["", " ", "a, b", "two\nlines", "\x00\x1b", "^^41", "W" * 90],
]
awkward_text = st.lists(st.sampled_from(AWKWARD) | st.text(st.characters(max_codepoint=127), max_size=6), max_size=3)
awkward_text = awkward_text.map("".join)


@dataclass(frozen=True, repr=False)
class Shown(Displayable):
    display: Display

    def _display_(self):
        return self.display


def masses(values, **notes):
    rows = [[Labels(labels), value] for labels, value in values.items()]
    return Shown(Display(Table([Name("A"), Name("m", Name("A"))], rows, missing=0), **notes))


def samples():
    """One of everything, the long kinds too."""
    x, n, y, theta = sp.symbols("x n y theta")
    p = sp.symbols("p1:41")
    total, product = sum(s * (1 - x) ** k for k, s in enumerate(p)), sp.Mul(*(1 - s for s in p))
    contour = (n * theta / y) ** y * ((1 - theta) / (1 - y / n)) ** (n - y)
    return [
        Display(
            Formula(Name("pl", theta), contour), where=[(Name(theta, mark="hat"), y / n)], provided=[y >= 0, y <= n]
        ),
        Formula(Name("E", x, mark="lower", square=True, given="data"), total / (1 - product)),
        sp.sqrt(total) * sp.exp(-total),
        sp.Piecewise((total, sp.And(*(s < x for s in p[:12]))), (1 / x, (x < 1) | (x > 2)), (0, True)),
        sp.Integral(sp.Sum(x**n / sp.factorial(n), (n, 0, sp.oo)), (x, 0, 1)) / sp.beta(n, y) + sp.Abs(x - 1),
        sp.Interval(0, sp.Rational(1, 2)) | sp.Interval.open(2, sp.oo),
        sp.Rational(2, 3) ** 100,
        masses({("a",): total, ("a", "b"): product / (1 + x), tuple(range(60)): 0}, provided=[s >= 0 for s in p]),
        Table(list(range(30)), [[sp.Interval(0, k)] + [sp.Rational(j, k + 2) for j in range(29)] for k in range(3)]),
        masses({(label,): sp.Symbol(label) for label in AWKWARD}),
        ("A sentence that goes on and on, " * 6, "with ", x**2, " and ", total, ", in it."),
    ]


def pdflatex(source, folder):
    """Compile, and insist that nothing is wrong, missing or sticking out."""
    (folder / "main.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "main.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, timeout=120)
    log = (folder / "main.log").read_text(errors="replace")
    assert run.returncode == 0, log[-1500:]
    assert [line for line in log.splitlines() if line.startswith((r"Overfull \hbox", "Missing character"))] == []
    return log


def katex_errors(formulas):
    """What KaTeX refuses. Install it with npm, and put its node_modules on NODE_PATH."""
    if not shutil.which("node") or subprocess.run(["node", "-e", "require('katex')"], capture_output=True).returncode:
        pytest.skip("node with katex is not installed")
    script = """
        for (const tex of JSON.parse(require('fs').readFileSync(0, 'utf8'))) {
            try { require('katex').renderToString(tex, {strict: 'ignore'}) }
            catch (error) { console.log(error.message) }
        }"""
    run = subprocess.run(["node", "-e", script], input=json.dumps(formulas), capture_output=True, text=True, check=True)
    return run.stdout.splitlines()
