"""Assertions for a paper's own test suite. A failure shows the counterexample."""

from typing import Any

from .checker.checking import check
from .checker.options import GivenFormulas
from .checker.verdict import Verdict
from .results.catalogue import Targets
from .results.report import Report
from .results.verification import verify
from .syntax.reader import GivenFormula


def assert_proved(claim: GivenFormula, given: GivenFormulas = (), **options: Any) -> Verdict:
    """Fail unless `check`, which takes the same arguments, proves the claim."""
    __tracebackhide__ = True
    verdict = check(claim, given, **options)
    if verdict.status != "proved":
        raise AssertionError(verdict.explain())
    return verdict


def assert_verified(target: Targets, *, strict: bool = False, **options: Any) -> Report:
    """Fail unless `verify` passes; with `strict`, also on a sampled or skipped step."""
    __tracebackhide__ = True
    report = verify(target, **options)
    if report.exit_status(strict=strict):
        steps = report.failures + report.open_steps(strict=strict)
        lines = [report.summary, *report.problems, *(step.explain() for step in steps)]
        raise AssertionError("\n".join(lines))
    return report
