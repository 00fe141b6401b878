import os

import django
from django.urls import path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup(set_prefix=False)

# These import models, so Django must be set up first.
from apps.dashboard.urls import sockets as dashboard_sockets  # noqa: E402
from apps.hives.consumers import TabConsumer  # noqa: E402
from apps.operations.entrance import Entrance  # noqa: E402

sockets = [
    path("a/<slug:slug>/socket/", TabConsumer.as_asgi(), {"kind": "live"}),
    path("preview/<slug:slug>/socket/", TabConsumer.as_asgi(), {"kind": "preview"}),
    *dashboard_sockets,
]
application = Entrance(sockets)
