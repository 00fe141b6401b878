import json

import pytest

from apps.formats.app import App
from apps.formats.compiler import browser_bundle, server_bundle
from apps.gate.world import World
from apps.runtime.program import Program
from apps.runtime.storage import Change, Commit, Row
from apps.sandbox.guest import Guest
from tests.apps import SAMPLES


@pytest.mark.slow
@pytest.mark.parametrize("text", ["x" * 60_000, "字" * 20_000, "字" + "x" * 60_000], ids=["ascii", "chinese", "mixed"])
def test_a_screen_is_drawn_with_every_feed_full(text):
    root = SAMPLES / "wall"
    files = {each.relative_to(root).as_posix(): each.read_text() for each in root.rglob("*") if each.is_file()}
    feeds = {name: {"collection": "messages"} for name in ("messages", "second", "third", "fourth")}
    app = App.parse(files | {"app.json": json.dumps(json.loads(files["app.json"]) | {"feeds": feeds})})
    world = World(Program(server_bundle(app)), Guest(browser_bundle(app)), now=0, roles={"Ann": "visitor"})
    world.storage.save(
        Commit(200, [Change("messages", None, Row(n, {"id": str(n), "text": text})) for n in range(200)])
    )
    shown = world.open("Ann").text
    assert (text in shown, "too large to send whole" in shown) == (True, True)
