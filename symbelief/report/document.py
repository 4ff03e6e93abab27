"""A document of text, results, derivations and figures."""

import base64
import os
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from symbelief.errors import InvalidInput, SymbeliefError
from symbelief.notation.layout import as_display
from symbelief.notation.printer import Printer
from symbelief.report import markdown, typeset
from symbelief.report.files import compile_pdf, write_all
from symbelief.report.parts import Page, Part, Picture, Result, Section, Text

# The length of a line in ems: on our own page, in LaTeX's standard article, and on a screen.
_OWN_WIDTH, _ARTICLE_WIDTH, _SCREEN_WIDTH = 41, 32, 50
_PACKAGES = {
    r"\toprule": "booktabs",
    "{longtable}": "longtable",
    r"\resizebox": "graphicx",
    r"\includegraphics": "graphicx",
}
_PAGE = [r"\documentclass[11pt,a4paper]{article}", r"\usepackage[margin=2.5cm]{geometry}"]
_STYLE = r"\raggedright \setlength{\parskip}{0.5em} \setlength{\abovedisplayshortskip}{0.5em} \allowdisplaybreaks"
_UNICODE_NOTE = [
    "% !TEX program = lualatex",
    "% This text has characters that pdflatex cannot set. It needs lualatex or xelatex, and a font that has them:",
    r"% name the font with \setmainfont.",
]
_UNICODE_SETUP = [r"\usepackage{fontspec}", r"\tracinglostchars=3 % a missing character is an error, not a gap"]


class Report:
    r"""A document. Titles and text are always set as written, never read as LaTeX.

    ``preamble`` takes lines of LaTeX of your own, such as ``\setmainfont{Noto Serif}``.

    >>> from sympy.abc import p
    >>> print(Report("R&D").add("The chance of failure is", 1 - p).markdown())
    # R\&D
    <BLANKLINE>
    The chance of failure is
    <BLANKLINE>
    $$
    1 - p
    $$
    """

    def __init__(self, title: str = "", *, preamble: str | Iterable[str] = ()) -> None:
        self.title = str(title)
        self._preamble = [preamble] if isinstance(preamble, str) else list(preamble)
        self._parts: list[Part] = []

    def add(self, *items: Any, digits: int | None = None, full: bool = False) -> Self:
        """Append text, anything that `latex` takes (with its options), and matplotlib figures or axes."""
        Printer(digits)  # refuses bad digits now, not on saving
        self._parts += [_as_part(item, digits, full) for item in items]
        return self

    def section(self, title: str) -> Self:
        """Start a section."""
        self._parts.append(Section(str(title)))
        return self

    def latex(self, fragment: bool = False) -> str:
        r"""The LaTeX source: a whole document, or a fragment to ``\input``."""
        return self._fragment(Page(_ARTICLE_WIDTH)) if fragment else self._standalone(Page(_OWN_WIDTH))

    def markdown(self) -> str:
        """The Markdown source."""
        return self._markdown(Page(_SCREEN_WIDTH))

    def save(self, path: str | os.PathLike[str], fragment: bool = False) -> Path:
        """Write a .tex, .md or .pdf file, and give its path. Figures go beside a .tex or .md file."""
        path = Path(path).expanduser()
        suffix = path.suffix.lower()
        if suffix not in ((".tex",) if fragment else (".tex", ".md", ".pdf")):
            raise InvalidInput(f"cannot save {path.name!r}: end the name in .tex, .md or .pdf (.tex for a fragment)")
        if not path.parent.is_dir():
            raise InvalidInput(f"cannot save {path.name!r}: there is no folder {path.parent}; make it first")
        write, width = {
            ".tex": (self._fragment, _ARTICLE_WIDTH) if fragment else (self._standalone, _OWN_WIDTH),
            ".md": (self._markdown, _SCREEN_WIDTH),
            ".pdf": (self._standalone, _OWN_WIDTH),
        }[suffix]
        page = Page(width, quote(path.stem).replace("%", "_").replace("~", "_"))  # a name that TeX and links accept
        source = write(page)
        if suffix == ".pdf":
            write_all({path.resolve(): _pdf(source, page)})
        else:
            figures = {path.with_name(name): content for name, content in page.files.items()}
            write_all({**figures, path.resolve(): source.encode()})
        return path

    def _body(self, page: Page) -> str:
        pieces = []
        for before, part in zip([None, *self._parts], self._parts, strict=False):
            tex = part.latex(page)
            # An equation or a table belongs to the paragraph that introduces it.
            introduced = isinstance(before, Text) and tex.startswith(typeset.DISPLAY_OPENINGS)
            pieces += ["\n" if introduced else "\n\n", tex]
        return "".join(pieces[1:])

    def _needs(self, body: str) -> list[str]:
        """The lines of the preamble, each once."""
        packages = ["amsmath", "amssymb", *(package for command, package in _PACKAGES.items() if command in body)]
        lines = [rf"\usepackage{{{package}}}" for package in packages] + _UNICODE_SETUP * (not body.isascii())
        return list(dict.fromkeys([*lines, *(line for part in self._parts for line in part.preamble), *self._preamble]))

    def _standalone(self, page: Page) -> str:
        title = typeset.centered(rf"\LARGE {typeset.prose(self.title)}\strut")
        body = f"{title}\n\n{self._body(page)}"
        lines = [*_PAGE, *self._needs(body), r"\begin{document}", _STYLE, "", body, "", r"\end{document}", ""]
        return "\n".join(_UNICODE_NOTE * (not body.isascii()) + lines)

    def _fragment(self, page: Page) -> str:
        body = self._body(page)
        if self.title:
            body = Section(self.title).latex(page) + "\n\n" + body.replace(r"\section*", r"\subsection*")
        notes = _UNICODE_NOTE[1:] * (not body.isascii())
        notes += ["% The preamble needs:", textwrap.indent("\n".join(self._needs(body)), "%   ")]
        return "\n".join([*notes, rf"\begingroup {_STYLE}", "", body, "", r"\endgroup", ""])

    def _markdown(self, page: Page) -> str:
        title = [f"# {markdown.prose(self.title)}"] if self.title else []
        return "\n\n".join([*title, *(part.markdown(page) for part in self._parts)]) + "\n"

    def _repr_markdown_(self) -> str:
        page = Page(_SCREEN_WIDTH)
        source = self._markdown(page)
        for name, content in page.files.items():
            source = source.replace(f"]({name})", f"](data:image/png;base64,{base64.b64encode(content).decode()})")
        return source


def _pdf(source: str, page: Page) -> bytes:
    if not source.startswith(_UNICODE_NOTE[0]):
        return compile_pdf(source, "pdflatex", page.files)
    try:
        return compile_pdf(source, "lualatex", page.files)
    except SymbeliefError as error:
        raise SymbeliefError(
            f"{error}. The text has characters that need lualatex and a font that has them: "
            r"pass preamble=r'\setmainfont{...}' to Report"
        ) from None


def _as_part(item: Any, digits: int | None, full: bool) -> Part:
    if isinstance(item, Part):
        return item
    if isinstance(item, str):
        return Text(item)
    # Whoever holds a figure has imported matplotlib already.
    if "matplotlib.artist" in sys.modules and isinstance(item, sys.modules["matplotlib.artist"].Artist):
        return Picture(item.figure.figure)
    return Result(as_display(item), digits, full)
