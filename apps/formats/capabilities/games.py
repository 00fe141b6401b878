from apps.formats.capabilities.base import Capability


class Games(Capability):
    permission = "games"
    title = "Games"
