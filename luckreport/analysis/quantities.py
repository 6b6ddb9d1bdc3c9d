"""The tables with one row per bounded quantity."""

import numpy as np

from luckreport.analysis.study import Block, Study
from luckreport.inference.bounds import Bounds, verdict
from luckreport.numerics.arrays import Array


def _block(
    study: Study, prior: str, component: str, listed: Array, quantity: str, bounds: Bounds, **more: object
) -> Block:
    rows = study.rows_of(prior, listed)
    found = bounds.take(rows)
    block = study.staged(prior, rows, component) | {
        "quantity": quantity,
        "lower": found.lower,
        "upper": found.upper,
    }
    for names in (("n0", "y0"), ("tau0", "sd0")[: 1 + study.family.free_spread]):
        block |= {
            f"{side}_{name}": getattr(at, name)
            for side, at in (("lower", found.lower_at), ("upper", found.upper_at))
            for name in names
        }
    return block | more


def estimates_at(study: Study, rows: Array) -> list[Block]:
    return [
        _block(study, prior, component, rows, name, bounds)
        for prior, component, fit in study.fits()
        for name, bounds in fit.estimates.items()
    ]


def intervals_at(study: Study, rows: Array) -> list[Block]:
    return [
        _block(study, prior, component, rows, kind, bounds, level=level)
        for prior, component, fit in study.fits()
        for kind, unions in fit.intervals.items()
        for level, bounds in zip(study.scenario.levels, unions, strict=True)
    ]


def probabilities_at(study: Study, listed: Array) -> list[Block]:
    blocks = []
    for (prior, name), bounds in study.answers.items():
        rows = study.rows_of(prior, listed)
        threshold = study.scenario.questions[name].threshold
        verdicts = verdict(bounds.lower[rows], bounds.upper[rows], threshold)
        blocks.append(
            _block(study, prior, "", rows, name, bounds, threshold=threshold or np.nan, verdict=verdicts)
        )
    return blocks


def log_evidence(study: Study) -> dict[str, Bounds]:
    return {
        prior: study.fit(prior).log_occam.shifted(study.sample.log_peak) for prior in study.scenario.priors
    }


def evidence_at(study: Study, rows: Array) -> list[Block]:
    bounds = study.get(log_evidence)
    return [_block(study, prior, "", rows, "log_marginal_likelihood", bounds[prior]) for prior in bounds]
