import io
import json
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from apps.councils.models import Exchange, Run
from apps.councils.runs import sitting, start_run
from apps.councils.tasks import sweep
from apps.deliberation.folders import shipped
from apps.governance.models import Decision
from apps.projects.changes import Refused, create_project
from apps.projects.scope import in_projects
from tests.councils.sitting import Sitting, post_start
from tests.swarm.building import Page, build, quick_gate

__all__ = ["build", "quick_gate"]

BOARD = shipped("review-board").files


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(upload := io.BytesIO(), "w", method) as archive:
        for path, text in files.items():
            archive.writestr(f"mine/{path}", text)
    upload.seek(0)
    upload.name = "mine.zip"
    return upload


def with_first_seat(**fields):
    manifest = json.loads(BOARD["hive.json"])
    manifest["seats"][0] |= fields
    return BOARD | {"hive.json": json.dumps(manifest)}


def send(client, url, **body):
    return client.post(url, body, content_type="application/json")


def test_pasted_replies_reach_a_decision_and_each_is_kept_with_its_card(build):
    council = Sitting.start(build)
    first = council.cards[0]
    council.paste("Here you are:\n**!propose #merge ^1 It is small.**", model="Small 1")
    assert not any("It is small" in card for card in council.cards)
    council.paste("!propose #merge ^1", "!propose #merge ^1", "!commit #merge ^1")
    assert "It agreed on “merge”." in build.page(council.url).text
    call = council.calls[0]
    assert (call.request, call.model, len(council.calls)) == (first, "Small 1", 4)
    assert "Here you are:" in build.page(f"{council.url}calls/").text


def test_a_reply_that_cannot_be_taken_changes_nothing_and_is_not_lost(build):
    council = Sitting.start(build)
    url, card = council.turns[0], council.cards[0]
    assert "the card itself" in council.paste(card).text
    assert Page(council.paste("!propose #a ^1", model="sonar-pro")).boxes["reply"] == "!propose #a ^1"
    council.paste("!propose #a ^1")
    late = Page(build.client.post(url, {"text": "!propose #b ^1"}))
    assert (late.status, "!propose #b" in late.text, council.said()) == (400, True, ["!propose #a ^1"])


def test_a_person_votes_in_their_own_words_at_no_cost(build):
    council = Sitting.start(build)
    council.paste(*["Why not?\nIt works."] * 4, is_own="true", topic="Merge it")
    assert (council.run.ending["topic"], council.said()[0]) == ("merge-it", "!propose #merge-it ^1 Why not? It works.")
    assert build.client.get(f"{council.api}spending/").json()["calls"] == 0


@pytest.mark.parametrize(("cap", "reason"), [({"most_calls": 3}, "calls"), ({"most_tokens": 1000}, "tokens")])
def test_a_cap_ends_the_run_with_its_blind_plurality(build, cap, reason):
    council = Sitting.start(build, **cap)
    while council.turns:
        council.paste(f"!propose #{'ab'[len(council.calls) % 2]} ^1")
    assert len(council.calls) <= 3
    assert f"cap on {reason}. “a” had the most blind votes. That is unverified." in build.page(council.url).text


@pytest.mark.parametrize(("package", "filler"), [("review-board", "script"), ("math-panel", "simulation")])
def test_a_rehearsal_ends_at_once_and_says_that_no_ai_took_part(build, package, filler):
    council = Sitting.start(build, package=package, filler=filler)
    assert (bool(council.run.ending["topic"]), council.calls) == (True, [])
    assert "no AI read the question" in build.page(council.url).text


def test_an_uploaded_package_can_grant_the_web_and_seat_the_gate(build):
    council = Sitting.start(build, upload=zipped(with_first_seat(tools={"allow": ["web_search"]})))
    assert [council.paste("!question", model="sonar").status_code for _seat in range(2)] == [302, 400]
    council = Sitting.start(build, upload=zipped(with_first_seat(template="gate")))
    assert (len(council.turns), "has not checked" in council.said()[0]) == (2, True)


@pytest.mark.slow
def test_the_gates_seat_reports_the_checks_of_a_built_app(build):
    council = Sitting.start(build.until("publish"), upload=zipped(with_first_seat(template="gate")))
    assert "tests 1 of 1" in council.said()[0]


def test_a_bad_upload_is_refused_by_name_and_keeps_the_question(build):
    (junk := io.BytesIO(b"not a zip")).name = "a.zip"
    for upload, said in [
        (zipped(with_first_seat(role="nobody")), "hive.json: seats[0].role"),
        (zipped(BOARD | {"context/big.md": "x" * 3_000_000}), "at most"),
        (zipped(BOARD | {"script.json": '{"nobody": []}'}), "script.json: nobody"),
        (junk, "cannot be opened"),
        (zipped(BOARD, zipfile.ZIP_BZIP2), "cannot be opened"),
    ]:
        page = Page(post_start(build, upload=upload, filler="script"))
        assert (page.status, said in page.text, page.boxes["id_question"]) == (400, True, "Merge or revise?")
    assert build.rows(Run) == []


@pytest.mark.parametrize(("approved", "kind"), [("yes", "council.allowed"), ("no", "council.refused")])
def test_an_approval_waits_in_beekeeping_and_is_decided_once(build, approved, kind):
    council = Sitting.start(build, upload=zipped(BOARD))
    with sitting(council.run) as state:
        state.request("approval", "board", "author", "Deploy to prod")
    council.paste(*["!propose #a ^1"] * 3)
    assert (council.turns, build.client.get("/beekeeping/waiting/").json()["count"]) == ([], 1)
    page = build.page("/beekeeping/")
    assert "Deploy to prod" in page.text
    press = page.press_for(approved=approved)
    assert [build.client.post(build.admin_url, press).status_code for _click in range(2)] == [302, 400]
    assert (len(council.turns), [each.kind for each in build.rows(Decision)]) == (1, [kind])
    assert "Nothing, just now" in build.page("/beekeeping/").text


def test_a_packages_rules_allow_a_read_and_put_a_deployment_to_the_owner(build):
    council = Sitting.start(build, package="incident-response", filler="script")
    text = build.page("/beekeeping/").text
    assert ("deploy prod/api" in text, "read prod/logs" in text, council.run.ended) == (True, False, None)
    council.press("/beekeeping/", approved="yes")
    assert any("may deploy prod/api" in each for each in council.said("result"))
    assert council.run.ending["topic"] == "roll-back"


def test_words_for_every_seat_take_no_turn_and_reach_the_next_round(build):
    council = Sitting.start(build)
    council.paste("It is urgent.", is_for_all="true")
    council.paste(*["!propose #a ^1"] * 3)
    assert "It is urgent." in council.cards[0]


def test_the_owner_stops_a_council(build):
    council = Sitting.start(build)
    council.press(act="stop_council")
    assert (council.turns, council.run.ending["outcome"]) == ([], "stopped")


def test_a_program_runs_a_council_through_the_api(build):
    url = f"/api/v1/projects/{build.project.slug}/councils/"
    assert "hive.json" in send(build.client, url, question="Why?", files={"README.md": ""}).text
    assert send(build.client, url, question="Why?", files=BOARD).status_code == 201
    council, member = Sitting(build), build.add("bob")
    assert send(member, f"{council.api}words/", text="It is urgent.").status_code == 204
    while turns := member.get(f"{council.api}turns/").json()["results"]:
        verb = "commit" if "has carried" in turns[0]["text"] else "propose"
        assert send(member, f"{council.api}turns/{turns[0]['id']}/answer/", text=f"!{verb} #a ^1").status_code == 204
    assert member.get(council.api).json()["ending"]["topic"] == "a"
    assert "It is urgent." in build.client.get(f"{council.api}calls/").json()["results"][-1]["request"]
    assert member.get(f"{council.api}journal/").json()["results"][-1]["kind"] == "end"


def test_the_work_api_deals_each_turn_to_one_member_until_its_lease_ends(build):
    council = Sitting.start(build.until("approve").make_public())
    bob, cat, vic = build.add("bob"), build.add("cat"), build.add("vic", "volunteer")

    def dealt(client, turns=True):
        return (send(client, "/api/v1/work/", turns=turns).json()["turn"] or {}).get("seat")

    assert [dealt(bob, turns=False), dealt(vic)] == [None, None]
    assert [dealt(bob), dealt(cat), dealt(bob)] == ["author", "reviewer-a", "author"]
    with in_projects(build.project.id):
        Exchange.objects.update(until=timezone.now() - timedelta(seconds=1))
    sweep()
    assert dealt(cat) == "author"
    assert [each.outcome for each in council.calls] == ["lapsed", "lapsed", "running"]


@pytest.mark.parametrize(
    ("filler", "template", "status"), [("script", "a", 400), ("cards", "gate", 400), ("cards", "a", 302)]
)
def test_turns_that_one_request_would_take_are_limited(build, filler, template, status):
    manifest = json.loads(with_first_seat(template=template)["hive.json"])
    manifest["policies"]["episode"]["turn_budget"] = 201
    files = BOARD | {"hive.json": json.dumps(manifest), "constitution.json": '{"max_turns": 2000}'}
    assert post_start(build, upload=zipped(files), filler=filler).status_code == status


def test_one_person_starts_only_so_many_councils_in_a_day(build, monkeypatch):
    def start(project):
        start_run(project=project, by=build.owner, package=shipped("review-board"), question="Why?", filler="script")

    monkeypatch.setattr("apps.councils.runs.MOST_A_DAY", 1, raising=False)
    start(build.project)
    with pytest.raises(Refused, match="in a day"):
        start(other := create_project(goal="Another", by=build.owner))
    with in_projects(build.project.id):
        Run.objects.update(created=timezone.now() - timedelta(hours=25))
    start(other)
