"""Each kind of sentence in a summary, read back as a reader would and checked against the tables."""

import re
from collections import Counter
from functools import cache

import numpy as np
import pytest
from reading import report
from scipy import stats

import luckreport
from luckreport.report.blocks import Finding, plain
from luckreport.report.context import ReportContext
from luckreport.report.sections import summary

SEEDS = range(40)
NUMBER = r"(?:(?:less|more) than )?−?(?:\d[\d,]*(?:\.\d+)?(?: × 10[⁻⁰-⁹¹²³]+)?|10[⁻⁰-⁹¹²³]+|∞)%?"
RANGE = rf"{NUMBER}(?: to {NUMBER})?"
UNIT = r"(?: percentage points?)?"
POWERS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-")
CHECKS = {}


def value(text):
    """A printed number, and how far from it the true one may lie."""
    scale = 0.01 if text.endswith("%") else 1
    digits = re.sub(r"^10(?=⁻)", "1 × 10", text.rstrip("%").split(" than ")[-1]).translate(POWERS)
    lead, _, power = digits.replace(",", "").replace("∞", "inf").partition(" × 10")
    scale *= 10.0 ** int(power or 0)
    number = float(lead) * scale
    if " than " in text:
        return number, min(number, 1 - number)
    step = 10.0 ** -len(lead.partition(".")[2]) * scale
    return number, 1e-2 * step if number in (0, 1) and "." not in lead and scale == 1 else step


def assert_shows(text, lower, upper, scale=1.0):
    """A range holds the true one, and neither a range nor a number is further off than its last digit."""
    ends = [value(end) for end in text.split(" to ")]
    (first, first_step), (last, last_step) = ends[0], ends[-1]
    lower, upper = scale * lower, scale * upper
    slack = 1e-9 * max(abs(lower), abs(upper))
    coarsest = max(first_step, last_step, 1e-3 * abs(upper - lower))
    assert abs(first - lower) <= coarsest + slack and abs(last - upper) <= coarsest + slack
    if len(ends) == 2 and text[0] not in "<>":
        assert first <= lower + slack and upper <= last + slack + ("<" in text) * last_step


def random_scenario(seed):
    rng = np.random.default_rng(seed)
    family = ["binomial", "poisson", "normal", "exponential"][seed % 4]
    centre = round(rng.uniform(0.15, 0.7), 2)

    def near(spread):
        return round(float(np.clip(centre * np.exp(rng.normal(0, spread)), 0.02, 0.9)), 3)

    def prior(kind):
        n0, y0 = int(rng.integers(3, 30)), near(0.5)
        sets = {"n0": [n0, 4 * n0], "y0": [y0, round(y0 + 0.08, 3)]}
        return [{"n0": n0, "y0": y0}, sets, {"n0": 3 * n0, "y0": y0, "discount": [0.3, 1]}][kind]

    def data():
        n, mean = int(rng.integers(8, 60)), near(0.3)
        counts = {"binomial": {"successes": round(n * mean), "trials": n}}
        counts["poisson"] = {"events": round(n * mean), "exposure": n}
        return counts.get(family, {"n": n, "mean": mean})

    side, threshold = rng.choice(["above", "below"]).item(), rng.choice([0.6, 0.8, 0.95]).item()
    scenario = {"family": family, "priors": {"P": prior(seed // 4 % 3)}, "datasets": {"D": data()}}
    scenario |= {"known": {"sd": 0.5}} if family == "normal" else {}
    scenario["interval"] = "central" if seed % 5 == 0 else "hdi"
    if seed % 7 < 3:
        scenario["priors"]["Q"] = prior(int(rng.integers(2)))
    if seed % 10 in (8, 9):
        scenario["datasets"]["E"] = data()
        arms = {"a": {"prior": "P", "dataset": "D"}, "b": {"prior": "P", "dataset": "E"}}
        scale = {"ratio": {side: 1}} if seed % 20 == 9 else {"difference": {side: 0}}
        scenario["contrasts"] = {"c": arms | scale | {"threshold": threshold}}
    else:
        scenario["questions"] = {"q": {"parameter": {side: near(0.3)}, "threshold": threshold}}
    if seed % 8 < 2 and "questions" in scenario:
        good = round(centre * (0.3 if side == "below" else 1.4), 3)
        scenario["questions"]["q"] |= {"parameter": {side: centre}, "threshold": 0.95}
        scenario["designs"] = {"plan": {"question": "q", "n": [40], "truth": [good], "power": 0.8}}
    return scenario


class Case:
    def __init__(self, seed):
        self.scenario = random_scenario(seed)
        result = luckreport.analyse(self.scenario)
        self.table = cache(result.tables.__getitem__)
        with np.errstate(all="ignore"):
            (section,) = summary.blocks(ReportContext(result._study, {}, {}))
        self.paragraphs = [
            (block.title, plain(text).replace("\xa0", " "))
            for block in section.blocks
            if isinstance(block, Finding)
            for text in block.paragraphs
        ]

    def rows(self, name, **where):
        table = self.table(name)
        for column, wanted in where.items():
            table = table[table[column] == wanted]
        assert len(table)
        return table

    def hull(self, name, **where):
        rows = self.rows(name, **where)
        return rows.lower.min(), rows.upper.max()

    def decided(self, title):
        """The bounds on the probability of a question or a contrast."""
        if title == "c":
            return self.hull("contrasts", quantity="probability")
        return self.hull("probabilities", stage="posterior")

    @property
    def threshold(self):
        return next(iter((self.scenario.get("contrasts") or self.scenario["questions"]).values()))[
            "threshold"
        ]


def check(pattern):
    return lambda function: CHECKS.setdefault(re.compile(pattern), function)


def dataset_of(text):
    return "E" if text.startswith("E") and text[1] in ":," else "D"


@check(rf"There is a probability of ({RANGE}) that .*?; the rule asks for ({NUMBER})\.")
def probability(case, title, match):
    assert_shows(match[1], *case.decided(title))
    assert float(match[2]) == case.threshold


@check(r"^Met( under .*?)?\.")
def met(case, title, match):
    assert case.decided(title)[0] >= case.threshold


@check(r"^Not met( under .*?)?\.")
def not_met(case, title, match):
    assert case.decided(title)[1] < case.threshold


@check(r"^Depends on the prior[.,]")
def undecided(case, title, match):
    lower, upper = case.decided(title)
    assert lower < case.threshold <= upper


@check(r"It is met under .*?\.(?= |$)")
def sides(case, title, match):
    verdicts = dict(case.rows("probabilities", stage="posterior")[["prior", "verdict"]].to_numpy())
    for prior, verdict in verdicts.items():
        before = match[0].split(f" {prior}")[0]
        last = max(("met under", "some of the priors in", "not under"), key=before.rfind)
        assert verdict == {"met under": "met", "not under": "not_met"}.get(last, "undecided")


@check(rf"is estimated at ({RANGE})(.*?) \(95% interval: ({RANGE})\)")
def estimate(case, title, match):
    if title == "c":
        return
    where = {"stage": "posterior", "dataset": dataset_of(match.string)}
    means = case.hull("estimates", quantity="mean", **where)
    union = case.hull("intervals", quantity=case.scenario["interval"], **where)
    assert_shows(match[1], *means)
    assert_shows(match[3], *union)
    share = np.ptp(means) / np.ptp(union)
    assert ("small part" not in match[2] or share < 0.2) and ("most of" not in match[2] or share >= 0.5)
    assert "sizeable" not in match[2] or 0.2 <= share < 0.5


@check(rf"From the data alone it would be ({NUMBER}), which is (lower|higher) than")
def data_alone(case, title, match):
    (mle,) = set(case.rows("bounds", dataset=dataset_of(match.string)).mle)
    lowest, highest = case.hull(
        "estimates", quantity="mean", stage="posterior", dataset=dataset_of(match.string)
    )
    assert_shows(match[1], mle, mle)
    assert mle < lowest if match[2] == "lower" else mle > highest


@check(rf"an estimated ({RANGE}){UNIT} (higher|lower|times).*? \(95% interval: ({RANGE})\)")
def effect(case, title, match):
    in_points = "percentage" in match[0]
    scale = (100 if in_points else 1) * (-1 if match[2] == "lower" else 1)
    for text, quantity in ((match[1], "median"), (match[3], "central")):
        assert_shows(text, *sorted(scale * end for end in case.hull("contrasts", quantity=quantity)))


@check(rf"under (?:those|all that are) worth (less|more) than ({NUMBER})")
def strength(case, title, match):
    rows = case.table("tipping_points")
    rows = rows[
        rows.along.isin(["n0", "n0_any_y0"]) & (rows.holds == ("below" if match[1] == "less" else "above"))
    ]
    printed, step = value(match[2])
    gaps = (rows.value - printed) * (1 if match[1] == "less" else -1)
    assert ((gaps >= -1e-9) & (gaps <= step)).any()  # on the side where the sentence is true


@check(rf"if (less|more) than ({NUMBER}) of the full strength of (\w) is borrowed")
def discount(case, title, match):
    rows = case.rows("tipping_points", along="discount", prior=match[3])
    printed, step = value(match[2])
    gaps = (rows.value - printed) * (1 if match[1] == "less" else -1)
    assert (
        (gaps >= -1e-9) & (gaps <= step) & (rows.holds == ("below" if match[1] == "less" else "above"))
    ).any()


@check(r"No degree of borrowing from (\w), from none to all, changes")
def no_discount(case, title, match):
    bands = case.rows("borrowing", prior=match[1])
    assert (bands.lower >= case.threshold).all() or (bands.upper < case.threshold).all() or title == "c"


@check(rf"it takes a best guess (below|above) ({NUMBER})")
def guess(case, title, match):
    rows = case.rows("tipping_points", along="y0", holds="above" if match[1] == "below" else "below")
    printed, step = value(match[2])
    gaps = (printed - rows.value) * (1 if match[1] == "below" else -1)
    assert ((gaps >= -1e-9) & (gaps <= step)).any()


@check(r"^(Yes|In part|No)(?:t as a whole)?\. ")
def conflict(case, title, match):
    grades = set(case.table("conflict").grade)
    assert match[1] == ("Yes" if "strong" in grades else "In part" if "partial" in grades else "No")


@check(r"a (strong|partial) conflict between (the data|\w) and (\w)\.(.*)")
def clash(case, title, match):
    where = {"dataset": match[2].replace("the data", "D"), "prior": match[3]}
    (row,), (bounds,) = (case.rows(name, **where).itertuples() for name in ("conflict", "bounds"))
    assert row.grade == match[1]
    expected, seen = re.search(rf"was ({RANGE}); the data alone give ({NUMBER})", match[4]).groups()
    assert_shows(expected, bounds.y0_lower, bounds.y0_upper)
    assert_shows(seen, bounds.sample_mean, bounds.sample_mean)
    assert ("has widened" in match[4]) == (bounds.delta_y_conflict > 0)
    if row.grade == "strong":
        assert_shows(re.search(rf"only ({NUMBER})", match[4])[1], row.tail_p_upper, row.tail_p_upper)
    else:
        assert value(re.search(rf"worth more than ({NUMBER})", match[4])[1])[0] >= row.surprised_from_n0


@check(rf"Size needed: ({NUMBER}) .*? at most ({NUMBER})\. Its type I error is ({NUMBER})")
def size(case, title, match):
    (row,) = case.table("design_sizes").itertuples()
    assert row.n <= value(match[1])[0] <= 1.002 * row.n and value(match[2])[0] == pytest.approx(row.alpha)
    assert_shows(match[3], row.type_1_error, row.type_1_error)


@check(rf"With 40 .*?, the (type I error|power) is ({NUMBER})")
def at_the_listed_size(case, title, match):
    (chance,) = (
        case.table("designs").p_met if match[1] == "power" else case.table("design_risks").type_1_error
    )
    assert_shows(match[2], chance, chance)


@pytest.mark.slow
def test_each_kind_of_sentence_agrees_with_the_tables():
    seen = Counter()
    for seed in SEEDS:
        case = Case(seed)
        for title, text in case.paragraphs:
            for pattern, verify in CHECKS.items():
                for match in pattern.finditer(text):
                    print(seed, text)  # shown on failure
                    verify(case, title, match)
                    seen[verify.__name__] += 1
    assert [verify.__name__ for verify in CHECKS.values() if not seen[verify.__name__]] == []


@pytest.mark.parametrize(
    ("text", "ends"), [("0.41 to 0.6", (0.4, 0.6)), ("0.40 to 0.59", (0.4, 0.595)), ("52%", (0.5, 0.5))]
)
def test_a_wrong_number_would_be_noticed(text, ends):
    with pytest.raises(AssertionError):
        assert_shows(text, *ends)


def test_a_best_guess_for_a_rate_falls_as_the_mean_life_rises():
    """y0 is a mean life, so the limit on it turns round. The verdict changes just beyond the printed rate."""
    scenario = {"family": "exponential", "parameter": "rate", "unit": "hours"}
    scenario["priors"] = {"P": {"n0": 4, "y0": 500}}
    scenario["datasets"] = {"D": {"failures": 3, "time": 4000}}
    scenario["questions"] = {"q": {"parameter": {"below": 0.0025}, "threshold": 0.9}}
    rate, *_ = re.findall(r"it takes a best guess above ([\d.]+) per hour", report(scenario))
    chances = [
        stats.gamma.cdf(0.0025, 8, scale=1 / (4 / guess + 4000))
        for guess in (float(rate), 1.01 * float(rate))
    ]
    assert chances[0] >= 0.9 > chances[1]
