"""Whether a type accepts all that another did. It errs only by saying no: what it cannot prove counts as a change."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from apps.formats.app import App
from apps.formats.files import Json
from apps.formats.flow import reach
from apps.formats.honey import choices_of, forms, types_of
from apps.wording import _

_MOST_STEPS = 20_000
_DEEPEST = 60
_KINDS = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}
# The keywords that bound each kind of value from below and from above.
_BOUNDS = {
    "integer": ("minimum", "maximum"),
    "number": ("minimum", "maximum"),
    "string": ("minLength", "maxLength"),
    "array": ("minItems", "maxItems"),
}


def _subschemas(schema: Json) -> Iterator[Json]:
    yield from (*schema.get("properties", {}).values(), *schema.get("anyOf", []))
    yield from (schema[key] for key in ("items", "additionalProperties") if isinstance(schema.get(key), dict))


def references(schema: Json) -> list[str]:
    own = [schema["$ref"]] if "$ref" in schema else []
    return own + [name for child in _subschemas(schema) for name in references(child)]


def types_named(app: App) -> set[str]:
    """All that its contracts and types refer to, whether or not it has them."""
    named = {
        name for each in app.contracts.values() for name in (each["input"], each["output"], *each.get("receives", []))
    }
    return named | {name for honey in app.all("honey").values() for name in references(honey["schema"])}


def types_within(schemas: Mapping[str, Json], names: list[str]) -> list[str]:
    """These types, and all that they refer to."""
    return sorted(reach({name: references(schema) for name, schema in schemas.items()}, names) & schemas.keys())


@dataclass(frozen=True)
class Type:
    """A legal Honey type, among those of its own app."""

    name: str
    schemas: Mapping[str, Json]

    def loss_in(self, new: "Type") -> str:
        """Why `new` may refuse a value of this type, or "" if it accepts them all."""
        return _Proof(self.schemas, new.schemas).gap(self.schemas[self.name], new.schemas[new.name], ())

    def is_same(self, other: "Type") -> bool:
        return not self.loss_in(other) and not other.loss_in(self)

    def trimmed(self, value: Json) -> Json:
        """The value without the fields that this type has no place for."""
        return self._trimmed(value, [self.schemas[self.name]])

    def _trimmed(self, value: Json, options: list[Json]) -> Json:
        if not isinstance(value, dict | list):
            return value
        found = [form for option in options for form in forms(option, self.schemas)]
        if isinstance(value, list):
            items = [form["items"] for form in found if "items" in form]
            return [self._trimmed(item, items) for item in value] if items else value
        if not any(_is_closed(form) for form in found):
            return value
        places = {key: [place for form in found if (place := _field(form, key))] for key in value}
        return {key: self._trimmed(item, places[key]) for key, item in value.items() if places[key]}


def _is_closed(schema: Json) -> bool:
    return bool(schema.keys() & {"properties", "additionalProperties"})


def _field(schema: Json, name: str) -> Json:
    return schema.get("properties", {}).get(name) or schema.get("additionalProperties")


def _cases(schema: Json) -> list[Json]:
    """The schema's own keywords, once for each listed value or else for each kind. With neither it has no cases."""
    own = {key: value for key, value in schema.items() if key not in ("$ref", "anyOf", "enum", "const")}
    if (choices := choices_of(schema)) is None:
        return [own | {"type": kind} for kind in types_of(schema)]
    cases = []
    for value in choices:
        kind = _KINDS.get(type(value), "null")
        size = len(value) if isinstance(value, str | list) else value
        cases.append(own | {"type": kind, "const": value} | dict.fromkeys(_BOUNDS.get(kind, ()), size))
    return cases


def _said(place: tuple[str, ...]) -> str:
    return f"“{'.'.join(place)[:100]}”" if place else _("a record")


class _Proof:
    def __init__(self, old: Mapping[str, Json], new: Mapping[str, Json]) -> None:
        self.old, self.new = old, new
        self.steps = 0
        self.assumed: list[tuple[Json, Json]] = []

    def gap(self, old: Json, new: Json, place: tuple[str, ...]) -> str:
        self.steps += 1
        if self.steps > _MOST_STEPS or len(self.assumed) > _DEEPEST:
            return _("%(place)s has changed", place=_said(place))
        # A legal type comes back to itself only inside a field or a list, so the value has become smaller.
        if any(old is one and new is other for one, other in self.assumed) or self._is_untouched(old, new):
            return ""
        self.assumed.append((old, new))
        reasons = []
        for reason in self._ways(old, new, place):
            reasons.append(reason)
            if not reason:
                break
        self.assumed.pop()
        return reasons[0] if all(reasons) else ""

    def _is_untouched(self, old: Json, new: Json) -> bool:
        # Python's own equality would take True for 1.
        return repr(old) == repr(new) and all(
            repr(self.old[name]) == repr(self.new.get(name)) for name in types_within(self.old, references(old))
        )

    def _ways(self, old: Json, new: Json, place: tuple[str, ...]) -> Iterator[str]:
        """An old value meets each part of its schema, so one part that fits is proof enough."""
        if cases := _cases(old):
            yield next(filter(None, (self._case_gap(case, new, place) for case in cases)), "")
        if "$ref" in old:
            yield self.gap(self.old[old["$ref"]], new, place)
        if "anyOf" in old:
            yield next(filter(None, (self.gap(option, new, place) for option in old["anyOf"])), "")
        yield _("%(place)s has changed", place=_said(place))

    def _case_gap(self, old: Json, new: Json, place: tuple[str, ...]) -> str:
        if reason := next(self._own_gaps(old, new, place), ""):
            return reason
        if "$ref" in new and (reason := self.gap(old, self.new[new["$ref"]], place)):
            return reason
        reasons = [self.gap(old, option, place) for option in new.get("anyOf", [])]
        return reasons[0] if reasons and all(reasons) else ""

    def _own_gaps(self, old: Json, new: Json, place: tuple[str, ...]) -> Iterator[str]:
        kind, kinds, said = old["type"], types_of(new), _said(place)
        if kinds and kind not in kinds and not (kind == "integer" and "number" in kinds):
            yield _("%(place)s holds another kind of value", place=said)
        for allowed in ([new["enum"]] if "enum" in new else []) + ([[new["const"]]] if "const" in new else []):
            if "const" not in old or repr(old["const"]) not in map(repr, allowed):
                yield _("%(place)s has fewer choices", place=said)
        if kind in _BOUNDS:
            low, high = _BOUNDS[kind]
            floor = -float("inf") if low == "minimum" else 0
            if old.get(low, floor) < new.get(low, floor) or old.get(high, float("inf")) > new.get(high, float("inf")):
                yield _("%(place)s has tighter limits", place=said)
        if kind == "string" and "pattern" in new and new["pattern"] != old.get("pattern"):
            yield _("%(place)s must follow a new pattern", place=said)
        if kind == "array":
            if new.get("uniqueItems") and not old.get("uniqueItems"):
                yield _("%(place)s may no longer repeat an item", place=said)
            if "items" in new and (reason := self.gap(old.get("items", {}), new["items"], place)):
                yield reason
        if kind == "object":
            yield from filter(None, self._field_gaps(old, new, place))

    def _field_gaps(self, old: Json, new: Json, place: tuple[str, ...]) -> Iterator[str]:
        for name in new.get("required", []):
            if name not in old.get("required", []):
                yield _("%(place)s is now required", place=_said((*place, name)))
        if not _is_closed(new):
            return
        others = old.get("additionalProperties")
        if not _is_closed(old) or (others and not new.get("additionalProperties")):
            yield _("%(place)s allows fewer fields", place=_said(place))
        elif others:
            yield self.gap(others, new["additionalProperties"], place)
        for name in dict.fromkeys([*old.get("properties", {}), *new.get("properties", {})]):
            before, after = _field(old, name), _field(new, name)
            if before and after:
                yield self.gap(before, after, (*place, name))
            elif before:
                yield _("%(place)s is gone", place=_said((*place, name)))
