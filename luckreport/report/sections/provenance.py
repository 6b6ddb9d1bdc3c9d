"""What a stranger needs to reproduce the report."""

from typing import Any

import numpy as np
import scipy
import yaml

from luckreport import __version__
from luckreport.report.blocks import Blocks, Code, Downloads, Run, Section, paragraph, plain, section
from luckreport.report.context import Context

_SHOWN = 3500
_PROSE = ("title", "description", "label", "note")


class _Dumper(yaml.CSafeDumper):
    """Scenario files keep their scalars as text, so only what would read as empty needs quotes."""

    yaml_implicit_resolvers = {
        key: yaml.CSafeDumper.yaml_implicit_resolvers[key][-1:] for key in ("~", "n", "N", "")
    }

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _plain(data: Any, prose: bool) -> Any:
    if isinstance(data, dict):
        return {
            k: _plain(v, prose)
            for k, v in data.items()
            if prose or k not in _PROSE or not isinstance(v, str) or " " not in v
        }
    if isinstance(data, list):
        return [_plain(item, prose) for item in data]
    return None if data is None else str(data)


def in_one_line(data: Any) -> str:
    """An item of a scenario as it was written, without its prose."""
    plain_data = _plain({key: value for key, value in data.items() if key not in _PROSE}, prose=False)
    written = yaml.dump(
        plain_data, Dumper=_Dumper, default_flow_style=True, sort_keys=False, allow_unicode=True
    )
    return " ".join(written.split())[1:-1]


def _yaml(data: Any, prose: bool) -> str:
    """One line per prior, dataset and question."""
    node: Any = _Dumper(None, default_flow_style=True, sort_keys=False).represent_data(_plain(data, prose))  # type: ignore[arg-type]
    node.flow_style = False
    for key, value in node.value:
        if key.value in ("priors", "datasets", "questions", "contrasts", "designs", "components", "systems"):
            value.flow_style = False
    return str(yaml.serialize(node, Dumper=_Dumper, allow_unicode=True, width=100))


def attachments(ctx: Context) -> dict[str, bytes]:
    """The tables that have rows, and the scenario."""
    files = {f"{name}.csv": content for name, content in ctx.tables.items() if content.count(b"\n") > 1}
    return files | {f"{ctx.scenario.id}.yaml": _yaml(ctx.scenario.source, prose=True).encode()}


def _blocks(ctx: Context) -> Blocks:
    scenario, shown = ctx.scenario, _yaml(ctx.scenario.source, prose=False).rstrip()
    versions = {"version": __version__, "numpy": np.__version__, "scipy": scipy.__version__}
    commands = {command: Run(f"luckreport {command}", code=True) for command in ("init", "run")}
    yield paragraph(ctx.say("appendix.provenance.made", **versions, **commands), small=True)
    lines = [shown[:_SHOWN]]
    if len(shown) > _SHOWN:
        lines.append(plain(ctx.say("appendix.provenance.cut", file=f"{scenario.id}.yaml")))
    if scenario.hashes:
        lines.append(f"# {plain(ctx.say('appendix.provenance.hashes'))}")
        lines += [f"# {digest}  {name}" for name, digest in scenario.hashes.items()]
    yield Code("\n".join(lines))


def blocks(ctx: Context) -> Blocks:
    yield Section("Downloads", "downloads", [Downloads()], folded=True, screen_only=True)
    yield from section("Provenance", "provenance", _blocks(ctx), folded=True)
