"""Which tables a scenario of components has. The usual ones are its batches', under the components' keys."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from luckreport.analysis import evidence, quantities, summaries, weights
from luckreport.analysis.plant import components, systems
from luckreport.analysis.plant.study import Batch, PlantStudy
from luckreport.analysis.study import Study
from luckreport.numerics.arrays import Array


@dataclass(frozen=True)
class Usual:
    records: Callable[[Study, Array], Iterable[Any]]
    with_prior: bool = False

    def __call__(self, study: PlantStudy) -> list[Any]:
        return [record for batch in study.batches for record in self._of(batch)]

    def _of(self, batch: Batch) -> list[Any]:
        records = []
        if self.with_prior:
            keys = batch.keys(batch.distinct_priors, after_data=False)
            found = self.records(batch.study, batch.before[batch.distinct_priors])
            records += [record._replace(keys=keys, stage="prior") for record in found]
        if len(chosen := np.flatnonzero(batch.has_data)):
            keys = batch.keys(chosen, after_data=True)
            records += [
                record._replace(keys=keys) for record in self.records(batch.study, batch.after[chosen])
            ]
        return records


def _estimates(study: PlantStudy) -> list[Any]:
    records = Usual(quantities.estimates_at, with_prior=True)(study)
    for batch in study.batches:
        keys: Any = batch.keys(batch.distinct_priors, after_data=False)
        ess = batch.ess
        records.append(
            quantities.QuantityRows(keys, "prior", "ess", ess.lower, ess.upper, quantities.attained_at(ess))
        )
    return records


def _bayes_factors(study: PlantStudy) -> list[evidence.BayesFactorRows]:
    """Where a group is under several priors: each against the first."""
    every, primary, pairs = study.scenario.components, dict[tuple[str, str], int](), []
    for place, own in enumerate(every):
        if own.sample and (first := primary.setdefault((own.dataset, own.group), place)) != place:
            pairs.append((place, first))
    if not pairs:
        return []
    logs = study.gathered([batch.log_occam().ends[:, batch.after] for batch in study.batches])
    prior, dataset, group = np.array([(own.prior_name, own.dataset, own.group) for own in every], object).T
    rows, against = np.transpose(pairs)
    lower, upper = logs[:, rows] - logs[::-1, against]
    return [evidence.BayesFactorRows(prior[rows], prior[against], dataset[rows], group[rows], lower, upper)]


PLANT_TABLES: dict[str, Callable[[PlantStudy], Sequence[Any]]] = {
    "components": components.components,
    "systems": systems.systems,
    "system_curves": systems.system_curves,
    "system_drivers": systems.system_drivers,
    "bounds": Usual(summaries.bounds_at),
    "conflict": Usual(summaries.conflict_at),
    "estimates": _estimates,
    "intervals": Usual(quantities.intervals_at, with_prior=True),
    "probabilities": Usual(quantities.probabilities_at, with_prior=True),
    "quantiles": Usual(quantities.quantiles_at, with_prior=True),
    "evidence": Usual(evidence.evidence_at),
    "bayes_factors": _bayes_factors,
    "weights": Usual(weights.weights_at),
    "trend": components.trends,
}
