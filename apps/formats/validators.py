"""Compiles a legal Honey schema to JavaScript, which the guest runs under its instruction budget.

The result is a function body. Given `types` (other validators by name) and `helpers`, it returns
`(value, depth) => undefined | {rule, path, expected}`. Text from the schema enters it only as JSON literals.
"""

import json
from itertools import count

from apps.formats.files import Json
from apps.formats.honey import MAX_HONEY_DEPTH, types_of

_IS = {
    "string": 'typeof {v}==="string"',
    "number": 'typeof {v}==="number"',
    "integer": "Number.isInteger({v})",
    "boolean": 'typeof {v}==="boolean"',
    "null": "{v}===null",
    "array": "Array.isArray({v})",
    "object": '(typeof {v}==="object"&&{v}!==null&&!Array.isArray({v}))',
}
# What breaks each rule. Counting code points is slow, so the UTF-16 length settles most strings first.
_BOUNDS = {
    "number": {"minimum": "{v}<{n}", "maximum": "{v}>{n}"},
    "string": {"minLength": "{v}.length<2*{n}&&length({v})<{n}", "maxLength": "{v}.length>{n}&&length({v})>{n}"},
    "array": {"minItems": "{v}.length<{n}", "maxItems": "{v}.length>{n}"},
}


class _Emitter:
    def __init__(self) -> None:
        self.constants: list[str] = []
        self._numbers = count()

    def name(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    def constant(self, code: str) -> str:
        name = self.name("c")
        self.constants.append(f"const {name}={code};")
        return name

    def function(self, schema: Json) -> str:
        return f"(v,d)=>{{{self.checks(schema, 'v', [])}}}"

    def checks(self, schema: Json, v: str, path: list[str]) -> str:
        """Statements that return a misfit unless variable `v`, found at `path`, fits."""
        code = ""
        if kinds := types_of(schema):
            code += _refuse(f"!({'||'.join(_IS[kind].format(v=v) for kind in kinds)})", "type", path, kinds)
        for values in ([schema["enum"]] if "enum" in schema else []) + (
            [[schema["const"]]] if "const" in schema else []
        ):
            allowed = self.constant(f"new Set(JSON.parse({json.dumps(json.dumps(values))}).map(canonical))")
            code += _refuse(f"!{allowed}.has(canonical({v}))", "enum", path, values)
        for kind in ("number", "string", "array", "object"):
            body = self.checks_for(kind, schema, v, path)
            if body and (not kinds or kind in kinds or (kind == "number" and "integer" in kinds)):
                code += body if kinds == [kind] else f"if({_IS[kind].format(v=v)}){{{body}}}"
        depth, prefix = f"d+{len(path)}", f"m.path.unshift({','.join(path)});"
        if "$ref" in schema:
            code += f"{{const m=types.get({json.dumps(schema['$ref'])})({v},{depth});if(m){{{prefix}return m}}}}"
        if "anyOf" in schema:
            options = self.constant(f"[{','.join(self.function(option) for option in schema['anyOf'])}]")
            code += f"{{const m=anyOf({options},{v},{depth});if(m){{{prefix}return m}}}}"
        return code

    def checks_for(self, kind: str, schema: Json, v: str, path: list[str]) -> str:
        code = "".join(
            _refuse(broken.format(v=v, n=f"({json.dumps(schema[rule])})"), rule, path, schema[rule])
            for rule, broken in _BOUNDS.get(kind, {}).items()
            if rule in schema
        )
        if kind == "string" and "pattern" in schema:
            pattern = self.constant(f"pattern({json.dumps(schema['pattern'])})")
            code += _refuse(f"!{pattern}.test({v})", "pattern", path)
        if kind in ("array", "object"):
            code += _refuse(f"d+{len(path)}>{MAX_HONEY_DEPTH}", "depth", path)
            code += self.items(schema, v, path) if kind == "array" else self.fields(schema, v, path)
        return code

    def items(self, schema: Json, v: str, path: list[str]) -> str:
        code = ""
        if "items" in schema:
            i, item = self.name("i"), self.name("v")
            checks = self.checks(schema["items"], item, [*path, i])
            code += f"for(let {i}=0;{i}<{v}.length;{i}++){{const {item}={v}[{i}];{checks}}}"
        if schema.get("uniqueItems"):
            code += _refuse(f"new Set({v}.map(canonical)).size<{v}.length", "uniqueItems", path)
        return code

    def fields(self, schema: Json, v: str, path: list[str]) -> str:
        code = "".join(
            _refuse(f"!hasOwn({v},{json.dumps(name)})", "required", [*path, json.dumps(name)])
            for name in schema.get("required", [])
        )
        if not schema.keys() & {"properties", "additionalProperties"}:
            return code
        key, value = self.name("k"), self.name("v")
        cases = "".join(
            f"case {json.dumps(name)}:{{{self.checks(child, value, [*path, key])}break}}"
            for name, child in schema.get("properties", {}).items()
        )
        others = schema.get("additionalProperties")
        rest = self.checks(others, value, [*path, key]) if others else _refuse("true", "closed", [*path, key])
        return f"{code}for(const {key} in {v}){{const {value}={v}[{key}];switch({key}){{{cases}default:{{{rest}}}}}}}"


def _refuse(condition: str, rule: str, path: list[str], expected: Json = None) -> str:
    return f'if({condition})return{{rule:"{rule}",path:[{",".join(path)}],expected:{json.dumps(expected)}}};'


def compile_validator(schema: Json) -> str:
    emitter = _Emitter()
    function = emitter.function(schema)
    constants = "".join(emitter.constants)
    return f'"use strict";const{{anyOf,canonical,hasOwn,length,pattern}}=helpers;{constants}return{function};'
