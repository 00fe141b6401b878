"""A hosted checkout, from the owner's keys to a paid ticket. The payment service is a mock on loopback."""

import json
import time
from urllib.parse import parse_qs
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from playwright.sync_api import expect

from tests.apps import sample
from tests.capabilities.outside.mock import Mock, as_stripe_signs, says

KEY, SECRET = "sk_test_0123456789", "whsec_9876543210"


class Payments(Mock):
    def __init__(self):
        super().__init__()
        self.url, self.usual, self.webhook, self.order = f"http://127.0.0.1:{self.server_port}", self._answer, None, {}

    def _answer(self, request):
        if request.target == "/v1/checkout/sessions":
            if request.headers["Authorization"] != f"Bearer {KEY}":
                return says({"error": "Wrong key"}, 401)
            self.order = {name: value for name, [value] in parse_qs(request.body.decode()).items()}
            return says({"id": "cs_9", "url": f"{self.url}/c/cs_9", "customer": None})
        if request.method == "GET":
            amount = self.order["line_items[0][price_data][unit_amount]"]
            return says(f"<form method=post><button>Pay {amount}</button></form>".encode(), Content_Type="text/html")
        session = {"id": "cs_9", "payment_status": "paid"}
        body = json.dumps({"id": "evt_9", "type": "checkout.session.completed", "data": {"object": session}}).encode()
        headers = as_stripe_signs(SECRET, body, int(time.time())) | {"Content-Type": "application/json"}
        build_opener(ProxyHandler({})).open(Request(self.webhook, body, headers)).close()
        return says(b"", 303, Location=self.order["success_url"])


@pytest.fixture
def payments():
    with Payments() as running:
        yield running


@pytest.mark.slow
def test_a_ticket_is_ordered_paid_for_outside_and_marked_by_the_webhook(own_server, window, payments):
    files = sample("checkout")
    own_server.environment["WAGGLE_SERVICE_HOSTS"] = payments.url.removeprefix("http://")
    slug = own_server.publish(files | {"plan.json": files["plan.json"].replace("pay.example", payments.url)})
    owner = window(own_server.start().sign_in_link, viewport={"width": 390, "height": 844})
    owner.goto(f"{own_server.url}/beekeeping/projects/project/")
    owner.get_by_role("link", name="Concert tickets").click()
    owner.get_by_role("link", name="Enter the keys").click()

    def enter(label, key):
        owner.get_by_label(label).fill(key)
        with owner.expect_navigation():
            owner.get_by_label(label).press("Enter")
        expect(owner.get_by_text("The key is saved.")).to_be_visible()

    enter("Your key for", "sk_test_mistyped")
    enter("signing secret", SECRET)
    payments.webhook = owner.get_by_label("Add a webhook").input_value()

    buyer = window(f"{own_server.url}/a/{slug}/")
    app = buyer.frame_locator("#app")
    app.get_by_label("Name on the ticket").fill("Ann")
    app.get_by_role("button", name="Order").click()
    expect(app.get_by_text("Payments are not working just now.")).to_be_visible()
    owner.reload()
    expect(owner.get_by_text("answered with the status 401")).to_be_visible()
    enter("Your key for", KEY)

    app.get_by_label("Name on the ticket").fill("Ann")
    app.get_by_role("button", name="Order").click()
    app.get_by_role("link", name="Pay now").click()
    expect(buyer.get_by_role("dialog")).to_contain_text(f"{payments.url}/c/cs_9")
    assert [each.method for each in payments.requests] == ["POST", "POST"]
    with buyer.context.expect_page() as opened:
        buyer.get_by_role("link", name="Open the link").click()
    opened.value.get_by_role("button", name="Pay 1200").click()
    for page in (opened.value, buyer):
        expect(page.frame_locator("#app").get_by_role("listitem")).to_contain_text("Paid")

    owner.reload()
    expect(owner.get_by_text("A message was taken.")).to_be_visible()
    seen = owner.content() + own_server.log.read_text()
    assert [each for each in (KEY, SECRET, "Traceback") if each in seen] == []
