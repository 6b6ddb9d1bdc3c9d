"""Tipping points, and the sentences made of them, against dense grids of SciPy's laws."""

import re

import numpy as np
import pytest
from matplotlib.path import Path
from reading import findings, report
from scipy import integrate, optimize, special, stats

import luckreport
from luckreport.analysis import tipping
from validation.textbook import BY_NAME

BOOKS = [
    BY_NAME[name] for name in ("binomial-probability", "poisson-rate", "exponential-rate", "normal-mean")
]
NUMBER = r"(−?\d[\d,]*(?:\.\d+)?%?)"


def scenario(keys, prior, data, event, threshold):
    question = {"parameter": event, "threshold": threshold}
    return {**keys, "priors": {"p": prior}, "datasets": {"d": data}, "questions": {"q": question}}


def points(result, along):
    table = result.tables.get("tipping_points")
    return [] if table is None else table[table.along == along].value.tolist()


def read(text):
    return float(text.rstrip("%").replace(",", "").replace("−", "-")) / (100 if text.endswith("%") else 1)


class Case:
    """A random rectangle, sample and event, with the verdict of any priors by brute force."""

    def __init__(self, book, ends, seed):
        rng = np.random.default_rng([seed, len(ends)])
        self.book, self.n, self.threshold = book, int(rng.choice([8, 40, 600])), rng.choice([0.6, 0.9, 0.99])
        self.tau = np.ceil(self.n * book.y * rng.uniform(0.7, 1.3))
        self.n0 = np.sort(10 ** rng.uniform(0, 1.5, 2))
        self.y0 = np.sort(book.y * rng.uniform(0.3, 2, 2))
        shares = np.sort(special.ndtr(rng.normal(0, 2.5, 2)).clip(1e-9, 1 - 1e-9))
        self.event = dict(zip(ends, book.conjugate(self.n, self.tau).ppf(shares).tolist(), strict=False))
        prior = {"n0": self.n0.tolist(), "y0": self.y0.tolist()}
        data = {"n": self.n, "mean": f"{self.tau:g}/{self.n}"}
        self.scenario = scenario(book.keys, prior, data, self.event, self.threshold)
        self.result = luckreport.analyse(self.scenario)
        self.verdict = self.result.tables["probabilities"].verdict.iloc[-1]

    def chance(self, n0, y0):
        law = self.book.conjugate(n0 + self.n, n0 * y0 + self.tau)
        return law.cdf(self.event.get("below", np.inf)) - law.cdf(self.event.get("above", -np.inf))

    def holds(self, n0, y0):
        return (self.chance(n0, y0) >= self.threshold) != (self.verdict == "not_met")

    def holds_for_the_sets_expectations(self, strengths):
        """The grid of y0 closes in on the worst, since a firm prior has a narrow peak."""
        sign, (low, high) = 1 if self.verdict == "not_met" else -1, np.tile(self.y0[:, None], len(strengths))
        for _ in range(4):
            y0, step = np.linspace(low, high, 21, retstep=True)
            worst = y0[(sign * self.chance(strengths, y0)).argmax(axis=0), np.arange(len(strengths))]
            low, high = np.clip([worst - step, worst + step], *self.y0)
        return self.holds(strengths, worst)

    def all_expectations(self):
        if self.book.family == "binomial":
            return np.linspace(0, 1, 801)
        if self.book.family == "normal":
            return self.book.y + np.sinh(np.linspace(-12, 12, 4001))
        return self.book.y * np.geomspace(1e-6, 1e6, 4001)


every_case = pytest.mark.parametrize(
    ("book", "ends"),
    [(b, ends) for b in BOOKS for ends in (("above",), ("below",), ("above", "below"))],
    ids=str,
)


@every_case
@pytest.mark.slow
def test_every_turn_along_the_strength_is_found(book, ends):
    strengths = np.geomspace(1e-3, 2e5, 200)
    for seed in range(4):
        case = Case(book, ends, seed)
        wanted = case.holds_for_the_sets_expectations(strengths)
        table = case.result.tables.get("tipping_points")
        turns = np.array(points(case.result, "n0"))
        first = (
            table[table.along == "n0"].holds.iloc[0] == "below" if len(turns) else case.verdict != "undecided"
        )
        found = first ^ (np.searchsorted(turns, strengths) % 2 == 1)
        near_a_turn = (np.abs(np.log(strengths[:, None] / turns)) < 0.02).any(axis=1)
        assert ((found == wanted) | near_a_turn).all()


@every_case
@pytest.mark.slow
def test_the_nearest_reversing_expectations_are_found(book, ends):
    for seed in range(4):
        case = Case(book, ends, seed)
        if case.verdict == "undecided":
            continue
        turns, y0 = np.array(points(case.result, "y0")), case.all_expectations()
        lowest = turns[turns <= case.y0[0]].max(initial=-np.inf)
        highest = turns[turns >= case.y0[1]].min(initial=np.inf)
        strengths = np.geomspace(*case.n0, 25)[:, None]
        assert case.holds(strengths, y0[(y0 > lowest) & (y0 < highest)]).all()
        extreme = np.max if case.verdict == "not_met" else np.min
        for turn in turns:
            assert extreme(case.chance(np.geomspace(*case.n0, 400), turn)) == pytest.approx(
                case.threshold, abs=1e-4
            )


@pytest.mark.parametrize("book", BOOKS, ids=str)
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_sentences_about_two_ends_are_true_as_printed(book, seed):
    case = Case(book, ("above", "below"), seed)
    (text,) = re.findall(r"p \([a-z ]+\): (Among.*?)Appendix", report(case.scenario))
    own_strengths, y0, claims = np.geomspace(*case.n0, 25)[:, None], case.all_expectations(), []
    own_y0, strengths = np.linspace(*case.y0, 101), np.geomspace(1e-3, 1e7, 200)[:, None]
    guesses = 1 / y0 if str(book) == "exponential-rate" else y0
    about_own = "".join(re.findall(r"Among priors with a best guess of .*?[a-z]\.(?= |$)", text))
    if "no best guess changes" in text:
        claims.append(case.holds(own_strengths, y0))
    if found := re.search(r"it takes a best guess (.*?) to change", text):
        limits = {side: read(number) for side, number in re.findall(rf"(below|above) {NUMBER}", found[1])}
        held = (guesses >= limits.get("below", -np.inf)) & (guesses <= limits.get("above", np.inf))
        claims.append(case.holds(own_strengths, y0[held]))
    if found := re.search(rf"all that are worth (less|more) than {NUMBER}", about_own):
        factors = np.geomspace(1, 1e-3 if found[1] == "less" else 1e4, 60)[:, None]
        claims.append(case.holds(read(found[2]) * factors, own_y0))
    if "however weak or firm" in about_own:
        claims.append(case.holds(strengths, own_y0))
    if "there is no strength" in about_own:
        claims.append(~case.holds(strengths, own_y0).all(axis=1))
    if found := re.search(rf"between {NUMBER} \D*? {NUMBER}", about_own):
        claims.append(case.holds(np.geomspace(read(found[1]), read(found[2]), 60)[:, None], own_y0))
    assert claims and all(claim.all() for claim in claims), text


def test_a_reversal_beyond_the_figures_frame():
    data, event = {"successes": 8, "trials": 170}, {"below": 7 / 17}
    case = scenario({"family": "binomial"}, {"beta": {"a": 0.700102, "b": 1}}, data, event, 0.986)
    least = optimize.brentq(lambda n0: stats.beta.cdf(7 / 17, 8 + n0, 162) - 0.986, 1, 500)
    assert points(luckreport.analyse(case), "n0_any_y0") == [pytest.approx(least)]
    assert (
        f"any best guess, the verdict is “met” under all that are worth less than {int(10 * least) / 10} "
        in report(case)
    )


def test_a_reversal_narrower_than_any_grid():
    """The posterior mean sweeps through the event as the strength grows by a fraction of a percent."""
    keys, event = {"family": "normal", "known": {"sd": 1}}, {"above": 9.99, "below": 10.01}
    case = scenario(keys, {"n0": 1, "y0": 50}, {"n": 1e5, "mean": 0}, event, 0.9)
    n0 = np.array(points(luckreport.analyse(case), "n0"))
    law = stats.norm(50 * n0 / (n0 + 1e5), (n0 + 1e5) ** -0.5)
    assert law.cdf(10.01) - law.cdf(9.99) == pytest.approx([0.9, 0.9])


def test_the_discount_at_which_a_verdict_turns():
    prior, data = {"beta": {"a": 8, "b": 32}, "discount": [0.5, 1]}, {"successes": 7, "trials": 10}
    case = scenario({"family": "binomial"}, prior, data, {"above": 0.3}, 0.9)
    turn = optimize.brentq(lambda d: stats.beta.sf(0.3, 8 * d + 7, 32 * d + 3) - 0.9, 0, 1)
    assert points(luckreport.analyse(case), "discount") == [pytest.approx(turn)]
    assert "is “not met” if more than 28.2% of the full strength of p is borrowed" in findings(case)


def test_the_discount_of_a_polygon_and_of_a_prior_without_y0():
    data = {"failures": 6, "time": 100}
    keys = {"family": "exponential", "parameter": "rate"}
    case = scenario(
        keys, {"gamma": {"shape": 0.5, "rate": 300}, "discount": 0.01}, data, {"above": 0.02}, 0.9
    )
    (turn,) = points(luckreport.analyse(case), "discount")
    assert stats.gamma.sf(0.02, 0.5 * turn + 6, scale=1 / (300 * turn + 100)) == pytest.approx(0.9)
    case["priors"]["p"] = {"polygon": [[2, 50], [20, 40], [20, 90]], "discount": 0.01}
    (turn,) = points(luckreport.analyse(case), "discount")
    assert stats.gamma.sf(0.02, 20 * turn + 7, scale=1 / (1800 * turn + 100)) == pytest.approx(0.9)


def test_the_discount_at_which_a_contrast_turns():
    arms = {"a": {"prior": "flat", "dataset": "a"}, "b": {"prior": "history", "dataset": "b"}}
    case = {
        "family": "binomial",
        "priors": {
            "flat": {"preset": "uniform"},
            "history": {"beta": {"a": 20, "b": 80}, "discount": [0.6, 1]},
        },
        "datasets": {"a": {"successes": 14, "trials": 30}, "b": {"successes": 4, "trials": 10}},
        "contrasts": {"c": {**arms, "difference": {"above": 0}, "threshold": 0.95}},
    }
    (turn,) = points(luckreport.analyse(case), "discount")
    a, b = stats.beta(15, 17), stats.beta(20 * turn + 4, 80 * turn + 6)
    assert integrate.quad(lambda p: a.sf(p) * b.pdf(p), 0, 1)[0] == pytest.approx(0.95, abs=1e-6)
    assert "of the full strength of history is borrowed, and changes" in findings(case)


def test_the_nearest_reversing_prior_is_named():
    case = scenario(
        {"family": "binomial"}, {"preset": "uniform"}, {"n": 12, "mean": 0.5}, {"above": 0.5}, 0.6
    )
    y0 = optimize.brentq(lambda y0: stats.beta.sf(0.5, 2 * y0 + 6, 8 - 2 * y0) - 0.6, 0.5, 1)
    assert f"worth 2 trials, it takes a best guess above {int(1000 * y0) / 10}%" in report(case)


def test_the_shading_has_no_gap_where_a_second_curve_enters_the_frame():
    scenario = {
        "family": "normal",
        "known": {"sd": 10},
        "priors": {"p": {"n0": [20, 100], "y0": 2}},
        "datasets": {"d": {"n": 20, "mean": 8}},
        "questions": {"q": {"parameter": {"above": 0, "below": 10}, "threshold": 0.8}},
    }
    ((_, curve),) = luckreport.analyse(scenario)._study.get(tipping.curves)
    n0, y0 = np.meshgrid(np.geomspace(*curve.n0_range, 400)[1:-1], np.linspace(*curve.y0_range, 40)[1:-1])
    posterior = stats.norm((n0 * y0 + 160) / (n0 + 20), 10 / np.sqrt(n0 + 20))
    chance = (posterior.cdf(10) - posterior.cdf(0)).ravel()
    shaded = Path(np.column_stack(curve.shaded())).contains_points(np.column_stack([n0.ravel(), y0.ravel()]))
    assert len(set(curve.rising)) == 2 and shaded[chance < 0.75].all() and not shaded[chance > 0.85].any()
