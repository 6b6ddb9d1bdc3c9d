"""Each question and contrast in one line, for the summary's table, the index and the comparisons."""

from typing import NamedTuple

from luckreport.analysis import contrasts, verdicts
from luckreport.analysis.shown import telling
from luckreport.report.blocks import Text
from luckreport.report.context import ReportContext
from luckreport.report.events import contrast_event, question_event
from luckreport.report.findings.contrasts import contrast_probability
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import phrases, rounding

_MOST_ROWS = 10  # of one question


class Answer(NamedTuple):
    """Across all priors."""

    label: str
    event: Text
    case: str
    needs_case: bool  # without it, the answer would be taken for more than it is
    probability: str
    threshold: float | None
    verdict: str  # empty before any data, when nothing has passed or failed
    # For a comparison, which is like for like:
    claim: object  # equal where two scenarios ask the same
    data: tuple[str, str]  # the dataset and the group; empty for a contrast
    by_prior: dict[str, tuple[float, float]]  # the bounds; a contrast has one entry, for its pair of priors
    is_of_failure: bool = False  # then the threshold is the most that is allowed
    arms: tuple[str, ...] = ()  # of a contrast: their datasets or, without data, their priors

    def reverses(self, other: "Answer") -> bool:
        """Whether the two are contrasts of the same arms, each the other way round."""
        return self.arms != other.arms and self.arms == other.arms[::-1]

    @property
    def needed(self) -> str:
        if not self.threshold:
            return ""
        return f"{'at most ' if self.is_of_failure else ''}{rounding.exact(self.threshold)}"


def _of_question(ctx: ReportContext, name: str) -> list[Answer]:
    study, asked = ctx.study, ctx.scenario.questions[name]
    overall, rows, found = study.get(verdicts.overall)[name], study.rows.reported, []
    for row in (rows[place] for place in telling(overall.verdict[rows].tolist(), _MOST_ROWS)):
        bounds = {prior: study.answers[prior, name].take(row) for prior in study.rows.priors_of(row)}
        found.append(
            Answer(
                label=ctx.scenario.label("questions", name),
                event=question_event(ctx, asked),
                case=phrases.row_name(study, row),
                needs_case=row == BEFORE_DATA or not ctx.is_only(row),
                probability=rounding.probability(overall.lower[row], overall.upper[row], asked.threshold),
                threshold=asked.threshold,
                verdict="" if row == BEFORE_DATA else str(overall.verdict[row]),
                claim=(
                    asked.event,
                    asked.size,
                    frozenset(ctx.scenario.categories[i] for i in asked.categories),
                ),
                data=(study.rows.dataset[row], study.rows.group[row]),
                by_prior={prior: (float(own.lower), float(own.upper)) for prior, own in bounds.items()},
            )
        )
    return found


def _of_contrast(ctx: ReportContext, name: str) -> Answer:
    contrast, answer = ctx.scenario.contrasts[name], ctx.study.get(contrasts.answers)[name]
    arms = [contrast.arms[key] for key in sorted(contrast.arms)]
    return Answer(
        label=ctx.scenario.label("contrasts", name),
        event=contrast_event(ctx, contrast),
        case="" if contrast.has_data else phrases.NO_DATA_YET,
        needs_case=not contrast.has_data,
        probability=contrast_probability(ctx, name),
        threshold=contrast.threshold,
        verdict=answer.verdict.value if contrast.has_data else "",
        claim=(name, contrast.scale, contrast.event, *(arm.group for arm in arms)),
        arms=tuple(arm.dataset or arm.prior for arm in arms),
        data=("", ""),
        by_prior={
            " and ".join(arm.prior for arm in arms): (
                float(answer.probability[0]),
                float(answer.probability[1]),
            )
        },
    )


def answers(ctx: ReportContext) -> list[Answer]:
    of_contrasts = [_of_contrast(ctx, name) for name in ctx.scenario.contrasts]
    return of_contrasts + [answer for name in ctx.scenario.questions for answer in _of_question(ctx, name)]
