"""Scenarios that strain a report's layout and its handling of users' text."""

from functools import cache
from pathlib import Path

import luckreport

EXAMPLES = {
    path.stem: path for path in sorted((Path(__file__).parents[2] / "config/scenarios").glob("*.yaml"))
}
HOSTILE = '<script>alert(1)</script> $5 to $10 #panic("x") {{ 7*7 }} \\ "q" *b* _i_ @r ]'
LONG = "A sixty-character label, as long as anyone would type it: {:02}"
QUESTIONS = {
    "high": {"parameter": {"above": 0.5}, "threshold": 0.9},
    "next": {"next": {"trials": 20, "above": 9}},
}


def grouped(count):
    events = [(i * 7) % 5 + 30 * (i % 23 == 0) for i in range(count)]
    return {
        "family": "poisson",
        "priors": {"a": {"n0": [2, 9], "y0": [1, 3]}, "b": {"preset": "jeffreys"}},
        "datasets": {"d": {"values": events, "by": [f"Pump {i}" for i in range(count)]}},
        "questions": {"low": {"parameter": {"below": 3}, "threshold": 0.8}},
    }


HARD = {
    "crowded": {
        "title": LONG.format(0),
        "family": "binomial",
        "level": [0.9, 0.95, 0.99],
        "priors": {
            f"p{i}": {"n0": [1 + i, 9 + 3 * i], "y0": [i / 10, i / 10 + 0.2], "label": LONG.format(i)}
            for i in range(8)
        },
        "datasets": {
            f"d{i}": {"successes": 3 * i, "trials": 30, "label": LONG.format(10 + i)} for i in range(10)
        },
        "questions": QUESTIONS,
    },
    "rare": {
        "family": "poisson",
        "unit": "hour",
        "priors": {
            "x" * 60: {"n0": [1e9, 2e10], "y0": [5e-11, 3e-10]},
            "vague": {"gamma": {"shape": 0.001, "rate": 0.001}},
        },
        "datasets": {"fleet": {"events": 2, "exposure": 1.3e10}},
        "questions": {"safe": {"parameter": {"below": 1e-9}, "threshold": 0.99}},
    },
    "heavy": {
        "family": "exponential",
        "priors": {
            "vague": {"gamma": {"shape": 0.5, "rate": 1000}},
            "set": {"n0": [1, 5], "guess": [2000, 4000]},
        },
        "datasets": {"running": {"failures": 0, "time": 30000}},
    },
    "narrow": {
        "family": "normal",
        "known": {"sd": 0.002},
        "priors": {"p": {"n0": [1, 10], "y0": [25.401, 25.403]}},
        "datasets": {"d": {"values": [25.4071, 25.4082, 25.4064]}},
        "questions": {"q": {"parameter": {"above": 25.404}, "threshold": 0.9}},
    },
    "one_fails": {
        "family": "binomial",
        "priors": {"p": {"n0": [2, 10], "y0": [0.3, 0.5]}},
        "datasets": {f"d{i}": {"successes": k, "trials": 40} for i, k in enumerate((20, 20, 20, 2))},
        "questions": {"q": {"parameter": {"above": 0.3}, "threshold": 0.9}},
    },
    "between": {
        "family": "binomial",
        "priors": {"p": {"n0": [2, 10], "y0": [0.3, 0.5]}},
        "datasets": {"few": {"successes": 2, "trials": 12}, "many": {"successes": 35, "trials": 100}},
        "questions": {"q": {"parameter": {"above": 0.2, "below": 0.5}, "threshold": 0.9}},
    },
    "no_data": {"family": "exponential", "priors": {"only": {"gamma": {"shape": 0.5, "rate": 10}}}},
    "improper": {
        "family": "exponential",
        "priors": {"flat": {"preset": "uniform"}},
        "datasets": {"running": {"failures": 0, "time": 400}},
        "questions": {"long": {"next": {"above": 100}, "threshold": 0.5}},
    },
    "three": {
        "family": "categorical",
        "priors": {
            "box": {"n0": [2, 10], "y0": {"a": [0.4, 0.6], "b": [0.2, 0.4], "c": [0.1, 0.3]}},
            "flat": {"preset": "uniform"},
        },
        "datasets": {"d": {"values": list("abccccbcac")}},
    },
    "hostile": {
        "title": HOSTILE,
        "description": f"{HOSTILE}\n\n[a](javascript:alert(1)) [b](https://example.org) ![c](https://example.org/c.png)",
        "family": "exponential",
        "unit": "$x^2$ <b>",
        "priors": {HOSTILE: {"n0": [1, 4], "y0": [2, 6], "note": HOSTILE}},
        "datasets": {"=cmd()": {"values": [1, 2, 3, 9], "by": ["=1+1", "@a", HOSTILE, "-5"]}},
        "questions": {"../q": {"parameter": {"above": 3}, "threshold": 0.5, "label": HOSTILE}},
    },
    "five_groups": grouped(5),
    "seventy_groups": grouped(70),
}
SCENARIOS = EXAMPLES | HARD


@cache
def result(name):
    return luckreport.analyse(SCENARIOS[name])


@cache
def html_of(name):
    return result(name).html()
