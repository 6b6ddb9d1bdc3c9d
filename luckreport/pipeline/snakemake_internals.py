"""All that relies on what Snakemake does not document. Check it against each new release of Snakemake.

`workflow` is the object of that name in a Snakefile.
"""

import gc
import json
import os
import re
import shlex
import time
from collections.abc import Callable, Mapping, Sequence
from logging import LogRecord
from pathlib import Path
from typing import Any

import yaml
from snakemake.logging import logger  # type: ignore[import-untyped]
from snakemake.utils import available_cpu_count  # type: ignore[import-untyped]

from luckreport.errors import LuckError
from luckreport.pipeline import SNAKEFILE
from luckreport.pipeline.discover import SETTINGS
from luckreport.pipeline.spelling import Spelled, restore, restore_section

_FREE_TEXT = ("title", "author")
_IN_QUOTES = re.compile('\'.*\'|"[^"]*"', re.DOTALL)
_OURS = re.compile(
    r'LuckError(?: in file ".*", line \d+)?:\n(?s:(.*?))(?:\n  File ".*", line \d+, in .*)*\s*\Z'
)
_CHATTER = (
    *("Assuming unrestricted", "Building DAG", "Using shell", "Select jobs", "Complete log", "Elapsed time"),
    *("Touching output", "Exiting because a job", "WorkflowError:\nAt least one job"),
)
_PER_JOB = (
    *("workflow_started", "resources_info", "run_info"),
    *("job_info", "group_info", "job_started", "job_finished"),
)


def run(folder: Path, arguments: Sequence[str]) -> None:
    """The `snakemake` command, in this process. It gives an account of each job only if asked to."""
    from snakemake.cli import get_argument_parser, main  # type: ignore[import-untyped]

    arguments = [f"--snakefile={SNAKEFILE}", f"--directory={folder.absolute()}", *arguments]
    asked = get_argument_parser().parse_args(arguments)
    if not (asked.dryrun or asked.verbose):
        logger.addFilter(_Brief())
    main([*_profiles(asked), *arguments])


def _profiles(asked: Any) -> list[str]:
    """Options that put our profile beneath the user's.

    Left alone, Snakemake puts ours on top, or drops it if the current folder has a `profiles/default`.
    """
    if asked.workflow_profile or asked.profile == ["none"]:
        return []
    options = [f"--profile={SNAKEFILE.parent / 'profiles/default'}"]
    if (from_environment := os.environ.get("SNAKEMAKE_PROFILE")) and asked.profile == [from_environment]:
        options.append(f"--profile={from_environment}")  # the option above would hide it
    own = Path("profiles/default")
    has_own = own.is_dir() and not own.samefile(SNAKEFILE.parent / own)
    return [*options, f"--workflow-profile={own if has_own else 'none'}"]


def prepare(workflow: Any) -> None:
    """Call this while the Snakefile is read: a module's `onstart` is not run."""
    logger.addFilter(_plain_errors)
    gc.freeze()  # or Snakemake's own modules are searched for garbage again and again, and once more at exit
    if workflow.resource_settings.cores is None and not is_module(workflow):
        # As a key of the workflow's profile, this default would override the user's own profile.
        workflow.resource_settings.cores = workflow.global_resources["_cores"] = available_cpu_count()
    # Jobs get `--config` through a shell. Snakemake quotes it with `repr`, which doubles backslashes and can
    # expose a $, but leaves alone an argument that starts with a quoted word.
    workflow.config_settings.config_args = [
        f"{_quoted(key)}={_quoted(text)}" for key, text in _config_arguments(workflow)
    ]


def _quoted(text: str) -> str:
    """Without the double quotes of `shlex.quote`, since an executor may put the whole command in those."""
    return "'" + text.replace("'", r"'\''") + "'"


def refuse_remote_storage(workflow: Any) -> None:
    """Most results are not declared as outputs, so a storage provider would leave them behind."""
    if provider := workflow.storage_settings.default_storage_provider:
        raise LuckError(
            "luckreport needs a working directory that all jobs share, so it cannot use the storage "
            f"provider '{provider}'. Remove default-storage-provider and shared-fs-usage from the profile "
            "or the command."
        )


def on_touch(workflow: Any, accept: Callable[[], None]) -> None:
    """Calls `accept` once `--touch` has done its work. Snakemake runs no handler of the Snakefile's then."""
    execute = workflow.execute

    def execute_and_accept(*args: Any, **options: Any) -> Any:
        result = execute(*args, **options)
        if workflow.touch:
            accept()
        return result

    workflow.execute = execute_and_accept


def on_delete_all_output(workflow: Any, delete: Callable[[], None]) -> None:
    """Calls `delete` after `--delete-all-output`, which knows only of the declared outputs."""
    delete_declared = workflow.delete_output

    def delete_all(only_temp: bool = False, dryrun: bool = False) -> None:
        delete_declared(only_temp=only_temp, dryrun=dryrun)
        if not (only_temp or dryrun):
            delete()

    workflow.delete_output = delete_all


def is_module(workflow: Any) -> bool:
    return not workflow.modifier.is_main_snakefile()


def is_main_process(workflow: Any) -> bool:
    """False in a job that reads the Snakefile anew, as on a cluster."""
    return bool(workflow.is_main_process)


def own_cores(workflow: Any) -> int:
    """Those of this machine that the run may use; 1 if its jobs go to a cluster."""
    return int(workflow.cores) if workflow.local_exec and workflow.is_main_process else 1


def tune_scheduler(workflow: Any) -> None:
    """Snakemake has no options for these that spare cluster runs. Both make large local runs quadratic."""
    if workflow.local_exec:
        # The limit on submissions starts a timer per job, each of which also delays the exit by a second.
        workflow.scheduler.job_rate_limiter = None
        # Otherwise every waiting job is weighed again whenever one ends.
        workflow.scheduler.subsample = workflow.cores


def given_settings(workflow: Any, config: Mapping[Any, Any]) -> dict[str, Any] | None:
    """The Snakefile's `config` as it was written, without a parent workflow's keys. None if it is empty.

    Snakemake keeps only parsed values, where `NO` is False and `1.10` is 1.1, so its sources are read again.
    """
    if not config:
        return None
    sources = [*map(_read_file, _config_files(workflow)), _read_arguments(workflow)]
    if not is_module(workflow):
        return dict(restore(config, sources))
    whole = workflow.modifier_stack[0].globals["config"]
    return restore_section(config, [key for key in SETTINGS if key in config], whole, sources)


def _config_files(workflow: Any) -> list[Path]:
    """From the weakest to the strongest. Snakemake lists `--configfile` first, though it wins."""
    options = workflow.overwrite_configfiles
    # A `configfile:` is relative to where it was read, which is before or after any `workdir:`.
    folders = (Path(workflow.workdir_init), Path.cwd())
    directives = [folder / name for name in workflow.configfiles[len(options) :] for folder in folders]
    return [path for path in (*dict.fromkeys(directives), *options) if path.is_file()]


class _Loader(yaml.CFullLoader):
    """Snakemake's YAML, with the text beside each scalar that it converts."""

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        value = super().construct_object(node, deep)
        converted = isinstance(node, yaml.ScalarNode) and not isinstance(value, str | None)
        return Spelled(node.value, value) if converted else value


def _read_file(path: Path) -> Any:
    """As Snakemake does: JSON whatever the file's name, or else YAML."""
    text = path.read_text(encoding="utf-8")
    try:
        return json.loads(text, parse_float=lambda number: Spelled(number, float(number)))
    except ValueError:
        return yaml.load(text, _Loader)


def _config_arguments(workflow: Any) -> list[tuple[str, str]]:
    """Each key and text of `--config`, whether or not `prepare` has quoted it."""
    pairs = []
    for argument in workflow.config_settings.config_args:
        key, _, text = (shlex.split(argument)[0] if argument.startswith("'") else argument).partition("=")
        pairs.append((key, text))
    return pairs


def _read_arguments(workflow: Any) -> dict[str, Any]:
    """Snakemake tries each as a number and then as YAML, where # starts a comment and `a: b` is a mapping."""
    source: dict[str, Any] = {}
    for key, text in _config_arguments(workflow):
        value = workflow.config_settings.config[key]
        if isinstance(value, str | int | float) or (key in _FREE_TEXT and isinstance(value, dict | list)):
            source[key] = Spelled(text[1:-1] if _IN_QUOTES.fullmatch(text) else text, value)
        else:
            source[key] = value  # inside a list or a mapping, it leaves text alone
    return source


def _plain_errors(record: LogRecord) -> bool:
    """Snakemake wraps every error in the lines of code that led to it. Ours need only their message."""
    if ours := _OURS.search(str(record.msg)):
        record.msg = ours[1]
    return True


class _Brief:
    """Passes errors, and progress every few seconds, but not Snakemake's account of each job."""

    def __init__(self) -> None:
        self._shown = 0.0

    def __call__(self, record: LogRecord) -> bool:
        fields = vars(record)
        event = str(fields.get("event"))
        if event == "progress":
            if fields["done"] == fields["total"] or time.monotonic() < self._shown + 2:
                return False
            self._shown = time.monotonic()
        if event == "job_error":  # a local job has already said why; a cluster's job points to its log
            return "external_jobid" in (fields.get("aux") or {})
        return event not in _PER_JOB and not str(record.msg).startswith(_CHATTER)
