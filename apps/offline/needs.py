"""Why an app cannot do without its server."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from apps.formats.app import QUEEN, App, side_of
from apps.formats.compiler import Bundle
from apps.formats.sentences import spoken

# Uploads need a server Dance, so without one “files” only downloads and prints.
_WORK_ALONE = {QUEEN, "files", "games", "storage"}


def reasons_for_a_server(app: App, server: Bundle) -> Iterator[str]:
    for name, action in app.plan["actions"].items():
        if side_of(app.dances[name]) == "server":
            yield _("“%(action)s” happens on the server.") % {"action": action}
    for permission in sorted(set(app.plan.get("permissions", [])) - _WORK_ALONE):
        yield _("Its permission “%(name)s” works through the server.") % {"name": permission}
    for name, feed in server["feeds"].items():
        if feed["reads"]:
            yield _("The server picks what is in the list “%(name)s” each time.") % {"name": spoken(name)}
        elif "as" not in feed and "visitor" not in server["access"][feed["collection"]]["read"]:
            yield _("The server decides who may see the list “%(name)s”.") % {"name": spoken(name)}
