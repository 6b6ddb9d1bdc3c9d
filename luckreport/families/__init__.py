"""Sampling models. Each file here that defines a family with a `name` makes it available."""

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache
from types import ModuleType

from luckreport.errors import InputError, suggest
from luckreport.families.base import BaseFamily, ConjugateFamily, Constant, Family, Parameter
from luckreport.families.gamma_statistic import GammaStatistic

__all__ = [
    "BaseFamily",
    "ConjugateFamily",
    "Constant",
    "Family",
    "GammaStatistic",
    "Parameter",
    "built_in",
    "defined_in",
    "find",
]

Registry = Mapping[str, type[BaseFamily]]


def defined_in(module: ModuleType) -> Registry:
    """The families of one module, under their names and aliases."""
    classes = [c for c in vars(module).values() if isinstance(c, type) and issubclass(c, BaseFamily)]
    own = [c for c in classes if c.__module__ == module.__name__ and "name" in vars(c) and not c.is_variant]
    return {name: c for c in own for name in (c.name, *vars(c).get("aliases", ()))}


@cache
def built_in() -> Registry:
    modules = (importlib.import_module(f"{__name__}.{info.name}") for info in pkgutil.iter_modules(__path__))
    return {name: family for module in modules for name, family in defined_in(module).items()}


def find(name: str, plugins: Registry | None = None) -> type[BaseFamily]:
    families = {**built_in(), **(plugins or {})}
    if name not in families:
        raise InputError(f"There is no family '{name}'. {suggest(name, sorted(families), 30)}", "family")
    return families[name]
