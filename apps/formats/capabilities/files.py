from apps.formats.capabilities.base import Capability


class Uploads(Capability):
    permission = "files"
    title = "Files"
