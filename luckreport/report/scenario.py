"""A scenario's report. A new section is a file in `sections/` and a name in one of the lists here."""

from collections.abc import Sequence
from importlib import import_module

import numpy as np

from luckreport.report.blocks import Block, Document, section
from luckreport.report.context import ReportContext
from luckreport.report.markdown import from_markdown
from luckreport.report.sections.provenance import attachments

EVIDENCE = (
    "inputs",
    "studies",
    "estimates",
    "lifetimes",
    "groups",
    "conflict",
    "contrasts",
    "questions",
    "quantiles",
    "designs",
    "trends",
    "model_check",
)
APPENDIX = ("what_if", "further", "method", "provenance")


def _sections(ctx: ReportContext, names: Sequence[str]) -> list[Block]:
    return [
        block for name in names for block in import_module(f"luckreport.report.sections.{name}").blocks(ctx)
    ]


@np.errstate(all="ignore")
def scenario_report(ctx: ReportContext, author: str, on_screen: bool = True) -> Document:
    """Without `on_screen`, what only HTML can show is not computed."""
    blocks = from_markdown(ctx.scenario.description) + _sections(ctx, ["summary"])
    if ctx.scenario.detail == "summary":
        blocks += _sections(ctx, ["inputs", "provenance"])
    else:
        blocks += section("Evidence", "evidence", _sections(ctx, EVIDENCE))
        blocks += _sections(ctx, ["explorer"] if on_screen else [])
        blocks += section("Appendix", "appendix", _sections(ctx, APPENDIX))
    return Document(ctx.scenario.title, "", author, blocks, attachments(ctx))
