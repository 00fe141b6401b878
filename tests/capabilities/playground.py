"""An app that writes each key, touch, drop and tick on its page, for the gate and for Chromium alike."""

import json

from tests.apps import FLAG, NUMBER, TEXT, app_files, dance, shape, step

PAGE = shape(last=TEXT, x=NUMBER, y=NUMBER, running=FLAG, ticks=TEXT, best=TEXT)
INITIAL = {"last": "nothing", "x": 0, "y": 0, "running": False, "ticks": "", "best": "none"}
VIEW = """<main
    onPageKey=${{ ArrowLeft: set({ last: "left" }), w: set({ last: "down" }), Space: set({ running: true }) }}
    onPageKeyUp=${{ w: set({ last: "up" }) }}>
  <p>Last: ${page.last}.</p><p>At ${Math.round(page.x * 10)} ${Math.round(page.y * 10)}</p>
  <p>Ticks: ${page.ticks.length}</p><p>Best: ${page.best}</p>
  <label>Name <input name="name" /></label>
  <button onClick=${send("GoHoney", { text: "gold" })}>Win</button>
  <svg viewBox="0 0 10 10" width="200" height="200" aria-label="Field" onPointerDown=${set()}
    onSwipe=${{ right: set({ last: "swipe" }) }}></svg>
  <article drag=${{ last: "drop" }}>Card</article><section onDrop=${set()}>Bin</section></main>"""
_IN_BROWSER = {"runsOn": "browser", "startedBy": None}
DANCES = {
    "TickDance": dance(step("add", "page.set", {"ticks": "${page.ticks}."}), input="__Tick__", **_IN_BROWSER),
    "WinDance": dance(
        step("keep", "page.set", {"best": "${input.text}"}), step("beep", "sound.play", {"notes": [440]}), **_IN_BROWSER
    ),
}
CONFIG = {"tick": {"every": 100, "while": {"running": True}}, "keep": ["best"]}


def playground(*steps, permissions=("games", "storage"), dances=DANCES, config=CONFIG, view=VIEW):
    files = app_files(dances=dances, page=(PAGE, INITIAL), view=view, steps=list(steps))
    for path, more in (("plan.json", {"permissions": permissions}), ("app.json", config)):
        files[path] = json.dumps(json.loads(files[path]) | more)
    return files
