import pytest

from apps.governance.models import Decision
from apps.governance.telling import sentence_of


@pytest.mark.parametrize(
    ("kind", "facts", "said"),
    [
        ("beacon.set", {"on": True}, "Turned the drand beacon on"),
        ("beacon.set", {"on": False}, "Turned the drand beacon off"),
        ("result.arbitrated", {"accepted": True}, "Accepted “100% Bee” where the guards could not"),
        ("result.arbitrated", {"accepted": False}, "Sent “100% Bee” back where the guards could not decide"),
        ("guarding.set", {"terms": [1000, 3]}, "Set the guards' bound to 1 in 1000, and their least number to 3"),
        ("split.approved", {"feature": ""}, "Approved a split"),
        ("split.refused", {"feature": "2.1"}, "Sent a split back: feature 2.1"),
    ],
)
def test_a_decision_says_which_way_it_went(kind, facts, said):
    assert sentence_of(Decision(kind=kind, subject="100% Bee", facts=facts)) == said
