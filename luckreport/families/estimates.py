"""Normal data that are given as estimates with their standard errors, as papers print them."""

from collections.abc import Collection, Mapping

from luckreport.families.parameters import Parameters
from luckreport.families.reading import Reading


class OnlyEstimates(Parameters, Reading):
    """Mixed into a family when all of a scenario's data are estimates. Its one constant may then be left out.

    Without it the sd is taken as 1, so that n and n0 are precisions, and no result may speak of observations.
    """

    def __init__(self, parameter: str | None = None, known: Mapping[str, float] | None = None) -> None:
        (sd,) = self.constants
        super().__init__(parameter, {sd: 1.0, **(known or {})})
        if sd not in (known or {}):
            self.missing_sd, self.whole_n = sd, False


def are_all_estimates(keys: Collection[str]) -> bool:
    """`keys` are all that a scenario's datasets use."""
    return "estimate" in keys and not any(key in keys for key in ("values", "mean", "simulate"))
