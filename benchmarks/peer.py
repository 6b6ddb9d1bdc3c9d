"""What luckreport is timed against: R packages where they are installed, or else a SciPy baseline."""

import shutil
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

Rows = np.ndarray  # columns: lower and upper n0, lower and upper y0, n, mean

_MODELS = """
suppressMessages(library(luck))
normal <- function(r) ScaledNormalLuckModel(n0=r[1:2], y0=r[3:4], data=ScaledNormalData(mean=r[6], n=r[5]))
exponential <- function(r) ExponentialLuckModel(n0=r[1:2], y0=r[3:4], data=ExponentialData(mean=r[6], n=r[5]))
"""
_REPORT = f"""---
title: Scenario
output: html_document
---
```{{r, echo=FALSE}}
{_MODELS}
after <- controlList(posterior=TRUE)
for (prior in list(c(1, 8, 15, 25), c(2, 20, 10, 40), c(5, 6, 18, 22))) {{
  m <- exponential(c(prior, 10, 30.5))
  print(rbind(unionHdi(m)$borders, unionHdi(m, posterior=TRUE)$borders))
  plot(m); plot(m, control=after); cdfplot(m); cdfplot(m, control=after)
}}
```
"""


def _r(code: str) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "run.R").write_text(code)
        Path(folder, "report.Rmd").write_text(_REPORT)
        done = subprocess.run(["Rscript", "run.R"], cwd=folder, capture_output=True, text=True, check=True)
    return [float(word) for word in done.stdout.split()]


@cache
def has(package: str) -> bool:
    return bool(shutil.which("Rscript")) and _r(f"cat(1 * requireNamespace('{package}', quietly=TRUE))") == [
        1
    ]


def name() -> str:
    return "R luck" if has("luck") else "SciPy, one L-BFGS-B search per bound (R luck is not installed)"


def _in_r(family: str, rows: Rows, call: str) -> float:
    """Seconds per row, without building the models: the best of three passes."""
    listed = ", ".join(f"c({', '.join(map(repr, row))})" for row in rows.tolist())
    loop = f"system.time(for (m in models) {call})[['elapsed']]"
    setup = f"{_MODELS}\npdf(NULL)\nmodels <- lapply(list({listed}), {family})"
    return _r(f"{setup}\ncat(min(replicate(3, {loop})))")[0] / len(rows)


def _in_scipy(rows: Rows, objectives: list) -> float:
    start = time.perf_counter()
    for row in rows:
        for f in objectives:
            after = lambda p, row=row, f=f: f(p[0] + row[4], p[0] * p[1] + row[4] * row[5])  # noqa: E731
            optimize.minimize(after, row[[0, 2]], method="L-BFGS-B", bounds=row[:4].reshape(2, 2))
    return (time.perf_counter() - start) / len(rows)


def _hdi(family: str, n: float, tau: float) -> np.ndarray:
    if family == "normal":
        return tau / n + special.ndtri([0.025, 0.975]) / np.sqrt(n)
    ends = lambda p: special.gammaincinv(n + 1, [p, p + 0.95]) / tau  # noqa: E731
    return ends(optimize.minimize_scalar(lambda p: np.ptp(ends(p)), bounds=(0, 0.05)).x)


def hdi_union(family: str, rows: Rows) -> float:
    if has("luck"):
        return _in_r(family, rows, "unionHdi(m, posterior=TRUE)")
    return _in_scipy(rows, [lambda *state: _hdi(family, *state)[0], lambda *state: -_hdi(family, *state)[1]])


def cdf_band(rows: Rows, x: np.ndarray) -> float:
    if has("luck"):
        grid = f"seq({x[0]}, {x[-1]}, length.out={len(x)})"
        return _in_r("exponential", rows, f"cdfplot(m, xvec={grid}, control=controlList(posterior=TRUE))")
    return _in_scipy(
        rows, [lambda n, tau, s=s, v=v: s * special.gammainc(n + 1, v * tau) for s in (1, -1) for v in x]
    )


def report_cpu() -> float | None:
    """CPU seconds for one more R Markdown report with three priors, in a session that has made one."""
    if not (has("luck") and has("rmarkdown")):
        return None
    render = "sum(system.time(rmarkdown::render('report.Rmd', quiet=TRUE))[-3])"
    return _r(f"cat(min(replicate(3, {render})))")[0]


class Run(NamedTuple):
    value: float
    seconds: float  # of processor time


def in_rbest(code: str, seeds: int) -> list[Run]:
    """The last value of some R code for each seed, in one session and with RBesT's default settings."""
    timed = f"cpu <- sum(system.time(capture.output(value <- suppressWarnings({{{code}}})))[-3])"
    loop = f"for (seed in 1:{seeds}) {{ set.seed(seed); {timed}; cat(value, cpu, '') }}"
    numbers = _r(f"suppressMessages(library(RBesT))\n{loop}")
    return [Run(*pair) for pair in zip(numbers[::2], numbers[1::2], strict=True)]


def in_reliability_theory(system: str, times: int) -> float:
    """Processor seconds for a system's signature, and its bounds at so many times."""
    work = f"""
        signature <- computeSystemSurvivalSignature({system})
        lives <- lapply(signature[-ncol(signature)], function(type) rexp(15, 0.1))
        times <- seq(10, 0, length.out={times})
        nonParBayesSystemInferencePriorSets(times, signature, lives, 1, 8, 0.5, 0.9, cores=1)
    """
    return _r(
        f"suppressMessages(library(ReliabilityTheory))\nset.seed(1)\ncat(sum(system.time({{{work}}})[-3]))"
    )[0]
