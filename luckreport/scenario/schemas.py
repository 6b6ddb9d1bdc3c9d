"""The JSON Schemas with which an editor checks a scenario, or config.yaml, as it is typed."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from luckreport.families import Registry, built_in
from luckreport.scenario.spec import ConfigSpec, ScenarioSpec

_DIALECT = {"$schema": GenerateJsonSchema.schema_dialect}


def scenario_schema(plugins: Registry) -> dict[str, Any]:
    schema = ScenarioSpec.model_json_schema()
    schema["properties"]["family"] = {"title": "Family", "enum": sorted({*built_in(), *plugins})}
    return _DIALECT | schema


def config_schema() -> dict[str, Any]:
    return _DIALECT | ConfigSpec.model_json_schema()
