"""A guard in a browser reaches the verdict that the server would."""

import pytest

from apps.gate.jobs import run_job, traps_for, write_job
from tests.apps import SAMPLES
from tests.gate.jobs.bees import RIGHT, WRONG, material, when_long

pytestmark = pytest.mark.slow

RUN = """async ([jobs, engine]) => {
  const { runJob } = await import("/static/guard/jobs.js");
  engine = { ...JSON.parse(document.getElementById("setup").textContent).engine, ...engine };
  return Promise.all(jobs.map((job) => runJob(job, engine).catch(String)));
}"""


@pytest.fixture(scope="module")
def app_url(server):
    return f"{server.url}/a/{server.publish(SAMPLES / 'wall')}/"


def test_chromium_and_wasmtime_give_the_same_verdicts(window, app_url):
    hourly = "return { total: new Date().getHours() - new Date().getUTCHours() };"
    right = [*RIGHT.values(), material(when_long(hourly), reference=when_long("return { total: 0 };"))]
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
