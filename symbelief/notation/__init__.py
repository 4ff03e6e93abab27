"""The LaTeX and text printers, and the record of a derivation."""

from symbelief.notation.derivation import Derivation, Step, derive
from symbelief.notation.terminal import text
from symbelief.notation.tex import latex

__all__ = ["Derivation", "Step", "derive", "latex", "text"]
