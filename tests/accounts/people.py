"""What people do on the account pages."""

import base64
import hmac
import re
import time

from allauth.account.models import EmailAddress
from django.contrib.auth import get_user

from apps.accounts.models import User

PASSWORD = "a long passphrase"
MAIL = {"WAGGLE_EMAIL_URL": "smtp://127.0.0.1", "WAGGLE_EMAIL_FROM": "Waggle <waggle@example.org>"}


def person(name="ann", address=None):
    made = User.objects.create_user(name, address, PASSWORD)
    if address:
        EmailAddress.objects.create(user=made, email=address, verified=True, primary=True)
    return made


def sign_up(client, name="ann", address="ann@example.org", **more):
    return client.post("/accounts/signup/", {"username": name, "email": address, "password1": PASSWORD} | more)


def sign_in(client, name="ann", password=PASSWORD, **more):
    return client.post("/accounts/login/", {"login": name, "password": password} | more)


def who(client):
    return get_user(client).username or None


def code_in(text):
    return re.search(r"(?m)^[A-Z0-9-]{6,}(?=\r?$)", text)[0]


def enter_code(client, message):
    return client.post("/accounts/confirm-email/", {"code": code_in(message.body)})


def app_code(secret):
    """What an authenticator app shows now, by RFC 6238."""
    digest = hmac.digest(base64.b32decode(secret), (int(time.time()) // 30).to_bytes(8), "sha1")
    return f"{(int.from_bytes(digest[digest[-1] & 15 :][:4]) & 0x7FFFFFFF) % 10**6:06}"


def set_up_app(client):
    secret = client.get("/accounts/2fa/totp/activate/").context["form"].secret
    assert client.post("/accounts/2fa/totp/activate/", {"code": app_code(secret)}).status_code == 302
    return secret
