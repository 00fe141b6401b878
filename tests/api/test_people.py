"""Invitations, public projects and the operator."""

from apps.swarm import verdicts
from tests.api.calling import Caller


def test_someone_is_invited_promoted_and_handed_the_project(ann):
    made, bob = ann.post("{}invitations/", 201, role="observer", uses=2, label="The club"), Caller("bob", ann.slug)
    assert Caller().post("invitations/look-up/", code=made["link"]) == {"project": ann.project.name, "role": "observer"}
    assert bob.post("invitations/accept/", code=made["code"])["role"] == "observer"
    (invitation,) = ann.rows("{}invitations/")
    assert invitation["uses_left"] == 1 and made["code"] not in str(invitation)
    ann.act("revoke_invitation", invitation=invitation["id"])
    Caller("cat").post("invitations/accept/", 409, code=made["code"])

    person = ann.rows("{}members/")[1]["person"]["id"]
    ann.act("set_role", person=person, role="member")
    ann.post("{}leave/", 409)
    ann.act("transfer", person=person)
    assert [each.get("{}")["role"] for each in (ann, bob)] == ["member", "owner"]
    ann.post("{}leave/", 204)
    assert ann.rows("projects/") == []


def test_guessing_codes_is_cut_short(db):
    visitor = Caller()
    statuses = [visitor.send("POST", "invitations/look-up/", {"code": "A"}).status_code for _try in range(201)]
    assert statuses == [409] * 200 + [429]


def test_a_project_is_listed_joined_reported_and_taken_down(quick_gate):
    ann, boss = Caller("ann").start("A rota for the allotment", is_public=True), Caller("boss", runs_site=True)
    visitor, bob = Caller(slug=ann.slug), Caller("bob", ann.slug)
    assert visitor.get("{}", 404) and visitor.rows("directory/") == []
    assert [(each["slug"], each["owner"]) for each in boss.rows("operator/requests/")] == [(ann.slug, "ann")]
    boss.post("operator/rulings/", project=ann.slug, act="agree", turn=0, reason="A good cause")
    assert [len(visitor.rows(f"directory/?{asked}")) for asked in ("q=ROTA", "q=chess", "stage=published")] == [1, 0, 0]
    assert visitor.get("site/")["public"] == 1 and visitor.get("{}")["next"]["url"] == ""
    assert bob.post("{}join/")["role"] == "volunteer" and bob.post("work/")["card"]["role"] == "scout"

    for text in ("It asks for passwords", "It still does"):
        visitor.post("{}report/", 204, kind="deceiving", text=text)
    boss.post(f"operator/reports/{boss.rows('operator/reports/')[0]['id']}/dismiss/", 204)
    assert [each["text"] for each in boss.rows("operator/reports/")] == ["It still does"]
    boss.post("operator/rulings/", 409, project=ann.slug, act="take_down")
    boss.post("operator/rulings/", project=ann.slug, act="take_down", reason="It deceives")
    assert bob.get("{}", 404) and boss.rows("operator/taken-down/")[0]["slug"] == ann.slug
    assert "goal" not in boss.rows("operator/taken-down/")[0]
    assert [each.get("{}")["notice"] for each in (ann, ann.joined_by("cat", "member"))] == ["It deceives", ""]


def test_a_public_app_is_copied_into_a_private_project(ann):
    bob = Caller("bob", ann.until("live").make_public().slug)
    copy = bob.post("{}copy/", 201)
    verdicts.inspect_all()
    bob.slug = copy["slug"]
    assert (copy["listing"], copy["role"], bob.next) == ("private", "owner", "publish")
