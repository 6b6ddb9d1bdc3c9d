"""The bounds had the sample mean been different, and as the observations arrive."""

import numpy as np

from luckreport.analysis.axes import y_range
from luckreport.analysis.study import Block, Study
from luckreport.datasets.sample import Sample
from luckreport.inference.model import Model
from luckreport.numerics.arrays import array


def _curves(study: Study, component: str, samples: dict[int, Sample]) -> list[Block]:
    """One block per prior and row, from a run of samples for each row."""
    if not samples:
        return []
    blocks, joined = [], Sample.join(list(samples.values()))
    cuts = np.cumsum([len(sample.n) for sample in samples.values()])[:-1]
    for prior in study.scenario.priors:
        model = Model(study.family, study.fit(prior, component).prior, joined)
        y, mean, hdi = model.y(), model.mean(), model.hdi(study.scenario.levels[0])
        columns = {
            "n": joined.n,
            "tau": joined.tau,
            "sample_mean": joined.mean,
            "yn_lower": y.lower,
            "yn_upper": y.upper,
            "delta_y": y.upper - y.lower,
            "mean_lower": mean.lower,
            "mean_upper": mean.upper,
            "hdi_lower": hdi.lower,
            "hdi_upper": hdi.upper,
        }
        for row, part in zip(samples, np.split(array(list(columns.values())), cuts, axis=1), strict=True):
            blocks.append(study.keys(prior, row, component) | dict(zip(columns, part, strict=True)))
    return blocks


def response(study: Study) -> list[Block]:
    blocks, priors = [], list(study.scenario.priors)
    rows = array(list(study.pooled.values())).astype(int)
    rows = rows[study.sample.n[rows] > 0]
    for component in study.components if len(rows) else []:
        fits = [study.fit(prior, component) for prior in priors]
        kinks = [end for fit in fits[:8] for end in fit.prior.y0]
        grid, samples = np.linspace(*y_range(study, priors, rows, component), 25), {}
        for row in rows:
            seen = fits[0].sample.take(row)
            means = np.union1d(grid, [*(end for end in kinks if grid[0] < end < grid[-1]), seen.mean])
            samples[int(row)] = Sample(*np.broadcast_arrays(*seen._replace(tau=seen.n * means)))
        blocks += _curves(study, component, samples)
    return blocks


def sequence(study: Study) -> list[Block]:
    blocks = []
    for component in study.components:
        categories, start = study.categories_of(component), study.sample.take([0])
        paths = {
            study.pooled[name]: Sample.join([start, data.path])
            for name, data in study.scenario.datasets.items()
        }
        blocks += _curves(study, component, {row: path.marginal(categories) for row, path in paths.items()})
    return blocks


def clock(study: Study) -> str:
    """The column along which a sequence runs. A censored row adds to τ and leaves n standing."""
    return "tau" if study.sample.timed.any() else "n"
