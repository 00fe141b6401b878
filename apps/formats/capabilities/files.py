"""Uploads, downloads and printing. docs/capabilities/files.md describes them."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from apps.formats.capabilities.base import Call, Capability, Verb
from apps.formats.files import Json, Problem
from apps.formats.honey import STRING, forms, record, types_of
from apps.formats.schemas import WORDS, group, list_of
from apps.formats.uploads import (
    FILE,
    FILE_FIELDS,
    FILE_SCHEMA,
    KINDS,
    MOST_MEGABYTES,
    USUAL_MEGABYTES,
    ending_of,
    files_in,
    kinds_in_words,
)
from apps.wording import _

if TYPE_CHECKING:
    from apps.formats.app import App

# apps/sandbox/guest/downloads.js writes them.
_WRITTEN_ENDINGS = ("csv", "json", "txt", "md", "ics")
_DOWNLOAD = {
    "type": "object",
    "required": ["name"],
    "properties": {
        "name": STRING,
        "data": {"type": ["string", "array", "object"]},
        "feed": STRING,
        "columns": {"type": "array", "items": STRING},
    },
}


def _parts(schema: Json) -> Iterator[Json]:
    """The schema and all that is written inside it."""
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", [])]
    for each in (*inner, schema.get("items"), schema.get("additionalProperties")):
        yield from _parts(each) if isinstance(each, dict) else ()


def _holds_file(honey: str, schemas: Mapping[str, Json]) -> bool:
    reached, ahead = set[str](), {honey}
    while ahead := (ahead & schemas.keys()) - reached:
        reached |= ahead
        ahead = {part["$ref"] for name in ahead for part in _parts(schemas[name]) if "$ref" in part}
    return FILE in reached


def _senders(app: "App") -> list[str]:
    """The roles that may send the server a Honey with a file in it."""
    roles, schemas = set(), app.schemas
    for dance in (dance for dance in app.dances.values() if dance.get("runsOn") != "browser"):
        doors = [(dance.get("startedBy"), dance.get("input"))]
        doors += [(step.get("from"), honey) for step in dance["steps"] for honey in app.received_by(step)]
        roles |= {role for role, honey in doors if role and _holds_file(honey, schemas)}
        if "starter" in roles:
            roles = roles - {"starter"} | {dance.get("startedBy", "visitor")}
    return sorted(roles)


def _looks_like_file(schema: Json, schemas: Mapping[str, Json]) -> bool:
    fields = schema.get("properties", {})
    if not set(schema.get("required", [])) <= FILE_FIELDS <= fields.keys():
        return False
    return any({"integer", "number"} & set(types_of(form)) for form in forms(fields["size"], schemas))


def _download_faults(app: "App", given: Json) -> Iterator[str]:
    feeds, ending = app.config.get("feeds", {}), ending_of(str(given["name"]))
    if ("data" in given) == ("feed" in given):
        yield _("file.download needs either “feed” or “data”. Give exactly one.")
    elif "feed" in given and not (isinstance(given["feed"], str) and given["feed"] in feeds):
        yield _("“feed” must be written out as one of those in app.json: %(known)s.", known=", ".join(feeds))
    if ending not in _WRITTEN_ENDINGS:
        yield _("The ending of “name” must be written out as one of: %(known)s.", known=", ".join(_WRITTEN_ENDINGS))
    elif "feed" in given and ending not in ("csv", "json"):
        yield _("A feed is saved only as csv or json. For text, have a Bee write it, and give that as “data”.")


class Uploads(Capability):
    permission = "files"
    title = "Files"
    calls = {"file.download": Call("browser", _DOWNLOAD), "file.print": Call("browser", record())}
    honey = {FILE: FILE_SCHEMA}
    verbs = {
        "upload": Verb(("who", "in"), ("near", "on")),
        **dict.fromkeys(("seesPicture", "doesNotSeePicture"), Verb(may=("near",), is_check=True)),
        "downloaded": Verb(may=("containing",), is_check=True),
        "printed": Verb(is_check=True),
    }
    step_fields = dict.fromkeys([*verbs, "containing"], WORDS)
    plan_fields = {
        "uploads": group(
            {"kinds": list_of({"enum": list(KINDS)}, 1) | {"uniqueItems": True}},
            {"megabytes": {"type": "integer", "minimum": 1, "maximum": MOST_MEGABYTES}},
        )
    }

    def sentences(self, app: "App") -> list[str]:
        said = [_("When someone presses a control, the app may save a file on their device, or offer to print.")]
        if "uploads" not in app.plan:
            return said
        policy = self.compiled(app, "browser")
        template = _(
            "People may upload %(kinds)s, of up to %(limit)s MB each. A file can be opened only by those who may see "
            "a record that holds it."
        )
        return [template % {"kinds": kinds_in_words(policy["kinds"]), "limit": policy["megabytes"]}, *said]

    def step_templates(self) -> dict[str, str]:
        return {
            "upload": _("%(who)s chooses the file “%(upload)s” in “%(in)s”"),
            "seesPicture": _("%(who)s sees the picture “%(seesPicture)s”"),
            "doesNotSeePicture": _("%(who)s does not see the picture “%(doesNotSeePicture)s”"),
            "downloaded": _("%(who)s has downloaded “%(downloaded)s”"),
            "printed": _("%(who)s has printed a page with “%(printed)s”"),
        }

    def plan_problems(self, app: "App") -> Iterator[Problem]:
        steps = (step for example in app.all("example").values() for step in example["steps"])
        if "uploads" not in app.plan and any("upload" in step for step in steps):
            cause = _("An example uploads a file. Say which kinds, as in %(sample)s.")
            yield Problem("plan.json", cause % {"sample": '"uploads": {"kinds": ["picture"]}'})

    def design_problems(self, app: "App") -> Iterator[Problem]:
        schemas, reference = app.schemas, f'{{"$ref": "{FILE}"}}'
        for name in sorted(app.all("honey").keys() - {FILE}):
            if any(_looks_like_file(part, schemas) for part in _parts(schemas[name])):
                cause = _("This has the four fields of a file. If it is one, write %(ref)s. If not, rename “size”.")
                yield Problem(f"honey/{name}.json", cause % {"ref": reference})
        if "uploads" in app.plan and not _senders(app):
            cause = _("The plan has uploads, but no server Dance takes one. Give its input a field %(ref)s.")
            yield Problem("app.json", cause % {"ref": reference})
        for name, honey in app.config.get("webhooks", {}).items():
            if _holds_file(honey, schemas):
                cause = _("The webhook “%(name)s” cannot bring a file. Take FileHoney out of its type.", name=name)
                yield Problem("app.json", cause)
        for name, records in app.all("seed").items():
            if any(files_in(records)):
                yield Problem(f"seed/{name}.json", _("A file comes only from an upload. Leave it out of the seeds."))
        for name, dance in app.dances.items():
            for step in (step for step in dance["steps"] if step.get("alias") == "file.download"):
                for cause in _download_faults(app, step["with"]):
                    said = _("Step “%(step)s”: %(cause)s", step=step["id"], cause=cause)
                    yield Problem(f"dances/{name}.dance.json", said)

    def compiled(self, app: "App", side: str) -> Json:
        policy = {"kinds": [], "megabytes": USUAL_MEGABYTES} | app.plan.get("uploads", {})
        return policy if side == "browser" else policy | {"senders": _senders(app) if policy["kinds"] else []}
