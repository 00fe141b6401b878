"""Every account page in a real browser, under the real CSP, with a virtual authenticator for passkeys."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.accounts.outside import GitHub, MailServer
from tests.accounts.people import MAIL, PASSWORD, app_code, code_in
from tests.server import Server

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with MailServer() as mail, GitHub() as github:
        environment = MAIL | {"WAGGLE_EMAIL_URL": f"smtp://127.0.0.1:{mail.port}", "no_proxy": "127.0.0.1"}
        environment |= {"WAGGLE_GITHUB_ID": "waggle", "WAGGLE_GITHUB_SECRET": "hush", "WAGGLE_GITHUB_URL": github.url}
        with Server(tmp_path_factory.mktemp("accounts"), **environment) as server:
            server.start()
            server.mail, server.named = mail.messages, f"http://localhost:{server.port}"
            yield server
            assert "Traceback" not in server.log.read_text()


@pytest.fixture
def phone(window):
    page, refused = window(viewport={"width": 390, "height": 800}), []
    page.on("console", lambda line: "Content Security Policy" in line.text and refused.append(line.text))
    yield page
    assert refused == []


def see(page, heading):
    """The page has this heading, fits a phone, and has no serious fault."""
    expect(page.get_by_role("heading", name=heading, level=1)).to_be_visible()
    page.wait_for_load_state()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), heading
    faults = Axe().run(page).response["violations"]
    assert [(fault["id"], fault["nodes"]) for fault in faults if fault["impact"] in {"serious", "critical"}] == []


def press(page, name, role="button"):
    page.get_by_role("main").get_by_role(role, name=name, exact=True).click()


def fill(page, **fields):
    """Fills the fields with these names, and presses Enter in the last."""
    for name, value in fields.items():
        (field := page.locator(f"main [name={name}]")).fill(value)
    with page.expect_navigation():
        field.press("Enter")


def sign_up(page, site, name):
    page.goto(f"{site.named}/accounts/")
    press(page, "Make an account", "link")
    see(page, "Sign up")
    fill(page, username=name, email=f"{name}@example.org", password1=PASSWORD)
    see(page, "Verification Code")
    fill(page, code=code_in(site.mail[-1].get_content()))
    see(page, name)


def sign_out_and_ask_for(page, site, path):
    page.goto(f"{site.named}/accounts/")
    with page.expect_navigation():
        press(page, "Sign out")
    page.goto(site.named + path)


def test_a_passkey_is_a_second_step_and_a_way_in_by_itself(site, phone):
    devtools = phone.context.new_cdp_session(phone)
    devtools.send("WebAuthn.enable")
    abilities = {"hasResidentKey": True, "hasUserVerification": True, "isUserVerified": True}
    options = {"protocol": "ctap2", "transport": "internal"} | abilities
    device = devtools.send("WebAuthn.addVirtualAuthenticator", {"options": options})
    sign_up(phone, site, "ann")
    press(phone, "Set it up", "link")
    see(phone, "Two-step sign-in")
    press(phone, "Add a passkey", "link")
    see(phone, "Add a passkey")
    fill(phone, name="<b>Phone")
    see(phone, "Recovery codes")

    sign_out_and_ask_for(phone, site, "/accounts/tokens/")
    see(phone, "Sign in")
    press(phone, "Sign in with a passkey")
    see(phone, "API tokens")

    sign_out_and_ask_for(phone, site, "/accounts/2fa/webauthn/")
    fill(phone, login="ann@example.org", password=PASSWORD)
    see(phone, "One more step")
    press(phone, "Use your passkey")
    see(phone, "Passkeys")
    expect(phone.get_by_role("heading", name="<b>Phone")).to_be_visible()

    phone.goto(f"{site.named}/accounts/2fa/webauthn/reauthenticate/?next=/accounts/2fa/webauthn/")
    see(phone, "Confirm that it is you")
    press(phone, "Use your passkey")
    press(phone, "Rename", "link")
    see(phone, "Rename")
    fill(phone, name="Old phone")
    press(phone, "Remove", "link")
    see(phone, "Remove")
    press(phone, "Remove")
    expect(phone.get_by_text("You have no passkeys.")).to_be_visible()

    sign_out_and_ask_for(phone, site, "/accounts/")
    press(phone, "Sign in with a passkey")
    expect(phone.locator(".note.error:visible")).to_contain_text("This site did not accept that passkey")
    phone.wait_for_load_state()
    devtools.send("WebAuthn.clearCredentials", device)
    press(phone, "Sign in with a passkey")
    expect(phone.get_by_role("alert")).to_contain_text("No passkey was used")


def test_someone_makes_a_token_sets_up_an_app_and_resets_their_password(site, phone):
    sign_up(phone, site, "bob")
    press(phone, "API tokens", "link")
    press(phone, "Make a token", "link")
    see(phone, "Make a token")
    fill(phone, name="Backup script")
    see(phone, "Your new token")
    press(phone, "Done", "link")
    see(phone, "API tokens")
    for tab, heading in [("Email", "Email"), ("Password", "Change your password"), ("Two-step sign-in", "Two-step")]:
        press(phone, tab, "link")
        see(phone, heading)
    press(phone, "Set up an app", "link")
    see(phone, "authenticator app")
    fill(phone, code=app_code(phone.get_by_label("Authenticator secret").input_value()))
    recovery_code = phone.get_by_label("Unused codes").input_value().split()[0]

    sign_out_and_ask_for(phone, site, "/accounts/")
    press(phone, "Forgot your password?", "link")
    see(phone, "A forgotten password")
    fill(phone, email="bob@example.org")
    phone.goto(re.search(r"http\S+", site.mail[-1].get_content())[0])
    see(phone, "Choose a new password")
    fill(phone, password1="another passphrase", password2="another passphrase")
    phone.goto(f"{site.named}/accounts/tokens/")
    fill(phone, login="bob", password=PASSWORD)
    see(phone, "Sign in")
    fill(phone, password="another passphrase")
    fill(phone, code=recovery_code)
    expect(phone.get_by_text("No program can act as you.")).to_be_visible()


def test_someone_goes_to_github_and_comes_back_signed_in(site, phone):
    phone.goto(f"{site.named}/accounts/github/")
    press(phone, "Sign in with GitHub")
    see(phone, "Sign up")
    press(phone, "Sign up")
    see(phone, "GitHub")
    expect(phone.get_by_role("heading", name="octo")).to_be_visible()
