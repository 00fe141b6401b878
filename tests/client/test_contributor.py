"""The loop against the real API, with Django's test client in place of the network."""

import httpx2
import pytest

from apps.client.contributor import Contributor
from apps.client.pocket import Pocket
from apps.guards import sweeping
from apps.guards.models import Seat
from apps.signing.client import Client, Failure
from apps.signing.keys import PrivateKey
from apps.swarm.verdicts import inspect_all
from tests.goals.growing import Tree, code
from tests.identity.signing import TRANSPORT, URL

pytestmark = pytest.mark.django_db


@pytest.fixture
def tree():
    tree = Tree.launched([1])
    type(tree.project).objects.update(listing="public")
    return tree


def guest(transport=TRANSPORT, **options):
    client = Client(PrivateKey.generate(), URL, transport=transport)
    client.start_as_guest("Laptop")
    return Contributor(client, **options)


def reply(files):
    return "".join(f"// file: {path}\n{text}\n" for path, text in files.items()) + "// end of answer\n"


def build(*answers):
    """Gives the cards that were shown."""
    left, cards = [reply(each) for each in answers], []
    builder = guest(write=lambda _work: left.pop(0))
    while left:
        builder.do(work := builder.ask(roles=["builder"]))
        cards.append(work.card["text"])
        inspect_all()
    sweeping.sweep()
    return cards


def test_a_rejected_answer_comes_back_as_a_card_that_says_why(tree):
    first, second = build(code(1, "payload.n + 555"), code(1))
    assert "555" in second and "555" not in first
    assert "bee Add1Bee" in tree.labels("done")
    assert guest().ask(roles=["builder"]).reason["code"] == "other_roles"


def test_a_card_with_no_answer_is_given_back(tree):
    first = guest()
    work = first.ask()
    assert guest().ask().reason["code"] == "taken"
    first.do(work)
    assert guest().ask().card["cells"] == work.card["cells"]


@pytest.mark.parametrize("is_delivered", [True, False], ids=["the reply is lost", "the request is lost"])
def test_a_verdict_outlasts_a_lost_commitment_and_a_restart(tree, tmp_path, monkeypatch, is_delivered):
    def losing_commitments(request):
        if request.method != "PUT":
            return TRANSPORT.handler(request)
        if is_delivered:
            TRANSPORT.handler(request)
        raise httpx2.ReadError("lost")

    build(code(1))
    guard = guest(httpx2.MockTransport(losing_commitments), pocket=Pocket(path := tmp_path / "sealed.json"))
    with pytest.raises(Failure):
        guard.do(guard.ask(roles=["guard"]))
    heard = []
    again = Contributor(Client(guard.client.key, URL, transport=TRANSPORT), pocket=Pocket(path), hear=heard.append)
    again.do(again.ask(roles=["guard"]))
    assert len(again.pocket.reveals) == 1 and tree.rows(Seat, state="sealed")
    monkeypatch.setattr("apps.guards.verdicts._seconds_to_wait", lambda *_seat: 0)
    again.reveal()
    assert [outcome["code"] for outcome in heard[:-1]] == ([] if is_delivered else ["unknown"])
    assert heard[-1]["code"] in ("approved", "caught")
    assert Pocket(path).reveals == []
