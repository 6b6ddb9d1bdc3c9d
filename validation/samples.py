"""What an inline dataset holds: sufficient statistics, and the part of the likelihood free of the prior."""

from dataclasses import dataclass
from typing import Any

from mpmath import MPContext  # type: ignore[import-untyped]

Spec = dict[str, Any]

mp = MPContext()
mp.dps = 50


@dataclass(frozen=True)
class Sample:
    n: float = 0.0
    tau: float = 0.0
    log_base: Any = 0  # in mpmath: Jacobians, factorials and the like
    squares: float = 0.0  # about the sample mean
    stopped: bool = False  # the time is fixed and the number of failures is random


def _rows(spec: Spec, role: str) -> list[Any]:
    value = spec[role]
    return [mp.mpf(x) for x in (value if isinstance(value, list) else [value])]


def _poisson(events: list[Any], exposures: list[Any]) -> Sample:
    # The kernel sees the total as a double. At 1e11 events its rounding shows, so the rows share it.
    total = float(sum(exposures))
    unit = total / sum(exposures)
    base = sum(x * mp.log(t * unit) - mp.loggamma(x + 1) for x, t in zip(events, exposures, strict=True))
    return Sample(total, float(sum(events)), base)


def _summary(family: str, spec: Spec) -> Sample:
    n, tau = float(spec["n"]), spec["n"] * spec["mean"]
    if family in ("binomial", "poisson", "negative_binomial"):
        tau = float(round(tau))
    if family == "poisson" and n > 0:
        return _poisson([mp.mpf(tau)], [mp.mpf(n)])
    return Sample(n, tau, squares=(n - 1) * spec.get("sd", 0) ** 2)


def _gaussian(xs: list[Any], sd: float | None, base: Any = 0) -> Sample:
    """With a known sd, the base turns the density of the mean into that of the observations."""
    n = len(xs)
    mean = sum(xs) / n
    squares = sum((x - mean) ** 2 for x in xs)
    if sd is not None:
        base -= ((n - 1) * mp.log(2 * mp.pi * sd**2) + mp.log(n) + squares / sd**2) / 2
    return Sample(n, float(sum(xs)), base, float(squares))


def _lifetimes(xs: list[Any], spec: Spec, shape: float) -> Sample:
    failed = spec.get("failed") or [not flag for flag in spec.get("censored", [0] * len(xs))]
    ends = [x for x, flag in zip(xs, failed, strict=True) if flag]
    base = sum(mp.log(shape) + (shape - 1) * mp.log(x) for x in ends)
    return Sample(len(ends), float(sum(x**shape for x in xs)), base, stopped=len(ends) < len(xs))


def read_sample(family: str, known: Spec, spec: Spec) -> Sample:
    if "n" in spec:
        return _summary(family, spec)
    if "trials" in spec:
        return Sample(float(sum(_rows(spec, "trials"))), float(sum(_rows(spec, "successes"))))
    if "events" in spec:
        return _poisson(_rows(spec, "events"), _rows(spec, "exposure"))
    if "failures" in spec:
        return Sample(spec["failures"], spec["time"], stopped=True)
    xs = _rows(spec, "values")
    n = len(xs)
    match family:
        case "binomial":
            return Sample(n, float(sum(xs)))
        case "poisson":
            return _poisson(xs, [mp.one] * n)
        case "negative_binomial":
            base = sum(mp.log(mp.binomial(x + known.get("r", 1) - 1, x)) for x in xs)
            return Sample(n, float(sum(xs)), base)
        case "exponential" | "weibull":
            return _lifetimes(xs, spec, known.get("shape", 1))
        case "gamma":
            k = known["shape"]
            return Sample(n, float(sum(xs)), sum((k - 1) * mp.log(x) for x in xs) - n * mp.loggamma(k))
        case "pareto":
            tau = sum(mp.log(x / known["minimum"]) for x in xs)
            return Sample(n, float(tau), -sum(mp.log(x) for x in xs))
        case "normal_variance":
            return Sample(n, float(sum((x - known["mean"]) ** 2 for x in xs)), -n * mp.log(mp.pi) / 2)
        case "lognormal":
            logs = [mp.log(x) for x in xs]
            return _gaussian(logs, known["sigma"], -sum(logs))
    return _gaussian(xs, known.get("sd"))
