"""What the audit says when a site that holds its own registry key lies about who signed what."""

import json
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from apps.accounts.models import User
from apps.audit import entries, exports, works
from apps.cells.models import Answer, Card
from apps.identity import replays
from apps.identity.devices import revoke_key
from apps.identity.models import Key, Signature
from apps.identity.replays import Keys, Signatures
from apps.projects.scope import across_projects
from apps.registry.chain import append_to_site
from apps.registry.models import Entry
from apps.signing.keys import PrivateKey
from apps.swarm import verdicts
from tests.audit.exporting import audit, audit_stored, codes, export, note, records_in
from tests.identity.signing import Device
from tests.swarm.building import reply


def sign_one(build, device):
    card = device.call("GET", f"projects/{build.project.slug}/card/")
    device.hand_in(build.project.slug, card, reply({"plan.json": {"name": "Unsaid"}}), "Small 1")
    verdicts.inspect_all()
    return json.loads(Entry.objects.filter(kind="answer.signed").latest("number").body.text)


def test_an_honest_site_passes_after_a_revocation_and_shows_no_text(ann, build, device):
    sign_one(build, device)
    revoke_key(ann, device.key.id)
    content = export(build.project, ann)
    assert audit(content).findings == audit_stored().findings == []
    assert "signatures" in audit(content).chains[0].replayed
    assert b"Unsaid" not in content and b"Laptop" not in content + export(None)


def test_each_change_to_what_is_stored_is_named(build, device):
    sign_one(build, device)
    changes = [
        (Answer, {"text": "Other words"}, "answer.changed"),
        (Answer, {"model": "Large 2"}, "answer.changed"),
        (Card, {"text": "Another card"}, "answer.changed"),
        (Signature, {"value": bytes(3373)}, "signature.forged"),
        (Signature, {"digest": "0"}, "signature.missing"),
        (Key, {"public": PrivateKey.generate().public.raw}, "signature.forged"),
        (Key, {"user": User.objects.create(username="bob")}, "key.differs"),
    ]
    for model, change, code in changes:
        with transaction.atomic():
            with across_projects():
                model.objects.update(**change)
            assert codes(audit_stored()) == {code}
            transaction.set_rollback(True)


@pytest.mark.parametrize(
    ("is_submitted", "change", "found"),
    [
        (True, {}, {"signature.twice"}),
        (False, {}, {"signature.twice", "signature.misplaced"}),
        (True, {"text": "0" * 64}, {"signature.twice", "signature.forged"}),
        (True, {"signature": "0" * 64}, {"signature.missing"}),
    ],
)
def test_the_site_cannot_record_words_that_were_not_signed(ann, build, device, is_submitted, change, found):
    facts = sign_one(build, device) | change | {"actor": ann}
    if is_submitted:
        note(build.project, "answer.submitted", actor=ann, model="Small 1", role="scout")
    note(build.project, "answer.signed", **facts)
    assert codes(audit_stored()) == found


def test_a_key_cannot_pass_to_another_account_in_the_chain(ann, device):
    append_to_site("key.registered", {"actor": ann.pk + 1, "key": device.key.id})
    append_to_site("key.revoked", {"actor": ann.pk, "key": "0" * 64})
    assert codes(audit_stored()) == {"key.twice", "key.unknown"}


def test_every_signature_is_verified_a_page_at_a_time(ann, build, device, monkeypatch):
    monkeypatch.setattr(exports, "MOST_ROWS", 1)
    first, _last = sign_one(build, device), sign_one(build, device)
    with across_projects():
        Signature.objects.filter(digest=first["signature"]).update(value=bytes(3373))
    content = export(build.project, ann)
    pages = [each["rows"] for each in records_in(content) if each.get("name") == "signatures"]
    assert list(map(len, pages)) == [1, 1] and codes(audit(content)) == {"signature.forged"}


def test_an_answer_signed_after_its_key_was_revoked_is_named(ann, build, device, monkeypatch):
    monkeypatch.setattr(replays, "CLOCKS_MAY_DIFFER", timedelta(0))
    sign_one(build, device)
    revoke_key(ann, device.key.id)
    when = Key.objects.get().revoked
    Key.objects.update(revoked=None)
    sign_one(build, device)
    late = [("signature.revoked", Entry.objects.filter(kind="answer.signed").latest("number").number)]
    hiding = export(build.project, ann)
    Key.objects.update(revoked=when)
    for report in (audit(export(build.project, ann)), audit_stored(), audit(export(None), since=hiding)):
        assert [(each.code, each.number) for each in report.findings] == late


@pytest.mark.parametrize("kind", ["verdict.sealed", works.COMMITTED, works.MERGED])
def test_a_verdict_or_a_receipt_by_a_revoked_key_is_named_unless_two_clocks_could_explain_it(kind):
    site, project, now, body = Keys(), Signatures(), timezone.now(), {"actor": 1, "key": "k"}
    story = {0: (site, "key.registered"), 1: (site, "key.revoked"), 2: (project, kind), 9: (project, kind)}
    for number, (replay, said) in story.items():
        assert said in replay.kinds
        assert not list(replay.fold(entries.Entry(entries.SITE, number, said, now + timedelta(seconds=number), body)))
    assert [(each.code, each.number) for each in project.cross(site)] == [("signature.revoked", 9)]


def test_the_audit_reports_the_share_that_is_signed(ann, build, device):
    sign_one(build, device)
    build.paste({"plan.json": {}})
    (chain,) = audit(export(build.project, ann)).chains
    assert "Answers: 2. Signed by their authors: 1. Verified here: 1." in chain.notes


def test_a_signature_by_a_key_that_the_sites_chain_never_registered_is_named(build, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr("apps.identity.devices.append_to_site", lambda *_entry: None)
        device = Device(build.owner)
    sign_one(build, device)
    # A revoked key is not in the live state, so only its signature can give it away.
    Key.objects.update(revoked=timezone.now())
    assert codes(audit_stored()) == {"signature.stranger"}
