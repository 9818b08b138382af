"""Hunt for wrong verdicts among random claims and mutations of true ones.

    python -m benchmarks.soundness [--claims 3000] [--seed 0] [--source SOURCE]

The prover runs first and alone, so that no counterexample hides its mistakes. Each proof is then
attacked by plain mpmath sampling and by the search for counterexamples, and each witness is
checked again in mpmath. A claim is audited in a worker, which is killed if it overruns; it is
then listed as stuck. The exit status is 1 if any verdict is wrong.
"""

import argparse
import json
import sys
from collections import Counter
from contextlib import suppress
from random import Random
from time import monotonic

import mpmath
import sympy as sp

import boundcalc as bc
from benchmarks import soundness_claims as claims
from benchmarks import strategies
from benchmarks.soundness_reference import Model, TooLarge, Undefined, witness_model
from boundcalc.checker.worker import call
from boundcalc.core.budget import Budget, Effort, OutOfTime
from boundcalc.prove.prover import prove
from boundcalc.refute.confirm.judge import at_one_index
from boundcalc.refute.counterexamples import find_counterexample, find_point
from boundcalc.results.link_claims import link_claim
from boundcalc.terms.claims import Claim
from boundcalc.terms.nodes import is_order_claim

DIGITS, CAREFUL_DIGITS = 30, 500
ROUND_NUMBERS = (0, 1, 1, -1, 2, 3, 0.5, 0.25, -0.5, -2, 1.5, 10)


def true_rows():
    return [row for row in claims.rows_of() if row["truth"]]


def catalogue_rows():
    steps = (f for r in bc.catalogue() for f in r.argument.facts.values() if f.kind == "step")
    links = (link_claim(step, link, step.uses) for step in steps for link in step.links)
    return [claims.row_of(c) for c in links if not any(map(is_order_claim, (c.goal, *c.given)))]


SOURCES = {
    "laws": strategies.laws,
    "comparisons": strategies.comparisons,
    "mutants": lambda: strategies.mutants(true_rows()),
    "catalogue": lambda: strategies.mutants(catalogue_rows()),
    "means": strategies.false_means,
}


def fails(claim, model):
    """Whether the model meets the hypotheses and breaks the goal."""
    try:
        return all(map(model.holds, (*claim.given, *claim.defined))) and not model.holds(claim.goal)
    except Undefined:
        return False


def random_model(names, random):
    """Values are drawn as they are asked for, and kept."""
    dimension, outcomes = random.choice((1, 2, 3)), random.choice((1, 2, 3))
    positive, table = random.random() < 0.6, {}

    def number(name):
        if name in names.integers:
            return mpmath.mpf(random.randint(positive - 2, random.choice((3, 3, 12))))
        value = random.choice(ROUND_NUMBERS) if random.random() < 0.5 else random.gauss(0, 1)
        value *= 10 ** random.choice((0, 0, 0, 0, random.uniform(-6, 3)))
        return mpmath.mpf(abs(value) if positive else value)

    def unknown(name, args, outcome):
        columns = (arg if isinstance(arg, mpmath.matrix) else [arg] for arg in args)
        where = tuple(mpmath.nstr(part, 20) for column in columns for part in column)
        key = name, where, outcome if name in names.random else 0
        if key not in table:
            parts = [number(name) for _ in range(dimension)]
            table[key] = mpmath.matrix(parts) if name in names.vectors else parts[0]
        return table[key]

    return Model(unknown, [1] * outcomes if names.random else [1]), table


def attack(claim, random, points):
    """The values at which mpmath finds the claim false, or None."""
    for _ in range(points):
        model, table = random_model(claim.names, random)
        with suppress(TooLarge):
            # A failure that is only cancellation, as in log(1 + 1e-430), goes with more digits.
            precisions = (DIGITS, CAREFUL_DIGITS, 5 * CAREFUL_DIGITS)
            broken = all(_fails_in(digits, claim, model) for digits in precisions)
            with mpmath.workdps(CAREFUL_DIGITS):
                if broken and not _near_tie(claim, model):
                    return table
    return None


def _fails_in(digits, claim, model):
    with mpmath.workdps(digits):
        return fails(claim, model)


def _near_tie(claim, model):
    """A tie between huge or tiny terms, as in 1 + exp(-1e9) > 1, may be mpmath's own."""
    sizes = []
    for node in claim.goal.atoms(sp.exp, sp.Pow, sp.gamma, sp.tanh, sp.cosh, sp.sinh):
        with suppress(Undefined, TooLarge, KeyError):
            sizes.append(abs(model.value(node.args[0] if node.func is sp.tanh else node, {}, 0)))
    return model.tied and any(s and abs(mpmath.log10(s)) > 2 for s in sizes)


def recheck(claim, witness):
    """True if mpmath agrees that the witness breaks the claim, None if it cannot say."""
    with mpmath.workdps(CAREFUL_DIGITS):
        try:
            model = witness_model(witness)
            integers = [v for k, v in witness.items() if k in claim.names.integers]
            if not all(mpmath.isint(model.value(v, {}, 0)) for v in integers):
                return False
            if fails(at_one_index(claim), model):
                return True
        except TooLarge:
            return None
    # Only with numbers of extreme size can a tie in these digits be anything but a true one.
    extreme = any(len(str(v)) > 100 or "Held" in str(v) for v in witness.values())
    return None if model.tied and (extreme or _near_tie(at_one_index(claim), model)) else False


def search(engine, claim, last, seconds):
    for effort in list(Effort)[: last + 1]:
        with suppress(OutOfTime):
            if (found := engine(claim, Budget.of(seconds, effort))) is not None:
                return found
    return None


def audit(claim, seed, effort=Effort.NORMAL, points=150, seconds=5):
    """What was found, and what is wrong with it, if anything."""
    proof = search(prove, claim, effort, seconds)
    found = search(find_counterexample, claim, effort, seconds)
    if found and (agreed := recheck(claim, found.point)) is False:
        return "refuted", f"mpmath rejects the witness {found.point}"
    if proof and found:
        return "proved", f"it fails at {found.point}"
    if found:
        return "refuted" if agreed else "refuted, beyond mpmath", None
    if not proof:
        return "undecided", None
    if values := attack(claim, Random(seed), points):
        return "proved", f"mpmath finds it false at {values}"
    region = Claim(sp.false, claim.given, claim.names)
    if (point := search(find_point, region, effort, seconds)) is None:
        return "proved, on a region with no known point", None
    if recheck(region, point) is False:
        return "proved", f"mpmath rejects the point {point} of the region"
    return "proved", None


def audit_within(seconds, claim, seed):
    """Neither SymPy nor mpmath watches a budget, so only killing the work bounds its time."""
    try:
        return call(audit, claim, seed, deadline=monotonic() + seconds)
    except OutOfTime:
        return "stuck", None


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--claims", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=30, help="after which a claim is stuck")
    parser.add_argument("--source", choices=SOURCES, action="append")
    options = parser.parse_args(arguments)
    sources, tally, wrong = options.source or list(SOURCES), Counter(), Counter()
    for source in sources:
        count = options.claims // len(sources)
        for claim in strategies.for_examples(SOURCES[source](), count, seed=options.seed):
            outcome, fault = audit_within(options.seconds, claim, options.seed)
            tally[source, outcome] += 1
            wrong[source, outcome] += bool(fault)
            if fault or outcome == "stuck":
                what = f"WRONG: {outcome}, but {fault}" if fault else "STUCK"
                print(f"{what}: {json.dumps(claims.row_of(claim))}", flush=True)
    print("| Source | Outcome | Claims | Wrong |\n|---|---|--:|--:|")
    for key in sorted(tally):
        print(f"| {key[0]} | {key[1]} | {tally[key]} | {wrong[key]} |")
    return int(any(wrong.values()))


if __name__ == "__main__":
    sys.exit(main())
