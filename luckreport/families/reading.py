"""How a family's data become sufficient statistics."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any, ClassVar

import numpy as np

from luckreport.families.rows import Columns, Layout, RowError, Rows, counts, require
from luckreport.numerics.arrays import Array, Values


class Reading(ABC):
    size_key: ClassVar[str] = ""  # what a question may give as the size of the future sample
    predicts_mean: ClassVar[bool] = False  # of n future measurements, which are their own statistic
    value_kind: ClassVar[str] = "number"  # how cells of `values` are read
    summary_roles: ClassVar[tuple[str, ...]] = ("n", "mean")
    discrete: ClassVar[bool] = False  # observations are counts
    censoring: ClassVar[bool] = False  # a row may add to τ and not to n
    folded: ClassVar[bool] = False  # values on either side of a centre share one statistic
    has_statistic: ClassVar[bool] = True  # n, τ and the squared deviations are all that the data say
    whole_n = True

    @classmethod
    def for_data(cls, keys: Collection[str]) -> type[Any]:
        """This family, or the variant of it for datasets that use these keys."""
        return cls

    def speak_as_data_do(self, keys: Collection[str]) -> None:  # noqa: B027
        """Take the nouns for what a scenario's datasets count. `keys` are all that they use."""

    def layouts(self) -> list[Layout]:
        return [
            Layout(("values",), self.read_values, observed=True),
            Layout(self.summary_roles, self.read_summary),
            Layout(tuple("tau" if role == "mean" else role for role in self.summary_roles), self.read_total),
        ]

    @abstractmethod
    def read_values(self, columns: Columns) -> Rows: ...

    def read_summary(self, columns: Columns) -> Rows:
        n = counts(columns, "n")
        return Rows(n, n * columns["mean"])

    def read_total(self, columns: Columns) -> Rows:
        """A summary that gives τ, the statistic's sum, in place of its mean."""
        n, tau = np.broadcast_arrays(columns["n"], columns["tau"])
        if self.discrete:
            counts(columns, "tau")
        require((n > 0) | (tau == 0) | self.censoring, "tau", "with n = 0 it must be 0 in this family")
        try:
            rows = self.read_summary({**columns, "n": n, "mean": tau / np.where(n > 0, n, 1)})
        except RowError as error:
            if error.role != "mean":
                raise
            raise RowError(
                f"tau / n is a mean that the model cannot give: {error}", "tau", error.index
            ) from None
        # Time without a failure can only come from a test that was stopped at that time.
        return rows._replace(tau=tau, timed=(n == 0) & (tau > 0))

    def best_y(self, n: Array, tau: Array) -> Array:
        """The y at which `log_occam` takes the likelihood: the sample mean, if there is one."""
        return np.where(n > 0, tau / n, 0.0)

    def squares(self, rows: Rows, y: Array) -> Values:
        """Each row's share of the squared deviations from y, for a family that needs them."""
        return 0.0

    def keep(self, rows: Rows, codes: Array, groups: int) -> Array:
        """Without a sufficient statistic: stores each group's rows, and gives the records' numbers."""
        raise NotImplementedError

    def log_peak(self, rows: Rows, y: Array) -> Values:
        """Each row's share of the log evidence that no prior affects, with y at `best_y`."""
        return rows.log_base
