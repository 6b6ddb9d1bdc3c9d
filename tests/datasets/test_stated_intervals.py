"""A published estimate must fit the interval that is given with it."""

import pytest
from reading import findings

import luckreport
from luckreport import LuckError


@pytest.mark.parametrize(("family", "advice"), [("normal", "use family: lognormal"), ("lognormal", "Check")])
def test_an_interval_far_from_its_estimate_is_refused(family, advice):
    def stated(interval):
        data = {"estimate": 2.5, "interval": interval}
        return {"family": family, "priors": {"p": {"preset": "jeffreys"}}, "datasets": {"d": data}}

    fitting, other = ([1.1, 5.7], [0.2, 4.8])[:: 1 if family == "lognormal" else -1]
    assert "the data" in findings(stated(fitting)).lower()
    with pytest.raises(LuckError, match=f"far from the middle.*{advice}"):
        luckreport.analyse(stated(other))


def test_an_interval_may_be_lopsided_by_its_rounding():
    data = {"estimate": 1.02, "interval": [1.01, 1.04]}
    scenario = {"family": "lognormal", "priors": {"p": {"preset": "jeffreys"}}, "datasets": {"d": data}}
    medians = luckreport.analyse(scenario).tables["estimates"].query("quantity == 'median'")
    assert medians.upper.iloc[-1] == pytest.approx(1.02)
