import hashlib
import json

import pytest
from django.db import connection

from apps.cells.models import Answer
from apps.identity import answers
from apps.identity.devices import revoke_key
from apps.identity.models import Key
from apps.personal.deleting import delete_account
from apps.registry.models import Entry
from apps.signing import statements
from apps.signing.client import Failure
from apps.signing.statements import Signed, text_hash
from apps.swarm import answers as intake
from apps.swarm import verdicts
from tests.identity.signing import Device
from tests.swarm.building import ANSWERS, reply

TEXT = reply(ANSWERS["scout"])


def signature_of(device, build, site="testserver", **instead):
    facts = {"project": str(build.project.id), "card": text_hash(build.card.text), "text": text_hash(TEXT), "model": ""}
    return str(Signed(device.key.id, device.key.sign(statements.answer(site, **facts | instead))))


def hand_in(device, build, signature):
    body = {"card": build.card.id, "text": TEXT, "signature": signature}
    return device.call("POST", f"projects/{build.project.slug}/answers/", body)


def test_a_signature_is_kept_once_and_the_chain_holds_its_hash(build, device):
    there = f"projects/{build.project.slug}/"
    handed = device.hand_in(build.project.slug, device.call("GET", f"{there}card/"), TEXT, " Small 1 ")
    assert device.call("GET", f"{there}answers/{handed['id']}/")["signed_by"] == device.key.id
    kept = build.rows(Answer)[0].signature
    signed = Entry.objects.get(kind="answer.signed")
    assert Entry.objects.get(kind="answer.submitted").number < signed.number
    assert json.loads(signed.body.text)["signature"] == hashlib.sha256(kept.value).hexdigest()
    assert len(signed.body.text) < 400


def test_an_answer_need_not_be_signed(build, device):
    handed = hand_in(device, build, "")
    assert device.call("GET", f"projects/{build.project.slug}/answers/{handed['id']}/")["signed_by"] is None


def test_a_signature_of_anything_else_or_by_anyone_else_is_refused(ann, build, device):
    build.add("bob")
    bobs, revoked = Device(type(ann).objects.get(username="bob")), Device(ann)
    revoke_key(ann, revoked.key.id)
    others = [signature_of(device, build, **{name: "other"}) for name in ("site", "project", "card", "text", "model")]
    for signature in [*others, "x", signature_of(bobs, build), signature_of(revoked, build)]:
        with pytest.raises(Failure, match=r"^signature: "):
            hand_in(device, build, signature)
    assert not build.rows(Answer)


def test_a_key_that_is_revoked_meanwhile_leaves_nothing(ann, build, device, monkeypatch):
    submit = answers.submit_answer
    monkeypatch.setattr(answers, "submit_answer", lambda **given: revoke_key(ann, device.key.id) and submit(**given))
    with pytest.raises(Failure, match="is revoked"):
        hand_in(device, build, signature_of(device, build))
    assert not build.rows(Answer) and not Entry.objects.filter(kind__startswith="answer.").exists()


def test_a_signed_answer_is_read_before_any_lock_is_taken(build, device, monkeypatch):
    read, depths, outside = intake.read_answer, [], len(connection.atomic_blocks)
    monkeypatch.setattr(intake, "read_answer", lambda text: depths.append(len(connection.atomic_blocks)) or read(text))
    hand_in(device, build, signature_of(device, build))
    assert depths == [outside]


def test_the_page_of_cards_offers_signing_only_to_someone_with_a_device(ann, build):
    marks = ("signing/answers.js", 'name="signature"', "Sign your answers")
    Device(type(ann).objects.create(username="bob"))
    assert not any(mark in build.client.get(build.bee_url).text for mark in marks)
    own, page = Device(ann), build.client.get(build.bee_url).text
    assert all(mark in page for mark in marks) and f'data-keys="{own.key.id}"' in page


def test_one_signature_serves_one_answer(build, device):
    text = reply({"plan.json": "{}"})
    signature = signature_of(device, build, text=text_hash(text))
    body = {"card": build.card.id, "text": text, "signature": signature}
    device.call("POST", there := f"projects/{build.project.slug}/answers/", body)
    verdicts.inspect_all()
    with pytest.raises(Failure, match="handed in already"):
        device.call("POST", there, body)


@pytest.mark.parametrize("is_good", [True, False])
def test_a_paste_is_taken_whether_or_not_its_signature_holds(build, device, is_good):
    signature = signature_of(device, build) if is_good else "failed"
    assert build.hand_in(TEXT.replace("\n", "\r\n"), signature=signature).status_code == 302
    (answer,) = build.rows(Answer)
    assert hasattr(answer, "signature") == is_good
    assert ("handed in unsigned" in build.page(build.bee_url).text) != is_good


def test_an_account_that_signed_in_its_own_project_can_be_deleted(ann, build, device):
    hand_in(device, build, signature_of(device, build))
    delete_account(ann, typed_name="ann")
    assert Key.objects.get().user is None
