"""Versions of one small app, whose notes change their type."""

from tests.apps import FLAG, NUMBER, TEXT, app_files, bee, dance, shape, store

FIRST = shape("id", "text", id=TEXT, text=TEXT, done=FLAG)
WIDER = shape("id", "text", id=TEXT, text=TEXT, done=FLAG, rank=NUMBER)
RENAMED = shape("id", "title", id=TEXT, title=TEXT, done=FLAG)
RENAME = "const { text, ...rest } = payload; return { ...rest, title: text.toUpperCase() };"
_EXAMPLE = {"description": "Renames", "input": {"id": "a", "text": "x"}, "output": {"id": "a", "title": "X"}}
TESTS = {"bees/UpgradeBee/tests.json": {"examples": [_EXAMPLE]}}


def version(schema=FIRST, *, migration=None, takes=FIRST, dances=(), honey=(), files=(), collections=None, **more):
    """An app whose notes have this type. GoHoney puts a whole note, and DropHoney removes one."""
    config = {
        "screen": "ScreenBee",
        "collections": collections or {"notes": "NoteHoney", "seats": "SeatHoney"},
        "feeds": {"notes": {"collection": "notes"}},
    }
    types = {"NoteHoney": schema, "GoHoney": schema, "SeatHoney": FIRST, "DropHoney": shape("id", id=TEXT)}
    files = dict(files)
    if migration:
        config["migrations"], types["OldNoteHoney"] = {"notes": "UpgradeBee"}, takes
        files = bee("UpgradeBee", migration, "OldNoteHoney", "NoteHoney") | files
    basic = {
        "PutDance": dance(store("put", "put", {"record": "${input}"})),
        "DropDance": dance(store("drop", "remove", {"id": "${input.id}"}), input="DropHoney"),
    }
    return app_files(dances=basic | dict(dances), honey=types | dict(honey), files={"app.json": config} | files, **more)
