"""Claims in the language of papers; and three Lyapunov steps, beside PEPit if that is installed.

PEPit checks each step numerically at one value of the parameters, and boundcalc proves it for all.
"""

import importlib
import time

import boundcalc as bc
from benchmarks.contest import read_options, report
from benchmarks.soundness_claims import CLAIMS, rows_of

# Our claim, and the file and the parameter of PEPit's example.
POTENTIALS = {
    "classes-pep1": ("gradient_descent_lyapunov_1", {"n": 10}),
    "classes-pep2": ("gradient_descent_lyapunov_2", {"n": 10}),
    "classes-pep3": ("accelerated_gradient_method", {"lam": 10.0}),
}


def timed(job, *args, **named):
    start = time.perf_counter()
    return job(*args, **named), 1000 * (time.perf_counter() - start)


def by_pepit(name, values):
    try:
        module = importlib.import_module(f"PEPit.examples.potential_functions.{name}")
    except ImportError:
        return "not installed"
    runs = (timed(getattr(module, f"wc_{name}"), 1, 1, **values, verbose=-1) for _ in range(3))
    return f"{min(milliseconds for _, milliseconds in runs):.0f} ms"


def main():
    options, paths = read_options(__doc__), sorted(CLAIMS.glob("language*.jsonl"))
    rows = {row["id"]: row for row in rows_of(paths)}
    # This starts the worker and imports the solvers. A step is timed once, since work is cached.
    bc.check("norm(nabla_g(p))^2 <= 2*c*(g(p) - g(q))", ["smooth(g, c)", "minimiser(q, g)"])
    print("| Step | boundcalc, for all values | PEPit, at one |\n|---|--:|--:|")
    for key, (name, values) in POTENTIALS.items():
        verdict, milliseconds = timed(bc.check, rows[key]["claim"], rows[key]["given"])
        print(
            f"| `{name}` | {verdict.status} in {milliseconds:.0f} ms | {by_pepit(name, values)} |"
        )
    print()
    for path in (*paths, *options.files):
        report(path.name, rows_of([path])[:: options.every], {}, options.show)


if __name__ == "__main__":
    main()
