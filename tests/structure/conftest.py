from pathlib import Path

import pytest

from boundcalc.core.budget import Budget, Effort
from boundcalc.prove.prover import prove
from boundcalc.syntax.reader import read_claim
from boundcalc.terms.claims import Names

CLAIMS = Path(__file__).parent / "claims"
KINDS = {"integer": "integers", "vector": "vectors", "random": "random", "function": "functions"}


def declared(line):
    parts = (part.split() for part in line.split(";") if part.strip())
    return Names().adding(**{KINDS[kind]: names for kind, *names in parts})


def claim_of(line, names):
    goal, _, given = line.partition(" | ")
    return read_claim(goal, [part for part in given.split(";") if part.strip()], names)


def listed(path):
    """Each claim of a file, as its line and the declarations in force."""
    names = Names()
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith(":"):
            names = declared(line[1:])
        elif line and not line.startswith("#"):
            yield line, names


def least_effort_proof(claim, most="NORMAL"):
    for effort in Effort:
        if effort <= Effort[most] and (proof := prove(claim, Budget.of(600, effort))):
            return proof
    return None


@pytest.fixture(scope="session")
def proof_of():
    return least_effort_proof


@pytest.fixture(scope="session")
def corpus():
    return lambda family: [claim_of(*entry) for entry in listed(CLAIMS / f"{family}.txt")]
