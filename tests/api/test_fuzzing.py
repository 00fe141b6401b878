"""Schemathesis sends every operation input that fits the schema and input that does not.

WAGGLE_FUZZ sets how many requests each gets, and makes them differ from run to run. No worker runs here, so Autopilot
calls nothing; its address is the mock's in every request all the same.
"""

import os
import re
from collections import Counter
from contextlib import contextmanager

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from apps.accounts.attempts import Limit
from apps.api import streaming
from apps.catalogue.listing import stock_all
from apps.hives.drain import drain
from apps.hives.inbox import post
from apps.llm.addresses import Allowance
from apps.projects.scope import in_projects
from apps.releases.history import live_hive
from apps.runtime.hive import Envelope
from tests.api.calling import Caller
from tests.councils.teaming import team_that_says
from tests.goals.growing import Tree
from tests.repositories.working import Shop
from tests.runtime.server import ANN
from tests.swarm.building import replanned

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")]

REQUESTS = int(os.environ.get("WAGGLE_FUZZ", 0))
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


@contextmanager
def _site():
    """Django in this process, and inside the test's transaction, which it would otherwise close after a request."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    try:
        yield schemathesis.openapi.from_wsgi("/api/v1/schema/", WSGIHandler())
    finally:
        for signal in (request_started, request_finished):
            signal.connect(close_old_connections)


def _real_values(owner, service):
    """Builds an app with two releases and something of every kind, and returns what names each."""
    owner.start(is_public=True).until("live").act("correct", words="Assume less")
    owner.until("live", scout=replanned("Nothing is assumed."))
    with in_projects(owner.project.id):
        post(hive := live_hive(), Envelope({"type": "TitleHoney", "payload": {"title": "Tea"}}, ANN, "tab:ann:1", 1))
        drain(hive.project_id, hive.id)
    pilot = {"service": "openai", "address": service.url, "default_model": "small", "answer_tokens": 1000}
    owner.call("PUT", "{}autopilot/", pilot | {"token_budget": 1000, "money_budget": 1})
    owner.post("{}report/", kind="other", text="Look at this")
    stock_all()
    council = owner.post("{}councils/", question="Merge or revise?")["id"]
    (record,) = owner.rows("{}collections/tasks/records/")
    owner.call(
        "PUT", f"{{}}collections/tasks/records/{record['place']}/", {"content": record["content"] | {"title": "T"}}
    )
    answer, (record,) = owner.rows("{}answers/")[0], owner.rows("{}collections/tasks/records/")
    return {
        **dict.fromkeys(("slug", "project", "confirm"), owner.slug),
        **dict.fromkeys(("example", "name"), "blank"),
        **dict.fromkeys(("number", "release"), 2),
        **{name: record[name] for name in ("place", "version", "content")},
        "collection": "tasks",
        "change": owner.rows("{}collections/tasks/changes/")[0]["id"],
        **dict.fromkeys(("bee", "item"), "CleanTitleBee"),
        "item_kind": "bee",
        "node": f"bee:{owner.slug}/CleanTitleBee",
        "answer": answer["id"],
        "card": answer["card"],
        "hash": owner.get("{}plan/")["hash"],
        "cell": owner.rows("{}cells/")[0]["id"],
        "switch": owner.rows("{}history/")[0]["id"],
        "run": owner.rows("{}runs/")[0]["id"],
        "report": owner.rows("operator/reports/")[0]["id"],
        "person": owner.joined_by("bob", "member").person.pk,
        "code": owner.post("{}invitations/")["code"],
        "invitation": owner.rows("{}invitations/")[0]["id"],
        "memory": owner.rows("{}memories/")[0]["id"],
        "preference": owner.post("me/preferences/", text="Show prices in euros")["id"],
        "team": team_that_says(str, owner.project, owner.person).id,
        "council": council,
        "turn": owner.rows(f"{{}}councils/{council}/turns/")[0]["id"],
        "work": owner.rows("{}commits/")[0]["number"],
        "page": 1,
        "after": 0,
    }


def _fuzz(operation, real, token, service):
    statuses = Counter()
    cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode])

    @hypothesis_settings(
        max_examples=REQUESTS or 6,
        derandomize=not REQUESTS,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(cases, st.randoms(use_true_random=False))
    def send(case, chance):
        for part, share in ((case.path_parameters, 0.9), (case.query, 0.5), (case.body, 0.7)):
            if isinstance(part, dict):
                part |= {name: real[name] for name in part if name in real and chance.random() < share}
        if case.method == "PUT" and case.path.endswith("/autopilot/"):
            case.body = (case.body if isinstance(case.body, dict) else {}) | {"address": service.url}
        case.headers.pop("Authorization", None)
        case.cookies.clear()
        for caller, headers in (("owner", {"Authorization": f"Bearer {token}"}), ("visitor", {})):
            # Each meets the same project, even after one that deletes it.
            with transaction.atomic():
                response = case.call(headers=headers)
                transaction.set_rollback(True)
            case.validate_response(response, checks=CHECKS)
            statuses[caller, response.status_code] += 1

    send()
    return statuses


def test_no_request_causes_a_server_error_or_leaves_the_schema(quick_gate, service, settings, tmp_path, monkeypatch):
    settings.MODEL_HOSTS, settings.VAULT_FILE = Allowance.parse(service.host), tmp_path / "vault.key"
    monkeypatch.setattr(streaming, "LIFE_SECONDS", 0)
    monkeypatch.setattr(Limit, "allows", lambda *_asked: True)
    owner = Caller("ann", runs_site=True)
    real = _real_values(owner, service)
    (library := Tree.launched([1], [2])).finish().press(act="publish_library")
    of_library = real | {"slug": library.project.slug, "at": "1"}
    (shop := Shop()).approved()
    of_repository = real | {"slug": shop.play().project.slug, "number": 1}

    def values_for(path):
        return (
            of_library if re.search("/(library|feature)/", path) else of_repository if "/repository/" in path else real
        )

    with _site() as site:
        found = {
            each.label: _fuzz(each, values_for(each.path), owner.token, service)
            for each in (result.ok() for result in site.get_all_operations())
        }
    totals = sum(found.values(), Counter())
    print(f"{totals.total()} requests to {len(found)} operations: {sorted(totals.items())}")
    unreached = [label for label, seen in found.items() if not {each for _who, each in seen} - {401, 404}]
    # These need a signed request, a guest, a seat, or someone who has earned in public. Their own tests reach them.
    beyond = [
        "GET me/device",
        "DELETE me/device",
        "POST me/device/projects",
        "POST me/guest/code",
        "DELETE seats/{token}",
        "GET contributors/{name}",
        # And this needs an upload.
        "GET projects/{slug}/collections/{collection}/records/{place}/files/{file_id}",
    ]
    assert set(unreached) == {each.replace(" ", " /api/v1/") + "/" for each in beyond}
    assert service.requests == []
