"""What a report is made of. A new kind of content is one more subclass of `Part`."""

import io
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

from symbelief.notation.display import Display
from symbelief.notation.layout import blocks
from symbelief.notation.printer import Printer
from symbelief.report import markdown, typeset


@dataclass
class Page:
    """Where parts are being written: the length of a line in ems, and the files that go beside the document."""

    width: float
    stem: str = "report"
    files: dict[str, bytes] = field(default_factory=dict)

    def attach(self, content: bytes, suffix: str) -> str:
        """Add a file, and give the name by which the document refers to it."""
        name = f"{self.stem}-figure-{len(self.files) + 1}{suffix}"
        self.files[name] = content
        return name


class Part(ABC):
    """A piece of a report. ``preamble`` holds the lines of LaTeX that it needs; each is written once."""

    preamble: tuple[str, ...] = ()

    @abstractmethod
    def latex(self, page: Page) -> str: ...

    @abstractmethod
    def markdown(self, page: Page) -> str: ...


@dataclass(frozen=True)
class Section(Part):
    title: str

    def latex(self, page: Page) -> str:
        return rf"\section*{{{typeset.prose(self.title)}}}"

    def markdown(self, page: Page) -> str:
        return f"## {markdown.prose(self.title)}"


@dataclass(frozen=True)
class Text(Part):
    """Plain text, in which an empty line starts a new paragraph."""

    text: str

    def _paragraphs(self) -> list[str]:
        return re.split(r"\n\s*\n", self.text.strip())

    def latex(self, page: Page) -> str:
        return "\n\n".join(map(typeset.prose, self._paragraphs()))

    def markdown(self, page: Page) -> str:
        return "\n\n".join(map(markdown.prose, self._paragraphs()))


@dataclass(frozen=True)
class Result(Part):
    display: Display
    digits: int | None
    full: bool

    def latex(self, page: Page) -> str:
        show = Printer(self.digits, self.full, page.width, "document")
        return typeset.write(blocks(self.display, show), page.width)

    def markdown(self, page: Page) -> str:
        show = Printer(self.digits, self.full, page.width, "web")
        return markdown.write(blocks(self.display, show), page.width)


class Picture(Part):
    """A matplotlib figure, as it was when it was added."""

    def __init__(self, figure: Any) -> None:
        self._pdf = _image(figure, format="pdf", metadata={"CreationDate": None})
        self._png = _image(figure, format="png", dpi=150)

    def latex(self, page: Page) -> str:
        options = r"width=0.8\linewidth, height=0.4\textheight, keepaspectratio"
        return typeset.centered(rf"\includegraphics[{options}]{{{page.attach(self._pdf, '.pdf')}}}")

    def markdown(self, page: Page) -> str:
        return f"![Figure]({page.attach(self._png, '.png')})"


def _image(figure: Any, **options: Any) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, bbox_inches="tight", **options)
    return stream.getvalue()
