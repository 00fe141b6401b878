"""A guard in a browser reaches the verdict that the server would."""

import pytest
from django.conf import settings

from apps.gate.jobs import run_job, traps_for, write_job
from tests.apps import SAMPLES
from tests.gate.jobs.bees import RIGHT, WRONG, material, when_long

pytestmark = pytest.mark.slow

RUN = """async ([jobs, engine]) => {
  const { runJob } = await import("/static/guard/jobs.js");
  engine = { ...JSON.parse(document.getElementById("setup").textContent).engine, ...engine };
  return Promise.all(jobs.map((job) => runJob(job, engine).catch(String)));
}"""
SCRIPT = "text/javascript"
# Each call to the engine starts with all but some 40 KB of the stack used up.
SMALL_STACK = """{
  const instantiate = WebAssembly.instantiate;
  WebAssembly.instantiate = async (...given) => {
    const { exports } = (await instantiate(...given)).instance;
    const run = () => {
      let [fits, overflows] = [0, 1 << 20];
      const after = (words, work) => work(...Array(words));
      while (overflows - fits > 100) {
        const middle = (fits + overflows) >> 1;
        try { after(middle, () => {}); fits = middle; } catch { overflows = middle; }
      }
      after(fits - 5000, () => exports.run());
    };
    return { instance: { exports: exports.boot ? { run } : exports } };
  };
}"""


@pytest.fixture(scope="module")
def app_url(server):
    return f"{server.url}/a/{server.publish(SAMPLES / 'wall')}/"


def test_chromium_and_wasmtime_give_the_same_verdicts(window, app_url):
    hourly = "if (new Date().getHours() !== new Date().getUTCHours()) missing();"
    right = [*RIGHT.values(), material(when_long(hourly))]
    wrong = [each for _kind, each in WRONG.values()]
    wrong += [material(when_long(body)) for body in ("for (const kept = []; ; ) kept.push(new ArrayBuffer(1 << 22));",)]
    wrong += [material(when_long("const deeper = () => deeper() + 1; deeper();"))]
    jobs = [write_job(each, "seed") for each in (*right, *wrong)]
    jobs += [write_job(each, "seed", trap) for each in right[:2] for trap in traps_for(each, "seed")]
    here = [run_job(job) for job in jobs]
    assert window(app_url, timezone_id="Australia/Sydney").evaluate(RUN, [jobs, {}]) == here
    assert [verdict is None for verdict in here] == [at < len(right) for at in range(len(jobs))]
    assert len(jobs) > len(right) + len(wrong)


def test_a_job_that_cannot_be_run_is_no_verdict_and_the_next_one_starts_afresh(window, app_url):
    page, job = window(app_url), write_job(RIGHT["bare"], "seed")
    assert "answered 404" in page.evaluate(RUN, [[job], {"engine": "/engine/none/engine"}])[0]
    broken, verdict = page.evaluate(RUN, [[{}, job], {}])
    assert (broken.startswith("Error"), verdict) == (True, None)


def on_a_device(window, app_url, quirk):
    """A page whose worker runs this script first."""
    page, worker = window(), (settings.BASE_DIR / "static/guard/worker.js").read_text("utf-8")
    page.context.route("**/guard/worker.js", lambda route: route.fulfill(body=quirk + worker, content_type=SCRIPT))
    page.goto(app_url)
    return page


def test_a_device_on_which_every_step_takes_an_hour_gives_the_same_verdicts(window, app_url):
    crawling = "let hours = 0; Date.now = performance.now = () => (hours += 3.6e6);"
    slow = material(when_long("for (let i = 0; i < 2e5; i++);"))
    jobs = [write_job(each, "seed") for each in (slow, WRONG["an endless loop"][1])]
    here = [run_job(job) for job in jobs]
    assert (here[0], here[1]["kind"]) == (None, "crash")
    assert on_a_device(window, app_url, crawling).evaluate(RUN, [jobs, {}]) == here


def test_a_device_with_too_small_a_stack_gives_no_verdict_rather_than_a_wrong_one(window, app_url):
    job = write_job(material(when_long("const down = (n) => n && [n - 1].map(down)[0]; down(90);")), "seed")
    assert run_job(job) is None
    assert window(app_url).evaluate(RUN, [[job], {}]) == [None]
    (said,) = on_a_device(window, app_url, SMALL_STACK).evaluate(RUN, [[job], {}])
    assert "Maximum call stack size exceeded" in said
