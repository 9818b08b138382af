"""Our derivatives against mpmath's, and in the form of SymPy's, which certificates may hold."""

import mpmath
import pytest
import sympy as sp

import boundcalc as bc
from boundcalc.terms.derivatives import differentiated
from boundcalc.terms.functions import BY_HEAD

x, a = sp.symbols("x a")
FORMULAS = ["x^a/(1 + x)", "a*x*exp(-x^2/2)", "sqrt(a*log(3/x))", "x^x", "a^(2*x)*(x + a)^3", "a"]
# SymPy cannot print their derivatives for mpmath.
POLYGAMMA = ("digamma", "trigamma")
HEADS = [head for head in BY_HEAD if 1 in head.nargs and head.__name__ not in POLYGAMMA]
TERMS = [*map(bc.parse, FORMULAS), *(x * head(a * x / 3) for head in HEADS)]


@pytest.mark.parametrize("term", TERMS, ids=str)
def test_the_derivative_is_right(term):
    slope = differentiated(term, x)
    assert slope == term.diff(x)
    with mpmath.workdps(40):
        values = (sp.lambdify(x, each.subs(a, 2), "mpmath") for each in (term, slope))
        function, ours = values
        assert mpmath.almosteq(ours(mpmath.mpf(0.75)), mpmath.diff(function, 0.75), 1e-25)
