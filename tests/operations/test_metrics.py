import pytest
from django.db import OperationalError
from prometheus_client.parser import text_string_to_metric_families

from apps.accounts.owner import site_owner
from apps.projects.scope import in_projects
from apps.review.models import Inspection
from apps.swarm.founding import start_project

pytestmark = pytest.mark.django_db
TOKEN = "0123456789abcdef"


def scrape(client, token=TOKEN):
    return client.get("/metrics", headers={"Authorization": f"Bearer {token}"})


def figures(response):
    families = text_string_to_metric_families(response.text)
    return {sample.name: sample.value for family in families for sample in family.samples}


def test_metrics_are_closed_without_the_token(client, settings):
    assert {scrape(client, token).status_code for token in ("", TOKEN)} == {404}
    settings.METRICS_TOKEN = TOKEN
    client.force_login(site_owner())
    assert {scrape(client, token).status_code for token in ("", TOKEN[:-1], "é" * 16)} == {404}
    assert scrape(client).status_code == 200


def test_metrics_count_what_waits(client, settings):
    settings.METRICS_TOKEN = TOKEN
    project = start_project(goal="A list of chores for my flat", by=site_owner())
    with in_projects(project.id):
        for results in (None, None, []):
            Inspection.objects.create(project=project, jobs=[], results=results)
    expected = {"waggle_projects": 1, "waggle_gate_queue": 2, "waggle_inbox_backlog": 0, "waggle_database_up": 1}
    assert figures(scrape(client)).items() >= expected.items()


def test_metrics_outlive_the_database(client, settings, monkeypatch):
    def fail():
        raise OperationalError

    settings.METRICS_TOKEN = TOKEN
    monkeypatch.setattr("apps.operations.metrics._counts", fail)
    found = figures(scrape(client))
    assert (found["waggle_database_up"], "waggle_open_sockets" in found, "waggle_projects" in found) == (0, True, False)
