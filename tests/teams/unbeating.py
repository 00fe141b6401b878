"""The `waggle` command, but its rooms have no heartbeat, so that only an announcement can show anyone out."""

import django

from apps.cli.main import main

_setup = django.setup


def _setup_without_heartbeat(*args, **options):
    django.setup = _setup
    _setup(*args, **options)
    from apps.hives import rooms

    assert rooms._HEARTBEAT_SECONDS
    rooms._HEARTBEAT_SECONDS = 3600


if __name__ == "__main__":
    django.setup = _setup_without_heartbeat
    main(prog_name="waggle")
