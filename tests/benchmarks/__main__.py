"""Run the benchmarks: `python -m tests.benchmarks [area ...]`.

Each `bench_<area>.py` has `cases()`, which yields `Case`s, or `report()`, which prints a table of its own, or both.
"""

import sys
from importlib import import_module
from pathlib import Path

from tests.benchmarks.harness import print_table

every_area = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
for area in sys.argv[1:] or every_area:
    module = import_module(f"tests.benchmarks.bench_{area}")
    print(f"\n### {area.capitalize()}\n")
    if hasattr(module, "cases"):
        print_table(module.cases())
    if hasattr(module, "report"):
        print()
        module.report()
