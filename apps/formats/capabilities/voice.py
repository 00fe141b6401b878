from apps.formats.capabilities.base import Capability


class Voice(Capability):
    permission = "voice"
    title = "Voice"
