"""From the app's link to a mail server on loopback, and back by the link in the email."""

import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from apps.hives.models import Hive
from apps.hives.releases import start_hive
from apps.projects.changes import changing
from apps.projects.models import Project
from tests.accounts.outside import MailServer
from tests.accounts.people import MAIL, PASSWORD, person
from tests.apps import SAMPLES
from tests.browser.test_accounts import phone, see
from tests.hives.previewed import inside
from tests.server import Server, eventually

__all__ = ["phone"]

pytestmark = pytest.mark.slow


def add_ann_and_a_preview():
    project = Project.objects.get()
    with changing(project):
        start_hive(Hive.objects.get().release, Hive.Kind.PREVIEW)
    return person("ann", "ann@example.org").pk


def tries_the_preview(owner, site):
    owner.goto(site.url + reverse("preview", args=["news"]))
    app = owner.frame_locator("#app")
    app.get_by_role("link", name="Get email from this app").click()
    expect(app.get_by_text("Email is on.")).to_be_visible()
    app.get_by_role("button", name="Follow").click()
    expect(app.get_by_text("Email, which a preview never sends: Welcome")).to_be_visible()


def test_a_visitor_signs_in_agrees_is_emailed_and_unsubscribes(tmp_path, phone, window):
    with MailServer() as mail, Server(tmp_path, **MAIL | {"WAGGLE_EMAIL_URL": f"smtp://127.0.0.1:{mail.port}"}) as site:
        site.start().publish(SAMPLES / "newsletter", "news")
        inside(site, add_ann_and_a_preview)
        phone.goto(f"{site.url}/a/news/")
        app = phone.frame_locator("#app")
        app.get_by_role("link", name="Get email from this app").click()
        phone.locator("[name=login]").fill("ann")
        phone.locator("[name=password]").fill(PASSWORD)
        phone.keyboard.press("Enter")
        see(phone, "Email from this app")
        phone.get_by_role("button", name="Allow its email").click()
        expect(app.get_by_text("Email is on.")).to_be_visible()
        app.get_by_role("button", name="Follow").click()
        message = eventually(lambda: next((each for each in mail.messages if each["Subject"] == "Welcome"), None))
        assert message["To"] == "ann@example.org"
        phone.goto(f"{site.url}/accounts/app-email/")
        see(phone, "Email from apps")
        signed_out = window(re.search(r"Unsubscribe: (\S+)", message.get_content())[1], viewport=phone.viewport_size)
        see(signed_out, "Unsubscribe")
        signed_out.get_by_role("button", name="Stop its email").click()
        see(signed_out, "You are unsubscribed")
        phone.goto(f"{site.url}/a/news/")
        expect(app.get_by_role("link", name="Get email from this app")).to_be_visible()
        tries_the_preview(window(site.sign_in_link), site)
        assert [each["To"] for each in mail.messages if each["Subject"] == "Welcome"] == ["ann@example.org"]
        assert "Traceback" not in site.log.read_text()
