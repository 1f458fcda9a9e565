"""Print all that a version of recallq offers to programs, as two flat tables: what it `accepts` and what it `gives`.

A key names a field, argument or flag, and its parent is the key up to the last " > ". Routes and tools are read
from the running service, and the rest from whichever code is on the path.
"""

import importlib
import inspect
import json
import os
import pkgutil
import re
import typing
from pathlib import Path
from unittest import mock

import httpx
import pydantic
from typer.core import TyperGroup

import recallq
import recallq.cli
import recallq.wire
from recallq_shared.settings import Settings

LIMITS = ("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")
accepts, gives = {}, {}


def add_schema(table, key, schema, document, required=False, within=()):
    """A JSON Schema, and all that lies under it. `within` holds the definitions on the way, for recursive ones."""
    entry = table.setdefault(key, {"required": required, "types": []})
    if "default" in schema:
        entry["default"] = schema["default"]
    if (reference := schema.get("$ref")) and reference not in within:
        target = document
        for step in reference.split("/")[1:]:
            target = target[step]
        add_schema(table, key, target, document, within=(*within, reference))
    for choice in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        add_schema(table, key, choice, document, within=within)
    if values := schema.get("enum") or ("const" in schema and [schema["const"]]):
        entry["values"] = [*entry.get("values", ()), *values]
    if kind := schema.get("type"):
        entry["types"] += [kind] if isinstance(kind, str) else kind
    entry |= {limit: schema[limit] for limit in LIMITS if limit in schema}
    for name, field in schema.get("properties", {}).items():
        add_schema(table, f"{key} > {name}", field, document, name in schema.get("required", ()), within)
    for name in ("items", "additionalProperties"):
        if isinstance(schema.get(name), dict):
            add_schema(table, f"{key} > *", schema[name], document, within=within)


def add_routes(http):
    document = http.get("/openapi.json").raise_for_status().json()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            accepts[route] = {}
            for given in operation.get("parameters", ()):
                key = f"{route} > {given['in']} {given['name']}"
                add_schema(accepts, key, given["schema"], document, given.get("required", False))
            body = operation.get("requestBody", {})
            for media_type, content in body.get("content", {}).items():
                add_schema(accepts, f"{route} > {media_type}", content.get("schema", {}), document)
            for status, response in operation["responses"].items():
                gives[f"{route} > {status}"] = {}
                for media_type, content in response.get("content", {}).items():
                    add_schema(gives, f"{route} > {status} > {media_type}", content.get("schema", {}), document)


def add_tools(http):
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    reply = http.post("/mcp", json=request, headers={"Accept": "application/json, text/event-stream"})
    for tool in reply.raise_for_status().json()["result"]["tools"]:
        add_schema(accepts, f"MCP {tool['name']}", tool["inputSchema"], tool["inputSchema"])
        add_schema(gives, f"MCP {tool['name']}", tool["outputSchema"], tool["outputSchema"])


def add_command(key, command):
    accepts[key] = {}
    positional = [given for given in command.params if given.param_type_name == "argument"]
    for given in command.params:
        names = [f"argument {positional.index(given)}"] if given in positional else given.opts + given.secondary_opts
        for name in names:
            entry = {"required": given.required, "default": given.default}
            if typing.get_origin(annotation := given.type_descriptor.annotation) is typing.Literal:
                entry["values"] = typing.get_args(annotation)
            repeats = given.multiple or given.nargs == -1
            entry["types"] = ["flag"] if getattr(given, "is_flag", False) else ["value", *["list"] * repeats]
            accepts[f"{key} > {name}"] = entry
    for name, inner in getattr(command, "commands", {}).items():
        add_command(f"{key} {name}", inner)


def add_command_line():
    with mock.patch.object(TyperGroup, "main", autospec=True) as started:
        recallq.cli.main([])
    add_command("recallq", started.call_args.args[0])


def add_function(key, function):
    accepts[key] = {}
    for position, given in enumerate(inspect.signature(function).parameters.values()):
        if given.kind is given.VAR_KEYWORD:
            for keywords in typing.get_args(given.annotation):
                for name in keywords.__required_keys__ | keywords.__optional_keys__:
                    accepts.setdefault(f"{key} > {name}", {"required": name in keywords.__required_keys__})
        elif given.name != "self":
            entry = {"required": given.default is given.empty and given.kind is not given.VAR_POSITIONAL}
            if given.default is not given.empty:
                entry["default"] = repr(given.default)
            if given.kind is not given.KEYWORD_ONLY:
                entry["position"] = position
            accepts[f"{key} > {given.name}"] = entry


def add_client():
    for name in recallq.__all__:
        exported = getattr(recallq, name)
        gives[f"recallq.{name}"] = {}
        gives.update({f"recallq.{name} > is a {base.__name__}": {} for base in exported.__mro__ if _is_public(base)})
        for member in dir(exported):
            if member == "__init__" or not member.startswith("_"):
                found = getattr(exported, member)
                gives[f"recallq.{name}.{member}"] = {}
                if inspect.isfunction(found):
                    add_function(f"recallq.{name}.{member}()", found)
    for listed in pkgutil.iter_modules(recallq.wire.__path__, "recallq.wire."):
        for name, model in vars(importlib.import_module(listed.name)).items():
            if isinstance(model, type) and issubclass(model, pydantic.BaseModel) and name.isidentifier():
                # A model that has moved still counts if its old module imports it.
                gives[f"{listed.name}.{name}"] = {"imported": model.__module__ != listed.name}
                if model.__module__.startswith("recallq."):
                    gives.update({f"model {name} > {field}": {} for field in model.model_fields})


def _is_public(kind):
    return kind.__module__ == "builtins" or kind.__name__ in recallq.__all__


def add_settings():
    schema = Settings.model_json_schema()
    add_schema(accepts, "settings", schema, schema)
    root = Path(recallq.__file__).parents[2]
    for source in root.glob("*/recallq*/**/*.py"):
        accepts.update({name: {} for name in re.findall(r'"(RECALLQ_[A-Z_]*[A-Z])"', source.read_text())})
    accepts.update({f"RECALLQ_{name.upper()}": {} for name in Settings.model_fields})


if __name__ == "__main__":
    authorization = {"Authorization": f"Bearer {os.environ['RECALLQ_TOKEN']}"}
    with httpx.Client(base_url=os.environ["RECALLQ_URL"], headers=authorization, timeout=60) as service:
        add_routes(service)
        add_tools(service)
    add_command_line()
    add_client()
    add_settings()
    print(json.dumps({"accepts": accepts, "gives": gives, "code": recallq.__file__}, default=str))
