"""Datasets for which the model is true, drawn with NumPy alone and recorded as people record them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Rng = np.random.Generator
Data = dict[str, Any]


def model(family: str, **known: float) -> Data:
    prior = {"n0": 2, "y0": 0.5} | ({"sd0": 1} if family == "normal_unknown_sd" else {})
    return {"family": family, "known": known, "priors": {"p": prior}}


# Each has a standard deviation of about 10, so that a step means the same for all.
MEASURED: dict[str, tuple[Data, Callable[[Rng, int], np.ndarray]]] = {
    "exponential": (model("exponential"), lambda rng, n: rng.exponential(10, n)),
    "weibull": (model("weibull", shape=2), lambda rng, n: 22 * rng.weibull(2, n)),
    "gamma": (model("gamma", shape=2), lambda rng, n: rng.gamma(2, 7, n)),
    "pareto": (model("pareto", minimum=10), lambda rng, n: 10 * (1 + rng.pareto(3, n))),
    "normal": (model("normal", sd=10), lambda rng, n: rng.normal(93, 10, n)),
    "lognormal": (model("lognormal", sigma=0.25), lambda rng, n: rng.lognormal(3.7, 0.25, n)),
    "normal_unknown_sd": (model("normal_unknown_sd"), lambda rng, n: rng.normal(93, 10, n)),
    "normal_variance": (model("normal_variance", mean=3), lambda rng, n: rng.normal(3, 10, n)),
}
COUNTED = {
    "binomial": model("binomial"),
    "poisson": model("poisson"),
    "geometric": model("geometric"),
    "negative_binomial": model("negative_binomial", r=3),
}
DIRECTIONS = {"up": np.ceil, "down": np.floor, "off": np.round, "towards zero": np.trunc}
ONE_SIGNED = ("up", "down", "off")
INSPECTIONS = (2, 5, 10, 20, 50, 200)


def _withdrawal(rng: Rng, lives: np.ndarray, scheme: str, group: np.ndarray) -> np.ndarray:
    """When each unit leaves the test, if it has not failed."""
    match scheme:
        case "Type I":
            return np.full(len(lives), 20.0)
        case "early":
            return np.full(len(lives), 4.0)
        case "Type II":  # each group stops when 80% of it have failed
            stops = [np.quantile(lives[group == g], 0.8, method="lower") for g in range(group.max() + 1)]
            return np.array(stops)[group]
        case "random":
            return rng.exponential(20, len(lives))
        case "staggered":
            return rng.uniform(0, 30, len(lives))
        case "batchwise":
            return np.array([10.0, 20, 40])[(group if group.any() else np.arange(len(lives))) % 3]
        case "lotwise":  # one lot leaves somewhere in each span of 5
            return rng.choice(np.arange(0, 30, 5) + rng.uniform(0, 5, 6), len(lives))
        case "heavy":
            return rng.uniform(0, 0.2, len(lives))
    raise ValueError(scheme)


def _names(group: np.ndarray) -> list[str]:
    return [f"g{g}" for g in group]


class Measured(NamedTuple):
    family: str
    sizes: tuple[int, ...]  # of each group
    censoring: str = ""
    direction: str = ""
    step: float = 0.0
    digits: int = 0
    finer: float = 0.0  # the step of a random half of the values
    inspections: tuple[float, ...] = ()  # a failure is recorded at the next of these
    totals: bool = False  # given as failures and time
    table: str = "model_check"

    @property
    def model(self) -> Data:
        return MEASURED[self.family][0]

    @property
    def name(self) -> str:
        parts = [self.family, _sizes_text(self.sizes)]
        if self.censoring:
            parts.append(f"{self.censoring} censoring")
        if self.direction:
            grid = f"{self.digits}-digit values" if self.digits else f"{self.step:g}"
            parts.append(
                f"rounded {self.direction} to {grid}" + (f" or {self.finer:g}" if self.finer else "")
            )
        if self.inspections:
            parts.append("inspected at " + " ".join(f"{time:g}" for time in self.inspections))
        if self.totals:
            parts.append("as failures and time")
        return ", ".join(parts)

    def draw(self, rng: Rng) -> Data:
        group = np.repeat(np.arange(len(self.sizes)), self.sizes)
        values = MEASURED[self.family][1](rng, len(group))
        failed = np.ones(len(group), dtype=bool)
        if self.censoring:
            limit = _withdrawal(rng, values, self.censoring, group)
            values, failed = np.minimum(values, limit), values <= limit
        if self.direction:
            step = 10 ** (np.floor(np.log10(np.abs(values))) + 1 - self.digits) if self.digits else self.step
            if self.finer:
                step = rng.choice([self.step, self.finer], len(values))
            values = (DIRECTIONS[self.direction](values / step) * step).round(12)
        if self.inspections:
            found = np.append(self.inspections, np.inf)[np.searchsorted(self.inspections, values)]
            values = np.where(failed, found, values)
        if self.totals:
            failures, time = np.bincount(group, failed), np.bincount(group, values)
            return {"failures": failures.tolist(), "time": time.tolist(), "by": _names(np.unique(group))}
        rows, count = np.unique(np.array([values, failed, group]), axis=1, return_counts=True)
        data = {"values": rows[0].tolist(), "count": count.tolist()}
        if self.censoring:
            data["failed"] = (rows[1] > 0).tolist()
        if len(self.sizes) > 1:
            data["by"] = _names(rows[2].astype(int))
        return data


class Counted(NamedTuple):
    family: str
    sizes: tuple[int, ...]
    mean: float  # per trial, unit of exposure or count
    table: str = "model_check"

    @property
    def model(self) -> Data:
        return COUNTED[self.family]

    @property
    def name(self) -> str:
        return f"{self.family}, {_sizes_text(self.sizes)}, mean {self.mean:g}"

    def draw(self, rng: Rng) -> Data:
        group = np.repeat(np.arange(len(self.sizes)), self.sizes)
        n = 1 + np.arange(len(group)) % 7
        if self.family == "binomial":
            columns = {"successes": rng.binomial(n, self.mean), "trials": n}
        elif self.family == "poisson":
            columns = {"events": rng.poisson(n * self.mean), "exposure": n}
        else:
            r = self.model["known"].get("r", 1)
            columns = {"values": rng.negative_binomial(r, r / (r + self.mean), len(n))}
        rows, count = np.unique(np.array([*columns.values(), group]), axis=1, return_counts=True)
        data = dict(zip(columns, rows[:-1].tolist(), strict=True)) | {"count": count.tolist()}
        return data | {"by": _names(rows[-1])} if len(self.sizes) > 1 else data


def _sizes_text(sizes: tuple[int, ...]) -> str:
    if len(sizes) == 1:
        return f"{sizes[0]:,} rows"
    each = f"{min(sizes)} to {max(sizes)}" if min(sizes) < max(sizes) else sizes[0]
    return f"{len(sizes)} groups of {each}"


Case = Measured | Counted
PAIRS, UNEQUAL, FEW = (2,) * 50, (2, 3, 5, 10, 30, 100), (8,) * 3
SCHEMES = ("Type I", "Type II", "random", "staggered", "batchwise")

_FIT: list[Case] = [
    *(Measured(family, (10,)) for family in MEASURED),
    *(Measured(family, (30,), "", "off", 5) for family in MEASURED),
    *(Measured(family, (200,), "", "up", 10) for family in MEASURED),
    *(Measured(family, (1000,), "", "down", 0.5) for family in MEASURED),
    *(Measured(family, (300,), "", "off", digits=1) for family in ("exponential", "gamma", "normal")),
    *(Measured(family, (2000,), "", "down", digits=2) for family in ("weibull", "pareto", "lognormal")),
    *(Measured("exponential", (30,), scheme) for scheme in SCHEMES),
    *(Measured("exponential", (200,), scheme, way, 5) for scheme in SCHEMES for way in ONE_SIGNED),
    *(Measured("exponential", (50_000,), "staggered", way, 5) for way in ONE_SIGNED),
    *(Measured("exponential", (50_000,), scheme, "up", 5) for scheme in ("random", "lotwise")),
    *(Measured("exponential", (n,), "Type I", inspections=INSPECTIONS) for n in (12, 40, 5000)),
    *(
        Measured("weibull", (300,), scheme, inspections=INSPECTIONS)
        for scheme in ("", "staggered", "batchwise")
    ),
    Measured("exponential", (30,), "early", inspections=(0.17, 0.5, 1, 4)),
    Measured("normal", (200,), inspections=(75, 80, 90, 95, 110, 150)),
    Measured("normal", (200,), "", "off", 10, finer=1),
    Measured("exponential", (200,), "Type I", "up", 5, finer=0.01),
    *(Measured("normal_variance", (n,), "", "towards zero", 5) for n in (50, 2000)),
    *(Measured("weibull", (100,), scheme, "up", 1) for scheme in SCHEMES),
    Measured("exponential", (1500,), "heavy", "up", 0.01),
    Measured("exponential", (100,), "early", "up", 1),
    Measured("exponential", (10,) * 6, "random", "down", 10),
    Measured("normal", (10,) * 6, "", "off", 5),
    *(Counted(family, (30,), 0.3) for family in COUNTED),
    *(Counted(family, (5000,), 0.3) for family in COUNTED),
    Counted("poisson", (30,), 0.05),
    Counted("poisson", (5000,), 0.01),
    Counted("poisson", (10,) * 6, 2),
]
_GROUPS: list[Case] = [
    *(Measured(family, UNEQUAL) for family in ("exponential", "normal", "normal_unknown_sd")),
    *(Measured(family, PAIRS, "", "down", 10) for family in MEASURED),
    *(Measured("exponential", FEW, "", way, 5) for way in ONE_SIGNED),
    *(Measured("exponential", sizes, scheme) for sizes in (PAIRS, UNEQUAL, FEW) for scheme in SCHEMES),
    *(Measured("exponential", PAIRS, scheme, totals=True) for scheme in ("", "Type I")),
    *(Measured("exponential", PAIRS, "staggered", way, 5) for way in ONE_SIGNED),
    *(
        Measured("exponential", UNEQUAL, scheme, inspections=INSPECTIONS)
        for scheme in ("Type I", "batchwise")
    ),
    Measured("exponential", (5000,) * 3, "batchwise", inspections=INSPECTIONS),
    Measured("normal_variance", UNEQUAL, "", "towards zero", 10),
    Measured("exponential", (200,) * 6, "batchwise", "up", 10),
    Measured("weibull", PAIRS, "Type I", "down", 5),
    *(Counted(family, UNEQUAL, 0.3) for family in COUNTED),
    Counted("poisson", PAIRS, 0.05),
]
CASES = [*_FIT, *(case._replace(table="homogeneity") for case in _GROUPS)]
