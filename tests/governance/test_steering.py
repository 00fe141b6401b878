import pytest
from django.http import Http404
from django.test import Client

from apps.accounts.models import User
from apps.accounts.owner import site_owner
from apps.draws.steering import set_paused
from apps.governance.decisions import turn_of
from apps.governance.models import Decision
from apps.registry.models import Entry
from tests.api.calling import Caller
from tests.audit.exporting import audit, export
from tests.dispatch.asking import Helper
from tests.goals.growing import code
from tests.swarm.building import Page

SITE = "/beekeeping/site/"


def url_of(build):
    return build.admin_url.replace("change", "steering")


def form_for(build, act, client=None, **typed):
    return Page((client or build.client).get(url_of(build))).press_for(act=act) | {"reason": "A reason"} | typed


def press(build, act, client=None, **typed):
    return (client or build.client).post(url_of(build), form_for(build, act, client, **typed))


def told(build, client=None):
    return Page((client or Client()).get(f"/p/{build.project.slug}/decisions/")).text


def test_a_pause_deals_nothing_and_takes_what_is_under_way(tree):
    vic, wes = Helper("vic").take(tree.make_public(), roles=["builder"]), Helper("wes")
    assert press(tree, "pause", reason="The contracts are wrong").status_code == 302
    assert wes.why(tree) == "paused"
    assert vic.answer(code(1) | code(2)).status == "accepted"
    assert wes.why(tree) == "paused"
    press(tree, "resume", reason="They were right")
    wes.take(tree)
    page = told(tree)
    assert 0 < page.index("They were right") < page.index("The contracts are wrong")
    assert audit(export(tree.project)).holds


@pytest.mark.parametrize("reason", ["", " \n", "x" * 2001, "a\0b"])
def test_a_decision_without_a_proper_reason_is_refused(tree, reason):
    entries = Entry.objects.count()
    assert press(tree, "pause", reason=reason).status_code == 400
    assert press(tree, "boost", branch="1", reason=reason).status_code == 400
    assert Entry.objects.count() == entries


def test_a_decision_cannot_be_sent_again_and_a_refusal_keeps_what_was_typed(tree):
    pause = form_for(tree, "pause", reason="Once only")
    assert tree.client.post(url_of(tree), pause).status_code == 302
    press(tree, "resume")
    boost = form_for(tree, "boost", branch="2", factor="3", reason="Twice?")
    assert [tree.client.post(url_of(tree), each).status_code for each in (boost, boost, pause)] == [302, 400, 400]
    assert [each.kind for each in tree.rows(Decision, reason__gt="")][-3:] == [
        "project.paused",
        "project.resumed",
        "branch.boosted",
    ]
    again = Page(tree.client.post(url_of(tree), boost))
    assert "since you looked" in again.text and again.text.count("Twice?") == 1
    assert again.press_for(act="boost", branch="2", factor="3")["turn"] == str(turn_of(tree.project))


def test_boosts_multiply_to_five_and_end_with_one(tree):
    ann = Caller("ann", tree.project.slug)

    def boost(factor, status=None, branch="2"):
        turn = ann.get("{}steering/")["turn"]
        ann.act("boost", status, turn=turn, branch=branch, factor=factor, reason="It is late")
        return [each["boost"] for each in ann.get("{}steering/")["branches"]]

    assert boost(1, 409) == boost(4, 400) == boost(0, 400) == boost(2, 409, branch="9") == [1, 1]
    assert [boost(2), boost(3), boost(2, 409)] == [[1, 2], [1, 5], [1, 5]]
    assert "×5" in tree.page(url_of(tree)).text
    assert boost(1) == [1, 1]
    assert [each["what"] for each in ann.rows("{}steering/decisions/")][:2] == [
        "Ended the boosts of “Sums 1”",
        "Boosted “Sums 1” ×3 for 72 hours",
    ]
    assert audit(export(tree.project, tree.owner)).holds


def test_what_is_so_already_is_refused(tree):
    ann, turn = Caller("ann", tree.project.slug), turn_of(tree.project)
    for act in ("resume", "drop_beacon"):
        ann.act(act, 409, turn=turn, reason="Why not")
    ann.act("pause", turn=turn, reason="Why not")
    ann.act("pause", 409, turn=turn + 1, reason="Why not")
    assert turn_of(tree.project) == turn + 1


def test_the_operator_steers_a_public_project_and_does_nothing_else_there(tree, operator):
    assert operator.get(url_of(tree)).status_code == 404
    tree.make_public()
    assert press(tree, "pause", operator, reason="It floods the gate").url == url_of(tree)
    assert "It floods the gate" in tree.page(url_of(tree)).text
    assert operator.post(url_of(tree), {"act": "make_private"}).status_code == 404
    latest = Caller(slug=tree.project.slug).rows("{}steering/decisions/")[0]
    assert (latest["reason"], latest["by"], latest["is_operators"]) == ("It floods the gate", None, True)
    Caller(site_owner().username, tree.project.slug).act("resume", turn=turn_of(tree.project), reason="It stopped")
    assert told(tree).count("Whoever runs this site") == 3


def test_the_service_checks_for_itself_who_asked(tree):
    tree.add("mia")
    for person in (User.objects.get(username="mia"), site_owner()):
        with pytest.raises(Http404):
            set_paused(project=tree.project, by=person, turn=turn_of(tree.project), paused=True, reason="Mine")


def test_reasons_given_in_private_stay_with_the_team(tree):
    press(tree, "boost", branch="1", reason="Hush one")
    tree.decide("undo_split", "2", reason="Hush two")
    tree.act("make_public", reason="Hush, owner")
    tree.make_public()
    press(tree, "pause", reason="Aloud")
    tree.act("make_private")
    press(tree, "resume", reason="Hush three")
    tree.make_public()
    clients = {part: tree.add(part, part) for part in ("volunteer", "observer")} | {None: Client()}
    for name, client in clients.items():
        registry = export(tree.project, User.objects.filter(username=name).first())
        listed = str(Caller(name, tree.project.slug).rows("{}steering/decisions/"))
        for text in (told(tree, client), listed, registry.decode()):
            assert "Aloud" in text and text.count("Hush") == (3 if name == "observer" else 0)
        assert audit(registry).holds
    assert "Undid a split: feature 2" in told(tree) and told(tree).count("only its team can read why") == 3


def test_a_reason_typed_in_private_is_not_published_by_an_approval_meanwhile(tree):
    tree.act("make_public")
    typed = form_for(tree, "pause", reason="Hush")
    assert tree.make_public().client.post(url_of(tree), typed).status_code == 400
    assert b"Hush" not in export(tree.project)


def test_a_listing_is_approved_once_with_a_reason_that_anyone_can_read(build, operator):
    build.act("make_public")
    operator.post(SITE, Page(operator.get(SITE)).press_for(act="refuse") | {"reason": "Too vague"})
    build.act("make_public")
    approval = Page(operator.get(SITE)).press_for(act="agree")
    assert operator.post(SITE, approval).status_code == 400
    assert operator.post(SITE, approval | {"reason": "It helps <b>clubs</b>"}).status_code == 302
    for text in (told(build), export(build.project).decode()):
        assert "It helps <b>clubs</b>" in text and "Too vague" not in text
    build.act("make_private")
    build.act("make_public")
    assert operator.post(SITE, approval | {"reason": "It helps clubs"}).status_code == 400
    assert Client().get(f"/p/{build.project.slug}/decisions/").status_code == 404
