import re
import subprocess
from pathlib import Path

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from symbelief import InvalidInput, Report, SymbeliefError
from symbelief.report.parts import Part
from tests.notation.support import AWKWARD, awkward_text, katex_errors, masses, needs_tex, pdflatex, samples
from tests.notation.test_derivation import derivation

p = sp.Symbol("p")


def everything():
    report = Report("R&D: θ₁ at 50%").add(*AWKWARD).section(r"\input{x}").add(*samples(), derivation)
    return report.add(sp.Rational(10**5000 + 1, 3**700), full=True)


@pytest.fixture
def axes():
    axes = pytest.importorskip("matplotlib.figure").Figure().add_subplot()
    axes.plot([0, 1])
    return axes


@needs_tex
def test_a_document_compiles_with_no_overfull_line(tmp_path):
    pdflatex(everything().save(tmp_path / "notes.tex").read_text(), tmp_path)


@needs_tex
def test_a_fragment_compiles_with_the_preamble_that_it_names(tmp_path):
    fragment = everything().save(tmp_path / "part.tex", fragment=True).read_text()
    preamble = "".join(re.findall(r"^%   (.*)", fragment, re.MULTILINE))
    pdflatex(rf"\documentclass{{article}}{preamble}\begin{{document}}\input{{part}}\end{{document}}", tmp_path)


@needs_tex
def test_a_long_table_runs_over_pages(tmp_path):
    log = pdflatex(Report().add(masses({(k,): sp.Rational(k, 101) for k in range(100)})).latex(), tmp_path)
    assert int(re.search(r"\((\d+) pages", log)[1]) > 2
    assert r"Overfull \vbox" not in log


@needs_tex
@given(texts=st.lists(awkward_text, min_size=20, max_size=20))
@settings(max_examples=max(3, settings.default.max_examples // 8))
def test_any_text_compiles(tmp_path, texts):
    report = Report(texts[0])
    for text in texts:
        report.section(text).add(text, {text: masses({(text,): p})})
    pdflatex(report.latex(), tmp_path)


@needs_tex
def test_a_pdf_leaves_nothing_else_behind(tmp_path, axes):
    path = Report("Title").add(derivation, axes).save(tmp_path / "50% of $x.pdf")
    assert path.read_bytes().startswith(b"%PDF")
    assert list(tmp_path.iterdir()) == [path]


@needs_tex
def test_figures_go_beside_the_document(tmp_path, axes):
    report = Report().add(axes, axes.figure)
    pdflatex(report.save(tmp_path / "my notes.tex").read_text(), tmp_path)
    links = re.findall(r"\((.*)\)", report.save(tmp_path / "notes.md").read_text())
    assert [(tmp_path / link).read_bytes()[1:4] for link in links] == [b"PNG", b"PNG"]
    assert report._repr_markdown_().count("data:image/png") == 2


@needs_tex
def test_a_failed_compilation_keeps_the_old_file(tmp_path):
    (tmp_path / "notes.pdf").write_text("old")
    with pytest.raises(SymbeliefError, match="Undefined control sequence"):
        Report("Title", preamble=r"\nonsense").save(tmp_path / "notes.pdf")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_full_disk_keeps_the_old_file(tmp_path, monkeypatch):
    def write_half(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "notes.tex").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(SymbeliefError, match="No space left"):
        Report("Title").save(tmp_path / "notes.tex")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_pdf_without_tex_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SymbeliefError, match=r"pdflatex.*install TeX"):
        Report("Title").save(tmp_path / "notes.pdf")
    assert list(tmp_path.iterdir()) == []


def test_other_scripts_name_their_engine():
    assert Report("東京").latex().startswith("% !TEX program = lualatex")
    assert "lualatex" in Report().add(masses({("Москва",): 1})).latex(fragment=True)
    assert "lualatex" not in Report("θ₁ café").latex()


@needs_tex
def test_other_scripts_are_set_by_lualatex_with_a_font_that_has_them(tmp_path):
    if subprocess.run(["kpsewhich", "luaotfload-main.lua", "lmroman10-regular.otf"], capture_output=True).returncode:
        pytest.skip("lualatex cannot load fonts")
    fonts = Path(pytest.importorskip("matplotlib").get_data_path(), "fonts", "ttf").as_posix()
    table = masses({("Пётр", "R&D"): 1})
    with pytest.raises(SymbeliefError, match=r"Missing character.*U\+041F.*setmainfont"):
        Report().add(table).save(tmp_path / "notes.pdf")
    Report(preamble=rf"\setmainfont{{DejaVuSerif.ttf}}[Path={fonts}/]").add(table).save(tmp_path / "notes.pdf")
    assert (tmp_path / "notes.pdf").read_bytes().startswith(b"%PDF")


def test_markdown():
    source = Report("a_b").section("*x*").add("One\n\n<b>$1", masses({("R|D",): abs(p)})).markdown()
    assert source.split("\n\n") == [
        r"# a\_b",
        r"## \*x\*",
        "One",
        r"\<b\>\$1",
        "| $A$ | $m(A)$ |\n| --- | --- |\n" + r"| $\lbrace \text{R}\vert \text{D}\rbrace$ | $\vert{}p\vert{}$ |" + "\n",
    ]


def test_katex_reads_the_markdown():
    source = Report().add(*samples(), derivation).markdown()
    formulas = [match[2] for match in re.finditer(r"(?<!\\)(\$\$?)((?:\\.|[^$\\])+)\1", source, re.DOTALL)]
    assert len(formulas) > 100
    assert katex_errors(formulas) == []


def test_a_part_brings_its_preamble_once():
    class Drawing(Part):
        preamble = (r"\usepackage{tikz}",)

        def latex(self, page):
            return r"\tikz\draw (0, 0) -- (1, 1);"

        def markdown(self, page):
            return "a line"

    source = Report().add(Drawing(), Drawing()).latex()
    assert source.partition(r"\begin{document}")[0].count(r"\usepackage{tikz}") == 1


@pytest.mark.parametrize(
    ("name", "fragment", "message"),
    [("notes.docx", False, ".tex, .md or .pdf"), ("notes.pdf", True, "fragment"), ("no/notes.tex", False, "no folder")],
)
def test_bad_paths(tmp_path, name, fragment, message):
    with pytest.raises(InvalidInput, match=message):
        Report().save(tmp_path / name, fragment=fragment)


def test_a_bad_item_is_refused_at_once_and_adds_nothing():
    report = Report("Title")
    with pytest.raises(InvalidInput, match="cannot print"):
        report.add("text", object())
    assert report.markdown() == "# Title\n"


def test_markdown_readers_cannot_drop_or_add_anything():
    source = Report().add("1986. A year", masses({("a",): 1})).markdown()
    assert r"1986\. A year" in source and r"$\lbrace \text{a}\rbrace$" in source
