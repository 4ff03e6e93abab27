"""Find the undominated classes. Floats with an error bound settle the clear cases, and exact arithmetic the rest.

All floats are logarithms. Comparisons are written so that a NaN, which only overflow can bring, settles nothing.
"""

from collections.abc import Iterator

import numpy as np

from symbelief.classify.continuous import ROUNDING
from symbelief.classify.dominance import Counts
from symbelief.classify.evidence import Evidence
from symbelief.classify.table import MISSING

BLOCK_ROWS = 8_192
BLOCK_CELLS = 2**20
PIECES = [8**level for level in range(7)]
BISECTIONS = 45
Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]  # the first class, the second class and the row of each contest


def undominated(evidence: Evidence) -> np.ndarray:
    """A Boolean array, rows by classes."""
    with np.errstate(all="ignore"):
        sieve = _Sieve(evidence)
        rows = np.arange(evidence.rows)
        for pieces in PIECES if any(each.sharpens for each in evidence.continuous) else [1]:
            width = len(evidence.sizes) * max(len(evidence.sizes), pieces * 8)
            doubts = [sieve.sift(block, pieces) for block in _blocks(rows, min(BLOCK_ROWS, BLOCK_CELLS // width))]
            first, second, rows_of_pairs = map(np.concatenate, zip(*doubts, strict=True))
            if not len(rows := np.unique(rows_of_pairs)):
                break
    won: dict[tuple[object, ...], bool] = {}
    for a, b, row in zip(first, second, rows_of_pairs, strict=True):
        if sieve.kept[b, row]:
            if (key := (a, b, *evidence.signature(row))) not in won:
                won[key] = evidence.contest(row, a, b).is_won()
            sieve.kept[b, row] = not won[key]
    return np.ascontiguousarray(sieve.kept.T)


def _blocks(items: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (items[start : start + max(size, 1)] for start in range(0, len(items), max(size, 1)))


class _Tables:
    """The discrete attributes' bounds when the first class and the second have these prior weights."""

    def __init__(self, evidence: Evidence, first: float, second: float, classes: np.ndarray) -> None:
        self.columns = [(each, each.logs(first, second)) for each in evidence.discrete]
        self.classes = classes

    def sums(self, rows: np.ndarray) -> np.ndarray:
        """The lower and the upper sum: 2 by classes by rows."""
        total = np.tile(self.classes, (len(rows), 1))
        run = slice(rows[0], rows[-1] + 1) if len(rows) and rows[-1] - rows[0] < len(rows) else rows
        for cells, table in self.columns:
            total += table.take(cells.codes[run], axis=0)
        return np.ascontiguousarray(total.T).reshape(2, len(self.classes) // 2, len(rows))

    def hidden(self, first: np.ndarray, second: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """What the worst values behind the gaps of a row take from the margin of a contest."""
        total = np.zeros(len(rows))
        for cells, table in self.columns:
            if cells.hides:
                lower, upper = np.hsplit(table[cells.known], 2)
                worst = (lower[:, :, None] - upper[:, None, :]).min(axis=0)
                total += np.where(cells.codes[rows] == MISSING, worst[first, second], 0)
        return total

    def magnitude(self) -> float:
        tables = [self.classes, *(table for _, table in self.columns)]
        return sum(1 + np.max(abs(table), where=np.isfinite(table), initial=0) for table in tables)


class _Sieve:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, sizes, s = evidence, evidence.sizes, float(evidence.s)
        self.kept = np.ones((len(sizes), evidence.rows), bool)
        counts = [evidence.class_counts(label, label) for label in range(len(sizes))]
        classes = [*(each.lower(evidence.s) for each in counts), *(each.upper(evidence.s) for each in counts)]
        self.local = self.hopeful = _Tables(evidence, s, s, np.log(np.array(classes, float)))
        if evidence.shared:
            # Global dominance must hold at any one split of the prior weight. This one is mostly near the worst.
            least, most = map(float, evidence.shared)
            first, second = least + (most - least) / 1024, most - (most - least) / 1024
            self.hopeful = _Tables(evidence, first, second, np.log(np.concatenate([sizes + first, sizes + second])))
        # Summing d terms errs by at most d roundings of the sum. Epsilon brings a cancellation for each category.
        terms = len(evidence.discrete) + len(evidence.continuous) + 1
        cancelled = sum(each.categories for each in evidence.discrete) if evidence.epsilon else 0
        self.error = ROUNDING * terms * (self.local.magnitude() + self.hopeful.magnitude() + cancelled)
        self.gaps = np.zeros(evidence.rows, bool)
        for each in (each for each in evidence.discrete if each.hides):
            self.gaps |= each.codes == MISSING

    def sift(self, rows: np.ndarray, pieces: int) -> Pairs:
        """Drop the classes that are surely dominated, and return the contests that stay in doubt."""
        lower, upper = self.local.sums(rows)
        others = self._others(rows, pieces)
        floor, ceiling = lower + others[0] - self.error, upper + others[3]
        kept = self.kept[:, rows] & ~((floor.max(axis=0) > ceiling) & ~self.gaps[rows])
        self.kept[:, rows] = kept
        # Dominance is transitive, so only the classes that are left can still beat each other.
        open_rows = np.flatnonzero(kept.sum(axis=0) > 1)
        rows, kept, others = rows[open_rows], kept[:, open_rows], others[:, :, open_rows]
        lower, upper = self.hopeful.sums(rows)
        hope = (lower + others[1] + self.error)[:, None] - (upper + others[2])
        distinct = ~np.eye(len(kept), dtype=bool)[:, :, None]
        a, b, at = np.nonzero(kept[:, None] & kept & distinct & ~(hope < 0))
        row = rows[at]
        least = floor[a, open_rows[at]] - ceiling[b, open_rows[at]] + self.local.hidden(a, b, row)
        most = hope[a, b, at] + self.hopeful.hidden(a, b, row)
        if self.evidence.shared:
            size = BLOCK_CELLS // (1 + len(self.evidence.discrete))
            for part in _blocks(np.flatnonzero(~self.gaps[row] & ~(least > 0)), size):
                i, j, k = a[part], b[part], at[part]
                low, high = others[0, i, k] - others[3, j, k], others[1, i, k] - others[2, j, k]
                least[part], most[part] = self._global_margin(i, j, row[part], low, high)
        self.kept[b[least > 0], row[least > 0]] = False
        doubtful = self.kept[b, row] & self.kept[a, row] & ~(most < 0)
        return a[doubtful], b[doubtful], row[doubtful]

    def _others(self, rows: np.ndarray, pieces: int) -> np.ndarray:
        total = np.zeros((4, len(self.kept), len(rows)))
        for each in self.evidence.continuous:
            total += each.logs(rows, pieces)
        if terms := len(self.evidence.continuous):
            size = 100 * terms + np.nan_to_num(abs(total), posinf=0).max(axis=0)
            total += np.multiply.outer([-1, 1, -1, 1], ROUNDING * terms * size)
        return total

    def _global_margin(
        self, a: np.ndarray, b: np.ndarray, rows: np.ndarray, low: np.ndarray, high: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Bracket the infimum of the log odds, which are convex: any value is above it, and any tangent below.

        ``low`` and ``high`` bracket what the continuous attributes add.
        """
        evidence = self.evidence
        start, end = map(float, evidence.shared or ())
        cells = np.array([each.floats(each.codes[rows], a, b) for each in evidence.discrete]).reshape(-1, 4, len(rows))
        present = np.array([each.codes[rows] != MISSING for each in evidence.discrete], bool)
        present = present.reshape(-1, len(rows))
        least, most = np.full(len(rows), -np.inf), np.full(len(rows), np.inf)
        left, right, active = np.full(len(rows), start), np.full(len(rows), end), np.arange(len(rows))
        for _ in range(BISECTIONS):
            x = (left + right) / 2
            rest, counts, where = start + end - x, Counts(*cells[:, :, active].swapaxes(0, 1)), present[:, active]
            first, second = evidence.sizes[a[active]] + rest, evidence.sizes[b[active]] + x
            value = np.log(first / second) + np.log(counts.lower(rest) / counts.upper(x)).sum(axis=0, where=where)
            rising = (1 / (counts.first_total + rest) + 1 / (counts.second_total + x)).sum(axis=0, where=where)
            falling = 1 / first + 1 / second + (1 / (counts.second + x)).sum(axis=0, where=where)
            slope = rising - falling
            error = self.error + ROUNDING * (len(cells) + 1) * (rising + falling) * (end + start)
            # Without a discrete attribute the odds only fall, and are least at the end.
            limit = np.log((first - rest + start) / (second - x + end))
            tangent = np.where(where.any(axis=0), value + np.minimum(slope * (start - x), slope * (end - x)), limit)
            least[active] = np.maximum(least[active], tangent - error + low[active])
            most[active] = np.minimum(most[active], value + error + high[active])
            going = ~(least[active] > 0) & ~(most[active] < 0)
            left, right = np.where(slope < 0, x, left)[going], np.where(slope < 0, right, x)[going]
            if not len(active := active[going]):
                break
        return least, most
