import hmac
import json
from base64 import b64decode, b64encode
from urllib.parse import urlencode

import pytest
from django.test import Client

from apps.formats.app import App
from apps.formats.capabilities.outside import SIGNERS
from apps.gate.stages import check_format
from apps.hives import rations
from apps.hives.models import Hive, InboxItem
from apps.hives.programs import compiled
from apps.hives.quotas import Quotas
from apps.outside.signatures import Unsigned, verify
from apps.projects.models import Project
from tests.capabilities.outside.connected import SECRET, Connected, edited, files_of
from tests.capabilities.outside.mock import as_stripe_signs

slow = pytest.mark.slow

_STANDARD = {
    "id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
    "timestamp": "1614265330",
    "signature": "v1,old v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
}
_STRIPE = "t=1700000000,v1=old,v1=8c858152a51f1352061a961021beabe7221f818a8537a863822ced80875f37ec,v0=x"
_GITHUB = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
_SHOPIFY = b64encode(bytes.fromhex(_GITHUB[7:])).decode()
# GitHub's and Standard Webhooks' published examples, and a header from Stripe's library. Shopify's MAC is GitHub's.
KNOWN = [
    ("github", "It's a Secret to Everybody", {"X-Hub-Signature-256": _GITHUB}, b"Hello, World!", 0),
    ("shopify", "It's a Secret to Everybody", {"X-Shopify-Hmac-SHA256": _SHOPIFY}, b"Hello, World!", 0),
    ("stripe", "whsec_abcdefgh12345678", {"Stripe-Signature": _STRIPE}, b'{"id":"evt_1"}', 1700000000),
    *(
        ("standard", SECRET, {f"{brand}-{k}": v for k, v in _STANDARD.items()}, b'{"test": 2432232314}', 1614265330)
        for brand in ("webhook", "svix")
    ),
]


@pytest.mark.parametrize(("signer", "secret", "headers", "body", "time"), KNOWN)
def test_each_scheme_takes_its_senders_signature_and_nothing_near_it(signer, secret, headers, body, time):
    assert verify(signer, secret, headers, body, time + 300) == (_STANDARD["id"] if signer == "standard" else "")
    wrong = [(secret, headers, body + b" ", time), (secret[:-1] + "x", headers, body, time), (secret, {}, body, time)]
    wrong += [
        (secret, headers | {name: text.replace("1", "é")}, body, time) for name, text in headers.items() if "1" in text
    ]
    wrong += [(secret, headers, body, time + off) for off in (-301, 301) if time]
    for each in wrong:
        with pytest.raises(Unsigned):
            verify(signer, *each)


class Hooked(Connected):
    def __init__(self, clock, signer="stripe", slug="notes"):
        super().__init__(files_of(signer=signer), slug)
        self.clock, self.signer = clock, signer
        self.enter(SECRET, "webhook")

    def signed(self, body, secret):
        seconds, mac = self.clock.ms // 1000, hmac.digest(secret.encode(), body, "sha256")
        if self.signer == "standard":
            name = f"msg_{len(body)}"
            mac = hmac.digest(b64decode(secret[6:]), f"{name}.{seconds}.".encode() + body, "sha256")
            return {
                "Webhook-Id": name,
                "Webhook-Timestamp": str(seconds),
                "Webhook-Signature": f"v1,{b64encode(mac).decode()}",
            }
        return {
            "stripe": as_stripe_signs(secret, body, seconds),
            "github": {"X-Hub-Signature-256": f"sha256={mac.hex()}", "X-GitHub-Delivery": str(seconds)},
            "shopify": {"X-Shopify-Hmac-Sha256": b64encode(mac).decode(), "X-Shopify-Webhook-Id": str(seconds)},
        }[self.signer]

    def deliver(self, body, secret=SECRET, name="news", kind="application/json"):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        sender = Client(enforce_csrf_checks=True)
        response = sender.post(f"/a/{self.slug}/hooks/{name}/", body, kind, headers=self.signed(body, secret))
        self.drain(2)
        return response.status_code


@pytest.fixture
def app(clock):
    return Hooked(clock)


@pytest.mark.parametrize("signer", [each if each == "stripe" else pytest.param(each, marks=slow) for each in SIGNERS])
def test_a_message_starts_its_dance_once_however_late_it_comes_again(clock, signer):
    app = Hooked(clock, signer)
    assert app.deliver({"text": "Forged"}, "whsec_" + "A" * 32) == 404
    assert "not signed with your secret" in app.shown
    assert app.deliver({"text": "Paid", "more": 1}) == 200
    clock.ms += 400 * 86_400_000
    with app.scope():
        InboxItem.objects.all().delete()
    assert [app.deliver({"text": "Paid", "more": 1}), app.deliver({"text": "Other"})] == [200, 200]
    assert app.texts == ["Paid", "Other"]
    assert "A message was taken" in app.shown


@slow
def test_stripes_event_is_known_by_its_id_and_each_app_hears_it(app, clock):
    other = Hooked(clock, slug="other")
    for each, pending in ((app, 2), (app, 1), (other, 1)):
        assert each.deliver({"id": "evt_1", "pending_webhooks": pending, "text": "Paid"}) == 200
    assert app.texts == other.texts == ["Paid"]


@slow
def test_githubs_form_is_read(clock):
    app, body = Hooked(clock, "github"), urlencode({"payload": '{"text": "a+b é"}'}).encode()
    assert (app.deliver(body, kind="application/x-www-form-urlencoded"), app.texts) == (200, ["a+b é"])


@slow
def test_a_signed_message_that_cannot_be_used_changes_nothing_and_the_owner_is_told(app):
    bodies = [b"", b"[" * 100_000, b" " * 2_000_001, {"text": "a" * 70_000}, {"text": 5}]
    assert ([app.deliver(each) for each in bodies], app.texts) == ([400, 400, 413, 413, 202], [])
    assert "did not have the shape" in app.shown


@slow
def test_a_message_refused_by_the_quota_is_taken_when_it_is_sent_again(app, clock, monkeypatch):
    monkeypatch.setattr(rations, "quotas", lambda: Quotas(webhooks_a_day=1))
    assert [app.deliver({"text": text}) for text in "aab"] == [200, 200, 429]
    clock.ms += 86_400_000
    assert (app.deliver({"text": "b"}), app.texts) == (200, ["a", "b"])


@slow
def test_nothing_is_heard_without_the_permission_a_secret_or_a_live_app(app, monkeypatch):
    news = {"text": "Paid"}
    assert app.do("NewsHoney", **news)
    assert app.deliver(news, name="api") == 404
    with monkeypatch.context() as patch, app.scope():
        patch.setitem(compiled(app.project.id, app.release.id).app.all("plan")["plan.json"], "permissions", ["http"])
        assert app.deliver(news) == 404
    Project.objects.update(is_taken_down=True)
    assert app.deliver(news) == 404
    Project.objects.update(is_taken_down=False)
    with app.scope():
        Hive.objects.update(kind=Hive.Kind.PREVIEW)
        app.kind = Hive.Kind.PREVIEW
        assert app.deliver(news) == 404
        Hive.objects.update(kind=Hive.Kind.LIVE)
        app.kind = Hive.Kind.LIVE
    app.client.post(app.url, {"connection": app.standing("webhook").id, "forget": ""})
    assert [app.deliver(news), app.deliver(news, secret=""), app.texts] == [404, 404, []]


@pytest.mark.parametrize(
    ("path", "fields", "said"),
    [
        ("plan.json", {"permissions": ["webhooks"]}, "http"),
        ("plan.json", {"permissions": ["http"]}, "webhooks"),
        ("plan.json", {"services": {"api": {"description": "To ask.", "host": "https://api.test/v1"}}}, "one name"),
        ("plan.json", {"services": {"api": {"description": "To ask.", "host": "a.test@b.test"}}}, "one name"),
        ("dances/HeardDance.dance.json", {"startedBy": "visitor"}, "anyone could forge it"),
        ("app.json", {"webhooks": {"news": "NoteHoney"}}, "No server Dance takes"),
    ],
)
def test_the_gate_names_what_is_wrong(path, fields, said):
    assert said in str(check_format(App.parse(edited(files_of(), path, **fields))))
