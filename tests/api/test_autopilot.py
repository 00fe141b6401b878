import pytest

from apps.autopilot.answering import answer_next_card
from apps.llm.addresses import Allowance
from apps.swarm import verdicts
from tests.llm.service import KEY, Says
from tests.swarm.building import ANSWERS, reply


@pytest.mark.slow
def test_autopilot_is_set_up_and_answers_and_never_gives_its_key_back(
    transactional_db, ann, service, settings, tmp_path
):
    settings.MODEL_HOSTS, settings.VAULT_FILE = Allowance.parse(service.host), tmp_path / "vault.key"
    chosen = {"service": "openai", "address": service.url, "key": KEY, "default_model": "small", "default_in": 1.5}
    chosen |= {"token_budget": 500_000, "money_budget": "5.00", "answer_tokens": 16_000}
    assert ann.get("{}autopilot/", 204) is None
    said = [ann.call("PUT", "{}autopilot/", chosen, 400), ann.call("PUT", "{}autopilot/", chosen | {"default_out": 2})]
    assert list(said[0]["fields"]) == ["default_model"] and said[1]["has_key"]

    ann.post("{}autopilot/pause/", reason="Not yet")
    assert not ann.get("{}autopilot/")["is_on"]
    ann.post("{}autopilot/resume/")
    service.script.append(Says(reply(ANSWERS["scout"])))
    answer_next_card(ann.project)
    verdicts.inspect_all()
    (call,), (cell,), status = (
        ann.rows("{}autopilot/calls/"),
        ann.rows("{}autopilot/spending/"),
        ann.get("{}autopilot/"),
    )
    assert call["verdict"] == "accepted" and call["cost"] == cell["cost"] == status["spent"]["cost"] != "0.000000"
    assert KEY not in str([*said, call, status, ann.get("{}decisions/"), ann.get("{}feed/")])
    ann.post("{}autopilot/remove/")
    assert ann.get("{}autopilot/", 204) is None
