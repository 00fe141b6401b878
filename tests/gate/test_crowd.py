import pytest

from apps.formats.app import App
from apps.gate.crowd import check_crowd
from apps.gate.examples import Production
from tests.apps import app_files, dance, files_of, note, step
from tests.gate.crowd_faults import PLANTED, SOUND


def production_of(files):
    production = Production(App.parse(files))
    assert [each.check.message for each in production.examples.values() if not each.check.passed] == []
    return production


def crowd_on(files):
    [check] = check_crowd(production_of(files))
    return check


def steps_in(check):
    return [line.removeprefix("   - ") for line in check.message.splitlines() if line.startswith("   - ")]


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_app_passes_with_every_action_reached(name):
    production = production_of(files_of(name))
    turns = [len(each.world.turns) for each in production.examples.values()]
    [check] = check_crowd(production)
    assert (check.kind, check.target, check.passed) == ("crowd", production.app.config["screen"], True), check.message
    assert (check.findings, check.gaps) == ([], [])
    assert check.facts["steps"] >= 200
    assert check.facts["people"] >= 10
    assert check.facts["controls"] >= 3
    assert turns == [len(each.world.turns) for each in production.examples.values()]


@pytest.mark.parametrize("name", PLANTED)
def test_a_fault_that_the_examples_miss_is_caught_in_a_few_steps(name, monkeypatch):
    monkeypatch.setattr("apps.gate.crowd.check._MOST_FAULTS", 1)
    planted = PLANTED[name]
    check = crowd_on(planted.files())
    assert not check.passed
    assert planted.said in check.message
    assert 0 < len([each for each in steps_in(check) if " is " not in each]) <= planted.steps
    [finding] = check.findings
    assert not any(word in finding for word in ("Bee", "Honey", "Dance", "Error"))


SEVERAL = """<input name="find" /><button onClick=${send("GoHoney", { colour: "red" })}>Paint</button>
  <form onSubmit=${send("GoHoney")}><label>Note <input name="text" /></label><button>Keep</button></form>
  ${feeds.notes.map((each) => html`<p>${each.text.length > 100 && each.summary.trim()}</p>`)}"""


def test_distinct_faults_are_told_together_and_the_same_way_twice():
    files = app_files(dances={"KeepDance": dance(note("keep", "${input.text}"))}, view=SEVERAL)
    check = crowd_on(files)
    assert check == crowd_on(files)
    assert len(check.findings) == 3
    first_line = check.message.splitlines()[0]
    assert all(cause in first_line for cause in ("crashes", "no label", "the wrong fields"))
    assert "(1229 characters)” into “Note”." in check.message


def test_an_action_that_no_control_starts_is_a_gap():
    dances = {"KeepDance": dance(note("keep", "Hello")), "HiddenDance": dance(note("keep", "Psst"), input="NextHoney")}
    check = crowd_on(app_files(dances=dances, view='<button onClick=${send("GoHoney")}>Go</button>'))
    assert check.passed
    assert check.gaps == ["People using the app at random never got as far as “An action”."]


def test_a_costly_app_stops_at_the_budget_and_says_so():
    check = crowd_on(app_files(view="<p>${Array.from({ length: 60000 }, (_, n) => n).length}</p>"))
    assert check.passed
    assert check.gaps == [f"The app works so hard that only {check.facts['steps']} random steps could be tried."]


def test_a_timer_for_every_second_is_no_fault():
    ticking = dance(step("tick"), input=None, startedBy=None, schedule={"interval": 1000})
    assert crowd_on(app_files(dances={"TickDance": ticking})).passed
