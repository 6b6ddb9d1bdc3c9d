"""One set of distributions, drawn on a user's `Axes`. Each call adds to what is there."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex

from luckreport.analysis.axes import padded
from luckreport.analysis.distributions import density_of
from luckreport.figures.axes import AxesPanel
from luckreport.figures.sets import draw_set
from luckreport.numerics.arrays import Array, array
from luckreport.posteriors import PosteriorSet
from luckreport.wording.phrases import capital
from luckreport.wording.styles import Style

_POINTS = 200


class Overlay:
    """Takes the next colour of the `Axes` unless one is given, and leaves an entry for `Axes.legend`."""

    def __init__(self, axes: Axes | None, label: str | None, color: Any) -> None:
        if axes is None:
            from matplotlib import pyplot

            axes = pyplot.gca()
        (entry,) = axes.plot([], [], label=label, color=color)
        self.axes, self.panel, self.style = axes, AxesPanel(axes), Style(to_hex(entry.get_color()))

    def _labelled(self, x: str, y: str) -> Axes:
        self.axes.set(xlabel=self.axes.get_xlabel() or capital(x), ylabel=self.axes.get_ylabel() or y)
        return self.axes

    def sets(self, before: list[Array], after: list[Array], observations: str, statistic: str) -> Axes:
        """Outlines in the (n, y) plane: open before the data, and filled after them."""
        for outlines, filled in ((before, False), (after, True)):
            for outline in outlines:
                self.axes.update_datalim(outline.T)  # whether a set is drawn as a point depends on the view
                self.axes.autoscale_view()
                draw_set(self.panel, outline, self.style, filled)
        return self._labelled(f"strength n ({observations})", f"Expected {statistic} y")

    def density(self, posteriors: PosteriorSet[Any], x: Array | None) -> Axes:
        """Of the two members whose central intervals reach furthest down and up."""
        x, union = _grid(posteriors) if x is None else x, posteriors.central(0.95)
        left, right = (density_of(posteriors, member, x) for member in (union.lower_at, union.upper_at))
        self.panel.band(x, left, right, self.style, alpha=0, weight=1.5)
        return self._labelled(posteriors.family.parameter.words, "Density")

    def cdf(self, posteriors: PosteriorSet[Any], x: Array | None) -> Axes:
        x = _grid(posteriors) if x is None else x
        band = posteriors.cdf(x)
        self.panel.band(x, band.lower, band.upper, self.style, weight=1.5)
        return self._labelled(posteriors.family.parameter.words, "Probability of at most this")


def _grid(posteriors: PosteriorSet[Any]) -> Array:
    """Over nearly all of every member, without the ends of the domain, where a density may be infinite."""
    ends = np.concatenate([posteriors.central(0.99).ends, posteriors.quantile(0.5).ends])
    return array(np.linspace(*padded(ends, posteriors.family.parameter.domain, 0.2), _POINTS + 2)[1:-1])
