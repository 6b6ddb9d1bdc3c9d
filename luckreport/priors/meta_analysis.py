"""The meta-analytic-predictive prior: what earlier studies, which may differ, say of a new one."""

import math
from dataclasses import dataclass

import numpy as np

from luckreport import limits
from luckreport.datasets.spec import DatasetSpec
from luckreport.datasets.studies import Studies, read_studies, rows_are_studies
from luckreport.errors import InputError, faults_under
from luckreport.families import Family
from luckreport.fields import PositiveRange, Span
from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.likelihoods import Likelihood, NormalLikelihood
from luckreport.numerics.random_effects import RandomEffects
from luckreport.numerics.tabulated import Densities
from luckreport.priors.density import DensityPriors, with_likelihood
from luckreport.priors.form import Context, Form
from luckreport.priors.named import NormalSpec
from luckreport.priors.sets import PriorSet


@dataclass(frozen=True, kw_only=True)
class MetaAnalyticPriors(DensityPriors):
    """The spread is the scale of the half-normal prior of τ, the sd between studies."""

    model: RandomEffects
    centre: NormalSpec | None

    def width(self, spread: Values) -> Values:
        return spread

    def densities(self, location: Array, spread: Array) -> Densities:
        return self.model.densities(spread)


class MetaAnalysisSpec(DatasetSpec):
    """A dataset with a row for each study, or with `by` to name them."""

    heterogeneity: PositiveRange | None = None
    """The scale of the half-normal prior of the sd between studies: 1 by default, and sd/2 for normal."""
    centre: NormalSpec | None = None
    """The prior of the studies' mean, on the logit, log or natural scale. By default it is flat."""


class MetaAnalysisForm(Form):
    """The predictive distribution of a new study's parameter, under normal random effects."""

    keys = ("meta_analysis",)

    meta_analysis: MetaAnalysisSpec

    def histories(self) -> list[DatasetSpec]:
        return [self.meta_analysis]

    def shape(self, context: Context) -> PriorSet:
        family = with_likelihood(context.family, "meta_analysis")
        with faults_under("meta_analysis"):
            studies = self._studies(family, context)
            likelihood = family.likelihood(studies.sample.n, studies.sample.tau)
            scales, centre = self._scales(family, likelihood), self._centre(family, likelihood)
            model = RandomEffects(likelihood, centre, scales)
        return MetaAnalyticPriors(
            (),
            remark=studies.remark,
            studies=studies,
            spread=scales,
            spread_name="heterogeneity",
            model=model,
            centre=self.meta_analysis.centre,
        )

    def _studies(self, family: Family, context: Context) -> Studies:
        spec = self.meta_analysis
        if spec.by is None and not rows_are_studies(spec):
            raise InputError("These rows are observations, not studies. Add by, to name the study of each.")
        studies = read_studies(spec, family, context.folder)
        if not studies or len(studies.names) > limits.STUDIES:
            raise InputError(f"There are too many studies; the limit is {limits.STUDIES:,}.")
        if len(studies.names) < 2:
            raise InputError(
                f"Found {'a single' if studies.names else 'no'} study with data, but a meta-analysis needs "
                "two studies or more to learn how they differ. For one, use historical with robust."
            )
        return studies

    def _scales(self, family: Family, likelihood: Likelihood) -> Span:
        if (scales := self.meta_analysis.heterogeneity) is None:
            default = family.default_heterogeneity()
            return Span(default, default)
        if scales.upper > (limit := limits.HETEROGENEITY * likelihood.bend):
            raise InputError(
                f"Found {scales}, but the limit is {limit:g}. This is a spread on the log or logit scale, "
                "where 1 is already very large.",
                "heterogeneity",
            )
        if scales.upper > limits.HETEROGENEITY_RATIO * scales.lower:
            raise InputError(
                f"Found {scales}, but the ratio of its ends is limited to {limits.HETEROGENEITY_RATIO:,}.",
                "heterogeneity",
            )
        return scales

    def _centre(self, family: Family, likelihood: Likelihood) -> NormalLikelihood:
        if centre := self.meta_analysis.centre:
            if math.isfinite(likelihood.bend) and abs(centre.mean) > 300:
                raise InputError(
                    f"Found {centre.mean:g}, but this is on the log or logit scale.", "centre", "mean"
                )
            return NormalLikelihood(array(centre.mean), array(centre.sd**-2))
        if not all(np.any(likelihood.decay(upper)) for upper in (False, True)):
            raise InputError(
                "The studies have no events, or nothing but events, so they bound the "
                f"{family.parameter.words} on one side only. Add centre: {{mean: ..., sd: ...}}, a prior for "
                "their mean on the log or logit scale."
            )
        return NormalLikelihood(array(0.0), array(0.0))
