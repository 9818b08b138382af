"""Claims whose terms are defined only under a premise or in one case."""

import json

import pytest

import boundcalc as bc
from boundcalc.kernel.polynomials import Poly, variable
from boundcalc.kernel.rules.arithmetic import combine
from boundcalc.kernel.sequents import Premises
from boundcalc.kernel.sign_sets import NONZERO
from boundcalc.kernel.statements import has_sign

P = "cases((1/q, q > 0), (r, otherwise))"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("norm(g) > 0 implies norm(min(1, c/norm(g))*g) <= c", ["c > 0"]),
        (f"Sum(binomial(n, k)*{P}^k*(1 - {P})^(n - k), (k, 0, n)) = 1", [f"0 < {P} < 1", "n >= 1"]),
    ],
)
def test_it_is_proved_and_replays(claim, given):
    verdict = bc.check(claim, given, integers="n", timeout=60)
    assert (verdict.status, verdict.reason) == ("proved", "")
    assert bc.replay(json.loads(json.dumps(verdict.certificate))).ok


def test_the_kernel_sees_that_a_reciprocal_is_not_zero():
    atom = variable(bc.parse("q"))
    q, reciprocal = Poly.of(atom), Poly.of(atom, -1)
    theorem = combine(reciprocal, ((1, ((q, -1),)),), Premises())
    assert theorem.statement == has_sign(reciprocal, NONZERO)
    assert theorem.hypotheses == {has_sign(q, NONZERO)}
