import pytest
from django.apps import apps
from django.http import Http404
from django.test import Client

from apps.accounts.models import User
from apps.audit.entries import SITE
from apps.beekeeping import acts
from apps.cells.models import Cell
from apps.governance.models import Decision
from apps.projects.scope import across_projects
from apps.registry.models import Body, Entry
from apps.review import approvals
from apps.swarm.progress import Progress
from tests.swarm.building import ANSWERS, DISPUTE, FILES, SCREEN, Build, Page, edited

QUESTIONS = ["Should tasks be shared?", "Do they have dates?"]


def test_the_plan_is_shown_as_sentences_and_never_as_code(build):
    text = build.until("approve").page(build.admin_url).text
    for sentence in ("A person adds a task", "The person recorded as its “owner”.", "Ann presses “Add”."):
        assert sentence in text
    assert "Dance" not in text
    assert "{" not in text


def test_the_front_page_lists_what_waits_for_the_owner(build):
    assert "Nothing, just now" in build.page("/beekeeping/").text
    page = build.until("approve").page("/beekeeping/")
    assert "Nothing, just now" not in page.text
    assert build.admin_url in page.links


def test_replies_to_the_scouts_questions_reach_it_and_later_roles(build):
    build.until("approve", scout=edited("plan.json", questions=QUESTIONS))
    assert QUESTIONS[1] in build.page(build.admin_url).text
    build.press({"question": QUESTIONS, "reply": ["", "Yes, due dates"], "words": "Call it Chores"}, act="correct")
    assert build.card.role == "scout"
    assert "Do they have dates? — Yes, due dates\nCall it Chores" in build.card.text
    assert "Should tasks be shared? —" not in build.card.text
    assert "Yes, due dates" in build.until("architect").card.text


def test_approving_with_words_typed_is_refused_and_keeps_them(build):
    build.until("approve", scout=edited("plan.json", questions=QUESTIONS[:1]))
    page = Page(build.press({"reply": "Yes", "words": "And dates"}, act="approve"))
    assert (page.status, page.boxes["reply"], page.boxes["words"], build.next) == (400, "Yes", "And dates", "approve")


@pytest.mark.parametrize("words", ["", " \0 ", "x" * 4001], ids=["empty", "blank", "long"])
def test_a_correction_needs_some_words_and_not_too_many(build, words):
    page = Page(build.until("approve").press({"words": words}, act="correct"))
    assert (page.status, page.boxes["words"], build.next) == (400, words, "approve")


@pytest.mark.parametrize("revision", [edited("plan.json", name="Chores"), {}], ids=["changed", "same files"])
def test_an_approval_of_an_earlier_plan_is_refused(build, revision):
    stale = build.until("approve").page(build.admin_url).press_for(act="approve")
    build.press({"words": "Call it Chores"}, act="correct")
    build.paste(ANSWERS["scout"] | revision)
    assert "has changed since" in build.client.post(build.admin_url, stale).text
    assert build.next == "approve"


def test_a_double_click_makes_one_decision(build):
    press = build.until("approve").page(build.admin_url).press_for(act="approve")
    assert [build.client.post(build.admin_url, press).status_code for _click in range(2)] == [302, 302]
    assert [(each.subject, each.by) for each in build.rows(Decision)] == [(press["hash"], build.owner)]


def test_a_dispute_is_ruled_on_once(build):
    build.until("builder").paste(DISPUTE | {SCREEN: FILES[SCREEN]})
    presses = [build.page(build.admin_url).press_for(test_is_wrong=said) for said in ("no", "yes")]
    assert [build.client.post(build.admin_url, press).status_code for press in presses] == [302, 400]
    assert build.card.role == "builder"


def test_publishing_needs_the_hash_that_was_shown(build):
    assert build.until("publish").press({"hash": "0" * 64}, act="publish").status_code == 400
    assert build.next == "publish"


def test_a_page_left_open_cannot_put_an_older_release_back(build):
    stale = build.until("publish").page(build.admin_url).press_for(act="publish")
    build.press({"words": "Call it Chores"}, act="correct")
    build.until("live", scout=edited("plan.json", name="Chores"))
    assert "has changed since" in build.client.post(build.admin_url, stale).text
    assert Progress(build.project).live.number == 2


def test_the_owner_can_change_who_may_open_a_live_app(build):
    build.until("live").press({"audience": "member"}, act="publish")
    url = f"/a/{build.project.slug}/"
    assert (Client().get(url).status_code, build.page(url).status) == (404, 200)


@pytest.mark.parametrize(
    ("tester", "builder", "said"),
    [
        ("", "B", "The same AI may"),
        ("a", "A", "The same AI may"),
        ("GPT-4", "gpt 4", "The same AI may"),
        ("A", "B", "a different AI for each"),
    ],
)
def test_a_release_says_how_independent_its_tests_were(build, tester, builder, said):
    build.until("tester").paste(ANSWERS["tester"], model=tester)
    build.paste(ANSWERS["builder"], model=builder)
    assert said in build.until("publish").page(build.admin_url).text


@pytest.mark.parametrize(("roles", "is_told"), [({"tester", "builder"}, True), ({"tester"}, False)])
def test_a_release_says_when_one_agent_had_tests_and_code_whatever_it_was_called(build, roles, is_told):
    build.until("tester")
    for role in ("tester", "builder"):
        lease = {"card": build.card.id, "is_remembered": role in roles}
        build.client.put(f"/api/v1/projects/{build.project.slug}/lease/", lease, "application/json")
        build.paste(ANSWERS[role], model=role)
    said = build.until("publish").page(build.admin_url).text
    assert ("not an independent check" in said) == is_told != ("a different AI for each" in said)


def test_an_act_is_undone_if_the_next_cell_cannot_be_opened(build, monkeypatch):
    build.until("approve")
    monkeypatch.setattr(acts.base, "advance", lambda project: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        build.press({"words": "Call it Chores"}, act="correct")
    assert (build.next, build.rows(Decision)) == ("approve", [])


@pytest.mark.parametrize("act", [name for name in acts.ACTS if name not in ("make_public", "allow_models")])
def test_an_act_with_nothing_to_act_on_is_refused(build, act):
    fields = {"hash": "x", "cell": build.rows(Cell)[0].id, "to": "design", "dispute": 1, "test_is_wrong": "yes"}
    for posted in ({}, fields | {"release": 1, "audience": "visitor"}):
        assert build.client.post(build.admin_url, {"act": act} | posted).status_code == 400


@pytest.mark.parametrize(
    ("service", "given"),
    [
        (approvals.approve_plan, {"approved_hash": ""}),
        (approvals.correct_plan, {"words": "Mine"}),
        (approvals.send_back, {"cell_id": 1, "to": "plan", "advice": ""}),
        (approvals.rule_on_dispute, {"dispute_id": 1, "test_is_wrong": True, "reason": ""}),
        (approvals.check_again, {}),
    ],
)
def test_each_service_checks_for_itself_that_the_owner_asked(build, service, given):
    with pytest.raises(Http404):
        service(project=build.project, by=User.objects.create(username="eve"), **given)


def test_the_registry_page_names_tampering(build):
    url = "/beekeeping/registry/entry/"
    assert "Every entry is signed" in build.until("approve").client.post(url, follow=True).text
    Entry.objects.filter(number=2).update(kind="plan.approved")
    assert "Entry 2 was changed" in build.client.post(url, follow=True).text


def test_a_reason_reaches_the_list_of_decisions_and_the_registry(build):
    build.until("approve").press({"reason": "It is what we agreed"}, act="approve")
    build.until("publish").press({"reason": "The club asked"}, act="publish")
    listed = build.page("/beekeeping/governance/decision/").text
    for reason in ("It is what we agreed", "The club asked"):
        assert reason in listed
        assert Body.objects.filter(text__contains=reason).count() == 1


def test_every_act_takes_a_reason_or_words_of_the_owners():
    silent = [name for name, act in acts.ACTS.items() if not {"reason", "words", "advice"} & set(act.base_fields)]
    # None is a decision that anyone could look up afterwards.
    assert silent == ["delete", "remove_note", "forget", "forget_council_note"]


def test_deleting_needs_the_address_and_leaves_nothing_of_the_project(build):
    build.until("live")
    other = Build("bob")
    assert build.act("delete", confirm="something else").status_code == 400
    assert build.act("delete", confirm=build.project.slug).url == "/beekeeping/"
    with across_projects():
        kept = {
            row.project_id for model in apps.get_models() if hasattr(model, "project") for row in model.objects.all()
        }
    assert kept | set(Entry.objects.exclude(chain=SITE).values_list("chain", flat=True)) == {other.project.id}
