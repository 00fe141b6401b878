"""Builds the files of small apps. Each has a collection of notes, and whatever a test adds."""

import json
from pathlib import Path

from apps.formats.files import read_folder
from apps.llm.reader import read_answer

SAMPLES = Path(__file__).parent / "fixtures" / "apps"
_RECORDINGS = Path(__file__).parents[1] / "apps" / "cli" / "recordings", SAMPLES.parent / "recordings"
TEXT, NUMBER, FLAG = {"type": "string"}, {"type": "number"}, {"type": "boolean"}
TEXTS = {"type": "array", "items": TEXT}
OPEN = {"read": ["visitor"], "change": ["visitor"]}


def sample(name):
    return read_folder(SAMPLES / name)


def recorded(name):
    """The app that a model built from cards alone, or no files if there is no such recording."""
    answers = sorted(each for folder in _RECORDINGS for each in (folder / name).glob("*.txt"))
    files = {path: text for each in answers for path, text in read_answer(each.read_text("utf-8")).files.items()}
    return {path: text for path, text in files.items() if path not in ("review.json", "notes.json")}


def files_of(name):
    return recorded(name) or sample(name)


def shape(*required, **properties):
    return {"type": "object", "required": list(required), "properties": properties}


NOTE = shape("id", id=TEXT, text=TEXT, owner=TEXT, room=TEXT, people=TEXTS, rank=NUMBER)


def step(name, alias=None, given=None, **fields):
    """A trailing underscore escapes a Python keyword: `as_`, `from_`."""
    optional = {"alias": alias, "with": given} | {key.rstrip("_"): value for key, value in fields.items()}
    return {"id": name, "description": name} | {key: value for key, value in optional.items() if value is not None}


def store(name, verb, given, **fields):
    return step(name, f"store.{verb}", {"collection": "notes"} | given, **fields)


def note(name, text, **fields):
    """A step that adds a note."""
    return store(name, "add", {"record": {"text": text}}, **fields)


def dance(*steps, **fields):
    """Its steps follow each other unless they say otherwise. Any field given as None is left out."""
    following = [{"onSuccess": each["id"]} for each in steps[1:]] + [{}]
    linked = [link | each for link, each in zip(following, steps, strict=True)]
    for each in linked:
        if each.get("onSuccess") is END:
            del each["onSuccess"]
    whole = {"description": "A Dance", "input": "GoHoney", "startedBy": "visitor", "steps": linked} | fields
    return {key: value for key, value in whole.items() if value is not None}


END = object()
"""As `onSuccess`: the Dance ends here."""


def bee(name, body, takes="GoHoney", gives="GoHoney"):
    """The files of a Bee whose result is what `body` returns, given `payload`."""
    return {
        f"bees/{name}/contract.json": {"description": name, "input": takes, "output": gives},
        f"bees/{name}/tests.json": {"examples": [{"description": "Runs", "input": {}, "output": {}}]},
        f"bees/{name}/bee.js": f"""export default class {{
          async execute({{ payload }}) {{
            return {{ resultHoney: {{ type: "{gives}", payload: (() => {{ {body} }})() }} }};
          }}
        }}""",
    }


def app_files(*, dances=(), honey=(), access=OPEN, feeds=None, page=None, view="", steps=None, files=(), **example):
    """`view` is the inside of an html`…` template, and `page` is (schema, initial state, *url fields)."""
    schemas = {"NoteHoney": NOTE, "GoHoney": shape(id=TEXT, text=TEXT, room=TEXT, rank=NUMBER, people=TEXTS)}
    schemas |= {"NextHoney": schemas["GoHoney"]} | dict(honey) | ({"PageHoney": page[0]} if page else {})
    config = {
        "screen": "ScreenBee",
        "collections": {"notes": "NoteHoney", "seats": "NoteHoney"},
        "feeds": {"notes": {"collection": "notes"}} if feeds is None else feeds,
    } | ({"page": {"type": "PageHoney", "initial": page[1], "url": list(page[2:])}} if page else {})
    whole = {
        "plan.json": {
            "name": "Notes",
            "summary": "Notes.",
            "actions": dict.fromkeys(dances, "An action"),
            "data": {"notes": {"description": "notes"} | access, "seats": {"description": "seats"} | OPEN},
        },
        "app.json": config,
        "examples/one.json": {"title": "One", "steps": steps or [{"who": "Ann", "doesNotSee": "Nothing"}]} | example,
        "bees/ScreenBee/bee.js": f"""export default class {{
          constructor(tools) {{ this.tools = tools; }}
          async execute({{ payload: {{ page, feeds, user, now }} }}) {{
            const {{ html, send, set }} = this.tools;
            return {{ resultHoney: {{ type: "ViewHoney", payload: html`{view}` }} }};
          }}
        }}""",
        **{f"honey/{name}.json": {"description": name, "schema": schema} for name, schema in schemas.items()},
        **{f"dances/{name}.dance.json": each for name, each in dict(dances).items()},
        **dict(files),
    }
    return {
        path: content if isinstance(content, str) else json.dumps(content)
        for path, content in whole.items()
        if content is not None
    }
