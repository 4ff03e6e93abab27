"""The LaTeX form."""

from typing import Any

import sympy as sp

from symbelief.notation.terminal import text


def latex(obj: Any, digits: int | None = None) -> str:
    """Anything as LaTeX."""
    return sp.latex(obj if isinstance(obj, sp.Basic) else text(obj, digits))
