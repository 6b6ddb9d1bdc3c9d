"""One harness of identities for plain distributions and their mixtures, against SciPy."""

import numpy as np
import pytest
from scipy import integrate, stats

from luckreport.numerics.beta import Beta, MappedBeta
from luckreport.numerics.contrast import contrast_tail
from luckreport.numerics.counts import BetaBinomial, BetaNegativeBinomial, Binomial, NegativeBinomial, Poisson
from luckreport.numerics.events import Event
from luckreport.numerics.gamma import Gamma
from luckreport.numerics.links import LOG
from luckreport.numerics.mixture import ContinuousMixture, CountMixture, Mixture
from luckreport.numerics.normal import LogNormal, Normal, Student
from luckreport.numerics.scales import ContrastScale

# Each part beside SciPy's version of it.
PARAMETERS = {
    "beta": [(Beta(a, b), stats.beta(a, b)) for a, b in [(2.5, 17), (60, 30), (1.5, 9)]],
    "gamma": [(Gamma(a, s), stats.gamma(a, scale=s)) for a, s in [(3.5, 2), (400, 0.1)]],
    "inverse-gamma": [(Gamma(a, s, -1), stats.invgamma(a, scale=s)) for a, s in [(4.5, 2), (30, 90)]],
    "normal": [(Normal(m, s), stats.norm(m, s)) for m, s in [(1, 2), (-30, 0.1)]],
    "lognormal": [(LogNormal(m, s), stats.lognorm(s, scale=np.exp(m))) for m, s in [(1, 0.7), (3, 0.2)]],
    "student": [(Student(df, m, 2), stats.t(df, m, 2)) for df, m in [(4.5, 1), (30, 9)]],
}
MEASUREMENTS = {
    "lomax": [(MappedBeta(1, a, LOG, np.log(s)), stats.lomax(a, scale=s)) for a, s in [(0.8, 2), (9, 500)]],
}
COUNTS = {
    "binomial": [(Binomial(n, p), stats.binom(n, p)) for n, p in [(40, 0.1), (90, 0.7)]],
    "beta-binomial": [(BetaBinomial(50, a, b), stats.betabinom(50, a, b)) for a, b in [(2, 40), (0.5, 9)]],
    "poisson": [(Poisson(mean), stats.poisson(mean)) for mean in (2.5, 150)],
    "waiting": [
        (NegativeBinomial(2.5, 0.0), stats.nbinom(2.5, 0.5)),
        (BetaNegativeBinomial(3, 40, 20), stats.betanbinom(3, 40, 20)),
    ],
}


def cases(groups, mixture):
    """Each group's first part alone, then the mixture: ours, and a weighted sum over SciPy's parts."""
    for name, pairs in groups.items():
        parts, references = zip(*pairs, strict=True)
        weights = np.array([7.0, 2.0, 4.0])[: len(parts)]
        yield pytest.param(parts[0], averager([1.0], references[:1]), id=name)
        mixed = mixture(np.log(weights) - 2000, parts)
        yield pytest.param(mixed, averager(weights / weights.sum(), references), id=f"{name}-mixture")


def averager(weights, references):
    return lambda of: sum(w * of(reference) for w, reference in zip(weights, references, strict=True))


def close(value, rel=1e-9):
    return pytest.approx(np.asarray(value, dtype=float), rel=rel, abs=0)


@pytest.fixture(autouse=True)
def no_float_warnings():
    with np.errstate(all="ignore"):
        yield


@pytest.mark.parametrize(
    ("law", "average"), [*cases(PARAMETERS, Mixture), *cases(MEASUREMENTS, ContinuousMixture)]
)
def test_tails_quantiles_and_events(law, average):
    p = np.array([1e-30, 1e-9, 0.025, 0.3, 0.5, 0.9])
    below, above = law.quantile(p), law.quantile(p, True)
    assert average(lambda d: d.cdf(below)) == close(p, 1e-7)
    assert average(lambda d: d.sf(above)) == close(p, 1e-7)
    assert law.tail(below, False) == close(average(lambda d: d.cdf(below)))
    assert law.tail(above, True) == close(average(lambda d: d.sf(above)))
    assert law.probability(Event(above[1], above[0])) == close(1e-9, 1e-7)
    assert law.probability(Event(below[2], above[2])) == close(0.95)
    assert below[2] < law.centre() < above[2]
    assert law.link_quantile(0.0, np.array([False, True])).tolist() == [-np.inf, np.inf]


@pytest.mark.parametrize(("law", "average"), list(cases(PARAMETERS, Mixture)))
def test_densities_and_moments(law, average):
    x = law.quantile(np.array([1e-9, 0.1, 0.6, 0.99]))
    assert np.exp(law.log_density(x)) == close(average(lambda d: d.pdf(x)))
    mean = average(lambda d: d.mean())
    assert law.mean() == close(mean)
    assert law.sd() ** 2 == close(average(lambda d: d.var() + d.mean() ** 2) - mean**2)
    if law.quantile(0.0) == 0:
        assert law.reciprocal_mean() == close(average(lambda d: d.expect(lambda x: 1 / x)), 1e-7)
    else:
        assert np.isnan(law.reciprocal_mean())


@pytest.mark.parametrize(("law", "average"), list(cases(COUNTS, CountMixture)))
def test_counts_against_enumeration(law, average):
    k = np.arange(2000.0)
    masses = average(lambda d: d.pmf(k))
    at_most, more = masses.cumsum(), np.append(masses[:0:-1].cumsum()[::-1], 0)
    assert law.mass(k[:40]) == close(masses[:40])
    assert law.tail(k[:40], False) == close(at_most[:40])
    assert law.tail(k[:40], True) == close(more[:40])
    for first, last in [(0, 3), (35, 38), (30, 110)]:
        assert law.probability(Event(first, last)) == close(masses[first : last + 1].sum())
    p = np.array([1e-25, 1e-6, 0.025, 0.5, 0.9])
    assert law.quantile(p).tolist() == [np.argmax(at_most >= each) for each in p]
    assert law.quantile(p, True).tolist() == [np.argmax(more <= each) for each in p]


def test_weights_and_parameters_broadcast():
    weight, shape = np.array([[0.0], [0.3], [1.0]]), np.array([2.0, 50.0])
    law = Mixture([np.log(weight), np.log1p(-weight)], [Beta(shape, 5), Beta(1, 1)])
    p = np.array([1e-12, 0.4])[:, None, None]
    x = law.quantile(p)
    assert weight * stats.beta.cdf(x, shape, 5) + (1 - weight) * x == close(np.broadcast_to(p, (2, 3, 2)))
    assert law.centre() == close([[0.5, 0.5], [0.5, 0.5], shape / (shape + 5)])
    counts = CountMixture([np.log(weight), np.log1p(-weight)], [Poisson(shape), Binomial(9, 0.4)])
    assert counts.quantile(0.6)[[0, 2]].tolist() == [[4, 4], stats.poisson.ppf(0.6, shape).tolist()]
    assert counts.largest().ravel().tolist() == [9, np.inf, np.inf]


def test_an_infinite_moment_counts_unless_its_weight_is_zero():
    law = Mixture([0.0, np.array([-np.inf, -5000.0, 0.0])], [Gamma(4, 6.0, -1), Gamma(0.5, 1.0, -1)])
    assert law.mean() == close([2, np.inf, np.inf])
    assert law.sd() == close([2**0.5, np.inf, np.inf])


def test_a_part_without_weight_may_be_improper():
    law = Mixture([0.0, -np.inf], [Normal(1, 2), Normal(np.nan, np.inf)])
    expected = [stats.norm.ppf(0.1, 1, 2), 0.5, stats.norm.logpdf(0, 1, 2), 2]
    assert [law.quantile(0.1), law.tail(1, True), law.log_density(0.0), law.sd()] == close(expected)


def test_a_gap_between_modes_keeps_its_digits():
    law = Mixture([0.0, 0.0], [Normal(-20, 1), Normal(20, 1)])
    assert law.probability(Event(-1, 1)) == close(stats.norm.sf(19) - stats.norm.sf(21))


@pytest.mark.parametrize("vague", [1e-3, 0.0])
def test_quantiles_beside_a_part_at_the_edge_of_the_support(vague):
    law = Mixture(np.log([0.2, 0.8]), [Beta(vague, 3), Beta(30, 70)])
    p = np.array([1e-200, 0.1, 0.25, 0.9])
    z = law.link_quantile(p, False)
    assert z[1] < -600
    assert law.link_tail(z, False) == close(p)


def test_quantiles_in_a_narrow_part_beside_a_slight_wide_one():
    law = Mixture([0.0, -25.0], [Normal(500, 0.01), Normal(0, 1e4)])
    p = np.array([0.2, 0.4])
    assert stats.norm.cdf(law.quantile(p), 500, 0.01) == close(p, 1e-8)


def test_parts_must_share_a_support():
    with pytest.raises(ValueError, match="one support"):
        Mixture([0.0, 0.0], [Beta(1, 1), Gamma(1, 1.0)])


@pytest.mark.parametrize(("ratio", "x"), [(False, 0.1), (True, 1.5)])
def test_a_contrast_of_two_mixtures(ratio, x):
    first, second = [(40, 60), (2, 2)], [(30, 270), (140, 60)]

    def laws(weight):
        log_weights = [np.log(weight), np.log1p(-weight)]
        return tuple(Mixture(log_weights, [Beta(*shapes) for shapes in arm]) for arm in (first, second))

    def exceeds(a, b):
        def integrand(y):
            return stats.beta.pdf(y, *b) * stats.beta.sf(y * x if ratio else y + x, *a)

        return integrate.quad(integrand, 0, 1, points=[0.1, 2 / 3, 0.9])[0]

    pairs = np.array([[exceeds(a, b) for b in second] for a in first])
    weights = np.array([0.0, 0.8, 1.0])
    expected = [np.array([w, 1 - w]) @ pairs @ [w, 1 - w] for w in weights]
    assert contrast_tail(
        laws, ContrastScale.RATIO if ratio else ContrastScale.DIFFERENCE, x, True, weights
    ) == pytest.approx(expected, abs=1e-7)


def test_a_contrast_of_a_mixture_of_normals_is_exact_far_out():
    def laws(mean):
        return Normal(mean, 1), Mixture(np.log([0.9, 0.1]), [Normal(0, 0.01), Normal(3, 2)])

    exact = np.array([0.9, 0.1]) @ stats.norm.sf(30, [1, -2], np.hypot(1, [0.01, 2]))
    assert contrast_tail(laws, ContrastScale.DIFFERENCE, 30.0, True, 1.0) == close(exact)
