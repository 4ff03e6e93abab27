"""Writing files whole or not at all, and running TeX."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from symbelief.errors import InvalidInput, SymbeliefError

TEX_SECONDS = 120
_TEX_RUNS = 3  # a long table needs several to settle its column widths


def write_all(files: Mapping[Path, bytes]) -> None:
    """Write every file under a temporary name, and only then move them into place, in order."""
    drafts = {path: path.with_name(f".{os.urandom(8).hex()}.tmp") for path in files}
    try:
        for path, content in files.items():
            drafts[path].write_bytes(content)
            if path.is_file():
                shutil.copymode(path, drafts[path])
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror or error}; choose another place") from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def compile_pdf(source: str, engine: str, files: Mapping[str, bytes]) -> bytes:
    """Run TeX in a temporary folder, with shell escape off."""
    program = shutil.which(engine)
    if program is None:
        raise SymbeliefError(
            f"a PDF needs {engine}, which is not on the PATH; install TeX (TeX Live or MiKTeX), or save a .tex file"
        )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_all({folder / file: content for file, content in {**files, "report.tex": source.encode()}.items()})
        for _ in range(_TEX_RUNS):
            if "Rerun" not in _run(program, folder):
                break
        return (folder / "report.pdf").read_bytes()


def _run(program: str, folder: Path) -> str:
    command = [program, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    engine, way_out = Path(program).name, "save a .tex file to look into it"
    try:
        run = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=TEX_SECONDS)
    except subprocess.TimeoutExpired:
        raise SymbeliefError(f"{engine} did not finish in {TEX_SECONDS} s; {way_out}") from None
    log = (run.stdout + run.stderr).decode(errors="replace")
    if run.returncode or not (folder / "report.pdf").exists():
        causes = re.findall(r"^(?:! |(?=Missing character))(.*)", log, re.MULTILINE) or [log[-200:].strip()]
        raise SymbeliefError(f"{engine} failed ({causes[0]}); {way_out}")
    return log
