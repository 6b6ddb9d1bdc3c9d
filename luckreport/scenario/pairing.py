"""Which prior meets which data.

A prior for a control arm says nothing about the treated arm. Updated with those data, it would report the
treatment's own effect as a conflict.
"""

from collections.abc import Mapping

from luckreport.errors import InputError
from luckreport.scenario.design_spec import Design
from luckreport.scenario.items import Contrast
from luckreport.scenario.problems import Problems
from luckreport.scenario.questions import Names, known
from luckreport.scenario.rows import OTHERS, POOL, Pairing
from luckreport.scenario.spec import ScenarioSpec


def pair_priors(
    problems: Problems,
    spec: ScenarioSpec,
    names: Names,
    contrasts: Mapping[str, Contrast],
    designs: Mapping[str, Design],
) -> Pairing:
    """The priors of each (dataset, group), with the primary one first."""
    for_assurance = only_for_assurance(spec, contrasts, designs)
    priors = [prior for prior in spec.priors if prior not in for_assurance]
    with_given = {**contrasts, **_given_as_arms(contrasts, designs)}
    pairing: Pairing = {}
    for name, data in spec.datasets.items():
        with problems.at("datasets", name, "priors"):
            if listed := data.priors:
                pairing[name, POOL] = pairing[name, OTHERS] = _as_listed(name, listed, names, contrasts)
                _check_given(name, listed, contrasts, designs)
            else:
                pairing |= _from_contrasts(name, priors, with_given)
    return pairing


def only_for_assurance(
    spec: ScenarioSpec, contrasts: Mapping[str, Contrast], designs: Mapping[str, Design]
) -> set[str]:
    """Priors that say what a planner hopes for, and that no analysis names."""
    analysing = {design.prior for design in designs.values()}
    analysing |= {arm.prior for contrast in contrasts.values() for arm in contrast.arms.values()}
    analysing |= {prior for data in spec.datasets.values() for prior in data.priors or []}
    return {prior for design in designs.values() for prior in design.assurance} - analysing


def _given_as_arms(contrasts: Mapping[str, Contrast], designs: Mapping[str, Design]) -> dict[str, Contrast]:
    """The contrasts of two-arm designs, each with the data so far as its arms."""
    return {
        f"{name}\n{key}": contrasts[key].with_data(design.given)
        for name, design in designs.items()
        for key in design.contrasts
        if design.given and key in contrasts
    }


def _as_listed(dataset: str, listed: list[str], names: Names, contrasts: Mapping[str, Contrast]) -> list[str]:
    priors = [known(prior, "prior", names["priors"]) for prior in dict.fromkeys(listed)]
    for name, contrast in contrasts.items():
        for arm in (contrast.a, contrast.b):
            if arm.dataset == dataset and arm.prior not in priors:
                raise InputError(
                    f"The contrast '{name}' updates '{arm.prior}' with these data, but it is not listed "
                    "here. Add it, or change the contrast."
                )
    return priors


def _check_given(
    dataset: str, listed: list[str], contrasts: Mapping[str, Contrast], designs: Mapping[str, Design]
) -> None:
    for name, design in designs.items():
        rules = [contrasts[key] for key in design.contrasts if key in contrasts]
        for priors in [[rule.a.prior, rule.b.prior] for rule in rules] or [[design.prior]]:
            for given, prior in zip(design.given, priors, strict=False):
                if given.dataset == dataset and prior and prior not in listed:
                    raise InputError(
                        f"The design '{name}' updates '{prior}' with these data, but it is not listed here. "
                        "Add it, or give the design's rule one of these priors."
                    )


def _from_contrasts(dataset: str, priors: list[str], contrasts: Mapping[str, Contrast]) -> Pairing:
    """Data that a contrast names take the priors paired with them, and those that no contrast names."""
    arms = [arm for contrast in contrasts.values() for arm in (contrast.a, contrast.b)]
    own_arms = [arm for arm in arms if arm.dataset == dataset]
    if not own_arms:
        return {(dataset, POOL): priors, (dataset, OTHERS): priors}
    free = [prior for prior in priors if all(arm.prior != prior for arm in arms)]

    def paired_with(*groups: str) -> list[str]:
        paired = {arm.prior for arm in own_arms if arm.group in groups}
        return [prior for prior in priors if prior in paired] + free

    named_groups = list(dict.fromkeys(arm.group for arm in own_arms if arm.group))
    pairing: Pairing = {(dataset, group): paired_with("", group) for group in named_groups}
    # Arm b is the control, whose prior is not meant for a further group, such as another dose.
    treated = [contrast.a.group for contrast in contrasts.values() if contrast.a.dataset == dataset]
    pairing[dataset, OTHERS] = paired_with("", *treated) or paired_with(*named_groups)
    # Groups are pooled only under a prior that is meant for all of them.
    pairing[dataset, POOL] = [
        prior for prior in pairing[dataset, OTHERS] if all(prior in own for own in pairing.values())
    ]
    return pairing
