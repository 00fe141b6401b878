import pytest
from click.testing import CliRunner

from apps.autopilot import calls
from apps.autopilot.models import Autopilot
from apps.cli import keys
from apps.projects import vault
from apps.registry.models import Body
from tests.llm.service import KEY


def test_a_key_is_in_no_page_row_or_registry_entry(grounded):
    refused = grounded.save(token_budget="lots")
    grounded.save()
    stored = [str(vars(grounded.pilot)), *Body.objects.values_list("text", flat=True)]
    assert not any(KEY in each for each in [refused.text, grounded.client.get(grounded.url).text, *stored])
    assert vault.unseal(grounded.pilot) == KEY


def test_a_key_is_kept_for_its_own_address_and_no_other(grounded):
    grounded.save()
    grounded.save(key="", default_model="large")
    assert vault.unseal(grounded.pilot) == KEY
    moved = grounded.pilot
    moved.address += "/other"
    assert vault.unseal(moved) is None
    grounded.save(key="", address=moved.address)
    assert calls.begin(grounded.project).question.key == ""


def test_rotation_keeps_the_key_and_retires_the_vault_key(grounded, settings, monkeypatch):
    monkeypatch.setattr(keys, "set_up", lambda _data: None)
    grounded.save()
    before = grounded.pilot
    assert "Keys encrypted again: 1." in CliRunner().invoke(keys.rotate_keys).output
    assert (vault.unseal(grounded.pilot), vault.unseal(before)) == (KEY, None)
    assert settings.VAULT_FILE.stat().st_mode & 0o077 == 0


def test_an_interrupted_rotation_loses_nothing(grounded, monkeypatch):
    grounded.save()
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr(vault, "seal", None)
        vault.rotate()
    assert vault.unseal(grounded.pilot) == KEY
    assert vault.rotate() == (1, 0)


def test_vault_keys_from_the_environment_rotate_too(grounded, settings):
    old, new = "a" * 64, "b" * 64
    settings.VAULT_KEYS = [old]
    grounded.save()
    settings.VAULT_KEYS = [new, old]
    vault.rotate()
    settings.VAULT_KEYS = [new]
    assert vault.unseal(grounded.pilot) == KEY and not settings.VAULT_FILE.exists()


def test_a_lost_vault_key_asks_for_the_key_again(grounded, settings):
    grounded.save()
    settings.VAULT_FILE.write_text("damaged")
    assert calls.begin(grounded.project) is None and "enter your key again" in grounded.shown
    assert "vault.key file is damaged" in grounded.save().text
    assert vault.rotate() == (0, 1)
    grounded.save()
    assert calls.begin(grounded.project).question.key == KEY


def test_turning_it_off_forgets_the_key(grounded):
    grounded.save()
    grounded.switch("remove")
    assert grounded.rows(Autopilot) == []
