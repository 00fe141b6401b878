from tests.swarm.building import build, quick_gate

__all__ = ["build", "quick_gate"]
