"""Sets of posteriors, behind one interface. A new kind is a file here and one `register` line."""

from functools import singledispatch
from typing import Any

from luckreport.datasets.sample import NO_DATA, Sample
from luckreport.families import BaseFamily, ConjugateFamily, Family
from luckreport.families.categorical import Categorical
from luckreport.families.lifetimes import RecordedLifetimes
from luckreport.families.normal_unknown_sd import NormalUnknownSd
from luckreport.posteriors.base import JointPosteriorSet, PosteriorSet
from luckreport.posteriors.conjugate import ConjugateSet, NormalInverseGammaSet
from luckreport.posteriors.dirichlet import DirichletSet
from luckreport.posteriors.lifetimes import LifetimeSet
from luckreport.posteriors.mixture import MixtureSet
from luckreport.posteriors.robust import RobustSet
from luckreport.posteriors.tabulated import TabulatedSet
from luckreport.priors.density import DensityPriors
from luckreport.priors.mixture import MixturePrior
from luckreport.priors.robust import RobustPriors
from luckreport.priors.sets import PriorSet

__all__ = ["ConjugateSet", "JointPosteriorSet", "PosteriorSet", "conjugate_set", "posterior_set"]


@singledispatch
def posterior_set(prior: PriorSet, family: BaseFamily, sample: Sample = NO_DATA) -> JointPosteriorSet[Any]:
    """What the data make of a set of priors. Another kind of prior registers its own class of posteriors."""
    return _of_conjugate_priors(family, prior, sample)


@posterior_set.register
def _of_mixture(prior: MixturePrior, family: ConjugateFamily, sample: Sample = NO_DATA) -> MixtureSet:
    return MixtureSet(family, prior, sample)


@posterior_set.register
def _of_densities(prior: DensityPriors, family: Family, sample: Sample = NO_DATA) -> TabulatedSet:
    return TabulatedSet(family, prior, sample)


@posterior_set.register
def _of_robust_priors(prior: RobustPriors, family: ConjugateFamily, sample: Sample = NO_DATA) -> RobustSet:
    return RobustSet(family, prior, sample, updated=posterior_set)


def conjugate_set(family: ConjugateFamily, prior: PriorSet, sample: Sample = NO_DATA) -> ConjugateSet:
    """For code that relies on conjugacy."""
    posteriors = posterior_set(prior, family, sample)
    if not isinstance(posteriors, ConjugateSet):
        raise TypeError(f"A {type(posteriors).__name__} is not a set of conjugate posteriors.")
    return posteriors


@singledispatch
def _of_conjugate_priors(family: BaseFamily, prior: PriorSet, sample: Sample) -> JointPosteriorSet[Any]:
    raise TypeError(f"The {family.name} family has no conjugate priors.")


_of_conjugate_priors.register(ConjugateFamily, ConjugateSet)
_of_conjugate_priors.register(NormalUnknownSd, NormalInverseGammaSet)
_of_conjugate_priors.register(RecordedLifetimes, LifetimeSet)
_of_conjugate_priors.register(Categorical, DirichletSet)
