"""The crowd: seeded random people use the app through its screen, and nothing may crash, misfit or lack a label."""

from apps.gate.crowd.check import check_crowd

__all__ = ["check_crowd"]
