"""Random contrasts and designs of ordinary size, over all shapes and rules, to find the slowest.

python -m benchmarks.trials [COUNT [FIRST]]
"""

import json
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

import luckreport

Keys = dict[str, Any]
PATIENCE = 30  # processor seconds for one case
# Known constants, a typical value, and the standard deviation of one observation.
FAMILIES = {
    "binomial": ({}, 0.3, 0.46),
    "poisson": ({}, 2.0, 1.4),
    "normal": ({"sd": 2}, 3.0, 2.0),
    "exponential": ({}, 3.0, 3.0),
    "normal_unknown_sd": ({}, 3.0, 2.0),
}
_TEXTBOOK = {
    "binomial": lambda n0, y0: {"beta": {"a": n0 * y0, "b": n0 * (1 - y0)}},
    "poisson": lambda n0, y0: {"gamma": {"shape": n0 * y0, "rate": n0}},
    "normal": lambda n0, y0: {"normal": {"mean": y0, "sd": 2 / n0**0.5}},
    "exponential": lambda n0, y0: {"inverse_gamma": {"shape": n0 + 1, "scale": n0 * y0}},
}


class _Draw:
    def __init__(self, index: int) -> None:
        self.rng = np.random.default_rng([15, index])
        self.family = self.pick(*FAMILIES, "binomial", "binomial")
        self.known, self.typical, self.sd = FAMILIES[self.family]

    def pick(self, *choices: Any) -> Any:
        return choices[self.rng.integers(len(choices))]

    def size(self, low: float, high: float) -> int:
        return round(low * (high / low) ** self.rng.random())

    def near(self, share: float = 0.3) -> float:
        return round(self.typical * (1 + share * self.rng.uniform(-1, 1)), 3)

    def rectangle(self) -> Keys:
        return {"n0": [self.size(1, 8), self.size(10, 80)], "y0": sorted([self.near(), self.near()])}

    def prior(self) -> Keys:
        if self.family == "normal_unknown_sd":
            return self.pick({"preset": "jeffreys"}, self.rectangle() | {"sd0": self.pick(2, [1, 3])})
        weak, firm, y = self.size(1, 8), self.size(10, 80), self.near()
        textbook = _TEXTBOOK[self.family]
        parts = [{"weight": w, **textbook(n0, self.near())} for w, n0 in ((0.7, firm), (0.3, weak))]
        return self.pick(
            {"preset": "jeffreys"},
            textbook(weak, y),
            textbook(firm, y) | {"discount": [self.pick(0, 0.2), 1]},
            self.rectangle(),
            {"polygon": [[weak, y], [firm, 0.6 * y], [firm, 1.3 * y]]},
            {"boat": {"n0": [weak, firm], "y0": y, "a": y * 2, "b": 0.5}, "discount": self.pick(1, [0.3, 1])},
            {"any_of": [self.rectangle(), self.rectangle()]},
            {"mixture": parts},
            self.pick(textbook(firm, y), self.rectangle()) | {"robust": [0.1, 0.5]},
        )

    def data(self) -> Keys:
        n = self.size(10, 1000)
        summary = {"n": n, "mean": round(n * self.near()) / n}
        return summary | {"sd": self.sd} if self.family == "normal_unknown_sd" else summary

    def event(self, scale: str, margin: float) -> Keys:
        """`margin` is on the parameter's own scale."""
        null = {"parameter": self.typical, "ratio": 1, "odds_ratio": 1}.get(scale, 0)
        margin = round(margin if scale in ("parameter", "difference") else margin / self.typical, 3)
        sides = ({"below": null} if scale == "efficacy" else {"above": null},) * 3
        return {scale: self.pick(*sides, {"above": null - margin, "below": null + margin})}

    def scale(self) -> str:
        ratios = [] if self.family.startswith("normal") else ["ratio", "efficacy"]
        return self.pick("difference", "difference", *ratios, *["odds_ratio"] * (self.family == "binomial"))


def scenario(index: int) -> Keys:
    """A contrast of two datasets, or a design with one arm or two."""
    d = _Draw(index)
    kind = "contrast" if d.family == "normal_unknown_sd" else d.pick("contrast", "one arm", "two arms")
    stated = {"family": d.family, "known": d.known, "priors": {"a": d.prior(), "b": d.prior()}}
    n, threshold = d.size(20, 500), d.pick(0.8, 0.9, 0.95, 0.975)
    effect = min(4 * d.sd / n**0.5, 0.7 * d.typical)
    if kind == "contrast":
        arms = {arm: {"prior": arm, "dataset": arm} for arm in "ab"}
        contrast = arms | d.event(d.scale(), effect) | {"threshold": threshold}
        return stated | {"datasets": {"a": d.data(), "b": d.data()}, "contrasts": {"c": contrast}}

    def per_arm(a: float, b: float) -> list[float]:
        return [a] if kind == "one arm" else [a, b]

    n_b = n // d.pick(1, 2)
    truths = [per_arm(round(d.typical + share * effect, 3), d.typical) for share in (0, 0.5, 1)]
    design: Keys = {"n": [per_arm(n, n_b)], "truth": truths}
    extra = d.pick("none", "power", "looks", "assurance")
    if extra == "power":
        design |= {"power": 0.8, "truth": truths[::2]}
    elif extra == "assurance":
        stated["priors"]["hope"] = d.rectangle()
        design["assurance"] = ["hope"] * len(truths[0])
    elif extra == "looks" and (kind == "one arm" or d.family != "exponential"):
        design["looks"] = [per_arm(n * k // 3, n_b * k // 3) for k in (1, 2)]
        design |= {"efficacy": 0.995, "futility": {d.pick("posterior", "predictive"): 0.1}}
    if kind == "one arm":
        del stated["priors"]["b"]
        question = d.event("parameter", effect) | {"threshold": threshold}
        return stated | {"questions": {"q": question}, "designs": {"d": design | {"question": "q"}}}
    contrast = {arm: {"prior": arm} for arm in "ab"} | d.event(d.scale(), effect) | {"threshold": threshold}
    return stated | {"contrasts": {"c": contrast}, "designs": {"d": design | {"contrast": "c"}}}


def _give_up(*_: object) -> None:
    raise TimeoutError


def random_trials(count: int = 60, first: int = 0) -> None:
    signal.signal(signal.SIGPROF, _give_up)
    seconds = {}
    for index in range(first, first + count):
        start = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, PATIENCE)
        with suppress(TimeoutError):
            luckreport.analyse(scenario(index)).html()
        signal.setitimer(signal.ITIMER_PROF, 0)
        seconds[index] = time.process_time() - start
    median, ninth, longest = np.quantile(list(seconds.values()), [0.5, 0.9, 1])
    print(f"{count} random contrasts and designs, CPU seconds with the HTML report:")
    print(
        f"median {median:.1f}, nine in ten within {ninth:.1f}, slowest {longest:.1f} (stopped at {PATIENCE})"
    )
    for index in sorted(seconds, key=seconds.__getitem__, reverse=True)[:5]:
        print(f"{seconds[index]:6.1f}  case {index}: {json.dumps(scenario(index))}")


def trials(_: Path) -> None:
    random_trials(first=300)  # the earlier cases guided the tuning


if __name__ == "__main__":
    random_trials(*map(int, sys.argv[1:]))
