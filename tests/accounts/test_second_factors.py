import hashlib
import json

import pytest
from allauth.mfa.models import Authenticator
from cryptography.hazmat.primitives.asymmetric import ec
from django.core.cache import cache
from django.test import Client
from fido2.cose import ES256
from fido2.utils import websafe_encode
from fido2.webauthn import AttestationObject, AttestedCredentialData, AuthenticatorData, CollectedClientData

from apps.accounts.owner import sign_in_token
from tests.accounts.people import app_code, person, set_up_app, sign_in, who

pytestmark = pytest.mark.django_db

SECOND_STEP = "/accounts/2fa/authenticate/"


@pytest.fixture
def secret(client):
    person()
    sign_in(client)
    made = set_up_app(client)
    cache.clear()
    return made


def after_password_and(code):
    sign_in(tab := Client())
    tab.post(SECOND_STEP, {"code": code})
    return who(tab)


def test_a_password_then_needs_a_code_which_works_once_and_goes_on(secret):
    assert sign_in(tab := Client(), next="/create/").url == SECOND_STEP
    assert "passkey" not in tab.post(SECOND_STEP, {"code": "wrong"}).text
    assert who(tab) is None
    assert tab.post(SECOND_STEP, {"code": (code := app_code(secret))}).url == "/create/"
    assert (who(tab), after_password_and(code)) == ("ann", None)


def test_a_recovery_code_works_once(client, secret):
    code = client.get("/accounts/2fa/recovery-codes/").context["unused_codes"][0]
    assert [after_password_and(code), after_password_and(code)] == ["ann", None]


def test_guessing_is_stopped_whatever_address_a_header_claims(secret):
    for number in range(60):
        sign_in(Client(headers={"X-Forwarded-For": f"192.0.2.{number}"}), f"someone{number}")
    assert "Too many failed" in sign_in(Client(headers={"X-Forwarded-For": "192.0.2.99"})).text
    assert sign_in(Client(REMOTE_ADDR="192.0.2.99")).url == SECOND_STEP


def test_the_database_alone_yields_no_codes(secret, settings, caplog):
    assert secret not in str(list(Authenticator.objects.values()))
    settings.SECRET_KEY = "0" * 64
    assert after_password_and(app_code(secret)) is None
    assert "sealed with another secret key" in caplog.text


@pytest.mark.parametrize("signed_in_as", [None, "bob"])
def test_the_owners_link_still_asks_for_the_second_factor(client, signed_in_as):
    client.get(f"/accounts/owner/{sign_in_token()}/")
    secret, tab = set_up_app(client), Client()
    cache.clear()
    if signed_in_as:
        tab.force_login(person(signed_in_as))
    assert tab.get(f"/accounts/owner/{sign_in_token()}/").url == SECOND_STEP
    assert who(tab) is None
    tab.post(SECOND_STEP, {"code": app_code(secret)})
    assert who(tab) == "owner"


@pytest.mark.parametrize(
    ("host", "secure", "offered"),
    [("localhost:8000", False, True), ("testserver", True, True), ("testserver", False, False), ("[::1]", True, False)],
)
def test_passkeys_are_offered_only_where_browsers_allow_them(client, host, secure, offered):
    page = client.get("/accounts/login/", headers={"Host": host}, secure=secure)
    assert ("Sign in with a passkey" in page.text) == offered


@pytest.mark.parametrize(
    "credential", ["", "{", "[" * 3000, "7", "7" * 5000, '{"response": {"userHandle": "\\u0000"}}'], ids=range(6)
)
def test_a_made_up_passkey_signs_nobody_in(client, credential):
    assert client.post("/accounts/2fa/webauthn/login/", {"credential": credential}).url == "/accounts/login/"
    assert who(client) is None


def test_a_classroom_at_one_address_can_all_try_their_passkeys(client):
    answers = [client.post("/accounts/2fa/webauthn/login/", {"credential": "7"}) for _pupil in range(30)]
    assert {each.status_code for each in answers} == {302}


def new_passkey(challenge):
    """What a browser at https://testserver sends."""
    key = ES256.from_cryptography_key(ec.generate_private_key(ec.SECP256R1()).public_key())
    made = AttestedCredentialData.create(bytes(16), b"key", key)
    flags = AuthenticatorData.FLAG.UP | AuthenticatorData.FLAG.AT
    data = AuthenticatorData.create(hashlib.sha256(b"testserver").digest(), flags, 0, made)
    response = {
        "clientDataJSON": websafe_encode(
            CollectedClientData.create("webauthn.create", challenge, "https://testserver")
        ),
        "attestationObject": websafe_encode(AttestationObject.create("none", data, {})),
    }
    return {"type": "public-key", "id": "a2V5", "rawId": "a2V5", "response": response}


@pytest.mark.parametrize(
    ("extra", "kept"), [("usb", 1), ("\0", 0), ("\ud800", 0), (float("nan"), 0), ("x" * 100_000, 0)], ids=range(5)
)
def test_a_passkey_is_kept_only_if_either_database_could_hold_it(client, extra, kept):
    person()
    sign_in(client)
    options = client.get("/accounts/2fa/webauthn/add/").context["js_data"]["creation_options"]
    credential = new_passkey(options["publicKey"]["challenge"]) | {"extra": extra}
    client.post("/accounts/2fa/webauthn/add/", {"credential": json.dumps(credential)})
    assert Authenticator.objects.filter(type="webauthn").count() == kept
