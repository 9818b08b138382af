"""`check`: one claim in, one verdict out, under a deadline."""

from functools import partial

from ..core.budget import Budget, read_timeout
from ..syntax.reader import GivenFormula, read_claim
from ..terms.claims import Claim
from ..terms.evidence import Sampling
from .decide import last_verdict, refutations, verdicts
from .named_suprema import by_naming_suprema
from .options import GivenFormulas, GivenNames, Ranges, as_list, declared, read_sampling, read_seed
from .readings import under_both_readings
from .rival import raced
from .verdict import Verdict
from .worker import stream


def check(
    claim: GivenFormula,
    given: GivenFormulas = (),
    *,
    integers: GivenNames = (),
    vectors: GivenNames = (),
    matrices: GivenNames = (),
    constants: GivenNames = (),
    sequences: GivenNames = (),
    functions: GivenNames = (),
    random: GivenNames = (),
    timeout: float = 5,
    seed: int = 0,
    method: str = "auto",
    samples: int | None = None,
    ranges: Ranges | None = None,
) -> Verdict:
    """Prove or refute a claim on the region where `given` holds.

    Formulas are plain text, LaTeX or SymPy objects. `constants` are the names on which the
    hidden constant of `<~` may depend. With `method="sample"` the claim is only tested, at
    `samples` points within `ranges`.
    """
    budget = Budget.of(read_timeout(timeout), seed=read_seed(seed))
    sampling = read_sampling(method, samples, ranges)
    names = declared(
        integers=integers,
        vectors=vectors,
        matrices=matrices,
        constants=constants,
        sequences=sequences,
        functions=functions,
        random=random,
    )
    return check_claim(read_claim(claim, as_list(given), names), budget, sampling, alone=True)


def check_claim(
    claim: Claim, budget: Budget, sampling: Sampling | None = None, *, alone: bool = False
) -> Verdict:
    """The verdict on a claim that has been read, by the budget's deadline.

    One that is checked `alone` leaves a core free, which then seeks a counterexample.
    """
    run = (
        partial(raced, verdicts, refutations)
        if alone and not sampling
        else partial(stream, verdicts)
    )

    def judge(read: Claim) -> Verdict:
        return last_verdict(read, run(read, budget, sampling, deadline=budget.deadline))

    return by_naming_suprema(claim, partial(under_both_readings, judge=judge))
