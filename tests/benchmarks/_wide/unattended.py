"""Work that goes on with nobody watching: guards, Autopilot and email."""

from functools import partial

from django.conf import settings
from django.test import override_settings

from apps.autopilot.answering import answer_next_card
from apps.guards import sweeping
from apps.llm.addresses import Allowance
from apps.swarm.verdicts import inspect_all
from tests.accounts.outside import MailServer
from tests.autopilot.conftest import Flight
from tests.benchmarks._wide.building import adders, answer_to
from tests.capabilities.test_email import Mailing
from tests.guards.panel import PROVEN, Bench
from tests.guards.test_api import Guard
from tests.llm.service import Says, Service
from tests.swarm.building import client_of, reply


def guards(clock, scale):
    bench, clock.size = Bench(None), f"{10 * scale} Bees"
    for number in range(10 * scale):
        bench.finish(name=f"Next{number}Bee")
        people = bench.someone(trap=True), bench.someone(record=PROVEN), bench.someone(record=PROVEN)
        guarding = [Guard(clock.time("Take a guard's seat", "service", partial(bench.take, who))) for who in people]
        for guard in guarding:
            clock.time("Seal a verdict", "API", guard.commit)
        for guard in guarding:
            clock.time("Reveal a verdict", "API", guard.reveal)
        clock.time("Sweep the verdicts", "task", sweeping.sweep)
        assert bench.result.standing == "verified", bench.result.standing
    slug = bench.project.slug
    clock.read("A project's guards", client_of("ann"), f"/p/{slug}/guards/", f"/api/v1/projects/{slug}/guards/")


def autopilot(clock, scale):
    """The model service answers at once."""
    service, files, clock.size = clock.enter_context(Service()), adders(3 * scale), f"{3 * scale} Bees and Dances"
    clock.patch.setattr(settings, "MODEL_HOSTS", Allowance.parse(service.host))
    flight = Flight(service, goal="Sums")
    flight.save()
    while (code := flight.next) != "publish":
        if code == "approve":
            flight.press(act="approve")
            continue
        card = flight.card
        service.script.append(Says(reply(answer_to(flight, card, files))))
        if card.role == "builder":
            clock.time("Autopilot answers a Builder's card", "task", lambda: answer_next_card(flight.project))
        else:
            answer_next_card(flight.project)
        assert not service.script
        inspect_all()
    calls = f"/api/v1/projects/{flight.project.slug}/autopilot/calls/"
    clock.read("Autopilot's calls", flight.client, flight.url, calls)


def email(clock, scale):
    server, count, clock.size = clock.enter_context(MailServer()), 10 * scale, f"{10 * scale} people"
    sender = {"EMAIL_BACKEND": "django.core.mail.backends.smtp.EmailBackend", "DEFAULT_FROM_EMAIL": "a@example.org"}
    clock.enter_context(override_settings(EMAIL_HOST="127.0.0.1", EMAIL_PORT=server.port, HAS_MAIL=True, **sender))
    app = Mailing(server, clock.name)
    for number in range(count):
        app.join(f"{clock.name}-{number}")
    app.ask()
    assert len(clock.time("Email everyone", "task", lambda: app.run(count + 50))) == count
