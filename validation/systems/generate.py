"""Random scenarios with one small system. Its units cross between branches, so few form a module."""

import numpy as np


def _log_uniform(rng, lower, upper):
    return float(f"{np.exp(rng.uniform(np.log(lower), np.log(upper))):.3g}")


def _range(rng, lower, widest, single):
    return lower if single or rng.random() < 0.15 else [lower, lower * _log_uniform(rng, 1.05, widest)]


def _component(rng, single):
    """At a mission of 1, a unit's chance to fail is about `chance`."""
    family = str(rng.choice(["binomial", "binomial", "poisson", "exponential", "weibull"]))
    chance = _log_uniform(rng, 0.01, 0.3) if rng.random() < 0.7 else _log_uniform(rng, 1e-7, 0.01)
    size = int(rng.integers(0, 25)) / (1 if chance > 0.01 else 100 * chance)
    events = int(min(rng.poisson(size * chance * _log_uniform(rng, 0.1, 5)), size))
    prior = {"n0": _range(rng, _log_uniform(rng, 0.3, 10), 500, single)}
    entry = {"family": family, "prior": prior}
    if family in ("binomial", "poisson"):
        prior["y0"] = _range(rng, chance, 2, single)
        data = (
            {"failures": events, "demands": int(size)}
            if family == "binomial"
            else {"events": events, "exposure": size}
        )
        if (kind := rng.random()) < 0.15:
            vague = {"beta": {"a": 1, "b": 1}} if family == "binomial" else {"gamma": {"shape": 1, "rate": 1}}
            prior |= {"n0": _log_uniform(rng, 2, 60), "robust": {"weight": 0.2, **vague}}
        elif kind < 0.3:
            entry["prior"] = {"lognormal": {"median": chance, "error_factor": _range(rng, 2.0, 10, single)}}
        return entry | (data if size >= 1 else {})
    prior["y0"] = _range(rng, 1 / chance, 2, single)
    if family == "weibull":
        entry |= {
            "known": {"shape": _log_uniform(rng, 0.5, 4)},
            "parameter": str(rng.choice(["scale", "mean"])),
        }
    lives = [_log_uniform(rng, 0.5, 5) for _ in range(rng.integers(0, 4))]
    return entry | ({"values": lives, "failed": [int(rng.random() < 0.3) for _ in lives]} if lives else {})


def _with_trade_off(rng):
    """Without failures, a firm prior has the higher mean and a weak one the higher moments."""
    chance = _log_uniform(rng, 0.005, 0.08)
    prior = {"n0": [_log_uniform(rng, 0.5, 3), _log_uniform(rng, 100, 900)], "y0": [chance, 1.1 * chance]}
    size = int(rng.integers(3, 40))
    if rng.random() < 0.5:
        return {"family": "binomial", "prior": prior, "failures": 0, "demands": size}
    return {"family": "poisson", "prior": prior, "events": 0, "exposure": size}


def _tree(rng, units, gates):
    if len(units) == 1:
        return units[0]
    cuts = np.sort(rng.choice(np.arange(1, len(units)), rng.integers(1, min(len(units), 5)), replace=False))
    parts = [_tree(rng, part.tolist(), gates) for part in np.split(np.array(units), cuts)]
    parts = [part for place, part in enumerate(parts) if part not in parts[:place]]
    if rng.random() < 0.4:
        return {"at_least": int(rng.integers(1, len(parts) + 1)), "of": parts}
    return {str(rng.choice(gates)): parts}


def _network(rng, units):
    def some(fewest):
        return rng.choice(units, min(rng.integers(fewest, 4), len(units)), replace=False).tolist()

    ways = [["in", *some(1), "out"] for _ in range(rng.integers(2, 5))]
    return ways + [some(2) for _ in range(rng.integers(0, 5))]


def scenario(seed):
    """One in five has single priors only, so that its central interval can be simulated.

    In two of five, the best prior of each component depends on those of the others.
    """
    rng = np.random.default_rng(seed)
    single = seed % 5 == 0
    components = {f"c{i}": _component(rng, single) for i in range(rng.integers(1, 4))}
    if seed % 5 > 2:
        components = {f"c{i}": _with_trade_off(rng) for i in range(rng.integers(2, 4))}
    most = 11 // len(components)
    units = {
        name: [f"{name}u{i}" for i in range(rng.integers(1 + (most > 5), most + 2))] for name in components
    }
    every = [unit for own in units.values() for unit in own]
    listed = rng.permutation(every + rng.choice(every, rng.integers(0, 3)).tolist()).tolist()
    form = str(rng.choice(["works", "fails", "network"]))
    gates = ["series", "parallel"] if form == "works" else ["any", "all"]
    system = {
        "units": units,
        form: _network(rng, every) if form == "network" else _tree(rng, listed, gates),
        "mission": _log_uniform(rng, 0.1, 10),
        "common_cause": {
            name: _range(rng, _log_uniform(rng, 0.005, 0.1), 9, single)
            for name, own in units.items()
            if len(own) > 1 and rng.random() < 0.25
        },
    }
    return {"components": components, "systems": {"system": system}}
