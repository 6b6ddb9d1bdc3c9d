"""Every prior form with each kind of question, contrast, design and group: python -m validation.pairs

Each pair must give its tables and a report in every format, or be refused with a message.
"""

import re
import sys
import time
import traceback
from collections.abc import Iterator

import luckreport

SETTINGS = {  # of each family: its keys, and data whose mean is k times 0.3
    "binomial": ({}, lambda k: {"successes": 6 * k, "trials": 20}),
    "poisson": ({}, lambda k: {"events": 6 * k, "exposure": 20}),
    "exponential": ({}, lambda k: {"failures": 6, "time": 1.8 * k}),
    "normal": ({"known": {"sd": 0.5}}, lambda k: {"n": 20, "mean": 0.3 * k}),
}
TEXTBOOK = {
    "binomial": {"beta": {"a": 3, "b": 7}},
    "poisson": {"gamma": {"shape": 3, "rate": 10}},
    "exponential": {"inverse_gamma": {"shape": 4, "scale": 0.9}},
    "normal": {"normal": {"mean": 0.3, "sd": 0.2}},
}


def forms(family: str) -> dict[str, dict]:
    data, named = SETTINGS[family][1], TEXTBOOK[family]
    studies = {role: [value, data(2)[role], value] for role, value in data(1).items()}
    rectangle = {"n0": [2, 10], "y0": [0.2, 0.4]}
    return {
        "textbook": named,
        "rectangle": rectangle,
        "discount": named | {"discount": [0, 1]},
        "jeffreys": {"preset": "jeffreys"},
        "elicit": {"elicit": {"5%": 0.15, "95%": 0.6}},
        "historical": {"historical": studies},
        "polygon": {"polygon": [[2, 0.3], [9, 0.2], [9, 0.4]]},
        "boat": {"boat": {"n0": [4, 9], "y0": 0.3, "a": 0.5, "b": 0.8}},
        "any_of": {"any_of": [named, rectangle]},
        "mixture": {"mixture": [named | {"weight": 0.6}, named | {"weight": 0.4}]},
        "robust": named | {"robust": [0.1, 0.5]},
        "robust set": rectangle | {"robust": 0.2},
        "meta_analysis": {"meta_analysis": studies},
        "lognormal": {"lognormal": {"median": 0.3, "error_factor": [1.5, 2]}},
    }


def features(family: str) -> dict[str, dict]:
    data = SETTINGS[family][1]
    future = {"binomial": {"trials": 10, "at_least": 4}, "poisson": {"exposure": 10, "at_least": 4}}
    question = {"q": {"parameter": {"above": 0.2}, "threshold": 0.9}}
    two = {"datasets": {"d": data(2), "e": data(1)}}
    arms = {"a": {"prior": "other", "dataset": "d"}, "b": {"prior": "p", "dataset": "e"}, "threshold": 0.9}
    difference = two | {"contrasts": {"c": arms | {"difference": {"above": 0}}}}
    design = {"question": "q", "n": 20, "truth": [0.2, 0.45]}
    stopping = {"looks": [10], "efficacy": 0.99, "futility": {"predictive": 0.1}}
    grouped = {role: [value, data(2)[role], value] for role, value in data(1).items()} | {"by": list("xyz")}
    return {
        "questions": {
            "questions": question
            | {"two ends": {"parameter": {"above": 0.2, "below": 0.5}, "threshold": 0.5}}
            | {"next": {"next": future.get(family, {"above": 0.4}), "threshold": 0.3}}
        },
        "no data": {"datasets": {}, "questions": question},
        "groups": {"datasets": {"d": grouped}, "questions": question, "detail": "summary"},
        "difference": difference,
        "ratio": two | {"contrasts": {"c": arms | {"ratio": {"above": 1.2}}}},
        "odds ratio": two | {"contrasts": {"c": arms | {"odds_ratio": {"above": 1}}}},
        "size": {"questions": question, "designs": {"plan": design | {"power": 0.7}}},
        "looks": {"questions": question, "designs": {"plan": design | stopping | {"assurance": "p"}}},
        "two arms": difference
        | {"designs": {"plan": {"contrast": "c", "n": [[15, 10]], "truth": [[0.6, 0.3]]}}},
    }


def scenarios(family: str) -> Iterator[tuple[str, dict]]:
    keys, data = SETTINGS[family]
    for form, prior in forms(family).items():
        for feature, asked in features(family).items():
            priors = {"p": prior, "other": TEXTBOOK[family]}
            yield (
                f"{family}, {form}, {feature}",
                {"family": family, **keys, "priors": priors, "datasets": {"d": data(1)}} | asked,
            )


def outcome(scenario: dict, paper: str) -> str:
    try:
        result = luckreport.analyse(scenario)
    except luckreport.LuckError as error:
        return f"refused: {error}"
    page = re.sub(r"(?s)<(style|script|pre).*?</\1>|<[^>]*>", " ", result.html())
    getattr(result, paper)()
    stray = re.search(r".{0,40}(\b(nan|inf|None)\b|[{}]).{0,40}", page)
    return f"FAILED: the report says '{stray[0]}'" if stray else "works"


def main(families: list[str]) -> int:
    failed = 0
    for family in families or SETTINGS:
        for place, (name, scenario) in enumerate(scenarios(family)):
            start = time.process_time()
            try:
                said = outcome(scenario, ("pdf", "docx")[place % 2])
            except Exception:
                said = f"FAILED: {traceback.format_exc(-2)}"
            failed += said.startswith("FAILED")
            print(f"{name:45} {time.process_time() - start:5.1f} s  {said}", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(min(main(sys.argv[1:]), 1))
