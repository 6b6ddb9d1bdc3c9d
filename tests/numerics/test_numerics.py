"""Distributions, roots and searches, against mpmath and closed forms."""

import mpmath
import numpy as np
import pytest
from scipy import stats

from luckreport.errors import SearchError
from luckreport.numerics import special
from luckreport.numerics.beta import Beta, beta_less
from luckreport.numerics.contrast import contrast_tail
from luckreport.numerics.counts import BetaBinomial, BetaNegativeBinomial, Binomial, NegativeBinomial, Poisson
from luckreport.numerics.events import Event
from luckreport.numerics.gamma import Gamma
from luckreport.numerics.maximise import ENDS, maximise, scan
from luckreport.numerics.normal import LogNormal, Normal, Student
from luckreport.numerics.roots import crossings, find_root, first_count, outermost_root
from luckreport.numerics.scales import ContrastScale

mp = mpmath.MPContext()
mp.dps = 50


@pytest.fixture(autouse=True)
def no_float_warnings():
    """The engine silences floating-point warnings at its entry points, which lie above this layer."""
    with np.errstate(all="ignore"):
        yield


def close(value, rel=1e-9):
    return pytest.approx(np.asarray(value, dtype=float), rel=rel, abs=0)


def beta_binomial(counts, n, a, b):
    a, b = mp.mpf(a), mp.mpf(b)
    return sum(mp.binomial(n, k) * mp.beta(a + k, b + n - k) for k in counts) / mp.beta(a, b)


def test_a_small_beta_binomial_tail_is_not_zero():
    exact = 1 - beta_binomial(range(4), 285, 1.24, 189075)
    assert BetaBinomial(285, 1.24, 189075).tail(3, True) == close(exact) == close(7.99e-12, 1e-3)


def test_a_shape_of_zero_is_a_point_mass():
    assert Beta(11, 0).tail(0.5, False) == 0
    assert Beta(0, 11).tail(1e-200, False) == 1
    assert Gamma(0, 2).quantile(0.99) == 0


def test_a_marginal_likelihood_survives_underflow():
    # The negative binomial's mass at 2 for r = 400 and p = 0.05, less the Poisson likelihood's peak.
    exact = mp.log(mp.binomial(401, 2) * mp.mpf(0.05) ** 400 * mp.mpf(0.95) ** 2) - mp.log(2 * mp.exp(-2))
    assert special.gamma_occam(400.0, 1.0, 2.0, 19.0) == close(exact)


def test_a_fractional_negative_binomial_shape_is_not_truncated():
    assert NegativeBinomial(1.6, np.log(9)).tail(3, True) == close(mp.betainc(4, 1.6, 0, 0.1, True))


def test_two_narrow_betas_are_compared():
    def density_times_cdf(x):
        return x**2.24 * (1 - x) ** 189357 / mp.beta(3.24, 189358) * stats.beta.cdf(float(x), 1.24, 189075)

    exact = mp.quad(density_times_cdf, [0, 1e-6, 1e-5, 1e-4, 1e-3], maxdegree=4)
    found = contrast_tail(
        lambda a: (Beta(a, 189358), Beta(a - 2, 189075)), ContrastScale.DIFFERENCE, 0.0, True, 3.24
    )
    assert found == close(exact, 1e-7) == close(0.856, 1e-3)
    assert beta_less(*np.array([[1.24], [189075], [3.24], [189358]])) == close([exact], 1e-7)


@pytest.mark.parametrize(("shape", "score"), [(2e5, -4.5), (1e9, -5), (1e9, -20), (1e9, -3)])
def test_the_lower_tail_of_a_large_gamma(shape, score):
    x = shape + score * shape**0.5
    ends = [x - step * shape**0.5 for step in (12, 4, 1, 0.3, 0)]
    peak = (shape - 1) * mp.log(x) - x
    area = mp.quad(lambda g: mp.exp((shape - 1) * mp.log(g) - g - peak), ends)
    exact = float(area * mp.exp(peak - mp.loggamma(shape)))
    law = Gamma(shape, 1.0)
    assert law.tail(x, False) == close(exact, 1e-8)
    assert law.tail(x, True) == close(1 - exact)
    assert law.quantile(exact) == close(x, 1e-12)


def test_betas_with_large_shapes():
    x = 0.5 - 2 * stats.beta.std(5e10, 5e10)
    assert Beta(5e10, 5e10).tail(x, False) == close(stats.norm.cdf(-2), 1e-7)
    p = np.array([1e-9, 0.025, 0.5])
    odds = stats.gamma.ppf(p, 1000) / 1e9
    assert Beta(1000, 1e9).quantile(p) == close(odds / (1 + odds), 3e-7)


@pytest.mark.parametrize("z", [-5000.0, -700.0, -30.0, 3.0, 8.0, 30.0, 700.0, 5000.0])
@pytest.mark.parametrize(("a", "b"), [(1e-3, 2e-3), (0.02, 3), (3, 0.02)])
def test_mass_closer_to_an_edge_than_a_double_can_say(a, b, z):
    small = mp.betainc(*((a, b) if z < 0 else (b, a)), 0, 1 / (1 + mp.exp(abs(z))), True)
    law = Beta(a, b)
    assert law.link_tail(z, z > 0) == close(small)
    assert law.link_tail(z, z < 0) == close(1 - small)
    if small > 1e-200:
        assert law.link_quantile(float(min(small, 1 - small)), (z > 0) == (small < 0.5)) == close(z, 1e-7)
    if z < 0 and a < 1:
        below = mp.gammainc(a, 0, mp.exp(z), regularized=True)
        for upper, tail in ((False, below), (True, 1 - below)):
            assert Gamma(a, 1.0).link_tail(z, upper) == close(tail)
        assert Gamma(a, 1.0).link_quantile(float(below), False) == close(z)


@pytest.mark.parametrize("power", [0.5, -0.5])
def test_the_ratio_of_two_powers_of_gammas(power):
    found = contrast_tail(
        lambda a: (Gamma(a, 3.0, power), Gamma(5, 1.0, power)), ContrastScale.RATIO, 2.0, power > 0, 2.0
    )
    assert found == close(stats.betaprime.sf((2 / 3) ** (1 / power), 2, 5))


def test_a_heavy_student_tail():
    x = float(Student(0.01, 1.0, 2.0).quantile(0.005, True))
    assert x > 1e160
    assert mp.betainc(0.005, 0.5, 0, 0.01 / (0.01 + (mp.mpf(x) / 2) ** 2), True) / 2 == pytest.approx(0.005)


@pytest.mark.parametrize(
    ("law", "reference"),
    [
        (Beta(2.5, 7), stats.beta(2.5, 7)),
        (Gamma(3.5, 2.0), stats.gamma(3.5, scale=2)),
        (Gamma(2.5, 2.0, -1), stats.invgamma(2.5, scale=2)),
        (Gamma(3.5, 2.0, -0.5), stats.gengamma(3.5, -2, scale=2)),
        (Normal(1.0, 2.0), stats.norm(1, 2)),
        (LogNormal(1.0, 0.7), stats.lognorm(0.7, scale=np.e)),
        (Student(2.5, 1.0, 2.0), stats.t(2.5, 1, 2)),
    ],
)
def test_continuous_laws(law, reference):
    x = reference.ppf([1e-9, 0.1, 0.6, 0.99])
    assert law.log_density(x) == close(reference.logpdf(x))
    assert (law.mean(), law.sd()) == close((reference.mean(), reference.std()))
    assert x[1] < law.centre() < x[3]
    far = reference.isf([1e-20, 1e-21])
    assert law.between(*far) == close(9e-21, 1e-7)
    if reference.support()[0] == 0:
        assert law.reciprocal_mean() == close(reference.expect(lambda x: 1 / x), 1e-7)


def test_moments_that_are_large_or_infinite():
    for a in (5e3, 2e4, 1e9):
        first, second = (mp.gamma(mp.mpf(a) - k) / mp.gamma(a) for k in (0.5, 1))
        assert Gamma(a, 1.0, -0.5).sd() == close(mp.sqrt(second - first**2), 1e-7)
    none = [Gamma(1, 1.0, -1).mean(), Gamma(1.9, 1.0, -1).sd(), Gamma(0.9, 1.0, -0.5).sd()]
    assert np.isposinf([*none, Student(1.9, 0.0, 1.0).sd(), Beta(0.9, 2).reciprocal_mean()]).all()


def test_a_range_keeps_its_digits_where_one_tail_is_negligible():
    assert Normal(0.0, 1.0).between(35.7, 35.8) == close(mp.ncdf(-35.7) - mp.ncdf(-35.8))


@pytest.mark.parametrize(
    ("a", "b", "ends"),
    [
        (1, 1, (0.05, 0.95)),
        (0.5, 0.7, (0, 1)),
        (1, 3, (0, 1 - 0.1 ** (1 / 3))),
        (3, 1, (0.1 ** (1 / 3), 1)),
        (0.5, 1, (0, 0.81)),
        (1, 0.5, (0.19, 1)),
        (1 + 2e-16, 1, (0.05, 0.95)),
    ],
)
def test_the_hdi_of_a_beta_without_a_peak(a, b, ends):
    assert Beta(a, b).hdi(0.9) == close(ends)
    assert Beta(a, b).has_split_hdi() == (ends == (0, 1))


def test_gamma_hdis_in_a_batch():
    shapes = np.tile([0.5, 1, 1.5, 40, 1e6], 80)
    for level in (0.9, np.linspace(0.5, 0.99, 400)):
        lower, upper = Gamma(shapes, 2.0).hdi(level)
        law = stats.gamma(shapes, scale=2)
        assert law.cdf(upper) - law.cdf(lower) == close(level + 0 * shapes)
        assert ((lower == 0) == (shapes <= 1)).all()


@pytest.mark.parametrize(
    ("law", "reference"),
    [
        (Binomial(300, 0.3), stats.binom(300, 0.3)),
        (Poisson(80.5), stats.poisson(80.5)),
        (NegativeBinomial(2.5, -3.0), stats.nbinom(2.5, 1 / (1 + np.exp(3)))),
        (BetaBinomial(200, 2.5, 4), stats.betabinom(200, 2.5, 4)),
        (BetaBinomial(1000, 8, 2), stats.betabinom(1000, 8, 2)),
        (BetaBinomial(3000, 3, 4), stats.betabinom(3000, 3, 4)),
        (BetaNegativeBinomial(3, 6.5, 90), stats.betanbinom(3, 6.5, 90)),
    ],
)
def test_count_laws(law, reference):
    masses = reference.pmf(np.arange(20_000))
    below = masses.cumsum()
    p = np.array([0.001, 0.3, 0.9, 0.9999])
    k = np.searchsorted(below, p)
    assert law.quantile(p).tolist() == law.quantile(1 - p, True).tolist() == k.tolist()
    assert law.mass(k) == close(masses[k])
    assert law.tail(k + 0.5, False) == close(below[k])
    assert law.tail(k, True) == close(1 - below[k], 1e-6)
    assert (law.tail(-1, False), law.tail(-1, True), law.mass(-1.0), law.tail(np.inf, False)) == (0, 1, 0, 1)
    assert k[0] < law.centre() < k[2]
    for width in (3, 70):
        assert law.probability(Event(k[1], k[1] + width, includes_upper=False)) == close(
            masses[k[1] : k[1] + width].sum()
        )
    assert law.probability(Event(2, 3, False, False)) == 0


def test_a_count_beyond_the_whole_numbers_of_a_double():
    assert NegativeBinomial(1.0, -200.0).quantile(0.5) == close(np.log(2) * np.exp(200))


def test_a_quantile_on_a_step():
    assert Binomial(2, 0.5).quantile(np.array([0.25, 0.75])).tolist() == [0, 1]
    assert Binomial(2, 0.5).quantile(np.array([0.25, 0.75]), True).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("event", "side", "counts"),
    [
        (Event(2), 1, (2, np.inf)),
        (Event(2, includes_lower=False), 1, (3, np.inf)),
        (Event(upper=2), -1, (-np.inf, 2)),
        (Event(upper=2, includes_upper=False), -1, (-np.inf, 1)),
        (Event(2, 5), 0, (2, 5)),
        (Event(1.5, 4.5), 0, (2, 4)),
        (Event(1.5, 4.5, False, False), 0, (2, 4)),
    ],
)
def test_events(event, side, counts):
    assert (event.side, event.counts()) == (side, counts)


@pytest.mark.parametrize("a", [1e-6, 0.7, 29.0, 31.0, 1001.0, 1e9])
@pytest.mark.parametrize("k", [1.0, 50.0, 1e9])
def test_log_gamma_arithmetic(a, k):
    a, k, big = np.float64(a), np.float64(k), mp.mpf(a) + k
    assert special.log_rising(a, k) == close(mp.loggamma(big) - mp.loggamma(a), 1e-12)
    assert special.digamma_gain(a, k) == close(mp.digamma(big) - mp.digamma(a), 1e-11)


def test_roots():
    targets = np.array([1e-6, 1.0, 1e9])
    assert find_root(lambda x, t: np.arcsinh(x**3 / t - 1), 1.0, targets) == close(np.cbrt(targets))
    assert find_root(lambda x: np.sign(x - np.pi), 0.0) == close(np.pi)
    assert first_count(lambda k, t: k >= t, -1.0, np.inf, np.array([0, 7.5, 1e15])).tolist() == [0, 8, 1e15]
    grid = np.linspace(0.5, 10.5, 6)[None]
    found = crossings(np.sin, grid)
    assert found.x == close(np.pi * np.arange(1, 4))
    assert (found.starts_true.tolist(), found.rising.tolist()) == ([True], [False, True, False])
    assert crossings(np.sin, grid - 0.5, whole=True).x.tolist() == [4, 7, 10]
    assert outermost_root(np.zeros(2), np.array([1, -1]), lambda _, x: np.minimum(x + 1, 3)).tolist() == [
        3,
        0,
    ]


def test_a_failed_search_is_an_error():
    with pytest.raises(SearchError):
        find_root(lambda x: x * np.nan, 1.0)
    with pytest.raises(SearchError):
        maximise(lambda _, x: np.log(x - 0.5), 1, [scan(4)])
    with pytest.raises(SearchError):
        outermost_root(np.zeros(1), 1, lambda _, x: x + 1)


@pytest.mark.parametrize("offset", [0, 1e3])
def test_peaks_are_found_anywhere(offset):
    places = np.concatenate([[0, 1e-4, 2e-3, 1 - 1e-4, 1], np.random.default_rng(0).random(5000)])
    best, (x,) = maximise(
        lambda rows, x: offset + 1 / (1 + 400 * (x - places[rows]) ** 2), len(places), [scan(6)]
    )
    assert best - offset == close(np.ones(len(places)), 1e-7)
    assert x == pytest.approx(places, abs=2e-5)


def test_the_highest_of_several_peaks_wins_though_the_scan_favours_another():
    def peaks(_, x):
        return np.maximum(1 - 20 * (x - 0.25) ** 2, 1.01 - 20 * (x - 0.69) ** 2)

    assert np.append(*maximise(peaks, 1, [scan(8)])) == close([1.01, 0.69], 1e-4)


def test_a_nested_search_follows_a_ridge():
    def ridge(_, end, x, y):
        return end + 1 - (x - 0.37) ** 2 - 1e3 * (y - x * x) ** 2

    assert np.append(*maximise(ridge, 1, [ENDS, scan(4), scan(4)])) == close([2, 1, 0.37, 0.37**2], 1e-3)


def test_the_edge_of_an_underflow_is_not_searched():
    calls = []

    def cliff(_, x, y):
        calls.append(1)
        return -Normal(100 * (x + y), 1.0).between(0, 1)

    assert maximise(cliff, 1, [scan(4), scan(4)]).value == 0
    assert len(calls) < 40


@pytest.mark.parametrize("power", [1.0, -1.0, -0.5])
def test_a_large_batch_of_gamma_hdis_holds_its_level_at_equal_densities(power):
    shape = np.geomspace(1.5, 3e4, 5000)
    lower, upper = (end ** (1 / power) for end in Gamma(shape, 1.0, power).hdi(0.9))
    np.testing.assert_allclose(
        np.abs(stats.gamma.cdf(upper, shape) - stats.gamma.cdf(lower, shape)), 0.9, rtol=1e-9
    )
    heights = [stats.gamma.logpdf(g, shape) + (1 - power) * np.log(g) for g in (lower, upper)]
    np.testing.assert_allclose(*heights, atol=1e-8)
