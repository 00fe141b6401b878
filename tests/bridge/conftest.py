from tests.bridge.crossing import crossing
from tests.swarm.building import build, quick_gate

__all__ = ["build", "crossing", "quick_gate"]
