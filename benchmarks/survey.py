"""Every family, shape and kind of question through each interface, to find the slowest."""

import json
from pathlib import Path

import numpy as np

import luckreport
from benchmarks.measure import BIN, best, command, project, snakemake

# Known constants, a range for y0, and a typical value of the parameter.
FAMILIES = {
    "binomial": ({}, [0.2, 0.4], 0.3),
    "poisson": ({}, [2, 4], 3),
    "exponential": ({}, [2, 4], 3),
    "normal": ({"sd": 2}, [2, 4], 3),
    "gamma": ({"shape": 2.5}, [2, 4], 3),
    "weibull": ({"shape": 1.7}, [4, 9], 3),
    "pareto": ({"minimum": 1}, [0.3, 0.6], 2),
    "normal_variance": ({"mean": 0}, [2, 4], 3),
    "lognormal": ({"sigma": 0.7}, [0.5, 1.5], 3),
    "negative_binomial": ({"r": 3}, [2, 4], 0.5),
    "normal_unknown_sd": ({}, [2, 4], 3),
}
SHAPES = {
    "polygon": {"polygon": [[3, 0.25], [30, 0.1], [30, 0.5], [3, 0.35]]},
    "boat": {"boat": {"n0": [3, 30], "y0": 0.3, "a": 1, "b": 0.5}, "discount": [0.5, 1]},
    "any_of": {"any_of": [{"n0": [2, 9], "y0": [0.1, 0.2]}, {"n0": [5, 30], "y0": [0.4, 0.5]}]},
    "elicit": {"elicit": {"5%": 0.1, "95%": 0.6}},
}


def _scenario(family: str, groups: int) -> dict:
    known, y0, typical = FAMILIES[family]
    rng = np.random.default_rng(groups)
    n = rng.integers(5, 400, groups)
    data = {"n": n.tolist(), "mean": (np.round(n * rng.uniform(y0[0] / 2, y0[1] * 1.5, groups)) / n).tolist()}
    prior = {"n0": [2, 30], "y0": y0}
    if family == "normal_unknown_sd":
        prior["sd0"], data["sd"] = [1, 3], 2
    questions = {
        "above": {"parameter": {"above": typical}, "threshold": 0.8},
        "between": {"parameter": {"above": 0.9 * typical, "below": 1.1 * typical}},
        "next": {"next": {"at_least": 1 if family == "binomial" else 4}},
    }
    datasets = {"d": data | ({"by": list(range(groups))} if groups > 1 else {})}
    return {
        "family": family,
        "known": known,
        "priors": {"p": prior},
        "datasets": datasets,
        "questions": questions,
    }


def cases(groups: int) -> dict[str, dict]:
    found = {family: _scenario(family, groups) for family in FAMILIES}
    found |= {shape: found["binomial"] | {"priors": {"p": prior}} for shape, prior in SHAPES.items()}
    million = {"next": {"trials": 1_000_000, "at_least": 310_000}}
    found["a million trials"] = found["binomial"] | {"questions": {"q": million}}
    counts = dict(zip("abcd", np.random.default_rng(1).integers(0, 50, (4, groups)).tolist(), strict=True))
    found["categorical"] = {
        "family": "categorical",
        "priors": {"p": {"n0": [2, 30], "y0": dict.fromkeys(counts, (0.1, 0.4))}},
        "datasets": {"d": {"counts": counts} | ({"by": list(range(groups))} if groups > 1 else {})},
    }
    n = 30 if groups == 1 else 300
    for family in list(FAMILIES)[:4]:
        typical, base = FAMILIES[family][2], _scenario(family, 1)
        truths = [typical * factor for factor in (0.8, 1, 1.2, 1.5)]
        one_arm = {"question": "above", "n": [n, 2 * n], "truth": truths, "power": 0.8}
        found[f"one arm, {family}"] = base | {"designs": {"d": one_arm}}
        contrast = {
            "a": {"prior": "p", "dataset": "d"},
            "b": {"prior": "p"},
            "difference": {"above": 0},
            "threshold": 0.9,
        }
        two_arm = {"contrast": "c", "n": [[n, n]], "truth": [[truth, typical] for truth in truths]}
        found[f"two arms, {family}"] = base | {"contrasts": {"c": contrast}, "designs": {"d": two_arm}}
    return found


def survey(folder: Path) -> None:
    """Large means 2,000 groups, or designs ten times the size."""
    print("Seconds, with both reports    Python snakemake       run  large: run")
    large = cases(2000)
    for i, (name, scenario) in enumerate(cases(1).items()):
        python = best(lambda s=scenario: ((result := luckreport.analyse(s)).html(), result.pdf()), 1)
        works = [
            project(folder / f"{i}-{j}", [json.dumps(s)])
            for j, s in enumerate([scenario, scenario, large[name]])
        ]
        direct, small, big = (
            snakemake(works[0]),
            *(command(BIN / "luckreport", "run", work) for work in works[1:]),
        )
        print(f"{name:26}{python:10.2f}{direct.wall:10.2f}{small.wall:10.2f}{big.wall:12.2f}")
