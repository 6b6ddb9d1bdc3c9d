from functools import partial
from urllib.parse import unquote

from luckreport.errors import LuckError
from luckreport.pipeline import console, snakemake_internals
from luckreport.pipeline.paths import wildcard
from luckreport.pipeline.project import Project


wildcard_constraints:
    name="[^/]+",


def plainly(action, *args):
    """Report a fault as a message, without a traceback."""
    try:
        return action(*args)
    except OSError as error:
        raise LuckError(console.describe(error)) from None
    except KeyboardInterrupt:
        raise LuckError("Interrupted.") from None


def build(job, name, log, *options):
    plainly(project.run, job, unquote(name), log[0], *options)


def finish(stage, log):
    plainly(project.finish, stage, log[0])


def data_from_parent(wildcards):
    """A parent workflow may make the data. Otherwise a missing file is one scenario's error, not the run's."""
    return project.data_files(unquote(wildcards.name)) if is_module else []


def records(stage, names, kind="scenarios"):
    return [f".luckreport/{kind}/{wildcard(name)}/{stage}.json" for name in names]


def table_records(wildcards):
    return records("tables", project.scenarios)


def report_records(wildcards):
    return records("report", project.scenarios)


def member_records(wildcards):
    return records("report", project.members(unquote(wildcards.name)))


def comparison_records(wildcards):
    return records("report", project.comparisons, "comparisons")


def spare_cores(wildcards):
    """A scenario's share, where they are too few to keep the machine busy. More than four gain little."""
    cores = 1 if is_module else snakemake_internals.own_cores(workflow)
    return max(1, min(4, cores // len(project.scenarios)))


def memory(wildcards, attempt):
    return attempt * project.memory_mb(unquote(wildcards.name))


def minutes(wildcards, attempt):
    return attempt**3 * project.minutes(unquote(wildcards.name))


def a_minute(wildcards, attempt):
    return attempt**3


def documents(stem, category, **labels):
    """One output per format, marked for `snakemake --report`."""
    mark = partial(report, category=category)
    return [mark(f"results/{stem}.{kind}", labels={**labels, "format": kind}) for kind in project.formats]


snakemake_internals.prepare(workflow)
plainly(snakemake_internals.refuse_remote_storage, workflow)
is_module = snakemake_internals.is_module(workflow)
given = plainly(snakemake_internals.given_settings, workflow, config)
project = plainly(Project, given, is_module, snakemake_internals.is_main_process(workflow))
snakemake_internals.on_touch(workflow, project.accept)
snakemake_internals.on_delete_all_output(workflow, project.delete_results)
