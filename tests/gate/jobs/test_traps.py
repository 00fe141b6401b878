"""A trap is always caught by running it, and by nothing less."""

import json

import pytest

from apps.formats.honey import record
from apps.gate.bees.source import Source
from apps.gate.jobs import cases, run_job, traps_for, write_job
from apps.gate.jobs.slips import slips_of, tidyings_of
from tests.benchmarks import traps as benchmark
from tests.gate.jobs.bees import RIGHT, WRONG, material
from tests.gate.sums import SUM, case

# No test is near the limit, so only the property can tell where it is.
CAPPED = material(
    "return { total: Math.min(numbers.length, 3) };",
    [case([5], output={"total": 1})],
    properties=["{ description: 'to 3', holds: (i, o) => o.output.total === i.numbers.slice(0, 3).length }"],
)


@pytest.fixture(scope="module")
def subtle():
    return traps_for(CAPPED, "seed")


def slipped(code):
    source = Source(code)
    return {source.replaced(*mutant[:3]) for mutant, _is_likely in slips_of(source)}


def test_a_trap_that_passes_the_tests_is_preferred_and_every_seed_catches_it(subtle):
    assert sorted(trap["text"] for trap in subtle) == ["2", "4"]
    for trap in subtle:
        jobs = [write_job(CAPPED, str(seed), trap) for seed in range(8)]
        assert run_job(jobs[0] | {"cases": []}) is None
        assert {run_job(job)["kind"] for job in jobs} == {"property"}


def test_every_job_of_a_trap_holds_an_input_that_shows_it(subtle):
    number, text = subtle[0]["telling"][0]
    rare = subtle[0] | {"telling": [[number, text]]}
    assert not all(json.loads(text) in write_job(CAPPED, str(seed))["cases"] for seed in range(30))
    assert all(json.loads(text) in write_job(CAPPED, str(seed), rare)["cases"] for seed in range(30))


def test_a_trap_still_shows_after_the_way_of_making_inputs_has_changed(subtle, monkeypatch):
    monkeypatch.setattr(cases.InputMaker, "next", lambda *_given: {"numbers": []})
    monkeypatch.setattr(cases.InputMaker, "afield", lambda *_given: {"numbers": []})
    assert run_job(write_job(CAPPED, "a", subtle[0] | {"telling": []})) is None
    assert run_job(write_job(CAPPED, "a", subtle[0]))["kind"] == "property"


def test_an_input_of_the_stock_is_the_same_whatever_was_made_before_it():
    wide = record(numbers={"type": "array", "minItems": 190, "items": {"anyOf": [{"const": n} for n in range(400)]}})
    used = cases.Cases(opened := cases.Material(material(tests=[], schema=wide)))
    used.for_seed("a", {})
    assert [used.stocked(n) for n in range(4)] == [cases.Cases(opened).stocked(n) for n in range(4)]


def test_a_trap_differs_from_real_work_in_one_edit_and_one_case_at_most(subtle):
    for seed in map(str, range(10)):
        real, trap = write_job(CAPPED, seed), write_job(CAPPED, seed, subtle[0])
        assert list(real) == list(trap)
        assert {key for key in real if real[key] != trap[key]} <= {"source", "cases"}
        assert sum(one != other for one, other in zip(real["source"], trap["source"], strict=True)) == 1
        assert sum(one != other for one, other in zip(real["cases"], trap["cases"], strict=True)) <= 1


def test_with_no_rules_a_trap_fails_a_test_and_changes_no_case():
    given = material("return { total: numbers.length + 7 };", [case([5], output={"total": 8})])
    traps = traps_for(given, "seed")
    assert sorted(trap["text"] for trap in traps) == ["-", "6", "8"]
    for trap in traps:
        assert run_job(job := write_job(given, "a", trap))["kind"] == "test"
        assert job["cases"] == write_job(given, "a")["cases"]


def test_the_seed_decides_which_traps_there_are():
    given = material("return { total: numbers.length + 3 + 5 + 7 + 9 };", [case([5], output={"total": 25})])
    assert traps_for(given, "a") == traps_for(given, "a")
    assert len({json.dumps(traps_for(given, seed)) for seed in "abcd"}) > 1


def test_an_edit_lands_in_its_place_after_text_that_is_not_ascii():
    given = material("/* 你好 🐝 */ return { total: numbers.length + 7 };", [case([5], output={"total": 8})])
    sources = [write_job(given, "a", trap)["source"] for trap in traps_for(given, "seed")]
    assert any("/* 你好 🐝 */ return { total: numbers.length - 7 };" in source for source in sources)


@pytest.mark.parametrize(
    "given",
    [
        WRONG["syntax"][1],
        material("return { total: numbers.length };", [case([5], output={"total": 1})]),
        material("const unused = 5 + 2; return { total: numbers.length };", [case([5], output={"total": 1})]),
    ],
    ids=["it cannot be loaded", "nothing to change", "no change shows"],
)
def test_there_is_no_trap_unless_one_is_sure_to_be_caught(given):
    assert traps_for(given, "seed") == []


def test_no_trap_makes_a_guard_wait_for_an_endless_loop():
    given = material(f"for (let i = 0; i < 3; i += 1) {{}} {SUM}")
    for seed in "abc":
        said = [run_job(write_job(given, "a", trap))["message"] for trap in traps_for(given, seed)]
        assert said and not any("limit" in each for each in said)


@pytest.mark.parametrize(
    ("code", "slips"),
    [
        ("f(a < b)", {"f(a <= b)", "f(a >= b)"}),
        ("f(a * 1000)", {"f(a / 1000)", "f(a * 10000)", "f(a * 100)"}),
        ("f(a + 1)", {"f(a - 1)", "f(a + 2)"}),
        ("f('Hi ' + a)", set()),
        ("f(a.toString(2))", set()),
        ("f(a.trim())", {"f(a)"}),
        ("f(Math.min(a, b))", {"f(Math.max(a, b))"}),
        ("f((a ?? b).c)", {"f((a || b).c)"}),
        ("a.sort();", set()),
        ("{\n  if (a) b;\n  c;\n}\n", {"{\n  c;\n}\n", "{\n  if (a) b;\n}\n"}),
        ("{\n  // Why\n  a;\n  b;\n}\n", {"{\n  // Why\n  a;\n}\n"}),
    ],
)
def test_a_slip_leaves_code_that_someone_might_have_written(code, slips):
    assert slipped(code) == slips


def test_a_field_is_tidied_only_where_it_is_read_and_not_twice():
    source = Source("const name = payload.name; f(payload.name.trim(), { name: 1 });")
    tidied = {
        source.replaced(*each[:3]).partition(";")[0] for each in tidyings_of(source, {"name": {"type": "string"}})
    }
    assert tidied == {"const name = payload.name.trim()", "const name = payload.name.toLowerCase()"}


def test_the_benchmarks_readers_see_a_mark_and_nothing_where_there_is_none():
    jobs = [write_job(RIGHT["bare"], seed) for seed in "abc"]
    marked = [job | {"source": job["source"] + "const trap = 77;", "trap": True} for job in jobs]
    assert {each["auc"] for each in benchmark.readings([(jobs, marked)] * 4).values()} == {1}
    assert {each["auc"] for each in benchmark.readings([(jobs, jobs)] * 4).values()} == {0.5}


@pytest.mark.slow
def test_every_trap_in_the_recorded_bees_is_caught_and_no_real_job_fails(tmp_path):
    found = benchmark.run(tmp_path)
    assert (found["traps_missed"], found["real_jobs_failed"]) == (0, 0)
    assert found["traps"] > found["bees"] > 50
