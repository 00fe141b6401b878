from apps.formats.capabilities.base import Capability


class Crypto(Capability):
    permission = "crypto"
    title = "Crypto"
