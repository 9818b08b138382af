"""Claims as the rows of `claims/*.jsonl`."""

import json
from dataclasses import asdict
from pathlib import Path

from boundcalc.syntax.printing.to_text import text
from boundcalc.syntax.reader import read_claim
from boundcalc.terms.claims import Names

KINDS = ("integers", "constants", "vectors", "matrices", "sequences", "functions", "random")
CLAIMS = Path(__file__).parent / "claims"
FILES = sorted(CLAIMS.glob("inequalities*.jsonl"))
# The `later` claims stay out of the tests, so that nothing is tuned to them.
DEVELOPMENT = [path for path in FILES if not path.stem.endswith("_later")]


def rows_of(paths=DEVELOPMENT):
    return [
        json.loads(line) for path in paths for line in Path(path).read_text("utf-8").splitlines()
    ]


def claim_of(row):
    return read_claim(row["claim"], row["given"], Names().adding(**declarations(row)))


def declarations(row):
    return {kind: row[kind] for kind in KINDS if row.get(kind)}


def row_of(claim):
    kinds = {k: sorted(names) for k, names in asdict(claim.names).items() if k in KINDS and names}
    return {"claim": text(claim.goal), "given": [text(h) for h in claim.given], **kinds}
