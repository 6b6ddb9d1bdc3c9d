"""An editor that checks a file against its schema agrees with the program that reads it."""

import json
from functools import cache

import pytest
import yaml
from hard_scenarios import EXAMPLES
from jsonschema.validators import validator_for
from workdir import ROOT

from luckreport.errors import suggest
from luckreport.scenario.schemas import config_schema, scenario_schema


@cache
def shipped(kind):
    return json.loads((ROOT / f"workflow/schemas/{kind}.schema.json").read_text("utf-8"))


def test_the_shipped_schemas_are_current():
    assert (shipped("scenario"), shipped("config")) == (scenario_schema({}), config_schema()), "make schemas"


def accepts(kind, data):
    schema = shipped(kind)
    validator = validator_for(schema, default=None)
    return validator(schema).is_valid(data)


def test_the_examples_are_valid():
    documents = {name: yaml.safe_load(path.read_text("utf-8")) for name, path in EXAMPLES.items()}
    as_json = json.loads(json.dumps(documents, default=str))
    assert [name for name, data in as_json.items() if not accepts("scenario", data)] == []
    assert accepts("config", yaml.safe_load((ROOT / "config/config.yaml").read_text("utf-8")))


@pytest.mark.parametrize(
    ("change", "valid"),
    [
        ({"level": 0.9}, True),
        ({"level": ["90%"]}, True),
        ({"level": 95}, False),
        ({"family": "binomal"}, False),
        ({"levle": 0.9}, False),
    ],
)
def test_scenarios(change, valid):
    assert (
        accepts("scenario", {"family": "binomial", "priors": {"p": {"preset": "uniform"}}} | change) == valid
    )


def test_settings():
    assert accepts("config", {"formats": "html", "figure_formats": "png", "comparisons": {"c": ["a", "b"]}})
    assert not accepts("config", {"formats": "htm"}) and not accepts("config", {"level": [0.9, 95]})


@pytest.mark.parametrize(
    ("typed", "choice", "is_offered"),
    [
        ("raito", "ratio", True),
        ("Odds Ratio", "odds_ratio", True),
        ("exponetal", "exponential", True),
        ("hazard_ratio", "ratio", False),
        ("median", "mean", False),
        ("beta_binomial", "binomial", False),
        ("inverse_normal", "inverse_gamma", False),
    ],
)
def test_advice_mends_a_slip_and_never_leads_to_another_quantity(typed, choice, is_offered):
    assert ("Did you mean" in suggest(typed, [choice, "other"])) == is_offered
