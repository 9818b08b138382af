"""`rate`, `balance`, `complexity` and `compare`."""

from argparse import Namespace
from typing import Any

from ..checker import rate_queries
from ..render.appraisal import balance_appraisal, rate_appraisal
from ..render.lines import formula_text
from ..results.result import Result
from ..results.result import compare as compare_rates
from ..syntax.printing.to_text import text
from .command_words import rate_subject, result_or_formula
from .output import Answer


def _region(arguments: Namespace) -> dict[str, Any]:
    return {
        "given": arguments.given,
        "constants": arguments.constant,
        "integers": arguments.integer,
        "timeout": arguments.timeout,
    }


def rate(arguments: Namespace) -> Answer:
    subject = rate_subject(arguments)
    options = {"logs": arguments.logs, "keep": arguments.keep}
    if isinstance(subject, Result):
        return Answer.of(*rate_appraisal(subject, **options))
    found = rate_queries.rate(subject, **_region(arguments), **options)
    return Answer.of(formula_text(found), {"rate": text(found)})


def balance(arguments: Namespace) -> Answer:
    subject = rate_subject(arguments)
    if isinstance(subject, Result):
        return Answer.of(*balance_appraisal(subject, arguments.over, logs=arguments.logs))
    found = rate_queries.balance(subject, arguments.over, **_region(arguments), logs=arguments.logs)
    return Answer(found.__str__, found.to_json)


def complexity(arguments: Namespace) -> Answer:
    subject = rate_subject(arguments)
    if isinstance(subject, Result):
        found = subject.complexity(arguments.over, logs=arguments.logs)
    else:
        found = rate_queries.complexity(
            subject, arguments.over, **_region(arguments),
            accuracy=arguments.accuracy or "epsilon", logs=arguments.logs,
        )  # fmt: skip
    return Answer.of(formula_text(found), {"complexity": text(found)})


def compare(arguments: Namespace) -> Answer:
    sides = map(result_or_formula, (arguments.first, arguments.second))
    found = compare_rates(*sides, **_region(arguments))
    return Answer(found.__str__, found.to_json)
