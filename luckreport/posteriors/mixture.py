"""The posterior under a mixture of conjugate priors: each part is updated, and weighted by its evidence."""

from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from luckreport.families import ConjugateFamily
from luckreport.families.base import State
from luckreport.numerics.arrays import Array, array
from luckreport.numerics.distribution import Distribution
from luckreport.numerics.mixture import Mixture, mixed
from luckreport.posteriors.base import PosteriorSet
from luckreport.posteriors.coordinates import BoxPatch
from luckreport.priors.mixture import MixturePrior
from luckreport.search.bounds import Member
from luckreport.search.space import Batch


@dataclass(frozen=True)
class MixtureSet(PosteriorSet[State]):
    """It has one member, so a point holds only the data."""

    family: ConjugateFamily
    prior: MixturePrior

    def patches(self, batch: Batch) -> list[BoxPatch[State]]:
        return [BoxPatch({}, self.sample, batch, partial(State, 0.0, 0.0))]

    def point_of(self, member: Member) -> State:
        data = self.sample.without_prior()
        return data._replace(n=data.n + np.zeros(member.n0.shape))  # a point has the shape of its member

    def conjugate_parts(self, point: State) -> list[State]:
        return [point._replace(n0=part.n0, tau0=part.tau0, sd0=part.sd0) for part in self.prior.parts]

    def _log_weights(self, point: State) -> list[Array]:
        """After the update, and not normalised."""
        weighted = zip(self.prior.weights, self.conjugate_parts(point), strict=True)
        return [np.log(weight) + self.family.log_occam(part) for weight, part in weighted]

    def distribution(self, point: State) -> Mixture:
        return Mixture(
            self._log_weights(point), [self.family.posterior(part) for part in self.conjugate_parts(point)]
        )

    def predictive(self, point: State, size: float) -> Distribution:
        parts = [self.family.predictive(part, size) for part in self.conjugate_parts(point)]
        return mixed(self._log_weights(point), parts)

    def log_occam_at(self, point: State) -> Array:
        return reduce(np.logaddexp, self._log_weights(point))

    def prior_tail(self, point: State, upper: bool) -> Array:
        weighted = zip(self.prior.weights, self.conjugate_parts(point), strict=True)
        return array(sum(weight * self.family.prior_tail(part, upper) for weight, part in weighted))

    def ess_of_parts(self, point: State) -> Array:
        weighted = zip(self.prior.weights, self.conjugate_parts(point), strict=True)
        return array(sum(weight * self.family.ess(part) for weight, part in weighted))
