"""One conjugate prior, stated in ways that are not conjugate: python -m validation.twins

A mixture of it with itself, a robust prior with it as the vague part, and its density as a table each take
their own route through the code. All must give the conjugate prior's tables, for every kind of analysis.
"""

import re
import sys
from collections.abc import Iterator
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import special

import luckreport
from luckreport.numerics.quadrature import landmarks
from luckreport.numerics.tabulated import Densities
from luckreport.priors.lognormal import LogNormalPriors
from validation import pairs

# Of `pairs.TEXTBOOK`, along the logit or the log of the parameter.
LOG_DENSITIES = {
    "binomial": lambda z: 3 * special.log_expit(z) + 7 * special.log_expit(-z) - special.betaln(3, 7),
    "poisson": lambda z: 3 * (z + np.log(10)) - 10 * np.exp(np.minimum(z, 300)) - special.gammaln(3),
    "exponential": lambda z: 4 * (np.log(0.9) - z) - 0.9 * np.exp(np.minimum(-z, 300)) - special.gammaln(4),
}
# These rest on the (n, y) plane, or have rows on a grid of their own.
_OTHER_TABLES = re.compile("(pooled_)?bounds|sequence|response|tipping.*|density|cdf|design_power")
_OTHER_COLUMNS = re.compile(".*(n0|y0|tau0).*|distance|conflict|p_strong_conflict")


def features(family: str) -> dict[str, dict]:
    """Those of `pairs`, with every kind of event about future data and rules that point downward."""
    size = {"binomial": {"trials": 10}, "poisson": {"exposure": 10}}.get(family, {})
    low, high = (2, 5) if size else (0.2, 0.5)
    events = [{"at_least": low}, {"above": low}, {"below": high}, {"at_least": low, "below": high}]
    events += [{"equals": low}] if size else [{"above": low, "n": 5}]
    future = {f"q{place}": {"next": size | event, "threshold": 0.3} for place, event in enumerate(events)}
    down = {"q": {"parameter": {"below": 0.4}, "threshold": 0.8}}
    plan = {"question": "q", "n": 40, "truth": [0.2, 0.45], "assurance": "p"}
    looks = {"looks": [8, 14], "efficacy": 0.95, "futility": {"predictive": 0.2}}
    found = {name: asked for name, asked in pairs.features(family).items() if name != "odds ratio"}
    return found | {
        "future": {"questions": future | {"stock": {"next": size, "quantile": 0.9}}},
        "future design": {"questions": {"q": future["q0"]}, "designs": {"plan": plan}},
        "downward looks": {"questions": down, "designs": {"plan": plan | looks}},
        "given": {"questions": down, "designs": {"plan": plan | {"given": "d"}}},
    }


def _tables(family: str, prior: dict, asked: dict) -> dict[str, pd.DataFrame]:
    priors, data = {"p": prior, "other": pairs.TEXTBOOK[family]}, pairs.SETTINGS[family][1](1)
    scenario = {"family": family, "interval": "central", "priors": priors, "datasets": {"d": data}} | asked
    tables = luckreport.analyse(scenario).tables
    kept = {name: tables[name] for name in tables if not _OTHER_TABLES.fullmatch(name)}
    return {name: own.query("quantity != 'hdi'") if "quantity" in own else own for name, own in kept.items()}


def _agree(first: pd.Series, second: pd.Series) -> bool:
    if len(first) != len(second):
        return False
    if first.dtype.kind in "fi" and second.dtype.kind in "fi":
        return np.allclose(first, second, rtol=2e-5, atol=2e-6, equal_nan=True)
    return list(first.fillna("")) == list(second.fillna(""))


def differences(family: str, asked: dict) -> Iterator[str]:
    named = pairs.TEXTBOOK[family]
    twins = {
        "mixture": {"mixture": [named | {"weight": 0.6}, named | {"weight": 0.4}]},
        "robust": named | {"robust": named | {"weight": [0.1, 0.5]}},
        "table": {"lognormal": {"median": 0.3, "error_factor": 2}},  # with its density replaced below
    }
    densities = Densities(
        lambda rows, z: LOG_DENSITIES[family](z) + 0 * rows, lambda rows: landmarks(-1.0 + 0 * rows, 0.6)
    )
    expected = _tables(family, named, asked)
    for twin, prior in twins.items():
        with patch.object(LogNormalPriors, "densities", return_value=densities):
            found = _tables(family, prior, asked)
        for name, table in expected.items():
            for column in (column for column in table if not _OTHER_COLUMNS.fullmatch(column)):
                if not _agree(table[column], found[name][column]):
                    yield f"{twin}: {name}.{column}"


def main(families: list[str]) -> int:
    failed = 0
    for family in families or LOG_DENSITIES:
        for feature, asked in features(family).items():
            found = list(differences(family, asked))
            failed += bool(found)
            print(f"{family + ', ' + feature:32} {'; '.join(found) or 'agree'}", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(min(main(sys.argv[1:]), 1))
