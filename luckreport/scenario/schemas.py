"""The JSON Schemas with which an editor checks a scenario, or config.yaml, as it is typed."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from luckreport.families import Registry, built_in
from luckreport.scenario.plant_spec import AnySpec
from luckreport.scenario.spec import ConfigSpec

_DIALECT = {"$schema": GenerateJsonSchema.schema_dialect}


def scenario_schema(plugins: Registry) -> dict[str, Any]:
    schema = AnySpec.model_json_schema()
    for mapping in (schema, schema["$defs"]["ComponentSpec"]):
        mapping["properties"]["family"] = {"title": "Family", "enum": sorted({*built_in(), *plugins})}
    either = [{"required": schema.pop("required")}, {"required": ["components"]}]
    return _DIALECT | schema | {"title": "ScenarioSpec", "anyOf": either}


def config_schema() -> dict[str, Any]:
    return _DIALECT | ConfigSpec.model_json_schema()
