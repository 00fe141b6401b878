from tests.releases.live import live
from tests.swarm.building import build, quick_gate

__all__ = ["build", "live", "quick_gate"]
