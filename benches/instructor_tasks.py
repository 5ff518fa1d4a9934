"""Runs tasks from standard input through Instructor, and prints a result for each. See `tasks`."""

import json
import os
import sys
from typing import Any, Literal, Optional

import instructor
import openai
from instructor.core import InstructorError
from pydantic import Field, create_model

SCALARS = {"string": str, "integer": int, "number": float, "boolean": bool, "object": dict}


def python_type(schema, name):
    if "properties" in schema:
        fields = {}
        for key, inner in schema["properties"].items():
            annotation, description = python_type(inner, key), inner.get("description")
            if key in schema.get("required", []):
                fields[key + "_"] = (annotation, Field(alias=key, description=description))
            else:
                fields[key + "_"] = (Optional[annotation], Field(None, alias=key, description=description))
        fields = {key.lstrip("_"): field for key, field in fields.items()}
        return create_model(name.replace(".", "_"), __doc__=schema.get("description"), **fields)
    if schema.get("type") == "array":
        return list[python_type(schema.get("items", {}), name)]
    if "enum" in schema:
        return Literal[tuple(schema["enum"])]
    return SCALARS.get(schema.get("type"), Any)


def count(response):
    result["calls"] += 1
    result["input_tokens"] += response.usage.prompt_tokens
    result["output_tokens"] += response.usage.completion_tokens


server = openai.OpenAI(base_url=os.environ["LLAMACPP_BASE_URL"], api_key="none")
client = instructor.from_openai(server, mode=instructor.Mode.JSON_SCHEMA)
client.on("completion:response", count)

for task in map(json.loads, sys.stdin):
    result = {"id": task["id"], "calls": 0, "input_tokens": 0, "output_tokens": 0}
    model = python_type(task["schema"], task["schema"]["title"])
    try:
        messages = [{"role": "user", "content": task["text"]}]
        record = client.create(
            model="smol", response_model=model, messages=messages, temperature=0, max_tokens=200, max_retries=3
        )
        result["value"] = record.model_dump(by_alias=True)
    except InstructorError:
        pass
    print(json.dumps(result), flush=True)
