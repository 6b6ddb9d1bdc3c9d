"""A kind of posterior set that the package lacks, built as docs/architecture.md describes."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from luckreport.datasets.sample import NO_DATA
from luckreport.numerics.mixture import CountMixture, Mixture
from luckreport.posteriors import posterior_set
from luckreport.posteriors.regions import RegionSet
from luckreport.priors.region import PriorSet


@dataclass(frozen=True)
class RobustPriors(PriorSet):
    """Each beta prior of the regions, mixed with a flat one."""

    weight: float = 0.2


class RobustSet(RegionSet):
    def _parts(self, point):
        parts = [point, point._replace(n0=2.0, tau0=1.0)]
        weights = np.log([1 - self.prior.weight, self.prior.weight])
        return [
            weight + self.family.log_occam(part) for weight, part in zip(weights, parts, strict=True)
        ], parts

    def distribution(self, point):
        log_weights, parts = self._parts(point)
        return Mixture(log_weights, [self.family.posterior(part) for part in parts])

    def predictive(self, point, size):
        log_weights, parts = self._parts(point)
        return CountMixture(log_weights, [self.family.predictive(part, size) for part in parts])

    def log_occam_at(self, point):
        log_weights, _ = self._parts(point)
        return special.logsumexp(np.broadcast_arrays(*log_weights), axis=0)


@posterior_set.register
def _robust_set(prior: RobustPriors, family, sample=NO_DATA):
    return RobustSet(family, prior, sample)
