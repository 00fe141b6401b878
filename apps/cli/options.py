"""The options that commands share, and the setting up of Django that follows from them."""

import gc
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from apps.cli.heap import share_heaps
from apps.wording import _, system_language

F = TypeVar("F", bound=Callable[..., Any])

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    help=_("The folder that holds the database and keys. By default, your account's data folder."),
)
json_option = click.option("--json", "as_json", is_flag=True, help=_("Print JSON."))


def checked_slug(_context: click.Context, _option: click.Parameter, slug: str | None) -> str | None:
    if slug is not None and not re.fullmatch(r"[A-Za-z0-9_-]{1,60}", slug):
        raise click.BadParameter(_("Use up to 60 letters, digits, - and _."))
    return slug


def server_options(command: F) -> F:
    port = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
    host = click.option(
        "--host",
        # The printed links name it, and browsers offer no passkeys at a number.
        default="localhost",
        show_default=True,
        help=_("The address to listen on. Give this computer's network address to let other devices in."),
    )
    return port(host(data_option(command)))


def load_settings(data: Path | None, host: str = "") -> None:
    """Starts Django, and touches no database."""
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.utils import translation

    if data:
        os.environ["WAGGLE_DATA"] = str(data)
    os.environ["WAGGLE_HOSTS"] = f"{os.environ.get('WAGGLE_HOSTS', '')},{host}"
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    # Loading makes a great many objects and almost no garbage.
    gc.disable()
    try:
        django.setup()
    except OSError as error:
        raise click.ClickException(
            _("The data folder cannot be used: %(error)s. Choose another with --data.", error=error)
        ) from None
    except ImproperlyConfigured as error:
        raise click.ClickException(str(error)) from None
    finally:
        gc.freeze()
        gc.enable()
    translation.activate(system_language())


def set_up(data: Path | None, host: str = "") -> None:
    share_heaps()
    load_settings(data, host)
    from apps.cli.startup import explaining_outages, prepare_services

    if command := click.get_current_context(silent=True):
        command.with_resource(explaining_outages())
    prepare_services()
