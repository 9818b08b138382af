"""`check`, `verify` and `errata`."""

from argparse import Namespace
from typing import Any

from ..core.errors import BoundcalcError
from .command_words import ranges
from .output import Answer, progress_bar


def _checking(arguments: Namespace) -> dict[str, Any]:
    return {
        "timeout": arguments.timeout,
        "seed": arguments.seed,
        "method": arguments.method,
        "samples": arguments.samples,
        "ranges": ranges(arguments.range),
    }


def check(arguments: Namespace) -> Answer:
    from ..checker.claims import check
    from ..render.verdicts import verdict_json, verdict_text

    verdict = check(
        arguments.claim,
        arguments.given,
        integers=arguments.integer,
        vectors=arguments.vector,
        matrices=arguments.matrix,
        constants=arguments.constant,
        sequences=arguments.sequence,
        functions=arguments.function,
        random=arguments.random,
        **_checking(arguments),
    )
    statuses = {"proved": 0, "refuted": 1, "sampled": 3 if arguments.strict else 0, "unknown": 3}
    return Answer(
        lambda: verdict_text(verdict), lambda: verdict_json(verdict), statuses[verdict.status]
    )


def verify(arguments: Namespace) -> Answer:
    from ..render.output_files import is_source, protecting_inputs, writable, write_file
    from ..render.terminal import report_text
    from ..results.verification import verify

    page = None if arguments.html is None else writable(arguments.html)
    guarded = [page] if page and not arguments.force else []
    # Without its file name, `--html paper.tex` would replace the paper.
    if any(map(is_source, guarded)):
        raise BoundcalcError(
            f"--html names the page to write, and {page} is a source; --force writes it even so"
        )
    with protecting_inputs(guarded), progress_bar("Checking") as progress:
        report = verify(
            arguments.targets, **_checking(arguments), root=arguments.root, progress=progress
        )
    if page:
        from ..render.page import audit_page

        write_file(page, audit_page(report, strict=arguments.strict))
    status = report.exit_status(strict=arguments.strict)
    return Answer(
        lambda: report_text(report, strict=arguments.strict, verbose=arguments.verbose),
        lambda: {**report.to_json(), "ok": status == 0},
        status,
    )


def errata(arguments: Namespace) -> Answer:
    from ..render.terminal import errata_text
    from ..results.catalogue import catalogue, select
    from ..results.verification import errata

    chosen = [r.general for target in arguments.targets for r in select(target)] or catalogue()
    results = list(dict.fromkeys(chosen))
    with progress_bar("Checking") as progress:
        found = errata(results, progress=progress)
    return Answer(
        lambda: errata_text(found, results), lambda: {"errata": [e.to_json() for e in found]}
    )
