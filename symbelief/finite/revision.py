"""Correcting a source, and the ways to revise it other than Dempster's conditioning."""

from typing import Any

from symbelief.errors import TotalConflict
from symbelief.finite import special
from symbelief.finite.frame import Event
from symbelief.finite.guards import with_positive
from symbelief.finite.kernels import intersect
from symbelief.finite.lattice import Lattice
from symbelief.finite.mass import Mass, aligned, as_mass, merged
from symbelief.finite.operations import mixture
from symbelief.finite.weights import Weights, in_one_field, shortened


def negate(m: Mass) -> Mass:
    """Move each mass to the complement of its set."""
    frame, (weights,), given = aligned([m])
    return Mass._of(frame, weights.complemented(frame.whole), given)


def reinforce(m: Mass, rates: Any) -> Mass:
    """For each context in ``{context: rate}``, move that share of every mass to the part of its set in the context.

    >>> reinforce(Mass.vacuous(["a", "b"]), {"a": 0.3})["a"]
    3/10
    """
    frame, (weights,), given = aligned([m])
    simple, conditions = special.by_context(frame, frame.whole, rates, lambda: m.free_symbols)
    origin = ("reinforce", weights, *simple)
    return Mass._of(frame, intersect([weights, *simple], len(frame)), merged([given, conditions]), origin)


def decondition(m: Mass, event: Event) -> Mass:
    """The least committed mass function that agrees with ``m`` given the event: each set gains the labels outside."""
    frame, (weights,), given = aligned([m])
    outside = frame.whole ^ frame.mask(event)
    origin = ("decondition", weights, Weights({outside: 1}, 1))
    return Mass._of(frame, weights.moved(lambda mask: mask | outside), given, origin)


def jeffrey(m: Mass, evidence: Any) -> Mass:
    """Jeffrey's revision: the average of ``m`` conditioned on each set, by the set's mass in the new evidence.

    >>> jeffrey(Mass.bayesian([1, 2, 3], {1: 0.2, 2: 0.2, 3: 0.6}), {(1, 2): 0.8, 3: 0.2})[1]
    2/5
    """
    evidence = evidence if isinstance(evidence, Mass) else Mass(as_mass(m).frame, evidence)
    frame, (_, shares), given = aligned([m, evidence])
    conditioned = [m.condition(frame.members(mask))._weights for mask in shares.table]
    return Mass._of(frame, mixture(shares.by_position(), conditioned), given)


def condition_envelope(m: Mass, event: Event) -> Mass:
    """Fagin and Halpern's conditioning: the lower envelope of all the compatible probabilities, each conditioned.

    >>> m = Mass(["a", "b", "c"], {"a": 0.25, "b": 0.25, ("a", "c"): 0.5})
    >>> condition_envelope(m, ["a", "b"]).bel("a"), m.condition(["a", "b"]).bel("a")
    (1/2, 3/4)
    """
    m = as_mass(m).normalize()
    whole, inside = m.frame.whole, m.frame.mask(event)
    if m.pl(event) == 0:
        raise TotalConflict("the event is impossible: its plausibility is 0; condition on another, or discount first")
    given = with_positive(
        m._defined, m.bel(event), "the event has belief 0, so some probability cannot be conditioned; use m.condition"
    )
    # Sums over subsets are sums over the supersets of the complements.
    sure = m._weights.moved(lambda mask: whole if mask & ~inside else whole ^ mask)
    cut = m._weights.moved(lambda mask: whole ^ (mask & inside))
    lattice = Lattice(cut.table, whole, cut.is_numeric)
    belief, within = (lattice.accumulate(masses | {whole: 0}) for masses in in_one_field([sure, cut]))
    plausibility = within[min(within)]
    envelope = {mask: bel / (bel + plausibility - within[mask]) for mask, bel in belief.items()}
    masses = lattice.masses(shortened(envelope))
    return Mass._of(m.frame, Weights.of_masses(shortened(masses)).complemented(whole), given)
