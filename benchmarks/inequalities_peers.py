"""What a user could do without boundcalc: z3, SymPy, or sampling with `lambdify`.

Each peer takes the claim as boundcalc read it, and answers True, False or None. They speak only
of numbers; a claim with vectors, sequences or expectations gets None.
"""

import operator
import time
import warnings
from functools import reduce

import mpmath
import numpy as np
import sympy as sp
import z3
from sympy.core.function import AppliedUndef

from boundcalc.terms.nodes import Held, Lesssim

COMPARISONS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt,
               "==": operator.eq, "!=": operator.ne}  # fmt: skip
SAMPLING_SECONDS = 1


def is_about_numbers(claim):
    plain = all(f.is_Relational or isinstance(f, Lesssim) for f in (claim.goal, *claim.given[:1]))
    unknowns = any(formula.has(AppliedUndef) for formula in (claim.goal, *claim.given))
    return plain and not (unknowns or claim.names.vectors or claim.names.random)


def relations(claim):
    """The hypotheses, without the disjunctions that only say where a power is defined."""
    return [h.replace(Held, lambda x: x) for h in claim.given if h.is_Relational]


def by_z3(claim, seconds):
    """Every transcendental term is a free variable, so then only `unsat` means anything."""
    solver, opaque = z3.Solver(), {}

    def term(node):
        if node.is_Rational:
            return z3.Q(node.p, node.q)
        if node.is_Symbol:
            whole = node.name in claim.names.integers
            return z3.ToReal(z3.Int(node.name)) if whole else z3.Real(node.name)
        if node.is_Relational:
            return COMPARISONS[node.rel_op](term(node.lhs), term(node.rhs))
        if node.is_Add or node.is_Mul:
            return reduce(operator.add if node.is_Add else operator.mul, map(term, node.args))
        if isinstance(node, sp.Max | sp.Min):
            better = operator.ge if isinstance(node, sp.Max) else operator.le
            return reduce(lambda a, b: z3.If(better(a, b), a, b), map(term, node.args))
        if isinstance(node, sp.Abs):
            return z3.Abs(term(node.args[0]))
        if isinstance(node, sp.floor | sp.ceiling):
            sign = 1 if isinstance(node, sp.floor) else -1
            return sign * z3.ToReal(z3.ToInt(sign * term(node.args[0])))
        if node.is_Pow and node.exp.is_Rational and abs(node.exp.p) + node.exp.q < 60:
            root = term(node.base)
            if node.exp.q > 1:
                root = z3.Real(f"root {node.exp.q} of {node.base}")
                solver.add(root >= 0, z3.Product([root] * node.exp.q) == term(node.base))
            raised = z3.Product([root] * abs(node.exp.p))
            return raised if node.exp > 0 else 1 / raised
        return opaque.setdefault(node, z3.FreshReal())

    solver.set(timeout=int(1000 * seconds))
    solver.add(*map(term, relations(claim)), z3.Not(term(claim.goal)))
    outcome = solver.check()
    return True if outcome == z3.unsat else False if outcome == z3.sat and not opaque else None


def by_sympy(claim, seconds):
    """`simplify` with signs as assumptions, then `solveset` in one variable, then `ask`."""
    given = relations(claim)
    typed = {}
    for x in sp.Tuple(claim.goal, *given).free_symbols:
        floors = [(h.lts, h.rel_op) for h in given if h.rel_op[0] in "<>" and h.gts == x]
        floors = [(low, sign) for low, sign in floors if low.is_Rational and low >= 0]
        signs = {"positive" if low > 0 or len(s) == 1 else "nonnegative": True for low, s in floors}
        kind = {"integer" if x.name in claim.names.integers else "real": True}
        typed[x] = sp.Symbol(x.name, **kind, **signs)
    goal = sp.simplify(claim.goal.subs(typed).doit())
    if goal in (sp.true, sp.false):
        return bool(goal)
    if len(typed) == 1 and not claim.names.integers:
        [x] = typed
        failing = sp.Intersection(*(sp.solveset(c, x, sp.Reals) for c in (~claim.goal, *given)))
        periodic = claim.goal.has(sp.sin, sp.cos)  # solveset reports one period only
        if not (failing.has(sp.ConditionSet) or periodic) and failing.is_empty is not None:
            return bool(failing.is_empty)
    return sp.ask(goal, sp.And(*(h.subs(typed) for h in given)))


def by_sampling(claim, seconds):
    """Log-uniform draws in float64; a failure counts once mpmath sees it too."""
    formulas = [claim.goal.replace(Held, lambda x: x), *relations(claim)]
    symbols = sorted(sp.Tuple(*formulas).free_symbols, key=str)
    loops = any(formula.has(sp.Sum, sp.Product) for formula in formulas)
    precise = sp.lambdify(symbols, formulas, "mpmath")
    quick = sp.lambdify(symbols, formulas, ["scipy", "numpy"], cse=not loops)
    random, end = np.random.default_rng(0), time.monotonic() + min(seconds, SAMPLING_SECONDS)
    while time.monotonic() < end:
        columns = [_draw(random, x.name in claim.names.integers, loops) for x in symbols]
        suspects = range(50) if loops else _suspects(quick, columns)
        for row in suspects:
            if time.monotonic() < end and _fails(
                precise, claim, symbols, [c[row] for c in columns]
            ):
                return False
    return None


def _draw(random, whole, loops, count=4096):
    if whole:
        return np.floor(10 ** random.uniform(-0.3, 3 if loops else 9, count))
    sizes = 10 ** (random.uniform(-1, 1, count) * random.choice((1, 6), count))
    return sizes * random.choice((1, 1, 1, -1), count)


def _suspects(quick, columns):
    with warnings.catch_warnings(action="ignore"):
        goal, *given = quick(*columns)
    return np.flatnonzero(reduce(np.logical_and, given, np.logical_not(goal)))[:20]


def _fails(precise, claim, symbols, values):
    point = [
        int(value) if x.name in claim.names.integers else mpmath.mpf(float(value))
        for x, value in zip(symbols, values, strict=True)
    ]
    for digits in (60, 400):
        with mpmath.workdps(digits):
            try:
                goal, *given = precise(*point)
            except (TypeError, ValueError, ZeroDivisionError, OverflowError):
                return False
            if goal or not all(given) or not _clearly_false(claim, symbols, point):
                return False
    return True


def _clearly_false(claim, symbols, point):
    values = dict(zip(symbols, map(sp.sympify, point), strict=True))
    lhs, rhs = (side.evalf(mpmath.mp.dps, subs=values) for side in claim.goal.args)
    apart = lhs.is_real and rhs.is_real and abs(lhs - rhs) > (abs(lhs) + abs(rhs)) / 10**40
    return bool(apart and not COMPARISONS[claim.goal.rel_op](lhs, rhs))


PEERS = {"z3": by_z3, "SymPy": by_sympy, "Sampling": by_sampling}
