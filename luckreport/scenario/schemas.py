"""The JSON Schemas with which an editor checks a scenario, or config.yaml, as it is typed."""

import ast
import inspect
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import ModelSchema

from luckreport.families import Registry, built_in
from luckreport.fields import Spec
from luckreport.scenario.plant_spec import AnySpec
from luckreport.scenario.spec import ConfigSpec

_DIALECT = {"$schema": GenerateJsonSchema.schema_dialect}


def _descriptions(spec: type[Spec]) -> dict[str, str]:
    """By field, the string that stands below it. A field that is declared again does not inherit one."""
    found = {}
    for base in (base for base in reversed(spec.__mro__) if issubclass(base, Spec)):
        definition: Any = ast.parse(inspect.getsource(base)).body[0]
        for statement, below in pairwise([*definition.body, None]):
            match statement, below:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = inspect.cleandoc(text)
                case ast.AnnAssign(target=ast.Name(name)), _:
                    found.pop(name, None)
    return found


class _Described(GenerateJsonSchema):
    """Pydantic's `use_attribute_docstrings` would read the source on every import, at a cost of 0.1 s."""

    def model_schema(self, schema: ModelSchema) -> dict[str, Any]:
        described, spec = super().model_schema(schema), schema["cls"]
        for name, text in _descriptions(spec).items():
            described["properties"][spec.model_fields[name].alias or name]["description"] = text
        return described


def scenario_schema(plugins: Registry) -> dict[str, Any]:
    schema = AnySpec.model_json_schema(schema_generator=_Described)
    for mapping in (schema, schema["$defs"]["ComponentSpec"]):
        mapping["properties"]["family"] = {"title": "Family", "enum": sorted({*built_in(), *plugins})}
    either = [{"required": schema.pop("required")}, {"required": ["components"]}]
    return _DIALECT | schema | {"title": "ScenarioSpec", "anyOf": either}


def config_schema() -> dict[str, Any]:
    return _DIALECT | ConfigSpec.model_json_schema(schema_generator=_Described)
