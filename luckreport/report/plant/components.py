"""What the report says of the components: their estimates, their conflicts, and where they come from."""

import numpy as np

from luckreport.analysis.plant.components import textbooks
from luckreport.analysis.plant.notable import changes, examples, middles, ranked
from luckreport.families.base import Textbook
from luckreport.inference.conflict import Grade
from luckreport.report.blocks import Blocks, Bullets, Finding, Inline, Run, Text, joined, paragraph, section
from luckreport.report.context import CLASHES, MOST_ROWS, graded, worst_tone
from luckreport.report.language import label, listing
from luckreport.report.plant.context import PlantContext
from luckreport.report.prior_words import prior_words
from luckreport.report.sections.inputs import model_sentence, skipped_sentence
from luckreport.wording import plant as words
from luckreport.wording import rounding
from luckreport.wording.phrases import capital
from luckreport.wording.textbook import textbook_words

_TOLD = 3  # components whose estimates or conflicts the summary gives in full
_NAMED = 8
_TOLD_DATASETS = 12


def _estimate(ctx: PlantContext, place: int) -> Text:
    own, before, after = ctx.components[place], ctx.estimates.before, ctx.estimates.after
    if not np.isfinite(after.estimate[0, place]):
        key = "none"
    elif not own.sample:
        key = "no_data"
    else:
        key = "updated" if np.isfinite(before.estimate[:, place]).all() else "alone"
    return ctx.say(
        f"components.estimate.{key}",
        name=ctx.name(place),
        parameter=own.family.parameter.words,
        before=ctx.estimate(before, place),
        after=ctx.estimate(after, place, with_unit=True),
        interval=rounding.small_span(*after.central[:, place]),
    )


def estimates_finding(ctx: PlantContext) -> Finding:
    moves, title = ctx.study.get(changes), "What did the data change?" if ctx.has_data else "Estimates"
    if len(moves) <= _TOLD:
        return Finding(title, [_estimate(ctx, place) for place in range(len(moves))])
    said = []
    for key, place, is_so in (
        ("rise", moves.argmax(), moves.max() > 0),
        ("fall", moves.argmin(), moves.min() < 0),
    ):
        if is_so:
            said.append(ctx.say(f"components.largest.{key}", estimate=_estimate(ctx, int(place))))
    return Finding(title, said or [_estimate(ctx, place) for place in range(_TOLD)])


def in_conflict(ctx: PlantContext, grade: str) -> list[int]:
    """The most surprising first."""
    order = ctx.study.get(ranked)
    return [int(place) for place in order[ctx.estimates.grade[order] == grade]]


def _gap(ctx: PlantContext, place: int) -> Text:
    own, found = ctx.components[place], ctx.estimates
    is_counted = bool(own.family.discrete and own.family.size_key)
    expected, seen = middles(found.before.estimate)[place], found.mle[place]
    fewest, most = found.before.estimate[:, place] * float(own.sample.n if own.sample else 0)
    has_means = np.isfinite([expected, seen]).all()
    key = "plain" if not has_means else "counted" if is_counted else "estimate"
    return ctx.say(
        f"components.conflict.gap.{key}",
        name=ctx.name(place),
        record=words.record_of(own, in_full=True),
        expected=rounding.span(fewest, most, np.inf),
        parameter=own.family.parameter.words,
        seen=words.amounts_of(own.family).unit.after(rounding.small_span(seen, seen)),
        before=ctx.estimate(found.before, place),
    )


def conflict_finding(ctx: PlantContext) -> Finding:
    by_grade = {grade: places for grade in CLASHES if (places := in_conflict(ctx, grade))}
    tested = int(np.count_nonzero(ctx.estimates.grade))
    untested = sum(bool(own.sample) for own in ctx.components) - tested
    said = [ctx.say("components.conflict.none" if tested else "conflict.answer.ungraded")]
    if by_grade:
        said = [ctx.say(f"conflict.answer.{'strong' if Grade.STRONG in by_grade else 'partial'}")]
    for grade, places in by_grade.items():
        said.append(ctx.say(f"components.conflict.{grade}", names=listing([*map(ctx.name, places)], _NAMED)))
    if untested:
        said.append(ctx.say("components.conflict.untested", count=f"{untested:,}"))
    clashing = [place for places in by_grade.values() for place in places]
    details = [_gap(ctx, place) for place in clashing[:_TOLD]]
    if fixed := [
        place for place in clashing if not ctx.is_set[place] and ctx.components[place].prior.is_conjugate
    ]:
        details.append(ctx.say("components.conflict.fixed", names=listing([*map(ctx.name, fixed)])))
    if Grade.STRONG in by_grade and (average := tested * ctx.scenario.alpha) >= 0.5:
        counts = {"count": f"{len(by_grade[Grade.STRONG]):,}", "tested": f"{tested:,}"}
        details.append(ctx.say("components.conflict.chance", average=rounding.exact(average, 4), **counts))
    paragraphs = [joined(said), joined(details)]
    return Finding(
        "Do the data contradict the priors?", [text for text in paragraphs if text], worst_tone(by_grade)
    )


def _posterior(ctx: PlantContext, place: int) -> tuple[str, str]:
    """Its textbook form and its error factor, if it has them."""
    named = ctx.study.get(textbooks)
    if not named.name[place]:
        return "", ""
    parameters = {
        key: values[place] for key, values in named.parameters.items() if not np.isnan(values[place])
    }
    factor = named.error_factor[place]
    form = textbook_words(Textbook("", named.name[place], parameters))
    return form, rounding.number(factor, digits=3 if factor < 2 else 2) if np.isfinite(factor) else ""


def _table(ctx: PlantContext) -> Blocks:
    found, by_axis = ctx.estimates, dict[str, list[list[Inline]]]()
    for place in sorted(ctx.study.get(ranked)[:MOST_ROWS].tolist()):
        own = ctx.components[place]
        rows = by_axis.setdefault(axis := capital(words.quantity_of(own.family)), [])
        rows.append(
            [
                "" if rows else axis,
                ctx.name(place).text,
                words.record_of(own) or ("none" if ctx.has_data else ""),
                ctx.estimate(found.before, place),
                ctx.estimate(found.after, place) if ctx.has_data else "",
                rounding.small_span(*found.after.central[:, place]),
                *_posterior(ctx, place),
                graded(found.grade[place]),
            ]
        )
    rows = [row for own_rows in by_axis.values() for row in own_rows]
    caption = [ctx.say(f"components.table.{'caption' if ctx.has_data else 'no_data'}")]
    if any(row[-3] for row in rows):
        caption.append(ctx.say("components.table.textbook"))
    if len(rows) < len(ctx.components):
        caption.append(
            ctx.say("components.table.some", shown=f"{len(rows):,}", count=f"{len(ctx.components):,}")
        )
    name = "Group" if ctx.scenario.priors else "Component"
    header = [
        "",
        name,
        "Record",
        "Before",
        "Updated",
        f"{ctx.level} interval",
        "Distribution",
        "Error factor",
        "Conflict",
    ]
    yield ctx.table(joined(caption), header, rows, "components", 3).banded()


def components_section(ctx: PlantContext) -> Blocks:
    blocks = [*_table(ctx), *ctx.figure("components", "components", "components")]
    yield from section("Groups" if ctx.scenario.priors else "Components", "components", blocks)


def _prior(ctx: PlantContext, name: str) -> Text:
    (own,) = ctx.study.get(examples)[name].components
    plant, example = ctx.scenario, ctx.of_example(name)
    section_name = ctx.section_of("priors")
    stated = prior_words(example, next(iter(example.scenario.priors)))
    if own.columns:
        columns = listing([Run(column, code=True) for column in own.columns], 6)
        stated = ctx.say("components.inputs.columns", columns=columns, name=label(own.label), prior=stated)
    else:
        stated = ctx.say("components.inputs.prior", prior=stated)
    notes = dict.fromkeys([plant.notes.get((section_name, name), ""), own.form.note])
    return ctx.say(
        "priors.item",
        name=plant.label(section_name, name),
        text=joined([model_sentence(example), stated, *notes]),
    )


def _data(ctx: PlantContext, name: str) -> Text:
    plant, data = ctx.scenario, ctx.scenario.datasets[name]
    read = ctx.say("components.inputs.file", source=data.source, used=f"{data.used:,}")
    said = joined([read, skipped_sentence(ctx, data), plant.notes.get(("datasets", name), "")])
    return ctx.say("priors.item", name=plant.label(ctx.section_of("datasets"), name), text=said)


def _listed(ctx: PlantContext, opening: str, items: list[Text], count: int) -> Blocks:
    if count > len(items):
        items.append(ctx.say("priors.more", count=f"{count - len(items):,}"))
    if items:
        yield paragraph(ctx.say(opening))
        yield Bullets(items)


def inputs_section(ctx: PlantContext) -> Blocks:
    priors = [_prior(ctx, name) for name in ctx.study.get(examples)]
    files = [name for name, data in ctx.scenario.datasets.items() if data.from_file]
    blocks = [
        *_listed(ctx, "components.inputs.of_priors", priors, len({own.prior_name for own in ctx.components})),
        *_listed(
            ctx,
            "components.inputs.of_files",
            [_data(ctx, name) for name in files[:_TOLD_DATASETS]],
            len(files),
        ),
    ]
    yield from section("Models, priors and data", "inputs", blocks)
