"""What `size`, an `Event` and a DataFrame mean in the Python interface."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import luckreport
from luckreport import Event, LuckError
from validation.textbook import BY_NAME, TEXTBOOKS

NO_CLOSED_FORM = ("weibull", "pareto", "lognormal")


def posterior(book):
    return luckreport.model(**book.keys, n0=4, y0=book.y).update(n=10, mean=book.y)


@pytest.mark.parametrize("book", [b for b in TEXTBOOKS if b.family not in NO_CLOSED_FORM], ids=str)
def test_size_is_a_total_of_counts_or_a_mean_of_measurements(book):
    rng = np.random.default_rng(0)
    theta = book.conjugate(14, 14 * book.y).rvs(40_000, random_state=rng)
    future = book.observation(theta).rvs((7, len(theta)), random_state=rng)
    future = future.sum(axis=0) if book.discrete else future.mean(axis=0)
    x, model = float(np.quantile(future, 0.8, method="lower")), posterior(book)
    assert model.predictive_cdf(x, size=7).lower == pytest.approx((future <= x).mean(), abs=0.008)
    assert model.probability(Event(lower=x), size=7).lower == pytest.approx((future >= x).mean(), abs=0.008)
    assert (future <= model.predictive_interval(0.8, size=7).upper).mean() > 0.89


def test_the_mean_of_future_measurements_with_an_unknown_sd():
    model = luckreport.model("normal_unknown_sd", n0=4, y0=1, sd0=2).update(n=10, mean=1, sd=2)
    law = stats.t(17, 1, np.sqrt((4 * 4 + 9 * 4) / 17 * (1 / 14 + 1 / 25)))
    assert model.predictive_interval(0.9, size=25)[:2] == pytest.approx(law.interval(0.9))


@pytest.mark.parametrize("name", ["weibull-scale", "pareto-shape", "lognormal-median"])
def test_a_size_without_a_closed_form_is_refused(name):
    with pytest.raises(LuckError, match="no closed form"):
        posterior(BY_NAME[name]).probability(Event(lower=3), size=5)


@pytest.mark.parametrize("size", [0, -1, 2.5, np.nan, np.array([1, 2])])
def test_a_bad_size_is_refused(size):
    with pytest.raises(LuckError, match="size is one whole number"):
        posterior(BY_NAME["binomial-probability"]).predictive_cdf(1, size=size)


def test_both_ends_of_an_event_belong_to_it():
    found = posterior(BY_NAME["binomial-probability"]).probability(Event(lower=2, upper=4), size=10)
    assert found.lower == pytest.approx(stats.betabinom.pmf([2, 3, 4], 10, 5.6, 8.4).sum())


def test_a_dataframe_of_one_column_is_one_dataset():
    frame, prior = pd.DataFrame({"hours": [10.0, 20, 60]}), {"n0": 2, "y0": 5}
    assert luckreport.model("exponential", **prior).update(values=frame).mean().lower == pytest.approx(20)
    scenario = {"family": "exponential", "priors": {"p": prior}, "datasets": {"d": {"values": frame}}}
    assert luckreport.analyse(scenario).tables["bounds"].yn_lower.tolist() == [20]
    with pytest.raises(LuckError, match="has 2 columns"):
        luckreport.model("exponential", **prior).update(values=frame.assign(failed=1))
