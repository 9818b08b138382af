"""Short ways to write polynomials, signs and theorems."""

from types import SimpleNamespace

import pytest

from boundcalc.kernel.elementary import PLAIN
from boundcalc.kernel.rules.connectives import assume
from boundcalc.kernel.sequents import Premises
from boundcalc.kernel.sign_sets import SIGNS_OF_RELATION
from boundcalc.kernel.statements import has_sign
from boundcalc.syntax.reader import parse


def poly(text):
    return PLAIN.read(parse(text), {})


def atom(text):
    return poly(text).atom


def sign(text):
    relation = parse(text)
    gap = PLAIN.read(relation.lhs, {}) - PLAIN.read(relation.rhs, {})
    return has_sign(gap, SIGNS_OF_RELATION[relation.rel_op])


def signs(*texts):
    return set(map(sign, texts))


def supposed(text):
    return assume(sign(text))


def premises(*texts):
    return Premises(tuple(map(supposed, texts)))


@pytest.fixture(scope="session")
def k():
    return SimpleNamespace(
        poly=poly, atom=atom, sign=sign, signs=signs, supposed=supposed, premises=premises
    )
