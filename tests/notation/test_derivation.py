import copy
import pickle

import pytest
import sympy as sp

from symbelief import Derivation, InvalidInput, Step, derive
from symbelief.notation.derivation import equals
from symbelief.notation.display import Name, Table

p, q = sp.symbols("p q")
half = sp.S.Half
steps = [
    Step("Tabulate.", shown=Table(["a", "b"], [[p, q]])),
    Step("The conflict.", equals(p * q, p * q), [p > 0], name=Name("K")),
    Step(("Divide by ", 1 - p * q, "."), equals((p - p**2 * q) / (1 - p * q), p), [p > 0, p * q < 1]),
    Step("multiply", equals(sp.Mul(half, half, evaluate=False), half**2)),
]
derivation = Derivation("An example", steps, where=[(Name("K"), p * q)])


def test_a_derivation_reads_as_numbered_steps():
    assert str(derivation).splitlines() == [
        "An example",
        "1. Tabulate.",
        *["a  b", "-  -", "p  q"],
        *["2. The conflict.", "K = p*q"],
        *["3. Divide by 1 - K.", "(p - p^2*q)/(1 - K) = p", "provided K < 1"],
        *["4. Multiply:", "1/2*1/2 = 1/4"],
        "provided p > 0",
    ]


def test_it_is_a_sequence_of_steps():
    assert (list(derivation), len(derivation), derivation[-1]) == (steps, 4, steps[-1])
    assert derive(derivation) is derivation


def test_claims_survive_copying_as_written():
    for twin in (pickle.loads(pickle.dumps(derivation)), copy.deepcopy(derivation)):
        assert (twin, hash(twin), str(twin)) == (derivation, hash(derivation), str(derivation))


def test_a_plain_value_has_no_derivation():
    with pytest.raises(InvalidInput, match="object that it was read from"):
        derive(p + q)
