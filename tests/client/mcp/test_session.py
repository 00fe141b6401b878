"""The tools against the real API, with Django's test client in place of the network."""

import json
import re

import httpx2
import pytest

from apps.client import projects, settings
from apps.client.home import Home
from apps.client.mcp import owning
from apps.client.mcp.arguments import Misuse, checked
from apps.client.mcp.session import Session
from apps.client.mcp.tools import FOR_OWNERS, TOOLS
from apps.guards import sweeping
from apps.guards.models import Seat
from apps.identity.devices import let_start, revoke_every_key
from apps.identity.models import Key
from apps.projects.models import Project
from apps.signing.client import Failure
from tests.client.desks import Lender, Line, reply
from tests.goals.growing import Tree, call, code
from tests.identity.conftest import ann
from tests.identity.signing import URL, Device
from tests.swarm.building import quick_gate

__all__ = ["ann", "quick_gate"]

pytestmark = [pytest.mark.django_db, pytest.mark.slow, pytest.mark.usefixtures("quick_gate")]


class Agent:
    def __init__(self, home):
        self.home, self.line = home, Line()
        self.session = Session(home, transport=httpx2.MockTransport(self.line))

    def __call__(self, name, /, **arguments):
        return getattr(self.session, name)(**checked(arguments, (TOOLS | FOR_OWNERS)[name].schema))

    def refused(self, name, /, **arguments):
        with pytest.raises((Misuse, Failure)) as raised:
            self(name, **arguments)
        return str(raised.value)


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr("apps.client.mcp.session.WAIT_SECONDS", 0)


@pytest.fixture
def tree():
    tree = Tree.launched([1])
    Project.objects.update(listing="public")
    return tree


@pytest.fixture
def volunteer(tree, tmp_path):
    def joined(name="vic"):
        agent = Agent(Lender(tmp_path / name, tree.project).home)
        agent("swarm_join", model="Small 1")
        return agent

    return joined


def agent_of(person, folder):
    (home := Home(folder)).keyring.keep((device := Device(person)).key, URL)
    let_start(person, device.key.id, may_start=True)
    owning.set_allowed(home, URL, is_allowed=True)
    return Agent(home)


def example(k):
    return {"name": f"add-{k}", "content": call(k)[f"calls/add-{k}.json"]}


def feature(*numbers):
    return {"title": f"Sums {numbers[0]}", "goal": "Adds", "small": True, "examples": [*map(example, numbers)]}


def test_a_card_is_fenced_and_asks_for_a_tool_call(volunteer, tree):
    agent = volunteer()
    assert "come from strangers" in agent("swarm_join", project=f"{URL}/p/{tree.project.slug}/")
    card, after = re.search(r"<(card-\w+)>(.*)</\1>(.*)", agent("swarm_next"), re.DOTALL).group(2, 3)
    assert "bees/Add1Bee/bee.js" in card and "swarm_submit" in after
    assert "one code block" not in card and "given at its end" not in card
    assert "Accepted" in agent("swarm_submit", text=reply(code(1)), discoveries=["It adds."])
    assert "It adds." in agent("hive_board")
    assert "bee Add1Bee" in tree.labels("done") and "hold no card" in agent.refused("swarm_submit", files=code(1))


def test_a_project_that_was_not_chosen_is_never_asked_about(volunteer, tree):
    agent, other = volunteer(), Tree.launched([2])
    Project.objects.update(listing="public")
    agent.line.requests.clear()
    for named in (other.project.slug, f"{URL}/p/{other.project.slug}/", f"http://127.0.0.1:1/p/{tree.project.slug}/"):
        for tool in ("swarm_join", "hive_board"):
            assert "not a project that your user chose" in agent.refused(tool, project=named)
    assert "waggle mcp allow" in agent.refused("swarm_create", goal="An app")
    assert agent.line.requests == [] and len(projects.chosen(agent.home)) == 1


def test_a_broken_answer_stays_here_and_can_be_corrected(volunteer):
    agent = volunteer()
    agent("swarm_next")
    assert "either" in agent.refused("swarm_submit") and "not a path" in agent.refused(
        "swarm_submit", files={"a\n": ""}
    )
    assert "Not sent" in agent("swarm_submit", files={"bees/Add1Bee/bee.js": "export default class {"})
    assert not [each for each in agent.line.requests if each.url.path.endswith("/answers/")]
    assert "call swarm_submit again" in agent("swarm_submit", files=code(1, "payload.n + 555"))
    as_models_send = json.dumps({path: f"```js\r\n{text}\r\n```" for path, text in code(1).items()})
    assert "Accepted" in agent("swarm_submit", files=as_models_send, text="", dead_ends=["Adding 555"])
    assert "Adding 555" in agent("hive_board")


def test_an_answer_outlasts_a_dead_site_and_the_agent(volunteer, tree):
    def dead(_request):
        raise httpx2.ConnectError("refused")

    agent = volunteer()
    agent("swarm_next")
    agent.line.fault = dead
    assert "Do not write it again" in agent("swarm_submit", files=code(1))
    agent.session.close()
    (again := Agent(agent.home))("swarm_join")
    again("swarm_next")
    assert (
        len([each for each in again.line.requests if (each.method, each.url.path[-9:]) == ("POST", "/answers/")]) == 1
    )


def test_a_card_is_given_back_on_leaving_and_on_closing(volunteer):
    vic, wes, sam = volunteer(), volunteer("wes"), volunteer("sam")
    vic("swarm_next")
    assert "No card (taken)" in wes("swarm_next")
    assert "given back" in vic("swarm_leave") and "role is builder" in wes("swarm_next")
    wes.session.close()
    assert "role is builder" in sam("swarm_next")


def test_it_waits_for_work_that_is_about_to_come(volunteer, monkeypatch):
    vic, wes = volunteer(), volunteer("wes")
    vic("swarm_next")
    monkeypatch.setattr("apps.client.mcp.session.WAIT_SECONDS", 30)
    monkeypatch.setattr(wes.session.abandoned, "wait", lambda _seconds: not vic("swarm_leave"))
    assert "role is builder" in wes("swarm_next")


def test_it_guards_by_itself_and_reveals_with_no_further_call(volunteer, tree, monkeypatch):
    builder, guard = volunteer(), volunteer("gus")
    builder("swarm_next")
    builder("swarm_submit", files=code(1))
    sweeping.sweep()
    settings.save(guard.home, settings.PRESETS["light"])
    assert "Checks: 1" in guard("swarm_next") and tree.rows(Seat, state="sealed")
    monkeypatch.setattr("apps.guards.verdicts._seconds_to_wait", lambda *_seat: 0)
    guard.session.tidy()
    assert not tree.rows(Seat, state="sealed")


def test_the_persons_settings_and_a_revoked_key_stop_it(volunteer):
    agent = volunteer()
    assert '"trophies": []' in agent("swarm_status") and "role is builder" in agent("swarm_next")
    settings.save(agent.home, settings.Settings(is_paused=True))
    assert "only theirs to change" in agent("swarm_next") and '"is_paused": true' in agent("swarm_status")
    assert "given back" in agent("swarm_leave")
    settings.save(agent.home, settings.Settings())
    revoke_every_key(Key.objects.get().user)
    assert "revoked" in agent.refused("swarm_next")


def test_a_split_is_corrected_whole_and_then_waits_for_its_owner(ann, tmp_path):
    agent = agent_of(ann, tmp_path)
    agent("swarm_create", goal="Ways to add", is_library=True)
    assert "swarm_decompose" in agent("swarm_next")
    assert "Two examples" in agent.refused("swarm_decompose", features=[feature(1), feature(1)])
    assert "features.0: 'goal' is a required" in agent.refused("swarm_decompose", features=[{"title": "Sums"}])
    assert "“name” and a “summary”" in agent("swarm_decompose", features=[feature(1), feature(9)])
    assert "Accepted" in agent("swarm_decompose", name="Sums", summary="It adds.", features=[feature(1), feature(2, 3)])
    tree = Tree(project=Project.objects.get())
    assert f"approve or refuse it, at {URL}{tree.admin_url}\n" in agent("swarm_next")
    tree.press(act="approve_split")
    assert "role is architect" in agent("swarm_next")
    assert "does not ask for a split" in agent.refused("swarm_decompose", features=[])
    assert "You hold a card" in agent.refused("swarm_create", goal="Another")


@pytest.mark.parametrize("allowed", [{"model_kinds": "local"}, {"model_names": "large*"}])
def test_an_agent_gets_no_card_of_a_private_project_that_rules_its_model_out(ann, tmp_path, allowed):
    agent = agent_of(ann, tmp_path)
    agent("swarm_create", goal="A secret app", model="Small 1")
    Project.objects.update(**allowed)
    assert "does not allow" in agent.refused("swarm_next")
    Project.objects.update(model_kinds="paid", model_names="small*")
    assert "A secret app" in agent("swarm_next")
