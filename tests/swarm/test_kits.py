"""A kit holds nothing that its role may not see, and goes only to someone who may answer the card."""

import json

import pytest

from apps.cells.models import Deal
from tests.client.desks import Lender, public_tree
from tests.swarm.building import BEE, DISPUTE, FILES, HIDDEN, SCREEN, TESTS, client_of, ruling

REFERENCE = {"bees/CleanTitleBee/reference.js": FILES[BEE] + "// The solution"}


def ask(build, card, client=None):
    return (client or build.client).get(f"/api/v1/projects/{build.project.slug}/cards/{card}/kit/")


def kit(build):
    response = ask(build, build.card.id)
    assert response.status_code == 200
    return json.dumps(response.json())


def secrets_in(text):
    return [secret for secret in (*HIDDEN, "The solution", "reference.js") if secret in text]


def test_only_a_tester_gets_hidden_tests_and_the_reference(build):
    build.until("builder", tester=REFERENCE)
    assert secrets_in(json.dumps(build.files)) == [*HIDDEN, "The solution", "reference.js"]
    assert "Spaces in front go" in kit(build) and not secrets_in(kit(build))
    assert not secrets_in(kit(build.until_repair()))
    build.paste({SCREEN: FILES[SCREEN]})
    assert build.card.role == "reviewer" and not secrets_in(kit(build))


def test_a_tester_gets_no_code_and_a_ruling_nothing(build):
    build.until("builder", tester=REFERENCE).paste(DISPUTE | {SCREEN: FILES[SCREEN], BEE: FILES[BEE] + "// my words"})
    assert json.loads(kit(build))["slots"][0]["files"] == {}
    build.paste(ruling(True))
    assert build.card.role == "tester" and TESTS in kit(build)
    assert "bee.js" not in kit(build) and "my words" not in kit(build)


def test_a_tester_of_a_built_bee_gets_no_code(build):
    build.until("reviewer")
    tests = build.cell("tests")
    type(tests)._base_manager.filter(id=tests.id).update(status="open")
    assert BEE in build.files and build.card.role == "tester" and "bee.js" not in kit(build)


@pytest.mark.usefixtures("quick_gate")
def test_a_volunteer_gets_only_the_kit_of_a_card_dealt_to_them(tmp_path):
    tree = public_tree(1, 2)
    with Lender(tmp_path, tree.project).desk() as desk:
        card = desk.next().card["id"]
        (slot,) = desk.client.call("GET", f"projects/{tree.project.slug}/cards/{card}/kit/")["slots"]
    assert "From 1000" in json.dumps(slot) and "From 777" not in json.dumps(slot)
    assert {path.split("/")[1] for path in slot["files"] if path.startswith("bees/")} == {slot["subject"]}
    others = (tree.add("vic", "volunteer"), tree.add("max"), client_of("sam"), tree.client)
    assert [ask(tree, card, client).status_code for client in others] == [409, 409, 404, 200]


def test_a_member_who_reads_a_kit_has_been_shown_its_card(build):
    card, member = build.until("tester").card.id, build.add("max")
    assert ask(build, card, member).status_code == 200
    assert [deal.cell_id for deal in build.rows(Deal, person__username="max")] == [build.cell("tests").id]
