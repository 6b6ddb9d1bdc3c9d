"""Reads a system: its block diagram, fault tree or network, and what is asked of it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import pairwise
from typing import Any, Literal, cast

from luckreport import limits
from luckreport.errors import InputError, Key, suggest
from luckreport.families.base import check_within
from luckreport.fields import Span, parse_number, printable, shown
from luckreport.scenario.plant_spec import SystemSpec
from luckreport.scenario.questions import known, one_of
from luckreport.systems.diagram import Diagram
from luckreport.systems.failures import Failures
from luckreport.systems.structure import IN, OUT, Gate, Network, Structure
from luckreport.systems.system import System

# The gate that one failed part brings down, and the one that needs all to fail.
_GATES = {"works": ("series", "parallel"), "fails": ("any", "all")}


class _Units:
    """The names that a system may use, and the component of each that it does."""

    def __init__(self, spec: SystemSpec, components: Collection[str]) -> None:
        self._components, self._listed = components, spec.units
        self.declared: dict[str, str] = {}
        self.component_of: dict[str, str] = {}
        self._mentions = 0
        for component, units in spec.units.items():
            known(component, "component", components, "units", component)
            if not 1 <= len(units) <= limits.COMPONENT_UNITS:
                advice = f"List the names of 1 to {limits.COMPONENT_UNITS} units, which is the limit."
                raise InputError(f"Found {len(units):,} names. {advice}", "units", component)
            for unit in units:
                if unit in self.declared or (unit in components and unit != component):
                    raise InputError(
                        f"The name '{unit}' is taken. Give each unit its own.", "units", component
                    )
                self.declared[unit] = component

    def named(self, value: Any, key: Key) -> str:
        if value is None or isinstance(value, dict | list):
            raise InputError(f"Found {shown(value)}, but the name of a unit is needed.", *key)
        name = printable(str(value))
        if name not in self.declared:
            if name in self._listed:
                units = shown(self._listed[name])
                raise InputError(f"'{name}' has several units here. Name one of them: {units}.", *key)
            if name not in self._components:
                choices = [*self.declared, *(each for each in self._components if each not in self._listed)]
                raise InputError(f"There is no unit or component '{name}'. {suggest(name, choices)}", *key)
        self.component_of[name] = self.declared.get(name, name)
        self._mentions += 1
        if len(self.component_of) > limits.SYSTEM_UNITS or self._mentions > limits.SYSTEM_MENTIONS:
            raise InputError(
                f"The limit for one system is {limits.SYSTEM_UNITS:,} units, which it may name "
                f"{limits.SYSTEM_MENTIONS:,} times in all. Split it into systems of their own.",
                key[0],
            )
        return name

    def refuse_repeats(self, parts: Collection[Gate | str], key: Key) -> None:
        for name, count in Counter(part for part in parts if isinstance(part, str)).items():
            if count > 1:
                component = self.component_of.get(name, name)
                raise InputError(
                    f"'{name}' stands twice in this list, but a name is one physical unit wherever it "
                    f"appears. For several of a kind, name each, as in units: {{{component}: [A, B]}}.",
                    *key,
                )


def _part(value: Any, form: str, units: _Units, key: Key) -> Gate | str:
    if not isinstance(value, dict | list):
        return units.named(value, key)
    one, every = _GATES[form]
    keys = set(value) if isinstance(value, dict) else set()
    if keys not in ({one}, {every}, {"at_least", "of"}):
        raise InputError(_gate_advice(value, form), *key)
    (word,) = keys - {"at_least"}
    listed = cast(dict[str, Any], value)[word]
    if not isinstance(listed, list) or not listed:
        raise InputError(f"Found {shown(listed)}, but a list of parts such as [A, B] is needed.", *key, word)
    parts = tuple(_part(each, form, units, (*key, word, place)) for place, each in enumerate(listed))
    units.refuse_repeats(parts, (*key, word))
    if word != "of":
        return Gate(1 if word == one else len(parts), parts)
    count = _count(cast(dict[str, Any], value)["at_least"], len(parts), (*key, "at_least"))
    return Gate(count if form == "fails" else len(parts) - count + 1, parts)


def _gate_advice(value: Any, form: str) -> str:
    one, every = _GATES[form]
    advice = (
        f"Under {form}, a part is a name, {{{one}: [...]}}, {{{every}: [...]}} or {{at_least: 2, of: [...]}}."
    )
    valid = (one, every, "at_least", "of")
    for word in (str(key) for key in (value if isinstance(value, dict) else ()) if key not in valid):
        for other in (other for other, gates in _GATES.items() if word in gates):
            return f"'{word}' belongs under {other}. {advice}"
        return f"Unknown key '{word}'. {suggest(word, valid)} {advice}"
    return f"Found {' and '.join(value) if isinstance(value, dict) and value else shown(value)}. {advice}"


def _count(value: Any, parts: int, key: Key) -> int:
    try:
        count = parse_number(value)
    except ValueError as error:
        raise InputError(str(error), *key) from None
    if count % 1 or not 1 <= count <= parts:
        raise InputError(
            f"Found {shown(value)}, but at_least is a whole number from 1 to the number of parts, {parts}.",
            *key,
        )
    return int(count)


def _edges(chains: Any, units: _Units) -> Iterator[tuple[str, str]]:
    if not isinstance(chains, list) or not all(
        isinstance(chain, list) and len(chain) > 1 for chain in chains
    ):
        raise InputError(
            "A network is a list of chains of two or more names, as in [[in, A, out]].", "network"
        )
    for name in {IN, OUT} & units.declared.keys():
        raise InputError(f"In a network, '{name}' is an end. Rename the unit.", "units")
    for place, chain in enumerate(chains):
        key = ("network", place)
        if IN in chain[1:] or OUT in chain[:-1]:
            raise InputError("Edges are directed: only in can start a way, and only out can end it.", *key)
        if chain == [IN, OUT]:
            raise InputError("This edge passes no unit, so the system could never fail. Remove it.", *key)
        names = [name if name in (IN, OUT) else units.named(name, key) for name in chain]
        units.refuse_repeats(names, key)
        yield from pairwise(names)


def _structure(spec: SystemSpec, form: str, units: _Units) -> Structure:
    if form != "network":
        top = _part(getattr(spec, form), form, units, (form,))
        return top if isinstance(top, Gate) else Gate(1, (top,))
    network = Network(tuple(dict.fromkeys(_edges(spec.network, units))))
    if OUT not in (reached := network.reached()):
        found = (
            f"From in, the edges reach only {shown(reached[1:])}."
            if reached[1:]
            else "No chain starts at in."
        )
        raise InputError(f"There is no way from in to out. {found} Each chain runs from left to right.", form)
    return network


def _common_cause(spec: SystemSpec, units: _Units, components: Collection[str]) -> dict[str, Span]:
    for name, beta in spec.common_cause.items():
        key = ("common_cause", name)
        if name not in components and name in units.declared:
            raise InputError(f"'{name}' is a unit. Name its component, '{units.declared[name]}'.", *key)
        known(name, "component", components, *key)
        if len(spec.units.get(name, [])) < 2:
            raise InputError(
                f"A common cause needs two or more units of '{name}'. List them under units.", *key
            )
        for end in beta:
            check_within(end, (0, 1), "a beta factor", *key, closed=True)
    return spec.common_cause


def system(spec: SystemSpec, components: Collection[str], failures_of: Callable[[str], Failures]) -> System:
    form = cast(Literal["works", "fails", "network"], one_of(spec, "works", "fails", "network"))
    units = _Units(spec, components)
    structure, common_cause = _structure(spec, form, units), _common_cause(spec, units, components)
    failures: Mapping[str, Failures] = {name: failures_of(name) for name in units.component_of.values()}
    if not spec.mission and (timed := [name for name, own in failures.items() if own.needs_mission]):
        raise InputError(
            f"Add mission: the time for which the system must work, as in mission: 24. The chance that "
            f"'{timed[0]}' fails depends on it."
        )
    for time in spec.mission or []:
        check_within(time, (0, float("inf")), "a mission time", "mission", closed=True)
    if spec.mission and not any(spec.mission):
        raise InputError("Found 0, but the longest mission must be above 0.", "mission")
    diagram = Diagram(structure, units.component_of)
    common_cause = {name: beta for name, beta in common_cause.items() if name in diagram.unit_counts}
    at_work = set(diagram.units)
    return System(
        form=form,
        diagram=diagram,
        nodes=diagram.with_shocks(common_cause),
        failures={name: own for name, own in failures.items() if name in diagram.unit_counts},
        common_cause=common_cause,
        missions=sorted(set(spec.mission or [])),
        at_most=spec.at_most,
        idle=[unit for unit in units.declared | units.component_of if unit not in at_work],
    )
