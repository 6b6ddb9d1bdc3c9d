"""What a run prints. The filters are for Snakemake's logger."""

import re
import sys
import time
from logging import LogRecord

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


def say(text: str) -> None:
    sys.stderr.write(f"{text}\n")  # in one piece, since jobs run in threads
    sys.stderr.flush()


def describe(error: OSError) -> str:
    return f"{error.filename or 'A file'}: {error.strerror}."


def plain_errors(record: LogRecord) -> bool:
    """Snakemake wraps every error in the lines of code that led to it. Ours need only their message."""
    if found := _OURS.search(str(record.msg)):
        record.msg = found[1]
    return True


class Brief:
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
