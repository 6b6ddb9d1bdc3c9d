"""Scenarios whose data come from a small file, in which a space ends a row."""

import pytest

from luckreport.scenario.load import load_config, load_scenario

PRIORS = {"binomial": "{n0: 2, y0: 0.5}", "categorical": "{preset: uniform}"}


@pytest.fixture
def load(tmp_path):
    def load(text, content):
        (tmp_path / "d.csv").write_text(content.replace(" ", "\n") + "\n")
        (tmp_path / "s.yaml").write_text(text)
        return load_scenario(tmp_path / "s.yaml", load_config([]))

    return load


@pytest.fixture
def read(load):
    def read(family, keys, content=""):
        prior, file = PRIORS.get(family, "{n0: 2, y0: 5}"), "file: d.csv, " if content else ""
        text = f"family: {family}\npriors: {{p: {prior}}}\ndatasets:\n  d: {{{file}{keys}}}"
        return load(text, content).datasets["d"]

    return read
