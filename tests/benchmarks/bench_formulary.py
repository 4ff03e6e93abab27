"""The main job, in a fresh process."""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.harness import Case


def job():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "symbelief", Path(folder, "out.tex")], check=True, capture_output=True)


def cases():
    yield Case("the whole formulary, from start to file", job, within=20)
