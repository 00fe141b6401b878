import pytest
from django.core.exceptions import ImproperlyConfigured

from config import environment


@pytest.mark.parametrize("listed", ["http://localhost:11434", "10.0.5.1/24", "localhost:99999", "*"])
def test_a_mistyped_list_is_explained(listed, monkeypatch):
    monkeypatch.setenv("WAGGLE_MODEL_HOSTS", listed)
    with pytest.raises(ImproperlyConfigured, match="WAGGLE_MODEL_HOSTS must list"):
        environment.allowance("WAGGLE_MODEL_HOSTS")
