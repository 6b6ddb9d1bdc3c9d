"""Refuses rows of a file that would count twice: in both arms, or in a prior and the data that it meets."""

from collections.abc import Iterator, Mapping

from luckreport.datasets.footprint import Footprint
from luckreport.datasets.read import read_dataset
from luckreport.datasets.sample import Dataset
from luckreport.datasets.spec import DatasetSpec
from luckreport.priors.form import Context
from luckreport.scenario.items import ArmChoice, Contrast
from luckreport.scenario.problems import Problems
from luckreport.scenario.rows import OTHERS, POOL, Pairing


def refuse_shared_rows(
    problems: Problems,
    context: Context,
    histories: Mapping[str, list[DatasetSpec]],  # by prior
    datasets: Mapping[str, Dataset],
    contrasts: Mapping[str, Contrast],
    pairing: Pairing,
    section: str = "priors",  # where the priors stand
) -> None:
    used = {name: data.footprint for name, data in datasets.items() if data.footprint}
    for name, contrast in contrasts.items():
        a, b = _of_arm(contrast.a, used), _of_arm(contrast.b, used)
        if a and b and (shared := _shared(a, b)):
            advice = "Arms are independent: give each its own rows, with where or group."
            problems.add(("contrasts", name, "b"), f"Both arms use {shared}. {advice}")
    for prior, specs in histories.items():
        if not specs:
            continue
        met = list(_met_by(prior, used, contrasts, pairing))
        for earlier in _earlier_rows(specs, context, [footprint for _, footprint in met]):
            for data, footprint in met:
                if shared := _shared(earlier, footprint):
                    problems.add(
                        (section, prior),
                        f"Its historical data and {data} both use {shared}, which would count twice. "
                        "Give each its own rows, with where.",
                    )
                    break


def _of_arm(arm: ArmChoice, used: Mapping[str, Footprint]) -> Footprint | None:
    whole = used.get(arm.dataset)
    return whole.of_groups({arm.group}) if whole and arm.group else whole


def _met_by(
    prior: str, used: Mapping[str, Footprint], contrasts: Mapping[str, Contrast], pairing: Pairing
) -> Iterator[tuple[str, Footprint]]:
    """The data that update a prior or are contrasted with it: in words, and their rows."""
    for name, whole in used.items():
        if prior in pairing.get((name, POOL), []):
            yield f"the dataset '{name}'", whole
        elif whole.by:
            others = pairing.get((name, OTHERS), [])
            groups = {group for group in whole.by.names if prior in pairing.get((name, group), others)}
            yield f"the dataset '{name}'", whole.of_groups(groups)
    for name, contrast in contrasts.items():
        for own, other in ((contrast.a, contrast.b), (contrast.b, contrast.a)):
            if own.prior == prior and (footprint := _of_arm(other, used)):
                yield f"the other arm of '{name}'", footprint


def _earlier_rows(specs: list[DatasetSpec], context: Context, met: list[Footprint]) -> Iterator[Footprint]:
    """A prior keeps no rows, so those in a file that its data use too are read again."""
    for spec in specs:
        same_file = spec.file and any(data.path.samefile(context.folder / spec.file) for data in met)
        if same_file and (footprint := read_dataset(spec, context.family, context.folder).footprint):
            yield footprint


def _shared(first: Footprint, second: Footprint) -> str:
    """The common rows in words; empty if there is none."""
    rows = first.shared_rows(second)
    if len(rows) == 0:
        return ""
    more = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
    return f"row {rows[0]}{more} of {first.path.name}"
