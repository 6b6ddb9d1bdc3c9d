"""Scenario files as people type and save them."""

import random
import re
from pathlib import Path

import pytest

import luckreport
from luckreport import LuckError, limits
from luckreport.scenario.load import load_config

ROOT = Path(__file__).parents[2]
BINOMIAL = "family: binomial\npriors:\n  p: {n0: [1, 8], y0: [0.7, 0.8]}\n"
LIFE = "family: exponential\npriors:\n  p: {n0: [1, 4], y0: [2, 6]}\n"
ASKED = BINOMIAL + "questions:\n  q: {parameter: {above: 0.5}, threshold: 0.9}\n"


@pytest.fixture
def analyse(tmp_path):
    (tmp_path / "prüf daten.csv").write_text("unit,hours,failed\nA,1.5,yes\nA,2.5,no\nNA,10,yes\nB,,no\n")
    (tmp_path / "negative.csv").write_text("hours\n3\n-4\n")

    def run(text, encoding="utf-8"):
        (tmp_path / "s.yaml").write_bytes(text.encode(encoding))
        return luckreport.analyse(tmp_path / "s.yaml")

    return run


def prior(text, family="binomial"):
    return f"family: {family}\npriors:\n  p: {text}\n"


def data(text, start=BINOMIAL):
    return f"{start}datasets:\n  d: {text}\n"


MISTAKES = [
    (prior("{n0: [8, 1], y0: 0.5}"), "line 3, priors.p.n0|[8, 1]|Write [1, 8]"),
    (prior("{n0: 2, y0: [70, 80]}"), "line 3, priors.p.y0|70|70% or 0.7"),
    (prior("{n0: 2, y0: 0,5}"), "line 3, priors.p.y0|0,5|point"),
    (prior("{n0: 2, y0: [0,2, 0,4]}"), "priors.p.y0|0,2|point"),
    (prior("\n    n0: 2\n    y0: 0,5"), "line 5, priors.p.y0|0,5|point"),
    (prior("{n0: 1:10, y0: 0.5}"), "priors.p.n0|1:10|[1, 10]"),
    (prior("{n0: 1-10, y0: 0.5}"), "1-10|[lower, upper]"),
    (prior("{n0: true, y0: 0.5}"), "priors.p.n0|true is not a number"),
    (prior("{n0: .nan, y0: 0.5}"), ".nan is not a number"),
    (prior("{n0: 1/0, y0: 0.5}"), "1/0 is not a number"),
    (prior("{n0: 0, y0: 0.5}"), "priors.p.n0|above 0"),
    (prior("{n0: 2}"), "y0 or guess"),
    (prior("{n0: 2, yo: 0.5}"), "Unknown key 'yo'|y0"),
    (prior("{betta: {a: 1, b: 1}}"), "betta|Did you mean 'beta'"),
    (prior("{beta: {a: 1}}"), "priors.p.beta|either b or mean"),
    (prior("{gamma: {shape: 1, rate: 2}}"), "not conjugate|beta"),
    (prior("{gamma: {shape: 3, beta: 40}}", "poisson"), "rate: 40|scale: 40"),
    (prior("{beta: {a: 1, b: 1}, discount: 50}"), "priors.p.discount|50% or 0.5"),
    (prior("{preset: jefreys}"), "Did you mean 'jeffreys'"),
    (prior("{boat: {n0: [1, 8], y0: 0.1, a: 2, b: 0.8}}"), "priors.p.boat|between 0 and 1"),
    (prior("{any_of: [{n0: 1, y0: 0.5}, {n0: 1, y0: 2}]}"), "any_of (entry 2).y0"),
    (prior("{n0: 2, y0: 5}", "weibull"), "unknown shape|guess|known"),
    (prior("{n0: 2, y0: 5}", "normal"), "known|sd|normal_unknown_sd"),
    (prior("{n0: 2, y0: 5}", "normal_unknown_sd"), "sd0"),
    (prior("{n0: 2, y0: 0.5}", "binomal"), "line 1, family|Did you mean 'binomial'"),
    (BINOMIAL + "  p: {n0: 2, y0: 0.5}\n", "line 4, priors.p|already on line 3"),
    (BINOMIAL + "level: 95\n", "line 4, level|95% or 0.95"),
    (BINOMIAL + "dataset: {}\n", "line 4|Did you mean 'datasets'"),
    (LIFE + "parameter: rat\n", "Did you mean 'rate'"),
    (data("{successes: 13, trials: 12}"), "line 5, datasets.d.successes|13|more successes than trials"),
    (data("{successes: 2.5, trials: 12}"), "2.5|whole number"),
    (data("{successes: [1, 2], trials: [3, 4, 5]}"), "2 entries|trials has 3"),
    (data("{n: 12, mean: 0.33}"), "0.33|4/12"),
    (data("{events: 2, exposure: 3}"), "events and exposure|successes and trials"),
    (data("{values: [won, lost]}"), "won|success"),
    (data("{values: [won, lost], success: wn}"), "Did you mean 'won'"),
    (prior("{historical: {events: 0, exposure: 40}}", "poisson"), "gamma: {shape: 0.5, rate: 40}"),
    (data("{values: []}"), "empty"),
    (data("{values: [3, -4, 5]}", LIFE), "values (entry 2)|-4"),
    (data("{values: [1,250, 3,400]}", LIFE), "1,250|comma"),
    (data("{values: [3, 4], censored: [0, 2]}", LIFE), "censored (entry 2)|flag"),
    (data("{values: hours}", LIFE), "hours|add file"),
    (data("{file: negative.csv, values: hours}", LIFE), "negative.csv, row 3, column 'hours'|-4"),
    (data("{file: prüf daten.csv, values: hours, where: {unit: C}}", LIFE), "where.unit|C"),
    (data("{file: absent.csv, values: hours}", LIFE), "datasets.d.file|absent.csv"),
    (data("{simulate: {truth: 25, n: 10}}"), "simulate.truth|25% or 0.25"),
    (BINOMIAL + "questions:\n  q: {parameter: {above: 50}}\n", "line 5|50% or 0.5"),
    (BINOMIAL + "questions:\n  q: {parameter: {equals: 0.5}}\n", "continuous"),
    (BINOMIAL + "questions:\n  q: {parameter: {above: 0.7, below: 0.2}}\n", "empty"),
    (BINOMIAL + "questions:\n  q: {next: {at_least: 6}}\n", "6|trials: 1"),
    (BINOMIAL + "questions:\n  q: {next: {at_least: 90%, trials: 50}}\n", "a count|write 45"),
    (
        prior("{historical: {successes: 0, trials: 50}}"),
        "priors.p.historical|impossible|beta: {a: 0.5, b: 50.5}",
    ),
    (prior("{historical: old}"), "old|keys of a dataset"),
    (LIFE + "questions:\n  q: {next: {trials: 3, above: 6}}\n", "takes no trials"),
    (ASKED + "designs:\n  d: {question: qq, n: 5, truth: 0.5}\n", "line 7|Did you mean 'q'"),
    (ASKED + "designs:\n  d: {question: q, n: 5.5, truth: 0.5}\n", "5.5|whole"),
    (BINOMIAL + "contrasts:\n  c: {a: {prior: p}, b: {prior: z}, ratio: {above: 1}}\n", "c.b.prior|'z'"),
    ("family: binomial\npriors:\n\tp: 1\n", "line 3|tabs"),
    ("title: a: b\n" + BINOMIAL, "line 1|Quote"),
    (prior("*gone"), "line 3|anchor"),
    (BINOMIAL + "---\n" + BINOMIAL, "second document"),
    ("", "family|missing"),
    ("- 1\n", "mapping"),
    (prior("!!python/object/apply:os.getcwd []"), "a prior is a mapping"),
    # Limits
    (data("{simulate: {truth: 0.5, n: 1e12}}"), f"{limits.SIMULATED:,}"),
    (BINOMIAL + "questions:\n  q: {next: {trials: 1e9, above: 6}}\n", "trials|1e+07"),
    (BINOMIAL + "".join(f"  p{i}: {{n0: 1, y0: 0.5}}\n" for i in range(1000)), "Priors × datasets"),
    ("a: " + "[" * 100_000, "nesting"),
    (
        "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(20)),
        "aliases",
    ),
    ("#" * (limits.YAML_BYTES + 1), "bytes"),
]


@pytest.mark.parametrize(("text", "words"), MISTAKES, ids=[words for _, words in MISTAKES])
def test_a_mistake_is_named_with_its_place_and_remedy(analyse, text, words):
    with pytest.raises(LuckError) as refusal:
        analyse(text)
    assert [word for word in ("s.yaml", *words.split("|")) if word not in str(refusal.value)] == []


def test_all_errors_come_together_and_none_follows_from_another(analyse):
    text = """family: binomial
level: 95
priors:
  a: {n0: [8, 1], y0: 0.5}
  b: {n0: 2, y0: 70}
datasets:
  d: {successes: 13, trials: 12}
  e: {sucesses: 1, trials: 12}
contrasts:
  fine: {a: {prior: a, dataset: d}, b: {prior: b, dataset: e}, difference: {above: 0}}
"""
    with pytest.raises(LuckError) as refusal:
        analyse(text)
    assert re.findall(r"s.yaml, line (\d+)", str(refusal.value)) == ["2", "4", "5", "7", "8"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_encodings_and_line_endings(analyse, encoding, ending):
    text = data("{file: prüf daten.csv, values: hours, failed: failed, by: unit}", LIFE)
    bounds = analyse(text.replace("\n", ending), encoding).tables["bounds"]
    assert bounds[["group", "n", "tau"]].to_numpy().tolist() == [["A", 1, 4], ["NA", 1, 10]]


@pytest.mark.parametrize("title", ["n₀ and y₀", "σ²", "→", "Größe ±5 µm", "泵"])
def test_utf8_is_never_taken_for_another_encoding(analyse, title):
    assert title in repr(analyse(f"title: {title}\n{BINOMIAL}"))


def test_no_break_spaces_from_a_web_page(analyse):
    assert analyse(data("{successes: 6, trials: 12}").replace(" ", "\xa0")).tables["bounds"].tau.item() == 6


def test_numbers_names_and_anchors(analyse):
    text = """family: binomial
title: 2027
priors:
  no: &base {n0: [1e1, 2.0E+1], y0: [1/40, 5%], note: }
  010: {<<: *base, n0: 010}
datasets:
  on: {values: [yes, No, TRUE, 0, 1]}
  tight: {values: [1,0,1,1]}
  labels: {values: [won, lost, Won], success: won}
"""
    bounds = analyse(text).tables["bounds"]
    assert bounds.prior.tolist() == ["no"] * 3 + ["010"] * 3
    assert bounds[["n0_lower", "n0_upper", "y0_lower", "y0_upper"]].to_numpy()[[0, 3]].tolist() == [
        *([10, 20, 0.025, 0.05], [10, 10, 0.025, 0.05])
    ]
    assert bounds[["dataset", "n", "tau"]].to_numpy()[:3].tolist() == [
        ["on", 5, 3],
        ["tight", 4, 3],
        ["labels", 3, 2],
    ]


def test_config_errors_and_overrides(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text("level: 0.9\nformats: [htm]\ncomparisons:\n  ../up: {scenarios: [a]}\n")
    with pytest.raises(LuckError, match=r"(?s)line 2, formats.*'html'.*line 4.*names a folder"):
        load_config([path])
    path.write_text("level: 0.9\ntitle: A\n")
    config = load_config([path], {"title": "B"})
    assert (config.level, config.title) == ([0.9], "B")


PIECES = [
    "0",
    "-1",
    "1",
    "1e99",
    "1e-99",
    "0.5",
    "[]",
    "{}",
    "~",
    "x",
    "[1, 2]",
    "[[1]]",
    "{a: 1}",
    "*a",
    "'",
    "50%",
    ":",
    ",",
    "é",
]


def mutated(text, rng):
    parts = re.findall(r"[\w./%-]+|.|\n", re.sub(r"description: >\n(  .*\n)+", "", text).split("\n", 1)[1])
    words = [i for i, part in enumerate(parts) if part.strip()]
    numbers = [i for i in words if parts[i][0].isdigit()]
    for _ in range(rng.randint(1, 2)):
        parts[rng.choice(rng.choice([words, numbers]))] = rng.choice([*PIECES, "", parts[rng.choice(words)]])
    return "".join(parts).replace("../data", str(ROOT / "config/data"))


@pytest.mark.slow
def test_damaged_scenarios_give_a_result_or_a_refusal(analyse):
    rng, outcomes = random.Random(0), []
    examples = [path.read_text("utf-8") for path in sorted((ROOT / "config/scenarios").glob("*.yaml"))]
    for _ in range(400):
        try:
            outcomes.append("prior" in analyse(mutated(rng.choice(examples), rng)).tables["estimates"])
        except LuckError as error:
            outcomes.append(str(error))
    assert outcomes.count(True) > 20
    assert sum("s.yaml" in str(outcome) for outcome in outcomes) > 200
