"""How each design would behave before any data."""

import numpy as np

from luckreport.analysis import designs
from luckreport.analysis.study import Block
from luckreport.figures.common import figure_name, matching
from luckreport.report.blocks import Bullets, Heading, led, paragraph
from luckreport.report.material import Material, Section, table
from luckreport.wording import phrases, rounding


def _pair(first: float, second: float) -> str:
    return rounding.exact(first, 6) + ("" if np.isnan(second) else f" vs {rounding.exact(second, 6)}")


def _sizes_sentence(m: Material, name: str) -> str:
    found, parts = matching(m.study.get(designs.design_sizes), design=name), []
    for block in found[:6]:
        sizes = [n for n in (block["n"], block["n_b"]) if not np.isnan(n)]
        size = " vs ".join(rounding.exact(n) if m.family.whole_n else rounding.up(n, n / 10) for n in sizes)
        size = "any amount, however small," if sizes == [0] else size
        parts.append(f"{size or 'no size searched'} at a truth of {_pair(block['truth'], block['truth_b'])}")
    if not parts:
        return ""
    power = rounding.percent(found[0]["power"])
    return f" The fewest {m.family.n_words} that give {power} power: {'; '.join(parts)}."


def design_sentence(m: Material, name: str) -> str:
    design, study = m.scenario.designs[name], m.study
    block = max(matching(study.get(designs.designs), design=name), key=lambda b: b["n"])
    size = f"With {_pair(block['n'], block['n_b'])} {m.family.n_words}"
    met = np.broadcast_to(block["p_met"], len(design.truths))
    if np.isnan(met).any():
        return f"{size}, some outcomes leave the posterior improper, so the rule has no verdict."
    holds = designs.event_holds(study, design)
    kinds = (
        {"": met}
        if holds is None
        else {
            " where the event is false (type I error)": met[~holds],
            " where the event is true (power)": met[holds],
        }
    )
    parts = [rounding.probability(p.min(), p.max()) + words for words, p in kinds.items() if len(p)]
    text = f"{size}, over the listed true values, the chance of the verdict met is {', and '.join(parts)}."
    return text + _sizes_sentence(m, name)


def _range_words(m: Material, block: Block) -> str:
    family, n, first, last = m.family, block["n"], block["tau_from"], block["tau_to"]
    opens, closes = first <= n * family.y_domain[0], last >= n * family.y_domain[1]
    if opens and closes:
        return "whatever is observed"
    if family.discrete:
        counts = family.next_words.removeprefix("the number of ") if family.size_key else "in total"
        phrase, ends = "with {} " + counts, [rounding.exact(first), rounding.exact(last)]
    else:
        noise = float(np.sqrt(family.variance(np.array(last if opens else first) / n) / n))
        phrase = f"with an observed {family.y_words} of {{}}"
        ends = [rounding.up(first / n, noise), rounding.down(last / n, noise)]
    span = f"{ends[1]} or less" if opens else f"{ends[0]} or more" if closes else " to ".join(ends)
    return phrase.replace("{}", ends[0] if first == last else span)


def _boundaries(m: Material, name: str) -> Section:
    blocks, design = matching(m.study.get(designs.design_boundaries), design=name), m.scenario.designs[name]
    items = []
    for n, *_ in design.sizes[:12] if blocks and design.question else []:
        met, missed = (
            " or ".join(_range_words(m, b) for b in matching(blocks, n=n, verdict=v))
            for v in ("met", "not_met")
        )
        text = (f"met {met}" if met else "never met") + (f"; not met {missed}" if missed else "")
        items.append(led(f"{phrases.counted(n, m.family.n_words)}:", f"{text}."))
    if items:
        yield Bullets(items)
    elif blocks:
        yield paragraph(
            "The decision boundary in arm a depends on the outcome in arm b; design_boundaries.csv lists it.",
            small=True,
        )


def _tables(m: Material, name: str) -> Section:
    chances, errors = [], []
    for block in matching(m.study.get(designs.designs), design=name):
        for i in range(len(block["truth"])):
            row = {key: value[i] if np.ndim(value) else value for key, value in block.items()}
            keys = ["" if i else _pair(row["n"], row["n_b"]), _pair(row["truth"], row["truth_b"])]
            columns = ("p_met", "p_undecided", "p_not_met", "p_strong_conflict")
            chances.append(
                [*keys, *(rounding.probability(row[key]) if key in row else "" for key in columns)]
            )
            if "coverage" in row:
                noise = 1e-12 * np.nan_to_num(row["rmse_lower"], posinf=0)
                bias = (0.0 if abs(row[key]) < noise else row[key] for key in ("bias_lower", "bias_upper"))
                union = [rounding.probability(row["coverage"]), rounding.number(row["expected_width"])]
                errors.append(
                    [*keys, *union, rounding.span(*bias), rounding.span(row["rmse_lower"], row["rmse_upper"])]
                )
    header = ["n", "Truth", "Met", "Depends on the prior", "Not met", "Strong conflict"]
    yield table("The chance of each verdict.", header, chances)
    if errors:
        caption = f"The union of {m.level} HDIs, and the error of the posterior mean over the set."
        yield table(caption, ["n", "Truth", "Coverage", "Expected width", "Bias", "RMSE"], errors)


def section(m: Material) -> Section:
    scenario = m.scenario
    if scenario.designs:
        yield Heading("Designs", "designs")
    for name, design in scenario.designs.items():
        figure, rule = figure_name("design", name), f"“{scenario.label('contrasts', design.contrast)}”"
        if design.question:
            rule = f"“{scenario.label('questions', design.question)}” under {m.prior_name(design.prior)}"
        yield Heading(scenario.label("designs", name), figure, 2)
        yield paragraph(
            f"The rule is the verdict on {rule}, from the new data alone. {design_sentence(m, name)}"
        )
        yield from m.note("designs", name)
        yield from _boundaries(m, name)
        caption = (
            "The chance of each verdict before any data are seen. What remains is the chance of not met."
        )
        yield from m.figure(figure, "Operating characteristics of the design", caption)
        yield from _tables(m, name)
