import os

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
pages = get_asgi_application()

# These import models, so Django must be set up first.
from channels.auth import AuthMiddlewareStack  # noqa: E402

from apps.dashboard.urls import sockets as dashboard_sockets  # noqa: E402
from apps.hives.consumers import TabConsumer  # noqa: E402

sockets = [
    path("a/<slug:slug>/socket/", TabConsumer.as_asgi(), {"kind": "live"}),
    path("preview/<slug:slug>/socket/", TabConsumer.as_asgi(), {"kind": "preview"}),
    *dashboard_sockets,
]
application = ProtocolTypeRouter({"http": pages, "websocket": AuthMiddlewareStack(URLRouter(sockets))})
