"""A certificate spells its terms as it likes, and SymPy rewrites a root when it multiplies it."""

import pytest
import sympy as sp

from boundcalc import parse
from boundcalc.certificates.replaying import CertificateError, replayed
from boundcalc.certificates.writing import certificate_of
from boundcalc.kernel.rules.connectives import assume, conclude
from boundcalc.terms.build import as_written, build, relation
from boundcalc.terms.claims import Claim

SQUARE = parse("(log(1 + exp(-200)) - exp(-201))^2")


def replay_of(term):
    fact = relation(term, ">", 0)
    true = relation(1, ">", 0)
    return list(replayed(certificate_of(conclude(Claim(true, (fact,)), (assume(fact),)))))


@pytest.mark.parametrize(("head", "args"), [(sp.Pow, (SQUARE, sp.S.Half)), (sp.log, (SQUARE,))])
def test_a_constant_of_doubtful_sign_must_be_held(head, args):
    assert replay_of(build(head, *args))
    with pytest.raises(CertificateError):
        replay_of(as_written(head, args))
