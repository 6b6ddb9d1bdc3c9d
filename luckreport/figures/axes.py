"""A panel on ordinary matplotlib `Axes`, whether a `Drawing` made them or a user did."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, Locator, NullLocator
from matplotlib.transforms import ScaledTranslation, Transform, blended_transform_factory

from luckreport.figures import artists
from luckreport.figures.marks import Mark
from luckreport.figures.panel import Panel
from luckreport.figures.scale import HUGE, Scale
from luckreport.numerics.arrays import Array

POINTS_PER_INCH = 72


class AxesPanel(Panel):
    """Adds artists in data coordinates, and leaves the style of the `Axes` alone.

    Until `set_scales` is called, the limits follow the data as they do for `Axes.plot`, so curves overlay.

    >>> from matplotlib.figure import Figure
    >>> from luckreport.wording.styles import Style
    >>> axes = Figure().add_subplot()
    >>> AxesPanel(axes).line([10, 20], [0.2, 0.7], Style("black"))
    >>> axes.get_xlim()
    (np.float64(9.5), np.float64(20.5))
    """

    def __init__(self, axes: Axes) -> None:
        self.axes = axes

    @property
    def x(self) -> Scale:
        return _in_view(self.axes.xaxis, Scale(self.axes.get_xlabel(), 0, 1))

    @property
    def y(self) -> Scale:
        return _in_view(self.axes.yaxis, Scale(self.axes.get_ylabel(), 0, 1))

    @property
    def size(self) -> tuple[float, float]:
        points_per_pixel = POINTS_PER_INCH / self.axes.figure.dpi
        return self.axes.bbox.width * points_per_pixel, self.axes.bbox.height * points_per_pixel

    def set_scales(self, x: Scale, y: Scale) -> None:
        """Fix the range and the ticks of both axes."""
        self.axes.set_xscale("log" if x.log else "linear")
        self.axes.set_yscale("log" if y.log else "linear")
        self.axes.set_xlim(x.lower, x.upper)
        self.axes.set_ylim(y.lower, y.upper)
        for axis, scale in ((self.axes.xaxis, x), (self.axes.yaxis, y)):
            axis.set_major_locator(_RoundTicks(self, axis, scale))
            axis.set_major_formatter(FuncFormatter(lambda value, _, scale=scale: scale.tick_label(value)))
            axis.set_minor_locator(NullLocator())

    def add(self, mark: Mark) -> None:
        axes = self.axes
        artist = artists.artist(mark.look, _drawable(mark.x, self.x), _drawable(mark.y, self.y))
        transform: Transform = blended_transform_factory(
            axes.transAxes if mark.x_is_share else axes.transData,
            axes.transAxes if mark.y_is_share else axes.transData,
        )
        if mark.right or mark.down:
            right, up = mark.right / POINTS_PER_INCH, -mark.down / POINTS_PER_INCH
            transform += ScaledTranslation(right, up, axes.figure.dpi_scale_trans)
        # One zorder for lines and areas, so that the later covers the earlier.
        artist.set(transform=transform, clip_on=mark.clipped, zorder=2, snap=False)
        axes.add_artist(artist)
        if not (mark.x_is_share or mark.y_is_share):
            points = np.column_stack([mark.x, mark.y])
            axes.update_datalim(points[(np.abs(points) < HUGE).all(axis=1)])
            axes.autoscale_view()


class _RoundTicks(Locator):
    """The ticks of a `Scale`, found anew when the user changes the limits or the size."""

    def __init__(self, panel: AxesPanel, axis: Axis, scale: Scale) -> None:
        self._panel, self._axis, self._scale = panel, axis, scale

    def __call__(self) -> list[float]:
        scale = _in_view(self._axis, self._scale)
        lower, upper = sorted((scale.lower, scale.upper))  # the user may have reversed the axis
        upright = self._axis is self._panel.axes.yaxis
        width, height = self._panel.size
        return list(replace(scale, lower=lower, upper=upper).ticks(height if upright else width, upright))


def _in_view(axis: Axis, scale: Scale) -> Scale:
    lower, upper = axis.get_view_interval()
    return replace(scale, lower=float(lower), upper=float(upper), log=axis.get_scale() == "log")


def _drawable(values: Array, scale: Scale) -> Array:
    """matplotlib leaves out infinite points, so they move to far beyond the axis and the other values."""
    sizes = np.abs([scale.lower, scale.upper, *values])
    far = 100 * sizes[sizes < HUGE].max()
    return values.clip(-far, far)
