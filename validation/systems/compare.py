"""What luckreport reports for a system, against the reference."""

from typing import NamedTuple

import luckreport
from validation.systems.reference import Reference

TOLERANCE, CENTRAL_TOLERANCE = 1e-6, 0.02


class Errors(NamedTuple):
    """Relative, and the larger of the two ends'."""

    too_narrow: float
    too_wide: float
    errs_wide: bool  # as luckreport says itself
    central: float  # 0 unless all priors are single; width that luckreport owns up to does not count

    @property
    def is_fault(self):
        is_too_wide = self.too_wide > TOLERANCE and not self.errs_wide
        return not self.too_narrow <= TOLERANCE or is_too_wide or not self.central <= CENTRAL_TOLERANCE


def _outwards(row, lower, upper):
    """Ends below 1e-280 count as 0."""
    ratios = [
        max(found, 1e-280) / max(true, 1e-280) for found, true in ((row.lower, lower), (row.upper, upper))
    ]
    return 1 - ratios[0], ratios[1] - 1


def errors(scenario):
    rows = luckreport.analyse(scenario).tables["systems"].set_index("quantity")
    reference, failure, central = Reference(scenario), rows.loc["failure"], rows.loc["central"]
    outwards, central_error = _outwards(failure, *reference.bounds()), 0.0
    if not any(own.ranges for own in reference.components):
        of_central = _outwards(central, *reference.central())
        central_error = max(0, -min(of_central)) if central.errs_wide else max(map(abs, of_central))
    return Errors(-min(outwards), max(outwards), bool(failure.errs_wide), central_error)
