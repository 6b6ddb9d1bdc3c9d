"""Bayesian reports from sets of conjugate priors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from luckreport.errors import LuckError

if TYPE_CHECKING:
    from luckreport.api import Result, analyse, model
    from luckreport.interactive.model import Model
    from luckreport.numerics.events import Event
    from luckreport.search.bounds import Bounds

__version__ = "0.2.0"
__all__ = ["Bounds", "Event", "LuckError", "Model", "Result", "analyse", "model"]

# Loaded on first use: the Snakefile and `--help` import this package, and must not wait for NumPy.
_HOMES = {"Bounds": "search.bounds", "Event": "numerics.events", "Model": "interactive.model"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'luckreport' has no attribute '{name}'")
    return getattr(import_module(f"luckreport.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
