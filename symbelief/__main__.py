"""Derive the formulary, verify it, and write it as a document."""

import argparse
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import TypeVar

from symbelief.errors import SymbeliefError
from symbelief.formulary.catalogue import SECTIONS, derive_section, document, tally

Item = TypeVar("Item")


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status is 0 if every verification went as it should, 1 if not, and 2 if nothing could be written."""
    parser = argparse.ArgumentParser(prog="python -m symbelief", description=__doc__)
    parser.add_argument("output", nargs="?", default="formulary.tex", help="a .tex, .md or .pdf file (%(default)s)")
    output = parser.parse_args(arguments).output

    sections = [derive_section(title, content) for title, content in _with_progress(SECTIONS.items())]
    width = max(map(len, SECTIONS))
    for section in sections:
        if outcome := tally([section]):
            print(f"{section.title:{width}}  {outcome}", *section.failures, sep="\n    ")
    print(f"\n{'In all':{width}}  {tally(sections)}")
    try:
        print(f"Wrote {document(sections).save(output)}")
    except SymbeliefError as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2
    return int(any(section.failures for section in sections))


def _with_progress(items: Collection[Item]) -> Iterable[Item]:
    """A progress bar, if tqdm is installed and standard error is a terminal."""
    try:
        from tqdm import tqdm
    except ImportError:
        return items
    return tqdm(items, desc="Deriving", unit="section", leave=False, disable=None)


if __name__ == "__main__":
    sys.exit(main())
