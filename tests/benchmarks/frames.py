"""A game's frame rate, and the time to redraw a long list, in Chromium on a default `waggle serve`.

Both apps were built by a model from cards. docs/benchmarks.md gives the method.
"""

import json
import os
import shutil
import statistics

import psutil
from playwright.sync_api import expect, sync_playwright

from apps.formats.capabilities.games import SHORTEST_TICK_MS
from tests.apps import recorded
from tests.server import Server

SECONDS = 10
ROWS = 200
REDRAWS = 100
WARM_UP = 20

# Counts the display's frames in which the screen changed. It starts the game again whenever it has stopped.
PLAY = """async (seconds) => {
  const root = document.getElementById("root");
  let [changed, games, starting] = [false, 0, false];
  function start() {
    const button = [...root.querySelectorAll("button")].find((each) => /start|play|again|new/i.test(each.textContent));
    button.click();
    games += 1;
    starting = true;
  }
  const changes = { subtree: true, childList: true, attributes: true, characterData: true };
  new MutationObserver(() => { changed = true; }).observe(root, changes);
  addEventListener("message", ({ data }) => {
    if (data.ticking) starting = false;
    else if (data.view && !starting) start();
  });
  start();
  await new Promise((resolve) => setTimeout(resolve, 1000));
  const began = await new Promise(requestAnimationFrame);
  let [now, drawn] = [began, 0];
  changed = false;
  while (now - began < seconds * 1000) {
    now = await new Promise(requestAnimationFrame);
    drawn += changed;
    changed = false;
  }
  return { fps: (1000 * drawn) / (now - began), drawn, games };
}"""

# Stands in for another tab of the app, which ticks or unticks some rows and stores the list.
OTHER_TAB = """([key, items]) => addEventListener("message", ({ data: { flip } }) => {
  if (!flip) return;
  for (const item of items.slice(0, flip)) item.done = !item.done;
  localStorage.setItem(key, JSON.stringify({ items }));
  dispatchEvent(new StorageEvent("storage", { key }));
})"""

# From the frame, through the page, the guest and back, until the changed rows are laid out.
# With a selector it begins with a click there, and without one the page is handed a new list.
CHANGE = """async ([selector, count, rows]) => {
  const times = [];
  for (let index = 0; index < count; index++) {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 20)));
    const box = selector && document.querySelector(selector);
    const done = () => document.querySelectorAll("li .done").length;
    const [before, began] = [done(), performance.now()];
    await new Promise((resolve) => {
      addEventListener("message", resolve, { once: true });
      if (box) box.click();
      else parent.postMessage({ flip: rows }, "*");
    });
    document.body.getBoundingClientRect();
    times.push(performance.now() - began);
    if (Math.abs(done() - before) !== rows) throw new Error("The rows were not redrawn");
  }
  return times;
}"""
CHANGES = {
    "redraw": (None, 1),
    "redraw_all": (None, ROWS),
    "click": ("li input", 1),
    "click_all": ("label input", ROWS),
}


def _cpu_seconds():
    renderers = [each for each in psutil.Process().children(recursive=True) if "--type=renderer" in str(each.cmdline())]
    return sum(sum(each.cpu_times()[:2]) for each in renderers)


def _open(page, url):
    page.goto(url)
    expect(page.locator("#app")).to_have_attribute("aria-busy", "false", timeout=60_000)
    return page.frames[1]


def _snake(server, page, seconds):
    # The server would refuse the changed app, whose examples no longer hold, so only this browser's bundle changes.
    def hurry(route):
        served = route.fetch().json()
        served["bundle"]["permissions"]["games"]["tick"]["every"] = ["value", SHORTEST_TICK_MS]
        route.fulfill(body=json.dumps(served))

    slug = server.publish(recorded("snake"))
    page.route("**/bundle*", hurry)
    page.route("**/bundle*/**", hurry)
    frame = _open(page, f"{server.url}/a/{slug}/")
    before = _cpu_seconds()
    played = frame.evaluate(PLAY, seconds)
    cpu = (_cpu_seconds() - before) * seconds / (seconds + 1) / played["drawn"]
    return {"fps": round(played["fps"], 1), "frame_cpu_ms": round(cpu * 1000, 1), "games": played["games"]}


def _list(server, page, redraws):
    url = f"{server.url}/a/{server.publish(recorded('todomvc'))}/"
    _open(page, url)
    todos = [{"id": row + 1, "title": f"Thing number {row + 1} to do", "done": False} for row in range(ROWS)]
    setup = json.loads(page.locator("#setup").text_content())
    key, figures = f"waggle-kept-{setup['hive']}-{setup['user']['id']}", {"rows": ROWS}
    for name, (selector, rows) in CHANGES.items():
        page.evaluate("([key, items]) => localStorage.setItem(key, JSON.stringify({ items }))", [key, todos])
        frame = _open(page, url)
        expect(frame.locator("li")).to_have_count(ROWS)
        page.evaluate(OTHER_TAB, [key, todos])
        frame.evaluate(CHANGE, [selector, WARM_UP, rows])
        before = _cpu_seconds()
        times = frame.evaluate(CHANGE, [selector, redraws, rows])
        figures[f"{name}_ms"] = round(statistics.median(times), 1)
        figures[f"{name}_p95_ms"] = round(statistics.quantiles(times, n=20)[18], 1)
        figures[f"{name}_cpu_ms"] = round(1000 * (_cpu_seconds() - before) / redraws, 1)
    return figures


def run(scratch, seconds=SECONDS, redraws=REDRAWS):
    with Server(scratch) as server, sync_playwright() as playwright:
        server.start()
        path = shutil.which(os.environ.get("WAGGLE_CHROMIUM", "chromium"))
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        page = browser.new_page()
        figures = _snake(server, page, seconds)
        page.unroute_all()
        return figures | _list(server, page, redraws)
