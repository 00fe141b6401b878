"""The browser's guest is the server's guest."""

import pytest

from apps.sandbox.guest import Guest
from tests.apps import SAMPLES
from tests.sandbox.guest import BEE, bee_source, bundle

BODIES = [
    "return payload.items.reduce((sum, { price, count }) => sum + price * count, 0);",
    "return [Math.random(), Math.random(), Date.now(), new Date().toISOString()];",
    "return [Math.sin(1e10), Math.pow(1.1, 99), (0.1 + 0.2).toFixed(20), 10n ** 30n + ''];",
    "return ['zoë', 'Ann', 'émile'].sort((a, b) => a.localeCompare(b));",
    "return [(1234.5).toLocaleString('en-US', { style: 'currency', currency: 'EUR' }), new Date().toLocaleString()];",
    "return structuredClone([...new Map([['é', '🐝']])]);",
    "const sieve = new Uint8Array(200000); for (let i = 2; i < 447; i++) for (let j = i * i; j < 200000; j += i) "
    "sieve[j] = 1; return sieve.filter((each) => !each).length;",
    "const depth = (n) => (n ? [n].map(() => depth(n - 1))[0] + 1 : 0); return depth(100);",
    "const forever = () => forever() + 1; return forever();",
    "throw { errorHoney: { payload: { code: 'no', message: 'No.' } } };",
    "return missing.field;",
    "for (;;) {}",
    "const kept = []; for (;;) kept.push(new ArrayBuffer(1 << 22));",
    "return /^(a+)+$/.test('a'.repeat(60) + 'b');",
]
REQUEST = {"bee": BEE, "payload": {"items": [{"price": 1250, "count": 3}]}, "seed": 7}
NOW = 1_900_000_000_000

RUN = """async ([bundles, request, utc]) => {
  const { Guest } = await import("/static/hive/engine.js");
  const { engine } = JSON.parse(document.getElementById("setup").textContent);
  const replies = [];
  for (const bundle of bundles) {
    const guest = await (utc ? Guest.start(engine, () => 0) : Guest.start(engine));
    guest.load(bundle);
    replies.push(guest.call(request));
  }
  return replies;
}"""


@pytest.fixture(scope="module")
def app_url(server):
    return f"{server.url}/a/{server.publish(SAMPLES / 'wall')}/"


def test_a_bee_gives_the_same_result_and_instruction_count_in_wasmtime_and_chromium(window, app_url):
    bundles = [bundle(bee_source(body)) for body in BODIES]
    here = [Guest(each).call("bee", now=NOW, **REQUEST) for each in bundles]
    there = window(app_url).evaluate(RUN, [bundles, {"op": "bee", **REQUEST, "now": NOW}, True])
    assert there == here
    assert here[0]["value"] == 3750
    assert len({reply["instructions"] for reply in here}) > 10


def test_dates_in_the_browser_are_local_even_on_the_night_that_clocks_change(window, app_url):
    body = "return [new Date(2030, 9, 6).getDate(), new Date(2030, 9, 6, 12).toISOString(), new Date().getHours()];"
    page = window(app_url, timezone_id="Australia/Sydney")
    [reply] = page.evaluate(RUN, [[bundle(bee_source(body))], {"op": "bee", **REQUEST, "now": NOW}, False])
    assert reply["value"] == [6, "2030-10-06T01:00:00.000Z", 4]
