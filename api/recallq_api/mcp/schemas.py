"""A tool's JSON Schemas. A model reads those of the arguments on every turn, so they hold only what helps it."""

from typing import Any, Literal

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

Schema = dict[str, Any]

_NEVER_SHOWN = frozenset({"title", "exclusiveMaximum", "exclusiveMinimum"})
"""Gemini refuses a schema with an exclusive bound."""
_NOT_FOR_ARGUMENTS = _NEVER_SHOWN | {
    "additionalProperties",
    "minimum",
    "maximum",
    "maxItems",
    "minItems",
    "maxLength",
    "minLength",
}
"""A model seldom meets these limits. They hold all the same, and the refusal names them."""


class _WithoutNulls(GenerateJsonSchema):
    """Some hosts refuse `anyOf`."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_is_required(self, field: Any, total: bool) -> bool:
        return field["schema"]["type"] != "nullable" and super().field_is_required(field, total)

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        described = super().default_schema(schema)
        return {name: value for name, value in described.items() if (name, value) != ("default", None)}


def input_schema(arguments: type[BaseModel]) -> Schema:
    return _schema(arguments, "validation", _NOT_FOR_ARGUMENTS)


def output_schema(output: type[BaseModel]) -> Schema:
    """It is for programs: a model is given text that explains itself."""
    return _schema(output, "serialization", _NEVER_SHOWN | {"description"})


def _schema(model: type[BaseModel], mode: Literal["validation", "serialization"], dropped: frozenset[str]) -> Schema:
    whole = model.model_json_schema(schema_generator=_WithoutNulls, mode=mode)
    definitions = whole.pop("$defs", {})

    def plain(schema: Schema) -> Schema:
        """With each definition written out where it is used."""
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema if "$ref" in schema else schema
        kept = {name: value for name, value in schema.items() if name not in dropped and name != "$ref"}
        for name, value in kept.items():
            if name == "properties":
                kept[name] = {field: plain(inner) for field, inner in value.items()}
            elif name in ("anyOf", "prefixItems"):
                kept[name] = [plain(inner) for inner in value]
            elif name in ("items", "additionalProperties") and isinstance(value, dict):
                kept[name] = plain(value)
        return kept

    return plain(whole)
