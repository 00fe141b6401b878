"""Starting with the wrong keys, on a real data folder."""

import pytest

from tests.operations.test_backups import refusal, shell, succeeded
from tests.server import Server

pytestmark = pytest.mark.slow


def test_other_keys_are_refused_until_the_operator_gives_the_old_ones_up(own_server):
    succeeded(own_server.run("rotate-keys"))
    secret = own_server.data / "secret.key"
    first = secret.read_text()
    secret.unlink()
    for words in (["rotate-keys"], ["backup", own_server.data / "site.zip"], ["serve", "--port", 0]):
        assert "waggle accept-keys" in refusal(own_server.run(*words))
    succeeded(own_server.run("accept-keys"))
    succeeded(own_server.run("rotate-keys"))
    own_server.environment["WAGGLE_SECRET_KEY"] = first
    assert "other keys" in refusal(own_server.run("rotate-keys"))


def test_a_site_that_went_on_with_a_new_registry_key_is_backed_up(tmp_path):
    site = Server(tmp_path)
    succeeded(site.run("rotate-keys"))
    shell(site, "import apps.projects.changes as c; c.create_project(goal='Darts', by=User.objects.create())")
    (site.data / "registry.key").unlink()
    succeeded(site.run("accept-keys"))
    succeeded(site.run("backup", site.data / "site.zip"))
