"""The steps that lead to a mass function. They follow the definitions, whatever kernel gave the result."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import product
from math import prod
from operator import and_, or_
from typing import Any

import sympy as sp

from symbelief.exact.conditions import Conditions
from symbelief.exact.rings import as_sympy
from symbelief.finite import canonical, rules
from symbelief.finite.frame import Frame, positions
from symbelief.finite.kernels import intersect
from symbelief.finite.presentation import CONFLICT, in_reading_order, is_long, table
from symbelief.finite.weights import Weights, image_of
from symbelief.notation.derivation import Derivation, Step, equals
from symbelief.notation.display import Cell, Formula, Name, Table

# The name of an operation, then what it worked on. Weights have no origin, so a chain's inputs are not kept alive.
Origin = tuple[Any, ...]
MAX_REMEMBERED_SOURCES = 8
MAX_ROWS = 400

Transfer = Callable[[rules.Choice], dict[int, sp.Expr]]  # the sets that get a product of masses, and how much each
PRODUCTS = "Multiply the masses of one focal set from each source, and give the product to the "
IF_EMPTY = PRODUCTS + "intersection or, if that is empty, "
SHARE = IF_EMPTY + "share it among the sets in proportion to the {} of the masses that each has in it."


def derivation(frame: Frame, weights: Weights, conditions: Conditions, origin: Origin | None) -> Derivation:
    display = table(frame, weights, conditions)
    if origin is None:
        return Derivation("A mass function", [Step("The masses.", shown=display)])
    operation, *sources = origin
    title, method = OPERATIONS[operation]
    if any(isinstance(source, Weights) and source.as_expressions().total != 1 for source in sources):
        # The normaliser takes in earlier conflicts, so it is not the K of these steps.
        display = table(frame, weights, conditions, Name("K", sub="all"))
    steps = [*method(_Steps(frame, display.provided), sources, weights), Step("The masses.", shown=display)]
    conflicts = [(CONFLICT, step.claim.rhs) for step in steps if step.name == CONFLICT and is_long(step.claim.rhs)]
    return Derivation(title, steps, where=(dict(conflicts) | dict(display.where)).items())


@dataclass
class _Steps:
    frame: Frame
    conditions: Conditions

    def dempster(self, sources: Sequence[Weights], result: Weights) -> Iterator[Step]:
        joint = intersect(sources, len(self.frame))
        yield from self.conjunctive(sources, joint, mark="c")
        if 0 not in joint.table:
            yield Step("There is no conflict, so nothing is rescaled.")
            return
        conflict = joint.share(joint.table[0])
        for mask in in_reading_order(result)[:MAX_ROWS]:
            quotient = sp.Mul(joint.share(joint.table[mask]), sp.Pow(1 - conflict, -1, evaluate=False), evaluate=False)
            yield self._claim(("Divide by ", Formula(1, CONFLICT, sign="-"), "."), quotient, result, mask)

    def conjunctive(self, sources: Sequence[Weights], result: Weights, mark: Cell = None) -> Iterator[Step]:
        return self._in_turn(sources, intersect, "intersection.", and_, mark)

    def disjunctive(self, sources: Sequence[Weights], result: Weights) -> Iterator[Step]:
        return self._in_turn(sources, rules.disjunctive, "union.", or_, None)

    def yager(self, sources: Sequence[Weights], result: Weights) -> Iterator[Step]:
        transfer = _whole_product(lambda masks: reduce(and_, masks) or self.frame.whole)
        return self._moves(sources, result, IF_EMPTY + "to the whole frame.", transfer)

    def dubois_prade(self, sources: Sequence[Weights], result: Weights) -> Iterator[Step]:
        transfer = _whole_product(lambda masks: reduce(and_, masks) or reduce(or_, masks))
        return self._moves(sources, result, IF_EMPTY + "to the union.", transfer)

    def proportional(self, sources: Sequence[Weights], result: Weights, rule: str, claim: str) -> Iterator[Step]:
        def transfer(choice: rules.Choice) -> dict[int, sp.Expr]:
            whole = _whole_product(partial(reduce, and_))(choice)
            return rules.proportional_shares(rules.CLAIMS[rule], choice, self.conditions) if 0 in whole else whole

        return self._moves(sources, result, SHARE.format(claim), transfer)

    def average(self, sources: Sequence[Weights], result: Weights, mark: Cell = None) -> Iterator[Step]:
        tables = [source.shares() for source in sources]
        for mask in in_reading_order(result)[:MAX_ROWS]:
            total = sp.Add(*(masses.get(mask, 0) for masses in tables), evaluate=False)
            mean = sp.Mul(total, sp.Pow(len(sources), -1, evaluate=False), evaluate=False)
            yield self._claim("Average the masses of each set.", mean, result, mask, mark)

    def murphy(self, sources: Sequence[Weights], result: Weights) -> Iterator[Step]:
        mean = rules.average(sources, len(self.frame))
        yield from self.average(sources, mean, mark="a")
        yield Step(f"Combine {len(sources)} copies of the average by Dempster's rule.")
        yield from self.dempster([mean] * len(sources), result)

    def least_weights(self, sources: Sequence[Weights], result: Weights, dual: bool) -> Iterator[Step]:
        flip, weight, function, relation = (self.frame.whole, "v", "b", "lie in") if dual else (0, "w", "q", "contain")
        lattice, tables = canonical.decomposed([source.complemented(flip) for source in sources], self.frame.whole)
        reason = "Decompose each source and take the least weight of each set"
        if len(lattice.sets) > MAX_ROWS:
            yield Step(f"{reason}; there are too many to list.")
            return
        least = canonical.least_weights(tables, self.conditions)
        header = [Name("A"), *(Name(weight, Name("A"), sub=i) for i in [*range(1, len(sources) + 1), None])]
        rows = [[self.frame.cell(a ^ flip), *(as_sympy(each[a]) for each in [*tables, least])] for a in sorted(least)]
        yield Step(f"{reason}; the other sets have weight 1.", shown=Table(header, rows))
        product_reason = f"For each set, multiply the weights of the sets that do not {relation} it."
        for mask, value in lattice.accumulate(result.complemented(flip).table).items():
            if factors := [as_sympy(w) for other, w in least.items() if mask & ~other]:
                cell = self.frame.cell(mask ^ flip)
                claim = equals(sp.Mul(*factors, evaluate=False), result.share(value))
                yield Step(product_reason, claim, self.conditions, Name(function, cell))

    def discount(self, sources: Sequence[Weights], result: Weights) -> Iterator[Step]:
        masses, rate = sources[0].shares(), sources[1].shares().get(1, sp.S.Zero)
        reason = ("Multiply each mass by ", 1 - rate, ", and add the rate ", rate, " to the whole frame.")
        for mask in in_reading_order(result)[:MAX_ROWS]:
            terms = [sp.Mul(1 - rate, masses[mask], evaluate=False)] if mask in masses else []
            total = sp.Add(*terms, *([rate] if mask == self.frame.whole else []), evaluate=False)
            yield self._claim(reason, total, result, mask)

    def pignistic(self, sources: Sequence[Weights], result: Weights) -> Iterator[Step]:
        def transfer(choice: rules.Choice) -> dict[int, sp.Expr]:
            ((mask, mass),) = choice
            return {1 << position: mass / mask.bit_count() for position in positions(mask)}

        source = sources[0].normalised()
        if 0 in sources[0].table:
            yield from self.dempster(sources, source)
        yield from self._moves([source], result, "Share each mass equally among the labels of its set.", transfer)

    def mapped(self, sources: Sequence[Any], result: Weights, target: str) -> Iterator[Step]:
        source, frame, images = sources
        transfer = _whole_product(lambda masks: image_of(images, masks[0]))
        return self._moves([source], result, f"Move the mass of each set to {target}.", transfer, frame=frame)

    def _in_turn(
        self, sources: Sequence[Weights], rule: Callable, target: str, operation: Callable, mark: Cell
    ) -> Iterator[Step]:
        """An associative rule takes one more source at a time."""
        joint, transfer = sources[0], _whole_product(partial(reduce, operation))
        for count, source in enumerate(sources[1:], 2):
            if count > 2:
                yield Step(f"Combine this result with source {count}.")
            pair, last = [joint, source], count == len(sources)
            joint = rule(pair, len(self.frame))
            name_conflict = operation is and_ and last
            yield from self._moves(pair, joint, PRODUCTS + target, transfer, mark if last else count, name_conflict)
        if len(sources) == 1 and 0 in joint.table and operation is and_:
            conflict = joint.share(joint.table[0])
            yield Step("The mass of the empty set is the conflict.", shown=Formula(CONFLICT, conflict))

    def _moves(
        self,
        sources: Sequence[Weights],
        result: Weights,
        reason: str,
        transfer: Transfer,
        mark: Cell = None,
        name_conflict: bool = False,
        frame: Frame | None = None,
    ) -> Iterator[Step]:
        """A table of what goes where, then its sums. ``frame`` is that of the sources, if it is another one."""
        if prod(map(len, sources)) > MAX_ROWS:
            yield Step(f"{reason} There are too many to list.")
            return
        masses = [[(mask, side.share(side.table[mask])) for mask in in_reading_order(side)] for side in sources]
        moves = [(choice, *move) for choice in product(*masses) for move in transfer(choice).items()]
        header = [*(Name("B", sub=i + 1 if sources[1:] else None) for i in range(len(sources))), "goes to", "amount"]
        cell = (frame or self.frame).cell
        rows = [[*(cell(mask) for mask, _ in choice), self.frame.cell(to), x] for choice, to, x in moves]
        yield Step(reason, shown=Table(header, rows))
        for mask in in_reading_order(result):
            total = sp.Add(*(amount for _, to, amount in moves if to == mask), evaluate=False)
            if name_conflict and not mask:
                claim = equals(total, result.share(result.table[0]))
                yield Step("The products on the empty set are the conflict.", claim, self.conditions, CONFLICT)
            else:
                yield self._claim("Add what goes to each set.", total, result, mask, mark)

    def _claim(self, reason: Cell, formula: sp.Expr, result: Weights, mask: int, mark: Cell = None) -> Step:
        claim = equals(formula, result.share(result.table[mask]))
        return Step(reason, claim, self.conditions, Name("m", self.frame.cell(mask), sub=mark))


def _whole_product(destination: Callable[[list[int]], int]) -> Transfer:
    return lambda choice: {destination([mask for mask, _ in choice]): sp.Mul(*(mass for _, mass in choice))}


OPERATIONS: dict[str, tuple[str, Callable[..., Iterator[Step]]]] = {
    "dempster": ("Dempster's rule", _Steps.dempster),
    "conjunctive": ("The conjunctive rule", _Steps.conjunctive),
    "disjunctive": ("The disjunctive rule", _Steps.disjunctive),
    "yager": ("Yager's rule", _Steps.yager),
    "dubois-prade": ("Dubois and Prade's rule", _Steps.dubois_prade),
    "pcr5": ("The rule PCR5", partial(_Steps.proportional, rule="pcr5", claim="product")),
    "pcr6": ("The rule PCR6", partial(_Steps.proportional, rule="pcr6", claim="sum")),
    "cautious": ("The cautious rule", partial(_Steps.least_weights, dual=False)),
    "bold": ("The bold rule", partial(_Steps.least_weights, dual=True)),
    "average": ("The average", _Steps.average),
    "murphy": ("Murphy's rule", _Steps.murphy),
    "discount": ("Discounting", _Steps.discount),
    "contextual": ("Contextual discounting: the disjunctive rule, with a source for each context", _Steps.disjunctive),
    "reinforce": ("Reinforcement: the conjunctive rule, with a source for each context", _Steps.conjunctive),
    "decondition": ("Deconditioning: the disjunctive rule, with the labels outside the event", _Steps.disjunctive),
    "pignistic": ("The pignistic probability", _Steps.pignistic),
    "extend": ("The vacuous extension", partial(_Steps.mapped, target="its cylinder, in which new variables are free")),
    "marginal": ("The marginal", partial(_Steps.mapped, target="its projection")),
    "image": ("The image under a map", partial(_Steps.mapped, target="the union of the images of its labels")),
    "refine": ("The refinement", partial(_Steps.mapped, target="the union of the blocks of its labels")),
    "coarsen": ("The coarsening", partial(_Steps.mapped, target="the blocks that it meets")),
}
