"""The chance that a system fails, against closed forms, enumeration and simulation."""

from itertools import product

import mpmath
import numpy as np
import pytest
from scipy import special, stats

import luckreport
from luckreport import LuckError
from luckreport.systems import extremes, proof
from luckreport.systems.laws import at_least, under_gamma_hazard
from validation.systems.compare import errors
from validation.systems.generate import scenario as random_scenario
from validation.systems.reference import Reference

CELL = {"family": "binomial", "prior": {"n0": [1, 300], "y0": [0.03, 0.04]}, "failures": 0, "demands": 17}
PUMP = {"family": "poisson", "prior": {"gamma": {"shape": 0.5, "rate": 6e4}}, "events": 3, "exposure": 41000}


def rows(components, quantity="failure", **system):
    table = luckreport.analyse({"components": components, "systems": {"s": system}}).tables["systems"]
    return table[table.quantity == quantity]


def ends(components, quantity="failure", **system):
    return rows(components, quantity, **system)[["lower", "upper"]].to_numpy().squeeze()


def test_a_diagram_a_tree_and_a_network_give_one_answer():
    """A bridge, in which E joins the two branches in both directions."""
    components = {"cell": CELL, "E": PUMP, "pump": PUMP | {"prior": {"n0": [1e3, 1e5], "y0": [1e-5, 1e-4]}}}
    shared = {
        "units": {"cell": ["A", "B"], "pump": ["C", "D"]},
        "mission": 900,
        "common_cause": {"pump": [0, 0.1]},
    }
    paths, cuts = ("AC", "BD", "AED", "BEC"), ("AB", "CD", "AED", "BEC")
    diagram = ends(components, works={"parallel": [{"series": list(path)} for path in paths]}, **shared)
    tree = ends(components, fails={"any": [{"all": list(cut)} for cut in cuts]}, **shared)
    chains = [["in", "A", "C", "out"], ["in", "B", "D", "out"], ["A", "E", "D"], ["B", "E", "C"]]
    assert tree == pytest.approx(diagram, rel=1e-9)
    assert ends(components, network=chains, **shared) == pytest.approx(diagram, rel=1e-9)
    assert diagram[1] > 2 * diagram[0]


def test_the_braking_system_agrees_with_reliability_theory():
    """R ReliabilityTheory 0.3.1 gave these bounds."""
    stated = {
        "master": ([1, 8], [0.05, 0.2], 2, 5),
        "hand": ([1, 2], [0.1, 0.9], 1, 10),
        "cylinder": ([1, 2], [0.1, 0.3], 7, 15),
        "pad": ([1, 2], [0.4, 0.5], 6, 20),
    }
    components = {
        name: {"family": "binomial", "prior": {"n0": n0, "y0": y0}, "failures": failures, "demands": demands}
        for name, (n0, y0, failures, demands) in stated.items()
    }
    units = {"cylinder": ["C1", "C2", "C3", "C4"], "pad": ["P1", "P2", "P3", "P4"]}
    chains = [["in", "master", f"C{i}", f"P{i}", "out"] for i in "1234"] + [
        ["in", "hand", "P3"],
        ["hand", "P4"],
    ]
    assert ends(components, units=units, network=chains) == pytest.approx(
        [0.0786400176667, 0.1670910566812], 1e-9
    )


def test_the_worst_strength_may_lie_inside_its_range():
    n0 = np.geomspace(1, 300, 20_001)
    fails = stats.betabinom(6, n0 * 0.04, n0 * 0.96 + 17).pmf([[5], [6]]).sum(axis=0)
    units = list("ABCDEF")
    _, upper = ends({"cell": CELL}, units={"cell": units}, works={"at_least": 2, "of": units})
    assert upper == pytest.approx(fails.max(), rel=1e-7)
    assert upper > 2.5 * max(fails[0], fails[-1])


@pytest.mark.parametrize("shape", [1e-20, 0.03, 1, 7, 3e3, 1e9])
def test_the_law_under_a_gamma_keeps_its_digits(shape):
    for units, mean in product([2, 5, 30], [1e-9, 1e-3, 0.7, 40, 1e12]):
        with mpmath.workdps(420):
            survival = [(1 + r * mpmath.mpf(mean / shape)) ** -mpmath.mpf(shape) for r in range(units + 1)]
            law = [
                mpmath.binomial(units, k)
                * sum((-1) ** j * mpmath.binomial(k, j) * survival[units - k + j] for j in range(k + 1))
                for k in range(units + 1)
            ]
            exact = [float(sum(law[k:])) for k in range(1, units + 1)]
        found = at_least(under_gamma_hazard(shape, np.log(mean / shape), units))
        assert found == pytest.approx(exact, rel=1e-8, abs=1e-280)


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 6, 7, 8])
def test_random_systems_against_enumeration(seed):
    found = errors(random_scenario(seed))
    assert not found.is_fault and not found.errs_wide


def crossed():
    """Two trains of three components. A train's first failure wants a high mean, and both a high spread."""
    components = {
        name: CELL | {"demands": demands} for name, demands in zip("abc", (20, 26, 35), strict=True)
    }
    units = {name: [f"{name}{train}" for train in "123"] for name in components}
    works = {"parallel": [{"series": list(train)} for train in zip(*units.values(), strict=True)]}
    for component in components.values():
        component["prior"] = {"n0": [1, 300], "y0": [0.01, 0.012]}
    return {
        "components": components,
        "systems": {"s": {"units": units, "works": works, "mission": 1, "common_cause": {}}},
    }


def test_a_bound_that_is_not_proved_errs_wide_and_says_so(monkeypatch):
    lower, upper = Reference(crossed()).bounds()
    proved = luckreport.analyse(crossed()).tables["systems"].iloc[0]
    assert [proved.lower, proved.upper] == pytest.approx([lower, upper], rel=1e-6) and not proved.errs_wide
    monkeypatch.setattr(proof, "_WORK", 0)
    result = luckreport.analyse(crossed())
    wide = result.tables["systems"].iloc[0]
    assert wide.errs_wide and wide.lower <= lower * (1 + 1e-9) and upper * 1.0001 < wide.upper < 1.5 * upper
    assert wide.attained_upper == pytest.approx(upper, rel=1e-6)
    assert "A range errs wide" in result.html()


def test_two_components_may_gain_only_by_changing_together(monkeypatch):
    components = {
        "a": CELL | {"prior": {"n0": [2.47, 55.4], "y0": 0.0445}, "demands": 7},
        "b": CELL | {"prior": {"n0": [2.61, 429], "y0": 0.01797}, "demands": 11},
    }
    inner = {"at_least": 2, "of": ["a2", {"all": ["a2", "a0", "b1"]}, "b3"]}
    system = {
        "units": {"a": [f"a{i}" for i in range(5)], "b": [f"b{i}" for i in range(4)]},
        "fails": {"all": [{"any": ["b1", "b2", "a4"]}, {"any": ["a3", "b0"]}, inner, "a1", "b0"]},
        "mission": 1,
        "common_cause": {},
    }
    exact = Reference({"components": components, "systems": {"s": system}}).bounds()
    assert ends(components, **system) == pytest.approx(exact, rel=1e-6)
    monkeypatch.setattr(extremes, "_RESTARTS", 0)
    assert ends(components, **system) != pytest.approx(exact, rel=1e-4)


def test_the_interval_at_many_missions_follows_the_rate():
    times = np.linspace(0, 5000, 41)
    found = ends(
        {"pump": PUMP}, "central", units={"pump": ["A", "B"]}, works={"parallel": ["A", "B"]}, mission=times
    )
    rates = stats.gamma(3.5, scale=1 / 101_000).ppf([0.05, 0.95])
    assert found == pytest.approx(np.expm1(-np.outer(times, rates)) ** 2, rel=0.01)


def test_verdicts_and_the_beta_factor_that_is_tried():
    valve = {"family": "binomial", "prior": {"n0": 100, "y0": [0.01, 0.02]}}
    pair = {"units": {"valve": ["A", "B"]}, "works": {"parallel": ["A", "B"]}}
    both = [a * (a + 1) / (100 * 101) for a in (1, 2)]
    for most, verdict in ((both[1], "met"), (both[0], "undecided"), (0.99 * both[0], "not_met")):
        assert rows({"valve": valve}, at_most=most, **pair).verdict.item() == verdict
    tried = [
        stats.beta(a, 100 - a).expect(lambda q: 0.1 * q + (1 - 0.1 * q) * (0.9 * q) ** 2) for a in (1, 2)
    ]
    assert ends({"valve": valve}, "failure_if_common_cause", **pair) == pytest.approx(tried, rel=1e-7)
    in_series = pair | {"works": {"series": ["A", "B"]}}
    assert rows({"valve": valve}, "failure_if_common_cause", **in_series).empty


def test_the_drivers_of_two_units_in_series():
    components = {
        "a": {"family": "binomial", "prior": {"n0": 10, "y0": [0.1, 0.3]}},
        "b": {"family": "binomial", "prior": {"n0": 10, "y0": [0.4, 0.5]}},
    }
    result = luckreport.analyse(
        {"components": components, "systems": {"s": {"works": {"series": ["a", "b"]}}}}
    )
    drivers = result.tables["system_drivers"]
    assert list(drivers.risk_share) == pytest.approx([1 - 0.5 / 0.65, 1 - 0.3 / 0.65])
    assert list(drivers.prior_share) == pytest.approx(np.array([0.2 * 0.55, 0.1 * 0.8]) / (0.65 - 0.46))


def test_a_weibull_of_unknown_shape_against_a_grid_of_shape_and_rate():
    lives, failed = np.array([310.0, 520, 700, 900, 900]), np.array([1, 1, 1, 0, 0])
    prior = {"n0": 2, "guess": 1000, "shape": {"between": [1, 4]}}
    seal = {"family": "weibull", "prior": prior, "values": lives, "failed": failed}
    system = {
        "units": {"seal": ["A", "B", "C"]},
        "works": {"parallel": ["A", "B", "C"]},
        "mission": [0, 40, 400],
    }
    nodes, weights = special.roots_legendre(200)
    shape, log_rate = np.exp(np.log(4) * (nodes[:, None] + 1) / 2), np.linspace(-8, 4, 2000)  # per 1000^shape
    exposure = 2 + ((lives / 1000) ** shape).sum(axis=1, keepdims=True)
    logs = (
        6 * log_rate
        - exposure * np.exp(log_rate)
        + 3 * np.log(shape)
        + shape * np.log(lives[:3] / 1000).sum()
    )
    mass = weights[:, None] * np.exp(logs)
    failure, central = ends({"seal": seal}, **system), ends({"seal": seal}, "central", **system)
    assert list(failure[0]) == list(central[0]) == [0, 0]
    for row, time in ((1, 40), (2, 400)):
        chance = (-np.expm1(-np.exp(log_rate) * (time / 1000) ** shape)) ** 3
        assert failure[row] == pytest.approx(np.average(chance, weights=mass), rel=1e-6)
        assert central[row] == pytest.approx(
            np.quantile(chance, [0.05, 0.95], weights=mass, method="inverted_cdf"), rel=0.02
        )


def test_thirty_pairs_need_no_table_of_their_states():
    """Every pair is a series of one unit of each kind, and 28 of them must work."""
    kinds = {
        name: {"family": "binomial", "prior": {"beta": {"a": 2, "b": b}}}
        for name, b in (("a", 300), ("b", 500))
    }
    units = {name: [f"{name}{i}" for i in range(30)] for name in kinds}
    works = {"at_least": 28, "of": [{"series": list(pair)} for pair in zip(*units.values(), strict=True)]}
    first = np.arange(31)[:, None]
    second = np.array([stats.betabinom(30 - k, 2, 500).sf(2 - k) if k < 3 else 1 for k in first.ravel()])
    exact = stats.betabinom(30, 2, 300).pmf(first.ravel()) @ second
    assert ends(kinds, units=units, works=works) == pytest.approx([exact] * 2, rel=1e-9)


PAIR = {"units": {"pump": ["A", "B"]}, "mission": 24}


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (
            {"works": {"series": ["valev"]}},
            r"series \(entry 1\): There is no unit or component 'valev'. Did you mean 'valve'",
        ),
        ({"works": {"parallel": ["valve", "valve"]}}, r"stands twice.*units: \{valve: \[A, B\]\}"),
        ({"works": {"at_least": 3, "of": ["A", "B"]}, **PAIR}, "from 1 to the number of parts, 2"),
        ({"works": {"any": ["A", "B"]}, **PAIR}, "'any' belongs under fails"),
        ({"works": {"series": ["pump"]}, **PAIR}, r"Name one of them: \[A, B\]"),
        ({"works": "valve", "fails": "valve"}, "one of works, fails or network"),
        ({"network": [["in", "A"], ["B", "A"], ["B", "out"]], **PAIR}, r"no way from in to out.*only \[A\]"),
        ({"network": [["in", "valve", "out"], ["out", "valve"]]}, "Edges are directed"),
        ({"works": "pump"}, "Add mission"),
        ({"works": "pump", "mission": -1}, "a mission time must be 0 or more"),
        ({"works": "valve", "units": {"pump": ["valve"]}}, "'valve' is taken"),
        ({"works": "valve", "common_cause": {"valve": 0.1}}, "needs two or more units"),
        ({"works": "A", "common_cause": {"pump": 5}, **PAIR}, "write 5% or 0.05"),
        ({"works": "gauge"}, "normal family gives no chance that a unit fails"),
        ({"works": "flat", "mission": 1}, "'flat' cannot be part of a system. Its prior is improper"),
    ],
)
def test_a_faulty_system_is_refused(system, message):
    components = {
        "pump": PUMP,
        "valve": CELL,
        "gauge": {"family": "normal", "known": {"sd": 1}, "prior": {"n0": 1, "y0": 0}},
        "flat": {"family": "poisson", "prior": {"preset": "jeffreys"}},
    }
    with pytest.raises(LuckError, match=message):
        luckreport.analyse({"components": components, "systems": {"s": system}})


def test_a_system_past_the_limit_is_refused():
    rng, names = np.random.default_rng(0), [f"c{i}" for i in range(100)]
    cuts = [{"all": rng.choice(names, 2, replace=False).tolist()} for _ in range(200)]
    with pytest.raises(LuckError, match=r"too intricate.*200,000 nodes"):
        luckreport.analyse(
            {"components": dict.fromkeys(names, CELL), "systems": {"s": {"fails": {"any": cuts}}}}
        )


def test_a_lifetime_prior_that_fades_gives_an_interval_up_to_one():
    seal = {"family": "exponential", "prior": {"n0": [0, 5], "y0": [20, 40]}}
    lower, upper = ends({"seal": seal}, "central", works="seal", mission=1)
    n0 = np.geomspace(1e-3, 5, 500)
    least_rate = (stats.gamma.ppf(0.05, n0 + 1) / (40 * n0)).min()
    assert [lower, upper] == pytest.approx([-np.expm1(-least_rate), 1], rel=0.02)
