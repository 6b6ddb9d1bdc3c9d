"""The bounds had the sample mean been different, and as the observations arrive."""

import numpy as np

from luckreport.analysis.axes import y_range
from luckreport.analysis.study import Block, Study
from luckreport.datasets.sample import Sample, grow
from luckreport.inference.model import Model
from luckreport.numerics.arrays import array


def _curves(study: Study, component: str, samples: dict[int, Sample]) -> list[Block]:
    """One block per prior and row, from a run of samples for each row."""
    blocks = []
    for prior in study.scenario.priors:
        own = {row: sample for row, sample in samples.items() if prior in study.priors_of(row)}
        if not own:
            continue
        joined = Sample.join(list(own.values()))
        cuts = np.cumsum([len(sample.n) for sample in own.values()])[:-1]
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
        for row, part in zip(own, np.split(array(list(columns.values())), cuts, axis=1), strict=True):
            blocks.append(study.keys(prior, row, component) | dict(zip(columns, part, strict=True)))
    return blocks


def response(study: Study) -> list[Block]:
    blocks, priors = [], list(study.scenario.priors)
    rows = np.array(study.leading, dtype=int)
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


def _path(study: Study, row: int) -> Sample:
    """From no data to all of a row's."""
    whole = study.sample.take([row])
    if study.group[row]:
        steps = grow(whole, study.family.whole_n)
    else:
        steps = study.scenario.datasets[study.dataset[row]].path
    path = Sample.join([study.sample.take([0]), steps])
    # Jeffreys' prior depends on the censoring, and must not change along the way.
    return path._replace(timed=np.repeat(whole.timed, len(path.n)))


def sequence(study: Study) -> list[Block]:
    blocks, paths = [], {row: _path(study, row) for row in study.leading}
    for component in study.components:
        categories = study.categories_of(component)
        blocks += _curves(study, component, {row: path.marginal(categories) for row, path in paths.items()})
    return blocks


def clock(study: Study) -> str:
    """The column along which a sequence runs. A censored row adds to τ and leaves n standing."""
    return "tau" if study.sample.timed.any() else "n"
