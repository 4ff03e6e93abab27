"""Exact linear programs over a cone: the weights w >= 0 with row . w >= 0 for each row, scaled so that unit . w = 1.

Rational programs go to z3. With symbols, each basis gives a certificate that holds under some condition.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import comb, gcd, lcm

import sympy as sp
from sympy.logic.boolalg import Boolean
from sympy.polys.matrices import DomainMatrix

from symbelief.errors import TooLarge, Undecided
from symbelief.exact.budget import remaining
from symbelief.exact.compact import compact
from symbelief.exact.conditions import Conditions
from symbelief.optimize.wording import plainly
from symbelief.proof.refine import refine
from symbelief.proof.signs import has_sign, holds
from symbelief.proof.smt import Script, from_z3, z3_context

Vector = tuple[sp.Expr, ...]
MAX_RAYS = 5_000
MAX_BASES = 2_000


@dataclass(frozen=True)
class Cone:
    rows: tuple[Vector, ...]
    unit: Vector

    @property
    def is_rational(self) -> bool:
        return _rational(self.unit, *self.rows)

    def inhabited(self, given: Conditions) -> Boolean:
        """The condition under which some weights meet the constraints."""
        if self.is_rational:
            return sp.S(self._solve(self.unit) is not None)
        # By Farkas's lemma, there are none exactly if some row is certain to be negative.
        opposites = [tuple(-entry for entry in row) for row in self._all_rows]
        # Multiplied out, the sign of a bound can be read even where the bound is not valid.
        needs = {~valid | (sp.Mul(*sp.fraction(bound)) <= 0) for valid, bound in self._certificates(opposites, given)}
        return plainly(sp.And(*needs), given)

    def least(self, objective: Vector, floor: sp.Expr, given: Conditions) -> sp.Expr:
        """The minimum of objective . w. ``given`` makes sure that there is one, and it is at least ``floor``."""
        if self.is_rational and _rational(objective) and self.rows:
            return self._solve(objective)
        if _rational(*self.rows):
            ratios = [(dot(objective, ray), size) for ray in self.rays if (size := dot(self.unit, ray)) != 0]
            if all(has_sign(size, ">", given) for _, size in ratios):
                return refine(sp.Min(*(compact(*ratio) for ratio in ratios)), given)
        where: dict[sp.Expr, Boolean] = {}
        for valid, bound in self._certificates([objective], given):
            where[bound] = where.get(bound, sp.false) | valid
        return _greatest(where, floor, given)

    def corners(self, given: Conditions) -> list[Vector] | None:
        """The extreme weights, if the same formulas give them wherever ``given`` holds. Some may then coincide."""
        where: dict[Vector, Boolean] = {}
        for determinant, products, divisor in self._bases(self._all_rows):
            heights = [compact(row[-1], divisor) for row in products]
            point = tuple(heights[: len(self.unit)])
            feasible = sp.And(sp.Ne(determinant, 0), *(height >= 0 for height in heights))
            where[point] = where.get(point, sp.false) | feasible
        always = [point for point, feasible in where.items() if holds(feasible, given)]
        for point in where.keys() - always:
            known = sp.Or(*(sp.And(*map(sp.Eq, point, other)) for other in always))
            if not holds(~where[point] | known, given):
                return None
        return always

    @cached_property
    def rays(self) -> list[tuple[int, ...]]:
        """The extreme rays, for rational rows, by the double description method."""
        size = len(self.unit)
        # Each ray with the mask of the constraints that it meets with equality.
        rays = {tuple(int(i == j) for j in range(size)): (1 << size) - 1 - (1 << i) for i in range(size)}
        for index, row in enumerate(self.rows, size):
            scale = lcm(*(entry.q for entry in row))
            rays = _cut(rays, [int(entry * scale) for entry in row], 1 << index)
        return list(rays)

    def _solve(self, objective: Vector) -> sp.Rational | None:
        """The minimum of a rational program, or None if no weights meet the constraints."""
        import z3

        def form(vector: Vector) -> str:
            return f"(+ 0.0 {' '.join(f'(* {rational(entry)} w{i})' for i, entry in enumerate(vector) if entry)})"

        rational = Script([]).term
        lines = [f"(declare-const w{i} Real)(assert (>= w{i} 0.0))" for i in range(len(objective))]
        lines += [f"(assert (>= {form(row)} 0.0))" for row in self.rows]
        lines.append(f"(assert (= {form(self.unit)} 1.0))(minimize {form(objective)})")
        solver = z3.Optimize(ctx=z3_context())
        solver.set("timeout", int(1000 * min(remaining(), 10**6)) + 1)
        solver.from_string("".join(lines))
        if (answer := solver.check()) == z3.unknown:
            raise Undecided("a linear program did not finish in time; allow more inside `with budget(seconds):`")
        return from_z3(solver.model().eval(solver.objectives()[0], True)) if answer == z3.sat else None

    @property
    def _all_rows(self) -> list[Vector]:
        return [*map(tuple, sp.eye(len(self.unit)).tolist()), *self.rows]

    def _certificates(self, objectives: Sequence[Vector], given: Conditions) -> Iterator[tuple[Boolean, sp.Expr]]:
        """Write each objective as bound * unit plus multiples of rows. Where none is negative, the bound is valid."""
        for determinant, products, divisor in self._bases(objectives):
            for *multiples, bound in products:
                cases = (
                    sp.And(size > 0, *(compact(each * size, divisor) >= 0 for each in multiples))
                    for size in (determinant, -determinant)
                )
                if (valid := refine(sp.Or(*cases), given)) is not sp.false:
                    yield valid, compact(bound, divisor)

    def _bases(self, objectives: Sequence[Vector]) -> Iterator[tuple[sp.Expr, list[list[sp.Expr]], sp.Expr]]:
        """For each basis of rows and the unit: its determinant, and each objective's coordinates times a divisor."""
        rows, size = self._all_rows, len(self.unit)
        if comb(len(rows), size - 1) > MAX_BASES:
            raise TooLarge("there are too many constraints to solve with symbols; substitute numbers with subs first")
        table = DomainMatrix.from_Matrix(sp.Matrix([*rows, self.unit, *objectives])).to_dense()
        columns = list(range(size))
        targets = table.extract(list(range(len(rows) + 1, table.shape[0])), columns)
        for basis in combinations(range(len(rows)), size - 1):
            square = table.extract([*basis, len(rows)], columns)
            if (determinant := compact(table.domain.to_sympy(square.det()))) != 0:
                inverse, divisor = square.inv_den()  # SymPy 1.14's adj_det fails on some polynomial matrices
                yield determinant, (targets * inverse).to_Matrix().tolist(), table.domain.to_sympy(divisor)


def dot(left: Sequence[sp.Expr], right: Sequence[sp.Expr | int]) -> sp.Expr:
    return sp.Add(*(a * b for a, b in zip(left, right, strict=True) if a and b))


def _greatest(where: dict[sp.Expr, Boolean], floor: sp.Expr, given: Conditions) -> sp.Expr:
    """The greatest of the bounds that are valid, leaving out those that never matter."""
    for bound, valid in list(where.items()):
        rivals = (rival for rival in where if rival != bound)
        if any(holds(where[rival] & (bound <= rival), (*given, valid)) for rival in rivals):
            del where[bound]

    def guarded(bound: sp.Expr, valid: Boolean) -> list[sp.Expr]:
        if valid is not sp.true and bound.is_polynomial() and holds(valid, (*given, bound > floor)):
            return [bound, floor]
        return [sp.Piecewise((bound, plainly(valid, given)), (floor, True))]

    return refine(sp.Max(*(part for item in where.items() for part in guarded(*item)), evaluate=False), given)


def _rational(*vectors: Vector) -> bool:
    return all(entry.is_Rational for vector in vectors for entry in vector)


def _cut(rays: dict[tuple[int, ...], int], row: list[int], bit: int) -> dict[tuple[int, ...], int]:
    """The rays on the right side of a row, and a new one wherever an edge crosses it."""
    height = {ray: sum(a * b for a, b in zip(ray, row, strict=True)) for ray in rays}
    kept = {ray: tight | (0 if height[ray] else bit) for ray, tight in rays.items() if height[ray] >= 0}
    outside = [ray for ray in rays if height[ray] < 0]
    for above in (ray for ray in rays if height[ray] > 0):
        for below in outside:
            shared = rays[above] & rays[below]
            if shared.bit_count() >= len(row) - 2 and sum(tight & shared == shared for tight in rays.values()) == 2:
                crossing = [height[above] * b - height[below] * a for a, b in zip(above, below, strict=True)]
                divisor = gcd(*crossing)
                kept[tuple(entry // divisor for entry in crossing)] = shared | bit
        if len(kept) > MAX_RAYS:
            raise TooLarge(f"there are over {MAX_RAYS:,} vertices; ask for previsions of rational gambles")
    return kept
