from apps.formats.capabilities.base import Capability


class BrowserStorage(Capability):
    permission = "storage"
    title = "Browser storage"
