"""A replayed certificate in the terminal."""

import json

from ..checker.replay import Replay
from ..kernel.oracles import ORACLES
from .lines import folded


def replay_text(replay: Replay) -> str:
    """Only our own words start a line. A title, which nothing checks, stands in quotes."""
    if not replay.ok:
        return "\n".join(folded(f"Refused: {replay.reason}."))
    lines: list[str] = []
    for claim in replay.claims:
        chance = f"with probability at least 1 - ({claim.failure}), " if claim.failure else ""
        details = [f"titled {json.dumps(claim.title, ensure_ascii=False)}"] if claim.title else []
        details += [f"given {hypothesis}" for hypothesis in claim.given]
        details += [f"{kind} {', '.join(names)}" for kind, names in claim.declared.items()]
        details += [f"taking on trust: {', '.join(claim.oracles)}"] if claim.oracles else []
        lines += folded(f"proved: {chance}{claim.claim}", "", " " * 6)
        lines += [*(row for detail in details for row in folded(detail, "  ")), ""]
    for name in replay.oracles:
        lines += folded(f"Not replayed ({name}): {ORACLES[name]}.")
    count, trust = len(replay.claims), "if its oracles are right" if replay.oracles else "no oracle"
    return "\n".join(
        [*lines, f"The certificate stands: {count:,} claim{'s' * (count > 1)}, {trust}."]
    )
