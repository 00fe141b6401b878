"""A web process: Daphne, and unless others do the work, a Celery worker on threads beside it."""

import gc
import ipaddress
import os
import socket
import threading
from collections.abc import Callable
from typing import cast

import click
from django.conf import settings
from django.db import connection
from django.urls import resolve, reverse
from django.utils import translation
from django.utils.translation import gettext as _

from apps.accounts.owner import sign_in_token, site_owner
from apps.cli.listener import Listener
from apps.cli.startup import check_exposure, tell_of_hold
from apps.cli.worker import start_worker
from apps.finding.shelves import warm_up
from apps.sandbox.guest import kernel_image
from config.asgi import application

_LOOPBACK = "127.0.0.1"


def _try_address(host: str, port: int) -> tuple[str, int]:
    """Reports a taken port before any work is done, and picks a free one for port 0."""
    try:
        with socket.create_server((host, port)) as probe:
            return cast(tuple[str, int], probe.getsockname())
    except OSError as error:
        message = _("Waggle cannot listen on %(host)s:%(port)s (%(error)s). Choose another with --port or --host.")
        raise click.ClickException(message % {"host": host, "port": port, "error": error.strerror}) from None


def _greeting(own_address: str, paths: list[str], *, has_scripts: bool) -> str:
    address = settings.PUBLIC_URL or own_address
    lines = [_("Waggle is running at %(address)s/") % {"address": address}]
    if address != own_address:
        lines.append(_("It listens at %(address)s/") % {"address": own_address})
    app, team = _("Demo app, replayed from recorded answers: %(link)s"), _("A recorded team of experts: %(link)s")
    lines += [(team if resolve(path).url_name == "team" else app) % {"link": address + path} for path in paths]
    if has_scripts:
        message = _("Scripts that replay recorded answers are building a library. Watch them at %(link)s")
        lines.append(message % {"link": address + reverse("hive")})
    if not site_owner().has_usable_password():
        link = address + reverse("owner_sign_in", args=[sign_in_token()])
        lines.append(_("Open this link to sign in as the owner. It works once:\n  %(link)s") % {"link": link})
    return "\n".join(lines)


def run_server(
    host: str,
    port: int,
    prepare: Callable[[], list[str]] = list,
    *,
    with_worker: bool = True,
    companion: Callable[[str], None] | None = None,
) -> None:
    """`prepare` runs before any request is answered, and returns the paths of apps and teams to point out.

    `companion` runs the demo's scripts on a thread after the greeting. It is given this server's address on loopback.
    """
    bound, port = _try_address(host, port)
    check_exposure(bound)
    tell_of_hold()
    kernel_image()
    warm_up()
    own_address = f"http://{'localhost' if ipaddress.ip_address(bound).is_unspecified else host}:{port}"
    greeting = _greeting(own_address, prepare(), has_scripts=bool(companion))
    # The terminal's language is not that of the people whom it serves.
    translation.deactivate()
    connection.close()
    # The first request would import every view, and each full collection would then walk them all for 0.2 s.
    reverse("home")
    gc.freeze()
    if with_worker:
        start_worker()
    places = [(bound, port)]
    if companion and bound not in (_LOOPBACK, "0.0.0.0"):
        places.append(_try_address(_LOOPBACK, 0))

    def greet() -> None:
        click.echo(greeting)
        if companion:
            loopback = f"http://{_LOOPBACK}:{places[-1][1]}"
            threading.Thread(target=companion, args=[loopback], name="companion", daemon=True).start()

    endpoints = [f"tcp:port={number}:interface={interface}:backlog=1024" for interface, number in places]
    Listener(application, endpoints, verbosity=0, ready_callable=greet).run()
    # All work is in the database and is found again, so there is nothing to wait for in the worker's threads.
    os._exit(0)
