"""An app is built, published and changed through the API alone."""

import pytest

from apps.beekeeping.acts import ACTS
from apps.swarm import verdicts
from tests.api.calling import Caller, operations
from tests.swarm.building import ANSWERS, DISPUTE, FILES, HIDDEN, OBJECTION, SCREEN, UNTRIMMED_BEE, replanned, reply


def test_a_token_takes_a_sentence_to_a_live_app(ann, client):
    assert [ann.get(f"{{}}{each}/", 204) for each in ("plan", "offer")] == [None, None]
    ann.until("approve")
    assert [each["slug"] for each in ann.rows("me/waiting/")] == [ann.slug]
    plan = ann.get("{}plan/")
    assert plan["rights"][0]["read"].startswith("The person recorded") and not plan["is_approved"]
    assert plan["structure"]["data"]["tasks"]["read"] == [{"own": "owner"}]
    assert ann.act("approve", 409, hash="0" * 64)["code"] == "refused"
    ann.act("approve", hash=plan["hash"], reason="Just so")

    offer = ann.until("publish").get("{}offer/")
    assert offer["review"]["summary"] == "It does what the plan says." and offer["report"]["tried"]
    assert client.get(f"/a/{ann.slug}/").status_code == 404
    ann.publish()
    assert client.get(ann.get("{}")["app"]).status_code == 200

    assert ann.get("{}releases/1/report/") == offer["report"]
    assert [each["is_live"] for each in ann.rows("{}releases/")] == [True]
    assert {(each["status"], each["worker"], each["model"]) for each in ann.rows("{}cells/")} == {
        ("done", "ann", "Small 1")
    }
    assert ann.get("{}dashboard/")["tally"]["percent"] == 100
    assert [(each["kind"], each["reason"]) for each in ann.rows("{}decisions/")][-1] == ("plan.approved", "Just so")
    assert ann.rows("{}registry/")[0]["kind"] == "project.created" and ann.post("{}registry/verify/") == {"faults": []}
    (suite,) = ann.rows("{}tests/")
    assert suite["hidden"] == len(HIDDEN) and not any(each in str(suite) for each in HIDDEN)
    assert ann.rows("me/waiting/") == []


@pytest.mark.slow
def test_a_change_shows_its_difference_and_can_be_undone(ann):
    ann.until("live").act("correct", words="Assume less")
    plan = ann.until("approve", scout=replanned("Nothing is assumed.")).get("{}plan/")
    assert plan["requests"] == ["Assume less"]
    assert {"mark": "added", "text": "Nothing is assumed."} in plan["differences"][0]["lines"]
    assert ann.until("publish").get("{}offer/")["forecast"]["sentences"]
    ann.publish()
    assert ann.get("{}forecast/?act=redo", 204) is None
    for act, live in (("undo", 1), ("redo", 2)):
        move = ann.get(f"{{}}forecast/?act={act}")
        ann.act(act, switch=move["switch"])
        assert move["release"]["number"] == ann.rows("{}history/")[0]["after"] == live


def test_an_example_is_reworded_from_its_script(ann):
    plan = ann.until("approve").get("{}plan/")
    example = plan["examples"][0]
    ann.act("write_example", hash=plan["hash"], name=example["name"], script=example["script"] + "\nAnn sees “Add”")
    assert ann.get("{}plan/")["examples"][0]["steps"] == [*example["steps"], "Ann sees “Add”."]
    assert not ann.get(f"{{}}examples/{example['name']}/")["is_built"]


@pytest.mark.slow
def test_a_built_example_comes_as_screens(ann):
    played = ann.until("publish").get(f"{{}}examples/{ann.rows('{}examples/')[0]['name']}/")
    assert played["rest"] == [] and played["scenes"][0]["people"][0]["screen"]["view"]


def test_the_owner_frees_a_stuck_cell_and_rules_on_a_dispute(ann):
    ann.until("architect").answer(OBJECTION)
    (stuck,) = ann.rows("{}stuck/")
    assert "contradict" in " ".join(stuck["feedback"])
    ann.act("send_back", cell=stuck["id"], to=stuck["ways_back"][0], advice="They do not")
    ann.until("builder").answer(DISPUTE | {SCREEN: FILES[SCREEN]})
    (dispute,) = ann.rows("{}disputes/")
    ann.act("rule", dispute=dispute["id"], test_is_wrong="yes")
    assert (ann.rows("{}disputes/"), ann.get("{}card/")["role"]) == ([], "tester")


def test_bad_text_is_told_apart_from_a_card_that_has_moved_on(ann):
    card, text = ann.get("{}card/"), reply(ANSWERS["scout"])
    assert "card itself" in ann.post("{}answers/", 400, card=card["id"], text=card["text"])["fields"]["text"][0]
    ann.post("{}answers/", 404, card=Caller("ann").start().get("{}card/")["id"], text=text)
    assert ann.post("{}answers/", 202, card=card["id"], text=text)["status"] == "checking"
    assert (ann.next, ann.get("{}card/", 204)) == ("checking", None)
    verdicts.inspect_all()
    ann.post("{}answers/", 409, card=card["id"], text=text)


def test_an_answer_is_read_only_by_whoever_gave_it(ann):
    bob = ann.until("tester").joined_by("bob", "member")
    tests = bob.answer(ANSWERS["tester"])
    assert HIDDEN[0] in tests["text"] and [each["id"] for each in bob.rows("{}answers/")] == [tests["id"]]
    ann.get(f"{{}}answers/{tests['id']}/", 404)
    assert tests["id"] not in [each["id"] for each in ann.rows("{}answers/")]
    failed = ann.answer(ANSWERS["builder"] | UNTRIMMED_BEE)
    assert failed["status"] == "rejected" and failed["problems"][0] in failed["correction"]
    chinese = ann.call("GET", f"{{}}answers/{failed['id']}/", headers={"Accept-Language": "zh-CN"})
    assert chinese["problems"] != failed["problems"] and "未通过" in chinese["problems"][0]


def test_a_lease_keeps_others_from_a_card_until_it_is_given_back(ann):
    bob, cat = ann.joined_by("bob", "member"), ann.joined_by("cat", "member")
    card = bob.get("{}card/")
    assert bob.call("PUT", "{}lease/", {"card": card["id"], "model": "Big 2"})["cells"] == card["cells"]
    assert cat.get("{}card/", 204) is None and cat.call("PUT", "{}lease/", {"card": card["id"]}, 409)
    assert [(each["who"], each["model"]) for each in cat.get("{}dashboard/")["workers"]] == [("bob", "Big 2")]
    assert Caller().rows("workers/") == [] and ann.make_public().rows("workers/")[0]["who"] == "bob"
    bob.call("DELETE", "{}lease/")
    assert cat.get("{}card/") == card


def test_every_act_is_an_operation_and_takes_its_own_fields(ann):
    assert {("POST", f"/api/v1/projects/{{slug}}/acts/{name}/") for name in ACTS} <= set(operations())
    assert set(ann.act("publish", 400)["fields"]) == {"release", "hash", "audience"}
    ann.act("delete", 409, confirm="yes")
    ann.act("delete", confirm=ann.slug)
    ann.get("{}", 404)
