import re

from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Symbol

from symbelief import latex
from symbelief.notation.display import Name
from symbelief.notation.escape import escape
from symbelief.notation.tex import notebook
from tests.notation.support import awkward_text, katex_errors, masses, needs_tex, pdflatex, samples


def slides(results):
    """The narrowest usual line, and no package but the two that are promised."""
    head = r"\documentclass[11pt]{article}\usepackage{amsmath,amssymb}\setlength{\textwidth}{10.8cm}\begin{document}"
    return head + "".join(f"\\[\n{latex(result)}\n\\]\n" for result in results) + r"\end{document}"


@needs_tex
def test_everything_fits_on_a_slide(tmp_path):
    pdflatex(slides(samples()), tmp_path)


@needs_tex
@given(labels=st.lists(awkward_text, min_size=30, max_size=30))
@settings(max_examples=max(3, settings.default.max_examples // 8))
def test_awkward_labels_compile(tmp_path, labels):
    results = [masses({(label,): Symbol(f"p_{label}") ** 2 * Symbol(label)}) for label in labels]
    pdflatex(slides([*results, *(Name(label[:9], sub=label, mark="hat") for label in labels)]), tmp_path)


def test_katex_reads_the_notebook_form():
    assert len(katex_errors([r"\begin{tabular}{l}x\end{tabular}"])) == 1
    assert katex_errors([notebook(sample)[1:-1] for sample in samples()]) == []


def test_the_notebook_form_has_no_commands_inside_text():
    # MathJax would show them as they are.
    for sample in samples():
        assert not re.search(r"\\text\{[^}]*[\\$]", notebook(sample))


def test_escapes():
    assert escape(r"a_b^c \x{} --") == r"a\_b\textasciicircum{}c \textbackslash{}x\{\} -{}-"
    assert escape("é 1½ θ̂") == r"\'{e} 1\(\frac{1}{2}\) \(\hat{\theta}\)"
    assert escape("東京") == "東京"
