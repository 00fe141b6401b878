import json

from django.template.loader import render_to_string

from apps.beekeeping.plan_diagram import plan_diagram
from apps.formats.app import App
from tests.apps import app_files, dance, note, step, store


def plan(**data):
    return App.parse({"plan.json": json.dumps({"name": "A", "summary": "A", "actions": {}, "data": data})})


def drawn(app):
    return render_to_string("beekeeping/_plan_diagram.html", {"diagram": plan_diagram(app)})


def acts(end):
    return " ".join(word for _act, word in end["acts"])


def test_each_kind_of_person_has_the_rights_of_the_roles_before_it():
    rules = {"read": ["visitor"], "add": ["signedIn"], "change": ["owner", {"own": "author"}]}
    [posts] = plan_diagram(plan(posts={"description": "posts"} | rules))["things"]
    assert [(each["kind"], acts(each)) for each in posts["people"]] == [
        ("visitor", "see"),
        ("signedIn", "see add"),
        ("owner", "see add change"),
        ("own", "see change"),
    ]
    assert posts["closed"] == posts["actions"] == []


def test_a_rule_is_drawn_once_and_an_empty_list_is_nobody():
    via = {"via": "members", "same": "room", "own": "user"}
    rules = {"read": [via], "add": [dict(reversed(via.items()))], "change": []}
    [messages] = plan_diagram(plan(messages={"description": "messages"} | rules))["things"]
    assert [(each["name"], acts(each)) for each in messages["people"]] == [("People in “members”", "see add")]
    assert messages["closed"] == ["Nobody can change them."]


def test_an_action_touches_what_the_dances_that_it_calls_touch():
    dances = {
        "AddDance": dance(step("check", "CheckDance", as_="app"), note("add", "x")),
        "CheckDance": dance(store("find", "find", {"collection": "seats"}), step("again", "CheckDance")),
    }
    notes, seats = plan_diagram(App.parse(app_files(dances=dances)))["things"]
    assert [(acts(each), each["skips"]) for each in notes["actions"]] == [("adds", False)]
    assert [(acts(each), each["skips"]) for each in seats["actions"]] == [("reads", True), ("reads", False)]


def test_a_design_that_is_older_than_the_plan_adds_nothing_to_it():
    files = app_files(dances={"AddDance": dance(note("add", "x"))})
    newer = json.loads(files["plan.json"]) | {"actions": {"NewDance": "Something new"}}
    assert not plan_diagram(App.parse(files | {"plan.json": json.dumps(newer)}))["has_actions"]


def test_the_plans_words_stay_text():
    page = drawn(plan(books={"description": "<b>图书\ud800</b>", "read": [{"own": "<i>"}], "change": []}))
    assert "&lt;b&gt;图书\ufffd&lt;/b&gt;" in page and "<i>" not in page


def test_a_plan_that_keeps_nothing_says_so():
    assert "stores nothing" in drawn(plan())
