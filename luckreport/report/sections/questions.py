"""For each question: its probability under each prior, and what would change the verdict."""

from luckreport.figures.common import figure_name
from luckreport.inference.verdict import verdict
from luckreport.report.blocks import Blocks, Table, joined, section
from luckreport.report.context import ReportContext, graded
from luckreport.report.events import question_event
from luckreport.report.prior_words import member_words
from luckreport.report.sections.tipping import tipping_blocks
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import phrases, rounding


def _table(ctx: ReportContext, name: str) -> Table:
    study, asked, rows, has_set = ctx.study, ctx.scenario.questions[name], [], False
    for names, case, prior in ctx.by_dataset():
        bounds, own = study.answers[prior, name], study.fit(prior, asked.categories).prior
        before, after = bounds.take(BEFORE_DATA), bounds.take(case.row)
        members = [
            "" if own.is_single else member_words(ctx, at, own) for at in (after.lower_at, after.upper_at)
        ]
        has_set |= any(members)
        rows.append(
            [
                *names,
                rounding.probability(before.lower, before.upper) if case.has_data else "",
                rounding.probability(after.lower, after.upper, asked.threshold),
                graded(str(verdict(after.lower, after.upper, asked.threshold))) if case.has_data else "",
                *members,
            ]
        )
    verdict_at = f"Verdict at {rounding.exact(asked.threshold or 0)}"
    header = ["Data", "Prior", "Before the data", "Probability", verdict_at, "Lowest under", "Highest under"]
    caption = ctx.say("questions.table", event=question_event(ctx, asked))
    return ctx.table(
        joined([caption, ctx.say("questions.table_of_sets") if has_set else ""]),
        header,
        rows,
        "probabilities",
    )


def blocks(ctx: ReportContext) -> Blocks:
    for name, asked in ctx.scenario.questions.items():
        anchor, future = figure_name("question", name), phrases.future(ctx.scenario, asked.size or 1)
        content = [
            *ctx.note("questions", name),
            _table(ctx, name),
            *ctx.figure(anchor, "question", "predictive", future=future),
            *tipping_blocks(ctx, name),
        ]
        yield from section(ctx.scenario.label("questions", name), anchor, content)
