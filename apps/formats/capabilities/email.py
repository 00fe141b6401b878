from apps.formats.capabilities.base import Capability


class Email(Capability):
    permission = "email"
    title = "Email"
