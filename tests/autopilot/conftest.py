import pytest
from django.utils import timezone

from apps.autopilot.answering import answer_next_card
from apps.autopilot.models import Autopilot, Call
from apps.llm.addresses import Allowance
from apps.projects.scope import in_projects
from apps.swarm import verdicts
from tests.llm.service import KEY
from tests.swarm.building import Build, gate_in_process


class Flight(Build):
    """A build whose owner uses Autopilot's pages."""

    def __init__(self, service, **options):
        super().__init__(**options)
        self.service, self.url = service, f"/beekeeping/projects/project/{self.project.id}/autopilot/"

    def save(self, **typed):
        usual = {"service": "openai", "address": self.service.url, "key": KEY, "default_model": "small"}
        limits = {"token_budget": 500_000, "money_budget": 5, "answer_tokens": 16_000}
        return self.client.post(self.url, usual | limits | typed)

    def switch(self, act):
        return self.client.post(self.url + "switch/", self.page(self.url).press_for(act=act))

    def fly(self, *script):
        """One turn for each step of the script, and one more, which must make no call."""
        self.service.script += script
        for _turn in range(len(script) + 1):
            answer_next_card(self.project)
            verdicts.inspect_all()
        assert self.service.script == []

    def alter(self, model, **fields):
        with in_projects(self.project.id):
            model.objects.update(**fields)

    def skip_the_wait(self):
        self.alter(Autopilot, due=timezone.now())

    @property
    def pilot(self):
        return self.rows(Autopilot)[0]

    @property
    def outcomes(self):
        return [call.outcome for call in self.rows(Call)]

    @property
    def shown(self):
        return self.page(self.url).text


@pytest.fixture
def grounded(db, service, settings, monkeypatch, tmp_path):
    """For tests that make no call, and so can run inside a transaction."""
    monkeypatch.setattr(verdicts, "run_gate", gate_in_process)
    settings.MODEL_HOSTS, settings.VAULT_FILE = Allowance.parse(service.host), tmp_path / "vault.key"
    return Flight(service)


@pytest.fixture
def flight(transactional_db, grounded):
    return grounded
