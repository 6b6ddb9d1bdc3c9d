"""The ways to state a set of priors."""

import re
from itertools import combinations, product

import numpy as np
import pytest
from scipy import optimize, special, stats

import luckreport
from luckreport import LuckError
from validation.textbook import BY_NAME, TEXTBOOKS

STATEMENTS = ("mean", "sd", "5%", "median", "95%")
KNOWN = {"normal": {"sd": 2}, "weibull": {"shape": 3}}


def analysed(family, prior, data=None, **keys):
    scenario = {"family": family, "known": KNOWN.get(family, {}), "priors": {"p": prior}, **keys}
    return luckreport.analyse(scenario | ({"datasets": {"d": data}} if data else {}))


def stated(family, prior, **keys):
    return analysed(family, prior, **keys)._study.scenario.priors["p"]


def box(prior):
    return [*prior.n0, *prior.y0]


def statement(law, key):
    shares = {"5%": 0.05, "median": 0.5, "95%": 0.95}
    return float(law.ppf(shares[key]) if key in shares else law.mean() if key == "mean" else law.std())


def elicited(book, statements):
    """The prior, and its law."""
    prior = stated(prior={"elicit": statements}, **book.keys)
    (region,) = prior.regions
    return prior, book.conjugate(region.n0.lower, region.knots[0] * region.parameters[0])


def check_round_trip(book, n0, y0, keys):
    wanted = {key: statement(book.conjugate(n0, n0 * y0), key) for key in keys}
    law = elicited(book, wanted)[1]
    assert {key: statement(law, key) for key in keys} == pytest.approx(wanted, rel=1e-7, abs=0)


@pytest.mark.parametrize("book", TEXTBOOKS, ids=str)
@pytest.mark.slow
def test_every_pair_of_statements_is_met(book):
    for keys in combinations(STATEMENTS, 2):
        if keys != ("mean", "median") or str(book) not in ("normal-mean", "lognormal-mu"):
            check_round_trip(book, 7.0, book.y, keys)


@pytest.mark.parametrize(
    "keys", [("mean", "sd"), ("5%", "95%"), ("median", "sd"), ("mean", "95%")], ids="+".join
)
@pytest.mark.parametrize(
    ("name", "n0", "y0"),
    [
        ("normal-mean", 1e-24, 3e12),
        ("normal-mean", 1e24, -3e-12),
        ("normal-mean", 4, 1e6),
        ("poisson-rate", 2e12, 1e-12),
        ("poisson-rate", 2e-12, 1e12),
        ("poisson-rate", 1e11, 3),
        ("poisson-rate", 0.01, 3),
        ("exponential-mean", 1.02, 1e12),
        ("exponential-rate", -0.5, -1e12),
        ("lognormal-median", 0.5, -27),
        ("binomial-probability", 2e12, 1e-12),
        ("binomial-probability", 1e11, 0.4),
        ("binomial-probability", 3e6, 1 - 1e-6),
    ],
)
def test_elicitation_at_extreme_scales_and_shapes(name, n0, y0, keys):
    check_round_trip(BY_NAME[name], n0, y0, keys)


def test_elicitation_with_heavy_tails():
    check_round_trip(BY_NAME["exponential-mean"], 0.01, 3, ("mean", "median"))
    check_round_trip(BY_NAME["binomial-probability"], 0.01, 0.4, ("median", "sd"))


def test_of_two_solutions_the_larger_shape_is_used():
    prior, law = elicited(BY_NAME["poisson-rate"], {"mean": 1, "95%": 4})
    roots = [
        optimize.brentq(lambda a: stats.gamma.ppf(0.95, a) / a - 4, *ends) for ends in ((1e-3, 0.1), (0.1, 9))
    ]
    assert law.args[0] == pytest.approx(max(roots))
    assert "Two priors" in prior.remark
    assert not elicited(BY_NAME["poisson-rate"], {"mean": 1, "sd": 4})[0].remark


def test_an_unattainable_elicitation_says_what_is_attainable():
    shapes = np.geomspace(0.01, 1, 2000)
    most = (stats.gamma.ppf(0.95, shapes) / shapes).max()
    with pytest.raises(LuckError, match="can lie between") as error:
        stated("poisson", {"elicit": {"mean": 1, "95%": 10}})
    assert float(re.search(r"and ([\d.]+)\.$", str(error.value))[1]) == pytest.approx(most, rel=1e-3)
    with pytest.raises(LuckError, match=r"5% can lie between \S+ and 4\.$"):
        stated("exponential", {"elicit": {"mean": 4, "5%": 5}})
    assert stated("poisson", {"elicit": {"mean": 1, "95%": most}}).is_single


@pytest.mark.parametrize(
    ("family", "prior", "message"),
    [
        ("poisson", {"elicit": {"mean": 1}}, "exactly two"),
        ("poisson", {"elicit": {"5%": 2, "95%": 1}}, "must lie above"),
        ("poisson", {"elicit": {"5%": 2, "95%": 2}}, "must lie above"),
        ("poisson", {"elicit": {"median": 1, "50%": 2}}, "must lie above"),
        ("poisson", {"elicit": {"mean": 1, "95": 2}}, "between 0% and 100%"),
        ("poisson", {"elicit": {"mean": 1, "skew": 2}}, "Choose from"),
        ("poisson", {"elicit": {"mean": 1, "sd": 0}}, "above 0"),
        ("poisson", {"elicit": {"mean": 0, "sd": 1}}, "above 0"),
        ("binomial", {"elicit": {"mean": 0.5, "sd": 0.6}}, "and 0.49"),
        ("binomial", {"elicit": {"mean": 0.3, "95%": 0.1}}, "between 0.3 and 1"),
        ("binomial", {"elicit": {"mean": 0.5, "median": 0.5}}, "Every prior"),
        ("normal", {"elicit": {"mean": 3, "median": 3}}, "Every prior"),
        ("normal", {"elicit": {"mean": 3, "95%": 2}}, "No prior"),
        ("normal_unknown_sd", {"elicit": {"mean": 3, "sd": 2}}, "three numbers"),
        ("normal_unknown_sd", {"n0": 1, "y0": 2}, "Add sd0"),
        ("normal", {"n0": 1, "y0": 2, "sd0": 1}, "Remove it"),
        ("binomial", {"n0": 1, "y0": [0.5, 1.5]}, "between 0 and 1"),
        ("binomial", {"n0": 1, "y0": 0.5, "guess": 0.5}, "either y0 or guess"),
        ("binomial", {"n0": 1, "y0": {"a": 1}}, "one number"),
        ("binomial", {"n0": 1, "y0": 0.5, "discount": [0.5, 2]}, "discount"),
        ("binomial", {"boat": {"n0": [1, 8], "y0": 0.5, "a": 4, "b": 2}}, "between 0 and 1"),
        ("binomial", {"polygon": [[1, 0.1], [9, 0.1], [5, 0.3], [5, 0.9]]}, "not convex"),
        ("binomial", {"gamma": {"shape": 1, "rate": 1}}, "not conjugate"),
        ("binomial", {"dirichlet": {"a": 1, "b": 1}}, "categorical"),
        ("binomial", {"preset": "jeffreys", "n0": 2}, "its own n0"),
        ("binomial", {"alpha": 1}, "states no prior"),
        ("binomial", {"any_of": [{"n0": 1, "y0": 0.5}, {"n0": 1, "y0": 2}]}, r"any_of.*between 0 and 1"),
        ("geometric", {"n0": 1, "guess": [0, 0.5]}, "strictly between"),
        ("poisson", {"preset": "near_ignorance"}, "bounded y0"),
        ("poisson", {"gamma": {"shape": 1, "beta": 4}}, "rate: 4.*scale: 4"),
        ("poisson", {"gamma": {"shape": 1}}, "either rate or scale"),
        ("poisson", {"gamma": {"shape": 1, "rate": 1}, "beta": {"a": 1, "b": 1}}, "one distribution"),
        ("poisson", {"historical": {"events": 0, "exposure": 0}}, "no mean"),
        ("exponential", {"historical": {"failures": [0, 2], "time": [5, 5], "by": ["a", "b"]}}, "A group"),
        ("categorical", {"n0": 1, "y0": {"a": [0.6, 1], "b": [0.6, 1]}}, "lower ends"),
        ("categorical", {"n0": 1, "y0": {"a": [0, 0.4], "b": [0, 0.4]}}, "upper ends"),
        (
            "categorical",
            {"any_of": [{"dirichlet": {"a": 1, "b": 1}}, {"beta": {"a": 1, "b": 1}}]},
            "Categories take",
        ),
    ],
)
def test_refusals_give_the_cause(family, prior, message):
    with pytest.raises(LuckError, match=message):
        stated(family, prior)


@pytest.mark.parametrize(
    ("family", "prior", "wanted"),
    [
        ("binomial", {"preset": "near_ignorance"}, [2, 2, 0, 1]),
        ("binomial", {"preset": "near_ignorance", "n0": [1, 3]}, [1, 3, 0, 1]),
        ("binomial", {"beta": {"a": 11, "b": 33}, "discount": [0.25, 0.5]}, [11, 22, 0.25, 0.25]),
        ("binomial", {"polygon": [[4, 0.6], [4, 0.2]]}, [4, 4, 0.2, 0.6]),
        ("binomial", {"polygon": [[1, 0.1], [2, 0.2], [3, 0.3], [3, 0.1]]}, [1, 3, 0.1, 0.3]),
        ("poisson", {"gamma": {"shape": 6, "scale": 0.5}}, [2, 2, 3, 3]),
        ("exponential", {"inverse_gamma": {"shape": 3, "scale": 40}}, [2, 2, 20, 20]),
        ("geometric", {"n0": 2, "guess": [0.2, 1]}, [2, 2, 0, 4]),
        ("weibull", {"n0": 2, "guess": [2, 3]}, [2, 2, 8, 27]),
        ("binomial", {"historical": {"successes": [3, 5], "trials": [10, 30]}}, [40, 40, 0.2, 0.2]),
        (
            "poisson",
            {"historical": {"events": [3, 5, 0], "exposure": [2, 10, 0], "by": [1, 2, 3]}},
            [12, 12, 0.5, 1.5],
        ),
        ("exponential", {"historical": {"values": [3, 5, 4], "censored": [0, 1, 0]}}, [2, 2, 6, 6]),
        ("normal", {"historical": {"values": [-3, -5]}, "discount": 0.5}, [1, 1, -4, -4]),
    ],
)
def test_forms_state_the_expected_ranges(family, prior, wanted):
    assert box(stated(family, prior)) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("family", "old", "new", "both"),
    [
        ("binomial", {"values": [1, 0, 0]}, {"values": [1, 1]}, {"values": [1, 0, 0, 1, 1]}),
        ("exponential", {"failures": 0, "time": 7}, {"failures": 2, "time": 5}, {"failures": 2, "time": 12}),
    ],
)
def test_a_historical_prior_pools_the_data(family, old, new, both):
    found, pooled = (
        analysed(family, {"historical": old}, data).tables["bounds"].iloc[0] for data in (new, both)
    )
    assert found.yn_lower == pytest.approx(pooled.sample_mean)


@pytest.mark.parametrize(
    ("change", "single"),
    [({}, True), ({"n0": [1, 2]}, False), ({"y0": [1, 2]}, False), ({"sd0": [1, 2]}, False)],
)
def test_a_single_prior_is_told_from_a_set(change, single):
    assert stated("normal_unknown_sd", {"n0": 1, "y0": 1, "sd0": 1} | change).is_single == single


def test_a_part_of_a_union_keeps_its_own_sd0():
    parts = [{"n0": 1, "y0": 1, "sd0": 0.5}, {"n0": 1, "y0": 1}]
    assert stated("normal_unknown_sd", {"any_of": parts, "sd0": 3}).sd0 == (0.5, 3)


def test_historical_data_give_the_spread_too():
    history = {"values": [1, 3, 10, 16, 7], "by": list("aabbc")}
    prior = stated("normal_unknown_sd", {"historical": history})
    assert [*box(prior), *prior.sd0] == pytest.approx([5, 5, 2, 13, 1, 3])


@pytest.mark.parametrize("preset", ["jeffreys", "uniform"])
@pytest.mark.parametrize("book", TEXTBOOKS, ids=str)
def test_presets_have_their_defining_density(book, preset):
    truth = book.conjugate(9, 9 * book.y).median()
    x = book.observation(truth).rvs(12, random_state=1).astype(float)
    tables = analysed(prior={"preset": preset}, data={"values": x.tolist()}, **book.keys).tables
    theta = book.conjugate(3, book.statistic(x).mean() * 3).ppf(stats.norm.cdf(np.linspace(-5, 5, 801)))
    weights = np.exp(book.log_likelihood(x[:, None], theta).sum(axis=0)) * np.gradient(theta)
    if preset == "jeffreys":  # the root of the Fisher information
        family = luckreport.model(**book.keys, n0=1, y0=book.y).family
        y = family.y_of(theta)
        weights *= np.abs(np.gradient(y) / np.gradient(theta)) / np.sqrt(family.variance(y))
    mean = tables["estimates"].query("stage == 'posterior' and quantity == 'mean'").lower.item()
    assert mean == pytest.approx(np.average(theta, weights=weights), rel=1e-3)


def categorical_evidence(n0, shares, counts):
    alpha = np.maximum(np.multiply.outer(n0, shares), 1e-300)
    gained = (special.gammaln(alpha + counts) - special.gammaln(alpha)).sum(axis=-1)
    return gained - (special.gammaln(n0 + counts.sum()) - special.gammaln(n0))[:, None]


@pytest.mark.parametrize("counts", [[9, 4, 2], [9, 0, 2], [0, 0, 5], [1, 1, 1]])
@pytest.mark.parametrize("discount", [1, 0.5])
def test_categorical_bounds_match_a_grid_of_the_box(counts, discount):
    ranges = {"a": [0.2, 0.8], "b": [0.1, 0.4], "c": [0.05, 0.3]}
    shares = np.array(
        [(1 - b - c, b, c) for b, c in product(np.linspace(0.1, 0.4, 61), np.linspace(0.05, 0.3, 51))]
    )
    shares, n0 = shares[shares[:, 0] < 0.8 + 1e-9], np.geomspace(discount, 50, 60)
    prior = {"n0": [1, 50], "y0": ranges, "discount": [discount, 1]}
    questions = {"q": {"parameter": {"category": ["a", "c"], "above": 0.7}}}
    data = {"counts": dict(zip("cba", counts[::-1], strict=True))}
    tables, counts = analysed("categorical", prior, data, questions=questions).tables, np.array(counts)
    grid, found = categorical_evidence(n0, shares, counts), tables["evidence"].iloc[0]
    assert -1e-9 < grid.min() - found.lower < 2e-3 and -1e-9 < found.upper - grid.max() < 2e-3
    alpha = np.multiply.outer(n0, shares) + counts
    means = alpha / alpha.sum(axis=-1, keepdims=True)
    assert tables["bounds"].yn_lower.tolist() == pytest.approx(means.min(axis=(0, 1)))
    assert tables["bounds"].yn_upper.tolist() == pytest.approx(means.max(axis=(0, 1)))
    chance = stats.beta.cdf(0.3, alpha[:, ::10, 1], alpha[:, ::10, 0] + alpha[:, ::10, 2])
    found = tables["probabilities"].query("stage == 'posterior'").iloc[0]
    assert (found.lower, found.upper) == pytest.approx((chance.min(), chance.max()), abs=1e-3)


@pytest.mark.parametrize(
    ("prior", "alphas"),
    [
        ({"dirichlet": {"a": 1, "b": 2.5, "c": 4}}, [[1, 2.5, 4]]),
        ({"preset": "jeffreys"}, [[0.5, 0.5, 0.5]]),
        ({"preset": "uniform"}, [[1, 1, 1]]),
        ({"historical": {"counts": {"c": 3, "a": 1, "b": 2}}}, [[1, 2, 3]]),
        (
            {"any_of": [{"preset": "uniform"}, {"dirichlet": {"a": 9, "b": 1, "c": 2}}]},
            [[1, 1, 1], [9, 1, 2]],
        ),
    ],
)
def test_the_evidence_of_single_dirichlet_priors(prior, alphas):
    counts = np.array([5, 0, 2])
    orders = special.comb(7, 2)
    exact = [stats.dirichlet_multinomial.logpmf(counts, alpha, 7) - np.log(orders) for alpha in alphas]
    found = analysed("categorical", prior, {"counts": {"a": 5, "b": 0, "c": 2}}).tables["evidence"].iloc[0]
    assert (found.lower, found.upper) == pytest.approx((min(exact), max(exact)))
