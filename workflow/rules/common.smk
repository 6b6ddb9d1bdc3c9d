import sys
from functools import partial

from snakemake.exceptions import WorkflowError

from luckreport.errors import LuckError
from luckreport.pipeline.project import Project


wildcard_constraints:
    name="[^/]+",


def say(text):
    print(text, file=sys.stderr, flush=True)


def plainly(action, *args):
    """Report a fault as a message, without a traceback."""
    try:
        return action(*args)
    except (LuckError, OSError) as error:
        raise WorkflowError(str(error)) from None


def build(job, name, log):
    plainly(project.run, job, name, log[0])


def finish(stage):
    plainly(project.finish, stage)


def records(stage, names, kind="scenarios"):
    return [f".luckreport/{kind}/{name}/{stage}.json" for name in names]


def table_records(wildcards):
    return records("tables", project.scenarios)


def report_records(wildcards):
    return records("report", project.scenarios)


def member_records(wildcards):
    return records("report", project.members(wildcards.name))


def comparison_records(wildcards):
    return records("report", project.comparisons, "comparisons")


def memory(wildcards, attempt):
    return attempt * project.memory_mb(wildcards.name)


def documents(stem, category, **labels):
    """One output per format, marked for `snakemake --report`."""
    mark = partial(report, category=category)
    return [mark(f"results/{stem}.{kind}", labels={**labels, "format": kind}) for kind in project.formats]


project = plainly(Project, config, say)
if workflow.is_main_process:
    plainly(project.stamp_all)
