"""What must hold for any set, any data and any method of `luckreport.model`."""

import numpy as np
import pytest

import luckreport
from luckreport import Event, LuckError
from validation.textbook import TEXTBOOKS

UNKNOWN_SD = [{"family": "normal_unknown_sd", "parameter": parameter} for parameter in ("mean", "sd")]
MODELS = [(book.keys, book.y) for book in TEXTBOOKS] + [(keys, 3.0) for keys in UNKNOWN_SD]
every_model = pytest.mark.parametrize(
    ("keys", "y"), MODELS, ids=[f"{keys['family']}-{keys['parameter']}" for keys, _ in MODELS]
)
METHODS = {
    "y": lambda m, x: m.y(),
    "mean": lambda m, x: m.mean(),
    "sd": lambda m, x: m.sd(),
    "median": lambda m, x: m.median(),
    "quantile": lambda m, x: m.quantile(0.2),
    "hdi": lambda m, x: m.hdi(0.9),
    "central": lambda m, x: m.central(0.9),
    "predictive_interval": lambda m, x: m.predictive_interval(0.9),
    "cdf": lambda m, x: m.cdf(x),
    "predictive_cdf": lambda m, x: m.predictive_cdf(2.5 if m.family.name != "binomial" else 0),
    "above": lambda m, x: m.probability(Event(x)),
    "within": lambda m, x: m.probability(Event(0.8 * x, 1.1 * x)),
    "next_within": lambda m, x: m.probability(Event(0.5, 3.5), 1),
}


def build(keys, n0, y0, data, sd0=(1, 2)):
    free = keys in UNKNOWN_SD
    model = luckreport.model(**keys, n0=n0, y0=y0, sd0=sd0 if free else None)
    return model.update(**data, sd=1.7 if free else None)


@every_model
@pytest.mark.parametrize("seed", range(3))
def test_members_lie_inside_and_the_named_prior_attains_its_bound(keys, y, seed):
    rng = np.random.default_rng(seed)
    n0, y0 = np.sort(10 ** rng.uniform(-1, 3, 2)), np.sort(y * rng.uniform(0.1, 2.4, 2))
    n = (0, 5, 60)[seed]
    data = {"n": n, "tau": np.ceil(n * y * rng.uniform(0.3, 2))}
    model = build(keys, tuple(n0), tuple(y0), data)
    members = build(
        keys, np.exp(rng.uniform(*np.log(n0), 200)), rng.uniform(*y0, 200), data, rng.uniform(1, 2, 200)
    )
    x = float(np.median(members.median().lower))
    for name, method in METHODS.items():
        bounds, each = method(model, x), method(members, x)
        least, most = each.lower.min(), each.upper.max()
        assert bounds.lower <= least or bounds.lower == pytest.approx(least, rel=1e-7), name
        assert bounds.upper >= most or bounds.upper == pytest.approx(most, rel=1e-7), name
        for side, at in enumerate(bounds[2:]):
            assert n0[0] <= at.n0 <= n0[1] and y0[0] <= at.y0 <= y0[1], name
            again = method(build(keys, at.n0, at.y0, data, at.get("sd0")), x)[side]
            assert again == pytest.approx(bounds[side], rel=1e-9, abs=0), name


@every_model
def test_arrays_broadcast(keys, y):
    upper_n0, lower_y0 = np.array([1.0, 30]).reshape(2, 1, 1), y * np.array([[0.2], [1.2]])
    tau = np.ceil(y * np.array([1.0, 4]))
    model = build(keys, (1, upper_n0), (lower_y0, 1.2 * y), {"n": 4, "tau": tau})
    x = float(model.median().lower.mean())
    for name, method in METHODS.items():
        together = np.array(method(model, x)[:2])
        assert together.shape == (2, 2, 2, 2), name
        for i, j, k in ((0, 1, 0), (1, 0, 1), (1, 1, 0)):
            one = build(keys, (1, upper_n0[i].item()), (lower_y0[j].item(), 1.2 * y), {"n": 4, "tau": tau[k]})
            assert together[:, i, j, k] == pytest.approx(method(one, x)[:2], rel=1e-7), name


@every_model
@pytest.mark.parametrize(
    "name", ["quantile", "hdi", "central", "cdf", "predictive_cdf", "predictive_interval"]
)
def test_arguments_broadcast_against_the_data(keys, y, name):
    tau, levels = np.ceil(y * np.array([1.0, 2, 4])), np.array([[0.6], [0.9]])
    together = getattr(build(keys, (1, 9), (0.5 * y, y), {"n": 4, "tau": tau}), name)(levels)
    one = getattr(build(keys, (1, 9), (0.5 * y, y), {"n": 4, "tau": tau[2]}), name)(0.6)
    assert together.lower.shape == together.upper_at.n0.shape == (2, 3)
    assert together.take((0, 2))[:2] == pytest.approx(one[:2], rel=1e-7)


@pytest.mark.parametrize(
    "book", [book for book in TEXTBOOKS if book.known and book.family != "geometric"], ids=str
)
def test_known_constants_broadcast(book):
    ((key, value),) = book.known.items()

    def model(constant):
        return build(book.keys | {"known": {key: constant}}, (1, 9), (0.5, 2), {"values": [5, 9, 6]})

    both = model(np.array([value, 2 * value]))
    for name, method in METHODS.items():
        assert method(both, 0.7).take(1)[:2] == pytest.approx(method(model(2 * value), 0.7)[:2], rel=1e-7), (
            name
        )
    assert both.hdi(level=[[0.5], [0.9]]).upper[0, 1] == pytest.approx(model(2 * value).hdi(0.5).upper)


@every_model
def test_two_updates_equal_one(keys, y):
    x = np.array([1.0, 0, 1, 1, 0]) if keys["family"] == "binomial" else np.array([3.0, 7, 4, 9, 5])
    prior = luckreport.model(**keys, n0=(1, 9), y0=(0.5 * y, y), sd0=(1, 2) if keys in UNKNOWN_SD else None)
    twice, once = prior.update(values=x[:2]).update(values=x[2:]), prior.update(values=x)
    for name in ("y", "sd", "hdi"):
        assert METHODS[name](twice, 0)[:2] == pytest.approx(METHODS[name](once, 0)[:2], rel=1e-9)


def in_unit(family, parameter, unit, origin=0.0):
    """One problem in another unit, and what that does to the parameter."""
    if family == "poisson":
        model = luckreport.model(family, n0=(8 * unit, 600 * unit), y0=(1 / unit, 1.9 / unit))
        return model.update(n=23 * unit, tau=200), 1 / unit
    free, known = family == "normal_unknown_sd", {"sd": 3 * unit} if family == "normal" else None
    y0, sd0 = (origin + unit, origin + 1.9 * unit), (unit, 4 * unit) if free else None
    model = luckreport.model(family, parameter=parameter, known=known, n0=(8, 600), y0=y0, sd0=sd0)
    model = model.update(n=23, mean=origin + 8.7 * unit, sd=2 * unit if free else None)
    return model, 1 / unit if parameter == "rate" else unit


@pytest.mark.parametrize("unit", [1e-12, 1e3, 1e12])
@pytest.mark.parametrize(
    ("family", "parameter"),
    [
        *(("exponential", parameter) for parameter in ("mean", "rate")),
        *(("normal_unknown_sd", parameter) for parameter in ("mean", "sd")),
        ("poisson", "rate"),
        ("normal", "mean"),
    ],
)
def test_a_change_of_unit_changes_nothing(family, parameter, unit):
    (plain, _), (scaled, factor) = in_unit(family, parameter, 1.0), in_unit(family, parameter, unit)
    x = float(np.mean(plain.median()[:2]))
    for name in ("mean", "sd", "hdi", "central", "cdf", "within"):
        found = np.array(METHODS[name](scaled, x * factor)[:2]) / (1 if name in ("cdf", "within") else factor)
        assert found == pytest.approx(METHODS[name](plain, x)[:2], rel=1e-7, abs=0), name


@pytest.mark.parametrize("family", ["normal", "normal_unknown_sd"])
@pytest.mark.parametrize("origin", [-5.0, 1e6])
def test_a_change_of_origin_changes_nothing(family, origin):
    plain, moved = in_unit(family, "mean", 1.0)[0], in_unit(family, "mean", 1.0, origin)[0]
    assert np.array(moved.hdi()[:2]) - origin == pytest.approx(plain.hdi()[:2], abs=1e-6)
    assert moved.sd()[:2] == pytest.approx(plain.sd()[:2])
    assert moved.probability(Event(origin + 3, origin + 4))[:2] == pytest.approx(
        plain.probability(Event(3, 4))[:2]
    )


@pytest.mark.parametrize(
    "data",
    [{"n": 3}, {"n": 3, "mean": 1, "tau": 3}, {"values": [np.nan]}, {"n": -1, "mean": 1}, {"n": 0, "tau": 2}],
)
def test_bad_data_are_refused(data):
    with pytest.raises(LuckError):
        luckreport.model("poisson", n0=1, y0=1).update(**data)
