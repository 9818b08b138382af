"""Run every timed benchmark in turn, each in a fresh process, and print Markdown."""

import argparse
import subprocess
import sys
from pathlib import Path

WITH_CLAIMS = ("inequalities", "rates", "language")
OTHERS = ("certificates", "evaluation", "simulation", "papers", "commands")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="more claims with known answers")
    parser.add_argument("--no-peers", action="store_true", help="leave out the slow claim peers")
    parser.parse_args()
    for name in (*WITH_CLAIMS, *OTHERS):
        print(f"\n## {name.capitalize()}\n", flush=True)
        arguments = sys.argv[1:] if name in WITH_CLAIMS else []
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)


if __name__ == "__main__":
    main()
