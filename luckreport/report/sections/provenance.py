"""What a stranger needs to reproduce the report."""

from typing import Any

import numpy as np
import scipy
import yaml

from luckreport import __version__
from luckreport.report.blocks import Code, Downloads, Heading, Run, paragraph
from luckreport.report.context import ReportContext, Section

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
    return (
        [_plain(item, prose) for item in data]
        if isinstance(data, list)
        else None
        if data is None
        else str(data)
    )


def _yaml(data: Any, prose: bool) -> str:
    """One line per prior, dataset and question."""
    node: Any = _Dumper(None, default_flow_style=True, sort_keys=False).represent_data(_plain(data, prose))  # type: ignore[arg-type]
    node.flow_style = False
    for key, value in node.value:
        if key.value in ("priors", "datasets", "questions", "contrasts", "designs"):
            value.flow_style = False
    return str(yaml.serialize(node, Dumper=_Dumper, allow_unicode=True, width=100))


def section(ctx: ReportContext) -> Section:
    scenario, shown = ctx.scenario, _yaml(ctx.scenario.source, prose=False).rstrip()
    yield Heading("Provenance", "provenance")
    yield paragraph(
        (
            f"Made by luckreport {__version__} with NumPy {np.__version__} and SciPy {scipy.__version__}. "
            "To reproduce it, run "
        ),
        Run("luckreport init", code=True),
        (
            " on a new folder, save this scenario in its config/scenarios folder with the data files where "
            "it names them, and run "
        ),
        Run("luckreport run", code=True),
        " there.",
        small=True,
    )
    cut = f"\n… (the rest is in {scenario.id}.yaml, attached to the HTML report)"
    hashes = "".join(f"\n# {digest}  {name}" for name, digest in scenario.hashes.items())
    shown = shown if len(shown) <= _SHOWN else shown[:_SHOWN] + cut
    yield Code(shown + (hashes and f"\n\n# SHA-256 of the inputs{hashes}"))
    files = {f"{name}.csv": content for name, content in ctx.tables.items() if content.count(b"\n") > 1}
    yield Downloads({**files, f"{scenario.id}.yaml": _yaml(scenario.source, prose=True).encode()})
