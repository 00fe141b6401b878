"""Works out the type of a template, and whether it can fit where it goes.

It reports only what can never fit. What merely might not, such as a text that could be too long, is checked when the
Dance runs. None stands for a type that is not known.
"""

from collections.abc import Iterator, Mapping

from apps.formats.files import Json
from apps.formats.honey import STRING, choices_of, forms, record, types_of
from apps.formats.templates import BadTemplate, Node
from apps.wording import _

INTEGER: Json = {"type": "integer"}
USER: Json = record(id=STRING, name=STRING, role=STRING)

_KINDS = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


def _literal(value: Json) -> Json:
    if isinstance(value, dict):
        return {"type": "object", "properties": {key: _literal(item) for key, item in value.items()}, "written": True}
    if isinstance(value, list):
        return {"type": "array", "members": [_literal(item) for item in value]}
    return {"const": value}


def _kinds(form: Json) -> set[str]:
    named = {"number" if kind == "integer" else kind for kind in types_of(form)}
    return named or {_KINDS.get(type(value), "null") for value in choices_of(form) or []}


def either(options: list[Json]) -> Json:
    return None if not options or None in options else options[0] if len(options) == 1 else {"anyOf": options}


class Types:
    def __init__(self, schemas: Mapping[str, Json]) -> None:
        self.schemas = schemas

    def named(self, name: str | None) -> Json:
        return {"$ref": name} if name in self.schemas else None

    def fields(self, schema: Json) -> list[str]:
        return [name for form in forms(schema, self.schemas) for name in form.get("properties", {})]

    def widened(self, schema: Json) -> Json:
        """Any value of the same kind: a bound need not be one of the values that a field can hold."""
        return schema and {"type": sorted({kind for form in forms(schema, self.schemas) for kind in _kinds(form)})}

    def member(self, schema: Json, key: str) -> Json:
        """The type of `value[key]`. Raises KeyError if no value of this type has one."""
        if schema is None:
            return None
        found = []
        for form in forms(schema, self.schemas):
            if key in form.get("properties", {}):
                found.append(form["properties"][key])
            elif form.get("additionalProperties"):
                found.append(form["additionalProperties"])
            elif key.isdecimal() and "array" in _kinds(form):
                found.append(form.get("items"))
            elif "object" in _kinds(form) and "properties" not in form:
                found.append(None)
        if not found:
            raise KeyError(key)
        return either(found)

    def has(self, schema: Json, key: str) -> bool:
        try:
            self.member(schema, key)
        except KeyError:
            return False
        return True

    def of(self, node: Node, scope: Mapping[str, Json]) -> Json:
        """The type of a template. Raises BadTemplate for a placeholder that can never have a value."""
        match node:
            case ["value", value]:
                return _literal(value)
            case ["path", keys, False]:
                return self._of_path(keys, record(**scope))
            case ["path", keys, True]:
                try:
                    return self._of_path(keys, record(**scope))
                except BadTemplate:
                    return None
            case ["optional", inner]:
                return self.of(inner, scope)
            case ["text", parts]:
                for part in parts:
                    self.of(part, scope)
                return STRING
            case ["list", items]:
                return {"type": "array", "members": [self.of(item, scope) for item in items]}
        return {"type": "object", "properties": {key: self.of(item, scope) for key, item in node[1]}, "written": True}

    def _of_path(self, keys: list[str], schema: Json) -> Json:
        for key in keys:
            try:
                schema = self.member(schema, key)
            except KeyError:
                known = ", ".join(dict.fromkeys(self.fields(schema))) or _("nothing")
                message = _(
                    "“${%(path)s}” can never have a value here: there is no “%(key)s”. Correct the path; "
                    "there is: %(known)s.",
                    path=".".join(keys),
                    key=key,
                    known=known,
                )
                raise BadTemplate(message) from None
        return schema

    def clash(self, given: Json, wanted: Json, place: str, *, spare: set[str] | None = None, depth: int = 0) -> str:
        """Why a value of type `given` can never be a `wanted`, or "". Required fields in `spare` may be absent."""
        if given is None or wanted is None or given == wanted or depth > 6:
            return ""
        reasons = [
            next(self._clashes(have, want, place, spare or set(), depth), "")
            for have in forms(given, self.schemas)
            for want in forms(wanted, self.schemas)
        ]
        return reasons[0] if all(reasons) else ""

    def _clashes(self, have: Json, want: Json, place: str, spare: set[str], depth: int) -> Iterator[str]:
        if not _kinds(have) & _kinds(want):
            found, needed = ("/".join(sorted(_kinds(form))) for form in (have, want))
            yield _(
                "“%(place)s” is of type %(found)s, but must be %(needed)s. Change the value or the type.",
                place=place,
                found=found,
                needed=needed,
            )
        offered, allowed = choices_of(have), choices_of(want)
        if offered and allowed is not None and not any(value in allowed for value in offered):
            yield _("“%(place)s” must be one of: %(values)s.", place=place, values=", ".join(map(str, allowed)))
        if _kinds(have) & _kinds(want) == {"array"}:
            for item in have.get("members", [have.get("items")]):
                if reason := self.clash(item, want.get("items"), f"{place}.0", spare=spare, depth=depth + 1):
                    yield reason
        if _kinds(have) & _kinds(want) != {"object"} or "properties" not in have:
            return
        for name in want.get("required", []):
            if name not in have["properties"] and name not in spare and not have.get("additionalProperties"):
                yield _("“%(place)s” lacks the field “%(field)s”. Add it.", place=place, field=name)
        for name in have["properties"] if have.get("written") else have.get("required", []):
            try:
                target = self.member(want, name)
            except KeyError:
                yield _(
                    "“%(place)s” has the field “%(field)s”, which its type lacks. Remove it.", place=place, field=name
                )
                continue
            if reason := self.clash(have["properties"].get(name), target, f"{place}.{name}", depth=depth + 1):
                yield reason
