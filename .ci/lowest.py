"""Print each dependency at the lowest version that pyproject.toml admits, as pip constraints."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
for requirement in project["dependencies"]:
    bounded = re.match(r"([\w.-]+)\s*>=\s*([\w.]+)", requirement)
    if not bounded:
        raise SystemExit(f"{requirement} does not start with a lower bound")
    print(f"{bounded[1]}=={bounded[2]}")
