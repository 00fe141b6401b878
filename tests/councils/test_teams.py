import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from click.testing import CliRunner

from apps.accounts.models import User
from apps.cli.teams import FOLDER, open_cards, replay_team
from apps.councils.approvals import decide_approval
from apps.councils.costs import spent_on
from apps.councils.piloting import answer_next_turn
from apps.councils.runs import tell_run
from apps.councils.teams.acts import start_team, team_of
from apps.councils.teams.search import ToolFailed, search
from apps.councils.teams.tools import call_tools, shelf_of
from apps.councils.turns import card_of, open_turns
from apps.projects.changes import Refused, create_project
from apps.skills import library
from tests.autopilot.conftest import flight, grounded
from tests.councils.teaming import DOCUMENT, answer, cast, expert, report, team_that_says, verdicts
from tests.llm.service import Says
from tests.site.routes import routes
from tests.site.table import TABLE
from tests.swarm.building import Build, quick_gate

__all__ = ["flight", "grounded", "quick_gate"]

pytestmark = pytest.mark.django_db


@pytest.fixture
def ann(client):
    client.force_login(owner := User.objects.create(username="ann"))
    return owner


@pytest.fixture
def project(ann):
    return create_project(goal="A fair", by=ann, slug="fair")


@pytest.fixture
def searches(settings):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(parse_qs(urlsplit(self.path).query))
            self.send_response(server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(server.body.encode())

        def log_message(self, *_args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        found = [{"title": "Tea", "url": f"https://tea.example/{n}", "content": "It costs 4."} for n in range(9)]
        server.asked, server.status, server.body = [], 200, json.dumps({"results": found})
        settings.SEARCH_URL = f"http://127.0.0.1:{server.server_port}/search"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def next_card(run, seat):
    call_tools(run)
    return card_of(run, open_turns(run).get(seat=seat))


def test_the_six_skills_have_their_tools(project):
    assert {each.name: len(each.tools) for each in shelf_of(project)}.items() >= {
        ("reasoning", 1),
        ("directing", 0),
        ("screenwriting", 0),
        ("visual-design", 1),
        ("data-analysis", 2),
        ("web-search", 1),
    }


def test_a_bee_runs_in_the_sandbox_and_its_result_is_on_the_next_card(project, ann):
    run = start_team(project=project, by=ann, brief="Plan a stall")
    calls = ['!tool CalculateBee {"sums": ["(120 - 15) * 1.2"]}', '!tool SummariseBee {"series": 1}']
    answer(run, ann, caster=cast(), poster=report(), budget=report(*calls))
    assert not open_turns(run)
    card = next_card(run, "budget")
    assert '"value": 126' in card and '{"series": 1} failed' in card


def test_only_the_seat_that_is_granted_the_web_searches(project, ann, searches):
    run = start_team(project=project, by=ann, brief="Plan a stall", web=True)
    answer(run, ann, caster=cast(expert("poster"), expert("budget", skills=["web-search"])))
    call = '!tool web.search {"query": "%s"}'
    answer(run, ann, poster=report(call % "mine"), budget=report(call % "tea & cake"))
    assert next_card(run, "budget").count("https://tea.example/") == 6
    assert searches.asked == [{"q": ["tea & cake"], "format": ["json"]}]


@pytest.mark.parametrize(
    ("status", "body", "problem"),
    [
        (403, "", "formats"),
        (302, "", "usable"),
        (200, "<html>", "usable"),
        (200, '{"results": [1]}', "usable"),
        (200, '{"results": []}' + " " * 1_000_001, "usable"),
    ],
    ids=range(5),
)
def test_a_search_that_fails_says_so_and_follows_nothing(searches, status, body, problem):
    searches.status, searches.body = status, body
    with pytest.raises(ToolFailed, match=problem):
        search({"query": "tea"})
    assert len(searches.asked) == 1


def test_the_web_cannot_be_granted_without_a_service(project, ann):
    with pytest.raises(Refused, match="no search service"):
        start_team(project=project, by=ann, brief="Plan a stall", web=True)


def test_an_owner_briefs_a_team_steps_in_and_downloads(client, project, ann):
    fields = {"filler": "cards", "readers": "team", "most_calls": 40, "most_tokens": 100_000}
    page = client.post("/p/fair/teams/", {"brief": "Plan a stall", **fields}, follow=True)
    run, url = page.context["run"], page.request["PATH_INFO"]
    assert client.get(f"{url}document/").status_code == 404
    answer(run, ann, caster=cast(), poster=report(work="POSTER"))
    assert "not been merged" in (early := client.get(f"{url}document/?kind=md").text) and "POSTER" in early
    refused = client.post(url, {"action": "inform", "text": "Kept words", "objective": "Less"})
    assert refused.status_code == 400 and "Only adjusting" in refused.text and "Kept words" in refused.text
    client.post(url, {"action": "cancel", "experts": ["budget"]})
    unsafe = "<script>x</script> ![i](https://tea.example/i.png) [l](javascript:x)"
    answer(run, ann, editor=f"{DOCUMENT}\n\n{unsafe}", checker=verdicts(2))
    file = client.get(f"{url}document/")
    assert file["Content-Disposition"] == 'attachment; filename="the-fair.html"'
    assert '<td class="right">4</td>' in file.text and "<blockquote>" not in file.text
    assert not [each for each in ("<script", "<img", 'href="javascript') if each in file.text]
    assert "Step in" not in client.get(url).text


def test_the_api_does_the_same(client, project, ann):
    def post(path, **body):
        return client.post(f"/api/v1/projects/fair/teams/{path}", body, content_type="application/json")

    assert post("", brief="Plan a stall").json()["experts"] == []
    run = team_that_says(str, project, ann)
    assert "Unverified" in client.get(f"/api/v1/projects/fair/teams/{run.id}/document/").text
    shown = post(f"{run.id}/interventions/", action="adjust", experts="budget", criteria="A\nB").json()
    assert [(each["status"], each["criteria"]) for each in shown["experts"]][1] == ("working", ["A", "B"])
    assert "no such expert" in post(f"{run.id}/interventions/", action="pause", experts="cook").text


def test_a_refused_answer_is_explained_counted_and_put_on_the_card(client, project, ann):
    run = start_team(project=project, by=ann, brief="Plan a stall")
    page = client.post(f"{run.get_absolute_url()}turns/{open_turns(run).get().id}/", {"text": cast(expert("a"))})
    assert page.status_code == 400 and page.text.count("A team has 2 to 5 experts") == 2
    assert spent_on(run).calls == 1
    with pytest.raises(Refused, match="Shorten it"):
        tell_run(run=run, by=ann, text="x" * 2001)


def test_the_owner_can_take_a_document_that_has_failed_twice(client, project, ann):
    run = team_that_says(str, project, ann)
    answer(run, ann, editor=DOCUMENT, checker=verdicts(unmet=[1]))
    assert "still fails these criteria" in client.get("/beekeeping/").text
    decide_approval(run=run, by=ann, request=team_of(run).wanted.requests[0].seq, approved=True)
    assert run.ending["unverified"]
    assert client.get(f"/p/fair/teams/{run.id}/document/?kind=md").text.startswith("> Unverified.")


def test_a_recording_is_replayed_past_a_refusal_and_resumes(project, ann, tmp_path):
    step = {"after": 2, "action": "inform", "seats": ["poster"], "text": "No nuts"}
    (tmp_path / "recording.json").write_text(json.dumps({"brief": "A stall", "model": "m", "intervention": step}))
    texts = [cast(), report(), report(), report(), report("!confirmation Yes"), DOCUMENT, verdicts(4)]
    for number, text in enumerate(texts, 1):
        assert min(open_cards(team_of(replay_team(tmp_path, project, ann)))) == number
        (tmp_path / f"{number}.txt").write_text(text)
    assert team_of(replay_team(tmp_path, project, ann)).ending.outcome == "converged"


@pytest.mark.slow
def test_a_skill_can_name_a_bee_of_the_live_app(quick_gate, settings, tmp_path):
    settings.DATA_DIR, build = tmp_path, Build("bob").until("live")
    (folder := tmp_path / "skills" / "titles").mkdir(parents=True)
    head = "name: titles\ndescription: Titles\nmetadata:\n  tools: CleanTitleBee, MissingBee"
    (folder / "SKILL.md").write_text(f"---\n{head}\n---\nTidy them.")
    run = start_team(project=build.project, by=build.owner, brief="Name it")
    answer(run, build.owner, caster=cast(expert("a", skills=["titles"]), expert("b")), b=report())
    answer(run, build.owner, a=report('!tool CleanTitleBee {"title": "  Tea  "}'))
    assert '{"title": "Tea"}' in next_card(run, "a")


@pytest.mark.slow
def test_the_shipped_tools_pass_the_gate():
    from apps.cli.main import main

    result = CliRunner().invoke(main, ["check", str(library._TOOLS)])
    assert result.exit_code == 0, result.output


@pytest.mark.slow
def test_autopilot_is_told_what_was_wrong_and_delivers(flight):
    flight.save()
    run = start_team(project=flight.project, by=flight.owner, brief="Plan a stall", filler="autopilot")
    flight.service.script += map(Says, [cast(expert("a")), cast(), report(), report(), DOCUMENT, verdicts()])
    while answer_next_turn(run):
        pass
    assert run.ending["outcome"] == "converged"
    assert "and this has 1" in str(flight.service.requests[1].body)


@pytest.mark.slow
@pytest.mark.parametrize("folder", sorted(each.parent for each in FOLDER.glob("*/1.txt")), ids=lambda each: each.name)
def test_a_recorded_team_delivers_and_its_page_says_that_it_is_a_recording(client, project, ann, folder):
    team = team_of(run := replay_team(folder, project, ann))
    assert "recorded answers" in client.get(run.get_absolute_url()).text
    assert team.ending.outcome == "converged" and any(each.kind == "intervention" for each in team.journal)


@pytest.mark.slow
def test_a_councils_pages_can_show_a_team(client, project, ann):
    run = team_that_says(str, project, ann)
    names = {"slug": "fair", "council": run.id, "turn": open_turns(run).get().id}
    shown = [each for each in routes() if "council" in each.parameters and ("GET", each.name) in TABLE]
    assert {client.get(each.url(names)).status_code for each in shown} == {200}
