"""A network in layers (Sugiyama, Tagawa and Toda 1981): each node after all that lead to it."""

from collections.abc import Hashable
from itertools import pairwise

import numpy as np

from luckreport.figures.plant.sketch import Box, Sketch
from luckreport.numerics.arrays import Array, array
from luckreport.systems.structure import IN, OUT, Network

_BETWEEN_LAYERS, _BETWEEN_NODES = 30.0, 11.0
_SWEEPS = 6


def _depths(network: Network) -> dict[str, int]:
    """By the longest way there, without the edges that would close a loop."""
    following, finished = network.successors(), list[str]()
    seen: set[str] = set()

    def visit(node: str) -> None:
        seen.add(node)
        for successor in following[node]:
            if successor not in seen:
                visit(successor)
        finished.append(node)

    for node in following:
        if node not in seen:
            visit(node)
    depth = dict.fromkeys(following, 1) | {IN: 0}
    for place, node in reversed(list(enumerate(finished))):
        for successor in set(following[node]).intersection(finished[:place]):
            depth[successor] = max(depth[successor], depth[node] + 1)
    return depth | {OUT: 1 + max(own for node, own in depth.items() if node != OUT)}


def _untangle(layers: list[list[Hashable]], routes: list[list[Hashable]]) -> None:
    """Each node moves to the mean place of its neighbours in the layer before, and then in the one after."""
    neighbours: dict[Hashable, set[Hashable]] = {node: set() for layer in layers for node in layer}
    for one, other in (step for route in routes for step in pairwise(route)):
        neighbours[one].add(other)
        neighbours[other].add(one)
    for sweep in range(_SWEEPS):
        for fixed, layer in pairwise(layers[:: 1 if sweep % 2 else -1]):
            places = {
                node: [at for at, other in enumerate(fixed) if other in neighbours[node]] for node in layer
            }
            layer.sort(key={node: np.mean(places[node] or [at]) for at, node in enumerate(layer)}.__getitem__)


def network_sketch(network: Network, runs_down: bool) -> Sketch:
    depth = _depths(network)
    layers: list[list[Hashable]] = [
        [node for node in depth if depth[node] == at] for at in range(depth[OUT] + 1)
    ]
    routes: dict[tuple[str, str], list[Hashable]] = {}  # an edge has a bend in each layer that it passes
    for first, last in dict.fromkeys(tuple(sorted(edge, key=depth.__getitem__)) for edge in network.edges):
        bends = [(first, last, at) for at in range(depth[first] + 1, depth[last])]
        routes[first, last] = [first, *bends, last]
        for bend in bends:
            layers[bend[-1]].append(bend)
    _untangle(layers, list(routes.values()))

    boxes = {node: Sketch.of_box(node, node not in (IN, OUT), runs_down).boxes[0] for node in depth}
    placed: dict[Hashable, Box] = {}
    sizes = [
        array([boxes[node].size if isinstance(node, str) else (0, 0) for node in layer]) for layer in layers
    ]
    breadth, along = max((own[:, 1] + _BETWEEN_NODES).sum() for own in sizes), 0.0
    for layer, own in zip(layers, sizes, strict=True):
        length, room = own[:, 0].max(), own[:, 1] + (breadth - own[:, 1].sum()) / len(layer)
        for node, size, across in zip(layer, own, room.cumsum() - room / 2, strict=True):
            box = boxes[node] if isinstance(node, str) else Box("", size, size, False)
            placed[node] = box._replace(
                centre=array([along + length / 2, across]), size=array([length, size[1]])
            )
        along += length + _BETWEEN_LAYERS

    def wire(route: list[Hashable]) -> Array:
        sides = [
            placed[node].centre + placed[node].size * (side / 2, 0) for node in route for side in (-1, 1)
        ]
        return array(sides[1:-1])

    wires = {ends: wire(route) for ends, route in routes.items()}
    arrows = tuple(wires[edge][-2:] if edge in wires else wires[edge[::-1]][1::-1] for edge in network.edges)
    size = array([along - _BETWEEN_LAYERS, breadth])
    return Sketch(size, [placed[node] for node in depth], list(wires.values()), arrows)
