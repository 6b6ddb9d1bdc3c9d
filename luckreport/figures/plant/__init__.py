"""The figures of a scenario of components."""

from luckreport.figures.plant import components, structures, systems

PLANT_FIGURES = (systems.gauges, structures.structures, systems.curves, systems.drivers, components.updates)
