import pytest

from apps.client.allowing import is_allowed
from tests.api.calling import Caller


def allowed(build):
    return Caller("ann", build.project.slug).get("{}")["allowed_models"]


def test_by_default_a_private_card_goes_only_to_local_models_and_paid_keys(build):
    kinds = ("local", "paid", "subscription", "free")
    assert [kind for kind in kinds if is_allowed(allowed(build), kind, "any")] == ["local", "paid"]
    build.make_public()
    assert all(is_allowed(allowed(build), kind, "any") for kind in kinds)


def test_the_owner_narrows_them_by_kind_and_name(build):
    url = build.admin_url.replace("change/", "settings/")
    press = build.page(url).press_for(act="allow_models")
    del press["paid"]
    assert (
        build.client.post(url, press | {"free": "on", "names": " Llama-*\r\n\r\nqwen3:8b, llama-*"}).status_code == 302
    )
    chosen = allowed(build)
    assert chosen == {"kinds": ["local", "free"], "names": ["Llama-*", "qwen3:8b", "llama-*"]}
    assert is_allowed(chosen, "free", "LLAMA-4") and is_allowed(chosen, "local", "qwen3:8b")
    assert not is_allowed(chosen, "paid", "llama-4") and not is_allowed(chosen, "local", "qwen3:8b-cloud")


@pytest.mark.parametrize(("person", "status", "kinds"), [("ann", 200, []), ("bob", 404, ["local", "paid"])])
def test_only_the_owner_can_and_may_allow_none(build, person, status, kinds):
    build.add("bob")
    Caller(person, build.project.slug).post("{}acts/allow_models/", status)
    assert allowed(build)["kinds"] == kinds
