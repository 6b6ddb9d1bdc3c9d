"""What passes between the workflow and its workers. Both import this, so it must stay light."""

from typing import Any, NamedTuple


class ProjectContents(NamedTuple):
    scenarios: list[str]  # their ids
    comparisons: dict[str, Any]


class JobResult(NamedTuple):
    log: list[str]
    error: str  # the scenario's own fault; empty if there is none


class Reply(NamedTuple):
    result: Any = None
    error: str = ""  # why the job could not run at all
