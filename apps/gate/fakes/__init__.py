"""What examples run against in place of microphones, mail and the internet."""

from apps.gate.fakes.base import Fake

FAKES: dict[str, type[Fake]] = {}
"""By permission."""
