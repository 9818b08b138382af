"""Random claims with O(·), against interval arithmetic in plain mpmath.

Each O(·) occurs once, so the interval of a formula is exactly the set of its values. A claim is
true if, at each T, the right side with a large constant covers the left with a small one.
"""

from random import Random

import mpmath
import pytest
from mpmath import mpf

from boundcalc import BoundcalcError

SIZES = {
    "1": lambda T: mpf(1), "T": lambda T: T, "(1/T)": lambda T: 1 / T, "T^2": lambda T: T**2,
    "sqrt(T)": mpmath.sqrt, "(1/T^2)": lambda T: T**-2,
}  # fmt: skip
PLACES = [mpf(2), mpf(5), mpf(100), mpf(10) ** 8, mpf(10) ** 30, mpf(10) ** 120]


def product(a, b):
    ends = [x * y for x in a for y in b]
    return min(ends), max(ends)


def magnitude(a):
    return max(a[0], -a[1], 0), max(-a[0], a[1])


BINARY = {
    "({} + {})": lambda a, b: (a[0] + b[0], a[1] + b[1]),
    "({} - {})": lambda a, b: (a[0] - b[1], a[1] - b[0]),
    "({}*{})": product,
    "max({}, {})": lambda a, b: (max(a[0], b[0]), max(a[1], b[1])),
    "min({}, {})": lambda a, b: (min(a[0], b[0]), min(a[1], b[1])),
}
UNARY = {
    "(-{})": lambda a: (-a[1], -a[0]),
    "({})^2": lambda a: tuple(x**2 for x in magnitude(a)),
    "({})^3": lambda a: tuple(x**3 for x in a),
    "abs({})": magnitude,
    "sqrt(abs({}))": lambda a: tuple(map(mpmath.sqrt, magnitude(a))),
}


def formula(random, depth, loose=0.6):
    """Its text, and its interval as a function of T and of the hidden constant."""
    if depth == 0:
        name, size = random.choice(list(SIZES.items()))
        if random.random() < loose:
            return f"O({name})", lambda T, C: (-C * size(T), C * size(T))
        return name, lambda T, C: (size(T), size(T))
    table = UNARY if random.random() < 0.3 else BINARY
    form, rule = random.choice(list(table.items()))
    parts = [formula(random, random.randrange(depth), loose) for _ in range(form.count("{}"))]
    text = form.format(*(text for text, _ in parts))
    return text, lambda T, C: rule(*(values(T, C) for _, values in parts))


def covered(left, sign, right, small, large):
    for T in PLACES:
        (a, b), (c, d) = left(T, small), right(T, large)
        room = mpf(10) ** -900
        if (sign != ">=" and b > d + room) or (sign != "<=" and a < c - room):
            return False
    return True


def attack(random):
    """A claim, its hypothesis, and whether it holds for two constants."""
    (left, values), (right, allowed) = (formula(random, random.randrange(3)) for _ in "lr")
    sign = random.choice(["=", "=", "<=", ">="])
    if "O" not in right or "O" not in left or random.random() < 0.5:
        claim, given, seen = f"{left} {sign} {right}", [], values
    else:
        # Through a hypothesis, which may be one-sided.
        tie = random.choice(["=", "=", "<="])
        form, rule = random.choice([("{}", lambda a: a), *UNARY.items()])
        claim, given = f"{form.format('X')} {sign} {right}", [f"X {tie} {left}"]

        def seen(T, C):
            low, high = values(T, C)
            return rule((low if tie == "=" else -(T**40) * 10**99, high))

    return claim, given, lambda small, large: covered(seen, sign, allowed, small, large)


def judged(rates, seed):
    """The status, once it is seen to agree with the intervals."""
    claim, given, holds = attack(Random(seed))
    if "O" not in claim.rpartition("=")[2]:
        return None
    try:
        status = rates.status(claim, ["T >= 2", *given])
    except BoundcalcError:
        return None
    with mpmath.workdps(4000):
        if status == "proved":
            assert holds(3, 10**9), (claim, given)
        if status == "refuted":
            assert not holds(1000, 10**9), (claim, given)
    return status


@pytest.mark.parametrize("batch", range(3))
def test_verdicts_agree_with_intervals(rates, batch):
    statuses = [judged(rates, 100 * batch + n) for n in range(40)]
    assert statuses.count("proved") >= 3
    assert statuses.count("refuted") >= 3
