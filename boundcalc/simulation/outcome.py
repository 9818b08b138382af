"""What a simulation found."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from textwrap import fill
from typing import Any, NamedTuple

import mpmath
from mpmath import mpf

from .statistics import Statistic
from .step_checks import StepCheck
from .vector_arrays import Array

_ORIGINS = {"given": "given", "default": "by default", "problem": "from the problem"}


class Horizon(NamedTuple):
    """The estimate and the bound after this many steps."""

    steps: int
    estimate: Statistic
    bound: mpf


@dataclass(frozen=True)
class Simulation:
    result: str  # its label
    setting: str
    quantity: str
    runs: int
    seed: int
    parameters: Mapping[str, float]
    origins: Mapping[str, str]  # of each parameter: "given", "default" or "problem"
    level: float | None  # of the quantile; None where the result bounds a mean
    horizons: tuple[Horizon, ...]
    slope: float | None  # of the estimate against the steps, on logarithmic axes
    bound_slope: float | None
    proof_steps: StepCheck
    samples: Array = field(repr=False, compare=False)  # the quantity at the end of each run

    @property
    def empirical(self) -> float:
        return self.horizons[-1].estimate.value

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% confidence interval of `empirical`."""
        return self.horizons[-1].estimate[1:]

    @property
    def bound(self) -> mpf:
        return self.horizons[-1].bound

    @property
    def ratio(self) -> mpf | None:
        """How many times larger the bound is."""
        return self.bound / self.empirical if self.empirical > 0 else None

    @property
    def exceeding(self) -> int:
        """The number of runs that end above the bound."""
        return int((self.samples > float(self.bound)).sum())

    @property
    def ok(self) -> bool:
        """Whether the runs are consistent with the bound and with the proof's steps."""
        return not self.proof_steps.failed and bool(self.interval[0] <= self.bound)

    def to_json(self) -> dict[str, Any]:
        """Bounds and ratios are strings, since they may be beyond float64. No limit is null."""
        plain = ("result", "setting", "quantity", "runs", "seed", "level", "empirical", "slope",
                 "bound_slope", "exceeding", "ok")  # fmt: skip
        return {name: getattr(self, name) for name in plain} | {
            "parameters": dict(self.parameters),
            "origins": dict(self.origins),
            "interval": _finite(self.interval),
            "bound": str(self.bound),
            "ratio": None if self.ratio is None else str(self.ratio),
            "horizons": [
                {"steps": steps, "empirical": e.value, "interval": _finite(e[1:]), "bound": str(b)}
                for steps, e, b in self.horizons
            ],
            "proof_steps": {kind: list(names) for kind, names in asdict(self.proof_steps).items()},
        }

    def __str__(self) -> str:
        rows = [("quantity", self.quantity)]
        for origin, heading in _ORIGINS.items():
            chosen = [
                f"{n}={v:.6g}" for n, v in self.parameters.items() if self.origins[n] == origin
            ]
            rows += [(heading, " ".join(chosen))] if chosen else []
        statistic = "mean" if self.level is None else f"{self.level:.6g} quantile"
        low, high = self.interval
        limits = f"{low:.4g} to {high:.4g}" + ("" if math.isfinite(high) else "; use more runs")
        rows.append((statistic, f"{self.empirical:.4g} (95% interval {limits})"))
        above = "" if self.level is None else f", exceeded in {self.exceeding} of the runs"
        rows.append(("bound", _rounded(self.bound) + above))
        if self.ratio is not None:
            rows.append(("ratio", _rounded(self.ratio)))
        if self.slope is not None and self.bound_slope is not None:
            span = f"steps {self.horizons[0].steps} to {self.horizons[-1].steps}"
            rows.append(
                (
                    "slope",
                    f"{self.slope:z.2f}, and {self.bound_slope:.2f} for the bound, over {span}",
                )
            )
        held, failed, other = asdict(self.proof_steps).values()
        if held or failed or other:
            counts = f"{len(held)} hold, {len(failed)} fail, {len(other)} not followed"
            rows += [("proof steps", counts), *(("FAILS", name) for name in failed)]
        title = fill(f"{self.result}: {self.runs} runs of {self.setting} (seed {self.seed})", 80)
        lines = (
            fill(text, 80, initial_indent=f"  {name:<17} ", subsequent_indent=" " * 20)
            for name, text in rows
        )
        return "\n".join([title, *lines])

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(str(self))


def _rounded(number: mpf) -> str:
    return f"{float(number):.4g}" if 1e-300 < number < 1e300 else str(mpmath.nstr(number, 4))


def _finite(numbers: tuple[float, ...]) -> list[float | None]:
    return [number if math.isfinite(number) else None for number in numbers]
