"""How each design would behave before any data."""

import numpy as np

from luckreport.analysis import designs
from luckreport.analysis.study import Block
from luckreport.figures.common import figure_name, matching
from luckreport.report.blocks import Bullets, Heading, paragraph, runs
from luckreport.report.material import Material, Section, table
from luckreport.wording import phrases, rounding


def _pair(first: float, second: float) -> str:
    return rounding.exact(first, 6) + ("" if np.isnan(second) else f" vs {rounding.exact(second, 6)}")


def design_sentence(m: Material, name: str) -> str:
    design, study = m.scenario.designs[name], m.study
    block = max(matching(study.get(designs.designs), design=name), key=lambda b: b["n"])
    size, met = (
        f"With {_pair(block['n'], block['n_b'])} {m.family.n_words}",
        np.broadcast_to(block["p_met"], len(design.truths)),
    )
    if np.isnan(met).any():
        return f"{size}, some outcomes leave the posterior improper, so the rule has no verdict."
    holds, parts = designs.event_holds(study, design), []
    if holds is None:
        return f"{size}, the chance of the verdict met is {rounding.probability(met.min(), met.max())} over the listed true values."
    if not holds.all():
        parts.append(
            f"at most {rounding.probability(met[~holds].max())} where the event is false (type I error)".replace(
                "at most <", "<"
            )
        )
    if holds.any():
        parts.append(
            f"{rounding.probability(met[holds].min(), met[holds].max())} where the event is true (power)"
        )
    text = f"{size}, over the listed true values, the chance of the verdict met is {', and '.join(parts)}."
    for found in matching(study.get(designs.design_sizes), design=name)[:3]:
        goal = f"A power of {rounding.percent(found['power'])} at a truth of {_pair(found['truth'], found['truth_b'])}"
        n = (
            _pair(found["n"], found["n_b"])
            if m.family.whole_n
            else " vs ".join(rounding.up(v, v / 10) for v in (found["n"], found["n_b"]) if v == v)
        )
        text += (
            f" {goal} is not reached at any size searched."
            if np.isnan(found["n"])
            else f" {goal} is first reached with {n} {m.family.n_words}."
        )
    return text


def _range_words(m: Material, block: Block) -> str:
    family, n = m.family, block["n"]
    first, last = block["tau_from"], block["tau_to"]
    opens, closes = first <= n * family.y_domain[0], last >= n * family.y_domain[1]
    if opens and closes:
        return "whatever is observed"
    if family.discrete:
        what, ends = "a total count of", [rounding.exact(first), rounding.exact(last)]
    else:
        noise = float(np.sqrt(family.variance(np.array(last if opens else first) / n) / n))
        what, ends = f"a {family.y_words} of", [rounding.up(first / n, noise), rounding.down(last / n, noise)]
    if first == last:
        return f"for {what} {ends[0]}"
    return (
        f"for {what} {ends[1]} or less"
        if opens
        else f"for {what} {ends[0]} or more"
        if closes
        else f"for {what} {ends[0]} to {ends[1]}"
    )


def _boundaries(m: Material, name: str) -> Section:
    blocks, design, items = (
        matching(m.study.get(designs.design_boundaries), design=name),
        m.scenario.designs[name],
        [],
    )
    if design.contrast:
        yield paragraph(
            "The decision boundary in arm a depends on the outcome in arm b; design_boundaries.csv lists it.",
            small=True,
        )
        return
    for (n,) in design.sizes[:12]:
        ranges = {
            word: [_range_words(m, b) for b in matching(blocks, n=n, verdict=word)]
            for word in ("met", "not_met")
        }
        words = [
            f"{phrases.VERDICTS[w]} {' or '.join(found)}" if found else f"never {phrases.VERDICTS[w]}"
            for w, found in ranges.items()
        ]
        if blocks:
            items.append(
                runs(
                    f"With {phrases.counted(n, m.family.n_words)}: {'; '.join(words).replace('never not met', 'never ruled out')}."
                )
            )
    if items:
        yield Bullets(items)


def section(m: Material) -> Section:
    scenario = m.scenario
    if scenario.designs:
        yield Heading("Designs", "designs")
    for name, design in scenario.designs.items():
        figure = figure_name("design", name)
        rule = (
            f"{scenario.label('questions', design.question)}, under {m.prior_name(design.prior)}"
            if design.question
            else scenario.label("contrasts", design.contrast)
        )
        yield Heading(scenario.label("designs", name), figure, 2)
        yield paragraph(f"The rule is: {rule}, applied to the new data alone. {design_sentence(m, name)}")
        yield from m.note("designs", name)
        yield from _boundaries(m, name)
        caption = "The chance of each verdict before any data are seen. The rest of the chance is for the verdict not met."
        yield from m.figure(figure, "Operating characteristics of the design", caption)
        chances, errors = [], []
        for block in matching(m.study.get(designs.designs), design=name):
            for i in range(len(design.truths)):
                row = {key: value[i] if np.ndim(value) else value for key, value in block.items()}
                keys = ["" if i else _pair(row["n"], row["n_b"]), _pair(row["truth"], row["truth_b"])]
                chances.append(
                    [
                        *keys,
                        *(rounding.probability(row[key]) for key in ("p_met", "p_undecided", "p_not_met")),
                    ]
                )
                if "coverage" in row:
                    size = 10 * row["rmse_upper"]
                    chances[-1] += [rounding.probability(row["p_strong_conflict"])]
                    errors.append([
                        *keys, rounding.probability(row["coverage"]), rounding.number(row["expected_width"]),
                        rounding.span(*(0.0 if abs(row[k]) < 1e-12 * size < np.inf else row[k] for k in ("bias_lower", "bias_upper"))),
                        rounding.span(row["rmse_lower"], row["rmse_upper"]),
                    ])  # fmt: skip
                else:
                    chances[-1] += [""]
        yield table(
            "The chance of each verdict.",
            ["n", "Truth", "Met", "Depends on the prior", "Not met", "Strong conflict"],
            chances,
        )
        if errors:
            caption = f"The union of {m.level} HDIs, and the error of the posterior mean over the set."
            yield table(caption, ["n", "Truth", "Coverage", "Expected width", "Bias", "RMSE"], errors)
