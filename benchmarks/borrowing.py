"""Meta-analytic and mixture priors against R RBesT, on its `transplant` arms. Times are processor seconds."""

import time
import timeit
from collections.abc import Callable
from pathlib import Path

import yaml

import luckreport
from benchmarks import peer
from benchmarks.measure import no_op, project, snakemake

ARMS = {
    "successes": [6, 8, 17, 28, 26, 8, 22, 8, 6, 16, 53],
    "trials": [33, 45, 74, 103, 140, 49, 83, 59, 22, 109, 213],
}
_PROBABILITY = {
    "family": "binomial",
    "priors": {"earlier": {"meta_analysis": ARMS | {"heterogeneity": 1, "centre": {"mean": 0, "sd": 2}}}},
    "datasets": {"control": {"successes": 10, "trials": 20}},
    "questions": {"high": {"parameter": {"above": 0.4}}},
}
_PROBABILITY_IN_R = """
map <- gMAP(cbind(r, n - r) ~ 1 | study, data=transplant, family=binomial,
            tau.dist="HalfNormal", tau.prior=1, beta.prior=2)
1 - pmix(postmix(automixfit(map), r=10, n=20), 0.4)
"""
_PARTS = ((0.6, 19, 57), (0.2, 3, 8), (0.2, 1, 1))
_RULE = {"a": {"prior": "vague"}, "b": {"prior": "earlier"}, "difference": {"above": 0}, "threshold": 0.975}
_DESIGN = {
    "family": "binomial",
    "priors": {
        "vague": {"beta": {"a": 0.5, "b": 1}},
        "earlier": {"mixture": [{"weight": weight, "beta": {"a": a, "b": b}} for weight, a, b in _PARTS]},
    },
    "contrasts": {"better": _RULE},
    "designs": {
        "trial": {
            "contrast": "better",
            "n": [[300, 150]],
            "truth": [[0.25 + i / 100, 0.25] for i in range(20)],
        }
    },
}
_DESIGN_IN_R = f"""
rule <- oc2S(mixbeta(c(1, 0.5, 1)), mixbeta({", ".join(f"c{part}" for part in _PARTS)}), 300, 150,
             decision2S(0.975, 0, lower.tail=FALSE))
rule(0.25 + 0:19 / 100, rep(0.25, 20))[20]
"""
_REPORT = {
    "family": "binomial",
    "priors": {
        "vague": {"beta": {"a": 0.5, "b": 1}},
        "earlier": {"meta_analysis": ARMS | {"heterogeneity": [0.25, 1]}, "robust": [0.1, 0.5]},
    },
    "datasets": {"treated": {"successes": 24, "trials": 60}, "control": {"successes": 7, "trials": 30}},
    "contrasts": {
        "better": _RULE
        | {"a": {"prior": "vague", "dataset": "treated"}, "b": {"prior": "earlier", "dataset": "control"}}
    },
    "designs": {"trial": {"contrast": "better", "n": [[60, 30]], "truth": [[0.2, 0.2], [0.45, 0.2]]}},
}


def _compare(work: str, ours: Callable[[], float], in_r: str, goal: int) -> None:
    seconds = min(timeit.repeat(ours, timer=time.process_time, number=1, repeat=5))
    print(f"{work}: {ours():.5f} in {seconds:.3f} s")
    if not peer.has("RBesT"):
        print("    R RBesT is not installed")
        return
    runs = peer.in_rbest(in_r, seeds=5)
    theirs, values = min(run.seconds for run in runs), [run.value for run in runs]
    ratio = f"{theirs / seconds:.0f} × (goal {goal})"
    print(f"    RBesT: {min(values):.5f} to {max(values):.5f} in {theirs:.2f} s, {ratio}")


def borrowing(folder: Path) -> None:
    def probability() -> float:
        return luckreport.analyse(_PROBABILITY).tables["probabilities"].lower.iloc[-1]

    def power() -> float:
        return luckreport.analyse(_DESIGN).tables["designs"].p_met.iloc[-1]

    _compare("From eleven studies to a probability", probability, _PROBABILITY_IN_R, 20)
    _compare("A design of 300 against 150 with a mixture", power, _DESIGN_IN_R, 10)
    b, cost = no_op(folder), snakemake(project(folder / "report", [yaml.safe_dump(_REPORT)]))
    print(
        f"A report with ranges, a contrast and a design: {cost.wall:.2f} s = {cost.wall / b:.1f} B (goal 6)"
    )
