"""The `luckreport` command. Slow imports wait until a command needs them."""

import argparse
import json
import os
import sys
from pathlib import Path

from luckreport import __version__
from luckreport.errors import LuckError, suggest
from luckreport.pipeline import SNAKEFILE, console

_PACKAGE = Path(__file__).parent
_SCHEMAS = ("scenario", "config")


def _example(name: str) -> dict[str, Path]:
    """A shipped scenario and the data files that it reads, by their places in a working directory."""
    from luckreport.scenario.document import data_files, read_document

    examples = {path.stem: path for path in sorted((SNAKEFILE.parent / "config/scenarios").glob("*.yaml"))}
    if name not in examples:
        raise LuckError(f"There is no example '{name}'. {suggest(name, examples, 100)}")
    scenario = examples[name]
    paths = [scenario, *(scenario.parent / file for file in data_files(read_document(scenario).data))]
    return {os.path.relpath(path, SNAKEFILE.parent): path for path in paths}


def init(folder: Path, example: str | None = None) -> None:
    """Write a working directory with a commented example, or with a shipped one. Existing files are kept."""
    shipped = ["profiles/slurm/config.yaml", *(f"workflow/schemas/{kind}.schema.json" for kind in _SCHEMAS)]
    files = {"config/config.yaml": _PACKAGE / "starter/config.yaml"}
    files |= (
        _example(example) if example else {"config/scenarios/example.yaml": _PACKAGE / "starter/example.yaml"}
    )
    files |= {name: SNAKEFILE.parent / name for name in shipped}
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            with (folder / name).open("xb") as file:
                file.write(source.read_bytes())
            print(f"wrote {folder / name}")
        except FileExistsError:
            print(f"kept  {folder / name}")
    (folder / "config/data").mkdir(exist_ok=True)
    print("Next, in that folder: luckreport run")


def check(folder: Path) -> None:
    """Check the configuration, the scenarios and their data, without computing."""
    from luckreport.pipeline import jobs
    from luckreport.pipeline.discover import find_scenarios

    os.chdir(folder)
    settings, failed = jobs.settings(None), 0
    scenarios = find_scenarios(settings["scenarios"])
    for name in [*scenarios, *(f"comparisons/{key}" for key in settings["comparisons"])]:
        try:
            if name in scenarios:
                jobs.load(scenarios[name], settings)
            else:
                key = name.split("/")[1]
                jobs.check_comparison(key, settings["comparisons"][key]["scenarios"], list(scenarios))
            print(f"ok      {name}")
        except LuckError as error:
            failed += 1
            print(f"FAILED  {name}", *str(error).splitlines(), sep="\n        ")
    if failed:
        raise LuckError(f"{failed} with errors.")


def run(folder: Path, *arguments: str) -> None:
    """Build the tables, figures and reports. Further arguments go to Snakemake."""
    if not folder.is_dir():
        raise LuckError(
            f"There is no folder '{folder}'. The folder comes first, as in: luckreport run . tables"
        )
    from luckreport.pipeline import snakemake_internals

    snakemake_internals.run(folder, arguments)


def schema(kind: str) -> None:
    """Print the JSON Schema of config.yaml, or of a scenario with the project's own families."""
    from luckreport.families.plugins import load_plugins
    from luckreport.pipeline.discover import CONFIG
    from luckreport.scenario.load import load_config
    from luckreport.scenario.schemas import config_schema, scenario_schema

    plugins = load_plugins(map(Path, load_config([CONFIG]).plugins if CONFIG.exists() else []))
    print(json.dumps(scenario_schema(plugins) if kind == "scenario" else config_schema(), indent=1))


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(
        "luckreport", description="Bayesian reports from sets of conjugate priors."
    )
    parser.add_argument("--version", action="version", version=f"luckreport {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (init, check, run, schema):
        sub = commands.add_parser(command.__name__, help=command.__doc__, description=command.__doc__)
        sub.set_defaults(command=command)
        if command is schema:
            sub.add_argument("subject", nargs="?", choices=_SCHEMAS, default="scenario")
        else:
            sub.add_argument(
                "subject", metavar="DIR", type=Path, nargs=None if command is init else "?", default=Path()
            )
        if command is init:
            sub.add_argument(
                "--example", metavar="NAME", help="start from this shipped example, such as purdue"
            )
    # Only what directly follows `run` can be its folder; the rest is Snakemake's, values included.
    own = len(arguments)
    if arguments[:1] == ["run"] and arguments[1:] not in (["-h"], ["--help"]):
        own = 2 if arguments[1:] and not arguments[1].startswith("-") else 1
    parsed = parser.parse_args(arguments[:own])
    try:
        options = {"example": parsed.example} if parsed.command is init else {}
        parsed.command(parsed.subject, *arguments[own:], **options)
    except LuckError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(console.describe(error))
    except KeyboardInterrupt:
        sys.exit(130)
