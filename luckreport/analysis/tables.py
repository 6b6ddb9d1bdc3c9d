"""Which tables there are. A new one is a function from a study to records, and a line here."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from luckreport import progress
from luckreport.analysis import (
    checks,
    contrasts,
    demonstration,
    design_tables,
    distributions,
    earlier_studies,
    evidence,
    groups,
    overall,
    predictions,
    quantities,
    reliability,
    shapes,
    summaries,
    tipping,
    tipping_points,
    trends,
    verdicts,
    weights,
    what_if,
)
from luckreport.analysis.plant import notable
from luckreport.analysis.plant.study import PlantStudy
from luckreport.analysis.plant.tables import PLANT_TABLES
from luckreport.analysis.records import TableColumns, column_names, stacked
from luckreport.analysis.study import Study
from luckreport.numerics import threads
from luckreport.numerics.arrays import Array
from luckreport.scenario.items import Scenario
from luckreport.scenario.plant import Plant
from luckreport.scenario.rows import BEFORE_DATA

AnyStudy = Study | PlantStudy
Records = Iterable[tuple[object, ...]]


@dataclass(frozen=True)
class ByRow:
    """A table for the datasets and groups or, if `pooled`, for the grouped datasets as a whole.

    With many groups it is larger than all else, so its records are made one at a time and are not kept.
    """

    records: Callable[[Study, Array], Records]
    with_prior: bool = False
    pooled: bool = False

    def __call__(self, study: Study) -> Records:
        rows = study.rows
        if self.pooled:
            pools = [rows.pooled[name] for name in rows.groups]
            return self.records(study, np.array(pools)) if pools else []
        return self.records(study, np.append(BEFORE_DATA, rows.listed) if self.with_prior else rows.listed)


_BY_ROW = {
    "bounds": ByRow(summaries.bounds_at),
    "conflict": ByRow(summaries.conflict_at),
    "estimates": ByRow(quantities.estimates_at, with_prior=True),
    "intervals": ByRow(quantities.intervals_at, with_prior=True),
    "probabilities": ByRow(quantities.probabilities_at, with_prior=True),
    "quantiles": ByRow(quantities.quantiles_at, with_prior=True),
    "evidence": ByRow(evidence.evidence_at),
    "bayes_factors": ByRow(evidence.bayes_factors_at),
    "weights": ByRow(weights.weights_at),
}
TABLES: dict[str, Callable[[Study], Records]] = {
    **_BY_ROW,
    **{f"pooled_{name}": replace(table, pooled=True) for name, table in _BY_ROW.items()},
    "homogeneity": checks.homogeneity_table,
    "studies": earlier_studies.studies,
    "heterogeneity": earlier_studies.heterogeneity,
    "mixtures": earlier_studies.mixtures,
    "contrasts": contrasts.contrasts,
    "tipping_points": tipping_points.tipping_points,
    "tipping": tipping.tipping,
    "borrowing": tipping.borrowing,
    "weighting": tipping.weighting,
    "designs": design_tables.designs,
    "design_boundaries": design_tables.design_boundaries,
    "design_risks": design_tables.design_risks,
    "design_sizes": design_tables.design_sizes,
    "design_looks": design_tables.design_looks,
    "design_curves": design_tables.design_curves,
    "design_power": design_tables.design_power,
    "assurance": design_tables.assurance,
    "demonstration": demonstration.demonstration,
    "trend": trends.trends,
    "reliability": reliability.reliability,
    "probability_plot": reliability.probability_plot,
    "shape": shapes.shape_table,
    "shape_density": shapes.shape_density,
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
    "bounds": f"{_KEYS} n tau",
    "probabilities": f"{_KEYS} stage quantity lower upper {_MEMBERS} threshold verdict",
    "bayes_factors": "prior against dataset group log_lower log_upper",
}


def study_of(scenario: Scenario | Plant) -> AnyStudy:
    return PlantStudy(scenario) if isinstance(scenario, Plant) else Study(scenario)


def table_names(study: AnyStudy) -> list[str]:
    """Those that a scenario of this kind may have."""
    return list(PLANT_TABLES if isinstance(study, PlantStudy) else TABLES)


def records_of(study: AnyStudy, name: str) -> Records:
    if isinstance(study, PlantStudy):
        return study.get(PLANT_TABLES[name])
    table = TABLES[name]
    return table(study) if isinstance(table, ByRow) else study.get(table)


@contextmanager
def at_work(study: AnyStudy, step: str) -> Iterator[None]:
    with np.errstate(all="ignore"), progress.watched(study.scenario.id), progress.step(step):
        yield


def header(study: AnyStudy, name: str) -> list[str]:
    """Empty if the scenario has no such table. This computes all that the table holds."""
    with at_work(study, f"table {name}"):
        return column_names(records_of(study, name)) or _ALWAYS.get(name, "").split()


def columns(study: AnyStudy, name: str) -> TableColumns:
    """Empty if the scenario has no such table."""
    with at_work(study, f"table {name}"):
        table = stacked(records_of(study, name))
    return table or {column: np.empty(0) for column in _ALWAYS.get(name, "").split()}


def compute_by_row(study: AnyStudy, cores: int) -> None:
    """Compute the tables that grow with the groups, on several cores where that is safe.

    Priors that are not built of conjugate ones keep their recent results, which threads must not share.
    """
    if cores > 1 and isinstance(study, Study) and all(fit.conjugate_plane for *_, fit in study.fits()):
        with threads.allowed(cores):
            for name in _BY_ROW:
                header(study, name)


def complete(study: AnyStudy) -> None:
    """Compute what only the report shows, so that the later stages have no statistics left to do."""
    if isinstance(study, PlantStudy):
        study.get(notable.examples)
        return
    for compute in (
        predictions.typical,
        groups.overviews,
        groups.lookalikes,
        earlier_studies.overclaims,
        earlier_studies.distinct,
        verdicts.shortfalls,
        overall.hulls,
        reliability.best_lines,
        contrasts.reversed_groups,
    ):
        study.get(compute)
    for *_, fit in study.fits():
        _ = fit.split_hdi
