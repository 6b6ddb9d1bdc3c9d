"""Other data of the same size, and fewer of them."""

from luckreport.report.blocks import Blocks, section
from luckreport.report.context import ReportContext


def blocks(ctx: ReportContext) -> Blocks:
    content = [
        *ctx.figure("response", "response", "response"),
        *ctx.figure("sequence", "sequence", "sequence"),
    ]
    yield from section("What if the data had been different?", "what-if", content, folded=True)
