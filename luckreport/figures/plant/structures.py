"""A system as it was written: a block diagram, a fault tree or a network."""

from collections.abc import Iterator

import numpy as np

from luckreport.analysis.plant.study import PlantStudy
from luckreport.figures.common import Drawn, figure_name
from luckreport.figures.drawing import PAPER, Drawing, Page
from luckreport.figures.plant.networks import network_sketch
from luckreport.figures.plant.sketch import BOX_HEIGHT, Sketch
from luckreport.figures.plant.systems import drawn_systems
from luckreport.systems.structure import IN, OUT, Gate, Network
from luckreport.systems.system import System

_WIRE, _GAP, _INDENT = 9.0, 6.0, 14.0
_MOST_BOXES = 150
_OUTLINE_ROWS = 24


def _in_series(parts: list[Sketch]) -> Sketch:
    breadth, along, placed, wires = max(part.size[1] for part in parts), 0.0, [], []
    for part in parts:
        placed.append(part.moved(along, (breadth - part.size[1]) / 2))
        along += part.size[0] + _WIRE
        wires.append([[along - _WIRE, breadth / 2], [along, breadth / 2]])
    return Sketch.joined((along - _WIRE, breadth), placed, wires[:-1])


def _side_by_side(parts: list[Sketch], rejoined: bool) -> Sketch:
    """They branch off one wire, and in a block diagram join one again."""
    longest, across, placed, wires = max(part.size[0] for part in parts), 0.0, [], []
    length, middles = longest + _WIRE * (1 + rejoined), []
    for part in parts:
        start = (length - part.size[0]) / 2 if rejoined else _WIRE
        placed.append(part.moved(start, across))
        middles.append(middle := across + part.size[1] / 2)
        wires.append([[0, middle], [start, middle]])
        if rejoined:
            wires.append([[start + part.size[0], middle], [length, middle]])
        across += part.size[1] + _GAP
    wires += [[[end, middles[0]], [end, middles[-1]]] for end in (0, length)[: 1 + rejoined]]
    return Sketch.joined((length, across - _GAP), placed, wires)


def _blocks(part: Gate | str, runs_down: bool) -> Sketch:
    if isinstance(part, str):
        return Sketch.of_box(part, True, runs_down)
    parts = [_blocks(inner, runs_down) for inner in part.parts]
    if part.fatal == 1:
        return _in_series(parts)
    vote = [Sketch.of_box(f"{part.needed} of {len(parts)}", False, runs_down)] if part.needed > 1 else []
    return _in_series([_side_by_side(parts, rejoined=True), *vote])


def _gate_words(gate: Gate, form: str) -> str:
    count = len(gate.parts)
    if form == "works":
        return "all must work" if gate.fatal == 1 else f"{gate.needed} of {count} must work"
    if gate.fatal == 1:
        return "any fails"
    return "all fail" if gate.fatal == count else f"{gate.fatal} of {count} fail"


def _tree(part: Gate | str, runs_down: bool) -> Sketch:
    if isinstance(part, str):
        return Sketch.of_box(part, True, runs_down)
    below = _side_by_side([_tree(inner, runs_down) for inner in part.parts], rejoined=False)
    return _in_series([Sketch.of_box(_gate_words(part, "fails"), False, runs_down), below])


def _outline_rows(part: Gate | str, form: str, depth: int = 0) -> Iterator[tuple[int, str, bool]]:
    yield (depth, part, True) if isinstance(part, str) else (depth, _gate_words(part, form), False)
    for inner in () if isinstance(part, str) else part.parts:
        yield from _outline_rows(inner, form, depth + 1)


def _outline(top: Gate, form: str) -> Sketch:
    """The gates as an indented list, of which only the start may fit."""
    rows = list(_outline_rows(top, form))
    if len(rows) > _OUTLINE_ROWS:
        more = len(rows) - _OUTLINE_ROWS + 1
        rows = [*rows[:-more], (rows[-more][0], f"and {more:,} more boxes", False)]
    step, placed, wires = BOX_HEIGHT + 3, [], []
    foot: dict[int, float] = {}  # of the last box at each depth
    for row, (depth, text, is_unit) in enumerate(rows):
        left, middle = _INDENT * depth, step * row + BOX_HEIGHT / 2
        placed.append(Sketch.of_box(text, is_unit, runs_down=False).moved(left, step * row))
        foot[depth] = middle + BOX_HEIGHT / 2
        if depth:
            stem = left - _INDENT / 2
            wires.append([[stem, foot[depth - 1]], [stem, middle], [left, middle]])
    corner = np.max([box.centre + box.size / 2 for part in placed for box in part.boxes], axis=0)
    return Sketch.joined(corner, placed, wires)


def _sketches(system: System) -> Iterator[tuple[Sketch, bool]]:
    """From the most to the least usual, each with whether it runs down."""
    structure = system.diagram.structure
    if isinstance(structure, Network):
        if len(structure.edges) <= _MOST_BOXES:
            yield from ((network_sketch(structure, down), down) for down in (False, True))
        return
    is_small = sum(1 for _ in structure.mentions()) <= _MOST_BOXES
    if is_small and system.form == "fails":
        yield from ((_tree(structure, down), down) for down in (True, False))
    elif is_small:
        for down in (False, True):
            start, end = (Sketch.of_box(name, False, down) for name in (IN, OUT))
            yield _in_series([start, _blocks(structure, down), end]), down
    yield _outline(structure, system.form), False


def _first_that_fits(system: System, page: Page) -> Drawing | None:
    return next(filter(None, (sketch.drawing(page, down) for sketch, down in _sketches(system))), None)


def structures(study: PlantStudy, page: Page) -> Drawn:
    for name in drawn_systems(study):
        system = study.scenario.systems[name]
        if drawing := _first_that_fits(system, page) or _first_that_fits(system, PAPER):
            yield figure_name("system", name), drawing
