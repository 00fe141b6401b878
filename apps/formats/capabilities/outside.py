from apps.formats.capabilities.base import Capability


class Http(Capability):
    permission = "http"
    title = "Outside services"


class Webhooks(Capability):
    permission = "webhooks"
    title = "Webhooks"
