"""A live app keeps changing: by a request, by an example that its owner writes, or by a repair."""

import json

import pytest

from apps.cells.models import Answer
from apps.formats.files import of_kinds
from apps.hives.faults import note_browser_fault
from apps.projects.scope import in_projects
from apps.releases.history import live_hive
from apps.skills import fitting
from apps.swarm.progress import Progress
from apps.swarm.verdicts import inspect_all
from tests.swarm.building import ANSWERS, BEE, CONTRACT, FILES, SCREEN, Page, edited, replanned
from tests.swarm.test_golden import add, use

SAME = {"same.json": {}}
BLANK = "examples/blank.json"
KEPT = (
    'A task is kept\nAnn types “Tea” into “New task”.\n2. Ann PRESSES "Add"\nAnn opens the page again\nAnn sees “Tea”'
)


def roles_since(build, count):
    return [each.card.role for each in build.rows(Answer)[count:]]


def ask(build, words):
    build.press({"words": words}, act="correct")


def reword(build, name="", **fields):
    url = f"{build.admin_url.removesuffix('change/')}reword/?example={name}"
    page = build.page(url)
    press = page.press_for(act=fields.pop("act", "write_example")) | {"script": page.boxes["script"]} | fields
    response = build.client.post(url, press)
    inspect_all()
    return response


def test_the_owner_approves_only_the_difference(build):
    ask(build.until("live"), "Let everyone see them")
    data = {"tasks": json.loads(FILES["plan.json"])["data"]["tasks"] | {"read": ["visitor"]}}
    steps = [*json.loads(FILES[BLANK])["steps"], {"who": "Bob", "sees": "Add"}]
    build.paste(
        edited("plan.json", data=data) | edited(BLANK, steps=steps) | {"examples/private.json": {"delete": True}}
    )
    html = build.client.get(build.admin_url).text.partition("What would change")[2].partition("Read the whole plan")[0]
    for said in (
        "Let everyone see them",
        "Added:</span>Can see “tasks”: Anyone who can open the app.",
        "Removed:</span>Can see “tasks”: The person recorded",
        "Added:</span>Bob sees “Add”.",
        "No longer checked: Tasks are private",
    ):
        assert said in html
    assert [said for said in ("A task can be removed", "Can change", "A person adds a task") if said in html] == []


def test_a_change_of_look_reaches_only_the_screen(build):
    ask(build.until("live"), "Make it green")
    build.until("builder", scout=edited("plan.json", look="Green, like a garden."))
    assert "Green, like a garden." in build.card.text
    build.paste({"style.css": ":root { --accent: green; }"})
    assert build.until("publish").files[SCREEN] == FILES[SCREEN]
    assert roles_since(build, 5) == ["scout", "builder", "reviewer"]


def test_a_role_can_say_that_nothing_of_its_own_must_change(build):
    assert build.paste(SAME).status == "rejected"
    ask(build.until("live"), "Say that it is private")
    build.until("architect", scout=replanned("It is private."))
    assert [build.paste(SAME).status for _role in ("architect", "builder")] == ["accepted"] * 2
    assert build.card.role == "reviewer"


def test_a_cell_that_is_sent_nothing_on_a_shared_card_is_checked_as_it_stands(build):
    ask(build.until("live"), "Be exact")
    build.until(
        "builder", scout=replanned("Exact"), architect=edited(CONTRACT, rules=["White space at the ends goes."])
    )
    assert "The contract of CleanTitleBee, or one of its types, has changed" in build.card.text
    assert (len(build.card.bases), build.paste({SCREEN: FILES[SCREEN]}).status) == (2, "accepted")


def test_every_approved_example_runs_again_on_a_change(build):
    ask(build.until("live"), "Make it prettier")
    build.until("builder").paste({SCREEN: FILES[SCREEN].replace(">Remove<", ">Drop<")})
    assert "“A task can be removed” fails" in build.card.text
    assert Progress(build.project).unpublished is None


def test_more_examples_cost_one_paste_when_the_app_already_makes_them_true(build):
    build.until("publish", scout={"examples/remove.json": {"delete": True}})
    assert "No example" in build.page(build.admin_url).text
    build.press(act="more_examples")
    assert "A person removes one of their tasks" in build.card.text.partition("close these gaps")[2]
    build.until("publish", scout=of_kinds(FILES, "example"))
    assert roles_since(build, 5) == ["scout"]
    assert "No example" not in build.page(build.admin_url).text


def test_an_example_written_in_plain_sentences_needs_no_paste(build):
    assert reword(build.until("live"), script=KEPT).status_code == 302
    assert json.loads(build.files["examples/a-task-is-kept-1.json"])["steps"][1:3] == [
        {"who": "Ann", "press": "Add"},
        {"who": "Ann", "reloads": True},
    ]
    assert (build.next, roles_since(build, 5)) == ("publish", [])
    assert "Examples acted out from start to end: 4." in build.page(build.admin_url).text


def test_a_reworded_example_that_is_not_yet_true_opens_a_repair(build):
    script = build.until("live").page(build.admin_url.replace("change/", "reword/?example=blank")).boxes["script"]
    reword(build, "blank", script=f"{script}\nAnn sees “My lovely tasks”.")
    assert "Ann sees “My lovely tasks”. That text is not there." in build.card.text
    build.paste({SCREEN: FILES[SCREEN].replace("<main>", "<main><h1>My lovely tasks</h1>")})
    assert build.next == "publish"


def test_an_example_in_the_owners_own_words_goes_to_the_scout(build):
    reword(build.until("live"), script="If I add the same thing twice it should only show once")
    assert build.card.role == "scout"
    assert "Add an example that says:\nIf I add the same thing twice" in build.card.text


def test_editing_an_example_does_not_approve_a_plan_that_is_waiting(build):
    reword(build.until("approve"), "blank", act="remove_example")
    assert (build.next, BLANK in build.files) == ("approve", False)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"script": "Title\nAnn presses “Add”."}, "checks nothing"),
        ({"script": "Title\nAnn sees “‹code›”."}, "no earlier step remembers"),
        ({"script": KEPT, "hash": "stale"}, "has changed since"),
        ({"script": "x" * 5000}, "longer than 4,000"),
    ],
)
def test_an_example_that_is_refused_stays_in_the_box(build, fields, cause):
    before = build.until("approve").files
    page = Page(reword(build, **fields))
    assert (cause in page.text, page.boxes["script"], build.files) == (True, fields["script"], before)


def test_the_last_example_cannot_be_removed(build):
    build.until("approve")
    statuses = [reword(build, name, act="remove_example").status_code for name in ("blank", "private", "remove")]
    assert statuses == [302, 302, 400]


TRAP = "if (/^[s][e][c][r][e][t][ ][p][l][a][n]/.test(payload.title)) throw new RangeError(payload.title);"
BRITTLE = FILES[BEE].replace("const title", f"{TRAP} const title")


@pytest.fixture
def troubled(build):
    build.until("live", builder={BEE: BRITTLE})
    use(build, add(" "), ("TitleHoney", {"title": 7}), kind="live")
    assert Progress(build.project).faults == []
    use(build, add("secret plan 9"), kind="live")
    return build


def test_a_failure_in_the_live_app_becomes_a_repair_with_no_data_on_its_card(troubled):
    assert "something went wrong in it" in troubled.page("/beekeeping/").text
    assert "“A person adds a task” went wrong at the step “Tidy the title”" in troubled.page(troubled.admin_url).text
    troubled.press(act="repair_faults")
    assert "step “clean” (CleanTitleBee) of AddTaskDance failed: its Bee crashed (RangeError)" in troubled.card.text
    assert "secret plan" not in troubled.card.text
    troubled.paste(ANSWERS["builder"])
    assert roles_since(troubled.until("live"), 5) == ["builder"]
    assert Progress(troubled.project).faults == []
    assert [each["title"] for each in use(troubled, add("secret plan 9"), kind="live")] == ["secret plan 9"]


@pytest.mark.parametrize(("place", "said"), [("screen", "failed while drawing"), ("action", "a browser Dance that")])
def test_a_failure_in_a_browser_becomes_a_repair_too(build, place, said):
    build.until("live")
    with in_projects(build.project.id):
        note_browser_fault(live_hive(), place, "TypeError: secret plan")
    assert "Someone's browser reported" in build.page(build.admin_url).text
    build.press(act="repair_faults")
    assert all(each in build.card.text for each in (said, "(TypeError).", "Drew the list"))
    assert "secret plan" not in build.card.text


def test_a_failure_that_the_owner_leaves_is_proposed_again_if_it_recurs(troubled):
    troubled.press(act="dismiss_faults")
    assert Progress(troubled.project).faults == []
    use(troubled, add("secret plan 10"), kind="live")
    assert len(Progress(troubled.project).faults) == 1


def test_a_repair_that_was_asked_for_outlasts_a_change_and_the_old_review_is_labelled(troubled):
    troubled.press(act="repair_faults")
    ask(troubled, "Make it green")
    troubled.paste(SAME)
    troubled.press(act="approve")
    troubled.paste(SAME)
    assert "its Bee crashed" in troubled.card.text
    troubled.paste(ANSWERS["builder"])
    assert "mended since" not in troubled.until("publish").page(troubled.admin_url).text


def test_a_repairs_card_keeps_what_the_fault_names_however_little_room_there_is(troubled, monkeypatch):
    monkeypatch.setattr(fitting, "MOST_CARD_TOKENS", 100)
    troubled.press(act="repair_faults")
    assert (TRAP in troubled.card.text, "Drew the list" in troubled.card.text) == (True, False)
    troubled.paste(ANSWERS["builder"])
    assert "mended since the Reviewer read it" in troubled.page(troubled.admin_url).text


def test_every_request_of_one_change_reaches_the_scout_whole(build):
    requests = [f"Wish {number}: {'very ' * 100}much" for number in range(6)]
    build.until("live")
    for words in requests:
        ask(build, words)
    assert [words for words in requests if words not in build.card.text] == []


@pytest.mark.parametrize("answered", [False, True])
def test_a_change_can_be_withdrawn(build, answered):
    before = build.until("live").files
    ask(build, "Make everything public")
    if answered:
        build.paste(replanned("Public") | {BLANK: {"delete": True}, "examples/new.json": FILES[BLANK]})
    build.press(act="withdraw")
    assert (build.next, build.files) == ("live", before)
    ask(build, "Something else")
    assert "everything public" not in build.card.text


def test_an_example_that_the_owner_added_does_not_make_a_later_change_of_look_reopen_the_design(build):
    reword(build.until("live"), script=KEPT)
    ask(build, "Make it green")
    build.until("builder", scout=edited("plan.json", look="Green."))
    assert roles_since(build, 5) == ["scout"]
