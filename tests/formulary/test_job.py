import io
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import sympy as sp

import symbelief as sb
from symbelief import __main__ as job
from symbelief.formulary import catalogue, families
from symbelief.formulary.claim import Claim, Given
from tests.notation.support import needs_tex

x = sp.Symbol("x")
WITHOUT_EXTRAS = """
import runpy, sys
sys.modules.update(dict.fromkeys(["matplotlib", "pandas", "scipy", "sklearn", "tqdm"]))
runpy.run_module("symbelief", run_name="__main__")
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """The real job, in a process that can import none of the extras."""
    path = tmp_path_factory.mktemp("job") / "out.tex"
    command = [sys.executable, "-c", WITHOUT_EXTRAS, str(path)]
    return subprocess.run(command, cwd=Path(sb.__file__).parents[1], capture_output=True, text=True), path


@pytest.fixture
def run(monkeypatch, tmp_path, capsys):
    """Run the job on a catalogue of one section, and give its status, its summary and its document."""

    def run(content, name="out.tex"):
        monkeypatch.setattr(job, "SECTIONS", {"Test": content})
        status, path = job.main([str(tmp_path / name)]), tmp_path / name
        return status, "".join(capsys.readouterr()), path.read_text() if path.exists() else None

    return run


def test_the_job_passes_without_extras(finished):
    process, path = finished
    assert (process.returncode, process.stderr) == (0, ""), process.stdout
    proved = path.read_text().count("(proved")
    assert proved > 100
    assert f"{proved} proved, 1 refuted as expected\nWrote {path}" in process.stdout


def test_the_document_holds_the_examples_of_the_talks(finished):
    source = finished[1].read_text()
    assert r"\frac{\beta (1 - \alpha)}{1 - \alpha \beta}" in source
    assert r"\frac{k + s}{n + s}" in source
    assert r"this gives \(-\ln(3)\) and the true value is \(\ln(3)\)" in source
    assert source.count(r"\begin{tikzpicture}") == 9


@needs_tex
def test_the_document_compiles_with_no_overfull_line(finished):
    path = finished[1]
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", path.name]
    log = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, errors="replace", check=True).stdout
    assert "Output written" in log
    assert "Overfull" not in log


def test_every_family_has_a_section():
    ready_made = {cls for cls in map(sb.__getattr__, sb.models.__all__) if ".families." in cls.__module__}
    covered = {type(content().model) for content in families.SECTIONS.values() if hasattr(content(), "model")}
    assert ready_made == covered | {sb.Uniform}


@pytest.mark.parametrize(
    ("claim", "outcome"),
    [
        (Claim("Square", x, (x + 1) ** 2, x**2 + 1), "Square: refuted"),
        (Claim("Sine", x, sp.sin(3 * x), 3 * sp.sin(x) - 4 * sp.sin(x) ** 3), "Sine: supported"),
        (Claim("Slide", x, x + x, 2 * x, wrong=True), "Slide: proved"),
    ],
)
def test_any_unexpected_verdict_fails_the_job(run, claim, outcome):
    status, summary, source = run(lambda: [Claim("Fine", x, x, x), claim])
    assert status == 1
    assert "1 proved, 1 FAILED" in summary and outcome in summary
    assert "1 FAILED" in source


def test_a_fault_in_the_library_fails_the_job(run, monkeypatch):
    right = sb.ConjugatePrior.predictive
    monkeypatch.setattr(sb.ConjugatePrior, "predictive", lambda *arguments: 2 * right(*arguments))
    status, summary, _ = run(catalogue.SECTIONS["Poisson"])
    assert status == 1
    assert "Predictive of the prior: refuted" in summary


def test_a_derivation_that_stops_fails_the_job(run):
    def content():
        yield Claim("Fine", x, x, x)
        yield sb.Mass.logical("ab", "a") & sb.Mass.logical("ab", "b")

    status, summary, source = run(content)
    assert status == 1
    assert "The derivation stopped" in summary and "The derivation stopped" in source


def doubled(side):
    if isinstance(side, tuple):
        return (*side[:-1], doubled(side[-1]))
    return sb.Mass.vacuous(side.frame) if isinstance(side, sb.Mass) else 2 * side


@pytest.mark.parametrize("title", catalogue.SECTIONS)
def test_every_claim_would_catch_a_wrong_form(title, monkeypatch):
    """So no claim holds merely because its conditions leave nothing to compare."""
    monkeypatch.setattr(sb, "figure", lambda *_, **__: "")
    standing = []
    for item in catalogue.SECTIONS[title]():
        standing += item.conditions if isinstance(item, Given) else ()
        if isinstance(item, Claim):
            change = {"derived": ~item.derived} if item.stated is None else {"stated": doubled(item.stated)}
            assert replace(item, **change).check(standing).verdict.status == "refuted", item.title


def test_conditions_that_a_verdict_adds_are_shown():
    assert "for x >= 0" in str(Claim("Root", x, sp.sqrt(x) * sp.sqrt(x + 1), sp.sqrt(x * (x + 1))).check())


@pytest.mark.parametrize("name", ["out.docx", "missing/out.tex"])
def test_a_file_that_cannot_be_written_is_named(run, name):
    status, summary, source = run(lambda: [Claim("Fine", x, x, x)], name)
    assert (status, source) == (2, None)
    assert "cannot save" in summary


def test_the_progress_bar_shows_only_on_a_terminal(run, monkeypatch):
    pytest.importorskip("tqdm")
    for is_terminal in (True, False):
        stream = io.StringIO()
        stream.isatty = lambda answer=is_terminal: answer
        monkeypatch.setattr(sys, "stderr", stream)
        run(lambda: [Claim("Fine", x, x, x)])
        assert ("Deriving" in stream.getvalue()) == is_terminal
