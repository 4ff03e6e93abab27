"""Run the sections of the formulary, and collect their verdicts in a document."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from symbelief.errors import SymbeliefError
from symbelief.formulary import classification, evidence, exponential, families, parameters
from symbelief.formulary.claim import Checked, Claim, Given
from symbelief.report import Report

# A section yields claims, standing conditions, and anything else that a report takes.
Content = Callable[[], Iterable[Any]]
SECTIONS: dict[str, Content] = {
    **evidence.SECTIONS,
    **parameters.SECTIONS,
    **exponential.SECTIONS,
    **classification.SECTIONS,
    **families.SECTIONS,
}
PREFACE = (
    "The library derived each formula below, and verified it against a form that was typed in separately. "
    "The verdict stands in brackets. The typed form follows the derived one where it is much shorter."
)
SOURCES = (
    "The results follow two talks: T. Denœux, Statistical inference from low-quality data using belief functions "
    "(2013), and E. Quaeghebeur, Imprecise probability models for inference in exponential families (2005)."
)


@dataclass(frozen=True)
class Section:
    """What a section yielded, with its claims checked. ``error`` says why it stopped early, if it did."""

    title: str
    items: tuple[Any, ...]
    error: str = ""

    @property
    def checked(self) -> list[Checked]:
        return [item for item in self.items if isinstance(item, Checked)]

    @property
    def failures(self) -> list[str]:
        failed = [f"{each.claim.title}: {each.verdict.status}" for each in self.checked if not each.passed]
        return failed + [self.error] * bool(self.error)


def derive_section(title: str, content: Content) -> Section:
    items: list[Any] = []
    standing: list[Any] = []
    try:
        for item in content():
            standing += item.conditions if isinstance(item, Given) else ()
            items.append(item.check(standing) if isinstance(item, Claim) else item)
    except SymbeliefError as error:
        return Section(title, tuple(items), f"The derivation stopped: {error}")
    return Section(title, tuple(items))


def tally(sections: Iterable[Section]) -> str:
    """How the claims of some sections fared, such as "7 proved, 1 refuted as expected"."""
    sections = list(sections)
    passed = [each.verdict.status for section in sections for each in section.checked if each.passed]
    counts = {
        "proved": passed.count("proved"),
        "refuted as expected": passed.count("refuted"),
        "FAILED": sum(len(section.failures) for section in sections),
    }
    return ", ".join(f"{count} {outcome}" for outcome, count in counts.items() if count)


def document(sections: list[Section]) -> Report:
    report = Report("The symbelief formulary").add(f"{PREFACE} In all: {tally(sections)}.", SOURCES)
    for section in sections:
        report.section(section.title).add(*section.items, *[section.error] * bool(section.error))
    return report
