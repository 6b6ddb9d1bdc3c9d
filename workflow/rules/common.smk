from functools import partial
from urllib.parse import unquote

from luckreport.errors import LuckError
from luckreport.pipeline import console
from luckreport.pipeline.places import wildcard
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


def build(job, name, log):
    plainly(project.run, job, unquote(name), log[0])


def finish(stage, log):
    plainly(project.finish, stage, log[0])


def tune_scheduler():
    """Snakemake has no options for these that spare cluster runs. Both make large local runs quadratic."""
    if workflow.local_exec:
        # The limit on submissions starts a timer per job, each of which also delays the exit by a second.
        workflow.scheduler.job_rate_limiter = None
        # Otherwise every waiting job is weighed again whenever one ends.
        workflow.scheduler.subsample = workflow.cores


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


def memory(wildcards, attempt):
    return attempt * project.memory_mb(unquote(wildcards.name))


def documents(stem, category, **labels):
    """One output per format, marked for `snakemake --report`."""
    mark = partial(report, category=category)
    return [mark(f"results/{stem}.{kind}", labels={**labels, "format": kind}) for kind in project.formats]


logger.addFilter(console.plain_errors)
is_module = not workflow.modifier.is_main_snakefile()
project = plainly(Project, config, is_module, workflow.is_main_process)
