"""A scenario's report. A new section is a file in `sections/` and a line in `SECTIONS`."""

from importlib import import_module

import numpy as np

from luckreport.report.blocks import Document
from luckreport.report.context import ReportContext
from luckreport.report.markdown import from_markdown
from luckreport.wording import phrases

SECTIONS = (
    "findings",
    "overview",
    "inputs",
    "groups",
    "conflict",
    "distributions",
    "questions",
    "contrasts",
    "designs",
    "what_if",
    "model_check",
    "method",
    "provenance",
)


def scenario_report(ctx: ReportContext, author: str) -> Document:
    scenario = ctx.scenario
    counts = (
        phrases.counted(len(scenario.priors), "priors"),
        phrases.counted(len(scenario.datasets), "datasets"),
    )
    subtitle = f"{phrases.capital(scenario.family.name.replace('_', ' '))} model, {counts[0]}, {counts[1]}"
    blocks = from_markdown(scenario.description)
    with np.errstate(all="ignore"):
        for name in SECTIONS:
            blocks += import_module(f"luckreport.report.sections.{name}").section(ctx)
    return Document(scenario.title, subtitle, author, blocks)
