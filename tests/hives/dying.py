"""The `waggle` command, but its process dies when it runs a Honey whose text is "poison"."""

import os

import django

from apps.cli.main import main

_setup = django.setup


def _setup_with_faults(*args, **options):
    django.setup = _setup
    _setup(*args, **options)
    from apps.hives import tasks, trials
    from apps.hives.models import InboxItem
    from apps.runtime.hive import Hive

    deliver, drain = Hive.deliver, tasks.drain

    def deliver_or_die(hive, envelope, now):
        if envelope.honey["payload"].get("text") == "poison":
            os._exit(9)
        deliver(hive, envelope, now)

    def drain_three_together(*hive):
        if InboxItem.objects.count() >= 3:
            drain(*hive)

    Hive.deliver, tasks.drain = deliver_or_die, drain_three_together
    # There is no other worker to wait for.
    trials.STALLED_MS, trials.TRIAL_MS = 300, 0


if __name__ == "__main__":
    django.setup = _setup_with_faults
    main(prog_name="waggle")
