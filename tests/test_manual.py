import subprocess
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

DOCS = Path(__file__).parents[1] / "docs"


def test_the_site_builds_without_warnings(tmp_path):
    command = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning", DOCS, tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert 'id="symbelief.Mass.discount"' in (tmp_path / "api.html").read_text()
    assert 'class="math' in (tmp_path / "classifier.html").read_text()


def test_the_notebook_runs_and_shows_mathematics():
    notebook = NotebookClient(nbformat.read(DOCS / "tour.ipynb", as_version=4), timeout=120).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    results = [output.data for output in outputs if output.output_type == "execute_result"]
    assert len(results) == 4
    assert all("text/latex" in result for result in results)
    assert "refuted" in results[-1]["text/latex"]
