"""Which tables there are. A new one is a function from a study to blocks, and a line here."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from luckreport.analysis import (
    checks,
    contrasts,
    designs,
    distributions,
    groups,
    predictions,
    quantities,
    summaries,
    tipping,
    tipping_points,
    verdicts,
    what_if,
)
from luckreport.analysis.study import Block, Study
from luckreport.numerics.arrays import Array

Columns = dict[str, Array]


@dataclass(frozen=True)
class ByRow:
    """A table for the datasets and groups or, if `pooled`, for the grouped datasets as a whole."""

    blocks: Callable[[Study, Array], list[Block]]
    with_prior: bool
    pooled: bool = False

    def __call__(self, study: Study) -> list[Block]:
        if self.pooled:
            return (
                self.blocks(study, np.array([study.pooled[name] for name in study.groups]))
                if study.groups
                else []
            )
        return self.blocks(study, np.append(0, study.listed) if self.with_prior else study.listed)


_BY_ROW = {
    "bounds": ByRow(summaries.bounds_at, False),
    "conflict": ByRow(summaries.conflict_at, False),
    "estimates": ByRow(quantities.estimates_at, True),
    "intervals": ByRow(quantities.intervals_at, True),
    "probabilities": ByRow(quantities.probabilities_at, True),
    "evidence": ByRow(quantities.evidence_at, False),
    "bayes_factors": ByRow(summaries.bayes_factors_at, False),
}
TABLES: dict[str, Callable[[Study], list[Block]]] = {
    **_BY_ROW,
    **{f"pooled_{name}": replace(table, pooled=True) for name, table in _BY_ROW.items()},
    "homogeneity": checks.homogeneity_table,
    "contrasts": contrasts.contrasts,
    "tipping_points": tipping_points.tipping_points,
    "tipping": tipping.tipping,
    "borrowing": tipping.borrowing,
    "designs": designs.designs,
    "design_boundaries": designs.design_boundaries,
    "design_risks": designs.design_risks,
    "design_sizes": designs.design_sizes,
    "model_check": checks.model_check,
    "sequence": what_if.sequence,
    "response": what_if.response,
    "cdf": distributions.cdf,
    "density": distributions.density,
    "predictive": predictions.predictive,
    "predictive_check": checks.predictive_check,
    "contrast_cdf": contrasts.contrast_cdf,
}

_KEYS, _MEMBERS = "prior dataset group component", "lower_n0 lower_y0 upper_n0 upper_y0"
# These are written even when they have no rows, so that a script can rely on their being there.
_ALWAYS = {
    "probabilities": f"{_KEYS} stage quantity lower upper {_MEMBERS} threshold verdict",
    "bayes_factors": "prior against dataset group log_lower log_upper",
}


def columns(study: Study, name: str) -> Columns:
    """A table's blocks, one under another. Empty if the scenario has no such table."""
    with np.errstate(all="ignore"):
        table = TABLES[name]
        blocks = table(study) if isinstance(table, ByRow) else study.get(table)
    if not blocks:
        return {column: np.empty(0) for column in _ALWAYS.get(name, "").split()}
    lengths = [
        next((len(v) for v in block.values() if isinstance(v, np.ndarray) and v.ndim), 1) for block in blocks
    ]

    def column(key: str) -> Array:
        parts = [block.get(key) for block in blocks]
        first = np.asarray(next(part for part in parts if part is not None))
        numeric = first.dtype.kind in "fi"
        out, start = np.empty(sum(lengths), dtype=float if numeric else object), 0
        for part, length in zip(parts, lengths, strict=True):
            out[start : start + length] = (np.nan if numeric else "") if part is None else part
            start += length
        return out

    return {key: column(key) for key in dict.fromkeys(key for block in blocks for key in block)}


def complete(study: Study) -> None:
    """Compute what only the report shows, so that the later stages have no statistics left to do."""
    study.get(predictions.typical)
    study.get(groups.overviews)
    study.get(verdicts.shortfalls)
    for *_, fit in study.fits():
        _ = fit.split_hdi
